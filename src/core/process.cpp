#include "ddsweep/core/process.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ddsweep/core/error.hpp"

namespace ddsweep {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using Stream = std::unique_ptr<std::FILE, CloseFile>;

std::string content_of(const Stream& stream) {
  std::fseek(stream.get(), 0, SEEK_END);
  std::string text(std::ftell(stream.get()), '\0');
  std::fseek(stream.get(), 0, SEEK_SET);
  text.resize(std::fread(text.data(), 1, text.size(), stream.get()));
  return text;
}

}  // namespace

std::optional<Finished> run_process(std::vector<std::string> words, std::string_view input,
                                    bool (*is_hidden)(std::string_view)) {
  // Files, not pipes, so that neither side can block on the other.
  const std::array streams{Stream(std::tmpfile()), Stream(std::tmpfile()), Stream(std::tmpfile())};
  if (!streams[0] || !streams[1] || !streams[2] ||
      std::fwrite(input.data(), 1, input.size(), streams[0].get()) != input.size() ||
      std::fseek(streams[0].get(), 0, SEEK_SET) != 0) {
    fail("cannot write a temporary file for {}: {}", words[0], std::strerror(errno));
  }
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number) {
    posix_spawn_file_actions_adddup2(&actions, fileno(streams[number].get()), number);
  }
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (is_hidden == nullptr || !is_hidden(*variable)) variables.push_back(*variable);
  }
  variables.push_back(nullptr);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, words[0].c_str(), &actions, nullptr, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error == ENOENT) return std::nullopt;
  if (error != 0) fail("cannot run {}: {}", words[0], std::strerror(error));
  int status = -1;
  waitpid(child, &status, 0);
  return Finished{status == 0, content_of(streams[1]), content_of(streams[2])};
}

}  // namespace ddsweep
