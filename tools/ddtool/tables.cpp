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
  const Frame frame = make_frame(read_union(arguments.operands), selection_of(arguments));
  std::vector<std::size_t> metrics;
  for (const std::string& list : arguments.texts("metric")) {
    for (const std::string_view name : split(list, ',')) {
      if (std::ranges::count(metrics, frame.metric(name)) == 0) {
        metrics.push_back(frame.metric(name));
      }
    }
  }
  for (std::size_t i = kTrainMse; i < frame.metrics.size() && !arguments.has("metric"); ++i) {
    metrics.push_back(i);
  }
  if (cube) {
    write_array_file(*cube, "cube", make_cube(frame, metrics));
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
            print_records(stdout,
                          make_frame(read_union(arguments.operands), selection_of(arguments)));
            return Exit::kDone;
          }};
}

Command curves_command() {
  return {"curves", "FILE.h5...",
          "Print CSV with the count, mean, deviation, median and quartiles over seeds.",
          selection_flags(
              {{"metric", "NAME,...", "only these metrics"},
               {"cube", "CUBE.h5", "write dense arrays over all axes, for xarray, instead"}}),
          run_curves};
}

}  // namespace ddsweep
