// Belkin, Hsu and Xu, "Two models of double descent for weak features". With n samples, the first k
// of d equal coefficients seen (their squares sum to k/d), and s the variance left unexplained:
//
//   k <= n - 2:  bias^2   = s
//                variance = s k / (n - k - 1)
//   k >= n + 2:  bias^2   = s + (k/d) (1 - n/k)^2
//                variance = (k/d) (n/k) (1 - n/k) + s n / (k - n - 1)
//
// and the variance is infinite between. Label noise adds to s in the variance alone.
#include <algorithm>
#include <cmath>

#include "analysis/derived.hpp"
#include "analysis/keys.hpp"

namespace ddsweep {

void add_exact_risk(Frame& frame) {
  constexpr double kNegligiblePenalty = 1e-6;
  const auto has_formula = [&](const Record& record) {
    const bool has_real_labels = frame.headers[record.origin].shape.outputs == 1;
    return has_real_labels && record.cell[kSpectrum] == 0.0 && record.cell[kSignal] == 0.0 &&
           record.resolved[paper::kPenalty].is_used() &&
           record.cell[paper::kFeatures].is("identity") && record.cell[paper::kBias].is("false");
  };
  const auto is_generated = [](const Header& header) { return header.values.contains(kDimension); };
  if (std::ranges::none_of(frame.headers, is_generated) ||
      std::ranges::none_of(frame.records, has_formula)) {
    return;
  }
  const Name risk("exact_mse");
  const Name bias("exact_bias_squared");
  const Name variance("exact_variance");
  frame.metrics.insert(frame.metrics.end(),
                       {{risk, "expected test loss, in theory", false, "theory", true},
                        {bias, "squared bias, in theory"},
                        {variance, "variance, in theory"}});
  for (Record& record : frame.records) {
    if (!has_formula(record) || record.number(paper::kRadius) > 0 ||
        paper::scaled_penalty(record.resolved) > kNegligiblePenalty) {
      continue;
    }
    const double n = record.number(kSamples);
    const double k = record.number(kWidth);
    const double seen = k / record.number(kDimension);
    const double unexplained = 1 - seen + record.number(kNoise) * record.number(kNoise);
    const double noise = unexplained + record.cell.label_noise() * record.cell.label_noise();
    const double lost = std::max(1 - n / k, 0.0);
    record.set(bias, unexplained + seen * lost * lost);
    record.set(variance,
               seen * lost * (1 - lost) +
                   (noise == 0 ? 0 : noise * std::min(n, k) / std::max(std::abs(n - k) - 1, 0.0)));
    record.set(risk, record.values[bias] + record.values[variance]);
  }
}

}  // namespace ddsweep
