#include "ddsweep/data/layout.hpp"

#include <cmath>
#include <optional>
#include <vector>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

// Dimensions of size 1 change no input's place, so they are left out first.
InputLayout arrange(std::span<const double> dimensions, std::optional<std::size_t> channel_place) {
  std::vector<Index> sizes;
  InputLayout layout;
  for (std::size_t i = 0; i < dimensions.size(); ++i) {
    if (dimensions[i] == 1) continue;
    if (i == channel_place) {
      layout.channels = std::lround(dimensions[i]);
      layout.has_channels_first = sizes.empty();
    } else {
      sizes.push_back(std::lround(dimensions[i]));
    }
  }
  if (sizes.size() == 3 && !channel_place && sizes.front() != sizes.back()) {
    layout.has_channels_first = sizes.front() < sizes.back();
    layout.channels = std::min(sizes.front(), sizes.back());
    sizes.erase(layout.has_channels_first ? sizes.begin() : sizes.end() - 1);
  }
  if (sizes.size() > 2) return {};
  layout.rows = sizes.size() == 2 ? sizes.front() : 1;
  layout.columns = sizes.empty() ? 1 : sizes.back();
  return layout;
}

}  // namespace

std::string InputLayout::text() const {
  std::string points = is_image() ? fmt::format("{} x {}", rows, columns) : std::to_string(columns);
  if (channels == 1) return points;
  return has_channels_first ? fmt::format("{} channels x {}", channels, points)
                            : fmt::format("{} x {} channels", points, channels);
}

InputLayout layout_of(std::span<const double> dimensions) {
  return arrange(dimensions, std::nullopt);
}

InputLayout parse_layout(std::string_view text, Index inputs) {
  std::string words = lower(text);
  for (const std::string_view sign : {"x", "×", "*", ",", "(", ")", "[", "]", "\t"}) {
    words = replace_all(words, sign, " ");
  }
  std::vector<double> sizes;
  std::optional<std::size_t> channel_place;
  double product = 1;
  bool is_valid = true;
  for (const std::string_view word : split(words, ' ')) {
    if (word.empty()) continue;
    if (word.starts_with("channel") && !sizes.empty() && !channel_place) {
      channel_place = sizes.size() - 1;
      continue;
    }
    const double size = sizes.emplace_back(to_number(word).value_or(0));
    is_valid = is_valid && size >= 1 && size == std::round(size);
    product *= size;
  }
  if (!is_valid || sizes.empty() || sizes.size() > 3 || (channel_place == 1 && sizes.size() == 3)) {
    refuse(
        "data.shape: '{}' is not a shape like 40, 28 x 28, 100 x 2 channels or 3 channels x 32 x "
        "32",
        text);
  }
  if (product != real(inputs)) {
    refuse("data.shape = {} makes {} inputs, but an example has {}", text, product, inputs);
  }
  const InputLayout layout = arrange(sizes, channel_place);
  if (!layout.is_known()) {
    refuse("data.shape = {}: write the word channels after the first or the last number", text);
  }
  return layout;
}

}  // namespace ddsweep
