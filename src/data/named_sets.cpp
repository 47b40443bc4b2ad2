#include "ddsweep/data/named_sets.hpp"

#include <algorithm>

#include "data/array.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {

const NamedSet& named_set(std::string_view name) {
  static const std::array<NamedSet, 2> sets{{
      {"mnist",
       {"https://ossci-datasets.s3.amazonaws.com/mnist/",
        "https://storage.googleapis.com/cvdf-datasets/mnist/"},
       {"ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
        "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
        "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
        "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2"}},
      {"fashion-mnist",
       {"http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/"},
       {"c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888",
        "bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9",
        "5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b",
        "0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34"}},
  }};
  const auto* const found = std::ranges::find(sets, name, &NamedSet::name);
  if (found == sets.end()) refuse("there is no data set '{}'; choose mnist or fashion-mnist", name);
  return *found;
}

Path cache_folder(std::string_view name) {
  const Path home = environment("HOME").value_or(".");
  return Path(environment("XDG_CACHE_HOME").value_or(home / ".cache")) / "ddsweep" / name;
}

Path find_named_set(std::string_view name) {
  std::vector<std::string> folders{cache_folder(name), Path("/usr/share/datasets") / name};
  if (const auto data = environment("DDSWEEP_DATA")) {
    folders.insert(folders.begin(), Path(*data) / name);
  }
  for (const std::string& folder : folders) {
    const auto is_there = [&](std::string_view file) {
      return find_idx_file(folder, file).has_value();
    };
    if (std::ranges::all_of(kIdxFiles, is_there)) return folder;
  }
  refuse(
      "the four files of {0} are in none of {1}; get them with `ddtool fetch {0}`, or set "
      "DDSWEEP_DATA to the folder that holds {0}/",
      name, join(folders));
}

}  // namespace ddsweep
