#pragma once

#include <set>

#include "ddsweep/core/files.hpp"
#include "ddsweep/store/results.hpp"

namespace ddsweep {

/// A results file and the folder of immutable parts beside it, FILE.h5.parts. Its content is their
/// union. A part is deleted only once another part holds all of its rows, so any number of
/// processes may write at once, and be killed at any moment, with no lock.
class Store {
 public:
  /// Reads what is there and changes nothing. Refuses a file of some other kind.
  /// With `to_clear` it gives no results, and not even parts that conflict stop `clear`.
  explicit Store(Path file, bool to_clear = false);

  /// Without the rows that have been committed since the last fold.
  [[nodiscard]] const Results& results() const { return results_; }
  [[nodiscard]] Results take_results() && { return std::move(results_); }
  /// Of the rows that it found, those that xarray or a copy of the file alone would lack.
  [[nodiscard]] Index rows_only_in_parts() const { return rows_only_in_parts_; }
  [[nodiscard]] Path parts_folder() const { return file_.string() + ".parts"; }

  /// Refuses a place that cannot be written, and sets damaged files aside. Precedes any writing.
  void prepare_to_write();

  /// Deletes the results and the checkpoints.
  void clear();

  /// Makes rows durable, as one new part.
  void commit(Results part);

  /// Adds results from elsewhere. They become durable with the next fold.
  void include(Results other, std::string_view name);

  /// Brings the file up to date with all parts, those of other writers too.
  void fold();

 private:
  /// A fold leaves one part that is a copy of the file. Reads that, and says whether there was one.
  bool read_twin_of_file();
  /// Returns whether any part was new.
  bool read_new_parts();
  void write_draft(const Draft& draft, const Results& results) const;
  Path publish_part(Draft& draft) const;
  void set_damaged_aside();

  Path file_;
  Results results_;
  std::vector<Results> unfolded_;
  std::set<Path> parts_;  // those whose rows we hold
  std::set<Path> damaged_;
  Index rows_only_in_parts_ = 0;
  bool file_is_current_ = false;
};

/// Refuses a name under which nothing is stored.
[[noreturn]] void refuse_empty_store(const Path& file);

/// Everything stored under `file`, also during a run. Refuses a name with no results.
Results read_results(const Path& file);

}  // namespace ddsweep
