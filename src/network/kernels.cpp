#include "network/kernels.hpp"

#include <array>

#include "ddsweep/dense/unroll.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "network/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ddsweep::network::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kTag;
constexpr Index kLanes = hn::MaxLanes(kTag);
using Vector = hn::Vec<decltype(kTag)>;

// The velocity that a chunk's gradient is added to.
HWY_INLINE Vector begin_update(Update update, const float* momenta, const float* decays,
                               const float* weights, const float* velocity) {
  if (!update.first) return hn::Load(kTag, velocity);
  return hn::MulAdd(hn::Load(kTag, decays), hn::Load(kTag, weights),
                    hn::Mul(hn::Load(kTag, momenta), hn::Load(kTag, velocity)));
}

HWY_INLINE void take_step(const float* steps, Vector velocity, float* weights) {
  hn::Store(hn::NegMulAdd(hn::Load(kTag, steps), velocity, hn::Load(kTag, weights)), kTag, weights);
}

void train_rows(Entries<float> left, Rows<const float> right, Index examples, Update update,
                Tile& tile, RowRange rows) {
  const Index width = tile.width;
  const Index size = rows.count * width;
  const float* const steps = tile.steps.data();
  const float* const momenta = tile.momenta.data();
  const float* const decays = tile.decays.data();
  float* const weights = &tile.weights[rows.first * width];
  float* const velocity = &tile.velocity[rows.first * width];
  for (Index row = 0; row < size && update.first; row += width) {
    for (Index i = 0; i < width; i += kLanes) {
      hn::Store(
          begin_update(update, momenta + i, decays + i, weights + row + i, velocity + row + i),
          kTag, velocity + row + i);
    }
  }
  multiply(Product<float>{{rows.count, examples, width}, left, right, {velocity, width}});
  for (Index row = 0; row < size && update.last; row += width) {
    for (Index i = 0; i < width; i += kLanes) {
      take_step(steps + i, hn::Load(kTag, velocity + row + i), weights + row + i);
    }
  }
}

template <Index Vectors>
void train_vectors(const SparseChunk<float>& inputs, const float* HWY_RESTRICT gradients,
                   Update update, Tile& tile) {
  constexpr Index kWidth = Vectors * kLanes;
  const float* HWY_RESTRICT steps = tile.steps.data();
  const float* HWY_RESTRICT momenta = tile.momenta.data();
  const float* HWY_RESTRICT decays = tile.decays.data();
  float* HWY_RESTRICT weights = tile.weights.data();
  float* HWY_RESTRICT velocity = tile.velocity.data();
  const Run<float>* const runs = inputs.runs.data();
  const Run<float>* run = runs;
  for (const std::uint32_t end : inputs.ends) {
    std::array<Vector, kRun * Vectors> sums;
    DDSWEEP_UNROLL for (Index v = 0; v < kRun * Vectors; ++v) {
      const Index column = v % Vectors * kLanes;
      sums[v] = begin_update(update, momenta + column, decays + column, weights + v * kLanes,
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
      if (update.last) take_step(steps + v % Vectors * kLanes, sums[v], weights + v * kLanes);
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

void subtract_all(Rows<const float> targets, std::span<const std::int32_t> rows, float scale,
                  float* outputs) {
  for (const Index row : rows) {
    for (Index i = 0; i < targets.stride; i += kLanes, outputs += kLanes) {
      const Vector miss =
          hn::Sub(hn::Load(kTag, outputs), hn::Load(kTag, targets.data + row * targets.stride + i));
      hn::Store(hn::Mul(hn::Set(kTag, scale), miss), kTag, outputs);
    }
  }
}

void rectify_all(Rows<const float> sums, const float* bias, Rows<float> out, Index rows) {
  for (Index row = 0; row < rows; ++row) {
    for (Index i = 0; i < sums.stride; i += kLanes) {
      const Vector sum =
          hn::Add(hn::Load(kTag, sums.data + row * sums.stride + i), hn::Load(kTag, bias + i));
      hn::Store(hn::Max(sum, hn::Zero(kTag)), kTag, out.data + row * out.stride + i);
    }
  }
}

void mask_all(Rows<const float> gradients, Rows<const float> hidden, Rows<float> out, Index rows) {
  for (Index row = 0; row < rows; ++row) {
    for (Index i = 0; i < out.stride; i += kLanes) {
      const auto active =
          hn::Gt(hn::Load(kTag, hidden.data + row * hidden.stride + i), hn::Zero(kTag));
      hn::Store(
          hn::IfThenElseZero(active, hn::Load(kTag, gradients.data + row * gradients.stride + i)),
          kTag, out.data + row * out.stride + i);
    }
  }
}

}  // namespace ddsweep::network::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ddsweep::network {

HWY_EXPORT(train_rows);
HWY_EXPORT(train_any);
HWY_EXPORT(subtract_all);
HWY_EXPORT(rectify_all);
HWY_EXPORT(mask_all);

void train_dense(Entries<float> left, Rows<const float> right, Index examples, const Update& update,
                 Tile& tile, RowRange rows) {
  HWY_DYNAMIC_DISPATCH(train_rows)(left, right, examples, update, tile, rows);
}

void train_sparse(const SparseChunk<float>& inputs, const float* gradients, const Update& update,
                  Tile& tile) {
  HWY_DYNAMIC_DISPATCH(train_any)(inputs, gradients, update, tile);
}

void subtract_targets(Rows<const float> targets, std::span<const std::int32_t> rows, float scale,
                      float* outputs) {
  HWY_DYNAMIC_DISPATCH(subtract_all)(targets, rows, scale, outputs);
}

void rectify(Rows<const float> sums, const float* bias, Rows<float> out, Index rows) {
  HWY_DYNAMIC_DISPATCH(rectify_all)(sums, bias, out, rows);
}

void mask_inactive(Rows<const float> gradients, Rows<const float> hidden, Rows<float> out,
                   Index rows) {
  HWY_DYNAMIC_DISPATCH(mask_all)(gradients, hidden, out, rows);
}

}  // namespace ddsweep::network
#endif
