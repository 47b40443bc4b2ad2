// What happens to each number between two products, for every SIMD target.
#pragma once

#include <span>

#include "ddsweep/dense/product.hpp"
#include "network/architecture.hpp"

namespace ddsweep::network {

/// The values of a layer for a chunk of examples: one matrix for each position, one after another.
struct Maps {
  float* data;
  Index stride;
  Index rows;

  [[nodiscard]] Rows<float> at(Index position, Index column = 0) const {
    return {data + position * rows * stride + column, stride};
  }
};

inline void make_room(AlignedVector<float>& scratch, Index size) {
  if (std::ssize(scratch) < size) scratch.resize(size);
}

struct BlockSize {
  Index rows;
  Index columns;
};

/// out = activation(sums + bias), up to a whole number of vectors. The two may be the same.
void activate(Activation activation, Rows<const float> sums, const float* bias, Rows<float> out,
              BlockSize size);

/// Replaces activations with the gradients at their sums, given those at the activations. It
/// changes no other column.
void differentiate(Activation activation, Rows<const float> gradients, Rows<float> activations,
                   BlockSize size);

/// Replaces each row with its softmax, and the rest of its last vector with zeros.
void softmax(Rows<float> outputs, BlockSize size, AlignedVector<float>& scratch);

/// outputs = scale * (outputs - targets[rows]), for as many columns as the stride of the targets
void subtract_targets(Rows<const float> targets, std::span<const std::int32_t> rows, float scale,
                      Rows<float> outputs);

}  // namespace ddsweep::network
