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

constexpr Index kBytes = hn::MaxLanes(hn::ScalableTag<std::uint8_t>());
constexpr Index kMostSums = kBytes >= 64 ? 24 : 12;  // of 32 registers, or of 16

// One block of the result, summed in registers.
template <Index Height, Index Vectors, typename T>
void multiply_block(const Product<T>& product, Index row, Index column) {
  constexpr hn::ScalableTag<T> kTag;
  constexpr Index kLanes = hn::MaxLanes(kTag);
  const auto [size, left, right, result, start, scale, wanted_next] = product;
  const T* const first = start.data + row * start.stride + column;
  std::array<hn::Vec<decltype(kTag)>, Height * Vectors> sums;
  DDSWEEP_UNROLL for (Index i = 0; i < Height * Vectors; ++i) {
    __builtin_prefetch(first + i / Vectors * start.stride + i % Vectors * kLanes);
    sums[i] = hn::Zero(kTag);
  }
  const T* entries = left.data + row * left.row_stride;
  const T* vectors = right.data + column;
  const T* next = wanted_next + row * size.depth;
  for (const T* const end = next + Height * size.depth; next != end; next += Height) {
    __builtin_prefetch(next, 0, 2);
    std::array<hn::Vec<decltype(kTag)>, Vectors> factors;
    DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
      factors[v] = hn::LoadU(kTag, vectors + v * kLanes);
      DDSWEEP_PIN(factors[v]);
    }
    DDSWEEP_UNROLL for (Index i = 0; i < Height; ++i) {
      const auto entry = hn::Set(kTag, entries[i * left.row_stride]);
      DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
        sums[i * Vectors + v] = hn::MulAdd(entry, factors[v], sums[i * Vectors + v]);
      }
    }
    entries += left.column_stride;
    vectors += right.stride;
  }
  DDSWEEP_UNROLL for (Index i = 0; i < Height * Vectors; ++i) {
    const auto before = hn::LoadU(kTag, first + i / Vectors * start.stride + i % Vectors * kLanes);
    sums[i] = hn::MulAdd(hn::Set(kTag, scale), sums[i], before);
  }
  DDSWEEP_UNROLL for (Index i = 0; i < Height * Vectors; ++i) {
    hn::StoreU(sums[i], kTag,
               result.data + (row + i / Vectors) * result.stride + column + i % Vectors * kLanes);
  }
}

template <Index Height, Index Vectors, typename T>
void multiply_from_row(const Product<T>& product, Index row, Index column) {
  for (; row + Height <= product.size.rows; row += Height) {
    multiply_block<Height, Vectors>(product, row, column);
  }
  if constexpr (Height > 1) {
    multiply_from_row<(Height > 4 ? 4 : Height / 2), Vectors>(product, row, column);
  }
}

template <typename T>
void multiply_all(const Product<T>& product) {
  constexpr Index kLanes = kBytes / Index{sizeof(T)};
  constexpr Index kVectors = tile_vectors(kBytes);
  for (Index column = 0; column < product.size.columns; column += kVectors * kLanes) {
    with_constant<kVectors>(ceil_div(product.size.columns - column, kLanes), [&](auto vectors) {
      multiply_from_row<std::min<Index>(8, kMostSums / vectors), vectors>(product, 0, column);
    });
  }
}

void multiply_floats(const Product<float>& product) { multiply_all(product); }
void multiply_doubles(const Product<double>& product) { multiply_all(product); }
Index vector_bytes() { return kBytes; }

}  // namespace ddsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ddsweep {

HWY_EXPORT(multiply_floats);
HWY_EXPORT(multiply_doubles);
HWY_EXPORT(vector_bytes);

void multiply(const Product<float>& product) { HWY_DYNAMIC_DISPATCH(multiply_floats)(product); }
void multiply(const Product<double>& product) { HWY_DYNAMIC_DISPATCH(multiply_doubles)(product); }
Index simd_bytes() { return HWY_DYNAMIC_DISPATCH(vector_bytes)(); }

}  // namespace ddsweep
#endif
