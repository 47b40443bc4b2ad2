#include "network/kernels.hpp"

#include <algorithm>
#include <array>

#include "ddsweep/sparse/unroll.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "network/kernels.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ddsweep::network::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kTag;
constexpr Index kLanes = hn::MaxLanes(kTag);
using Vector = hn::Vec<decltype(kTag)>;

HWY_INLINE Vector carried_over(const Update& update, Vector weights, Vector velocity) {
  return hn::MulAdd(hn::Set(kTag, update.decay), weights,
                    hn::Mul(hn::Set(kTag, update.momentum), velocity));
}

template <Index Height>
void multiply_rows(Entries left, Rows<const float> right, Rows<const float> start,
                   Rows<float> result, ProductSize size) {
  for (Index column = 0; column < size.columns; column += kLanes) {
    std::array<Vector, Height> sums;
    DDSWEEP_UNROLL for (Index i = 0; i < Height; ++i) {
      sums[i] = hn::LoadU(kTag, start.data + i * start.stride + column);
    }
    for (Index k = 0; k < size.depth; ++k) {
      Vector row = hn::LoadU(kTag, right.data + k * right.stride + column);
      DDSWEEP_PIN(row);
      DDSWEEP_UNROLL for (Index i = 0; i < Height; ++i) {
        const float entry = left.data[i * left.row_stride + k * left.column_stride];
        sums[i] = hn::MulAdd(hn::Set(kTag, entry), row, sums[i]);
      }
    }
    DDSWEEP_UNROLL for (Index i = 0; i < Height; ++i) {
      hn::StoreU(sums[i], kTag, result.data + i * result.stride + column);
    }
  }
}

void multiply_all(Entries left, Rows<const float> right, Rows<const float> start,
                  Rows<float> result, ProductSize size) {
  constexpr Index kHeight = 8;
  for (Index row = 0; row < size.rows; row += kHeight) {
    with_constant<kHeight>(size.rows - row, [&](auto height) {
      multiply_rows<height>(left, right, start, result, size);
    });
    left.data += kHeight * left.row_stride;
    start.data += kHeight * start.stride;
    result.data += kHeight * result.stride;
  }
}

void begin_all(const Update& update, const float* weights, float* velocity, Index count) {
  for (Index i = 0; i < count; i += kLanes) {
    hn::Store(carried_over(update, hn::Load(kTag, weights + i), hn::Load(kTag, velocity + i)), kTag,
              velocity + i);
  }
}

