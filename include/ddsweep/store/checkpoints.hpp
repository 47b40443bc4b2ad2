#pragma once

#include <map>
#include <mutex>
#include <string>

#include "ddsweep/core/files.hpp"
#include "ddsweep/store/results.hpp"

namespace ddsweep {

/// The saved states of unfinished tasks: one file for each key, among the parts. Losing one costs
/// only time, so a damaged one reads as none.
///
/// One thread may load while another saves.
class Checkpoints {
 public:
  Checkpoints(Path folder, const Header& experiment);

  [[nodiscard]] bool any() const;
  [[nodiscard]] std::string load(const std::string& key);
  /// An empty state removes its checkpoint. Returns whether it stored any state that is new.
  bool save(const std::map<std::string, std::string>& states);

 private:
  [[nodiscard]] Path path_of(const std::string& key) const;
  bool save_one(const Path& path, const std::string& state);

  Path folder_;
  std::string experiment_;
  mutable std::mutex mutex_;
  // Each file's digest, once it has been read or written. This spares the file system a question
  // for each task.
  std::map<Path, std::string> present_;
};

}  // namespace ddsweep
