#include "ddsweep/data/coding.hpp"

#include <algorithm>
#include <cmath>

#include "data/array.hpp"
#include "data/formats.hpp"
#include "data/table_layout.hpp"
#include "data/words.hpp"
#include "ddsweep/core/error.hpp"

namespace ddsweep {
namespace {

std::string input_name(const Coding::Input& input) {
  return input.name.empty() ? fmt::format("column {}", input.place)
                            : fmt::format("column '{}'", input.name);
}

// Where each input lies in the new file.
std::vector<Index> places_in(const Coding& coding, Index columns,
                             std::span<const std::string> names) {
  const bool by_name = !names.empty() && std::ranges::none_of(coding.inputs, &std::string::empty,
                                                              &Coding::Input::name);
  if (!by_name && columns != coding.file_columns && columns != std::ssize(coding.inputs)) {
    refuse("it has {}, but the model was trained on {}", counted(columns, "column"),
           counted(std::ssize(coding.inputs), "input column"));
  }
  std::vector<Index> places;
  std::multimap<std::string, Index> named;
  for (Index i = 0; by_name && i < columns; ++i) named.emplace(lower(names[i]), i);
  for (const Coding::Input& input : coding.inputs) {
    if (!by_name) {
      places.push_back(columns == coding.file_columns ? input.place : std::ssize(places));
      continue;
    }
    // Of several with one name, as x and X, each is taken once.
    const auto [first, end] = named.equal_range(lower(input.name));
    if (first == end) refuse("it has no {}, which the model was trained on", input_name(input));
    const auto exact =
        std::find_if(first, end, [&](const auto& one) { return names[one.second] == input.name; });
    const auto found = exact == end ? first : exact;
    places.push_back(found->second);
    named.erase(found);
  }
  return places;
}

Table from_numbers(const Table& table, const Coding& coding) {
  const std::vector<Index> places = places_in(coding, table.columns, {});
  for (const Coding::Input& input : coding.inputs) {
    if (!input.categories.empty()) {
      refuse("{} held categories, so the inputs must be a table too", input_name(input));
    }
  }
  TableBuilder builder(std::ssize(places), table.rows);
  for (Index row = 0; row < table.rows; ++row) {
    for (const Index place : places) {
      if (!std::isfinite(table.at(row, place))) {
        refuse("row {}, column {} is missing or infinite", row, place);
      }
      builder.add(table.at(row, place));
    }
  }
  return std::move(builder).finish();
}

Array array_of_inputs(const Path& path, const DataSettings& settings) {
  const Shelf shelf = open_shelf(path);
  for (const std::string& name : {shelf.size() == 1 ? shelf.begin()->first : "x", std::string("X"),
                                  settings.inputs, std::string("x_test")}) {
    if (shelf.contains(name)) return shelf.at(name)();
  }
  refuse("{}: a file of inputs must have only one array, or one named x", path.string());
}

void add_field(std::string_view field, const Coding::Input& input, Decimal decimal,
               LetterCase letter_case, TableBuilder& builder) {
  if (is_missing(field)) refuse("the value is missing");
  if (input.categories.empty()) {
    const double value = read_number(field, decimal).value_or(kNotMeasured);
    if (!std::isfinite(value)) refuse("'{}' is not a finite number", field.substr(0, 60));
    return builder.add(value);
  }
  const std::string word = usual_spelling(field, letter_case != LetterCase::kKeep);
  if (std::ranges::count(input.categories, word) == 0) {
    refuse("no training example had '{}'", field.substr(0, 60));
  }
  for (const std::string& category : input.categories) builder.add(category == word ? 1 : 0);
}

Table from_table(std::string_view text, const Coding& coding, Index width, DataSettings settings) {
  require_utf8(text);
  // The name of an input tells a header from data, as that of the label does in training.
  settings.label = coding.inputs.front().name;
  settings.header =
      trim(text).find('\n') == std::string_view::npos ? Presence::kNo : Presence::kAuto;
  if (!settings.label.empty() &&
      text.substr(0, text.find('\n')).find(settings.label) != std::string_view::npos &&
      !to_number(settings.label)) {
    settings.header = Presence::kYes;
  }
  const TableLayout layout = find_layout(text, settings, {.may_be_small = true});
  const std::vector<Index> places = places_in(coding, layout.columns, layout.names);
  TableBuilder builder(width, std::ranges::count(text, '\n') + 1);
  for (Records records(text, layout.delimiter); next_row(records, layout);) {
    for (std::size_t i = 0; i < places.size(); ++i) {
      try {
        add_field(records.fields()[places[i]], coding.inputs[i], layout.decimal,
                  settings.letter_case, builder);
      } catch (const InputError& error) {
        refuse("line {}, {}: {}", records.line(), input_name(coding.inputs[i]), error.what());
      }
    }
  }
  return std::move(builder).finish();
}

Table encoded_inputs(const Path& path, const Coding& coding, Index width,
                     const DataSettings& settings) {
  if (holds_arrays(path)) {
    const Array array = array_of_inputs(path, settings);
    return located(path.string(), [&] {
      if (!array.words.empty()) refuse("the inputs are text; they must be numbers");
      return from_numbers(array.table, coding);
    });
  }
  const TextFile file = read_text_file(path);
  return located(file.name, [&] {
    return is_libsvm(file.text)
               ? from_numbers(libsvm_inputs(file.text, coding.first_index, coding.file_columns),
                              coding)
               : from_table(file.text, coding, width, settings);
  });
}

}  // namespace

Coding plain_coding(Index inputs) {
  Coding coding{inputs};
  for (Index place = 0; place < inputs; ++place) coding.inputs.push_back({place});
  return coding;
}

Table read_new_inputs(const Path& path, const Coding& coding, const Dataset& data,
                      const DataSettings& settings) {
  Table inputs = encoded_inputs(path, coding, data.shape().inputs, settings);
  if (inputs.rows == 0) refuse("{} has no examples", path.string());
  if (coding.divides_by_255) divide_by_255(inputs);
  return data.input_scale.scaled(std::move(inputs));
}

}  // namespace ddsweep
