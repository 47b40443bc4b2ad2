#include "ddsweep/engine/tasks.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <queue>
#include <utility>

#include "ddsweep/core/error.hpp"
#include "ddsweep/job/axis_values.hpp"

namespace ddsweep {
namespace {

Task task_of(const Sweep& sweep, std::vector<Cell> cells) {
  Estimate estimate = sweep.model.estimate(sweep, cells);
  estimate.bytes += sweep.data.extra_bytes(cells.front());
  const bool is_chain = sweep.model.dependence(cells.front()) == Dependence::kChained;
  // Rounded, so that shards agree although their maths libraries differ in the last digit.
  estimate.cost = std::ceil(static_cast<float>(std::min(estimate.cost, 1e30)));
  estimate.parallel_cost = std::min(estimate.parallel_cost, estimate.cost);
  return {std::move(cells), estimate, is_chain};
}

// A task whose copies share its cells, so that trial divisions are cheap to keep.
struct Piece {
  explicit Piece(Task given)
      : estimate(given.estimate),
        is_chain(given.is_chain),
        task(std::make_shared<Task>(std::move(given))) {}

  Estimate estimate;
  bool is_chain;
  std::shared_ptr<Task> task;
  bool whole = false;  // no cut is worth making
};

void sort_by_priority(auto& tasks) {
  std::ranges::stable_sort(tasks, std::greater(), [](const auto& task) {
    return std::pair(task.is_chain, task.estimate.cost);
  });
}

struct Slot {
  double end;
  Index worker;
  auto operator<=>(const Slot&) const = default;
};

// Once no task waits, the threads that come free in a team share the loops of its last tasks.
void lend_threads(std::vector<Slot>& slots, std::span<const double> parallel_shares,
                  Workers workers) {
  std::vector<Slot> ends(parallel_shares.size());
  for (const Slot& slot : slots) ends[slot.worker] = slot;
  std::ranges::sort(ends);
  const double team_threads = real(workers.threads) / real(workers.teams);
  struct TeamState {
    double running = 0;
    double last_end = 0;
    double shared_end = 0;  // of that same task, if all of every task could be shared
  };
  std::vector<TeamState> teams(std::min(workers.teams, std::ssize(ends)));
  for (const Slot& end : ends) ++teams[end.worker % workers.teams].running;
  std::vector<double> factors(ends.size(), 1);
  for (const auto& [end, worker] : ends) {
    auto& [running, last_end, shared_end] = teams[worker % workers.teams];
    shared_end += (end - std::exchange(last_end, end)) * std::min(running-- / team_threads, 1.0);
    if (end > 0) factors[worker] -= parallel_shares[worker] * (1 - shared_end / end);
  }
  for (Slot& slot : slots) slot.end *= factors[slot.worker];
}

// Where and until when each task runs, if each goes to the first worker to come free.
std::vector<Slot> simulate(const auto& tasks, Workers workers) {
  std::priority_queue<Slot, std::vector<Slot>, std::greater<>> free;
  std::vector<double> parallel_shares(std::min(workers.count, std::ssize(tasks)));
  for (Index worker = 0; worker < std::ssize(parallel_shares); ++worker) free.push({0, worker});
  std::vector<Slot> slots;
  for (const auto& task : tasks) {
    const auto [start, worker] = free.top();
    slots.push_back({start + task.estimate.cost, worker});
    parallel_shares[worker] = task.estimate.parallel_cost / std::max(task.estimate.cost, 1.0);
    free.pop();
    free.push(slots.back());
  }
  if (workers.threads > workers.teams) lend_threads(slots, parallel_shares, workers);
  return slots;
}

void fit_task(Task& task, double room) {
  if (task.estimate.bytes <= room || task.estimate.spare_bytes <= 0) return;
  task.estimate.bytes -= std::exchange(task.estimate.spare_bytes, 0);
  task.memory = Memory::kShort;
}

// The cut between two values of an axis whose costlier side costs least, by bisection.
std::optional<std::pair<Task, Task>> best_cut(const Sweep& sweep, const Task& task,
                                              double most_bytes) {
  constexpr double kLeastGain = 0.03;
  constexpr std::size_t kFinestShare = 64;  // each trial takes a pass over all the cells
  std::optional<std::pair<Task, Task>> best;
  double least = (1 - kLeastGain) * task.estimate.cost;
  for (const Name axis : sweep.model.sharing(sweep, task.cells.front()).cuts) {
    std::vector<Value> cuts;
    for (const Cell& cell : task.cells) {
      if (cuts.empty() || cuts.back() != cell[axis]) cuts.push_back(cell[axis]);
    }
    cuts = sorted_set(std::move(cuts));
    for (auto rest = std::span(cuts).subspan(1); !rest.empty();) {
      const std::size_t middle = rest.size() / 2;
      const auto is_below = [&](const Cell& cell) { return cell[axis] < rest[middle]; };
      std::vector<Cell> below;
      std::vector<Cell> above;
      below.reserve(std::ranges::count_if(task.cells, is_below));
      above.reserve(task.cells.size() - below.capacity());
      std::ranges::partition_copy(task.cells, std::back_inserter(below), std::back_inserter(above),
                                  is_below);
      std::pair sides(task_of(sweep, std::move(below)), task_of(sweep, std::move(above)));
      fit_task(sides.first, most_bytes);
      fit_task(sides.second, most_bytes);
      const double low = sides.first.estimate.cost;
      const double high = sides.second.estimate.cost;
      if (std::max(low, high) < least &&
          std::max(sides.first.estimate.bytes, sides.second.estimate.bytes) <= most_bytes) {
        least = std::max(low, high);
        best = std::move(sides);
      }
      if (std::abs(low - high) < kLeastGain * high || kFinestShare * rest.size() < cuts.size()) {
        break;
      }
      rest = low < high ? rest.subspan(middle + 1) : rest.first(middle);
    }
  }
  return best;
}

/// Tells which task a cell starts in.
class TaskKeys {
 public:
  using Key = std::pair<Cell, Dependence>;

