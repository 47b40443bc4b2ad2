#include "data/words.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <numeric>

#include <utf8proc.h>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

bool is_ascii(std::string_view text) {
  return (std::accumulate(text.begin(), text.end(), 0, std::bit_or<>()) & 0x80) == 0;
}

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

// As in a and A, or the genotypes Aa and AA, where the case is the meaning.
bool is_short_code(std::string_view word) {
  return std::ranges::count_if(word, [](unsigned char c) { return (c & 0xc0U) != 0x80; }) <= 2;
}

std::string spellings_text(std::span<const std::string> spellings) {
  return '\'' + join(spellings, "' and '") + '\'';
}

// Arrays of text spell a letter past ASCII by its number.
std::string unescaped(std::string word) {
  constexpr std::size_t kLength = 6;
  for (std::size_t at = 0;
       (at = word.find("\\u", at)) != std::string::npos && at + kLength <= word.size(); ++at) {
    int letter = 0;
    std::array<utf8proc_uint8_t, 4> bytes{};
    if (std::from_chars(&word[at + 2], &word[at + kLength], letter, 16).ptr !=
            &word[at + kLength] ||
        letter < 128) {
      continue;
    }
    word.replace(at, kLength, reinterpret_cast<const char*>(bytes.data()),
                 utf8proc_encode_char(letter, bytes.data()));
  }
  return word;
}

}  // namespace

std::string usual_spelling(std::string_view word, bool in_lower_case) {
  std::string text = in_lower_case ? lower(word) : std::string(word);
  if (!is_ascii(text)) {
    const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> folded(
        (in_lower_case ? utf8proc_NFKC_Casefold : utf8proc_NFKC)(bytes_of(text)), std::free);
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

double Dictionary::code_of(std::string_view spelling) {
  const auto known = codes_.find(spelling);
  return real((known != codes_.end() ? known : codes_.emplace(spelling, size()).first)->second);
}

Dictionary::Words Dictionary::words(LetterCase letter_case, std::string_view column,
                                    std::vector<std::string>& notes) const {
  constexpr std::size_t kMergersShown = 4;
  std::map<std::string, std::vector<std::string>> spellings;
  for (const auto& [spelling, code] : codes_) {
    spellings[usual_spelling(spelling, letter_case != LetterCase::kKeep)].push_back(spelling);
  }
  const bool must_ask =
      letter_case == LetterCase::kAuto &&
      std::ranges::all_of(spellings, [](const auto& word) { return is_short_code(word.first); });
  Words words{{}, {}, std::vector<Index>(codes_.size())};
  std::vector<std::string> mergers;
  for (const auto& [name, own] : spellings) {
    for (const std::string& spelling : own) {
      words.places[codes_.at(spelling)] = std::ssize(words.names);
      if (must_ask && usual_spelling(spelling, false) != usual_spelling(own[0], false)) {
        refuse("in {}, are {} one word or not? Set data.case to ignore or keep", column,
               spellings_text(own));
      }
    }
    words.names.push_back(name);
    words.spellings.push_back(
        std::ranges::min(own, {}, [&](const std::string& one) { return codes_.at(one); }));
    if (own.size() > 1) mergers.push_back(spellings_text(own));
  }
  if (mergers.size() > kMergersShown) {
    const std::string rest = fmt::format("and {} more", mergers.size() - kMergersShown);
    mergers.resize(kMergersShown);
    mergers.push_back(rest);
  }
  if (!mergers.empty()) {
    notes.push_back(fmt::format(
        "merged spellings in {}: {}{}", column, join(mergers),
        letter_case == LetterCase::kAuto ? " (data.case = keep tells letter cases apart)" : ""));
  }
  return words;
}

void name_classes(const Dictionary& spellings, LetterCase letter_case, Reading& reading) {
  if (spellings.size() == 0) return;
  if (reading.train.labels.columns > 1) {
    refuse("several labels must all be numbers, for regression");
  }
  const Dictionary::Words words = spellings.words(letter_case, "the labels", reading.notes);
  reading.class_names = words.names;
  for (const std::string& spelling : words.spellings) {
    reading.coding.classes.emplace_back(Name(unescaped(spelling)));
  }
  const auto renumber = [&](Table& labels) {
    TableBuilder builder(1, labels.rows);
    for (Index row = 0; row < labels.rows; ++row) {
      builder.add(real(words.places.at(std::lround(labels.at(row, 0)))));
    }
    labels = std::move(builder).finish();
  };
  renumber(reading.train.labels);
  if (reading.test) renumber(reading.test->labels);
}

void require_utf8(std::string_view text) {
  if (is_ascii(text)) return;
  for (std::string_view rest = text; !rest.empty();) {
    utf8proc_int32_t letter = 0;
    const Index size = utf8proc_iterate(bytes_of(rest), std::ssize(rest), &letter);
    if (size < 0) {
      refuse("line {} is not UTF-8; save the file as UTF-8 text",
             std::count(text.begin(), rest.begin(), '\n') + 1);
    }
    rest.remove_prefix(size);
  }
}

}  // namespace ddsweep
