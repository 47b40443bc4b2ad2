#include "data/reading.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include <utf8proc.h>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/memory.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

constexpr std::size_t kPlacesShown = 8;
constexpr std::size_t kNamesShown = 40;

template <typename Flat>
void reserve_large(Flat& flat, Index rows, Index columns) {
  require_room(real(rows), real(columns), sizeof(flat[0]));
  flat.reserve(rows * columns);
  prefer_huge_pages(std::as_writable_bytes(std::span(flat.data(), flat.capacity())));
}

// One spelling for words that differ only in case, Unicode form, spacing or a final full stop.
std::string usual_spelling(std::string_view word) {
  std::string text = lower(word);
  if (std::ranges::any_of(text, [](unsigned char c) { return c > 127; })) {
    const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> folded(
        utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), std::free);
    if (folded) text = trim(reinterpret_cast<const char*>(folded.get()));
  }
  std::ranges::replace_if(
      text, [](char c) { return c == '\t' || c == '\n'; }, ' ');
  text.erase(
      std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
      text.end());
  if (text.size() > 1 && text.back() == '.') text.pop_back();
  return text;
}

}  // namespace

void require_room(double rows, double columns, double bytes_each) {
  const double bytes = rows * columns * bytes_each;
  if (rows >= 0x1p31 || columns >= 0x1p31 || (bytes > 1e7 && bytes > memory_for_one_input())) {
    refuse(
        "{:.0f} x {:.0f} values would take {}, and the limit is half of the {} available, and 2 "
        "billion rows",
        rows, columns, bytes_text(bytes), bytes_text(available_memory()));
  }
}

TableBuilder::TableBuilder(Index columns, Index expected_rows) : expected_rows_(expected_rows) {
  table_.columns = columns;
  reserve_large(table_.bytes, expected_rows, columns);
}

void TableBuilder::widen() {
  wide_ = true;
  reserve_large(table_.reals, expected_rows_, table_.columns);
  for (const char byte : table_.bytes) table_.reals.push_back(static_cast<std::uint8_t>(byte));
  std::string().swap(table_.bytes);
}

Table TableBuilder::finish() && {
  table_.rows =
      (std::ssize(table_.bytes) + std::ssize(table_.reals)) / std::max<Index>(table_.columns, 1);
  return std::move(table_);
}

void MissingRows::add(const std::string& place) {
  if (++count_ <= Index{kPlacesShown}) places_.push_back(place);
}

void MissingRows::settle(Missing policy, std::vector<std::string>& notes) const {
  if (count_ == 0) return;
  if (policy == Missing::kDrop) {
    return notes.push_back(fmt::format("dropped {} with missing values", counted(count_, "row")));
  }
  refuse("a value is missing or NaN in {}: {}{}. Fill them in, or set data.missing = drop",
         counted(count_, "row"), join(places_, "; "),
         count_ > Index{kPlacesShown} ? "; and more" : "");
}

double Dictionary::code_of(std::string_view word) {
  return real(codes_.try_emplace(usual_spelling(word), size()).first->second);
}

std::pair<std::vector<std::string>, std::vector<Index>> Dictionary::sorted() const {
  std::vector<std::string> words;
  std::vector<Index> places(codes_.size());
  for (const auto& [word, code] : codes_) {
    places[code] = std::ssize(words);
    words.push_back(word);
  }
  return {words, places};
}

void name_classes(const Dictionary& words, Reading& reading) {
  if (words.size() == 0) return;
  if (reading.train.labels.columns > 1) {
    refuse("several labels must all be numbers, for regression");
  }
  const auto sorted = words.sorted();
  reading.class_names = sorted.first;
  const auto renumber = [&](Table& labels) {
    TableBuilder builder(1, labels.rows);
    for (Index row = 0; row < labels.rows; ++row) {
      builder.add(real(sorted.second.at(std::lround(labels.at(row, 0)))));
    }
    labels = std::move(builder).finish();
  };
  renumber(reading.train.labels);
  if (reading.test) renumber(reading.test->labels);
}

std::string columns_text(std::span<const std::string> names, Index count) {
  if (names.empty()) return fmt::format("0 to {}, with no names", count - 1);
  std::vector<std::string> shown;
  for (const std::string& name : names.first(std::min(names.size(), kNamesShown))) {
    shown.push_back('\'' + name + '\'');
  }
  if (names.size() > kNamesShown) shown.push_back(fmt::format("and so on to '{}'", names.back()));
  return join(shown);
}

std::vector<Index> pick_columns(std::string_view key, std::string_view list,
                                std::span<const std::string> names, Index count) {
  std::vector<Index> picked;
  if (list.empty()) return picked;
  std::unordered_multimap<std::string, Index> places;
  for (Index i = 0; i < std::ssize(names); ++i) places.emplace(lower(names[i]), i);
  std::unordered_set<Index> seen;
  const bool is_one_name = std::ranges::count(names, list) > 0;  // with a comma in it, perhaps
  for (const std::string_view item : is_one_name ? std::vector{list} : split(list, ',')) {
    if (item.empty()) continue;
    std::vector<Index> found;
    for (auto [at, end] = places.equal_range(lower(item)); at != end; ++at) {
      found.push_back(at->second);
    }
    const auto differs_in_case = [&](Index i) { return names[i] != item; };
    if (!std::ranges::all_of(found, differs_in_case)) std::erase_if(found, differs_in_case);
    const double position = to_number(item).value_or(0.5);
    if (found.size() > 1) refuse("{}: several columns are named '{}'; give a position", key, item);
    if (found.empty() && position == std::round(position) && position >= -real(count) &&
        position < real(count)) {
      found.push_back((std::lround(position) + count) % count);
    }
    if (found.empty()) {
      refuse("{}: there is no column '{}'; the columns are {}", key, item,
             columns_text(names, count));
    }
    if (seen.insert(found[0]).second) picked.push_back(found[0]);
  }
  return picked;
}

}  // namespace ddsweep
