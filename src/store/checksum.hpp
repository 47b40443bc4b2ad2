#pragma once

#include <cstdint>
#include <span>

#include <libdeflate.h>

namespace ddsweep {

/// HDF5 checks its own metadata but not the values, so a file carries a CRC-32 of those. They pass
/// through this, in the same order, on their way in and on their way out.
class Checksum {
 public:
  template <typename Contiguous>
  Contiguous operator()(Contiguous values) {
    const auto bytes = std::as_bytes(std::span(values));
    if (!bytes.empty()) crc_ = libdeflate_crc32(crc_, bytes.data(), bytes.size());
    return values;
  }
  [[nodiscard]] double value() const { return crc_; }

 private:
  std::uint32_t crc_ = 0;
};

}  // namespace ddsweep
