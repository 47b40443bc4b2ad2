#include <algorithm>
#include <array>

#include "ddsweep/dense/product.hpp"
#include "ddsweep/dense/unroll.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/transpose.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ddsweep::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Parting a square's even numbers from its odd ones turns the bits of their places by one. Half a
// turn swaps those of the row with those of the column.
template <typename Tag>
HWY_INLINE void transpose_square(Rows<const float> from, Index rows, Index columns,
                                 Rows<float> to) {
  constexpr Tag kTag;
  constexpr Index kSide = hn::MaxLanes(kTag);
  std::array<hn::Vec<Tag>, kSide> square;
  DDSWEEP_UNROLL for (Index i = 0; i < kSide; ++i, from.data += from.stride) {
    DDSWEEP_PIN_POINTER(from.data);
    square[i] = i < rows ? hn::LoadU(kTag, from.data) : hn::Zero(kTag);
  }
  if constexpr (kSide > 1) {
    DDSWEEP_UNROLL for (Index turned = 1; turned < kSide; turned *= 2) {
      const auto old = square;
      DDSWEEP_UNROLL for (Index i = 0; i < kSide / 2; ++i) {
        square[i] = ConcatEven(kTag, old[2 * i + 1], old[2 * i]);
        square[kSide / 2 + i] = ConcatOdd(kTag, old[2 * i + 1], old[2 * i]);
      }
    }
  }
  DDSWEEP_UNROLL for (Index i = 0; i < kSide; ++i, to.data += to.stride) {
    DDSWEEP_PIN_POINTER(to.data);
    if (i < columns) hn::StoreU(square[i], kTag, to.data);
  }
}

void transpose_all(Rows<const float> from, Index rows, Index columns, Rows<float> to) {
  using Tag = hn::ScalableTag<float>;
  constexpr Index kSide = hn::MaxLanes(Tag());
  for (Index row = 0; row < rows; row += kSide) {
    for (Index column = 0; column < columns; column += kSide) {
      transpose_square<Tag>(from.from(row, column), rows - row, columns - column,
                            to.from(column, row));
    }
  }
}

}  // namespace ddsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ddsweep {

HWY_EXPORT(transpose_all);

void transpose(Rows<const float> from, Index rows, Index columns, Rows<float> to) {
  HWY_DYNAMIC_DISPATCH(transpose_all)(from, rows, columns, to);
}

}  // namespace ddsweep
#endif
