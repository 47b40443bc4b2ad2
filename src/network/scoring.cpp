#include "network/scoring.hpp"

#include <algorithm>
#include <cmath>

#include "ddsweep/model/softmax.hpp"

namespace ddsweep::network {

FloatExamples::FloatExamples(const Examples& examples, const Standardiser& target_scale,
                             bool sparse)
    : inputs(examples.inputs, sparse),
      truth(examples.targets),
      scale(target_scale),
      stride(round_up(truth.outputs, simd_lanes<float>())),
      targets(examples.size() * stride) {
  for (Index row = 0; row < examples.size(); ++row) {
    for (Index k = 0; k < truth.outputs; ++k) {
      targets[row * stride + k] =
          static_cast<float>((truth.at(row, k) - scale.centre(k)) * scale.factor(k));
    }
  }
}

void Errors::add(const FloatExamples& set, RowRange rows, Rows<const float> outputs, Loss loss,
                 Index kept) {
  std::vector<double> output(set.truth.outputs);
  for (Index row = rows.first; row < rows.first + rows.count; ++row) {
    std::copy_n(outputs.from(row - rows.first, 0).data, output.size(), output.begin());
    if (set.truth.are_classes() && is_misclassified(output, set.truth.labels[row])) ++error;
    if (loss == Loss::kCrossEntropy) {
      cross_entropy += to_probabilities(output, set.truth.labels[row]);
    }
    for (Index k = 0; k < set.truth.outputs; ++k) {
      const double miss = output[k] - set.targets[row * set.stride + k];
      const double factor = set.scale.factor(k);
      trained_loss += miss * miss;
      mse += miss * miss / (factor * factor);
      if (row < kept) {
        predictions.push_back(static_cast<float>(output[k] / factor + set.scale.centre(k)));
      }
    }
  }
}

void Errors::finish(const FloatExamples& set, Loss loss) {
  for (double* sum : {&mse, &cross_entropy, &trained_loss, &error}) *sum /= real(set.size());
  if (!set.truth.are_classes()) error = kNotMeasured;
  if (loss == Loss::kCrossEntropy) {
    trained_loss = cross_entropy;
  } else {
    cross_entropy = kNotMeasured;
  }
}

}  // namespace ddsweep::network
