#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ddsweep/data/settings.hpp"

namespace ddsweep {

/// The size of one example.
struct Shape {
  Index inputs = 0;
  Index outputs = 0;

  bool operator==(const Shape&) const = default;
  void serialize(auto& archive) { archive(inputs, outputs); }
};

/// Examples as rows. Images stay bytes, an eighth of their size as numbers, until they are read.
struct Table {
  Index rows = 0;
  Index columns = 0;
  std::string bytes;          ///< unsigned, each standing for itself over `divisor`
  std::vector<double> reals;  ///< used if there are no bytes
  double divisor = 1;

  [[nodiscard]] double at(Index row, Index column) const {
    const Index position = row * columns + column;
    return bytes.empty() ? reals[position] : static_cast<std::uint8_t>(bytes[position]) / divisor;
  }
  /// T is double or float.
  template <typename T>
  void read_row(Index row, std::span<T> values) const;
  [[nodiscard]] Table select(std::span<const std::int32_t> chosen) const;

  void serialize(auto& archive) { archive(rows, columns, bytes, reals, divisor); }
};

/// A class for each example or, for regression, `outputs` numbers.
struct Targets {
  Index outputs = 0;
  std::vector<std::int32_t> labels;
  std::vector<double> values;

  [[nodiscard]] bool are_classes() const { return values.empty(); }
  /// One-hot for classes.
  [[nodiscard]] double at(Index row, Index output) const {
    if (!are_classes()) return values[row * outputs + output];
    return labels[row] == output ? 1 : 0;
  }
  [[nodiscard]] Targets select(std::span<const std::int32_t> chosen) const;

  void serialize(auto& archive) { archive(outputs, labels, values); }
};

struct Examples {
  Table inputs;
  Targets targets;

  [[nodiscard]] Index size() const { return inputs.rows; }
  [[nodiscard]] Examples select(std::span<const std::int32_t> chosen) const {
    return {inputs.select(chosen), targets.select(chosen)};
  }
  /// Rows [first, first + count).
  [[nodiscard]] Examples slice(Index first, Index count) const;

  void serialize(auto& archive) { archive(inputs, targets); }
};

struct Dataset {
  Examples train;  ///< the pool that each seed draws from
  Examples test;
  std::string checksum;            ///< of the numbers, whatever file they came from
  std::vector<std::string> notes;  ///< what reading encoded or dropped, for the user
  /// Set if training examples are generated, and there is no pool.
  std::optional<double> teacher_noise;

  [[nodiscard]] Shape shape() const { return {test.inputs.columns, test.targets.outputs}; }
  [[nodiscard]] double memory() const;
  /// How many training examples a seed can draw.
  [[nodiscard]] Index pool_size() const {
    return teacher_noise ? std::numeric_limits<std::int32_t>::max() : train.size();
  }

  void serialize(auto& archive) { archive(train, test, checksum, notes, teacher_noise); }
};

/// The data that a job names, checked and with its checksum. Warns of what would mislead.
Dataset load_dataset(const DataSettings& settings);

/// Generated data is known by its recipe, so that one results file can hold several dimensions and
/// levels of noise. `test_samples` is the job's.
std::string generated_checksum(Index test_samples);

/// "60,000 training examples, 10,000 test examples, 784 features, 10 classes", then the notes.
std::string describe(const Dataset& data);

}  // namespace ddsweep
