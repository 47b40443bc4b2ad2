#include "ddsweep/logistic/logistic_model.hpp"

#include "ddsweep/core/error.hpp"
#include "ddsweep/linear/cost.hpp"
#include "ddsweep/linear/linear_model.hpp"
#include "logistic/newton.hpp"

namespace ddsweep::linear::logistic {
namespace {

Matrix widened(const Matrix& weights, Index width) {
  Matrix wider = Matrix::Zero(width, weights.cols());
  wider.topRows(weights.rows()) = weights;
  return wider;
}

// Near separation the weights move about evenly with the logarithm of the penalty.
std::vector<Matrix> starts_for(double penalty, std::span<const std::pair<double, Matrix>> solved) {
  if (solved.empty()) return {};
  const auto& [last_penalty, last] = solved.back();
  if (solved.size() == 1) return {last};
  const auto& [earlier_penalty, earlier] = solved[solved.size() - 2];
  const double share = std::log(penalty / last_penalty) / std::log(last_penalty / earlier_penalty);
  return {last, last + share * (last - earlier)};
}

class LogisticModel final : public LinearModel {
 public:
  LogisticModel() : LinearModel({.is_softmax = true}) {}

  [[nodiscard]] std::vector<Parameter> parameters() const override {
    return with_shared_parameters(
        penalty_parameters("weight of the squared norm, beside the summed cross-entropy"), false);
  }

  [[nodiscard]] std::vector<Column> columns(const Job& job) const override {
    std::vector<Column> all = cross_entropy_columns();
    std::ranges::copy(solver_columns(job), std::back_inserter(all));
    return all;
  }

  void check(const Sweep& sweep, const Cell& cell) const override {
    if (!sweep.data.first().test.targets.are_classes()) {
      refuse(
          "model.kind = logistic needs classes, and {} has regression targets; use model.kind = "
          "ridge, or make them classes with {}",
          sweep.job[kSource].text(),
          sweep.data.first().generator ? "data.labels = sign" : "data.task = classification");
    }
    if (cell[kPenalty].number() == 0) {
      refuse(
          "model.kind = logistic needs a sweep.penalty above 0, since classes that can be "
          "separated have no best weights without one; 1e-8 comes near the largest margin");
    }
    LinearModel::check(sweep, cell);
  }

  [[nodiscard]] Sharing sharing(const Sweep& /*sweep*/, const Cell& /*cell*/) const override {
    return {{kWidth, kPenalty}, {kWidth}};
  }

  [[nodiscard]] Estimate estimate(const Sweep& sweep, std::span<const Cell> cells) const override {
    constexpr double kUsualProducts = 250;  // with the features, for one fit
    constexpr double kUsualSoftmaxes = 30;
    constexpr double kPerExponential = 1000;
    constexpr double kLogitsHeld = 12;
    const TaskSize size = size_of(sweep, cells, method());
    const std::vector<Request> requests = requests_for(cells);
    const Index samples = cells.front().samples();
    Estimate estimate = features_and_scores(size, samples, samples, requests);
    for (const auto& [width, penalties] : requests) {
      estimate.cost += real(samples * std::ssize(penalties)) *
                       (kUsualProducts * 2 * real(width) * cost::padded(size.outputs) +
                        kUsualSoftmaxes * kPerExponential * real(size.outputs));
    }
    const double widest = real(requests.back().width);
    const double side = std::min(widest, real(samples));
    estimate.bytes += std::min(4 * side * side * real(size.outputs),
                               std::max(Preconditioner::kBytes, 8 * widest * real(samples))) +
                      4 * side * side +
                      8 * real(size.outputs) *
                          (kLogitsHeld * (real(samples) + widest) +
                           2 * widest * real(std::ssize(all_penalties(requests))));
    // Each product is with a few columns, and the softmaxes between them are not shared.
    estimate.parallel_cost = cost::parallel_part(estimate.cost, std::lround(side / 16));
    return estimate;
  }

 private:
  // Each fit starts from its neighbours: those at the next larger penalties, and that at the last
  // width.
  void solve(const Sweep& /*sweep*/, const Setup& setup, std::span<const Cell> cells,
             Sink& sink) const override {
    const Problem& problem = setup.problem;
    // One output with weights w is two with -w/2 and w/2, which have half its squared norm.
    const bool is_binary = problem.outputs == 2;
    std::vector<std::pair<double, Matrix>> narrower;
    for (const auto& [width, penalties] : requests_for(cells)) {
      Newton newton(problem.features().leftCols(width), setup.answers[0].classes());
      std::vector<std::pair<double, Matrix>> solved;
      for (const double penalty : std::vector(penalties.rbegin(), penalties.rend())) {
        std::vector<Matrix> starts = starts_for(penalty, solved);
        starts.push_back(widened(solved.size() < narrower.size() ? narrower[solved.size()].second
                                                                 : Matrix(0, problem.outputs),
                                 width));
        auto found = newton.minimise(is_binary ? 2 * penalty : penalty, starts);
        if (!found) {
          sink.give_up(problem.samples(), width, penalty,
                       "the fit did not converge; raise sweep.penalty or scale the data");
          continue;
        }
        solved.emplace_back(penalty, found->weights);
        if (is_binary) found->weights = (found->weights.colwise() - found->weights.col(0)).eval();
        sink.add({problem.samples(), width, penalty, Solver::kNewton, found->weights,
                  std::move(found->logits)});
      }
      narrower = std::move(solved);
    }
  }
};

}  // namespace
}  // namespace ddsweep::linear::logistic

std::shared_ptr<const ddsweep::Model> ddsweep::make_logistic_model() {
  return std::make_shared<linear::logistic::LogisticModel>();
}
