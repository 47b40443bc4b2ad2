#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "ddsweep/core/index.hpp"

namespace ddsweep {

/// What a stream is for. Stored results depend on these numbers: add to them, never renumber.
enum class Purpose : std::uint32_t {
  kSubset = 1,
  kNoisyLabels = 2,
  kFeature = 3,
  kAnchor = 4,
  kScratchWeights = 5,
  kGrownWeights = 6,
  kBatchOrder = 7,
  kErrorProbe = 8,
  kGaussianTrain = 9,
  kGaussianTest = 10,
  kTestSplit = 11,
  kTree = 12,
  kMnist1d = 13,
  kTeacherUnits = 14,
  kGaussianValidation = 15,
  kNoisyValidation = 16,
};

/// A Philox stream that depends on its three keys alone, so any rank can draw any part of a job.
/// The transforms are ours because the standard library's differ between implementations.
class Random {
 public:
  Random(std::int64_t seed, Purpose purpose, Index index = 0);

  /// In (0, 1).
  double uniform();
  double normal();
  /// In [0, bound), for a bound below 2^32.
  Index below(Index bound);
  /// The first `count` entries of a permutation of [0, total); a longer one starts the same.
  std::vector<std::int32_t> shuffled(Index total, Index count);

 private:
  std::uint32_t bits();

  std::array<std::uint32_t, 2> key_;
  std::array<std::uint32_t, 4> counter_;
  std::array<std::uint32_t, 4> block_{};
  std::size_t used_ = 4;
  std::optional<double> spare_normal_;
};

}  // namespace ddsweep
