"""Saves a function for other processes, under a name that changes just when its code or its data does."""
from __future__ import annotations

import hashlib
import inspect
import os
import pickle
import sys
import sysconfig
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import cloudpickle
import numpy as np

from ._inputs import Inputs

LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from names_in(constant)


def is_library(module: types.ModuleType | None) -> bool:
    if module is None or module.__name__ == "__main__":
        return False
    file = getattr(module, "__file__", None)
    return file is None or file.startswith(LIBRARIES) or "site-packages" in file or "dist-packages" in file


def is_installed(thing: Any) -> bool:
    """Whether a function or class is a library's, and not the user's own."""
    return is_library(sys.modules.get(getattr(thing, "__module__", None) or "__main__"))


class Fingerprint(pickle.Pickler):
    """A pickle's own bytes would not do: they hold file names, line numbers, addresses and the order of sets."""

    def __init__(self) -> None:
        self.digest = hashlib.sha256()
        self.seen: dict[int, tuple[int, Any]] = {}
        super().__init__(types.SimpleNamespace(write=self.digest.update), protocol=4)

    def persistent_id(self, thing: Any) -> Any:
        if isinstance(thing, str):
            return thing.encode(errors="surrogatepass")  # a new object, so that equal strings count alike
        if isinstance(thing, types.ModuleType):
            file = None if is_library(thing) else getattr(thing, "__file__", None)
            return (thing.__name__, file and Path(file).read_bytes())
        if isinstance(thing, (set, frozenset)):
            return sorted(thing, key=repr)
        if isinstance(thing, types.CodeType):
            return (thing.co_code, list(thing.co_consts), list(thing.co_names), list(thing.co_varnames))
        if isinstance(thing, (staticmethod, classmethod, property)):
            return (thing.fget if isinstance(thing, property) else thing.__func__,)
        if isinstance(thing, (type, types.FunctionType)):
            return self.describe(thing)
        if hasattr(thing, "__array__"):
            array = np.asarray(thing.detach().cpu() if hasattr(thing, "detach") else thing)
            values = array.tolist() if array.dtype == object else hashlib.sha256(array.tobytes()).digest()
            return (array.dtype.str, array.shape, values, [str(name) for name in getattr(thing, "columns", ())])
        return None

    def describe(self, thing: Any) -> Any:
        if id(thing) in self.seen:
            return self.seen[id(thing)][0]
        self.seen[id(thing)] = (len(self.seen), thing)
        if isinstance(thing, type):
            own = {} if is_installed(thing) else vars(thing)
            # Of the attributes that Python adds, some hold line numbers, and some cannot be pickled.
            members = [(name, value) for name, value in own.items() if isinstance(value, types.FunctionType)
                       or not (name.startswith(("__", "_abc_")) or inspect.ismemberdescriptor(value))]
            return (thing.__qualname__, list(thing.__bases__) if own else thing.__module__, members)
        if is_installed(thing):
            return (thing.__module__, thing.__qualname__, getattr(thing, "__wrapped__", None))
        used = [(name, thing.__globals__[name]) for name in sorted(set(names_in(thing.__code__))) if name in thing.__globals__]
        closure = [cell.cell_contents for cell in thing.__closure__ or ()]
        return (thing.__code__, thing.__defaults__, thing.__kwdefaults__, closure, used)

    def reducer_override(self, thing: Any) -> Any:
        """What cannot be pickled, such as a lock in an imported module, counts by its type."""
        try:
            return thing.__reduce_ex__(4) if type(thing).__module__ != "builtins" else NotImplemented
        except (TypeError, pickle.PicklingError):
            return (str, (type(thing).__qualname__,))


def save_function(function: Callable[..., Any], inputs: Inputs) -> dict[str, Any]:
    """The keys of [model] that name it."""
    def write(file: BinaryIO) -> None:
        pickle.dump([os.path.abspath(place) for place in sys.path], file)
        cloudpickle.dump(function, file)

    fingerprint = Fingerprint()
    fingerprint.dump(function)
    path: Path = inputs.keep(f"function-{fingerprint.digest.hexdigest()[:16]}.pickle", write, replaces=True)
    return {"function": getattr(function, "__name__", type(function).__name__), "pickle": path}
