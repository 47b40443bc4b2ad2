#include <algorithm>
#include <array>
#include <cmath>

#include "ddsweep/core/error.hpp"
#include "drawing.hpp"

namespace ddsweep {
namespace {

constexpr int kLabelWidth = 9;

// The nearest of the 216 colours that every terminal of this century has, lightened so that it
// shows on a dark background too.
std::string painted(const std::string& text, const std::string& colour) {
  if (colour.empty()) return text;
  int code = 0;
  for (std::size_t at = 1; at < 7; at += 2) {
    code = 6 * code + 1 + std::stoi(colour.substr(at, 2), nullptr, 16) / 64;
  }
  return fmt::format("\033[38;5;{}m{}\033[0m", 16 + code, text);
}

/// Characters of two by four dots.
class Canvas {
 public:
  Canvas(int columns, int rows) : columns_(columns), rows_(rows), cells_(Index{columns} * rows) {}

  /// Positions are shares of the width and the height, from the bottom left.
  void line(double from_x, double from_y, double to_x, double to_y, const std::string& colour,
            int spacing) {
    from_y = std::clamp(from_y, 0.0, 1.0);
    to_y = std::clamp(to_y, 0.0, 1.0);
    const int steps = 1 + static_cast<int>(std::max(2 * columns_ * std::abs(to_x - from_x),
                                                    4 * rows_ * std::abs(to_y - from_y)));
    for (int step = 0; step <= steps; ++step) {
      if (++drawn_ % spacing != 0) continue;
      const int x = static_cast<int>(
          std::lround(std::lerp(from_x, to_x, 1.0 * step / steps) * (2 * columns_ - 1)));
      const int y = static_cast<int>(
          std::lround((1 - std::lerp(from_y, to_y, 1.0 * step / steps)) * (4 * rows_ - 1)));
      constexpr std::array<std::array<unsigned, 4>, 2> kBits{{{1, 2, 4, 64}, {8, 16, 32, 128}}};
      Glyph& glyph = cells_.at(Index{y / 4} * columns_ + x / 2);
      glyph.dots |= kBits[x % 2][y % 4];
      glyph.colour = colour;
    }
  }

  [[nodiscard]] std::string row_text(int row) const {
    std::string text;
    for (const auto& [dots, colour] : std::span(cells_).subspan(Index{row} * columns_, columns_)) {
      const std::string braille{'\xe2', static_cast<char>(0xa0U | dots >> 6U),
                                static_cast<char>(0x80U | (dots & 63U))};
      text += dots == 0 ? " " : painted(braille, colour);
    }
    return text.substr(0, text.find_last_not_of(' ') + 1);
  }

 private:
  struct Glyph {
    unsigned dots = 0;
    std::string colour;
  };

  int columns_;
  int rows_;
  int drawn_ = 0;
  std::vector<Glyph> cells_;
};

std::string chart_text(const Figure& figure, const Panel& panel, std::size_t row, int columns,
                       bool colour) {
  const Scale& y = figure.rows[row].y;
  const int rows = row == 0 ? 14 : 6;
  Canvas canvas(columns, rows);
  for (const Marker& marker : panel.markers) {
    canvas.line(figure.x.share(marker.x), 0, figure.x.share(marker.x), 1, "", 4);
  }
  for (const Series& series : panel.charts[row]) {
    for (std::size_t i = 0; i < series.dots.size(); ++i) {
      const Dot& from = series.dots[i == 0 ? 0 : i - 1];
      canvas.line(figure.x.share(from.x), y.share(from.y), figure.x.share(series.dots[i].x),
                  y.share(series.dots[i].y), colour ? figure.colour_of(series) : "",
                  series.metric == 0 ? 1 : 3);
    }
  }
  std::vector<std::string> labels(rows);
  for (const Tick& tick : y.ticks(rows / 2)) {
    labels[std::lround((1 - y.share(tick.value)) * (4 * rows - 1)) / 4] = tick.label;
  }
  const auto& metrics = figure.rows[row].labels;
  std::string text = metrics[0];
  for (std::size_t i = 1; i < metrics.size(); ++i) {
    text += (i == 1 ? "; dotted: " : ", ") + metrics[i];
  }
  text += '\n';
  for (int i = 0; i < rows; ++i) {
    text += fmt::format("{:>{}} {}{}\n", labels[i], kLabelWidth - 2, labels[i].empty() ? "│" : "┤",
                        canvas.row_text(i));
  }
  return text;
}

std::string x_axis_text(const Scale& x, int columns) {
  std::string rule = fmt::format("{:{}}└", "", kLabelWidth - 1);
  std::string labels(kLabelWidth - 1, ' ');
  int used = 0;
  for (const Tick& tick : x.ticks(std::max(columns / 10, 2))) {
    const int column =
        std::max(static_cast<int>(std::lround(x.share(tick.value) * (2 * columns - 1)) / 2), used);
    for (int i = used; i < column; ++i) rule += "─";
    rule += "┬";
    labels += fmt::format("{:>{}}", tick.label, column + 1 - used + (used == 0 ? 2 : 0));
    used = column + 1;
  }
  for (; used < columns; ++used) rule += "─";
  return fmt::format("{}\n{}\n{:>{}}\n", rule, labels, x.label, kLabelWidth + columns);
}

}  // namespace

std::string terminal_drawing(const Figure& figure, int columns, bool colour) {
  columns = std::clamp(columns, 40, 120) - kLabelWidth - 1;
  std::string text = figure.title.empty() ? "" : figure.title + '\n';
  for (const Panel& panel : figure.panels) {
    if (!panel.title.empty()) text += panel.title + '\n';
    for (std::size_t row = 0; row < figure.rows.size(); ++row) {
      text += chart_text(figure, panel, row, columns, colour);
    }
    text += x_axis_text(figure.x, columns);
  }
  if (!figure.curve_title.empty()) {
    text += figure.curve_title + ':';
    const std::size_t stride = 1 + figure.curves.size() / 11;
    for (std::size_t i = 0; i < figure.curves.size(); i += stride) {
      text += painted(" ━ ", colour ? figure.colour_of({i, 0, {}}) : "") + figure.curves[i].label;
    }
    text += '\n';
  }
  for (const Marker& marker : figure.panels[0].markers) {
    text += fmt::format("{} at {:g}; ", figure.marker_label(marker.kind), marker.x);
  }
  return text + figure.centre + '\n';
}

}  // namespace ddsweep
