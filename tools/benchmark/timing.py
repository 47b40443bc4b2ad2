"""Runs a process, and says what it took."""
import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

BIN = Path(__file__).resolve().parents[2] / "build" / "bin"
ONE_CORE = ("taskset", "-c", str(min(os.sched_getaffinity(0))))
ALL_CORES = ("env",)
# Both sides get the kernels that OpenBLAS picks for this CPU.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS")}
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float


def time_process(command: Sequence[str | Path], data: Path | None = None) -> Timing:
    """The peak memory is at least this process's own, so callers should hold little."""
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                               env={**ENVIRONMENT, **AS_ROOT, **({"DDSWEEP_DATA": str(data)} if data else {})})
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {' '.join(map(str, command))}")
    return Timing(time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6)
