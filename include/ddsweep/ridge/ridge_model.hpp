#pragma once

#include <memory>

#include "ddsweep/data/dataset.hpp"
#include "ddsweep/model/model.hpp"

namespace ddsweep {

/// Ridge regression on fixed features. `job` and `data` must outlive the model.
std::unique_ptr<Model> make_ridge_model(const Job& job, const Dataset& data);

}  // namespace ddsweep
