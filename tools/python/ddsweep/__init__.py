"""Sweeps for double descent research. This package only drives the programs ddsweep and ddtool."""
from ._api import open, predict, run, submit, weights
from ._programs import InputError, RunError

__all__ = ["InputError", "RunError", "open", "predict", "run", "submit", "weights"]
