#include "network/optimizer.hpp"

#include <array>
#include <cmath>

#include "ddsweep/dense/unroll.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "network/optimizer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ddsweep::network::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kTag;
constexpr Index kLanes = hn::MaxLanes(kTag);
using Vector = hn::Vec<decltype(kTag)>;

// What a chunk's gradient is added to.
HWY_INLINE Vector starting_sum(bool is_first, const float* momenta, const float* decays,
                               const float* weights, const float* sums) {
  if (!is_first) return hn::Load(kTag, sums);
  return hn::MulAdd(hn::Load(kTag, decays), hn::Load(kTag, weights),
                    hn::Mul(hn::Load(kTag, momenta), hn::Load(kTag, sums)));
}

HWY_INLINE void take_step(const float* steps, Vector velocity, float* weights) {
  hn::Store(hn::NegMulAdd(hn::Load(kTag, steps), velocity, hn::Load(kTag, weights)), kTag, weights);
}

// Calls visit(place in the tile, column) for each vector.
HWY_INLINE void for_each_place(const Tile& tile, RowRange rows, const auto& visit) {
  const Index width = tile.width;
  for (Index row = rows.first * width; row < (rows.first + rows.count) * width; row += width) {
    for (Index column = 0; column < width; column += kLanes) visit(row + column, column);
  }
}

// What a tile's columns need to begin an update.
struct Beginning {
  explicit Beginning(Tile& tile)
      : momenta(tile.momenta.data()),
        decays(tile.decays.data()),
        weights(tile.weights()),
        sums(tile.sums().data) {}

  HWY_INLINE void operator()(Index i, Index column) const {
    hn::Store(starting_sum(true, momenta + column, decays + column, weights + i, sums + i), kTag,
              sums + i);
  }

  const float* momenta;
  const float* decays;
  const float* weights;
  float* sums;
};

void begin_rows(Tile& tile, RowRange rows) { for_each_place(tile, rows, Beginning(tile)); }

void end_sgd(Update update, Tile& tile, RowRange rows) {
  const Beginning begin(tile);
  const float* const steps = tile.steps.data();
  float* const weights = tile.arrays[0].data();
  for_each_place(tile, rows, [=](Index i, Index column) HWY_ATTR {
    take_step(steps + column, hn::Load(kTag, begin.sums + i), weights + i);
    if (update.begins_next) begin(i, column);
  });
}

void end_adam(Update update, Tile& tile, RowRange rows) {
  const float* const steps = tile.steps.data();
  const float* const decays = tile.decoupled_decays.data();
  const Beginning begin(tile);
  float* const weights = tile.arrays[0].data();
  float* const means = tile.arrays[1].data();
  float* const squares = tile.arrays[2].data();
  for_each_place(tile, rows, [=](Index i, Index column) HWY_ATTR {
    const auto moved = [](float* moment, Vector news, double memory) HWY_ATTR {
      const Vector old = hn::Load(kTag, moment);
      const Vector next =
          hn::MulAdd(hn::Set(kTag, static_cast<float>(1 - memory)), hn::Sub(news, old), old);
      hn::Store(next, kTag, moment);
      return next;
    };
    const Vector gradient = hn::Load(kTag, begin.sums + i);
    const Vector mean = moved(means + i, gradient, kMeanMemory);
    const Vector square = moved(squares + i, hn::Mul(gradient, gradient), kSquareMemory);
    const Vector root = hn::MulAdd(hn::Sqrt(square), hn::Set(kTag, update.root_correction),
                                   hn::Set(kTag, kAdamEpsilon));
    const Vector direction = hn::Div(hn::Mul(mean, hn::Set(kTag, update.mean_correction)), root);
    take_step(steps + column,
              hn::MulAdd(hn::Load(kTag, decays + column), hn::Load(kTag, weights + i), direction),
              weights + i);
    if (update.begins_next) begin(i, column);
  });
}

