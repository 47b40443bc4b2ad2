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
Any key can be given on the command line instead: --sweep.seed=0..9. The keys follow, with their defaults.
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

struct KeyHelp {
  std::string term;  ///< the key and its default
  std::string meaning;
};

/// The keys that just these kinds of model have, with one meaning.
struct KeyGroup {
  std::vector<std::string> kinds;
  std::vector<KeyHelp> keys{};
};

// The keys that most kinds have come first.
std::vector<KeyGroup> key_groups(std::span<const Schema> schemas) {
  std::vector<KeyGroup> groups;
  for (const Schema& schema : schemas) {
    for (const Parameter& parameter : schema.parameters) {
      const auto has_it = [&](const Schema& other) {
        const Parameter* same = other.find(parameter.key);
        return same != nullptr && same->meaning == parameter.meaning;
      };
      if (&*std::ranges::find_if(schemas, has_it) != &schema) continue;
      std::vector<std::string> kinds;
      for (const Schema& other : schemas) {
        if (has_it(other)) kinds.push_back(other.kind);
      }
      auto group = std::ranges::find(groups, kinds, &KeyGroup::kinds);
      if (group == groups.end()) group = groups.insert(group, {kinds});
      const bool is_kind = parameter.key == kKind;
      const std::string& fallback = is_kind ? schema.kind : parameter.fallback;
      group->keys.push_back({*parameter.key + (fallback.empty() ? "" : " = " + fallback),
                             is_kind ? "one of: " + join(kinds) : parameter.meaning});
    }
  }
  for (KeyGroup& group : groups) {
    std::ranges::stable_sort(group.keys, {}, [](const KeyHelp& key) {
      const std::string section(split(key.term, '.').front());
      return std::pair(section == "measure", section);
    });
  }
  std::ranges::stable_sort(groups, std::greater(),
                           [](const KeyGroup& group) { return group.kinds.size(); });
  return groups;
}

std::string heading_of(const KeyGroup& group, const Program& program) {
  return group.kinds.size() == program.schemas.size()
             ? "For every model:"
             : fmt::format("For model.kind = {}:", join(group.kinds));
}

std::string roff(std::string_view text) {
  return "\\&" + replace_all(replace_all(text, "\\", "\\e"), "-", "\\-") + '\n';
}

std::string manual_entry(const std::string& term, std::string_view meaning) {
  return ".TP\n.B " + roff(term) + roff(meaning);
}

}  // namespace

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
    for (const KeyGroup& group : key_groups(program.schemas)) {
      text += ".SS " + roff(heading_of(group, program));
      for (const auto& [term, meaning] : group.keys) text += manual_entry(term, meaning);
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
    for (const KeyGroup& group : key_groups(program.schemas)) {
      text += '\n' + heading_of(group, program) + '\n';
      for (const auto& [term, meaning] : group.keys) text += help_entry(term, meaning);
    }
  }
  return text + std::string(kExitStatus);
}

}  // namespace ddsweep
