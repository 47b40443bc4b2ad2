#!/usr/bin/env python3
"""Times sweeps on one core or on all, and prints a Markdown table. It needs `ddtool fetch mnist`.

With --peers it also times other programs on the same cells, and prints the ratios. ddsweep is timed as a whole process. A peer's time is the one it reports, which leaves out Python's
start and, for JAX, loading and compiling. Run this on an idle machine.
"""
import argparse
import json
import math
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from grids import GRIDS
from images import FASHION, Shape
from timing import ALL_CORES, BIN, ENVIRONMENT, ONE_CORE, Timing, time_process

Comparison = tuple[str, float, Timing]  # what ddsweep is compared with, its seconds, and ours


@dataclass(frozen=True, eq=False)
class Bench:
    options: argparse.Namespace
    scratch: Path

    @property
    def cores(self) -> Sequence[str]:
        return ALL_CORES if self.options.all_cores else ONE_CORE

    @property
    def signals(self) -> str:
        """The peers read MNIST-1D from its authors' file."""
        return str(self.options.peers.parent / "data/mnist1d/mnist1d_4000_12000.npz") if self.options.peers else "mnist1d"

    @cache  # noqa: B019 (there is one Bench, and several cases share a timing)
    def ours(self, grid: str, *overrides: str, launcher: Sequence[str] = ()) -> Timing:
        job = self.scratch / f"{grid}.ini"
        job.write_text(GRIDS[grid].replace("mnist1d", self.signals + "\nscale = none"))
        return time_process([*(launcher or self.cores), self.options.ddsweep, "run", job, "--fresh",
                             "--out", self.scratch / "results.h5", *overrides],
                            self.options.peers and self.options.peers.parent / "data")

    @cache  # noqa: B019
    def peer(self, program: str, method: str, **constants: object) -> float:
        return self.script("peer.py", method, self.options.peers, program, method, json.dumps(constants))

    def script(self, name: str, method: str, *words: str | Path) -> float:
        if not self.options.peers:
            return math.nan
        is_deep = method.startswith(("jax", "torch"))
        command = [*self.cores, self.options.jax_python if is_deep else self.options.scipy_python, "-B",
                   Path(__file__).parent / name, *words]
        output = subprocess.run(command, env=ENVIRONMENT, check=True, stdout=subprocess.PIPE).stdout
        return float(json.loads(output.splitlines()[-1])["seconds"])

    @cache  # noqa: B019
    def data(self, shape: Shape | None) -> tuple[list[str], dict[str, object]]:
        """Our overrides and the peers' constants for data of a shape; none for MNIST."""
        if shape is None:
            return [], {}
        folder = self.scratch / f"data{hash(shape)}"
        shape.write(folder)
        return ([f"--data.source={folder}", "--data.task=classification"],
                {"MNIST": str(folder), "SHAPE": (shape.rows, shape.inputs, shape.classes)})


def listed(axis: str, values: Sequence[float]) -> str:
    return f"--sweep.{axis}={', '.join(map(str, values))}"


def ridge(bench: Bench, samples: int, widths: Sequence[int], penalties: Sequence[float] = (),
          shape: Shape | None = None, method: str = "scipy") -> Comparison:
    overrides, constants = bench.data(shape)
    overrides = [*overrides, f"--sweep.samples={samples}", listed("width", widths)]
    constants = {**constants, "RIDGE_SAMPLES": samples, "RIDGE_WIDTHS": tuple(widths)}
    if penalties:
        overrides.append(listed("penalty", penalties))
        constants["RIDGE_PENALTIES"] = tuple(penalties)
    return ({"scipy": "SciPy", "blas": "BLAS limit"}[method], bench.peer("ridge", method, **constants),
            bench.ours("ridge", *overrides))


def ridge_on(bench: Bench, shape: Shape) -> Comparison:
    return ridge(bench, 2000, range(400, 6001, 400), shape=shape)


def other_map(bench: Bench, name: str) -> Comparison:
    """The peer has only ReLU features, and would take no less time with others."""
    return "SciPy, ReLU", bench.peer("ridge", "scipy"), bench.ours("ridge", f"--model.features={name}")


