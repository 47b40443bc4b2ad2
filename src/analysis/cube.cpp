#include <algorithm>

#include "ddsweep/analysis/tables.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/memory.hpp"

namespace ddsweep {
namespace {

// With any word among them, all of an axis's coordinates are text.
Arrays::Array coordinates_of(const Parameter& axis, std::span<const Value> values) {
  Arrays::Array array{axis.name(), {}, {}, axis.is_stored_whole(), {axis.name()}};
  for (const Value value : values) {
    values.back().is_word() ? array.words.push_back(axis.text(value))
                            : array.values.push_back(value.number());
  }
  return array;
}

std::vector<Index> positions_of(const Record& record, std::span<const Name> dimensions,
                                std::span<const std::vector<Value>> coordinates) {
  std::vector<Index> positions{0};
  for (std::size_t i = 0; i < dimensions.size(); ++i) {
    const std::vector<Value>& values = coordinates[i];
    const Value value = record.at(dimensions[i]);
    const Index place = std::ranges::lower_bound(values, value) - values.begin();
    for (Index& position : positions) position = position * std::ssize(values) + place;
    for (Index j = 0, count = std::ssize(positions); !value.is_used() && j < count; ++j) {
      for (Index other = 1; other < std::ssize(values); ++other) {
        positions.push_back(positions[j] + other);
      }
    }
  }
  return positions;
}

}  // namespace

Arrays make_cube(const Frame& frame, std::span<const Name> metrics) {
  Arrays cube;
  Arrays::Array blank;
  std::vector<Name> dimensions;
  std::vector<std::vector<Value>> coordinates;
  double size = 1;
  for (const Name key : frame.dimensions) {
    std::vector<Value> values = frame.values_of(key);
    if (values.empty()) continue;
    size *= real(blank.shape.emplace_back(std::ssize(values)));
    blank.dimensions.push_back(
        cube.arrays.emplace_back(coordinates_of(frame.axis(key), values)).name);
    dimensions.push_back(key);
    coordinates.push_back(std::move(values));
  }

  std::map<std::string, std::function<double(const Record&)>> layers{
      {*kParameters, [](const Record& record) { return record[kParameters]; }},
      {"status", [](const Record& record) { return static_cast<double>(record.status); }}};
  if (dimensions.front() == kRatio) {
    layers[frame.axis(kWidth).name()] = [](const Record& record) { return record.number(kWidth); };
  }
  for (const Name metric : metrics) {
    layers.emplace(
        *metric, [=](const Record& record) { return record.ok() ? record[metric] : kNotMeasured; });
  }
  if (const double bytes = 8 * size * real(std::ssize(layers)); bytes > available_memory()) {
    refuse("a dense cube of these results would take {}; narrow it with --where",
           bytes_text(bytes));
  }
  for (const auto& [name, value_of] : layers) {
    cube.arrays.emplace_back(blank).name = name;
    cube.arrays.back().values.assign(static_cast<std::size_t>(size), kNotMeasured);
  }
  for (const Record& record : frame.records) {
    if (record.missing) continue;
    for (const Index position : positions_of(record, dimensions, coordinates)) {
      auto array = cube.arrays.begin() + std::ssize(dimensions);
      for (const auto& [name, value_of] : layers) (array++)->values[position] = value_of(record);
    }
  }
  std::vector<std::string> jobs;
  for (const Header& header : frame.headers) jobs.push_back(settings_text(settings_of(header.job)));
  cube.texts["job"] = join(jobs, "\n");
  return cube;
}

}  // namespace ddsweep
