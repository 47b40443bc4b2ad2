#include "ridge/keys.hpp"

namespace ddsweep::ridge {

std::vector<Parameter> own_parameters() {
  using enum Parameter::Type;
  // The conditions leave a map that a program has added free to use either setting.
  return {
      {.key = kPenalty,
       .meaning = "weight of the squared distance from the anchor",
       .fallback = "1e-8",
       .label = "penalty λ"},
      {.key = kRadius,
       .meaning = "norm of the anchor, the point that the penalty pulls towards",
       .fallback = "0",
       .label = "radius R"},
      {.key = kFeatures,
       .meaning = "the feature map: " + join(feature_map_names()),
       .type = kWord,
       .fallback = "relu",
       .words = feature_map_names()},
      {.key = kBandwidth,
       .meaning = "the length scale of fourier features",
       .fallback = "5",
       .least = 1e-30,
       .most = 1e30,
       .used_if = {{kFeatures, {"relu", "forest", "identity"}, true}}},
      {.key = kLeaves,
       .meaning = "the leaves of each tree of forest features",
       .type = kWhole,
       .fallback = "100",
       .least = 2,
       .most = 1e9,
       .used_if = {{kFeatures, {"relu", "fourier", "identity"}, true}}},
      {kBias, "make the first column constant", kFlag, "true"},
      {.key = kAnchor,
       .meaning = "the anchor's direction: gaussian (random) or constant (equal entries)",
       .type = kWord,
       .fallback = "gaussian",
       .words = {"gaussian", "constant"}},
      measure_flag(kMeasureDiagnostics,
                   "leave-one-out and GCV losses, degrees of freedom and extreme singular values"),
      measure_flag(kMeasureTheory,
                   "the test loss that theory predicts for relu or fourier features at radius 0"),
      measure_flag(kMeasureSolver,
                   "the solver that served each cell, and the precision of its test predictions")};
}

std::vector<Column> own_columns(const Job& job) {
  std::vector<Column> columns;
  if (job.is_on(kMeasureDiagnostics)) {
    columns = {{kLooMse, "exact leave-one-out loss", false, "leave-one-out loss", true},
               {kGcvMse, "generalised cross-validation loss", false, "GCV loss"},
               {kDegreesOfFreedom, "trace of the hat matrix"},
               {kMinSingularValue, "of the training features"},
               {kMaxSingularValue, "of the training features"}};
  }
  if (job.is_on(kMeasureTheory)) {
    columns.push_back({kPredictedMse,
                       "test loss that theory predicts from the spectrum of the data's kernel",
                       false, "spectrum theory", true});
    columns.push_back({kSamplePredictedMse,
                       "test loss that theory predicts for this seed's training sample", false,
                       "sample theory", true});
  }
  if (job.is_on(kMeasureSolver)) {
    columns.push_back(
        {kSolver,
         "1 primal, 2 incremental primal, 3 dual, 4 Woodbury, 5 Lanczos, 6 incremental dual, 7 SVD",
         true});
    columns.push_back({kPredictionBits, "the precision of the test predictions", true});
  }
  return columns;
}

FeatureSettings feature_settings(const Cell& cell) {
  FeatureSettings settings{cell[kFeatures].text(), cell[kBias].is("true")};
  if (cell[kBandwidth].is_used()) settings.bandwidth = cell[kBandwidth].number();
  if (cell[kLeaves].is_used()) settings.leaves = cell[kLeaves].whole();
  return settings;
}

}  // namespace ddsweep::ridge
