"""Bayes nets beside pgmpy and pyAgrum, on nets made to order; and from rules."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.harness import OURS, Benchmark, Clock, Side, Unavailable

Given = Mapping[str, str]

_QUERIES = 200
_PASSES = 20
_PATIENTS = 10_000
_CASES = 20_000


class Solver(NamedTuple):
    one: Callable[[str, Given], Mapping[str, float]]
    every: Callable[[Given], object] | None


def _ours(path: Path) -> Solver:
    from askwhy import network

    net = network(path)
    return Solver(net.belief, lambda given: net.marginals(given=given))


def _pgmpy(path: Path) -> Solver:
    try:
        with warnings.catch_warnings(action="ignore"):
            from pgmpy.inference import VariableElimination
            from pgmpy.readwrite import BIFReader
    except ImportError as error:
        raise Unavailable("pip install pgmpy") from error
    inference = VariableElimination(BIFReader(str(path)).get_model())

    def one(variable: str, given: Given) -> Mapping[str, float]:
        found = inference.query([variable], dict(given), show_progress=False)
        return dict(zip(found.state_names[variable], found.values.tolist(), strict=True))

    return Solver(one, None)


def _pyagrum(path: Path, kept: bool) -> Solver:
    """Lazy propagation, with the target named so that it prunes: in a new engine each time, or in one that is kept."""
    try:
        import pyagrum
    except ImportError as error:
        raise Unavailable("pip install pyagrum") from error
    pyagrum.setNumberOfThreads(1)
    try:
        net = pyagrum.loadBN(str(path))
    except pyagrum.GumException as error:
        raise Unavailable("it cannot read this file") from error
    labels = {name: net.variable(name).labels() for name in net.names()}
    for_one = pyagrum.LazyPropagation(net)

    def one(variable: str, given: Given) -> Mapping[str, float]:
        engine = for_one if kept else pyagrum.LazyPropagation(net)
        engine.setEvidence(dict(given))
        engine.setTargets({variable})
        return dict(zip(labels[variable], engine.posterior(variable).tolist(), strict=True))

    def every(given: Given) -> object:
        engine = pyagrum.LazyPropagation(net)
        engine.setEvidence(dict(given))
        engine.makeInference()
        return [engine.posterior(name) for name in labels]

    return Solver(one, None if kept else every)


SOLVERS: dict[str, Callable[[Path], Solver]] = {
    OURS: _ours,
    "pgmpy": _pgmpy,
    "pyAgrum": lambda path: _pyagrum(path, False),
    "pyAgrum, engine kept": lambda path: _pyagrum(path, True),
}


def _side(read: Callable[[Path], Solver], size: int, singly: bool) -> Side:
    def run(clock: Clock) -> float | None:
        from tests.bayes.nets import random_bif

        random = Random(size)
        with TemporaryDirectory() as folder:
            Path(folder, "net.bif").write_text(random_bif(random, size))
            solver = read(Path(folder, "net.bif"))
        total = 0.0
        for _ in range(_QUERIES if singly else _PASSES):
            variable, *observed = (f"v{each}" for each in random.sample(range(size), 6))
            given = {each: random.choice(["s0", "s1"]) for each in observed}
            with clock:
                if singly:
                    total += solver.one(variable, given)["s0"]
                elif solver.every:
                    solver.every(given)
        return round(total, 3) if singly else None

    return run


def _from_rules(clock: Clock) -> None:
    from askwhy import parse

    session = parse(
        'import "burglar" relation report(house, variable, state)'
        " rule: if report(?h, dog_barks, _) then risk_at(?h) = bayes.belief(chance, burglar, given: report, about: ?h)"
        " rule: if risk_at(?h) > 0.2 then visit(?h)"
    ).session()
    session.query("risk > 0")
    random = Random(0)
    names = "dog_barks", "bin_falls", "neighbour_phones"
    rows = [(house, name, random.choice(["yes", "no"])) for house in range(_PATIENTS) for name in names]
    with clock:
        session.add_all("report", rows)
        visits = len(session.query("visit(?h)"))
    clock.notes.append(f"{visits:,} to visit")


def _learning(clock: Clock) -> None:
    from askwhy import learn_network, network
    from tests.bayes.nets import random_bif

    with TemporaryDirectory() as folder:
        Path(folder, "net.bif").write_text(random_bif(Random(0), 40))
        true = network(Path(folder, "net.bif"))
    cases = true.sample(_CASES)
    learn_network(cases[:10], [])
    with clock:
        found = learn_network(cases)
    links, true_links = ({frozenset(arrow) for arrow in net.arrows} for net in (found, true))
    clock.notes.append(f"{len(links & true_links)} of {len(true_links)} links found, {len(links - true_links)} false")


BENCHMARKS = [
    *(
        Benchmark(
            f"bayes-query-{size}",
            f"One query with 5 findings, {size:,} variables",
            {name: _side(read, size, True) for name, read in SOLVERS.items()},
            faster={"pgmpy": 2, "pyAgrum": 1, "pyAgrum, engine kept": 1},
            each=(_QUERIES, "query"),
        )
        for size in (10, 100, 1000)
    ),
    *(
        Benchmark(
            f"bayes-all-{size}",
            f"All marginals, {size:,} variables",
            {name: _side(SOLVERS[name], size, False) for name in (OURS, "pyAgrum")},
            faster={"pyAgrum": 1 / 3},
            each=(_PASSES, "pass"),
        )
        for size in (100, 1000)
    ),
    Benchmark("bayes-rules", "A rule asks about 10,000 subjects", {OURS: _from_rules}, each=(_PATIENTS, "subject")),
    Benchmark("bayes-learning", "Structure search, 40 variables and 20,000 cases", {OURS: _learning}),
]
