// The keys and columns that linear fits have in common.
#pragma once

#include "ddsweep/features/feature_map.hpp"
#include "ddsweep/model/row.hpp"

namespace ddsweep::linear {

inline const Name kPenalty("sweep.penalty");
inline const Name kRadius("sweep.radius");
inline const Name kPenaltyScale("model.penalty_scale");
inline const Name kFeatures("model.features");
inline const Name kBandwidth("model.bandwidth");
inline const Name kLeaves("model.leaves");
inline const Name kBias("model.bias");
inline const Name kAnchor("model.anchor");
inline const Name kMeasureSolver("measure.solver");

inline const Name kSolver("solver");
inline const Name kPredictionBits("prediction_bits");

/// sweep.penalty, which weighs what `meaning` says, and its scale.
std::vector<Parameter> penalty_parameters(std::string meaning);
/// `own`, followed by the keys of the features, of the anchor if there is one, and measure.solver.
std::vector<Parameter> with_shared_parameters(std::vector<Parameter> own, bool has_anchor);
std::vector<Column> solver_columns(const Job& job);

inline bool scales_with_width(const Cell& cell) {
  return cell[kPenaltyScale].is("width") || cell[kPenaltyScale].is("both");
}
/// With its scale, but for the factor of an infinite width.
double penalty_of(const Cell& cell);
inline double radius_of(const Cell& cell) {
  return cell[kRadius].is_used() ? cell[kRadius].number() : 0;
}
FeatureSettings feature_settings(const Cell& cell);

/// What sets one kind of linear fit apart, for the code that they share.
struct Method {
  /// The penalty, or what restrains the fit in its place. It must rise as the cells of a width
  /// sort.
  double (*penalty_of)(const Cell&) = linear::penalty_of;
  bool is_softmax = false;
};

}  // namespace ddsweep::linear
