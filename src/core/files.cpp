#include "ddsweep/core/files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <random>

#include <sys/stat.h>

#include "ddsweep/core/descriptor.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/gzip.hpp"
#include "ddsweep/core/memory.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

Path folder_of(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

// Returns errno, or zero.
int read_into(const Path& path, std::string& bytes) {
  constexpr Index kSurelyFits = Index{1} << 24U;
  const Descriptor file(path, O_RDONLY | O_NONBLOCK);
  struct stat status {};
  if (!file || fstat(file.number(), &status) != 0) return errno;
  if (!S_ISREG(status.st_mode)) return S_ISDIR(status.st_mode) ? EISDIR : ENOTSUP;
  if (status.st_size > kSurelyFits && real(status.st_size) > memory_for_one_input()) {
    refuse("{} has {}, and the limit is half of the {} of available memory", path.string(),
           bytes_text(real(status.st_size)), bytes_text(2 * memory_for_one_input()));
  }
  bytes = large_string(status.st_size);
  for (std::size_t done = 0; done < bytes.size();) {
    const Index count = pread(file.number(), &bytes[done], bytes.size() - done, done);
    if (count < 0) return errno;
    if (count == 0) bytes.resize(done);
    done += count;
  }
  return 0;
}

// A file being written under a temporary name, which is removed unless it has been renamed.
struct Draft {
  explicit Draft(const Path& folder)
      : path(folder / fmt::format(".{}{}", unique_name(), kDraftSuffix)),
        file(path, O_WRONLY | O_CREAT | O_EXCL) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (!path.empty()) std::remove(path.c_str());
  }

  Path path;
  Descriptor file;
};

bool force_to_disk(const Descriptor& file) {
  // EINVAL: the file system has no way to sync this, as some have none for folders.
  return file && (fsync(file.number()) == 0 || errno == EINVAL);
}

}  // namespace

std::optional<std::string> read_if_present(const Path& path) {
  constexpr int kTries = 10;
  std::string bytes;
  int error = ESTALE;  // on NFS: another node has renamed a new file over the one being read
  for (int tries = 0; error == ESTALE && tries < kTries; ++tries) error = read_into(path, bytes);
  if (error == ENOENT) return std::nullopt;
  if (error != 0) refuse("cannot read {}: {}", path.string(), std::strerror(error));
  return bytes;
}

std::string read_file(const Path& path) {
  std::optional<std::string> bytes = read_if_present(path);
  if (!bytes) refuse("cannot read {}: {}", path.string(), std::strerror(ENOENT));
  if (!is_gzip(*bytes)) return std::move(*bytes);
  return located(path.string(), [&] { return gunzip(*bytes); });
}

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

std::string as_text(std::string bytes, const Path& path) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (bytes.find('\0') != std::string::npos) {
    refuse("{} is {}; save it as UTF-8 text", path.string(),
           is_utf16(bytes) ? "UTF-16" : "not text");
  }
  if (bytes.starts_with(kByteOrderMark)) bytes.erase(0, kByteOrderMark.size());
  return bytes;
}

Path follow_links(Path path) {
  constexpr int kMostLinks = 40;  // as Linux, which then reports the loop
  std::error_code error;
  for (int links = 0; links < kMostLinks && is_symlink(path, error); ++links) {
    path = path.parent_path() / read_symlink(path);
  }
  return path;
}

void write_file(const Path& path, std::string_view bytes, const WriteOptions& options) {
  const Path target = follow_links(path);
  const auto check = [&](bool succeeded) {
    if (!succeeded) fail("cannot write {}: {}", path.string(), std::strerror(errno));
  };
  Draft draft(options.drafts.empty() ? folder_of(target) : options.drafts);
  check(static_cast<bool>(draft.file));
  // Before the content, which may be private. Not every user or file system may set these.
  if (struct stat old{};
      stat((options.permissions.empty() ? target : options.permissions).c_str(), &old) == 0) {
    [[maybe_unused]] const int owned = fchown(draft.file.number(), -1, old.st_gid);
    fchmod(draft.file.number(), old.st_mode & ACCESSPERMS);
  }
  Index done = 0;
  for (std::string_view rest : {options.prefix, bytes}) {
    while (!rest.empty()) {
      const Index count = pwrite(draft.file.number(), rest.data(), rest.size(), done);
      check(count > 0);
      rest.remove_prefix(count);
      done += count;
    }
  }
  check(force_to_disk(draft.file));
  check(std::rename(draft.path.c_str(), target.c_str()) == 0);
  draft.path.clear();
  check(force_to_disk(Descriptor(folder_of(target), O_RDONLY)));
}

std::vector<Path> files_in(const Path& folder, std::string_view extension) {
  std::vector<Path> files;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    refuse("cannot read {}: {}", folder.string(), error.message());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> short_names(std::span<const std::string> paths) {
  std::vector<std::vector<std::string>> parts;  // from the last one
  for (const std::string& path : paths) {
    const Path whole =
        (std::filesystem::absolute(Path(".") / path) / "").lexically_normal().parent_path();
    std::ranges::reverse(parts.emplace_back(whole.begin(), whole.end()));
  }
  std::vector<std::string> names;
  for (const std::vector<std::string>& own : parts) {
    Index shared = 0;
    for (const std::vector<std::string>& other : parts) {
      if (other != own) {
        shared = std::max(shared, std::ranges::mismatch(own, other).in1 - own.begin());
      }
    }
    Path name;
    for (Index i = shared; i >= 0; --i) name /= own[i];
    names.push_back(name);
  }
  return names;
}

void require_writable(const Path& path) {
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  if (exists(status) && !is_regular_file(status)) {
    refuse("cannot write {}: it is {}", path.string(),
           is_directory(status) ? "a folder" : "not a regular file");
  }
  // Permission bits do not tell: quotas, read-only mounts and network servers have their own say.
  const Draft trial(folder_of(follow_links(path)));
  if (!trial.file || (exists(status) && access(path.c_str(), W_OK) != 0)) {
    refuse("cannot write {}: {}", path.string(), std::strerror(errno));
  }
}

std::string unique_name() {
  std::random_device entropy("/dev/urandom");
  return fmt::format("{:08x}{:08x}{:08x}", entropy(), entropy(), entropy());
}

}  // namespace ddsweep
