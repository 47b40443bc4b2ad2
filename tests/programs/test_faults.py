"""The ways in which other tools have lost results. Each test names one."""
import errno
import fcntl
import itertools
import os
import random
import shutil
import time
from pathlib import Path

import h5py
import pytest
from support import (
    LONG,
    assert_same_results,
    faulty,
    mpirun,
    needs,
    run,
    start,
    stored,
    table,
    wait_until,
)

EXTEND = "ddsweep run ridge.ini --threads 1"


def injected(call, fault):
    """Extends stored results with the fault at each use of a system call in turn."""
    run("ddsweep run ridge.ini --out clean.h5")
    run("ddsweep run ridge.ini --sweep.seed=0 --out start.h5")
    for count in itertools.count(1):
        shutil.rmtree("ridge.h5.parts", ignore_errors=True)
        shutil.copytree("start.h5.parts", "ridge.h5.parts")
        shutil.copy("start.h5", "ridge.h5")
        Path("faults").unlink(missing_ok=True)
        done = run(EXTEND, None, env=faulty(call, fault, at=count, log="faults"))
        if not Path("faults").exists():
            assert count > 1 and done.returncode == 0
            return
        yield done
        run(EXTEND)
        assert_same_results("ridge.h5", "clean.h5")


def committed_cells():
    cells = set()
    for path in [Path("ridge.h5"), *Path("ridge.h5.parts").glob("*.h5")]:
        with h5py.File(path) as file:
            cells |= set(zip(*(file[axis][:] for axis in ("width", "penalty", "radius", "seed"))))
    return cells


@pytest.mark.parametrize("call", ["pwrite", "fsync", "rename", "remove"])
def test_a_kill_at_any_write_loses_no_committed_row(call):
    for _ in injected(call, "kill"):
        assert len(stored("ridge.h5")) >= 42
        assert len(table("ddtool export ridge.h5")) == len(committed_cells())


@pytest.mark.parametrize("call", ["pwrite", "fsync", "rename"])
def test_a_full_disk_is_never_a_false_done(call):
    for done in injected(call, f"error {errno.ENOSPC}"):
        assert done.returncode == 1 and "No space left on device" in done.stderr
        assert len(stored("ridge.h5")) >= 42


@pytest.mark.parametrize("error", [errno.ESTALE, errno.EIO])
def test_a_failed_read_is_not_taken_for_damage(error):
    for done in injected("pread", f"error {error}"):
        assert done.returncode == 0 or (error == errno.EIO and "Input/output error" in done.stderr)
        assert not list(Path("ridge.h5.parts").glob("*.damaged"))


@pytest.mark.parametrize("job", [f"network.ini {LONG}", "ridge.ini --sweep.seed=0..999"])
def test_twenty_kills_equal_one_clean_run_and_need_no_clean_up(job):
    began = time.monotonic()
    run(f"ddsweep run {job} --out clean.h5")
    seconds, chance = time.monotonic() - began, random.Random(0)
    for _ in range(20):
        process = start(f"ddsweep run {job} --out killed.h5 --threads {chance.randint(1, 3)}")
        time.sleep(chance.uniform(0, seconds / 5))
        process.kill()
        process.wait()
        if Path("killed.h5").exists():
            assert len(table("ddtool export killed.h5")) >= len(stored("killed.h5")) > 0
    run(f"ddsweep run {job} --out killed.h5")
    assert_same_results("killed.h5", "clean.h5")


def test_an_open_notebook_neither_blocks_nor_loses_the_file():
    run("ddsweep run ridge.ini --sweep.seed=0")
    with h5py.File("ridge.h5") as notebook, open("ridge.h5") as locked:
        fcntl.flock(locked, fcntl.LOCK_SH)
        run("ddsweep run ridge.ini")
        assert len(notebook["test_mse"][:]) == 42
    assert len(stored("ridge.h5")) == 126


@needs("strace")
@pytest.mark.parametrize("error", [37, 38, 524])
def test_locks_are_not_needed(error):
    for seeds in ("0", "0..2"):
        run(f"strace -f -o trace -e trace=flock -e inject=flock:error={error} "
            f"ddsweep run ridge.ini --sweep.seed={seeds}")
    assert len(stored("ridge.h5")) == 126


@pytest.mark.parametrize("victims", ["part", "file", "both"])
@pytest.mark.parametrize("damage", ["truncate", "flip"])
def test_damage_is_noticed_set_aside_and_recomputed(victims, damage):
    run("ddsweep run ridge.ini --out clean.h5")
    run("ddsweep run ridge.ini")
    with h5py.File("ridge.h5") as file:
        offset = file["test_mse"].id.get_offset() + 6
    paths = {"part": list(Path("ridge.h5.parts").glob("*.h5")), "file": [Path("ridge.h5")]}
    paths["both"] = paths["part"] + paths["file"]
    for path in paths[victims]:
        raw = bytearray(path.read_bytes())
        raw[offset] ^= 1
        path.write_bytes(raw[:offset] if damage == "truncate" else raw)
    assert "is damaged" in run("ddsweep run ridge.ini").stderr
    assert len(list(Path("ridge.h5.parts").glob("*.damaged"))) == len(paths[victims])
    assert_same_results("ridge.h5", "clean.h5")


