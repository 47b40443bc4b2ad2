#include "commands.hpp"
#include "ddsweep/analysis/completion.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/store/store.hpp"

namespace ddsweep {
namespace {

Exit run_merge(const Arguments& arguments) {
  std::vector<std::string> files = arguments.operands;
  if (files.size() > 1 && !arguments.has("out")) {
    refuse("joining several files needs --out FILE.h5");
  }
  const std::string out = arguments.text("out").value_or(files[0]);
  std::erase(files, out);
  Contents contents(out);
  Results added;
  for (const std::string& file : files) added.absorb(read_results(file), files[0], file);
  if (added.rows.empty() && contents.results().rows.empty()) {
    refuse("there are no results to merge in {}", join(arguments.operands));
  }
  if (!added.rows.empty() && !contents.results().columns.empty()) {
    require_same_experiment(contents.results().header, added.header, out, join(files));
  }
  Store store(std::move(contents));
  if (!added.rows.empty()) store.commit(std::move(added));
  store.fold();
  const Completion completion = completion_of(store.results());
  say("{} has {}; of the latest job's {}, {} failed and {} are missing", out,
      counted(std::ssize(store.results().rows), "row"), counted(completion.cells, "cell"),
      completion.failed, completion.missing());
  return Exit::kDone;
}

}  // namespace

Command merge_command() {
  return {"merge",
          "FILE.h5...",
          "Fold a file's parts into it, or join the results of one experiment.",
          {{"out", "FILE.h5", "where to join them; rows that it already has are kept"}},
          run_merge};
}

}  // namespace ddsweep
