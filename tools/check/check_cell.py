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
        cell = reference.RidgeCell(dump["train_targets"], dump["anchor"], settings["penalty"])
        norms = np.linalg.norm(cell.anchor, axis=0) * dump.get("target_factors", 1)
        if not np.allclose(norms, settings["radius"], rtol=1e-9):
            parser.error("the anchor's norm is not the radius")
        accuracy = reference.RIDGE_ACCURACY
        expected = next(reference.ridge_values(dump["train_features"], dump["test_features"],
                                               dump["test_targets"], [cell]))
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
