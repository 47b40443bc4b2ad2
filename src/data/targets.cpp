// Tells classes from regression targets.
#include <algorithm>
#include <cmath>
#include <set>

#include "data/reading.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

constexpr std::size_t kPlainlyClasses = 20;
constexpr std::size_t kMostClasses = 10'000;

std::vector<double> values_of(Table table) {
  widen(table);
  return std::move(table.reals);
}

// The position of each row's 1, if every row is one 1 among 0s.
std::optional<std::vector<double>> one_hot_positions(std::span<const double> values,
                                                     Index columns) {
  std::vector<double> positions;
  for (; !values.empty(); values = values.subspan(columns)) {
    const auto row = values.first(columns);
    if (std::ranges::count(row, 1) != 1 || std::ranges::count(row, 0) != columns - 1) {
      return std::nullopt;
    }
    positions.push_back(real(std::ranges::find(row, 1) - row.begin()));
  }
  return positions;
}

Targets class_targets(std::span<const double> labels, Reading& reading) {
  const auto known = labels.first(reading.train.labels.rows);
  const std::set<double> distinct(known.begin(), known.end());
  const std::vector<double> classes(distinct.begin(), distinct.end());
  const auto name = [&](double label) {
    return reading.class_names.empty() ? number_text(label)
                                       : reading.class_names[std::lround(label)];
  };
  if (classes.size() < 2) {
    refuse("there is only one class, '{}'; check data.label", name(classes[0]));
  }
  if (classes.size() > kMostClasses) {
    refuse("there are {} classes, and the limit is {}; check data.label", classes.size(),
           kMostClasses);
  }
  Targets targets{std::ssize(classes)};
  std::vector<Index> counts(classes.size());
  for (const double label : labels) {
    if (!distinct.contains(label)) {
      refuse("the test examples have a class, '{}', that no training example has", name(label));
    }
    ++counts[targets.labels.emplace_back(std::ranges::lower_bound(classes, label) -
                                         classes.begin())];
  }
  const std::vector<Value> spelled = std::exchange(reading.coding.classes, {});
  for (const double label : classes) {
    reading.coding.classes.push_back(spelled.empty() ? label : spelled[std::lround(label)]);
  }
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < classes.size(); ++i) {
    shown.push_back(fmt::format("{} ({})", name(classes[i]), counts[i]));
  }
  if (!reading.labels_are_classes && classes.size() <= kPlainlyClasses) {
    reading.notes.push_back("classes " + join(shown));
  }
  return targets;
}

// Marks from 4 to 19 are few, but are not classes; codes from 0 to 99 are many, but may be.
Learning task_of_whole_numbers(std::span<const double> values, Index columns, Index column) {
  std::set<double> distinct;
  for (Index i = column; i < std::ssize(values); i += columns) distinct.insert(values[i]);
  const double least = *distinct.begin();
  const double most = *distinct.rbegin();
  const bool are_codes =
      (least == 0 || least == 1) && most - least + 1 == real(std::ssize(distinct));
  const bool are_few = distinct.size() <= kPlainlyClasses;
  if (!are_codes && !are_few) return Learning::kRegression;
  if (columns > 1) return Learning::kAuto;
  if (distinct.size() <= 2 || (are_codes && are_few)) return Learning::kClassification;
  refuse(
      "the labels are {} different whole numbers from {} to {}, which could be classes or amounts; "
      "set data.task to classification or regression",
      distinct.size(), least, most);
}

bool are_amounts(std::span<const double> values, Index columns) {
  if (std::ranges::any_of(values, [](double value) { return value != std::round(value); })) {
    return true;
  }
  for (Index column = 0; column < columns; ++column) {
    if (task_of_whole_numbers(values, columns, column) != Learning::kRegression) return false;
  }
  return true;
}

}  // namespace

Targets targets_of(Reading& reading, Learning task) {
  const Index columns = reading.train.labels.columns;
  std::vector<double> values = values_of(reading.train.labels);
  if (reading.test) std::ranges::copy(values_of(reading.test->labels), std::back_inserter(values));
  const bool is_text = !reading.class_names.empty();
  if (task == Learning::kRegression && is_text) {
    refuse("regression needs numbers, but the labels are text, like '{}'", reading.class_names[0]);
  }
  const bool is_open = task == Learning::kAuto && !is_text && !reading.labels_are_classes;
  if (task == Learning::kRegression || (is_open && are_amounts(values, columns))) {
    return {columns, {}, std::move(values)};
  }
  if (columns == 1) return class_targets(values, reading);
  const auto positions = one_hot_positions(values, columns);
  if (!positions) {
    refuse(
        "the {} label columns are not one-hot classes; for several targets, set data.task = "
        "regression",
        columns);
  }
  return class_targets(*positions, reading);
}

}  // namespace ddsweep
