"""Finds and runs the two programs, and turns their exit statuses into exceptions."""
from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

BAD_INPUT = 2


class InputError(ValueError):
    """The job or its data is at fault. The message is ddsweep's own."""


class RunError(RuntimeError):
    """ddsweep could not go on, as with a full disk."""


def locate(name: str) -> str:
    """The copy that the wheel carries or, for a package used from its source, the one on the PATH."""
    found = shutil.which(name, path=Path(__file__).parent / "bin") or shutil.which(name)
    if found is None:
        raise RunError(f"{name} is neither in this package nor on the PATH")
    return found


def main() -> None:
    """Becomes the program by whose name this was started."""
    name = Path(sys.argv[0]).name
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)  # Python ignores them, which a program would inherit
    os.execv(Path(__file__).parent / "bin" / name, [name, *sys.argv[1:]])


def check(name: str, status: int, said: str) -> list[str]:
    """Raises with the program's error, if it gave one, and otherwise returns its lines."""
    before, found, error = f"\n{said}".partition(f"\n{name}: ")
    if status != 0 and found:
        raise (InputError if status == BAD_INPUT else RunError)(error.strip())
    if status < 0:
        raise RunError(f"{name} was killed by {signal.Signals(-status).name}")
    if status > 125:
        raise RunError(said.strip())
    return before.strip().splitlines()


def call(name: str, words: Sequence[str]) -> str:
    """Returns the standard output. Warnings become Python's."""
    done = subprocess.run([locate(name), *words], capture_output=True, text=True, errors="replace",
                          stdin=subprocess.DEVNULL, check=False)
    for line in check(name, done.returncode, done.stderr):
        if line.startswith(("warning: ", "note: ")):
            warnings.warn(line.partition(": ")[2], stacklevel=3)
    return done.stdout


class Run:
    """`ddsweep run`, in a session of its own, so that an interrupt reaches it once, and through us."""

    def __init__(self, words: Sequence[str], shows_progress: bool) -> None:
        self.process = subprocess.Popen([locate("ddsweep"), "run", *words, "--progress"], stdin=subprocess.DEVNULL,
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, errors="replace",
                                        start_new_session=True)
        self.shows_progress = shows_progress
        self.bar: Any = None
        self.lines: list[str] = []
        self.listener = threading.Thread(target=self.listen, daemon=True)
        self.listener.start()

    def listen(self) -> None:
        assert self.process.stderr is not None
        self.lines.extend(self.process.stderr)

    def show(self, done: int, cells: int, share: float) -> None:
        if self.bar is None:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # without ipywidgets, a notebook gets a bar of text
                from tqdm.auto import tqdm
            self.bar = tqdm(total=1.0, bar_format="{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]", smoothing=0)
        self.bar.set_description_str(f"{done:,} of {cells:,} cells", refresh=False)
        self.bar.n = min(share, 1.0)
        self.bar.refresh()

    def follow(self) -> None:
        assert self.process.stdout is not None
        cells = 0
        for line in self.process.stdout:
            done, total, share = line.split()
            cells = int(total)
            if self.shows_progress:
                self.show(int(done), cells, float(share))
        if self.process.wait() in (0, 1) and self.bar is not None:
            self.show(cells, cells, 1.0)

    def finish(self, meanwhile: Callable[[], object]) -> tuple[int, list[str]]:
        """The exit status and the messages. On an interrupt it waits for the work to be saved, and raises."""
        try:
            meanwhile()
            self.follow()
        except BaseException:
            self.process.send_signal(signal.SIGINT)
            self.process.wait()
            raise
        finally:
            # Only a second interrupt gets here with the process still running.
            self.process.kill()
            self.listener.join()
            self.process.communicate()
            if self.bar is not None:
                self.bar.close()
        return self.process.returncode, check("ddsweep", self.process.returncode, "".join(self.lines))
