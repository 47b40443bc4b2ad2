#pragma once

#include <type_traits>

#include "ddsweep/core/index.hpp"

/// Put before a loop over an array of vectors: only unrolled does the array stay in registers.
#define DDSWEEP_UNROLL _Pragma("GCC unroll 32")

namespace ddsweep {

/// Calls `body` with `count`, from 1 to Most, as a compile-time constant.
template <Index Most>
void with_constant(Index count, const auto& body) {
  if constexpr (Most > 1) {
    if (count < Most) return with_constant<Most - 1>(count, body);
  }
  body(std::integral_constant<Index, Most>());
}

}  // namespace ddsweep
