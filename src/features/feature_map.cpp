#include "ddsweep/features/feature_map.hpp"

#include <map>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "features/maps.hpp"

namespace ddsweep {
namespace {

std::map<std::string, FeatureFactory>& feature_factories() {
  static std::map<std::string, FeatureFactory> factories{{"relu", make_relu_map},
                                                         {"fourier", make_fourier_map},
                                                         {"forest", make_forest_map},
                                                         {"identity", make_identity_map}};
  return factories;
}

class WithBias final : public FeatureMapOf<WithBias> {
 public:
  explicit WithBias(std::unique_ptr<FeatureMap> map) : map_(std::move(map)) {}

  template <typename T>
  void compute(const Inputs& inputs, Corner corner, ViewOf<T> out) const {
    const Index bias = corner.column == 0 ? 1 : 0;
    out.leftCols(bias).setOnes();
    if (out.cols() == bias) return;
    fill_block<T>(*map_, inputs, {corner.row, corner.column + bias - 1},
                  out.rightCols(out.cols() - bias));
  }

 private:
  std::unique_ptr<FeatureMap> map_;
};

}  // namespace

void FeatureMap::fill_float(const Inputs& inputs, Corner corner, ViewOf<float> out) const {
  Matrix exact(out.rows(), out.cols());
  fill(inputs, corner, exact);
  out = exact.cast<float>();
}

void register_feature_map(const std::string& name, FeatureFactory factory) {
  feature_factories()[name] = std::move(factory);
}

void check_feature_map(const Job& job, Shape shape) {
  const Index most = shape.inputs + (job.model.bias ? 1 : 0);
  if (job.model.features == "identity" && job.sweep[Axis::kWidth].back() > real(most)) {
    refuse("sweep.width reaches {}, but identity features of this data end at width {}",
           job.sweep[Axis::kWidth].back(), most);
  }
  if (feature_factories().contains(job.model.features)) return;
  std::vector<std::string> names;
  for (const auto& [name, factory] : feature_factories()) names.push_back(name);
  refuse("model.features: '{}' is not one of: {}", job.model.features, join(names));
}

std::unique_ptr<FeatureMap> make_features(const FeatureRequest& request) {
  const FeatureFactory& factory = feature_factories().at(request.settings.features);
  if (!request.settings.bias) return factory(request);
  return std::make_unique<WithBias>(
      factory({request.settings, request.train, request.seed, request.count - 1}));
}

}  // namespace ddsweep
