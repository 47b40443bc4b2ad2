#include "engine/recorder.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <utility>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/threads.hpp"

namespace ddsweep {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr double kRestPerSecondWriting = 50;
constexpr double kFirstRest = 0.1;
constexpr double kCommitRestPerWriter =
    0.25;  // so that parts do not come faster than folds take them
constexpr double kLongestCommitRest = 15;
constexpr double kLongestUsualFoldRest = 120;
constexpr double kLongestFoldRest = 3600;

std::vector<Row> joined(std::vector<std::vector<Row>> batches) {
  std::size_t count = 0;
  for (const std::vector<Row>& batch : batches) count += batch.size();
  std::vector<Row> rows;
  rows.reserve(count);
  for (std::vector<Row>& batch : batches) {
    std::ranges::move(std::exchange(batch, {}), std::back_inserter(rows));
  }
  return rows;
}

}  // namespace

struct Recorder::Shared {
  enum class Stage : std::uint8_t { kRunning, kHurrying, kLastCommit, kLastFold, kEnded };

  Shared(std::shared_ptr<Store> given_store, Header given_header, std::vector<Column> given_columns)
      : store(std::move(given_store)),
        header(std::move(given_header)),
        columns(std::move(given_columns)),
        checkpoints(store->parts_folder(), header) {}

  void move_on(Stage next) {
    const std::scoped_lock lock(mutex);
    stage = std::max(stage, next);
    changed.notify_all();
  }

  void keep_committing(Index writers) {
    std::unique_lock lock(mutex);
    for (double rest = kFirstRest;;) {
      changed.wait_for(lock, Seconds(rest), [&] { return stage > Stage::kRunning; });
      changed.wait(lock, [&] { return has_news() || stage >= Stage::kLastCommit; });
      if (!has_news()) return;
      auto batches = std::exchange(rows, {});
      const auto new_states = std::exchange(states, {});
      lock.unlock();

      const double began = steady_seconds();
      std::vector<Row> new_rows = joined(std::move(batches));
      const bool any_rows = !new_rows.empty();
      const bool any_ok = std::ranges::any_of(new_rows, &Row::ok);
      // Rows first: a checkpoint may be past the results that they hold.
      if (any_rows) store->commit(part_of(header, columns, std::move(new_rows)));
      if (checkpoints.save(new_states) || any_ok) advanced = true;
      rest = std::min(std::max(kRestPerSecondWriting * (steady_seconds() - began),
                               kCommitRestPerWriter * real(writers)),
                      kLongestCommitRest);

      lock.lock();
      unfolded = unfolded || any_rows;
      changed.notify_all();
    }
  }

  // Folds thin out as a run goes on.
  void keep_folding() {
    const double run_began = steady_seconds();
    std::unique_lock lock(mutex);
    for (double rest = kFirstRest; true;) {
      changed.wait_for(lock, Seconds(rest), [&] { return stage > Stage::kRunning; });
      changed.wait(lock, [&] { return unfolded || stage > Stage::kRunning; });
      if (stage > Stage::kRunning) break;
      unfolded = false;
      lock.unlock();
      const double began = steady_seconds();
      const double usual = std::clamp((began - run_began) / 4, 1.0, kLongestUsualFoldRest);
      const bool folded = store->fold_if_older(std::min(rest, usual));
      rest =
          std::clamp(kRestPerSecondWriting * (steady_seconds() - began), usual, kLongestFoldRest);
      lock.lock();
      unfolded = unfolded || !folded;
    }
    changed.wait(lock, [&] { return stage >= Stage::kLastFold; });
    if (stage == Stage::kEnded) return;
    lock.unlock();
    store->fold();
    move_on(Stage::kEnded);
  }

  void keep_error_of(const auto& work) {
    try {
      work();
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (!error) error = std::current_exception();
      changed.notify_all();
    }
  }

  [[nodiscard]] bool has_news() const { return !rows.empty() || !states.empty(); }

  const std::shared_ptr<Store> store;
  const Header header;
  const std::vector<Column> columns;
  Checkpoints checkpoints;
  std::atomic<bool> advanced = false;

  std::mutex mutex;  // for all below
  std::condition_variable changed;
  Stage stage = Stage::kRunning;
  std::vector<std::vector<Row>> rows;  // as they came, which spares moving them as more come
  std::map<std::string, std::string> states;
  bool unfolded = false;
  std::exception_ptr error;
};

using Stage = Recorder::Shared::Stage;

Recorder::Recorder(std::shared_ptr<Store> store, Header header, std::vector<Column> columns,
                   Index writers)
    : shared_(std::make_shared<Shared>(std::move(store), std::move(header), std::move(columns))),
      committer_([shared = shared_, writers] {
        shared->keep_error_of([&] { shared->keep_committing(writers); });
      }),
      folder_([shared = shared_] { shared->keep_error_of([&] { shared->keep_folding(); }); }) {}

Recorder::~Recorder() {
  end_commits();
  shared_->move_on(Stage::kEnded);
  if (folder_.joinable()) abandon(folder_);
}

void Recorder::end_commits() {
  shared_->move_on(Stage::kLastCommit);
  if (committer_.joinable()) committer_.join();
}

Checkpoints& Recorder::checkpoints() { return shared_->checkpoints; }

bool Recorder::advanced() const { return shared_->advanced; }

void Recorder::add(std::vector<Row> rows, std::map<std::string, std::string> states) {
  const std::scoped_lock lock(shared_->mutex);
  const bool had_news = shared_->has_news();
  if (!rows.empty()) shared_->rows.push_back(std::move(rows));
  states.merge(shared_->states);  // of two states for one key, the newer stays
  shared_->states = std::move(states);
  if (shared_->has_news() != had_news) shared_->changed.notify_all();
  if (shared_->error) std::rethrow_exception(shared_->error);
}

void Recorder::hurry() { shared_->move_on(Stage::kHurrying); }

bool Recorder::finish(const std::function<bool()>& give_up) {
  end_commits();
  std::unique_lock lock(shared_->mutex);
  if (!shared_->error) shared_->stage = Stage::kLastFold;
  shared_->changed.notify_all();
  const auto is_over = [&] { return shared_->stage == Stage::kEnded || shared_->error; };
  while (!shared_->changed.wait_for(lock, Seconds(0.05), is_over)) {
    if (give_up()) return false;
  }
  if (shared_->error) std::rethrow_exception(shared_->error);
  lock.unlock();
  folder_.join();
  return true;
}

}  // namespace ddsweep
