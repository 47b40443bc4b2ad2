// The words and colours of figures.
#pragma once

#include <cmath>
#include <span>
#include <string>
#include <string_view>

namespace ddsweep {

/// "test loss" for "test_mse".
std::string label_of(std::string_view name);

/// The label of an axis that several metrics share.
std::string shared_label(std::span<const std::string> labels);

/// "0.01", "3000", "10⁻⁸".
std::string value_label(double value);

/// "10⁴", "2.5×10⁻³".
std::string scientific_label(double value);

/// The rest of viridis is too pale for lines on white.
inline constexpr double kBrightestLine = 0.86;

/// Viridis, as "#rrggbb", for a position from 0 to 1.
std::string viridis(double position);

}  // namespace ddsweep
