#pragma once

#include <vector>

#include <boost/align/aligned_allocator_adaptor.hpp>

#include "ddsweep/core/index.hpp"

namespace ddsweep {

/// Not posix_memalign: before glibc 2.38, a heap that churns through its blocks never stops
/// growing.
template <typename T>
using AlignedVector =
    std::vector<T, boost::alignment::aligned_allocator_adaptor<std::allocator<T>, 64>>;

/// The numbers in one SIMD vector of the target that Highway has chosen for this CPU.
template <typename T>
Index simd_lanes();

/// A tile is a row-major matrix from one to this many vectors wide. Targets with the longest
/// vectors also have twice the registers.
constexpr Index tile_vectors(Index vector_bytes) { return vector_bytes >= 64 ? 4 : 3; }

template <typename T>
Index widest_tile() {
  return tile_vectors(simd_lanes<T>() * sizeof(T)) * simd_lanes<T>();
}

}  // namespace ddsweep
