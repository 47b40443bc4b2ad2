#include <algorithm>
#include <cmath>
#include <set>

#include "data/reading.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/random.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

constexpr std::size_t kPlainlyClasses = 20;
constexpr std::size_t kMostClasses = 10'000;

std::vector<double> values_of(const Table& table) {
  std::vector<double> values(table.rows * table.columns);
  for (Index row = 0; row < table.rows; ++row) {
    table.read_row(row, std::span(values).subspan(row * table.columns));
  }
  return values;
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

Targets class_targets(std::span<const double> labels, const Reading& reading,
                      std::vector<std::string>& notes) {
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
  std::vector<std::string> shown;
  for (std::size_t i = 0; i < classes.size(); ++i) {
    shown.push_back(fmt::format("{} ({})", name(classes[i]), counts[i]));
  }
  if (!reading.labels_are_classes && classes.size() <= kPlainlyClasses) {
    notes.push_back("classes " + join(shown));
  }
  return targets;
}

// The training targets, followed by the test targets.
Targets all_targets(const Reading& reading, Learning task, std::vector<std::string>& notes) {
  const Index columns = reading.train.labels.columns;
  std::vector<double> values = values_of(reading.train.labels);
  if (reading.test) std::ranges::copy(values_of(reading.test->labels), std::back_inserter(values));
  const bool is_text = !reading.class_names.empty();
  if (task == Learning::kRegression && is_text) {
    refuse("regression needs numbers, but the labels are text, like '{}'", reading.class_names[0]);
  }
  const bool fractions =
      std::ranges::any_of(values, [](double value) { return value != std::round(value); });
  if (task == Learning::kRegression || (task == Learning::kAuto && fractions)) {
    return {columns, {}, std::move(values)};
  }

  if (columns > 1) {
    if (const auto positions = one_hot_positions(values, columns)) {
      return class_targets(*positions, reading, notes);
    }
    refuse(
        "the {} label columns are not one-hot classes; for several targets, set data.task = "
        "regression",
        columns);
  }
  if (task == Learning::kAuto && !is_text && !reading.labels_are_classes) {
    if (const std::size_t distinct = std::set(values.begin(), values.end()).size();
        distinct > kPlainlyClasses) {
      refuse(
          "the labels are {} different whole numbers; set data.task to classification or "
          "regression",
          distinct);
    }
  }
  return class_targets(values, reading, notes);
}

void hold_out(double fraction, Dataset& data) {
  const Index rows = data.train.size();
  const Index count = std::lround(fraction * real(rows));
  if (count < 1 || count >= rows) {
    refuse("data.test_fraction = {} leaves no test or no training example of {}", fraction,
           counted(rows, "row"));
  }
  std::vector<std::int32_t> order = Random(0, Purpose::kTestSplit).shuffled(rows, rows);
  std::sort(order.begin() + count, order.end());
  data.test = data.train.select(std::span(order).first(count));
  data.train = data.train.select(std::span(order).subspan(count));
}

// In a table nothing says that bytes are pixels, but many columns that reach high must be.
bool looks_like_images(const Table& table) {
  return table.columns >= 64 && std::ranges::any_of(table.bytes, [](char byte) {
           return static_cast<std::uint8_t>(byte) > 127;
         });
}

void transform_values(Table& table, const auto& change) {
  if (!table.bytes.empty()) {
    require_room(real(table.rows), real(table.columns), 8);
    table.reals = values_of(table);
    std::string().swap(table.bytes);
  }
  for (auto value = table.reals.begin(); value != table.reals.end();) {
    for (Index column = 0; column < table.columns; ++column, ++value) {
      *value = change(*value, column);
    }
  }
}

void standardise(Dataset& data) {
  Table& train = data.train.inputs;
  // Measured from the first row, a constant column has exactly no variance.
  std::vector<double> origin(train.columns);
  std::vector<double> mean(train.columns);
  std::vector<double> scale(train.columns);
  train.read_row(0, std::span(origin));
  transform_values(train, [&](double value, Index column) {
    mean[column] += value - origin[column];
    return value;
  });
  for (Index column = 0; column < train.columns; ++column) {
    mean[column] = origin[column] + mean[column] / real(train.rows);
  }
  transform_values(train, [&](double value, Index column) {
    scale[column] += (value - mean[column]) * (value - mean[column]);
    return value;
  });
  for (double& factor : scale) {
    if (!std::isfinite(factor)) refuse("the values are too large to standardise");
    factor = factor > 0 ? std::sqrt(real(train.rows) / factor) : 0;
  }
  for (Table* table : {&train, &data.test.inputs}) {
    transform_values(*table, [&](double value, Index column) {
      return (value - mean[column]) * scale[column] + 0.0;
    });
  }
}

}  // namespace

Dataset prepare(Reading reading, const DataSettings& settings) {
  const Table& inputs = reading.train.inputs;
  if (inputs.columns == 0) refuse("no column is left to learn from");
  if (inputs.rows == 0 || (reading.test && reading.test->inputs.rows == 0)) {
    refuse("there are no examples");
  }
  if (reading.test && (reading.test->inputs.columns != inputs.columns ||
                       reading.test->labels.columns != reading.train.labels.columns)) {
    refuse("training examples have {} and {}, but test examples have {} and {}",
           counted(inputs.columns, "feature"),
           counted(reading.train.labels.columns, "label column"), reading.test->inputs.columns,
           reading.test->labels.columns);
  }
  const bool images = reading.byte_images || looks_like_images(inputs);
  Dataset data;
  data.notes = reading.notes;
  const Examples all{{}, all_targets(reading, settings.task, data.notes)};
  const Index rows = inputs.rows;
  data.train = {std::move(reading.train.inputs), all.slice(0, rows).targets};
  if (reading.test) {
    data.test.targets = all.slice(rows, reading.test->inputs.rows).targets;
    data.test.inputs = std::move(reading.test->inputs);
  } else {
    hold_out(settings.test_fraction, data);
  }

  const Scaling scaling = settings.scale != Scaling::kAuto ? settings.scale
                          : images                         ? Scaling::kUnit
                                                           : Scaling::kStandard;
  if (scaling == Scaling::kStandard) standardise(data);
  for (Table* table : {&data.train.inputs, &data.test.inputs}) {
    if (scaling != Scaling::kUnit) continue;
    if (!table->bytes.empty()) table->divisor = 255;
    for (double& value : table->reals) value /= 255;
  }
  if (scaling != Scaling::kNone) {
    data.notes.emplace_back(scaling == Scaling::kUnit ? "inputs divided by 255"
                                                      : "inputs standardised");
  }
  return data;
}

}  // namespace ddsweep
