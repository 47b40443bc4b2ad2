#!/usr/bin/env python3
"""Runs seeded random jobs of one kind of linear fit, and compares every cell with a plain solution from an SVD.

A cell that differs is solved again by LAPACK's other SVD driver, on the matrix in other orders. If
those disagree with the first, float64 does not determine the cell. Otherwise it is a miss.
"""
import argparse
import itertools
import os
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy loads, since the jobs are the parallelism

import numpy as np
import reference
from files import read_arrays
from random_jobs import draw_job_of
from reference import Array, Values

# For each kind, its own axis and a value of it that is quick to dump.
KINDS = {"ridge": ("penalty", 1e6), "ridgeless": ("penalty", 1e6), "limit": ("penalty", 1e6), "logistic": ("penalty", 1e6),
         "flow": ("time", 0), "truncated": ("components", 1)}
SOLVERS = ("primal", "incremental_primal", "dual", "woodbury", "lanczos", "incremental_dual", "svd", "eigen", "newton", "qr")
AGREEMENT = 0.1  # of the promised accuracy
SHUFFLES = (1, 2, 3)


@dataclass
class Findings:
    counts: Counter[str] = field(default_factory=Counter)
    misses: list[str] = field(default_factory=list)


class Trial:
    def __init__(self, program: str, kind: str, seed: int, folder: Path) -> None:
        self.program, self.folder, self.job = program, folder, draw_job_of(kind, seed)
        self.kind = "ridge" if kind == "ridgeless" else kind
        self.axes = ("samples", "width", KINDS[kind][0], "radius", "label_noise")
        self.accuracy = reference.LOGISTIC_ACCURACY if kind == "logistic" else reference.RIDGE_ACCURACY
        np.savez(folder / "data.npz", **self.job.arrays)
        settings = {"data.source": "data.npz", **self.job.settings}
        (folder / "job.ini").write_text("".join(f"{key} = {value}\n" for key, value in settings.items()))
        self.call("run", "--threads=1", "--fresh", "--measure.solver=true")
        self.columns, _ = read_arrays(folder / "job.h5")
        self.columns.setdefault("radius", np.zeros(len(self.columns["width"])))
        self.dump = cache(self.make_dump)

    def call(self, command: str, *options: str) -> None:
        done = subprocess.run([self.program, command, "job.ini", *options], cwd=self.folder,
                              capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(f"{self.job.description}: {done.stderr}")

    def make_dump(self, samples: int, noise: float) -> dict[str, Array]:
        """The features and the anchor of a narrower cell are leading parts of the widest one's."""
        self.call("dump", "--out=cell.h5", f"--sweep.samples={samples}", f"--sweep.label_noise={noise}",
                  f"--sweep.width={self.columns['width'].max()}", "--sweep.{}={}".format(*KINDS[self.kind]),
                  *(["--sweep.radius=1"] if self.columns["radius"].any() else []))
        return read_arrays(self.folder / "cell.h5")[0]

    def expected(self, rows: Array, shuffle: int) -> list[Values]:
        """For rows that have one width and number of samples."""
        samples, width = (self.columns[axis][rows[0]] for axis in self.axes[:2])
        width = None if self.kind == "limit" else width
        cells = []
        for penalty, radius, noise in zip(*(self.columns[axis][rows] for axis in self.axes[2:])):
            dump = self.dump(samples, noise)
            norm = radius / dump.get("target_factors", np.ones(1))
            anchor = dump["anchor"][:width]
            anchor = anchor * norm / np.linalg.norm(anchor, axis=0) if radius else 0 * anchor
            cells.append(reference.RidgeCell(dump["train_targets"], anchor, penalty, self.kind))
        narrow = {**dump, **{name: dump[name][:, :width] for name in ("train_features", "test_features")}}
        features = narrow["train_features"]
        values = reference.linear_values(self.kind, narrow, cells, self.job.settings.get("model.penalty_scale") == "width", shuffle)
        if "loo_mse" in self.columns:
            for some, loss in zip(values, reference.leave_one_out(features, cells, shuffle)):
                some["loo_mse"] = loss
        return values

    def problems(self) -> Iterator[Array]:
        for samples, width in itertools.product(*(np.unique(self.columns[axis]) for axis in self.axes[:2])):
            yield np.flatnonzero((self.columns["samples"] == samples) & (self.columns["width"] == width))

    def solver(self, row: int) -> str:
        return SOLVERS[self.columns["solver"][row] - 1]

    def check(self, findings: Findings) -> None:
        for rows in self.problems():
            solve = cache(partial(self.expected, rows))
            for i, row in enumerate(rows):
                findings.counts.update(["cells", self.solver(row), f"float{self.columns['prediction_bits'][row]}"])
                for name, value in solve(0)[i].items():
                    stored = self.columns[name][row]
                    if reference.misfit(name, stored, value, self.accuracy) <= 1:
                        continue
                    if any(reference.misfit(name, solve(shuffle)[i][name], value, self.accuracy) > AGREEMENT
                           for shuffle in SHUFFLES):
                        findings.counts["undetermined"] += 1
                        continue
                    cell = ",".join(f"{axis}={self.columns[axis][row]:g}" for axis in self.axes)
                    findings.misses.append(f"{cell} by {self.solver(row)}: {name} is {stored:.10g}, "
                                           f"not {value:.10g} ({self.job.description})")


def check_job(program: str, kind: str, keep: Path | None, seed: int) -> Findings:
    findings = Findings()
    with tempfile.TemporaryDirectory() as scratch:
        folder = keep / str(seed) if keep else Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            Trial(program, kind, seed, folder).check(findings)
        except RuntimeError as failure:
            findings.misses.append(str(failure))
    return findings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kind", choices=KINDS, default="ridge", help="ridgeless is ridge with no penalty, and limit at infinite width")
    parser.add_argument("--jobs", type=int, default=100)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first job")
    parser.add_argument("--processes", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--ddsweep", default="ddsweep", help="on the PATH, or an absolute path")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave each job's files")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.jobs)
    counts: Counter[str] = Counter(jobs=len(seeds), missed_jobs=0, undetermined=0)
    with ProcessPoolExecutor(options.processes) as pool:
        for seed, findings in zip(seeds, pool.map(partial(check_job, options.ddsweep, options.kind, options.keep), seeds)):
            counts.update(findings.counts)
            if findings.misses:
                counts["missed_jobs"] += 1
                print(f"job {seed}, {len(findings.misses)} missed: {findings.misses[0]}", flush=True)
    for name in ("jobs", "cells", *(solver for solver in SOLVERS if counts[solver]), "float32", "undetermined", "missed_jobs"):
        print(f"{name:20}{counts[name]}")
    return min(counts["missed_jobs"], 1)


if __name__ == "__main__":
    raise SystemExit(main())
