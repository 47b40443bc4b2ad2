// The words and colours of figures.
#pragma once

#include <array>
#include <cmath>
#include <span>
#include <string>
#include <string_view>

#include "ddsweep/core/index.hpp"

namespace ddsweep {

/// "test loss" for "test_mse".
std::string label_of(std::string_view name);

/// The label of an axis that several metrics share.
std::string shared_label(std::span<const std::string> labels);

/// "0.01", "3000", "10⁻⁸".
std::string value_label(double value);

/// "10⁴", "2.5×10⁻³".
std::string scientific_label(double value);

Index letters_in(std::string_view text);

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
inline constexpr std::array<const char*, 7> kKindColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                         "#000000", "#e69f00", "#56b4e9"};

/// The rest of viridis is too pale for lines on white.
inline constexpr double kBrightestLine = 0.86;

/// Viridis, as "#rrggbb", for a position from 0 to 1.
std::string viridis(double position);

}  // namespace ddsweep
