#pragma once

#include <set>
#include <string>

#include "ddsweep/core/files.hpp"
#include "ddsweep/store/results.hpp"

namespace ddsweep {

/// The saved states of unfinished tasks: one file for each key, among the parts. Losing one costs
/// only time, so a damaged one reads as none.
class Checkpoints {
 public:
  Checkpoints(Path folder, const Header& experiment);

  [[nodiscard]] bool any() const { return !present_.empty(); }
  [[nodiscard]] std::string load(const std::string& key) const;
  /// An empty `state` removes the checkpoint. Returns whether it stored a new state.
  bool save(const std::string& key, const std::string& state);

 private:
  [[nodiscard]] Path path_of(const std::string& key) const;

  Path folder_;
  std::string experiment_;
  std::set<Path> present_;  // spares the file system a question for each task
};

}  // namespace ddsweep
