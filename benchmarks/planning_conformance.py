"""Published planning problems through the command `askwhy plan`: how many are solved, how well, and how fast.

python -m benchmarks.planning_conformance FOLDER

FOLDER has a folder for each domain, with domain.pddl and its problems. An expected.tsv there may give each problem's
`optimal` cost or `published_bound`. Times are CPU time, start-up included. Needs POSIX.
"""

from __future__ import annotations

import itertools
import json
import re
import shutil
import sys
from pathlib import Path
from statistics import geometric_mean, mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click

from benchmarks.conformance import read_tsv, run_limited, table_head, table_row


class Trial(NamedTuple):
    problem: Path
    seconds: float
    cost: float | None
    best: float | None
    verdict: str
    peer_seconds: float | None


def pyperplan_seconds(domain: Path, problem: Path, limit: int) -> float | None:
    """It writes its plan beside the problem, so it is given a copy."""
    with TemporaryDirectory() as folder:
        copy = shutil.copy(problem, folder)
        _, seconds = run_limited([sys.executable, "-m", "pyperplan", "-s", "gbf", "-H", "hff", domain, copy], limit)
        return seconds if Path(f"{copy}.soln").exists() else None


def is_valid(domain: Path, problem: Path, actions: list[list[str]]) -> bool:
    from unified_planning.engines import SequentialPlanValidator, ValidationResultStatus
    from unified_planning.io import PDDLReader

    # Its reader takes (in ?obj ?obj) to declare one argument.
    text = re.sub(r"(\(:predicates.*?)(?=\(:action)", _numbered, domain.read_text().lower(), count=1, flags=re.DOTALL)
    reader = PDDLReader()
    task = reader.parse_problem_string(text, problem.read_text().lower())
    plan = reader.parse_plan_string(task, "\n".join(f"({' '.join(action)})" for action in actions))
    validator = SequentialPlanValidator()
    # It would refuse a problem that gives costs only for the moves that exist.
    validator.skip_checks = True
    return bool(validator.validate(task, plan).status == ValidationResultStatus.VALID)


def _numbered(declarations: re.Match[str]) -> str:
    serial = itertools.count()
    return re.sub(r"\?[\w-]+", lambda _: f" ?v{next(serial)}", declarations[0])


def trial(problem: Path, expected: dict[str, str], limit: int, *, validate: bool, peer: str | None) -> Trial:
    domain = problem.with_name("domain.pddl")
    done, seconds = run_limited(
        [sys.executable, "-m", "askwhy", "plan", domain, problem, "--json", "--seconds", "3600"], limit
    )
    result = json.loads(done.stdout) if done.returncode == 0 else {}
    verdict = result.get("outcome") or ("out of time" if done.returncode < 0 else done.stderr.partition("\n")[0])
    if verdict == "solved" and validate and not is_valid(domain, problem, [s["action"] for s in result["steps"]]):
        verdict = "INVALID"
    known = [float(text) for column in ("optimal", "published_bound") if (text := expected.get(column, "")).isdigit()]
    has_peer = peer == "all" or (peer == "known" and expected.get("pyperplan_length", "").isdigit())
    peer_seconds = pyperplan_seconds(domain, problem, limit) if has_peer else None
    return Trial(problem, seconds, result.get("cost"), known[0] if known else None, verdict, peer_seconds)


def row(name: str, trials: list[Trial], peer: str | None) -> str:
    solved = [each for each in trials if each.verdict == "solved"]
    excesses = [each.cost / each.best - 1 for each in solved if each.cost and each.best]
    cells = [name, f"{len(solved)} of {len(trials)}", f"{max((each.seconds for each in solved), default=0):.2f} s"]
    cells.append(f"{mean(excesses):.1%}" if excesses else "")
    if peer:
        both = [(each.peer_seconds, each.seconds) for each in solved if each.peer_seconds]
        cells.append(str(sum(each.peer_seconds is not None for each in trials)))
        cells.append(f"{sum(a for a, _ in both) / sum(b for _, b in both):.1f}×" if both else "")
        cells.append(f"{geometric_mean([a / b for a, b in both]):.1f}×" if both else "")
    return table_row(cells)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seconds", default=5, show_default=True, help="CPU time for each problem.")
@click.option("--every", default=1, show_default=True, type=click.IntRange(1), help="Take only every so many.")
@click.option("--validate", is_flag=True, help="Check each plan with unified-planning's validator.")
@click.option(
    "--peer",
    type=click.Choice(["all", "known"]),
    help="Time pyperplan too: on all, or where expected.tsv gives a pyperplan_length.",
)
def main(folder: Path, seconds: int, every: int, validate: bool, peer: str | None) -> None:
    headings = ["Domain", "Solved", "Slowest", "Over the best known"]
    headings += ["pyperplan solves", "Faster, in total", "Faster, geometric mean"] if peer else []
    print(table_head(headings))
    everything: list[Trial] = []
    for domain in sorted(folder.glob("*/domain.pddl")):
        table = domain.with_name("expected.tsv")
        expected = {each["problem"]: each for each in read_tsv(table)} if table.exists() else {}
        problems = sorted(set(domain.parent.glob("*.pddl")) - {domain})[::every]
        trials = [trial(each, expected.get(each.name, {}), seconds, validate=validate, peer=peer) for each in problems]
        print(row(domain.parent.name, trials, peer), flush=True)
        everything += trials
    if not everything:
        raise click.UsageError(f"no folder in {folder} has a domain.pddl and problems")
    print(row("all", everything, peer))
    for each in everything:
        if each.verdict != "solved":
            print(f"{each.problem.relative_to(folder)}: {each.verdict}")
    sys.exit(any(each.verdict not in ("solved", "out of time") for each in everything))


if __name__ == "__main__":
    main()
