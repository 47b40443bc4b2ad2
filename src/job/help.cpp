#include "job/help.hpp"

#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

constexpr std::string_view kJobIntroduction = R"(
A job is an INI file of fixed settings and a grid of cells:

  [data]
  source = fashion-mnist
  [model]
  kind = ridge
  [sweep]
  samples = 1000
  width = 10..4000 log 30, 950..1050 by 25
  penalty = 1e-8, 0.01, 1
  seed = 0..4

An axis is a comma list of values, a..b, a..b by STEP and a..b log COUNT, ends included.
Any key can be replaced on the command line: --sweep.seed=0..9. The keys, with their defaults:

)";

constexpr std::string_view kExitStatus =
    "\nExit status: 0 done, 1 failure, 2 bad input, 75 stopped early and resumable.\n";

// A term, and its meaning wrapped in a column beside it.
std::string help_entry(const std::string& term, std::string_view meaning) {
  constexpr std::size_t kIndent = 32;
  constexpr std::size_t kLineLength = 100;
  std::string text;
  std::string line = "  " + term + ' ';
  for (const std::string_view word : split(meaning, ' ')) {
    const bool term_too_long = text.empty() && line.back() == ' ' && line.size() > kIndent;
    if (term_too_long || line.size() + 1 + word.size() > kLineLength) {
      text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
      line.clear();
    }
    line = fmt::format("{:{}} {}", line, kIndent, word);
  }
  return text + line + '\n';
}

std::string command_help(const Program& program, const Command& command) {
  std::string text = fmt::format("{} {} {}\n  {}\n", program.name, command.name, command.operand,
                                 command.summary);
  for (const Flag& flag : command.flags) {
    text += help_entry(fmt::format("  --{} {}", flag.name, flag.value), flag.meaning);
  }
  return text;
}

}  // namespace

std::string help_text(const Program& program, const Command* command) {
  std::string text;
  bool takes_job = false;
  if (command == nullptr) text = fmt::format("{}: {}\n", program.name, program.summary);
  for (const Command& candidate : program.commands) {
    if (command != nullptr && command != &candidate) continue;
    text += (text.empty() ? "" : "\n") + command_help(program, candidate);
    takes_job = takes_job || candidate.takes_job;
  }
  if (takes_job) {
    text += kJobIntroduction;
    for (const OptionHelp& option : option_help()) {
      const bool shown = !option.fallback.empty();
      text += help_entry(option.key + (shown ? " = " + option.fallback : ""), option.meaning);
    }
  }
  return text + std::string(kExitStatus);
}

}  // namespace ddsweep