template <Index Vectors>
void train_vectors(const SparseChunk<float>& inputs, const float* HWY_RESTRICT gradients,
                   Update update, Tile& tile) {
  constexpr Index kWidth = Vectors * kLanes;
  const float* HWY_RESTRICT steps = tile.steps.data();
  const float* HWY_RESTRICT momenta = tile.momenta.data();
  const float* HWY_RESTRICT decays = tile.decays.data();
  float* HWY_RESTRICT weights = tile.arrays[0].data();
  float* HWY_RESTRICT velocity = tile.sums().data;
  const bool steps_now = update.last && !tile.uses_adam();
  const Run<float>* const runs = inputs.runs.data();
  const Run<float>* run = runs;
  for (const std::uint32_t end : inputs.ends) {
    std::array<Vector, kRun * Vectors> sums;
    DDSWEEP_UNROLL for (Index v = 0; v < kRun * Vectors; ++v) {
      const Index column = v % Vectors * kLanes;
      sums[v] = starting_sum(update.first, momenta + column, decays + column, weights + v * kLanes,
                             velocity + v * kLanes);
      __builtin_prefetch(velocity + 2 * kRun * kWidth + v * kLanes);
      __builtin_prefetch(weights + 2 * kRun * kWidth + v * kLanes);
    }
    for (; run != runs + end; ++run) {
      const float* row = gradients + Index{run->place} * kWidth;
      DDSWEEP_PIN_POINTER(row);
      std::array<Vector, Vectors> gradient;
      DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
        gradient[v] = hn::Load(kTag, row + v * kLanes);
        DDSWEEP_PIN(gradient[v]);
      }
      DDSWEEP_UNROLL for (Index i = 0; i < kRun; ++i) {
        const Vector value = hn::Set(kTag, run->values[i]);
        DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
          sums[i * Vectors + v] = hn::MulAdd(value, gradient[v], sums[i * Vectors + v]);
        }
      }
    }
    DDSWEEP_UNROLL for (Index v = 0; v < kRun * Vectors; ++v) {
      hn::Store(sums[v], kTag, velocity + v * kLanes);
      if (steps_now) take_step(steps + v % Vectors * kLanes, sums[v], weights + v * kLanes);
    }
    weights += kRun * kWidth;
    velocity += kRun * kWidth;
  }
}

void train_any(const SparseChunk<float>& inputs, const float* gradients, Update update,
               Tile& tile) {
  with_constant<tile_vectors(kLanes * sizeof(float))>(tile.width / kLanes, [&](auto vectors) {
    train_vectors<vectors>(inputs, gradients, update, tile);
  });
}

}  // namespace ddsweep::network::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ddsweep::network {

HWY_EXPORT(begin_rows);
HWY_EXPORT(end_sgd);
HWY_EXPORT(end_adam);
HWY_EXPORT(train_any);

Update::Update(Index number, bool after_another, bool before_another)
    : is_begun(after_another),
      begins_next(before_another),
      mean_correction(static_cast<float>(1 / (1 - std::pow(kMeanMemory, real(number))))),
      root_correction(
          static_cast<float>(1 / std::sqrt(1 - std::pow(kSquareMemory, real(number))))) {}

void begin_update(const Update& update, Tile& tile, RowRange rows) {
  if (update.first && !update.is_begun) HWY_DYNAMIC_DISPATCH(begin_rows)(tile, rows);
}

void end_update(const Update& update, Tile& tile, RowRange rows) {
  if (!update.last) return;
  if (tile.uses_adam()) return HWY_DYNAMIC_DISPATCH(end_adam)(update, tile, rows);
  HWY_DYNAMIC_DISPATCH(end_sgd)(update, tile, rows);
}

void train_sparse(const SparseChunk<float>& inputs, const float* gradients, const Update& update,
                  Tile& tile) {
  HWY_DYNAMIC_DISPATCH(train_any)(inputs, gradients, update, tile);
  Update alone = update;  // the kernel begins each update itself
  alone.begins_next = false;
  if (tile.uses_adam()) end_update(alone, tile, {0, kRun * std::ssize(inputs.ends)});
}

}  // namespace ddsweep::network
#endif
