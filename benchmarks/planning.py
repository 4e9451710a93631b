"""Planning beside pyperplan, inside one program, on problems made to order; and the speed of methods."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.harness import Benchmark, Clock, Side, Unavailable

_PROBLEMS = 10
_ITEMS = 20_000


def _ferry(seed: int) -> tuple[str, str]:
    from tests.planning.problems import FERRY, ferry_problem

    return FERRY, ferry_problem(Random(seed), 12, 6)


def _towers(seed: int, blocks: int = 8, towers: int = 3) -> tuple[str, str]:
    from tests.planning.problems import BLOCKS, blocks_problem, random_towers

    random = Random(seed)
    return BLOCKS, blocks_problem(random_towers(random, blocks, towers), random_towers(random, blocks, towers))


def _ours() -> Callable[[str, str], int]:
    from askwhy import plan

    return lambda domain, problem: len(plan(domain, problem).steps)


def _pyperplan() -> Callable[[str, str], int]:
    try:
        from pyperplan.planner import HEURISTICS, SEARCHES, search_plan
    except ImportError as error:
        raise Unavailable("pip install pyperplan") from error
    return lambda domain, problem: len(search_plan(domain, problem, SEARCHES["gbf"], HEURISTICS["hff"]))


def _side(planner: Callable[[], Callable[[str, str], int]], make: Callable[[int], tuple[str, str]]) -> Side:
    def run(clock: Clock) -> None:
        solve, steps = planner(), 0
        with TemporaryDirectory() as folder:
            paths = [Path(folder, name) for name in ("domain.pddl", "problem.pddl")]
            for seed in range(_PROBLEMS):
                for path, text in zip(paths, make(seed), strict=True):
                    path.write_text(text)
                with clock:
                    steps += solve(*map(str, paths))
        clock.notes.append(f"{steps:,} steps in all")

    return run


def _many_towers(clock: Clock) -> None:
    from askwhy import plan_text

    for blocks, towers in (50, 7), (50, 15), (100, 10), (100, 25):
        problems = [_towers(seed, blocks, towers) for seed in range(_PROBLEMS)]
        with clock:
            found = [plan_text(*texts) for texts in problems]
        best = [each if each.optimal else plan_text(*problems[at], method="optimal") for at, each in enumerate(found)]
        excess = sum(len(one.steps) / len(other.steps) - 1 for one, other in zip(found, best, strict=True)) / _PROBLEMS
        clock.notes.append(f"{blocks} blocks in {towers} towers: {excess:.2%} over optimal")


def _methods(clock: Clock) -> int:
    from askwhy import parse

    session = parse(
        "relation item(n) method pack: if not item(_) do nothing"
        " method pack: if item(?n) as ?item do remove ?item, add packed(?n), pack"
    ).session()
    session.add_all("item", [(number,) for number in range(_ITEMS)])
    with clock:
        session.perform("pack")
    return len(session.facts("packed"))


BENCHMARKS = [
    *(
        Benchmark(
            f"plan-{name}",
            title,
            {"askwhy": _side(_ours, make), "pyperplan": _side(_pyperplan, make)},
            faster={"pyperplan": 2},
            each=(_PROBLEMS, "problem"),
        )
        for name, title, make in [("ferry", "A ferry, 12 cars and 6 ports", _ferry), ("blocks", "8 blocks", _towers)]
    ),
    Benchmark("plan-towers", "Random many-tower goals", {"askwhy": _many_towers}, each=(4 * _PROBLEMS, "problem")),
    Benchmark("methods", "A task 20,000 calls deep", {"askwhy": _methods}, expected=_ITEMS, each=(_ITEMS, "call")),
]
