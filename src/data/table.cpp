// Tables of numbers and words. A column is one or the other throughout, unless data.categories
// names it, so that a stray word is an error and never a new category.
#include <algorithm>
#include <cctype>
#include <cmath>

#include "data/formats.hpp"
#include "data/hazards.hpp"
#include "data/table_layout.hpp"
#include "data/words.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

constexpr Index kMostCategories = 1000;

// "12%", "$5", "1,234.50", "2024-01-31", "5 kg": as categories these would be quietly wrong.
bool is_formatted_number(std::string_view word) {
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  const std::string_view start = word.substr(0, word.find_first_of(" T"));
  return std::ranges::any_of(start.empty() ? word : start, is_digit) &&
         std::ranges::none_of(start, [](unsigned char c) { return std::isalpha(c); }) &&
         !start.empty() && start.find_first_of("<>=") != 0;
}

// Most fields of a large table are short whole numbers, which this reads three times as fast.
bool read_digits(std::string_view field, double& value) {
  if (field.empty() || field.size() > 9) return false;
  unsigned number = 0;
  for (const char c : field) {
    if (c < '0' || c > '9') return false;
    number = 10 * number + static_cast<unsigned>(c - '0');
  }
  value = number;
  return true;
}

class TableReader {
 public:
  TableReader(const TableLayout& layout, const DataSettings& settings)
      : settings_(settings), names_(layout.names), columns_(layout.columns) {
    const auto pick = [&](std::string_view key, const std::string& list) {
      return pick_columns(key, list, names_, layout.columns);
    };
    if (!has_label_file(settings)) labels_ = pick("data.label", settings.label);
    if (labels_.empty() && !has_label_file(settings)) {
      refuse("set data.label to the column to predict; the columns are {}",
             columns_text(names_, layout.columns));
    }
    std::vector<bool> is_feature(layout.columns, true);
    for (const Index column : pick("data.categories", settings.categories)) {
      columns_[column].forced = true;
    }
    for (const Index column : pick("data.keep", settings.keep)) columns_[column].is_kept = true;
    for (const Index column : pick("data.ignore", settings.ignore)) {
      is_feature[column] = false;
      notes_.push_back("ignored " + name_of(column));
    }
    if (layout.has_row_names && is_feature[0] && !columns_[0].is_kept &&
        std::ranges::count(labels_, 0) == 0) {
      is_feature[0] = false;
      notes_.emplace_back("dropped the column of row names");
    }
    for (const Index column : labels_) is_feature[column] = false;
    for (Index column = 0; column < layout.columns; ++column) {
      columns_[column].is_text = layout.is_text[column] || columns_[column].forced;
      if (is_feature[column]) features_.push_back(column);
    }
  }

  /// Words are codes in their columns' dictionaries until `finish`.
  Labelled read(std::string_view text, const TableLayout& layout) {
    require_same_columns(layout);
    decimal_ = layout.decimal;
    const Index most_rows =
        std::min(std::ranges::count(text, '\n') + 1, std::ssize(text) / layout.columns + 1);
    TableBuilder inputs(std::ssize(features_), most_rows);
    TableBuilder labels(std::ssize(labels_), most_rows);
    std::vector<double> input_row(features_.size());
    std::vector<double> label_row(labels_.size());
    MissingRows missing;
    std::vector<Index> dropped;
    Index row = 0;
    for (Records records(text, layout.delimiter); next_row(records, layout); ++row) {
      const std::span fields = records.fields();
      line_ = records.line();
      total_.clear();
      if (!names_.empty() && std::ranges::equal(fields, names_)) {
        refuse("line {} repeats the header; remove it", line_);
      }
      std::optional<Index> gap = read_values(fields, labels_, label_row);
      if (const auto other = read_values(fields, features_, input_row)) gap = other;
      if (gap) {
        missing.add(fmt::format("line {}, {}", line_, name_of(*gap)));
        dropped.push_back(row);
        continue;
      }
      inputs.add_row(input_row);
      labels.add_row(label_row);
    }
    if (!total_.empty()) {
      refuse("{} looks like a row of totals; remove the row, or add the column to data.categories",
             total_);
    }
    missing.settle(settings_.missing, notes_);
    return {std::move(inputs).finish(), std::move(labels).finish(), dropped};
  }

  void finish(Reading& reading) {
    const Index rows = reading.train.inputs.rows + (reading.test ? reading.test->inputs.rows : 0);
    bool any_text = false;
    for (Index i = 0; i < std::ssize(features_); ++i) {
      const Index column = features_[i];
      if (columns_[column].is_text) {
        any_text = true;
        settle_categories(column, rows);
      } else if (!columns_[column].is_kept) {
        refuse_id(reading.train.inputs, i, column, names_.empty() ? "" : names_[column]);
      }
    }
    if (any_text) reading.train.inputs = with_indicators(reading.train.inputs);
    if (any_text && reading.test) reading.test->inputs = with_indicators(reading.test->inputs);
    reading.notes = notes_;
    reading.coding.file_columns = std::ssize(columns_);
    for (const Index column : features_) {
      reading.coding.inputs.push_back(
          {column, names_.empty() ? "" : names_[column], columns_[column].words.names});
    }
    for (const Index column : labels_) {
      if (!names_.empty()) reading.coding.label_names.push_back(names_[column]);
      name_classes(columns_[column].spellings, settings_.letter_case, reading);
    }
  }

