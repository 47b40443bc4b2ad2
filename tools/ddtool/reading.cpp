#include "reading.hpp"

#include <algorithm>

#include "ddsweep/store/contents.hpp"

namespace ddsweep {

Flag where_flag() {
  return {"where", "AXIS=VALUES",
          "keep only these cells: penalty=1e-8,1 or width=100..4000; may be repeated"};
}

std::vector<Flag> selection_flags(const std::vector<Flag>& own) {
  std::vector<Flag> flags{
      where_flag(),
      {"history", "", "use the training histories, with epoch as one more axis"},
      {"best", "AXES",
       "for each seed, follow the values of these axes that have the least of --by"},
      {"by", "COLUMN", "what --best goes by; validation_mse by default"},
      {"penalty-by", "COLUMN", "short for --best penalty --by COLUMN"}};
  flags.insert(flags.end(), own.begin(), own.end());
  return flags;
}

Selection selection_of(const Arguments& arguments) {
  const auto names_epoch = [](const auto& flag) {
    return flag.first != "out" && flag.first != "title" &&
           (flag.second == "epoch" || flag.second.starts_with("epoch="));
  };
  if (arguments.has("by") && !arguments.has("best")) {
    refuse("--by needs --best, the axis to choose along");
  }
  const auto penalty_by = arguments.text("penalty-by");
  if (penalty_by && arguments.has("best")) refuse("give either --best or --penalty-by");
  return {arguments.texts("where"),
          arguments.has("history") || std::ranges::any_of(arguments.flags, names_epoch),
          arguments.text("best").value_or(penalty_by ? "penalty" : ""),
          arguments.text("by").value_or(penalty_by.value_or("validation_mse"))};
}

Frame read_frame(std::span<const std::string> files, const Selection& selection) {
  std::vector<NamedResults> all;
  for (const std::string& file : files) all.push_back({file, read_results(file)});
  return make_frame(std::move(all), selection);
}

std::vector<FileGroup> read_groups(std::span<const std::string> files) {
  const std::vector<std::string> names = short_names(files);
  std::vector<FileGroup> groups;
  for (std::size_t i = 0; i < files.size(); ++i) {
    Results results = read_results(files[i]);
    auto same = std::ranges::find_if(groups, [&](const FileGroup& group) {
      return std::ranges::all_of(group.files, [&](const NamedResults& file) {
        return is_same_experiment(file.results.header, results.header);
      });
    });
    if (same == groups.end()) same = groups.emplace(same);
    same->name += (same->name.empty() ? "" : ", ") + names[i];
    same->files.push_back({names[i], std::move(results)});
  }
  return groups;
}

}  // namespace ddsweep
