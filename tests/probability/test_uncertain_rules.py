import random
from decimal import Decimal

import pytest

import askwhy
from askwhy.errors import Error


def chance(session, question):
    (row,) = session.query(f"?p = probability.of({question})")
    return row["p"]


def opened(text):
    return askwhy.parse(f"use probability\n{text}").session()


def random_program(seed):
    """The same program in both languages: recursion, negation, `or`, wildcards and rules with probabilities."""
    dice = random.Random(seed)
    ours, theirs = ["fact node(0), node(1), node(2), node(3)"], ["node(0). node(1). node(2). node(3)."]
    for name, arity in [("edge", 2)] * 6 + [("mark", 1)] * 2:
        atom, p = f"{name}({', '.join(str(dice.randrange(4)) for _ in range(arity))})", dice.randint(1, 9) / 10
        ours.append(f"fact {atom} with probability {p}")
        theirs.append(f"{p}::{atom}.")
    rules = [
        ("path(X, Y)", "edge(X, Y)"),
        ("hot(X)", "mark(X)"),
        ("cold(X)", "node(X), \\+ hot(X)"),
        *dice.sample(
            [
                ("path(X, Z)", "path(X, Y), edge(Y, Z)"),
                ("path(X, Y)", "path(Y, X)"),
                ("hot(Y)", "hot(X), path(X, Y)"),
                ("hot(X)", "edge(X, _)"),
                ("hot(X)", "node(X), \\+ edge(_, X)"),
                ("cold(X)", "node(X), (edge(X, 0) ; mark(X))"),
                ("cold(Y)", "cold(X), edge(X, Y), X < Y"),
            ],
            4,
        ),
    ]
    for head, body in rules:
        p = dice.choice([1, dice.randint(1, 9) / 10])
        theirs.append(f"{p}::{head} :- {body}.")
        text = f"if {body} then {head}".replace("), ", ") and ").replace("\\+", "not").replace(";", "or")
        ours.append(f"rule with probability {p}: " + text.replace("X", "?x").replace("Y", "?y").replace("Z", "?z"))
    return "\n".join(ours), "\n".join(theirs)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("seed", range(20))
@pytest.mark.full
def test_random_programs_agree_with_problog(seed):
    from problog import get_evaluatable
    from problog.program import PrologString

    ours, theirs = random_program(seed)
    session = opened(ours)
    given = ", given: not hot(0)" if seed % 2 and chance(session, "hot(0)") < 1 else ""
    theirs += " query(path(0, 3)). query(hot(1)). query(cold(2)). query(cold(3)). " + "evidence(hot(0), false)." * bool(
        given
    )
    for atom, expected in get_evaluatable().create_from(PrologString(theirs)).evaluate().items():
        assert float(chance(session, f"{atom}{given}")) == pytest.approx(expected, abs=1e-9), (atom, ours)


SHARED = """
fact power with probability 0.9, left with probability 0.5, right with probability 0.5
rule by_left: if power and left then light
rule by_right: if power and right then light
"""


def test_a_shared_premise_counts_once_and_the_tree_shows_it_once():
    session = opened(SHARED)
    assert chance(session, "light") == Decimal("0.675")
    tree = session.explain("probability.of(light)")
    assert "rule by_left applies with probability 0.45" in str(tree)
    power = [step for step, text in tree.graph.nodes(data="text") if text.startswith("power")]
    assert len(power) == 1
    assert tree.graph.in_degree(power[0]) == 2


def test_evidence_moves_a_belief_and_impossible_evidence_is_named():
    session = opened(SHARED)
    assert chance(session, "power, given: light") == 1
    assert "against 0.9 without" in str(session.explain("probability.of(power, given: not light)"))
    with pytest.raises(Error, match="impossible: light and not power"):
        chance(session, "left, given: light and not power")


def test_a_changed_fact_updates_all_that_rests_on_the_probability():
    session = askwhy.load("outage").session()
    session.run()
    assert ("depot",) in session.facts("fragile")
    session.add("link", "office", "depot", 0.9)
    assert ("depot",) in session.run().went["fragile"]
    session.add("storm")
    assert ("east",) in session.run().came["fragile"]
    assert chance(askwhy.load("outage").session(), "storm") == Decimal("0.05")


def test_cases_that_share_a_base_do_not_share_their_answers():
    kb = askwhy.parse("""
        use probability ask wet "Wet?" ask grip: number from 0 to 1 "Grip?" goal risk
        rule with probability 1 - grip: if wet then skid
        rule: then risk = probability.of(skid)
    """)
    assert [kb.decide({"wet": True, "grip": grip})["risk"] for grip in (0.25, 0.5)] == [0.75, 0.5]
    assert kb.decide({"wet": False})["risk"] == 0
    assert [str(each) for each in kb.decide({}).missing] == ["wet"]
    assert kb.decide({"wet": True})["risk"] is askwhy.UNKNOWN


def test_quantifiers_and_ranking():
    session = opened("""
        fact coin(a, 0.5), coin(b, 0.2), coin(c, 0), seen(a)
        rule with probability ?p: if coin(?c, ?p) then heads(?c)
    """)
    assert chance(session, "for some ?c: heads(?c)") == Decimal("0.6")
    assert chance(session, "for all ?c: if heads(?c) then seen(?c)") == Decimal("0.8")
    assert chance(session, "heads(a) iff heads(b)") == Decimal("0.5")
    (row,) = session.query("?r = probability.ranked(for some ?c: heads(?c))")
    assert [each.args for each in row["r"]] == [("a", 0.5), ("b", Decimal("0.2"))]
    with pytest.raises(Error, match="lists the values"):
        chance(session, "for all ?c: heads(?c)")


def test_long_chains_and_long_evidence_neither_overflow_nor_underflow():
    session = opened("""
        relation step(from, to) fact on(0) with probability 0.5
        rule with probability 0.5: if on(?a) and step(?a, ?b) then on(?b)
    """)
    session.add_all("step", [(n, n + 1) for n in range(1500)])
    assert chance(session, "on(1500), given: on(1499)") == Decimal("0.5")


def test_a_probability_may_feed_another_uncertain_rule():
    session = opened(f"{SHARED} rule with probability probability.of(light): if left then seen")
    assert chance(session, "seen") == Decimal("0.3375")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("goal light", "light holds only with a probability"),
        ("rule: when light do print 1", "light holds only with a probability"),
        ("rule: if light then cost = 3", "the value cost cannot rest"),
        ("rule: if count(1 for light) > 0 then any_light", "light holds only with a probability"),
        ('test "t": expect not light', "light holds only with a probability"),
        ("fact dark with probability 30", "from 0 to 1"),
        ("rule with probability 0.5: if not a then a", "depends on itself"),
        ("rule with probability ?p: if light then a", "?p"),
        ("rule: if probability.of(light) > 0.5 then power", "depends on itself"),
    ],
)
def test_what_is_only_probable_never_passes_for_true_or_false(text, message):
    with pytest.raises(askwhy.LoadError) as refusal:
        opened(SHARED + text)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    "read",
    [
        lambda session: session.query("light"),
        lambda session: session.facts("light"),
        lambda session: session.explain("light"),
        lambda session: session.decision()["light"],
        lambda session: session.consult("light"),
    ],
)
def test_nor_does_it_from_python(read):
    with pytest.raises(Error, match="only with a probability"):
        read(opened(SHARED))


def test_a_probability_out_of_range_names_its_rule_and_match():
    with pytest.raises(Error, match=r"rule toss is 2 for \?c = a"):
        chance(opened("fact coin(a, 2) rule toss with probability ?p: if coin(?c, ?p) then heads(?c)"), "heads(a)")
