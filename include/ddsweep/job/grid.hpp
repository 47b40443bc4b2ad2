#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "ddsweep/job/job.hpp"

namespace ddsweep {

/// The size of one example.
struct Shape {
  Index inputs = 0;
  Index outputs = 0;

  bool operator==(const Shape&) const = default;
  void serialize(auto& archive) { archive(inputs, outputs); }
};

Index parameter_count(ModelKind kind, Index width, Shape shape);

/// The least width with as many parameters as there are training targets.
Index threshold_width(ModelKind kind, Index samples, Shape shape);

/// Every cell of the job, sorted, with `threshold` replaced by the width that it means.
std::vector<Cell> cells_of(const Job& job, Shape shape);

/// The one cell that "width=53,seed=0" picks from the job's grid.
Cell pick_cell(const Job& job, Shape shape, std::string_view choice);

/// Whether a cell's result depends on the job's narrower widths.
inline bool depends_on_ladder(const Job& job, const Cell& cell) {
  return cell.reuses_weights() || job.network.scratch_epochs == ScratchEpochs::kCumulative;
}

/// The widths, ascending, of those of the sorted `cells` that do.
std::vector<Index> ladder_of(const Job& job, std::span<const Cell> cells);

}  // namespace ddsweep
