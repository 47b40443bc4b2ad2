"""Against a real SLURM, in a network namespace of its own."""
import os
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

import pytest
from support import LONG, ROOT, assert_same_results, run, stored, wait_until

LOCAL_SLURM = ROOT / "tests" / "local-slurm"


@pytest.fixture(scope="module")
def slurm():
    """Runs a command on the cluster's login node."""
    if os.geteuid() != 0 or not shutil.which("slurmctld", path="/usr/sbin:/usr/bin"):
        pytest.skip("needs root and SLURM")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        run([LOCAL_SLURM, "start", folder])
        yield lambda command, status=0: run(f"{LOCAL_SLURM} exec {folder} {command}", status)
        run([LOCAL_SLURM, "stop", folder])


def wait_for_queue(slurm):
    wait_until(lambda: not slurm("squeue -h").stdout)


def logs():
    return "".join(path.read_text() for path in Path().glob("slurm-*.out"))


def job_id(submitted):
    return re.search(r"submitted job (\d+)", submitted.stdout)[1]


def assert_equals_a_local_run(job, results="network.h5"):
    run(f"ddsweep run {job} --out local.h5")
    assert_same_results(results, "local.h5")


def test_an_array_with_a_task_cancelled_and_submitted_again(slurm):
    job = f"network.ini {LONG}"
    array = job_id(slurm(f"ddsweep submit {job} --array 3"))
    wait_until(lambda: logs().count("to compute") == 3)
    slurm(f"scancel {array}_0")
    wait_for_queue(slurm)
    assert "missing  0" not in run("ddtool status network.h5").stdout and "requeueing" not in logs()
    slurm(f"env SHARDS=3 sbatch --array=0 --mem=500 {ROOT}/slurm/array.sbatch {job}")
    wait_for_queue(slurm)
    assert_equals_a_local_run(job)


def test_a_command_that_is_stopped_at_the_time_limit_goes_on_from_its_checkpoint(slurm):
    Path("code").mkdir()
    Path("code/train.sh").write_text('''[ -e "$1/saved" ] || { touch "$1/saved" started; sleep 100; }
echo "{\\"length\\": ${#2}, \\"tasks\\": ${SLURM_NTASKS:-0}}"''')
    Path("code/job.ini").write_text("[model]\nkind = external\ncommand = sh train.sh {dir} {text}\n[params]\ntext = \"a; $(b) # 'c'\"\n")
    number = job_id(slurm("ddsweep submit code/job.ini --time 10m -- --mem=300"))
    wait_until(Path("code/started").exists)
    slurm(f"scancel --batch --signal=USR1 {number}")
    wait_until(lambda: "PENDING" in slurm(f"squeue -h -o %T -j {number}").stdout)
    time.sleep(3)
    slurm(f"scontrol update jobid={number} StartTime=now")
    wait_for_queue(slurm)
    assert stored("job.h5")[["length", "tasks"]].values.tolist() == [[13, 0]]


@pytest.mark.parametrize("kind", ["array=2", "tasks=2"])
def test_a_python_function_is_submitted_from_python(slurm, kind):
    pytest.importorskip("cloudpickle")
    Path("main.py").write_text(f"""import ddsweep
assert ddsweep.submit(model={{"function": lambda width: {{"loss": 2 * width}}}}, sweep={{"width": range(1, 7)}}, {kind},
                      sbatch=["--mem=400"])""")
    slurm(f"env PYTHONPATH={ROOT}/tools/python {sys.executable} -B main.py")
    wait_for_queue(slurm)
    assert list(stored("results.h5").loss) == [2, 4, 6, 8, 10, 12]


@pytest.mark.parametrize("kind", ["--array 1", "--tasks 2"])
def test_a_job_that_gets_the_time_limit_signal_requeues_itself(slurm, kind):
    job = f"network.ini {LONG}"
    number = job_id(slurm(f"ddsweep submit {job} {kind}"))
    wait_until(Path("network.h5").exists)
    slurm(f"scancel --batch --signal=USR1 {number}")
    wait_until(lambda: "PENDING" in slurm(f"squeue -h -o %T -j {number}").stdout)
    time.sleep(3)  # SLURM rejects a start within moments of the last one's end
    slurm(f"scontrol update jobid={number} StartTime=now")
    wait_for_queue(slurm)
    assert "requeueing job" in logs() and logs().count("to compute") == 2
    assert_equals_a_local_run(job)


def test_a_job_that_makes_no_progress_is_not_requeued(slurm):
    slurm(f"sbatch --mem=500 {ROOT}/slurm/mpi.sbatch network.ini --time-limit 0s")
    wait_for_queue(slurm)
    assert "not requeueing" in logs()


