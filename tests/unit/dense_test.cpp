#include "ddsweep/core/matrix.hpp"
#include "ddsweep/dense/product.hpp"
#include "support.hpp"

namespace ddsweep {
namespace {

// Small whole numbers, whose products are exact in either precision.
template <typename T>
void expect_plain_products() {
  Random random(0, Purpose::kErrorProbe);
  const auto draw = [&](Index rows, Index columns) -> MatrixOf<T> {
    return MatrixOf<T>::NullaryExpr(rows, columns,
                                    [&] { return static_cast<T>(random.below(19) - 9); });
  };
  for (int trial = 0; trial < 200; ++trial) {
    const ProductSize size{random.below(20), random.below(9), 1 + random.below(90)};
    const Index stride = round_up(size.columns, simd_lanes<T>());
    const MatrixOf<T> left = draw(size.depth, size.rows);
    const MatrixOf<T> right = draw(size.depth + 1, stride);
    MatrixOf<T> result = draw(size.rows + 1, stride);
    MatrixOf<T> expected = result;
    expected.topRows(size.rows) -= left.transpose() * right.topRows(size.depth);
    multiply(Product<T>{.size = size,
                        .left = {left.data(), 1, size.rows},
                        .right = {right.data(), stride},
                        .result = {result.data(), stride},
                        .scale = -1});
    ASSERT_EQ(result, expected) << trial;
  }
}

TEST(DenseProduct, EqualsThePlainOneForAnyShapeOnEveryTarget) {
  on_every_simd_target(expect_plain_products<float>);
  on_every_simd_target(expect_plain_products<double>);
}

}  // namespace
}  // namespace ddsweep
