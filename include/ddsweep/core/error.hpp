#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

namespace ddsweep {

enum class Exit : std::uint8_t { kDone = 0, kFailure = 1, kBadInput = 2, kStopped = 75 };

/// Something that the user gave us is wrong. The message says what, where, and what to do.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw InputError(fmt::format(format, std::forward<Args>(args)...));
}

/// For faults that are not the user's: a full disk, a library call that failed.
template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw std::runtime_error(fmt::format(format, std::forward<Args>(args)...));
}

/// The library prints nothing itself. Its notes and warnings go to this function, a line at a time
/// and from any thread. Set it before the work starts.
void on_message(std::function<void(const std::string&)> listener);
void send_message(const std::string& line);

/// A listener that writes to standard error, which leaves standard output to results.
void print_message(const std::string& line);

template <typename... Args>
void say(fmt::format_string<Args...> format, Args&&... args) {
  send_message(fmt::format(format, std::forward<Args>(args)...));
}

/// Runs `body`, putting `place` in front of the message of any InputError from it.
template <typename Body>
auto located(std::string_view place, const Body& body) {
  try {
    return body();
  } catch (const InputError& error) {
    refuse("{}: {}", place, error.what());
  }
}

/// Runs `body` and turns an exception into one message and its exit status.
Exit report_errors(std::string_view program, const std::function<Exit()>& body);

}  // namespace ddsweep
