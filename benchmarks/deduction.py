"""Deduction in bulk: closures, same generation, a join, a tree, and reachability asked backward."""

from __future__ import annotations

import random
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from benchmarks import peers
from benchmarks.harness import OURS, Benchmark, Clock
from benchmarks.peers import CLINGO, CLIPS, PROLOG, Facts

Rows = set[tuple[Any, ...]]


class Programs(NamedTuple):
    """One job in four languages. Each concludes `result`, a set of pairs."""

    askwhy: str
    clips: str
    prolog: str
    clingo: str
    query: str | None = None
    """What askwhy is asked backward, with a column for each variable. Without it, askwhy chains forward."""


def _templates(*names: str) -> str:
    return "".join(f"(deftemplate {name} (slot a) (slot b))\n" for name in names)


_FIND_ALL = "work(Facts, Rows) :- maplist(assertz, Facts), findall([A,B], result(A,B), Rows).\n"

CLOSURE = Programs(
    """
    relation edge(a, b)
    rule step: if edge(?a, ?b) then result(?a, ?b)
    rule path: if result(?a, ?b) and edge(?b, ?c) then result(?a, ?c)
    """,
    _templates("edge", "result")
    + """
    (defrule step (edge (a ?a) (b ?b)) => (assert (result (a ?a) (b ?b))))
    (defrule path (result (a ?a) (b ?b)) (edge (a ?b) (b ?c)) => (assert (result (a ?a) (b ?c))))
    """,
    """
    :- dynamic edge/2.
    :- table result/2.
    result(A, B) :- edge(A, B).
    result(A, C) :- result(A, B), edge(B, C).
    """
    + _FIND_ALL,
    "result(A,B) :- edge(A,B). result(A,C) :- result(A,B), edge(B,C). #show result/2.",
)

# A tree has no cycles and only one path between two nodes, so Prolog is quickest there without tabling.
TREE = CLOSURE._replace(
    prolog="""
    :- dynamic edge/2.
    result(A, C) :- edge(B, C), above(B, A).
    above(A, A).
    above(C, A) :- edge(B, C), above(B, A).
    """
    + _FIND_ALL
)

SAME_GENERATION = Programs(
    """
    relation edge(a, b)
    rule siblings: if edge(?p, ?a) and edge(?p, ?b) then result(?a, ?b)
    rule cousins: if result(?p, ?q) and edge(?p, ?a) and edge(?q, ?b) then result(?a, ?b)
    """,
    _templates("edge", "result")
    + """
    (defrule siblings (edge (a ?p) (b ?a)) (edge (a ?p) (b ?b)) => (assert (result (a ?a) (b ?b))))
    (defrule cousins (result (a ?p) (b ?q)) (edge (a ?p) (b ?a)) (edge (a ?q) (b ?b))
      => (assert (result (a ?a) (b ?b))))
    """,
    """
    :- dynamic edge/2.
    :- table result/2.
    result(A, B) :- edge(P, A), edge(P, B).
    result(A, B) :- result(P, Q), edge(P, A), edge(Q, B).
    """
    + _FIND_ALL,
    "result(A,B) :- edge(P,A), edge(P,B). result(A,B) :- result(P,Q), edge(P,A), edge(Q,B). #show result/2.",
)

JOIN = Programs(
    """
    relation one(a, b)
    relation two(a, b)
    relation three(a, b)
    rule join: if one(?a, ?b) and two(?b, ?c) and three(?c, ?d) then result(?a, ?d)
    """,
    _templates("one", "two", "three", "result")
    + """
    (defrule join (one (a ?a) (b ?b)) (two (a ?b) (b ?c)) (three (a ?c) (b ?d)) => (assert (result (a ?a) (b ?d))))
    """,
    """
    :- dynamic one/2, two/2, three/2.
    :- table result/2.
    result(A, D) :- one(A, B), two(B, C), three(C, D).
    """
    + _FIND_ALL,
    "result(A,D) :- one(A,B), two(B,C), three(C,D). #show result/2.",
)

# CLIPS and clingo cannot chain backward, so their rules are written for the one starting node.
REACHABILITY = Programs(
    CLOSURE.askwhy,
    _templates("edge")
    + """
    (deftemplate result (slot b))
    (defrule step (edge (a 0) (b ?b)) => (assert (result (b ?b))))
    (defrule path (result (b ?b)) (edge (a ?b) (b ?c)) => (assert (result (b ?c))))
    """,
    CLOSURE.prolog.replace("findall([A,B], result(A,B)", "findall([B], result(0,B)"),
    "result(B) :- edge(0,B). result(C) :- result(B), edge(B,C). #show result/1.",
    query="result(0, ?b)",
)


