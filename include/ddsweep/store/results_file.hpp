// One HDF5 file of results, whole or a part. docs/results.md has the layout.
#pragma once

#include <stdexcept>

#include "ddsweep/core/files.hpp"
#include "ddsweep/store/results.hpp"

namespace ddsweep {

inline constexpr int kFormatVersion = 1;

class DamagedFile : public std::runtime_error {
 public:
  DamagedFile(const std::string& why, bool ours) : std::runtime_error(why), is_ours(ours) {}
  bool is_ours;  ///< false if too little could be read to tell
};

/// `path` must not exist yet.
void write_results_file(const Path& path, const Results& results);

/// Refuses a sound file of some other kind, or of a later format.
Results read_results_file(const Path& path);

}  // namespace ddsweep
