#pragma once

#include <functional>
#include <thread>

#include "ddsweep/store/checkpoints.hpp"
#include "ddsweep/store/store.hpp"
#include "engine/row_sink.hpp"

namespace ddsweep {

/// Passes what workers report to the store: often, so that a kill loses little, yet never so often
/// that the disk is busy for more than a few percent of the time. One thread commits and another
/// folds, so the caller never waits for the disk, and a commit never waits for a fold.
class Recorder final : public RowSink {
 public:
  /// `writers` is the number of processes that may be sharing the store.
  Recorder(std::shared_ptr<Store> store, Header header, std::vector<Column> columns, Index writers);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  /// Commits what is left. A fold under way is left running.
  ~Recorder() override;

  Checkpoints& checkpoints();
  [[nodiscard]] bool has_checkpoints() override { return checkpoints().any(); }
  [[nodiscard]] std::string checkpoint(const std::string& key) override {
    return checkpoints().load(key);
  }

  /// Throws what either thread has failed with.
  void add(std::vector<Row> rows, std::map<std::string, std::string> states) override;
  /// From now on, commits at once and starts no fold until `finish`.
  void hurry() override;
  /// Commits what is left, and folds. False if `give_up` is true before the fold has ended.
  bool finish(const std::function<bool()>& give_up);

  /// Whether it has stored anything that brings the job nearer its end.
  [[nodiscard]] bool advanced() const;

  struct Shared;

 private:
  void end_commits();

  std::shared_ptr<Shared> shared_;
  std::thread committer_;
  std::thread folder_;
};

}  // namespace ddsweep