def edges(nodes: int, count: int, seed: int = 1) -> list[tuple[int, int]]:
    """Different random edges, none from a node to itself."""
    generator = random.Random(seed)
    found: dict[tuple[int, int], None] = {}
    while len(found) < count:
        a, b = generator.randrange(nodes), generator.randrange(nodes)
        if a != b:
            found[a, b] = None
    return list(found)


def graph(nodes: int, count: int) -> Facts:
    return {"edge": edges(nodes, count)}


def tree(nodes: int) -> Facts:
    generator = random.Random(1)
    return {"edge": [(generator.randrange(child), child) for child in range(1, nodes)]}


def three_tables(values: int, count: int) -> Facts:
    return {name: edges(values, count, seed) for seed, name in enumerate(("one", "two", "three"))}


def with_askwhy(programs: Programs, make: Callable[[], Facts], clock: Clock) -> Rows:
    import askwhy

    kb, facts = askwhy.parse(programs.askwhy), make()
    with clock:
        session = kb.session()
        for name, given in facts.items():
            session.add_all(name, given)
        if programs.query:
            rows = [(row["b"],) for row in session.query(programs.query)]
        else:
            session.run()
            rows = list(session.facts("result"))
    return set(rows)


def _with_clips(programs: Programs, make: Callable[[], Facts], clock: Clock) -> Rows:
    environment, facts = peers.clips_environment(programs.clips), make()
    with clock:
        for name, given in facts.items():
            add = environment.find_template(name).assert_fact
            for a, b in given:
                add(a=a, b=b)
        environment.run()
        found = peers.clips_facts(environment, "result")
    return peers.clips_rows(found)


def _with_prolog(programs: Programs, make: Callable[[], Facts], clock: Clock) -> Rows:
    return set(map(tuple, peers.prolog(clock, programs.prolog, make())))


def _with_clingo(programs: Programs, make: Callable[[], Facts], clock: Clock) -> Rows:
    (atoms,) = peers.clingo_models(clock, programs.clingo, make())
    return peers.clingo_rows(atoms)


def _sides(programs: Programs, make: Callable[[], Facts]) -> dict[str, Callable[[Clock], Rows]]:
    engines = {OURS: with_askwhy, CLIPS: _with_clips, PROLOG: _with_prolog, CLINGO: _with_clingo}
    return {name: partial(side, programs, make) for name, side in engines.items()}


def _counted(side: Callable[[Clock], Rows], clock: Clock) -> int:
    return len(side(clock))


BENCHMARKS = [
    Benchmark(
        "closure-500",
        "Transitive closure: 500 nodes, 10,000 edges",
        _sides(CLOSURE, partial(graph, 500, 10_000)),
        faster={CLIPS: 10, PROLOG: 3, CLINGO: 3},
        smaller={CLIPS: 5},
    ),
    Benchmark(
        "closure-1000",
        "Transitive closure: 1,000 nodes, 50,000 edges",
        {name: partial(_counted, side) for name, side in _sides(CLOSURE, partial(graph, 1_000, 50_000)).items()},
        expected=1_000**2,  # No peer ends in time to compare with, but in this graph every node reaches every node.
        megabytes=300,
        peer_seconds=20,
    ),
    Benchmark(
        "same-generation",
        "Same generation: 500 nodes, 2,000 edges",
        _sides(SAME_GENERATION, partial(graph, 500, 2_000)),
        faster={CLIPS: 5, PROLOG: 2},
    ),
    Benchmark(
        "join",
        "Three-way join: 10,000 rows each, 500 values",
        _sides(JOIN, partial(three_tables, 500, 10_000)),
        faster={CLIPS: 5, PROLOG: 2},
    ),
    Benchmark("tree", "Ancestors in a tree of 50,000 nodes", _sides(TREE, partial(tree, 50_000)), faster={CLIPS: 2}),
    Benchmark(
        "reachability",
        "Reachability from one node, backward: 50,000 nodes, 200,000 edges",
        _sides(REACHABILITY, partial(graph, 50_000, 200_000)),
        faster={PROLOG: 2},
    ),
]
