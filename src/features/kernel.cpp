#include "ddsweep/features/kernel.hpp"

#include <numbers>

#include "ddsweep/linalg/wide_product.hpp"
#include "features/maps.hpp"
#include "features/projection.hpp"

namespace ddsweep {
namespace {

class KernelMap final : public FeatureMap {
 public:
  KernelMap(FeatureSettings settings, const Inputs& train)
      : settings_(std::move(settings)),
        examples_(copy_of(to_matrix<double>(train.table()).transpose())),
        squares_(train.squared_norms()) {}

  void fill(const Inputs& inputs, Corner corner, View out) const override {
    project<double, double>(inputs, corner.row, examples_.middleCols(corner.column, out.cols()),
                            -std::numeric_limits<double>::infinity(), out);
    const Eigen::VectorXd& squares = inputs.squared_norms();
    parallel_rows(out.rows(), out.cols(), [&](Index first, Index count) {
      for (Index row = first; row < first + count; ++row) {
        apply_kernel(settings_, examples_.rows(), squares[corner.row + row],
                     std::span(&squares_[corner.column], out.cols()),
                     std::span(out.row(row).data(), out.cols()));
      }
    });
  }

 private:
  FeatureSettings settings_;
  Matrix examples_;  // as columns
  const Eigen::VectorXd& squares_;
};

}  // namespace

void apply_kernel(const FeatureSettings& settings, Index inputs, double square,
                  std::span<const double> other_squares, std::span<double> products) {
  Eigen::Map<Eigen::ArrayXd> values(products.data(), std::ssize(products));
  const Eigen::Map<const Eigen::ArrayXd> others(other_squares.data(), values.size());
  if (settings.features == "linear") {
    values /= real(inputs);
  } else if (settings.features == "fourier") {
    values = ((values - (square + others) / 2) * std::pow(settings.bandwidth, -2)).exp() / 2;
  } else {
    for (Index i = 0; i < values.size(); ++i) {
      const double norms = std::sqrt(square * others[i]);
      const double cosine = norms > 0 ? std::clamp(values[i] / norms, -1.0, 1.0) : 0;
      values[i] = norms * (std::sqrt((1 - cosine) * (1 + cosine)) + std::acos(-cosine) * cosine) /
                  (2 * std::numbers::pi * real(inputs));
    }
  }
}

std::unique_ptr<FeatureMap> make_kernel_features(const FeatureSettings& settings,
                                                 const Inputs& train) {
  auto map = std::make_unique<KernelMap>(settings, train);
  return settings.bias ? with_bias(std::move(map)) : std::move(map);
}

}  // namespace ddsweep
