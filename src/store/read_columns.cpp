#include <algorithm>
#include <bit>
#include <cmath>

#include "store/columns.hpp"

namespace ddsweep {
namespace {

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
    const Index seed = seeds_.empty() ? 0 : std::lround(seeds_[i]);
    row.resolved =
        resolved.at(widths_.empty() ? resolved.width() : Value(widths_[i]).whole(), seed);
    row.cell = asked.at((has_own_width ? asked : row.resolved).width(), seed);
  }

 private:
  struct Setting {
    Cell asked;
    Cell resolved;
    bool has_own_width;  // a word or a ratio
  };

  static Value value_spelled(const Parameter& axis, const std::string& text) {
    if (!axis.is_open()) return Name(text);
    if (const Value number = to_number(text).value_or(kNotMeasured);
        std::isfinite(number.number()) && number.text() == text) {
      return number;
    }
    const Value bare = Name(text.size() > 2 ? text.substr(1, text.size() - 2) : text);
    return stored_text(axis, bare) == text ? bare : Name(text);
  }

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
        value = words.empty() ? Value(numbers[row])
                              : value_spelled(axis, words[std::lround(numbers[row])]);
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

std::vector<Row> read_cells(const hdf5::Group& file, const Results& results, Index count,
                            Checksum& checksum) {
  CellReader cells(file, results.header, count, checksum);
  const Row blank{{}, Values(names_of(results.columns))};
  std::vector<Row> rows;
  rows.reserve(count);
  for (Index i = 0; i < count; ++i) cells.read(i, rows.emplace_back(blank));
  return rows;
}

}  // namespace

void read_columns(const hdf5::Group& file, Results& results, Checksum& checksum) {
  const std::vector<Index> shape = file.dataset("cell").shape();
  const std::string measured = file.text("measured");
  for (const std::string_view name : split(measured, ' ')) {
    const hdf5::Dataset dataset = file.dataset(std::string(name));
    const auto optional = [&](const char* attribute) {
      return dataset.has_attribute(attribute) ? dataset.text(attribute) : "";
    };
    results.columns.push_back({Name(std::string(name)), dataset.text("long_name"),
                               dataset.type() != hdf5::Type::kFloat64, optional("label"),
                               dataset.has_attribute("estimates"), optional("units")});
  }
  if (shape.size() != 1) throw hdf5::Error("columns are missing");
  const Index count = shape[0];
  results.rows = read_cells(file, results, count, checksum);
  // Apart from the rows, their numbers are quick to go through once for each column.
  std::vector<double*> numbers;
  numbers.reserve(count);
  for (Row& row : results.rows) numbers.push_back(row.values.numbers().data());
  for (std::size_t j = 0; j < results.columns.size(); ++j) {
    if (results.columns[j].name == kSeconds) {
      const StoredColumn statuses(file.dataset("status"), count, checksum);
      for (Index i = 0; i < count; ++i) {
        if (statuses.numbers[i] != 0) {
          results.rows[i].status = Status(std::lround(statuses.numbers[i]));
        }
      }
    }
    const StoredColumn column(file.dataset(*results.columns[j].name), count, checksum);
    for (Index i = 0; i < count; ++i) numbers[i][j] = column.numbers[i];
  }
}

}  // namespace ddsweep
