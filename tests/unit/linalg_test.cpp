#include <Eigen/Cholesky>

#include "ddsweep/linalg/cholesky.hpp"
#include "ddsweep/linalg/narrow_product.hpp"
#include "ddsweep/linalg/qr.hpp"
#include "ddsweep/linalg/svd.hpp"
#include "ddsweep/linalg/symmetric_eigen.hpp"
#include "ddsweep/linalg/wide_product.hpp"
#include "support.hpp"

namespace ddsweep {
namespace {

TEST(LinalgNarrowProduct, EqualsThePlainOneOnEveryTarget) {
  const Matrix whole = normal_matrix(101, 800, 1);
  on_every_simd_target([&] {
    for (const Index columns : {0, 1, 24, 53}) {
      for (const Index width : {0, 7, 790}) {
        const auto large = whole.middleCols(3, width);
        const Matrix right = normal_matrix(width, columns, 2);
        const Matrix left = normal_matrix(101, columns, 3);
        EXPECT_LT((times(large, right) - large * right).norm(), 1e-10);
        EXPECT_LT((transpose_times(large, left) - large.transpose() * left).norm(), 1e-10);
      }
    }
  });
}

void expect_singular_values(Index first_seed) {
  for (Index seed = first_seed; seed < first_seed + 20; ++seed) {
    Random random(seed, Purpose::kErrorProbe);
    const Index size = 1 + random.below(40);
    Columns matrix = normal_matrix(size, size, seed);
    for (Index j = 0; j < size; ++j) {
      const std::array scales{1.0, std::pow(0.4, real(j)), std::pow(3, real(j)),
                              real(random.below(2)), 0.0};
      matrix.col(j) *= scales[seed % 5];
    }
    if (seed % 3 == 0) matrix = Columns(matrix.triangularView<Eigen::Upper>());
    if (seed % 7 == 0) matrix.setIdentity();
    Columns overwritten = matrix;
    const Svd svd(overwritten, size);
    const Matrix identity = Matrix::Identity(size, size);
    const Matrix left = svd.along_left(identity);
    const Columns right = svd.from_right(identity);
    EXPECT_LT(
        (left * left.transpose() - identity).norm() + (right.transpose() * right - identity).norm(),
        1e-13);
    const Matrix diagonal = svd.values().matrix().asDiagonal();
    EXPECT_LE((left * matrix * right - diagonal).norm(), 2e-14 * matrix.norm()) << seed;
  }
}

TEST(LinalgSvd, TakesAnyMatrixToItsSingularValuesOnEveryTarget) {
  Index seed = 0;
  on_every_simd_target([&] { expect_singular_values(std::exchange(seed, seed + 20)); });
}

// Large enough for several blocks of reflectors, and for passes in several pieces.
TEST(LinalgDecompositions, PutLargeMatricesOfAnyRankTogetherAgain) {
  for (const auto& [size, rank] : {std::pair<Index, Index>{67, 67}, {410, 410}, {410, 37}}) {
    const Columns matrix = 1e20 * normal_matrix(size, rank, 1) * normal_matrix(rank, size, 2);
    const Columns x = normal_matrix(size, 2, 3);
    Columns overwritten = matrix;
    const Svd svd(overwritten, size);
    EXPECT_EQ(svd.rank(), rank);
    EXPECT_TRUE(svd.along_left(matrix * svd.from_right(x))
                    .isApprox(svd.values().matrix().asDiagonal() * x, 1e-13));

    const Columns symmetric = matrix + matrix.transpose();
    const SymmetricEigen eigen(symmetric.triangularView<Eigen::Lower>());
    EXPECT_TRUE(eigen.from_basis(eigen.values().matrix().asDiagonal() * eigen.to_basis(x))
                    .isApprox(symmetric * x, 1e-13));

    const Columns gram = matrix * matrix.transpose();
    Columns along = x;
    const Eigen::ArrayXd values = eigenvalues_along(gram, along);
    EXPECT_NEAR(values.sum() / gram.trace(), 1, 1e-12);
    EXPECT_TRUE((along.transpose() * values.square().matrix().asDiagonal() * along)
                    .isApprox((gram * x).transpose() * (gram * x), 1e-12));

    overwritten = matrix;
    const Qr qr(overwritten);
    EXPECT_TRUE(qr.from_basis(qr.upper() * x).isApprox(matrix * x, 1e-13));
    const Columns upper = triangular_factor(matrix);
    EXPECT_TRUE(
        (upper.transpose() * (upper * x)).isApprox(matrix.transpose() * (matrix * x), 1e-13));
  }
}

TEST(LinalgProducts, OfManyRowsEqualThePlainOnes) {
  const Matrix large = normal_matrix(1700, 9, 1);
  const Matrix narrow = normal_matrix(1700, 3, 2);
  EXPECT_TRUE(transpose_times(large, narrow).isApprox(large.transpose() * narrow, 1e-13));
  EXPECT_TRUE(wide_product(large, large.topRows(520).transpose())
                  .isApprox(large * large.topRows(520).transpose(), 1e-13));
}

// Past one block of updates.
TEST(LinalgPanelCholesky, FactorsInPlaceAsItDoesACopy) {
  const Matrix vectors = normal_matrix(830, 790, 1);
  Gram gram(830);
  gram.add_outer_products(vectors);
  const Matrix planted = normal_matrix(830, 2, 2);
  Matrix copied = vectors * (vectors.transpose() * planted) + planted;
  Matrix in_place = copied;
  PanelCholesky cholesky;
  ASSERT_EQ(cholesky.factor(gram, 830, 1), 830);
  cholesky.solve(copied);
  ASSERT_EQ(cholesky.factor_in_place(gram.release(), 830, 1), 830);
  cholesky.solve(in_place);
  EXPECT_EQ(in_place, copied);
  EXPECT_TRUE(copied.isApprox(planted, 1e-11));
}

template <typename Implementation>
class LinalgCholesky : public testing::Test {};

using Implementations = testing::Types<PanelCholesky, LapackCholesky>;
TYPED_TEST_SUITE(LinalgCholesky, Implementations, testing::internal::DefaultNameGenerator);

TYPED_TEST(LinalgCholesky, FactorsFromRowsAndSubstitutesEachWay) {
  const Matrix rows = normal_matrix(50, 80, 1);
  const Matrix plain = rows * rows.transpose() + 0.5 * Matrix::Identity(50, 50);
  TypeParam cholesky;
  cholesky.factor_by_qr(rows, 0.5);
  const Matrix planted = normal_matrix(50, 3, 2);
  Matrix x = plain * planted;
  cholesky.forward(x);
  EXPECT_NEAR(x.squaredNorm(), (planted.transpose() * plain * planted).trace(), 1e-8);
  cholesky.backward(x);
  EXPECT_LT((x - planted).norm(), 1e-12);
}

// Sizes on both sides of a panel, of a block of columns and of a group of panels.
TYPED_TEST(LinalgCholesky, SolvesLeadingBlocksOnEveryTarget) {
  const Matrix vectors = normal_matrix(270, 500, 1);
  const Matrix plain = vectors * vectors.transpose() + 2 * Matrix::Identity(270, 270);
  on_every_simd_target([&] {
    Gram gram(270);
    gram.add_outer_products(vectors.leftCols(7));
    gram.add_outer_products(vectors.rightCols(493));
    TypeParam cholesky;
    ASSERT_EQ(cholesky.factor(gram, 265, 2), 265);
    for (const Index size : {1, 23, 24, 25, 193, 265}) {
      const Matrix block = plain.topLeftCorner(size, size);
      for (const Index columns : {1, 14, 25, size == 25 ? 250 : 3}) {
        const Matrix planted = normal_matrix(size, columns, 2);
        Matrix solved = block * planted;
        EXPECT_LT((gram.times(planted.col(0)) + 2 * planted.col(0) - solved.col(0)).norm(), 1e-9);
        cholesky.solve(solved);
        EXPECT_LT((solved - planted).norm(), 1e-11);
      }
      const Eigen::ArrayXd inverse = block.llt().solve(Matrix::Identity(size, size)).diagonal();
      EXPECT_TRUE(cholesky.inverse_diagonal(size).isApprox(inverse, 1e-12));
    }
  });
}

TYPED_TEST(LinalgCholesky, StaysGoodUpToADeadColumn) {
  for (const Index dead : {0, 30, 250}) {
    Matrix vectors = normal_matrix(260, 400, 1);
    vectors.row(dead).setZero();
    Gram gram(260);
    gram.add_outer_products(vectors);
    TypeParam cholesky;
    ASSERT_EQ(cholesky.factor(gram, 260, 0), dead);
    const Matrix planted = normal_matrix(dead, 2, 2);
    Matrix solved = vectors.topRows(dead) * (vectors.topRows(dead).transpose() * planted);
    cholesky.solve(solved);
    EXPECT_LT((solved - planted).norm(), 1e-11);
  }
}

}  // namespace
}  // namespace ddsweep
