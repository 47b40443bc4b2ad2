// Ridge's own keys and columns.
#pragma once

#include "ddsweep/features/feature_map.hpp"
#include "ddsweep/model/row.hpp"

namespace ddsweep::ridge {

inline const Name kPenalty("sweep.penalty");
inline const Name kRadius("sweep.radius");
inline const Name kFeatures("model.features");
inline const Name kBandwidth("model.bandwidth");
inline const Name kLeaves("model.leaves");
inline const Name kBias("model.bias");
inline const Name kAnchor("model.anchor");
inline const Name kMeasureDiagnostics("measure.diagnostics");
inline const Name kMeasureTheory("measure.theory");
inline const Name kMeasureSolver("measure.solver");

inline const Name kLooMse("loo_mse");
inline const Name kGcvMse("gcv_mse");
inline const Name kDegreesOfFreedom("degrees_of_freedom");
inline const Name kMinSingularValue("min_singular_value");
inline const Name kMaxSingularValue("max_singular_value");
inline const Name kPredictedMse("predicted_mse");
inline const Name kSamplePredictedMse("sample_predicted_mse");
inline const Name kSolver("solver");
inline const Name kPredictionBits("prediction_bits");

std::vector<Parameter> own_parameters();
std::vector<Column> own_columns(const Job& job);

inline double penalty_of(const Cell& cell) { return cell[kPenalty].number(); }
inline double radius_of(const Cell& cell) { return cell[kRadius].number(); }
FeatureSettings feature_settings(const Cell& cell);

}  // namespace ddsweep::ridge
