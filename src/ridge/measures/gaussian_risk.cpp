#include "ridge/measures/gaussian_risk.hpp"

#include <numeric>

#include "ridge/measures/theory.hpp"

namespace ddsweep::linear::ridge {

double gaussian_risk(const Generator& generator, const Cell& cell) {
  const Index used = cell.width() - (feature_settings(cell).bias ? 1 : 0);
  Eigen::ArrayXd variances = Eigen::ArrayXd::Ones(cell.width());
  Eigen::ArrayXd shares = Eigen::ArrayXd::Zero(cell.width());
  std::copy_n(generator.variances().begin(), used, variances.begin());
  const std::vector<double> all_shares = generator.signal_shares();
  std::copy_n(all_shares.begin(), used, shares.begin());
  const double rest = std::accumulate(all_shares.begin() + used, all_shares.end(),
                                      generator.noise * generator.noise);

  const double samples = real(cell.samples());
  const double penalty = penalty_of(cell);
  const double ridge = penalty == 0 && cell.width() <= cell.samples()
                           ? 0
                           : effective_ridge(variances, penalty, [&](double own, double learnt) {
                               return learnt < samples && own * (samples - learnt) >= penalty;
                             });
  const Eigen::ArrayXd learnt = variances / (variances + ridge);
  const double overlap = learnt.square().sum() / samples;
  // Label noise is in the training targets alone.
  return (((1 - learnt).square() * shares).sum() + rest +
          overlap * std::pow(cell.label_noise(), 2)) /
         (1 - overlap);
}

}  // namespace ddsweep::linear::ridge
