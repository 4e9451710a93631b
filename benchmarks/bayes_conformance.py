"""Published Bayes nets: the expected answers, the samplers' error bars, and speed beside pgmpy and pyAgrum.

python -m benchmarks.bayes_conformance FOLDER [--samplers]

FOLDER has BIF files, and an expected.tsv with the columns file, query, evidence (A=x;B=y), state and probability.
Times are the least CPU time of several runs, with the net already read.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import click

import askwhy
from benchmarks.bayes import SOLVERS, Solver
from benchmarks.conformance import read_tsv
from benchmarks.harness import OURS, Unavailable

_RUNS = 7
_TOLERANCE = 1e-6


class Query(NamedTuple):
    file: str
    variable: str
    given: dict[str, str]
    state: str
    probability: float


def _queries(folder: Path) -> list[Query]:
    rows = read_tsv(folder / "expected.tsv")
    return [
        Query(row["file"], row["query"], given, row["state"], float(row["probability"]))
        for row in rows
        for given in [dict(each.split("=", 1) for each in row["evidence"].split(";") if each)]
    ]


def _milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(_RUNS):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return 1000 * min(times)


def _solvers(path: Path) -> dict[str, Solver]:
    found = {}
    for name, read in SOLVERS.items():
        try:
            found[name] = read(path)
        except Unavailable as error:
            click.echo(f"{name}, {path.name}: {error}", err=True)
    return found


def _compared(times: dict[str, float]) -> str:
    return ", ".join(
        f"{name} {each:.3g} ms" + f" ({each / times[OURS]:.1f}×)" * (name != OURS) for name, each in times.items()
    )


def _exact(path: Path, queries: list[Query]) -> int:
    solvers = _solvers(path)
    worst = [abs(solvers[OURS].one(each.variable, each.given)[each.state] - each.probability) for each in queries]
    singly = {
        name: sum(_milliseconds(partial(solver.one, each.variable, each.given)) for each in queries) / len(queries)
        for name, solver in solvers.items()
    }
    click.echo(f"{path.name}: greatest error {max(worst):.1e}\n  one query: {_compared(singly)}")
    for title, given in ("no evidence", {}), ("the first query's evidence", queries[0].given):
        times = {name: _milliseconds(partial(each.every, given)) for name, each in solvers.items() if each.every}
        click.echo(f"  all marginals, {title}: {_compared(times)}")
    return sum(error <= _TOLERANCE for error in worst)


def _sampled(folder: Path, queries: list[Query], method: str) -> None:
    errors, guaranteed, refused, started = [], 0, [], time.process_time()
    for seed, query in enumerate(queries):
        net = askwhy.network(folder / query.file)
        given = {} if method == "forward" else query.given
        truth = query.probability if given else net.belief(query.variable)[query.state]
        try:
            found = net.estimate([query.variable], given, method=method, seed=seed)
        except askwhy.LimitError as error:
            refused.append(f"{query.file} {query.variable}: {error.code}")
            continue
        errors.append(abs(found.beliefs[query.variable][query.state] - truth) / found.error)
        guaranteed += found.guaranteed
    click.echo(
        f"{method}: {sum(each <= 1 for each in errors)} of {len(errors)} within their bars, {guaranteed} by Hoeffding's"
        f" bound; the worst is {max(errors):.2f} of its bar; {time.process_time() - started:.1f} s in all",
    )
    for each in refused:
        click.echo(f"  refused {each}")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--samplers", is_flag=True, help="Check the four samplers instead; forward without the evidence.")
def main(folder: Path, samplers: bool) -> None:
    queries = _queries(folder)
    if samplers:
        for method in "forward", "rejection", "likelihood_weighting", "gibbs":
            _sampled(folder, queries, method)
        return
    right = sum(_exact(folder / file, list(group)) for file, group in groupby(queries, lambda query: query.file))
    click.echo(f"{right} of {len(queries)} within {_TOLERANCE:g}")
    raise SystemExit(right < len(queries))


if __name__ == "__main__":
    main()
