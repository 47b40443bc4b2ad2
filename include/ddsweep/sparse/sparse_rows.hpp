#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ddsweep/data/dataset.hpp"

namespace ddsweep {

/// The values of two neighbouring columns, at least one of them not zero. Ink comes in strokes, so
/// pairs are nearly as sparse as pixels, with half the indices and twice the work per load.
template <typename T>
struct Pair {
  std::uint16_t index;  ///< among the pairs of its block
  std::uint16_t row;    ///< set by `assign`, for those who sort entries by column
  T first;
  T second;
};

/// A table without its zeros, cut into blocks of columns. A block's rows of a weight tile fit in
/// the first-level cache, where they stay while the examples pass.
template <typename T>
class SparseRows {
 public:
  static constexpr Index kPairsPerBlock = 96;

  SparseRows() = default;
  explicit SparseRows(const Table& table);

  /// Becomes a copy of some rows of `source`. Kernels stream that much faster than scattered rows.
  void assign(const SparseRows& source, std::span<const std::int32_t> rows);

  [[nodiscard]] Index rows() const { return rows_; }

  /// The columns, padded to an even count.
  [[nodiscard]] Index columns() const { return 2 * pairs_; }
  [[nodiscard]] Index blocks() const { return ceil_div(pairs_, kPairsPerBlock); }

  /// A block's entries for `count` rows from `row` on.
  [[nodiscard]] std::span<const Pair<T>> segment(Index block, Index row, Index count = 1) const {
    const Index* start = &starts_[block * rows_ + row];
    return {entries_.data() + start[0], entries_.data() + start[count]};
  }

 private:
  Index rows_ = 0;
  Index pairs_ = 0;
  std::vector<Index> starts_;
  std::vector<Pair<T>> entries_;
};

/// The share of pairs that SparseRows would keep, judged by the first rows.
double pair_density(const Table& table);

/// Whether our kernels beat BLAS on such rows.
inline bool is_sparse(const Table& table) { return pair_density(table) < 0.75; }

}  // namespace ddsweep
