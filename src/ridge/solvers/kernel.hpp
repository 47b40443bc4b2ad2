#pragma once

#include "ddsweep/linalg/gram.hpp"
#include "ddsweep/linear/problem.hpp"

namespace ddsweep::linear::ridge {

/// K = F F' at one width after another.
class Kernel {
 public:
  explicit Kernel(const Problem& problem)
      : features_(problem.features()), gram_(problem.samples()) {}

  void grow_to(Index width) {
    gram_.add_outer_products(columns_up_to(width));
    width_ = width;
    rms_diagonal_ = gram_.rms_diagonal(gram_.size());
  }

  [[nodiscard]] const Gram& gram() const { return gram_; }
  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] double rms_diagonal() const { return rms_diagonal_; }

  /// The features that it would take to grow to `width`.
  [[nodiscard]] ConstView columns_up_to(Index width) const {
    return features_.middleCols(width_, width - width_);
  }

 private:
  ConstView features_;
  Gram gram_;
  Index width_ = 0;
  double rms_diagonal_ = 0;
};

}  // namespace ddsweep::linear::ridge
