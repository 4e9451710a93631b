"""TPTP problems through the command `askwhy prove`: how many are settled, and whether any status is wrong.

python -m benchmarks.resolution_conformance FOLDER --peer

FOLDER has the problems, as .p files at any depth, and the Axioms that they include. The right status is the one in each
file's header. The limit is on CPU time, start-up and the checking of proofs included. Needs POSIX.
"""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click

from benchmarks.conformance import run_limited, table_head, table_row

_REFUTED = {"Theorem", "Unsatisfiable", "ContradictoryAxioms"}
_OPEN = {"Satisfiable", "CounterSatisfiable"}
_UNSETTLED = {"Timeout", "GaveUp", "ResourceOut"}
_HEADER = re.compile(r"^% Status\s*:\s*(\w+)", re.MULTILINE)
_STATUS = re.compile(r"SZS status (\w+)")


class Run(NamedTuple):
    status: str
    seconds: float


class Trial(NamedTuple):
    problem: Path
    expected: str
    has_equality: bool
    runs: list[Run]

    def is_right(self, side: int) -> bool:
        return self.runs[side].status in (_REFUTED if self.expected in _REFUTED else _OPEN)


def run(command: Sequence[str | Path], folder: Path, limit: int) -> Run:
    done, seconds = run_limited(command, limit, os.environ | {"TPTP": str(folder.resolve())})
    if done.returncode < 0 or seconds > limit:
        return Run("Timeout", seconds)
    found = _STATUS.search(done.stdout)
    return Run(found[1] if found else done.stderr.partition("\n")[0], seconds)


def row(name: str, trials: list[Trial]) -> str:
    cells = [name, str(len(trials))]
    for side in range(len(trials[0].runs)):
        times = [each.runs[side].seconds for each in trials if each.is_right(side)]
        cells += [str(len(times)), f"{median(times):.2f} s" if times else ""]
    return table_row(cells)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seconds", default=2, show_default=True, help="CPU time for each problem.")
@click.option("--every", default=1, show_default=True, type=click.IntRange(1), help="Take only every so many.")
@click.option("--peer", is_flag=True, help="Run the prover E too, as `eprover --auto -s`.")
@click.option("--verbose", is_flag=True, help="List each problem's result.")
def main(folder: Path, seconds: int, every: int, peer: bool, verbose: bool) -> None:
    if peer and not shutil.which("eprover"):
        raise click.UsageError("eprover is not installed")
    commands = [[sys.executable, "-m", "askwhy", "prove", "--seconds", "3600"], *[["eprover", "--auto", "-s"]] * peer]
    trials = []
    for problem in sorted(folder.rglob("*.p"))[::every]:
        text = problem.read_text(errors="replace")
        if (header := _HEADER.search(text)) and header[1] in _REFUTED | _OPEN:
            has_equality = bool(re.search(r"^[^%\n]*[^<]=[^>]", text, re.MULTILINE))
            runs = [run([*command, problem], folder, seconds) for command in commands]
            trials.append(Trial(problem, header[1], has_equality, runs))
            if verbose:
                print(problem.name, *[f"{each.status} {each.seconds:.2f}" for each in runs], file=sys.stderr)
    if not trials:
        raise click.UsageError(f"{folder} has no .p file with a status in its header")
    headings = ["Problems", "Count", "askwhy", "Median time", *["E", "Median time"] * peer]
    print(table_head(headings))
    groups = {
        "Provable, without `=` in the file": [
            each for each in trials if each.expected in _REFUTED and not each.has_equality
        ],
        "Provable, with it": [each for each in trials if each.expected in _REFUTED and each.has_equality],
        "Not provable": [each for each in trials if each.expected in _OPEN],
        "All": trials,
    }
    print("\n".join(row(name, group) for name, group in groups.items() if group))
    wrong = [each for each in trials if not each.is_right(0) and each.runs[0].status not in _UNSETTLED]
    print(f"\nWrong statuses and errors: {len(wrong)}")
    for each in wrong:
        print(f"{each.problem.relative_to(folder)}: {each.runs[0].status}, but it is {each.expected}")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
