// Newton's method, with each step from preconditioned conjugate gradients. A preconditioner is
// kept, from penalty to penalty too, until the iterations that it has cost would have paid for a
// new one.
//
// The Hessian is at least 2 penalty, so the minimum is within |gradient| / (2 penalty). With a tiny
// penalty, rounding may keep that bound from ever being small. A step then measures the distance
// instead. The same bound holds its own error, which matters where a direction is so flat that
// conjugate gradients have not yet noticed it.
#include "logistic/newton.hpp"

#include "ddsweep/linalg/narrow_product.hpp"
#include "ddsweep/linear/cost.hpp"

namespace ddsweep::linear::logistic {
namespace {

constexpr Index kMostSteps = 400;
constexpr Index kMostIterations = 2000;
constexpr Index kFreshIterations = 3;    // that even a new preconditioner needs
constexpr double kPatience = 30;         // further ones, before a step is cut short for a new one
constexpr double kFirstAllowance = 100;  // the iterations that having none at all is taken to cost

constexpr double kBound = 1e-7;      // on the distance from the minimum, over the weights' norm
constexpr double kStepBound = 3e-6;  // likewise, on the error of the last step
constexpr double kWeightTolerance = 3e-7;  // likewise, where it is only estimated
constexpr double kLogitTolerance = 3e-6;   // for the root mean square over the examples
constexpr double kRounding = 1e-10;        // of logits
// The precision of a step that can be the last, and the most that is asked of any.
constexpr double kPrecise = 1e-2;
constexpr double kMostPrecise = 1e-3;

double dot(const Matrix& first, const Matrix& second) { return first.cwiseProduct(second).sum(); }

}  // namespace

Newton::Newton(ConstView features, std::span<const std::int32_t> labels)
    : features_(features),
      squares_(features.rowwise().squaredNorm()),
      labels_(labels),

      wasted_(kFirstAllowance) {}

void Newton::refresh_preconditioner(const Softmax& softmax) {
  if (wasted_ < refresh_cost_ / 2) return;
  Preconditioner next(features_, squares_, softmax.curvatures(), 2 * penalty_);
  const double iteration =
      6 * real(features_.size()) * cost::padded(softmax.misses().cols()) + cost::kPerCall;
  refresh_cost_ = next.cost() / iteration;
  if (wasted_ < refresh_cost_) return;
  preconditioner_.emplace(std::move(next)).factor();
  wasted_ = 0;
}

Newton::Step Newton::direction(const Softmax& softmax, const Point& point, const Matrix& gradient,
                               double left) {
  const auto precondition = [&](const Matrix& x) {
    return preconditioner_ ? preconditioner_->apply(x) : x;
  };
  Matrix step = Matrix::Zero(gradient.rows(), gradient.cols());
  Matrix residual = -gradient;
  Matrix search = precondition(residual);
  const double first = dot(residual, search);
  // Far from the minimum, a rough step is as good as any, and the last need only be enough.
  const double aim =
      std::clamp(std::max(std::pow(first / objective(softmax, point.weights), 0.25) / 2,
                          std::min(kPrecise, 0.5 / left)),
                 kMostPrecise, 0.3);
  const bool may_refresh_soon = wasted_ < refresh_cost_;
  const auto is_bounded = [&] {
    return residual.norm() <= 2 * penalty_ * kStepBound * point.weights.norm();
  };
  const bool may_be_last = left * kMostPrecise <= 1;
  double size = first;
  const auto is_enough = [&] {
    return size <= aim * aim * first && (!may_be_last || is_bounded());
  };
  for (Index i = 0; i < kMostIterations && !is_enough(); ++i) {
    Matrix logits = times(features_, search);
    softmax.apply_hessian(logits);
    const Matrix image = transpose_times(features_, logits) + 2 * penalty_ * search;
    const double length = size / dot(search, image);
    step += length * search;
    residual -= length * image;
    const Matrix next = precondition(residual);
    const double before = std::exchange(size, dot(residual, next));
    search = next + size / before * search;
    if (i >= kFreshIterations) ++wasted_;
    if (may_refresh_soon && wasted_ > 2 * refresh_cost_ + kPatience) break;
  }
  return {step, std::sqrt(std::abs(size / first)), is_bounded()};
}

bool Newton::search(Point& point, Softmax& softmax, const Point& step) const {
  constexpr int kMostTrials = 60;
  constexpr double kFlat = 0.25;
  const auto slope_at = [&](const Softmax& there, const Matrix& weights) {
    return dot(there.misses(), step.logits) + 2 * penalty_ * dot(weights, step.weights);
  };
  const double value = objective(softmax, point.weights);
  const double steepest = -slope_at(softmax, point.weights);
  double low = 0;
  double high = std::numeric_limits<double>::infinity();
  double length = 1;
  for (int trial = 0; trial < kMostTrials; ++trial) {
    Point next{point.weights + length * step.weights, point.logits + length * step.logits};
    Softmax there(next.logits, labels_);
    const double slope = slope_at(there, next.weights);
    const bool is_lower = slope <= 0 || objective(there, next.weights) <= value * (1 + 1e-12);
    if (is_lower && std::abs(slope) <= kFlat * steepest) {
      point = std::move(next);
      softmax = std::move(there);
      return true;
    }
    (slope < 0 ? low : high) = length;
    length = std::isinf(high) ? 2 * length : (low + high) / 2;
  }
  return false;
}

std::optional<Newton::Point> Newton::minimise(double penalty, std::span<const Matrix> starts) {
  penalty_ = penalty;
  Point point{Matrix::Zero(starts[0].rows(), starts[0].cols()),
              Matrix::Zero(features_.rows(), starts[0].cols())};
  Softmax softmax(point.logits, labels_);
  for (const Matrix& start : starts) {
    Point other{start, times(features_, start)};
    if (Softmax there(other.logits, labels_);
        objective(there, start) < objective(softmax, point.weights)) {
      point = std::move(other);
      softmax = std::move(there);
    }
  }
  double left = std::numeric_limits<double>::infinity();
  for (Index i = 0; i < kMostSteps; ++i) {
    Matrix gradient = transpose_times(features_, softmax.misses()) + 2 * penalty * point.weights;
    gradient = (gradient.colwise() - gradient.rowwise().mean()).eval();
    if (!gradient.allFinite()) break;
    if (gradient.norm() <= 2 * penalty * kBound * point.weights.norm()) return point;
    refresh_preconditioner(softmax);
    const auto [weights, precision, is_bounded] = direction(softmax, point, gradient, left);
    const Point step{weights, times(features_, weights)};
    const double relative = step.weights.norm() / point.weights.norm();
    const double logits = step.logits.norm() / std::sqrt(real(step.logits.rows()));
    // What is left after the step, in tolerances: conjugate gradients leave a share of it, and
    // Newton's method about its square.
    left = std::max(relative / kWeightTolerance, logits / kLogitTolerance) *
           std::max(precision, logits);
    // Rounding keeps the weights moving along directions that no example reaches.
    const bool has_settled = relative <= kPrecise && logits <= kRounding;
    if (has_settled) left = 0;
    if (is_bounded && precision <= kPrecise && left <= 1) {
      return Point{point.weights + step.weights, point.logits + step.logits};
    }
    if (!search(point, softmax, step) && (is_bounded || left > 1)) break;
  }
  return std::nullopt;
}

}  // namespace ddsweep::linear::logistic
