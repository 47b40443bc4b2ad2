// Ridge's own keys and columns.
#pragma once

#include "ddsweep/linear/keys.hpp"

namespace ddsweep::linear::ridge {

inline const Name kMeasureDiagnostics("measure.diagnostics");
inline const Name kMeasureTheory("measure.theory");

inline const Name kLooMse("loo_mse");
inline const Name kGcvMse("gcv_mse");
inline const Name kDegreesOfFreedom("degrees_of_freedom");
inline const Name kMinSingularValue("min_singular_value");
inline const Name kMaxSingularValue("max_singular_value");
inline const Name kPredictedMse("predicted_mse");
inline const Name kSamplePredictedMse("sample_predicted_mse");

std::vector<Parameter> own_parameters();
std::vector<Column> own_columns(const Job& job);

}  // namespace ddsweep::linear::ridge
