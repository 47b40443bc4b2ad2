// The keys and columns of the paper's two models, which its claims and theory are about.
#pragma once

#include "ddsweep/job/cell.hpp"

namespace ddsweep::paper {

inline const Name kPenalty("sweep.penalty");
inline const Name kRadius("sweep.radius");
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

}  // namespace ddsweep::paper
