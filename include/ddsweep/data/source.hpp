#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

#include "ddsweep/core/parallel.hpp"
#include "ddsweep/data/dataset.hpp"

namespace ddsweep {

/// A data set that threads share, with whatever models derive from it once for all their tasks.
class SharedData : public Dataset {
 public:
  explicit SharedData(Dataset data) : Dataset(std::move(data)) {}

  /// The one T for each key. The first caller makes it from the arguments, and others help.
  template <typename T, typename... Arguments>
  const T& derived(const Cell& key, const Arguments&... arguments) const {
    std::unique_lock lock(mutex_);
    Slot& slot = slots_[{typeid(T), key}];
    lock.unlock();
    slot.once.run([&] { slot.value = std::make_shared<T>(arguments...); });
    return *static_cast<const T*>(slot.value.get());
  }

 private:
  struct Slot {
    Once once;
    std::shared_ptr<const void> value;
  };

  mutable std::mutex mutex_;
  mutable std::map<std::pair<std::type_index, Cell>, Slot> slots_;
};

/// A job's data. A file has one data set, or one for each seed's hold-out, and a generator one for
/// each value of its keys. They are made when a task needs them.
class DataSource {
 public:
  /// `first` is what load_dataset gives for the job.
  explicit DataSource(Dataset first) : first_(std::make_shared<SharedData>(std::move(first))) {}

  /// The others differ from it only in their inputs' number and in their values.
  [[nodiscard]] const SharedData& first() const { return *first_; }

  [[nodiscard]] std::shared_ptr<const SharedData> of(const Cell& cell) const;
  [[nodiscard]] Shape shape(const Cell& cell) const;
  /// The memory that the cell's data set takes beside the first.
  [[nodiscard]] double extra_bytes(const Cell& cell) const;

  /// The first, to move its values to memory that ranks share, before any task reads them.
  [[nodiscard]] Dataset& first_to_move() const { return *first_; }

  /// The most memory that is spent on data sets which no task is using.
  static constexpr double kIdleBytes = 64e6;

 private:
  static constexpr std::size_t kMostIdle = 256;  // so that looking through them stays quick

  std::shared_ptr<SharedData> first_;
  mutable std::mutex mutex_;
  mutable std::vector<std::weak_ptr<const SharedData>> alive_;
  mutable std::deque<std::shared_ptr<const SharedData>> recent_;
};

}  // namespace ddsweep
