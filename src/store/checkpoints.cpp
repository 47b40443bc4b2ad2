#include "ddsweep/store/checkpoints.hpp"

#include "ddsweep/core/digest.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/job/options.hpp"

namespace ddsweep {
namespace {

constexpr std::size_t kDigestLength = 64;

}  // namespace

Checkpoints::Checkpoints(Path folder, const Header& experiment) : folder_(std::move(folder)) {
  // The version is part of the name because the layout of a state is not a stable format.
  experiment_ = experiment.program_version + experiment.data_checksum;
  for (const auto& [key, value] : settings_of(experiment.job)) {
    if (key.starts_with("model.") || key.starts_with("network.") || key == "measure.history") {
      experiment_ += fmt::format("\n{}={}", key, value);
    }
  }
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (entry.path().extension() == ".checkpoint") present_.insert(entry.path());
  }
}

Path Checkpoints::path_of(const std::string& key) const {
  return folder_ / (sha256(experiment_ + '\n' + key).substr(0, 24) + ".checkpoint");
}

std::string Checkpoints::load(const std::string& key) const {
  if (!any() || !present_.contains(path_of(key))) return "";
  try {
    const std::string bytes = read_file(path_of(key));
    std::string state = bytes.substr(std::min(kDigestLength, bytes.size()));
    if (bytes.starts_with(sha256(state))) return state;
    say("{} is damaged, so its task starts again", path_of(key).string());
  } catch (const InputError& unreadable) {
    say("{}, so its task starts again", unreadable.what());
  }
  return "";
}

bool Checkpoints::save(const std::string& key, const std::string& state) {
  if (state.empty()) {
    if (any() && present_.erase(path_of(key)) > 0) std::filesystem::remove(path_of(key));
    return false;
  }
  if (state == load(key)) return false;
  write_file(path_of(key), sha256(state) + state);
  present_.insert(path_of(key));
  return true;
}

}  // namespace ddsweep