def many_seeds(bench: Bench) -> Comparison:
    widths = (10, 20, 30, 40, 50, 60, 80)
    one = bench.peer("ridge", "seeds", RIDGE_SAMPLES=40, RIDGE_WIDTHS=widths, RIDGE_PENALTIES=(1e-8,))
    return ("SciPy, from 100 seeds", 10000 * one,
            bench.ours("ridge", "--sweep.samples=40", listed("width", widths), "--sweep.penalty=1e-8",
                       "--sweep.seed=0..9999"))


def sample_wise(bench: Bench) -> Comparison:
    counts = range(250, 4001, 250)
    runs = [bench.peer("ridge", "scipy", RIDGE_SAMPLES=n, RIDGE_WIDTHS=(2000,)) for n in counts]
    return ("SciPy, a run for each", sum(runs),
            bench.ours("ridge", listed("samples", counts), "--sweep.width=2000"))


def scaling(bench: Bench, grid: str, *overrides: str, launcher: Sequence[str] = ALL_CORES) -> Comparison:
    return ("one core", bench.ours(grid, *overrides, launcher=ONE_CORE).seconds,
            bench.ours(grid, *overrides, launcher=launcher))


def linear(bench: Bench, kind: str, *overrides: str, shape: Shape | None = None, **constants: object) -> Comparison:
    data, more = bench.data(shape)
    return ("scikit-learn" if kind == "logistic" else "SciPy", bench.peer("linear", kind, **constants, **more),
            bench.ours(kind, *data, *overrides))


def network(bench: Bench, *overrides: str, **constants: object) -> Comparison:
    return "JAX", bench.peer("network", "jax", **constants), bench.ours("network", *overrides)


def network_on(bench: Bench, shape: Shape, samples: int = 4200, epochs: int = 200) -> Comparison:
    overrides, constants = bench.data(shape)
    return network(bench, *overrides, f"--sweep.samples={samples}", f"--network.epochs={epochs}",
                   NETWORK_SAMPLES=samples, NETWORK_EPOCHS=epochs, **constants)


def switch_points(bench: Bench) -> Comparison:
    chain = bench.ours("network", "--sweep.switch_point=never")
    return ("chain + scratch", chain.seconds + bench.ours("network").seconds,
            bench.ours("network", "--sweep.switch_point=20, threshold, never"))


def deep(bench: Bench, widths: Sequence[int], epochs: int, image: tuple[int, ...] = (), **keys: object) -> Comparison:
    """MNIST-1D, or images of a shape, against the faster of JAX and PyTorch."""
    data = bench.signals
    if image:
        data = str(bench.scratch / "pictures.npz")
        subprocess.run([bench.options.jax_python, "-B", Path(__file__).with_name("images.py"), data, *map(str, image)],
                       check=True)
    case = json.dumps({"data": data, "samples": 4000, "widths": widths, "epochs": epochs, **keys})
    seconds = {name: bench.script("deep_peer.py", name.lower(), name.lower(), case) for name in ("JAX", "Torch")}
    best, other = sorted(seconds, key=lambda name: seconds[name])
    ours = bench.ours("cnn" if "kernels" in keys else "mlp", f"--data.source={data}", "--data.scale=" + ("unit" if image else "none"),
                      listed("width", widths), f"--network.epochs={epochs}",
                      *(["--network.step="] if "optimizer" in keys else []),
                      *(f"--network.{key}={value}" for key, value in keys.items()))
    return f"{best} ({other}: {seconds[other]:.1f})", seconds[best], ours


TWO_CLASSES = Shape(rows=5000, classes=2)
DENSE_TWO_CLASSES = Shape(rows=5000, classes=2, dense=True)
HUNDRED_CLASSES = Shape(rows=5000, classes=100)
LARGE_IMAGES = Shape(rows=5000, inputs=3072, dense=True)
MILLION_ROWS = Shape(rows=1_000_001, inputs=40, dense=True)

