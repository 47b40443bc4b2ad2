#include "ddsweep/dense/product.hpp"

#include <algorithm>
#include <array>

#include "ddsweep/dense/unroll.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/product.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ddsweep::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
constexpr Index kLanes = hn::MaxLanes(hn::ScalableTag<std::remove_const_t<T>>());
constexpr Index kVectors = tile_vectors(kLanes<float> * sizeof(float));
constexpr Index kMostSums = kVectors == 4 ? 24 : 12;  // of 32 registers, or of 16

// Calls visit(number, address) for each vector of a block. One pointer moves down the rows, or the
// compiler would work out every address beforehand and keep them on the stack.
template <Index Height, Index Vectors, typename T>
HWY_INLINE void for_each_vector(Rows<T> block, Index row, Index column, const auto& visit) {
  T* start = block.data + row * block.stride + column;
  DDSWEEP_UNROLL for (Index i = 0; i < Height; ++i, start += block.stride) {
    DDSWEEP_PIN_POINTER(start);
    DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
      visit(i * Vectors + v, start + v * kLanes<T>);
    }
  }
}

// One block of the result, summed in registers.
template <Index Height, Index Vectors, typename T>
HWY_INLINE void multiply_block(const Product<T>& product, Index row, Index column) {
  constexpr hn::ScalableTag<T> kTag;
  const Entries<T> left = product.left;
  const Index right_stride = product.right.stride;
  std::array<hn::Vec<decltype(kTag)>, Height * Vectors> sums;
  const bool has_start = product.start.data != nullptr;
  for_each_vector<Height, Vectors>(has_start ? product.start : product.result, row, column,
                                   [&](Index i, const T* start) HWY_ATTR {
                                     __builtin_prefetch(start);
                                     sums[i] = hn::Zero(kTag);
                                   });
  const T* entries = left.data + row * left.row_stride;
  const T* vectors = product.right.data + column;
  const T* next = product.wanted_next + row * product.size.depth;
  for (const T* const end = next + Height * product.size.depth; next != end; next += Height) {
    __builtin_prefetch(next, 0, 2);
    std::array<hn::Vec<decltype(kTag)>, Vectors> factors;
    DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
      factors[v] = hn::LoadU(kTag, vectors + v * kLanes<T>);
      DDSWEEP_PIN(factors[v]);
    }
    DDSWEEP_UNROLL for (Index i = 0; i < Height; ++i) {
      const auto entry = hn::Set(kTag, entries[i * left.row_stride]);
      DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
        sums[i * Vectors + v] = hn::MulAdd(entry, factors[v], sums[i * Vectors + v]);
      }
    }
    entries += left.column_stride;
    vectors += right_stride;
  }
  const auto scale = hn::Set(kTag, product.scale);
  if (has_start) {
    for_each_vector<Height, Vectors>(product.start, row, column,
                                     [&](Index i, const T* start) HWY_ATTR {
                                       sums[i] = hn::MulAdd(scale, sums[i], hn::LoadU(kTag, start));
                                     });
  } else {
    DDSWEEP_UNROLL for (auto& sum : sums) sum = hn::Mul(scale, sum);
  }
  for_each_vector<Height, Vectors>(product.result, row, column, [&](Index i, T* result) HWY_ATTR {
    hn::StoreU(sums[i], kTag, result);
  });
}

template <Index Height, Index Vectors, typename T>
HWY_NOINLINE void multiply_from_row(const Product<T>& product, Index row, Index column) {
  for (; row + Height <= product.size.rows; row += Height) {
    multiply_block<Height, Vectors>(product, row, column);
  }
  if constexpr (Height > 1) {
    multiply_from_row<(Height > 4 ? 4 : Height / 2), Vectors>(product, row, column);
  }
}

template <typename T>
void multiply_all(const Product<T>& product) {
  for (Index column = 0; column < product.size.columns; column += kVectors * kLanes<T>) {
    with_constant<kVectors>(ceil_div(product.size.columns - column, kLanes<T>), [&](auto vectors) {
      multiply_from_row<std::min<Index>(8, kMostSums / vectors), vectors>(product, 0, column);
    });
  }
}

void multiply_floats(const Product<float>& product) { multiply_all(product); }
void multiply_doubles(const Product<double>& product) { multiply_all(product); }
Index float_lanes() { return kLanes<float>; }
Index double_lanes() { return kLanes<double>; }

}  // namespace ddsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ddsweep {

HWY_EXPORT(multiply_floats);
HWY_EXPORT(multiply_doubles);
HWY_EXPORT(float_lanes);
HWY_EXPORT(double_lanes);

void multiply(const Product<float>& product) { HWY_DYNAMIC_DISPATCH(multiply_floats)(product); }
void multiply(const Product<double>& product) { HWY_DYNAMIC_DISPATCH(multiply_doubles)(product); }

template <>
Index simd_lanes<float>() {
  return HWY_DYNAMIC_DISPATCH(float_lanes)();
}

template <>
Index simd_lanes<double>() {
  return HWY_DYNAMIC_DISPATCH(double_lanes)();
}

}  // namespace ddsweep
#endif
