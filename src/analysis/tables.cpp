#include "ddsweep/analysis/tables.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "ddsweep/analysis/statistics.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

class CsvLine {
 public:
  explicit CsvLine(std::FILE* out) : out_(out) {}

  void add(std::string_view text) { (line_ += csv_field(text)) += ','; }
  void add(double value) {
    std::array<char, 32> digits{};
    // Whole numbers in full, so that 100000 is not 1e+05 and its column stays one of integers.
    const bool whole = std::abs(value) < 1e16 && value == std::trunc(value);
    char* end = whole ? std::to_chars(digits.begin(), digits.end(), static_cast<Index>(value)).ptr
                      : std::to_chars(digits.begin(), digits.end(), value).ptr;
    if (!std::isnan(value)) line_.append(digits.begin(), end);
    line_ += ',';
  }
  void end() {
    line_.back() = '\n';
    std::fwrite(line_.data(), 1, line_.size(), out_);
    line_.clear();
  }

 private:
  std::FILE* out_;
  std::string line_;
};

/// The columns that say which cell a line is for. As in a results file, they hold numbers, and a
/// word that stands for several has a column of its own.
class KeyColumns {
 public:
  KeyColumns(const Frame& frame, std::span<const Name> dimensions) {
    const bool has_words = std::ranges::any_of(frame.records, [](const Record& record) {
      return record.missing || record.cell != record.resolved;
    });
    for (const Name key : dimensions) {
      const Parameter& axis = frame.axis(key);
      if (key == kRatio) columns_.push_back({frame.axis(kWidth).name(), kWidth, true});
      columns_.push_back({axis.name(), key, axis.is_number()});
      const auto is_word = [&](const Record& record) { return record.cell[key].is_word(); };
      if (has_words && axis.is_number() && !axis.words.empty() &&
          std::ranges::any_of(frame.records, is_word)) {
        columns_.push_back({axis.name() + "_asked", key, false, &axis});
      }
    }
  }

  void add_names(CsvLine& line) const {
    for (const KeyColumn& column : columns_) line.add(column.name);
  }
  void add_values(CsvLine& line, const Record& record) const {
    for (const auto& [name, key, is_number, speller] : columns_) {
      if (is_number) {
        line.add(record.number(key));
      } else {
        line.add(speller != nullptr ? speller->text(record.at(key)) : record.at(key).text());
      }
    }
  }

 private:
  struct KeyColumn {
    std::string name;
    Name key;
    bool is_number;
    const Parameter* speller = nullptr;
  };

  std::vector<KeyColumn> columns_;
};

}  // namespace

void print_records(std::FILE* out, const Frame& frame) {
  const KeyColumns keys(frame, frame.dimensions);
  CsvLine line(out);
  keys.add_names(line);
  for (const Column& metric : frame.metrics) line.add(*metric.name);
  for (const char* name : {"status", "reason", "version"}) line.add(name);
  line.end();
  for (const Record& record : frame.records) {
    if (record.missing) continue;
    keys.add_values(line, record);
    for (const Column& metric : frame.metrics) line.add(record[metric.name]);
    line.add(static_cast<double>(record.status));
    line.add(record.details->reason);
    line.add(record.provenance->version);
    line.end();
  }
}

void print_curves(std::FILE* out, const Frame& frame, std::span<const Name> metrics) {
  const KeyColumns keys(frame, std::span(frame.dimensions).first(frame.dimensions.size() - 1));
  // A measure that has to be asked for may be there for only some of the seeds.
  const auto is_counted = [common = names_of(common_columns())](Name metric) {
    return std::ranges::count(*common, metric) == 0;
  };
  CsvLine line(out);
  keys.add_names(line);
  for (const char* name : {"parameters", "count", "failed", "missing"}) line.add(name);
  for (const Name metric : metrics) {
    for (const char* statistic : {"_mean", "_std", "_median", "_q25", "_q75"}) {
      line.add(*metric + statistic);
    }
    if (is_counted(metric)) line.add(*metric + "_count");
  }
  line.end();
  for (const Point point : frame.points()) {
    const Record& known = representative(point);
    keys.add_values(line, known);
    const Index measured = std::ranges::count_if(point, &Record::measured);
    const Index missing = std::ranges::count_if(point, &Record::missing);
    line.add(known[kParameters]);
    for (const Index count : {measured, std::ssize(point) - measured - missing, missing}) {
      line.add(real(count));
    }
    for (const Name metric : metrics) {
      const Statistics summary = summarise(point, metric);
      for (const double value : {summary.mean, summary.deviation, summary.median,
                                 summary.lower_quartile, summary.upper_quartile}) {
        line.add(value);
      }
      if (is_counted(metric)) line.add(real(summary.count));
    }
    line.end();
  }
}

}  // namespace ddsweep
