"""Groups and graphs large enough for the engine to change its method, against plain Python and networkx."""

import random
from fractions import Fraction

import networkx as nx
import pytest

import askwhy
from tests.engine.programs import seeds

FUNCTIONS = {
    "sum": sum,
    "count": len,
    "min": lambda terms: min(terms, default=None),
    "max": lambda terms: max(terms, default=None),
    "average": lambda terms: Fraction(sum(terms), len(terms)) if terms else None,
    "list": lambda terms: tuple(sorted(terms)),
}
# For each condition, how many times it matches the fact pay(group, person, amount).
CONDITIONS = {
    "pay(?g, _, ?n)": lambda facts, group, person, amount: 1,
    "pay(?g, ?p, ?n) and ?n > 3": lambda facts, group, person, amount: amount > 3,
    "pay(?g, ?p, ?n) and left(?p)": lambda facts, group, person, amount: ("left", person) in facts,
    "pay(?g, ?p, ?n) and not left(?p)": lambda facts, group, person, amount: ("left", person) not in facts,
    "left(?p) and pay(?g, ?p, ?n) and group(?g) and ?n > 1": lambda facts, group, person, amount: (
        ("left", person) in facts and amount > 1
    ),
    "staying(?g, ?p, ?n) and pay(_, ?p, _)": lambda facts, group, person, amount: (
        ("left", person) not in facts and sum(fact[0] == "pay" and fact[2] == person for fact in facts)
    ),
    "staying(?g, _, ?n)": lambda facts, group, person, amount: ("left", person) not in facts,
    "pay(?g, ?p, ?n) and (left(?p) or ?n < 2)": lambda facts, group, person, amount: (
        ("left", person) in facts or amount < 2
    ),
    "pay(?g, ?p, ?n) and pay(_, ?p, _)": lambda facts, group, person, amount: sum(
        fact[0] == "pay" and fact[2] == person for fact in facts
    ),
}
CLOSURES = [
    "link(?a, ?b) and reach(?b, ?c)",
    "reach(?a, ?b) and link(?b, ?c)",
    "reach(?a, ?b) and reach(?b, ?c)",
]


