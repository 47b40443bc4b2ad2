#include "analysis/selection.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "analysis/keys.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/job/axis_values.hpp"

namespace ddsweep {
namespace {

using Test = std::function<bool(const Record&)>;

// A plain range is an interval here, and not a list of whole numbers.
std::optional<Test> interval_test(Name axis, std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) return std::nullopt;
  const auto least = to_number(trim(text.substr(0, dots)));
  const auto most = to_number(trim(text.substr(dots + 2)));
  if (!least || !most) return std::nullopt;
  return [=](const Record& record) {
    return *least <= record.number(axis) && record.number(axis) <= *most;
  };
}

std::vector<Value> listed_values(const Parameter& axis, std::string_view text) {
  if (axis.is_open() && text != "unused") return sorted_set(parse_list(axis, text));
  std::vector<Value> values;
  std::string typed;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view item = rest.substr(0, std::min(rest.find(','), rest.size() - 1) + 1);
    rest.remove_prefix(item.size());
    const std::string word(split(item, ',').front());
    if (word == "unused") {
      values.emplace_back();
    } else if (axis.type == Parameter::Type::kText || axis.type == Parameter::Type::kWord) {
      values.emplace_back(Name(axis.type == Parameter::Type::kWord ? lower(word) : word));
    } else {
      typed += item;
    }
  }
  if (!typed.empty() || values.empty()) {
    std::ranges::copy(parse_list(axis, typed), std::back_inserter(values));
  }
  return sorted_set(std::move(values));
}

Test list_test(const Frame& frame, Name axis, std::string_view text) {
  const std::vector<Value> listed = listed_values(frame.axis(axis), text);
  // Results that never asked for the threshold by that word may still have its number.
  const Value threshold = Name("threshold");
  const bool by_number = std::ranges::binary_search(listed, threshold) &&
                         !std::ranges::binary_search(frame.values_of(axis), threshold);
  return [=](const Record& record) {
    const Value asked = record.at(axis);
    const double number = record.number(axis);
    return std::ranges::binary_search(listed, asked) ||
           (by_number && number == record[kThreshold]) ||
           (asked.is_word() && !std::isnan(number) &&
            std::ranges::binary_search(listed, Value(number)));
  };
}

// A failed cell has no history, and would otherwise leave its point to the seeds that survived.
void add_failures_at_each_moment(const Frame& frame, std::vector<Record>& snapshots) {
  if (std::ranges::none_of(frame.records, &Record::failed)) return;
  std::set<double> any;
  std::map<Cell, std::set<double>> moments;
  for (const Record& snapshot : snapshots) {
    any.insert(snapshot.moment);
    moments[snapshot.cell.at(snapshot.cell.width(), 0)].insert(snapshot.moment);
  }
  for (const Record& record : frame.records) {
    if (!record.failed()) continue;
    const auto own = moments.find(record.cell.at(record.cell.width(), 0));
    for (const double moment : own == moments.end() ? any : own->second) {
      snapshots.emplace_back(record).moment = moment;
    }
  }
}

}  // namespace

void expand_histories(Frame& frame) {
  std::vector<Record> records;
  std::set<Name> fields{kParameters, kThreshold};
  Name moment;
  for (const Record& record : frame.records) {
    if (record.details->history.empty()) continue;
    const Values::Names names = record.details->history.front().names();
    moment = names->front();
    fields.insert(names->begin() + 1, names->end());
    Values blank{{kParameters, record[kParameters]}, {kThreshold, record[kThreshold]}};
    for (const Name name : *names) blank.set(name, kNotMeasured);
    for (const Values& snapshot : record.details->history) {
      records.push_back({{.cell = record.cell,
                          .values = blank,
                          .resolved = record.resolved,
                          .provenance = record.provenance},
                         snapshot[moment],
                         false,
                         record.origin});
      records.back().values.fill_from(snapshot);
    }
    if (record.has_caveat()) records.back().details.edit().reason = record.details->reason;
  }
  if (records.empty()) {
    refuse("these results have no training histories; run with measure.history = true");
  }
  add_failures_at_each_moment(frame, records);
  frame.records = std::move(records);
  frame.sort_records();
  std::erase_if(frame.metrics,
                [&](const Column& column) { return fields.erase(column.name) == 0; });
  for (const Name own : fields) frame.metrics.push_back({own, ""});
  const auto is_whole = [](const Record& record) {
    return record.moment == std::round(record.moment);
  };
  frame.axes.push_back({.key = kMoment,
                        .type = std::ranges::all_of(frame.records, is_whole)
                                    ? Parameter::Type::kWhole
                                    : Parameter::Type::kReal,
                        .column = *moment});
  frame.dimensions.insert(frame.dimensions.end() - 1, kMoment);
}

