"""What the runs on published problems share: their tables, and a command under a limit on CPU time."""

from __future__ import annotations

import csv
import resource
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path


def read_tsv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def table_row(cells: Iterable[object]) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def table_head(headings: Sequence[str]) -> str:
    return f"{table_row(headings)}\n{table_row(['---'] * len(headings))}"


def run_limited(
    command: Sequence[str | Path], limit: int, environment: Mapping[str, str] | None = None
) -> tuple[subprocess.CompletedProcess[str], float]:
    """The finished command, and the CPU time that it took."""

    def restrict() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (limit, limit))

    started = _children_seconds()
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=restrict, env=environment)
    return done, _children_seconds() - started


def _children_seconds() -> float:
    use = resource.getrusage(resource.RUSAGE_CHILDREN)
    return use.ru_utime + use.ru_stime
