#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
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

/// Prints one line for the user on standard error, which leaves standard output to results.
template <typename... Args>
void say(fmt::format_string<Args...> format, Args&&... args) {
  std::fputs((fmt::format(format, std::forward<Args>(args)...) + '\n').c_str(), stderr);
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
