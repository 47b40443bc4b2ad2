#include "ddsweep/analysis/frame.hpp"

#include <algorithm>
#include <set>

#include "analysis/derived.hpp"
#include "analysis/selection.hpp"
#include "analysis/table.hpp"
#include "ddsweep/core/error.hpp"

namespace ddsweep {
namespace {

auto point_key(const Record& record) {
  return std::pair(record.cell.at(record.cell.width(), 0), record.moment);
}

auto record_key(const Record& record) { return std::pair(point_key(record), record.cell.seed()); }

}  // namespace

Value Record::at(Name axis) const {
  if (axis == kMoment) return moment;
  const Value asked = cell[axis];
  if (asked.is_used() || (axis != kWidth && axis != kRatio)) return asked;
  return resolved[kWidth].number() / (axis == kRatio ? values[kThreshold] : 1);
}

std::vector<Point> Frame::points() const {
  std::vector<Point> all;
  for (auto first = records.begin(), end = first; first != records.end(); first = end) {
    const auto key = point_key(*first);
    end = std::find_if(first, records.end(),
                       [&](const Record& other) { return point_key(other) != key; });
    all.emplace_back(first, end);
  }
  return all;
}

std::vector<Value> Frame::values_of(Name axis) const {
  std::set<Value> values;
  Value last;
  for (const Record& record : records) {
    const Value value = record.at(axis);
    if (std::exchange(last, value) != value && value.is_used()) values.insert(values.end(), value);
  }
  return {values.begin(), values.end()};
}

const Parameter& Frame::axis(Name key) const {
  return *std::ranges::find(axes, key, &Parameter::key);
}

const Column& Frame::metric(Name name) const {
  return *std::ranges::find(metrics, name, &Column::name);
}

bool Frame::has_axis_named(std::string_view name) const { return find_axis(axes, name) != nullptr; }

bool Frame::has_metric(Name name) const {
  return std::ranges::count(metrics, name, &Column::name) > 0;
}

bool Frame::has_measured(Name metric) const {
  return has_metric(metric) && std::ranges::any_of(records, [&](const Record& record) {
           return record.measured() && std::isfinite(record[metric]);
         });
}

bool Frame::has_histories() const {
  return std::ranges::any_of(records,
                             [](const Record& record) { return !record.details->history.empty(); });
}

Name Frame::main_metric() const {
  const auto lacks_it = [](const Record& record) {
    return record.measured() && std::isnan(record[kTestCrossEntropy]);
  };
  if (has_measured(kTestCrossEntropy) && std::ranges::none_of(records, lacks_it)) {
    return kTestCrossEntropy;
  }
  for (const Name known : {kTestMse, kTestError}) {
    if (has_measured(known)) return known;
  }
  std::vector<Name> own;
  for (const Column& column : metrics) {
    if (is_outcome(column.name) && column.name != kSeconds && has_measured(column.name)) {
      own.push_back(column.name);
    }
  }
  const auto is_held_out = [](Name name) {
    return name->starts_with("test") || name->starts_with("val");
  };
  std::ranges::stable_partition(own, is_held_out);
  return own.empty() ? kTestMse : own.front();
}

Name Frame::axis_named(std::string_view name) const {
  if (const Parameter* found = find_axis(axes, name)) return found->key;
  std::vector<std::string> names;
  for (const Name known : dimensions) names.push_back(axis(known).name());
  refuse("these results have no axis '{}'; they have: {}", name, join(names));
}

Name Frame::metric_named(std::string_view name) const {
  std::vector<std::string> names;
  for (const Column& column : metrics) {
    if (names.emplace_back(*column.name) == name) return column.name;
  }
  refuse("these results have no metric '{}'; they have: {}", name, join(names));
}

bool Frame::are_zipped(Name first, Name second) const {
  return std::ranges::any_of(headers, [&](const Header& header) {
    const Job& job = header.job;
    const auto follows = [&](Name one, Name other) {
      if (std::ranges::count(job.defaulted, one) == 0) return false;
      const auto& fallback_if = job.schema->find(one)->fallback_if;
      return fallback_if && fallback_if->first.key == other;
    };
    return std::ranges::count(job.zipped, first) * std::ranges::count(job.zipped, second) > 0 ||
           follows(first, second) || follows(second, first);
  });
}

bool Frame::are_tied(Name first, Name second) const {
  const auto decides = [&](Name one, Name other) {
    const auto lacks_other = [&](const Header& header) {
      return header.job.schema->find(other) == nullptr;
    };
    return std::ranges::count(axis(other).used_if, one, &Condition::key) > 0 ||
           (one == kKind && other != kMoment && other != kFile &&
            std::ranges::any_of(headers, lacks_other));
  };
  return are_zipped(first, second) || decides(first, second) || decides(second, first);
}

void Frame::sort_records() {
  const auto key = [](const Record& record) {
    return std::pair(record_key(record), !record.measured());
  };
  if (!std::ranges::is_sorted(records, {}, key)) std::ranges::sort(records, {}, key);
  records.erase(std::ranges::unique(records, {}, record_key).begin(), records.end());
}

Frame make_frame(std::vector<NamedResults> files, const Selection& selection) {
  Frame frame = join_files(std::move(files));
  if (selection.history) expand_histories(frame);
  for (const std::string& condition : selection.where) {
    located("--where " + condition, [&] { keep_where(frame, condition); });
  }
  settle_words(frame);
  add_exact_risk(frame);
  if (!selection.best.empty()) keep_best(frame, selection.best, selection.by);
  add_bias_and_variance(frame);
  return frame;
}

Frame make_frame(Results results, const Selection& selection) {
  std::vector<NamedResults> files;
  files.push_back({"", std::move(results)});
  return make_frame(std::move(files), selection);
}

}  // namespace ddsweep
