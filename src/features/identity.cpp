// Feature j is input j: for embeddings that users have made themselves.
#include "features/maps.hpp"

namespace ddsweep {
namespace {

class IdentityMap final : public FeatureMapOf<IdentityMap> {
 public:
  template <typename T>
  void compute(const Inputs& inputs, Corner corner, ViewOf<T> out) const {
    out = inputs.dense<T>().block(corner.row, corner.column, out.rows(), out.cols());
  }
};

}  // namespace

std::unique_ptr<FeatureMap> make_identity_map(const FeatureRequest& /*request*/) {
  return std::make_unique<IdentityMap>();
}

}  // namespace ddsweep
