"""Where a request is worked on, so that a slow one holds up no other.

A small one gets a glance on the event loop, which is all that most need. What is not done by then starts again in a
thread, and what is still not done after a moment there starts again in one of a very few, so that slow requests
neither fill the pool nor take the interpreter from the rest.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TypeVar

from anyio import CapacityLimiter, move_on_after, to_thread

from askwhy.errors import Error, LimitError
from askwhy.model.limits import MAX_WAITING, Limits

_Result = TypeVar("_Result")

OUT_OF_TIME = ("limit-time", "out-of-budget")
_GLANCE = 0.003
_MOMENT = 0.25
_THREADS = 16
_SLOW_THREADS = 2


class Budget:
    """The limits on one request, which may make many calls."""

    __slots__ = ("_end", "limits")

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._end = None if limits.seconds is None else time.monotonic() + limits.seconds

    def left(self) -> Limits:
        """The limits for its next call."""
        if self._end is None:
            return self.limits
        if (seconds := self._end - time.monotonic()) <= 0:
            raise LimitError("limit-time", "out of time")
        return self.limits._replace(seconds=seconds)


class Lanes:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._glance, self._moment = (
            limits._replace(seconds=min(seconds, limits.seconds or seconds)) for seconds in (_GLANCE, _MOMENT)
        )
        self._usual, self._slow = _Pool(_THREADS), _Pool(_SLOW_THREADS)

    async def once(self, work: Callable[[Budget], _Result]) -> _Result:
        """For work that may block or have effects."""
        return await self._usual.run(work, self._limits, self._limits.seconds)

    async def in_stages(self, work: Callable[[Budget], _Result], small: bool) -> _Result:
        """For work that can be dropped and started again."""
        if small:
            try:
                return work(Budget(self._glance))
            except Error as error:
                if error.code not in OUT_OF_TIME:
                    raise
        try:
            return await self._usual.run(work, self._moment, self._limits.seconds)
        except Error as error:
            if error.code not in OUT_OF_TIME:
                raise
        return await self._slow.run(work, self._limits, self._limits.seconds)


class _Pool:
    def __init__(self, threads: int) -> None:
        self._threads = CapacityLimiter(threads)
        self._room = threads + MAX_WAITING

    async def run(self, work: Callable[[Budget], _Result], limits: Limits, patience: float | None) -> _Result:
        """`patience` bounds only the wait for a thread: work that has started is always seen through."""
        if self._room:
            self._room -= 1
            try:
                with move_on_after(patience):
                    return await to_thread.run_sync(lambda: work(Budget(limits)), limiter=self._threads)
            finally:
                self._room += 1
        raise Error("busy", "the server has too many slow requests in hand", None, "Try again in a moment.")
