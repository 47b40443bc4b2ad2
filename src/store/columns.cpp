#include "store/columns.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/format.h>

#include "ddsweep/core/memory.hpp"
#include "store/groups.hpp"

namespace ddsweep {
namespace {

using hdf5::Type;

constexpr const char* kAskedSuffix = "_asked";

/// The numbers of every column. Rows are large, so they are read in one pass.
struct Transposed {
  explicit Transposed(const Results& results) : measured(results.columns.size()) {
    for (const Parameter& axis : results.header.job.schema->parameters) {
      if (axis.is_number() && results.header.is_swept(axis) && axis.key != kRatio)
        axes.push_back({axis.key, {}});
    }
    const std::size_t count = results.rows.size();
    for (auto& [key, numbers] : axes) reserve_large(numbers, count);
    for (auto& numbers : measured) reserve_large(numbers, count);
    reserve_large(statuses, count);
    const Values::Names names = names_of(results.columns);
    for (const Row& row : results.rows) {
      for (auto& [key, numbers] : axes) numbers.push_back(row.resolved[key].number());
      for (std::size_t i = 0; i < measured.size(); ++i) {
        measured[i].push_back(row.values.names() == names ? row.values.numbers()[i]
                                                          : row[(*names)[i]]);
      }
      statuses.push_back(static_cast<double>(row.status));
      has_aliases = has_aliases || row.cell != row.resolved;
    }
  }

  std::vector<std::pair<Name, std::vector<double>>> axes;
  std::vector<std::vector<double>> measured;
  std::vector<double> statuses;
  bool has_aliases = false;
};

class ColumnWriter {
 public:
  ColumnWriter(const hdf5::Group& file, const Results& results, Checksum& checksum)
      : file_(file),
        rows_(results.rows),
        checksum_(checksum),
        cell_(add_counter(file, "cell", std::ssize(rows_))),
        all_(results) {}

  // It frees the values, so that they and the file are never both whole in memory.
  hdf5::Dataset add_numbers(const std::string& name, std::string_view meaning, Type type,
                            std::vector<double> values) {
    // Whole numbers have no NaN, and a zero would pass for a measurement.
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) {
      type = Type::kFloat64;
    }
    return along_cells(file_.add<double>(name, checksum_(std::span(values)), type), meaning);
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
      return all_.has_aliases &&
             std::ranges::any_of(rows_, [&](const Row& row) { return (row.cell[key].*is_so)(); });
    };
    const auto spelling = [&](const Row& row) { return axis.text(row.cell[key]); };
    if (!axis.is_number()) return add_words(axis.name(), axis.meaning, spelling);
    std::vector<double> numbers;
    if (key == kRatio) {
      if (!any_asked(&Value::is_used)) return;
      for (const Row& row : rows_) numbers.push_back(row.cell[kRatio].number());
    } else {
      numbers = std::move(
          std::ranges::find(all_.axes, key, &std::pair<Name, std::vector<double>>::first)->second);
    }
    add_numbers(axis.name(), axis.meaning, axis.is_stored_whole() ? Type::kInt64 : Type::kFloat64,
                std::move(numbers))
        .close();
    if (!axis.words.empty() && any_asked(&Value::is_word)) {
      add_words(axis.name() + kAskedSuffix, axis.name() + " as the job spelled it", spelling);
    }
  }

  void add_status() {
    hdf5::Dataset status =
        add_numbers("status", "0 if the cell was computed", Type::kInt8, std::move(all_.statuses));
    status.set("flag_values", std::array{0.0, 1.0, 2.0, 3.0}, Type::kInt8);
    status.set("flag_meanings",
               join(std::vector<std::string>(kStatusNames.begin(), kStatusNames.end()), " "));
    status.close();
  }

