"""Keeping Python's cyclic collector out of bulk work."""

from __future__ import annotations

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Building much data that has no cycles takes up to three times as long while the collector searches it.

    The collector is left alone if the host has other threads, whose garbage is not ours to hold up.
    """
    pausing = gc.isenabled() and threading.active_count() == 1
    try:
        if pausing:
            gc.disable()
        yield
    finally:
        if pausing:
            gc.enable()
