"""A base read on a day equals the same base with that day's versions written in by hand."""

import random
from dataclasses import replace

import pytest

import askwhy
from tests.engine.comparing import complete, deduced, oracle_picture, picture
from tests.engine.oracle import UNKNOWN, Oracle, every_row, has_conflict
from tests.engine.programs import random_program, random_value, seeds
from tests.engine.syntax import NUMBERS, And, Compare, applied, written

DAYS = ["2025-12-31", "2026-01-01", "2026-06-30", "2026-07-01"]
NEVER = And((Compare("=", 0, 1),))


class History:
    """Random dates for a program's rules, versions for its defaults, and changes to its answers."""

    def __init__(self, program, rng):
        self.program = program
        self.spans = {rule.name: sorted(rng.choices(DAYS, k=2)) for rule in program.rules if rng.random() < 0.4}
        values = [name for name in program.names if name.kind == "value" and name.default is not None]
        self.versions = {name.name: {day: rng.choice(NUMBERS) for day in DAYS[::2]} for name in values[::2]}
        varying = [name for name in program.names if name.kind == "ask" and name.default is None][::2]
        self.varying = {name.name: name for name in varying}
        self.answers = {
            (name, args): {day: random_value(rng, self.varying[name]) for day in rng.sample(DAYS, 2)}
            for name, args, _ in program.answers
            if name in self.varying
        }

    def __str__(self):
        """The base with its dates."""
        rules = [
            replace(rule, in_force=" since {} until {}".format(*self.spans[rule.name]))
            if rule.name in self.spans
            else rule
            for rule in self.program.rules
        ]
        answers = [answer for answer in self.program.answers if answer[0] not in self.varying]
        lines = [
            replace(
                self.program,
                names=tuple(map(self.declaration, self.program.names)),
                rules=rules,
                answers=tuple(answers),
            )
        ]
        for key, changes in self.answers.items():
            lines.append("fact " + ", ".join(f"{applied(*key)} since {d} = {written(v)}" for d, v in changes.items()))
        return "\n".join(map(str, lines)) + "\nask today: date as of today"

    def declaration(self, name):
        if name.name in self.versions:
            versions = (f"since {day} = {value}" for day, value in self.versions[name.name].items())
            return f"{replace(name, default=None)} {' '.join(versions)}"
        return f"{name} varies" if name.name in self.varying else name

    def by_hand(self, day):
        """The program as it stands on one day."""

        def in_force(history):
            return history[max(earlier)] if (earlier := [since for since in history if since <= day]) else None

        spans, versions = self.spans, self.versions
        lapsed = {name for name, (since, until) in spans.items() if not since <= day <= until}
        answers = [(*key, in_force(changes)) for key, changes in self.answers.items() if in_force(changes) is not None]
        return replace(
            self.program,
            names=tuple(
                replace(n, default=in_force(versions[n.name])) if n.name in versions else n for n in self.program.names
            ),
            rules=tuple(
                replace(r, condition=And((NEVER, r.condition))) if r.name in lapsed else r for r in self.program.rules
            ),
            answers=(*(answer for answer in self.program.answers if answer[0] not in self.varying), *answers),
        )


def picture_on(session, program, day):
    seen = {}
    for name in deduced(program):
        for key in every_row(name.sorts):
            result = session.query(f"{applied(name.name, key)} on {day}" + " = ?value" * bool(name.result))
            found = next(iter(result))["value"] if name.result and result.status == "true" else True
            seen[name.name, key] = {"true": found, "false": None, "unknown": UNKNOWN}[result.status]
    return seen


def merges_amounts(program):
    """The oracle does not know this refusal, which about one program in 200 earns."""
    try:
        picture(askwhy.parse(str(program)).session(), program)
    except askwhy.RuleError as error:
        return error.code == "merged-amounts"
    return False


@pytest.mark.parametrize("seed", seeds(15))
def test_a_base_read_on_a_day_equals_that_days_base(seed):
    rng = random.Random(seed)
    history = History(random_program(seed + 2_000_000), rng)
    kb = askwhy.parse(str(history))
    for day in DAYS:
        program = history.by_hand(day)
        if has_conflict(program) or merges_amounts(program):
            continue
        oracle = Oracle(program)
        expected = oracle_picture(oracle)
        today, other_day = complete(kb.session()), complete(kb.session())
        today.state(f"today = {day}"), other_day.state(f"today = {rng.choice(DAYS)}")
        for got in (picture(today, program), picture_on(other_day, program, day)):
            vague = {} if oracle.sharp else {key: UNKNOWN for key, result in got.items() if result is UNKNOWN}
            assert got == expected | vague, f"{day}\n{history}"
