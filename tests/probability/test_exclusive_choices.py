import random
from decimal import Decimal

import pytest

import askwhy
from askwhy.errors import Error, Source
from askwhy.plugin.language import Text, available, read, show
from tests.probability.test_uncertain_rules import chance, opened


def random_program(seed):
    """The same annotated disjunctions in both languages, with recursion, negation and repeated choices."""
    dice = random.Random(seed)
    ours, theirs = ["fact node(0), node(1), node(2)"], ["node(0). node(1). node(2)."]
    edges = [[f"edge({dice.randrange(3)}, {dice.randrange(3)})" for _ in range(3)] for _ in range(2)]
    for heads, body in [
        *((each, "") for each in edges),
        (["red(X)", "green(X)", "blue(X)"], "node(X)"),
        (["red(Y)", "blue(Y)"], "red(X), edge(X, Y)"),
        (["hot(X)", "cold(X)"], dice.choice(["node(X), \\+ red(X)", "edge(X, _)", "blue(X)"])),
        (["hot(0)", "cold(1)"], "green(2)"),
    ]:
        cuts = [0, *sorted(dice.sample(range(1, 11), len(heads)))]
        choices = [(head, (high - low) / 10) for head, low, high in zip(heads, cuts, cuts[1:], strict=False)]
        theirs.append("; ".join(f"{p}::{head}" for head, p in choices) + (f" :- {body}." if body else "."))
        start = f"rule: if {body.replace('), ', ') and ')} then " if body else "fact "
        text = start + " or ".join(f"{head} with probability {p}" for head, p in choices)
        ours.append(text.replace("\\+", "not").replace("X", "?x").replace("Y", "?y"))
    return "\n".join([*ours, "rule: if red(1) and blue(1) then both"]), "\n".join([*theirs, "both :- red(1), blue(1)."])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.full
def test_random_programs_agree_with_problog(seed):
    from problog import get_evaluatable
    from problog.program import PrologString

    ours, theirs = random_program(seed)
    theirs += " query(both). query(red(2)). query(hot(0)). query(cold(1))." + " evidence(blue(0), false)." * (seed % 2)
    session, given = opened(ours), ", given: not blue(0)" * (seed % 2)
    for atom, expected in get_evaluatable().create_from(PrologString(theirs)).evaluate().items():
        assert float(chance(session, f"{atom}{given}")) == pytest.approx(expected, abs=1e-9), (atom, ours)


def test_a_die_shows_exactly_one_face_and_the_tree_names_the_others():
    session = opened("fact " + " or ".join(f"die({n}) with probability 1/6" for n in range(1, 7)))
    assert chance(session, "for some ?n: die(?n)") == 1
    assert chance(session, "die(1) and die(6)") == 0
    assert chance(session, "die(6), given: not die(1)") == Decimal("0.2")
    assert "instead of die(1) or die(3) or die(4) or die(5) or 1 more" in str(session.explain("probability.of(die(2))"))


TOSS = "rule toss: if coin(?c, ?p) then heads(?c) with probability ?p or tails(?c) with probability 0.5"


def test_computed_probabilities_are_checked_for_each_match():
    session = opened(f"fact coin(a, 0.2), coin(b, 0.7), coin(c, 0) {TOSS}")
    assert chance(session, "heads(a) or tails(a)") == Decimal("0.7")
    assert chance(session, "heads(c) or tails(c)") == Decimal("0.5")
    with pytest.raises(Error, match=r"add up to 1\.2 in rule toss for \?c = b"):
        chance(session, "tails(b)")


def test_a_rule_is_printed_as_it_was_written():
    program = read([Text(Source("toss.kb", f"fact coin(a, 0.2) {TOSS}"), None)], available).program
    assert show(program.chance_rules[0]) == TOSS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fact a with probability 0.6 or b with probability 0.5", "add up to 1.1"),
        ("rule with probability 0.5: then a with probability 0.5 or b with probability 0.5", "of its own"),
        ("rule: then a(?x) with probability 0.5 or b with probability 0.5", "?x must be in the condition"),
        ("rule: then a with probability ?p or b with probability 0.5", "?p"),
        ("rule with probability [0.5, 0.5]: then a and b", "from 0 to 1"),
        ("fact a with probability 0.5 or b with probability 0.5 goal b", "only with a probability"),
        ('relation a relation b test "t": given a with probability 0.5 or b with probability 0.5 expect a', "given"),
    ],
)
def test_faulty_choices_are_refused(text, message):
    with pytest.raises(askwhy.LoadError) as refusal:
        opened(text)
    assert message in str(refusal.value)
