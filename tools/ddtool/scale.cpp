#include "scale.hpp"

#include <algorithm>
#include <cmath>

#include "ddsweep/core/error.hpp"
#include "labels.hpp"

namespace ddsweep {
namespace {

void add_margins(Scale& scale, double below, double above) {
  if (scale.most - scale.least <= 1e-9 * std::abs(scale.most)) {
    scale.least -= std::abs(scale.least) / 10;
    scale.most += scale.most == 0 ? 1 : std::abs(scale.most) / 10;
  }
  const double least = scale.at_share(-below);
  scale.most = scale.at_share(1 + above);
  scale.least = least;
}

std::vector<Tick> linear_ticks(const Scale& scale, int count) {
  const double rough = (scale.most - scale.least) / count;
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  double step = 10 * decade;
  for (const double factor : {5, 2, 1}) {
    if (factor * decade >= rough) step = factor * decade;
  }
  std::vector<Tick> ticks;
  for (auto i = std::llround(std::ceil(scale.least / step));
       static_cast<double>(i) * step <= scale.most; ++i) {
    const double value = static_cast<double>(i) * step;
    const bool plain = std::abs(value) >= 1e-3 && std::abs(value) < 1e6;
    ticks.push_back({value, plain || (value != 0 && step < 0.01 * std::abs(value))
                                ? fmt::format("{:.8g}", value)
                                : value_label(value)});
  }
  return ticks;
}

std::vector<Tick> log_ticks(const Scale& scale, int count) {
  const double decades = std::log10(scale.most) - std::log10(scale.least);
  const int stride = static_cast<int>(std::ceil(decades / count));
  const bool as_powers = decades > 3.5 && (scale.least < 1e-4 || scale.most >= 1e5);
  std::vector<double> factors{1};
  if (2 * decades <= count + 0.5) factors = {1, 3};
  if (3 * decades <= count + 0.5) factors = {1, 2, 5};
  std::vector<Tick> ticks;
  if (scale.zero_at > 0) ticks.push_back({scale.zero_at, "0"});
  const double least =
      scale.zero_at > 0 ? scale.zero_at * std::pow(10, 0.6 * decades / count) : scale.least;
  for (int power = static_cast<int>(std::floor(std::log10(scale.least)));
       power <= std::log10(scale.most); ++power) {
    for (const double factor : factors) {
      const double value = factor * std::pow(10, power);
      if (power % stride != 0 || value < least || value > scale.most) continue;
      ticks.push_back(
          {value, as_powers && factor == 1 ? scientific_label(value) : value_label(value)});
    }
  }
  return ticks;
}

}  // namespace

double Scale::place(double value) const {
  if (!log) return value;
  if (value > 0) return value;
  return value == 0 && zero_at > 0 ? zero_at : least / 1e3;
}

double Scale::share(double value) const {
  if (!log) return (value - least) / (most - least);
  return (std::log(place(value)) - std::log(least)) / (std::log(most) - std::log(least));
}

double Scale::at_share(double share) const {
  return log ? std::exp(std::lerp(std::log(least), std::log(most), share))
             : std::lerp(least, most, share);
}

std::vector<Tick> Scale::ticks(int count) const {
  if (names.empty()) {
    return log && most > 5 * least ? log_ticks(*this, count) : linear_ticks(*this, count);
  }
  std::vector<Tick> all;
  for (const std::size_t i : spread_over(names.size(), 2 * std::size_t(count))) {
    all.push_back({static_cast<double>(i), names[i]});
  }
  return all;
}

std::vector<Tick> Scale::ticks_along(int count, double letters) const {
  const auto collide = [&](const Tick& left, const Tick& right) {
    return letters * (share(right.value) - share(left.value)) <
           real(letters_in(left.label) + letters_in(right.label)) / 2 + 1;
  };
  std::vector<Tick> all = ticks(count);
  while (count > 2 && std::ranges::adjacent_find(all, collide) != all.end()) all = ticks(--count);
  // A narrow log scale has evenly spaced numbers, which crowd at its upper end however few.
  all.erase(std::unique(all.begin(), all.end(), collide), all.end());
  return all;
}

Scale value_scale(std::string label, std::span<const double> values, bool log, double floor) {
  Scale scale{std::move(label), log};
  if (values.empty()) return scale;
  scale.most = std::ranges::max(values);
  scale.least = std::ranges::min(values);
  if (log) scale.least = std::max(scale.least, floor > 0 ? floor : scale.most / 1e6);
  if (!log && scale.least > 0 && scale.least < scale.most / 3) scale.least = 0;
  // Down to a power of ten that is near, so that the lowest values have a tick on each side.
  if (const double power = std::pow(10, std::floor(std::log10(scale.least)));
      log && scale.least < 2.5 * power) {
    scale.least = power;
  }
  add_margins(scale, 0.04, 0.06);
  return scale;
}

Scale position_scale(std::string label, std::vector<double> values, std::optional<bool> log) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  const auto positive = std::span(std::ranges::upper_bound(values, 0.0), values.end());
  const bool crowded = positive.size() > 2 && positive.back() >= 20 * positive.front() &&
                       positive[(positive.size() - 1) / 2] < positive.back() / 4.5;
  Scale scale{std::move(label), !positive.empty() && values.front() >= 0 && log.value_or(crowded),
              values.front(), values.back()};
  if (scale.log && values.front() == 0) {
    scale.least = scale.zero_at =
        positive.front() / std::max(std::pow(positive.back() / positive.front(), 0.15), 2.0);
  }
  add_margins(scale, 0.025, 0.025);
  return scale;
}

Scale named_scale(std::string label, std::vector<std::string> names) {
  const double most = real(std::ssize(names)) - 0.5;
  return {.label = std::move(label), .least = -0.5, .most = most, .names = std::move(names)};
}

std::vector<std::size_t> spread_over(std::size_t count, std::size_t most) {
  std::vector<std::size_t> places;
  const std::size_t taken = std::min(count, most);
  for (std::size_t i = 0; i < taken; ++i) {
    places.push_back(taken == 1 ? 0 : (2 * i * (count - 1) + taken - 1) / (2 * (taken - 1)));
  }
  return places;
}

}  // namespace ddsweep