void end_all(float step, float* weights, const float* velocity, Index count) {
  for (Index i = 0; i < count; i += kLanes) {
    hn::Store(hn::NegMulAdd(hn::Set(kTag, step), hn::Load(kTag, velocity + i),
                            hn::Load(kTag, weights + i)),
              kTag, weights + i);
  }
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

void rectify_all(Rows<const float> sums, Rows<float> out, Index rows, Index columns) {
  for (Index row = 0; row < rows; ++row) {
    for (Index i = 0; i < columns; i += kLanes) {
      hn::StoreU(hn::Max(hn::LoadU(kTag, sums.data + row * sums.stride + i), hn::Zero(kTag)), kTag,
                 out.data + row * out.stride + i);
    }
  }
}

void mask_all(Rows<const float> gradients, Rows<const float> hidden, Rows<float> out, Index rows,
              Index columns) {
  for (Index row = 0; row < rows; ++row) {
    for (Index i = 0; i < columns; i += kLanes) {
      const auto active =
          hn::Gt(hn::LoadU(kTag, hidden.data + row * hidden.stride + i), hn::Zero(kTag));
      hn::StoreU(
          hn::IfThenElseZero(active, hn::LoadU(kTag, gradients.data + row * gradients.stride + i)),
          kTag, out.data + row * out.stride + i);
    }
  }
}

template <Index Vectors>
void train_vectors(const TransposedChunk& chunk, const float* HWY_RESTRICT gradients, Update update,
                   const float* HWY_RESTRICT steps, Tile& tile) {
  constexpr Index kWidth = Vectors * kLanes;
  float* HWY_RESTRICT weights = tile.weights.data();
  float* HWY_RESTRICT velocity = tile.velocity.data();
  constexpr Index kAhead = 2;
  const Pair<float>* const entries = chunk.entries.data();
  const Pair<float>* pair = entries;
  for (const std::uint32_t end : chunk.ends) {
    DDSWEEP_UNROLL for (Index line = 0; line < 2 * kWidth; line += 16) {
      hwy::Prefetch(velocity + kAhead * 2 * kWidth + line);
      hwy::Prefetch(weights + kAhead * 2 * kWidth + line);
    }
    std::array<Vector, 2 * Vectors> sums;  // the pair's two rows
    DDSWEEP_UNROLL for (Index v = 0; v < 2 * Vectors; ++v) {
      sums[v] = hn::Load(kTag, velocity + v * kLanes);
      if (update.first) {
        sums[v] = carried_over(update, hn::Load(kTag, weights + v * kLanes), sums[v]);
      }
    }
    for (; pair != entries + end; ++pair) {
      const float* row = gradients + Index{pair->row} * kWidth;
      DDSWEEP_PIN_POINTER(row);
      const Vector first = hn::Set(kTag, pair->first);
      const Vector second = hn::Set(kTag, pair->second);
      DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
        Vector gradient = hn::Load(kTag, row + v * kLanes);
        DDSWEEP_PIN(gradient);
        sums[v] = hn::MulAdd(first, gradient, sums[v]);
        sums[Vectors + v] = hn::MulAdd(second, gradient, sums[Vectors + v]);
      }
    }
    DDSWEEP_UNROLL for (Index v = 0; v < 2 * Vectors; ++v) {
      hn::Store(sums[v], kTag, velocity + v * kLanes);
      if (!update.last) continue;
      const Vector step = hn::Load(kTag, steps + v % Vectors * kLanes);
      hn::Store(hn::NegMulAdd(step, sums[v], hn::Load(kTag, weights + v * kLanes)), kTag,
                weights + v * kLanes);
    }
    weights += 2 * kWidth;
    velocity += 2 * kWidth;
  }
}

void train_any(const TransposedChunk& chunk, const float* gradients, const Update& update,
               const float* steps, Tile& tile) {
  with_constant<kTileVectors>(tile.width / kLanes, [&](auto vectors) {
    train_vectors<vectors>(chunk, gradients, update, steps, tile);
  });
}

}  // namespace ddsweep::network::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ddsweep::network {

HWY_EXPORT(multiply_all);
HWY_EXPORT(begin_all);
HWY_EXPORT(end_all);
HWY_EXPORT(subtract_all);
HWY_EXPORT(rectify_all);
HWY_EXPORT(mask_all);
HWY_EXPORT(train_any);

void multiply(Entries left, Rows<const float> right, Rows<const float> start, Rows<float> result,
              ProductSize size) {
  HWY_DYNAMIC_DISPATCH(multiply_all)(left, right, start, result, size);
}

void begin_update(const Update& update, const float* weights, float* velocity, Index count) {
  if (update.first) HWY_DYNAMIC_DISPATCH(begin_all)(update, weights, velocity, count);
}

void end_update(float step, float* weights, const float* velocity, Index count) {
  HWY_DYNAMIC_DISPATCH(end_all)(step, weights, velocity, count);
}

void subtract_targets(Rows<const float> targets, std::span<const std::int32_t> rows, float scale,
                      float* outputs) {
  HWY_DYNAMIC_DISPATCH(subtract_all)(targets, rows, scale, outputs);
}

void rectify(Rows<const float> sums, Rows<float> out, Index rows, Index columns) {
  HWY_DYNAMIC_DISPATCH(rectify_all)(sums, out, rows, columns);
}

void mask_inactive(Rows<const float> gradients, Rows<const float> hidden, Rows<float> out,
                   Index rows, Index columns) {
  HWY_DYNAMIC_DISPATCH(mask_all)(gradients, hidden, out, rows, columns);
}

void train_tile(const TransposedChunk& chunk, const float* gradients, const Update& update,
                const float* steps, Tile& tile) {
  HWY_DYNAMIC_DISPATCH(train_any)(chunk, gradients, update, steps, tile);
}

}  // namespace ddsweep::network
#endif
