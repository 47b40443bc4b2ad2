"""One node's cores and memory: threads within a task, features that are built again, and shared data."""
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import (
    assert_same_results,
    children_of,
    mpirun,
    peak_bytes,
    run,
    start,
    stored,
)

GAUSSIAN = "--data.source=gaussian --data.dimension=20 --data.test_samples=300"


def test_one_task_gives_the_same_bits_on_any_threads():
    job = f"ddsweep run {GAUSSIAN} --sweep.samples=1500 --sweep.width=2000 --sweep.penalty=1e-3,1e-2,1 --sweep.radius=0,1"
    run(f"{job} --threads 1 --out one.h5")
    assert "in 1 task" in run(f"{job} --threads 16 --out many.h5").stderr
    one, many = (stored(name).drop(columns="seconds") for name in ("one.h5", "many.h5"))
    pd.testing.assert_frame_equal(one, many, check_exact=True)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_one_rank_takes_over_the_cores_of_those_that_would_be_idle():
    launch = f"mpirun -n 2 --bind-to hwthread --map-by hwthread ddsweep run {GAUSSIAN} --sweep.samples=3000 --progress"
    process = start(f"{launch} --sweep.width=1e6", stdout=subprocess.PIPE)
    assert any(float(line.split()[2]) > 0.01 for line in process.stdout)
    tasks = [int(task.name) for pid in children_of(process) for task in Path(f"/proc/{pid}/task").iterdir()]
    moved = [task for task in tasks if len(os.sched_getaffinity(task)) == 2]
    process.send_signal(signal.SIGUSR1)
    assert process.wait(60) == 75 and "cores of all" in process.stderr.read()
    assert len(moved) >= 3  # the main thread, the task's and a helper
    assert "cores of all" not in run(f"{launch} --sweep.width=100 --sweep.seed=0..7").stderr


def test_memory_past_the_threshold_follows_the_samples():
    job = f"{GAUSSIAN} --sweep.samples=3000 --sweep.width=30000 --sweep.penalty=1 --threads 2"
    assert peak_bytes(job) < 8 * 3000 * 30000 / 4


@pytest.mark.parametrize("model", ["--sweep.penalty=1e-3,1", "--model.kind=flow --sweep.time=1"])
def test_features_that_do_not_fit_are_built_again(model):
    job = f"{GAUSSIAN} --sweep.samples=1000 --sweep.width=900,1100,30000 {model} --threads 1"
    room = 250 if "penalty" in model else 400
    assert peak_bytes(f"{job} --out short.h5", {"SLURM_MEM_PER_NODE": str(room)}) < 8 * 1000 * 30000
    assert peak_bytes(f"{job} --out ample.h5") > 8 * 1000 * 30000
    assert_same_results("short.h5", "ample.h5")


@pytest.mark.parametrize("width", ["1e6", "inf"])
def test_a_stop_ends_a_long_fit_which_has_shown_its_progress(width):
    samples = 20000 if width == "inf" else 3000
    process = start(f"ddsweep run {GAUSSIAN} --sweep.samples={samples} --sweep.width={width} --threads 2 --progress",
                    stdout=subprocess.PIPE)
    assert any(float(line.split()[2]) > 0 for line in process.stdout)
    process.send_signal(signal.SIGTERM)
    assert process.wait(60) == 75
    # The fold at the end is left out if a task outlasts the grace.
    assert "stopped with 1 cell left;" in process.stderr.read()


def proportional_bytes(pids):
    total = 0
    for pid in pids:
        try:
            total += 1024 * int(re.search(r"Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1])
        except (OSError, TypeError):
            pass  # it has ended
    return total


@pytest.mark.parametrize("model", ["", "--model.kind=network --network.epochs=2"])
def test_ranks_share_large_data_and_its_hold_outs(model):
    if os.statvfs("/dev/shm").f_bavail * os.statvfs("/dev/shm").f_frsize < 400e6:
        pytest.skip("needs 400 MB in /dev/shm")
    table = np.random.default_rng(0).normal(size=(120_000, 250))
    table[:, 0] = table[:, 1] + table[:, 2] ** 2
    np.save("large.npy", table)
    job = (f"ddsweep run --data.source=large.npy --data.label=0 --data.test_fraction=0.3 {model} "
           "--sweep.samples=100 --sweep.width=20 --sweep.seed=0..5 --threads 1")
    before = set(os.listdir("/dev/shm"))
    process = start(f"{mpirun(6)}{job} --out ranks.h5")
    peak = 0
    while process.poll() is None:
        peak = max(peak, proportional_bytes(children_of(process)))
        time.sleep(0.02)
    assert process.returncode == 0 and table.nbytes < peak < 2 * table.nbytes
    assert not [name for name in set(os.listdir("/dev/shm")) - before if "osc" in name]
    run(f"{job} --out alone.h5")
    assert_same_results("ranks.h5", "alone.h5")


def test_the_plan_says_why_a_task_gets_threads_or_none():
    def advice(job):
        return run(f"ddsweep plan {GAUSSIAN} {job}", None).stdout.split("submit")[1]
    assert re.search(r"1 shard, since.*\n +1 thread each", advice("--sweep.samples=100 --sweep.width=200"))
    assert re.search(r"only 1 task\n +(16|32) threads each, since the largest task takes",
                     advice("--sweep.samples=100000 --sweep.width=200000"))
    assert "threads would do little" in advice("--model.kind=network --sweep.samples=1e6 --sweep.width=1000")
    assert re.match(r" +100 shards", advice("--sweep.samples=3000 --sweep.width=9000 --sweep.seed=1..1e5"))
