#include "ddsweep/linear/error_sums.hpp"

#include <limits>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linear/error_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ddsweep::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <typename Tag, typename T>
hn::Vec<Tag> load_as_double(Tag tag, const T* values) {
  if constexpr (std::is_same_v<T, float>) {
    return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, Tag>(), values));
  } else {
    return hn::LoadU(tag, values);
  }
}

// Takes whole vectors of examples from `first` on, and returns where it stopped.
template <typename Tag, typename T>
Index add_whole_vectors(Tag tag, const Outputs<T>& outputs, const Truth& truth, Index first,
                        ErrorSums& errors) {
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  const auto radius = hn::Set(tag, outputs.radius);
  auto total = hn::Zero(tag);
  auto per_weight = hn::Zero(tag);
  auto per_output = hn::Zero(tag);
  for (; first + lanes <= truth.examples; first += lanes) {
    auto best = hn::Set(tag, -std::numeric_limits<double>::infinity());
    auto predicted = hn::Zero(tag);
    auto squares = hn::Zero(tag);
    auto products = hn::Zero(tag);
    for (Index k = 0; k < truth.outputs; ++k) {
      const Index at = k * outputs.stride + first;
      const auto output = hn::MulAdd(radius, load_as_double(tag, outputs.anchor_part + at),
                                     load_as_double(tag, outputs.fit + at));
      const auto error = hn::Sub(output, hn::LoadU(tag, truth.targets + k * truth.stride + first));
      squares = hn::MulAdd(error, error, squares);
      products = hn::MulAdd(hn::Mul(error, output), hn::Mul(error, output), products);
      predicted = hn::IfThenElse(hn::Gt(output, best), hn::Set(tag, real(k)), predicted);
      best = hn::Max(best, output);
    }
    total = hn::Add(total, squares);
    if constexpr (std::is_same_v<T, float>) {
      const Sensitivity& of = outputs.sensitivity;
      per_weight = hn::MulAdd(hn::LoadU(tag, of.per_weight + first), squares, per_weight);
      per_output = hn::MulAdd(hn::LoadU(tag, of.per_output + first), products, per_output);
    }
    const auto wrong = hn::Ne(predicted, hn::LoadU(tag, truth.labels + first));
    errors.misclassified += static_cast<double>(hn::CountTrue(tag, wrong));
  }
  errors.squared_error += hn::GetLane(hn::SumOfLanes(tag, total));
  errors.per_weight += hn::GetLane(hn::SumOfLanes(tag, per_weight));
  errors.per_output += hn::GetLane(hn::SumOfLanes(tag, per_output));
  return first;
}

template <typename T>
void add_all(const Outputs<T>& outputs, const Truth& truth, ErrorSums& errors) {
  const Index rest = add_whole_vectors(hn::ScalableTag<double>(), outputs, truth, 0, errors);
  add_whole_vectors(hn::CappedTag<double, 1>(), outputs, truth, rest, errors);
}

void add_float_errors(const Outputs<float>& outputs, const Truth& truth, ErrorSums& errors) {
  add_all(outputs, truth, errors);
}

void add_double_errors(const Outputs<double>& outputs, const Truth& truth, ErrorSums& errors) {
  add_all(outputs, truth, errors);
}

float add_float_squares(const float* values, Index count, float* sums) {
  constexpr hn::ScalableTag<float> kTag;
  constexpr Index kLanes = hn::MaxLanes(kTag);
  auto powers = hn::Zero(kTag);
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    const auto square = hn::Mul(hn::LoadU(kTag, values + i), hn::LoadU(kTag, values + i));
    hn::StoreU(hn::Add(square, hn::LoadU(kTag, sums + i)), kTag, sums + i);
    powers = hn::MulAdd(square, square, powers);
  }
  float result = hn::GetLane(hn::SumOfLanes(kTag, powers));
  for (; i < count; ++i) {
    sums[i] += values[i] * values[i];
    result += values[i] * values[i] * values[i] * values[i];
  }
  return result;
}

}  // namespace ddsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ddsweep {

HWY_EXPORT(add_float_errors);
HWY_EXPORT(add_double_errors);
HWY_EXPORT(add_float_squares);

float add_squares(const float* values, Index count, float* sums) {
  return HWY_DYNAMIC_DISPATCH(add_float_squares)(values, count, sums);
}

void add_errors(const Outputs<float>& outputs, const Truth& truth, ErrorSums& errors) {
  HWY_DYNAMIC_DISPATCH(add_float_errors)(outputs, truth, errors);
}

void add_errors(const Outputs<double>& outputs, const Truth& truth, ErrorSums& errors) {
  HWY_DYNAMIC_DISPATCH(add_double_errors)(outputs, truth, errors);
}

}  // namespace ddsweep
#endif
