"""Reactions fire in the order that a brute-force agenda gives."""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import askwhy
from tests.engine.agenda import Agenda
from tests.engine.oracle import Conflict
from tests.engine.programs import keys, seeds
from tests.engine.reactions import CHANGEABLE, random_reactions
from tests.engine.shrinking import Disagreement, agree, check
from tests.engine.syntax import applied


class Ambiguous(Exception):
    """The print does not tell which of several permitted matches fired."""


def replay(run, limit, agenda, log):
    stopped = False
    for line in run.printed:
        candidates = [] if stopped else agenda.candidates()
        chosen = [match for match in candidates if agenda.report(match) == line]
        if not chosen:
            raise Disagreement("firing", f"{line} fired, expected one of {list(map(agenda.report, candidates))}")
        if len(chosen) > 1:
            raise Ambiguous
        log.append(line)
        stopped = agenda.fire(chosen[0])
    agree("count", "firings", run.firings, len(run.printed))
    agree("stop", "stopped", bool(run.stopped), stopped)
    if not stopped and run.firings < limit:
        agree("left", "the agenda at the end", [], list(map(agenda.report, agenda.candidates())))


def copied(session, how):
    if how == "fork":
        return session.fork()
    with TemporaryDirectory() as folder:
        session.save(path := Path(folder, "session.json"))
        return session.kb.resume(path).session


def fires_in_order(program):
    """A second session takes the same steps, but is replaced between them by a fork of it, or by a saved copy."""
    rng, log = random.Random(0), []
    session = askwhy.parse(str(program)).session()
    twin = session.fork()

    def after_copying():
        nonlocal twin
        log.append(how := rng.choice(["fork", "save"]))
        twin = copied(twin, how)
        return twin

    try:
        agenda = Agenda(program)
        for _ in range(4):
            limit = rng.choice([1, 3, 12, 12])
            log.append(f"run({limit})")
            run = session.run(limit=limit)
            agree("copy", "the copy's firings", after_copying().run(limit=limit).printed, run.printed)
            replay(run, limit, agenda, log)
            for name in CHANGEABLE:
                rows = sorted(agenda.oracle.truths[name.name])
                agree("facts", name.name, sorted(session.facts(name.name)), rows)
            for name in rng.choices(CHANGEABLE, k=rng.randint(0, 4)):
                row = rng.choice(keys(name))
                verb = "remove" if (name.name, row) in agenda.stamps else "add"
                log.append(f"{verb} {applied(name.name, row)}")
                getattr(session, verb)(name.name, *row)
                getattr(after_copying() if rng.random() < 0.5 else twin, verb)(name.name, *row)
                getattr(agenda, verb)(name.name, row)
            agenda.settle()
    except (Conflict, Ambiguous):
        return
    except askwhy.Error as error:
        if "conflict" not in error.code and error.code != "merged-amounts":
            raise
    except Disagreement as error:
        raise Disagreement(error.kind, f"{error}\nafter: {'; '.join(log)}") from None


@pytest.mark.parametrize("seed", seeds(35))
def test_reactions_fire_as_the_agenda_says(seed):
    check(fires_in_order, random_reactions(seed), seed)
