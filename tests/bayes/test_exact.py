"""Exact answers against the full joint table, networkx and pyAgrum."""

import math
from itertools import product
from random import Random

import networkx as nx
import pytest

import askwhy
from askwhy.plugin.algorithms.factors import elimination
from tests.bayes.nets import bif_of, grid_rows, random_tables, rows_of, worlds


def share(cases, **states):
    fitting = sum(weight for world, weight in cases if states.items() <= world.items())
    return fitting / sum(weight for _, weight in cases)


@pytest.mark.parametrize("seed", range(24))
def test_every_answer_agrees_with_the_joint_table(seed):
    random = Random(seed)
    tables = random_tables(random, 6, zeros=0.3)
    net = askwhy.network(rows_of(tables))
    given = {name: random.choice(["s0", "s1"]) for name in random.sample(list(tables), seed % 4)}
    cases = list(worlds(tables, given))
    total = sum(weight for _, weight in cases)
    assert math.exp(net.log_likelihood(given)) == pytest.approx(total)
    if not total:
        for ask in [*(lambda name=name: net.belief(name, given) for name in tables), lambda: net.most_probable(given)]:
            with pytest.raises(askwhy.Error, match="impossible-evidence"):
                ask()
        return
    every = net.marginals(given=given)
    for name, states in net.variables.items():
        expected = {state: share(cases, **{name: state}) for state in states}
        assert net.belief(name, given) == pytest.approx(expected) and every[name] == pytest.approx(expected)
    for (one, other), number in net.joint(["v4", "v1"], given).items():
        assert number == pytest.approx(share(cases, v4=one, v1=other))
    best = net.most_probable(given)
    assert best.probability == pytest.approx(max(weight for _, weight in cases) / total)
    assert share(cases, **best.states) == pytest.approx(best.probability)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.full
def test_larger_nets_agree_with_pyagrum_which_reads_what_we_write(seed, tmp_path):
    import pyagrum

    random = Random(seed)
    tables = random_tables(random, 30)
    (tmp_path / "first.bif").write_text(bif_of(tables))
    askwhy.network(tmp_path / "first.bif").save(tmp_path / "ours.bif")
    theirs = pyagrum.loadBN(str(tmp_path / "ours.bif"))
    pyagrum.saveBN(theirs, str(tmp_path / "theirs.bif"))
    given = {name: random.choice(["s0", "s1"]) for name in random.sample(list(tables), 6)}
    engine = pyagrum.LazyPropagation(theirs)
    engine.setEvidence(given)
    for file, within in ("first.bif", 1e-6), ("theirs.bif", 1e-4):
        for name, belief in askwhy.network(tmp_path / file).marginals(given=given).items():
            assert list(belief.values()) == pytest.approx(engine.posterior(name).tolist(), abs=within)


@pytest.mark.parametrize("seed", range(5))
def test_separation_and_blankets_agree_with_networkx(seed):
    random = Random(seed)
    net = askwhy.network(rows_of(random_tables(random, 12)))
    graph = nx.DiGraph(net.arrows)
    graph.add_nodes_from(net.variables)
    for _ in range(40):
        one, other, *known = random.sample(list(net.variables), random.randint(2, 6))
        assert net.independent(one, other, known) == nx.is_d_separator(graph, one, other, set(known))
        assert set(net.blanket(one)) == set(nx.moral_graph(graph)[one])


