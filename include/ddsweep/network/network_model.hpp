#pragma once

#include <memory>

#include "ddsweep/data/dataset.hpp"
#include "ddsweep/model/model.hpp"

namespace ddsweep {

/// Networks with one ReLU hidden layer, trained by SGD. `job` and `data` must outlive the model.
std::unique_ptr<Model> make_network_model(const Job& job, const Dataset& data);

}  // namespace ddsweep
