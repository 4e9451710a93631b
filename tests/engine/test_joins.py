"""The ways of joining that only larger data takes, against networkx and plain Python."""

import random
from fractions import Fraction

import networkx as nx
import pytest

import askwhy

SHAPES = {
    "left": "path(?a, ?b) and edge(?b, ?c)",
    "right": "edge(?a, ?b) and path(?b, ?c)",
    "double": "path(?a, ?b) and path(?b, ?c)",
}


def closure_base(shape):
    return askwhy.parse(f"""
        relation edge(a, b)
        rule step: if edge(?a, ?b) then path(?a, ?b)
        rule more: if {SHAPES[shape]} then path(?a, ?c)
    """)


def closure(graph):
    return set(nx.transitive_closure(graph, reflexive=False).edges)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("edges", [45, 240])
def test_closure_in_each_direction_on_sparse_and_dense_graphs(shape, edges):
    graph = nx.gnm_random_graph(40, edges, seed=edges, directed=True)
    session, expected = closure_base(shape).session(), closure(graph)
    session.add_all("edge", list(graph.edges))
    for node in range(8):
        assert {row["c"] for row in session.query("path(?a, ?c)", a=node)} == {c for a, c in expected if a == node}
        assert {row["a"] for row in session.query("path(?a, ?c)", c=node)} == {a for a, c in expected if c == node}
    session.run()
    assert set(session.facts("path")) == expected
    for edge in random.Random(1).sample(sorted(graph.edges), 12):
        graph.remove_edge(*edge)
        session.remove("edge", *edge)
        before, expected = expected, closure(graph)
        assert set(session.run().went.get("path", [])) == before - expected


@pytest.mark.parametrize("shape", ["left", "right"])
def test_reach_along_a_chain_concludes_few_rows(shape):
    session = closure_base(shape).session()
    session.add_all("edge", [(n, n + 1) for n in range(3000)])
    assert len(session.query("path(0, ?c)")) == len(session.query("path(?a, 3000)")) == 3000
    held = sum(
        len(table.rows) for each in session._memory.evaluator().recursions.values() for table in each.tables.values()
    )
    assert held < 20_000


def test_a_dense_join_with_a_test_in_the_middle():
    one, two = (sorted(nx.gnm_random_graph(30, 300, seed=seed, directed=True).edges) for seed in (1, 2))
    kb = askwhy.parse("""
        relation one(a, b) relation two(a, b)
        rule r: if one(?a, ?b) and ?b > ?a + 20 and two(?b, ?c) then joined(?c, ?a)
    """).with_facts(one=one, two=two)
    session = kb.session()
    session.run()
    assert set(session.facts("joined")) == {(c, a) for a, b in one if b > a + 20 for b2, c in two if b2 == b}


def test_the_greatest_follows_changes():
    session = askwhy.parse("""
        relation bid(who, amount)
        rule best: if bid(?who, ?x) and not (bid(_, ?y) and ?y > ?x) then best(?who)
        rule worst: if bid(?who, ?x) and not (bid(_, ?y) and ?x > ?y) then worst(?who)
    """).session()
    session.add_all("bid", [(f"b{n}", n) for n in range(40)])
    assert session.run().came == {"best": [("b39",)], "worst": [("b0",)]}
    session.remove("bid", "b39", 39)
    session.add("bid", "low", -1)
    assert session.run().came == {"best": [("b38",)], "worst": [("low",)]}


def test_a_variable_that_only_the_conclusions_aggregate_uses():
    kb = askwhy.parse("""
        fact current(sales), wage(sales, 10), wage(sales, 20), wage(admin, 500)
        rule total: if current(?d) then total = sum(?w for wage(?d, ?w))
        goal total
    """)
    assert kb.decide({})["total"] == 30


def test_aggregates_over_large_groups_follow_changes():
    session = askwhy.parse("""
        relation wage(who, team, amount)
        fact team(a), team(b)
        rule paid: if wage(?who, _, ?x) and ?x > 0 then paid(?who, ?x)
        rule sum: if team(?t) then total(?t) = sum(2 * ?x for wage(_, ?t, ?x) and ?x != 7)
        rule count: then staff = count(?who for paid(?who, _))
        rule average: then mean = average(?x for wage(_, a, ?x))
        rule max: if team(?t) then top(?t) = max(?x for wage(_, ?t, ?x))
        rule min: then lowest = min(?x for paid(_, ?x))
    """).session()
    generator, rows = random.Random(3), []
    for step in range(700):
        if rows and generator.random() < (0.2 if step < 300 else 0.7):
            session.remove("wage", *rows.pop(generator.randrange(len(rows))))
        else:
            rows.append((step, generator.choice("ab"), generator.randrange(-5, 60)))
            session.add("wage", *rows[-1])
        session.run()
        teams = {team: [x for _, t, x in rows if t == team] for team in "ab"}
        paid = [x for *_, x in rows if x > 0]
        assert dict(session.facts("total")) == {t: sum(2 * x for x in xs if x != 7) for t, xs in teams.items()}
        assert dict(session.facts("top")) == {t: max(xs) for t, xs in teams.items() if xs}
        assert session.facts("staff") == [(len(paid),)]
        assert session.facts("lowest") == [(min(paid),) for _ in paid[:1]]
        assert session.facts("mean") == [(Fraction(sum(teams["a"]), len(teams["a"])),) for _ in teams["a"][:1]]


