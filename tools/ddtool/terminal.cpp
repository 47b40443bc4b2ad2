#include <algorithm>
#include <array>
#include <cmath>

#include "ddsweep/core/error.hpp"
#include "drawing.hpp"
#include "labels.hpp"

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
    if (!std::isfinite(from_y + to_y) || std::max(from_y, to_y) < 0) return;
    const int steps = 1 + static_cast<int>(std::max(2 * columns_ * std::abs(to_x - from_x),
                                                    4 * rows_ * std::abs(to_y - from_y)));
    for (int step = 0; step <= steps; ++step) {
      const double height = std::lerp(from_y, to_y, 1.0 * step / steps);
      if (++drawn_ % spacing != 0 || height < 0 || height > 1) continue;
      const int x = static_cast<int>(
          std::lround(std::lerp(from_x, to_x, 1.0 * step / steps) * (2 * columns_ - 1)));
      const int y = static_cast<int>(std::lround((1 - height) * (4 * rows_ - 1)));
      constexpr std::array<std::array<unsigned, 4>, 2> kBits{{{1, 2, 4, 64}, {8, 16, 32, 128}}};
      Glyph& glyph = cells_.at(Index{y / 4} * columns_ + x / 2);
      glyph.dots |= kBits[x % 2][y % 4];
      glyph.colour = colour;
    }
  }

  void mark(double x, double y, const char* symbol, const std::string& colour) {
    const Index row = std::lround((1 - std::clamp(y, 0.0, 1.0)) * (4 * rows_ - 1)) / 4;
    cells_.at(row * columns_ + std::lround(x * (2 * columns_ - 1)) / 2) = {0, colour, symbol};
  }

  [[nodiscard]] std::string row_text(int row) const {
    std::string text;
    for (const auto& [dots, colour, symbol] :
         std::span(cells_).subspan(Index{row} * columns_, columns_)) {
      const std::string braille{'\xe2', static_cast<char>(0xa0U | dots >> 6U),
                                static_cast<char>(0x80U | (dots & 63U))};
      text +=
          dots == 0 && symbol.empty() ? " " : painted(symbol.empty() ? braille : symbol, colour);
    }
    return text.substr(0, text.find_last_not_of(' ') + 1);
  }

 private:
  struct Glyph {
    unsigned dots = 0;
    std::string colour;
    std::string symbol;  // in place of the dots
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
      const Dot& to = series.dots[i];
      const Dot& from = i > 0 && std::isfinite(series.dots[i - 1].y) ? series.dots[i - 1] : to;
      const std::string paint = colour ? figure.colour_of(series) : "";
      const double height = std::isfinite(to.y) ? y.share(to.y) : kInfinity;
      canvas.line(figure.x.share(from.x), y.share(from.y), figure.x.share(to.x), height, paint,
                  series.metric == 0 ? 1 : 3);
      if (to.has_failures || to.has_caveats) {
        canvas.mark(figure.x.share(to.x), height, to.has_failures ? "×" : "○", paint);
      }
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
  std::string labels;
  int used = 0;
  for (const Tick& tick : x.ticks_along(std::max(columns / 10, 2), columns)) {
    const int column =
        std::max(static_cast<int>(std::lround(x.share(tick.value) * (2 * columns - 1)) / 2), used);
    for (int i = used; i < column; ++i) rule += "─";
    rule += "┬";
    const Index start = kLabelWidth + column - letters_in(tick.label) / 2;
    labels += std::string(std::max<Index>(start - letters_in(labels), 1), ' ') + tick.label;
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
    for (const std::size_t i : spread_over(figure.curves.size(), 10)) {
      text += painted(" ━ ", colour ? figure.colour_of({i, 0, {}}) : "") + figure.curves[i].label;
    }
    text += '\n';
  }
  const std::span markers = figure.panels[0].markers;
  for (const std::size_t i : spread_over(markers.size(), 4)) {
    text += fmt::format("{} at {:g}; ", figure.marker_label(markers[i].kind), markers[i].x);
  }
  if (figure.has_failures) text += fmt::format("× {}; ", Figure::kFailureLabel);
  if (!figure.caveat.empty()) text += fmt::format("○ {}; ", figure.caveat);
  return text + figure.centre + '\n';
}

}  // namespace ddsweep
