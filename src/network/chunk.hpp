#pragma once

#include "ddsweep/dense/product.hpp"
#include "ddsweep/sparse/inputs.hpp"

namespace ddsweep::network {

/// The inputs of up to kChunkRows examples, in the form that suits their data set. Whole batches
/// are worked through in such chunks.
class Chunk {
 public:
  /// Becomes a copy of some rows. Kernels stream that much faster than scattered rows.
  void gather(const Inputs& inputs, std::span<const std::int32_t> chosen) {
    rows_ = std::ssize(chosen);
    if (inputs.prefers_sparse()) {
      own_sparse_.assign(inputs.sparse_rows(), chosen);
      sparse_ = &own_sparse_;
    } else {
      const MatrixOf<float>& all = inputs.dense<float>();
      own_dense_.resize(kChunkRows, all.cols());
      for (Index row = 0; row < rows_; ++row) own_dense_.row(row) = all.row(chosen[row]);
      dense_ = {own_dense_.data(), all.cols(), 1};
    }
  }

  /// Refers to the rows from a multiple of kChunkRows on.
  void point_at(const Inputs& inputs, Index first_row) {
    rows_ = std::min(kChunkRows, inputs.rows() - first_row);
    if (inputs.prefers_sparse()) {
      sparse_ = &inputs.chunks<float>()[first_row / kChunkRows];
    } else {
      dense_ = {inputs.dense<float>().row(first_row).data(), inputs.table().columns, 1};
    }
  }

  [[nodiscard]] Index rows() const { return rows_; }
  /// Null for dense data.
  [[nodiscard]] const SparseChunk<float>* sparse() const { return sparse_; }
  /// The dense inputs from one column on.
  [[nodiscard]] Entries<float> dense_from(Index column) const {
    return {dense_.data + column, dense_.row_stride, 1};
  }

 private:
  Index rows_ = 0;
  const SparseChunk<float>* sparse_ = nullptr;
  Entries<float> dense_{};
  SparseChunk<float> own_sparse_;
  MatrixOf<float> own_dense_;
};

}  // namespace ddsweep::network
