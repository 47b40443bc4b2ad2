#pragma once

#include <type_traits>

#include "ddsweep/core/index.hpp"

/// Put before a loop over an array of vectors: only unrolled does the array stay in registers.
#define DDSWEEP_UNROLL _Pragma("GCC unroll 32")

/// Stops GCC from loading a vector again for each use, in loops that are bound by their loads.
#ifdef __x86_64__
#define DDSWEEP_PIN(vector) \
  if constexpr (sizeof(vector) >= 32) asm("" : "+v"((vector).raw))
#else
#define DDSWEEP_PIN(vector)
#endif

/// Makes the compiler keep one pointer, rather than an index beside each of its offsets.
#define DDSWEEP_PIN_POINTER(pointer) asm("" : "+r"(pointer))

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
