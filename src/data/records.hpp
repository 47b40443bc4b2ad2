#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "ddsweep/core/index.hpp"

namespace ddsweep {

/// Cuts delimited text into records of trimmed fields, with RFC 4180's quotes. It passes over
/// records in which every field is empty. A space as the delimiter stands for any run of blanks.
class Records {
 public:
  /// Lines must end in "\n" alone.
  Records(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) {}

  /// False at the end. The fields are valid until the next call.
  bool next();

  [[nodiscard]] const std::vector<std::string_view>& fields() const { return fields_; }
  /// Where the record starts, counting from 1.
  [[nodiscard]] Index line() const { return line_; }

 private:
  void read_record();
  std::string_view read_quoted();
  void skip_blanks();

  std::string_view text_;
  char delimiter_;
  std::size_t at_ = 0;
  Index line_ = 0;
  Index next_line_ = 1;
  std::vector<std::string_view> fields_;
  std::deque<std::string> unescaped_;
};

}  // namespace ddsweep
