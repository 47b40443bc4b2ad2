// Writes a figure, as its Page places it, in gnuplot's language.
#include <algorithm>
#include <cmath>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "drawing.hpp"
#include "labels.hpp"
#include "page.hpp"

namespace ddsweep {
namespace {

constexpr std::array<const char*, 4> kDashes{"solid", "(6,3)", "(1,3)", "(8,3,1,3)"};
constexpr const char* kOverHeat = "#e4572e";  // which shows on all of viridis, and on white

// In single quotes gnuplot expands nothing: no backticks, macros or escapes. A quote is joined on
// as a string of its own, since gnuplot 5.4 rejects a doubled one in some places.
std::string literal(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c >= 0 && c < ' '; }, ' ');
  return '\'' + replace_all(text, "'", R"('."'".')") + '\'';
}

// The three terminals count sizes differently; these give the same 8-point picture.
std::string terminal_for(PictureFormat format, double width, double height) {
  if (format == PictureFormat::kSvg) {
    return fmt::format(
        "svg size {:.0f},{:.0f} dynamic noenhanced font 'Arial,8' fontscale 1.333 "
        "background 'white' rounded linewidth 1.333 dashlength 1.6",
        96 * width, 96 * height);
  }
  if (format == PictureFormat::kPng) {
    return fmt::format(
        "pngcairo size {:.0f},{:.0f} noenhanced font 'Arial,8' fontscale 3.125 "
        "linewidth 4.17 dashlength 4 pointscale 3.125 rounded",
        300 * width, 300 * height);
  }
  return fmt::format(
      "pdfcairo size {:.2f}in,{:.2f}in noenhanced font 'Arial,8' fontscale 0.75 "
      "linewidth 2 dashlength 3 pointscale 1.5 rounded",
      width, height);
}

std::string ticks_text(std::span<const Tick> ticks, bool labelled) {
  std::vector<std::string> items;
  for (const Tick& tick : ticks) {
    items.push_back(fmt::format("{} {:.17e}", literal(labelled ? tick.label : ""), tick.value));
  }
  return '(' + join(items) + ')';
}

// The edges of the cells around sorted values, halfway between neighbours.
std::vector<double> cell_edges(const Scale& scale, std::span<const double> values) {
  std::vector<double> edges{scale.least};
  for (std::size_t i = 1; i < values.size(); ++i) {
    edges.push_back(scale.at_share((scale.share(values[i - 1]) + scale.share(values[i])) / 2));
  }
  edges.push_back(scale.most);
  return edges;
}

const char* point_style(Symbol symbol) {
  return symbol == Symbol::kFailure ? "pointtype 2 pointsize 0.9" : "pointtype 6 pointsize 1.1";
}

class Script {
 public:
  explicit Script(const Figure& figure) : figure_(figure), page_(figure) {}

  std::string text(PictureFormat format, const std::string& output) {
    add("set encoding utf8\nset terminal {}", terminal_for(format, page_.width(), page_.height()));
    // "./" keeps a name that starts with "|" from being run as a command.
    if (!output.empty()) {
      add("set output {}", literal(output.starts_with('/') ? output : "./" + output));
    }
    add("unset key\nset border 3 linewidth 0.6 linecolor '#444444'");
    add("set tics out nomirror scale 0.45,0");
    add("set grid ytics linetype 1 linewidth 0.4 linecolor '#e4e4e4'\nset clip two\nset multiplot");
    add_headings();
    for (std::size_t panel = 0; panel < figure_.panels.size(); ++panel) {
      for (std::size_t row = 0; row < figure_.rows.size(); ++row) add_chart(panel, row);
    }
    add("unset multiplot");
    return data_ + commands_;
  }

