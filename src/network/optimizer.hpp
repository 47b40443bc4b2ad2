// The updates of SGD with momentum and of Adam, as PyTorch defines them, for every SIMD target. A
// column's numbers are combined in an order that does not depend on the other columns, so a network
// gets the same bits wherever it is packed.
#pragma once

#include "ddsweep/dense/product.hpp"
#include "ddsweep/sparse/chunk.hpp"

namespace ddsweep::network {

/// The arrays of a network in training: weights and velocity, or weights and Adam's two moments.
inline constexpr std::size_t kSgdArrays = 2;
inline constexpr std::size_t kAdamArrays = 3;

inline constexpr double kMeanMemory = 0.9;  ///< Adam's two betas
inline constexpr double kSquareMemory = 0.999;
inline constexpr float kAdamEpsilon = 1e-8;

/// A batch is worked through in chunks, whose gradients add up.
struct Update {
  /// For a batch with its number, from 1, and whether others of its epoch come before and after it.
  Update(Index number, bool after_another, bool before_another);

  /// For one of several parts of this chunk.
  [[nodiscard]] Update part(Index index, Index count) const {
    Update own = *this;
    own.first = first && index == 0;
    own.last = last && index + 1 == count;
    return own;
  }

  bool first = true;
  bool last = true;
  // Ending one update also begins the next, which saves a pass over the weights.
  bool is_begun;
  bool begins_next;
  float mean_correction;  ///< Adam's, for moments that start at zero
  float root_correction;
};

/// What each network of a pack may have of its own.
struct Rates {
  float step = 0;
  float momentum = 0;
  float decay = 0;            ///< this times a weight is added to its gradient
  float decoupled_decay = 0;  ///< AdamW's: this times the step and a weight is taken from it
};

/// A row-major matrix of weights, a whole number of vectors wide.
struct Tile {
  Tile(Index row_count, Index columns)
      : rows(row_count),
        width(columns),
        steps(width),
        momenta(width),
        decays(width),
        decoupled_decays(width) {}

  void set_rates(Index column, const Rates& rates) {
    steps[column] = rates.step;
    momenta[column] = rates.momentum;
    decays[column] = rates.decay;
    decoupled_decays[column] = rates.decoupled_decay;
  }

  void add_array() {
    arrays.emplace_back(rows * width);
    if (uses_adam()) gradient.resize(rows * width);
  }
  void drop_array() {
    gradient = AlignedVector<float>();
    arrays.pop_back();
  }

  [[nodiscard]] bool uses_adam() const { return arrays.size() == kAdamArrays; }
  [[nodiscard]] const float* weights(Index row = 0) const { return &arrays[0][row * width]; }
  /// Where a batch's gradient adds up. For SGD that is the velocity itself.
  [[nodiscard]] Rows<float> sums(Index row = 0) {
    return {&(uses_adam() ? gradient : arrays[1])[row * width], width};
  }

  Index rows;
  Index width;
  std::vector<AlignedVector<float>> arrays;  ///< as in Network
  AlignedVector<float> gradient;
  // For each column:
  AlignedVector<float> steps;
  AlignedVector<float> momenta;
  AlignedVector<float> decays;
  AlignedVector<float> decoupled_decays;
};

struct RowRange {
  Index first;
  Index count;
};

/// Before a batch's first chunk: sums = momentum * sums + decay * weights.
void begin_update(const Update& update, Tile& tile, RowRange rows);
/// After its last chunk: moves the weights.
void end_update(const Update& update, Tile& tile, RowRange rows);

/// Both, around adding the gradient left * right, which is a sum over `examples`.
inline void train_dense(Entries<float> left, Rows<const float> right, Index examples,
                        const Update& update, Tile& tile, RowRange rows) {
  begin_update(update, tile, rows);
  multiply(Product<float>{{rows.count, examples, tile.width}, left, right, tile.sums(rows.first)});
  end_update(update, tile, rows);
}

/// The same for inputs' * gradients and all the inputs' rows, in one sweep. `gradients` is aligned,
/// and as wide as the tile.
void train_sparse(const SparseChunk<float>& inputs, const float* gradients, const Update& update,
                  Tile& tile);

/// The same for one row of biases, whose input is 1 in every example.
inline void train_bias(Rows<const float> gradients, Index examples, const Update& update,
                       Tile& tile, Index row) {
  static constexpr float kOne = 1;
  train_dense({&kOne, 0, 0}, gradients, examples, update, tile, {row, 1});
}

}  // namespace ddsweep::network
