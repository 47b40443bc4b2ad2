#include "features/waves.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/waves.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// After highway.h, which it needs.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace ddsweep::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
void fill_waves(const T* angles, Index count, T* waves) {
  constexpr T kLargestAngle = 39000;  // up to which Highway states its accuracy
  constexpr hn::ScalableTag<T> kTag;
  constexpr Index kLanes = hn::MaxLanes(kTag);
  for (Index first = 0; first < count; first += kLanes) {
    const Index used = std::min(kLanes, count - first);
    std::array<T, kLanes> cosines{};
    std::array<T, kLanes> sines{};
    if (used < kLanes) std::copy_n(angles + first, used, sines.begin());
    const auto vector = hn::LoadU(kTag, used < kLanes ? sines.data() : angles + first);
    const bool in_range = hn::AllTrue(kTag, hn::Lt(hn::Abs(vector), hn::Set(kTag, kLargestAngle)));
    if (in_range) {
      hn::StoreU(hn::Cos(kTag, vector), kTag, cosines.data());
      hn::StoreU(hn::Sin(kTag, vector), kTag, sines.data());
    }
    for (Index i = 0; i < used && !in_range; ++i) {
      cosines[i] = std::cos(angles[first + i]);
      sines[i] = std::sin(angles[first + i]);
    }
    for (Index i = 0; i < used; ++i) {
      waves[2 * (first + i)] = cosines[i];
      waves[2 * (first + i) + 1] = sines[i];
    }
  }
}

void float_waves(const float* angles, Index count, float* waves) {
  fill_waves(angles, count, waves);
}
void double_waves(const double* angles, Index count, double* waves) {
  fill_waves(angles, count, waves);
}

}  // namespace ddsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ddsweep {

HWY_EXPORT(float_waves);
HWY_EXPORT(double_waves);

void cosines_and_sines(const float* angles, Index count, float* waves) {
  HWY_DYNAMIC_DISPATCH(float_waves)(angles, count, waves);
}
void cosines_and_sines(const double* angles, Index count, double* waves) {
  HWY_DYNAMIC_DISPATCH(double_waves)(angles, count, waves);
}

}  // namespace ddsweep
#endif
