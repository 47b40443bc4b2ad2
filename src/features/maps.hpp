// The maps that come with ddsweep.
#pragma once

#include "ddsweep/features/feature_map.hpp"

namespace ddsweep {

/// The base of a map that writes both precisions with one member template, `compute`.
template <typename Map>
class FeatureMapOf : public FeatureMap {
 public:
  void fill(const Inputs& inputs, Corner corner, View out) const final {
    static_cast<const Map&>(*this).template compute<double>(inputs, corner, out);
  }
  void fill_float(const Inputs& inputs, Corner corner, ViewOf<float> out) const final {
    static_cast<const Map&>(*this).template compute<float>(inputs, corner, out);
  }
};

/// Puts a constant column before the map's own.
std::unique_ptr<FeatureMap> with_bias(std::unique_ptr<FeatureMap> map);

std::unique_ptr<FeatureMap> make_unit_map(const FeatureRequest& request);
std::unique_ptr<FeatureMap> make_pca_map(const FeatureRequest& request);
std::unique_ptr<FeatureMap> make_legendre_map(const FeatureRequest& request);
std::unique_ptr<FeatureMap> make_fourier_map(const FeatureRequest& request);
std::unique_ptr<FeatureMap> make_forest_map(const FeatureRequest& request);
std::unique_ptr<FeatureMap> make_identity_map(const FeatureRequest& request);

}  // namespace ddsweep
