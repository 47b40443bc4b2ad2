#pragma once

#include "ddsweep/model/model.hpp"

namespace ddsweep {

/// Networks with one ReLU hidden layer, trained by SGD.
std::shared_ptr<const Model> make_network_model();

}  // namespace ddsweep
