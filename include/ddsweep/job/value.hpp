#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <string_view>

#include "ddsweep/core/index.hpp"
#include "ddsweep/core/interned.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNotMeasured = std::numeric_limits<double>::quiet_NaN();

/// One value of a parameter. It is unused, a number or a word, and they sort in that order.
class Value {
 public:
  static constexpr Index kEndless = Index{1} << 62U;

  Value() = default;
  // NOLINTBEGIN(google-explicit-constructor): each of them is a value
  Value(double number) : number_(std::isnan(number) ? -kInfinity : number) {}
  Value(Name word) : number_(word->empty() ? -kInfinity : kInfinity), word_(word) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] bool is_used() const { return number_ != -kInfinity; }
  [[nodiscard]] bool is_word() const { return number_ == kInfinity && !word_->empty(); }
  [[nodiscard]] bool is_number() const { return is_used() && !is_word(); }
  [[nodiscard]] bool is(std::string_view text) const { return *word_ == text; }

  /// NaN if it is not a number.
  [[nodiscard]] double number() const { return is_number() ? number_ : kNotMeasured; }
  /// Zero if it is not a number, and kEndless for infinity.
  [[nodiscard]] Index whole() const {
    return is_number() ? static_cast<Index>(std::min(number_, real(kEndless))) : 0;
  }
  /// Empty if it is not a word.
  [[nodiscard]] Name word() const { return word_; }
  [[nodiscard]] std::string text() const { return is_number() ? number_text(number()) : *word(); }

  auto operator<=>(const Value&) const = default;
  void serialize(auto& archive) { archive(number_, word_); }

 private:
  double number_ = -kInfinity;  // infinite for a word, which so sorts after every number
  Name word_;
};

}  // namespace ddsweep
