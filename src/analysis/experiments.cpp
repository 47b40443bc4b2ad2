#include <algorithm>
#include <set>

#include "analysis/curve.hpp"
#include "analysis/selection.hpp"

namespace ddsweep {
namespace {

using Setting = std::vector<Value>;
using BySetting = std::map<Setting, std::vector<Record>>;

// For each setting, those that have its values but leave more of the axes unused.
std::map<Setting, std::set<Setting>> parts_of(const BySetting& settings) {
  std::set<std::vector<bool>> patterns;
  for (const auto& [values, records] : settings) {
    std::vector<bool> used;
    for (const Value value : values) used.push_back(value.is_used());
    patterns.insert(used);
  }
  std::map<Setting, std::set<Setting>> parts;
  for (const auto& [values, records] : settings) {
    for (const std::vector<bool>& used : patterns) {
      Setting fewer = values;
      for (std::size_t i = 0; i < used.size(); ++i) fewer[i] = used[i] ? fewer[i] : Value();
      if (fewer != values && settings.contains(fewer)) parts[values].insert(fewer);
    }
  }
  return parts;
}

std::vector<Experiment> split_by_setting(const std::string& name, Frame frame) {
  std::erase_if(frame.records, std::mem_fn(&Record::missing));
  const Name size = size_axis(frame);
  std::vector<Name> others = frame.dimensions;
  std::erase_if(others, [&](Name key) {
    return frame.axis(key).is_always_axis() || key == kMoment || key == size ||
           frame.are_zipped(key, kSamples) ||
           frame.are_zipped(key, size == kWidth ? frame.dimensions.front() : size);
  });
  std::vector<Experiment> experiments;
  if (others.empty() || frame.records.empty()) {
    experiments.push_back({name, std::move(frame)});
    return experiments;
  }
  BySetting settings;
  for (Record& record : std::exchange(frame.records, {})) {
    std::vector<Value> values;
    for (const Name key : others) values.push_back(record.cell[key]);
    settings[values].push_back(std::move(record));
  }
  // Each experiment gets a copy of the header, whose lists may be as long as they are many.
  Header& header = frame.headers.front();
  header = {.job = {header.job.schema, {}, header.job.zipped},
            .data_checksum = header.data_checksum,
            .shape = header.shape,
            .values = {},
            .target_variance = header.target_variance};
  // Records that leave an axis unused belong with each of its values.
  auto parts = parts_of(settings);
  std::set<Setting> taken;
  for (const auto& [whole, own] : parts) taken.insert(own.begin(), own.end());
  for (const auto& [values, records] : settings) {
    if (taken.contains(values)) continue;
    Frame& whole = experiments.emplace_back(Experiment{name, frame}).frame;
    whole.records = records;
    for (const Setting& part : parts[values]) {
      std::ranges::copy(settings.at(part), std::back_inserter(whole.records));
    }
    whole.sort_records();
  }
  return experiments;
}

}  // namespace

std::vector<Experiment> split_experiments(const std::string& name, Frame frame) {
  std::vector<Experiment> experiments = split_by_setting(name, std::move(frame));
  for (Experiment& experiment : experiments) {
    if (experiment.frame.has_histories()) {
      expand_histories(experiment.history.emplace(experiment.frame));
    }
  }
  return experiments;
}

}  // namespace ddsweep
