#include "linalg/substitution.hpp"

#include <array>

#include "ddsweep/dense/unroll.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/substitution.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ddsweep::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> kTag;
constexpr Index kLanes = hn::MaxLanes(kTag);

template <Index Vectors>
void substitute_vectors(Entries<double> triangle, Index size, Rows<double> x) {
  for (Index j = 0; j < size; ++j) {
    const double* column = triangle.data + j * triangle.column_stride;
    const auto inverse = hn::Set(kTag, 1 / column[j * triangle.row_stride]);
    std::array<hn::Vec<decltype(kTag)>, Vectors> solved;
    DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
      solved[v] = hn::Mul(inverse, hn::Load(kTag, x.data + j * x.stride + v * kLanes));
      hn::Store(solved[v], kTag, x.data + j * x.stride + v * kLanes);
    }
    for (Index i = j + 1; i < size; ++i) {
      const auto entry = hn::Set(kTag, column[i * triangle.row_stride]);
      DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
        double* const place = x.data + i * x.stride + v * kLanes;
        hn::Store(hn::NegMulAdd(entry, solved[v], hn::Load(kTag, place)), kTag, place);
      }
    }
  }
}

void substitute_down(Entries<double> triangle, Index size, Rows<double> x, Index width) {
  constexpr Index kVectors = 3;
  for (Index column = 0; column < width; column += kVectors * kLanes) {
    with_constant<kVectors>((width - column) / kLanes, [&](auto vectors) {
      substitute_vectors<vectors>(triangle, size, {x.data + column, x.stride});
    });
  }
}

}  // namespace ddsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ddsweep {

HWY_EXPORT(substitute_down);

void substitute(Entries<double> triangle, Index size, Direction direction, Rows<double> x) {
  const Index width = x.stride;
  // Read from its far corner, an upper triangle is a lower one.
  if (direction == Direction::kUp) {
    triangle = {triangle.data + (size - 1) * (triangle.row_stride + triangle.column_stride),
                -triangle.row_stride, -triangle.column_stride};
    x = {x.data + (size - 1) * width, -width};
  }
  HWY_DYNAMIC_DISPATCH(substitute_down)(triangle, size, x, width);
}

}  // namespace ddsweep
#endif
