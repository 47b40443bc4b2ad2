#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <boost/align/aligned_allocator.hpp>

#include "ddsweep/sparse/sparse_rows.hpp"

namespace ddsweep {

template <typename T>
using AlignedVector = std::vector<T, boost::alignment::aligned_allocator<T, 64>>;

/// A tile is a row-major matrix that is one to this many SIMD vectors wide.
inline constexpr Index kTileVectors = 4;

/// The numbers in one SIMD vector of the target that Highway has chosen for this CPU.
template <typename T>
Index simd_lanes();

/// sums += inputs * weights for `rows` rows from `first_row` on, where `weights` and `sums` are
/// aligned tiles `width` wide. Each column's terms are added in one fixed order, so its sums do not
/// depend on its neighbours.
template <typename T>
void add_product(const SparseRows<T>& inputs, Index first_row, Index rows, const T* weights,
                 Index width, T* sums);

}  // namespace ddsweep
