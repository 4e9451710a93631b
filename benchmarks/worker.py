"""Runs one side of one benchmark in a process of its own."""

from __future__ import annotations

import hashlib
import json
import os
import resource
import signal
import subprocess
import sys
from collections.abc import Sized
from importlib import import_module
from pathlib import Path
from typing import Literal, NamedTuple

from benchmarks.harness import OURS, Benchmark, Clock, Unavailable

ROOT = Path(__file__).parent.parent
_OUR_SECONDS = 600
_WORTH_REPEATING = 5.0


class Measurement(NamedTuple):
    outcome: Literal["done", "timed out", "unavailable", "failed"]
    seconds: float = 0.0
    megabytes: float = 0.0
    answer: str | None = None
    notes: tuple[str, ...] = ()


def digest(answer: object) -> str | None:
    """An answer in a line: itself if it is short, else its size and a hash."""
    if answer is None:
        return None
    text = repr(sorted(answer) if isinstance(answer, set | frozenset) else answer)
    if len(text) <= 200:
        return text
    size = f"{len(answer):,} items, " if isinstance(answer, Sized) else ""
    return size + hashlib.sha256(text.encode()).hexdigest()[:12]


def measure(file: str, benchmark: Benchmark, side: str, repeats: int) -> Measurement:
    """The best of several runs, each in a fresh process. A slow run is not repeated."""
    runs: list[Measurement] = []
    for _ in range(repeats):
        run = _spawn(file, benchmark, side)
        if run.outcome != "done":
            return run
        runs.append(run)
        if run.seconds > _WORTH_REPEATING:
            break
    return min(runs, key=lambda run: run.seconds)


def _spawn(file: str, benchmark: Benchmark, side: str) -> Measurement:
    command = [sys.executable, "-m", "benchmarks.worker", file, benchmark.name, side]
    # An installed package has its bytecode, as the peers do; without it every start would compile askwhy anew.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    process = subprocess.run(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True)
    if process.returncode == -signal.SIGXCPU:
        return Measurement("timed out", _limit(benchmark, side))
    if process.returncode:
        return Measurement("failed")
    return Measurement(*json.loads(process.stdout.splitlines()[-1]))


def _limit(benchmark: Benchmark, side: str) -> int:
    return _OUR_SECONDS if side == OURS else benchmark.peer_seconds


def _work(file: str, name: str, side: str) -> Measurement:
    benchmark = next(each for each in import_module(file).BENCHMARKS if each.name == name)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (_limit(benchmark, side), resource.getrlimit(resource.RLIMIT_CPU)[1]))
    clock = Clock()
    try:
        answer = benchmark.sides[side](clock)
    except (Unavailable, ModuleNotFoundError) as error:
        if side == OURS:
            raise
        return Measurement("unavailable", notes=(str(error),))
    except subprocess.CalledProcessError as error:
        if error.returncode != -signal.SIGXCPU:
            raise
        return Measurement("timed out", _limit(benchmark, side))
    return Measurement("done", clock.seconds, clock.megabytes, digest(answer), tuple(clock.notes))


if __name__ == "__main__":
    print("\n" + json.dumps(_work(*sys.argv[1:])), flush=True)
    os._exit(0)  # Freeing millions of facts one by one would only cost time.
