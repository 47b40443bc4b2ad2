// libdeflate is three times as fast as zlib, but wants room for a whole gzip member at once.
#include "ddsweep/core/gzip.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>

#include <libdeflate.h>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/memory.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {

std::string gunzip(std::string_view packed) {
  constexpr std::size_t kMostExpansion = 1032;
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  std::size_t stated = 0;  // the last four bytes: a good guess, unless the file is damaged
  for (std::size_t i = 1; i <= 4 && i <= packed.size(); ++i) {
    stated = stated << 8U | static_cast<std::uint8_t>(packed[packed.size() - i]);
  }
  const auto most = static_cast<std::size_t>(memory_for_one_input());
  // Each try frees the room of the one before, so that the limit holds for them all.
  for (std::size_t room = std::min({stated, kMostExpansion * packed.size(), most});;
       room = std::min(std::max(2 * room, 4 * packed.size()), most)) {
    std::string bytes = large_string(room);
    std::string_view rest = packed;
    std::size_t size = 0;
    libdeflate_result result = LIBDEFLATE_SUCCESS;
    while (result == LIBDEFLATE_SUCCESS && is_gzip(rest)) {
      std::size_t used = 0;
      std::size_t made = 0;
      result = libdeflate_gzip_decompress_ex(inflater.get(), rest.data(), rest.size(), &bytes[size],
                                             room - size, &used, &made);
      if (result != LIBDEFLATE_SUCCESS) break;
      rest.remove_prefix(used);
      size += made;
    }
    if (result != LIBDEFLATE_INSUFFICIENT_SPACE || room >= kMostExpansion * packed.size()) {
      if (rest.find_first_not_of('\0') != std::string_view::npos) {
        refuse("it is a truncated or damaged gzip file");
      }
      bytes.resize(size);
      return bytes;
    }
    if (room == most) {
      refuse("it expands to more than {}, which is half of the available memory",
             bytes_text(static_cast<double>(most)));
    }
  }
}

}  // namespace ddsweep
