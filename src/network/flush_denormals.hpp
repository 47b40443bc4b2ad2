#pragma once

#include <cstdint>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace ddsweep::network {

/// Treats denormal numbers as zero on this thread while it lives. The velocity of a weight that no
/// example touches decays into them, and most x86 processors then run many times slower.
class FlushDenormals {
 public:
#ifdef __x86_64__
  FlushDenormals() : saved_(_mm_getcsr()) { _mm_setcsr(saved_ | kFlushResults | kFlushOperands); }
  ~FlushDenormals() { _mm_setcsr(saved_); }
#else
  FlushDenormals() {}
  ~FlushDenormals() {}
#endif
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  static constexpr std::uint32_t kFlushResults = 0x8000;
  static constexpr std::uint32_t kFlushOperands = 0x0040;
  [[maybe_unused]] std::uint32_t saved_ = 0;
};

}  // namespace ddsweep::network
