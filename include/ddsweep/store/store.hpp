#pragma once

#include <mutex>

#include "ddsweep/store/contents.hpp"
#include "ddsweep/store/lease.hpp"

namespace ddsweep {

/// Writes a results file and the immutable parts beside it. A part is deleted only once another
/// part holds all of its rows, so any number of processes may write at once, and be killed at any
/// moment. They take turns at folding only so that its work stays bounded.
///
/// One thread may commit while another folds.
class Store {
 public:
  /// Refuses a place that cannot be written, and sets aside the files that `contents` rejected.
  explicit Store(Contents contents);

  /// Without the rows that have been committed since the last fold.
  [[nodiscard]] const Results& results() const { return contents_.results(); }
  [[nodiscard]] const Path& parts_folder() const { return parts_folder_; }

  /// Deletes the results and the checkpoints, and makes `first` all that is stored.
  void start_over(Results first);
  /// The same, for a store whose rows all failed under other code. Their output is kept.
  void replace_failures(Results first);

  /// Makes rows durable, as one new part.
  void commit(Results part);

  /// Returns once the file has all that was committed or found so far. That takes this process at
  /// most one fold, and none if another's fold has taken its parts along.
  void fold();

  /// Folds, unless another process is doing so, or has in the last so many seconds. Says
  /// whether it did.
  bool fold_if_older(double seconds);

 private:
  void discard();
  [[nodiscard]] std::unique_ptr<Lease> wait_for_turn() const;
  [[nodiscard]] Path write_part(std::string_view bytes) const;
  [[nodiscard]] std::unique_ptr<Lease> take_turn() const;
  void refresh();
  void fold_in_turn();
  void set_rejects_aside();

  Contents contents_;
  Path parts_folder_;
  std::mutex mutex_;
  std::vector<Contents::Part> committed_;  // since the last refresh
};

}  // namespace ddsweep
