#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ddsweep {

struct Finished {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

/// Runs a program from the PATH, with no shell in between. Nothing if there is no such program.
std::optional<Finished> run_process(std::vector<std::string> words, std::string_view input = "");

}  // namespace ddsweep
