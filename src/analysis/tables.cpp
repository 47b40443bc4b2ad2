#include "ddsweep/analysis/tables.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "ddsweep/analysis/statistics.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/memory.hpp"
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

}  // namespace

std::string csv_field(std::string_view text) {
  std::string field(text);
  if (field.find_first_of("=+-@\t\r") == 0) field.insert(0, "'");
  if (field.find_first_of(",;\"\n\r\t") == std::string::npos) return field;
  return '"' + replace_all(field, "\"", "\"\"") + '"';
}

void print_records(std::FILE* out, const Frame& frame) {
  CsvLine line(out);
  for (const Dimension dimension : frame.dimensions) line.add(dimension.name());
  for (const Column& metric : frame.metrics) line.add(metric.name);
  line.add("status");
  line.add("reason");
  line.end();
  for (const Record& record : frame.records) {
    if (record.missing) continue;
    for (const Dimension dimension : frame.dimensions) line.add(record.at(dimension));
    for (const double value : record.values) line.add(value);
    line.add(static_cast<double>(record.status));
    line.add(record.reason);
    line.end();
  }
}

void print_curves(std::FILE* out, const Frame& frame, std::span<const std::size_t> metrics) {
  const auto dimensions = std::span(frame.dimensions).first(frame.dimensions.size() - 1);
  CsvLine line(out);
  for (const Dimension dimension : dimensions) line.add(dimension.name());
  for (const char* name : {"parameters", "count", "failed", "missing"}) line.add(name);
  for (const std::size_t metric : metrics) {
    for (const char* statistic : {"_mean", "_std", "_median", "_q25", "_q75"}) {
      line.add(frame.metrics[metric].name + statistic);
    }
    // A measure that has to be asked for may be there for only some of the seeds.
    if (metric >= kCommonColumns) line.add(frame.metrics[metric].name + "_count");
  }
  line.end();
  for (const Point point : frame.points()) {
    for (const Dimension dimension : dimensions) line.add(point[0].at(dimension));
    const Index measured = std::ranges::count_if(point, &Record::measured);
    const Index missing = std::ranges::count_if(point, &Record::missing);
    line.add(point[0].values[kParameters]);
    for (const Index count : {measured, std::ssize(point) - measured - missing, missing}) {
      line.add(real(count));
    }
    for (const std::size_t metric : metrics) {
      const Statistics summary = summarise(point, metric);
      for (const double value : {summary.mean, summary.deviation, summary.median,
                                 summary.lower_quartile, summary.upper_quartile}) {
        line.add(value);
      }
      if (metric >= kCommonColumns) line.add(real(summary.count));
    }
    line.end();
  }
}

Arrays make_cube(const Frame& frame, std::span<const std::size_t> metrics) {
  Arrays cube;
  Arrays::Array blank;
  double size = 1;
  for (const Dimension dimension : frame.dimensions) {
    std::vector<double> values = frame.values_of(dimension);
    size *= real(blank.shape.emplace_back(std::ssize(values)));
    blank.dimensions.push_back(dimension.name());
    const bool whole = is_stored_whole(info(dimension.axis().value_or(Axis::kSeed)));
    cube.arrays.push_back({dimension.name(), {}, std::move(values), whole, {dimension.name()}});
  }
  if (const double bytes = 8 * size * real(std::ssize(metrics)); bytes > available_memory()) {
    refuse("a dense cube of these results would take {}; narrow it with --where",
           bytes_text(bytes));
  }
  for (const std::size_t metric : metrics) {
    cube.arrays.emplace_back(blank).name = frame.metrics[metric].name;
    cube.arrays.back().values.assign(static_cast<std::size_t>(size), kNotMeasured);
  }
  for (const Record& record : frame.records) {
    if (!record.measured()) continue;
    Index position = 0;
    for (std::size_t i = 0; i < frame.dimensions.size(); ++i) {
      const std::vector<double>& values = cube.arrays[i].values;
      position =
          position * std::ssize(values) +
          (std::ranges::lower_bound(values, record.at(frame.dimensions[i])) - values.begin());
    }
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      cube.arrays[frame.dimensions.size() + i].values[position] = record.values[metrics[i]];
    }
  }
  return cube;
}

}  // namespace ddsweep
