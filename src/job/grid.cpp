#include "ddsweep/job/grid.hpp"

#include <algorithm>
#include <functional>

#include "ddsweep/job/axis_values.hpp"

namespace ddsweep {
namespace {

/// Goes through the combinations of a job's axes, depth first.
class Combinations {
 public:
  explicit Combinations(const Job& job) : job_(job) {
    for (const Parameter& parameter : job.schema->parameters) {
      if (parameter.role != Parameter::Role::kAxis) continue;
      axes_.push_back({&parameter, job.list(parameter.key)});
      chosen_.emplace_back(parameter.key, Value());
      for (const Condition& condition : parameter.used_if) deciding_.push_back(condition.key);
      if (parameter.fallback_if) deciding_.push_back(parameter.fallback_if->first.key);
    }
  }

  double count() {
    double total = 0;
    for_each_zip_position([&] { total += total < kCellLimit ? count_from(0) : 0; });
    return total;
  }

  std::vector<Block> blocks() {
    for_each_zip_position([&] {
      // The width is the first axis. Its words sort last, and become part of the setting.
      const std::span<const Value> all = axes_[0].values;
      const std::span numbers(all.begin(), std::ranges::find_if(all, &Value::is_word));
      chosen_[0].second = {};
      if (!numbers.empty() || all.empty()) add_blocks_from(1, numbers);
      for (const Value word : all.subspan(numbers.size())) {
        chosen_[0].second = word;
        add_blocks_from(1, {});
      }
    });
    return std::move(blocks_);
  }

 private:
  struct Axis {
    const Parameter* parameter;
    std::span<const Value> values;
  };

  void for_each_zip_position(const std::function<void()>& visit) {
    const std::size_t length = job_.zipped.empty() ? 1 : job_.list(job_.zipped[0]).size();
    for (std::size_t position = 0; position < length; ++position) {
      for (const Name key : job_.zipped) axis_of(key).values = job_.list(key).subspan(position, 1);
      visit();
    }
  }

  Axis& axis_of(Name key) {
    return axes_[std::ranges::find(chosen_, key, &Cell::Entry::first) - chosen_.begin()];
  }

  // Given the values chosen for the axes before it.
  [[nodiscard]] std::span<const Value> values_at(std::size_t depth) const {
    static const Value unused;
    const auto value_of = [&](Name key) {
      const auto found = std::ranges::find(chosen_, key, &Cell::Entry::first);
      return found == chosen_.end() ? job_[key] : found->second;
    };
    const auto& [parameter, values] = axes_[depth];
    if (values.empty() || !parameter->is_used(value_of)) return {&unused, 1};
    if (!parameter->fallback_if || std::ranges::count(job_.defaulted, parameter->key) == 0) {
      return values;
    }
    const std::string& own = parameter->fallback_for(value_of(parameter->fallback_if->first.key));
    return {std::ranges::find(values, parse_list(*parameter, own).front()), 1};
  }

  double count_from(std::size_t depth) {
    if (depth == axes_.size()) return 1;
    const std::span<const Value> values = values_at(depth);
    if (std::ranges::count(deciding_, chosen_[depth].first) == 0) {
      return real(std::ssize(values)) * count_from(depth + 1);
    }
    double total = 0;
    for (auto value = values.begin(); value != values.end() && total < kCellLimit; ++value) {
      chosen_[depth].second = *value;
      total += count_from(depth + 1);
    }
    return total;
  }

  void add_blocks_from(std::size_t depth, std::span<const Value> widths) {
    if (chosen_[depth].first == kSeed) {  // the last axis
      return blocks_.push_back({Cell(chosen_), widths, values_at(depth)});
    }
    for (const Value value : values_at(depth)) {
      chosen_[depth].second = value;
      add_blocks_from(depth + 1, widths);
    }
  }

  const Job& job_;
  std::vector<Axis> axes_;
  Cell::Entries chosen_;        // for each axis
  std::vector<Name> deciding_;  // the keys that conditions name
  std::vector<Block> blocks_;
};

}  // namespace

std::vector<Block> blocks_of(const Job& job) {
  std::vector<Block> blocks = Combinations(job).blocks();
  if (!std::ranges::is_sorted(blocks, {}, &Block::setting)) {
    std::ranges::stable_sort(blocks, {}, &Block::setting);
  }
  return blocks;
}

// In an order that seldom needs sorting.
std::vector<Cell> cells_of(const Job& job) {
  const std::vector<Block> blocks = blocks_of(job);
  std::vector<Cell> cells;
  cells.reserve(std::lround(count_cells(job)));
  const auto add = [&](const Block& block, Index width) {
    for (const Value seed : block.seeds) cells.push_back(block.setting.at(width, seed.whole()));
  };
  const std::size_t widths =
      std::ranges::count(job.zipped, kWidth) == 0 ? job.list(kWidth).size() : 1;
  for (std::size_t i = 0; i < widths; ++i) {
    for (const Block& block : blocks) {
      if (i < block.widths.size()) add(block, block.widths[i].whole());
    }
  }
  for (const Block& block : blocks) {
    if (block.widths.empty()) add(block, block.setting.width());
  }
  return sorted_set(std::move(cells));
}

double count_cells(const Job& job) { return Combinations(job).count(); }

}  // namespace ddsweep