void keep_where(Frame& frame, std::string_view condition) {
  const std::size_t sign = condition.find('=');
  const std::array halves{trim(condition.substr(0, sign)), trim(condition.substr(sign + 1))};
  if (sign == std::string_view::npos) {
    refuse("write it as AXIS=VALUES, like seed=0,1 or width=100..4000");
  }
  const Name axis = frame.axis_named(halves[0]);
  const std::optional<Test> interval = interval_test(axis, halves[1]);
  const Test holds = interval ? *interval : list_test(frame, axis, halves[1]);
  if (std::ranges::none_of(frame.records, holds)) {
    refuse("no cell matches; {} has: {}", frame.axis(axis).name(),
           list_text(frame.axis(axis), frame.values_of(axis)));
  }
  std::erase_if(frame.records, std::not_fn(holds));
}

void settle_words(Frame& frame) {
  std::map<Cell::Entry, std::set<Value>> meanings;
  for (const Record& record : frame.records) {
    if (record.cell == record.resolved) continue;
    for (const auto& [key, value] : record.cell.setting_entries()) {
      if (value.is_word() && record.resolved[key].is_number()) {
        meanings[{key, value}].insert(record.resolved[key]);
      }
    }
  }
  std::erase_if(meanings, [](const auto& word) { return word.second.size() > 1; });
  if (meanings.empty()) return;
  auto settled = once_per_setting([&](Cell cell) {
    for (const auto& [word, numbers] : meanings) {
      if (cell[word.first] == word.second) cell = cell.with(word.first, *numbers.begin());
    }
    return cell;
  });
  for (Record& record : frame.records) {
    const Cell& setting = settled(record.cell);
    record.cell =
        setting.at((record.cell.has_width() ? record.cell : setting).width(), record.cell.seed());
    if (record.missing) record.resolved = record.cell;
  }
  frame.sort_records();
}

bool can_choose_penalty(const Frame& frame) {
  return frame.has_metric(paper::kLooMse) && frame.values_of(paper::kPenalty).size() > 1;
}

void keep_best(Frame& frame, std::string_view names, const std::string& column) {
  if (!frame.has_metric(Name(column)) &&
      (column.starts_with("validation_") || column == "loo_mse" || column == "gcv_mse")) {
    refuse("these results have no {}; run with {}", column,
           column.starts_with("validation_") ? "measure.validation = 1000"
                                             : "measure.diagnostics = true");
  }
  const Name score = frame.metric_named(column);
  if (column.starts_with("test_")) say("warning: choosing by {} flatters the test results", column);
  std::vector<Name> axes;
  std::vector<Name> chosen;
  for (const std::string_view name : split(names, ',')) {
    const Parameter& axis = frame.axis(axes.emplace_back(frame.axis_named(name)));
    if (axis.key == kSeed) refuse("--best cannot choose a seed");
    chosen.emplace_back("chosen_" + axis.name());
    if (axis.is_number() && !frame.has_metric(chosen.back())) {
      frame.metrics.push_back(
          {chosen.back(), fmt::format("the {} with the least {}", axis.name(), column)});
    }
  }
  // An axis that moves with a chosen one is chosen with it.
  std::vector<Name> dropped = axes;
  for (const Name other : frame.dimensions) {
    const auto moves_with = [&](Name key) {
      return frame.are_zipped(key, other) ||
             std::ranges::count(frame.axis(other).used_if, key, &Condition::key) > 0;
    };
    if (std::ranges::any_of(axes, moves_with)) dropped.push_back(other);
  }
  if (std::ranges::any_of(dropped, is_size)) dropped.insert(dropped.end(), {kWidth, kRatio});
  const auto is_dropped = [&](Name key) { return std::ranges::count(dropped, key) > 0; };
  auto rest_of = once_per_setting([&](const Cell& cell) { return cell.without(dropped); });
  std::map<std::pair<Cell, double>, Record> best;
  for (Record& record : frame.records) {
    for (std::size_t i = 0; i < axes.size(); ++i) record.set(chosen[i], record.number(axes[i]));
    const Cell& rest = rest_of(record.cell);
    record.cell = rest.at((is_dropped(kWidth) ? rest : record.cell).width(), record.cell.seed());
    if (is_dropped(kMoment)) record.moment = 0;
    // A choice among only some of the cells would pass for the real one.
    record.missing = record.missing || (record.ok() && std::isnan(record[score]));
    const auto [place, is_new] = best.try_emplace({record.cell, record.moment}, record);
    Record& kept = place->second;
    const bool is_better = record.ok() && (!kept.ok() || record[score] < kept[score]);
    if (!is_new && !kept.missing && (record.missing || is_better)) kept = std::move(record);
  }
  frame.records.clear();
  for (auto& [key, record] : best) frame.records.push_back(std::move(record));
  frame.sort_records();
  std::erase_if(frame.dimensions, is_dropped);
  std::erase_if(frame.axes,
                [&](const Parameter& axis) { return is_dropped(axis.key) && !is_size(axis.key); });
}

}  // namespace ddsweep
