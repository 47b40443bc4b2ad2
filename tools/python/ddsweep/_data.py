"""Saves arrays and frames in formats that ddsweep reads."""
from __future__ import annotations

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._inputs import Inputs
from ._programs import InputError

ARRAYS = ("x", "y", "x_test", "y_test")
PIECE = 2 ** 23


def is_frame(value: Any) -> bool:
    return hasattr(value, "to_csv") and hasattr(value, "columns")


def as_array(value: Any) -> NDArray[Any]:
    array: NDArray[Any] = np.ascontiguousarray(value.toarray() if hasattr(value, "toarray") else value)
    if array.dtype != object:
        return array
    # A gap among words must not become a class called "None".
    is_word = np.array([isinstance(item, str) for item in array.flat])
    if is_word.any() and not is_word.all():
        raise InputError(f"an array has words, but its value {np.argmin(is_word)} is missing or a number")
    return array.astype(str if is_word.any() else float)


def as_csv(frame: Any) -> bytes:
    # As float64, a float32 gets all its digits, and so is the number that it would be in an array.
    exact = frame.astype({name: float for name, kind in frame.dtypes.items() if kind == np.float32})
    return str(exact.to_csv(index=False)).encode()


def save_arrays(arrays: dict[str, Any], inputs: Inputs) -> dict[str, Path]:
    arrays = {name: as_array(value) for name, value in arrays.items()}
    digest = hashlib.sha256(repr([(name, array.dtype.str, array.shape) for name, array in arrays.items()]).encode())
    flats = [array.reshape(-1).view(np.uint8) for array in arrays.values()]
    pieces = [flat[start:start + PIECE].data for flat in flats for start in range(0, len(flat), PIECE)]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:  # one core hashes more slowly than it writes
        for piece in pool.map(hashlib.sha256, pieces):
            digest.update(piece.digest())
    return {name: inputs.keep(f"arrays-{digest.hexdigest()[:16]}/{name}.npy", partial(np.save, arr=array))
            for name, array in arrays.items()}


def save_frame(frame: Any, inputs: Inputs) -> Path:
    text = as_csv(frame)
    return inputs.keep(f"table-{hashlib.sha256(text).hexdigest()[:16]}.csv", lambda file: file.write(text))


def table_keys(frame: Any, label: Any) -> dict[str, Any]:
    """What the frame knows, and its text would leave to be guessed."""
    categories = [name for name, kind in frame.dtypes.items() if kind.name == "category"]
    is_class = not isinstance(label, list) and label in categories
    keys = {"header": True, "decimal": "point", **({"task": "classification"} if is_class else {})}
    return {**keys, "categories": [name for name in categories if name != label] or None}


def save_data(data: dict[str, Any], inputs: Inputs) -> dict[str, Any]:
    """The keys of [data], with files in place of arrays and frames."""
    given = {name: data.pop(name) for name in ARRAYS if name in data}
    if "table" in data:
        given["x"] = data.pop("table")
    if is_frame(data.get("test")):
        given["x_test"] = data.pop("test")
    if not given:
        return data
    if "x" not in given or "source" in data:
        raise InputError("data takes one of source, table and x")
    if not is_frame(given["x"]):
        return {**data, "source": save_arrays(given, inputs)["x"].parent}
    keys = {**table_keys(given["x"], data.get("label")), **data}
    for name, key in (("x", "source"), ("x_test", "test")):
        if name in given:
            keys[key] = save_frame(given[name], inputs)
    for name, key in (("y", "label"), ("y_test", "test_label")):
        if name in given:
            keys[key] = save_arrays({"y": given[name]}, inputs)["y"]
    return keys


def save_new_inputs(inputs: Any, folder: Path) -> Path:
    if is_frame(inputs):
        (folder / "inputs.csv").write_bytes(as_csv(inputs))
        return folder / "inputs.csv"
    np.save(folder / "inputs.npy", as_array(inputs))
    return folder / "inputs.npy"
