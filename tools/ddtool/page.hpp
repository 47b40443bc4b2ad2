// Where the parts of a figure go on the page, in inches from its top left corner. gnuplot's own
// layout differs between its terminals, and does not line up the charts of a multiplot.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "figure.hpp"

namespace ddsweep {

struct Spot {
  double x = 0;
  double y = 0;
};

struct Box {
  double left;
  double top;
  double width;
  double height;

  [[nodiscard]] double right() const { return left + width; }
  [[nodiscard]] double bottom() const { return top + height; }
  [[nodiscard]] Spot centre() const { return {left + width / 2, top + height / 2}; }
};

/// What is drawn on a point whose cells failed, or have a caveat.
enum class Symbol : std::uint8_t { kFailure, kCaveat };

/// A label beside a sample of a curve's line, a marker's or a symbol; with none, it is a heading.
struct LegendEntry {
  std::string label;
  std::optional<std::size_t> curve;
  std::optional<Marker::Kind> marker;
  std::optional<Symbol> symbol;
  Spot start;
};

/// One chart, and the words around it. Charts that share an axis label it only once.
struct ChartPlace {
  Box box;
  std::vector<std::pair<std::string, Spot>> title;  ///< its lines
  std::optional<Spot> x_label;
  std::optional<Spot> y_label;
  std::vector<Spot> key;  ///< where each of its metrics is named, if that is done here
  std::optional<Box> colour_bar;
};

/// One column of a paper wide for one panel, and two for more.
class Page {
 public:
  static constexpr double kSampleLength = 0.18;  ///< of a line in a legend
  static constexpr double kSampleRoom = 0.22;    ///< from its start to its label

  explicit Page(const Figure& figure);

  [[nodiscard]] double width() const { return width_; }
  [[nodiscard]] double height() const { return height_; }
  /// Whether a colour bar stands in for the curves' legend.
  [[nodiscard]] bool has_bar() const { return has_bar_; }
  [[nodiscard]] const std::vector<LegendEntry>& legend() const { return legend_; }

  [[nodiscard]] Spot title() const { return {width_ / 2, 0.12}; }
  [[nodiscard]] Spot footnote_end() const { return {width_ - 0.08, height_ - 0.1}; }
  [[nodiscard]] Spot bar_label(const Box& bar) const { return {width_ - 0.08, bar.centre().y}; }
  [[nodiscard]] std::vector<Tick> x_ticks() const;
  [[nodiscard]] std::vector<Tick> y_ticks(std::size_t row) const;
  [[nodiscard]] std::vector<Tick> bar_ticks(std::size_t row) const;
  [[nodiscard]] ChartPlace chart(std::size_t panel, std::size_t row) const;

 private:
  /// Returns the lower edge of the title and the legend.
  double place_legend();
  /// At least `usual`, and enough for the widest of some rows' ticks beside `other` things.
  [[nodiscard]] double margin_for(std::vector<Tick> (Page::*ticks)(std::size_t) const, double other,
                                  double usual) const;
  /// From one column of panels to the next.
  [[nodiscard]] double pitch() const;
  /// The room for the lines of titles after their first.
  [[nodiscard]] double wrap_height() const;
  [[nodiscard]] double chart_height(std::size_t row) const;
  [[nodiscard]] double key_height(std::size_t row) const;
  [[nodiscard]] double height_above(std::size_t row) const;
  [[nodiscard]] double panel_height() const;

  const Figure& figure_;
  std::size_t columns_;
  bool has_bar_;
  double width_;
  double left_margin_;
  double right_margin_;
  double wrap_height_;
  std::vector<LegendEntry> legend_;
  double top_;  // of the first panels
  double height_;
};

}  // namespace ddsweep
