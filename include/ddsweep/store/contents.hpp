#pragma once

#include <map>
#include <set>
#include <utility>

#include "ddsweep/model/cell_files.hpp"
#include "ddsweep/store/results.hpp"

namespace ddsweep {

/// The union of a results file and its parts, as far as they have been read. Its experiment is the
/// file's or, with no file, that of the run which started last. Reading changes nothing on disk.
class Contents {
 public:
  /// A part that this process has written, and so need not read.
  struct Part {
    Path path;
    Results results;
  };

  /// Refuses a file of some other kind.
  explicit Contents(const Path& file);

  /// Reads what is new. Fails if another experiment has taken the place of the one that this holds.
  void refresh(std::vector<Part> own = {});

  /// Takes note that the file and `part` have been written as `bytes`, and the other parts removed.
  void note_fold(const Path& part, std::string_view bytes);

  /// Takes note that all has been deleted.
  void forget();

  [[nodiscard]] const Path& file() const { return file_; }
  [[nodiscard]] const Results& results() const { return results_; }
  [[nodiscard]] Results take_results() && { return std::move(results_); }
  /// Those whose rows it holds.
  [[nodiscard]] const std::set<Path>& parts() const { return parts_; }
  /// Those that xarray or a copy of the file alone would lack.
  [[nodiscard]] Index rows_only_in_parts() const {
    return std::ssize(results_.rows) - in_file_.rows;
  }
  [[nodiscard]] bool needs_fold() const;

  /// The files that it does not use, each with the extension to set it aside under.
  std::map<Path, std::string> take_rejects() { return std::exchange(rejects_, {}); }

 private:
  /// Enough of some results to tell whether a union has added to them.
  struct Extent {
    Extent() = default;
    explicit Extent(const Results& results);
    bool operator==(const Extent&) const = default;

    Index rows = 0;
    Index ok_rows = 0;
    double updated = 0;
  };
  struct Piece;

  void read_new_parts(std::vector<Piece>& pieces);
  /// Leaves it last among the pieces, and says whether it is new.
  bool read_file_itself(std::vector<Piece>& pieces);
  void reject_damaged(const Path& path, std::string_view why);
  /// Returns the pieces that belong with `experiment`.
  std::vector<Results> sort_out(std::vector<Piece> pieces, Header experiment);

  Path file_;
  Results results_;
  std::set<Path> parts_;
  std::map<Path, std::string> rejects_;
  std::uint64_t file_fingerprint_ = 0;
  Extent in_file_;
};

/// Refuses a name under which nothing is stored.
[[noreturn]] void refuse_empty_store(const Path& file);

/// Everything stored under `file`, also during a run. Refuses a name with no results.
Results read_results(const Path& file);

}  // namespace ddsweep
