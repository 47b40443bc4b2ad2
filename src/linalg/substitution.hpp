#pragma once

#include <cstdint>

#include "ddsweep/dense/product.hpp"

namespace ddsweep {

enum class Direction : std::uint8_t { kDown, kUp };

/// x = inverse(triangle) x, for a small triangle that is lower going down and upper going up. The
/// rows of x are aligned, and as wide as their stride.
void substitute(Entries<double> triangle, Index size, Direction direction, Rows<double> x);

}  // namespace ddsweep
