// Feature j is the Legendre polynomial of degree j + 1 of the only input. The bias is degree 0.
#include <utility>

#include "features/maps.hpp"

namespace ddsweep {
namespace {

class LegendreMap final : public FeatureMap {
 public:
  void fill(const Inputs& inputs, Corner corner, View out) const override {
    const Eigen::ArrayXd x = inputs.dense<double>().col(0).segment(corner.row, out.rows());
    Eigen::ArrayXd before = Eigen::ArrayXd::Ones(x.size());
    Eigen::ArrayXd value = x;
    for (Index j = 0; j < corner.column + out.cols(); ++j) {
      if (j >= corner.column) out.col(j - corner.column) = value;
      before = (real(2 * j + 3) * x * value - real(j + 1) * before) / real(j + 2);
      before.swap(value);
    }
  }
};

}  // namespace

std::unique_ptr<FeatureMap> make_legendre_map(const FeatureRequest& /*request*/) {
  return std::make_unique<LegendreMap>();
}

}  // namespace ddsweep
