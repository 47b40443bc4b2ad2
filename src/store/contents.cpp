// A fold writes the file before it removes any part. So a reader that takes the parts first and the
// file last misses nothing, in one pass, however many others are writing.
#include "ddsweep/store/contents.hpp"

#include <algorithm>
#include <fstream>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/store/results_file.hpp"
#include "store/checksum.hpp"

namespace ddsweep {

struct Contents::Piece {
  Path path;
  Results results;
  std::uint64_t fingerprint = 0;
  bool is_own = false;
};

namespace {

// A fold leaves one part that is a copy of the file, and this spares decoding both.
std::uint64_t fingerprint_of(std::string_view bytes) {
  Checksum checksum;
  checksum(bytes);
  return bytes.size() << 32U | static_cast<std::uint64_t>(checksum.value());
}

bool starts_unlike_hdf5(const Path& path) {
  std::string start(4, ' ');
  std::ifstream file(path, std::ios::binary);
  return file.read(start.data(), std::ssize(start)).gcount() > 0 && start != "\x89HDF";
}

// For those who name the job instead of its results.
std::string suggest_results(const Path& given) {
  const Path likely = given.filename().replace_extension(".h5");
  std::error_code error;
  if (likely == given.filename() || !exists(likely, error)) return "";
  return fmt::format("; did you mean {}?", likely.string());
}

// Pairwise, so that many parts take n log n time and not n^2.
Results union_of(std::span<Results> pieces) {
  if (pieces.size() == 1) return std::move(pieces[0]);
  Results all = union_of(pieces.first(pieces.size() / 2));
  all.unite(union_of(pieces.subspan(pieces.size() / 2)));
  return all;
}

}  // namespace

Contents::Extent::Extent(const Results& results)
    : rows(std::ssize(results.rows)),
      ok_rows(std::ranges::count_if(results.rows, &Row::ok)),
      updated(results.header.updated) {}

Contents::Contents(const Path& file) : file_(follow_links(file)) {
  if (std::error_code error; is_directory(file_, error)) {
    refuse("{} is a folder, not a results file", file_.string());
  }
  if (starts_unlike_hdf5(file_)) {
    refuse("{} is not a ddsweep results file{}", file_.string(), suggest_results(file_));
  }
  refuse_foreign_file(file_);
  refresh();
}

void Contents::reject_damaged(const Path& path, std::string_view why) {
  say("{} is damaged, so it is not used ({})", path.string(), why);
  rejects_[path] = ".damaged";
}

void Contents::read_new_parts(std::vector<Piece>& pieces) {
  std::set<Path> known = std::exchange(parts_, {});
  for (const Piece& piece : pieces) known.insert(piece.path);
  for (const Path& part : files_in(parts_folder_of(file_), ".h5")) {
    if (known.contains(part)) parts_.insert(part);
    if (known.contains(part) || rejects_.contains(part)) continue;
    try {
      if (auto bytes = read_if_present(part)) {
        pieces.push_back({part, decode_results(*bytes, part), fingerprint_of(*bytes)});
      }
    } catch (const DamagedFile& damage) {
      reject_damaged(part, damage.what());
    }
  }
}

bool Contents::read_file_itself(std::vector<Piece>& pieces) {
  std::string bytes = read_if_present(file_).value_or("");
  const std::uint64_t fingerprint = fingerprint_of(bytes);
  if (std::exchange(file_fingerprint_, fingerprint) == fingerprint) return false;
  in_file_ = {};
  rejects_.erase(file_);
  if (bytes.empty()) return false;
  if (const auto copy = std::ranges::find(pieces, fingerprint, &Piece::fingerprint);
      copy != pieces.end()) {
    std::rotate(copy, copy + 1, pieces.end());
  } else {
    try {
      pieces.push_back({file_, decode_results(bytes, file_)});
    } catch (const DamagedFile& damage) {
      if (!damage.is_ours && pieces.empty() && parts_.empty() && rejects_.empty()) {
        refuse("{} is damaged, or is not a ddsweep results file ({})", file_.string(),
               damage.what());
      }
      reject_damaged(file_, damage.what());
      return false;
    }
  }
  in_file_ = Extent(pieces.back().results);
  return true;
}

std::vector<Results> Contents::sort_out(std::vector<Piece> pieces, Header experiment) {
  const auto belongs = [&](const Results& results) {
    if (!is_same_experiment(experiment, results.header)) return false;
    experiment.unite(results.header);
    return true;
  };
  const auto fail_as_displaced = [&](const Results& own) {
    fail("{} has become another experiment during this run, whose rows since then are in {}:{}",
         file_.string(), parts_folder_of(file_).string(),
         differences_text(experiment, own.header, file_.string(), "this run"));
  };
  if (!results_.rows.empty() && !belongs(results_)) fail_as_displaced(results_);
  std::vector<Results> kept;
  Index foreign = 0;
  std::string differences;
  // The file comes first, so that its numbers stay where a part has the same cell.
  std::ranges::reverse(pieces);
  for (Piece& piece : pieces) {
    if (belongs(piece.results)) {
      kept.push_back(std::move(piece.results));
    } else if (piece.is_own) {
      fail_as_displaced(piece.results);
    } else if (!piece.results.rows.empty()) {
      rejects_[piece.path] = ".other";
      ++foreign;
      differences = differences_text(experiment, piece.results.header, file_.string(), "a part");
      continue;
    }
    if (piece.path != file_) parts_.insert(piece.path);
  }
  if (foreign > 0) {
    say("not using {} of another experiment in {}:{}", counted(foreign, "part"),
        parts_folder_of(file_).string(), differences);
  }
  return kept;
}

void Contents::refresh(std::vector<Part> own) {
  std::vector<Piece> pieces;
  for (Part& part : own) pieces.push_back({part.path, std::move(part.results), 0, true});
  read_new_parts(pieces);
  const bool file_is_new = read_file_itself(pieces);
  if (pieces.empty()) return;
  const Header* experiment = &results_.header;
  for (const Piece& piece : pieces) {
    if (in_file_.rows == 0 && piece.results.header.started >= experiment->started) {
      experiment = &piece.results.header;
    }
  }
  const Header chosen = file_is_new ? pieces.back().results.header : *experiment;
  if (std::vector<Results> kept = sort_out(std::move(pieces), chosen); !kept.empty()) {
    results_.absorb(union_of(kept), file_.string(), "its parts");
  }
}

void Contents::note_fold(const Path& part, std::string_view bytes) {
  parts_ = {part};
  file_fingerprint_ = fingerprint_of(bytes);
  in_file_ = Extent(results_);
}

void Contents::forget() {
  results_ = {};
  parts_.clear();
  file_fingerprint_ = 0;
  in_file_ = {};
}

bool Contents::needs_fold() const {
  return !results_.rows.empty() && (parts_.size() > 1 || in_file_ != Extent(results_));
}

void refuse_empty_store(const Path& file) {
  refuse("there are no results at {}{}", file.string(), suggest_results(file));
}

Results read_results(const Path& file) {
  Results results = Contents(file).take_results();
  if (results.columns.empty()) refuse_empty_store(file);
  return results;
}

}  // namespace ddsweep
