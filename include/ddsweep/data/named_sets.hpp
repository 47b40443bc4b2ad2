#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "ddsweep/core/files.hpp"

namespace ddsweep {

/// The files of an IDX folder, each with or without ".gz".
inline constexpr std::array<std::string_view, 4> kIdxFiles{
    "train-images-idx3-ubyte", "train-labels-idx1-ubyte", "t10k-images-idx3-ubyte",
    "t10k-labels-idx1-ubyte"};

struct NamedSet {
  std::string_view name;
  std::vector<std::string_view> mirrors;
  /// SHA-256 of each of kIdxFiles, uncompressed, because distributions repack the archives.
  std::array<std::string_view, 4> checksums;
};

/// Refuses an unknown name.
const NamedSet& named_set(std::string_view name);

/// Where `ddtool fetch` puts a set.
Path cache_folder(std::string_view name);

/// The first of $DDSWEEP_DATA/NAME, the cache and /usr/share/datasets/NAME that holds the set.
Path find_named_set(std::string_view name);

}  // namespace ddsweep
