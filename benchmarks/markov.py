"""Markov logic on friends and smokers made to order. benchmarks/markov_conformance.py runs Alchemy beside it."""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import Any

from benchmarks.harness import Benchmark, Clock, Side

MODEL = """
Friends(person, person)
Smokes(person)
Cancer(person)
1.5 Smokes(x) => Cancer(x)
0.55 Friends(x, y) => (Smokes(x) <=> Smokes(y))
"""

BASE = """
use markov
relation friends(one, other)
relation smokes(person)
formula smoking weight 1.5: if smokes(?x) then cancer(?x)
formula peers weight 0.55: if friends(?x, ?y) then (smokes(?x) iff smokes(?y))
rule weigh: if friends(?p, _) then risk(?p, markov.probability(cancer(?p), seconds: 600))
"""


def people(count: int) -> tuple[list[tuple[str, str]], dict[str, bool]]:
    """Four friends each on average, and whether three in ten smoke."""
    random, names = Random(count), [f"P{number}" for number in range(count)]
    pairs = [random.sample(names, 2) for _ in range(2 * count)]
    known = {name: random.random() < 0.5 for name in random.sample(names, count * 3 // 10)}
    return [(pair[0], pair[1]) for each in pairs for pair in (each, each[::-1])], known


def evidence(count: int) -> str:
    friends, known = people(count)
    lines = [f"Friends({one}, {other})" for one, other in friends]
    return "\n".join(lines + [f"{'!' * (not smokes)}Smokes({name})" for name, smokes in known.items()])


def _files(count: int, work: Callable[[Any], Any]) -> Side:
    def run(clock: Clock) -> None:
        from askwhy import MarkovLogic

        text = evidence(count)
        with clock:
            found = work(MarkovLogic.parse(MODEL, text))
        clock.notes.append(getattr(found, "summary", f"{len(found)} weights"))

    return run


def _rules(clock: Clock) -> None:
    from askwhy import parse

    friends, known = people(1000)
    session = parse(BASE).session()
    session.add_all("friends", friends)
    session.add_all("smokes", [(name,) for name, smokes in known.items() if smokes])
    with clock:
        clock.notes.append(f"{len(session.facts('risk')):,} calls")


BENCHMARKS = [
    *(
        Benchmark(
            f"markov-{name}-{count}", f"{title}, {count:,} people", {"askwhy": _files(count, work)}, megabytes=1000
        )
        for name, title, work, counts in [
            (
                "marginals",
                "Who smokes, to ±0.005",
                lambda logic: logic.marginals("Smokes,Cancer", seconds=600),
                (1000, 10_000),
            ),
            (
                "world",
                "The likeliest world",
                lambda logic: logic.most_probable("Smokes,Cancer", seconds=600),
                (1000, 10_000),
            ),
            ("learning", "Learning the weights", lambda logic: logic.learn(), (1000,)),
        ]
        for count in counts
    ),
    Benchmark("markov-rules", "A rule that asks for each of 1,000 people's risk", {"askwhy": _rules}),
]
