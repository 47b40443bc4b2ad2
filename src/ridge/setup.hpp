#pragma once

#include <memory>

#include "ddsweep/features/feature_map.hpp"
#include "ridge/answers.hpp"
#include "ridge/problem.hpp"

namespace ddsweep::ridge {

/// The test examples, which all tasks share.
struct TestSet {
  explicit TestSet(const Dataset& data)
      : inputs(data.test.inputs, is_sparse(data.test.inputs)),
        answers(data.test.targets, data.test.size()),
        head(data.test.slice(0, std::min<Index>(data.test.size(), 32))),
        head_inputs(head.inputs, inputs.prefers_sparse()) {}

  Inputs inputs;
  Answers answers;
  Examples head;  ///< a few examples, on which to try float32
  Inputs head_inputs;
};

/// The problem of some cells of one seed, at their largest width and number of samples.
struct Setup {
  Setup(const ModelSettings& settings, const Dataset& data, const TestSet& test,
        std::span<const Cell> cells, Index held_rows);

  /// The first column, among the sides, of a cell's fit.
  [[nodiscard]] Index fit_column(const Cell& cell) const {
    return level_of(cell) * problem.outputs;
  }
  /// The same for its pull. With no pull block the radius is zero, and any block will do.
  [[nodiscard]] Index pull_column() const { return problem.sides() - problem.outputs; }
  [[nodiscard]] Index level_of(const Cell& cell) const;

  /// fit + radius * pull, as an expression that refers to `sides`.
  template <typename Sides>
  [[nodiscard]] auto of_cell(const Cell& cell, const Sides& sides) const {
    return sides.middleCols(fit_column(cell), problem.outputs).template cast<double>() +
           cell.radius() * sides.middleCols(pull_column(), problem.outputs).template cast<double>();
  }

  std::vector<double> noise_levels;
  Examples train;
  Inputs inputs;
  std::vector<Answers> answers;  ///< for each level
  std::unique_ptr<FeatureMap> map;
  TrainingFeatures features;
  Matrix targets;
  Matrix anchor_stream;
  Problem problem;
};

std::span<const Cell> cells_at(std::span<const Cell> cells, Index width, double penalty);
std::vector<double> noise_levels_of(std::span<const Cell> cells);
bool any_radius(std::span<const Cell> cells);

}  // namespace ddsweep::ridge
