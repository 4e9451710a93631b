"""Exact probabilities from uncertain rules, from the program's text to the answers, beside ProbLog."""

from __future__ import annotations

import random
import re
from functools import partial
from typing import NamedTuple

from benchmarks.harness import OURS, Benchmark, Clock, Unavailable

PROBLOG = "ProbLog"


class Problem(NamedTuple):
    """In Prolog's notation, which is turned into ours."""

    clauses: list[tuple[float, str, str]]
    queries: list[str]
    observed: str = ""


def grid(side: int) -> Problem:
    cells = [(x, y) for x in range(side) for y in range(side)]
    steps = [(x, y, x + dx, y + dy) for x, y in cells for dx, dy in ((1, 0), (0, 1), (1, 1))]
    clauses = [(0.5, f"edge(n{x}_{y}, n{u}_{v})", "") for x, y, u, v in steps if max(u, v) < side]
    clauses += [(1, "path(X, Y)", "edge(X, Y)"), (1, "path(X, Z)", "edge(X, Y), path(Y, Z)")]
    return Problem(clauses, [f"path(n0_0, n{side - 1}_{side - 1})"])


def smokers(people: int) -> Problem:
    dice = random.Random(1)
    pairs = {(a, b) for a in range(1, people) for b in dice.sample(range(a), min(a, 2))}
    clauses = [(1.0, f"person(p{a})", "") for a in range(people)]
    clauses += [(1, f"friend(p{a}, p{b})", "") for pair in sorted(pairs) for a, b in (pair, pair[::-1])]
    clauses += [(0.3, "smokes(X)", "person(X)"), (0.2, "smokes(X)", "friend(X, Y), smokes(Y)")]
    clauses += [(0.4, "asthma(X)", "smokes(X)")]
    return Problem(clauses, [f"asthma(p{a})" for a in range(1, people)], "smokes(p0)")


def fault_tree(gates: int) -> Problem:
    """Each gate fails if both its parts do, or either; a tenth of the parts hang on one of five shared supplies."""
    dice = random.Random(1)
    clauses = [(0.01, f"fails(s{supply})", "") for supply in range(5)]
    for gate in range(1, gates + 1):
        parts = [f"fails(g{2 * gate})", f"fails(g{2 * gate + 1})"]
        bodies = [", ".join(parts)] if dice.random() < 0.5 else parts
        clauses += [(0.95, f"fails(g{gate})", body) for body in bodies]
    for part in range(gates + 1, 2 * gates + 2):
        clauses.append((dice.randint(1, 30) / 100, f"fails(g{part})", ""))
        clauses += [(1, f"fails(g{part})", f"fails(s{dice.randrange(5)})")] * (dice.random() < 0.1)
    return Problem(clauses, ["fails(g1)"])


def weather(days: int) -> Problem:
    clauses = [(0.5, "rain(0)", ""), *((1, f"next({day}, {day + 1})", "") for day in range(days))]
    clauses += [(0.7, "rain(Y)", "next(X, Y), rain(X)"), (0.2, "rain(Y)", "next(X, Y), \\+ dry(Y), rain(X)")]
    clauses += [(0.3, "dry(Y)", "next(X, Y)"), (0.1, "rain(Y)", "next(X, Y), \\+ dry(Y)")]
    return Problem(clauses, [f"rain({days})"], f"rain({days // 2})")


def _with_askwhy(problem: Problem, clock: Clock) -> list[float]:
    import askwhy

    lines = ["use probability"]
    for chance, head, body in problem.clauses:
        said = f" with probability {chance}" * (chance < 1)
        condition = body.replace("), ", ") and ").replace("\\+", "not")
        lines.append(f"rule{said}: if {condition} then {head}" if body else f"fact {head}{said}")
    text = re.sub(r"\b[XYZ]\b", lambda found: f"?{found[0]}", "\n".join(lines))
    given = problem.observed and f", given: {problem.observed}"
    askwhy.parse("use probability fact a with probability 0.5").session().query("?p = probability.of(a)")
    with clock:
        session = askwhy.parse(text).session()
        found = [row["p"] for each in problem.queries for row in session.query(f"?p = probability.of({each}{given})")]
    return [round(float(each), 7) for each in found]


def _with_problog(problem: Problem, clock: Clock) -> list[float]:
    try:
        from problog import get_evaluatable
        from problog.program import PrologString
    except ImportError:
        raise Unavailable(PROBLOG) from None

    lines = [
        f"{chance}::" * (chance < 1) + f"{head}{body and f' :- {body}'}." for chance, head, body in problem.clauses
    ]
    lines += [f"query({each})." for each in problem.queries] + [f"evidence({problem.observed})."] * bool(
        problem.observed
    )
    with clock:
        compiler = get_evaluatable()
        found = {str(atom): p for atom, p in compiler.create_from(PrologString("\n".join(lines))).evaluate().items()}
    clock.notes.append(f"ProbLog compiled to {compiler.__name__}")
    return [round(found[each.replace(" ", "")], 7) for each in problem.queries]


BENCHMARKS = [
    Benchmark(
        f"chance-{build.__name__.replace('_', '-')}-{size}",
        title.format(size),
        {OURS: partial(_with_askwhy, build(size)), PROBLOG: partial(_with_problog, build(size))},
        faster={PROBLOG: 2},
        peer_seconds=20,
    )
    for build, title, sizes in [
        (grid, "A path across a grid of side {}", (4, 7)),
        (smokers, "{} smokers who influence each other", (5, 9)),
        (fault_tree, "A fault tree of {} gates with shared supplies", (30, 300)),
        (weather, "Rain over {} days", (30, 300)),
    ]
    for size in sizes
]
