#include "ddsweep/core/version.hpp"

namespace ddsweep {

std::string_view version() { return DDSWEEP_VERSION; }

}  // namespace ddsweep
