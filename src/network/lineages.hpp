// From a task's cells to the networks that have to be trained, and the packs that they go in.
#pragma once

#include "ddsweep/model/sweep.hpp"
#include "network/architecture.hpp"

namespace ddsweep::network {

/// Networks that each grow from the one before: a reuse chain, or one network from scratch. It
/// serves every switch point that leads to it.
struct Lineage {
  Cell setting;               ///< with the seed, and without what makes no difference to it
  std::vector<Index> widths;  ///< ascending
  Index epochs;               ///< the most for each network
  bool is_chain;
  std::vector<Cell> cells{};  ///< those that want a row, sorted

  /// Each has its own checkpoint, so that a later run may pack them differently.
  [[nodiscard]] std::string checkpoint_key() const;
};

/// For cells that either all reuse weights, or all start from scratch. They ascend by last width.
std::vector<Lineage> lineages_of(const Sweep& sweep, std::span<const Cell> cells);

/// The runs of them that are trained together, which are bounded so that their weights stay in the
/// cache.
std::vector<std::span<const Lineage>> packs_of(std::span<const Lineage> lineages,
                                               const Architecture& architecture);

}  // namespace ddsweep::network
