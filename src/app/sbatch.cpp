#include "app/sbatch.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/error.hpp"
#include "ddsweep/core/process.hpp"
#include "ddsweep/core/text.hpp"

namespace ddsweep {
namespace {

// sbatch passes its environment on. What describes the allocation that we may be in would be taken
// for a description of the new job.
bool describes_this_allocation(std::string_view variable) {
  constexpr std::array kSettings{
      "SLURM_CLUSTERS=", "SLURM_CONF", "SLURM_DEBUG_FLAGS=", "SLURM_EXIT_",
      "SLURM_HINT=",     "SLURM_JWT=", "SLURM_MPI_TYPE=",    "SLURM_TIME_FORMAT="};
  constexpr std::array kPrefixes{"SLURM_", "SRUN_", "PMI_", "PMIX_", "OMPI_COMM_WORLD_"};
  const auto starts = [&](std::string_view prefix) { return variable.starts_with(prefix); };
  return std::ranges::any_of(kPrefixes, starts) && std::ranges::none_of(kSettings, starts) &&
         !starts("PMIX_MCA_");
}

std::string run_slurm(const std::vector<std::string>& words, std::string_view input = "") {
  const auto run = run_process(words, input, describes_this_allocation);
  if (!run) fail("{} is not installed here; `submit --dry-run` prints the scripts", words[0]);
  if (!run->succeeded) fail("{} failed: {}", words[0], trim(run->errors));
  return run->output;
}

}  // namespace

SbatchOptions::SbatchOptions(std::vector<std::string> words) : words_(std::move(words)) {
  // It would hide the job's id, which the merge has to wait for.
  std::erase_if(words_, [](const std::string& word) { return word == "--quiet" || word == "-Q"; });
}

std::optional<std::string> SbatchOptions::take_array() {
  std::optional<std::string> value;
  for (auto word = words_.begin(); word != words_.end();) {
    if ((*word == "--array" || *word == "-a") && word + 1 != words_.end()) {
      value = word[1];
      word = words_.erase(word, word + 2);
    } else if (word->starts_with("--array=") || word->starts_with("-a")) {
      value = word->substr(word->starts_with("-a") ? 2 : word->find('=') + 1);
      word = words_.erase(word);
    } else {
      ++word;
    }
  }
  return value;
}

bool SbatchOptions::asks_for_memory() const {
  return std::ranges::any_of(words_, [](const std::string& word) {
    return word == "--mem" || word.starts_with("--mem=") || word.starts_with("--mem-per-");
  });
}

std::string SbatchOptions::call(const char* mode, const std::string& script) const {
  std::vector<std::string> words{"sbatch", mode};
  words.insert(words.end(), words_.begin(), words_.end());
  return run_slurm(words, script);
}

void SbatchOptions::check(const std::string& script, bool thoroughly) const {
  std::ignore = call(thoroughly ? "--test-only" : "--version", script);
}

std::string SbatchOptions::submit(const std::string& script) const {
  const std::string output = call("--parsable", script);
  const std::string_view id = split(split(trim(output), '\n').back(), ';').front();
  if (!to_number(id)) fail("sbatch gave no job id, but '{}'", trim(output));
  return std::string(id);
}

Index least_node_cpus() {
  const auto run = run_process({"sinfo", "--noheader", "--exact", "--format=%c"});
  if (!run || !run->succeeded) return kUsualNodeCpus;
  std::vector<double> counts;
  for (const std::string_view line : split(run->output, '\n')) {
    if (const auto count = to_number(line)) counts.push_back(*count);
  }
  return counts.empty() ? kUsualNodeCpus : std::lround(std::ranges::min(counts));
}

bool is_queued(const std::string& id) {
  const auto run = run_process({"squeue", "--noheader", "--jobs=" + id});
  return run && !trim(run->output).empty();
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
