#pragma once

#include "ddsweep/linalg/gram.hpp"
#include "ddsweep/linalg/wide_product.hpp"
#include "ddsweep/linear/problem.hpp"

namespace ddsweep::linear {

/// K = F F' at one width after another.
class Kernel {
 public:
  explicit Kernel(const Problem& problem) : problem_(problem), gram_(problem.samples()) {}

  void grow_to(Index width) {
    problem_.source.for_each_strip(problem_.samples(), width_, width, [&](Index, ConstView strip) {
      gram_.add_outer_products(strip);
    });
    width_ = width;
    rms_diagonal_ = gram_.rms_diagonal(gram_.size());
  }

  [[nodiscard]] const Gram& gram() const { return gram_; }
  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] double rms_diagonal() const { return rms_diagonal_; }

  /// A copy of the features that it would take to grow to `width`.
  [[nodiscard]] Matrix columns_up_to(Index width) const {
    Matrix columns = large_matrix(problem_.samples(), width - width_);
    problem_.source.for_each_strip(
        columns.rows(), width_, width, [&](Index first, ConstView strip) {
          copy_rows(strip, columns.middleCols(first - width_, strip.cols()));
        });
    return columns;
  }

  /// Hands over its numbers, after which it cannot grow.
  [[nodiscard]] Triangle release() { return gram_.release(); }

 private:
  const Problem& problem_;
  Gram gram_;
  Index width_ = 0;
  double rms_diagonal_ = 0;
};

}  // namespace ddsweep::linear
