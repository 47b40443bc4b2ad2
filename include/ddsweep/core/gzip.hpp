#pragma once

#include <string>
#include <string_view>

namespace ddsweep {

inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

/// Refuses damaged data, and data that expands past memory_for_one_input.
std::string gunzip(std::string_view packed);

}  // namespace ddsweep
