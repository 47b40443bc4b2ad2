#pragma once

#include <Eigen/Core>

#include "ddsweep/core/index.hpp"
#include "ddsweep/core/memory.hpp"

namespace ddsweep {

/// Row-major, because rows are examples nearly everywhere.
template <typename T>
using MatrixOf = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <typename T>
using ViewOf = Eigen::Ref<MatrixOf<T>>;
template <typename T>
using ConstViewOf = Eigen::Ref<const MatrixOf<T>>;
template <typename T>
using ColumnsOf = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor>;

using Matrix = MatrixOf<double>;
using View = ViewOf<double>;
using ConstView = ConstViewOf<double>;
using Columns = ColumnsOf<double>;

/// An uninitialised matrix of many megabytes.
template <typename Dense = Matrix>
Dense large_matrix(Index rows, Index columns) {
  Dense matrix(rows, columns);
  prepare_pages(std::as_writable_bytes(std::span(matrix.data(), matrix.size())));
  return matrix;
}

}  // namespace ddsweep
