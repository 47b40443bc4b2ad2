#include "ddsweep/store/store.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <utility>

#include "ddsweep/core/error.hpp"
#include "ddsweep/hdf5/file.hpp"
#include "ddsweep/store/results_file.hpp"

namespace ddsweep {
namespace {

namespace fs = std::filesystem;

std::vector<Path> files_in(const Path& folder, std::string_view extension) {
  std::vector<Path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  if (error && error != std::errc::no_such_file_or_directory) {
    refuse("cannot read {}: {}", folder.string(), error.message());
  }
  std::ranges::sort(files);
  return files;
}

// A draft this old belongs to a writer that was killed.
void remove_stale_drafts(const Path& folder) {
  const auto cutoff = fs::file_time_type::clock::now() - std::chrono::minutes(10);
  for (const Path& draft : files_in(folder, Draft::kSuffix)) {
    if (std::error_code error; last_write_time(draft, error) < cutoff && !error) {
      fs::remove(draft, error);
    }
  }
}

bool starts_like_hdf5(const Path& path) {
  std::string start(4, ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == "\x89HDF";
}

bool have_same_bytes(const Path& first, const Path& second) {
  std::array files{std::ifstream(first, std::ios::binary), std::ifstream(second, std::ios::binary)};
  std::array<std::string, 2> pieces;
  while (files[0] && files[1] && pieces[0] == pieces[1]) {
    for (std::size_t i = 0; i < 2; ++i) {
      pieces[i].resize(1U << 17U);
      pieces[i].resize(files[i].read(pieces[i].data(), std::ssize(pieces[i])).gcount());
    }
  }
  return files[0].eof() && files[1].eof() && pieces[0] == pieces[1];
}

void require_readable(const Path& path) {
  if (!std::ifstream(path) && errno == EACCES) {
    refuse("cannot read {}: Permission denied", path.string());
  }
}

// For those who name the job instead of its results.
std::string suggest_results(const Path& given) {
  const Path likely = given.filename().replace_extension(".h5");
  std::error_code error;
  if (likely == given.filename() || !exists(likely, error)) return "";
  return fmt::format("; did you mean {}?", likely.string());
}

// Pairwise, so that many parts take n log n time and not n^2.
Results union_of(std::span<Results> pieces, const Path& file) {
  if (pieces.size() == 1) return std::move(pieces[0]);
  Results all = union_of(pieces.first(pieces.size() / 2), file);
  all.absorb(union_of(pieces.subspan(pieces.size() / 2), file), file.string(),
             file.string() + ".parts");
  return all;
}

}  // namespace

Store::Store(Path file, bool to_clear) : file_(std::move(file)) {
  std::error_code error;
  // A rename would replace the link itself, and leave the file that the user means behind.
  if (is_symlink(file_, error)) file_ = weakly_canonical(file_.parent_path() / read_symlink(file_));
  if (is_directory(file_, error)) refuse("{} is a folder, not a results file", file_.string());
  std::optional<DamagedFile> damage;
  if (file_size(file_, error) > 0 && !error) {
    require_readable(file_);
    if (!starts_like_hdf5(file_)) {
      refuse("{} is not a ddsweep results file{}", file_.string(), suggest_results(file_));
    }
    try {
      if (!read_twin_of_file()) results_ = read_results_file(file_);
    } catch (const DamagedFile& found) {
      damage = found;
    }
  }
  const auto state = [&] {
    return std::pair(results_.header.updated, std::ranges::count_if(results_.rows, &Row::ok));
  };
  const auto of_file = state();
  const Index rows_in_file = std::ssize(results_.rows);
  if (!to_clear || damage) read_new_parts();
  rows_only_in_parts_ = to_clear ? 0 : std::ssize(results_.rows) - rows_in_file;
  if (to_clear) results_ = {};
  file_is_current_ = !results_.rows.empty() && parts_.size() <= 1 && state() == of_file;
  if (!damage) return;
  if (!damage->is_ours && parts_.empty() && damaged_.empty()) {
    refuse("{} is damaged, or is not a ddsweep results file ({})", file_.string(), damage->what());
  }
  say("{} is damaged, so it is not used ({})", file_.string(), damage->what());
  damaged_.insert(file_);
}

// The part is read rather than the file, because only the part cannot change meanwhile.
bool Store::read_twin_of_file() {
  const std::vector<Path> parts = files_in(parts_folder(), ".h5");
  if (parts.size() != 1 || !have_same_bytes(parts[0], file_)) return false;
  try {
    results_ = read_results_file(parts[0]);
  } catch (const DamagedFile&) {
    return false;
  }
  parts_.insert(parts[0]);
  return true;
}

bool Store::read_new_parts() {
  const std::size_t known = parts_.size();
  // A fold elsewhere may replace parts as we list or read them: go on until a listing has no news.
  for (bool news = true; news;) {
    news = false;
    for (const Path& part : files_in(parts_folder(), ".h5")) {
      if (parts_.contains(part) || damaged_.contains(part)) continue;
      news = true;
      try {
        unfolded_.push_back(read_results_file(part));
        parts_.insert(part);
      } catch (const DamagedFile& damage) {
        require_readable(part);
        if (exists(part)) {
          say("{} is damaged, so it is not used ({})", part.string(), damage.what());
        }
        damaged_.insert(part);
      }
    }
  }
  if (!unfolded_.empty()) {
    results_.absorb(union_of(unfolded_, file_), file_.string(), parts_folder().string());
    unfolded_.clear();
  }
  return parts_.size() > known;
}

void Store::prepare_to_write() {
  require_writable(file_);
  if (std::error_code error; !create_directory(parts_folder(), error) && error) {
    refuse("cannot create {}: {}", parts_folder().string(), error.message());
  }
  require_writable(parts_folder() / "part.h5");
  remove_stale_drafts(parts_folder());
  set_damaged_aside();
}

void Store::set_damaged_aside() {
  for (const Path& path : std::exchange(damaged_, {})) {
    const Path aside = parts_folder() / (unique_name() + ".damaged");
    std::error_code gone;
    fs::rename(path, aside, gone);
    if (!gone) say("set {} aside as {}", path.string(), aside.string());
  }
}

void Store::clear() {
  fs::remove(file_);
  for (const Path& part : files_in(parts_folder(), ".h5")) fs::remove(part);
  for (const Path& checkpoint : files_in(parts_folder(), ".checkpoint")) fs::remove(checkpoint);
  *this = Store(file_);
}

void Store::write_draft(const Draft& draft, const Results& results) const {
  try {
    write_results_file(draft.path(), results);
  } catch (const hdf5::Error& error) {
    fail("cannot write in {}: {}", parts_folder().string(), error.what());
  }
}

Path Store::publish_part(Draft& draft) const {
  Path part = parts_folder() / (unique_name() + ".h5");
  draft.publish(part);
  return part;
}

void Store::commit(Results part) {
  Draft draft(parts_folder());
  write_draft(draft, part);
  parts_.insert(publish_part(draft));
  unfolded_.push_back(std::move(part));
  file_is_current_ = false;
}

void Store::include(Results other, std::string_view name) {
  results_.absorb(std::move(other), file_.string(), name);
  file_is_current_ = false;
}

void Store::fold() {
  // Our copy may land on top of a newer one from another writer. Its part then turns up here, and
  // we go round again, so whoever writes the file last leaves it complete.
  while ((read_new_parts() || !file_is_current_) && !results_.rows.empty()) {
    Draft whole(parts_folder());
    write_draft(whole, results_);
    // A copy, not a link: damage to the file, or a user's edit, must not reach the part.
    Draft copy(parts_folder());
    if (std::error_code error; !copy_file(whole.path(), copy.path(), error)) {
      fail("cannot write {}: {}", file_.string(), error.message());
    }
    const Path part = publish_part(whole);
    copy.publish(file_);
    for (const Path& folded : std::exchange(parts_, {part})) fs::remove(folded);
    file_is_current_ = true;
  }
  set_damaged_aside();
}

void refuse_empty_store(const Path& file) {
  refuse("there are no results at {}{}", file.string(), suggest_results(file));
}

Results read_results(const Path& file) {
  Results results = Store(file).take_results();
  if (results.columns.empty()) refuse_empty_store(file);
  return results;
}

}  // namespace ddsweep
