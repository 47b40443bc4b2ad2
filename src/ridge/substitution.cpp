// Both directions walk down a panel of the triangle's columns while the panel's rows of x stay in
// registers. Vectors run along the rows of x, and the triangle's entries are broadcast.
#include "ridge/substitution.hpp"

#include <algorithm>
#include <array>

#include "ddsweep/sparse/product.hpp"
#include "ddsweep/sparse/unroll.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ridge/substitution.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ddsweep::ridge::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> kTag;
constexpr Index kLanes = hn::MaxLanes(kTag);
constexpr Index kMostVectors = 3;
constexpr Index kPanel = kLanes >= 8 ? 8 : 4;  // 24 of 32 registers, or 12 of 16

// Applies the entries below one whole panel, whose first column is `first`.
template <Index Vectors, bool Transposed>
void sweep_below_panel(const Triangle& triangle, Index first, double* HWY_RESTRICT x) {
  constexpr Index kWidth = Vectors * kLanes;
  std::array<hn::Vec<decltype(kTag)>, kPanel * Vectors> panel;
  DDSWEEP_UNROLL for (Index i = 0; i < kPanel * Vectors; ++i) {
    panel[i] = hn::Load(kTag, x + first * kWidth + i * kLanes);
  }
  const Index stride = triangle.stride;
  const double* columns = triangle.entries + first * stride;
  // The next panel comes from memory, a cache line for each row of this one.
  const Index next =
      std::clamp(first + (Transposed ? -kPanel : kPanel), Index{0}, triangle.size - kPanel);
  for (Index row = first + kPanel, end = triangle.size; row < end; ++row) {
    hwy::Prefetch(triangle.entries + (next + (row & (kPanel - 1))) * stride + row);
    std::array<hn::Vec<decltype(kTag)>, Vectors> below;
    DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
      below[v] = hn::Load(kTag, x + row * kWidth + v * kLanes);
      DDSWEEP_PIN(below[v]);
    }
    DDSWEEP_UNROLL for (Index j = 0; j < kPanel; ++j) {
      const auto entry = hn::Set(kTag, columns[j * stride + row]);
      DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
        auto& changed = Transposed ? panel[j * Vectors + v] : below[v];
        changed = hn::NegMulAdd(entry, Transposed ? below[v] : panel[j * Vectors + v], changed);
      }
    }
    if constexpr (!Transposed) {
      DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
        hn::Store(below[v], kTag, x + row * kWidth + v * kLanes);
      }
    }
  }
  if constexpr (Transposed) {
    DDSWEEP_UNROLL for (Index i = 0; i < kPanel * Vectors; ++i) {
      hn::Store(panel[i], kTag, x + first * kWidth + i * kLanes);
    }
  }
}

// Solves with the small triangle on the diagonal, rows [first, end).
void solve_diagonal_block(const Triangle& triangle, Index first, Index end, double* x,
                          Index width) {
  for (Index step = 0; step < end - first; ++step) {
    const Index row = triangle.transposed ? end - 1 - step : first + step;
    const auto diagonal = hn::Set(kTag, triangle.entries[row * triangle.stride + row]);
    for (Index lane = 0; lane < width; lane += kLanes) {
      auto sum = hn::Load(kTag, x + row * width + lane);
      for (Index done = 0; done < step; ++done) {
        const Index other = triangle.transposed ? end - 1 - done : first + done;
        const double entry =
            triangle.entries[std::min(row, other) * triangle.stride + std::max(row, other)];
        sum = hn::NegMulAdd(hn::Set(kTag, entry), hn::Load(kTag, x + other * width + lane), sum);
      }
      hn::Store(hn::Div(sum, diagonal), kTag, x + row * width + lane);
    }
  }
}

template <Index Vectors>
void substitute_tile(const Triangle& triangle, double* x) {
  const Index panels = ceil_div(triangle.size, kPanel);
  for (Index step = 0; step < panels; ++step) {
    const Index first = kPanel * (triangle.transposed ? panels - 1 - step : step);
    const Index end = std::min(first + kPanel, triangle.size);
    const bool rows_below = end < triangle.size;
    if (rows_below && triangle.transposed) sweep_below_panel<Vectors, true>(triangle, first, x);
    solve_diagonal_block(triangle, first, end, x, Vectors * kLanes);
    if (rows_below && !triangle.transposed) sweep_below_panel<Vectors, false>(triangle, first, x);
  }
}

void substitute_columns(const Triangle& triangle, double* x, Index columns, Index stride) {
  AlignedVector<double> tile;
  for (Index first = 0; first < columns; first += kMostVectors * kLanes) {
    const Index used = std::min(kMostVectors * kLanes, columns - first);
    const Index width = round_up(used, kLanes);
    tile.assign(triangle.size * width, 0);
    for (Index row = 0; row < triangle.size; ++row) {
      std::copy_n(x + row * stride + first, used, &tile[row * width]);
    }
    with_constant<kMostVectors>(
        width / kLanes, [&](auto vectors) { substitute_tile<vectors>(triangle, tile.data()); });
    for (Index row = 0; row < triangle.size; ++row) {
      std::copy_n(&tile[row * width], used, x + row * stride + first);
    }
  }
}

}  // namespace ddsweep::ridge::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ddsweep::ridge {

HWY_EXPORT(substitute_columns);

void substitute(const Triangle& triangle, double* x, Index columns, Index stride) {
  HWY_DYNAMIC_DISPATCH(substitute_columns)(triangle, x, columns, stride);
}

}  // namespace ddsweep::ridge
#endif
