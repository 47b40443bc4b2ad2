#pragma once

#include "ddsweep/model/model.hpp"

namespace ddsweep {

/// Logistic regression on fixed features, with a penalty on the squared norm.
std::shared_ptr<const Model> make_logistic_model();

}  // namespace ddsweep
