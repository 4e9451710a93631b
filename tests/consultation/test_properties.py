"""Consultations, what-if and records on random programs."""

import random
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import askwhy
from askwhy.values import same
from askwhy.workbench.testing import run_tests
from tests.engine.comparing import as_case, deduced
from tests.engine.oracle import UNKNOWN, Conflict, Oracle, every_row, has_conflict
from tests.engine.programs import keys, random_program, random_value, seeds
from tests.engine.reactions import CHANGEABLE, random_reactions
from tests.engine.shrinking import agree, check
from tests.engine.syntax import given


def with_no_rows(kb):
    """A session in which the relations that the program only declares are said to be empty."""
    session = kb.session()
    session.tell({name: [] for name in kb.json_schema()["required"]})
    return session


def is_usable(program):
    """A `first` value may be settled by any rule that holds, so fuller answers can give another."""
    return not has_conflict(program) and not any(name.first for name in program.names)


def ends_where_all_the_answers_lead(program):
    """The program's answers are all that the user knows."""
    if not is_usable(program):
        return
    kb = askwhy.parse(str(replace(program, answers=())))
    known = {(name, args): value for name, args, value in program.answers}
    consultation, asked = with_no_rows(kb).consult(), []
    while question := consultation.question:
        agree("repeat", f"asking {question} again", question in asked, False)
        agree("why", f"why {question}", consultation.why().status, "unknown")
        asked.append(question)
        consultation.answer(known.get((question.name, question.args)))
    outcome, expected = consultation.outcome, kb.decide(as_case(program)).goals
    if not Oracle(program).sharp:
        # Behind a list that is not known, no question about its items is asked.
        expected |= {goal: result for goal, result in outcome.items() if result is askwhy.UNKNOWN}
    agree("outcome", f"after {list(map(str, asked))}", outcome, expected)
    report = run_tests(kb.extended(consultation.as_test("recorded")))
    agree("test", str(report), (len(report.results), report.passed), (1, True))


def what_if_lists_each_change(program):
    rng = random.Random(0)
    names = [name for name in program.names if name.kind == "ask" or name in CHANGEABLE]
    stated = {(name, rng.choice(keys(name))): random_value(rng, name) for name in rng.sample(names, min(4, len(names)))}
    # A relation that a sum reads refuses a row that it has already.
    stated = {
        (name, key): value for (name, key), value in stated.items() if (name.name, key, value) not in program.facts
    }
    changed = replace(
        program, answers=(*program.answers, *((n.name, k, v) for (n, k), v in stated.items() if n.kind == "ask"))
    )
    changed = replace(
        changed, facts=(*program.facts, *((n.name, k, v) for (n, k), v in stated.items() if n.kind != "ask"))
    )
    try:
        worlds = Oracle(program), Oracle(changed)
    except Conflict:
        return
    if not all(world.sharp for world in worlds):
        return

    def result(world, name, key):
        if name.result:
            return askwhy.UNKNOWN if (value := world.value(name.name, key)) is UNKNOWN else value
        return {1: True, 0.5: askwhy.UNKNOWN, 0: False}[world.truths[name.name].get(key, 0)]

    text = ", ".join(given(name.name, key, value) for (name, key), value in stated.items())
    changes = with_no_rows(askwhy.parse(str(program))).what_if(text).changes
    found = {(each.name, each.args): each[2:] for each in changes}
    for name in deduced(program):
        for key in every_row(name.sorts):
            pair = tuple(result(world, name, key) for world in worlds)
            if not name.needs or (name.name, key) in program.goals:
                agree(
                    "what if",
                    f"{name.name}{key} if {text}",
                    found.get((name.name, key)),
                    None if same(*pair) else pair,
                )


def goes_on_as_if_never_saved(program):
    rng = random.Random(0)
    kb = askwhy.parse(str(program))
    original = kb.session()
    resumed = kb.session()
    with TemporaryDirectory() as folder:
        for _ in range(4):
            limit = rng.choice([1, 2, 12])
            try:
                printed = original.run(limit).printed
                original.agenda()
            except askwhy.RuleError:
                return
            agree("resumed", "firings", resumed.run(limit).printed, printed)
            for name in rng.choices(CHANGEABLE, k=rng.randint(0, 3)):
                row, verb = rng.choice(keys(name)), rng.choice(["add", "remove"])
                for session in (original, resumed):
                    # A row that a sum counts cannot be given twice.
                    with suppress(askwhy.InputError):
                        getattr(session, verb)(name.name, *row)
            resumed.save(Path(folder, "session.json"))
            resumed = kb.resume(Path(folder, "session.json")).session


@pytest.mark.parametrize("seed", seeds(20))
def test_a_consultation_ends_where_all_the_answers_lead(seed):
    check(ends_where_all_the_answers_lead, random_program(seed), seed)


@pytest.mark.parametrize("seed", seeds(10))
def test_what_if_lists_each_change(seed):
    check(what_if_lists_each_change, random_program(seed), seed)


@pytest.mark.parametrize("seed", seeds(10))
def test_a_resumed_session_fires_as_if_never_saved(seed):
    check(goes_on_as_if_never_saved, random_reactions(seed), seed)
