// Loaded into a program with LD_PRELOAD, to make its file system misbehave. Unlike strace, it
// counts the calls of all threads together.
//
//   FAULT_CALLS  those to change, of pread, pwrite, fsync, rename and remove
//   FAULT        "kill", "error NUMBER" or "sleep SECONDS"
//   FAULT_AT     only the Nth of those calls
//   FAULT_NAME   only renames to this name
//   FAULT_LOG    a file that gets a line for each fault
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>

#include <dlfcn.h>
#include <unistd.h>

namespace {

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// Returns whether the call is to fail.
bool misbehave(const char* call, std::string_view name) {
  static std::atomic<long> count = 0;
  if (setting("FAULT_CALLS").find(call) == std::string::npos ||
      !name.ends_with(setting("FAULT_NAME"))) {
    return false;
  }
  if (const std::string at = setting("FAULT_AT"); !at.empty() && ++count != std::stol(at)) {
    return false;
  }
  std::ofstream(setting("FAULT_LOG"), std::ios::app) << call << '\n';
  const std::string fault = setting("FAULT");
  if (fault == "kill") kill(getpid(), SIGKILL);
  const double number = std::stod(fault.substr(fault.find(' ')));
  if (fault.starts_with("sleep")) {
    std::this_thread::sleep_for(std::chrono::duration<double>(number));
    return false;
  }
  errno = static_cast<int>(number);
  return true;
}

template <typename Result, typename... Arguments>
Result pass_on(const char* call, std::string_view name, Arguments... arguments) {
  if (misbehave(call, name)) return -1;
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, call))(arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {
ssize_t pread(int file, void* bytes, size_t size, off_t at) {
  return pass_on<ssize_t>("pread", "", file, bytes, size, at);
}
ssize_t pwrite(int file, const void* bytes, size_t size, off_t at) {
  return pass_on<ssize_t>("pwrite", "", file, bytes, size, at);
}
int fsync(int file) { return pass_on<int>("fsync", "", file); }
int rename(const char* from, const char* to) noexcept {
  return pass_on<int>("rename", to, from, to);
}
int remove(const char* path) noexcept { return pass_on<int>("remove", "", path); }
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
