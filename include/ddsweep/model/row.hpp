#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ddsweep/core/boxed.hpp"
#include "ddsweep/job/job.hpp"

namespace ddsweep {

/// Stored as numbers: add to them, never renumber.
enum class Status : std::int8_t { kOk = 0, kNotFinite = 1, kOutOfMemory = 2, kError = 3 };

inline constexpr std::array<std::string_view, 4> kStatusNames{"ok", "not_finite", "out_of_memory",
                                                              "error"};

struct Column {
  Name name;
  std::string meaning;
  bool integer = false;
  std::string label{};               ///< for figures, if the name will not do
  bool estimates_test_loss = false;  ///< so figures draw it beside that
  std::string units{};
};

// The columns that every model has. The engine fills in the first two, and the last if a model
// leaves it out.
inline const Name kParameters("parameters");
inline const Name kThreshold("threshold");
inline const Name kTrainMse("train_mse");
inline const Name kTestMse("test_mse");
inline const Name kTrainError("train_error");
inline const Name kTestError("test_error");
inline const Name kWeightNorm("weight_norm");
inline const Name kSeconds("seconds");

std::vector<Column> common_columns();

// A model that minimises cross-entropy has these too. No count of parameters places its threshold.
inline const Name kTrainCrossEntropy("train_cross_entropy");
inline const Name kTestCrossEntropy("test_cross_entropy");

std::vector<Column> cross_entropy_columns();

// With measure.validation, on the examples that draw_validation gives.
inline const Name kValidationMse("validation_mse");
inline const Name kValidationError("validation_error");
inline const Name kValidationCrossEntropy("validation_cross_entropy");

/// Numbers by the names of their columns.
class Values {
 public:
  using Names = Interned<std::vector<Name>>;

  Values() = default;
  /// None of them is measured yet.
  explicit Values(Names names) : names_(names), numbers_(names->size(), kNotMeasured) {}
  Values(std::initializer_list<std::pair<Name, double>> pairs);

  /// NaN for a name that it lacks.
  double operator[](Name name) const {
    const std::size_t place = place_of(name);
    return place < numbers_.size() ? numbers_[place] : kNotMeasured;
  }
  /// Adds a name that it lacks.
  void set(Name name, double number);
  /// Takes the other's numbers wherever it has none of its own.
  void fill_from(const Values& other);

  [[nodiscard]] Names names() const { return names_; }
  /// In the order of the names.
  [[nodiscard]] std::span<double> numbers() { return numbers_; }
  [[nodiscard]] std::span<const double> numbers() const { return numbers_; }

  /// Two numbers that are not measured count as equal.
  bool operator==(const Values& other) const;
  void serialize(auto& archive) { archive(names_, numbers_); }

 private:
  [[nodiscard]] std::size_t place_of(Name name) const {
    return std::ranges::find(*names_, name) - names_->begin();
  }

  Names names_;
  std::vector<double> numbers_;
};

Values::Names names_of(std::span<const Column> columns);

/// The count of each measure that is on; a flag counts as 1.
using MeasureCounts = std::map<Name, double>;

MeasureCounts measures_of(const Job& job);

/// What computed a row.
struct Provenance {
  std::string version;
  MeasureCounts measures;

  auto operator<=>(const Provenance&) const = default;
};

/// What most rows do without.
struct Details {
  std::string reason;  ///< why it failed or, if it is ok, a few words on why it says little
  /// Snapshots during training. The first of a snapshot's values says when it was taken.
  std::vector<Values> history;
  std::vector<float> predictions;         ///< for the first test examples, row-major
  Interned<std::vector<double>> targets;  ///< of those examples; the engine fills them in

  void serialize(auto& archive) { archive(reason, history, predictions, targets); }
};

/// What was measured for one cell.
struct Row {
  Cell cell;  ///< as the job asked for it
  Values values;
  Cell resolved = cell;  ///< with numbers for the words and the ratio that stand for them
  Status status = Status::kOk;
  Boxed<Details> details{};
  Interned<Provenance> provenance{};  ///< the engine fills this in

  double operator[](Name column) const { return values[column]; }
  void set(Name column, double number) { values.set(column, number); }

  [[nodiscard]] bool ok() const { return status == Status::kOk; }
  [[nodiscard]] bool has_caveat() const { return ok() && !details->reason.empty(); }
  /// Whether it is ok, and has all that these measures ask for.
  [[nodiscard]] bool is_complete(const MeasureCounts& wanted) const;

  /// Records a failure and drops the measurements, so that none of them reaches a mean.
  void set_failed(Status failure, std::string why);

  /// Fails the row if a loss or the norm is infinite or NaN.
  void require_finite(std::string_view why);

  /// What a worker sends. The master knows the rest.
  void serialize(auto& archive) { archive(cell, values, status, details); }
};

}  // namespace ddsweep
