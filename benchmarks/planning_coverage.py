"""One task from each competition domain: how many `askwhy plan` solves, beside Fast Downward's lama-first.

python -m benchmarks.planning_coverage REPOSITORY --downward fast-downward.py --val Validate

REPOSITORY is a clone of aibasel/downward-benchmarks. Of a domain that several competitions used, the latest
satisficing version is taken. Times are CPU time, start-up included. Needs POSIX.
"""

from __future__ import annotations

import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.conformance import run_limited, table_head, table_row

_FILES = "domain.pddl", "problem.pddl"
_PLAN = Path("sas_plan")
_VAL_DOMAIN = Path("domain-for-val.pddl")
_PROGRAM = click.Path(exists=True, dir_okay=False, resolve_path=True)


def _git(repository: str, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", repository, *arguments], capture_output=True, check=True).stdout


def tasks(repository: str, position: float) -> Iterator[tuple[str, str]]:
    """The paths of a domain and of one of its problems."""
    folders = defaultdict(list)
    for path in _git(repository, "ls-tree", "-r", "--name-only", "HEAD").decode().splitlines():
        folder, _, name = path.partition("/")
        if name.endswith(".pddl") and "/" not in name and not re.search(r"-(agl|mco)\d", folder):
            folders[folder].append(name)
    latest = {
        re.sub(r"(-(sat|opt)?\d\d)?(-strips|-adl)?$", "", folder): folder
        for folder in sorted(folders, key=lambda folder: ("-sat" in folder, folder))
    }
    for folder in sorted(latest.values()):
        problems = [name for name in folders[folder] if "domain" not in name]
        problems.sort(key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(9), name))
        problem = problems[round(position * (len(problems) - 1))]
        stem = problem.removesuffix(".pddl")
        own = [f"{stem}-domain.pddl", f"{stem[:3]}-domain.pddl", f"domain_{problem}", f"domain-{problem}", _FILES[0]]
        yield f"{folder}/{next(name for name in own if name in folders[folder])}", f"{folder}/{problem}"


def attempt(planner: str, seconds: int, downward: str, val: str) -> tuple[str, float]:
    """The verdict on the task in the working directory, and the time taken."""
    _PLAN.unlink(missing_ok=True)
    if planner == "askwhy":
        done, used = run_limited([sys.executable, "-m", "askwhy", "plan", *_FILES, "--seconds", "3600"], seconds)
        if done.returncode > 0:
            return "REFUSED", used
        if done.stdout.startswith("; unsolvable"):
            return "unsolvable", used
        if re.search(r"^; \d+ steps?,", done.stdout, re.MULTILINE):
            _PLAN.write_text(done.stdout)
    else:
        # The driver rounds down the time that is left for each of its parts, so it gets a second more.
        options = "--overall-time-limit", f"{seconds + 1}s", "--alias", "lama-first"
        done, used = run_limited([sys.executable, downward, *options, *_FILES], seconds + 1)
    if used > seconds or not _PLAN.exists():
        return "no plan", used
    # VAL takes `after` for a keyword even in a variable, and so cannot read the domain data-network as it stands.
    _VAL_DOMAIN.write_bytes(re.sub(rb"\?after\b", b"?after_", Path(_FILES[0]).read_bytes()))
    checked = subprocess.run([val, _VAL_DOMAIN, _FILES[1], _PLAN], capture_output=True, text=True, errors="replace")
    return "solved" if "Plan valid" in checked.stdout else "INVALID", used


@click.command(help=__doc__)
@click.argument("repository", type=click.Path(exists=True, file_okay=False, resolve_path=True))
@click.option("--downward", type=_PROGRAM, help="Fast Downward's driver, which the package up-fast-downward has.")
@click.option("--val", type=_PROGRAM, required=True, help="The program Validate, of KCL-Planning/VAL.")
@click.option("--seconds", default=10, show_default=True, help="CPU time for each task.")
@click.option("--position", default=0.3, show_default=True, type=click.FloatRange(0, 1), help="0 is the first task.")
@click.option("--only", default="", help="A regular expression that the task's path must contain.")
def main(repository: str, downward: str, val: str, seconds: int, position: float, only: str) -> None:
    planners = ["askwhy", "lama-first"] if downward else ["askwhy"]
    chosen = [paths for paths in tasks(repository, position) if re.search(only, paths[1])]
    verdicts: Counter[tuple[str, str]] = Counter()
    print(table_head(["Task", *planners]))
    with TemporaryDirectory() as folder, chdir(folder):
        for paths in chosen:
            for name, path in zip(_FILES, paths, strict=True):
                Path(name).write_bytes(_git(repository, "show", f"HEAD:{path}"))
            results = {planner: attempt(planner, seconds, downward, val) for planner in planners}
            verdicts.update((planner, verdict) for planner, (verdict, _) in results.items())
            print(
                table_row([paths[1], *(f"{verdict}, {used:.1f} s" for verdict, used in results.values())]), flush=True
            )
    print(table_row(["all", *(f"{verdicts[planner, 'solved']} of {len(chosen)}" for planner in planners)]))
    sys.exit(bool(verdicts["askwhy", "INVALID"] or verdicts["askwhy", "REFUSED"]))


if __name__ == "__main__":
    main()
