#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ddsweep/data/layout.hpp"
#include "ddsweep/data/settings.hpp"

namespace ddsweep {

/// The size of one example.
struct Shape {
  Index inputs = 0;
  Index outputs = 0;
  InputLayout layout{};

  bool operator==(const Shape&) const = default;
  void serialize(auto& archive) { archive(inputs, outputs, layout); }
};

struct RowSelection;

/// Examples as rows. Images stay bytes, an eighth of their size as numbers, until they are read.
/// The values may lie elsewhere, so read them through the methods.
struct Table {
  Index rows = 0;
  Index columns = 0;
  std::string bytes;          ///< unsigned, each standing for itself over `divisor`
  std::vector<double> reals;  ///< used if there are no bytes
  double divisor = 1;
  std::string_view lent{};  ///< either of those, in memory that the ranks of a node share
  std::shared_ptr<const RowSelection> selection{};  ///< or else where to find each row

  [[nodiscard]] double at(Index row, Index column) const {
    if (selection) return selected_at(row, column);
    const Index position = row * columns + column;
    return stores_bytes() ? byte_values()[position] / divisor : real_values()[position];
  }
  /// T is double or float.
  template <typename T>
  void read_row(Index row, std::span<T> values) const;
  /// A table that holds its own copy of them.
  [[nodiscard]] Table select(std::span<const std::int32_t> chosen) const;
  [[nodiscard]] Table slice(Index first, Index count) const;

  /// Of one value in such a copy.
  [[nodiscard]] double value_bytes() const;
  /// If so, no task should hold a copy of all of it.
  [[nodiscard]] bool is_large() const { return rows * columns > Index{1} << 23; }
  /// The memory of the values that it holds itself.
  [[nodiscard]] std::span<std::byte> own_values();

  void serialize(auto& archive) { archive(rows, columns, bytes, reals, divisor, selection); }

 private:
  [[nodiscard]] bool stores_bytes() const {
    return lent.empty() ? !bytes.empty() : std::ssize(lent) == rows * columns;
  }
  [[nodiscard]] const std::uint8_t* byte_values() const {
    return reinterpret_cast<const std::uint8_t*>(lent.empty() ? bytes.data() : lent.data());
  }
  [[nodiscard]] const double* real_values() const {
    return lent.empty() ? reals.data() : reinterpret_cast<const double*>(lent.data());
  }
  [[nodiscard]] double selected_at(Index row, Index column) const;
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

/// Takes a value to (value - centre) * factor, column by column. An empty one changes nothing.
struct Standardiser {
  std::vector<double> centres;
  std::vector<double> factors;

  [[nodiscard]] double centre(Index column) const { return centres.empty() ? 0 : centres[column]; }
  [[nodiscard]] double factor(Index column) const { return factors.empty() ? 1 : factors[column]; }
  [[nodiscard]] double scaled(double value, Index column) const {
    return (value - centres[column]) * factors[column] + 0.0;
  }
  [[nodiscard]] Table scaled(Table table) const;
  [[nodiscard]] Targets centred(Targets targets) const;

  void serialize(auto& archive) { archive(centres, factors); }
};

/// Examples that came with no test examples, and how to hold some out.
struct Unsplit {
  Examples examples;
  /// For each row, the first that has its inputs. Empty if copies need not stay together.
  std::vector<std::int32_t> first_copies;
  Index held_out = 0;
  Index test_samples = 0;  ///< how many of those are used; 0 for all
  bool standardises_inputs = false;
  bool standardises_targets = false;

  void serialize(auto& archive) {
    archive(examples, first_copies, held_out, test_samples, standardises_inputs,
            standardises_targets);
  }
};

/// A seed's test inputs, where they are too many to copy for each seed.
struct RowSelection {
  std::shared_ptr<const Unsplit> from;
  std::vector<std::int32_t> rows;
  Standardiser scale;

  void serialize(auto& archive) { archive(from, rows, scale); }
};

struct Coding;

/// Targets are in their own units. Training examples come from draw_examples.
struct Dataset {
  Examples train;  ///< the pool that seeds draw from, unless it is generated or part of `unsplit`
  Examples test;
  std::string checksum;            ///< of the numbers, whatever file they came from
  std::vector<std::string> notes;  ///< what reading encoded or dropped, for the user
  /// Set if training examples are generated, and there is no pool.
  std::optional<Generator> generator;
  std::vector<std::string> warnings{};  ///< what could mislead a reader of the results

  Standardiser input_scale{};   ///< which the test examples and those drawn have been through
  Standardiser target_scale{};  ///< for models to fit through

  /// Set if each seed has its own hold-out. The pool is then some of its rows, since a copy for
  /// each seed could be far larger than what the seed draws.
  std::shared_ptr<const Unsplit> unsplit{};
  Index seed = 0;
  std::vector<std::int32_t> pool_rows{};

  std::shared_ptr<const Coding> coding{};  ///< only where the file was read
  InputLayout layout{};                    ///< only in a job's first data set

  [[nodiscard]] Shape shape() const { return {test.inputs.columns, test.targets.outputs, layout}; }
  /// Without `unsplit`, which the seeds share.
  [[nodiscard]] double own_memory() const;
  [[nodiscard]] double memory() const;
  /// The part of that which is in its `tables`.
  [[nodiscard]] double input_memory() const;
  /// Those that hold its inputs, always in one order.
  [[nodiscard]] std::vector<Table*> tables();
  /// How many training examples every seed can draw.
  [[nodiscard]] Index pool_size() const {
    if (unsplit) return unsplit->examples.size() - unsplit->held_out;
    return generator ? std::numeric_limits<std::int32_t>::max() : train.size();
  }

  void serialize(auto& archive) {
    archive(train, test, checksum, notes, generator, warnings, input_scale, target_scale, unsplit,
            seed, pool_rows, layout);
  }
};

/// The loss of always predicting the mean.
double variance_of(const Targets& targets);

/// The data that a job names, checked and with its checksum. Where it depends on the seed, this is
/// seed 0's.
Dataset load_dataset(const DataSettings& settings);

/// Generated data is known by its recipe, so that one results file can hold several dimensions and
/// levels of noise. `test_samples` is the job's.
std::string generated_checksum(Index test_samples, bool has_sign_labels = false);

/// "60,000 training examples, 10,000 test examples, 784 features, 10 classes", then the notes.
std::string describe(const Dataset& data);

}  // namespace ddsweep
