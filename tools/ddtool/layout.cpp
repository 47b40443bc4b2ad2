#include "layout.hpp"

#include <algorithm>
#include <set>

#include "ddsweep/core/error.hpp"

namespace ddsweep {
namespace {

/// The axes that vary, as a figure takes them one by one.
class FreeAxes {
 public:
  FreeAxes(const Frame& frame, std::span<const Point> points)
      : frame_(frame), free_(varying_axes(frame, points)) {}

  [[nodiscard]] const std::vector<Name>& all() const { return free_; }

  Name take(Name axis) {
    if (axis == kSeed) refuse("seeds make the band around a curve; pick one with --where seed=0");
    if (std::ranges::count(taken_, axis) > 0) {
      refuse("{} cannot be used twice in a figure", frame_.axis(axis).name());
    }
    std::erase_if(free_,
                  [&](Name other) { return other == axis || (is_size(other) && is_size(axis)); });
    return taken_.emplace_back(axis);
  }

  void take_zipped_with(Name axis) {
    std::erase_if(free_, [&](Name other) {
      return frame_.are_zipped(is_size(axis) ? frame_.dimensions.front() : axis, other);
    });
  }

  /// The group with the free axes that are tied to it, directly or not. Those that decide come
  /// first.
  [[nodiscard]] std::vector<Name> with_tied(std::vector<Name> group) const {
    for (std::size_t i = 0; i < group.size(); ++i) {
      for (const Name other : free_) {
        if (std::ranges::count(group, other) == 0 && frame_.are_tied(group[i], other)) {
          group.push_back(other);
        }
      }
    }
    std::ranges::stable_sort(group, {},
                             [&](Name key) { return std::pair(key != kKind, &frame_.axis(key)); });
    return group;
  }

  void take_all(std::span<const Name> group) {
    std::erase_if(free_, [&](Name axis) { return std::ranges::count(group, axis) > 0; });
  }

 private:
  const Frame& frame_;
  std::vector<Name> free_;
  std::vector<Name> taken_;
};

std::vector<Name> group_with_most_values(std::span<const Point> points, const FreeAxes& free) {
  std::vector<Name> best;
  std::size_t most = 0;
  for (const Name axis : free.all()) {
    const std::vector<Name> group = free.with_tied({axis});
    std::set<std::vector<Value>> distinct;
    for (const Point point : points) distinct.insert(values_at(point, group));
    if (distinct.size() > most) std::tie(best, most) = std::pair(group, distinct.size());
  }
  return best;
}

std::vector<std::vector<Name>> choose_rows(const Frame& frame, const FigureOptions& options,
                                           std::optional<Name> x_metric) {
  std::vector<std::vector<Name>> rows;
  const std::string metrics =
      options.metrics.value_or(options.heat ? *frame.main_metric() : default_metrics(frame));
  for (const std::string_view row : split(metrics, ',')) {
    rows.emplace_back();
    for (const std::string_view name : split(row, '+')) {
      rows.back().push_back(frame.metric_named(name));
    }
    if (options.heat && (rows.back().size() > 1 || x_metric.value_or(kParameters) != kParameters)) {
      refuse("a heat map shows one metric in each chart, over two axes");
    }
  }
  return rows;
}

}  // namespace

std::vector<Name> varying_axes(const Frame& frame, std::span<const Point> points) {
  std::vector<Name> varying = frame.dimensions;
  std::erase_if(varying, [&](Name axis) {
    Value first;
    return axis == kSeed || std::ranges::none_of(points, [&](Point point) {
             const Value value = representative(point).at(axis);
             if (!first.is_used()) first = value;
             return value.is_used() && value != first;
           });
  });
  std::ranges::stable_sort(varying, {}, [&](Name key) {
    const Parameter& axis = frame.axis(key);
    return std::tuple(!is_size(key), key != kMoment, key != kSamples, !axis.is_number(),
                      !axis.marker.empty());
  });
  return varying;
}

std::vector<Value> values_at(Point point, std::span<const Name> axes) {
  std::vector<Value> values;
  for (const Name axis : axes) values.push_back(representative(point).at(axis));
  return values;
}

Layout choose_layout(const Frame& frame, std::span<const Point> points,
                     const FigureOptions& options) {
  if (frame.dimensions.size() == 1) refuse("these results have no axis to draw along");
  FreeAxes free(frame, points);
  Layout layout;
  if (const auto& name = options.heat ? options.heat : options.curves) {
    layout.curves = {free.take(frame.axis_named(*name))};
  }
  if (options.panels) layout.panels = {free.take(frame.axis_named(*options.panels))};
  // An axis that varies has the first claim to a name that a metric has too.
  const auto is_free = [&](const std::string& name) {
    return frame.has_axis_named(name) && std::ranges::count(free.all(), frame.axis_named(name)) > 0;
  };
  if (options.x && frame.has_metric(Name(*options.x)) && !is_free(*options.x)) {
    layout.x_metric = Name(*options.x);
  }
  if (options.x && !layout.x_metric) {
    layout.along = free.take(frame.axis_named(*options.x));
  } else {
    const bool has_any = !free.all().empty() && frame.axis(free.all().front()).is_number();
    layout.along = free.take(has_any ? free.all().front() : frame.dimensions.front());
  }
  free.take_zipped_with(layout.along);
  if (!options.heat) layout.curves = free.with_tied(layout.curves);
  free.take_all(layout.curves);
  free.take_all(layout.panels = free.with_tied(layout.panels));
  if (layout.curves.empty()) free.take_all(layout.curves = group_with_most_values(points, free));
  layout.panels.insert(layout.panels.end(), free.all().begin(), free.all().end());
  layout.rows = choose_rows(frame, options, layout.x_metric);
  return layout;
}

std::string default_metrics(const Frame& frame) {
  const std::string main = *frame.main_metric();
  std::string metrics = main;
  for (const Column& column : frame.metrics) {
    if (column.estimates_test_loss) metrics.insert(main.size(), '+' + *column.name);
  }
  if (frame.main_metric() == kTestCrossEntropy) metrics += ',' + *kTestError;
  if (const Name training = frame.main_metric() == kTestMse ? kTrainMse : kTrainError;
      frame.has_measured(training)) {
    metrics += ',' + *training;
  }
  if (frame.has_metric(Name("variance"))) metrics += ",bias_squared+variance+ensemble_mse";
  return metrics;
}

}  // namespace ddsweep