 private:
  struct Column {
    bool is_text = false;
    bool forced = false;
    bool is_kept = false;
    Dictionary spellings;
    Dictionary::Words words;
  };

  [[nodiscard]] std::string name_of(Index column) const {
    return names_.empty() || names_[column].empty() ? fmt::format("column {}", column)
                                                    : fmt::format("column '{}'", names_[column]);
  }

  void settle_categories(Index column, Index rows) {
    Column& own = columns_[column];
    own.words = own.spellings.words(settings_.letter_case, name_of(column), notes_);
    const Index count = std::ssize(own.words.names);
    if (!own.forced && count > std::clamp<Index>(rows / 2, 20, kMostCategories)) {
      refuse(
          "{} has {} different words in {} rows, like names or ids; add it to data.ignore, or to "
          "data.categories",
          name_of(column), count, rows);
    }
    notes_.push_back(fmt::format("encoded {} as {}", name_of(column), counted(count, "indicator")));
  }

  void require_same_columns(const TableLayout& layout) const {
    const bool named = !names_.empty() && !layout.names.empty();
    if (layout.columns == std::ssize(columns_) &&
        (!named || std::ranges::equal(names_, layout.names, {}, lower, lower))) {
      return;
    }
    refuse("its columns are {}, but those of the training file are {}",
           columns_text(layout.names, layout.columns), columns_text(names_, std::ssize(columns_)));
  }

  // Returns a column whose value is missing, if any is.
  std::optional<Index> read_values(std::span<const std::string_view> fields,
                                   std::span<const Index> chosen, std::span<double> values) {
    std::optional<Index> gap;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      const Index column = chosen[i];
      if (!columns_[column].is_text && read_digits(fields[column], values[i])) continue;
      values[i] = columns_[column].is_text ? word_code(fields[column], column)
                                           : number(fields[column], column);
      if (std::isnan(values[i]) && !gap) gap = column;
    }
    return gap;
  }

  [[nodiscard]] double number(std::string_view field, Index column) const {
    const auto value = read_number(field, decimal_);
    if (value && !std::isinf(*value)) return *value;
    if (value) refuse("line {}, {}: '{}' is infinite", line_, name_of(column), field);
    if (is_missing(field)) return NAN;
    if (read_number(field, Decimal::kComma) || to_number(field)) {
      refuse(
          "line {}, {}: in '{}', is that a decimal mark or a thousands separator? Save the numbers "
          "with one decimal mark and no separators{}",
          line_, name_of(column), field,
          decimal_ == Decimal::kAuto ? ", or set data.decimal = comma" : "");
    }
    refuse(
        "line {}, {}: '{}' is not a number, as the column's other values are; correct it, or add "
        "the column to data.categories",
        line_, name_of(column), field.substr(0, 60));
  }

  double word_code(std::string_view field, Index column) {
    if (is_missing(field)) return NAN;
    Column& own = columns_[column];
    const Index known = own.spellings.size();
    const double code = own.spellings.code_of(field);
    if (own.forced || own.spellings.size() == known) return code;
    if (const std::string word = lower(field); word == "total" || word == "sum") {
      total_ = fmt::format("line {}, {}: '{}'", line_, name_of(column), field);
    }
    if (to_number(field) || is_formatted_number(field)) {
      refuse(
          "line {}, {}: '{}' looks like a number, in a column that is not plain numbers; save it "
          "as such, or add the column to data.categories or data.ignore",
          line_, name_of(column), field);
    }
    return code;
  }

  [[nodiscard]] Table with_indicators(const Table& coded) const {
    Index width = 0;
    for (const Index column : features_) {
      width += columns_[column].is_text ? std::ssize(columns_[column].words.names) : 1;
    }
    TableBuilder builder(width, coded.rows);
    for (Index row = 0; row < coded.rows; ++row) {
      for (Index i = 0; i < coded.columns; ++i) {
        const double value = coded.at(row, i);
        const Column& own = columns_[features_[i]];
        if (!own.is_text) builder.add(value);
        for (Index place = 0; place < std::ssize(own.words.names); ++place) {
          builder.add(own.words.places[std::lround(value)] == place ? 1 : 0);
        }
      }
    }
    return std::move(builder).finish();
  }

  const DataSettings& settings_;
  std::vector<std::string> names_;
  std::vector<Column> columns_;
  std::vector<Index> labels_;
  std::vector<Index> features_;
  std::vector<std::string> notes_;
  Decimal decimal_ = Decimal::kAuto;
  Index line_ = 0;
  std::string total_;  // where the latest row has a word for a sum that no other row has
};

}  // namespace

Reading read_tables(const TextFile& train, const std::optional<TextFile>& test,
                    const DataSettings& settings) {
  const auto layout_of = [&](const TextFile& file) {
    require_utf8(file.text);
    return find_layout(file.text, settings);
  };
  const TableLayout layout = located(train.name, [&] { return layout_of(train); });
  TableReader reader = located(train.name, [&] { return TableReader(layout, settings); });
  Reading reading;
  reading.train = located(train.name, [&] { return reader.read(train.text, layout); });
  if (test) {
    reading.test = located(test->name, [&] { return reader.read(test->text, layout_of(*test)); });
  }
  located(train.name, [&] { reader.finish(reading); });
  return reading;
}

}  // namespace ddsweep
