// The inner loops of training, compiled for every SIMD target. In each, a column's numbers are
// combined in an order that does not depend on the other columns, so a network gets the same bits
// wherever it is packed.
#pragma once

#include <span>

#include "ddsweep/sparse/product.hpp"

namespace ddsweep::network {

/// A batch is worked through in chunks, whose gradients add up in the velocity.
struct Update {
  bool first;  ///< velocity = momentum * velocity + decay * weights, before the gradient is added
  bool last;   ///< weights -= step * velocity, afterwards
  float momentum;
  float decay;
};

/// A row-major matrix whose rows may be read and written up to a whole number of vectors.
template <typename T>
struct Rows {
  T* data;
  Index stride;
};

/// A matrix that is read one entry at a time.
struct Entries {
  const float* data;
  Index row_stride;
  Index column_stride;
};

struct ProductSize {
  Index rows;
  Index depth;
  Index columns;
};

/// result = start + left * right, for the small matrices of the output layer. `start` may be the
/// result itself, or one row with a stride of zero.
void multiply(Entries left, Rows<const float> right, Rows<const float> start, Rows<float> result,
              ProductSize size);

/// The two halves of an Update for `count` parameters, a whole number of vectors.
void begin_update(const Update& update, const float* weights, float* velocity, Index count);
void end_update(float step, float* weights, const float* velocity, Index count);

/// outputs = scale * (outputs - targets[rows]), both with the stride of the targets
void subtract_targets(Rows<const float> targets, std::span<const std::int32_t> rows, float scale,
                      float* outputs);

/// out = max(sums, 0)
void rectify(Rows<const float> sums, Rows<float> out, Index rows, Index columns);

/// out = gradients where hidden > 0, and 0 elsewhere
void mask_inactive(Rows<const float> gradients, Rows<const float> hidden, Rows<float> out,
                   Index rows, Index columns);

/// A chunk of examples by columns: for each pair of inputs, the examples that have either.
struct TransposedChunk {
  static constexpr Index kRows = 128;
  std::vector<Pair<float>> entries;
  std::vector<std::uint32_t> ends;  ///< of each pair's entries
};

/// The hidden weights of one to kTileVectors vectors of units, two rows for each pair of inputs.
struct Tile {
  Index width;
  AlignedVector<float> weights;
  AlignedVector<float> velocity;
};

/// The backward pass and the update in one sweep over the tile. `gradients`, at the hidden sums, is
/// a tile with a row for each example; `steps` has each unit's learning rate.
void train_tile(const TransposedChunk& chunk, const float* gradients, const Update& update,
                const float* steps, Tile& tile);

}  // namespace ddsweep::network