@pytest.mark.parametrize("launcher", ["srun --mpi=pmix -n 3", "salloc -n 3 mpirun --oversubscribe --bind-to none"])
def test_ranks_from_slurm(slurm, launcher):
    if "pmix" in launcher and "CONDA_PREFIX" in os.environ:
        pytest.skip("needs the Open MPI that goes with the system's SLURM")
    assert "on 3 ranks with 3 threads" in slurm(f"{launcher} ddsweep run ridge.ini").stderr
    assert_equals_a_local_run("ridge.ini", "ridge.h5")


def test_a_long_task_gets_no_more_threads_than_a_node_has(slurm):
    cpus = int(slurm("sinfo -h -o %c").stdout)
    done = slurm("ddsweep submit --data.source=gaussian --sweep.samples=100000 --sweep.width=200000 --dry-run")
    threads = int(re.search(r"--cpus-per-task=(\d+)", done.stdout)[1])
    assert min(cpus, 16) / 2 < threads <= cpus and "since the largest task takes" in done.stderr


def test_plain_srun_is_refused(slurm):
    assert slurm("srun -n 2 ddsweep run ridge.ini", 2).stderr.count("srun --mpi=pmix") == 1


def test_fresh_discards_nothing_for_a_job_that_slurm_rejects(slurm):
    run("ddsweep run ridge.ini")
    assert "partition" in slurm("ddsweep submit ridge.ini --fresh -- --partition=absent", 1).stderr
    assert "missing  0" in run("ddtool status ridge.h5").stdout
    number = job_id(slurm("ddsweep submit ridge.ini --fresh --tasks 1 -- --hold"))
    said = run("ddtool status ridge.h5").stdout
    slurm(f"scancel {number}")
    assert "missing  126" in said


def test_paths_stay_text_and_the_job_file_may_change_while_queued(slurm):
    odd = "it's a \"$(touch oops)\" `touch oops` #1"
    shutil.copytree("images", odd)
    quoted = "'" + odd.replace("'", "'\\''") + "'"
    number = job_id(slurm(f"ddsweep submit ridge.ini --data.source={quoted} --out {quoted}/r.h5 -- --hold"))
    run("ddsweep run ridge.ini --out local.h5")
    Path("ridge.ini").write_text("broken")
    slurm(f"scontrol release {number},{int(number) + 1}")
    wait_for_queue(slurm)
    assert not Path("oops").exists() and "missing  0" in logs()
    assert_same_results(f"{odd}/r.h5", "local.h5")


def test_options_for_sbatch_win_and_give_one_merge(slurm):
    submitted = slurm("ddsweep submit ridge.ini -- --mem-per-cpu=300M --array=0-3%2 --quiet --hold")
    assert "an array of 4 tasks" in submitted.stdout
    number = int(job_id(submitted))
    assert slurm(f"squeue -h -o %E -j {number + 1}").stdout.split() == [f"afterany:{number}_*(unfulfilled)"]
    again = slurm("ddsweep submit ridge.ini -- --hold")
    assert f"job {number} for" in again.stderr and "still in the queue" in again.stderr
    slurm(f"scancel {number + 2} {number + 3}")
    slurm(f"scontrol release {number},{number + 1}")
    wait_for_queue(slurm)
    assert logs().count("missing  0") == 1


def test_a_job_does_not_inherit_the_allocation_that_submits_it(slurm):
    slurm("env SLURM_MEM_PER_NODE=1 SLURM_CPUS_PER_TASK=9 SLURM_STEP_NUM_TASKS=4 ddsweep submit ridge.ini --tasks 1")
    wait_for_queue(slurm)
    assert_equals_a_local_run("ridge.ini", "ridge.h5")


@pytest.mark.parametrize(("mpi", "typed", "ranks"), [("pmi2", "", "1 rank "), ("pmix", "", "1 rank "),
                                                     ("none", "srun --overlap --mpi=pmix -n 2", "2 ranks")])
def test_in_an_interactive_shell(slurm, mpi, typed, ranks):
    if typed and "CONDA_PREFIX" in os.environ:
        pytest.skip("needs the Open MPI that goes with the system's SLURM")
    Path("shell").write_text(f'[ "$SLURM_PROCID" != 0 ] || {typed} ddsweep run ridge.ini 2> said; true\n')
    slurm(f"{sys.executable} -c 'import pty, sys; pty.spawn(sys.argv[1:])' srun --mpi={mpi} -n 2 --pty sh shell")
    assert f"on {ranks}" in Path("said").read_text()
