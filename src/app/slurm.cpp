#include "app/slurm.hpp"

#include <algorithm>
#include <cmath>

#include "app/job_arguments.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/process.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/store/store.hpp"
#include "embedded/kArrayScript.hpp"
#include "embedded/kMergeScript.hpp"
#include "embedded/kMpiScript.hpp"

namespace ddsweep {
namespace {

constexpr Index kLargestArray = 1000;  // SLURM's default MaxArraySize allows no more
constexpr double kSecondsPerShard = 600;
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

std::string run_slurm(const std::vector<std::string>& words, std::string_view input = "") {
  const auto run = run_process(words, input);
  if (!run) fail("{} is not installed here; `submit --dry-run` prints the scripts", words[0]);
  if (!run->succeeded) fail("{} failed: {}", words[0], trim(run->errors));
  return run->output;
}

std::string sbatch(const char* mode, const std::string& script, std::vector<std::string> options) {
  options.insert(options.begin(), {"sbatch", mode});
  return run_slurm(options, script);
}

std::string submit_script(const std::string& script, const std::vector<std::string>& options) {
  const std::string output = sbatch("--parsable", script, options);
  return std::string(split(split(trim(output), '\n').back(), ';').front());
}

std::string megabytes(double bytes) {
  return fmt::format("{:.0f}M", std::ceil((kMemoryMargin * bytes + 100e6) / 0x1p20));
}

std::vector<std::string> time_directives(const Arguments& arguments, double expected_seconds) {
  double seconds = std::min(2 * expected_seconds + 600, kLongestRequest);
  if (const auto time = arguments.text("time")) {
    seconds = located("--time", [&] { return parse_duration(*time); });
  }
  const double minutes = std::max(std::ceil(seconds / 60), 1.0);
  std::vector<std::string> directives{fmt::format("--time={:.0f}", minutes)};
  if (minutes < 4) directives.push_back(fmt::format("--signal=B:USR1@{:.0f}", 15 * minutes));
  return directives;
}

// The job as it is now, so that editing its file does not change what waits in the queue. The data
// keys are passed as arguments, since a path may hold characters that a job file cannot.
std::vector<std::string> run_words(const Job& job, const Path& copy, const Path& out,
                                   std::string& copy_text) {
  std::vector<std::string> words{copy, "--out=" + out.string()};
  Settings settings = settings_of(job);
  std::erase_if(settings, [&](const auto& setting) {
    if (setting.first.starts_with("data.")) {
      words.push_back(fmt::format("--{}={}", setting.first, setting.second));
    }
    return setting.first.starts_with("data.");
  });
  copy_text = settings_text(settings);
  return words;
}

struct Scripts {
  std::string sweep;
  std::string merge;  // empty for an MPI job
  std::string summary;
};

Scripts make_scripts(const Arguments& arguments, const Sweep& sweep, const Plan& plan,
                     const std::vector<std::string>& words, const Path& out) {
  const Path program = std::filesystem::read_symlink("/proc/self/exe");
  const Index threads = arguments.count("threads", kMostThreads).value_or(1);
  const auto ranks = arguments.count("tasks", 1'000'000);
  Index shards = arguments.count("array", 1'000'000'000).value_or(0);
  if (ranks && shards > 0) refuse("choose either --tasks, for one MPI job, or --array");
  if (shards == 0) {
    const double wanted =
        std::ceil(forecast(sweep, plan, 1).core_seconds / kSecondsPerShard / real(threads));
    shards = std::lround(std::clamp(wanted, 1.0, 100.0));
    shards = std::min(shards, forecast(sweep, plan, shards).tasks);
  }
  shards = std::min({shards, kLargestArray, plan.cells});
  const Forecast expected = forecast(sweep, plan, ranks.value_or(shards) * threads);
  const double bytes = plan.resident_bytes + plan.row_bytes + real(threads) * expected.task_bytes;

  std::vector<std::string> directives = time_directives(arguments, expected.seconds);
  directives.push_back(fmt::format("--cpus-per-task={}", threads));
  const std::string variable = "DDSWEEP=" + shell_word(program.string());
  if (ranks) {
    directives.push_back(fmt::format("--ntasks={}", *ranks));
    directives.push_back("--mem-per-cpu=" + megabytes(bytes / real(threads)));
    return {fill_script(kMpiScript, directives, variable, words), "",
            "an MPI job of " + counted(*ranks, "rank")};
  }
  directives.push_back(fmt::format("--array=0-{}", shards - 1));
  directives.push_back("--mem=" + megabytes(bytes));
  return {
      fill_script(kArrayScript, directives, fmt::format("{} SHARDS={}", variable, shards), words),
      fill_script(kMergeScript, {"--time=30", "--mem=" + megabytes(2 * plan.row_bytes)},
                  "DDTOOL=" + shell_word(program.parent_path().string() + "/ddtool"), {out}),
      "an array of " + counted(shards, "task")};
}

}  // namespace

Exit submit_command(const Arguments& arguments) {
  const auto sweep = load_sweep(arguments);
  const Plan plan = plan_of(*sweep, arguments);
  const Path out = absolute(results_path(arguments));
  if (plan.missing == 0) {
    say("nothing to compute: {} has all {}", out.string(), counted(plan.cells, "cell"));
    return Exit::kDone;
  }
  Store store(out, arguments.has("fresh"));
  const Path copy = store.parts_folder() / (unique_name() + ".ini");
  std::string copy_text;
  const Scripts scripts =
      make_scripts(arguments, *sweep, plan, run_words(sweep->job, copy, out, copy_text), out);
  if (arguments.has("dry-run")) {
    fmt::print("{}{}{}", scripts.sweep, scripts.merge.empty() ? "" : "\n", scripts.merge);
    return Exit::kDone;
  }

  // Stored results are discarded only for a job that SLURM will take. Other jobs are not put to
  // this test, which also fails while the nodes that they could wait for are down.
  sbatch(arguments.has("fresh") ? "--test-only" : "--version", scripts.sweep, arguments.passed_on);
  store.prepare_to_write();
  write_file(copy, copy_text);
  if (arguments.has("fresh")) store.clear();
  std::string ids = submit_script(scripts.sweep, arguments.passed_on);
  fmt::print("submitted job {}: {} for {}\n", ids, scripts.summary, counted(plan.missing, "cell"));
  if (!scripts.merge.empty()) {
    std::vector<std::string> options = arguments.passed_on;
    options.push_back("--dependency=afterany:" + ids);
    const std::string merge_id = submit_script(scripts.merge, options);
    fmt::print("submitted job {}: its merge\n", merge_id);
    ids += ',' + merge_id;
  }
  fmt::print("watch with: squeue --jobs {}; ddtool status {}\n", ids, shell_word(out.string()));
  return Exit::kDone;
}

void requeue_this_job() {
  // One task of an array has the array's own id, and requeueing that would restart them all.
  const auto array = environment("SLURM_ARRAY_JOB_ID");
  const std::string id =
      array ? fmt::format("{}_{}", *array, environment("SLURM_ARRAY_TASK_ID").value_or(""))
            : environment("SLURM_JOB_ID").value_or("");
  say("requeueing job {}", id);
  run_slurm({"scontrol", "requeue", id});
}

}  // namespace ddsweep
