#include "app/job_arguments.hpp"

#include "ddsweep/job/job_file.hpp"
#include "ddsweep/network/network_model.hpp"
#include "ddsweep/ridge/ridge_model.hpp"

namespace ddsweep {

void register_own_models() {
  register_model("ridge", make_ridge_model());
  register_model("network", make_network_model());
}

std::vector<Schema> job_schemas() { return model_schemas("ridge"); }

std::shared_ptr<const Sweep> load_sweep(const Arguments& arguments) {
  if (arguments.operands.empty() && arguments.overrides.empty()) {
    refuse(
        "give a job file, or its keys as in --data.source=mnist --sweep.samples=100 "
        "--sweep.width=10..300");
  }
  std::vector<Assignment> assignments;
  if (!arguments.operands.empty()) assignments = read_job_file(arguments.operands[0]);
  assignments.insert(assignments.end(), arguments.overrides.begin(), arguments.overrides.end());
  Job job = make_job(job_schemas(), assignments);
  // Not refused, since an override may leave a file's keys idle.
  for (const std::string& idle : idle_keys(job)) say("warning: {}", idle);
  Dataset data = load_dataset(data_settings(job));
  auto sweep = std::make_shared<Sweep>(std::move(job), std::move(data));
  if (const auto missed = sweep->missed_threshold()) say("note: {}", *missed);
  return sweep;
}

Path results_path(const Arguments& arguments) {
  const Path job = arguments.operands.empty() ? "results" : arguments.operands[0];
  Path path = arguments.text("out").value_or(job.filename().replace_extension(".h5"));
  if (!path.has_filename()) refuse("--out must name a file, not '{}'", path.string());
  return path;
}

Shard shard_of(const Arguments& arguments) {
  return parse_shard(arguments.text("shard").value_or("0/1"));
}

Plan plan_of(const Sweep& sweep, const Arguments& arguments) {
  const Contents contents(results_path(arguments));
  return make_plan(sweep, arguments.has("fresh") ? nullptr : &contents, shard_of(arguments));
}

}  // namespace ddsweep
