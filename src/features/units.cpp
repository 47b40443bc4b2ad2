// Feature j is a function of v_j . x, with v_j uniform on the unit sphere.
#include <cmath>

#include "features/maps.hpp"
#include "features/projection.hpp"

namespace ddsweep {
namespace {

class UnitMap final : public FeatureMapOf<UnitMap> {
 public:
  explicit UnitMap(const FeatureRequest& request)
      : function_(request.settings.features),
        projection_(request.train.table().columns, request.seed, request.count,
                    [](double norm) { return 1 / norm; }) {}

  template <typename T>
  void compute(const Inputs& inputs, Corner corner, ViewOf<T> out) const {
    projection_.apply<T>(inputs, corner,
                         function_ == "relu" ? 0 : -std::numeric_limits<T>::infinity(), out);
    const auto apply = [&](auto function) {
      parallel_rows(out.rows(), out.cols(), [&](Index row, Index rows) {
        out.middleRows(row, rows) = out.middleRows(row, rows).unaryExpr(function);
      });
    };
    if (function_ == "tanh") apply([](T product) { return std::tanh(product); });
    if (function_ == "erf") apply([](T product) { return std::erf(product); });
  }

  [[nodiscard]] double float_variance(const RowSize& example, Index count) const override {
    return projection_.float_variance(example, count);
  }

 private:
  std::string function_;
  Projection projection_;
};

}  // namespace

std::unique_ptr<FeatureMap> make_unit_map(const FeatureRequest& request) {
  return std::make_unique<UnitMap>(request);
}

}  // namespace ddsweep
