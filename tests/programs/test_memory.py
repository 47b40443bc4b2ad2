"""What a run takes, against what its plan says and what it is allowed."""
import gzip
import os
import re
import resource
from pathlib import Path

import numpy as np
import pytest
from support import peak_bytes, run, stored

GAUSSIAN = "ridge.ini --data.source=gaussian --data.test_samples=200 --sweep.seed=0 --threads 1 --data.dimension="
SINGULAR = "2 --model.features=fourier --sweep.penalty=0"
JOBS = {
    "tall diagnostics": "2 --model.features=fourier --sweep.samples=200000 --sweep.width=50 --measure.diagnostics=1",
    "wide svd": f"{SINGULAR} --sweep.samples=1200 --sweep.width=6000",
    "square svd": f"{SINGULAR} --sweep.samples=1800 --sweep.width=1750,1800",
    "wide diagnostics": f"{SINGULAR} --sweep.samples=1200 --sweep.width=1100,3000 --measure.diagnostics=1",
    "many cells": "3 --sweep.samples=5 --sweep.width=1..10 --sweep.penalty=1..20 --sweep.seed=0..499",
    "predictions": "3 --sweep.samples=5 --sweep.width=1..100 --sweep.seed=0..99 --measure.predictions=200",
}


def planned_bytes(job):
    number, unit = re.search(r"memory +([\d.]+) (.)B in all", run(f"ddsweep plan {job}").stdout).groups()
    return float(number) * {"M": 1e6, "G": 1e9}[unit]


@pytest.mark.parametrize("name", JOBS)
def test_the_plan_is_not_far_under(name):
    job = GAUSSIAN + JOBS[name]
    assert 0.9 <= planned_bytes(job) / peak_bytes(job) < 3


def test_the_plan_counts_the_reading_of_the_data():
    np.savetxt("large.csv", np.random.default_rng(0).normal(size=(100_000, 30)), delimiter=",")
    job = "ridge.ini --data.source=large.csv --data.label=0"
    assert planned_bytes(job) >= 0.9 * peak_bytes(job)


def test_no_part_of_a_task_needs_more_than_the_whole():
    job = f"{GAUSSIAN}2 --sweep.samples=1100000 --sweep.radius=0 --sweep.penalty=1..8".replace("threads 1", "threads 2")
    environment = {**os.environ, "SLURM_MEM_PER_NODE": "400"}
    run(f"ddsweep run {job} --sweep.width=50,64", env=environment)
    assert len(stored("ridge.h5")) == 16


@pytest.mark.parametrize("megabytes", range(200, 701, 50))
def test_under_any_limit_on_the_address_space_a_job_ends_or_is_refused(megabytes):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))
    done = run("ddsweep run ridge.ini --sweep.samples=400 --sweep.width=3000 --threads 4", None, preexec_fn=cap)
    assert done.returncode == 0 or (done.returncode == 2 and "ulimit -v" in done.stderr and megabytes < 500)


def test_threads_stay_within_what_openblas_can_serve():
    assert "OpenBLAS allows a rank only" in run("ddsweep run ridge.ini --threads 4000").stderr
    assert "4,000 threads" in run("ddsweep run network.ini --threads 4000").stderr


def test_a_gzip_file_that_expands_past_the_memory_is_refused():
    Path("large.csv.gz").write_bytes(40 * gzip.compress(b"1,2\n" * 2_500_000))
    environment = {**os.environ, "SLURM_MEM_PER_NODE": "300"}
    assert "expands to more than 158 MB" in run("ddsweep plan ridge.ini --data.source=large.csv.gz", 2,
                                                env=environment).stderr


@pytest.mark.parametrize(("count", "cause"), [(33_000_000, "limit of 64 MB"), (3_000_000, "2,000,000 fields")])
def test_an_endless_line_is_refused(count, cause):
    Path("long.csv").write_text("1," * count)
    assert cause in run("ddsweep plan ridge.ini --data.source=long.csv --data.label=0", 2).stderr
