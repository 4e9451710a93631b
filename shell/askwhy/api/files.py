"""Writing a file so that it is always whole: the old one, or the new one."""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path


def replace_file(path: str | os.PathLike[str], text: str) -> None:
    """A link is followed, and a file keeps its permissions. A new file can be read by its owner only."""
    target = Path(path).resolve()
    handle, draft = tempfile.mkstemp(".tmp", f".{target.name}.", target.parent)
    try:
        with open(handle, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(handle)
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except BaseException:
        Path(draft).unlink(missing_ok=True)
        raise