def test_computed_arguments_follow_changes():
    kb = askwhy.parse("""
        relation a(x)
        rule pairs: if a(?x) and a(?z) and ?z = ?x + 1 then followed(?x)
        rule gaps: if a(?x) and not a(1 + ?x) then last(?x)
        rule before: if a(?x) then before(?x - 0.5)
        rule label: if a(?x) then label(concat("id", floor(?x / 3)))
    """)
    session, generator, present = kb.session(), random.Random(2), set()
    for _ in range(200):
        x = generator.randrange(12)
        (session.remove if x in present else session.add)("a", x)
        present ^= {x}
        session.run()
        assert set(session.facts("followed")) == {(x,) for x in present if x + 1 in present}
        assert set(session.facts("last")) == {(x,) for x in present if x + 1 not in present}
        assert set(session.facts("before")) == {(x - 0.5,) for x in present}
        assert set(session.facts("label")) == {(f"id{x // 3}",) for x in present}
    assert not session.query('before("text")')


@pytest.mark.parametrize("over", ["wage(?p, ?n) and (old(?p) or ill(?p))", "(old(?p) or ill(?p)) and wage(?p, ?n)"])
def test_an_or_that_only_tests_counts_once_wherever_it_stands(over):
    kb = askwhy.parse(f"fact wage(a, 5), old(a), ill(a) rule r: then total = sum(?n for {over}) goal total")
    assert kb.decide({})["total"] == 5


def test_independent_conditions_are_not_multiplied_out():
    calls = []
    pairs = " and ".join(f"p(?x{n}) and seen(?x{n}) > 0" for n in range(8))
    kb = askwhy.parse(
        f"function seen(x): integer relation q(x) fact p(1), p(2), p(3) rule r: if {pairs} and q(_) then ok",
        {"seen": lambda x: calls.append(x) or x},
    )
    assert kb.session().query("ok").status == "false"
    assert len(calls) <= 8


EQUATIONS = {
    "?z = 2 * ?x": lambda x, z: z == 2 * x,
    "?x != 0 and ?z = 12 / ?x": lambda x, z: x != 0 and z * x == 12,
    "mod(?z, 5) = mod(?x, 3)": lambda x, z: z % 5 == x % 3,
    "?z != 0 and 12 / ?z = ?x": lambda x, z: z != 0 and z * x == 12,
    "?z = wanted": lambda x, z: z == 4,
}


@pytest.mark.parametrize("equation", EQUATIONS)
def test_a_join_on_an_equation_follows_changes(equation):
    session = askwhy.parse(f"""
        relation a(x) relation b(z) fact wanted = 4
        rule: if a(?x) and b(?z) and {equation} then pair(?x, ?z)
    """).session()
    dice, facts = random.Random(1), set()
    for _ in range(80):
        fact = dice.choice("ab"), dice.randrange(13)
        (session.remove if fact in facts else session.add)(*fact)
        facts ^= {fact}
        session.run()
        pairs = [(x, z) for one, x in facts for other, z in facts if one + other == "ab"]
        expected = {pair for pair in pairs if EQUATIONS[equation](*pair)}
        assert set(session.facts("pair")) == expected
        assert {(row["x"], row["z"]) for row in session.fork().query("pair(?x, ?z)")} == expected


def test_an_equation_with_an_answer_reads_only_the_rows_that_fit():
    seen = []
    text = "ask me: integer function note(x) goal mine rule: if row(?id) and note(?id) = 1 and ?id = me then mine"
    kb = askwhy.parse(f"relation row(id) {text}", {"note": lambda x: seen.append(x) or 1}).with_facts(row=range(50))
    assert kb.decide({"me": 7})["mine"] is True
    assert seen == [7]
    assert kb.decide({})["mine"] is askwhy.UNKNOWN


def test_a_whole_number_with_too_many_digits_is_refused_wherever_it_enters():
    kb, huge = askwhy.parse("ask n: number relation r(x) relation s(x: integer) goal n"), 10**4000
    base = kb.with_facts(r=[], s=[])
    attempts = [
        lambda: base.decide({"n": huge}),
        lambda: kb.session().add("r", -huge),
        lambda: kb.with_facts(r=[("a",), *((n,) for n in range(99)), (huge,)]),
        lambda: kb.with_facts(s=[*((n,) for n in range(99)), (huge,)]),
    ]
    for attempt in attempts:
        with pytest.raises(askwhy.Error, match="4,000 digits"):
            attempt()


