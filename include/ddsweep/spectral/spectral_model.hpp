#pragma once

#include "ddsweep/model/model.hpp"

namespace ddsweep {

/// Gradient flow on the squared loss, stopped at `sweep.time`.
std::shared_ptr<const Model> make_flow_model();

/// Least squares within the `sweep.components` largest singular directions of the features.
std::shared_ptr<const Model> make_truncated_model();

}  // namespace ddsweep
