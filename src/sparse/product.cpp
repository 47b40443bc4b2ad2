#include <array>

#include "ddsweep/dense/simd.hpp"
#include "ddsweep/dense/unroll.hpp"
#include "ddsweep/sparse/chunk.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sparse/product.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ddsweep::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename T, Index Vectors>
void add_tile_product(const SparseChunk<T>& inputs, const T* HWY_RESTRICT weights,
                      T* HWY_RESTRICT sums) {
  constexpr hn::ScalableTag<T> kTag;
  constexpr Index kLanes = hn::MaxLanes(kTag);
  constexpr Index kWidth = Vectors * kLanes;
  const Run<T>* const runs = inputs.runs.data();
  const Run<T>* run = runs;
  Index next_row = run->place;
  for (const std::uint32_t end : inputs.ends) {
    std::array<hn::Vec<decltype(kTag)>, kRun * Vectors> held;
    DDSWEEP_UNROLL for (Index v = 0; v < kRun * Vectors; ++v) {
      held[v] = hn::Load(kTag, weights + v * kLanes);
      __builtin_prefetch(weights + 2 * kRun * kWidth + v * kLanes);
    }
    weights += kRun * kWidth;
    for (; run != runs + end; ++run) {
      T* row = sums + next_row * kWidth;
      DDSWEEP_PIN_POINTER(row);
      next_row = run[1].place;
      std::array<hn::Vec<decltype(kTag)>, Vectors> sum;
      DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) sum[v] = hn::Load(kTag, row + v * kLanes);
      DDSWEEP_UNROLL for (Index i = 0; i < kRun; ++i) {
        const auto value = hn::Set(kTag, run->values[i]);
        DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
          sum[v] = hn::MulAdd(value, held[i * Vectors + v], sum[v]);
        }
      }
      DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) hn::Store(sum[v], kTag, row + v * kLanes);
    }
  }
}

template <typename T>
void add_any_product(const SparseChunk<T>& inputs, const T* weights, Index width, T* sums) {
  constexpr Index kLanes = hn::MaxLanes(hn::ScalableTag<T>());
  with_constant<tile_vectors(kLanes * sizeof(T))>(
      width / kLanes, [&](auto vectors) { add_tile_product<T, vectors>(inputs, weights, sums); });
}

void add_floats(const SparseChunk<float>& inputs, const float* weights, Index width, float* sums) {
  add_any_product(inputs, weights, width, sums);
}

void add_doubles(const SparseChunk<double>& inputs, const double* weights, Index width,
                 double* sums) {
  add_any_product(inputs, weights, width, sums);
}

}  // namespace ddsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ddsweep {

HWY_EXPORT(add_floats);
HWY_EXPORT(add_doubles);

void add_product(const SparseChunk<float>& inputs, const float* weights, Index width, float* sums) {
  HWY_DYNAMIC_DISPATCH(add_floats)(inputs, weights, width, sums);
}

void add_product(const SparseChunk<double>& inputs, const double* weights, Index width,
                 double* sums) {
  HWY_DYNAMIC_DISPATCH(add_doubles)(inputs, weights, width, sums);
}

}  // namespace ddsweep
#endif
