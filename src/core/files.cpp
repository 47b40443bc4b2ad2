#include "ddsweep/core/files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <memory>
#include <random>

#include <fcntl.h>
#include <libdeflate.h>
#include <unistd.h>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/memory.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

constexpr std::string_view kGzipMagic = "\x1f\x8b";

Path folder_of(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

void resize_within_memory(std::string& bytes, std::size_t size, const Path& path) {
  constexpr std::size_t kSurelyFits = std::size_t{1} << 24U;
  if (size > kSurelyFits && static_cast<double>(size) > available_memory()) {
    refuse("{} needs {} of memory, but only {} is available", path.string(),
           bytes_text(static_cast<double>(size)), bytes_text(available_memory()));
  }
  bytes.reserve(size);
  prefer_huge_pages(std::as_writable_bytes(std::span(bytes.data(), size)));
  bytes.resize(size);
}

// libdeflate is three times as fast as zlib, but wants room for a whole gzip member at once.
std::string gunzip(std::string_view packed, const Path& path) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  std::size_t stated = 0;  // the last four bytes: a good guess, unless the file is damaged
  for (std::size_t i = 1; i <= 4 && i <= packed.size(); ++i) {
    stated = stated << 8U | static_cast<std::uint8_t>(packed[packed.size() - i]);
  }
  std::string bytes;
  resize_within_memory(bytes, std::min(stated, 16 * packed.size()) + 1, path);
  std::size_t size = 0;
  while (packed.starts_with(kGzipMagic)) {
    std::size_t used = 0;
    std::size_t made = 0;
    const auto result =
        libdeflate_gzip_decompress_ex(inflater.get(), packed.data(), packed.size(), &bytes[size],
                                      bytes.size() - size, &used, &made);
    // Deflate cannot expand more than 1032 times.
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE && bytes.size() - size < 1032 * packed.size()) {
      resize_within_memory(bytes, 2 * bytes.size(), path);
    } else if (result == LIBDEFLATE_SUCCESS) {
      packed.remove_prefix(used);
      size += made;
    } else {
      break;
    }
  }
  if (packed.find_first_not_of('\0') != std::string_view::npos) {
    refuse("{} is a truncated or damaged gzip file", path.string());
  }
  bytes.resize(size);
  return bytes;
}

void force_to_disk(const Path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  // EINVAL: the file system has no way to sync this, as some have none for folders.
  const bool synced = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
  const int error = errno;
  if (descriptor >= 0) close(descriptor);
  if (!synced) fail("cannot write {}: {}", path.string(), std::strerror(error));
}

}  // namespace

std::string read_file(const Path& path) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  if (error) refuse("cannot read {}: {}", path.string(), error.message());
  std::string bytes;
  resize_within_memory(bytes, size, path);
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    refuse("cannot read {}: {}", path.string(), std::strerror(errno));
  }
  if (bytes.starts_with(kGzipMagic)) return gunzip(bytes, path);
  return bytes;
}

std::string read_text(const Path& path) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::string text = read_file(path);
  if (text.find('\0') != std::string::npos) {
    refuse("{} is binary or UTF-16; save it as UTF-8 text", path.string());
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

void write_file(const Path& path, std::string_view bytes) {
  Draft draft(folder_of(path));
  std::ofstream file(draft.path(), std::ios::binary);
  file.write(bytes.data(), std::ssize(bytes));
  file.close();
  if (!file) fail("cannot write {}: {}", path.string(), std::strerror(errno));
  draft.publish(path);
}

void require_writable(const Path& path) {
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  if (exists(status) && !is_regular_file(status)) {
    refuse("cannot write {}: it is {}", path.string(),
           is_directory(status) ? "a folder" : "not a regular file");
  }
  // Permission bits do not tell: quotas, read-only mounts and network servers have their own say.
  const Draft trial(folder_of(path));
  if ((exists(status) && access(path.c_str(), W_OK) != 0) || !std::ofstream(trial.path())) {
    refuse("cannot write {}: {}", path.string(), std::strerror(errno));
  }
}

std::string unique_name() {
  std::random_device entropy("/dev/urandom");
  return fmt::format("{:08x}{:08x}{:08x}", entropy(), entropy(), entropy());
}

Draft::Draft(const Path& folder) : path_(folder / fmt::format(".{}{}", unique_name(), kSuffix)) {}

Draft::~Draft() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove(path_, ignored);
}

void Draft::publish(const Path& target) {
  force_to_disk(path_);
  if (std::rename(path_.c_str(), target.c_str()) != 0) {
    fail("cannot write {}: {}", target.string(), std::strerror(errno));
  }
  path_.clear();
  force_to_disk(folder_of(target));
}

}  // namespace ddsweep
