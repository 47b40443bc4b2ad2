#include "ddsweep/store/lease.hpp"

#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <cstring>
#include <mutex>
#include <sstream>

#include <sys/stat.h>

#include "ddsweep/core/descriptor.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/index.hpp"

namespace ddsweep {
namespace {

constexpr std::chrono::seconds kHeartbeat{10};
constexpr double kSilentSeconds = 60;
constexpr double kEmptySeconds = 2;  // between a file's creation and its one line

void keep_fresh(const std::stop_token& stop, const Path& path) {
  std::mutex mutex;
  std::condition_variable_any never;
  std::unique_lock lock(mutex);
  while (!never.wait_for(lock, stop, kHeartbeat, [&] { return stop.stop_requested(); })) {
    utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  }
}

struct Trace {
  std::string text;
  double age = 0;
};

// Through an open file, because that is what makes NFS ask its server.
std::optional<Trace> read_trace(const Path& path) {
  const Descriptor file(path, O_RDONLY);
  struct stat status {};
  if ((file ? fstat(file.number(), &status) : stat(path.c_str(), &status)) != 0) {
    return std::nullopt;
  }
  std::string text(512, '\0');
  text.resize(std::max<Index>(0, read(file.number(), text.data(), text.size())));
  const double changed = real(status.st_mtim.tv_sec) + 1e-9 * real(status.st_mtim.tv_nsec);
  return Trace{text, std::abs(unix_seconds() - changed)};
}

}  // namespace

std::unique_ptr<Lease> Lease::claim(const Path& path) {
  if (live_holder(path)) return nullptr;
  const Descriptor file(path, O_WRONLY | O_CREAT | O_EXCL);
  if (!file && errno == EEXIST) return nullptr;
  const std::string text = fmt::format("{} {} {}\n", getpid(), host_name(), unique_name());
  if (!file || write(file.number(), text.data(), text.size()) != std::ssize(text)) {
    fail("cannot write {}: {}", path.string(), std::strerror(errno));
  }
  return std::make_unique<Lease>(path, text);
}

Lease::Lease(Path path, std::string text)
    : path_(std::move(path)), text_(std::move(text)), heartbeat_(keep_fresh, path_) {}

Lease::~Lease() {
  if (is_held()) std::remove(path_.c_str());
}

bool Lease::is_held() const { return read_trace(path_).value_or(Trace{}).text == text_; }

std::optional<std::string> live_holder(const Path& path) {
  const auto trace = read_trace(path);
  if (!trace) return std::nullopt;
  pid_t process = 0;
  std::string host;
  if (!(std::istringstream(trace->text) >> process >> host)) {
    if (trace->age < kEmptySeconds) return "a process that is just starting";
  } else if (trace->age < kSilentSeconds &&
             (host != host_name() || kill(process, 0) == 0 || errno != ESRCH)) {
    return fmt::format("process {} on {}", process, host);
  }
  if (std::remove(path.c_str()) != 0 && errno != ENOENT) {
    fail("cannot remove {}: {}", path.string(), std::strerror(errno));
  }
  return std::nullopt;
}

}  // namespace ddsweep
