#include <algorithm>

#include "ddsweep/core/error.hpp"
#include "ddsweep/job/axis_values.hpp"
#include "ddsweep/model/sweep.hpp"

namespace ddsweep {

CellPair pick_cell(const Schema& schema, std::vector<CellPair> cells, std::string_view choice) {
  const auto offer = [&](const Parameter& axis) {
    std::vector<Value> values;
    for (const auto& [asked, resolved] : cells) {
      const Value value = asked[axis.key].is_used() ? asked[axis.key] : resolved[axis.key];
      if (value.is_used() && (values.empty() || values.back() != value)) values.push_back(value);
    }
    return list_text(axis, sorted_set(std::move(values)));
  };
  for (const std::string_view pair : split(choice, ',')) {
    if (pair.empty()) continue;
    const auto halves = split(pair, '=');
    if (halves.size() != 2) refuse("'{}' is not axis=value", pair);
    const Parameter& axis = schema.axis_named(halves[0]);
    const std::vector<Value> wanted =
        located(halves[0], [&] { return parse_list(axis, halves[1]); });
    if (wanted.size() > 1) refuse("name one {} of: {}", axis.name(), offer(axis));
    const auto differs = [&](const CellPair& cell) {
      return cell.first[axis.key] != wanted[0] && cell.second[axis.key] != wanted[0];
    };
    if (std::ranges::all_of(cells, differs)) {
      refuse("{} is not in the job's grid, whose {} is: {}", choice, axis.name(), offer(axis));
    }
    std::erase_if(cells, differs);
  }
  const CellPair picked = cells.front();
  for (const Parameter& axis : schema.parameters) {
    const auto differs = [&](const CellPair& cell) {
      return cell.first[axis.key] != picked.first[axis.key] && cell.second != picked.second;
    };
    if (std::ranges::any_of(cells, differs)) refuse("name one {} of: {}", axis.name(), offer(axis));
  }
  return picked;
}

}  // namespace ddsweep
