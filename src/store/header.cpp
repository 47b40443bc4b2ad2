#include "ddsweep/store/header.hpp"

#include <algorithm>

#include "ddsweep/core/error.hpp"
#include "ddsweep/job/axis_values.hpp"
#include "ddsweep/job/open_values.hpp"

namespace ddsweep {
namespace {

struct Difference {
  std::string what;
  std::string first;
  std::string second;
  std::string remark{};
};

std::string ladder_text(const Header& header, std::span<const Index> ladder) {
  std::vector<Value> widths;
  for (const Index width : ladder) widths.emplace_back(real(width));
  return list_text(*header.job.schema->find(kWidth), widths);
}

void add_values(std::vector<Value>& values, const std::vector<Value>& more) {
  if (values == more) return;
  values.insert(values.end(), more.begin(), more.end());
  values = sorted_set(std::move(values));
}

// A cell that lacks a key is not one with some default, which only its program knows.
void compare_open_keys(const Job& first, const Job& second, std::vector<Difference>& found) {
  const auto text_in = [](const Job& job, const Parameter& parameter) {
    return list_text(parameter, job.list(parameter.key));
  };
  std::map<Name, const Parameter*> all;
  for (const Job* job : {&first, &second}) {
    for (const Parameter& parameter : job->schema->parameters) all[parameter.key] = &parameter;
  }
  for (const auto& [key, parameter] : all) {
    const bool is_in_one = parameter->role == Parameter::Role::kAxis &&
                           first.list(key).empty() != second.list(key).empty();
    if (is_in_one || (parameter->identifies && first[key] != second[key])) {
      found.push_back({*key, text_in(first, *parameter), text_in(second, *parameter)});
    }
  }
}

void widen_open_keys(Job& job, const Job& other) {
  if (!job.schema->is_open) return;
  Schema schema = *job.schema;
  for (Parameter& parameter : schema.parameters) {
    const Parameter* same = other.schema->find(parameter.key);
    if (parameter.is_open() && same != nullptr) widen(parameter, *same);
  }
  job.schema = std::make_shared<Schema>(std::move(schema));
}

std::vector<Difference> incompatibilities(const Header& first, const Header& second) {
  std::vector<Difference> found;
  const auto compare = [&](Name key) {
    if (first.job[key] == second.job[key]) return;
    found.push_back({*key, first.job[key].text(), second.job[key].text()});
  };
  compare(kKind);
  if (first.job.schema->is_open && second.job.schema->is_open) {
    compare_open_keys(first.job, second.job, found);
    if (found.empty() && first.data_checksum != second.data_checksum) {
      found.push_back({"checksum of the code", first.data_checksum.substr(0, 16),
                       second.data_checksum.substr(0, 16)});
      compare(kVersion);
    }
  } else if (first.data_checksum != second.data_checksum) {
    // Only the numbers identify data. Its settings are shown to explain why they differ.
    found.push_back(
        {"data checksum", first.data_checksum.substr(0, 16), second.data_checksum.substr(0, 16)});
    for (const Parameter& parameter : data_parameters()) {
      const bool is_in_both = first.job.schema->find(parameter.key) != nullptr &&
                              second.job.schema->find(parameter.key) != nullptr;
      if (parameter.role == Parameter::Role::kFixed && is_in_both) compare(parameter.key);
    }
  }
  if (first.input_shape != second.input_shape && !first.input_shape.empty() &&
      !second.input_shape.empty()) {
    found.push_back({"data.shape", first.input_shape, second.input_shape});
  }
  for (const auto& [setting, ladder] : second.ladders) {
    const auto other = first.ladders.find(setting);
    if (other == first.ladders.end()) continue;
    const auto [left, right] = std::ranges::mismatch(other->second, ladder);
    if (left == other->second.end() || right == ladder.end()) continue;
    found.push_back(
        {"ladder of reused widths", ladder_text(first, other->second), ladder_text(second, ladder),
         "these results depend on every narrower width, so only wider ones can be added"});
    break;
  }
  return found;
}

// The axes that both use, and of which they have no value in common.
std::vector<const Parameter*> disjoint_axes(const Header& first, const Header& second) {
  std::vector<const Parameter*> found;
  for (const Parameter& parameter : second.job.schema->parameters) {
    if (!first.values.contains(parameter.key) || !second.values.contains(parameter.key)) continue;
    const auto is_shared = [&](Value value) {
      return std::ranges::binary_search(first.values.at(parameter.key), value);
    };
    if (std::ranges::none_of(second.values.at(parameter.key), is_shared)) {
      found.push_back(&parameter);
    }
  }
  return found;
}

}  // namespace

std::map<Name, std::vector<Value>> Header::listed_values(const Job& job) {
  std::map<Name, std::vector<Value>> values;
  if (!job.schema) return values;
  for (const Parameter& parameter : job.schema->parameters) {
    if (parameter.role == Parameter::Role::kAxis && !parameter.is_always_axis() &&
        job.uses(parameter)) {
      values[parameter.key] = sorted_set(job.values.at(parameter.key));
    }
  }
  return values;
}

bool Header::is_swept(const Parameter& parameter) const {
  if (parameter.is_always_axis()) return !job.schema->is_open || !job.list(parameter.key).empty();
  const auto found = values.find(parameter.key);
  return (found != values.end() && found->second.size() > 1);
}

void Header::inherit_axes(const Header& stored) {
  widen_open_keys(job, stored.job);
  if (input_shape.empty()) input_shape = stored.input_shape;
  for (const auto& [key, known] : stored.values) {
    if (known.size() > 1 || !values.contains(key)) add_values(values[key], known);
  }
}

void Header::unite(const Header& other) {
  widen_open_keys(job, other.job);
  if (input_shape.empty()) input_shape = other.input_shape;
  for (const auto& [key, more] : other.values) add_values(values[key], more);
  for (const auto& [setting, ladder] : other.ladders) {
    if (ladder.size() > ladders[setting].size()) ladders[setting] = ladder;
  }
}

bool is_compatible(const Header& first, const Header& second) {
  return incompatibilities(first, second).empty();
}

bool is_same_experiment(const Header& first, const Header& second) {
  return is_compatible(first, second) && disjoint_axes(first, second).empty();
}

std::string differences_text(const Header& first, const Header& second, std::string_view first_name,
                             std::string_view second_name) {
  std::vector<Difference> differences = incompatibilities(first, second);
  for (const Parameter* axis : disjoint_axes(first, second)) {
    differences.push_back({*axis->key, list_text(*axis, first.values.at(axis->key)),
                           list_text(*axis, second.values.at(axis->key))});
  }
  std::string lines;
  for (const Difference& difference : differences) {
    const auto shown = [](const std::string& value) { return value.empty() ? "unset" : value; };
    lines += fmt::format("\n  {}: {} in {}, but {} in {}", difference.what, shown(difference.first),
                         first_name, shown(difference.second), second_name);
    if (!difference.remark.empty()) lines += fmt::format("\n  ({})", difference.remark);
  }
  return lines;
}

std::string lists_to_join(const Header& stored, const Header& job) {
  if (!is_compatible(stored, job)) return "";
  std::vector<std::string> overrides;
  for (const Parameter* axis : disjoint_axes(stored, job)) {
    std::vector<Value> both = stored.values.at(axis->key);
    add_values(both, job.values.at(axis->key));
    overrides.push_back(fmt::format("--{}=\"{}\"", *axis->key, list_text(*axis, both)));
  }
  return join(overrides, " ");
}

void require_same_experiment(const Header& first, const Header& second, std::string_view first_name,
                             std::string_view second_name) {
  if (is_same_experiment(first, second)) return;
  refuse("{} and {} are different experiments:{}", first_name, second_name,
         differences_text(first, second, first_name, second_name));
}

}  // namespace ddsweep
