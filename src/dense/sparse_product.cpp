// A row of the result is summed in registers, from the rows of the right factor that its nonzeros
// pick. That takes one load for each multiplication, so those rows must be in the first-level
// cache.
#include "ddsweep/dense/sparse_product.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>

#include "ddsweep/dense/unroll.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dense/sparse_product.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ddsweep::HWY_NAMESPACE::sparse {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kTag;
constexpr Index kLanes = hn::MaxLanes(kTag);
constexpr Index kPanelVectors = 10;
constexpr Index kMostSums = kLanes >= 16 ? 24 : 12;     // of 32 registers, or of 16
constexpr Index kFusedVectors = kLanes >= 16 ? 13 : 6;  // each takes two registers
constexpr Index kLeastFusedVectors = kLanes >= 16 ? 7 : 5;
constexpr Index kLeastVectors = 3;  // in fewer, finding a nonzero costs more than it saves
constexpr Index kBlockDepth = 64;   // a bit for each in a Pattern
constexpr Index kBlockRows = 512;

/// Where the nonzeros of a row of the left factor are.
using Pattern = std::uint64_t;

HWY_INLINE auto nonzeros_at(const float* entries) {
  return hn::Ne(hn::LoadU(kTag, entries), hn::Zero(kTag));
}

void find_along_rows(Entries<float> left, Index depth, std::span<Pattern> patterns) {
  const Pattern wanted = ~Pattern{0} >> (kBlockDepth - depth);
  for (Pattern& pattern : patterns) {
    Pattern found = 0;
    for (Index i = 0; i < depth; i += kLanes) {
      std::array<std::uint8_t, sizeof(Pattern)> bytes;
      std::conditional_t<kLanes <= 8, std::uint8_t, std::uint16_t> bits = 0;
      hn::StoreMaskBits(kTag, nonzeros_at(left.data + i), bytes.data());
      std::memcpy(&bits, bytes.data(), sizeof(bits));
      found |= Pattern{bits} << i;
    }
    pattern = found & wanted;
    left.data += left.row_stride;
  }
}

// Each lane gathers half the pattern of one row.
void find_across_rows(Entries<float> left, Index depth, std::span<Pattern> patterns) {
  constexpr hn::RebindToUnsigned<decltype(kTag)> kWords;
  constexpr Index kHalf = kBlockDepth / 2;
  for (Index row = 0; row < std::ssize(patterns); row += kLanes) {
    std::array<std::uint32_t, 2 * kLanes> halves;
    for (Index half = 0; half < 2; ++half) {
      auto found = hn::Zero(kWords);
      auto bit = hn::Set(kWords, 1);
      for (Index i = half * kHalf; i < std::min(depth, (half + 1) * kHalf); ++i) {
        const auto is_there = hn::RebindMask(kWords, nonzeros_at(left.from(row, i).data));
        found = hn::Or(found, hn::IfThenElseZero(is_there, bit));
        bit = hn::ShiftLeft<1>(bit);
      }
      hn::StoreU(found, kWords, &halves[half * kLanes]);
    }
    for (Index i = 0; i < std::min(kLanes, std::ssize(patterns) - row); ++i) {
      patterns[row + i] = Pattern{halves[kLanes + i]} << kHalf | halves[i];
    }
  }
}

