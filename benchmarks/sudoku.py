"""The sudoku solver that comes with CLIPS, converted rule for rule as the benchmark runs.

Set CLIPS_EXAMPLES to the folder `examples` in a checkout of github.com/smarr/CLIPS. Without it, this
file has no benchmarks.
"""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path

from benchmarks import peers
from benchmarks.harness import OURS, Benchmark, Clock
from benchmarks.peers import CLIPS

PUZZLES = [
    "2x2-p1",
    *(f"3x3-p{number}" for number in range(1, 19)),
    *(f"4x4-p{number}" for number in (1, 3, 4, 8, 9, 10, 13, 17)),
    *(f"5x5-p{number}" for number in (1, 3, 4, 6, 9, 11)),
]


def _files(puzzle: str) -> list[Path]:
    names = "sudoku", "solve", "output-none", f"puzzles/grid{puzzle}"
    return [Path(os.environ["CLIPS_EXAMPLES"], "sudoku", f"{name}.clp") for name in names]


def _with_askwhy(puzzle: str, clock: Clock) -> list[tuple[int, int, int]]:
    import askwhy

    kb = askwhy.parse(askwhy.convert(*_files(puzzle)))
    # A base's first run compiles the code that only some runs need. CLIPS compiles all of it on loading.
    first = Clock()
    for timer in (first, clock):
        with timer:
            session = kb.session()
            firings = session.run().firings
            cells = session.facts("possible")
    clock.notes.append(f"{firings:,} firings; first run {first.seconds * 1000:,.0f} ms")
    return sorted(row[:3] for row in cells)


def _with_clips(puzzle: str, clock: Clock) -> list[tuple[int, int, int]]:
    environment = peers.clips_environment("\n".join(path.read_text() for path in _files(puzzle)))
    with clock:
        firings = environment.run()
        cells = peers.clips_facts(environment, "possible")
    clock.notes.append(f"{firings:,} firings")
    return sorted((cell["row"], cell["column"], cell["value"]) for cell in cells)


BENCHMARKS = [
    Benchmark(
        f"sudoku-{puzzle}",
        f"Sudoku {puzzle}",
        {OURS: partial(_with_askwhy, puzzle), CLIPS: partial(_with_clips, puzzle)},
        faster={CLIPS: 0.5},
    )
    for puzzle in (PUZZLES if "CLIPS_EXAMPLES" in os.environ else ())
]
