#pragma once

#include <functional>

#include "ddsweep/features/feature_map.hpp"

namespace ddsweep {

/// Writes the products of the examples from `first_row` on with some directions, which are columns.
/// Each is raised to at least `floor`.
template <typename T, typename Direction>
void project(const Inputs& inputs, Index first_row, ConstViewOf<Direction> directions, T floor,
             ViewOf<T> out);

/// Products of examples with random directions. The directions are rounded to float32, so that
/// both precisions multiply by the very same ones.
class Projection {
 public:
  /// Direction j is a seed's j-th standard normal vector, times `scale` of that vector's norm.
  Projection(Index dimension, Index seed, Index count, const std::function<double(double)>& scale);

  /// Writes the block of products that starts at `corner`, each raised to at least `floor`.
  template <typename T>
  void apply(const Inputs& inputs, Corner corner, T floor, ViewOf<T> out) const;

  /// As FeatureMap's, for any function of the products whose slope is at most 1.
  [[nodiscard]] double float_variance(const RowSize& example, Index count) const;

 private:
  double entry_square_;         // the mean square of a direction's entries
  MatrixOf<float> directions_;  // as columns
};

}  // namespace ddsweep
