// Feature j is max(0, v_j . x), with v_j uniform on the unit sphere.
#include "features/maps.hpp"
#include "features/projection.hpp"

namespace ddsweep {
namespace {

class ReluMap final : public FeatureMapOf<ReluMap> {
 public:
  explicit ReluMap(const FeatureRequest& request)
      : projection_(request.train.table().columns, request.seed, request.count,
                    [](double norm) { return 1 / norm; }) {}

  template <typename T>
  void compute(const Inputs& inputs, Corner corner, ViewOf<T> out) const {
    projection_.apply<T>(inputs, corner, 0, out);
  }

  [[nodiscard]] double float_variance(const RowSize& example, Index count) const override {
    return projection_.float_variance(example, count);
  }

 private:
  Projection projection_;
};

}  // namespace

std::unique_ptr<FeatureMap> make_relu_map(const FeatureRequest& request) {
  return std::make_unique<ReluMap>(request);
}

}  // namespace ddsweep
