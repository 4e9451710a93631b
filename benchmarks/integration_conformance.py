"""Published integration problems: how many are solved, whether any answer is wrong, and how long they take.

python -m benchmarks.integration_conformance FOLDER

FOLDER has .tsv files with a column `integrand`. Answers are judged by the tests' oracle, not by askwhy's own check.
"""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median
from time import process_time
from typing import NamedTuple

import click
import sympy
from sympy.integrals.manualintegrate import manualintegrate

import askwhy
from benchmarks.conformance import read_tsv, table_head, table_row
from tests.integration.oracle import is_antiderivative, parsed

Solver = Callable[[str], str | None]


class Trial(NamedTuple):
    integrand: str
    seconds: float
    verdict: str


class _OverTime(BaseException):
    pass


def ours() -> Solver:
    integrator = askwhy.Integrator()
    return lambda integrand: integrator.integrate(integrand, seconds=600).antiderivative


def sympys(integrand: str) -> str | None:
    try:
        answer = manualintegrate(parsed(integrand), sympy.Symbol("x"))
    except Exception:
        return None
    return None if answer.has(sympy.Integral) else str(answer)


def timed(solve: Solver, integrand: str, limit: float) -> tuple[str | None, float]:
    """The answer, if it comes within so many seconds of CPU time, and the time. Needs POSIX."""

    def stop(*_: object) -> None:
        raise _OverTime

    signal.signal(signal.SIGPROF, stop)
    started = process_time()
    try:
        signal.setitimer(signal.ITIMER_PROF, limit, 0.1)
        try:
            return solve(integrand), process_time() - started
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except _OverTime:
        return None, limit


def trial(solve: Solver, integrand: str, limit: float, *, judged: bool) -> Trial:
    # Neither side may profit from what the other, or the oracle, left in SymPy's cache.
    sympy.core.cache.clear_cache()
    answer, seconds = timed(solve, integrand, limit)
    if answer is None:
        return Trial(integrand, seconds, "unsolved")
    return Trial(integrand, seconds, "wrong" if judged and not is_antiderivative(answer, integrand) else "solved")


def row(name: str, trials: list[Trial], peer: list[Trial]) -> str:
    def cells(each: list[Trial]) -> list[str]:
        solved = sum(one.verdict == "solved" for one in each)
        return [f"{solved} ({solved / len(each):.1%})", f"{median(one.seconds for one in each) * 1000:,.0f} ms"]

    wrong = sum(one.verdict == "wrong" for one in trials)
    return table_row([name, str(len(trials)), *cells(trials), str(wrong), *(cells(peer) if peer else [])])


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seconds", default=2.0, show_default=True, help="CPU time for each problem.")
@click.option("--every", default=1, show_default=True, type=click.IntRange(1), help="Take only every so many.")
@click.option("--peer", is_flag=True, help="Time SymPy's manualintegrate on each too. Its answers are not judged.")
def main(folder: Path, seconds: float, every: int, peer: bool) -> None:
    solve = ours()
    for warm_up in (solve, sympys):
        warm_up("x*sin(x) + 1/(x^2 + x)")
    headings = ["Set", "Problems", "Solved", "Median", "Wrong", *["manualintegrate answers", "Its median"] * peer]
    print(table_head(headings))
    all_ours: list[Trial] = []
    all_peers: list[Trial] = []
    for path in sorted(folder.glob("*.tsv")):
        integrands = [each["integrand"] for each in read_tsv(path)][::every]
        trials = [trial(solve, each, seconds, judged=True) for each in integrands]
        peers = [trial(sympys, each, seconds, judged=False) for each in integrands if peer]
        print(row(path.stem, trials, peers), flush=True)
        all_ours += trials
        all_peers += peers
    if not all_ours:
        raise click.UsageError(f"{folder} has no .tsv files")
    print(row("all", all_ours, all_peers))
    for each in all_ours:
        if each.verdict != "solved":
            print(f"{each.verdict}: {each.integrand}")
    sys.exit(any(each.verdict == "wrong" for each in all_ours))


if __name__ == "__main__":
    main()
