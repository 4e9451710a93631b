"""Writing a file so that it is always whole: the old one, or the new one."""

from __future__ import annotations

import errno
import os
import shutil
from functools import partial
from pathlib import Path


def replace_file(path: str | os.PathLike[str], text: str, *, private: bool = True) -> None:
    """A link is followed, and a file keeps its permissions. Only its owner can read a new one that is `private`."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            # A device or a pipe must not be replaced.
            Path(path).write_text(text, encoding="utf-8", newline="")
        else:
            _replace(Path(path).resolve(), text, private)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from None


def _replace(target: Path, text: str, private: bool) -> None:
    exists = target.exists()
    if exists and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".{target.name[:50]}.{os.urandom(6).hex()}.tmp")
    opener = partial(os.open, mode=0o600 if private or exists else 0o666)
    try:
        with open(draft, "x", encoding="utf-8", newline="", opener=opener) as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        if exists:
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
