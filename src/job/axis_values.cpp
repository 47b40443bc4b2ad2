#include "ddsweep/job/axis_values.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/job/open_values.hpp"

namespace ddsweep {
namespace {

bool is_whole(double value) { return value == std::round(value); }

double parse_value(const Parameter& axis, std::string_view text) {
  const auto value = to_number(text);
  if (!value || !std::isfinite(*value)) {
    std::vector<std::string> words = axis.words;
    if (!axis.infinity.empty()) words.push_back(axis.infinity);
    refuse("'{}' is not a number; write values like 5, 1e-8, 1..9, 0..100 by 20 or 1..1e4 log 5{}",
           text, words.empty() ? "" : ", or " + join(words, " or "));
  }
  if (axis.type == Parameter::Type::kWhole && !is_whole(*value)) {
    refuse("{} must be a whole number", text);
  }
  if (*value < axis.least) refuse("{} is too small: the least is {}", text, axis.least);
  if (*value > axis.most) refuse("{} is too large: the most is {}", text, axis.most);
  return *value + 0.0;  // -0 becomes 0
}

// Hides the rounding of the arithmetic, so that 0.1 + 2 * 0.1 is the 0.3 that another job types.
double tidy(const Parameter& axis, double value) {
  return axis.type == Parameter::Type::kWhole ? std::round(value)
                                              : *to_number(fmt::format("{:.12g}", value));
}

Index count_steps(double from, double to, double step) {
  if (!(step > 0) || !std::isfinite(step)) refuse("the step must be a number above 0");
  const double steps = (to - from) / step;
  if (steps >= kCellLimit) refuse("the limit for a whole grid is {}", counted(kCellLimit, "cell"));
  if (std::abs(steps - std::round(steps)) > 1e-8 || (to > from && steps < 0.5)) {
    refuse("steps of {} from {} miss {}; change the step or the end", step, from, to);
  }
  return std::lround(steps);
}

void add_range(const Parameter& axis, std::string_view text, std::vector<Value>& values) {
  const std::size_t dots = text.find("..");
  const std::string_view rest = text.substr(dots + 2);
  if (rest.starts_with('.')) refuse("a range has two dots, as in 1..9 or 0..0.5 by 0.1");
  const std::size_t log = rest.find("log");
  const std::size_t by = rest.find("by");
  const double from = parse_value(axis, trim(text.substr(0, dots)));
  const double to = parse_value(axis, trim(rest.substr(0, std::min(log, by))));
  if (to < from) refuse("a range runs upwards; swap its ends");
  const auto number_at = [&](std::size_t at) {
    return to_number(trim(rest.substr(at))).value_or(0);
  };

  if (log == std::string_view::npos) {
    const double step = by == std::string_view::npos ? 1 : number_at(by + 2);
    const Index steps = count_steps(from, to, step);
    for (Index i = 0; i <= steps; ++i) values.emplace_back(tidy(axis, from + real(i) * step));
    return;
  }
  const double count = number_at(log + 3);
  if (from <= 0) refuse("a log range must start above 0; list 0 beside it");
  if (!is_whole(count) || count < 2) refuse("log needs a whole count of 2 or more values");
  const Index steps = count_steps(1, count, 1);
  const double decades = std::log10(to) - std::log10(from);
  for (Index i = 0; i <= steps; ++i) {
    values.emplace_back(
        tidy(axis, std::pow(10, std::log10(from) + decades * real(i) / real(steps))));
  }
}

Value parse_sizes(const Parameter& parameter, std::string_view text) {
  constexpr std::size_t kMostSizes = 100;
  const Parameter size{
      .type = Parameter::Type::kWhole, .least = parameter.least, .most = parameter.most};
  std::vector<std::string> sizes;
  const std::string spaced = replace_all(text, "\t", " ");
  for (const std::string_view word : split(spaced, ' ')) {
    if (word.empty()) continue;
    if (!to_number(word)) {
      refuse("'{}' is not a list of sizes; write them like 5 3 3, or {}", text,
             join(parameter.words));
    }
    sizes.push_back(number_text(parse_value(size, word)));
  }
  if (sizes.size() > kMostSizes) refuse("it takes at most {} sizes", kMostSizes);
  return Name(join(sizes, " "));
}

Value parse_word(const Parameter& parameter, std::string_view word) {
  if (parameter.type != Parameter::Type::kFlag) {
    if (std::ranges::count(parameter.words, word) > 0) return Name(std::string(word));
    if (parameter.type == Parameter::Type::kSizes) return parse_sizes(parameter, word);
    refuse("'{}' is not one of: {}", word, join(parameter.words));
  }
  if (word == "true" || word == "yes" || word == "on" || word == "1") return Name("true");
  if (word == "false" || word == "no" || word == "off" || word == "0") return Name("false");
  refuse("'{}' is neither true nor false", word);
}

}  // namespace

void refuse_commas_in_numbers(std::string_view text) {
  const auto digit = [&](std::size_t at) {
    return at < text.size() && std::isdigit(static_cast<unsigned char>(text[at])) != 0;
  };
  const bool spaced = text.find(", ") != std::string_view::npos;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] != ',' || !digit(at - 1) || !digit(at + 1)) continue;
    if (spaced || (text[at + 1] == '0' && digit(at + 2))) {
      refuse(
          "'{}' may have a comma inside a number; write 1000 and 0.5, and a space after each "
          "comma of a list",
          text);
    }
  }
}

std::vector<Value> parse_list(const Parameter& parameter, std::string_view text) {
  if (parameter.is_open()) return parse_open_list(parameter.key, text).values;
  if (parameter.is_number()) refuse_commas_in_numbers(text);
  std::vector<Value> values;
  const std::string lowered = lower(text);
  for (const std::string_view item : split(lowered, ',')) {
    if (item.empty()) continue;
    if (!parameter.is_number() || std::ranges::count(parameter.words, item) > 0) {
      values.push_back(parse_word(parameter, item));
    } else if (!parameter.infinity.empty() && (item == parameter.infinity || item == "inf")) {
      values.emplace_back(kInfinity);
    } else if (item.find("..") == std::string_view::npos) {
      values.emplace_back(parse_value(parameter, item));
    } else {
      located(fmt::format("in '{}'", item), [&] { add_range(parameter, item, values); });
    }
    if (std::ssize(values) > kCellLimit) {
      refuse("the limit for a whole grid is {}", counted(kCellLimit, "cell"));
    }
  }
  if (values.empty()) refuse("no value is given");
  return values;
}

std::string list_text(const Parameter& parameter, std::span<const Value> values) {
  const auto step_after = [&](std::size_t i) {
    return i + 1 < values.size() ? values[i + 1].number() - values[i].number() : kNotMeasured;
  };
  std::vector<std::string> items;
  for (std::size_t first = 0; first < values.size();) {
    const double from = values[first].number();
    const double step = step_after(first);
    std::size_t last = first;
    while (step > 0 && is_whole(step) && is_whole(from) && step_after(last) == step) ++last;
    const bool needs_points = parameter.is_open() && parameter.type == Parameter::Type::kReal;
    if (last - first < 3 || std::max(-from, values[last].number()) >= 1e12 || needs_points) {
      const Value value = values[first++];
      items.push_back(parameter.is_open() ? open_value_text(parameter, value)
                                          : parameter.text(value));
      continue;
    }
    items.push_back(fmt::format("{}..{}", from, values[last].number()));
    if (step != 1) items.back() += fmt::format(" by {}", step);
    first = last + 1;
  }
  return join(items);
}

}  // namespace ddsweep
