#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ddsweep {

using Path = std::filesystem::path;

/// The bytes of a file, uncompressed if it is gzipped. Refuses a missing or damaged file, and one
/// that would not fit in memory.
std::string read_file(const Path& path);

/// The same for text: without its byte-order mark, and refused if it is UTF-16 or binary.
std::string read_text(const Path& path);

/// Replaces `path` in one step: a crash leaves the old file or the new one.
void write_file(const Path& path, std::string_view bytes);

/// Refuses a place where no file can be written.
void require_writable(const Path& path);

/// A name that no other process, on any host, will choose.
std::string unique_name();

/// A file being written under a temporary name, which is removed unless it is published.
class Draft {
 public:
  static constexpr std::string_view kSuffix = ".draft";

  /// `folder` must be on the file system of the final name.
  explicit Draft(const Path& folder);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  [[nodiscard]] const Path& path() const { return path_; }

  /// Forces the content to disk, renames it over `target`, and forces the new name to disk.
  void publish(const Path& target);

 private:
  Path path_;
};

}  // namespace ddsweep
