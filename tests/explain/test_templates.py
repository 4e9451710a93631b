"""A reason from a template is, to the letter, the reason that probing gives."""

import io
import json
import random
from datetime import date
from fractions import Fraction

import pytest

import askwhy
from askwhy.explain import ignoring_routine, reason
from benchmarks.amounts import as_float, households

AMOUNTS = [0, 1, 1, 2, 5, 5, 10, -5, -1, 100, 1234, 10**20, 0.5, 5.01, 4.999, 5.001, 5.004, 99.99, Fraction(1, 3)]
FORMULAS = ["{} + {}", "{} - {}", "max({}, {})", "round({} / 3)", "{} * rate", "{} / size", "-{}", "2 * {}"]
FORMULAS += ["(if sick then {} else {})", "round({}, 1)"]
DECLARED = """currency USD
ask pay: money "Pay?"
ask rent: money "Rent?" default 5
ask size: number "Size?"
ask rate: percent "Rate {{or so}}?"
ask start: date "Start?"
ask kind: one of [a, b, c] "Kind?"
ask sick "Sick?" default false
value net: money "net pay"
value award: money default 0
"""


def random_base(generator):
    choose = generator.choice

    def money(names, depth=1):
        if not depth or generator.random() < 0.5:
            return choose([*names, *names, "5", "100"])
        return f"({choose(FORMULAS).format(money(names, depth - 1), money(names, depth - 1))})"

    def condition(names, statements, depth=1):
        if depth and generator.random() < 0.25:
            form = choose(["({} or {})", "not ({} and {})", "not ({})"])
            return form.format(condition(names, statements, 0), condition(names, statements, 0))
        test = f"{choose(names)} {choose(['<', '<=', '>', '>=', '=', '!='])} {money(names)}"
        others = ["sick", "kind = a", "size in [1, 2, 5]", "rate > 5%", "start >= 2020-06-01", "size > 1"]
        return choose([test, test, test, choose(others), *statements])

    def body(names, statements=()):
        return " and ".join(condition(names, statements) for _ in range(generator.randint(1, 2)))

    given, known = ["pay", "rent"], ["pay", "rent", "net"]
    rules = [f"rule n1 priority 1: if {body(given)} then net = {money(given)}", f"rule n2: then net = {money(given)}"]
    rules += [f"rule p{n}: if {body(known)} then poor" for n in range(2)]
    rules += [f"rule e{n}: if {body(known, ['poor', 'not poor'])} then fits" for n in range(2)]
    rules += [f"rule a{n} priority {n}: if {body(known, ['fits'])} then award = {money(known, 2)}" for n in range(2)]
    return askwhy.parse(DECLARED + "\n".join(rules) + "\ngoal fits, award")


def random_case(generator):
    def amount():
        return generator.choice(AMOUNTS) if generator.random() < 0.4 else generator.randrange(-2000, 20000) / 100

    case = {"pay": amount(), "rent": amount(), "size": generator.choice([0, 1, 2, 3, 4, 7])}
    case |= {"rate": generator.choice([0.05, 0.050001, 0.1, 0.0725]), "start": date(2020, generator.randint(1, 12), 1)}
    case |= {"kind": generator.choice("ab"), "sick": generator.random() < 0.5}
    return {name: answer for name, answer in case.items() if generator.random() < 0.97}


def from_templates(kb, cases, names):
    """Checks each reason, and gives the share that were made without probing."""
    quick = []
    for case in cases:
        for name in names:
            try:
                decision = kb.decide(case)
                expected = reason(kb.decide(case)._case().evaluator(), kb.decide(case)._goal(name))
            except askwhy.RuleError:
                continue
            assert decision.reason(name) == expected, case
            quick.append(not decision._loans)
    return sum(quick) / len(quick)


@pytest.mark.parametrize("seed", range(6))
def test_random_rules_have_the_same_reasons_from_templates(seed):
    generator = random.Random(seed)
    kb = random_base(generator)
    assert from_templates(kb, [random_case(generator) for _ in range(100)], ["fits", "award"]) > 0.1


def test_snap_has_the_same_reasons_and_mostly_from_templates():
    assert from_templates(askwhy.load("snap"), households(as_float)[:200], ["benefit"]) > 0.75


def test_a_batch_that_explains_has_the_reasons_of_its_decisions():
    kb, cases, output = askwhy.load("snap"), households(as_float)[:30], io.StringIO()
    askwhy.batch(kb, cases, output, goals=["benefit"], explain=True, json=True, workers=1)
    expected = [kb.decide(case).explain("benefit").reason() for case in cases]
    assert [each["reason"] for each in json.loads(output.getvalue())] == expected


def test_the_nearest_miss_and_the_places_shown_follow_the_amounts():
    kb = askwhy.parse(DECLARED + "goal ok rule p: if pay > 100 then ok rule r: if rent > 100 then ok")
    pairs = [(90, 10), (91, 11), (92, 12), (10, 90), (11, 91), (99.999, 1), (98.999, 1), (99.998, 1), (12, 12)]
    assert from_templates(kb, [{"pay": pay, "rent": rent} for pay, rent in pairs], ["ok"]) > 0.3


def test_a_template_is_not_used_where_routine_steps_are_opened():
    kb = askwhy.parse(DECLARED + "goal ok rule: if pay > 1 then ok")
    assert from_templates(kb, [{"pay": pay} for pay in (2, 3, 4)], ["ok"]) > 0
    with ignoring_routine():
        assert from_templates(kb, [{"pay": 5}], ["ok"]) == 0


def test_a_call_with_limits_has_the_same_reasons_from_templates():
    kb = askwhy.parse(DECLARED + "goal ok rule: if pay > 1 then ok")
    decisions = [kb.decide({"pay": pay}, askwhy.Limits(seconds=5, depth=1)) for pay in (2, 3, 4)]
    assert [each.reason(("ok",)) for each in decisions] == [each.session().explain("ok").reason() for each in decisions]
    assert not decisions[-1]._loans
