#include "ddsweep/job/job.hpp"

#include <algorithm>
#include <cctype>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/job/axis_values.hpp"
#include "ddsweep/job/grid.hpp"
#include "ddsweep/job/open_values.hpp"

namespace ddsweep {
namespace {

using Latest = std::map<std::string, const Assignment*>;

template <typename Read>
auto reading(const Assignment& given, const Read& read) {
  return located(fmt::format("{}: {}", given.place, given.key), [&] {
    if (given.value.find('\n') != std::string::npos) refuse("a value cannot hold a line break");
    return read();
  });
}

std::string as_path(const Parameter& parameter, const Assignment& given) {
  if (std::ranges::count(parameter.words, lower(given.value)) > 0) return lower(given.value);
  std::filesystem::path path = given.folder / given.value;
  if (given.value.starts_with("~/")) {
    path = environment("HOME").value_or("") + given.value.substr(1);
  }
  return std::filesystem::absolute(path).string();
}

std::vector<Value> read_values(const Parameter& parameter, const Assignment& given,
                               bool is_zipped) {
  if (parameter.may_name_file && given.value.find_first_of("./") != std::string::npos) {
    const std::string path = as_path(parameter, given);
    if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored)) {
      return {Name(path)};
    }
  }
  if (parameter.type == Parameter::Type::kText) return {Name(given.value)};
  if (parameter.type == Parameter::Type::kPath) return {Name(as_path(parameter, given))};
  std::vector<Value> values = parse_list(parameter, given.value);
  if (parameter.role != Parameter::Role::kAxis && values.size() > 1) {
    refuse("it takes one value, and '{}' is a list; {}", given.value,
           parameter.role == Parameter::Role::kMeasure
               ? "a measure changes no result, so it is no axis"
               : "run a job for each value, and give ddtool all their files");
  }
  if (parameter.type == Parameter::Type::kSizes && !is_zipped && values.size() > 1 &&
      std::ranges::all_of(values, [](Value one) { return to_number(one.text()).has_value(); }) &&
      (sorted_set(values).size() < values.size() ||
       !std::ranges::is_sorted(values, {}, [](Value one) { return to_number(one.text()); }))) {
    refuse("commas make a sweep, of one size at a time; for one setting, write {}",
           replace_all(list_text(parameter, values), ",", ""));
  }
  return is_zipped ? values : sorted_set(std::move(values));
}

const Schema& choose_schema(std::span<const Schema> schemas, const Latest& latest) {
  const auto given = latest.find(*kKind);
  if (given == latest.end() || given->second->value.empty()) return schemas.front();
  Parameter kinds = *schemas.front().find(kKind);
  for (const Schema& schema : schemas.subspan(1)) kinds.words.push_back(schema.kind);
  const Value kind =
      reading(*given->second, [&] { return read_values(kinds, *given->second, false).front(); });
  return *std::ranges::find(schemas, *kind.word(), &Schema::kind);
}

[[noreturn]] void refuse_key(const Assignment& given, const Schema& schema,
                             std::span<const Schema> all) {
  const auto owner_of = [&](Name key) {
    return std::ranges::find_if(all, [&](const Schema& other) {
      return other.find(key) != nullptr || (other.is_open && key->starts_with(kOpenSection));
    });
  };
  const Parameter* likely = likely_key(given.key, {&schema, 1});
  if (const auto owner = owner_of(Name(given.key)); owner != all.end()) {
    refuse("{}: the {} model has no {}, which is for model.kind = {}{}", given.place, schema.kind,
           given.key, owner->kind, likely == nullptr ? "" : "; did you mean " + *likely->key + '?');
  }
  if (likely != nullptr) {
    refuse("{}: unknown key '{}'; did you mean {}?", given.place, given.key, *likely->key);
  }
  if (likely = likely_key(given.key, all); likely != nullptr) {
    refuse("{}: unknown key '{}'; did you mean {}, which is for model.kind = {}?", given.place,
           given.key, *likely->key, owner_of(likely->key)->kind);
  }
  refuse("{}: unknown key '{}'; `ddsweep --help` lists the keys", given.place, given.key);
}

