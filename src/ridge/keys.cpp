#include "ridge/keys.hpp"

namespace ddsweep::linear::ridge {

std::vector<Parameter> own_parameters() {
  std::vector<Parameter> own = penalty_parameters("weight of the squared distance from the anchor");
  own.push_back(
      measure_flag(kMeasureDiagnostics,
                   "leave-one-out and GCV losses, degrees of freedom and extreme singular values"));
  own.push_back(measure_flag(kMeasureTheory,
                             "the test loss that theory predicts at radius 0, for relu or fourier "
                             "features, or identity features of gaussian data"));
  return with_shared_parameters(std::move(own), true);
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
  }
  if (job.is_on(kMeasureTheory) &&
      !std::ranges::all_of(job.list(kFeatures), [](Value one) { return one.is("identity"); })) {
    columns.push_back({kSamplePredictedMse,
                       "test loss that theory predicts for this seed's training sample", false,
                       "sample theory", true});
  }
  std::ranges::copy(solver_columns(job), std::back_inserter(columns));
  return columns;
}

}  // namespace ddsweep::linear::ridge
