#include "hdf5/filters.hpp"

#include <array>
#include <utility>

#include <fmt/format.h>
#include <hdf5.h>

namespace ddsweep::hdf5 {
namespace {

constexpr H5Z_filter_t kLzf = 32000;

// A control byte below 32 is followed by that many bytes and one more. Any other holds a length in
// its top three bits, and the start of a distance back into the output. Returns the size, or zero.
std::size_t expand_lzf(std::span<const std::uint8_t> packed, std::span<std::uint8_t> out) {
  std::size_t size = 0;
  for (std::size_t at = 0; at < packed.size();) {
    const std::size_t control = packed[at++];
    std::size_t length = control >> 5U;
    if (at + (length == 0 ? control + 1 : length == 7 ? 2 : 1) > packed.size()) return 0;
    const std::uint8_t* source = &packed[at];
    if (length == 0) {
      at += length = control + 1;
    } else {
      length += 2 + (length == 7 ? packed[at++] : 0);
      const std::size_t distance = ((control & 31U) << 8U) + packed[at++] + 1;
      if (distance > size) return 0;
      source = &out[size - distance];
    }
    if (size + length > out.size()) return 0;
    while (length-- > 0) out[size++] = *source++;  // one at a time, since the two may overlap
  }
  return size;
}

// h5py stores a chunk's size as the filter's third parameter.
std::size_t read_lzf(unsigned flags, std::size_t count, const unsigned* parameters,
                     std::size_t size, std::size_t* capacity, void** buffer) {
  if ((flags & H5Z_FLAG_REVERSE) == 0 || count < 3) return 0;
  const std::size_t room = 4 * std::size_t{parameters[2]};  // texts are stored larger than it says
  auto* out = static_cast<std::uint8_t*>(H5allocate_memory(room, false));
  if (out == nullptr) return 0;
  const std::size_t made = expand_lzf({static_cast<std::uint8_t*>(*buffer), size}, {out, room});
  H5free_memory(std::exchange(*buffer, out));
  *capacity = room;
  return made;
}

}  // namespace

void require_filters(const Dataset& dataset) {
  const Handle properties(H5Dget_create_plist(dataset.id()), H5Pclose);
  for (int i = 0; i < H5Pget_nfilters(properties.id()); ++i) {
    std::array<char, 40> name{};
    const H5Z_filter_t filter = H5Pget_filter2(properties.id(), i, nullptr, nullptr, nullptr,
                                               name.size(), name.data(), nullptr);
    if (filter == kLzf) {
      const H5Z_class2_t lzf{H5Z_CLASS_T_VERS, kLzf, 0, 1, "lzf", nullptr, nullptr, read_lzf};
      H5Zregister(&lzf);
    }
    if (H5Zfilter_avail(filter) <= 0) {
      throw Error(
          fmt::format("it is compressed with filter {} ({}); save it with gzip, lzf or none",
                      filter, name.data()));
    }
  }
}

}  // namespace ddsweep::hdf5
