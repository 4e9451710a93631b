"""What a benchmark is, and the clock that its sides are timed by."""

from __future__ import annotations

import resource
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cProfile import Profile

OURS = "askwhy"


def _cpu_seconds() -> float:
    uses = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(use.ru_utime + use.ru_stime for use in uses)


def megabytes(measure: str = "VmHWM") -> float:
    """This process's peak resident memory, or with "VmRSS" its present one. Needs Linux.

    `getrusage` would not do: its peak starts from that of the parent process.
    """
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith(measure)) / 1024


class Clock:
    """Adds up the CPU time spent inside `with clock:`, that of finished child processes included."""

    def __init__(self, profile: Profile | None = None) -> None:
        self.seconds = 0.0
        self.megabytes = 0.0
        """Peak memory when the clock last stopped. A side whose work is done elsewhere sets it, or clears it."""
        self.notes: list[str] = []
        """Other figures worth printing."""
        self._profile = profile

    def __enter__(self) -> None:
        self._started = _cpu_seconds()
        if self._profile:
            self._profile.enable()

    def __exit__(self, *raised: object) -> None:
        if self._profile:
            self._profile.disable()
        self.seconds += _cpu_seconds() - self._started
        if sys.platform == "linux":
            self.megabytes = megabytes()


Side = Callable[[Clock], object]
"""Prepares, does the work inside `with clock:`, and returns the answer, or None if it has none to compare.

Answers are compared by `repr`, and a set is sorted first. A side imports its own engine when it is called, so that
no other side pays for that in memory.
"""


class Unavailable(Exception):
    """A peer that is not installed."""


@dataclass(frozen=True)
class Benchmark:
    name: str
    title: str
    sides: Mapping[str, Side]
    """The one named "askwhy" is measured against each of the others."""
    faster: Mapping[str, float] = field(default_factory=dict)
    """Targets: how many times faster than each of these sides."""
    smaller: Mapping[str, float] = field(default_factory=dict)
    """Targets: how many times less memory."""
    megabytes: float | None = None
    """A target for askwhy's peak memory."""
    expected: object = None
    """The answer, where it is known beforehand."""
    each: tuple[int, str] | None = None
    """How many of what the work consists of, such as `(5000, "case")`, to print the time for one."""
    peer_seconds: int = 60
    """The CPU time after which a peer is given up."""
