#include "engine/pool.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/parallel.hpp"
#include "ddsweep/core/threads.hpp"

namespace ddsweep {

struct Pool::Shared {
  std::shared_ptr<const Sweep> sweep;
  Team team;
  std::atomic<bool> stopping = false;
  std::mutex mutex;
  std::condition_variable wake_threads;
  std::condition_variable wake_main;
  std::deque<Bundle> queue;
  std::size_t unfinished = 0;
  bool closed = false;
  Report report;
};

namespace {

struct KeptTargets {
  KeptTargets(const Dataset& data, Index examples) {
    std::vector<double> all;
    for (Index row = 0; row < examples; ++row) {
      for (Index k = 0; k < data.shape().outputs; ++k) all.push_back(data.test.targets.at(row, k));
    }
    values = Interned(std::move(all));
  }

  Interned<std::vector<double>> values;
};

class TaskReporter final : public Reporter {
 public:
  TaskReporter(Pool::Shared& shared, const Seat& seat, const Task& task)
      : shared_(shared),
        seat_(seat),
        sweep_(*shared.sweep),
        task_(task),
        emitted_(task.cells.size()),
        names_(sweep_.blank_row(task.cells.front()).values.names()) {}

  void run() {
    try {
      counting_operations(std::bind_front(&TaskReporter::count, this),
                          [&] { sweep_.model.run(sweep_, task_.cells, *this); });
      if (!stopping()) fail_rest(Status::kError, "the model gave no result");
    } catch (const std::bad_alloc&) {
      fail_rest(Status::kOutOfMemory, "out of memory");
    } catch (const std::exception& error) {
      fail_rest(Status::kError, error.what());
    }
    if (!stopping()) progress(1);
  }

  void emit(Row row) override {
    const auto cell = std::ranges::lower_bound(task_.cells, row.cell);
    if (cell == task_.cells.end() || *cell != row.cell || emitted_[cell - task_.cells.begin()]) {
      fail("the model gave a row that was not asked for");
    }
    complete(row);
    emitted_[cell - task_.cells.begin()] = true;
    const std::scoped_lock lock(shared_.mutex);
    shared_.report.rows.push_back(std::move(row));
  }

  void progress(double share) override {
    const auto is_news = [&] { return share >= std::min(share_ + 0.002, 1.0); };
    if (!is_news()) return;  // each change may become a message
    const std::scoped_lock lock(shared_.mutex);
    if (is_news()) {
      shared_.report.cost_done += (share - share_.exchange(share)) * task_.estimate.cost;
    }
  }

  [[nodiscard]] bool stopping() const override { return shared_.stopping; }

  void save(const std::string& key, std::string state) override {
    const std::scoped_lock lock(shared_.mutex);
    shared_.report.checkpoints[key] = std::move(state);
  }

  [[nodiscard]] std::string restore(const std::string& key) const override {
    const auto found = task_.checkpoints.find(key);
    return found == task_.checkpoints.end() ? "" : found->second;
  }

  [[nodiscard]] Seat seat() const override { return seat_; }

  [[nodiscard]] Memory memory() const override { return task_.memory; }

 private:
  // A long step shows progress before any row comes of it.
  void count(double operations) {
    constexpr double kMostShare = 0.95;  // since the estimate may be short
    progress(std::min((operations_ += operations) / (task_.estimate.cost + 1), kMostShare));
  }

  // A model of the user's may be at fault, and no number of its may be dropped in silence.
  void complete(Row& row) {
    if (row.values.names() != names_ && !sweep_.job.schema->is_open) {
      fail(
          "a row must start as the sweep's blank_row, and set only columns that its model "
          "declares");
    }
    if (std::isnan(row[kSeconds])) {
      const double now = steady_seconds();
      row.set(kSeconds, now - std::exchange(last_row_, now));
    }
    if (row.details->predictions.empty()) return;
    const auto data = sweep_.data.of(row.cell);
    row.details.edit().targets =
        data->derived<KeptTargets>({}, *data, sweep_.job[kPredictions].whole()).values;
    if (row.details->predictions.size() != row.details->targets->size()) {
      fail("the model's predictions are not those that measure.predictions asks for");
    }
  }

  void fail_rest(Status status, const std::string& reason) {
    for (std::size_t i = 0; i < emitted_.size(); ++i) {
      if (emitted_[i]) continue;
      Row row = sweep_.blank_row(task_.cells[i]);
      row.set_failed(status, reason);
      emit(std::move(row));
    }
  }

  Pool::Shared& shared_;
  const Seat& seat_;
  const Sweep& sweep_;
  const Task& task_;
  std::vector<bool> emitted_;
  Values::Names names_;
  double last_row_ = steady_seconds();
  std::atomic<double> share_ = 0;
  std::atomic<double> operations_ = 0;
};

void run_bundles(const std::shared_ptr<Pool::Shared>& shared, const Seat& seat) {
  keep_openmp_serial();
  std::unique_lock lock(shared->mutex);
  while (true) {
    shared->wake_threads.wait(lock, [&] { return shared->closed || !shared->queue.empty(); });
    if (shared->queue.empty()) return;
    const Bundle bundle = std::move(shared->queue.front());
    shared->queue.pop_front();
    lock.unlock();
    shared->team.run([&] {
      for (const Task& task : bundle.tasks) {
        if (!shared->stopping) TaskReporter(*shared, seat, task).run();
      }
    });
    lock.lock();
    shared->report.finished_bundles.push_back(bundle.id);
    --shared->unfinished;
    shared->wake_main.notify_one();
  }
}

}  // namespace

Pool::Pool(std::shared_ptr<const Sweep> sweep, std::vector<Seat> seats)
    : shared_(new Shared{std::move(sweep), Team(std::ssize(seats))}), seats_(std::move(seats)) {}

Pool::~Pool() {
  stop();
  std::unique_lock lock(shared_->mutex);
  shared_->closed = true;
  const bool idle = shared_->unfinished == 0;
  lock.unlock();
  shared_->wake_threads.notify_all();
  for (std::thread& thread : threads_) idle ? thread.join() : abandon(thread);
}

void Pool::submit(Bundle bundle) {
  const std::scoped_lock lock(shared_->mutex);
  shared_->queue.push_back(std::move(bundle));
  if (threads_.size() < std::min(++shared_->unfinished, seats_.size())) {
    threads_.emplace_back(run_bundles, shared_, seats_[threads_.size()]);
  }
  shared_->wake_threads.notify_one();
}

void Pool::stop() { shared_->stopping = true; }

Report Pool::collect(double seconds) {
  std::unique_lock lock(shared_->mutex);
  shared_->wake_main.wait_for(lock, std::chrono::duration<double>(seconds),
                              [&] { return !shared_->report.finished_bundles.empty(); });
  return std::exchange(shared_->report, {});
}

}  // namespace ddsweep
