#include "page.hpp"

#include <algorithm>

#include "labels.hpp"

namespace ddsweep {
namespace {

constexpr double kLine = 0.16;    // the height of a line of text
constexpr double kLetter = 0.06;  // the width of a letter
constexpr double kTitleLine = 0.8 * kLine;
constexpr double kLeftMargin = 0.6;
constexpr double kGap = 0.1;
constexpr double kBarMargin = 0.8;
constexpr std::size_t kMostInLegend = 10;

double text_width(std::string_view text) { return kLetter * real(letters_in(text)); }

// Broken after commas, where a title names several axes.
std::vector<std::string> title_lines(std::string_view title, double width) {
  std::vector<std::string> lines;
  for (const std::string_view part : split(title, ',')) {
    if (!lines.empty()) lines.back() += ',';
    if (lines.empty() || text_width(lines.back()) + text_width(part) > width) {
      lines.emplace_back(part);
    } else {
      (lines.back() += ' ') += part;
    }
  }
  return lines;
}

std::size_t columns_for(std::size_t panels) {
  return panels == 4 ? 2 : std::min<std::size_t>(panels, panels > 9 ? 4 : 3);
}

std::vector<LegendEntry> legend_entries(const Figure& figure, bool with_curves) {
  std::vector<LegendEntry> entries;
  if (with_curves && !figure.curve_title.empty()) {
    entries.push_back({.label = figure.curve_title});
    for (std::size_t i = 0; i < figure.curves.size(); ++i) {
      entries.push_back({.label = figure.curves[i].label, .curve = i});
    }
  }
  for (const Marker::Kind kind :
       {Marker::Kind::kAtThreshold, Marker::Kind::kAtNominalThreshold, Marker::Kind::kAtSetting}) {
    const auto has_it = [&](const Panel& panel) {
      return std::ranges::count(panel.markers, kind, &Marker::kind) > 0;
    };
    if (std::ranges::any_of(figure.panels, has_it)) {
      entries.push_back({.label = figure.marker_label(kind), .marker = kind});
    }
  }
  if (figure.has_failures) {
    entries.push_back({.label = Figure::kFailureLabel, .symbol = Symbol::kFailure});
  }
  if (!figure.caveat.empty()) {
    entries.push_back({.label = figure.caveat, .symbol = Symbol::kCaveat});
  }
  return entries;
}

}  // namespace

Page::Page(const Figure& figure)
    : figure_(figure),
      columns_(columns_for(figure.panels.size())),
      has_bar_(figure.heat ||
               (figure.curves.size() > kMostInLegend && figure.has_numbered_curves())),
      width_(columns_ == 1 ? 3.5 : 7.2),
      left_margin_(margin_for(&Page::y_ticks, 0.32, kLeftMargin)),
      right_margin_(has_bar_ ? margin_for(&Page::bar_ticks, 0.45, kBarMargin) : 0.15),
      wrap_height_(wrap_height()),
      legend_(legend_entries(figure, !has_bar_)),
      top_(place_legend()),
      height_(top_ + panel_height() * real(ceil_div(std::ssize(figure.panels), Index(columns_))) +
              kLine) {}

double Page::place_legend() {
  double bottom = 0.08 + (figure_.title.empty() ? 0 : 1.2 * kLine);
  double x = kInfinity;
  for (LegendEntry& entry : legend_) {
    const double width =
        text_width(entry.label) + (entry.curve || entry.marker || entry.symbol ? kSampleRoom : 0);
    if (x + width > width_ - 0.05) {
      x = left_margin_;
      bottom += kLine;
    }
    entry.start = {x, bottom - 0.7 * kLine};
    x += width + kGap;
  }
  return bottom;
}

double Page::margin_for(std::vector<Tick> (Page::*ticks)(std::size_t) const, double other,
                        double usual) const {
  for (std::size_t row = 0; row < figure_.rows.size(); ++row) {
    for (const Tick& tick : (this->*ticks)(row)) {
      usual = std::max(usual, other + text_width(tick.label));
    }
  }
  return usual;
}

std::vector<Tick> Page::x_ticks() const {
  const double width = pitch() - 2 * kGap;
  std::vector<Tick> ticks = figure_.x.ticks_along(width > 2.3 ? 7 : 4, width / kLetter);
  // Past the end of the chart lie the next chart's labels, or the edge of the page.
  std::erase_if(ticks, [&](const Tick& tick) {
    return figure_.x.names.empty() &&
           text_width(tick.label) / 2 > width * (1 - figure_.x.share(tick.value)) + 1.4 * kGap;
  });
  return ticks;
}

std::vector<Tick> Page::y_ticks(std::size_t row) const {
  return (figure_.heat ? *figure_.heat : figure_.rows[row].y).ticks(chart_height(row) > 1 ? 7 : 4);
}

// Lines take their colours by rank, so that their bar is named by some of them.
std::vector<Tick> Page::bar_ticks(std::size_t row) const {
  std::vector<Tick> ticks;
  if (!figure_.heat) {
    for (const std::size_t i : spread_over(figure_.curves.size(), chart_height(0) > 1 ? 7 : 4)) {
      ticks.push_back({static_cast<double>(i), figure_.curves[i].label});
    }
    return ticks;
  }
  const Scale& values = figure_.rows[row].y;
  ticks = values.ticks(6);
  std::erase_if(ticks,
                [&](const Tick& tick) { return std::abs(values.share(tick.value) - 0.5) > 0.41; });
  ticks.insert(ticks.begin(),
               {values.least, (figure_.rows[row].is_cut ? "≤" : "") + value_label(values.least)});
  ticks.push_back({values.most, value_label(values.most)});
  return ticks;
}

double Page::pitch() const {
  return (width_ - left_margin_ - right_margin_ + 2 * kGap) / real(Index(columns_));
}

double Page::wrap_height() const {
  Index lines = 1;
  for (const Panel& panel : figure_.panels) {
    lines = std::max(lines, std::ssize(title_lines(panel.title, pitch())));
  }
  return kTitleLine * real(lines - 1);
}

double Page::chart_height(std::size_t row) const {
  if (figure_.rows.size() == 1) return columns_ > 2 ? 1.6 : 2.1;
  if (figure_.rows[row].y.label.starts_with("training") && !figure_.heat) return 0.85;
  return columns_ > 2 ? 1.3 : 1.6;
}

// Metrics that share a chart are named in a line above it, clear of the curves.
double Page::key_height(std::size_t row) const {
  return figure_.rows[row].labels.size() > 1 ? kLine : 0;
}

double Page::height_above(std::size_t row) const {
  double height = 0;
  for (std::size_t above = 0; above < row; ++above) {
    height += key_height(above) + chart_height(above) + kGap;
  }
  return height;
}

double Page::panel_height() const {
  return kLine * (figure_.panels.size() > 1 ? 3.6 : 2.5) + wrap_height_ +
         height_above(figure_.rows.size());
}

ChartPlace Page::chart(std::size_t panel, std::size_t row) const {
  const std::size_t column = panel % columns_;
  const double panel_top = top_ + wrap_height_ + panel_height() * real(Index(panel / columns_)) +
                           (figure_.panels.size() > 1 ? 1.1 * kLine : 0);
  const Box box{left_margin_ + pitch() * real(Index(column)),
                panel_top + height_above(row) + key_height(row), pitch() - 2 * kGap,
                chart_height(row)};
  ChartPlace place{box};
  if (row == 0) {
    const std::vector<std::string> lines = title_lines(figure_.panels[panel].title, pitch());
    double y = panel_top - 0.55 * kLine - kTitleLine * real(std::ssize(lines));
    for (const std::string& line : lines) {
      place.title.emplace_back(line, Spot{box.centre().x, y += kTitleLine});
    }
  }
  if (row + 1 == figure_.rows.size()) place.x_label = {box.centre().x, box.bottom() + 2.1 * kLine};
  if (column == 0) place.y_label = {0.1, box.centre().y};
  if (has_bar_ && panel == 0 && (figure_.heat || row == 0)) {
    place.colour_bar = {width_ - right_margin_ + 0.07, box.top, 0.08, box.height};
  }
  if (column == 0 && key_height(row) > 0) {
    const auto room = [](const std::string& label) { return text_width(label) + 0.3; };
    double x = width_;
    for (const std::string& label : figure_.rows[row].labels) x -= room(label);
    x = std::clamp(x, 0.02, box.left);
    for (const std::string& label : figure_.rows[row].labels) {
      place.key.push_back({x, box.top - 0.55 * kLine});
      x += room(label);
    }
  }
  return place;
}

}  // namespace ddsweep
