#include "ddsweep/store/store.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/core/threads.hpp"
#include "ddsweep/store/results_file.hpp"

namespace ddsweep {
namespace {

namespace fs = std::filesystem;

// Infinite for a file that is not there.
double age_seconds(const Path& path) {
  std::error_code error;
  const auto written = last_write_time(path, error);
  if (error) return std::numeric_limits<double>::infinity();
  return std::abs(
      std::chrono::duration<double>(fs::file_time_type::clock::now() - written).count());
}

// Longer each time, since hundreds of processes may be asking.
class Backoff {
 public:
  void wait() { sleep_seconds(seconds_ = std::min(1.3 * seconds_, 1.0)); }

 private:
  double seconds_ = 0.005;
};

}  // namespace

Store::Store(Contents contents)
    : contents_(std::move(contents)), parts_folder_(parts_folder_of(contents_.file())) {
  constexpr double kAbandonedSeconds = 3600;  // a draft this old is of a writer that was killed
  require_writable(contents_.file());
  std::error_code error;
  if (!create_directory(parts_folder_, error) && error) {
    refuse("cannot create {}: {}", parts_folder_.string(), error.message());
  }
  require_writable(parts_folder_ / "part.h5");
  for (const Path& draft : files_in(parts_folder_, kDraftSuffix)) {
    if (age_seconds(draft) > kAbandonedSeconds) fs::remove(draft, error);
  }
  set_rejects_aside();
}

void Store::set_rejects_aside() {
  std::map<std::string, Index> counts;
  for (const auto& [path, extension] : contents_.take_rejects()) {
    std::error_code gone;
    fs::rename(path, parts_folder_ / (unique_name() + extension), gone);
    if (!gone) ++counts[extension];
  }
  for (const auto& [extension, count] : counts) {
    say("set {} aside as {}/*{}", counted(count, "file"), parts_folder_.string(), extension);
  }
}

std::unique_ptr<Lease> Store::take_turn() const { return Lease::claim(parts_folder_ / "folding"); }

void Store::discard() {
  fs::remove(contents_.file());
  for (const char* extension : {".h5", ".checkpoint"}) {
    for (const Path& path : files_in(parts_folder_, extension)) fs::remove(path);
  }
  contents_.forget();
}

// In a turn, or a run that is still alive could fold between the two steps and keep its place.
void Store::start_over(Results first) {
  const std::unique_ptr<Lease> turn = wait_for_turn();
  discard();
  fs::remove_all(cells_folder_of(contents_.file()));
  commit(std::move(first));
}

// Another shard may have done it already, and stored rows since.
void Store::replace_failures(Results first) {
  const std::unique_ptr<Lease> turn = wait_for_turn();
  contents_ = Contents(contents_.file());
  if (!results().rows.empty() && !is_compatible(results().header, first.header)) {
    if (std::ranges::any_of(results().rows, &Row::ok)) {
      fail("{} has got results of other code meanwhile", contents_.file().string());
    }
    discard();
  }
  commit(std::move(first));
}

std::unique_ptr<Lease> Store::wait_for_turn() const {
  for (Backoff backoff;; backoff.wait()) {
    if (std::unique_ptr<Lease> turn = take_turn()) return turn;
  }
}

Path Store::write_part(std::string_view bytes) const {
  Path part = parts_folder_ / (unique_name() + ".h5");
  write_file(part, bytes, {.permissions = contents_.file()});
  return part;
}

void Store::commit(Results part) {
  Path path = write_part(encode_results(part));
  const std::scoped_lock lock(mutex_);
  committed_.push_back({std::move(path), std::move(part)});
}

void Store::refresh() {
  std::unique_lock lock(mutex_);
  std::vector<Contents::Part> own = std::exchange(committed_, {});
  lock.unlock();
  contents_.refresh(std::move(own));
}

void Store::fold_in_turn() {
  refresh();
  set_rejects_aside();
  if (!contents_.needs_fold()) return;
  // A copy, not a link: damage to the file, or a user's edit, must not reach the part.
  const std::string bytes = encode_results(results());
  const Path whole = write_part(bytes);
  write_file(contents_.file(), bytes, {.drafts = parts_folder_});
  for (const Path& part : contents_.parts()) fs::remove(part);
  contents_.note_fold(whole, bytes);
}

void Store::fold() {
  if (committed_.empty() && !contents_.needs_fold()) return;
  std::vector<Path> waiting(contents_.parts().begin(), contents_.parts().end());
  for (const Contents::Part& part : committed_) waiting.push_back(part.path);
  int tries = 3;
  for (Backoff backoff;; backoff.wait()) {
    if (const auto turn = take_turn()) {
      fold_in_turn();
      // A process that was taken for dead may have put its file on top of a newer one.
      if (turn->is_held() || --tries == 0) return;
      waiting.clear();
    } else if (!waiting.empty() &&
               std::ranges::none_of(waiting, [](const Path& part) { return exists(part); })) {
      return refresh();
    }
  }
}

bool Store::fold_if_older(double seconds) {
  const auto turn = age_seconds(contents_.file()) < seconds ? nullptr : take_turn();
  if (turn) fold_in_turn();
  return turn != nullptr;
}

}  // namespace ddsweep
