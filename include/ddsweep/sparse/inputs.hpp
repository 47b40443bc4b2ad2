#pragma once

#include <optional>
#include <tuple>

#include "ddsweep/core/matrix.hpp"
#include "ddsweep/core/parallel.hpp"
#include "ddsweep/sparse/chunk.hpp"

namespace ddsweep {

template <typename T>
MatrixOf<T> to_matrix(const Table& table) {
  auto matrix = large_matrix<MatrixOf<T>>(table.rows, table.columns);
  parallel_rows(table.rows, table.columns, [&](Index first, Index count) {
    for (Index row = first; row < first + count; ++row) {
      table.read_row(row, std::span(matrix.row(row).data(), table.columns));
    }
  });
  return matrix;
}

template <typename T>
MatrixOf<T> to_matrix(const Targets& targets, Index rows) {
  return MatrixOf<T>::NullaryExpr(rows, targets.outputs, [&](Index row, Index output) {
    return static_cast<T>(targets.at(row, output));
  });
}

/// What the rounding errors of a product with one example depend on.
struct RowSize {
  double square = 0;  ///< of its norm
  double largest_square = 0;
  double nonzeros = 0;
  double copies = 0;  ///< the rows that equal it in float32, itself too
};

std::vector<RowSize> measure_rows(const Table& table);
Eigen::VectorXd squared_norms_of(const Table& table);

/// A table in the forms that kernels multiply, each made when first asked for. Threads may share
/// one. The table must outlive it.
class Inputs {
 public:
  /// `sparse` is decided for a whole data set, so that no result depends on a subset's luck.
  Inputs(const Table& table, bool sparse) : table_(table), sparse_(sparse) {}

  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] Index rows() const { return table_.rows; }
  [[nodiscard]] bool prefers_sparse() const { return sparse_; }
  /// The share of the inputs that a product has to touch.
  [[nodiscard]] double density() const { return sparse_ ? run_density(table_) : 1; }

  [[nodiscard]] const SparseRows<float>& sparse_rows() const {
    return form<SparseRows<float>>([&] { return SparseRows<float>(table_, 0, rows()); });
  }

  template <typename T>
  [[nodiscard]] const std::vector<SparseChunk<T>>& chunks() const {
    return form<std::vector<SparseChunk<T>>>([&] { return to_chunks<T>(table_); });
  }

  template <typename T>
  [[nodiscard]] const MatrixOf<T>& dense() const {
    return form<MatrixOf<T>>([&] { return to_matrix<T>(table_); });
  }

  [[nodiscard]] const std::vector<RowSize>& row_sizes() const {
    return form<std::vector<RowSize>>([&] { return measure_rows(table_); });
  }

  [[nodiscard]] const Eigen::VectorXd& squared_norms() const {
    return form<Eigen::VectorXd>([&] { return squared_norms_of(table_); });
  }

 private:
  template <typename Form>
  struct Lazy {
    Once once;
    std::optional<Form> value;
  };

  template <typename Form>
  const Form& form(const auto& make) const {
    auto& lazy = std::get<Lazy<Form>>(forms_);
    lazy.once.run([&] { lazy.value.emplace(make()); });
    return *lazy.value;
  }

  const Table& table_;
  bool sparse_;
  mutable std::tuple<Lazy<SparseRows<float>>, Lazy<std::vector<SparseChunk<float>>>,
                     Lazy<std::vector<SparseChunk<double>>>, Lazy<MatrixOf<float>>,
                     Lazy<MatrixOf<double>>, Lazy<std::vector<RowSize>>, Lazy<Eigen::VectorXd>>
      forms_;
};

}  // namespace ddsweep