template <Index Vectors>
HWY_NOINLINE void multiply_panel(Product<float> panel, std::span<const Pattern> patterns) {
  // Few sums would wait for their own last multiplication, so two sets take turns.
  constexpr Index kSets = 2 * Vectors <= kMostSums ? 2 : 1;
  for (Pattern pattern : patterns) {
    std::array<hn::Vec<decltype(kTag)>, kSets * Vectors> sums;
    DDSWEEP_UNROLL for (auto& sum : sums) sum = hn::Zero(kTag);
    while (pattern != 0) {
      DDSWEEP_UNROLL for (Index set = 0; set < kSets; ++set) {
        if (pattern == 0) break;
        const Index i = std::countr_zero(pattern);
        pattern &= pattern - 1;
        const auto entry = hn::Set(kTag, *panel.left.from(0, i).data);
        const float* factors = panel.right.from(i, 0).data;
        DDSWEEP_PIN_POINTER(factors);
        DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
          auto& sum = sums[set * Vectors + v];
          sum = hn::MulAdd(entry, hn::LoadU(kTag, factors + v * kLanes), sum);
        }
      }
    }
    DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
      const auto sum = kSets == 1 ? sums[v] : hn::Add(sums[v], sums[(kSets - 1) * Vectors + v]);
      const auto start = panel.start.data == nullptr
                             ? hn::Zero(kTag)
                             : hn::LoadU(kTag, panel.start.data + v * kLanes);
      hn::StoreU(hn::MulAdd(hn::Set(kTag, panel.scale), sum, start), kTag,
                 panel.result.data + v * kLanes);
    }
    panel.left = panel.left.from(1, 0);
    panel.result = panel.result.from(1, 0);
    if (panel.start.data != nullptr) panel.start = panel.start.from(1, 0);
  }
}

// The size of the fewest equal parts that are no larger than `most`.
Index even_part(Index whole, Index most) { return ceil_div(whole, ceil_div(whole, most)); }

Index panel_of(Index columns, Index most_vectors = kPanelVectors) {
  return even_part(ceil_div(columns, kLanes), most_vectors) * kLanes;
}

// Counted in loads, of which a dense product has time for one with each multiplication.
bool pays_to_skip(ProductSize size, std::span<const Pattern> patterns) {
  constexpr Index kLoadsPerNonzero = 1;
  constexpr Index kLoadsPerRow = 24;
  const Index vectors = panel_of(size.columns) / kLanes;
  Index nonzeros = 0;
  for (const Pattern pattern : patterns) nonzeros += std::popcount(pattern);
  return nonzeros * (vectors + kLoadsPerNonzero) + size.rows * kLoadsPerRow <
         size.rows * size.depth * vectors;
}

void multiply_block(const Product<float>& block) {
  std::array<Pattern, kBlockRows> room;
  const std::span patterns(room.data(), block.size.rows);
  (block.left.column_stride == 1 ? find_along_rows : find_across_rows)(block.left, block.size.depth,
                                                                       patterns);
  if (!pays_to_skip(block.size, patterns)) return multiply(block);
  const Index width = panel_of(block.size.columns);
  for (Index column = 0; column < block.size.columns; column += width) {
    const Index columns = std::min(width, block.size.columns - column);
    with_constant<kPanelVectors>(ceil_div(columns, kLanes), [&](auto vectors) {
      multiply_panel<vectors>(
          block.part({0, 0, column}, {block.size.rows, block.size.depth, columns}), patterns);
    });
  }
}

void multiply_all(const Product<float>& product) {
  const auto [rows, depth, columns] = product.size;
  if (columns <= (kLeastVectors - 1) * kLanes) return multiply(product);
  const Index step = even_part(depth, kBlockDepth);
  for (Index row = 0; row < rows; row += kBlockRows) {
    for (Index first = 0; first < depth; first += step) {
      multiply_block(product.part({row, first, 0}, {std::min(kBlockRows, rows - row),
                                                    std::min(step, depth - first), columns}));
    }
  }
}

