"""The prover on a base of many facts, called from a rule once for each person."""

from __future__ import annotations

from benchmarks.harness import Benchmark, Clock, Side

_BASE = """
use resolution
relation person(name)
relation parent(older, younger)
relation carrier(name)
formula: if parent(?x, ?y) and carrier(?x) then carrier(?y) or tested(?y)
formula: if carrier(?x) or tested(?x) then at_risk(?x)
rule: if person(?p) and resolution.proves(at_risk(?p)) then flagged(?p)
"""


def _flagging(people: int) -> Side:
    def run(clock: Clock) -> int:
        import askwhy

        session = askwhy.parse(_BASE).session()
        with clock:
            session.add_all("person", [(f"p{n}",) for n in range(people)])
            session.add_all("parent", [(f"p{n // 2}", f"p{n}") for n in range(people // 2, people)])
            session.add_all("carrier", [(f"p{n}",) for n in range(0, people // 2, 3)])
            return len(session.facts("flagged"))

    return run


BENCHMARKS = [
    Benchmark(
        f"proofs-{people}",
        f"A proof for each of {people:,} people",
        {"askwhy": _flagging(people)},
        each=(people, "goal"),
    )
    for people in (1_000, 10_000)
]
