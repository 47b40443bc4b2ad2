#include "app/submit.hpp"

#include <algorithm>
#include <cmath>

#include "app/job_arguments.hpp"
#include "app/sbatch.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/engine/forecast.hpp"
#include "ddsweep/engine/other_runs.hpp"
#include "ddsweep/store/store.hpp"
#include "embedded/kArrayScript.hpp"
#include "embedded/kMergeScript.hpp"
#include "embedded/kMpiScript.hpp"

namespace ddsweep {
namespace {

constexpr Index kLargestArray = 1000;  // SLURM's default MaxArraySize allows no more

constexpr double kLongestRequest = 4 * 3600;  // within most partitions; a job then requeues itself
constexpr double kMemoryMargin = 1.3;

std::string shell_word(std::string_view text) {
  return '\'' + replace_all(text, "'", "'\\''") + '\'';
}

// Users' text goes only into quoted shell words, never into #SBATCH lines.
std::string fill_script(std::string_view script, const std::vector<std::string>& directives,
                        const std::string& variables, const std::vector<std::string>& words) {
  const std::size_t body = script.find("\n\n") + 1;
  std::string text(script.substr(0, body));
  for (const std::string& directive : directives) text += fmt::format("#SBATCH {}\n", directive);
  text += fmt::format("\n{}\nset --", variables);
  for (const std::string& word : words) text += ' ' + shell_word(word);
  return text + '\n' + std::string(script.substr(body));
}

std::string megabytes(double bytes) {
  return fmt::format("{:.0f}M", std::ceil((kMemoryMargin * bytes + 100e6) / 0x1p20));
}

std::vector<std::string> time_directives(const Arguments& arguments,
                                         std::optional<double> expected) {
  double seconds = std::min(2 * expected.value_or(kLongestRequest) + 600, kLongestRequest);
  if (const auto time = arguments.text("time")) {
    seconds = located("--time", [&] { return parse_duration(*time); });
  }
  const double minutes = std::max(std::ceil(seconds / 60), 1.0);
  std::vector<std::string> directives{fmt::format("--time={:.0f}", minutes)};
  if (minutes < 4) directives.push_back(fmt::format("--signal=B:USR1@{:.0f}", 15 * minutes));
  return directives;
}

// A submitted job is copied, so that editing its file does not change what waits in the queue.
// Paths and other text are passed as arguments, since they may hold characters that a job file
// cannot.
struct JobCopy {
  JobCopy(const Job& job, const Arguments& arguments, const Path& out)
      : path(parts_folder_of(follow_links(out)) / (unique_name() + ".ini")) {
    // A dry run writes nothing, so its script names the job's own file.
    const bool is_copied = !arguments.has("dry-run");
    if (is_copied || !arguments.operands.empty()) {
      words.push_back(is_copied ? path : std::filesystem::absolute(arguments.operands[0]));
    }
    words.push_back("--out=" + out.string());
    if (const auto gpus = gpus_of(arguments, job)) words.push_back(fmt::format("--gpus={}", *gpus));
    for (const Assignment& given : arguments.overrides) {
      if (!is_copied) words.push_back(fmt::format("--{}={}", given.key, given.value));
    }
    Settings settings;
    for (const auto& [key, value] : settings_of(job)) {
      const Parameter& parameter = *job.schema->find(Name(key));
      if (key.starts_with("data.") || parameter.type >= Parameter::Type::kText ||
          (parameter.is_open() && !parameter.is_number())) {
        words.push_back(fmt::format("--{}={}", key, value));
      } else {
        settings[key] = value;
      }
    }
    text = settings_text(settings);
  }

