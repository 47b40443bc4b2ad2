#!/usr/bin/env python3
"""Recomputes a cell from `ddsweep dump` and compares it with its row in a results file.

The row comes from a whole sweep, so this checks the fast paths. Networks drift apart in float32, so
train them for a few epochs only. Any but the default kind of network needs PyTorch. Exits with 1 if a number
is off.
"""
import argparse
import importlib
from pathlib import Path

import numpy as np
import reference
from files import read_arrays

PLAIN_NETWORK = {"depth": 1, "activation": b"relu", "loss": b"mse", "optimizer": b"sgd", "schedule": b"constant"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path)
    parser.add_argument("results", type=Path)
    options = parser.parse_args()
    dump, settings = read_arrays(options.dump)
    columns, _ = read_arrays(options.results)
    rows = np.flatnonzero(np.all([columns[axis] == settings[axis] for axis in settings if axis in columns], 0))
    if len(rows) == 0:
        parser.error(f"{options.results} has no row for this cell")

    if "train_features" in dump:
        kind = next((kind for key, kind in (("time", "flow"), ("components", "truncated")) if key in settings),
                    "limit" if settings["width"] == np.inf else "ridge" if "radius" in settings else "logistic")
        scale = settings.get("penalty_scale", b"none")
        by_width = scale in (b"width", b"both")
        penalty = settings.get("time", settings.get("components", settings.get("penalty")))
        penalty *= settings["samples"] if scale in (b"samples", b"both") else 1
        penalty *= settings["width"] if by_width and kind != "limit" else 1
        cell = reference.RidgeCell(dump["train_targets"], dump["anchor"], penalty, kind)
        norms = np.linalg.norm(cell.anchor, axis=0) * dump.get("target_factors", 1)
        if not np.allclose(norms, settings.get("radius", 0), rtol=1e-9):
            parser.error("the anchor's norm is not the radius")
        accuracy = reference.LOGISTIC_ACCURACY if kind == "logistic" else reference.RIDGE_ACCURACY
        expected = reference.linear_values(kind, dump, [cell], by_width)[0]
    else:
        accuracy = reference.NETWORK_ACCURACY
        is_plain = all(settings.get(name) == value for name, value in PLAIN_NETWORK.items())
        trainer = reference if is_plain else importlib.import_module("torch_reference")
        expected = trainer.network_values(dump, settings)
    misses = 0
    for name, value in expected.items():
        stored = columns[name][rows[0]]
        missed = reference.misfit(name, stored, value, accuracy) > 1
        misses += missed
        print(f"{name:12} {stored:<18.10g} {'is not' if missed else 'agrees with'} {value:.10g}")
    return 1 if misses else 0


if __name__ == "__main__":
    raise SystemExit(main())
