"""Where lark keeps the tables of a grammar between runs."""

from __future__ import annotations

import sys
import zlib
from contextlib import suppress

import lark
from platformdirs import user_cache_path


def cache_file(grammar: bytes) -> str | bool:
    """The tables are a pickle, so they are kept where only this user can write, or not at all."""
    with suppress(OSError, RuntimeError):
        folder = user_cache_path("askwhy", appauthor=False)
        if folder.is_absolute():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return str(folder / f"grammar-{zlib.crc32(grammar):x}-{lark.__version__}-{sys.implementation.cache_tag}")
    return False
