#pragma once

#include <map>
#include <string>

#include "ddsweep/store/results.hpp"

namespace ddsweep {

/// The rows that failed or have a caveat, by their reasons.
struct Troubles {
  struct Tally {
    Index count = 0;
    Cell first;
  };

  void add(const Row& row);

  std::map<std::string, Tally> failures;
  std::map<std::string, Tally> caveats;
};

/// How far the latest job has come.
struct Completion {
  Index cells = 0;
  Index done = 0;
  Index failed = 0;
  Index other_rows = 0;         ///< stored for earlier grids
  Troubles troubles;            ///< those of earlier grids too
  double cells_per_second = 0;  ///< of all writers since the latest one started

  [[nodiscard]] Index missing() const { return cells - done - failed; }
};

Completion completion_of(const Results& results);

}  // namespace ddsweep
