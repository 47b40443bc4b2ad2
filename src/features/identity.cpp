// Feature j is input j: for embeddings that users have made themselves.
#include "features/maps.hpp"

namespace ddsweep {
namespace {

class IdentityMap final : public FeatureMap {
 public:
  void fill(const Inputs& inputs, Corner corner, View out) const override {
    const Matrix& all = inputs.dense<double>();
    parallel_rows(out.rows(), out.cols(), [&](Index row, Index rows) {
      out.middleRows(row, rows) = all.block(corner.row + row, corner.column, rows, out.cols());
    });
  }
};

}  // namespace

std::unique_ptr<FeatureMap> make_identity_map(const FeatureRequest& /*request*/) {
  return std::make_unique<IdentityMap>();
}

}  // namespace ddsweep
