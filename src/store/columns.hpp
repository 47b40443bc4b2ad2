// The datasets in the root of a results file: the axes, and what was measured.
#pragma once

#include "ddsweep/hdf5/file.hpp"
#include "ddsweep/store/results.hpp"
#include "store/checksum.hpp"

namespace ddsweep {

/// Ends the name of the column that has an axis as it was spelled.
inline constexpr const char* kAskedSuffix = "_asked";

void write_columns(const hdf5::Group& file, const Results& results, Checksum& checksum);
/// The header must have been read.
void read_columns(const hdf5::Group& file, Results& results, Checksum& checksum);

/// A value in a column of text. A word that spells a number is quoted, to tell it from that.
inline std::string stored_text(const Parameter& axis, Value value) {
  const std::string text = axis.text(value);
  const auto number = axis.is_open() && value.is_word() ? to_number(text) : std::nullopt;
  return number && std::isfinite(*number) && number_text(*number) == text ? '"' + text + '"' : text;
}

}  // namespace ddsweep
