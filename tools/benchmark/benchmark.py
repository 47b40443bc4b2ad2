#!/usr/bin/env python3
"""Times ddsweep beside its peers on one core, and prints the ratios as a Markdown table.

ddsweep is timed as a whole process. A peer's time is the one it reports, which leaves out Python's
start and, for JAX, loading and compiling. Run this on an idle machine.
"""
import argparse
import gzip
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
FASHION = Path("/usr/share/datasets/fashion-mnist")
ONE_CORE = ("taskset", "-c", str(min(os.sched_getaffinity(0))))
# Both sides get the kernels that OpenBLAS picks for this CPU.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS")}


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Bench:
    options: argparse.Namespace
    scratch: Path

    def __hash__(self) -> int:
        return hash(self.scratch)

    @cache  # noqa: B019 (there is one Bench, and several cases share a timing)
    def ours(self, model: str, *overrides: str, launcher: Sequence[str] = ONE_CORE) -> Timing:
        peers = self.options.peers
        command = [*launcher, self.options.ddsweep, "run", peers / "jobs" / f"{model}_grid.ini",
                   "--fresh", "--out", self.scratch / "results.h5", *overrides]
        began = time.perf_counter()
        process = subprocess.Popen(command, stderr=subprocess.DEVNULL,
                                   env={**ENVIRONMENT, "DDSWEEP_DATA": str(peers.parent / "data")})
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise SystemExit(f"failed: {' '.join(map(str, command))}")
        return Timing(time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6)

    @cache  # noqa: B019
    def peer(self, program: str, method: str, **constants: object) -> float:
        python = self.options.jax_python if method == "jax" else self.options.scipy_python
        command = [*ONE_CORE, python, "-B", HERE / "peer.py", self.options.peers, program, method,
                   json.dumps(constants)]
        output = subprocess.run(command, env=ENVIRONMENT, check=True, stdout=subprocess.PIPE).stdout
        return float(json.loads(output.splitlines()[-1])["seconds"])

    def dense_data(self) -> Path:
        """Fashion-MNIST with every zero pixel raised to one."""
        folder = self.scratch / "dense"
        folder.mkdir(exist_ok=True)
        for path in FASHION.glob("*-ubyte.gz"):
            # In pieces: a child's peak memory counts that of this process.
            with gzip.open(path) as source, gzip.open(folder / path.name, "wb", 1) as target:
                target.write(source.read(16))
                while piece := source.read(1 << 20):
                    target.write(piece.replace(b"\0", b"\1") if "images" in path.name else piece)
        return folder


def listed(axis: str, values: Sequence[float]) -> str:
    return f"--sweep.{axis}={', '.join(map(str, values))}"


Comparison = tuple[str, float, Timing]  # what ddsweep is compared with, its seconds, and ours


def other_map(bench: Bench, name: str) -> Comparison:
    """The peer has only ReLU features, and would take no less time with others."""
    return "SciPy, ReLU", bench.peer("ridge", "scipy"), bench.ours("ridge", f"--model.features={name}")


def ridge_shape(bench: Bench, samples: int, widths: Sequence[int], penalties: Sequence[float] = (),
                ) -> Comparison:
    constants = {"RIDGE_SAMPLES": samples, "RIDGE_WIDTHS": tuple(widths)}
    overrides = [f"--sweep.samples={samples}", listed("width", widths)]
    if penalties:
        constants["RIDGE_PENALTIES"] = tuple(penalties)
        overrides.append(listed("penalty", penalties))
    return "SciPy", bench.peer("ridge", "scipy", **constants), bench.ours("ridge", *overrides)


def two_ranks(bench: Bench, *overrides: str) -> Comparison:
    return ("one core", bench.ours("ridge", *overrides).seconds,
            bench.ours("ridge", *overrides, launcher=("mpirun", "-n", "2")))


def network(bench: Bench, *overrides: str, **constants: object) -> Comparison:
    return "JAX", bench.peer("network", "jax", **constants), bench.ours("network", *overrides)


def network_on(bench: Bench, folder: Path) -> Comparison:
    return network(bench, f"--data.source={folder}", MNIST=str(folder))


def switch_points(bench: Bench) -> Comparison:
    chain = bench.ours("network", "--sweep.switch_point=never")
    return ("chain + scratch", chain.seconds + bench.ours("network").seconds,
            bench.ours("network", "--sweep.switch_point=20, threshold, never"))


CASES: dict[str, Callable[[Bench], Comparison]] = {
    "ridge": lambda b: ("SciPy", b.peer("ridge", "scipy"), b.ours("ridge")),
    "ridge-500-samples": lambda b: ridge_shape(b, 500, range(50, 2001, 50)),
    "ridge-1500-samples": lambda b: ridge_shape(b, 1500, range(150, 6001, 150)),
    "ridge-8000-samples": lambda b: ridge_shape(b, 8000, range(300, 12001, 300)),
    "ridge-five-widths": lambda b: ridge_shape(b, 3000, (100, 1000, 3000, 5000, 9000), (1e-8,)),
    "ridge-fourier": lambda b: other_map(b, "fourier"),
    "ridge-forest": lambda b: other_map(b, "forest"),
    "ridge-2-ranks-1-seed": two_ranks,
    "ridge-2-ranks-4-seeds": lambda b: two_ranks(b, "--sweep.seed=0..3"),
    "ridge-every-width": lambda b: (
        "SciPy, 40 widths", b.peer("ridge", "scipy"),
        b.ours("ridge", "--sweep.width=1..12000", "--sweep.penalty=1e-8", "--sweep.radius=0")),
    "ridge-diagnostics": lambda b: (
        "RidgeCV", b.peer("ridge", "ridgecv"),
        b.ours("ridge", "--sweep.radius=0", "--measure.diagnostics=true")),
    "network": network,
    "network-chain": lambda b: network(b, "--sweep.switch_point=never"),
    "network-switch-points": switch_points,
    "network-fashion": lambda b: network_on(b, FASHION),
    "network-dense": lambda b: network_on(b, b.dense_data()),
    "network-width-1000": lambda b: network(b, "--sweep.width=1000", NETWORK_WIDTHS=(1000,)),
    # The peer cannot take an empty last batch, so it gets a last one of a single example.
    "network-full-batch": lambda b: network(b, "--network.batch=4200", BATCH=4199),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=lambda text: Path(text).resolve(),
                        help="the folder of peer programs, with ../data/mnist beside it")
    parser.add_argument("cases", nargs="*", help=f"all by default: {', '.join(CASES)}")
    parser.add_argument("--ddsweep", default=HERE.parents[1] / "build" / "bin" / "ddsweep")
    parser.add_argument("--scipy-python", default="python3", help="has SciPy and scikit-learn")
    parser.add_argument("--jax-python", default="python3", help="has JAX")
    options = parser.parse_intermixed_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"unknown cases: {', '.join(unknown)}")
    print("| case | against | its seconds | ddsweep's | ratio | ddsweep's MB |")
    print("|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for name in options.cases or CASES:
            against, seconds, ours = CASES[name](bench)
            print(f"| {name} | {against} | {seconds:.1f} | {ours.seconds:.1f} "
                  f"| {seconds / ours.seconds:.2f} | {ours.megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
