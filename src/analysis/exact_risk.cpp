// Belkin, Hsu and Xu, "Two models of double descent for weak features". With n samples, the first k
// of d equal coefficients seen (their squares sum to k/d), and s the variance left unexplained:
//
//   k <= n - 2:  bias^2   = s
//                variance = s k / (n - k - 1)
//   k >= n + 2:  bias^2   = s + (k/d) (1 - n/k)^2
//                variance = (k/d) (n/k) (1 - n/k) + s n / (k - n - 1)
//
// and the variance is infinite between. Label noise adds to s in the variance alone.
#include <cmath>

#include "analysis/derived.hpp"

namespace ddsweep {

void add_exact_risk(Frame& frame) {
  constexpr double kNegligiblePenalty = 1e-6;
  const Job& job = frame.header.job;
  if (job.data.source != "gaussian" || job.model.kind != ModelKind::kRidge ||
      job.model.features != "identity" || job.model.bias) {
    return;
  }
  const std::size_t risk = frame.add_metric({"exact_mse", "expected test loss, in theory"});
  const std::size_t bias = frame.add_metric({"exact_bias_squared", "squared bias, in theory"});
  const std::size_t variance = frame.add_metric({"exact_variance", "variance, in theory"});
  for (Record& record : frame.records) {
    if (record.cell.radius() > 0 || record.cell.penalty() > kNegligiblePenalty) continue;
    const double n = real(record.cell.samples());
    const double k = real(record.cell.width());
    const double seen = k / real(job.data.dimension);
    const double unexplained = 1 - seen + job.data.noise * job.data.noise;
    const double noise = unexplained + record.cell.label_noise() * record.cell.label_noise();
    const double lost = std::max(1 - n / k, 0.0);
    record.values[bias] = unexplained + seen * lost * lost;
    record.values[variance] =
        seen * lost * (1 - lost) +
        (noise == 0 ? 0 : noise * std::min(n, k) / std::max(std::abs(n - k) - 1, 0.0));
    record.values[risk] = record.values[bias] + record.values[variance];
  }
}

}  // namespace ddsweep
