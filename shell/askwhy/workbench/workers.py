"""Runs a job on each block of a table in parallel, and yields the results in input order."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from askwhy.errors import Error
from askwhy.model.collector import collector_paused
from askwhy.tables.sheet import Block
from askwhy.workbench.pools import Job, Result, TaskFuture, TaskResult, WorkerPool, run_task

_FIRST_ROWS = 8
_SERIAL_SECONDS = 0.2
"""Work that ends sooner than this is not worth starting processes for."""


class _TaskSizer:
    """Groups or splits blocks so that tasks take about the same time, however long a case takes."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self.blocks = iter(blocks)
        self.rest: Block | None = None
        self.rows = _FIRST_ROWS

    @collector_paused()
    def next(self) -> list[Block]:
        """The next task's blocks; none at the end of the table."""
        task: list[Block] = []
        rows = 0
        while rows < self.rows and (block := self.rest or next(self.blocks, None)):
            block, self.rest = block.cut(self.rows) if block.size > 2 * self.rows else (block, None)
            task.append(block)
            rows += block.size
        return task

    def adapt_to(self, done: TaskResult, task_seconds: float) -> list[Any]:
        fitting = int(done.rows * task_seconds / max(done.seconds, 1e-6))
        self.rows = max(1, min(fitting, 8 * self.rows, 50_000))
        return done.results


def in_order(
    job: Job[Result], blocks: Iterable[Block], workers: int | None, cluster: str | None
) -> Generator[Result, None, None]:
    """The job's result for each block, or for each part of one. `workers` defaults to one for each core."""
    tasks = _TaskSizer(blocks)
    workers = workers or _cores()
    if cluster is None:
        started = time.perf_counter()
        while workers == 1 or time.perf_counter() - started < _SERIAL_SECONDS:
            if not (task := tasks.next()):
                return
            yield from tasks.adapt_to(run_task(job, task), 0.02)
        starting = _processes(job, workers)
    else:
        from askwhy.workbench.cluster import dask_pool

        starting = dask_pool(job, cluster)
    with starting as pool:
        pending: deque[TaskFuture] = deque()
        while True:
            capacity = pool.capacity()
            while len(pending) < capacity and (task := tasks.next()):
                pending.append(pool.submit(task))
            if not pending:
                return
            yield from tasks.adapt_to(pending.popleft().result(), pool.task_seconds)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _processes(job: Job[Any], workers: int) -> Iterator[WorkerPool]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, initializer=_Worker.start, initargs=(job,))
    try:
        yield WorkerPool(lambda task: pool.submit(_Worker.run_task, task), lambda: 3 * workers, 0.04)
    except BrokenProcessPool:
        hint = "It may have run out of memory: try fewer workers."
        raise Error(
            "worker-lost", "a worker process ended unexpectedly, so the results stop short", None, hint
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


class _Worker:
    """The state of a worker process. Ctrl-C stops its work at once, but never in the middle of sending a result."""

    job: Job[Any]
    busy = False
    interrupted = False

    @classmethod
    def start(cls, job: Job[Any]) -> None:
        cls.job = job
        signal.signal(signal.SIGINT, cls._interrupt)
        threading.Thread(target=cls._end_with_parent, daemon=True).start()

    @classmethod
    def run_task(cls, task: Sequence[Block]) -> TaskResult:
        try:
            cls.busy = True
            if cls.interrupted:
                raise KeyboardInterrupt
            return run_task(cls.job, task)
        finally:
            cls.busy = False

    @classmethod
    def _interrupt(cls, *signal_and_frame: object) -> None:
        cls.interrupted = True
        if cls.busy:
            raise KeyboardInterrupt

    @staticmethod
    def _end_with_parent() -> None:
        from multiprocessing import parent_process

        if parent := parent_process():
            parent.join()
            os._exit(1)
