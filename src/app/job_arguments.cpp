#include "app/job_arguments.hpp"

#include "ddsweep/job/job_file.hpp"
#include "ddsweep/network/network_model.hpp"
#include "ddsweep/ridge/ridge_model.hpp"

namespace ddsweep {

std::unique_ptr<Model> make_model(const Job& job, const Dataset& data) {
  return job.model.kind == ModelKind::kRidge ? make_ridge_model(job, data)
                                             : make_network_model(job, data);
}

std::shared_ptr<const Sweep> load_sweep(const Arguments& arguments) {
  Job job = read_job(arguments.operands[0], arguments.overrides);
  Dataset data = load_dataset(job.data);
  return std::make_shared<Sweep>(std::move(job), std::move(data), make_model);
}

Path results_path(const Arguments& arguments) {
  Path path = arguments.text("out").value_or(
      Path(arguments.operands[0]).filename().replace_extension(".h5"));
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
