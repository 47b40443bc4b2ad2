import gzip
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

ROOT = Path(__file__).resolve().parents[2]
FASHION = Path("/usr/share/datasets/fashion-mnist")
AXES = ["width", "penalty", "radius", "switch_point", "samples", "label_noise", "seed"]
# Makes network.ini last a few seconds.
LONG = "--network.epochs=12000"


def needs(*programs):
    absent = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(absent), reason=f"needs {', '.join(absent)}")


def run(command, status=0, **options):
    words = shlex.split(command) if isinstance(command, str) else command
    done = subprocess.run(words, capture_output=True, text=True, timeout=300, check=False,
                          stdin=subprocess.DEVNULL, **options)
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def start(command, **options):
    return subprocess.Popen(shlex.split(command), stdin=subprocess.DEVNULL, stderr=subprocess.PIPE,
                            text=True, **options)


def mpirun(ranks):
    return f"mpirun --oversubscribe -n {ranks} " if ranks > 1 else ""


def children_of(process):
    return [int(pid) for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


def peak_bytes(job, variables=None):
    # From the process itself: its resource usage would start at the size of this one.
    process = subprocess.Popen(["ddsweep", "run", *job.split()], env={**os.environ, **(variables or {})})
    peak = 0
    while found := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
        peak = 1024 * int(found[1])
        time.sleep(0.001)
    assert process.wait() == 0
    return peak


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def table(command):
    return pd.read_csv(io.StringIO(run(command).stdout), float_precision="round_trip")


def stored(path):
    """The rows of a results file as xarray sees them, without ddtool or the parts."""
    with xr.open_dataset(path) as dataset:
        return dataset.to_dataframe().reset_index(drop=True)


def assert_same_results(path, reference, same_machine=True):
    """Each cell once: bit for bit for networks on one kind of processor, and within the stated accuracy for ridge."""
    got, expected = (stored(name).drop(columns="seconds") for name in (path, reference))
    if "epochs" in got and same_machine:
        pd.testing.assert_frame_equal(got, expected, check_exact=True)
    else:
        pd.testing.assert_frame_equal(got, expected, rtol=1e-6, atol=1e-9)


def assert_checker_accepts(job, results, cell):
    run(f"ddsweep dump {job} --cell {cell} --out cell.h5")
    run([sys.executable, "-B", ROOT / "tools" / "check" / "check_cell.py", "cell.h5", results])


def faulty(calls, fault, **more):
    """An environment in which these calls misbehave, as tests/faults/inject.cpp describes."""
    settings = {f"FAULT_{name.upper()}": str(value) for name, value in more.items()}
    return {**os.environ, "LD_PRELOAD": os.environ["DDSWEEP_INJECT"], "FAULT_CALLS": calls, "FAULT": fault,
            **settings}


def idx_bytes(array):
    return bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()


def write_idx_folder(folder, ink=0.2):
    """Small images of three classes; the training files are gzipped and the test files are not."""
    rng = np.random.default_rng(0)
    folder.mkdir()
    for prefix, count, suffix in (("train", 400, ".gz"), ("t10k", 120, "")):
        labels = rng.integers(3, size=count).astype(np.uint8)
        chance = ink * (1 + (np.arange(100) % 3 == labels[:, None]))
        images = (rng.random((count, 100)) < chance) * rng.integers(1, 256, (count, 100))
        for name, array in (("images-idx3", images.astype(np.uint8).reshape(-1, 10, 10)),
                            ("labels-idx1", labels)):
            raw = idx_bytes(array)
            (folder / f"{prefix}-{name}-ubyte{suffix}").write_bytes(gzip.compress(raw) if suffix else raw)
