#include "ddsweep/features/feature_map.hpp"

#include <map>

#include "features/maps.hpp"

namespace ddsweep {
namespace {

struct KnownMap {
  FeatureFactory factory;
  FeatureTraits traits;
};

std::map<std::string, KnownMap>& known_maps() {
  static std::map<std::string, KnownMap> maps{
      {"relu", {make_relu_map, {.reads_training_set = false, .suits_float = true}}},
      {"fourier", {make_fourier_map, {.reads_training_set = false, .suits_float = true}}},
      {"forest", {make_forest_map, {.projects = false, .reads_table = true}}},
      {"identity", {make_identity_map, {.reads_training_set = false, .projects = false}}}};
  return maps;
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

  [[nodiscard]] double float_variance(const RowSize& example, Index count) const override {
    return map_->float_variance(example, count);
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

void register_feature_map(const std::string& name, FeatureFactory factory, FeatureTraits traits) {
  known_maps()[name] = {std::move(factory), traits};
}

std::vector<std::string> feature_map_names() {
  std::vector<std::string> names;
  for (const auto& [name, map] : known_maps()) names.push_back(name);
  return names;
}

FeatureTraits feature_traits(const std::string& name) { return known_maps().at(name).traits; }

std::optional<Index> last_width(const FeatureSettings& settings, Shape shape) {
  if (settings.features != "identity") return std::nullopt;
  return shape.inputs + (settings.bias ? 1 : 0);
}

std::unique_ptr<FeatureMap> make_features(const FeatureRequest& request) {
  const FeatureFactory& factory = known_maps().at(request.settings.features).factory;
  if (!request.settings.bias) return factory(request);
  return std::make_unique<WithBias>(
      factory({request.settings, request.train, request.seed, request.count - 1}));
}

}  // namespace ddsweep