CASES: dict[str, Callable[[Bench], Comparison]] = {
    "ridge": lambda b: ("SciPy", b.peer("ridge", "scipy"), b.ours("ridge")),
    "ridge-mpirun": lambda b: ("SciPy", b.peer("ridge", "scipy"),
                               b.ours("ridge", launcher=(*ONE_CORE, "mpirun", "-n", "1"))),
    "ridge-500-samples": lambda b: ridge(b, 500, range(50, 2001, 50)),
    "ridge-1500-samples": lambda b: ridge(b, 1500, range(150, 6001, 150)),
    "ridge-8000-samples": lambda b: ridge(b, 8000, range(300, 12001, 300)),
    "ridge-five-widths": lambda b: ridge(b, 3000, (100, 1000, 3000, 5000, 9000), (1e-8,)),
    "ridge-peak": lambda b: ridge(b, 3000, range(2500, 3501, 50), (1e-8,)),
    "ridge-peak-penalties": lambda b: ridge(b, 3000, range(2500, 3501, 50), (0.01, 1, 100)),
    "ridge-100-penalties": lambda b: ridge(b, 2000, (500, 1500, 2000, 2500, 6000),
                                           [10 ** (i / 9 - 8) for i in range(100)]),
    "ridge-sample-wise": sample_wise,
    "ridge-10000-seeds": many_seeds,
    "ridge-2-classes": lambda b: ridge_on(b, TWO_CLASSES),
    "ridge-100-classes": lambda b: ridge_on(b, HUNDRED_CLASSES),
    "ridge-3072-inputs": lambda b: ridge_on(b, LARGE_IMAGES),
    # The peer would need 19 GB for the first of these, and 8 TB for the second.
    "ridge-20000-samples": lambda b: ridge(b, 20000, (40000,), (1e-8,), method="blas"),
    "ridge-million-rows": lambda b: ridge(b, 1_000_000, (1000,), (1e-8,), MILLION_ROWS, "blas"),
    "ridge-fourier": lambda b: other_map(b, "fourier"),
    "ridge-forest": lambda b: other_map(b, "forest"),
    "ridge-one-fit": lambda b: ridge(b, 10000, (30000,), (1e-8,)),
    "threads-one-fit": lambda b: scaling(b, "ridge", "--sweep.samples=10000", listed("width", (30000,)),
                                         listed("penalty", (1e-8,))),
    **{f"threads-{grid}": partial(scaling, grid=grid) for grid in ("ridge", "kernel", "flow", "logistic", "network")},
    "ranks-ridge": lambda b: scaling(b, "ridge", launcher=("mpirun", "-n", "2")),
    "ranks-ridge-4-seeds": lambda b: scaling(b, "ridge", "--sweep.seed=0..3", launcher=("mpirun", "-n", "2")),
    "ridge-every-width": lambda b: (
        "SciPy, 40 widths", b.peer("ridge", "scipy"),
        b.ours("ridge", "--sweep.width=1..12000", "--sweep.penalty=1e-8", "--sweep.radius=0")),
    "ridge-diagnostics": lambda b: (
        "RidgeCV", b.peer("ridge", "ridgecv"),
        b.ours("ridge", "--sweep.radius=0", "--measure.diagnostics=true")),
    "kernel": lambda b: ("SciPy", b.peer("linear", "kernel"), b.ours("kernel")),
    "kernel-3000-samples": lambda b: linear(b, "kernel", listed("samples", (300, 3000)), KERNEL_SAMPLES=(300, 3000)),
    "kernel-dense-2-classes": lambda b: linear(b, "kernel", listed("samples", (1000, 4000)), shape=DENSE_TWO_CLASSES,
                                               KERNEL_SAMPLES=(1000, 4000)),
    "flow": lambda b: ("SciPy", b.peer("linear", "flow"), b.ours("flow")),
    "flow-500-samples": lambda b: linear(b, "flow", "--sweep.samples=500", FLOW_SAMPLES=500),
    "flow-dense-2-classes": lambda b: linear(b, "flow", "--sweep.samples=1500", shape=DENSE_TWO_CLASSES, FLOW_SAMPLES=1500),
    "logistic": lambda b: ("scikit-learn", b.peer("linear", "logistic"), b.ours("logistic")),
    "logistic-500-samples": lambda b: linear(b, "logistic", "--sweep.samples=500", LOGISTIC_SAMPLES=500),
    "logistic-2-classes": lambda b: linear(b, "logistic", shape=TWO_CLASSES),
    "logistic-dense": lambda b: linear(b, "logistic", "--sweep.samples=1000", listed("width", (30, 300, 1500)),
                                       shape=Shape(rows=5000, dense=True), LOGISTIC_SAMPLES=1000, LOGISTIC_WIDTHS=(30, 300, 1500)),
    "network": network,
    "network-chain": lambda b: network(b, "--sweep.switch_point=never"),
    "network-switch-points": switch_points,
    "network-fashion": lambda b: network(b, f"--data.source={FASHION}", MNIST=str(FASHION)),
    "network-dense": lambda b: network_on(b, Shape(rows=5000, dense=True)),
    "network-2-classes": lambda b: network_on(b, TWO_CLASSES),
    "network-100-classes": lambda b: network_on(b, HUNDRED_CLASSES),
    "network-3072-inputs": lambda b: network_on(b, LARGE_IMAGES, epochs=50),
    "network-million-rows": lambda b: network_on(b, MILLION_ROWS, samples=1_000_001, epochs=5),
    "network-width-1000": lambda b: network(b, "--sweep.width=1000", NETWORK_WIDTHS=(1000,)),
    # The peer cannot take an empty last batch, so it gets a last one of a single example.
    "network-full-batch": lambda b: network(b, "--network.batch=4200", BATCH=4199),
    "mlp": lambda b: ("JAX", b.peer("deep", "jax mlp"), b.ours("mlp")),
    "cnn": lambda b: ("JAX", b.peer("deep", "jax cnn"), b.ours("cnn")),
    "mlp-adam": lambda b: deep(b, (8, 30, 100, 256), 100, optimizer="adam"),
    "mlp-depth-6": lambda b: deep(b, (8, 30, 100, 256), 30, depth=6),
    "mlp-batch-16": lambda b: deep(b, (8, 30, 100, 256), 60, batch=16),
    "mlp-width-1024": lambda b: deep(b, (1024,), 10, optimizer="adam"),
    "cnn-batch-16": lambda b: deep(b, (8, 24, 64), 40, batch=16, kernels="5 3 3"),
    "cnn-28x28": lambda b: deep(b, (4, 16, 64), 3, (28, 28), kernels="3 3 3", optimizer="adam"),
    "cnn-32x32x3": lambda b: deep(b, (4, 16, 64), 3, (32, 32, 3), kernels="3 3 3"),
    "cnn-32x32x3-stride-1": lambda b: deep(b, (8, 32), 1, (32, 32, 3), kernels="3 3", stride=1),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=lambda text: Path(text).resolve(),
                        help="the folder of peer programs, with ../data/mnist beside it")
    parser.add_argument("--all-cores", action="store_true", help="give both sides every core")
    parser.add_argument("cases", nargs="*", help=f"all by default: {', '.join(CASES)}")
    parser.add_argument("--ddsweep", default=BIN / "ddsweep")
    parser.add_argument("--scipy-python", default="python3", help="has SciPy and scikit-learn")
    parser.add_argument("--jax-python", default="python3", help="has NumPy and, with --peers, JAX and PyTorch")
    options = parser.parse_intermixed_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"unknown cases: {', '.join(unknown)}")
    print("| case | against | its seconds | ddsweep's | ratio | ddsweep's MB |")
    print("|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for name in options.cases or CASES:
            against, seconds, ours = CASES[name](bench)
            theirs = ("", "", "") if math.isnan(seconds) else (against, f"{seconds:.1f}", f"{seconds / ours.seconds:.2f}")
            print(f"| {name} | {theirs[0]} | {theirs[1]} | {ours.seconds:.1f} | {theirs[2]} | {ours.megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
