#include "ddsweep/analysis/tables.hpp"

#include <algorithm>

#include "commands.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/store/array_file.hpp"
#include "reading.hpp"

namespace ddsweep {
namespace {

Exit run_curves(const Arguments& arguments) {
  const auto cube = arguments.text("cube");
  if (cube) require_replaceable(*cube, "cube");
  const Frame frame = read_frame(arguments.operands, selection_of(arguments));
  std::vector<Name> metrics;
  for (const std::string& list : arguments.texts("metric")) {
    for (const std::string_view name : split(list, ',')) {
      if (std::ranges::count(metrics, frame.metric_named(name)) == 0) {
        metrics.push_back(frame.metric_named(name));
      }
    }
  }
  for (const Column& column : frame.metrics) {
    // Another program reports only some of the usual measures.
    const bool is_absent = frame.headers[0].job.schema->is_open && !frame.has_measured(column.name);
    if (is_outcome(column.name) && !is_absent && !arguments.has("metric")) {
      metrics.push_back(column.name);
    }
  }
  if (cube) {
    write_array_file(*cube, "cube",
                     (arguments.has("compact") ? make_compact_cube : make_cube)(frame, metrics));
    say("wrote {}", *cube);
  } else {
    print_curves(stdout, frame, metrics);
  }
  return Exit::kDone;
}

}  // namespace

Command export_command() {
  return {"export", "FILE.h5...", "Print a CSV row for each cell.", selection_flags(),
          [](const Arguments& arguments) {
            print_records(stdout, read_frame(arguments.operands, selection_of(arguments)));
            return Exit::kDone;
          }};
}

Command curves_command() {
  return {"curves", "FILE.h5...",
          "Print CSV with the count, mean, deviation, median and quartiles over seeds.",
          selection_flags(
              {{"metric", "NAME,...", "only these metrics"},
               {"cube", "CUBE.h5", "write dense arrays over all axes, for xarray, instead"},
               {"compact", "",
                "with --cube: a dimension only for each axis that varies, and the histories too"}}),
          run_curves};
}

}  // namespace ddsweep