  Path path;
  std::string text;
  std::vector<std::string> words;  // for `ddsweep run`
};

// `indices` is sbatch's --array, such as 0-19%5 or 1,3,7, if the user gave one.
Index count_shards(const Arguments& arguments, const std::optional<std::string>& indices,
                   const Forecaster& forecaster, const Plan& plan, Index threads) {
  std::optional<Index> shards = arguments.count("array", 1'000'000'000);
  if (indices) {
    double last = 0;
    for (const std::string_view range : split(split(*indices, '%').front(), ',')) {
      last = std::max(last, to_number(split(split(range, ':').front(), '-').back()).value_or(0));
    }
    if (last >= real(shards.value_or(1'000'000))) {
      refuse("sbatch's --array={} reaches past the last shard, which is {}", *indices,
             shards.value_or(1'000'000) - 1);
    }
    return shards.value_or(std::lround(last) + 1);
  }
  if (!shards) {
    const auto [count, reason] = forecaster.processes(threads);
    say("{}, since {}", counted(count, "shard"), reason);
    shards = count;
  }
  return std::min({*shards, kLargestArray, plan.cells});
}

Index count_cpus(const Arguments& arguments, const Forecaster& forecaster,
                 std::optional<Index> gpus) {
  if (const auto given = arguments.count("threads", kMostThreads)) return *given;
  if (gpus) return arguments.has("tasks") ? 1 : *gpus;
  const auto [count, reason] = forecaster.threads(least_node_cpus);
  say("{} for each process, since {}", counted(count, "thread"), reason);
  return count;
}

struct Scripts {
  std::string sweep;
  std::string merge;  // empty for an MPI job
  std::string summary;
};

Scripts make_scripts(const Arguments& arguments, const Sweep& sweep, const Plan& plan,
                     const std::vector<std::string>& words, const Path& out) {
  SbatchOptions options(arguments.passed_on);
  const auto indices = options.take_array();
  const Path program = std::filesystem::read_symlink("/proc/self/exe");
  const auto gpus = gpus_of(arguments, sweep.job);
  const Forecaster forecaster(sweep, plan);
  const Index cpus = count_cpus(arguments, forecaster, gpus);
  const Index threads = gpus && !arguments.has("tasks") ? *gpus : cpus;
  const auto ranks = arguments.count("tasks", 1'000'000);
  if (ranks && (indices || arguments.has("array"))) {
    refuse("choose either --tasks, for one MPI job, or --array");
  }
  const Index processes =
      ranks ? *ranks : count_shards(arguments, indices, forecaster, plan, threads);
  const Forecast expected = forecaster.on(Allocation{processes, threads});
  const Demand& demand = plan.demand;
  // Threads that were chosen for the largest task's sake need memory for only one task.
  const Index at_once =
      arguments.has("threads") ? std::min(threads, ceil_div(expected.tasks, processes)) : 1;
  const double bytes = std::max(demand.rank_bytes + demand.master_bytes +
                                    real(std::max<Index>(at_once, 1)) * demand.task_bytes,
                                sweep.reading_bytes);
  const auto with_memory = [&](std::vector<std::string> directives, const char* option,
                               double size) {
    // Only its user knows what another program needs, and the site's default is the better guess.
    if (!options.asks_for_memory() && !sweep.job.schema->is_open) {
      directives.push_back(option + megabytes(size));
    }
    return directives;
  };

  std::vector<std::string> directives = time_directives(
      arguments, forecaster.has_times() ? std::optional(expected.seconds) : std::nullopt);
  directives.push_back(fmt::format("--cpus-per-task={}", cpus));
  if (gpus) directives.push_back(fmt::format("--gres=gpu:{}", *gpus));
  const std::string variable = "DDSWEEP=" + shell_word(program.string());
  if (ranks) {
    directives.push_back(fmt::format("--ntasks={}", *ranks));
    return {
        fill_script(kMpiScript, with_memory(directives, "--mem-per-cpu=", bytes / real(threads)),
                    variable, words),
        "", "an MPI job of " + counted(*ranks, "rank")};
  }
  directives.push_back(fmt::format("--array=0-{}", processes - 1));
  return {fill_script(kArrayScript, with_memory(directives, "--mem=", bytes),
                      fmt::format("{} SHARDS={}", variable, processes), words),
          fill_script(kMergeScript, with_memory({"--time=30"}, "--mem=", 2 * demand.master_bytes),
                      "DDTOOL=" + shell_word(program.parent_path().string() + "/ddtool"), {out}),
          "an array of " + counted(processes, "task")};
}

// Each submitted job leaves an empty file that is named by its id.
void warn_of_queued_jobs(const Path& parts_folder, const Path& out) {
  for (const Path& path : files_in(parts_folder, ".submitted")) {
    const std::string id = path.stem();
    if (is_queued(id)) {
      say("warning: job {0} for {1} is still in the queue; unless it is for other cells, `scancel "
          "{0}`",
          id, out.string());
    } else {
      std::filesystem::remove(path);
    }
  }
}

}  // namespace

Exit submit_command(const Arguments& arguments) {
  const Path out = absolute(results_path(arguments));
  const bool fresh = arguments.has("fresh");
  Contents contents(out);
  const auto sweep = load_sweep(arguments, &contents);
  const Plan plan = make_plan(*sweep, fresh ? nullptr : &contents, {});
  if (plan.missing == 0) {
    say("nothing to compute: {} has all {}", out.string(), counted(plan.cells, "cell"));
    return Exit::kDone;
  }
  const JobCopy copy(sweep->job, arguments, out);
  const Scripts scripts = make_scripts(arguments, *sweep, plan, copy.words, out);
  if (arguments.has("dry-run")) {
    fmt::print("{}{}{}", scripts.sweep, scripts.merge.empty() ? "" : "\n", scripts.merge);
    return Exit::kDone;
  }

  // Stored results are discarded only for a job that SLURM will take. Other jobs are not put to
  // this test, which also fails while the nodes that they could wait for are down.
  SbatchOptions options(arguments.passed_on);
  options.check(scripts.sweep, fresh);
  Store store(std::move(contents));
  warn_of_queued_jobs(store.parts_folder(), out);
  warn_of_other_runs(out, {});
  write_file(copy.path, copy.text);
  if (fresh) store.start_over(part_of(plan.header, sweep->columns, {}));
  std::string ids = options.submit(scripts.sweep);
  fmt::print("submitted job {}: {} for {}\n", ids, scripts.summary, counted(plan.missing, "cell"));
  write_file(store.parts_folder() / (ids + ".submitted"), "");
  if (!scripts.merge.empty()) {
    options.take_array();
    options.add("--dependency=afterany:" + ids);
    const std::string merge_id = options.submit(scripts.merge);
    fmt::print("submitted job {}: its merge\n", merge_id);
    ids += ',' + merge_id;
  }
  fmt::print("watch with: squeue --jobs {}; ddtool status {}\n", ids, shell_word(out.string()));
  return Exit::kDone;
}

}  // namespace ddsweep
