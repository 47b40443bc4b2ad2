#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "ddsweep/data/dataset.hpp"

namespace ddsweep {

/// Ink comes in strokes, so runs of neighbouring inputs are nearly as sparse as single ones, and do
/// more work for each load. Runs of three were faster than those of one, two or four.
inline constexpr Index kRun = 3;

/// The values of a run of columns in one row, at least one of them not zero.
template <typename T>
struct Run {
  std::uint32_t place;  ///< in a row, which run it is; in a chunk, which row
  std::array<T, kRun> values;
};

/// Some rows of a table without their zeros.
template <typename T>
class SparseRows {
 public:
  SparseRows(const Table& table, Index first_row, Index rows);

  [[nodiscard]] Index runs_per_row() const { return runs_per_row_; }
  [[nodiscard]] Index runs_kept() const { return starts_.back(); }
  [[nodiscard]] std::span<const Run<T>> row(Index row) const {
    return {runs_.data() + starts_[row], runs_.data() + starts_[row + 1]};
  }

 private:
  Index runs_per_row_;
  std::vector<Index> starts_{0};
  std::vector<Run<T>> runs_;
};

/// The share of runs that SparseRows would keep, judged by the first rows.
double run_density(const Table& table);

/// Whether skipping zeros pays on such rows.
inline bool is_sparse(const Table& table) { return run_density(table) < 0.8; }

}  // namespace ddsweep
