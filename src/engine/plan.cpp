#include "ddsweep/engine/plan.hpp"

#include <algorithm>
#include <numeric>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/memory.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/core/version.hpp"
#include "engine/cluster.hpp"

namespace ddsweep {

namespace {

bool has_several_data_sets(const Sweep& sweep) {
  const Job& job = sweep.job;
  if (sweep.data.first().unsplit) return job.list(kSeed).back() != 0.0;
  return std::ranges::any_of(job.schema->parameters, [&](const Parameter& one) {
    return one.key->starts_with("data.") && job.list(one.key).size() > 1;
  });
}

// A row as it is held, and twice more in the bytes of a file.
double row_bytes(const Sweep& sweep) {
  constexpr double kBareRowBytes = 530;
  constexpr double kSnapshotBytes = 240;
  // With several data sets, the file has a target beside each prediction.
  const double prediction_bytes = has_several_data_sets(sweep) ? 46 : 22;
  return kBareRowBytes + 24 * real(std::ssize(sweep.columns)) +
         prediction_bytes * real(sweep.job[kPredictions].whole()) *
             real(sweep.data.first().shape().outputs) +
         kSnapshotBytes * real(sweep.model.history_length(sweep.job));
}

// The start of a sentence that ends with the ways to keep two experiments apart.
std::string way_to_join(const Header& stored, const Header& header, const Dataset& data) {
  if (const std::string lists = lists_to_join(stored, header); !lists.empty()) {
    return fmt::format("To keep both in one file, give {}. Or choose", lists);
  }
  if (Header vouched = header; header.job.schema->is_open) {
    vouched.data_checksum = stored.data_checksum;
    if (!is_compatible(stored, vouched)) return "Choose";
    return fmt::format("If the edit changes no result, vouch for it with --{}={}. Otherwise choose",
                       *kVersion,
                       stored.job[kVersion].is_used() ? stored.job[kVersion].text() : "1");
  }
  const Value split = stored.job[kSplit];
  const Value scale = stored.job[kTargetScale];
  const bool is_prepared_anew =
      (data.unsplit && split != header.job[kSplit]) ||
      (!data.target_scale.factors.empty() && scale != header.job[kTargetScale]);
  if (!is_prepared_anew) return "Choose";
  return fmt::format("To go on with the stored results, give --{}={} --{}={}. Or choose", *kSplit,
                     split.text(), *kTargetScale, scale.text());
}

Header header_for(const Sweep& sweep) {
  const Dataset& data = sweep.data.first();
  return {.job = sweep.job,
          .data_checksum = data.checksum,
          .shape = data.shape(),
          .ladders = sweep.ladders(),
          .program_version = std::string(version()),
          .started = unix_seconds(),
          .target_variance = data.test.size() > 0 ? variance_of(data.test.targets) : 0,
          .data_warnings = data.warnings,
          .input_shape = sweep.model.uses_layout(sweep.job) ? data.layout.text() : ""};
}

void join_stored(const Sweep& sweep, const Contents& contents, Header& header) {
  const Header& stored = contents.results().header;
  if (is_compatible(stored, header)) header.inherit_axes(stored);
  try {
    require_same_experiment(stored, header, contents.file().string(), "the job");
  } catch (const InputError& error) {
    refuse("{}\n{} another --out, or discard the stored results with --fresh.", error.what(),
           way_to_join(stored, header, sweep.data.first()));
  }
}

std::optional<std::pair<double, double>> cell_seconds_of(std::span<const Row> rows) {
  double total = 0;
  double most = 0;
  Index count = 0;
  for (const Row& row : rows) {
    if (!row.ok()) continue;
    total += row[kSeconds];
    most = std::max(most, row[kSeconds]);
    ++count;
  }
  return count == 0 ? std::nullopt : std::optional(std::pair(total / real(count), most));
}

// Moves the cells whose result some stored row has from `missing` to the rows that it returns.
std::vector<Row> take_copies(const Sweep& sweep, const Results& stored,
                             std::vector<Cell>& missing) {
  const auto is_alias = [](const Row& row) { return row.cell != row.resolved; };
  if (missing.empty() || (!sweep.has_aliases() && std::ranges::none_of(stored.rows, is_alias))) {
    return {};
  }
  const MeasureCounts wanted = measures_of(sweep.job);
  std::map<Cell, const Row*> known;
  for (const Row& row : stored.rows) {
    if (row.is_complete(wanted)) known.emplace_hint(known.end(), row.resolved, &row);
  }
  std::vector<Row> copies;
  std::erase_if(missing, [&](const Cell& cell) {
    const auto found = known.find(sweep.resolve(cell));
    if (found == known.end()) return false;
    copies.emplace_back(*found->second).cell = cell;
    copies.back().set(kSeconds, 0);
    return true;
  });
  return copies;
}

std::vector<Cell> asked_of_shard(const Sweep& sweep, std::vector<Cell> grid, Shard shard) {
  const std::vector<Cell> share = cells_of_shard(sweep, resolved_cells(sweep, grid), shard);
  std::erase_if(grid, [&](const Cell& cell) {
    return !std::ranges::binary_search(share, sweep.resolve(cell));
  });
  return grid;
}

}  // namespace

Plan plan_cells(const Sweep& sweep, std::span<const Cell> cells) {
  constexpr double kProgramBytes = 40e6;
  Plan plan{
      .cells = std::ssize(cells), .missing = std::ssize(cells), .tasks = make_tasks(sweep, cells)};
  plan.demand = {.rank_bytes = kProgramBytes + sweep.data.first().memory() +
                               (has_several_data_sets(sweep) ? DataSource::kIdleBytes : 0),
                 .task_bytes = largest_memory(plan.tasks),
                 .threads = sweep.model.thread_limits(),
                 .data_bytes = sweep.data.first().input_memory()};
  return plan;
}

Plan make_plan(const Sweep& sweep, const Contents* contents, Shard shard) {
  Header header = header_for(sweep);
  const Results nothing;
  const bool has_rows = contents != nullptr && !contents->results().rows.empty();
  // Mending a script that has never worked must not need --fresh, which shards cannot take.
  const bool replaces_failures = has_rows && sweep.job.schema->is_open &&
                                 contents->results().header.job.schema->is_open &&
                                 std::ranges::none_of(contents->results().rows, &Row::ok) &&
                                 !is_compatible(contents->results().header, header);
  const Results& stored = has_rows && !replaces_failures ? contents->results() : nothing;
  if (!stored.rows.empty()) join_stored(sweep, *contents, header);
  std::vector<Cell> cells = cells_of(sweep.job);
  std::vector<Cell> missing = stored.missing(cells, sweep.job);
  header.done_at_start = std::ssize(cells) - std::ssize(missing);
  // Shards end by holding each other's rows too.
  const Index rows = std::ssize(stored.rows) + std::ssize(missing);
  if (shard.count > 1) {
    cells = asked_of_shard(sweep, std::move(cells), shard);
    missing = stored.missing(cells, sweep.job);
  }
  std::vector<Row> copies = take_copies(sweep, stored, missing);

  Plan plan = plan_cells(sweep, resolved_cells(sweep, missing));
  plan.cells = std::ssize(cells);
  plan.missing = std::ssize(missing) + std::ssize(copies);
  plan.aliases = Aliases(sweep, missing);
  plan.copies = std::move(copies);
  plan.demand.master_bytes = row_bytes(sweep) * real(rows);
  plan.header = std::move(header);
  plan.replaces_failures = replaces_failures;
  plan.cell_seconds = cell_seconds_of(stored.rows);
  return plan;
}

void fit_in_memory(Plan& plan, std::optional<double> task_bytes) {
  if (plan.demand.master_bytes > available_memory()) {
    refuse(
        "the job's results need {} of memory, but only {} is available; split the grid, or lower "
        "measure.predictions",
        bytes_text(plan.demand.master_bytes), bytes_text(available_memory()));
  }
  const double room = task_bytes ? *task_bytes : this_process(plan.demand).most_task_bytes();
  fit_tasks(plan.tasks, room);
  plan.demand.task_bytes = largest_memory(plan.tasks);
  const double beside = plan.demand.rank_bytes + plan.demand.master_bytes;
  for (const Task& task : plan.tasks) {
    if (task.estimate.bytes <= room) continue;
    refuse(
        "the job needs {} of memory for width {} with {}, but only {} is available{}; lower one "
        "of them, or ask for more memory",
        bytes_text(beside + task.estimate.bytes), task.cells.back()[kWidth].text(),
        counted(std::ranges::max(task.cells, {}, &Cell::samples).samples(), "sample"),
        bytes_text(std::max(beside + room, 0.0)),
        std::isinf(available_address_space())
            ? ""
            : " beside what the libraries reserve under `ulimit -v`");
  }
}

}  // namespace ddsweep
