#pragma once

#include <memory>

#include "ddsweep/features/feature_map.hpp"
#include "ddsweep/linear/keys.hpp"
#include "ddsweep/linear/problem.hpp"
#include "ddsweep/linear/test_set.hpp"

namespace ddsweep::linear {

/// The problem of some cells of one seed, at their largest width and number of samples.
struct Setup {
  Setup(const SharedData& data, const TestSet& test, std::span<const Cell> cells, Index held_rows);

  /// The first column, among the right-hand sides, of a cell's fit.
  [[nodiscard]] Index fit_column(const Cell& cell) const {
    return level_of(cell) * problem.outputs;
  }
  /// The same for its anchor part. With no anchor part block the radius is zero, and any block will
  /// do.
  [[nodiscard]] Index anchor_column() const { return problem.rhs_count() - problem.outputs; }
  [[nodiscard]] Index level_of(const Cell& cell) const;

  /// fit + radius * anchor_part, as an expression that refers to `right-hand sides`.
  template <typename Sides>
  [[nodiscard]] auto of_cell(const Cell& cell, const Sides& rhs) const {
    return rhs.middleCols(fit_column(cell), problem.outputs).template cast<double>() +
           radius_of(cell) *
               rhs.middleCols(anchor_column(), problem.outputs).template cast<double>();
  }

  std::vector<double> noise_levels;
  Examples train;
  Index width;  ///< the features: at infinite width, the bias and the kernel with each example
  Inputs inputs;
  std::vector<Answers> answers;  ///< for each level
  std::unique_ptr<FeatureMap> map;
  TrainingFeatures features;
  Matrix targets;
  Matrix anchor_stream;
  Problem problem;
};

std::span<const Cell> cells_at(std::span<const Cell> cells, Index width, double penalty,
                               Method method = {});
std::vector<double> noise_levels_of(std::span<const Cell> cells);
bool any_radius(std::span<const Cell> cells);

}  // namespace ddsweep::linear
