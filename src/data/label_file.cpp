// Labels in a file of their own, with a row for each example.
#include <algorithm>
#include <cmath>

#include "data/array.hpp"
#include "data/formats.hpp"
#include "data/hazards.hpp"
#include "data/table_layout.hpp"
#include "data/words.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

Array array_of_labels(const Path& path) {
  const Shelf shelf = open_shelf(path);
  if (shelf.size() != 1 && !shelf.contains("y")) {
    refuse("{}: a file of labels must have only one array, or one named y", path.string());
  }
  return (shelf.size() == 1 ? shelf.begin() : shelf.find("y"))->second();
}

TableLayout layout_of_labels(std::string_view text, DataSettings settings) {
  settings.header = Presence::kAuto;  // data.header is about the inputs
  TableLayout layout = find_layout(text, settings);
  const bool has_words = std::ranges::count(layout.is_text, true) > 0;
  // Blanks within words, and decimal commas, do not separate columns.
  if ((layout.delimiter == ' ' && has_words && !layout.has_row_names) ||
      (layout.delimiter == ',' && settings.decimal == Decimal::kComma)) {
    return find_layout(text, settings, {';'});
  }
  if (layout.delimiter == ',' && layout.columns == 2 && layout.names.empty() && !has_words &&
      layout.decimal == Decimal::kAuto) {
    refuse(
        "is each line one number with a decimal comma, or two? Set data.decimal to comma or point");
  }
  return layout;
}

Array table_of_labels(std::string_view text, const DataSettings& settings) {
  require_utf8(text);
  const TableLayout layout = layout_of_labels(text, settings);
  const Index first = layout.has_row_names ? 1 : 0;
  const bool are_words = layout.columns == first + 1 && layout.is_text[first];
  if (!are_words && std::count(layout.is_text.begin() + first, layout.is_text.end(), true) > 0) {
    refuse("a file of labels must have one column, or several of numbers");
  }
  Array labels{{0, layout.columns - first}};
  for (Records records(text, layout.delimiter); next_row(records, layout); ++labels.table.rows) {
    for (const std::string_view field :
         std::span(records.fields()).subspan(first, labels.table.columns)) {
      if (are_words) {
        labels.words.emplace_back(field);
        continue;
      }
      const auto value = is_missing(field) ? NAN : read_number(field, layout.decimal);
      if (!value) refuse("line {}: '{}' is not a number", records.line(), field.substr(0, 60));
      labels.table.reals.push_back(*value);
    }
  }
  if (!are_words && looks_like_id(labels.table, 0)) {
    refuse("its first column numbers the rows, and is no label; remove it");
  }
  return labels;
}

void add_labels(const Path& path, const DataSettings& settings, Labelled& pair,
                Dictionary& spellings, std::vector<std::string>& notes) {
  const auto text = holds_arrays(path) ? std::nullopt : std::optional(read_text_file(path));
  Array labels = text ? located(text->name, [&] { return table_of_labels(text->text, settings); })
                      : array_of_labels(path);
  const Index rows = pair.inputs.rows + std::ssize(pair.dropped);
  if (labels.table.rows != rows) {
    refuse("{}: there are {} examples, but {} labels{}", path.string(), rows, labels.table.rows,
           text && labels.table.rows + 1 == rows
               ? "; if its first line is a label, put a header above it"
               : "");
  }
  for (const std::string& word : labels.words) {
    labels.table.reals.push_back(text && is_missing(word) ? NAN : spellings.code_of(word));
  }
  std::vector<std::int32_t> kept;
  for (std::int32_t row = 0; row < rows; ++row) {
    if (!std::ranges::binary_search(pair.dropped, row)) kept.push_back(row);
  }
  pair.labels = labels.table.select(kept);
  located(path.string(), [&] { drop_missing(pair, {}, settings.missing, notes); });
}

}  // namespace

void read_label_files(const DataSettings& settings, Reading& reading) {
  if (reading.test.has_value() == settings.test_label.empty()) {
    refuse(
        "with labels in a file of their own, give both data.test and data.test_label, or neither");
  }
  Dictionary spellings;
  add_labels(settings.label, settings, reading.train, spellings, reading.notes);
  if (reading.test) {
    add_labels(settings.test_label, settings, *reading.test, spellings, reading.notes);
  }
  located(settings.label, [&] { name_classes(spellings, settings.letter_case, reading); });
}

}  // namespace ddsweep
