"""Reads dumps and results with h5py alone."""
from pathlib import Path
from typing import Any

import h5py  # type: ignore
from reference import Array


def read_arrays(path: Path) -> tuple[dict[str, Array], dict[str, Any]]:
    """Every dataset of a file by its path, and the file's attributes."""
    with h5py.File(path) as file:
        names: list[str] = []
        file.visit(names.append)
        return ({name: file[name][()] for name in names if isinstance(file[name], h5py.Dataset)},
                dict(file.attrs))
