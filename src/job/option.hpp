// One key of a job, and how its field is read from text and written back.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/job/options.hpp"

namespace ddsweep {

struct Option {
  std::string key;
  std::string meaning;
  std::function<void(const Assignment&)> read;
  std::function<std::string()> write;
  std::optional<ModelKind> only = std::nullopt;
};

/// The table of all keys, bound to the fields of `job`.
std::vector<Option> options_of(Job& job);

template <typename Number>
Option number_option(std::string key, Number& field, double least, double most,
                     std::string meaning) {
  const auto read = [&field, least, most](const Assignment& given) {
    const auto value = to_number(given.value);
    if (!value || std::isnan(*value)) refuse("'{}' is not a number like 12 or 0.5", given.value);
    if (std::is_integral_v<Number> && *value != std::round(*value)) {
      refuse("{} must be a whole number", given.value);
    }
    if (*value < least || *value > most) {
      refuse("{} is not from {} to {}", given.value, least, most);
    }
    field = static_cast<Number>(*value + 0.0);
  };
  return {std::move(key), std::move(meaning), read, [&field] { return fmt::format("{}", field); }};
}

/// `words` name the enumerators in order.
template <typename Enum>
Option choice_option(std::string key, Enum& field, const std::vector<std::string>& words,
                     std::string meaning) {
  const auto read = [&field, words](const Assignment& given) {
    const auto word = std::ranges::find(words, lower(given.value));
    if (word == words.end()) refuse("'{}' is not one of: {}", given.value, join(words));
    field = static_cast<Enum>(word - words.begin());
  };
  return {std::move(key), std::move(meaning), read,
          [&field, words] { return words[static_cast<std::size_t>(field)]; }};
}

inline Option flag_option(std::string key, bool& field, std::string meaning) {
  const auto read = [&field](const Assignment& given) {
    const std::string word = lower(given.value);
    field = word == "true" || word == "yes" || word == "on" || word == "1";
    if (!field && word != "false" && word != "no" && word != "off" && word != "0") {
      refuse("'{}' is neither true nor false", given.value);
    }
  };
  return {std::move(key), std::move(meaning), read, [&field] { return fmt::format("{}", field); }};
}

/// `resolve` makes the field's value from what was typed.
inline Option text_option(std::string key, std::string& field,
                          std::string (*resolve)(const Assignment&), std::string meaning) {
  return {std::move(key), std::move(meaning),
          [&field, resolve](const Assignment& given) { field = resolve(given); },
          [&field] { return field; }};
}

}  // namespace ddsweep
