#include <algorithm>

#include "commands.hpp"
#include "ddsweep/analysis/tally.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/store/results_file.hpp"
#include "ddsweep/store/store.hpp"
#include "labels.hpp"

namespace ddsweep {
namespace {

constexpr std::size_t kReasonsShown = 20;

// The rows that xarray, or a copy of the file alone, would lack.
Index rows_only_in_parts(const Path& file, const Store& store) {
  const Index rows = std::ssize(store.results().rows);
  if (!exists(file)) return rows;
  // A fold leaves one part, and then the file need not be read again.
  std::error_code no_folder;
  const auto is_part = [](const auto& entry) { return entry.path().extension() == ".h5"; };
  if (std::ranges::count_if(std::filesystem::directory_iterator(store.parts_folder(), no_folder),
                            is_part) <= 1) {
    return 0;
  }
  try {
    return rows - std::ssize(read_results_file(file).rows);
  } catch (const DamagedFile&) {
    return rows;
  }
}

void print_status(const std::string& file) {
  const Store store(file);
  const Results& results = store.results();
  if (results.columns.empty()) {
    if (!exists(store.parts_folder())) refuse("there are no results at {}", file);
    return fmt::print("{}: started or submitted, and no cell is stored yet\n", file);
  }
  const Header& header = results.header;
  const JobTally tally = tally_job(results);
  fmt::print("{}: {} on {}\n", file, kind_name(header.job.model.kind), header.job.data.source);
  fmt::print("cells    {}\ndone     {}\nfailed   {}\nmissing  {}\n", tally.cells, tally.done,
             tally.failed, tally.missing());
  if (tally.other_rows > 0) fmt::print("others   {} from earlier grids\n", tally.other_rows);
  if (const Index rows = rows_only_in_parts(file, store); rows > 0) {
    fmt::print("parts    {} not yet in the file itself; `ddtool merge` folds them in\n",
               counted(rows, "row"));
  }
  fmt::print("updated  {} ago\n", duration_text(std::max(unix_seconds() - header.updated, 0.0)));
  if (tally.cells_per_second > 0) {
    fmt::print("rate     {} cells a second\n", value_label(tally.cells_per_second));
    if (tally.missing() > 0) {
      fmt::print("left     {} of running at that rate\n",
                 duration_text(real(tally.missing()) / tally.cells_per_second));
    }
  }
  std::size_t shown = 0;
  for (const auto& [reason, failure] : tally.failures) {
    if (shown++ >= kReasonsShown) continue;
    fmt::print("{} failed: {}\n  first: {}\n", counted(failure.count, "cell"), reason,
               cell_text(failure.first, header.job.model.kind));
  }
  if (shown > kReasonsShown) {
    fmt::print("`ddtool export` has the other {} reasons\n", shown - kReasonsShown);
  }
}

}  // namespace

Command status_command() {
  return {"status",
          "FILE.h5...",
          "Count the cells that are done, failed and missing, with reasons and the time left.",
          {},
          [](const Arguments& arguments) {
            for (const std::string& file : arguments.operands) print_status(file);
            return Exit::kDone;
          }};
}

}  // namespace ddsweep
