#include "ddsweep/model/row.hpp"

#include <algorithm>
#include <cmath>

namespace ddsweep {

std::vector<Column> common_columns() {
  return {{"parameters", "trained numbers", true},
          {"train_mse", "training loss: squared error summed over outputs"},
          {"test_mse", "test loss: squared error summed over outputs"},
          {"train_error", "share of training examples misclassified"},
          {"test_error", "share of test examples misclassified"},
          {"weight_norm", "Euclidean norm of all weights"},
          {"seconds", "this cell's share of the time of its task", false, "s"}};
}

void Row::set_failed(Status failure, std::string why) {
  status = failure;
  reason = std::move(why);
  history.clear();
  predictions.clear();
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i != kParameters && i != kSeconds) values[i] = kNotMeasured;
  }
}

void Row::require_finite(std::string_view why) {
  if (std::isfinite(values[kTrainMse] + values[kTestMse] + values[kWeightNorm])) return;
  set_failed(Status::kNotFinite, std::string(why));
}

}  // namespace ddsweep
