#pragma once

#include <vector>

#include <boost/align/aligned_allocator_adaptor.hpp>
#include <boost/core/noinit_adaptor.hpp>

#include "ddsweep/core/index.hpp"

namespace ddsweep {

/// Not posix_memalign: before glibc 2.38, a heap that churns through its blocks never stops
/// growing.
template <typename T>
using AlignedVector =
    std::vector<T, boost::alignment::aligned_allocator_adaptor<std::allocator<T>, 64>>;

/// One whose new entries are left as they are, for memory that threads will fill.
template <typename T>
using RawVector = std::vector<T, boost::noinit_adaptor<typename AlignedVector<T>::allocator_type>>;

/// The numbers in one SIMD vector of the target that Highway has chosen for this CPU.
template <typename T>
Index simd_lanes();
template <>
Index simd_lanes<float>();
template <>
Index simd_lanes<double>();

/// A tile is a row-major matrix from one to this many vectors wide. Targets with the longest
/// vectors also have twice the registers.
constexpr Index tile_vectors(Index vector_bytes) { return vector_bytes >= 64 ? 4 : 3; }

template <typename T>
Index widest_tile() {
  return tile_vectors(simd_lanes<T>() * sizeof(T)) * simd_lanes<T>();
}

/// A stride for rows of so many floats, in whole vectors. A multiple of four long ones would put
/// one column of many rows in the same few cache sets.
inline Index padded_width(Index columns) {
  const Index lanes = simd_lanes<float>();
  const Index vectors = ceil_div(columns, lanes);
  return (vectors > 4 && vectors % 4 == 0 ? vectors + 1 : vectors) * lanes;
}

}  // namespace ddsweep
