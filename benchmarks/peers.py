"""How the benchmarks drive CLIPS, SWI-Prolog and clingo."""

from __future__ import annotations

import json
import shutil
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness import Clock, Unavailable

CLIPS = "CLIPS"
PROLOG = "SWI-Prolog"
CLINGO = "clingo"
PROGRAMS = Path(__file__).parent / "programs"

Facts = Mapping[str, Sequence[tuple[Any, ...]]]


def clips_environment(program: str) -> Any:
    """A CLIPS environment with the program built in it."""
    import clips  # type: ignore[import-untyped]
    from clips._clips import lib  # type: ignore[import-untyped]

    # clipspy 1.0.6 releases a fact with one argument too many and swallows the error. Every fact that Python has
    # seen then leaks, and CLIPS looks several times slower than it is.
    release = lib.ReleaseFact
    clips.facts.Fact.__del__ = lambda fact: release(fact._fact)
    environment = clips.Environment()
    with TemporaryDirectory() as folder:
        path = Path(folder, "program.clp")
        path.write_text(program)
        environment.load(str(path))
    environment.reset()
    _alive.append(environment)
    return environment


_alive: list[Any] = []
"""An environment must outlast its facts, now that those are really released."""


def clips_facts(environment: Any, name: str) -> list[Any]:
    return list(environment.find_template(name).facts())


def clips_rows(facts: Iterable[Any]) -> set[tuple[Any, ...]]:
    return {tuple(value for _, value in fact) for fact in facts}


def clauses(facts: Facts) -> str:
    """Facts about whole numbers and lists of them, as Prolog and clingo both read them."""
    return "".join(f"{name}({','.join(map(str, row))}).\n" for name, rows in facts.items() for row in rows)


def prolog(clock: Clock, program: str, facts: Facts) -> Any:
    """Calls `work(+Facts, -Answer)`, and returns the answer, which must be made of lists and numbers.

    Prolog is its own host here: its clock starts with the facts in a list, and stops with the answer in another.
    """
    if not shutil.which("swipl"):
        raise Unavailable("swipl is not installed")
    with TemporaryDirectory() as folder:
        path = Path(folder, "program.pl")
        path.write_text(program + "\n" + (PROGRAMS / "main.pl").read_text())
        command = ["swipl", "-O", "--stack-limit=8g", "--table-space=8g", "-g", "main", "-t", "halt", str(path)]
        output = subprocess.run(command, input=clauses(facts), stdout=subprocess.PIPE, text=True, check=True).stdout
    seconds, kilobytes, answer = output.split("\n", 2)
    clock.seconds += float(seconds)
    clock.megabytes = int(kilobytes) / 1024
    return json.loads(answer)


def clingo_models(clock: Clock, program: str, facts: Facts) -> list[Sequence[Any]]:
    """The shown atoms of every model."""
    import clingo

    with clock:
        control = clingo.Control(["--warn=none", "--models=0"])
        control.add("base", [], program + clauses(facts))
        control.ground([("base", [])])
        with control.solve(yield_=True) as models:
            return [model.symbols(shown=True) for model in models]


def clingo_rows(atoms: Iterable[Any]) -> set[tuple[int, ...]]:
    return {tuple(argument.number for argument in atom.arguments) for atom in atoms}
