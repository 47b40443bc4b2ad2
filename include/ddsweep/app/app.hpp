#pragma once

namespace ddsweep {

/// The whole ddsweep program. A program that registers its own model or feature map ends by calling
/// this.
int run_ddsweep(int argc, char** argv);

}  // namespace ddsweep