  explicit TaskKeys(const Sweep& sweep) : sweep_(sweep) {}

  Key operator()(const Cell& cell) {
    const Dependence dependence = sweep_.model.dependence(cell);
    const auto [known, is_new] = unshared_.try_emplace({&cell.setting_entries(), dependence});
    // Seed 1 shows whether the seed is dropped.
    if (is_new) {
      known->second = cell.at(cell.width(), 1).without(sweep_.model.sharing(sweep_, cell).axes);
    }
    const Cell& rest = known->second;
    return {rest.at((rest.has_width() ? cell : rest).width(), rest.seed() * cell.seed()),
            dependence};
  }

 private:
  const Sweep& sweep_;
  std::map<std::pair<const Cell::Entries*, Dependence>, Cell> unshared_;
};

// Cuts the pieces that end last. False if none of them can be cut.
bool cut_last_pieces(const Sweep& sweep, std::vector<Piece>& pieces, std::span<const Slot> slots,
                     double most_bytes) {
  const double late = 0.97 * std::ranges::max(slots).end;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (slots[i].end < late || pieces[i].whole) continue;
    if (i + 1 < slots.size() && slots[i].end < late + pieces[i].estimate.cost / 50) continue;
    auto halves = best_cut(sweep, *pieces[i].task, most_bytes);
    pieces[i].whole = !halves;
    if (!halves) continue;
    pieces[i] = Piece(std::move(halves->first));
    pieces.emplace_back(std::move(halves->second));
  }
  sort_by_priority(pieces);
  return pieces.size() > slots.size();
}

}  // namespace

std::vector<Task> make_tasks(const Sweep& sweep, std::span<const Cell> cells) {
  TaskKeys key_of(sweep);
  std::map<TaskKeys::Key, std::vector<Cell>> groups;
  for (const Cell& cell : cells) groups[key_of(cell)].push_back(cell);
  std::vector<Task> tasks;
  for (auto& [key, members] : groups) tasks.push_back(task_of(sweep, std::move(members)));
  sort_by_priority(tasks);
  return tasks;
}

void fit_tasks(std::span<Task> tasks, double room) {
  for (Task& task : tasks) fit_task(task, room);
}

std::vector<Task> divide_tasks(const Sweep& sweep, std::vector<Task> tasks, Workers workers) {
  constexpr double kGoodEnough = 1.02;
  constexpr int kPatience = 6;  // a round of cuts may pay only together with the next
  const double ideal = total_cost(tasks) / real(workers.threads);
  double shortest = longest_share(tasks, workers);
  if (shortest <= kGoodEnough * ideal) return tasks;

  const double most_bytes = largest_memory(tasks);
  std::vector<Piece> pieces;
  for (Task& task : tasks) pieces.emplace_back(std::move(task));
  std::vector<Piece> best = pieces;
  std::vector<Slot> slots = simulate(pieces, workers);
  for (int idle_rounds = 0; idle_rounds < kPatience && shortest > kGoodEnough * ideal;
       ++idle_rounds) {
    if (!cut_last_pieces(sweep, pieces, slots, most_bytes)) break;
    slots = simulate(pieces, workers);
    if (const double end = std::ranges::max(slots).end; end < 0.99 * shortest) {
      shortest = end;
      best = pieces;
      idle_rounds = -1;
    }
  }
  std::vector<Task> divided;
  for (const Piece& piece : best) divided.push_back(std::move(*piece.task));
  return divided;
}

double longest_share(std::span<const Task> tasks, Workers workers) {
  return tasks.empty() ? 0 : std::ranges::max(simulate(tasks, workers)).end;
}

double total_cost(std::span<const Task> tasks) {
  double total = 0;
  for (const Task& task : tasks) total += task.estimate.cost;
  return total;
}

double largest_memory(std::span<const Task> tasks) {
  double largest = 0;
  for (const Task& task : tasks) largest = std::max(largest, task.estimate.bytes);
  return largest;
}

Shard parse_shard(std::string_view text) {
  const auto sides = split(text, '/');
  const double index = to_number(sides.front()).value_or(-1);
  const double count = to_number(sides.back()).value_or(0);
  if (sides.size() != 2 || index != std::round(index) || count != std::round(count) || index < 0 ||
      index >= count || count > 1e6) {
    refuse("--shard must be I/N, with I from 0 to N-1 and N up to a million, not '{}'", text);
  }
  return {static_cast<Index>(index), static_cast<Index>(count)};
}

std::vector<Cell> cells_of_shard(const Sweep& sweep, std::span<const Cell> cells, Shard shard) {
  if (shard.count == 1) return {cells.begin(), cells.end()};
  const std::vector<Task> tasks = divide_tasks(sweep, make_tasks(sweep, cells), {shard.count});
  const std::vector<Slot> slots = simulate(tasks, {shard.count});
  std::vector<Cell> share;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    if (slots[i].worker == shard.index) {
      share.insert(share.end(), tasks[i].cells.begin(), tasks[i].cells.end());
    }
  }
  std::ranges::sort(share);
  return share;
}

}  // namespace ddsweep
