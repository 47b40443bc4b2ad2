// An error e in the outputs moves the loss by 2 mean(r e) + mean(e^2), with r the residual. The
// part of e that is independent between examples averages out over the test set. The part from
// rounding the weights is a combination of features, to which a fitted residual is orthogonal but
// for the luck of the training sample.
#include "ridge/float_check.hpp"

#include "ridge/narrow_product.hpp"

namespace ddsweep::ridge {
namespace {

constexpr double kAllowed = 1e-7;

// Errors average out only over many distinct examples, and less than this is cheap in float64.
constexpr Index kLeastTestExamples = 1000;
constexpr Index kLeastInputs = 32;

}  // namespace

bool FloatCheck::is_tried(const TestSet& test) {
  return test.inputs.rows() >= kLeastTestExamples && test.inputs.table().columns >= kLeastInputs;
}

FloatCheck::FloatCheck(const Setup& setup, const TestSet& test) : setup_(setup), test_(test) {
  if (!is_tried(test)) return;
  features_.resize(test.head.size(), setup.features.held().cols());
  float_features_.resize(features_.rows(), features_.cols());
  setup.map->fill(test.head_inputs, {}, features_);
  setup.map->fill_float(test.head_inputs, {}, float_features_);
}

bool FloatCheck::allows(ConstView weights, const ColumnsOf<float>& rounded,
                        std::span<const Cell> cells) const {
  if (features_.size() == 0) return false;
  const Matrix exact = times(features_.leftCols(weights.rows()), weights);
  const Matrix errors = (float_features_.leftCols(weights.rows()) * rounded).cast<double>() - exact;
  const Index outputs = setup_.problem.outputs;
  const double correlation =
      (1 / std::sqrt(real(test_.inputs.rows())) + 1 / std::sqrt(real(cells[0].samples()))) /
      std::sqrt(real(outputs));
  return std::ranges::all_of(cells, [&](const Cell& cell) {
    const double ratio =
        setup_.of_cell(cell, errors).norm() /
        (setup_.of_cell(cell, exact) - test_.answers.targets().topRows(exact.rows())).norm();
    return ratio * (2 * correlation + ratio) <= kAllowed;
  });
}

}  // namespace ddsweep::ridge
