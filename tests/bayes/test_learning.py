"""Tables from counts, scores, and the search for a structure."""

import math
from itertools import combinations, product
from random import Random

import pytest

import askwhy
from tests.bayes.nets import random_tables, rows_of

DAYS = "Rain,Wet\nyes,yes\nyes,yes\nyes,no\nno,no\nno,\n"


@pytest.mark.parametrize(("smoothing", "rain", "wet"), [(0, 3 / 5, 2 / 3), (1, 4 / 7, 3 / 5)])
def test_counts_are_smoothed_and_a_gap_costs_only_its_own_table(tmp_path, smoothing, rain, wet):
    (tmp_path / "days.csv").write_text(DAYS)
    net = askwhy.learn_network(tmp_path / "days.csv", [("rain", "wet")], smoothing=smoothing)
    assert net.belief("Rain")["yes"] == pytest.approx(rain)
    assert net.belief("Wet", {"Rain": "yes"})["yes"] == pytest.approx(wet)
    assert "1 row with gaps" in str(net.learning)


def test_the_score_is_the_probability_of_each_case_given_those_before():
    cases = askwhy.network("burglar").sample(60)
    net = askwhy.network("burglar")
    expected = 0
    for at, case in enumerate(cases):
        for name in net.variables:
            parents = [parent for parent, child in net.arrows if child == name]
            alike = [other[name] for other in cases[:at] if all(other[each] == case[each] for each in parents)]
            prior = 1 / 2 ** len(parents)
            expected += math.log((alike.count(case[name]) + prior / 2) / (len(alike) + prior))
    assert net.score(cases) == pytest.approx(expected)


def test_the_true_net_is_recovered():
    true = askwhy.network("burglar")
    cases = true.sample(6000)
    found = askwhy.learn_network(cases)
    assert set(map(frozenset, found.arrows)) == set(map(frozenset, true.arrows))
    assert {("burglar", "dog_barks"), ("raccoon", "dog_barks")} <= set(found.arrows)
    for net in found, askwhy.learn_network(cases, true):
        assert net.belief("burglar", {"dog_barks": "yes"})["yes"] == pytest.approx(0.109, abs=0.03)


@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_the_best_of_all_small_structures(seed):
    cases = askwhy.network(rows_of(random_tables(Random(seed), 3))).sample(200)
    pairs = list(combinations(cases[0], 2))
    scores = []
    for choice in product(*([None, pair, pair[::-1]] for pair in pairs)):
        arrows = list(filter(None, choice))
        if len({parent for parent, _ in arrows}) < 3:
            scores.append(askwhy.learn_network(cases, arrows).score(cases))
    assert askwhy.learn_network(cases).score(cases) == pytest.approx(max(scores))


def test_a_rule_can_learn_a_net_and_use_it(tmp_path):
    (tmp_path / "days.csv").write_text(DAYS)
    base = """use bayes
    rule: if [?v, ?s, ?given, ?p] in bayes.learn("days.csv", [[rain, wet]]).chances then chance(?v, ?s, ?given, ?p)"""
    session = askwhy.parse(base, folder=tmp_path).session()
    assert session.query("round(bayes.belief(chance, wet), 6) = round(4/7 * 3/5 + 3/7 * 1/3, 6)")


@pytest.mark.parametrize(
    ("cases", "arrows", "message"),
    [
        ([{"id": each, "a": 1} for each in range(200)], None, "column id .* 200 different values"),
        ([{"a": 1, "b": 2}], [("a", "b"), ("b", "a")], "a → b → a"),
        ([{"a": 1, "b": 2}], [("a", "c")], "no variable c"),
        ([{"a": 1, "b": None}, {"a": None, "b": 2}], None, "only 0 of the 2 rows"),
    ],
)
def test_bad_cases_and_arrows(cases, arrows, message):
    with pytest.raises(askwhy.InputError, match=message):
        askwhy.learn_network(cases, arrows)
