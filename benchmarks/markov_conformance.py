"""Markov logic on outside files: known answers, learned weights, UW-CSE, and Alchemy 2 side by side.

    python -m benchmarks.markov_conformance FOLDER expected|learning|areas
    python -m benchmarks.markov_conformance FOLDER race --alchemy PATH/infer

FOLDER has expected.tsv and the files that it names, pracmln/smoking{.mln,-train.db}, and uwcse/.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
from itertools import groupby
from math import log
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import click

from askwhy import MarkovLogic
from benchmarks.conformance import read_tsv

_AREAS = ("ai", "graphics", "language", "systems", "theory")
_UW_MODEL = "uwcse/uwcse-unit-weights.mln"


def _expected(folder: Path) -> bool:
    rows = read_tsv(folder / "expected.tsv")
    passed = True
    for (model, evidence, query), group in groupby(rows, lambda row: (row["mln"], row["db"], row["query"])):
        logic, own, figures = MarkovLogic.load(folder / model, folder / evidence), list(group), []
        for column, split in ("textbook", False), ("clause_split", True):
            for method, limit in ("exact", 1e-6), ("gibbs", 0.02), ("mcsat", 0.02):
                found = logic.marginals(query, method=method, split=split)
                gap = max(abs(found[row["atom"]] - float(row[f"p_{column}"])) for row in own)
                figures.append(f"{method} {gap:.1e}")
                passed &= gap <= limit
            for method in "exact", "walksat":
                world = logic.most_probable(query, method=method, split=split)
                wrong = sum(row[f"map_{column}"] not in ("tie", f"{world[row['atom']]:.0f}") for row in own)
                figures.append(f"{method} world {wrong} wrong")
                passed &= not wrong
            click.echo(f"{model}, {column}: {', '.join(figures)}")
            figures.clear()
    return passed


def _learning(folder: Path) -> bool:
    weights = MarkovLogic.load(folder / "pracmln/smoking.mln", folder / "pracmln/smoking-train.db").learn()
    click.echo(weights.text)
    return [round(each, 4) for each in weights.values()] == [0.6467, 1.5199]


def _areas(folder: Path) -> bool:
    """Learn on four areas and predict advisedBy in the fifth, with one unit formula added, as Alchemy adds it."""
    from sklearn.metrics import average_precision_score

    model = (folder / _UW_MODEL).read_text() + "\n0 advisedBy(s, p)\n"
    evidence = {area: (folder / f"uwcse/{area}.db").read_text() for area in _AREAS}
    truth = {area: (folder / f"uwcse/{area}-truth.db").read_text() for area in _AREAS}
    others = [name for name in re.findall(r"^(\w+)\(", model, re.MULTILINE) if name != "advisedBy"]
    scores = []
    for area in _AREAS:
        training = [f"{evidence[each]}\n{truth[each]}" for each in _AREAS if each != area]
        learned = MarkovLogic.parse(model, *training).learn("advisedBy", prior=1, seconds=600)
        labels = {line.lstrip("!"): not line.startswith("!") for line in truth[area].replace(" ", "").split()}
        people = ", ".join(sorted({name for atom in labels for name in re.findall(r"[(,](\w+)", atom)}))
        logic = MarkovLogic.parse(f"person = {{{people}}}\n{learned.text}", evidence[area])
        found = logic.marginals("advisedBy", closed=others, seconds=600)
        precision = average_precision_score(list(labels.values()), [found[atom] for atom in labels])
        likelihood = mean(log(max(found[atom] if true else 1 - found[atom], 1e-9)) for atom, true in labels.items())
        scores.append((precision, likelihood))
        click.echo(f"{area}: AUC-PR {precision:.3f}, CLL {likelihood:.3f}; {found.summary}")
    click.echo(f"mean: AUC-PR {mean(each for each, _ in scores):.3f}, CLL {mean(each for _, each in scores):.3f}")
    return True


def _timed(name: str, command: list[str]) -> tuple[float, float]:
    """A whole process's CPU seconds and peak megabytes."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, use = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{name} failed")
    seconds, megabytes = use.ru_utime + use.ru_stime, use.ru_maxrss / 1024
    click.echo(f"{name}: {seconds:.2f} s, {megabytes:.0f} MB")
    return seconds, megabytes


def _race(folder: Path, alchemy: str, samples: int) -> bool:
    model, evidence = str(folder / _UW_MODEL), str(folder / "uwcse/ai.db")
    ours = [sys.executable, "-m", "askwhy", "markov", model, evidence, "--query", "advisedBy", "--seconds", "600"]
    runs = [
        _timed(f"askwhy {method}, {samples} samples", [*ours, "--method", method, "--samples", str(samples)])
        for method in ("auto", "mcsat")
    ]
    _timed("askwhy, until the errors are at most 0.005", ours)
    with TemporaryDirectory() as scratch:
        theirs = [alchemy, "-i", model, "-e", evidence, "-q", "advisedBy", "-r", f"{scratch}/result", "-ms"]
        peer, _ = _timed(f"Alchemy MC-SAT, {samples} samples", [*theirs, "-maxSteps", str(samples)])
    click.echo(f"askwhy is {peer / runs[0][0]:.1f} times as fast, and {peer / runs[1][0]:.1f} with mcsat")
    return all(2 * seconds <= peer and megabytes < 1024 for seconds, megabytes in runs)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("check", type=click.Choice(["expected", "learning", "areas", "race"]))
@click.option("--alchemy", type=click.Path(exists=True, dir_okay=False), help="Alchemy's infer program.")
@click.option("--samples", default=400, show_default=True, help="For each side of the race.")
def main(folder: Path, check: str, alchemy: str | None, samples: int) -> None:
    if check != "race":
        sys.exit(not {"expected": _expected, "learning": _learning, "areas": _areas}[check](folder))
    if not alchemy:
        raise click.UsageError("the race needs --alchemy")
    sys.exit(not _race(folder, alchemy, samples))


if __name__ == "__main__":
    main()
