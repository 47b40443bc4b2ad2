#include "ddsweep/app/app.hpp"

#include <cstdlib>

#include <fmt/ranges.h>
#include <malloc.h>

#include "app/blas.hpp"
#include "app/job_arguments.hpp"
#include "app/one_cell.hpp"
#include "app/progress_bar.hpp"
#include "app/sbatch.hpp"
#include "app/signals.hpp"
#include "app/submit.hpp"
#include "ddsweep/core/environment.hpp"
#include "ddsweep/core/memory.hpp"
#include "ddsweep/core/text.hpp"
#include "ddsweep/core/threads.hpp"
#include "ddsweep/engine/forecast.hpp"
#include "ddsweep/engine/run.hpp"
#include "ddsweep/hdf5/file.hpp"

namespace ddsweep {
namespace {

std::string library_versions() {
  return fmt::format("{}, HDF5 {}, {}, compiler {}", blas_version(), hdf5::library_version(),
                     World::library_version(), __VERSION__);
}

Exit conclude(const Summary& summary, const RunOptions& options, double seconds) {
  constexpr std::size_t kReasonsShown = 5;
  std::size_t shown = 0;
  for (const auto& [reason, count] : summary.failures) {
    if (shown++ < kReasonsShown) say("{} failed: {}", counted(count, "cell"), reason);
  }
  if (shown > kReasonsShown) say("and more; `ddtool status` lists the failures");
  if (const Path cells = cells_folder_of(options.out); shown > 0 && exists(cells)) {
    say("the cells' output is in {}", cells.string());
  }
  for (const auto& [reason, count] : summary.caveats) {
    say("warning: in {}, {}", counted(count, "cell"), reason);
  }

  const std::string name = options.out.string();
  if (summary.computed < summary.missing || !summary.folded) {
    say("stopped with {} left{}; the same command{} goes on from here",
        counted(summary.missing - summary.computed, "cell"),
        summary.folded ? "" : fmt::format(", and the latest rows only in {}.parts", name),
        options.fresh ? ", without --fresh," : "");
    return Exit::kStopped;
  }
  if (summary.missing == 0) {
    say("nothing to compute: {} has all {}", name, counted(summary.cells, "cell"));
  } else {
    say("wrote {} to {} in {}", counted(summary.computed, "cell"), name, duration_text(seconds));
  }
  return summary.failures.empty() ? Exit::kDone : Exit::kFailure;
}

Exit run_command(World& world, const Arguments& arguments, double began) {
  RunOptions options;
  options.out = results_path(arguments);
  options.threads = arguments.count("threads", kMostThreads);
  options.shard = shard_of(arguments);
  options.fresh = arguments.has("fresh");
  options.libraries = library_versions();
  double deadline = std::numeric_limits<double>::infinity();
  if (const auto limit = arguments.text("time-limit")) {
    deadline = began + located("--time-limit", [&] { return parse_duration(*limit); });
  }
  options.stop = [=] {
    return stop_signalled() || ProgressFeed::is_unread() || steady_seconds() >= deadline;
  };
  if (options.fresh && options.shard.count > 1) {
    refuse(
        "--fresh with --shard would discard the other shards' results; remove {0} and {0}.parts "
        "before starting them",
        options.out.string());
  }
  if (arguments.has("requeue")) {
    if (!environment("SLURM_JOB_ID")) refuse("--requeue works only inside a SLURM job");
    if (options.fresh) refuse("--fresh with --requeue would start over each time");
  }
  options.on_progress = [bar = ProgressBar()](const Progress& now) mutable { bar.show(now); };
  if (arguments.has("progress")) {
    options.on_progress = [feed = ProgressFeed()](const Progress& now) mutable { feed.show(now); };
  }
  Contents contents(options.out);
  const auto sweep = load_sweep(arguments, &contents, options.threads);
  options.gpus = gpus_of(arguments, sweep->job);
  const Summary summary = run_sweep(world, sweep, std::move(contents), options);
  const Exit status = conclude(summary, options, steady_seconds() - began);
  if (status == Exit::kStopped && arguments.has("requeue") && !cancel_signalled()) {
    summary.advanced
        ? requeue_this_job()
        : say("not requeueing, because this run made no progress; give the job more time");
  }
  return status;
}

Exit plan_command(const Arguments& arguments) {
  const Contents contents(results_path(arguments));
  const auto sweep = load_sweep(arguments, &contents);
  const bool is_open = sweep->job.schema->is_open;
  Plan plan = make_plan(*sweep, arguments.has("fresh") ? nullptr : &contents, shard_of(arguments));
  const Forecaster forecaster(*sweep, plan);
  const auto threads = arguments.count("threads", 1'000'000);
  const Forecast expected =
      forecaster.on(threads ? std::optional(Allocation{1, *threads}) : std::nullopt);
  if (!is_open) fmt::print("data     {}\n", describe(sweep->data.first()));
  fmt::print("cells    {}\n", plan.cells);
  fmt::print("done     {} in {}\n", plan.cells - plan.missing, results_path(arguments).string());
  fmt::print("to do    {}\n", plan.missing);
  fmt::print("tasks    {}\n", expected.tasks);
  if (forecaster.has_times() || plan.tasks.empty()) {
    fmt::print("time     {} {} on {}; {} of work\n",
               forecaster.early_share() == 1 ? "at most" : "about", duration_text(expected.seconds),
               counted(expected.threads, "thread"), duration_text(forecaster.core_seconds()));
    if (const double share = forecaster.early_share().value_or(1); share < 1) {
      fmt::print("         if cells end as early as a few trial ones did; at most {}\n",
                 duration_text(expected.seconds / share));
    }
  } else {
    fmt::print("time     unknown until some cells are done\n");
  }
  if (!is_open) {
    fmt::print("memory   {} in all; {} for the largest task\n", bytes_text(expected.bytes),
               bytes_text(expected.task_bytes));
  }
  if (!plan.tasks.empty()) {
    const auto each = forecaster.threads([] { return kUsualNodeCpus; });
    const auto shards = forecaster.processes(each.count);
    fmt::print("submit   {}, since {}\n", counted(shards.count, "shard"), shards.reason);
    fmt::print("         {} each, since {}\n", counted(each.count, "thread"), each.reason);
  }
  std::fflush(stdout);
  fit_in_memory(plan);
  return Exit::kDone;
}

Program describe_program(const std::function<Exit(const Arguments&)>& run) {
  const Flag out{
      "out", "FILE.h5",
      "the results; by default JOB.h5 in the working directory, or results.h5 with no job file"};
  const Flag shard{"shard", "I/N", "only part I of N, counting from 0; all parts share one --out"};
  const Flag cell{"cell", "width=53,seed=0", "a value for each axis that has several"};
  const Flag fresh{"fresh", "", "discard the stored results and start over"};
  return {
      "ddsweep",
      "sweeps for double descent research; ddtool reads the results",
      {{"run",
        "[JOB.ini]",
        "Compute the cells that the results lack: alone, under mpirun or under srun.",
        {out,
         {"threads", "N", "compute threads for each rank; by default, its share of the cores"},
         shard,
         {"time-limit", "2h", "then save the work and exit with 75; also 90s, 20m or 1d"},
         {"requeue", "",
          "in SLURM: after SIGUSR1 or the time limit, requeue the job if it made progress"},
         {"gpus", "N", "give each running cell of an external model one of N devices on its node"},
         {"progress", "",
          "for other programs: print the cells done, those to do and the share of the work"},
         fresh},
        run,
        true},
       {"plan",
        "[JOB.ini]",
        "Show the cells, those already done, and the tasks, time and memory to come.",
        {out,
         {"threads", "N", "plan for one process with this many threads"},
         shard,
         {"fresh", "", "plan as if nothing were stored"}},
        plan_command,
        true},
       {"submit",
        "[JOB.ini]",
        "Submit the job to SLURM, with time and memory from its plan. Options after -- go to "
        "sbatch.",
        {out,
         {"array", "N",
          "an array of N shards, at most 1000, and a merge job; by default, as many as the "
          "work is worth"},
         {"tasks", "N", "one MPI job of N ranks instead"},
         {"threads", "N",
          "CPUs for each shard or rank; by default, as many as the largest task is worth"},
         {"time", "2h", "the time to ask for; a job that needs more requeues itself"},
         {"gpus", "N", "GPUs for each shard, or for each node of an MPI job"},
         {"dry-run", "", "print the scripts and submit nothing"},
         fresh},
        submit_command,
        true,
        true},
       {"dump",
        "[JOB.ini|RESULTS.h5]",
        "Write one cell's inputs and weights, to check or study it elsewhere.",
        {cell,
         {"weights", "", "only the trained weights"},
         {"out", "CELL.h5", "the file to write"}},
        dump_command,
        true},
       {"predict",
        "RESULTS.h5",
        "Fit one cell again, and apply it to new inputs, which are encoded and scaled as its own "
        "were.",
        {cell,
         {"inputs", "FILE", "the new examples, as a table or an array"},
         {"out", "FILE", "a .csv or .h5 file, instead of CSV on the standard output"}},
        predict_command,
        true}},
      library_versions() + '\n',
      job_schemas()};
}

// Only the master reads the command line and the files, so only it can find fault with them.
Exit run_on_all_ranks(std::span<const std::string> words) {
  const double began = steady_seconds();
  catch_stop_signals();
  std::optional<World> world;
  try {
    world.emplace();
  } catch (const InputError& error) {
    if (is_first_process()) say("ddsweep: {}", error.what());
    return Exit::kBadInput;
  }
  if (world->rank() == 0) {
    const auto run = [&](const Arguments& arguments) {
      return run_command(*world, arguments, began);
    };
    const Exit status = run_program(describe_program(run), words);
    if (const std::vector<Index> silent = world->dismiss(); !silent.empty()) {
      say("ending all ranks, because of no answer from rank {}", fmt::join(silent, ", "));
      World::abort(status);
    }
    return status;
  }
  const auto serve = [&] {
    serve_master(*world, stop_signalled);
    return Exit::kDone;
  };
  if (report_errors(fmt::format("ddsweep rank {}", world->rank()), serve) != Exit::kDone) {
    World::abort(Exit::kFailure);
  }
  return Exit::kDone;
}

}  // namespace

int run_ddsweep(int argc, char** argv) {
  on_message(print_over_bar);
  register_own_models();
  make_blas_single_threaded();
  // Each thread's own heap would reserve 64 MB of what `ulimit -v` allows.
  if (!std::isinf(available_address_space())) mallopt(M_ARENA_MAX, 1);
  const std::vector<std::string> words(argv + 1, argv + argc);
  Exit status = Exit::kDone;
  if (!words.empty() && words[0] == "run") {
    status = run_on_all_ranks(words);
  } else if (!environment("OMPI_COMM_WORLD_RANK") || is_first_process()) {
    status = run_program(describe_program(nullptr), words);
  }
  if (threads_left_running()) std::_Exit(static_cast<int>(status));
  return static_cast<int>(status);
}

}  // namespace ddsweep
