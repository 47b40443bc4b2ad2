#include "ddsweep/linear/setup.hpp"

#include <algorithm>
#include <set>

#include "ddsweep/core/random.hpp"
#include "ddsweep/data/sample.hpp"
#include "ddsweep/features/kernel.hpp"

namespace ddsweep::linear {
namespace {

Matrix draw_anchor_stream(Value anchor, Index seed, Index width, Index outputs) {
  if (anchor.is("constant")) return Matrix::Ones(width, outputs);
  Columns drawn(width, outputs);
  parallel_rows(outputs, 16 * width, [&](Index first, Index count) {
    for (Index output = first; output < first + count; ++output) {
      Random random(seed, Purpose::kAnchor, output);
      for (double& entry : drawn.col(output)) entry = random.normal();
    }
  });
  return drawn;
}

std::vector<Answers> noisy_answers(const Dataset& data, const Examples& train, Index seed,
                                   std::span<const double> levels) {
  std::vector<Answers> answers;
  for (const double level : levels) {
    answers.emplace_back(data.target_scale.centred(with_label_noise(train.targets, seed, level)),
                         train.size());
  }
  return answers;
}

Matrix side_by_side(std::span<const Answers> answers) {
  const Index outputs = answers[0].targets().cols();
  Matrix all(answers[0].targets().rows(), outputs * std::ssize(answers));
  for (Index i = 0; i < std::ssize(answers); ++i) {
    all.middleCols(i * outputs, outputs) = answers[i].targets();
  }
  return all;
}

// Over many examples the errors of predictions average out. Where one outweighs the rest, its
// output may happen to be a small part of its terms, whose error then counts for that much more.
double strictness_for(const Inputs& test) {
  constexpr double kLargestShare = 0.05;
  double total = 0;
  double largest = 0;
  for (const RowSize& size : test.row_sizes()) {
    total += size.square;
    largest = std::max(largest, size.square * size.copies);
  }
  return largest / total <= kLargestShare ? 1 : 1e-3;
}

}  // namespace

Setup::Setup(const SharedData& data, const TestSet& test, std::span<const Cell> cells,
             Index held_rows)
    : noise_levels(noise_levels_of(cells)),
      train(draw_examples(data, cells[0].seed(),
                          std::ranges::max(cells, {}, &Cell::samples).samples())),
      width(cells.back().is_infinite() ? train.size() + (feature_settings(cells[0]).bias ? 1 : 0)
                                       : cells.back().width()),
      inputs(train.inputs, test.inputs.prefers_sparse()),
      answers(noisy_answers(data, train, cells[0].seed(), noise_levels)),
      map(cells.back().is_infinite()
              ? make_kernel_features(feature_settings(cells[0]), inputs)
              : make_features({feature_settings(cells[0]), inputs, cells[0].seed(), width, &data})),
      features(held_rows, width,
               [this](Corner corner, const View& out) { map->fill(inputs, corner, out); }),
      targets(side_by_side(answers)),
      anchor_stream(draw_anchor_stream(cells[0][kAnchor], cells[0].seed(), width,
                                       any_radius(cells) ? data.shape().outputs : 0)),
      problem{features,
              targets,
              anchor_stream,
              data.shape().outputs,
              radius_of(std::ranges::max(cells, {}, radius_of)),
              strictness_for(test.inputs),
              data.target_scale.factors} {}

Index Setup::level_of(const Cell& cell) const {
  return std::ranges::lower_bound(noise_levels, cell.label_noise()) - noise_levels.begin();
}

std::span<const Cell> cells_at(std::span<const Cell> cells, Index width, double penalty,
                               Method method) {
  const auto key = [&](const Cell& cell) {
    return std::pair(cell.width(), method.penalty_of(cell));
  };
  return {std::ranges::lower_bound(cells, std::pair(width, penalty), {}, key),
          std::ranges::upper_bound(cells, std::pair(width, penalty), {}, key)};
}

std::vector<double> noise_levels_of(std::span<const Cell> cells) {
  std::set<double> levels;
  for (const Cell& cell : cells) levels.insert(cell.label_noise());
  return {levels.begin(), levels.end()};
}

bool any_radius(std::span<const Cell> cells) {
  return std::ranges::any_of(cells, [](const Cell& cell) { return radius_of(cell) > 0; });
}

}  // namespace ddsweep::linear
