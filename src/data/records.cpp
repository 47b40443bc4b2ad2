#include "data/records.hpp"

#include <algorithm>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {

bool Records::next() {
  while (at_ < text_.size()) {
    read_record();
    if (!std::ranges::all_of(fields_, &std::string_view::empty)) return true;
  }
  return false;
}

inline void Records::skip_blanks() {
  while (at_ < text_.size() && (text_[at_] == ' ' || (text_[at_] == '\t' && delimiter_ != '\t'))) {
    ++at_;
  }
}

std::string_view Records::read_quoted() {
  const std::size_t start = ++at_;
  for (; (at_ = text_.find('"', at_)) != std::string_view::npos && text_.substr(at_, 2) == "\"\"";
       at_ += 2) {
  }
  if (at_ == std::string_view::npos) refuse("line {}: a quote is never closed", line_);
  const std::string_view field = text_.substr(start, at_++ - start);
  next_line_ += std::ranges::count(field, '\n');
  if (field.find('"') == std::string_view::npos) return trim(field);
  return trim(unescaped_.emplace_back(replace_all(field, "\"\"", "\"")));
}

void Records::read_record() {
  constexpr std::size_t kMostFields = 2'000'000;
  fields_.clear();
  unescaped_.clear();
  line_ = next_line_++;
  const char delimiter = delimiter_;
  const char other_delimiter = delimiter == ' ' ? '\t' : delimiter;
  const char* const text = text_.data();
  const std::size_t size = text_.size();
  while (true) {
    skip_blanks();
    if (at_ < size && text[at_] == '"') {
      fields_.push_back(read_quoted());
      if (delimiter != ' ') skip_blanks();
      if (at_ < size && text[at_] != delimiter && text[at_] != other_delimiter &&
          text[at_] != '\n') {
        refuse("line {}: text follows a closing quote", line_);
      }
    } else {
      std::size_t end = at_;
      while (end < size && text[end] != delimiter && text[end] != '\n' &&
             text[end] != other_delimiter) {
        ++end;
      }
      std::size_t last = end;
      while (last > at_ && (text[last - 1] == ' ' || text[last - 1] == '\t')) --last;
      if (last > at_ || delimiter != ' ') fields_.emplace_back(text + at_, last - at_);
      at_ = end;
    }
    if (at_ >= size || text[at_++] == '\n') return;
    if (fields_.size() > kMostFields) {
      refuse("line {} has more than the limit of {}", line_, counted(kMostFields, "field"));
    }
  }
}

}  // namespace ddsweep
