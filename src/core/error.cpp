#include "ddsweep/core/error.hpp"

#include <cstdio>
#include <new>

namespace ddsweep {
namespace {

std::function<void(const std::string&)> message_listener;

}  // namespace

void on_message(std::function<void(const std::string&)> listener) {
  message_listener = std::move(listener);
}

void send_message(const std::string& line) {
  if (message_listener) message_listener(line);
}

void print_message(const std::string& line) { std::fputs((line + '\n').c_str(), stderr); }

Exit report_errors(std::string_view program, const std::function<Exit()>& body) {
  try {
    const Exit status = body();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail("cannot write the output");
    return status;
  } catch (const InputError& error) {
    say("{}: {}", program, error.what());
    return Exit::kBadInput;
  } catch (const std::bad_alloc&) {
    say("{}: out of memory", program);
  } catch (const std::exception& error) {
    say("{}: {}", program, error.what());
  }
  return Exit::kFailure;
}

}  // namespace ddsweep