// In the order of their names, so that a job's cells do not depend on that of its lines.
Schema with_open_parameters(Schema schema, const Latest& latest) {
  for (const auto& [key, given] : latest) {
    if (!schema.is_open || !key.starts_with(kOpenSection) || given->value.empty() ||
        schema.find(Name(key)) != nullptr) {
      continue;
    }
    const Parameter parameter = reading(*given, [&, &own = *given] {
      const std::string name = own.key.substr(kOpenSection.size());
      const auto is_plain = [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '_' || c == '-';
      };
      if (name.empty() || !std::ranges::all_of(name, is_plain)) {
        refuse("a name may have only letters, digits, _ and -");
      }
      if (const Parameter* axis = find_axis(schema.parameters, name)) {
        refuse("give it as {}", *axis->key);
      }
      if (is_reserved_name(name)) refuse("ddsweep uses that name itself; choose another");
      return parse_open_list(Name(own.key), own.value).parameter;
    });
    schema.parameters.insert(std::ranges::find(schema.parameters, kSeed, &Parameter::key),
                             parameter);
  }
  return schema;
}

std::vector<Name> read_zip(const Schema& schema, const std::string& text) {
  std::vector<Name> keys;
  for (const std::string_view name : split(text, ',')) {
    if (name.empty()) continue;
    const Name key =
        schema.axis_named(find_axis(schema.parameters, name) != nullptr ? name : lower(name)).key;
    if (std::ranges::count(keys, key) > 0) refuse("it names {} twice", name);
    keys.push_back(key);
  }
  if (keys.size() == 1) refuse("it needs two or more axes, as in samples, width");
  return keys;
}

void check_complete(const Job& job) {
  if (!job.list(kWidth).empty() && !job.list(kRatio).empty()) {
    refuse(
        "sweep.ratio stands in place of sweep.width, so give only one; --sweep.width= unsets it");
  }
  for (const Parameter& parameter : job.schema->parameters) {
    const bool is_optional = job.schema->is_open || parameter.key == kRatio ||
                             parameter.role != Parameter::Role::kAxis ||
                             (parameter.key == kWidth && !job.list(kRatio).empty());
    if (!is_optional && job.list(parameter.key).empty() && job.uses(parameter)) {
      refuse("{} is required: {}", *parameter.key, parameter.meaning);
    }
  }
  for (const Name key : job.zipped) {
    const Name first = job.zipped.front();
    if (job.list(key).size() == job.list(first).size() && !job.list(key).empty()) continue;
    refuse("sweep.zip needs lists of one length, but {} has {} and {} has {}", *first,
           counted(std::ssize(job.list(first)), "value"), *key, job.list(key).size());
  }
  if (const double cells = count_cells(job); cells >= kCellLimit) {
    refuse(
        "the grid has at least {:.0f} cells, and it must have fewer than {}; split it into several "
        "jobs",
        cells, counted(kCellLimit, "cell"));
  }
}

const Condition* unmet_condition(const Job& job, const Parameter& parameter) {
  for (const Condition& condition : parameter.used_if) {
    const auto holds = [&](Value value) { return condition.holds(value); };
    if (!holds(job[condition.key]) && std::ranges::none_of(job.list(condition.key), holds)) {
      return &condition;
    }
  }
  return nullptr;
}

// The defaults that some cell of the job has.
void settle_default(Job& job, const Parameter& parameter) {
  std::vector<Value> values;
  for (const Value deciding : job.list(parameter.fallback_if->first.key)) {
    values.push_back(parse_list(parameter, parameter.fallback_for(deciding)).front());
  }
  job.values[parameter.key] = sorted_set(std::move(values));
  if (job.list(parameter.key).size() > 1) job.defaulted.push_back(parameter.key);
}

std::string idle_text(const Job& job, const Parameter& parameter, const Condition& unmet) {
  const bool names_need =
      !unmet.excludes && !unmet.values.front().empty() && !parameter.must_be_used;
  return fmt::format("{} has no effect {} {} = {}", *parameter.key, names_need ? "unless" : "with",
                     *unmet.key,
                     names_need ? join(unmet.values, " or ")
                                : list_text(*job.schema->find(unmet.key), job.list(unmet.key)));
}

}  // namespace

std::span<const Value> Job::list(Name key) const {
  const auto found = values.find(key);
  return found == values.end() ? std::span<const Value>() : found->second;
}

bool Job::uses(const Parameter& parameter) const {
  return unmet_condition(*this, parameter) == nullptr;
}

