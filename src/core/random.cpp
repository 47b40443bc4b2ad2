#include "ddsweep/core/random.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include <Random123/philox.h>

namespace ddsweep {
namespace {

std::uint32_t low_half(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
std::uint32_t high_half(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32U); }

}  // namespace

Random::Random(std::int64_t seed, Purpose purpose, Index index)
    : key_{low_half(seed), high_half(seed)},
      counter_{0, static_cast<std::uint32_t>(purpose), low_half(index), high_half(index)} {}

inline std::uint32_t Random::bits() {
  if (used_ == block_.size()) {
    const auto block = r123::Philox4x32()({{counter_[0]++, counter_[1], counter_[2], counter_[3]}},
                                          {{key_[0], key_[1]}});
    block_ = {block[0], block[1], block[2], block[3]};
    used_ = 0;
  }
  return block_[used_++];
}

double Random::uniform() { return (bits() + 0.5) * 0x1p-32; }

// Marsaglia's polar method: one logarithm for two values, and no sine.
double Random::normal() {
  if (spare_normal_) return *std::exchange(spare_normal_, std::nullopt);
  while (true) {
    const double x = 2 * uniform() - 1;
    const double y = 2 * uniform() - 1;
    const double square = x * x + y * y;
    if (square >= 1) continue;
    const double scale = std::sqrt(-2 * std::log(square) / square);
    spare_normal_ = y * scale;
    return x * scale;
  }
}

// Lemire's method: rejecting the few low products removes the bias of plain scaling.
Index Random::below(Index bound) {
  const std::uint32_t range = low_half(bound);
  while (true) {
    const std::uint64_t product = std::uint64_t{bits()} * range;
    if (low_half(product) >= range || low_half(product) >= -range % range) {
      return high_half(product);
    }
  }
}

std::vector<std::int32_t> Random::shuffled(Index total, Index count) {
  std::vector<std::int32_t> order(total);
  std::iota(order.begin(), order.end(), 0);
  for (Index i = 0; i < count; ++i) std::swap(order[i], order[i + below(total - i)]);
  order.resize(count);
  return order;
}

}  // namespace ddsweep
