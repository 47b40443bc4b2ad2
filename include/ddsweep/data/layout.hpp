#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ddsweep/core/index.hpp"

namespace ddsweep {

/// How the inputs of one example form a signal or an image. A signal has one row.
struct InputLayout {
  Index rows = 0;  ///< zero if they form neither
  Index columns = 0;
  Index channels = 1;
  bool has_channels_first = false;

  [[nodiscard]] bool is_known() const { return rows > 0; }
  [[nodiscard]] bool is_image() const { return rows > 1; }
  /// Positions are numbered row by row.
  [[nodiscard]] Index input_at(Index position, Index channel) const {
    return has_channels_first ? channel * rows * columns + position : position * channels + channel;
  }
  /// As data.shape takes it: "28 x 28", "3 channels x 32 x 32".
  [[nodiscard]] std::string text() const;

  bool operator==(const InputLayout&) const = default;
  void serialize(auto& archive) { archive(rows, columns, channels, has_channels_first); }
};

/// From the dimensions of one example in an array. Of three, the smaller end holds the channels.
InputLayout layout_of(std::span<const double> dimensions);

/// The value of data.shape, which must account for so many inputs.
InputLayout parse_layout(std::string_view text, Index inputs);

}  // namespace ddsweep
