// Projects a run onto more cores than this machine has: `projection run JOB.ini --threads 64`.
//
// It is ddsweep with another runtime, which runs one piece at a time and records how long each
// took. The record is then played back on as many cores as --threads says, with no core idle while
// a piece is ready. All time outside a team counts as serial. Memory bandwidth is not modelled, so
// real nodes will gain less.
#include <ctime>
#include <deque>
#include <mutex>
#include <queue>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "core/runtime.hpp"
#include "ddsweep/app/app.hpp"
#include "ddsweep/core/environment.hpp"

namespace ddsweep::runtime {
namespace {

constexpr double kSecondsToStartALoop = 3e-6;
constexpr double kSecondsToTakeAPiece = 1e-6;

/// Serial stretches, each followed by the pieces of a loop, of which the last has none.
struct Record {
  struct Step {
    double seconds;
    std::vector<Record> pieces{};
  };
  std::vector<Step> steps;
};

Index cores = 1;
// One for each team in turn, whose pieces are what it was given to run.
std::deque<Record::Step> phases;
double seconds_in_teams = 0;
Record* current = nullptr;
double mark = 0;

double lap() {
  const double last = std::exchange(mark, steady_seconds());
  return mark - last;
}

Record record_of(Work work, Index piece) {
  Record record;
  Record* const outer = std::exchange(current, &record);
  lap();
  work.function(work.argument, piece);
  record.steps.push_back({lap() + kSecondsToTakeAPiece});
  current = outer;
  return record;
}

struct Player {
  const Record* record;
  Player* parent;
  std::size_t step = 0;
  std::size_t unfinished = 0;  // of that step's pieces
};

double seconds_on_all_cores(const Record& whole) {
  std::deque<Player> players{{&whole, nullptr}};
  std::deque<Player*> ready{&players.front()};
  std::priority_queue<std::pair<double, Player*>, std::vector<std::pair<double, Player*>>,
                      std::greater<>>
      running;
  double now = 0;
  while (!ready.empty() || !running.empty()) {
    for (; !ready.empty() && std::ssize(running) < cores; ready.pop_front()) {
      running.emplace(now + ready.front()->record->steps[ready.front()->step].seconds,
                      ready.front());
    }
    Player* const player = running.top().second;
    now = running.top().first;
    running.pop();
    const std::vector<Record>& pieces = player->record->steps[player->step++].pieces;
    player->unfinished = pieces.size();
    for (const Record& piece : pieces) {
      ready.push_back(&players.emplace_back(Player{&piece, player}));
    }
    if (pieces.empty() && player->parent != nullptr && --player->parent->unfinished == 0) {
      ready.push_front(player->parent);
    }
  }
  return now;
}

double serial_seconds(const Record& task) {
  double seconds = 0;
  for (const Record::Step& step : task.steps) seconds += step.seconds;
  return seconds;
}

}  // namespace

struct Arena {
  std::mutex turn;
};
struct Gate {
  bool is_passed = false;
};

std::shared_ptr<Arena> make_arena(Index threads) {
  cores = threads;
  phases.push_back({0});
  return std::make_shared<Arena>();
}

void enter(Arena& arena, Work work) {
  const std::scoped_lock lock(arena.turn);
  const double began = steady_seconds();
  phases.back().pieces.push_back(record_of(work, 0));
  seconds_in_teams += steady_seconds() - began;
}

void spread(Index count, Work work) {
  Record::Step step{lap() + kSecondsToStartALoop};
  for (Index piece = 0; piece < count; ++piece) step.pieces.push_back(record_of(work, piece));
  current->steps.push_back(std::move(step));
}

std::shared_ptr<Gate> make_gate() { return std::make_shared<Gate>(); }

void pass(Gate& gate, Work work) {
  if (!gate.is_passed) work.function(work.argument, 0);
  gate.is_passed = true;
}

}  // namespace ddsweep::runtime

int main(int argc, char** argv) {
  using namespace ddsweep::runtime;
  // What the process has used so far went on loading its libraries.
  const double began =
      ddsweep::steady_seconds() - static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
  const int status = ddsweep::run_ddsweep(argc, argv);
  if (phases.size() < 2) return status;
  const double seconds = ddsweep::steady_seconds() - began;
  double serial = seconds - seconds_in_teams;
  double projected = serial;
  double tasks_alone = 0;
  for (const Record::Step& phase : phases) {
    for (const Record& task : phase.pieces) serial += serial_seconds(task);
    projected += tasks_alone = seconds_on_all_cores({{phase, {0}}});
  }
  fmt::print(
      "{:.2f} s on one core, of which {:.2f}% is outside loops\n"
      "{:.3f} s projected on {} cores, which is {:.1f} times as fast; {:.3f} s of that is the "
      "tasks\n",
      seconds, 100 * serial / seconds, projected, cores, seconds / projected, tasks_alone);
  return status;
}
