// From examples as they were read to training and test examples, scaled by the former alone.
#pragma once

#include "ddsweep/data/dataset.hpp"

namespace ddsweep {

struct HoldOut {
  std::vector<std::int32_t> test;  ///< in random order
  std::vector<std::int32_t> pool;  ///< ascending
};

HoldOut hold_out(const Unsplit& unsplit, Index seed);

/// One seed's data set, without the checksum and the notes.
Dataset split_for(std::shared_ptr<const Unsplit> unsplit, Index seed);

/// By the mean and deviation of some rows. A constant column becomes 0.
Standardiser standardiser_for(const Table& inputs, std::span<const std::int32_t> rows);
/// The same, but a constant target is only centred.
Standardiser standardiser_for(const Targets& targets, std::span<const std::int32_t> rows);

}  // namespace ddsweep
