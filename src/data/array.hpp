// N-dimensional arrays from IDX, NumPy and HDF5 files, flattened to a row for each first index.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "data/reading.hpp"

namespace ddsweep {

struct Array {
  Table table;                     ///< may hold NaN and infinities
  bool byte_images = false;        ///< unsigned bytes in three or more dimensions
  std::vector<std::string> words;  ///< instead of values, for an array of text
  InputLayout layout{};
};

struct Encoding {
  char kind;  ///< NumPy's letter: f, i, u, b, S or U
  Index size;
  bool big_endian;
  bool first_index_fastest = false;
};

/// Decodes the values that follow `header` bytes, which must be exactly those of the shape.
Array decode_array(std::string bytes, Index header, std::span<const double> shape,
                   Encoding encoding);

Array parse_idx(std::string bytes);
Array parse_npy(std::string bytes);

/// Each array of a file or a folder by its name, to be read only if it is wanted.
using Shelf = std::map<std::string, std::function<Array()>>;

/// A lone .npy or IDX file's array is named "".
Shelf open_shelf(const Path& path);

/// The file in `folder` that stands for `name`, one of kIdxFiles.
std::optional<Path> find_idx_file(const Path& folder, std::string_view name);

}  // namespace ddsweep
