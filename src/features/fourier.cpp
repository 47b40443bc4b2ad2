// Features 2j and 2j + 1 are cos and sin of v_j . x, with v_j ~ N(0, I / bandwidth^2).
#include <limits>

#include "features/maps.hpp"
#include "features/projection.hpp"
#include "features/waves.hpp"

namespace ddsweep {
namespace {

class FourierMap final : public FeatureMapOf<FourierMap> {
 public:
  explicit FourierMap(const FeatureRequest& request)
      : projection_(request.train.table().columns, request.seed, ceil_div(request.count, 2),
                    [&](double /*norm*/) { return 1 / request.settings.bandwidth; }) {}

  template <typename T>
  void compute(const Inputs& inputs, Corner corner, ViewOf<T> out) const {
    const Index first = corner.column / 2;
    const Index count = ceil_div(corner.column + out.cols(), 2) - first;
    auto angles = out.leftCols(count);  // never more of them than of features
    projection_.apply<T>(inputs, {corner.row, first}, -std::numeric_limits<T>::infinity(), angles);
    parallel_rows(out.rows(), out.cols(), [&](Index first_row, Index rows) {
      std::vector<T> waves(2 * count);
      for (Index row = first_row; row < first_row + rows; ++row) {
        cosines_and_sines(angles.row(row).data(), count, waves.data());
        std::copy_n(&waves[corner.column % 2], out.cols(), out.row(row).data());
      }
    });
  }

  [[nodiscard]] double float_variance(const RowSize& example, Index count) const override {
    constexpr double kOfSine = 50;  // Highway's are good to three units in the last place
    return projection_.float_variance(example, ceil_div(count, 2)) + kOfSine;
  }

 private:
  Projection projection_;
};

}  // namespace

std::unique_ptr<FeatureMap> make_fourier_map(const FeatureRequest& request) {
  return std::make_unique<FourierMap>(request);
}

}  // namespace ddsweep
