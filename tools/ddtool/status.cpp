#include <algorithm>

#include "commands.hpp"
#include "ddsweep/analysis/completion.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/store/contents.hpp"
#include "labels.hpp"
#include "sentences.hpp"

namespace ddsweep {
namespace {

void print_status(const std::string& file) {
  const Contents store(file);
  const Results& results = store.results();
  if (results.columns.empty()) {
    if (!exists(parts_folder_of(store.file()))) refuse_empty_store(file);
    return fmt::print("{}: started or submitted, and no cell is stored yet\n", file);
  }
  const Header& header = results.header;
  const Completion completion = completion_of(results);
  fmt::print("{}: {}\n", file, subject_text(settings_of(header.job)));
  fmt::print("cells    {}\ndone     {}\nfailed   {}\nmissing  {}\n", completion.cells,
             completion.done, completion.failed, completion.missing());
  if (completion.other_rows > 0) {
    fmt::print("others   {} from earlier grids\n", completion.other_rows);
  }
  if (const Index rows = store.rows_only_in_parts(); rows > 0) {
    fmt::print("parts    {} not yet in the file itself; `ddtool merge` folds them in\n",
               counted(rows, "row"));
  }
  if (const Path cells = cells_folder_of(store.file()); exists(cells)) {
    fmt::print("output   {}\n", cells.string());
  }
  fmt::print("updated  {} ago\n", duration_text(std::max(unix_seconds() - header.updated, 0.0)));
  if (completion.cells_per_second > 0) {
    fmt::print("rate     {} cells a second\n", value_label(completion.cells_per_second));
    if (completion.missing() > 0) {
      fmt::print("left     {} of running at that rate\n",
                 duration_text(real(completion.missing()) / completion.cells_per_second));
    }
  }
  for (const std::string& line : trouble_lines(completion.troubles, header, store.file())) {
    fmt::print("{}\n", line);
  }
  for (const std::string& warning : header.data_warnings) fmt::print("warning: {}\n", warning);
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
