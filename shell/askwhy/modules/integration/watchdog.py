"""A time limit that holds inside a library call, in any thread, and leaves the host's signals alone."""

from __future__ import annotations

import ctypes
import threading
import time
from collections.abc import Callable
from typing import TypeVar

_Result = TypeVar("_Result")

_AGAIN_SECONDS = 0.05


class TimeIsUp(BaseException):
    """Not an `Exception`, so that no handler inside a library takes it for a failure of its own."""


def until(deadline: float, work: Callable[[], _Result]) -> _Result:
    """Do the work, or raise `TimeIsUp` in the midst of it once `time.monotonic()` passes the deadline."""
    worker = ctypes.c_ulong(threading.get_ident())
    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
    # Plain locks, because an interruption could leave anything written in Python half changed.
    running, interrupting = threading.Lock(), threading.Lock()

    def watch() -> None:
        wait = min(max(deadline - time.monotonic(), 0), threading.TIMEOUT_MAX)
        while not running.acquire(timeout=wait):
            with interrupting:
                if working:
                    interrupt(worker, ctypes.py_object(TimeIsUp))
            wait = _AGAIN_SECONDS

    running.acquire()
    working = False
    threading.Thread(target=watch, name="askwhy time limit", daemon=True).start()
    try:
        working = True
        return work()
    finally:
        working = False
        running.release()
        with interrupting:
            # Withdraw an interruption that was sent but has not arrived.
            interrupt(worker, None)
