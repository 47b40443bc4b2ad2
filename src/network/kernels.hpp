// The inner loops of training, compiled for every SIMD target. In each, a column's numbers are
// combined in an order that does not depend on the other columns, so a network gets the same bits
// wherever it is packed.
#pragma once

#include <span>

#include "ddsweep/dense/product.hpp"
#include "ddsweep/sparse/chunk.hpp"

namespace ddsweep::network {

/// A batch is worked through in chunks, whose gradients add up in the velocity.
struct Update {
  bool first;  ///< velocity = momentum * velocity + decay * weights, before the gradient is added
  bool last;   ///< weights -= step * velocity, afterwards
};

/// What each network of a pack may have of its own.
struct Rates {
  float step = 0;
  float momentum = 0;
  float decay = 0;
};

/// A row-major matrix of weights, a whole number of vectors wide.
struct Tile {
  Tile(Index rows, Index columns)
      : width(columns),
        weights(rows * width),
        velocity(rows * width),
        steps(width),
        momenta(width),
        decays(width) {}

  void set_rates(Index column, const Rates& rates) {
    steps[column] = rates.step;
    momenta[column] = rates.momentum;
    decays[column] = rates.decay;
  }

  Index width;
  AlignedVector<float> weights;
  AlignedVector<float> velocity;
  // For each column:
  AlignedVector<float> steps;
  AlignedVector<float> momenta;
  AlignedVector<float> decays;
};

struct RowRange {
  Index first;
  Index count;
};

/// What a bias is multiplied by, in every example.
inline constexpr float kBiasInput = 1;
inline constexpr Entries<float> kBiasInputs{&kBiasInput, 0, 0};

/// Updates some rows of a tile by the gradient left * right, a sum over `examples`.
void train_dense(Entries<float> left, Rows<const float> right, Index examples, const Update& update,
                 Tile& tile, RowRange rows);

/// The same for inputs' * gradients and all the inputs' rows, in one sweep. `gradients` is aligned,
/// and as wide as the tile.
void train_sparse(const SparseChunk<float>& inputs, const float* gradients, const Update& update,
                  Tile& tile);

/// outputs = scale * (outputs - targets[rows]), both with the stride of the targets
void subtract_targets(Rows<const float> targets, std::span<const std::int32_t> rows, float scale,
                      float* outputs);

/// out = max(sums + bias, 0), for as many columns as the stride of the sums
void rectify(Rows<const float> sums, const float* bias, Rows<float> out, Index rows);

/// out = gradients where hidden > 0, and 0 elsewhere, for as many columns as the stride of `out`
void mask_inactive(Rows<const float> gradients, Rows<const float> hidden, Rows<float> out,
                   Index rows);

}  // namespace ddsweep::network
