#!/usr/bin/env python3
"""Times what ddsweep adds to cells that do nothing, beside GNU parallel and Hydra, and what Python adds to a sweep.

It needs the package ddsweep, hydra-core and GNU parallel.
"""
import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import ddsweep
import numpy as np
from ddsweep._programs import locate

RESULT = """'{"loss": 1}'"""
FUNCTION = "def fit(seed):\n    return {'loss': 1}\n"
HYDRA = "import hydra\n\n@hydra.main(version_base=None)\ndef fit(config):\n    return {'loss': 1}\n\nfit()\n"


def seconds(work: Callable[[], object], repeats: int) -> float:
    """The median, with each run in an empty folder."""
    times = []
    for _ in range(repeats):
        folder = tempfile.mkdtemp(dir=".")
        os.chdir(folder)
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
        os.chdir("..")
        shutil.rmtree(folder)
    return statistics.median(times)


def program(*words: str) -> Callable[[], object]:
    return lambda: subprocess.run(words, check=True, capture_output=True)


def compare(name: str, ours: float, peer_name: str, peer: float) -> None:
    print(f"{name:28} {ours:7.3f} s   {peer_name:14} {peer:7.3f} s   {peer / ours:6.1f}x", flush=True)


def time_empty_cells(cells: int, threads: int) -> None:
    sweep = [locate("ddsweep"), "run", "--model.kind=external", f"--sweep.seed=1..{cells}", f"--threads={threads}"]
    compare(f"command, {threads} at once", seconds(program(*sweep, f"--model.command=echo {RESULT} "), 3), "GNU parallel",
            seconds(program("parallel", "--will-cite", "--joblog", "log", f"-j{threads}", "-N0", f"echo {RESULT}", ":::",
                            *map(str, range(cells))), 3))
    if threads > 1:
        return  # Hydra's own launcher runs one job at a time
    Path("cell.py").write_text(FUNCTION)
    Path("app.py").write_text(HYDRA)
    compare("function, 1 at once", seconds(program(*sweep, "--model.function=../cell.py:fit", f"--model.python={sys.executable}"), 3),
            "Hydra", seconds(program(sys.executable, "../app.py", "--multirun", f"+seed=range({cells})"), 1))


def time_python(rows: int, columns: int, widths: str) -> None:
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(rows, columns)), rng.normal(size=rows)
    sweep = {"samples": "300", "width": widths, "seed": "0..4"}

    def from_shell() -> None:
        np.save("x.npy", x)
        np.save("y.npy", y)
        program(locate("ddsweep"), "run", "--data.source=.", *(f"--sweep.{key}={value}" for key, value in sweep.items()))()

    def from_python() -> None:
        ddsweep.run(data={"x": x, "y": y}, sweep=sweep, progress=False)

    # In turns, since the machine drifts by more than the difference.
    shell, python = np.median([(seconds(from_shell, 1), seconds(from_python, 1)) for _ in range(7)], axis=0)
    print(f"{rows:,} x {columns} from Python {python:.3f} s; writing the arrays and then from the shell {shell:.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=2000)
    cells = parser.parse_args().cells
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        time_python(1000, 20, "10..3000 log 30, 300")
        time_python(50_000, 500, "10..3000 log 30, 300")
        for threads in sorted({1, len(os.sched_getaffinity(0))}):
            time_empty_cells(cells, threads)


if __name__ == "__main__":
    main()
