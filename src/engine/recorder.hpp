#pragma once

#include "ddsweep/store/checkpoints.hpp"
#include "ddsweep/store/store.hpp"
#include "engine/messages.hpp"

namespace ddsweep {

/// Passes what workers report to the store: often, so that a kill loses little, yet never so often
/// that writing takes more than a few percent of the time.
class Recorder {
 public:
  Recorder(Store& store, Header header, std::vector<Column> columns);

  Checkpoints& checkpoints() { return checkpoints_; }

  /// Whether it has stored anything that brings the job nearer its end.
  [[nodiscard]] bool advanced() const { return advanced_; }

  void add(std::vector<Row> rows, std::map<std::string, std::string> states);
  /// Commits and folds if it is time to.
  void tick();
  void commit();

 private:
  [[nodiscard]] Results part_of(std::vector<Row> rows) const;

  Store& store_;
  Header header_;
  std::vector<Column> columns_;
  Checkpoints checkpoints_;
  std::vector<Row> rows_;
  std::map<std::string, std::string> states_;
  double began_;
  double next_commit_;
  double next_fold_;
  bool unfolded_ = false;
  bool advanced_ = false;
};

}  // namespace ddsweep
