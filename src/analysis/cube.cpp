#include <algorithm>
#include <numeric>

#include "analysis/selection.hpp"
#include "ddsweep/analysis/tables.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/memory.hpp"
#include "ddsweep/job/axis_values.hpp"

namespace ddsweep {
namespace {

/// One axis, or several that are zipped, with the values that they have together.
struct Dimension {
  std::string name;
  std::vector<Name> axes;
  std::vector<std::vector<Value>> places{};  ///< sorted

  [[nodiscard]] std::vector<Value> values_in(const Record& record) const {
    std::vector<Value> values;
    for (const Name axis : axes) values.push_back(record.at(axis));
    return values;
  }
};

using Layers = std::map<std::string, std::function<double(const Record&)>>;

// With any word among them, all of an axis's coordinates are text.
Arrays::Array coordinates_of(const Parameter& axis, std::span<const Value> values,
                             const std::string& dimension) {
  Arrays::Array array{axis.name(), {}, {}, axis.is_stored_whole(), {dimension}};
  const bool has_words = std::ranges::any_of(values, &Value::is_word);
  array.integer = array.integer && std::ranges::all_of(values, [](Value one) {
                    return std::isfinite(one.number());
                  });
  for (const Value value : values) {
    has_words ? array.words.push_back(axis.text(value)) : array.values.push_back(value.number());
  }
  return array;
}

Dimension add_axis(const Frame& frame, Name key, std::span<const Value> values, Arrays& cube) {
  Dimension dimension{frame.axis(key).name(), {key}};
  for (const Value value : values) dimension.places.push_back({value});
  cube.arrays.push_back(coordinates_of(frame.axis(key), values, dimension.name));
  return dimension;
}

// It goes by the first of them that tells all its places apart, or else is called `zip`.
Dimension add_zipped(const Frame& frame, std::vector<Name> axes, Arrays& cube,
                     std::vector<std::string>& coordinates) {
  std::ranges::stable_sort(axes, std::greater(),
                           [&](Name key) { return frame.values_of(key).size(); });
  Dimension dimension{"zip", axes};
  for (const Point point : frame.points()) {
    dimension.places.push_back(dimension.values_in(representative(point)));
  }
  dimension.places = sorted_set(std::move(dimension.places));
  if (frame.values_of(axes[0]).size() == dimension.places.size()) {
    dimension.name = frame.axis(axes[0]).name();
  } else {
    std::vector<double> counts(dimension.places.size());
    std::iota(counts.begin(), counts.end(), 0);
    cube.arrays.push_back({dimension.name, {}, counts, true, {dimension.name}});
  }
  for (std::size_t i = 0; i < axes.size(); ++i) {
    std::vector<Value> values;
    for (const std::vector<Value>& place : dimension.places) values.push_back(place[i]);
    coordinates.push_back(
        cube.arrays.emplace_back(coordinates_of(frame.axis(axes[i]), values, dimension.name)).name);
  }
  return dimension;
}

std::vector<Index> positions_of(const Record& record, std::span<const Dimension> dimensions) {
  std::vector<Index> positions{0};
  for (const Dimension& dimension : dimensions) {
    const Index size = std::ssize(dimension.places);
    const Value first = record.at(dimension.axes[0]);
    const Index place =
        (dimension.axes.size() > 1
             ? std::ranges::lower_bound(dimension.places, dimension.values_in(record))
             : std::ranges::lower_bound(dimension.places, first, {},
                                        [](const auto& one) { return one[0]; })) -
        dimension.places.begin();
    for (Index& position : positions) position = position * size + place;
    for (Index j = 0, count = std::ssize(positions);
         dimension.axes.size() == 1 && !first.is_used() && j < count; ++j) {
      for (Index other = 1; other < size; ++other) positions.push_back(positions[j] + other);
    }
  }
  return positions;
}

void add_layers(const Frame& frame, std::span<const Dimension> dimensions, const Layers& layers,
                Arrays& cube) {
  Arrays::Array blank;
  double size = 1;
  for (const Dimension& dimension : dimensions) {
    size *= real(blank.shape.emplace_back(std::ssize(dimension.places)));
    blank.dimensions.push_back(dimension.name);
  }
  if (const double bytes = 8 * size * real(std::ssize(layers)); bytes > available_memory()) {
    refuse("a dense cube of these results would take {}; narrow it with --where",
           bytes_text(bytes));
  }
  const Index first = std::ssize(cube.arrays);
  for (const auto& [name, value_of] : layers) {
    cube.arrays.emplace_back(blank).name = name;
    cube.arrays.back().values.assign(static_cast<std::size_t>(size), kNotMeasured);
  }
  for (const Record& record : frame.records) {
    if (record.missing) continue;
    for (const Index position : positions_of(record, dimensions)) {
      auto array = cube.arrays.begin() + first;
      for (const auto& [name, value_of] : layers) (array++)->values[position] = value_of(record);
    }
  }
}

void add_metric(Layers& layers, const std::string& name, Name metric) {
  layers.emplace(name,
                 [=](const Record& record) { return record.ok() ? record[metric] : kNotMeasured; });
}

void add_results(const Frame& frame, std::span<const Dimension> dimensions,
                 std::span<const Name> metrics, Arrays& cube) {
  Layers layers{
      {*kParameters, [](const Record& record) { return record[kParameters]; }},
      {"status", [](const Record& record) { return static_cast<double>(record.status); }}};
  if (frame.dimensions.front() == kRatio) {
    layers[frame.axis(kWidth).name()] = [](const Record& record) { return record.number(kWidth); };
  }
  for (const Name metric : metrics) add_metric(layers, *metric, metric);
  add_layers(frame, dimensions, layers, cube);
  std::vector<std::string> jobs;
  for (const Header& header : frame.headers) jobs.push_back(settings_text(settings_of(header.job)));
  cube.texts["job"] = join(jobs, "\n");
}

void add_histories(Frame frame, std::vector<Dimension> dimensions, Arrays& cube) {
  expand_histories(frame);
  dimensions.push_back(add_axis(frame, kMoment, frame.values_of(kMoment), cube));
  Layers layers;
  for (const Column& column : frame.metrics) {
    if (is_outcome(column.name) && frame.has_measured(column.name)) {
      add_metric(layers, "history_" + *column.name, column.name);
    }
  }
  add_layers(frame, dimensions, layers, cube);
}

}  // namespace

Arrays make_cube(const Frame& frame, std::span<const Name> metrics) {
  Arrays cube;
  std::vector<Dimension> dimensions;
  for (const Name key : frame.dimensions) {
    if (const std::vector<Value> values = frame.values_of(key); !values.empty()) {
      dimensions.push_back(add_axis(frame, key, values, cube));
    }
  }
  add_results(frame, dimensions, metrics, cube);
  return cube;
}

Arrays make_compact_cube(const Frame& frame, std::span<const Name> metrics) {
  Arrays cube;
  std::vector<Dimension> dimensions;
  std::vector<std::string> coordinates;
  std::vector<Name> zipped = frame.dimensions;
  std::erase_if(zipped, [&](Name key) {
    const auto moves_with = [&](Name other) { return frame.are_zipped(key, other); };
    return key == kSeed || std::ranges::none_of(frame.dimensions, moves_with) ||
           frame.values_of(key).size() < 2;
  });
  if (zipped.size() == 1) zipped.clear();
  for (const Name key : frame.dimensions) {
    const std::vector<Value> values = frame.values_of(key);
    if (std::ranges::count(zipped, key) > 0) {
      if (key == zipped.front()) dimensions.push_back(add_zipped(frame, zipped, cube, coordinates));
    } else if (values.size() > 1) {
      dimensions.push_back(add_axis(frame, key, values, cube));
    } else if (!values.empty() && (key != kSeed || frame.headers[0].is_swept(frame.axis(key)))) {
      cube.arrays.push_back(coordinates_of(frame.axis(key), values, ""));
      cube.arrays.back().dimensions.clear();
      coordinates.push_back(cube.arrays.back().name);
    }
  }
  add_results(frame, dimensions, metrics, cube);
  if (frame.has_histories()) add_histories(frame, dimensions, cube);
  cube.texts["coordinates"] = join(coordinates, " ");
  return cube;
}

}  // namespace ddsweep
