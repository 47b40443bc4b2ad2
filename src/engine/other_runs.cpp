#include "ddsweep/engine/other_runs.hpp"

#include "ddsweep/core/error.hpp"
#include "ddsweep/store/contents.hpp"

namespace ddsweep {

std::unique_ptr<Lease> announce_run(const Path& parts_folder, Shard shard) {
  return Lease::claim(parts_folder /
                      fmt::format("{}-{}-{}.running", shard.count, shard.index, unique_name()));
}

void warn_of_other_runs(const Path& file, Shard shard) {
  std::vector<std::string> holders;
  for (const Path& path : files_in(parts_folder_of(follow_links(file)), ".running")) {
    // By the name, so that a thousand shards need not each open a thousand files.
    const std::string name = path.filename();
    if (name.starts_with(fmt::format("{}-", shard.count)) &&
        !name.starts_with(fmt::format("{}-{}-", shard.count, shard.index))) {
      continue;
    }
    if (auto holder = live_holder(path)) holders.push_back(std::move(*holder));
  }
  if (holders.empty()) return;
  say("warning: {} is already being computed by {}{}; cells that both want are computed twice and "
      "stored once",
      file.string(), holders.front(),
      holders.size() > 1 ? fmt::format(" and {} more", holders.size() - 1) : "");
}

}  // namespace ddsweep
