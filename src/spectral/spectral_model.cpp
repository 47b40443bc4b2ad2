#include "ddsweep/spectral/spectral_model.hpp"

#include <numeric>

#include "ddsweep/linear/cost.hpp"
#include "ddsweep/linear/linear_model.hpp"
#include "spectral/eigen_solver.hpp"

namespace ddsweep::linear::spectral {
namespace {

const Name kTime("sweep.time");
const Name kComponents("sweep.components");

Filter flow_filter(const Eigen::ArrayXd& squares, double time) {
  const Eigen::ArrayXd exponents = -time * squares;
  return {(squares > 0).select(-exponents.expm1() / squares, time),
          exponents.unaryExpr([](double exponent) { return std::exp(exponent); })};
}

double flow_sensitivity(const Eigen::ArrayXd& values, double time) {
  return std::min(time, 1 / values[0]);
}

Filter truncation_filter(const Eigen::ArrayXd& squares, double components) {
  std::vector<Index> order(squares.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index i) { return squares[i]; });
  Filter filter{Eigen::ArrayXd::Zero(squares.size()), Eigen::ArrayXd::Ones(squares.size())};
  for (const Index i : std::span(order).first(std::min(std::lround(components), squares.size()))) {
    filter.gains[i] = 1 / squares[i];
    filter.keeps[i] = 0;
  }
  return filter;
}

// The directions that are kept turn by a change over the gap below them (Davis and Kahan).
double truncation_sensitivity(const Eigen::ArrayXd& values, double components) {
  const Index last = std::max<Index>(values.size() - std::lround(components), 0);
  return 1 / (values[last] - (last > 0 ? values[last - 1] : 0));
}

class SpectralModel final : public LinearModel {
 public:
  SpectralModel(Parameter axis, Method method, Rule rule)
      : LinearModel(method), axis_(std::move(axis)), rule_(rule) {}

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    return with_shared_parameters({axis_}, true);
  }
  [[nodiscard]] std::vector<Column> columns(const Job& job) const override {
    return solver_columns(job);
  }

  [[nodiscard]] Sharing sharing(const Sweep& /*sweep*/, const Cell& /*cell*/) const override {
    return {{kWidth, axis_.key, kRadius, kLabelNoise}, {kWidth}};
  }

  [[nodiscard]] Estimate estimate(const Sweep& sweep, std::span<const Cell> cells) const override {
    constexpr double kEigenPerCube = 7;
    constexpr double kSquaresHeld = 3.5;  // the Gram matrix, reflectors, eigenvectors and workspace
    constexpr double kColumnsHeld = 4 * 240;
    const TaskSize size = size_of(sweep, cells);
    const std::vector<Request> requests = requests_for(cells);
    const Index samples = cells.front().samples();
    Estimate estimate = features_and_scores(size, samples, samples, requests);
    double side = 0;
    for (const auto& [width, penalties] : requests) {
      side = real(std::min(width, samples));
      estimate.cost +=
          side * side * (kEigenPerCube * side + 8 * real(size.rhs_count * std::ssize(penalties))) +
          cost::kPerCall;
    }
    const double longer = real(std::max(samples, requests.back().width));
    estimate.cost += side * side * longer;
    estimate.bytes += sizeof(double) * (kSquaresHeld * side * side + kColumnsHeld * longer);
    // LAPACK finds a tridiagonal matrix's eigenvectors, and applies reflectors, on one thread.
    constexpr double kParallelShare = 0.75;
    estimate.parallel_cost = kParallelShare * cost::parallel_part(estimate.cost, std::lround(side));
    const double tile = real(TrainingFeatures::kTileRows) * side;
    estimate.spare_bytes =
        sizeof(double) * std::max(real(samples * requests.back().width) - tile, 0.0);
    return estimate;
  }

 private:
  [[nodiscard]] Index held_rows(const Sweep& /*sweep*/, std::span<const Cell> cells,
                                Memory memory) const override {
    return memory == Memory::kShort ? 0 : cells.front().samples();
  }

  void solve(const Sweep& /*sweep*/, const Setup& setup, std::span<const Cell> cells,
             Sink& sink) const override {
    solve_by_svd(setup.problem,
                 solve_by_eigenvalues(setup.problem, requests_for(cells), rule_, sink), sink,
                 rule_.filter_of);
  }

  Parameter axis_;
  Rule rule_;
};

}  // namespace
}  // namespace ddsweep::linear::spectral

namespace ddsweep {

std::shared_ptr<const Model> make_flow_model() {
  namespace own = linear::spectral;
  return std::make_shared<own::SpectralModel>(
      Parameter{.key = own::kTime,
                .meaning = "how long gradient flow runs from the anchor; it acts like 1 / penalty",
                .most = 1e100,
                .label = "time t"},
      linear::Method{[](const Cell& cell) { return cell[own::kTime].number(); }},
      own::Rule{own::flow_filter, own::flow_sensitivity, true});
}

std::shared_ptr<const Model> make_truncated_model() {
  namespace own = linear::spectral;
  return std::make_shared<own::SpectralModel>(
      Parameter{.key = own::kComponents,
                .meaning = "the most singular directions of the features that the fit may use",
                .type = Parameter::Type::kWhole,
                .least = 1,
                .most = 1e9},
      linear::Method{[](const Cell& cell) { return cell[own::kComponents].number(); }},
      own::Rule{own::truncation_filter, own::truncation_sensitivity, false});
}

}  // namespace ddsweep
