#include "ddsweep/linear/task_size.hpp"

#include "ddsweep/linear/cost.hpp"
#include "ddsweep/linear/scorer.hpp"

namespace ddsweep::linear {

TaskSize size_of(const Sweep& sweep, std::span<const Cell> cells, Method method) {
  const SharedData& data = sweep.data.first();
  const FeatureTraits traits = feature_traits(cells.front()[kFeatures].text());
  const auto [inputs, outputs, layout] = sweep.data.shape(cells.front());
  const Index blocks = std::ssize(noise_levels_of(cells)) + (any_radius(cells) ? 1 : 0);
  return {data.test.size() + sweep.job[kValidation].whole(),
          inputs,
          TestSet::of(data).density,
          traits.projects,
          FloatError::is_tried(data.test.size(), inputs, traits) && !cells.front().is_infinite() &&
              !method.is_softmax,
          outputs,
          blocks * outputs,
          data.test.inputs.value_bytes(),
          traits.reads_table};
}

double example_bytes(const TaskSize& size, double samples) {
  constexpr double kNumber = sizeof(double);
  const bool is_sparse = size.density < 1 && size.projects;
  const double dense = size.reads_table ? 0 : kNumber;
  const double train = size.input_bytes + (is_sparse ? 11 * size.density : dense);
  const double test = is_sparse ? 17 * size.density : size.may_use_float ? 12 : dense;
  // A large test set is converted a tile at a time.
  const bool is_tiled = Table{size.test_samples, size.inputs}.is_large();
  const double tests =
      real(is_tiled ? std::min(size.test_samples, Predictor::kMostRows) : size.test_samples);
  return real(size.inputs) *
             (samples * train + tests * (test + (is_tiled ? size.input_bytes : 0))) +
         kNumber * (3 * samples * real(size.rhs_count + 1) +
                    real(size.test_samples * (size.outputs + 12)));
}

Estimate features_and_scores(const TaskSize& size, Index samples, Index held_rows,
                             Requests requests) {
  const double widest = real(requests.back().width);
  const double rows = real(samples + size.test_samples);
  const double inputs = size.projects ? real(size.inputs) : 0;
  double columns = 0;
  double weights = 0;
  for (const auto& [width, penalties] : requests) {
    columns += real(size.rhs_count * std::ssize(penalties));
    weights += real(size.rhs_count * std::ssize(penalties)) * real(width);
  }
  const double tile = real(Predictor::kMostRows);
  const double numbers =
      widest * (real(held_rows) + inputs) + std::min(tile * columns, real(Predictor::kOutputs)) +
      real(Predictor::kDepth) * (tile + std::min(columns, real(Scorer::kPendingColumns)));
  return {widest * (cost::kPerNormal * inputs + size.feature_cost() * rows) +
              rows * (2 * weights + cost::kPerElement * columns),
          example_bytes(size, real(samples)) + sizeof(double) * numbers +
              std::min(2 * sizeof(double) * weights, 2 * Scorer::kPendingBytes) + cost::kBlasBytes};
}

}  // namespace ddsweep::linear
