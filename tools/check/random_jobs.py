"""Random jobs of linear fits on data that is awkward but ordinary."""
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from reference import Array

T = TypeVar("T")
Rng = np.random.Generator


def pick(rng: Rng, *choices: T) -> T:
    return choices[rng.integers(len(choices))]


def some(rng: Rng, choices: Sequence[T], most: int) -> list[T]:
    return [choices[i] for i in sorted(rng.permutation(len(choices))[:rng.integers(most) + 1])]


# Each flaw changes the inputs in place. The first `train` rows are the training pool.

def repeated_rows(rng: Rng, x: Array, train: int) -> None:
    count = max(1, int(train * pick(rng, 0.02, 0.1, 0.5)))
    x[rng.integers(train, size=count)] = x[rng.integers(train, size=count)]


def nearly_repeated_rows(rng: Rng, x: Array, train: int) -> None:
    repeated_rows(rng, x, train)
    x *= 1 + 10 ** rng.uniform(-9, -2) * rng.normal(size=x.shape)


def repeated_test_rows(rng: Rng, x: Array, train: int) -> None:
    x[train:] = x[rng.integers(train, train + pick(rng, 2, 40), size=len(x) - train)]


def test_outlier(rng: Rng, x: Array, train: int) -> None:
    x[rng.integers(train + 100, len(x)), rng.integers(x.shape[1])] = pick(rng, 999, 1e5, 99999999)


def train_outlier(rng: Rng, x: Array, train: int) -> None:
    x[rng.integers(train), rng.integers(x.shape[1])] = pick(rng, 99, 9999)


def heavy_tails(rng: Rng, x: Array, _train: int) -> None:
    x *= np.exp(pick(rng, 1, 2) * rng.normal(size=pick(rng, x.shape, (len(x), 1))))


def cancelling_columns(rng: Rng, x: Array, _train: int) -> None:
    amounts = np.exp(rng.normal(pick(rng, 4, 10), 2, len(x))) * (rng.random(len(x)) < 0.03)
    x[:, [0, -1]] += amounts[:, None]


def dependent_columns(rng: Rng, x: Array, _train: int) -> None:
    columns = rng.integers(x.shape[1], size=3)
    x[:, columns[0]] = pick(rng, 0, 1) * x[:, columns[1]] + pick(rng, 0, 1) * x[:, columns[2]]


def coarse_values(rng: Rng, x: Array, _train: int) -> None:
    x[:] = pick(rng, x.round(), x > 0, (x * 60).round().clip(0, 255))


def uneven_scales(rng: Rng, x: Array, _train: int) -> None:
    x *= 10 ** rng.uniform(-2, 2, x.shape[1])


def large_offset(rng: Rng, x: Array, _train: int) -> None:
    x[:, rng.integers(x.shape[1])] += pick(rng, 30.1, 2020.1)


FLAWS: list[Callable[[Rng, Array, int], None]] = [
    repeated_rows, nearly_repeated_rows, repeated_test_rows, test_outlier, train_outlier, heavy_tails,
    cancelling_columns, dependent_columns, coarse_values, uneven_scales, large_offset]


@dataclass
class RandomJob:
    arrays: dict[str, Array]
    settings: dict[str, str]
    description: str


def draw_targets(rng: Rng, x: Array) -> tuple[Array, str]:
    outputs = pick(rng, 1, 1, 1, 2, 3, 10)
    signal = x @ rng.normal(size=(x.shape[1], outputs)) / np.sqrt(x.shape[1])
    if outputs > 1 and rng.random() < 0.8:
        labels = (signal + pick(rng, 0, 1) * rng.normal(size=signal.shape)).argmax(1)
        labels[:outputs] = range(outputs)
        return labels, "classification"
    noise = pick(rng, 0, 1e-4, 0.1, 0.3, 1) * rng.normal(size=signal.shape)
    targets = pick(rng, signal, np.tanh(signal)) + noise + pick(rng, 0, 0, 0, 100)
    return targets * pick(rng, 1, 1, 1, 1e-3, 1e3, 1e6), "regression"


def draw_widths(rng: Rng, samples: int, shape: str) -> list[int]:
    widths = [round(samples * 2 ** rng.uniform(-3, 2)) for _ in range(rng.integers(1, 5))]
    widths += [samples + step for step in some(rng, [0, -1, 1, -3, 2, 9], 3)]
    if shape == "crowded":
        first = max(1, samples + int(rng.integers(-50, 30)))
        widths += range(first, first + rng.integers(34, 60))
    if shape == "large":
        widths += [round(samples * pick(rng, 1.3, 2)) + 7 * step for step in range(rng.integers(4))]
    return [max(width, 1) for width in widths]


