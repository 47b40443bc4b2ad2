// The keys and columns of the paper's two models, which its claims and theory are about.
#pragma once

#include "ddsweep/job/cell.hpp"

namespace ddsweep::paper {

inline const Name kPenalty("sweep.penalty");
inline const Name kRadius("sweep.radius");
inline const Name kPenaltyScale("model.penalty_scale");
inline const Name kTime("sweep.time");
inline const Name kComponents("sweep.components");
inline const Name kFeatures("model.features");
inline const Name kBias("model.bias");
inline const Name kSwitchPoint("sweep.switch_point");
inline const Name kPatience("network.patience");
inline const Name kInitScale("network.init_scale");
inline const Name kGrowthScale("network.growth_scale");
inline const Name kScratchEpochs("network.scratch_epochs");

inline const Name kLooMse("loo_mse");

/// Up to this, a penalty leaves the peak as it is.
inline constexpr double kSmallPenalty = 1e-3;

/// What multiplies the squared norm. NaN for a model that has no penalty.
inline double scaled_penalty(const Cell& cell) {
  const Value scale = cell[kPenaltyScale];
  return cell[kPenalty].number() *
         (scale.is("width") || scale.is("both") ? cell[kWidth].number() : 1) *
         (scale.is("samples") || scale.is("both") ? cell[kSamples].number() : 1);
}

}  // namespace ddsweep::paper
