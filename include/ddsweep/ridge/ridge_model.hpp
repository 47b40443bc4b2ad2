#pragma once

#include "ddsweep/model/model.hpp"

namespace ddsweep {

/// Ridge regression on fixed features.
std::shared_ptr<const Model> make_ridge_model();

}  // namespace ddsweep
