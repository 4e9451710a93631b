"""A decision's record has all that it read, and a replay reads nothing else."""

import asyncio
import io
import itertools
import json
import random
import sqlite3
from datetime import date
from decimal import Decimal
from fractions import Fraction

import pytest

import askwhy

CREDIT = """
ask customer: text
ask amount: number
ask since: date
ask credit_limit(customer: text): number default 10
relation invoice(customer: text, number: integer, unpaid: number)
relation member(who: text, group: text)
relation barred(group: text)
function rate(customer: text): number
value owed: number
goal approved, owed, barred_group
fact barred(thieves)

rule direct: if member(?a, ?b) then belongs(?a, ?b)
rule nested: if belongs(?a, ?b) and member(?b, ?c) then belongs(?a, ?c)
rule group: if belongs(customer, ?g) and barred(?g) then barred_group(?g)
rule owed: then owed = rate(customer) * sum(?u for invoice(customer, _, ?u))
rule approve: if amount + owed <= credit_limit(customer) and since < 2027-01-01 unless barred_group(_) then approved
"""
CASE = {"customer": "ann", "amount": Decimal("450.10"), "since": date(2020, 1, 1)}


def stored(decision):
    return json.loads(json.dumps(decision.record()))


def refuse(*args, **fields):
    pytest.fail("the outside was touched")


def offline(text=CREDIT):
    kb = askwhy.parse(text, {"rate": refuse}).with_facts(member=[("ann", "thieves")], barred=[])
    return kb.with_sources(credit_limit=refuse, invoice=lambda customer: refuse())


@pytest.fixture
def live():
    database = sqlite3.connect(":memory:")
    database.executescript("""
        CREATE TABLE invoices (customer, number, unpaid);
        INSERT INTO invoices VALUES ('ann', 1, 300), ('ann', 2, 300.5), ('bo', 3, 7);
    """)
    rates = itertools.count(1)
    members = [("ann", "staff"), ("staff", "all"), *((f"p{n}", f"g{n % 7}") for n in range(3000))]
    kb = askwhy.parse(CREDIT, {"rate": lambda _: Fraction(next(rates), 3)}).with_facts(member=members, barred=["g1"])

    def invoice(customer):
        return database.execute("SELECT * FROM invoices WHERE customer = ?", [customer]).fetchall()

    yield kb.with_sources(credit_limit={"ann": 700}.get, invoice=invoice), database
    database.close()


def test_a_decision_replays_after_its_database_has_changed(live):
    kb, database = live
    decision = kb.decide(CASE)
    database.execute("UPDATE invoices SET unpaid = 9000")
    record = stored(decision)
    assert kb.decide(CASE)["approved"] is False
    for base in kb, offline(), askwhy.parse(CREDIT):
        assert base.replay(record).goals == {"approved": True, "owed": Fraction(1201, 6), "barred_group": []}
    assert offline().replay(record).reason("approved").startswith("rule approve")


def test_a_record_has_the_look_ups_and_not_the_table(live):
    member, barred = stored(live[0].decide(CASE))["shared"]
    assert [row for _, row in member["rows"]] == [["ann", "staff"], ["staff", "all"]]
    assert [[0], ["all"]] in member["lookups"]
    assert member["size"] == 3002
    assert len(barred["rows"]) <= 1


def test_a_replay_explains_itself_as_the_decision_did():
    members = [("ann", "staff"), ("staff", "all"), *((f"p{n}", f"g{n % 70}") for n in range(300))]
    kb = askwhy.parse(CREDIT, {"rate": lambda _: 1}).with_facts(member=members, barred=["g1"], invoice=[("ann", 1, 2)])
    for customer in "ann", "p1":
        decision = kb.decide(CASE | {"customer": customer})
        assert str(askwhy.parse(CREDIT).replay(stored(decision)).explain()) == str(decision.explain())


def test_an_async_decision_has_a_record():
    async def limit(customer):
        return 700

    kb = askwhy.parse(CREDIT, {"rate": lambda _: 2}).with_facts(member=[], invoice=[("ann", 1, 5)])
    decision = asyncio.run(kb.with_sources(credit_limit=limit).decide_async(CASE))
    assert askwhy.parse(CREDIT).replay(stored(decision)).goals == {"approved": True, "owed": 10, "barred_group": []}


def test_new_rules_are_applied_to_what_was_recorded(live):
    assert (
        offline(CREDIT.replace("amount + owed", "2 * amount + owed")).replay(stored(live[0].decide(CASE)))["approved"]
        is False
    )


@pytest.mark.parametrize(
    ("test", "named"),
    [
        ("not member(p1, _)", "the rows of member with who = p1"),
        ("not member(_, g3)", "the rows of member with group = g3"),
        ("not invoice(bo, _, _)", "the rows of invoice with customer = bo"),
        ("credit_limit(bo) > 0", "credit_limit(bo)"),
        ("rate(bo) > 0", "the result of rate(bo)"),
    ],
)
def test_what_was_not_recorded_is_named_and_never_false(live, test, named):
    with pytest.raises(askwhy.RuleError) as raised:
        offline(CREDIT.replace("and since", f"and {test} and since")).replay(stored(live[0].decide(CASE)))
    assert raised.value.code == "not-recorded"
    assert named in raised.value.message


def test_rows_that_only_todays_program_gives_are_not_recorded(live):
    kb = offline(CREDIT.replace("and since", "and not sued(customer) and since") + "relation sued(who)")
    kb, record = kb.with_facts(sued=["ann"]), stored(live[0].decide(CASE))
    with pytest.raises(askwhy.RuleError, match=r"any rows of sued\(who\)"):
        kb.replay(record)
    assert kb.replay(record, current=["sued"])["approved"] is False


