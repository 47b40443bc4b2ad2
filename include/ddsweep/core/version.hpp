#pragma once

#include <string_view>

namespace ddsweep {

std::string_view version();

}  // namespace ddsweep
