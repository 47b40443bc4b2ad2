// Each key of a job is declared once, as a Parameter. That gives its entry in a job file, its
// override, its default, its help, its column and its label in figures.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ddsweep/job/cell.hpp"

namespace ddsweep {

/// The section whose keys are the user's to choose, in an open schema.
inline constexpr std::string_view kOpenSection = "params.";

/// Holds if the value of `key`, as text, is one of `values` or, with `excludes`, none of them.
struct Condition {
  Name key;
  std::vector<std::string> values;
  bool excludes = false;

  [[nodiscard]] bool holds(Value value) const {
    return (std::ranges::count(values, value.text()) > 0) != excludes;
  }
};

struct Parameter {
  /// One value of kSizes is several whole numbers with spaces between them, and is held as a word.
  enum class Type : std::uint8_t { kReal, kWhole, kWord, kFlag, kText, kPath, kSizes };
  enum class Role : std::uint8_t {
    kAxis,     ///< part of each cell, so that it takes a list
    kFixed,    ///< the same for a whole job, as its model and the way to read its data are
    kMeasure,  ///< a flag or a count that adds to what is stored, and changes no result
  };

  Name key;
  std::string meaning;
  Type type = Type::kReal;
  std::string fallback{};  ///< the default, as it would be typed; empty if there is none
  double least = 0;
  double most = std::numeric_limits<double>::max();
  /// The choices of a word. For a number or a path, the words that it takes as well.
  std::vector<std::string> words{};
  Role role = Role::kAxis;
  /// It is used where all of these hold. Their keys must be fixed, or be declared before it.
  std::vector<Condition> used_if{};
  std::string infinity{};      ///< a word for the infinite value, if a number may have it
  std::string column{};        ///< if the last part of the key is taken
  std::string label{};         ///< for figures, if the name will not do
  std::string marker{};        ///< if its value is a width, the label of a line there in figures
  bool may_name_file = false;  ///< text that is taken for a path if there is such a file
  bool identifies = false;     ///< a fixed key that tells experiments apart
  /// Another default, for the cells in which a condition holds.
  std::optional<std::pair<Condition, std::string>> fallback_if{};
  /// Giving it is an error where it is not used, unless that is the doing of an override.
  bool must_be_used = false;
  /// What other tools call it. These are not keys, but lead a user who types one to this.
  std::vector<std::string> other_names{};

  /// What its column is called, and what `--where` takes.
  [[nodiscard]] std::string name() const { return column.empty() ? last_part() : column; }
  [[nodiscard]] std::string last_part() const { return key->substr(key->find('.') + 1); }
  /// Such a key takes any numbers and words. Its type is that of its numbers.
  [[nodiscard]] bool is_open() const { return key->starts_with(kOpenSection); }
  [[nodiscard]] bool is_number() const {
    return (type == Type::kReal || type == Type::kWhole) && (words.empty() || !is_open());
  }
  /// Unless it has a value that is not. Few files have an infinite width.
  [[nodiscard]] bool is_stored_whole() const {
    return type == Type::kWhole && (infinity.empty() || key == kWidth);
  }
  /// A key of [sweep] is an axis even while it has only one value.
  [[nodiscard]] bool is_always_axis() const {
    return role == Role::kAxis && key->starts_with("sweep.");
  }

  /// A value as a job file would spell it.
  [[nodiscard]] std::string text(Value value) const {
    return value.number() == kInfinity ? infinity : value.text();
  }

  /// Given the value of the key that `fallback_if` names.
  [[nodiscard]] const std::string& fallback_for(Value deciding) const {
    return fallback_if && fallback_if->first.holds(deciding) ? fallback_if->second : fallback;
  }

  template <typename ValueOf>
  [[nodiscard]] bool is_used(const ValueOf& value_of) const {
    return std::ranges::all_of(used_if,
                               [&](const Condition& one) { return one.holds(value_of(one.key)); });
  }
};

/// A measure that is off by default.
inline Parameter measure_flag(Name key, std::string meaning = "") {
  return {.key = key,
          .meaning = std::move(meaning),
          .type = Parameter::Type::kFlag,
          .fallback = "false",
          .role = Parameter::Role::kMeasure};
}

/// The axis with this name or key, or null.
const Parameter* find_axis(std::span<const Parameter> parameters, std::string_view name);

/// The parameters of one kind of model, with the axes in the order that cells sort by.
struct Schema {
  std::string kind;
  std::vector<Parameter> parameters;
  /// For a model that is somebody else's program. Its job names its own parameters, and has only
  /// the axes that it gives. Its rows may have any columns.
  bool is_open = false;

  /// Null if there is none.
  [[nodiscard]] const Parameter* find(Name key) const;
  /// The axis with this name or key. Refuses any other, and offers a near one.
  [[nodiscard]] const Parameter& axis_named(std::string_view name) const;
};

/// The parameter that a mistyped key most likely means, or null if none is near. Only the last
/// parts are compared, because a right key in the wrong section is a common slip. Of equally near
/// ones, those of earlier schemas win.
const Parameter* likely_key(std::string_view typed, std::span<const Schema> schemas);

/// A model's own parameters and those of the data, with the ones that every job has.
Schema make_schema(const std::string& kind, const std::vector<Parameter>& own,
                   const std::vector<Parameter>& data);

/// The open one, in which the keys that read data have no effect.
Schema make_open_schema(const std::string& kind, const std::vector<Parameter>& own,
                        const std::vector<Parameter>& data);

}  // namespace ddsweep
