#include "labels.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {

std::string label_of(std::string_view name) {
  return replace_all(replace_all(replace_all(name, "_mse", " loss"), "_squared", "²"), "_", " ");
}

std::string shared_label(std::span<const std::string> labels) {
  if (std::ranges::all_of(labels,
                          [](const std::string& label) { return label.ends_with("error"); })) {
    return "error";
  }
  if (labels[0].ends_with("entropy")) return "cross-entropy";
  if (labels[0].ends_with("singular value")) return "singular value";
  return labels[0].ends_with("loss") || labels[0].ends_with("²") || labels[0].ends_with("variance")
             ? "loss"
             : "value";
}

std::string value_label(double value) {
  if (!std::isfinite(value)) return number_text(value);
  const double size = std::abs(value);
  if (size == 0 || (size >= 1e-3 && size < 1e3)) return fmt::format("{:.3g}", value);
  if (size >= 1e3 && (size < 1e5 || (size < 1e6 && std::fmod(size, 1e5) != 0))) {
    return fmt::format("{:.0f}", value);
  }
  return scientific_label(value);
}

std::string scientific_label(double value) {
  constexpr std::array<std::string_view, 10> kRaised{"⁰", "¹", "²", "³", "⁴",
                                                     "⁵", "⁶", "⁷", "⁸", "⁹"};
  const std::string scientific = fmt::format("{:.2e}", value);
  const auto parts = split(scientific, 'e');
  const double leading = to_number(parts[0]).value_or(1);
  std::string text = leading == 1 ? "10" : fmt::format("{}×10", leading);
  for (const char digit : number_text(to_number(parts[1]).value_or(0))) {
    text += digit == '-' ? "⁻" : kRaised[digit - '0'];
  }
  return text;
}

Index letters_in(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0U) != 0x80; });
}

std::string viridis(double position) {
  constexpr std::array<std::array<double, 3>, 9> kStops{{{68, 1, 84},
                                                         {71, 45, 123},
                                                         {59, 82, 139},
                                                         {44, 114, 142},
                                                         {33, 145, 140},
                                                         {40, 174, 128},
                                                         {94, 201, 98},
                                                         {173, 220, 48},
                                                         {253, 231, 37}}};
  const double scaled = std::clamp(position, 0.0, 1.0) * (kStops.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(scaled), kStops.size() - 2);
  std::string colour = "#";
  for (std::size_t i = 0; i < 3; ++i) {
    colour += fmt::format("{:02x}", std::lround(std::lerp(kStops[stop][i], kStops[stop + 1][i],
                                                          scaled - static_cast<double>(stop))));
  }
  return colour;
}

}  // namespace ddsweep