  void add_measured(const Column& column, std::size_t place) {
    hdf5::Dataset dataset =
        add_numbers(*column.name, column.meaning, column.integer ? Type::kInt64 : Type::kFloat64,
                    std::move(all_.measured[place]));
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

/// A column of numbers, or of places in a list of words.
struct StoredColumn {
  StoredColumn(const hdf5::Dataset& dataset, Index rows, Checksum& checksum) {
    const std::vector<Index> shape = dataset.shape();
    if (shape.size() != (dataset.holds_text() ? 2 : 1) || shape[0] != rows) {
      throw hdf5::Error("its columns differ in length");
    }
    if (!dataset.holds_text()) {
      numbers = checksum(dataset.read<double>());
      return;
    }
    const std::vector<char> letters = checksum(dataset.read<char>());
    std::map<std::string_view, double> places;
    for (Index row = 0; row < rows; ++row) {
      const std::string_view padded(&letters[row * shape[1]], shape[1]);
      const auto [place, is_new] = places.emplace(padded, real(std::ssize(words)));
      if (is_new) words.emplace_back(padded.substr(0, padded.find('\0')));
      numbers.push_back(place->second);
    }
  }

  std::vector<double> numbers;
  std::vector<std::string> words;
};

/// Makes cells of the axes' columns, and of the fixed values in the header.
class CellReader {
 public:
  CellReader(const hdf5::Group& file, const Header& header, Index rows, Checksum& checksum)
      : header_(header) {
    for (const Parameter& axis : header.job.schema->parameters) {
      if (!header.is_swept(axis) || (axis.key == kRatio && !file.has(axis.name()))) continue;
      StoredColumn column(file.dataset(axis.name()), rows, checksum);
      if (axis.key == kWidth || axis.key == kSeed) {
        (axis.key == kWidth ? widths_ : seeds_) = std::move(column.numbers);
      } else {
        columns_.emplace(axis.key, std::move(column));
      }
      if (!file.has(axis.name() + kAskedSuffix)) continue;
      StoredColumn asked(file.dataset(axis.name() + kAskedSuffix), rows, checksum);
      // Only a word adds to what the number says.
      for (double& place : asked.numbers) {
        if (std::ranges::count(axis.words, asked.words.at(std::lround(place))) == 0) place = -1;
      }
      asked_.emplace(axis.key, std::move(asked));
    }
  }

  void read(Index i, Row& row) {
    next_.clear();
    for (const auto* some : {&columns_, &asked_}) {
      for (const auto& [key, column] : *some) {
        next_.push_back(std::bit_cast<Index>(column.numbers[i]));
      }
    }
    if (i == 0 || next_ != last_->first) {
      last_ = settings_.find(next_);
      if (last_ == settings_.end()) last_ = settings_.emplace(next_, setting_at(i)).first;
    }
    const auto& [asked, resolved, has_own_width] = last_->second;
    const Index seed = std::lround(seeds_[i]);
    row.resolved = resolved.at(std::lround(widths_[i]), seed);
    row.cell = asked.at((has_own_width ? asked : row.resolved).width(), seed);
  }

 private:
  struct Setting {
    Cell asked;
    Cell resolved;
    bool has_own_width;  // a word or a ratio
  };

  [[nodiscard]] Setting setting_at(Index row) const {
    Cell::Entries entries;
    const auto value_of = [&](Name key) {
      const auto found = std::ranges::find(entries, key, &Cell::Entry::first);
      return found == entries.end() ? header_.job[key] : found->second;
    };
    for (const Parameter& axis : header_.job.schema->parameters) {
      if (axis.role != Parameter::Role::kAxis) continue;
      Value value;
      if (const auto column = columns_.find(axis.key); column != columns_.end()) {
        const auto& [numbers, words] = column->second;
        value = words.empty() ? Value(numbers[row]) : Name(words[std::lround(numbers[row])]);
      } else if (header_.values.contains(axis.key) && axis.is_used(value_of)) {
        value = header_.values.at(axis.key).at(0);
      }
      entries.emplace_back(axis.key, value);
    }
    Cell asked(std::move(entries));
    const Cell resolved = asked.with(kRatio, {});
    for (const auto& [key, column] : asked_) {
      if (const double place = column.numbers[row]; place >= 0) {
        asked = asked.with(key, Name(column.words[std::lround(place)]));
      }
    }
    return {asked, resolved, asked[kWidth].is_used() || asked[kRatio].is_used()};
  }

  const Header& header_;
  std::vector<double> widths_;
  std::vector<double> seeds_;
  std::map<Name, StoredColumn> columns_;
  std::map<Name, StoredColumn> asked_;
  std::map<std::vector<Index>, Setting> settings_;  // by the bits of a row's numbers
  decltype(settings_)::iterator last_;
  std::vector<Index> next_;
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

void read_columns(const hdf5::Group& file, Results& results, Checksum& checksum) {
  const std::vector<Index> shape = file.dataset("cell").shape();
  const std::string measured = file.text("measured");
  for (const std::string_view name : split(measured, ' ')) {
    const hdf5::Dataset dataset = file.dataset(std::string(name));
    const auto optional = [&](const char* attribute) {
      return dataset.has_attribute(attribute) ? dataset.text(attribute) : "";
    };
    results.columns.push_back({Name(std::string(name)), dataset.text("long_name"),
                               dataset.type() != Type::kFloat64, optional("label"),
                               dataset.has_attribute("estimates"), optional("units")});
  }
  if (shape.size() != 1) throw hdf5::Error("columns are missing");
  const Index count = shape[0];
  CellReader cells(file, results.header, count, checksum);
  std::vector<double> statuses;
  std::vector<std::vector<double>> numbers;
  for (const Column& column : results.columns) {
    if (column.name == kSeconds)
      statuses = StoredColumn(file.dataset("status"), count, checksum).numbers;
    numbers.push_back(StoredColumn(file.dataset(*column.name), count, checksum).numbers);
  }
  if (std::ssize(statuses) != count) throw hdf5::Error("columns are missing");
  const Row blank{{}, Values(names_of(results.columns))};
  reserve_large(results.rows, count);
  for (Index i = 0; i < count; ++i) {
    Row& row = results.rows.emplace_back(blank);
    cells.read(i, row);
    row.status = Status(std::lround(statuses[i]));
    for (std::size_t j = 0; j < numbers.size(); ++j) row.values.numbers()[j] = numbers[j][i];
  }
}

}  // namespace ddsweep
