// One HDF5 file of results, whole or a part. docs/results.md has the layout.
#pragma once

#include <stdexcept>

#include "ddsweep/core/files.hpp"
#include "ddsweep/store/results.hpp"

namespace ddsweep {

inline constexpr int kFormatVersion = 3;

class DamagedFile : public std::runtime_error {
 public:
  DamagedFile(const std::string& why, bool ours) : std::runtime_error(why), is_ours(ours) {}
  bool is_ours;  ///< false if too little could be read to tell
};

std::string encode_results(const Results& results);

/// Refuses a sound file of some other kind, or of a later format. `path` is for the messages.
Results decode_results(std::string& bytes, const Path& path);

/// Refuses a file of some other kind without reading all of it.
void refuse_foreign_file(const Path& path);

}  // namespace ddsweep