def draw_job(seed: int) -> RandomJob:
    rng = np.random.default_rng(seed)
    # The solvers share factorisations only for a few hundred samples, and refitting is slow beyond few.
    shape = pick(rng, "small", "small", "crowded", "large", "large", "diagnostics", "tall")
    samples = int(rng.integers(*{"large": (220, 420), "diagnostics": (4, 50)}.get(shape, (4, 130))))
    counts = [samples] + [int(rng.integers(2, samples)) for _ in range(pick(rng, 0, 0, 0, 1, 2))]
    if shape == "tall":
        counts.append(int(rng.integers(300, 2000)))
    features = pick(rng, "relu", "fourier", "forest", "identity")
    inputs = pick(rng, 1, 2, 3, 8, 20, 40, 40, 100)
    if features == "identity":
        inputs = pick(rng, inputs, samples, 2 * samples)
    bias = rng.random() < 0.8
    widths = draw_widths(rng, samples, shape)
    if features == "identity":
        widths = [min(width, inputs + bias) for width in widths]

    train = max(counts) + int(rng.integers(10, 40))
    x = rng.normal(size=(train + rng.integers(1001, 1400), inputs))
    clean = x.copy()
    flaws = some(rng, FLAWS, 3) if rng.random() < 0.9 else []
    for flaw in flaws:
        flaw(rng, x, train)
    y, task = draw_targets(rng, pick(rng, clean, clean, x))  # from `clean`, repeats have other labels

    penalties = [0, 1e-12, 1e-8, 1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1, 10, 1e4, 1e6]
    settings: dict[str, object] = {
        "data.task": task, "data.scale": pick(rng, "standard", "standard", "none"),
        "model.features": features, "model.bias": bias,
        "model.anchor": pick(rng, "gaussian", "gaussian", "constant"),
        "measure.diagnostics": shape == "diagnostics",
        "sweep.samples": counts, "sweep.width": widths, "sweep.seed": int(rng.integers(100)),
        "sweep.penalty": some(rng, penalties, 3 if shape == "crowded" else 9),
        "sweep.radius": pick(rng, [0], some(rng, [0, 1, 100, 1e4, 1e6], 2)),
        "sweep.label_noise": pick(rng, [0], [0], [0.3], [0, 0.1])}
    if features == "fourier":
        settings["model.bandwidth"] = pick(rng, 0.5, 2, 5, 5, 30)
    if features == "forest":
        settings["model.leaves"] = pick(rng, 2, 8, 100, 1000)
    return RandomJob(
        {"x_train": x[:train], "y_train": y[:train], "x_test": x[train:], "y_test": y[train:]},
        {key: str(value).strip("[]") for key, value in settings.items()},
        ", ".join([shape, features, f"{inputs} inputs", task, *(flaw.__name__ for flaw in flaws)]))


def draw_job_of(kind: str, seed: int) -> RandomJob:
    """The ridge job of this seed, turned into one of another kind. `limit` is ridge at infinite width."""
    job, rng = draw_job(seed), np.random.default_rng([seed, 1])
    if kind == "ridgeless":
        job.settings["sweep.penalty"] = "0"
    if kind in ("ridge", "ridgeless"):
        return job
    changes: dict[str, object] = {"measure.diagnostics": None, "model.kind": kind}
    if job.settings["model.features"] == "relu":
        changes["model.features"] = pick(rng, "relu", "linear") if kind == "limit" else pick(rng, "relu", "tanh", "erf", "linear")
    if kind == "flow":
        changes |= {"sweep.penalty": None, "sweep.time": some(rng, [0, 1e-6, 1e-3, 0.1, 1, 30, 1e3, 1e5, 1e8, 1e12], 5)}
    elif kind == "truncated":
        changes |= {"sweep.penalty": None, "sweep.components": some(rng, [1, 2, 3, 7, 20, 50, 120, 300, 5000], 4)}
    elif kind == "limit":
        changes |= {"model.kind": "ridge", "sweep.width": "inf", "sweep.radius": 0, "model.leaves": None,
                    "model.penalty_scale": pick(rng, "none", "width", "width")}
        if job.settings["model.features"] in ("forest", "identity"):
            changes["model.features"] = pick(rng, "relu", "fourier", "linear")
    else:
        # The reference holds the whole Hessian, so these stay small.
        labels = np.concatenate([job.arrays["y_train"], job.arrays["y_test"]])
        if job.settings["data.task"] == "regression":
            labels = (labels[:, 0] > np.median(labels[:, 0])).astype(int)
        labels[:2] = 0, 1
        job.arrays["y_train"], job.arrays["y_test"] = np.split(labels, [len(job.arrays["x_train"])])
        counts, widths = (list(map(int, job.settings[f"sweep.{axis}"].split(","))) for axis in ("samples", "width"))
        changes |= {"data.task": "classification", "sweep.radius": None, "model.anchor": None,
                    "sweep.samples": min(max(counts), 500 // labels.max() if labels.max() > 2 else 200),
                    "sweep.width": some(rng, widths, 3), "sweep.penalty": some(rng, [1e-8, 1e-6, 1e-4, 0.01, 1, 100], 3)}
    for key, value in changes.items():
        job.settings[key] = "" if value is None else str(value).strip("[]")
    job.settings = {key: value for key, value in job.settings.items() if value}
    job.description += f", as {kind} on {job.settings['model.features']}"
    return job