def test_a_markov_network_agrees_with_its_weights():
    random = Random(1)
    rows = [(names, states, random.randint(1, 9)) for names, states, _ in grid_rows(3)]
    net, weights = askwhy.network(rows), {(*names, *states): weight for names, states, weight in rows}
    pairs = {tuple(names) for names, _, _ in rows}
    every = [dict(zip(net.variables, states, strict=True)) for states in product(["on", "off"], repeat=9)]
    cases = [(world, math.prod(weights[a, b, world[a], world[b]] for a, b in pairs)) for world in every]
    fitting = [case for case in cases if case[0]["c0_0"] == "on"]
    assert net.belief("c2_1", {"c0_0": "on"})["off"] == pytest.approx(share(fitting, c2_1="off"))
    assert math.exp(net.log_likelihood({"c0_0": "on"})) == pytest.approx(share(cases, c0_0="on"))
    assert net.most_probable().states == max(cases, key=lambda case: case[1])[0]
    assert net.blanket("c0_0") == ["c0_1", "c1_0"]
    assert net.independent("c0_0", "c2_2", ["c0_1", "c1_0"]) and not net.independent("c0_0", "c2_2", ["c0_1"])


def test_much_evidence_does_not_underflow_and_its_explanation_stays_short():
    rows = [("spam", "yes", [], 0.25)]
    for word in range(400):
        rows += [
            (word, "yes", [("spam", state)], 0.001 * (1 + (word + at) % 2)) for at, state in enumerate(["yes", "no"])
        ]
    net, given = askwhy.network(rows), dict.fromkeys(range(400), True)
    assert net.belief("spam", given)["yes"] == pytest.approx(0.25)
    assert net.log_likelihood(given) == pytest.approx(200 * math.log(0.001 * 0.002))
    assert len(net.explain("spam", given)) < 50


def test_the_steps_of_an_explanation_lead_from_the_prior_to_the_belief():
    net, given = askwhy.network("burglar"), {"bin_falls": "yes", "neighbour_phones": "yes", "dog_barks": "yes"}
    steps = [node for node in net.explain("burglar", given, "yes").root.children if node.kind == "evidence"]
    assert [step.text.split()[0] for step in steps] == ["dog_barks", "neighbour_phones", "bin_falls"]
    barking = net.belief("burglar", {"dog_barks": "yes"})["yes"]
    assert [step.details["before"] for step in steps] == pytest.approx([0.02, barking, barking])
    assert steps[-1].details["after"] == pytest.approx(net.belief("burglar", given)["yes"])
    assert "leaves it" in steps[1].text and "no path is open" in steps[1].children[0].text
    assert "lowers" in steps[2].text and "bin_falls ← raccoon → dog_barks ← burglar" in steps[2].children[0].text


def test_impossible_evidence_is_named_without_the_innocent_even_if_it_is_far_from_the_query():
    given = {"smoking": "yes", "tuberculosis": "yes", "lesion": "no", "lung_cancer": "no", "xray": "clear"}
    with pytest.raises(askwhy.Error, match="chance, lesion = no and tuberculosis = yes cannot hold together"):
        askwhy.network("chest_clinic").belief("cough", given)


def test_too_large_is_refused_with_sampling_offered():
    with pytest.raises(askwhy.LimitError, match=r"too-large[\s\S]*--method gibbs"):
        askwhy.network(grid_rows(19)).belief("c3_3")


def test_marginals_come_one_by_one_when_one_pass_is_too_large(monkeypatch):
    net = askwhy.network("chest_clinic")
    expected = net.marginals()
    monkeypatch.setattr(elimination, "MAX_FACTOR_ENTRIES", 50)
    with pytest.raises(askwhy.LimitError):
        net.most_probable()
    assert all(belief == pytest.approx(expected[name]) for name, belief in net.marginals().items())


@pytest.mark.parametrize(("known", "reason"), [("alarm", "it is known"), ("call", "its descendant call is known")])
def test_an_open_path_says_what_opened_its_common_effect(known, reason):
    base = """use bayes  term alarm(thief, quake)  term call(alarm)
    fact chance(thief) = 0.1, chance(quake) = 0.2, chance(call(yes)) = 0.9, chance(call(no)) = 0.1
    rule: if ?a in [yes, no] and ?b in [yes, no] then chance(alarm(?a, ?b)) = 0.5"""
    text = askwhy.parse(base).session().explain(f"?r = bayes.independent(chance, thief, quake, [{known}])").how()
    assert f"alarm is a common effect, which does not block the path because {reason}" in text