def histories(rng, rules, facts, random_fact):
    """A session and its facts after each batch of changes. Some facts start in the base, and the rest are added."""
    written = rng.sample(sorted(facts), rng.choice([0, len(facts) // 2, len(facts)]))
    session = askwhy.parse(rules + "".join(f"\nfact {name}({str(row)[1:-1]})" for name, *row in written)).session()
    for fact in sorted(facts - set(written)):
        session.add(*fact)
    for _ in range(10):
        if rng.random() < 0.1:
            session = session.fork()
        session.run()
        yield session
        removing = rng.choice([0.1, 0.5, 0.9])
        for _ in range(rng.choice([1, 1, 3, 40])):
            if facts and rng.random() < removing:
                facts.remove(fact := rng.choice(sorted(facts)))
                session.remove(*fact)
            elif (fact := random_fact()) not in facts:
                facts.add(fact)
                session.add(*fact)


@pytest.mark.parametrize("seed", seeds(15))
def test_aggregates_follow_changes_to_large_groups(seed):
    rng = random.Random(seed)
    shapes = [(rng.choice(list(FUNCTIONS)), rng.random() < 0.25, rng.choice(list(CONDITIONS))) for _ in range(4)]
    rules = """
        relation pay(group, person, amount)  relation left(person)  relation group(name)
        rule staying: if pay(?g, ?p, ?n) and not left(?p) then staying(?g, ?p, ?n)
    """ + "\n".join(
        f"rule r{place}: if group(?g) then v{place}(?g) = {function}({'distinct ' * distinct}?n for {condition})"
        for place, (function, distinct, condition) in enumerate(shapes)
    )

    def random_fact():
        pay = "pay", rng.randrange(2), rng.randrange(30), rng.randrange(12)
        return rng.choices([pay, ("left", rng.randrange(30)), ("group", rng.randrange(3))], [10, 2, 1])[0]

    facts = {("group", 0), *(random_fact() for _ in range(rng.choice([80, 160])))}
    for session in histories(rng, rules, facts, random_fact):
        for place, (function, distinct, condition) in enumerate(shapes):
            expected = {}
            for group in (fact[1] for fact in facts if fact[0] == "group"):
                rows = [fact[1:] for fact in facts if fact[:2] == ("pay", group)]
                terms = [row[2] for row in rows for _ in range(CONDITIONS[condition](facts, *row))]
                expected[group] = FUNCTIONS[function](set(terms) if distinct else terms)
            found = dict(session.facts(f"v{place}"))
            assert found == {group: value for group, value in expected.items() if value is not None}, shapes[place]


@pytest.mark.parametrize("seed", seeds(4))
def test_conditions_on_a_whole_relation_follow_changes(seed):
    rng = random.Random(seed)
    rules = """
        relation pay(person, amount)  relation left(person)
        rule: then total = sum(?n for pay(_, ?n))
        rule: if left(?p) and mod(count(?n for pay(_, ?n)), 4) < 2 then by_count(?p)
        rule: if pay(?p, ?n) and mod(total, 3) > 0 and ?n * 200 > total then by_total(?p)
        rule: if left(?p) and all(?n < 11 or ?q > 3 for pay(?q, ?n)) then by_all(?p)
        rule: if left(?p) and mod(sum(?n for pay(?q, ?n) and left(?q)), 2) = 0 then by_join(?p)
        rule: if left(?p) and ?p > 99 and 1 / count(?n for pay(_, ?n) and ?n > 99) > 0 then shielded(?p)
    """

    def random_fact():
        return rng.choices([("pay", rng.randrange(30), rng.randrange(12)), ("left", rng.randrange(30))], [5, 1])[0]

    facts = {random_fact() for _ in range(90)}
    for session in histories(rng, rules, facts, random_fact):
        pay, left = [fact[1:] for fact in facts if fact[0] == "pay"], {fact[1:] for fact in facts if fact[0] == "left"}
        total = sum(amount for _, amount in pay)
        assert set(session.facts("by_total")) == {(p,) for p, amount in pay if total % 3 and amount * 200 > total}
        for name, holds in [
            ("by_count", len(pay) % 4 < 2),
            ("by_all", all(amount < 11 or person > 3 for person, amount in pay)),
            ("by_join", sum(amount for person, amount in pay if (person,) in left) % 2 == 0),
            ("shielded", False),
        ]:
            assert set(session.facts(name)) == (left if holds else set()), name


@pytest.mark.parametrize("seed", seeds(6))
def test_a_closure_follows_changes_to_a_graph(seed):
    rng = random.Random(seed)
    rules = f"""
        relation link(a, b)
        rule near: if link(?a, ?b) then reach(?a, ?b)
        rule far: if {CLOSURES[seed % 3]} then reach(?a, ?c)
        rule one_way: if reach(?a, ?b) and not reach(?b, ?a) then one_way(?a, ?b)
    """
    size = rng.choice([12, 25, 40])

    def random_fact():
        return "link", rng.randrange(size), rng.randrange(size)

    facts = {random_fact() for _ in range(size * rng.choice([1, 2, 8]))}
    for session in histories(rng, rules, facts, random_fact):
        reach = set(nx.transitive_closure(nx.DiGraph([fact[1:] for fact in facts])).edges)
        assert set(session.facts("reach")) == reach
        assert set(session.facts("one_way")) == {(a, b) for a, b in reach if (b, a) not in reach}
        assert {row["a"] for row in session.fork().query("reach(?a, 0)")} == {a for a, b in reach if b == 0}


PAYROLL = """
relation wage(id, team, amount)
relation raised(id) optional
rule well_paid: if wage(?id, _, ?amount) and ?amount > 100 then well_paid(?id)
rule top: if wage(_, ?team, _) then top(?team) = max(?amount for wage(?id, ?team, ?amount))
rule raise: when raised(?id) as ?order and wage(?id, ?team, ?old) as ?wage
  do remove ?order, remove ?wage, add wage(?id, ?team, ?old + 1)
rule newest: when wage(?id, 0, _) and not first_seen(_) do add first_seen(?id)
"""


@pytest.mark.parametrize("repeats_a_row", [False, True])
def test_a_large_table_is_the_same_with_or_without_a_key(repeats_a_row):
    rows = [(number, number % 3, Fraction(number, 100)) for number in range(12_000)]
    kb = askwhy.parse(PAYROLL).with_facts(wage=rows + rows[5:6] * repeats_a_row)
    assert kb.session().query("well_paid(10001)").status == "true"
    assert kb.session().query("wage(7, 1, 0.07) and not wage(7, 2, _) and top(1) = 119.98").status == "true"
    assert "wage(10001, 2, 100.01)" in str(kb.session().explain("well_paid(10001)"))

    session = kb.with_facts(wage=[(7, 5, 1), rows[8]]).session()
    assert len(session.facts("wage")) == len(rows) + 1
    session = kb.session()
    session.add("raised", 9_950)
    session.run()
    assert session.query("well_paid(9950)").status == "true"
    assert session.facts("first_seen") == [(11_997,)]
    assert kb.session().query("well_paid(9950)").status == "false"