def test_simultaneous_and_duplicate_shards_and_a_merge_give_each_cell_once():
    job = "ddsweep run ridge.ini --sweep.seed=0..299"
    run(f"{job} --out clean.h5")
    shards = [start(f"{job} --shard {index}/4") for index in (0, 1, 2, 3, 1, 2)]
    wait_until(Path("ridge.h5").exists)
    while any(shard.poll() is None for shard in shards):
        run("ddtool merge ridge.h5")
    assert [shard.returncode for shard in shards] == [0] * 6
    assert_same_results("ridge.h5", "clean.h5")


@pytest.mark.parametrize("variables", [{}, {"PMIX_RANK": "0"}])
def test_unconnected_processes_are_refused_before_any_write(variables):
    environment = {**os.environ, "SLURM_STEP_NUM_TASKS": "2", "SLURM_PROCID": "0", **variables}
    assert "srun --mpi=pmix" in run("ddsweep run ridge.ini", 2, env=environment).stderr
    assert not list(Path().glob("ridge.h5*"))
    run("ddsweep run ridge.ini", env={**os.environ, "SLURM_NTASKS": "2"})


@pytest.mark.parametrize("ranks", [1, 5])
def test_a_failing_cell_is_recorded_and_the_rest_finish(ranks):
    job = f"{mpirun(ranks)}ddsweep run ridge.ini --sweep.width=60 --sweep.radius=0,1e300 --sweep.seed=0"
    assert "3 cells failed" in run(job, 1).stderr
    assert list(stored("ridge.h5").status) == [0, 1] * 3
    assert "3 cells failed: the loss or the weight norm overflows" in run("ddtool status ridge.h5").stdout
    assert "3 missing cells to compute" in run(job, 1).stderr


OPENMP_BLAS = next(Path("/usr/lib").glob("*/openblas-openmp"), None)


@pytest.mark.parametrize("variables", [{}, {"OMP_NUM_THREADS": "8", "LD_LIBRARY_PATH": str(OPENMP_BLAS)}])
def test_threads_fit_the_allocation(variables):
    if variables and not OPENMP_BLAS:
        pytest.skip("needs OpenBLAS's OpenMP build")
    environment = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name} | variables
    for cpus in ({min(os.sched_getaffinity(0))}, os.sched_getaffinity(0)):
        process = start("ddsweep run ridge.ini --fresh --sweep.seed=0..9999 --sweep.samples=400 "
                        "--sweep.width=2000", env=environment,
                        preexec_fn=lambda cpus=cpus: os.sched_setaffinity(0, cpus))
        assert "data:" in process.stderr.readline()
        time.sleep(1)
        threads = len(os.listdir(f"/proc/{process.pid}/task"))
        assert os.sched_getaffinity(process.pid) == cpus
        process.kill()
        process.wait()
        # Each core has a thread for tasks, and one that helps other tasks while that is idle.
        assert 2 <= threads <= 2 * len(cpus) + 4  # the others wait, or write


@needs("qemu-x86_64")
@pytest.mark.skipif(os.uname().machine != "x86_64", reason="needs x86-64")
def test_the_default_build_runs_without_avx():
    # An old CPU's own environment would not name the kernels of a newer one.
    environment = {name: value for name, value in os.environ.items() if "OPENBLAS" not in name}
    old_cpu = f"qemu-x86_64 -cpu Nehalem {shutil.which('ddsweep')}"
    run(f"{old_cpu} run ridge.ini", env=environment)
    run(f"{old_cpu} run network.ini", env=environment)
    run("ddsweep run ridge.ini --out here.h5")
    assert_same_results("ridge.h5", "here.h5")


@pytest.mark.parametrize("job", ["ridge", "network"])
def test_results_do_not_depend_on_ranks_threads_or_shards(job):
    run(f"ddsweep run {job}.ini --threads 1")
    for ranks, threads in ((1, 7), (2, 1), (5, 2)):
        run(f"{mpirun(ranks)}ddsweep run {job}.ini --threads {threads} --fresh --out other.h5")
        assert_same_results("other.h5", f"{job}.h5")
    for index in range(7):
        run(f"ddsweep run {job}.ini --shard {index}/7 --out shards.h5")
    assert_same_results("shards.h5", f"{job}.h5")


def test_any_grid_fits_legal_array_indices():
    script = run("ddsweep submit ridge.ini --sweep.seed=0..4999 --array 5000 --dry-run").stdout
    assert "#SBATCH --array=0-999\n" in script and "SHARDS=1000\n" in script


def test_a_changed_setting_is_refused_with_the_difference():
    run("ddsweep run network.ini")
    run("ddsweep run network.ini --network.step=0.02 --out other.h5")
    assert "network.step: 0.01 in network.h5, but 0.02 in the job" in run(
        "ddsweep run network.ini --network.step=0.02", 2).stderr
    assert "network.step: 0.01 in network.h5, but 0.02 in other.h5" in run(
        "ddtool merge network.h5 other.h5 --out both.h5", 2).stderr
    assert not list(Path().glob("both.h5*"))