Job make_job(std::span<const Schema> schemas, const std::vector<Assignment>& assignments) {
  Latest latest;
  for (const Assignment& given : assignments) latest[given.key] = &given;
  Job job{std::make_shared<Schema>(with_open_parameters(choose_schema(schemas, latest), latest))};
  const Schema& schema = *job.schema;
  const std::filesystem::path home = assignments.empty() ? "" : assignments.front().folder;
  for (const Parameter& parameter : schema.parameters) {
    if (parameter.fallback.empty()) continue;
    job.values[parameter.key] =
        read_values(parameter, {.value = parameter.fallback, .folder = home}, false);
  }
  job.values[kKind] = {Name(schema.kind)};
  if (const auto zip = latest.find(*kZip); zip != latest.end()) {
    job.zipped = reading(*zip->second, [&] { return read_zip(schema, zip->second->value); });
  }
  for (const Assignment& given : assignments) {
    if (latest[given.key] != &given) continue;
    const Parameter* parameter = schema.find(Name(given.key));
    if (schema.is_open && given.key.starts_with(kOpenSection) && given.value.empty()) continue;
    const auto has_it = [&](const Schema& one) { return one.find(Name(given.key)) != nullptr; };
    if (given.value.empty() && std::ranges::any_of(schemas, has_it)) continue;  // the default stays
    if (parameter == nullptr) refuse_key(given, schema, schemas);
    const bool is_zipped = std::ranges::count(job.zipped, parameter->key) > 0;
    job.values[parameter->key] =
        reading(given, [&] { return read_values(*parameter, given, is_zipped); });
  }
  for (const Parameter& parameter : schema.parameters) {
    const auto given = latest.find(*parameter.key);
    if (parameter.fallback_if && (given == latest.end() || given->second->value.empty())) {
      settle_default(job, parameter);
    }
  }
  check_complete(job);
  return job;
}

Job make_job(std::span<const Schema> schemas, const Settings& settings) {
  std::vector<Assignment> assignments;
  for (const auto& [key, value] : settings) assignments.push_back({key, value, "the job", {}});
  return make_job(schemas, assignments);
}

std::vector<std::string> idle_keys(const Job& job) {
  std::vector<std::string> idle;
  for (const Parameter& parameter : job.schema->parameters) {
    const Condition* unmet = unmet_condition(job, parameter);
    if (unmet == nullptr || list_text(parameter, job.list(parameter.key)) == parameter.fallback) {
      continue;
    }
    idle.push_back(idle_text(job, parameter, *unmet));
  }
  return idle;
}

void refuse_idle_keys(const Job& job, std::span<const Assignment> given,
                      std::span<const Assignment> overrides) {
  const auto latest = [](std::span<const Assignment> all, Name key) {
    const auto found = std::ranges::find(all.rbegin(), all.rend(), *key, &Assignment::key);
    return found == all.rend() ? nullptr : &*found;
  };
  for (const Parameter& parameter : job.schema->parameters) {
    const Condition* unmet = unmet_condition(job, parameter);
    if (!parameter.must_be_used || unmet == nullptr) continue;
    const Assignment* own = latest(overrides, parameter.key);
    if (own == nullptr && latest(overrides, unmet->key) == nullptr) {
      own = latest(given, parameter.key);
    }
    if (own != nullptr && !own->value.empty()) {
      refuse("{}: {}; leave it out", own->place, idle_text(job, parameter, *unmet));
    }
  }
}

Settings settings_of(const Job& job) {
  Settings settings;
  for (auto [key, values] : job.values) {
    const Parameter& parameter = *job.schema->find(key);
    if (std::ranges::count(job.defaulted, key) > 0) continue;
    if (parameter.must_be_used && !job.uses(parameter)) continue;
    // Single sizes are read back as a sweep only if they ascend, and as words 11 sorts before 3.
    if (parameter.type == Parameter::Type::kSizes && std::ranges::count(job.zipped, key) == 0) {
      std::ranges::stable_sort(values, {}, [](Value one) { return one.text().size(); });
    }
    settings[*key] = list_text(parameter, values);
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

std::string cell_text(const Cell& cell, const Job& job) {
  std::vector<std::string> pairs;
  for (const Parameter& parameter : job.schema->parameters) {
    const Value value = cell[parameter.key];
    const bool is_plain = !parameter.is_always_axis() && job.list(parameter.key).size() == 1 &&
                          job[parameter.key] == value;
    const bool is_given = !job.schema->is_open || !job.list(parameter.key).empty();
    if (value.is_used() && is_given && !is_plain) {
      pairs.push_back(parameter.name() + '=' + list_text(parameter, {&value, 1}));
    }
  }
  return join(pairs, ",");
}

}  // namespace ddsweep
