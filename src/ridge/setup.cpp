#include "ridge/setup.hpp"

#include <algorithm>
#include <set>

#include "ddsweep/core/random.hpp"
#include "ddsweep/data/sample.hpp"
#include "ridge/solvers.hpp"

namespace ddsweep::ridge {
namespace {

Matrix draw_anchor_stream(Anchor anchor, Index seed, Index width, Index outputs) {
  Matrix stream = Matrix::Ones(width, outputs);
  if (anchor == Anchor::kConstant) return stream;
  for (Index output = 0; output < outputs; ++output) {
    Random random(seed, Purpose::kAnchor, output);
    for (double& entry : stream.col(output)) entry = random.normal();
  }
  return stream;
}

}  // namespace

Setup::Setup(const ModelSettings& settings, const Dataset& data, const TestSet& test,
             std::span<const Cell> cells)
    : noise_levels(noise_levels_of(cells)) {
  const Index samples = cells.front().samples();
  const Index seed = cells.front().seed();
  const Index widest = cells.back().width();
  const Index outputs = data.shape().outputs;
  const Examples train = draw_examples(data, seed, samples);
  const Inputs inputs(train.inputs, test.inputs.prefers_sparse());

  map = make_features({settings, inputs, seed, widest});
  problem.features = large_matrix(samples, widest);
  map->fill(inputs, {}, problem.features);
  problem.outputs = outputs;
  problem.anchor_stream =
      draw_anchor_stream(settings.anchor, seed, widest, any_radius(cells) ? outputs : 0);
  problem.targets.resize(samples, outputs * std::ssize(noise_levels));
  for (Index level = 0; level < std::ssize(noise_levels); ++level) {
    answers.emplace_back(with_label_noise(train.targets, seed, noise_levels[level]), samples);
    problem.targets.middleCols(level * outputs, outputs) = answers.back().targets();
  }
}

Index Setup::level_of(const Cell& cell) const {
  return std::ranges::lower_bound(noise_levels, cell.label_noise()) - noise_levels.begin();
}

std::span<const Cell> cells_at(std::span<const Cell> cells, Index width, double penalty) {
  const auto key = [](const Cell& cell) { return std::pair(cell.width(), cell.penalty()); };
  return {std::ranges::lower_bound(cells, std::pair(width, penalty), {}, key),
          std::ranges::upper_bound(cells, std::pair(width, penalty), {}, key)};
}

std::vector<Request> requests_of(std::span<const Cell> cells) {
  std::vector<Request> requests;
  for (const Cell& cell : cells) add_request(requests, cell.width(), cell.penalty());
  return requests;
}

std::vector<double> noise_levels_of(std::span<const Cell> cells) {
  std::set<double> levels;
  for (const Cell& cell : cells) levels.insert(cell.label_noise());
  return {levels.begin(), levels.end()};
}

bool any_radius(std::span<const Cell> cells) {
  return std::ranges::any_of(cells, [](const Cell& cell) { return cell.radius() > 0; });
}

}  // namespace ddsweep::ridge
