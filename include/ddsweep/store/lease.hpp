// Small files by which processes that share a folder know of each other. They are only advice: no
// result depends on one, and one that a kill leaves behind needs no clean-up.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <thread>

#include "ddsweep/core/files.hpp"

namespace ddsweep {

/// A file that names this process, and that a thread keeps fresh for as long as this lives.
class Lease {
 public:
  /// Null if a live process has the file.
  static std::unique_ptr<Lease> claim(const Path& path);

  Lease(Path path, std::string text);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  /// False once another process has taken this one for dead.
  [[nodiscard]] bool is_held() const;

 private:
  Path path_;
  std::string text_;
  std::jthread heartbeat_;
};

/// "process 12 on node7", if that process is still at work. Otherwise the file is removed.
std::optional<std::string> live_holder(const Path& path);

}  // namespace ddsweep
