"""The property: an input gives a result, or an `askwhy.Error` that says where."""

from __future__ import annotations

import traceback
import warnings
from itertools import count
from pathlib import Path

import askwhy
from benchmarks.fuzz.targets import Target

_serial = count()


class Hang(BaseException):
    """Not an `Exception`, which the code under trial might catch."""


def outcome(target: Target, data: bytes, folder: Path) -> str:
    """It is "read" or "refused". Anything else that happens is raised."""
    # A new name each time, since some readers keep what they have read.
    path = folder / f"input{next(_serial)}{target.ending}"
    path.write_bytes(data)
    found = "refused"
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            for _ in target.read(path):
                found = "read"
    except askwhy.Error as error:
        shown = str(error)
        if found == "refused" and not (error.span or path.name in shown or isinstance(error, askwhy.LimitError)):
            raise AssertionError(f"{error.code} has no place") from error
    finally:
        path.unlink()
    return found


def kind_of(fault: BaseException) -> str:
    """Faults of one type, at one line of askwhy, count as one."""
    frames = traceback.extract_tb(fault.__traceback__)
    ours = [frame for frame in frames if Path(askwhy.__file__).parent in Path(frame.filename).parents]
    if not ours:
        return f"{type(fault).__name__}: {fault}"[:80]
    line = "" if isinstance(fault, Hang | RecursionError) else f":{ours[-1].lineno}"
    return f"{type(fault).__name__} in {Path(ours[-1].filename).name}{line}"
