"""Measurements, judged against their targets, as rows of a Markdown table."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from benchmarks.harness import OURS, Benchmark
from benchmarks.worker import Measurement, digest

HEADER = "| Workload | askwhy | Beside | Its time | askwhy's speed | Target |\n| --- | --- | --- | --- | --- | --- |"


class Report(NamedTuple):
    rows: list[str]
    faults: list[str]
    """Failures and wrong answers. A missed target is only marked in its row."""


def report(benchmark: Benchmark, measured: Mapping[str, Measurement]) -> Report:
    ours = measured.get(OURS)
    first = [benchmark.title, _cost(benchmark, ours) if ours else ""]
    if ours and ours.outcome == "done" and benchmark.megabytes:
        first[1] += f" (within {benchmark.megabytes:g} MB: {_verdict(ours.megabytes <= benchmark.megabytes)})"
    others = [
        [side, _cost(benchmark, theirs), *_comparison(benchmark, side, ours, theirs)]
        for side, theirs in measured.items()
        if side != OURS
    ]
    rows = [(["", ""] if index else first) + cells for index, cells in enumerate(others or [[""] * 4])]
    return Report([f"| {' | '.join(row)} |" for row in rows], _faults(benchmark, measured))


def _faults(benchmark: Benchmark, measured: Mapping[str, Measurement]) -> list[str]:
    faults = [
        f"{benchmark.name}: {side} {run.outcome}"
        for side, run in measured.items()
        if run.outcome == "failed" or (side == OURS and run.outcome != "done")
    ]
    answers = {"expected": digest(benchmark.expected)} | {side: run.answer for side, run in measured.items()}
    given = {side: answer for side, answer in answers.items() if answer is not None}
    if len(set(given.values())) > 1:
        lines = "".join(f"\n  {side}: {answer}" for side, answer in given.items())
        faults.append(f"{benchmark.name}: the answers differ{lines}")
    return faults


def _cost(benchmark: Benchmark, run: Measurement) -> str:
    if run.outcome == "timed out":
        return f"no end in {run.seconds:g} s"
    if run.outcome != "done":
        return ": ".join([run.outcome, *run.notes])
    time = _duration(run.seconds)
    if benchmark.each:
        count, unit = benchmark.each
        time = f"{_duration(run.seconds / count)} per {unit}"
    memory = f", {run.megabytes:,.0f} MB" if run.megabytes else ""
    return "; ".join([time + memory, *run.notes])


def _comparison(benchmark: Benchmark, side: str, ours: Measurement | None, theirs: Measurement) -> tuple[str, str]:
    if ours is None or not (ours.outcome == theirs.outcome == "done" and ours.seconds):
        return "", ""
    ratio = theirs.seconds / ours.seconds
    targets = []
    if target := benchmark.faster.get(side):
        targets.append(f"{_figure(target)}×: {_verdict(ratio >= target)}")
    if target := benchmark.smaller.get(side):
        targets.append(f"1/{target:g} of its memory: {_verdict(ours.megabytes * target <= theirs.megabytes)}")
    return f"{_figure(ratio)}×", "; ".join(targets)


def _verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def _figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 10 else f"{number:.2g}"


def _duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{_figure(seconds * scale)} {unit}"
