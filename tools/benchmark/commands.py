#!/usr/bin/env python3
"""Times every command and data format on small and large inputs, on one core, as a Markdown table.

It needs NumPy, pandas, h5py, scikit-learn and xarray, which also give the times to compare with.
Those leave out Python's start, and only read the file, where ddsweep also scales and hashes it.
"""
import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import BIN, ONE_CORE, time_process

IMPORTS = "import time, numpy as np, pandas as pd, h5py, xarray, sklearn.datasets as sk\n"
WRITE_DATA = """
x = np.random.default_rng(0).normal(size=(10**6, 20)).round(5)
y = (x[:, 0] * x[:, 1] + x[:, 2] > 0).astype(int)
table = pd.DataFrame(x).add_prefix("x").assign(y=y)
table.to_csv("rows.csv", index=False)
table[:150].iloc[:, -5:].to_csv("few.csv", index=False)
np.save("rows.npy", table.to_numpy())
np.savez_compressed("rows.npz", x=x, y=y)
with h5py.File("rows.h5", "w") as file: file["x"], file["y"] = x, y
sk.dump_svmlight_file(x, y, "rows.svm")
"""
FORMATS: dict[str, tuple[list[str], str]] = {
    "rows.csv": (["--data.label=y"], "pd.read_csv('rows.csv')"),
    "rows.npy": (["--data.label=-1"], "np.load('rows.npy')"),
    "rows.npz": ([], "dict(np.load('rows.npz'))"),
    "rows.h5": ([], "h5py.File('rows.h5')['x'][:]"),
    "rows.svm": ([], "sk.load_svmlight_file('rows.svm')"),
}
JOB = """[data]
source = few.csv
label = y
[sweep]
samples = 40
width = 2..100 by 2
penalty = 1e-8, 1e-4, 0.01, 1, 100
radius = 0, 1, 10, 1000
"""
FRAME = "xarray.open_dataset('job.h5').to_dataframe()"
READERS = {
    "status": FRAME,
    "export": f"{FRAME}.to_csv('/dev/null')",
    "curves": f"{FRAME}.groupby(['width', 'penalty', 'radius']).agg(['mean', 'std', 'median'])",
    "plot": "", "plot --out job.png": "", "claims": "", "report": "", "merge": "",
}


def time_python(statement: str) -> float:
    program = f"{IMPORTS}began = time.perf_counter()\n{statement}\nprint(time.perf_counter() - began)"
    return float(subprocess.check_output([*ONE_CORE, sys.executable, "-c", program]))


def report(programs: Path, case: str, command: str, in_python: str = "") -> None:
    program, *words = command.split()
    ours = time_process([*ONE_CORE, programs / program, *words])
    theirs = f"{time_python(in_python):.2f}" if in_python else ""
    print(f"| {case} | {ours.seconds:.2f} | {ours.megabytes:.0f} | {theirs} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=lambda text: Path(text).resolve(), default=BIN)
    programs = parser.parse_args().bin
    print("| case | seconds | MB | Python's seconds |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        time_python(WRITE_DATA)
        Path("job.ini").write_text(JOB)
        Path("read.ini").write_text("[sweep]\nsamples = 40\nwidth = 10\n")
        for name, (options, reader) in FORMATS.items():
            command = f"ddsweep plan read.ini --data.source={name} {' '.join(options)}"
            report(programs, f"read {name}", command, reader)
        report(programs, "dump of 620 MB", "ddsweep dump read.ini --data.source=gaussian --out cell.h5 "
               "--sweep.samples=3000 --sweep.width=6000")
        for cells in (1000, 1_000_000):
            job = f"job.ini --sweep.seed=1..{cells // 1000}"
            report(programs, f"{cells} cells: plan", f"ddsweep plan {job} --fresh")
            report(programs, f"{cells} cells: run", f"ddsweep run {job} --fresh")
            report(programs, f"{cells} cells: run again", f"ddsweep run {job}")
            for command, reader in READERS.items():
                report(programs, f"{cells} cells: {command}", f"ddtool {command} job.h5", reader)


if __name__ == "__main__":
    main()
