#pragma once

#include "ddsweep/dense/product.hpp"
#include "ddsweep/sparse/inputs.hpp"
#include "network/architecture.hpp"

namespace ddsweep::network {

/// The inputs of up to kChunkRows examples, in the form that suits their data set and the first
/// layer. Whole batches are worked through in such chunks.
class Chunk {
 public:
  explicit Chunk(const Architecture& architecture);

  /// Becomes a copy of some rows. Kernels stream that much faster than scattered rows.
  void gather(const Inputs& inputs, std::span<const std::int32_t> chosen);
  /// Refers to the rows from a multiple of the architecture's chunk_rows on.
  void point_at(const Inputs& inputs, Index first_row, Index count);

  [[nodiscard]] Index rows() const { return rows_; }
  /// Null for dense data, and for convolutions.
  [[nodiscard]] const SparseChunk<float>* sparse() const { return sparse_; }
  /// Otherwise, what the first layer sees at one of its positions. It lasts until the next call.
  [[nodiscard]] Entries<float> patch(Index position);

 private:
  /// Converts the rows itself, so that no rank holds a copy of a large set.
  void read(const Inputs& inputs, Index first_row);

  Index rows_ = 0;
  const SparseChunk<float>* sparse_ = nullptr;
  Entries<float> dense_{};
  SparseChunk<float> own_sparse_;
  MatrixOf<float> own_dense_;

  // For convolutions. With a row for each input, a patch is a copy of whole rows.
  MatrixOf<Index> sources_;   // for each position, its inputs; the padding is one past the last
  MatrixOf<float> by_input_;  // whose last row stays zero
  MatrixOf<float> patch_;
};

}  // namespace ddsweep::network
