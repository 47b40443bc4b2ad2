#include "ddsweep/linear/keys.hpp"

namespace ddsweep::linear {
namespace {

// This leaves a map that a program has added free to use any setting.
Condition only_with(const std::string& map) {
  std::vector<std::string> others{"relu", "fourier", "forest", "identity", "tanh",
                                  "erf",  "linear",  "pca",    "legendre"};
  std::erase(others, map);
  return {kFeatures, others, true};
}

}  // namespace

std::vector<Parameter> penalty_parameters(std::string meaning) {
  return {{.key = kPenalty,
           .meaning = std::move(meaning),
           .fallback = "1e-8",
           .label = "penalty λ",
           .other_names = {"lambda", "alpha", "regularization"}},
          {.key = kPenaltyScale,
           .meaning = "what the penalty is multiplied by: none, width, samples or both",
           .type = Parameter::Type::kWord,
           .fallback = "none",
           .words = {"none", "width", "samples", "both"}}};
}

std::vector<Parameter> with_shared_parameters(std::vector<Parameter> own, bool has_anchor) {
  using enum Parameter::Type;
  own.insert(own.end(),
             {{.key = kRadius,
               .meaning = "norm of the anchor, the point that the fit is held near",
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
               .used_if = {only_with("fourier")}},
              {.key = kLeaves,
               .meaning = "the leaves of each tree of forest features",
               .type = kWhole,
               .fallback = "100",
               .least = 2,
               .most = 1e9,
               .used_if = {only_with("forest")}},
              {kBias, "make the first column constant", kFlag, "true"},
              {.key = kAnchor,
               .meaning = "the anchor's direction: gaussian (random) or constant (equal entries)",
               .type = kWord,
               .fallback = "gaussian",
               .words = {"gaussian", "constant"}},
              measure_flag(
                  kMeasureSolver,
                  "the solver that served each cell, and the precision of its test predictions")});
  std::erase_if(own, [&](const Parameter& one) {
    return !has_anchor && (one.key == kRadius || one.key == kAnchor);
  });
  return own;
}

std::vector<Column> solver_columns(const Job& job) {
  if (!job.is_on(kMeasureSolver)) return {};
  return {{kSolver,
           "1 primal, 2 incremental primal, 3 dual, 4 Woodbury, 5 Lanczos, 6 incremental dual, 7 "
           "SVD, 8 eigendecomposition, 9 Newton, 10 QR",
           true},
          {kPredictionBits, "the precision of the test predictions", true}};
}

double penalty_of(const Cell& cell) {
  const Value scale = cell[kPenaltyScale];
  const double penalty = cell[kPenalty].number();
  if (scale.is("none")) return penalty;
  const double by_samples = scale.is("width") ? penalty : penalty * real(cell.samples());
  return scale.is("samples") || cell.is_infinite() ? by_samples : by_samples * real(cell.width());
}

FeatureSettings feature_settings(const Cell& cell) {
  FeatureSettings settings{cell[kFeatures].text(), cell[kBias].is("true")};
  if (cell[kBandwidth].is_used()) settings.bandwidth = cell[kBandwidth].number();
  if (cell[kLeaves].is_used()) settings.leaves = cell[kLeaves].whole();
  return settings;
}

}  // namespace ddsweep::linear
