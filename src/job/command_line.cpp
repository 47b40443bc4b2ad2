#include "ddsweep/job/command_line.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>

#include "ddsweep/core/text.hpp"
#include "ddsweep/core/version.hpp"
#include "job/help.hpp"

namespace ddsweep {
namespace {

namespace po = boost::program_options;

po::options_description describe(const Program& program, const Command& command) {
  po::options_description known;
  for (const Flag& flag : command.flags) {
    if (flag.value.empty()) {
      known.add_options()(flag.name.c_str(), "");
    } else {
      known.add_options()(flag.name.c_str(), po::value<std::string>());
    }
  }
  if (command.takes_job) {
    std::set<Name> keys;
    for (const Schema& schema : program.schemas) {
      for (const Parameter& parameter : schema.parameters) keys.insert(parameter.key);
    }
    for (const Name key : keys) known.add_options()(key->c_str(), po::value<std::string>());
    known.add_options()(fmt::format("{}*", kOpenSection).c_str(), po::value<std::string>());
  }
  return known;
}

[[noreturn]] void refuse_flag(const std::string& flag, const Program& program,
                              const Command& command) {
  const std::string typed = flag.starts_with('-') ? flag : "--" + flag;
  std::vector<std::string> names;
  for (const Flag& known : command.flags) names.push_back(known.name);
  std::optional<std::string> near = nearest(flag, names);
  if (const Parameter* key = likely_key(flag, program.schemas);
      key != nullptr && command.takes_job && (!near || key->last_part() == flag)) {
    near = *key->key;
  }
  if (near) refuse("unknown option {}; did you mean --{}?", typed, *near);
  refuse("unknown option {}; {} takes {}{}", typed, command.name,
         names.empty() ? "none" : "--" + join(names, ", --"),
         command.takes_job ? ", and the keys that --help lists" : "");
}

// "--data.test=" unsets a key. Boost takes an empty value only as a word of its own.
std::vector<std::string> with_empty_values_apart(std::span<const std::string> words) {
  std::vector<std::string> apart;
  for (const std::string& word : words) {
    if (word.starts_with("--") && word.find('.') != std::string::npos &&
        word.find('=') == word.size() - 1) {
      apart.insert(apart.end(), {word.substr(0, word.size() - 1), ""});
    } else {
      apart.push_back(word);
    }
  }
  return apart;
}

Arguments parse_arguments(const Program& program, const Command& command,
                          std::span<const std::string> words) {
  Arguments arguments;
  const auto end = command.passes_on ? std::ranges::find(words, "--") : words.end();
  if (end != words.end()) arguments.passed_on.assign(end + 1, words.end());
  const po::options_description known = describe(program, command);
  try {
    const auto parsed =
        po::command_line_parser(with_empty_values_apart({words.begin(), end}))
            .options(known)
            .style(po::command_line_style::unix_style ^ po::command_line_style::allow_guessing)
            .allow_unregistered()
            .run();
    for (const po::option& option : parsed.options) {
      const std::string value = option.value.empty() ? "" : option.value.front();
      if (option.position_key >= 0) {
        arguments.operands.push_back(value);
      } else if (option.unregistered) {
        refuse_flag(option.string_key, program, command);
      } else if (option.string_key.find('.') != std::string::npos) {
        arguments.overrides.push_back(
            {option.string_key, std::string(trim(value)), "command line", {}});
      } else {
        arguments.flags.emplace(option.string_key, value);
      }
    }
  } catch (const po::error& error) {
    refuse("{}", error.what());
  }
  if (arguments.operands.empty() && !command.operand.starts_with('[')) {
    refuse("{} needs {}", command.name, command.operand);
  }
  if (arguments.operands.size() > 1 && !command.operand.ends_with("...")) {
    refuse("{} takes one {}, so '{}' is not expected; quote a value that has spaces", command.name,
           replace_all(replace_all(command.operand, "[", ""), "]", ""), arguments.operands[1]);
  }
  return arguments;
}

Exit dispatch(const Program& program, std::span<const std::string> words) {
  if (words.empty()) {
    say("{}", help_text(program, nullptr));
    return Exit::kBadInput;
  }
  if (words[0] == "--version") {
    fmt::print("{} {}\n{}", program.name, version(), program.versions);
    return Exit::kDone;
  }
  if (words[0] == "--manual") {
    fmt::print("{}", manual_text(program));
    return Exit::kDone;
  }
  const auto found = std::ranges::find(program.commands, words[0], &Command::name);
  const Command* command = found == program.commands.end() ? nullptr : &*found;
  const auto asks_help = [](const std::string& word) { return word == "--help" || word == "-h"; };
  if (words[0] == "help" || std::ranges::any_of(words, asks_help)) {
    fmt::print("{}", help_text(program, command));
    return Exit::kDone;
  }
  if (command == nullptr) {
    std::vector<std::string> names;
    for (const Command& known : program.commands) names.push_back(known.name);
    refuse("unknown command '{}'; the commands are {}", words[0], join(names));
  }
  return command->run(parse_arguments(program, *command, words.subspan(1)));
}

}  // namespace

std::optional<std::string> Arguments::text(const std::string& flag) const {
  const std::vector<std::string> values = texts(flag);
  if (values.size() > 1) refuse("--{} is given more than once", flag);
  return values.empty() ? std::nullopt : std::optional(values.front());
}

std::vector<std::string> Arguments::texts(const std::string& flag) const {
  std::vector<std::string> values;
  for (auto [at, end] = flags.equal_range(flag); at != end; ++at) values.push_back(at->second);
  return values;
}

std::optional<Index> Arguments::count(const std::string& flag, Index most) const {
  const auto typed = text(flag);
  if (!typed) return std::nullopt;
  const double value = to_number(*typed).value_or(0);
  if (value != std::round(value) || value < 1 || value > real(most)) {
    refuse("--{} must be a whole number from 1 to {}, not '{}'", flag, most, *typed);
  }
  return static_cast<Index>(value);
}

Exit run_program(const Program& program, std::span<const std::string> words) {
  return report_errors(program.name, [&] { return dispatch(program, words); });
}

}  // namespace ddsweep
