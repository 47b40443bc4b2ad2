#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ddsweep/core/error.hpp"
#include "ddsweep/job/job.hpp"

namespace ddsweep {

struct Flag {
  std::string name;
  std::string value;  ///< what the help calls its value; empty for a switch
  std::string meaning;
};

/// What the user typed after a command's name.
struct Arguments {
  std::vector<std::string> operands;
  std::multimap<std::string, std::string> flags;
  std::vector<Assignment> overrides;
  std::vector<std::string> passed_on;  ///< everything after `--`

  [[nodiscard]] bool has(const std::string& flag) const { return flags.contains(flag); }
  /// Refuses a flag that was given twice.
  [[nodiscard]] std::optional<std::string> text(const std::string& flag) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& flag) const;
  /// A whole number from 1 to `most`.
  [[nodiscard]] std::optional<Index> count(const std::string& flag, Index most) const;
};

struct Command {
  std::string name;
  /// For the help: "[JOB.ini]" if it may be left out, and "FILE.h5..." if there may be several.
  std::string operand;
  std::string summary;
  std::vector<Flag> flags;
  std::function<Exit(const Arguments&)> run;
  bool takes_job = false;  ///< accepts overrides such as --sweep.seed=0..9
  bool passes_on = false;  ///< hands what follows `--` to another program
};

struct Program {
  std::string name;
  std::string summary;
  std::vector<Command> commands;
  std::string versions;           ///< what --version prints after the program's own
  std::vector<Schema> schemas{};  ///< of the jobs that its commands take
};

/// Parses `words`, the arguments after the program's name, and runs the command or prints help.
Exit run_program(const Program& program, std::span<const std::string> words);

}  // namespace ddsweep
