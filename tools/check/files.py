"""Reads dumps and results with h5py alone."""
from pathlib import Path
from typing import Any

import h5py
from reference import Array


def words_joined(array: Array) -> Array:
    """A column of words is stored with a dimension for their letters."""
    return array.view(f"S{array.shape[1]}")[:, 0] if array.dtype == "S1" else array


def read_arrays(path: Path) -> tuple[dict[str, Array], dict[str, Any]]:
    """Every dataset of a file by its path, and the file's attributes."""
    with h5py.File(path) as file:
        names: list[str] = []
        file.visit(names.append)
        return ({name: words_joined(file[name][()]) for name in names if isinstance(file[name], h5py.Dataset)},
                dict(file.attrs))
