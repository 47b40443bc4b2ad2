// Feature j is input j: for embeddings that users have made themselves.
#include "features/maps.hpp"

namespace ddsweep {
namespace {

class IdentityMap final : public FeatureMap {
 public:
  void fill(const Inputs& inputs, Corner corner, View out) const override {
    out = inputs.dense<double>().block(corner.row, corner.column, out.rows(), out.cols());
  }
};

}  // namespace

std::unique_ptr<FeatureMap> make_identity_map(const FeatureRequest& /*request*/) {
  return std::make_unique<IdentityMap>();
}

}  // namespace ddsweep