// A row of the right factor and its gradient stay in registers, while the rows of `at_result` that
// its nonzeros pick pass by. Each load then serves two multiplications.
template <Index Vectors>
HWY_NOINLINE void pass_back(ProductGradients panel, std::span<const Pattern> patterns) {
  for (Index unit = 0; unit < std::ssize(patterns); ++unit) {
    float* const sums_place = panel.at_right.from(unit, 0).data;
    std::array<hn::Vec<decltype(kTag)>, Vectors> factors;
    std::array<hn::Vec<decltype(kTag)>, Vectors> sums;
    DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
      factors[v] = hn::LoadU(kTag, panel.right.from(unit, v * kLanes).data);
      sums[v] = hn::LoadU(kTag, sums_place + v * kLanes);
    }
    for (Pattern pattern = patterns[unit]; pattern != 0; pattern &= pattern - 1) {
      const Index row = std::countr_zero(pattern);
      const auto entry = hn::Set(kTag, *panel.left.from(row, unit).data);
      const float* slopes = panel.at_result.from(row, 0).data;
      DDSWEEP_PIN_POINTER(slopes);
      std::array dots{hn::Zero(kTag), hn::Zero(kTag)};
      DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
        auto slope = hn::LoadU(kTag, slopes + v * kLanes);
        DDSWEEP_PIN(slope);
        sums[v] = hn::MulAdd(entry, slope, sums[v]);
        dots[v % 2] =
            v < 2 ? hn::Mul(slope, factors[v]) : hn::MulAdd(slope, factors[v], dots[v % 2]);
      }
      *panel.at_left.from(row, unit).data +=
          hn::GetLane(hn::SumOfLanes(kTag, hn::Add(dots[0], dots[1])));
    }
    DDSWEEP_UNROLL for (Index v = 0; v < Vectors; ++v) {
      hn::StoreU(sums[v], kTag, sums_place + v * kLanes);
    }
  }
}

void pass_all_back(const ProductGradients& all) {
  const auto [rows, units, columns] = all.size;
  const Index step = even_part(rows, kBlockDepth);
  const Index width = panel_of(columns, kFusedVectors);
  std::array<Pattern, kBlockRows> room;
  for (Index unit = 0; unit < units; unit += kBlockRows) {
    const std::span patterns(room.data(), std::min(kBlockRows, units - unit));
    for (Index row = 0; row < rows; row += step) {
      find_across_rows(entries_of(all.left.from(row, unit)).transposed(),
                       std::min(step, rows - row), patterns);
      for (Index column = 0; column < columns; column += width) {
        const ProductGradients panel{{},
                                     all.left.from(row, unit),
                                     all.right.from(unit, column),
                                     all.at_result.from(row, column),
                                     all.at_left.from(row, unit),
                                     all.at_right.from(unit, column)};
        with_constant<kFusedVectors>(ceil_div(std::min(width, columns - column), kLanes),
                                     [&](auto vectors) { pass_back<vectors>(panel, patterns); });
      }
    }
  }
}

}  // namespace ddsweep::HWY_NAMESPACE::sparse

namespace ddsweep::HWY_NAMESPACE {
void multiply_skipping(const Product<float>& product) { sparse::multiply_all(product); }
Index skipping_panel(Index columns) { return sparse::panel_of(columns); }
void pass_back_skipping(const ProductGradients& gradients) { sparse::pass_all_back(gradients); }
bool pays_to_fuse(Index columns) {
  return columns > (sparse::kLeastFusedVectors - 1) * sparse::kLanes;
}
}  // namespace ddsweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ddsweep {

HWY_EXPORT(multiply_skipping);
HWY_EXPORT(skipping_panel);
HWY_EXPORT(pass_back_skipping);
HWY_EXPORT(pays_to_fuse);

void multiply_sparse(const Product<float>& product) {
  HWY_DYNAMIC_DISPATCH(multiply_skipping)(product);
}

Index sparse_panel(Index columns) { return HWY_DYNAMIC_DISPATCH(skipping_panel)(columns); }

void add_sparse_gradients(const ProductGradients& gradients) {
  HWY_DYNAMIC_DISPATCH(pass_back_skipping)(gradients);
}

bool fuses_gradients(Index columns) { return HWY_DYNAMIC_DISPATCH(pays_to_fuse)(columns); }

}  // namespace ddsweep
#endif
