#include "analysis/table.hpp"

#include <algorithm>
#include <set>

#include "ddsweep/core/files.hpp"
#include "ddsweep/job/axis_values.hpp"
#include "ddsweep/job/open_values.hpp"

namespace ddsweep {
namespace {

/// Files whose equal cells are the same results.
struct Group {
  std::string name;
  Results results;
  std::vector<Cell> grid;
  Cell::Entries tags{};  ///< what tells it from the other groups
};

std::vector<Group> group_files(std::vector<NamedResults> files) {
  std::vector<Group> groups;
  for (NamedResults& file : files) {
    std::vector<Cell> grid = cells_of(file.results.header.job);
    const auto same = std::ranges::find_if(groups, [&](const Group& group) {
      return is_compatible(group.results.header, file.results.header);
    });
    if (same == groups.end()) {
      groups.push_back({file.name, std::move(file.results), std::move(grid)});
      continue;
    }
    same->results.unite(std::move(file.results));
    grid.insert(grid.end(), same->grid.begin(), same->grid.end());
    same->grid = sorted_set(std::move(grid));
  }
  return groups;
}

// Returns the keys of the tags.
std::vector<Parameter> tag_groups(std::vector<Group>& groups) {
  std::vector<Parameter> keys;
  const auto tag = [&](const Parameter& key, const auto& text_of) {
    std::vector<std::string> texts;
    for (const Group& group : groups) texts.push_back(text_of(group));
    if (key.type == Parameter::Type::kPath || key.may_name_file) {
      const std::vector<std::string> names = short_names(texts);
      for (std::size_t i = 0; i < texts.size(); ++i) {
        if (texts[i].starts_with('/') || key.key == kFile) texts[i] = names[i];
      }
    }
    if (sorted_set(texts).size() == 1) return;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      groups[i].tags.emplace_back(key.key, Name(texts[i].empty() ? "unset" : texts[i]));
    }
    keys.push_back({.key = key.key, .meaning = key.meaning, .type = Parameter::Type::kText});
  };
  const auto are_apart = [&] {
    std::set<Cell::Entries> distinct;
    for (const Group& group : groups) distinct.insert(group.tags);
    return distinct.size() == groups.size();
  };
  std::vector<Parameter> candidates = data_parameters();
  std::erase_if(candidates,
                [](const Parameter& one) { return one.role != Parameter::Role::kFixed; });
  candidates.insert(candidates.begin(), *groups[0].results.header.job.schema->find(kKind));
  // Keys that read a file mostly differ because the file does, and would only repeat that.
  for (const Parameter& key : candidates) {
    if (are_apart() && key.key != kSource) continue;
    tag(key, [&](const Group& group) {
      // Equal data under two names is one data set.
      const auto first = std::ranges::find_if(groups, [&](const Group& other) {
        return other.results.header.data_checksum == group.results.header.data_checksum;
      });
      return (key.key == kKind ? group : *first).results.header.job[key.key].text();
    });
  }
  if (!are_apart()) {
    tag({kFile, "the results file", Parameter::Type::kPath},
        [](const Group& group) { return group.name; });
  }
  return keys;
}

void add_records(Group& group, Frame& frame) {
  std::vector<Record>& records = frame.records;
  const std::size_t before = records.size();
  if (records.empty()) records.reserve(std::max(group.grid.size(), group.results.rows.size()));
  auto next = group.grid.begin();
  const auto add_missing_before = [&](const Row* row) {
    for (; next != group.grid.end() && (row == nullptr || *next <= row->cell); ++next) {
      if (row == nullptr || *next != row->cell) records.push_back({{*next}, 0, true});
    }
  };
  for (Row& row : group.results.rows) {
    add_missing_before(&row);
    records.push_back({std::move(row)});
  }
  add_missing_before(nullptr);
  group.results.rows = {};
  if (group.tags.empty()) return;
  auto tagged = once_per_setting([&](Cell cell) {
    for (const auto& [key, value] : group.tags) cell = cell.with(key, value);
    return cell;
  });
  for (Record& record : std::span(records).subspan(before)) {
    for (Cell* cell : {&record.cell, &record.resolved}) {
      *cell = tagged(*cell).at(cell->width(), cell->seed());
    }
    record.origin = frame.headers.size();
  }
}

void add_dimensions(Frame& frame, const std::vector<Parameter>& tags) {
  Header all = frame.headers.front();
  for (const Header& header : frame.headers) {
    all.unite(header);
    for (const Parameter& parameter : header.job.schema->parameters) {
      if (parameter.role != Parameter::Role::kAxis) continue;
      const auto known = std::ranges::find(frame.axes, parameter.key, &Parameter::key);
      if (known == frame.axes.end()) {
        frame.axes.push_back(parameter);
      } else if (parameter.is_open()) {
        widen(*known, parameter);
      }
    }
  }
  const bool by_ratio = std::ranges::all_of(
      frame.records, [](const Record& record) { return record.cell[kRatio].is_used(); });
  for (const Parameter& axis : frame.axes) {
    const auto sweeps_it = [&](const Header& header) { return header.is_swept(axis); };
    if ((axis.is_always_axis() ? std::ranges::any_of(frame.headers, sweeps_it)
                               : all.is_swept(axis)) &&
        axis.key != kSeed && axis.key != (by_ratio ? kWidth : kRatio)) {
      frame.dimensions.push_back(axis.key);
    }
  }
  for (const Parameter& tag : tags) frame.dimensions.push_back(frame.axes.emplace_back(tag).key);
  frame.dimensions.push_back(kSeed);
}

}  // namespace

Frame join_files(std::vector<NamedResults> files) {
  std::vector<Group> groups = group_files(std::move(files));
  const std::vector<Parameter> tags = tag_groups(groups);
  Frame frame;
  for (Group& group : groups) {
    add_records(group, frame);
    add_columns(frame.metrics, group.results.columns);
    frame.headers.push_back(std::move(group.results.header));
  }
  if (groups.size() > 1) frame.sort_records();
  add_dimensions(frame, tags);
  return frame;
}

}  // namespace ddsweep
