#include "ddsweep/job/cell.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace ddsweep {

Cell::Cell(Entries entries) {
  for (auto& [key, value] : entries) {
    if (key == kWidth && value.is_number()) width_ = std::exchange(value, {}).whole();
    if (key == kSeed) seed_ = std::exchange(value, {}).whole();
  }
  std::erase_if(entries, [](const Entry& entry) { return !entry.second.is_used(); });
  entries.shrink_to_fit();
  setting_ = Interned(std::move(entries));
}

Cell Cell::with(Name key, Value value) const {
  if (key == kSeed) return at(width_, value.whole());
  if (key == kWidth && has_width() && value.is_number()) return at(value.whole(), seed_);
  Entries entries = *setting_;
  if (has_width()) entries.insert(entries.begin(), {kWidth, (*this)[kWidth]});
  if (const auto found = std::ranges::find(entries, key, &Entry::first); found != entries.end()) {
    found->second = value;
  } else {
    entries.insert(key == kWidth ? entries.begin() : entries.end(), {key, value});
  }
  entries.emplace_back(kSeed, real(seed_));
  return Cell(std::move(entries));
}

Cell Cell::without(std::span<const Name> keys) const {
  const auto is_dropped = [&](Name key) { return std::ranges::count(keys, key) > 0; };
  Entries entries = *setting_;
  std::erase_if(entries, [&](const Entry& entry) { return is_dropped(entry.first); });
  return Cell(std::move(entries))
      .at(is_dropped(kWidth) ? kNoWidth : width_, is_dropped(kSeed) ? 0 : seed_);
}

std::string Cell::text() const {
  std::string text = has_width() ? fmt::format("{}={} ", *kWidth, (*this)[kWidth].text()) : "";
  for (const auto& [key, value] : *setting_) text += fmt::format("{}={} ", *key, value.text());
  return text + fmt::format("{}={}", *kSeed, seed_);
}

}  // namespace ddsweep
