"""A definite result on some of the answers holds for every way of giving the rest, through every interface."""

import csv
import random
from itertools import product

import pytest
from starlette.testclient import TestClient

import askwhy
from askwhy import UNKNOWN
from askwhy.server import create_app
from tests.engine.programs import seeds

QUESTIONS = ("a", "b", "c", "d")
COMPLETIONS = [dict(zip(QUESTIONS, each, strict=True)) for each in product([True, False], repeat=len(QUESTIONS))]
NAMES = ("p", "q", "r", "lit", "on", "both", "bare", "total", "grade", "pick")
LIMITS = askwhy.Limits(firings=60)


def random_base(rng):
    """Its goals are those of `NAMES` that may be goals: none may rest on a reaction that reads an answer."""

    def fact(bound):
        return rng.choice(["lit", "on", *(f"{name}({rng.choice([*bound * 4, 1, 2])})" for name in "pqr")])

    def question(bound):
        name = rng.choice(QUESTIONS)
        forms = [name, name, f"not {name}", f"({name} or {fact(bound)})", "pick = 1"]
        return rng.choice(forms + ["chosen(?x)", "chosen(?x)"] * len(bound))

    def reaction(number):
        bound = ["?x"] * (rng.random() < 0.6)
        conditions = [f"{rng.choice('pqr')}(?x) as ?f"] if bound else []
        tests = [fact(bound), fact(bound), f"not {fact(bound)}", "both(1)", "total > 1"]
        conditions += rng.sample(tests, rng.choice([0, 0, 1] if bound else [1, 1, 2]))
        conditions += [question(bound)] * (rng.random() < 0.45)
        actions = [f"add {fact(bound)}", f"add {fact(bound)}", f"add {fact(bound)}", f"remove {fact(bound)}"]
        actions += [rng.choice(["remove ?f", "change ?f (x: 3)"])] * len(bound) + ["stop"] * (rng.random() < 0.4)
        heading = f"rule t{number} priority {rng.choice([0, 0, 0, 1, -1])}"
        return f"{heading}: when {' and '.join(conditions)} do {', '.join(rng.sample(actions, rng.choice([1, 1, 2])))}"

    facts = ["lit", "on", *(f"{name}({n})" for name in "pqr" for n in (1, 2))]
    text = "\n".join(
        [
            *(f"ask {name}" for name in QUESTIONS),
            *(f"relation {name} optional" for name in ("p(x)", "q(x)", "r(x)", "lit", "on")),
            "value grade: integer first default 0  value pick: integer first default 0",
            f"rule: if {rng.choice(QUESTIONS)} then pick = 2  rule: if {rng.choice(QUESTIONS)} then pick = 1",
            "rule: if a then chosen(1)  rule: if b then chosen(2)",
            "rule: if p(?x) and q(?x) then both(?x)",
            *(f"fact {each}" for each in rng.sample(facts, rng.randint(3, 6))),
        ]
    )
    uses = [
        "rule: if r(?x) and not p(?x) then bare(?x)",
        "rule: then total = count(?x for q(?x))",
        f"rule: if {fact([])} then grade = 1  rule: if {rng.choice(QUESTIONS)} then grade = 2",
    ]
    for part in [*rng.sample(uses + [reaction(n) for n in range(8)], 11), *(f"goal {name}" for name in NAMES)]:
        text += f"\n{part}" * loads(f"{text}\n{part}")
    return text


def loads(text):
    try:
        askwhy.parse(text)
    except askwhy.LoadError:
        return False
    return True


def outcome(decide):
    try:
        return decide()
    except askwhy.Error as error:
        if error.code not in ("limit-firings", "fact-gone"):
            raise
        return None


def check_holds(results, answers, truths, route):
    for completion, truth in zip(COMPLETIONS, truths, strict=True):
        if truth and answers.items() <= completion.items():
            for name, result in results.items():
                assert result is UNKNOWN or result == truth[name], f"{route}: {name} on {answers} and {completion}"


def consulted(kb, names, known):
    """Yields the outcome before each question and at the end, with the answers so far."""
    consultation, answers = kb.session(LIMITS).consult(*names), {}
    while asked := consultation.question:
        yield consultation.outcome, answers
        assert consultation.why().status == "unknown"
        consultation.answer(known.get(asked.name))
        answers = answers | {name: known[name] for name in [asked.name] if name in known}
    yield consultation.outcome, answers


def batched(kb, cases, folder):
    words = {True: "yes", False: "no", None: "?"}
    lines = [QUESTIONS, *([words[case.get(name)] for name in QUESTIONS] for case in cases)]
    (folder / "cases.csv").write_text("".join(f"{','.join(line)}\n" for line in lines))
    askwhy.batch(kb, folder / "cases.csv", folder / "results.csv", workers=1)
    cells = {"yes": True, "no": False, "unknown": UNKNOWN}
    single = [goal.name for goal in kb._base.program.goals if not kb._base.program.declarations[goal.name].fields]
    for row in csv.DictReader((folder / "results.csv").read_text(encoding="utf-8-sig").splitlines()):
        yield {name: cells[row[name]] if row[name] in cells else int(row[name]) for name in single}


@pytest.mark.parametrize("seed", seeds(12))
def test_a_definite_result_holds_for_every_completion(seed, tmp_path):
    rng = random.Random(seed)
    print(text := random_base(rng))
    kb = askwhy.parse(text)
    names = [name for name in NAMES if name in kb._base.program.declarations]

    def decided(answers):
        decision = kb.decide(answers, LIMITS)
        assert bool(decision.missing) == any(value is UNKNOWN for value in decision.goals.values())
        return {name: decision[name] for name in names}

    truths = [outcome(lambda each=each: decided(each)) for each in COMPLETIONS]
    assert not any(value is UNKNOWN for truth in truths if truth for value in truth.values())
    if None in truths:
        return
    cases = [dict(rng.sample(sorted(rng.choice(COMPLETIONS).items()), size)) for size in (0, 1, 2, 2, 3, 3, 4)]
    for case in cases:
        check_holds(decided(case), case, truths, "decide")
        for results, answers in consulted(kb, rng.sample(names, 2), case):
            check_holds(results, answers, truths, "consult")
        assert len(case) < len(QUESTIONS) or not any(value is UNKNOWN for value in results.values())
    for case, reply in zip(cases, TestClient(create_app(kb)).post("/decide", json=cases).json(), strict=True):
        check_holds(reply["goals"], case, truths, "HTTP")
    for case, results in zip(cases, batched(kb, cases, tmp_path), strict=True):
        check_holds(results, case, truths, "batch")


def test_a_calculation_on_constants_still_rules_out_a_recursive_rule_behind_an_unknown():
    session = askwhy.parse("""
        ask member  value rate(band) default 1
        rule: if member then rate(high) = 3
        rule: if rate(high) = _ and rate(low) = 1 + 1 then due
        rule: if due and member then due
    """).session()
    assert session.query("due").status == "false"


def test_an_aggregate_in_a_recursive_rule_says_all_that_it_needs():
    session = askwhy.parse("""
        ask size: integer  ask age(person): integer  fact due(2), person(ann)
        rule: if due(2) and sum(?n * size for person(?p) and age(?p) > 1) < ?n then due(?n)
    """).session()
    assert {each.name for each in session.query("due(0)").missing} == {"age", "size"}
