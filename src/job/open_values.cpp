#include "ddsweep/job/open_values.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "ddsweep/core/error.hpp"
#include "ddsweep/job/axis_values.hpp"

namespace ddsweep {
namespace {

std::vector<std::string_view> items_of(std::string_view text) {
  std::vector<std::string_view> items;
  std::size_t start = 0;
  Index depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (depth > 0 || trim(text.substr(start, at - start)).empty()) {
      at = std::max(end_of_quoted(text, at), at + 1) - 1;
    }
    const char letter = text[at];
    if (letter == '(' || letter == '[' || letter == '{') ++depth;
    if (depth > 0 && (letter == ')' || letter == ']' || letter == '}')) --depth;
    if (letter != ',' || depth > 0) continue;
    items.push_back(trim(text.substr(start, at - start)));
    start = at + 1;
  }
  if (depth > 0) refuse("a bracket is never closed; put a word that has one in quotes");
  items.push_back(trim(text.substr(start)));
  std::erase(items, "");
  return items;
}

// "007" is a code, and "../data" a path.
bool is_numeric(std::string_view item) {
  const std::string_view first = trim(item.substr(0, item.find("..")));
  const bool is_code =
      first.size() > 1 && first[0] == '0' && first.find_first_of(".eE") == std::string_view::npos;
  return !is_code && std::isfinite(to_number(first).value_or(kNotMeasured));
}

std::string word_of(std::string_view item) {
  if (end_of_quoted(item, 0) != item.size()) return std::string(item);
  if (item.size() == 2) refuse("a word cannot be empty");
  return replace_all(item.substr(1, item.size() - 2), std::string(2, item[0]), item.substr(0, 1));
}

}  // namespace

std::size_t end_of_quoted(std::string_view text, std::size_t start) {
  const char quote = text[start];
  if (quote != '"' && quote != '\'') return start;
  for (std::size_t at = start + 1; (at = text.find(quote, at)) != std::string_view::npos; at += 2) {
    if (at + 1 == text.size() || text[at + 1] != quote) return at + 1;
  }
  return start;
}

OpenList parse_open_list(Name key, std::string_view text) {
  constexpr double kLargestWhole = 0x1p53;
  OpenList list{
      {.key = key, .meaning = "a parameter of the model's own", .type = Parameter::Type::kWhole}};
  const std::vector<std::string_view> items = items_of(text);
  if (items.empty()) refuse("no value is given");
  if (std::ranges::all_of(items, [](std::string_view item) {
        return std::isdigit(static_cast<unsigned char>(item[0])) != 0;
      })) {
    refuse_commas_in_numbers(text);
  }
  for (const std::string_view item : items) {
    if (!is_numeric(item)) {
      list.values.emplace_back(Name(list.parameter.words.emplace_back(word_of(item))));
      continue;
    }
    const bool is_whole = replace_all(item, "..", " ").find_first_of(".eE") == std::string::npos;
    const double most = is_whole ? kLargestWhole : std::numeric_limits<double>::max();
    const Parameter number{.type = is_whole ? Parameter::Type::kWhole : Parameter::Type::kReal,
                           .least = -most,
                           .most = most};
    std::ranges::copy(parse_list(number, item), std::back_inserter(list.values));
    if (std::ssize(list.values) > kCellLimit) {
      refuse("the limit for a whole grid is {}", counted(kCellLimit, "cell"));
    }
    if (!is_whole) list.parameter.type = Parameter::Type::kReal;
  }
  list.parameter.words = sorted_set(std::move(list.parameter.words));
  return list;
}

std::string argument_text(const Parameter& parameter, Value value) {
  const std::string text = value.text();
  const bool lacks_point = value.is_number() && text.find_first_of(".e") == std::string::npos;
  return lacks_point && parameter.type == Parameter::Type::kReal ? text + ".0" : text;
}

std::string open_value_text(const Parameter& parameter, Value value) {
  std::string text = argument_text(parameter, value);
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-';
  };
  if (!value.is_word() || (std::isalpha(static_cast<unsigned char>(text[0])) != 0 &&
                           std::ranges::all_of(text, is_plain))) {
    return text;
  }
  return '"' + replace_all(text, "\"", "\"\"") + '"';
}

void widen(Parameter& parameter, const Parameter& other) {
  if (other.type == Parameter::Type::kReal) parameter.type = other.type;
  std::ranges::copy(other.words, std::back_inserter(parameter.words));
  parameter.words = sorted_set(std::move(parameter.words));
}

bool is_reserved_name(std::string_view name) {
  constexpr std::array kNames{"caveats",    "cell",   "entry", "failures", "history", "predictions",
                              "provenance", "reason", "row",   "seconds",  "status",  "version"};
  return std::ranges::count(kNames, name) > 0 || name.ends_with("_letter") ||
         name.ends_with("_asked");
}

}  // namespace ddsweep
