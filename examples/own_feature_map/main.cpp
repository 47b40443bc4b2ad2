// ddsweep with one more feature map: `own_sweep run job.ini --model.features=products`.
#include <memory>

#include "ddsweep/app/app.hpp"
#include "ddsweep/core/random.hpp"
#include "ddsweep/features/feature_map.hpp"

namespace {

using namespace ddsweep;

/// Each feature is the product of two random inputs.
class Products final : public FeatureMap {
 public:
  explicit Products(Index seed) : seed_(seed) {}

  void fill(const Inputs& inputs, Corner corner, View out) const override {
    const auto examples = inputs.dense<double>().middleRows(corner.row, out.rows());
    for (Index j = 0; j < out.cols(); ++j) {
      // Keyed by the feature's number, so that it is the same at every width.
      Random random(seed_, Purpose::kFeature, corner.column + j);
      const Index first = random.below(examples.cols());
      out.col(j) = examples.col(first).cwiseProduct(examples.col(random.below(examples.cols())));
    }
  }

 private:
  Index seed_;
};

}  // namespace

int main(int argc, char** argv) {
  register_feature_map("products", [](const FeatureRequest& request) {
    return std::make_unique<Products>(request.seed);
  });
  return run_ddsweep(argc, argv);
}
