#include <algorithm>

#include "ddsweep/analysis/claims.hpp"

namespace ddsweep {
namespace {

// Whether `other` has the same values wherever `some` uses an axis, and uses more.
bool is_part_of(const std::vector<Value>& some, const std::vector<Value>& other) {
  return some != other && std::ranges::equal(some, other, [](Value own, Value theirs) {
           return !own.is_used() || own == theirs;
         });
}

}  // namespace

std::vector<Experiment> split_experiments(const std::string& name, Frame frame) {
  // A missing cell has not been resolved, and no claim counts it.
  std::erase_if(frame.records, std::mem_fn(&Record::missing));
  bool is_changed = false;
  for (Record& record : frame.records) {
    is_changed |= std::exchange(record.cell, record.resolved) != record.resolved;
  }
  if (is_changed) frame.sort_records();
  frame.dimensions.front() = kWidth;

  std::vector<Name> others = frame.dimensions;
  std::erase_if(others, [&](Name key) { return frame.axis(key).is_always_axis(); });
  std::vector<Experiment> experiments;
  if (others.empty() || frame.records.empty()) {
    experiments.push_back({name, std::move(frame)});
    return experiments;
  }
  std::map<std::vector<Value>, std::vector<Record>> settings;
  for (Record& record : std::exchange(frame.records, {})) {
    std::vector<Value> values;
    for (const Name key : others) values.push_back(record.cell[key]);
    settings[values].push_back(std::move(record));
  }
  // Records that leave an axis unused belong with each of its values.
  for (const auto& setting : settings) {
    const auto is_within = [&](const auto& other) {
      return is_part_of(setting.first, other.first);
    };
    if (std::ranges::any_of(settings, is_within)) continue;
    Frame& part = experiments.emplace_back(Experiment{name, frame}).frame;
    for (const auto& [values, records] : settings) {
      if (values != setting.first && !is_part_of(values, setting.first)) continue;
      part.records.insert(part.records.end(), records.begin(), records.end());
    }
    part.sort_records();
  }
  return experiments;
}

}  // namespace ddsweep