def test_loaded_rows_and_answers_come_from_the_record_unless_current(tmp_path):
    text = """
        ask who: text  ask age(who: text): integer default 1  value rate(who: text): number  value due: number
        load age from "ages.csv"  load rate from "rates.csv"  goal due  rule: then due = age(who) * rate(who)
    """

    def base(age, rate, text=text):
        (tmp_path / "ages.csv").write_text(f"who,value\nann,{age}\nbo,{age}\n")
        (tmp_path / "rates.csv").write_text(f"who,value\nann,{rate}\nbo,{rate}\n")
        return askwhy.parse(text, folder=tmp_path)

    record = stored(base(30, 2).decide({"who": "ann"}))
    assert "bo" not in json.dumps(record["shared"])
    assert base(40, 3).replay(record)["due"] == 60
    assert base(40, 3).replay(record, current="rate")["due"] == 90
    assert base(30, 2, text.replace("age(who) *", "age(bo) *")).replay(record)["due"] == 60
    with pytest.raises(askwhy.RuleError, match="age with who = bo"):
        base(40, 2, text.replace("age(who) *", "age(bo) *")).replay(record)


PARTS = [
    "rule: if edge(start, ?b) then reach(?b)\nrule: if reach(?a) and edge(?a, ?b) then reach(?b)",
    "rule: if edge(start, ?b) and not marked(?b) then reach(?b)",
    "rule: if marked(?a) and edge(?a, ?b) and ?b != start then reach(?b)",
    "rule: if edge(?a, start) and cost(?a) > draw(?a) then reach(?a)",
    "rule: if edge(start, ?a) and sure(?a) then reach(?a)",
    "rule: if ?a in [1, 2, start] and count(?c for edge(?a, ?c)) >= 2 then reach(?a)",
    "rule: if extra(?a) and remote(?a, ?b) then reach(?b)",
    "rule: if count(?m for marked(?m)) > 3 and edge(?a, ?b) and ?a + ?b = start then reach(?a)",
    "rule: when marked(?a) and not taken(_) do add taken(?a), tell(?a)\nrule: if taken(?a) then reach(?a)",
]
GRAPH = """
ask start: integer  ask sure(n: integer)  ask share: number
relation edge(a: integer, b: integer)  relation marked(a: integer) open  relation extra(a: integer)
relation remote(a: integer, b: integer)  value cost(n: integer): number
function draw(n: integer): number  function tell(n: integer)
value total: number  goal reach, total  fact edge(0, 9)
rule: then total = share * sum(distinct ?a for reach(?a))
"""


@pytest.mark.parametrize("seed", range(20))
def test_a_replay_through_json_text_equals_the_original(seed):
    draw = random.Random(seed)
    text = GRAPH + "\n".join(draw.sample(PARTS, draw.randint(1, 4)))

    def some(most):
        return draw.sample(range(8), draw.randint(0, most))

    def base():
        functions = {"draw": lambda n: Fraction(draw.randrange(30), 3), "tell": lambda n: None}
        edges = [(a, b) for a in some(8) for b in some(3)]
        costs = {n: draw.randrange(1000) / 100 for n in range(10)}
        kb = askwhy.parse(text, functions).with_facts(edge=edges, marked=some(6), cost=costs)
        if seed % 2:
            return kb.with_facts(remote=[(a, b) for a in some(8) for b in some(2)])
        return kb.with_sources(
            remote=lambda a: [(a, b) for b in some(3)], sure=lambda n: draw.choice([True, False, None])
        )

    kb, later, bare = base(), base(), askwhy.parse(text)
    for _ in range(4):
        case = {"start": draw.randrange(8), "share": draw.choice([None, 0.1, Fraction(1, 3)]), "extra": some(2)}
        case |= draw.choice([{}, {"marked": [8]}, {"sure": dict.fromkeys(some(8), True)}])
        decision = kb.decide(case)
        record = stored(decision)
        assert [each.replay(record).to_dict() for each in (kb, later, bare)] == [decision.to_dict()] * 3


@pytest.mark.parametrize(
    ("change", "code"),
    [({"format": "x"}, "not-a-record"), ({"version": 99}, "newer-record"), ({"shared": [{}]}, "damaged-record")],
)
def test_a_bad_record_is_refused(live, change, code):
    with pytest.raises(askwhy.InputError) as raised:
        offline().replay(stored(live[0].decide(CASE)) | change)
    assert raised.value.code == code


def test_a_session_and_a_consultation_resume_from_text():
    kb = askwhy.parse("ask one ask two goal ok rule: if one and two then ok")
    consultation = kb.session().consult()
    consultation.answer(True)
    assert kb.resume_json(consultation.to_json()).consultation.question == consultation.question
    assert kb.resume_json(consultation.session.to_json()).session.answers == consultation.session.answers
    with pytest.raises(askwhy.InputError, match="cut short"):
        kb.resume_json(consultation.to_json()[:60])


def test_a_log_that_was_saved_with_a_byte_order_mark(tmp_path):
    kb = askwhy.parse("ask n: integer value double = 2 * n goal double")
    lines = [json.dumps(kb.decide({"n": n}).record()) for n in (1, 2)]
    (tmp_path / "decisions.log").write_text("\n".join(lines), encoding="utf-8-sig")
    askwhy.batch(kb, tmp_path / "decisions.log", output := io.StringIO(), json=True, workers=1)
    assert [each["goals"] for each in json.loads(output.getvalue())] == [{"double": 2}, {"double": 4}]
