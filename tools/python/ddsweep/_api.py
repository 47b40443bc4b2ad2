from __future__ import annotations

import importlib
import os
import re
import sys
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from ._data import save_new_inputs
from ._job import Job, PathLike, duration, flags, listed, overrides
from ._programs import Run, call

if TYPE_CHECKING:
    import xarray


def import_readers() -> None:
    """They take longer than a small sweep, so that is done while it runs."""
    for name in ("h5py", "xarray"):
        importlib.import_module(name)


def read_arrays(path: Path) -> tuple[dict[str, tuple[tuple[str, ...], NDArray[Any]]], dict[str, Any]]:
    """Each array with the names of its dimensions, and the file's attributes."""
    import h5py
    import numpy as np

    arrays = {}
    with h5py.File(path) as file:
        for name, dataset in file.items():
            values = np.array(dataset.asstr()[()], str) if h5py.check_string_dtype(dataset.dtype) else dataset[()]
            scales = tuple(scale[0].name[1:] for scale in dataset.dims if len(scale) > 0)
            arrays[name] = ((name,) if h5py.h5ds.is_scale(dataset.id) else scales, values)
        return arrays, {name: value.decode() if isinstance(value, bytes) else value for name, value in file.attrs.items()}


def run(job: PathLike | None = None, *, out: PathLike | None = None, threads: int | None = None,
        gpus: int | None = None, time_limit: str | float | None = None, fresh: bool = False,
        progress: bool | None = None, **sections: Any) -> xarray.Dataset:
    """Computes the cells that `out` lacks, and returns all that it then holds.

    The other keywords are the job's sections, each a dict, and override the job file if there is one.
    `data` may hold arrays (`x`, `y`, `x_test`, `y_test`) or a frame (`table`, with `label`), and `model`
    a `function`. Failed cells get a warning. An interrupt saves the work, and is raised again.
    """
    saved = Job(job, out, sections)
    options = flags(threads=threads, gpus=gpus, time_limit=duration(time_limit), fresh=fresh)
    if progress is None:
        progress = "ipykernel" in sys.modules or sys.stderr.isatty()
    with saved.inputs.removed_if_refused():
        status, lines = Run([*saved.words, *options], progress).finish(import_readers)
    troubles = [line for line in lines if re.match(r"[\d,]+ cells? failed|stopped with|the cells' output|and more", line)]
    for line in lines:
        if line.startswith(("warning: ", "note: ")):
            warnings.warn(line.partition(": ")[2], stacklevel=2)
        elif progress and line not in troubles:
            print(line, file=sys.stderr)
    if status != 0:
        warnings.warn("\n".join(troubles), stacklevel=2)
    return open(saved.out)


def open(*results: PathLike, where: Sequence[str] | str = ()) -> xarray.Dataset:
    """Reads results files as one Dataset, also during a run. `where` is as for ddtool: "width=10..300".

    Each axis that varies is a dimension. Histories are the variables `history_NAME`, along `epoch`.
    """
    import xarray

    files = [os.path.abspath(file) for file in results]
    conditions = [f"--where={one}" for one in ([where] if isinstance(where, str) else where)]
    with tempfile.TemporaryDirectory() as folder:
        cube = Path(folder, "cube.h5")
        call("ddtool", ["curves", *files, *conditions, f"--cube={cube}", "--compact"])
        arrays, attributes = read_arrays(cube)
    variables = {name: (dimensions, values if dimensions else values.reshape(()))
                 for name, (dimensions, values) in arrays.items()}
    return xarray.Dataset(variables, attrs={"job": attributes["job"]}).set_coords(attributes["coordinates"].split())


def submit(job: PathLike | None = None, *, out: PathLike | None = None, array: int | None = None,
           tasks: int | None = None, threads: int | None = None, gpus: int | None = None,
           time: str | float | None = None, fresh: bool = False, dry_run: bool = False,
           sbatch: Sequence[str] = (), **sections: Any) -> list[int]:
    """As `run`, but through SLURM, to which `sbatch` gives further options. Returns the ids of its jobs."""
    saved = Job(job, out, sections)
    options = flags(array=array, tasks=tasks, threads=threads, gpus=gpus, time=duration(time), fresh=fresh, dry_run=dry_run)
    with saved.inputs.removed_if_refused():
        said = call("ddsweep", ["submit", *saved.words, *options, "--", *sbatch])
    print(said, end="")
    return [int(number) for number in re.findall(r"^submitted job (\d+)", said, re.MULTILINE)]


def cell_words(results: PathLike, cell: dict[str, Any], data: dict[str, Any] | None) -> list[str]:
    choices = [f"--cell={axis}={listed(value)}" for axis, value in cell.items()]
    return [os.path.abspath(results), *choices, *overrides({"data": data or {}})]


def predict(results: PathLike, inputs: Any, *, outputs: bool = False, data: dict[str, Any] | None = None,
            **cell: Any) -> NDArray[Any]:
    """Fits one cell again, and applies it to an array, a frame or a file, encoded and scaled as in training.

    The keywords pick the cell. It returns a class or the targets for each row or, with `outputs`, the
    model's outputs. `data={"source": ...}` says where the training data is, if it has moved.
    """
    with tempfile.TemporaryDirectory() as folder:
        file = inputs if isinstance(inputs, (str, os.PathLike)) else save_new_inputs(inputs, Path(folder))
        out = Path(folder, "predictions.h5")
        call("ddsweep", ["predict", *cell_words(results, cell, data), f"--inputs={os.fspath(file)}", f"--out={out}"])
        arrays = {name: values for name, (_, values) in read_arrays(out)[0].items()}
    values = arrays["outputs"]
    if "classes" in arrays and not outputs:
        values = arrays["classes"][values.argmax(1)]
    return values[:, 0] if values.shape[1:] == (1,) and not outputs else values


def weights(results: PathLike, *, data: dict[str, Any] | None = None, **cell: Any) -> dict[str, NDArray[Any]]:
    """Fits one cell again, and returns its weights by name, with the scaling of its inputs and targets."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "weights.h5")
        call("ddsweep", ["dump", *cell_words(results, cell, data), "--weights", f"--out={out}"])
        return {name: values for name, (_, values) in read_arrays(out)[0].items()}
