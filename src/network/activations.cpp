#include "network/activations.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "network/activations.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file again for each target.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ddsweep::network::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr Index kFloatLanes = hn::MaxLanes(kFloats);
using Floats = hn::Vec<decltype(kFloats)>;

void activate_all(Activation activation, Rows<const float> sums, const float* bias, Rows<float> out,
                  BlockSize size) {
  const auto apply = [=](const auto& function) HWY_ATTR {
    for (Index row = 0; row < size.rows; ++row) {
      for (Index i = 0; i < size.columns; i += kFloatLanes) {
        const Floats sum = hn::Add(hn::Load(kFloats, sums.data + row * sums.stride + i),
                                   hn::Load(kFloats, bias + i));
        hn::Store(function(sum), kFloats, out.data + row * out.stride + i);
      }
    }
  };
  if (activation == Activation::kRelu) {
    apply([](Floats sum) HWY_ATTR { return hn::Max(sum, hn::Zero(kFloats)); });
  } else if (activation == Activation::kTanh) {
    apply([](Floats sum) HWY_ATTR { return hn::Tanh(kFloats, sum); });
  } else {
    apply([](Floats sum) HWY_ATTR { return sum; });
  }
}

void differentiate_all(Activation activation, Rows<const float> gradients, Rows<float> activations,
                       BlockSize size) {
  const Index last = (size.columns - 1) / kFloatLanes * kFloatLanes;
  const auto is_own = hn::FirstN(kFloats, size.columns - last);
  const auto apply = [=](const auto& function) HWY_ATTR {
    for (Index row = 0; row < size.rows; ++row) {
      for (Index i = 0; i <= last; i += kFloatLanes) {
        float* const place = activations.data + row * activations.stride + i;
        const Floats value = hn::LoadU(kFloats, place);
        const Floats result =
            function(value, hn::Load(kFloats, gradients.data + row * gradients.stride + i));
        hn::StoreU(i < last ? result : hn::IfThenElse(is_own, result, value), kFloats, place);
      }
    }
  };
  if (activation == Activation::kRelu) {
    apply([](Floats value, Floats gradient)
              HWY_ATTR { return hn::IfThenElseZero(hn::Gt(value, hn::Zero(kFloats)), gradient); });
  } else {
    apply([](Floats value, Floats gradient) HWY_ATTR {
      return hn::Mul(gradient, hn::NegMulAdd(value, value, hn::Set(kFloats, 1)));
    });
  }
}

// With an example in each lane, no sum has to cross lanes.
void softmax_all(Rows<float> outputs, BlockSize size, AlignedVector<float>& scratch) {
  make_room(scratch, size.columns * kFloatLanes);
  const std::span turned(scratch.data(), size.columns * kFloatLanes);
  const auto each_class = [&](const auto& change) HWY_ATTR {
    for (std::size_t i = 0; i < turned.size(); i += kFloatLanes) {
      hn::Store(change(hn::Load(kFloats, &turned[i])), kFloats, &turned[i]);
    }
  };
  for (Index row = 0; row < size.rows; row += kFloatLanes) {
    const Index count = std::min(kFloatLanes, size.rows - row);
    transpose(outputs.from(row, 0), count, size.columns, {turned.data(), kFloatLanes});
    Floats most = hn::Load(kFloats, turned.data());
    Floats total = hn::Zero(kFloats);
    each_class([&](Floats logit) HWY_ATTR {
      most = hn::Max(most, logit);
      return logit;
    });
    each_class([&](Floats logit) HWY_ATTR {
      const Floats power = hn::Exp(kFloats, hn::Sub(logit, most));
      total = hn::Add(total, power);
      return power;
    });
    each_class([&](Floats power) HWY_ATTR { return hn::Div(power, total); });
    transpose({turned.data(), kFloatLanes}, size.columns, count, outputs.from(row, 0));
  }
}

void subtract_all(Rows<const float> targets, std::span<const std::int32_t> rows, float scale,
                  Rows<float> outputs) {
  for (const Index row : rows) {
    for (Index i = 0; i < targets.stride; i += kFloatLanes) {
      const Floats miss = hn::Sub(hn::Load(kFloats, outputs.data + i),
                                  hn::Load(kFloats, targets.data + row * targets.stride + i));
      hn::Store(hn::Mul(hn::Set(kFloats, scale), miss), kFloats, outputs.data + i);
    }
    outputs.data += outputs.stride;
  }
}

}  // namespace ddsweep::network::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ddsweep::network {

HWY_EXPORT(activate_all);
HWY_EXPORT(differentiate_all);
HWY_EXPORT(softmax_all);
HWY_EXPORT(subtract_all);

void activate(Activation activation, Rows<const float> sums, const float* bias, Rows<float> out,
              BlockSize size) {
  HWY_DYNAMIC_DISPATCH(activate_all)(activation, sums, bias, out, size);
}

void differentiate(Activation activation, Rows<const float> gradients, Rows<float> activations,
                   BlockSize size) {
  HWY_DYNAMIC_DISPATCH(differentiate_all)(activation, gradients, activations, size);
}

void softmax(Rows<float> outputs, BlockSize size, AlignedVector<float>& scratch) {
  HWY_DYNAMIC_DISPATCH(softmax_all)(outputs, size, scratch);
}

void subtract_targets(Rows<const float> targets, std::span<const std::int32_t> rows, float scale,
                      Rows<float> outputs) {
  HWY_DYNAMIC_DISPATCH(subtract_all)(targets, rows, scale, outputs);
}

}  // namespace ddsweep::network
#endif
