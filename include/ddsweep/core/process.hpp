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
/// It does not get the variables of whose "NAME=value" `is_hidden` is true.
std::optional<Finished> run_process(std::vector<std::string> words, std::string_view input = "",
                                    bool (*is_hidden)(std::string_view) = nullptr);

}  // namespace ddsweep
