#include "ddsweep/features/feature_map.hpp"
#include "support.hpp"

namespace ddsweep {
namespace {

Matrix features_of(const FeatureSettings& settings, const Inputs& inputs, Index count) {
  Matrix all(inputs.rows(), count);
  make_features({settings, inputs, 3, count})->fill(inputs, {}, all);
  return all;
}

class FeaturesOfEachMap : public testing::TestWithParam<const char*> {};

TEST_P(FeaturesOfEachMap, AreTheSameInAnyBlockKernelAndPrecision) {
  const FeatureSettings settings{.features = GetParam(), .leaves = 9};
  const Examples examples = random_images(150, 211, 3, 0.2, 1);
  const Matrix plain = features_of(settings, Inputs(examples.inputs, false), 150);
  EXPECT_EQ(plain.col(0), Eigen::VectorXd::Ones(150));
  on_every_simd_target([&] {
    const Inputs sparse(examples.inputs, true);
    const auto narrower = make_features({settings, sparse, 3, 101});
    for (const Index column : {0, 1, 2, 34}) {
      Matrix block(30, 67);
      MatrixOf<float> rounded(30, 67);
      narrower->fill(sparse, {110, column}, block);  // across two chunks
      narrower->fill_float(sparse, {110, column}, rounded);
      EXPECT_LT((block - plain.block(110, column, 30, 67)).cwiseAbs().maxCoeff(), 1e-13);
      EXPECT_LT((block - rounded.cast<double>()).cwiseAbs().maxCoeff(), 1e-5);
    }
  });
}

INSTANTIATE_TEST_SUITE_P(All, FeaturesOfEachMap,
                         testing::Values("relu", "fourier", "forest", "identity"));

TEST(FeaturesRelu, DirectionsAreOfUnitLength) {
  const Table axes{4, 2, {}, {1, 0, -1, 0, 0, 1, 0, -1}};
  const Matrix features = features_of({.bias = false}, Inputs(axes, false), 50);
  EXPECT_LT((features.colwise().norm().array() - 1).abs().maxCoeff(), 1e-7);
}

TEST(FeaturesFourier, AverageToTheGaussianKernel) {
  const Table points{3, 2, {}, {0, 0, 3, 0, 1e6, 0}};
  const Matrix features = features_of({.features = "fourier", .bias = false, .bandwidth = 2},
                                      Inputs(points, false), 40'000);
  EXPECT_LT((features.row(0).head(4) - Eigen::RowVector4d(1, 0, 1, 0)).norm(), 1e-15);
  EXPECT_NEAR(features.row(0).dot(features.row(1)) / 20'000, std::exp(-9.0 / 8), 0.02);
  EXPECT_NEAR(features.row(2).squaredNorm(), 20'000, 1e-8);
}

TEST(FeaturesForest, AFullTreeSeparatesEveryExample) {
  const Examples examples = random_images(25, 30, 3, 0.4, 1);
  const Matrix features =
      features_of({.features = "forest", .leaves = 1000}, Inputs(examples.inputs, false), 25);
  EXPECT_EQ(features, features.cwiseAbs2());
  for (Index i = 0; i < 25; ++i) {
    for (Index j = 0; j < i; ++j) EXPECT_NE(features.row(i), features.row(j));
  }
  const Table equal{3, 1, {}, {2, 2, 2}};
  EXPECT_EQ(features_of({.features = "forest", .bias = false}, Inputs(equal, false), 4).norm(), 0);
}

}  // namespace
}  // namespace ddsweep
