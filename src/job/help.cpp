#include "job/help.hpp"

#include <algorithm>

#include "ddsweep/core/text.hpp"
#include "ddsweep/core/version.hpp"

namespace ddsweep {
namespace {

constexpr std::string_view kJobIntroduction = R"(
A job is an INI file of settings, whose lists make a grid of cells:

  [data]
  source = fashion-mnist
  [sweep]
  samples = 1000
  width = 10..4000 log 30, 950..1050 by 25
  label_noise = 0, 0.2
  seed = 0..4

A list has values, a..b, a..b by STEP and a..b log COUNT, ends included, with commas between.
Any key takes one, except model.kind, the measures and the keys that name or read a data file.
Any key can be given on the command line instead: --sweep.seed=0..9. The keys, with their defaults:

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
  std::string text =
      fmt::format("{} {} {}\n  {}\n", program.name, command.name, command.operand, command.summary);
  for (const Flag& flag : command.flags) {
    text += help_entry(fmt::format("  --{} {}", flag.name, flag.value), flag.meaning);
  }
  return text;
}

std::string option_term(const OptionHelp& option) {
  return option.key + (option.fallback.empty() ? "" : " = " + option.fallback);
}

std::string roff(std::string_view text) {
  return "\\&" + replace_all(replace_all(text, "\\", "\\e"), "-", "\\-") + '\n';
}

std::string manual_entry(const std::string& term, std::string_view meaning) {
  return ".TP\n.B " + roff(term) + roff(meaning);
}

}  // namespace

std::vector<OptionHelp> option_help(std::span<const Schema> schemas) {
  std::vector<std::string> kinds;
  for (const Schema& schema : schemas) kinds.push_back(schema.kind);
  std::vector<OptionHelp> help;
  for (const Schema& schema : schemas) {
    for (const Parameter& parameter : schema.parameters) {
      if (std::ranges::count(help, *parameter.key, &OptionHelp::key) > 0) continue;
      OptionHelp option{*parameter.key, parameter.fallback, parameter.meaning};
      const auto has_it = [&](const Schema& one) { return one.find(parameter.key) != nullptr; };
      if (!std::ranges::all_of(schemas, has_it) && !option.key.starts_with(schema.kind)) {
        option.meaning = fmt::format("{}: {}", schema.kind, option.meaning);
      }
      if (parameter.key == kKind) option = {*kKind, schema.kind, "one of: " + join(kinds)};
      help.push_back(std::move(option));
    }
  }
  std::ranges::stable_sort(help, {}, [](const OptionHelp& option) {
    const std::string section(split(option.key, '.').front());
    return std::tuple(section == "measure", section, option.key != *kKind);
  });
  return help;
}

std::string manual_text(const Program& program) {
  std::string text =
      fmt::format(".TH {0} 1 \"\" \"ddsweep {1}\"\n.SH NAME\n{0} \\- {2}\n.SH COMMANDS\n",
                  program.name, version(), program.summary);
  for (const Command& command : program.commands) {
    text += ".SS " + roff(fmt::format("{} {} {}", program.name, command.name, command.operand)) +
            roff(command.summary);
    for (const Flag& flag : command.flags) {
      text += manual_entry(fmt::format("--{} {}", flag.name, flag.value), flag.meaning);
    }
  }
  if (std::ranges::any_of(program.commands, &Command::takes_job)) {
    text += ".SH JOBS\n.nf\n" + roff(trim(kJobIntroduction)) + ".fi\n";
    for (const OptionHelp& option : option_help(program.schemas)) {
      text += manual_entry(option_term(option), option.meaning);
    }
  }
  return text + ".PP\n" + roff(trim(kExitStatus));
}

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
    for (const OptionHelp& option : option_help(program.schemas)) {
      text += help_entry(option_term(option), option.meaning);
    }
  }
  return text + std::string(kExitStatus);
}

}  // namespace ddsweep