 private:
  template <typename... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    (commands_ += fmt::format(format, std::forward<Args>(args)...)) += '\n';
  }

  [[nodiscard]] std::string screen(Spot spot) const {
    return fmt::format("screen {:.4f},{:.4f}", spot.x / page_.width(), 1 - spot.y / page_.height());
  }

  static std::string line_style(const std::string& colour, std::size_t dashes, double width = 1.1) {
    // The SVG terminal keeps the last line's dashes unless the colour or the width changes too.
    return fmt::format("linecolor '{}' linewidth {:.2f} dashtype {}", colour,
                       width + 0.01 * static_cast<double>(dashes),
                       kDashes[dashes % kDashes.size()]);
  }

  [[nodiscard]] std::string line_style(const Series& series) const {
    return line_style(figure_.colour_of(series), series.metric);
  }

  [[nodiscard]] std::string marker_style(const Marker& marker) const {
    const std::string colour = marker.curve   ? figure_.curves[*marker.curve].colour
                               : figure_.heat ? kOverHeat
                                              : "#555555";
    if (marker.kind == Marker::Kind::kAtSetting) return line_style(colour, 2, 0.9);
    if (marker.kind == Marker::Kind::kAtNominalThreshold) return line_style(colour, 3, 0.5);
    // Wide and pale, so that a peak or a switch point on top of it does not hide it.
    return marker.curve || figure_.heat ? line_style(colour, 1, figure_.heat ? 0.9 : 0.6)
                                        : line_style("#d0d0d0", 0, 2.5);
  }

  [[nodiscard]] const char* symbol_colour() const { return figure_.heat ? kOverHeat : "#222222"; }

  void add_label(const std::string& text, Spot spot, std::string_view style) {
    add("set label {} at {} {}", literal(text), screen(spot), style);
  }

  void add_key_line(const std::string& label, const std::string& line, Spot start) {
    add("set arrow from {} to {} nohead front {}", screen(start),
        screen({start.x + Page::kSampleLength, start.y}), line);
    add_label(label, {start.x + Page::kSampleRoom, start.y}, "front");
  }

  void add_headings() {
    if (!figure_.title.empty()) add_label(figure_.title, page_.title(), "center font ',9'");
    for (const auto& [label, curve, marker, symbol, start] : page_.legend()) {
      if (curve) {
        add_key_line(label, line_style({*curve, 0, {}}), start);
      } else if (marker) {
        add_key_line(label, marker_style({*marker, 0, {}}), start);
      } else if (symbol) {
        add_label(
            "", {start.x + Page::kSampleLength / 2, start.y},
            fmt::format("front point {} linecolor '{}'", point_style(*symbol), symbol_colour()));
        add_label(label, {start.x + Page::kSampleRoom, start.y}, "front");
      } else {
        add_label(label, start, "front");
      }
    }
    add_label(page_.has_bar() ? figure_.centre : figure_.spread, page_.footnote_end(),
              "right textcolor '#666666' font ',7'");
  }

  void add_scale(std::string_view axis, const Scale& scale, std::span<const Tick> ticks,
                 bool labelled) {
    add("unset logscale {0}\nset {0}range [{1:.17e}:{2:.17e}]", axis, scale.least, scale.most);
    if (scale.log) add("set logscale {}", axis);
    add("set {}tics {}", axis, ticks_text(ticks, labelled));
  }

  void add_colour_bar(const Box& bar, std::size_t row_index) {
    const ChartRow& row = figure_.rows[row_index];
    std::vector<std::string> stops;
    for (int i = 0; i <= 16; ++i) {
      stops.push_back(
          fmt::format("{} '{}'", i, viridis((figure_.heat ? 1 : kBrightestLine) * i / 16)));
    }
    add("set palette defined ({})", join(stops));
    if (figure_.heat) {
      add_scale("cb", row.y, page_.bar_ticks(row_index), true);
    } else {
      add("set cbrange [0:{}]\nset cbtics {}", figure_.curves.size() - 1,
          ticks_text(page_.bar_ticks(row_index), true));
    }
    add("set colorbox vertical user noborder origin {} size screen {:.4f},{:.4f}",
        screen({bar.left, bar.bottom()}), bar.width / page_.width(), bar.height / page_.height());
    add_label(figure_.heat ? row.y.label : figure_.curve_title, page_.bar_label(bar),
              "center rotate by 90");
  }

  void add_markers(std::span<const Marker> markers) {
    for (const Marker& marker : markers) {
      add("set arrow from first {0:e}, graph 0 to first {0:e}, graph 1 nohead {1} {2}", marker.x,
          figure_.heat ? "front" : "back", marker_style(marker));
    }
  }

  // On a map, the markers of all rows join into one line for each sort.
  std::vector<std::string> marker_paths(const Panel& panel) {
    std::vector<std::string> paths;
    for (const bool is_setting : {false, true}) {
      const auto is_of_sort = [&](const Marker& one) {
        return (one.kind == Marker::Kind::kAtSetting) == is_setting;
      };
      const auto shown = std::ranges::find_if(panel.markers, is_of_sort);
      if (shown == panel.markers.end()) continue;
      std::string rows;
      bool is_upright = true;
      for (const Line& line : panel.lines) {
        const auto own = std::ranges::find_if(line.markers, is_of_sort);
        if (own == line.markers.end()) continue;
        is_upright = is_upright && own->x == shown->x;
        rows += fmt::format("{:.7g} {:.7g}\n", own->x,
                            figure_.heat->place(figure_.curves[line.curve].value));
      }
      if (is_upright) {
        add_markers({shown, 1});
      } else {
        paths.push_back(add_data("x, y; " + figure_.marker_label(shown->kind), rows) +
                        " with lines " + marker_style(*shown));
      }
    }
    return paths;
  }

  // A point with no value is marked at the top of its chart.
  void add_symbols(Symbol symbol, std::span<const Series> chart, const Scale& y,
                   std::vector<std::string>& layers) {
    for (const Series& series : chart) {
      std::string rows;
      for (const Dot& dot : series.dots) {
        if (!(symbol == Symbol::kFailure ? dot.has_failures : dot.has_caveats)) continue;
        const double height = figure_.heat ? figure_.heat->place(figure_.curves[series.curve].value)
                              : std::isfinite(dot.y) ? std::max(dot.y, y.at_share(0.01))
                                                     : y.at_share(0.98);
        rows += fmt::format("{:.7g} {:.7g}\n", figure_.x.place(dot.x), height);
      }
      if (rows.empty()) continue;
      layers.push_back(fmt::format(
          "{} with points {} linecolor '{}'",
          add_data(symbol == Symbol::kFailure ? "x, y; failures" : "x, y; caveats", rows),
          point_style(symbol), symbol_colour()));
    }
  }

  void add_chart(std::size_t index, std::size_t row_index) {
    const Panel& panel = figure_.panels[index];
    const ChartRow& row = figure_.rows[row_index];
    const Scale& y = figure_.heat ? *figure_.heat : row.y;
    const ChartPlace place = page_.chart(index, row_index);
    const Box& box = place.box;
    add("\nset margins screen {:.4f}, screen {:.4f}, screen {:.4f}, screen {:.4f}",
        box.left / page_.width(), box.right() / page_.width(), 1 - box.bottom() / page_.height(),
        1 - box.top / page_.height());
    add_scale("x", figure_.x, page_.x_ticks(), place.x_label.has_value());
    add_scale("y", y, page_.y_ticks(row_index), place.y_label.has_value());
    if (place.x_label) add_label(figure_.x.label, *place.x_label, "center");
    if (place.y_label) add_label(y.label, *place.y_label, "center rotate by 90");
    for (const auto& [line, spot] : place.title) add_label(line, spot, "center");
    if (!figure_.heat) add_markers(panel.markers);
    for (std::size_t i = 0; i < place.key.size(); ++i) {
      const std::string colour =
          figure_.curves.size() > 1 ? "#333333" : figure_.colour_of({0, i, {}});
      add_key_line(row.labels[i], line_style(colour, i), place.key[i]);
    }
    add("unset colorbox");
    if (place.colour_bar) add_colour_bar(*place.colour_bar, row_index);
    std::vector<std::string> layers = figure_.heat ? heat_layers(panel.charts[row_index], row.y)
                                                   : line_layers(panel.charts[row_index], row.y);
    if (figure_.heat) std::ranges::move(marker_paths(panel), std::back_inserter(layers));
    for (const Symbol symbol : {Symbol::kFailure, Symbol::kCaveat}) {
      add_symbols(symbol, panel.charts[row_index], row.y, layers);
    }
    // Draws nothing, but a plot needs a layer, and a colour bar one that uses the palette.
    layers.emplace_back("'+' using 1:(NaN):(1) with lines palette");
    add("plot {}\nunset label\nunset arrow", join(layers, ", \\\n     "));
  }

  std::string add_data(const std::string& heading, const std::string& lines) {
    std::string name = fmt::format("$data{}", ++blocks_);
    data_ += fmt::format("{} << END\n# {}\n{}END\n", name, replace_all(heading, "\n", " "), lines);
    return name;
  }

  std::vector<std::string> line_layers(std::span<const Series> chart, const Scale& y) {
    std::vector<std::string> bands;
    std::vector<std::string> lines;
    for (const Series& series : chart) {
      const Index drawn =
          std::ranges::count_if(series.dots, [](const Dot& dot) { return std::isfinite(dot.y); });
      if (drawn == 0) continue;
      std::string rows;
      for (const Dot& dot : series.dots) {
        if (!std::isfinite(dot.y)) {
          if (!rows.empty() && !rows.ends_with("\n\n")) rows += '\n';  // which breaks the line
          continue;
        }
        const auto in_chart = [&](double value) { return std::clamp(value, y.least, y.most); };
        rows += fmt::format("{:.7g} {:.7g} {:.7g} {:.7g}\n", figure_.x.place(dot.x), y.place(dot.y),
                            in_chart(dot.low), in_chart(dot.high));
      }
      const std::string name = add_data(
          "x, centre, band from, band to; curve " + figure_.curves[series.curve].label, rows);
      if (drawn == 1) {
        lines.push_back(fmt::format("{} with yerrorbars pointtype 7 pointsize 0.4 {}", name,
                                    line_style(series)));
        continue;
      }
      if (!page_.has_bar() &&
          std::ranges::any_of(series.dots, [](const Dot& dot) { return dot.low < dot.high; })) {
        bands.push_back(
            fmt::format("{} using 1:3:4 with filledcurves fillcolor '{}' fillstyle transparent "
                        "solid 0.22 noborder",
                        name, figure_.colour_of(series)));
      }
      const bool dotted = series.dots.size() <= 25 && series.metric == 0 && !page_.has_bar();
      // Where lines coincide, dashes go on top of solid ones, and dark colours on top of pale ones.
      lines.insert(series.metric == 0 ? lines.begin() : lines.end(),
                   fmt::format("{} with {} {}", name,
                               dotted ? "linespoints pointtype 7 pointsize 0.22" : "lines",
                               line_style(series)));
    }
    bands.insert(bands.end(), lines.begin(), lines.end());
    return bands;
  }

  std::vector<std::string> heat_layers(std::span<const Series> chart, const Scale& values) {
    std::vector<double> xs;
    std::vector<double> ys;
    for (const Figure::Curve& curve : figure_.curves) ys.push_back(curve.value);
    for (const Series& series : chart) {
      std::ranges::transform(series.dots, std::back_inserter(xs), &Dot::x);
    }
    if (xs.empty()) return {};
    std::ranges::sort(xs);
    xs.erase(std::unique(xs.begin(), xs.end()), xs.end());
    const std::vector<double> x_edges = cell_edges(figure_.x, xs);
    const std::vector<double> y_edges = cell_edges(*figure_.heat, ys);
    std::string rows;
    for (const Series& series : chart) {
      for (const Dot& dot : series.dots) {
        if (!std::isfinite(dot.y)) continue;
        const Index i = std::ranges::lower_bound(xs, dot.x) - xs.begin();
        rows += fmt::format("{:.7g} {:.7g} {:.7g} {:.7g} {:.7g}\n", x_edges[i], x_edges[i + 1],
                            y_edges[series.curve], y_edges[series.curve + 1], values.place(dot.y));
      }
    }
    if (rows.empty()) return {};
    return {add_data("x from, x to, y from, y to, value", rows) +
            " using 1:3:1:2:3:4:5 with boxxyerror linewidth 0.3 linecolor palette "
            "fillstyle solid border"};
  }

  const Figure& figure_;
  Page page_;
  int blocks_ = 0;
  std::string data_;
  std::string commands_;
};

}  // namespace

std::string gnuplot_script(const Figure& figure, PictureFormat format, const std::string& output) {
  return Script(figure).text(format, output);
}

}  // namespace ddsweep
