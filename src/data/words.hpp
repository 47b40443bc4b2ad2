// Columns of words, as classes or categories.
#pragma once

#include <map>

#include "data/reading.hpp"

namespace ddsweep {

/// One spelling for words that differ only in Unicode form, spacing or a final full stop.
std::string usual_spelling(std::string_view word, bool in_lower_case);

/// Numbers each spelling in the order of first sight.
class Dictionary {
 public:
  struct Words {
    std::vector<std::string> names;      ///< in alphabetical order
    std::vector<std::string> spellings;  ///< one of each
    std::vector<Index> places;           ///< of each code among them
  };

  double code_of(std::string_view spelling);
  [[nodiscard]] Index size() const { return std::ssize(codes_); }

  /// Spellings that differ in Unicode form, spacing, a final full stop or, usually, letter case are
  /// one word. A note tells of each such merger in `column`.
  [[nodiscard]] Words words(LetterCase letter_case, std::string_view column,
                            std::vector<std::string>& notes) const;

 private:
  std::map<std::string, Index, std::less<>> codes_;
};

/// Replaces the codes in a reading's labels by alphabetical places, and names its classes.
void name_classes(const Dictionary& spellings, LetterCase letter_case, Reading& reading);

/// Refuses text in any other encoding, and names the line.
void require_utf8(std::string_view text);

}  // namespace ddsweep