def test_a_total_inside_a_loop_is_worked_out_once_for_each_group():
    seen = []
    rule = "rule: if pay(?p, ?team) and ?p > average(note(?q) for pay(?q, ?team)) then high(?p)"
    kb = askwhy.parse(f"relation pay(p, team) function note(x) {rule}", {"note": lambda x: seen.append(x) or x})
    session = kb.with_facts(pay=[(n, n % 2) for n in range(20)]).session()
    assert {row["p"] for row in session.query("high(?p)")} == set(range(10, 20))
    assert sorted(seen) == list(range(20))


@pytest.mark.parametrize("reacts", [False, True])
@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("p(?k, ?x) and not (p(_, ?y) and ?y < ?x)", [("a", 1), ("b", 1)]),
        ("p(?k, ?x) and not (p(_, ?y) and ?x < ?y)", [("c", 7)]),
        ("p(?k, ?x) and not (p(b, ?y) and ?y > ?x)", [("b", 5), ("c", 7)]),
        ("pair(?k, _) and p(?k, ?x) and not (p(?k, ?y) and ?y > ?x)", [("a", 3), ("b", 5)]),
        ("pair(?m, ?n) and p(?k, ?x) and (?k = ?m or ?n = ?k) and ?x > 1", [("a", 3), ("b", 5), ("c", 7)]),
    ],
)
def test_rows_that_are_looked_up_by_a_later_condition(condition, expected, reacts):
    rule = f"when {condition} do add found(?k, ?x)" if reacts else f"if {condition} then found(?k, ?x)"
    facts = "fact p(a, 1), p(a, 3), p(b, 1), p(b, 5), p(c, 7), pair(a, a), pair(b, c)"
    session = askwhy.parse(f"{facts} rule: {rule}").session()
    assert session.run().firings == len(expected) * reacts
    assert sorted(session.facts("found")) == expected


@pytest.mark.parametrize("guard", ["", " and any(true for open(_))", " and not (not open(_))"])
def test_a_reaction_takes_the_least_row_each_time_and_only_in_its_phase(guard):
    session = askwhy.parse(f"""
        relation job(n) optional  relation phase(name) optional  fact open(1)
        rule: when phase(work) and job(?n) as ?job and not (job(?m) and ?m < ?n){guard} do remove ?job, print ?n
    """).session()
    session.add_all("job", [(n,) for n in (3, 1, 4, 2)])
    assert session.run().printed == []
    session.remove("job", 1)
    session.add("phase", "work")
    assert session.run().printed == ["2", "3", "4"]


def test_a_doubled_not_is_enabled_by_its_first_fact_and_sees_every_change():
    session = askwhy.parse("""
        relation shop(name) optional  relation order(shop, id) optional
        rule: when shop(?s) and not (not order(?s, _)) do print ?s
    """).session()
    session.add_all("shop", [("a",), ("b",), ("c",)])
    session.add_all("order", [("b", 1), ("a", 2), ("b", 3)])
    assert session.run().printed == ["a", "b"]
    session.add("order", "a", 4)
    session.remove("order", "a", 2)
    assert session.run().printed == []
    session.add("order", "c", 5)
    session.add("order", "c", 6)
    session.remove("order", "a", 4)
    session.add("order", "a", 7)
    session.remove("order", "c", 5)
    assert session.fork().run().printed == session.run().printed == ["a", "c"]


def test_a_blocker_that_cannot_be_compared_is_an_error_only_for_a_whole_match():
    session = askwhy.parse("""
        relation job(n) optional  relation owner(n, who) optional  relation limit(n) optional
        rule: when job(?n) and owner(?n, ?who) and not (limit(?m) and ?m < ?n) do print ?who
    """).session()
    session.add("job", 1)
    session.add("limit", "none")
    session.run()
    session.remove("limit", "none")
    assert session.run().printed == []


def test_a_cached_join_follows_its_tables():
    session = askwhy.parse("""
        relation item(x) optional  relation level(n) optional  fact tool(saw, 1), tool(axe, 2), size(a, 5), size(b, 6)
        rule: when level(?n) and tool(?t, ?n) and item(?x) and size(?x, ?s) do print "{?t} {?s}"
    """).session()
    session.add("level", 1)
    session.add("item", "a")
    assert session.run().printed == ["saw 5"]
    session.remove("level", 1)
    session.add("level", 2)
    session.add("item", "b")
    assert session.run().printed == ["axe 6", "axe 5"]


def test_many_single_removals_report_what_went():
    session = askwhy.parse("relation link(a, b) optional rule: if link(?a, 0) then linked(?a)").session()
    session.add_all("link", [(n, n % 2) for n in range(2000)])
    session.run()
    for n in range(1500):
        session.remove("link", n, n % 2)
    assert session.run().went == {"linked": [(n,) for n in range(0, 1500, 2)]}
    assert len(session.facts("linked")) == 250
