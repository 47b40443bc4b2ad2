#pragma once

#include "network/keys.hpp"
#include "network/training_task.hpp"

namespace ddsweep::network {

/// What training takes on the examples of one cell's data, under its regime.
class TrainingCost {
 public:
  TrainingCost(const Sweep& sweep, const Cell& cell);

  /// For one pass over so many examples, by a pack of networks with these widths.
  [[nodiscard]] double epoch(Index examples, std::span<const Index> widths) const;
  [[nodiscard]] Estimate task(std::span<const Lineage> lineages) const;

 private:
  [[nodiscard]] double bytes(Index width) const;

  const SharedData& data_;  // the job's first, so that planning generates no other
  const TestExamples& test_;
  Architecture architecture_;
  Index samples_;
  Regime regime_;
};

}  // namespace ddsweep::network
