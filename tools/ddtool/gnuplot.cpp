// Everything is placed by hand, in inches, because gnuplot's own layout differs between its
// terminals and does not line up the charts of a multiplot.
#include <algorithm>
#include <cmath>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "drawing.hpp"
#include "labels.hpp"

namespace ddsweep {
namespace {

constexpr double kLine = 0.16;    // the height of a line of text
constexpr double kLetter = 0.06;  // the width of a letter
constexpr double kLeftMargin = 0.6;
constexpr double kGap = 0.1;
constexpr double kBarMargin = 0.8;
constexpr std::size_t kMostInLegend = 10;
constexpr std::array<const char*, 4> kDashes{"solid", "(6,3)", "(1,3)", "(8,3,1,3)"};

// In single quotes gnuplot expands nothing: no backticks, macros or escapes.
std::string literal(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c >= 0 && c < ' '; }, ' ');
  return '\'' + replace_all(text, "'", "''") + '\'';
}

double text_width(std::string_view text) {
  return kLetter * real(std::ranges::count_if(text, [](char c) {
           return (static_cast<unsigned char>(c) & 0xc0U) != 0x80;
         }));
}

std::string ticks_text(std::span<const Tick> ticks, bool labelled) {
  std::vector<std::string> items;
  for (const Tick& tick : ticks) {
    items.push_back(fmt::format("{} {:e}", literal(labelled ? tick.label : ""), tick.value));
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

// Colours go by rank, so round values stand between the ranks of the curves on either side.
std::vector<Tick> rank_ticks(std::span<const Figure::Curve> curves) {
  std::vector<double> values;
  for (const Figure::Curve& curve : curves) {
    if (curve.value != kNever) values.push_back(curve.value);
  }
  const Scale scale = position_scale("", values, std::nullopt);
  std::vector<Tick> ticks;
  for (const auto& [value, label] : scale.ticks(6)) {
    if (value < values.front() || value > values.back()) continue;
    const Index above =
        std::max<Index>(std::ranges::lower_bound(values, value) - values.begin(), 1);
    const double top = scale.share(values[above]);
    ticks.push_back(
        {real(above) - (top - scale.share(value)) / (top - scale.share(values[above - 1])), label});
  }
  return ticks;
}

struct LegendEntry {
  std::string label;
  std::string line;  // empty for plain text
  double x = 0;
  int row = 0;
};

struct Box {
  double left;
  double top;  // from the top of the page
  double width;
  double height;
};

class Script {
 public:
  explicit Script(const Figure& figure)
      : figure_(figure),
        columns_(
            figure.panels.size() == 4
                ? 2
                : std::min<std::size_t>(figure.panels.size(), figure.panels.size() > 9 ? 4 : 3)),
        has_bar_(figure.heat || figure.curves.size() > kMostInLegend),
        width_(columns_ == 1 ? 3.5 : 7.2) {
    lay_out_legend();
    top_ = 0.08 + kLine * (legend_rows_ + (figure.title.empty() ? 0 : 1.2));
    block_height_ = kLine * (figure.panels.size() > 1 ? 3.6 : 2.5);
    for (std::size_t row = 0; row < figure.rows.size(); ++row) {
      block_height_ += key_height(row) + row_height(row) + kGap;
    }
    height_ =
        top_ + block_height_ * real(ceil_div(std::ssize(figure.panels), Index(columns_))) + kLine;
  }

  std::string text(PictureFormat format, const std::string& output) {
    add("set encoding utf8");
    // The three terminals count sizes differently; these give the same 8-point picture.
    if (format == PictureFormat::kSvg) {
      add("set terminal svg size {:.0f},{:.0f} dynamic noenhanced font 'Arial,8' fontscale 1.333 "
          "background 'white' rounded linewidth 1.333 dashlength 1.6",
          96 * width_, 96 * height_);
    }
    if (format == PictureFormat::kPng) {
      add("set terminal pngcairo size {:.0f},{:.0f} noenhanced font 'Arial,8' fontscale 3.125 "
          "linewidth 4.17 dashlength 4 pointscale 3.125 rounded",
          300 * width_, 300 * height_);
    }
    if (format == PictureFormat::kPdf) {
      add("set terminal pdfcairo size {:.2f}in,{:.2f}in noenhanced font 'Arial,8' fontscale 0.75 "
          "linewidth 2 dashlength 3 pointscale 1.5 rounded",
          width_, height_);
    }
    // "./" keeps a name that starts with "|" from being run as a command.
    if (!output.empty()) {
      add("set output {}", literal(output.starts_with('/') ? output : "./" + output));
    }
    add("unset key\nset border 3 linewidth 0.6 linecolor '#444444'\nset tics out nomirror scale "
        "0.45,0");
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

  [[nodiscard]] std::string screen(double x, double y) const {
    return fmt::format("screen {:.4f},{:.4f}", x / width_, 1 - y / height_);
  }

  [[nodiscard]] double row_height(std::size_t row) const {
    if (figure_.rows.size() == 1) return columns_ > 2 ? 1.6 : 2.1;
    if (figure_.rows[row].y.label.starts_with("training") && !figure_.heat) return 0.85;
    return columns_ > 2 ? 1.3 : 1.6;
  }

  // Metrics that share a chart are named in a line above it, clear of the curves.
  [[nodiscard]] double key_height(std::size_t row) const {
    return figure_.rows[row].labels.size() > 1 ? kLine : 0;
  }

  static std::string line_style(const std::string& colour, std::size_t dashes, double width = 1.1) {
    // gnuplot's SVG terminal keeps the last line's dashes unless the colour or the width changes
    // too.
    return fmt::format("linecolor '{}' linewidth {:.2f} dashtype {}", colour,
                       width + 0.01 * static_cast<double>(dashes),
                       kDashes[dashes % kDashes.size()]);
  }

  [[nodiscard]] std::string line_style(const Series& series) const {
    return line_style(figure_.colour_of(series), series.metric);
  }

  [[nodiscard]] std::string marker_style(const Marker& marker) const {
    const std::string colour = marker.curve   ? figure_.curves[*marker.curve].colour
                               : figure_.heat ? "#b0b0b0"
                                              : "#555555";
    if (marker.kind == Marker::Kind::kSwitchPoint) return line_style(colour, 2, 0.9);
    // Wide and pale, so that a peak or a switch point on top of it does not hide it.
    return marker.curve || figure_.heat ? line_style(colour, 1, 0.6)
                                        : line_style("#d0d0d0", 0, 2.5);
  }

  void lay_out_legend() {
    if (!has_bar_ && !figure_.curve_title.empty()) {
      legend_.push_back({figure_.curve_title, ""});
      for (std::size_t i = 0; i < figure_.curves.size(); ++i) {
        legend_.push_back({figure_.curves[i].label, line_style({i, 0, {}})});
      }
    }
    for (const auto& [kind, label] : {std::pair(Marker::Kind::kThreshold, "threshold"),
                                      {Marker::Kind::kSwitchPoint, "reuse off"}}) {
      const auto has_it = [&, wanted = kind](const Panel& panel) {
        return std::ranges::count(panel.markers, wanted, &Marker::kind) > 0;
      };
      if (std::ranges::any_of(figure_.panels, has_it)) {
        legend_.push_back({label, marker_style({kind, 0, {}})});
      }
    }
    double x = kNever;
    for (LegendEntry& entry : legend_) {
      const double width = text_width(entry.label) + (entry.line.empty() ? 0 : 0.22);
      if (x + width > width_ - 0.05) {
        x = kLeftMargin;
        ++legend_rows_;
      }
      entry.x = std::exchange(x, x + width + 0.1);
      entry.row = legend_rows_ - 1;
    }
  }

  void add_key_line(const std::string& label, const std::string& line, double x, double y) {
    if (!line.empty()) {
      add("set arrow from {} to {} nohead front {}", screen(x, y), screen(x + 0.18, y), line);
    }
    add("set label {} at {} front", literal(label), screen(x + (line.empty() ? 0 : 0.22), y));
  }

  void add_headings() {
    if (!figure_.title.empty()) {
      add("set label {} at {} center font ',9'", literal(figure_.title), screen(width_ / 2, 0.12));
    }
    for (const LegendEntry& entry : legend_) {
      add_key_line(entry.label, entry.line, entry.x,
                   top_ - kLine * (legend_rows_ - entry.row - 0.3));
    }
    add("set label {} at {} right textcolor '#666666' font ',7'",
        literal(has_bar_ ? figure_.centre : figure_.spread), screen(width_ - 0.08, height_ - 0.1));
  }

  [[nodiscard]] Box box_of(std::size_t panel, std::size_t row) const {
    const double pitch =
        (width_ - kLeftMargin - (has_bar_ ? kBarMargin : 0.15) + 2 * kGap) / real(Index(columns_));
    double top = top_ + block_height_ * real(Index(panel / columns_)) +
                 (figure_.panels.size() > 1 ? 1.1 * kLine : 0);
    for (std::size_t above = 0; above < row; ++above) {
      top += key_height(above) + row_height(above) + kGap;
    }
    top += key_height(row);
    return {kLeftMargin + pitch * real(Index(panel % columns_)), top, pitch - 2 * kGap,
            row_height(row)};
  }

  void add_scale(std::string_view axis, const Scale& scale, int ticks, bool labelled) {
    add("unset logscale {0}\nset {0}range [{1:e}:{2:e}]", axis, scale.least, scale.most);
    if (scale.log) add("set logscale {}", axis);
    add("set {}tics {}", axis, ticks_text(scale.ticks(ticks), labelled));
  }

  void add_colour_bar(const Box& box, const ChartRow& row) {
    std::vector<std::string> stops;
    for (int i = 0; i <= 16; ++i) {
      stops.push_back(
          fmt::format("{} '{}'", i, viridis((figure_.heat ? 1 : kBrightestLine) * i / 16)));
    }
    add("set palette defined ({})", join(stops));
    if (figure_.heat) {
      add_scale("cb", row.y, 6, true);
    } else {
      add("set cbrange [0:{}]\nset cbtics {}", figure_.curves.size() - 1,
          ticks_text(rank_ticks(figure_.curves), true));
    }
    add("set colorbox vertical user noborder origin {} size screen {:.4f},{:.4f}",
        screen(width_ - kBarMargin + 0.07, box.top + box.height), 0.08 / width_,
        box.height / height_);
    add("set label {} at {} center rotate by 90",
        literal(figure_.heat ? row.y.label : figure_.curve_title),
        screen(width_ - 0.08, box.top + box.height / 2));
  }

  void add_chart(std::size_t index, std::size_t row_index) {
    const Panel& panel = figure_.panels[index];
    const ChartRow& row = figure_.rows[row_index];
    const Scale& y = figure_.heat ? *figure_.heat : row.y;
    const Box box = box_of(index, row_index);
    const bool is_bottom = row_index + 1 == figure_.rows.size();
    const bool is_left = index % columns_ == 0;
    add("\nset margins screen {:.4f}, screen {:.4f}, screen {:.4f}, screen {:.4f}",
        box.left / width_, (box.left + box.width) / width_, 1 - (box.top + box.height) / height_,
        1 - box.top / height_);
    add_scale("x", figure_.x, box.width > 2.3 ? 7 : 4, is_bottom);
    add_scale("y", y, box.height > 1 ? 7 : 4, is_left);
    const double middle = box.left + box.width / 2;
    if (is_bottom) {
      add("set label {} at {} center", literal(figure_.x.label),
          screen(middle, box.top + box.height + 2.1 * kLine));
    }
    if (is_left) {
      add("set label {} at {} center rotate by 90", literal(y.label),
          screen(0.1, box.top + box.height / 2));
    }
    if (row_index == 0) {
      add("set label {} at {} center", literal(panel.title),
          screen(middle, box.top - key_height(0) - 0.55 * kLine));
    }
    for (const Marker& marker : panel.markers) {
      add("set arrow from first {0:e}, graph 0 to first {0:e}, graph 1 nohead {1} {2}", marker.x,
          figure_.heat ? "front" : "back", marker_style(marker));
    }
    double key_x = width_;
    for (const std::string& label : row.labels) key_x -= text_width(label) + 0.3;
    key_x = std::clamp(key_x, 0.02, box.left);
    for (std::size_t i = 0; is_left && row.labels.size() > 1 && i < row.labels.size(); ++i) {
      add_key_line(
          row.labels[i],
          line_style(figure_.curves.size() > 1 ? "#333333" : figure_.colour_of({0, i, {}}), i),
          key_x, box.top - 0.55 * kLine);
      key_x += text_width(row.labels[i]) + 0.3;
    }
    add("unset colorbox");
    if (has_bar_ && index == 0 && (figure_.heat || row_index == 0)) add_colour_bar(box, row);
    std::vector<std::string> layers = figure_.heat ? heat_layers(panel.charts[row_index], row.y)
                                                   : line_layers(panel.charts[row_index], row.y);
    // Draws nothing, but a plot needs a layer, and a colour bar one that uses the palette.
    layers.emplace_back("'+' using 1:(NaN):(1) with lines palette");
    add("plot {}\nunset label\nunset arrow", join(layers, ", \\\n     "));
  }

  std::string add_data(const std::string& heading, const std::string& lines) {
    std::string name = fmt::format("$data{}", ++blocks_);
    data_ += fmt::format("{} << END\n# {}\n{}END\n", name, heading, lines);
    return name;
  }

  std::vector<std::string> line_layers(std::span<const Series> chart, const Scale& y) {
    std::vector<std::string> bands;
    std::vector<std::string> lines;
    for (const Series& series : chart) {
      if (series.dots.empty()) continue;
      std::string rows;
      for (const Dot& dot : series.dots) {
        const auto in_chart = [&](double value) { return std::clamp(value, y.least, y.most); };
        rows += fmt::format("{:.7g} {:.7g} {:.7g} {:.7g}\n", figure_.x.place(dot.x), y.place(dot.y),
                            in_chart(dot.low), in_chart(dot.high));
      }
      const std::string name = add_data(
          "x, centre, band from, band to; curve " + figure_.curves[series.curve].label, rows);
      if (series.dots.size() == 1) {
        lines.push_back(fmt::format("{} with yerrorbars pointtype 7 pointsize 0.4 {}", name,
                                    line_style(series)));
        continue;
      }
      if (!has_bar_ &&
          std::ranges::any_of(series.dots, [](const Dot& dot) { return dot.low < dot.high; })) {
        bands.push_back(
            fmt::format("{} using 1:3:4 with filledcurves fillcolor '{}' fillstyle transparent "
                        "solid 0.22 noborder",
                        name, figure_.colour_of(series)));
      }
      const bool dotted = series.dots.size() <= 25 && series.metric == 0 && !has_bar_;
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
        const Index i = std::ranges::lower_bound(xs, dot.x) - xs.begin();
        rows += fmt::format("{:.7g} {:.7g} {:.7g} {:.7g} {:.7g}\n", x_edges[i], x_edges[i + 1],
                            y_edges[series.curve], y_edges[series.curve + 1], values.place(dot.y));
      }
    }
    return {add_data("x from, x to, y from, y to, value", rows) +
            " using 1:3:1:2:3:4:5 with boxxyerror linewidth 0.3 linecolor palette "
            "fillstyle solid border"};
  }

  const Figure& figure_;
  std::size_t columns_;
  bool has_bar_;
  double width_;
  double height_ = 0;
  double top_ = 0;
  double block_height_ = 0;  // of a row of panels
  std::vector<LegendEntry> legend_;
  int legend_rows_ = 0;
  int blocks_ = 0;
  std::string data_;
  std::string commands_;
};

}  // namespace

std::string gnuplot_script(const Figure& figure, PictureFormat format, const std::string& output) {
  return Script(figure).text(format, output);
}

}  // namespace ddsweep
