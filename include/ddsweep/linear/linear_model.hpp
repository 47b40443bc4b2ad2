#pragma once

#include "ddsweep/linear/scorer.hpp"
#include "ddsweep/linear/task_size.hpp"

namespace ddsweep::linear {

/// A model that fits weights to fixed features. It supplies a solver, and this does the rest.
class LinearModel : public Model {
 public:
  explicit LinearModel(Method method = {}) : method_(method) {}

  [[nodiscard]] Index parameter_count(const Cell& cell, Shape shape) const override {
    return cell.width() * shape.outputs;
  }
  [[nodiscard]] std::optional<Index> widest(const Cell& setting, Shape shape) const override {
    return last_width(feature_settings(setting), shape);
  }

  void check(const Sweep& sweep, const Cell& cell) const override;
  void run(const Sweep& sweep, std::span<const Cell> cells, Reporter& reporter) const override;
  [[nodiscard]] Fitted fit(const Sweep& sweep, const Cell& cell) const override;
  [[nodiscard]] Arrays dump(const Sweep& sweep, const Cell& cell) const override;
  [[nodiscard]] ThreadLimits thread_limits() const override;
  [[nodiscard]] std::optional<double> seconds_per_cost(const Sweep& sweep) const override;

 protected:
  /// Gives `sink` one solution for each number of samples, width and penalty.
  virtual void solve(const Sweep& sweep, const Setup& setup, std::span<const Cell> cells,
                     Sink& sink) const = 0;
  /// For a model that measures more than the scorer does.
  virtual void solve_and_measure(const Sweep& sweep, const Setup& setup,
                                 std::span<const Cell> cells, Scorer& scorer) const {
    solve(sweep, setup, cells, scorer);
  }
  /// The examples whose features are held in memory.
  [[nodiscard]] virtual Index held_rows(const Sweep& /*sweep*/, std::span<const Cell> cells,
                                        Memory /*memory*/) const {
    return cells.front().samples();
  }

  [[nodiscard]] Method method() const { return method_; }

  /// For cells that have one number of samples.
  [[nodiscard]] std::vector<Request> requests_for(std::span<const Cell> cells) const;

 private:
  struct OneCell;

  Method method_;
};

}  // namespace ddsweep::linear
