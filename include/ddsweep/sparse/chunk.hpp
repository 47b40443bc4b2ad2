#pragma once

#include "ddsweep/sparse/sparse_rows.hpp"

namespace ddsweep {

/// A tile with a row for each example of a chunk fits in the first-level cache.
inline constexpr Index kChunkRows = 128;

/// Up to kChunkRows examples by columns: for each run of inputs, the examples that have any of it.
/// A kernel can then hold that run's weights in registers while the examples pass.
template <typename T>
struct SparseChunk {
  void assign(const SparseRows<T>& source, std::span<const std::int32_t> chosen);

  Index rows = 0;
  std::vector<Run<T>> runs;         ///< with one to spare, for kernels that read ahead
  std::vector<std::uint32_t> ends;  ///< of each column of runs
};

/// All rows of a table, in order.
template <typename T>
std::vector<SparseChunk<T>> to_chunks(const Table& table);

/// sums += inputs * weights, where both are aligned tiles `width` wide and the weights have whole
/// runs of rows. Each column's terms are added in one fixed order, whatever its neighbours.
void add_product(const SparseChunk<float>& inputs, const float* weights, Index width, float* sums);
void add_product(const SparseChunk<double>& inputs, const double* weights, Index width,
                 double* sums);

}  // namespace ddsweep
