#pragma once

#include "ddsweep/core/index.hpp"

namespace ddsweep {

inline constexpr Index kPassColumns = 8;

/// Up to kPassColumns columns of a column-major matrix.
struct SomeColumns {
  const double* data;
  Index stride;
  Index rows;
  Index count;
};

/// sum += matrix * vector. With no vector it is left out.
struct VectorProduct {
  const double* vector = nullptr;
  double* sum = nullptr;
};

/// Adds the products of the columns' transpose and of the columns themselves, and reads them once.
void pass_columns(SomeColumns columns, VectorProduct transposed, VectorProduct plain);

}  // namespace ddsweep
