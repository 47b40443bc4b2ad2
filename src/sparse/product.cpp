#include "ddsweep/sparse/product.hpp"

#include <array>

#include "ddsweep/sparse/unroll.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sparse/product.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ddsweep::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename T, Index Vectors>
void add_tile_product(const SparseRows<T>& inputs, Index first_row, Index rows,
                      const T* HWY_RESTRICT weights, T* HWY_RESTRICT sums) {
  constexpr hn::ScalableTag<T> kTag;
  constexpr Index kLanes = hn::MaxLanes(kTag);
  constexpr Index kWidth = Vectors * kLanes;
  for (Index block = 0; block < inputs.blocks(); ++block) {
    T* sum = sums;
    for (Index row = first_row; row < first_row + rows; ++row) {
      // A sum for each column of the pair gives the multipliers enough independent work.
      std::array<hn::Vec<decltype(kTag)>, Vectors> even;
      std::array<hn::Vec<decltype(kTag)>, Vectors> odd;
      DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
        even[v] = hn::Load(kTag, sum + v * kLanes);
        odd[v] = hn::Zero(kTag);
      }
      for (const Pair<T>& pair : inputs.segment(block, row)) {
        const T* weight = weights + Index{pair.index} * 2 * kWidth;
        DDSWEEP_PIN_POINTER(weight);
        const auto first = hn::Set(kTag, pair.first);
        const auto second = hn::Set(kTag, pair.second);
        DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
          even[v] = hn::MulAdd(first, hn::Load(kTag, weight + v * kLanes), even[v]);
          odd[v] = hn::MulAdd(second, hn::Load(kTag, weight + kWidth + v * kLanes), odd[v]);
        }
      }
      DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
        hn::Store(hn::Add(even[v], odd[v]), kTag, sum + v * kLanes);
      }
      sum += kWidth;
    }
    weights += SparseRows<T>::kPairsPerBlock * 2 * kWidth;
  }
}

Index float_lanes() { return hn::MaxLanes(hn::ScalableTag<float>()); }
Index double_lanes() { return hn::MaxLanes(hn::ScalableTag<double>()); }

void add_float_product(const SparseRows<float>& inputs, Index first_row, Index rows,
                       const float* weights, Index width, float* sums) {
  with_constant<kTileVectors>(width / float_lanes(), [&](auto vectors) {
    add_tile_product<float, vectors>(inputs, first_row, rows, weights, sums);
  });
}

void add_double_product(const SparseRows<double>& inputs, Index first_row, Index rows,
                        const double* weights, Index width, double* sums) {
  with_constant<kTileVectors>(width / double_lanes(), [&](auto vectors) {
    add_tile_product<double, vectors>(inputs, first_row, rows, weights, sums);
  });
}

}  // namespace ddsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ddsweep {

HWY_EXPORT(float_lanes);
HWY_EXPORT(double_lanes);
HWY_EXPORT(add_float_product);
HWY_EXPORT(add_double_product);

template <>
Index simd_lanes<float>() {
  return HWY_DYNAMIC_DISPATCH(float_lanes)();
}

template <>
Index simd_lanes<double>() {
  return HWY_DYNAMIC_DISPATCH(double_lanes)();
}

template <>
void add_product(const SparseRows<float>& inputs, Index first_row, Index rows, const float* weights,
                 Index width, float* sums) {
  HWY_DYNAMIC_DISPATCH(add_float_product)(inputs, first_row, rows, weights, width, sums);
}

template <>
void add_product(const SparseRows<double>& inputs, Index first_row, Index rows,
                 const double* weights, Index width, double* sums) {
  HWY_DYNAMIC_DISPATCH(add_double_product)(inputs, first_row, rows, weights, width, sums);
}

}  // namespace ddsweep
#endif
