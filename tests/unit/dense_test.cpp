#include "ddsweep/core/matrix.hpp"
#include "ddsweep/dense/sparse_product.hpp"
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

TEST(DenseProduct, SkipsAnyShareOfZerosInEitherOrder) {
  on_every_simd_target([] {
    Random random(0, Purpose::kErrorProbe);
    for (int trial = 0; trial < 40; ++trial) {
      const ProductSize size{1 + random.below(trial == 0 ? 1200 : 40), 1 + random.below(140),
                             1 + random.below(340)};
      const Index stride = round_up(size.columns, simd_lanes<float>());
      const auto draw = [&](Index rows, Index columns, double share) -> MatrixOf<float> {
        return MatrixOf<float>::NullaryExpr(rows, columns, [&] {
          return random.uniform() < share ? static_cast<float>(random.below(19) - 9) : 0.0F;
        });
      };
      // With neighbours that must not count.
      const MatrixOf<float> left = draw(size.rows + 16, size.depth + 16, random.uniform());
      const MatrixOf<float> turned = left.transpose();
      const MatrixOf<float> right = draw(size.depth, stride, 1);
      MatrixOf<float> result = draw(size.rows + 1, stride, 1);
      MatrixOf<float> expected = result;
      Product<float> product{.size = size,
                             .left = trial % 2 == 0
                                         ? Entries<float>{left.data(), left.cols(), 1}
                                         : Entries<float>{turned.data(), 1, turned.cols()},
                             .right = {right.data(), stride},
                             .result = {result.data(), stride},
                             .scale = -2};
      if (trial % 3 == 0) {
        product.start = {};
        expected.topRows(size.rows).setZero();
      }
      expected.topRows(size.rows) -= 2 * left.topLeftCorner(size.rows, size.depth) * right;
      multiply_sparse(product);
      ASSERT_EQ(result, expected) << trial;

      const auto own = left.topLeftCorner(size.rows, size.depth);
      const MatrixOf<float> slopes = draw(size.rows, stride, 1);
      MatrixOf<float> at_left = MatrixOf<float>::Ones(size.rows, size.depth);
      MatrixOf<float> at_right = right;
      add_sparse_gradients({size,
                            {left.data(), left.cols()},
                            {right.data(), stride},
                            {slopes.data(), stride},
                            {at_left.data(), size.depth},
                            {at_right.data(), stride}});
      ASSERT_EQ(at_right, right + own.transpose() * slopes) << trial;
      ASSERT_EQ(at_left,
                (own.array() != 0).select((slopes * right.transpose()).array() + 1, 1).matrix())
          << trial;
    }
  });
}

TEST(DenseProduct, TransposesAnyShapeAndNoMore) {
  on_every_simd_target([] {
    const MatrixOf<float> from = MatrixOf<float>::Random(48, 48);
    for (const Index rows : {1, 5, 16, 37}) {
      for (const Index columns : {1, 8, 19}) {
        MatrixOf<float> to = MatrixOf<float>::Ones(48, 48);
        MatrixOf<float> expected = to;
        expected.topLeftCorner(columns, round_up(rows, simd_lanes<float>())).setZero();
        expected.topLeftCorner(columns, rows) = from.topLeftCorner(rows, columns).transpose();
        transpose({from.data(), 48}, rows, columns, {to.data(), 48});
        ASSERT_EQ(to, expected);
      }
    }
  });
}

}  // namespace
}  // namespace ddsweep
