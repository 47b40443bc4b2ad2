from __future__ import annotations

import contextlib
import os
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from ._programs import InputError


class Inputs:
    """FILE.h5.inputs, where data and functions stay for resuming, SLURM and `predict`.

    Each file is named by its content, so that a job which is refused cannot replace what stored results need.
    """

    def __init__(self, results: Path) -> None:
        self.folder = Path(f"{results}.inputs")
        self.added: list[Path] = []

    def keep(self, name: str, write: Callable[[BinaryIO], object], replaces: bool = False) -> Path:
        path = self.folder / name
        if not path.exists():
            self.added.append(path)
        elif not replaces:
            return path
        if not self.folder.parent.is_dir():
            raise InputError(f"cannot write in {self.folder.parent}: there is no such folder")
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{uuid.uuid4().hex}.draft")
        try:
            with draft.open("wb") as file:
                write(file)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
        return path

    @contextlib.contextmanager
    def removed_if_refused(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            for path in self.added:
                path.unlink()
                with contextlib.suppress(OSError):  # it holds other files
                    os.rmdir(path.parent)
                    os.rmdir(self.folder)
            raise
