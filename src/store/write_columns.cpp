#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "store/columns.hpp"
#include "store/groups.hpp"

namespace ddsweep {
namespace {

using hdf5::Type;

/// The numbers of every column, gathered in one pass over the rows.
class Transposed {
 public:
  explicit Transposed(const Results& results) : rows_(results.rows.size()) {
    for (const Parameter& axis : results.header.job.schema->parameters) {
      if (axis.is_number() && results.header.is_swept(axis) && axis.key != kRatio) {
        axes_.push_back(axis.key);
      }
    }
    const Values::Names names = names_of(results.columns);
    numbers_.resize(rows_ * (1 + axes_.size() + names->size()));
    for (std::size_t i = 0; i < rows_; ++i) {
      const Row& row = results.rows[i];
      std::size_t at = i;
      numbers_[at] = static_cast<double>(row.status);
      for (const Name key : axes_) numbers_[at += rows_] = row.resolved[key].number();
      for (std::size_t j = 0; j < names->size(); ++j) {
        numbers_[at += rows_] =
            row.values.names() == names ? row.values.numbers()[j] : row[(*names)[j]];
      }
      has_aliases_ = has_aliases_ || row.cell != row.resolved;
    }
  }

  [[nodiscard]] std::span<const double> statuses() const { return column(0); }
  [[nodiscard]] std::span<const double> axis(Name key) const {
    return column(1 + (std::ranges::find(axes_, key) - axes_.begin()));
  }
  [[nodiscard]] std::span<const double> measured(std::size_t place) const {
    return column(1 + axes_.size() + place);
  }
  [[nodiscard]] bool has_aliases() const { return has_aliases_; }

 private:
  [[nodiscard]] std::span<const double> column(std::size_t place) const {
    return std::span(numbers_).subspan(place * rows_, rows_);
  }

  std::size_t rows_;
  std::vector<Name> axes_;
  std::vector<double> numbers_;
  bool has_aliases_ = false;
};

class ColumnWriter {
 public:
  ColumnWriter(const hdf5::Group& file, const Results& results, Checksum& checksum)
      : file_(file),
        rows_(results.rows),
        checksum_(checksum),
        cell_(add_counter(file, "cell", std::ssize(rows_))),
        all_(results) {}

  hdf5::Dataset add_numbers(const std::string& name, std::string_view meaning, Type type,
                            std::span<const double> values) {
    // Whole numbers have no NaN, and a zero would pass for a measurement. Nor may a fraction be
    // cut.
    if (type != Type::kFloat64 && std::ranges::any_of(values, [](double value) {
          return value != std::trunc(value) || std::isinf(value);
        })) {
      type = Type::kFloat64;
    }
    return along_cells(file_.add<double>(name, checksum_(values), type), meaning);
  }

  // As netCDF's arrays of characters, which every version of xarray reads as str, and which the
  // checksum can cover.
  void add_words(const std::string& name, std::string_view meaning, const auto& word_of) {
    std::size_t length = 1;
    for (const Row& row : rows_) length = std::max(length, word_of(row).size());
    std::string letters(rows_.size() * length, '\0');
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      word_of(rows_[i]).copy(&letters[i * length], length);
    }
    hdf5::Dataset letter =
        file_.add<float>(name + "_letter", std::vector<float>(length), Type::kFloat32);
    letter.make_scale(
        fmt::format("This is a netCDF dimension but not a netCDF variable.{:10}", length));
    hdf5::Dataset dataset =
        along_cells(file_.add<char>(name, checksum_(std::span(letters)), Type::kChar,
                                    {std::ssize(rows_), Index(length)}),
                    meaning);
    dataset.attach_scale(letter, 1);
    dataset.set("_Encoding", "utf-8");
    dataset.close();
    letter.close();
  }

  void add_axis(const Parameter& axis) {
    const Name key = axis.key;
    const auto any_asked = [&](bool (Value::*is_so)() const) {
      return all_.has_aliases() &&
             std::ranges::any_of(rows_, [&](const Row& row) { return (row.cell[key].*is_so)(); });
    };
    const auto spelling = [&](const Row& row) { return stored_text(axis, row.cell[key]); };
    if (!axis.is_number()) return add_words(axis.name(), axis.meaning, spelling);
    std::vector<double> ratios;
    if (key == kRatio) {
      if (!any_asked(&Value::is_used)) return;
      for (const Row& row : rows_) ratios.push_back(row.cell[kRatio].number());
    }
    add_numbers(axis.name(), axis.meaning, axis.is_stored_whole() ? Type::kInt64 : Type::kFloat64,
                key == kRatio ? ratios : all_.axis(key))
        .close();
    if (!axis.words.empty() && any_asked(&Value::is_word)) {
      add_words(axis.name() + kAskedSuffix, axis.name() + " as the job spelled it", spelling);
    }
  }

  void add_status() {
    hdf5::Dataset status =
        add_numbers("status", "0 if the cell was computed", Type::kInt8, all_.statuses());
    status.set("flag_values", std::array{0.0, 1.0, 2.0, 3.0}, Type::kInt8);
    status.set("flag_meanings",
               join(std::vector<std::string>(kStatusNames.begin(), kStatusNames.end()), " "));
    status.close();
  }

  void add_measured(const Column& column, std::size_t place) {
    hdf5::Dataset dataset =
        add_numbers(*column.name, column.meaning, column.integer ? Type::kInt64 : Type::kFloat64,
                    all_.measured(place));
    if (!column.units.empty()) dataset.set("units", column.units);
    if (!column.label.empty()) dataset.set("label", column.label);
    if (column.estimates_test_loss) dataset.set("estimates", *kTestMse);
    dataset.close();
  }

  void close() { cell_.close(); }

 private:
  [[nodiscard]] hdf5::Dataset along_cells(hdf5::Dataset dataset, std::string_view meaning) const {
    dataset.attach_scale(cell_);
    dataset.set("long_name", meaning);
    return dataset;
  }

  const hdf5::Group& file_;
  std::span<const Row> rows_;
  Checksum& checksum_;
  hdf5::Dataset cell_;
  Transposed all_;
};

}  // namespace

void write_columns(const hdf5::Group& file, const Results& results, Checksum& checksum) {
  ColumnWriter writer(file, results, checksum);
  for (const Parameter& parameter : results.header.job.schema->parameters) {
    if (results.header.is_swept(parameter)) writer.add_axis(parameter);
  }
  std::vector<std::string> names;
  for (const Column& column : results.columns) {
    if (column.name == kSeconds) writer.add_status();
    writer.add_measured(column, names.size());
    names.push_back(*column.name);
  }
  writer.close();
  file.set("measured", join(names, " "));
}

}  // namespace ddsweep
