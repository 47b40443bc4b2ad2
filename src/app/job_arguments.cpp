#include "app/job_arguments.hpp"

#include "ddsweep/core/parallel.hpp"
#include "ddsweep/engine/run.hpp"
#include "ddsweep/external/external_model.hpp"
#include "ddsweep/job/job_file.hpp"
#include "ddsweep/logistic/logistic_model.hpp"
#include "ddsweep/network/network_model.hpp"
#include "ddsweep/ridge/ridge_model.hpp"
#include "ddsweep/spectral/spectral_model.hpp"

namespace ddsweep {

void register_own_models() {
  register_model("ridge", make_ridge_model());
  register_model("flow", make_flow_model());
  register_model("truncated", make_truncated_model());
  register_model("logistic", make_logistic_model());
  register_model("network", make_network_model());
  register_model("external", make_external_model());
}

std::vector<Schema> job_schemas() { return model_schemas("ridge"); }

std::shared_ptr<const Sweep> load_sweep(const Arguments& arguments, const Contents* stored,
                                        std::optional<Index> threads) {
  if (arguments.operands.empty() && arguments.overrides.empty()) {
    refuse(
        "give a job file, or its keys as in --data.source=mnist --sweep.samples=100 "
        "--sweep.width=10..300");
  }
  std::vector<Assignment> in_file;
  if (!arguments.operands.empty()) in_file = read_job_file(arguments.operands[0]);
  std::vector<Assignment> assignments = in_file;
  assignments.insert(assignments.end(), arguments.overrides.begin(), arguments.overrides.end());
  Job job = make_job(job_schemas(), assignments);
  refuse_idle_keys(job, in_file, arguments.overrides);
  // The rest are not refused, since an override may leave a file's keys idle.
  for (const std::string& idle : idle_keys(job)) say("warning: {}", idle);
  Dataset data;
  Team(job.schema->is_open ? 1 : threads.value_or(own_threads())).run([&] {
    data = model_of(job).load(job);
  });
  // A version vouches for the stored results, unless they have another. Its cells' folders go by
  // their checksum too.
  if (job[kVersion].is_used() && stored != nullptr && !arguments.has("fresh") &&
      !stored->results().columns.empty()) {
    const Header& header = stored->results().header;
    if (!header.job[kVersion].is_used() || header.job[kVersion] == job[kVersion]) {
      data.checksum = header.data_checksum;
    }
  }
  auto sweep = std::make_shared<Sweep>(std::move(job), std::move(data));
  if (const auto missed = stored == nullptr ? std::nullopt : sweep->missed_threshold()) {
    say("note: {}", *missed);
  }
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

std::optional<Index> gpus_of(const Arguments& arguments, const Job& job) {
  constexpr Index kMostGpus = 1024;
  if (arguments.has("gpus") && !job.schema->is_open) {
    refuse("the {} model runs on CPUs; --gpus is for model.kind = external", job.schema->kind);
  }
  return arguments.count("gpus", kMostGpus);
}

}  // namespace ddsweep
