"""From keywords to a command line. Only ddsweep knows which keys and values there are."""
from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Union

from ._data import save_data
from ._function import save_function
from ._inputs import Inputs

PathLike = Union[str, "os.PathLike[str]"]


def word(value: Any, is_own: bool) -> str:
    """The strings of [params] are quoted, so that each is one value, whatever it holds."""
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, (str, os.PathLike)):
        text = os.fspath(value)
        return '"' + text.replace('"', '""') + '"' if is_own else text
    if value is None:
        return "None" if is_own else ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (int, float)):
        return repr(value)
    raise TypeError(f"a value must be a number, a string, a bool or None, and {value!r} is not")


def listed(values: Any, is_own: bool = False) -> str:
    if isinstance(values, range) and len(values) > 1 and values.step > 0:
        return f"{values[0]}..{values[-1]} by {values.step}"
    if isinstance(values, (str, Mapping)) or not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0:
        return word(values, is_own)
    # An empty value would unset its key, and so bring back the default.
    return ", ".join(word(value, is_own) for value in values) or ","


def flags(**options: Any) -> list[str]:
    return [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
            for name, value in options.items() if value is not None and value is not False]


def duration(value: str | float | None) -> str | None:
    return value if value is None or isinstance(value, str) else f"{value}s"


def overrides(sections: Mapping[str, Mapping[str, Any]]) -> list[str]:
    for name, section in sections.items():
        if not isinstance(section, Mapping):
            raise TypeError(f"{name} is no option, so it must be a section of the job: a dict of its keys")
    return [f"--{name}.{key}={listed(values, name == 'params')}"
            for name, section in sections.items() for key, values in section.items()]


class Job:
    """The arguments that name a job and its results, with what only this process held saved beside those."""

    def __init__(self, file: PathLike | None, out: PathLike | None, sections: Mapping[str, Any]) -> None:
        self.out = Path(out or Path(file or "results").with_suffix(".h5").name).absolute()
        self.inputs = Inputs(self.out)
        sections = dict(sections)
        if isinstance(sections.get("data"), Mapping):
            sections["data"] = save_data(dict(sections["data"]), self.inputs)
        model = sections.get("model")
        if isinstance(model, Mapping) and ("function" in model or "command" in model):
            sections["model"] = {"kind": "external", "python": sys.executable, **model}
            if callable(model.get("function")):
                sections["model"].update(save_function(model["function"], self.inputs))
        self.words = [*([str(Path(file).absolute())] if file else []), f"--out={self.out}", *overrides(sections)]
