#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ddsweep {

using Path = std::filesystem::path;

/// The bytes of a file as they are, or nothing if there is no such file. Refuses one that cannot be
/// read, or would not fit in memory.
std::optional<std::string> read_if_present(const Path& path);

/// The bytes of a file, uncompressed if it is gzipped. Refuses a missing or damaged file, and one
/// that would not fit in memory.
std::string read_file(const Path& path);

/// Whether text starts with the byte-order mark of UTF-16.
bool is_utf16(std::string_view bytes);

/// A file's bytes without their byte-order mark. Refuses UTF-16, and whatever is not text.
std::string as_text(std::string bytes, const Path& path);

inline std::string read_text(const Path& path) { return as_text(read_file(path), path); }

/// The file that a symbolic link leads to, whether or not it exists; any other path itself.
Path follow_links(Path path);

struct WriteOptions {
  Path drafts{};              ///< where to write the new file, if not beside the old one
  Path permissions{};         ///< the file to take them from, if not the old one
  std::string_view prefix{};  ///< what comes before the bytes, which may be too many to copy
};

/// Replaces `path` in one step: a crash leaves the old file or the new one. A link is followed, and
/// the permissions stay.
void write_file(const Path& path, std::string_view bytes, const WriteOptions& options = {});

/// The ending of the temporary names that a kill can leave behind.
inline constexpr std::string_view kDraftSuffix = ".draft";

/// Those in a folder that have this extension, sorted. A folder that does not exist has none.
std::vector<Path> files_in(const Path& folder, std::string_view extension);

/// Each path's last part, with only as many folders as tell it from the others.
std::vector<std::string> short_names(std::span<const std::string> paths);

/// Refuses a place where no file can be written.
void require_writable(const Path& path);

/// A name that no other process, on any host, will choose.
std::string unique_name();

}  // namespace ddsweep
