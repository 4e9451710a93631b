"""Measures a job at its two sizes, each in a process of its own, and judges the figures."""

from __future__ import annotations

import cProfile
import gc
import os
import pickle
import pstats
import random
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, TypeVar

from benchmarks.everything.jobs import LINEAR, Command, Failed, Job, Way
from benchmarks.harness import Clock, megabytes

_MOST_SECONDS = 10
# Differences below these are noise.
_LEAST_SECONDS = 0.01
_LEAST_MEGABYTES = 10
_SECONDS_A_MESSAGE = 0.0005
"""Allowed for reading a typed line or a request and writing its reply, which a call from Python does not do."""

T = TypeVar("T")


class Cost(NamedTuple):
    seconds: float
    with_loading: float
    megabytes: float
    """How far the peak rose, with loading."""
    messages: int = 0
    """The lines that were typed, or the requests that were sent."""


class Row(NamedTuple):
    job: str
    way: str
    size: int
    needs: int
    small: Cost | None = None
    large: Cost | None = None
    slower: float = 1
    """Its time at the larger size over that of the job's first way."""
    failure: str = ""

    @property
    def growth(self) -> float:
        assert self.small
        assert self.large
        return max(self.large.seconds, _LEAST_SECONDS) / max(self.small.seconds, _LEAST_SECONDS)

    @property
    def gap(self) -> float:
        """The worst of: growth of time over the need, growth of memory over that of the input, and `slower`."""
        if not (self.small and self.large):
            return float("inf")
        memory = self.large.megabytes / max(self.small.megabytes, _LEAST_MEGABYTES)
        return max(self.growth / self.needs, memory / max(self.needs, LINEAR), self.slower)


def measure(job: Job, ways: Sequence[Way], seed: int) -> list[Row]:
    try:
        return _apart(partial(_rows, job, ways, seed), 3 * _MOST_SECONDS)
    except Failed as error:
        return [Row(job.name, way.name, job.size, job.needs, failure=str(error)) for way in ways]


def profile(job: Job, way: Way, seed: int, order: str) -> None:
    _cost(job, way, job.size, seed + 1, Clock())
    profiler = cProfile.Profile(time.process_time)
    _cost(job, way, 10 * job.size, seed, Clock(profiler))
    pstats.Stats(profiler).strip_dirs().sort_stats(order).print_stats(30)


def _rows(job: Job, ways: Sequence[Way], seed: int) -> list[Row]:
    rows, thresholds = [], gc.get_threshold()
    for way in ways:
        loads = isinstance(way, Command)
        row = Row(job.name, way.name, job.size, max(job.needs, LINEAR) if loads else job.needs)
        try:
            _cost(job, way, max(job.size // 2, 1), seed + 1, Clock())  # Keeps imports off the clock.
            gc.set_threshold(*thresholds)  # The command line sets its own.
            gc.freeze()
            row = row._replace(small=_apart(partial(_cost, job, way, job.size, seed, Clock())))
            row = row._replace(large=_apart(partial(_cost, job, way, 10 * job.size, seed, Clock())))
        except Exception as error:
            row = row._replace(failure=_described(error))
        if rows and row.large and (first := rows[0].large):
            fair = first.with_loading if loads else first.seconds
            fair += row.large.messages * _SECONDS_A_MESSAGE
            row = row._replace(slower=row.large.seconds / max(fair, _LEAST_SECONDS))
        rows.append(row)
    return rows


def _cost(job: Job, way: Way, n: int, seed: int, clock: Clock) -> Cost:
    random.seed(seed)
    with TemporaryDirectory() as folder, chdir(folder):
        for name, text in job.files(n).items():
            Path(name).write_text(text)
        resident, started = megabytes("VmRSS"), time.process_time()
        messages = way.run(n, clock) or 0
        return Cost(clock.seconds, time.process_time() - started, max(clock.megabytes - resident, 0), messages)


def _described(error: Exception) -> str:
    text = str(error) if isinstance(error, Failed) else f"{type(error).__name__}: {error}"
    return " ".join(text.split())[:200]


def _apart(work: Callable[[], T], seconds: int = _MOST_SECONDS) -> T:
    """Works in a fork, which has this process's imports and leaves nothing behind."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            signal.setitimer(signal.ITIMER_PROF, seconds)
            try:
                outcome = work()
            except Exception as error:
                outcome = Failed(_described(error))
            with open(writing, "wb") as pipe:
                pickle.dump(outcome, pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        reply = pipe.read()
    if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGPROF:
        raise Failed(f"no end in {seconds} s")
    outcome = pickle.loads(reply) if reply else Failed("its process died")
    if isinstance(outcome, Failed):
        raise outcome
    return outcome
