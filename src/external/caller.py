"""Calls a job's function for each line that ddsweep sends on descriptor 3, and answers with a line.

It must run on any Python 3.8 or later, with nothing installed. An exception ends the process, so that
no cell starts in the state that a failure left.
"""
from __future__ import annotations

import importlib
import importlib.util
import inspect
import json
import os
import pickle
import sys
from typing import Any, Callable

CHANNEL = 3
WORDS = {"true": True, "True": True, "false": False, "False": False, "None": None}


def import_script(path: str) -> Any:
    if not os.path.isfile(path):
        sys.exit(f"there is no {os.path.abspath(path)}")
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    name = os.path.splitext(os.path.basename(path))[0]
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(name, module)
    sys.argv = [path]
    # From the source, since Python's cache misses an edit that keeps the size and the second.
    with open(path, "rb") as source:
        exec(compile(source.read(), os.path.abspath(path), "exec", dont_inherit=True), vars(module))
    return module


def load(target: str, pickled: str) -> tuple[Callable[..., Any], str]:
    """The function, and the file whose checksum stands for it."""
    if pickled:
        with open(pickled, "rb") as file:
            sys.path[:0] = pickle.load(file)
            return pickle.load(file), ""
    place, _, name = target.rpartition(":")
    module = import_script(place) if place.endswith(".py") else importlib.import_module(place)
    function = getattr(module, name, None)
    if not callable(function):
        sys.exit(f"{place} has no function '{name}'")
    return function, os.path.abspath(module.__file__) if module.__file__ else ""


def plain(value: Any) -> Any:
    """Arrays, tensors and their scalars as Python's own types. A model or the like is left out."""
    return value.tolist() if hasattr(value, "tolist") else None


def main() -> None:
    target, pickled, *names = sys.argv[1:]
    del sys.argv[1:]
    os.set_inheritable(CHANNEL, False)
    function, source = load(target, pickled)
    signature = inspect.signature(function)
    wants_folder = "dir" in signature.parameters
    try:
        signature.bind(**dict.fromkeys(names + ["dir"] * wants_folder))
    except TypeError as error:
        sys.exit(f"it cannot be called with {', '.join(names) or 'no arguments'}: {error}")

    with open(CHANNEL, "rb", closefd=False) as requests, open(CHANNEL, "wb", closefd=False) as answers:
        def answer(message: dict[str, Any]) -> None:
            sys.stdout.flush()
            sys.stderr.flush()
            answers.write(json.dumps(message, default=plain).encode() + b"\n")
            answers.flush()

        answer({"source": source})
        for line in requests:
            request = json.loads(line)
            cell = {name: WORDS.get(value, value) for name, value in request["cell"].items()}
            if wants_folder:
                os.makedirs(request["dir"], exist_ok=True)
                cell["dir"] = request["dir"]
            result = function(**cell)
            if not hasattr(result, "keys"):
                sys.exit(f"the function must return a dict, not {type(result).__name__}")
            answer(dict(result))


main()
