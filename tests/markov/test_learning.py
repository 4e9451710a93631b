"""Learned weights, against the pseudo-likelihood worked out from its definition."""

from math import log
from random import Random

import numpy as np
import pytest

import askwhy
from askwhy import MarkovLogic
from tests.markov.worlds import PEOPLE, Model, atoms_of, random_formula


def pseudo_likelihood(model):
    data = {atom: np.bool_(true) for atom, true in model.evidence.items()}
    choices = [[{atom: ~data[atom]}] for atom in data if atom[0] != "R" or not model.block]
    for one in PEOPLE * model.block:
        rivals = [other for other in PEOPLE if not data["R", (one, other)]]
        choices.append([{("R", (one, each)): np.bool_(each == rival) for each in PEOPLE} for rival in rivals])
    own = model.scores(data, 1)[0]
    return -sum(log(1 + sum(np.exp(model.scores(data | way, 1)[0] - own) for way in ways)) for ways in choices)


@pytest.mark.parametrize("seed", range(4))
def test_no_nearby_weights_are_better(seed):
    random, block = Random(seed), seed % 2 == 1
    formulas = [random_formula(random, 2) for _ in range(2)]
    data = {atom: random.random() < 0.5 for name in "PQRK" for atom in atoms_of(name)}
    for one in PEOPLE * block:
        chosen = random.choice(PEOPLE)
        data |= {("R", (one, other)): other == chosen for other in PEOPLE}

    def posterior(weights):
        model = Model(list(zip(weights, formulas, strict=True)), data, block)
        return pseudo_likelihood(model) - weights @ weights / 8

    learned = MarkovLogic.parse(*Model([(0, each) for each in formulas], data, block).texts()).learn(prior=2)
    weights = np.array(list(learned.values()))
    best = posterior(weights)
    for step in 0.002 * np.vstack([np.eye(2), -np.eye(2)]):
        assert posterior(weights + step) < best


def test_plus_learns_a_weight_for_each_constant_and_the_text_reads_back():
    model = "Is(thing, colour!)\nBig(thing)\nIs(x, +c)\nBig(x) => !Is(x, Blue).\n@0.5 Big(x)"
    first, second = "Is(A, Red) Is(B, Red) Is(C, Blue)", "Is(A, Red) Is(B, Blue) Is(C, Red) Big(C)"
    learned = MarkovLogic.parse(model, first, second).learn("Is,Big")
    # The big thing could only be red, so it says nothing about colours.
    assert learned["Is(x,Red)"] - learned["Is(x,Blue)"] == pytest.approx(log(3 / 2), abs=1e-4)
    assert learned["Big(x)"] == pytest.approx(0.5)
    found = MarkovLogic.parse(learned.text, "!Big(New) Big(Huge)").marginals("Is")
    assert (found["Is(New,Red)"], found["Is(Huge,Red)"]) == pytest.approx((0.6, 1), abs=1e-4)


def test_a_formula_with_no_exception_gets_a_finite_weight():
    assert 8 < MarkovLogic.parse("A(t)\nA(x)", "A(One) A(Two)").learn()["A(x)"] < 20


@pytest.mark.parametrize(
    ("evidence", "code"),
    [(["A(One) ?B(One)"], "incomplete-data"), (["B(One)"], "contradiction"), ([], "no-data"), ([""], "no-data")],
)
def test_data_that_cannot_be_learned_from(evidence, code):
    with pytest.raises(askwhy.Error) as caught:
        MarkovLogic.parse("A(t)\nB(t)\nA(x) => B(x)\nB(x) => A(x).", *evidence).learn()
    assert caught.value.code == code
