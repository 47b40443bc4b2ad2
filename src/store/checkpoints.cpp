#include "ddsweep/store/checkpoints.hpp"

#include <atomic>
#include <future>
#include <utility>

#include "ddsweep/core/digest.hpp"
#include "ddsweep/core/error.hpp"

namespace ddsweep {
namespace {

constexpr std::size_t kDigestLength = 64;

}  // namespace

Checkpoints::Checkpoints(Path folder, const Header& experiment) : folder_(std::move(folder)) {
  // The version is part of the name because the layout of a state is not a stable format.
  experiment_ = experiment.program_version + experiment.data_checksum + experiment.job.schema->kind;
  for (const auto& [key, count] : measures_of(experiment.job)) {
    experiment_ += fmt::format("\n{}={}", *key, count);
  }
  for (const Path& path : files_in(folder_, ".checkpoint")) present_[path];
}

Path Checkpoints::path_of(const std::string& key) const {
  return folder_ / (sha256(experiment_ + '\n' + key).substr(0, 24) + ".checkpoint");
}

bool Checkpoints::any() const {
  const std::scoped_lock lock(mutex_);
  return !present_.empty();
}

std::string Checkpoints::load(const std::string& key) {
  const Path path = path_of(key);
  if (const std::scoped_lock lock(mutex_); !present_.contains(path)) return "";
  try {
    const std::string bytes = read_file(path);
    std::string state = bytes.substr(std::min(kDigestLength, bytes.size()));
    if (const std::string digest = sha256(state); bytes.starts_with(digest)) {
      const std::scoped_lock lock(mutex_);
      present_[path] = digest;
      return state;
    }
    say("{} is damaged, so its task starts again", path.string());
  } catch (const InputError& unreadable) {
    say("{}, so its task starts again", unreadable.what());
  }
  return "";
}

bool Checkpoints::save_one(const Path& path, const std::string& state) {
  if (state.empty()) {
    if (const std::scoped_lock lock(mutex_); present_.erase(path) == 0) return false;
    std::filesystem::remove(path);
    return false;
  }
  const std::string digest = sha256(state);
  if (const std::scoped_lock lock(mutex_); std::exchange(present_[path], digest) == digest) {
    return false;
  }
  write_file(path, state, {.prefix = digest});
  return true;
}

// A stop may save many checkpoints for each thread, and one at a time their syncs could
// outlast the warning.
bool Checkpoints::save(const std::map<std::string, std::string>& states) {
  constexpr Index kMostWriters = 32;
  constexpr Index kFilesEach = 4;
  std::vector<std::pair<Path, const std::string*>> files;
  Index to_write = 0;
  for (const auto& [key, state] : states) {
    if (!state.empty()) ++to_write;
    if (!state.empty() || any()) files.emplace_back(path_of(key), &state);
  }
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> changed = false;
  const auto write = [&] {
    for (std::size_t i = next++; i < files.size(); i = next++) {
      if (save_one(files[i].first, *files[i].second)) changed = true;
    }
  };
  std::vector<std::future<void>> helpers;
  for (Index i = 1; i < std::min(kMostWriters, to_write / kFilesEach); ++i) {
    helpers.push_back(std::async(write));
  }
  write();
  for (auto& helper : helpers) helper.get();
  return changed;
}

}  // namespace ddsweep
