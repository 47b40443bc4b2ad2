#include "engine/pool.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include "ddsweep/core/threads.hpp"

namespace ddsweep {

struct Pool::Shared {
  std::shared_ptr<const Sweep> sweep;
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

class TaskRun final : public Reporter {
 public:
  TaskRun(Pool::Shared& shared, const Task& task)
      : shared_(shared), task_(task), emitted_(task.cells.size()) {}

  void run() {
    try {
      shared_.sweep->model->run(task_.cells, *this);
      if (!stopping()) fail_rest(Status::kError, "the model gave no result");
    } catch (const std::bad_alloc&) {
      fail_rest(Status::kOutOfMemory, "out of memory");
    } catch (const std::exception& error) {
      fail_rest(Status::kError, error.what());
    }
    if (!stopping()) progress(1);
  }

  void emit(Row row) override {
    emitted_.at(std::ranges::lower_bound(task_.cells, row.cell) - task_.cells.begin()) = true;
    const std::scoped_lock lock(shared_.mutex);
    shared_.report.rows.push_back(std::move(row));
  }

  void progress(double share) override {
    if (share < std::min(share_ + 0.002, 1.0)) return;  // each change may become a message
    const std::scoped_lock lock(shared_.mutex);
    shared_.report.cost_done += (share - std::exchange(share_, share)) * task_.estimate.cost;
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

 private:
  void fail_rest(Status status, const std::string& reason) {
    const Model& model = *shared_.sweep->model;
    for (std::size_t i = 0; i < emitted_.size(); ++i) {
      if (emitted_[i]) continue;
      Row row = model.blank_row(task_.cells[i]);
      row.set_failed(status, reason);
      emit(std::move(row));
    }
  }

  Pool::Shared& shared_;
  const Task& task_;
  std::vector<bool> emitted_;
  double share_ = 0;
};

void run_bundles(const std::shared_ptr<Pool::Shared>& shared) {
  keep_openmp_serial();
  std::unique_lock lock(shared->mutex);
  while (true) {
    shared->wake_threads.wait(lock, [&] { return shared->closed || !shared->queue.empty(); });
    if (shared->queue.empty()) return;
    const Bundle bundle = std::move(shared->queue.front());
    shared->queue.pop_front();
    lock.unlock();
    for (const Task& task : bundle.tasks) {
      if (!shared->stopping) TaskRun(*shared, task).run();
    }
    lock.lock();
    shared->report.finished_bundles.push_back(bundle.id);
    --shared->unfinished;
    shared->wake_main.notify_one();
  }
}

}  // namespace

Pool::Pool(std::shared_ptr<const Sweep> sweep, Index threads)
    : shared_(std::make_shared<Shared>()), most_threads_(threads) {
  shared_->sweep = std::move(sweep);
}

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
  if (threads_.size() < std::min(++shared_->unfinished, most_threads_)) {
    threads_.emplace_back(run_bundles, shared_);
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
