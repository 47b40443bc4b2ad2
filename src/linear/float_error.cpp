// An error e in the outputs moves the summed loss by 2 sum(r e), with r the residual. Roundings are
// taken to be independent, each with a deviation of u times the number rounded. There are two
// kinds.
//
// Those of the features and of the running sums differ between examples, unless these are copies.
// For one output of one example their variance is at most
//
//   u^2 (growth * sum (feature * weight)^2 + the map's own * |w|^2 + 2 growth * output^2),
//
// and it meets that example's own residual, so an outlier counts in full wherever it stands. The
// Cauchy-Schwarz inequality splits that sum into fourth powers of the features and of the weights.
//
// Those of the weights are common to a tile of examples. They are taken to line up with its
// residuals as far as the same inequality lets them.
#include "ddsweep/linear/float_error.hpp"

#include "ddsweep/linear/predictor.hpp"

namespace ddsweep::linear {
namespace {

constexpr double kRounding = 2.5e-8;

// For the deviation, as a share of the loss. The promised 1e-6 is then far out in the tail.
constexpr double kAllowed = 1.2e-7;

// Less than this is cheap in float64.
constexpr Index kLeastTestExamples = 1000;
constexpr Index kLeastInputs = 32;

// The largest, over a cell's outputs, of the square of fit + radius * anchor_part.
double largest_square(const Setup& setup, const Cell& cell, const Eigen::RowVectorXd& squares) {
  return std::pow(setup.of_cell(cell, squares.cwiseSqrt()).maxCoeff(), 2);
}

// For each right-hand side, the sum over the examples and the features of (feature * weight)^2.
template <typename Weights>
Eigen::RowVectorXd term_squares(const Eigen::VectorXd& column_squares, const Weights& weights) {
  return (column_squares.head(weights.rows()).asDiagonal() * weights.cwiseAbs2()).colwise().sum();
}

// Each term passes through this many roundings, on average, on its way into an output.
double growth_of(Index width) {
  return 2 + real(std::min(width, Predictor::kDepth)) / 2 +
         2 * real(ceil_div(width, Predictor::kDepth));
}

// `variance` is that of sum(r e), in units of u^2.
bool is_small(double variance, double squared_error) {
  return std::isfinite(variance) && 2 * kRounding * std::sqrt(variance) <= kAllowed * squared_error;
}

}  // namespace

bool FloatError::is_tried(Index test_examples, Index inputs, FeatureTraits traits) {
  return traits.suits_float && test_examples >= kLeastTestExamples && inputs >= kLeastInputs;
}

FloatError::FloatError(const Setup& setup, const TestSet& test, Index width)
    : setup_(setup),
      growth_(growth_of(width)),
      fourth_powers_(Eigen::ArrayXd::Zero(test.inputs.rows())),
      map_variances_(test.inputs.rows()),
      copies_(test.inputs.rows()),
      per_weight_(Eigen::ArrayXd::Zero(test.inputs.rows())),

      tile_squares_(Eigen::VectorXd::Zero(width)) {
  const std::vector<RowSize>& sizes = test.inputs.row_sizes();
  for (Index row = 0; row < std::ssize(sizes); ++row) {
    map_variances_[row] = setup.map->float_variance(sizes[row], width);
    copies_[row] = sizes[row].copies;
  }
  per_output_ = 2 * growth_ * copies_;
}

void FloatError::observe(Corner corner, ConstViewOf<float> features) {
  ColumnsOf<float> squares =
      ColumnsOf<float>::Zero(features.cols(), ceil_div(features.rows(), kChunkRows));
  parallel_pieces(features.rows(), kChunkRows, [&](Index first, Index count) {
    for (Index i = first, row = corner.row + first; i < first + count; ++i, ++row) {
      fourth_powers_[row] += add_squares(features.row(i).data(), features.cols(),
                                         squares.col(first / kChunkRows).data());
      const double mean = fourth_powers_[row] / real(corner.column + features.cols());
      per_weight_[row] = std::max(per_weight_[row],
                                  copies_[row] * (growth_ * std::sqrt(mean) + map_variances_[row]));
    }
  });
  auto most = tile_squares_.segment(corner.column, features.cols());
  most = most.cwiseMax(squares.rowwise().sum().cast<double>());
}

Sensitivity FloatError::sensitivity(Index first_row) const {
  return {per_weight_.data() + first_row, per_output_.data() + first_row};
}

bool FloatError::allows(const Columns& weights, std::span<const Cell> cells,
                        std::span<const ErrorSums> sums) const {
  // Features are observed in blocks, of which the last may reach past these weights.
  const double observed = real(std::min(weights.rows() + Predictor::kDepth, tile_squares_.size()));
  const Eigen::RowVectorXd squares =
      (observed * weights.array().square().square().colwise().sum()).sqrt();
  const Eigen::RowVectorXd terms = term_squares(tile_squares_, weights);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const ErrorSums& errors = sums[i];
    const double apart =
        errors.per_weight * largest_square(setup_, cells[i], squares) + errors.per_output;
    const double common = largest_square(setup_, cells[i], terms) * errors.squared_error;
    if (!is_small(apart + common, errors.squared_error)) return false;
  }
  return true;
}

FloatForecast::FloatForecast(const Setup& setup, const TestSet& test, bool is_tried)
    : setup_(setup), test_(test) {
  if (!is_tried) return;
  features_.resize(test.head.size(), setup.features.held().cols());
  setup.map->fill(test.head_inputs, {}, features_);
  column_squares_ = features_.colwise().squaredNorm();
}

bool FloatForecast::is_promising(ConstView weights, std::span<const Cell> cells) const {
  if (features_.size() == 0) return false;
  const Matrix outputs = times(features_.leftCols(weights.rows()), weights);
  const Eigen::RowVectorXd terms = term_squares(column_squares_, weights);
  // As FloatError would find, for Gaussian weights and test examples that are alike.
  const double share =
      (8 * growth_of(weights.rows()) + real(std::min(Predictor::kMostRows, test_.inputs.rows()))) /
      real(test_.inputs.rows());
  return std::ranges::all_of(cells, [&](const Cell& cell) {
    const double squared_error =
        (setup_.of_cell(cell, outputs) - test_.answers.targets().topRows(outputs.rows()))
            .squaredNorm();
    return is_small(share * largest_square(setup_, cell, terms) * squared_error, squared_error);
  });
}

}  // namespace ddsweep::linear
