// Feature j is the j-th principal component of the examples that seeds draw from.
#include "ddsweep/data/sample.hpp"
#include "ddsweep/linalg/gram.hpp"
#include "ddsweep/linalg/symmetric_eigen.hpp"
#include "features/maps.hpp"
#include "features/projection.hpp"

namespace ddsweep {
namespace {

struct Components {
  explicit Components(const Dataset& data) {
    constexpr Index kRows = 1024;
    const Examples pool = draw_examples(data, 0, data.pool_size());
    const Index inputs = pool.inputs.columns;
    const auto for_each_tile = [&](const auto& visit) {
      for (Index row = 0; row < pool.size(); row += kRows) {
        visit(to_matrix<double>(pool.slice(row, std::min(kRows, pool.size() - row)).inputs));
      }
    };
    Eigen::RowVectorXd mean = Eigen::RowVectorXd::Zero(inputs);
    for_each_tile([&](const Matrix& tile) { mean += tile.colwise().sum() / real(pool.size()); });
    Gram scatter(inputs);
    for_each_tile([&](const Matrix& tile) {
      const Matrix centred = tile.rowwise() - mean;
      scatter.add_outer_products(centred.transpose());
    });
    directions = SymmetricEigen(scatter.dense(inputs))
                     .from_basis(Columns::Identity(inputs, inputs))
                     .rowwise()
                     .reverse();
    // An eigenvector's sign is arbitrary, and an anchor would tell.
    for (auto direction : directions.colwise()) {
      if (direction.maxCoeff() < -direction.minCoeff()) direction *= -1;
    }
    centres = mean * directions;
  }

  Matrix directions;  // as columns
  Eigen::RowVectorXd centres;
};

class PcaMap final : public FeatureMap {
 public:
  explicit PcaMap(const SharedData& data) : components_(data.derived<Components>({}, data)) {}

  void fill(const Inputs& inputs, Corner corner, View out) const override {
    project<double, double>(inputs, corner.row,
                            components_.directions.middleCols(corner.column, out.cols()),
                            -std::numeric_limits<double>::infinity(), out);
    out.rowwise() -= components_.centres.segment(corner.column, out.cols());
  }

 private:
  const Components& components_;
};

}  // namespace

std::unique_ptr<FeatureMap> make_pca_map(const FeatureRequest& request) {
  return std::make_unique<PcaMap>(*request.data);
}

}  // namespace ddsweep
