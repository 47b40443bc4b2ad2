#include "ddsweep/job/options.hpp"

#include <algorithm>

#include "ddsweep/job/axis_values.hpp"
#include "job/option.hpp"

namespace ddsweep {
namespace {

Job default_job() {
  Job job;
  for (const AxisInfo& axis : all_axes()) {
    if (axis.fallback) job.sweep[axis.axis] = {*axis.fallback};
  }
  return job;
}

bool applies(const Option& option, const Job& job) {
  return option.only.value_or(job.model.kind) == job.model.kind;
}

// Compares last names first, because a right key in the wrong section is a common slip.
std::string nearest_key(const std::string& key, const std::vector<Option>& options,
                        const Job& job) {
  const auto last_name = [](const std::string& name) { return name.substr(name.rfind('.') + 1); };
  std::vector<std::string> keys;
  for (const Option& option : options) {
    if (!applies(option, job)) continue;
    if (last_name(option.key) == last_name(key)) return option.key;
    keys.push_back(option.key);
  }
  return nearest(key, keys);
}

void check_grid(Job& job) {
  double cells = 1;
  for (const AxisInfo& axis : all_axes()) {
    std::vector<double>& values = job.sweep[axis.axis];
    if (!has_axis(job.model.kind, axis.axis)) values = {0};
    if (values.empty()) refuse("sweep.{} is required: {}", axis.name, axis.meaning);
    cells *= real(std::ssize(values));
  }
  if (cells >= kCellLimit) {
    refuse("the grid has {:.0f} cells, and it must have fewer than {}; split it into several jobs",
           cells, counted(kCellLimit, "cell"));
  }
}

}  // namespace

Job make_job(const std::vector<Assignment>& assignments) {
  Job job = default_job();
  const std::vector<Option> options = options_of(job);
  std::map<std::string, const Assignment*> latest;
  for (const Assignment& given : assignments) latest[given.key] = &given;

  const auto read = [](const Option& option, const Assignment& given) {
    if (given.value.empty()) return;  // the default stays
    located(fmt::format("{}: {}", given.place, given.key), [&] {
      if (given.value.find('\n') != std::string::npos) refuse("a value cannot hold a line break");
      option.read(given);
    });
  };
  if (const auto kind = latest.find("model.kind"); kind != latest.end()) {
    read(*std::ranges::find(options, kind->first, &Option::key), *kind->second);
  }
  for (const Assignment& given : assignments) {
    if (latest[given.key] != &given) continue;
    const auto option = std::ranges::find(options, given.key, &Option::key);
    if (option == options.end()) {
      refuse("{}: unknown key '{}'; did you mean {}?", given.place, given.key,
             nearest_key(given.key, options, job));
    }
    if (!applies(*option, job)) {
      refuse("{}: the {} model has no {}, which is for model.kind = {}; its nearest key is {}",
             given.place, kind_name(job.model.kind), given.key, kind_name(*option->only),
             nearest_key(given.key, options, job));
    }
    read(*option, given);
  }
  if (job.data.source.empty()) refuse("data.source is required: {}", options.front().meaning);
  check_grid(job);
  return job;
}

Job make_job(const Settings& settings) {
  std::vector<Assignment> assignments;
  for (const auto& [key, value] : settings) assignments.push_back({key, value, "the job", {}});
  return make_job(assignments);
}

Settings settings_of(const Job& job) {
  Job copy = job;
  Settings settings;
  for (const Option& option : options_of(copy)) {
    if (std::string value = option.write(); applies(option, job) && !value.empty()) {
      settings[option.key] = std::move(value);
    }
  }
  return settings;
}

std::string settings_text(const Settings& settings) {
  std::string text;
  for (const auto& [key, value] : settings) text += fmt::format("{} = {}\n", key, value);
  return text;
}

Settings parse_settings(std::string_view text) {
  Settings settings;
  for (const std::string_view line : split(text, '\n')) {
    if (const std::size_t sign = line.find('='); sign != std::string_view::npos) {
      settings.emplace(trim(line.substr(0, sign)), trim(line.substr(sign + 1)));
    }
  }
  return settings;
}

std::vector<Difference> differences(const Job& first, const Job& second, std::string_view section) {
  Job first_copy = first;
  Job second_copy = second;
  const std::vector<Option> first_options = options_of(first_copy);
  const std::vector<Option> second_options = options_of(second_copy);
  std::vector<Difference> found;
  for (std::size_t i = 0; i < first_options.size(); ++i) {
    const Option& option = first_options[i];
    if (!option.key.starts_with(section) || !applies(option, first) || !applies(option, second)) {
      continue;
    }
    Difference difference{option.key, option.write(), second_options[i].write()};
    if (difference.first != difference.second) found.push_back(std::move(difference));
  }
  return found;
}

std::vector<OptionHelp> option_help() {
  Job job = default_job();
  std::vector<OptionHelp> help;
  for (const Option& option : options_of(job)) {
    const bool named = option.only && !option.key.starts_with(kind_name(*option.only));
    help.push_back(
        {option.key, option.write(),
         named ? fmt::format("{}: {}", kind_name(*option.only), option.meaning) : option.meaning});
  }
  return help;
}

}  // namespace ddsweep
