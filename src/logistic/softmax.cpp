#include "logistic/softmax.hpp"

#include "ddsweep/model/softmax.hpp"

namespace ddsweep::linear::logistic {
namespace {

// One less a probability, without the cancellation.
double rest_of(const Matrix& probabilities, Index row, Index place) {
  const auto own = probabilities.row(row);
  return own.head(place).sum() + own.tail(own.size() - place - 1).sum();
}

}  // namespace

Softmax::Softmax(const Matrix& logits, std::span<const std::int32_t> labels)
    : probabilities_(logits), misses_(logits.rows(), logits.cols()), tops_(logits.rows()) {
  for (Index row = 0; row < logits.rows(); ++row) {
    const std::span own(probabilities_.row(row).data(), logits.cols());
    tops_[row] = std::ranges::max_element(own) - own.begin();
    loss_ += to_probabilities(own, labels[row]);
    misses_.row(row) = probabilities_.row(row);
    misses_(row, labels[row]) = -rest_of(probabilities_, row, labels[row]);
  }
}

Matrix Softmax::curvatures() const {
  Matrix all = probabilities_.array() * (1 - probabilities_.array());
  for (Index row = 0; row < all.rows(); ++row) {
    all(row, tops_[row]) =
        probabilities_(row, tops_[row]) * rest_of(probabilities_, row, tops_[row]);
  }
  return all;
}

// Adding a number to all of an example's logits changes nothing, so the top one is held still.
void Softmax::apply_hessian(Matrix& change) const {
  for (Index row = 0; row < change.rows(); ++row) {
    auto own = change.row(row).array();
    const auto probabilities = probabilities_.row(row).array();
    own -= double{own[tops_[row]]};
    own = probabilities * (own - (probabilities * own).sum());
  }
}

}  // namespace ddsweep::linear::logistic
