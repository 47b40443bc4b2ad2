#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "ddsweep/job/cell.hpp"

namespace ddsweep {

/// Stored as numbers: add to them, never renumber.
enum class Status : std::int8_t { kOk = 0, kNotFinite = 1, kOutOfMemory = 2, kError = 3 };

inline constexpr std::array<std::string_view, 4> kStatusNames{"ok", "not_finite", "out_of_memory",
                                                              "error"};

inline constexpr double kNotMeasured = std::numeric_limits<double>::quiet_NaN();

struct Column {
  std::string name;
  std::string meaning;
  bool integer = false;
  std::string units{};
};

/// The places of the columns that every model starts with.
enum CommonColumn : std::uint8_t {
  kParameters,
  kTrainMse,
  kTestMse,
  kTrainError,
  kTestError,
  kWeightNorm,
  kSeconds,
  kCommonColumns,
};

std::vector<Column> common_columns();

inline constexpr std::array<std::string_view, 6> kHistoryFields{
    "epoch", "train_mse", "test_mse", "train_error", "test_error", "weight_norm"};

/// A network at one epoch. After the epoch, the fields stand where their columns do.
using Snapshot = std::array<double, kHistoryFields.size()>;

/// What was measured for one cell.
struct Row {
  Cell cell;
  std::vector<double> values;  ///< one for each column
  Status status = Status::kOk;
  std::string reason{};  ///< why it failed
  std::vector<Snapshot> history{};
  std::vector<float> predictions{};  ///< for the first test examples, row-major

  [[nodiscard]] bool ok() const { return status == Status::kOk; }

  /// Records a failure and drops the measurements, so that none of them reaches a mean.
  void set_failed(Status failure, std::string why);

  /// Fails the row if a loss or the norm is infinite or NaN.
  void require_finite(std::string_view why);

  void serialize(auto& archive) { archive(cell, values, status, reason, history, predictions); }
};

}  // namespace ddsweep
