#pragma once

#include <map>
#include <string>

#include "ddsweep/store/results.hpp"

namespace ddsweep {

/// How far the latest job has come.
struct Completion {
  struct Failure {
    Index count = 0;
    Cell first;
  };

  Index cells = 0;
  Index done = 0;
  Index failed = 0;
  Index other_rows = 0;                     ///< stored for earlier grids
  std::map<std::string, Failure> failures;  ///< by reason, those of earlier grids too
  double cells_per_second = 0;              ///< of all writers since the latest one started

  [[nodiscard]] Index missing() const { return cells - done - failed; }
};

Completion completion_of(const Results& results);

}  // namespace ddsweep
