#pragma once

#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ddsweep/job/value.hpp"

namespace ddsweep {

// The keys that every job has.
inline const Name kKind("model.kind");
inline const Name kWidth("sweep.width");
inline const Name kRatio("sweep.ratio");
inline const Name kSamples("sweep.samples");
inline const Name kLabelNoise("sweep.label_noise");
inline const Name kSeed("sweep.seed");
inline const Name kZip("sweep.zip");
inline const Name kPredictions("measure.predictions");
inline const Name kValidation("measure.validation");
/// Of a model that has it: results go on together while this stays, whatever their checksums.
inline const Name kVersion("model.version");

/// The value of each parameter that one result depends on. All but the width and the seed are its
/// *setting*, which many cells share. Cells sort by width, then by setting, and then by seed.
class Cell {
 public:
  using Entry = std::pair<Name, Value>;
  using Entries = std::vector<Entry>;

  static constexpr Index kInfiniteWidth = Value::kEndless;

  Cell() = default;
  /// The entries must be in the order of their schema. Unused values are dropped.
  explicit Cell(Entries entries);

  /// Unused for a key that the cell lacks.
  Value operator[](Name key) const {
    if (key == kWidth && has_width()) return is_infinite() ? kInfinity : real(width_);
    if (key == kSeed) return real(seed_);
    for (const auto& [known, value] : *setting_) {
      if (known == key) return value;
    }
    return {};
  }

  /// False if the width was asked for as a word or a ratio, and is not yet resolved.
  [[nodiscard]] bool has_width() const { return width_ != kNoWidth; }
  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] bool is_infinite() const { return width_ == kInfiniteWidth; }
  [[nodiscard]] Index samples() const { return (*this)[kSamples].whole(); }
  [[nodiscard]] double label_noise() const { return (*this)[kLabelNoise].number(); }
  [[nodiscard]] Index seed() const { return seed_; }

  /// With no width, and seed 0.
  [[nodiscard]] Cell setting() const { return at(kNoWidth, 0); }
  [[nodiscard]] const Entries& setting_entries() const { return *setting_; }
  /// The same setting at another width and seed.
  [[nodiscard]] Cell at(Index width, Index seed) const {
    Cell other = *this;
    other.width_ = width;
    other.seed_ = seed;
    return other;
  }
  /// An unused value removes its key, and a new key goes last.
  [[nodiscard]] Cell with(Name key, Value value) const;
  [[nodiscard]] Cell without(std::span<const Name> keys) const;

  /// Every key and value. Two cells have the same text only if they are equal.
  [[nodiscard]] std::string text() const;

  auto operator<=>(const Cell&) const = default;
  void serialize(auto& archive) { archive(width_, setting_, seed_); }

 private:
  static constexpr Index kNoWidth = std::numeric_limits<Index>::max();

  Index width_ = kNoWidth;
  Interned<Entries> setting_;
  Index seed_ = 0;
};

/// A function of a cell that calls `compute` only for the first cell of each setting.
template <typename Compute>
auto once_per_setting(Compute compute) {
  using Result = std::invoke_result_t<Compute, Cell>;
  return [compute, known = std::unordered_map<const Cell::Entries*, Result>()](
             const Cell& cell) mutable -> const Result& {
    const auto found = known.find(&cell.setting_entries());
    if (found != known.end()) return found->second;
    return known.emplace(&cell.setting_entries(), compute(cell)).first->second;
  };
}

}  // namespace ddsweep
