#include "ddsweep/model/sweep.hpp"

#include <algorithm>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/memory.hpp"
#include "ddsweep/job/axis_values.hpp"

namespace ddsweep {
namespace {

std::vector<Column> columns_of(const Job& job) {
  std::vector<Column> columns = common_columns();
  std::ranges::move(model_of(job).columns(job), std::back_inserter(columns));
  if (job[kValidation].whole() > 0) {
    if (std::ranges::count(columns, kTestCrossEntropy, &Column::name) > 0) {
      columns.push_back({kValidationCrossEntropy, "mean cross-entropy of the validation examples",
                         false, "validation cross-entropy"});
    }
    columns.push_back({kValidationMse, "validation loss: squared error summed over outputs"});
    columns.push_back({kValidationError, "share of validation examples misclassified"});
  }
  for (const Column& column : columns) {
    const auto shares_name = [&](const Parameter& one) {
      return one.role == Parameter::Role::kAxis && one.name() == *column.name;
    };
    if (std::ranges::any_of(job.schema->parameters, shares_name) || *column.name == "status" ||
        *column.name == "cell" || std::ranges::count(columns, column.name, &Column::name) > 1) {
      if (job.schema->is_open) {
        refuse("params.{}: ddsweep has a column of that name; choose another", *column.name);
      }
      fail("the {} model has two columns called {}", job.schema->kind, *column.name);
    }
  }
  return columns;
}

}  // namespace

Sweep::Sweep(Job given_job, Dataset given_data)
    : job(std::move(given_job)),
      data(std::move(given_data)),
      model(model_of(job)),
      columns(columns_of(job)),
      reading_bytes(peak_memory()),
      names_(names_of(columns)) {
  if (job.schema->is_open) return;
  std::vector<Cell> widest_cells;
  for (const Block& block : blocks_of(job)) {
    const Cell resolved = resolve_setting(block.setting);
    if (resolved != block.setting) resolutions_[&block.setting.setting_entries()] = resolved;
    const Value own_width = resolved[kWidth];
    const std::span<const Value> widths =
        block.widths.empty() ? std::span(&own_width, 1) : block.widths;
    for (const Value width : widths) {
      if (model.dependence(resolved.at(width.whole(), 0)) == Dependence::kNone) break;
      ladders_[resolved.setting()].push_back(width.whole());
    }
    const auto finite_end = std::ranges::lower_bound(widths, Value(kInfinity));
    if (finite_end != widths.begin()) {
      widest_cells.push_back(resolved.at(finite_end[-1].whole(), 0));
      widest_ = std::max(widest_, finite_end[-1].whole());
    }
    if (finite_end != widths.end()) {
      if (!model.has_limit()) {
        refuse("the {} model has no limit at sweep.width = inf", job.schema->kind);
      }
      widest_cells.push_back(resolved.at(Cell::kInfiniteWidth, 0));
    }
    most_samples_ = std::max(most_samples_, resolved.samples());
  }
  for (auto& [setting, ladder] : ladders_) ladder = sorted_set(std::move(ladder));
  // From the end, so that a message names the largest value that is at fault.
  std::ranges::reverse(widest_cells);
  for (const Cell& cell : widest_cells) {
    check_fits_data(cell);
    model.check(*this, cell);
  }
}

Cell Sweep::resolve_setting(Cell cell) const {
  if (cell[kSamples].is("all")) {
    if (data.first().generator) refuse("sweep.samples = all needs data that is not generated");
    cell = cell.with(
        kSamples, real(std::max<Index>(data.first().pool_size() - model.spare_examples(cell), 1)));
  }
  if (cell[kWidth].is("all")) {
    const auto last = model.widest(cell, data.shape(cell));
    if (!last) {
      refuse("sweep.width = all needs a model with a last width, and {} has none",
             cell_text(cell, job));
    }
    cell = cell.with(kWidth, real(*last));
  }
  if (const Value ratio = cell[kRatio]; ratio.is_used()) {
    const double width = std::max(std::round(ratio.number() * real(threshold(cell))), 1.0);
    if (const double most = job.schema->find(kWidth)->most; width > most) {
      refuse("sweep.ratio = {} means width {}, and the most is {}", ratio.text(), width, most);
    }
    cell = cell.with(kRatio, {}).with(kWidth, width);
  }
  for (const auto& [key, value] : cell.setting_entries()) {
    if (value.is("threshold") && job.schema->find(key)->is_number()) {
      cell = cell.with(key, real(threshold(cell)));
    }
  }
  return cell;
}

void Sweep::check_fits_data(const Cell& cell) const {
  const Dataset& first = data.first();
  if (const Index spare = model.spare_examples(cell) + job[kValidation].whole();
      cell.samples() + spare > first.pool_size()) {
    refuse("sweep.samples asks for {}{}, but {} has only {}", cell.samples(),
           spare > 0 ? fmt::format(" and validation for {} more", spare) : "", job[kSource].text(),
           counted(first.pool_size(), "training example"));
  }
  if (job[kPredictions].whole() > 0 && first.unsplit) {
    refuse("measure.predictions compares seeds on the same test examples; set data.split = fixed");
  }
  if (job[kPredictions].whole() > first.test.size()) {
    refuse("measure.predictions asks for {}, but there are only {}", job[kPredictions].whole(),
           counted(first.test.size(), "test example"));
  }
  if (cell.label_noise() > 1 && first.test.targets.are_classes()) {
    refuse("sweep.label_noise is a share of the labels, from 0 to 1, not {}", cell.label_noise());
  }
}

Index Sweep::threshold(const Cell& cell) const {
  const Shape shape = data.shape(cell);
  const Index targets = cell.samples() * shape.outputs;
  const auto is_enough = [&](Index width) {
    return model.parameter_count(cell.at(width, 0), shape) >= targets;
  };
  Index high = 1;
  while (high < targets && !is_enough(high)) high *= 2;
  for (Index low = high / 2; high - low > 1;) {
    const Index middle = (low + high) / 2;
    (is_enough(middle) ? high : low) = middle;
  }
  return high;
}

std::optional<std::string> Sweep::missed_threshold() const {
  constexpr double kNear = 1.15;
  if (job.schema->is_open || std::ranges::count(columns, kTestCrossEntropy, &Column::name) > 0 ||
      std::max({job.list(kWidth).size(), job.list(kRatio).size(), job.list(kSamples).size()}) < 3) {
    return std::nullopt;
  }
  std::pair<double, Index> below{0, 0};  // the nearest ratios on each side, with their thresholds
  std::pair<double, Index> above{kInfinity, 0};
  for (const Block& block : blocks_of(job)) {
    const Cell resolved = resolve(block.setting);
    const Index least = threshold(resolved);
    const Value own_width = resolved[kWidth];
    for (const Value width : block.widths.empty() ? std::span(&own_width, 1) : block.widths) {
      if (width == kInfinity) continue;
      const std::pair place(width.number() / real(least), least);
      if (place.first < 1) {
        below = std::max(below, place);
      } else {
        above = std::min(above, place);
      }
    }
  }
  if (below.first == 0 && above.first == kInfinity) return std::nullopt;
  const bool is_crossed = below.first > 0 && above.first < kInfinity;
  if (is_crossed && (below.first > 1 / kNear || above.first < kNear)) return std::nullopt;
  return fmt::format(
      "{} the threshold, width {}, so the grid misses any peak there; sweep.ratio gives widths "
      "around it",
      is_crossed        ? "no cell is within 15% of"
      : below.first > 0 ? "every cell is below"
                        : "no cell is below",
      (below.first > 0 ? below : above).second);
}

Cell Sweep::resolve(const Cell& asked) const {
  const auto found = resolutions_.find(&asked.setting_entries());
  if (found == resolutions_.end()) return asked;
  return found->second.at((asked.has_width() ? asked : found->second).width(), asked.seed());
}

Cell Sweep::pick(std::string_view choice) const {
  std::vector<CellPair> cells;
  for (const Cell& cell : cells_of(job)) cells.emplace_back(cell, resolve(cell));
  return pick_cell(*job.schema, std::move(cells), choice).second;
}

std::span<const Index> Sweep::ladder_to(const Cell& cell) const {
  const std::vector<Index>& ladder = ladders_.at(cell.setting());
  return {ladder.begin(), std::ranges::upper_bound(ladder, cell.width())};
}

Row Sweep::blank_row(const Cell& cell) const {
  Row row{cell, Values(names_)};
  if (job.schema->is_open) return row;
  row.set(kParameters,
          cell.is_infinite() ? kInfinity : real(model.parameter_count(cell, data.shape(cell))));
  row.set(kThreshold, real(threshold(cell)));
  return row;
}

}  // namespace ddsweep
