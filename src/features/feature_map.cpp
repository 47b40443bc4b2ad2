#include "ddsweep/features/feature_map.hpp"

#include <map>

#include "ddsweep/core/error.hpp"
#include "features/maps.hpp"

namespace ddsweep {
namespace {

struct KnownMap {
  FeatureFactory factory;
  FeatureTraits traits;
};

std::map<std::string, KnownMap>& known_maps() {
  static std::map<std::string, KnownMap> maps{
      {"relu", {make_unit_map, {.reads_training_set = false, .suits_float = true}}},
      {"linear", {make_unit_map, {.reads_training_set = false}}},
      {"tanh", {make_unit_map, {.reads_training_set = false}}},
      {"erf", {make_unit_map, {.reads_training_set = false}}},
      {"pca", {make_pca_map, {.reads_training_set = false}}},
      {"legendre", {make_legendre_map, {.reads_training_set = false, .projects = false}}},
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
    if (out.cols() > bias) {
      fill_block<T>(*map_, inputs, {corner.row, corner.column + bias - 1},
                    out.rightCols(out.cols() - bias));
    }
    // Last, or one thread would be the first to touch every page of a new matrix.
    out.leftCols(bias).setOnes();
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
  if (settings.features != "identity" && settings.features != "pca") return std::nullopt;
  return shape.inputs + (settings.bias ? 1 : 0);
}

void check_features(const FeatureSettings& settings, Shape shape, const Dataset& data) {
  constexpr Index kMostPcaInputs = 10'000;
  if (settings.features == "legendre" && shape.inputs != 1) {
    refuse(
        "legendre features are polynomials of one input, and this data has {}; drop the others "
        "with data.ignore",
        shape.inputs);
  }
  if (settings.features == "pca" && data.generator) {
    refuse(
        "the principal components of gaussian data are its inputs, largest first; use identity "
        "features");
  }
  if (settings.features == "pca" && shape.inputs > kMostPcaInputs) {
    refuse("pca features take at most {}, and this data has {}", counted(kMostPcaInputs, "input"),
           shape.inputs);
  }
}

std::unique_ptr<FeatureMap> with_bias(std::unique_ptr<FeatureMap> map) {
  return std::make_unique<WithBias>(std::move(map));
}

std::unique_ptr<FeatureMap> make_features(const FeatureRequest& request) {
  const FeatureFactory& factory = known_maps().at(request.settings.features).factory;
  if (!request.settings.bias) return factory(request);
  return with_bias(
      factory({request.settings, request.train, request.seed, request.count - 1, request.data}));
}

}  // namespace ddsweep
