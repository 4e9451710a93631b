"""The formulas agree with the engine, so that what z3 proves of them is true of the rules."""

import random
from collections import Counter
from datetime import date, timedelta
from fractions import Fraction
from functools import partial

import pytest

import askwhy
from askwhy.analysis.suggestions.trial import Trial
from askwhy.analysis.symbolic.abstraction import Abstraction
from askwhy.analysis.symbolic.algebra import Algebra, Point, Unsupported, all_of, any_of
from askwhy.analysis.symbolic.encoding import Encoding, Entry
from askwhy.analysis.symbolic.functions import applied
from askwhy.analysis.symbolic.inputs import Input
from askwhy.analysis.symbolic.prover import Prover
from askwhy.model.builtins import BUILTINS
from askwhy.values import ANY, DATE, FALSE, INTEGER, TRUE
from tests.engine.programs import QUESTIONS, keys, random_program, random_value, seeds


def some_answer(chance, name):
    value = random_value(chance, name)
    return value if name.result else TRUE if value else FALSE


def compare_with_the_engine(seed, tally):
    chance, program = random.Random(seed), random_program(seed)
    kb = askwhy.parse(str(program))
    asked = [name for name in QUESTIONS if name.name in kb._base.program.declarations]
    cases = [{(name.name, key): some_answer(chance, name) for name in asked for key in keys(name)} for _ in range(4)]
    session, algebra, inputs = kb.session(), Algebra(), {}

    def answer(*key):
        if key not in cases[0]:
            raise Unsupported("asks about something else")
        if key not in inputs:
            options = list(dict.fromkeys(case[key] for case in cases))
            inputs[key] = Input(algebra, INTEGER, None) if type(options[0]) is int else Input(algebra, ANY, options)
        return inputs[key].value

    encoding, formulas = Encoding(session._memory.evaluator(), algebra, kb._base.analysis.uncertain, answer), []
    for name in program.names:
        for key in keys(name) if name.kind != "ask" and name.name in kb._base.analysis.uncertain else ():
            pattern = (*key, None) if name.result else key
            try:
                entry = Entry("", ())
                rows = encoding.within(entry, partial(encoding.rows, name.name, pattern, True))
                formulas.append((name.name, pattern, rows, entry.fails))
            except Unsupported:
                tally["unsupported"] += 1
    trial, prover = Trial(session._memory.store), Prover(algebra, 60)
    for case in cases:
        model = prover.find(*(algebra.compare("=", each.value, case[key]) for key, each in inputs.items()))
        for name, pattern, rows, fails in formulas:
            where = f"seed {seed}: {name}{pattern} with {case}\n{program}"
            try:
                expected = {row for row, _ in trial.under(case).rows(name, pattern)}
            except askwhy.RuleError:
                assert algebra.holds_in(model, fails), where
                tally["errors"] += 1
                continue
            if not algebra.holds_in(model, fails):
                holding = [row for guard, row in rows if algebra.holds_in(model, guard)]
                assert {tuple(algebra.value_in(model, each) for each in row) for row in holding} == expected, where
                tally["true" if expected else "false"] += 1


def test_random_programs_come_out_as_in_the_engine():
    tally = Counter()
    for seed in seeds(15):
        compare_with_the_engine(seed, tally)
    assert min(tally["true"], tally["false"]) > 30, tally


def computed_by_z3(algebra, name, args):
    terms = tuple(Point(algebra.term(arg), DATE) if type(arg) is date else algebra.term(arg) for arg in args)
    terms = (terms[0], args[1]) if name == "round" and len(args) == 2 else terms
    return algebra.value_in(Prover(algebra, 60).find(any_of([True])), applied(algebra, name, terms)[0])


@pytest.mark.parametrize("name", ["abs", "floor", "ceiling", "round", "mod", "min", "max"])
def test_functions_of_numbers(name):
    algebra = Algebra()
    for number in (0, 7, Fraction(5, 2), Fraction(-5, 2), Fraction(-1, 3), Fraction(1235, 1000)):
        others = {"round": [(), (2,)], "mod": [(3,), (-2,)], "min": [(1, -1)], "max": [(1, -1)]}.get(name, [()])
        for rest in others:
            assert computed_by_z3(algebra, name, (number, *rest)) == BUILTINS[name].call(number, *rest)


DATES = [
    date(2024, 2, 29),
    date(2023, 2, 28),
    date(1900, 3, 1),
    date(2000, 12, 31),
    date(2027, 1, 31),
    date(2027, 4, 30),
]


@pytest.mark.parametrize(
    "name", [name for name, each in BUILTINS.items() if each.parameters[0].kind == "date" and not each.result.item]
)
def test_functions_of_dates(name):
    algebra, kinds = Algebra(), [each.kind for each in BUILTINS[name].parameters]
    others = [()] if len(kinds) == 1 else [(each,) for each in (DATES[:3] if kinds[1] == "date" else (-13, 1, 4))]
    for day in DATES:
        for rest in others:
            assert computed_by_z3(algebra, name, (day, *rest)) == BUILTINS[name].call(day, *rest), (day, rest)


@pytest.mark.parametrize("days", [-28, -1, 0, 1, 28, 29])
def test_what_an_abstraction_says_of_a_date_is_true(days):
    """If its summary or its definition were false of some date, a proof would pass over that date."""
    for day in [*DATES, date(1, 1, 29), date(9999, 12, 2), date(2400, 2, 29), date(9900, 3, 1)]:
        algebra = Abstraction()
        start, _ = applied(algebra, "add_months", (Point(algebra.term(day), DATE), 0))
        later, _ = applied(algebra, "add_days", (start, days))
        parts = [applied(algebra, part, (later,))[0] for part in ("year", "month", "day")]
        model = Prover(algebra, 60).find(*(all_of(each.summary, each.exact) for each in algebra.definitions.values()))
        assert date(*(algebra.value_in(model, part) for part in parts)) == day + timedelta(days)


@pytest.mark.parametrize(
    "over",
    ["wage(?who, ?a) or pension(?who, ?a)", "wage(_, ?a) or pension(_, ?a)", "wage(?p, ?a) and ?p in [ann, ann]"],
)
def test_a_proof_counts_every_match_of_a_sum(over):
    kb = askwhy.parse(f"""
        ask limit: integer from 0 to 1000  goal share
        fact wage(ann, 300), pension(ann, 300)
        rule: if limit > 500 then share = 1 / (limit - sum(?a + limit - limit for {over}))
        rule: if limit <= 500 then share = 0
    """)
    findings = askwhy.check(kb, deep=True).findings
    assert [each.given for each in findings if each.code == "may-fail"] == ["limit = 600"]
