#include "ddsweep/core/random.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace ddsweep {
namespace {

std::uint32_t low_half(std::uint64_t value) { return static_cast<std::uint32_t>(value); }
std::uint32_t high_half(std::uint64_t value) { return static_cast<std::uint32_t>(value >> 32U); }

// Philox4x32-10 (Salmon et al., SC11). Its library, Random123, is not to be had from conda-forge,
// so it is written out here, and a test holds it to that library's known answers.
std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> words,
                                    std::array<std::uint32_t, 2> key) {
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xd2511f53} * words[0];
    const std::uint64_t second = std::uint64_t{0xcd9e8d57} * words[2];
    words = {high_half(second) ^ words[1] ^ key[0], low_half(second),
             high_half(first) ^ words[3] ^ key[1], low_half(first)};
    key = {key[0] + 0x9e3779b9, key[1] + 0xbb67ae85};
  }
  return words;
}

}  // namespace

Random::Random(std::int64_t seed, Purpose purpose, Index index)
    : key_{low_half(seed), high_half(seed)},
      counter_{0, static_cast<std::uint32_t>(purpose), low_half(index), high_half(index)} {}

inline std::uint32_t Random::bits() {
  if (used_ == block_.size()) {
    block_ = philox(counter_, key_);
    ++counter_[0];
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
