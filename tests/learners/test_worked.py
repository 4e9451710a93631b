"""The worked procedures, against arithmetic by hand, numerical gradients and brute force."""

import subprocess
import sys
from itertools import product
from math import exp, log
from random import Random

import numpy as np
import pytest

import askwhy

AND = "[[0, 0, f], [0, 1, f], [1, 0, f], [1, 1, t]]"
XOR = "[[0, 0, f], [0, 1, t], [1, 0, t], [1, 1, f]]"
ONE_UNIT = "[[x, o, 1]], [[x, 1]], [[o, 1]]"


def worked(call, facts=""):
    session = askwhy.parse(f"use learners {facts}").session()
    (row,) = session.query(f"?r = learners.{call}")
    return row["r"], session.explain(f"?r = learners.{call}").how()


def floats(numbers):
    return list(map(float, numbers))


def slopes(loss, weights):
    return [(loss(weights + nudge) - loss(weights - nudge)) / 2e-6 for nudge in np.eye(len(weights)) * 1e-6]


def sigmoid(total):
    return 1 / (1 + exp(-total))


def test_back_propagation_by_hand():
    # Both sums are 0, so both activations are 1/2. The output's delta is 1/4 * 1/2, and the hidden one 1/4 * 2 * 1/8.
    wires = "[[x, h, 1], [bias, h, 2], [h, o, 2], [bias, o, 1]]"
    found, text = worked(f"backpropagation({wires}, [[x, 2], [bias, -1]], [[o, 1]], rate: 4)")
    assert dict(found["activations"]) == {"h": 0.5, "o": 0.5} and dict(found["deltas"]) == {"h": 1 / 16, "o": 1 / 8}
    assert [weight for *_, weight in found["weights"]] == [1.5, 1.75, 2.25, 0.5]
    assert "h = sigmoid(1 × 2 + 2 × (-1)) = sigmoid(0) = 0.5" in text
    assert "delta of h = 0.5 × (1 - 0.5) × (2 × 0.125) = 0.0625" in text
    assert "bias to o: 1 + 4 × (-1) × 0.125 = 0.5" in text and "agree to 8 decimal places" in text


@pytest.mark.parametrize("seed", range(4))
def test_back_propagation_follows_the_numerical_gradient(seed):
    # Each unit feeds all the later ones, so there are shortcuts, and the output c feeds the output d.
    links = [*product("xy", "abcd"), *(pair for pair in product("abcd", repeat=2) if pair[0] < pair[1])]
    weights = np.random.default_rng(seed).normal(size=len(links)).round(3)

    def error(numbers):
        values = {"x": 0.7, "y": -1}
        for unit in "abcd":
            values[unit] = sigmoid(
                sum(w * values[start] for (start, end), w in zip(links, numbers, strict=True) if end == unit)
            )
        return ((values["c"] - 1) ** 2 + (values["d"] - 0.2) ** 2) / 2

    wires = ", ".join(f"[{start}, {end}, {weight}]" for (start, end), weight in zip(links, weights, strict=True))
    found, _ = worked(f"backpropagation([{wires}], [[x, 0.7], [y, -1]], [[c, 1], [d, 0.2]], rate: 0.5)")
    after = np.array(floats(weight for *_, weight in found["weights"]))
    assert (weights - after) / 0.5 == pytest.approx(slopes(error, weights), abs=1e-8)
    assert float(found["error"]) == pytest.approx(error(after))


def test_a_long_run_shows_its_first_steps_and_its_last():
    found, text = worked(f"backpropagation({ONE_UNIT}, steps: 500)")
    assert found["error"] < 0.001
    assert "step 20 takes" in text and "steps 21 to 499 are not shown" in text and "step 500 takes" in text


def test_the_working_needs_no_extra():
    program = f"""
import sys, askwhy
session = askwhy.parse("use learners").session()
for call in "backpropagation({ONE_UNIT})", "boosting({AND})":
    assert session.query("?r = learners." + call)
assert not {{"torch", "sklearn"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_perceptron_by_hand():
    found, text = worked("perceptron_updates([[1, 2, yes], [2, -1, no]])")
    assert found.args == ((-1, 3, 0), True, 2, 2)
    assert "w · (2, -1, 1) = 1: wrong, so w becomes (1, 2, 1) - 1 × (2, -1, 1) = (-1, 3, 0)" in text
    assert worked("perceptron_updates([[1, 2, yes], [2, -1, no]], positive: no)")[0]["weights"] == (1, -3, 0)


def test_from_zero_the_rate_only_scales_the_perceptrons_weights():
    whole, tenths = (worked(f"perceptron_updates({AND}, rate: {rate})")[0] for rate in (1, 0.1))
    assert whole["weights"] == (3, 2, -4) == tuple(10 * each for each in tenths["weights"])
    assert whole["updates"] == tenths["updates"]


def test_the_perceptron_tells_a_cycle_from_a_lack_of_passes():
    found, text = worked(f"perceptron_updates({XOR})")
    assert found["converged"] is False and "no line separates the classes" in text
    found, text = worked(f"perceptron_updates({AND}, passes: 2)")
    assert found["converged"] is False and "did not converge in 2 passes" in text and "no line" not in text


def test_an_id_sets_the_order_of_a_relation():
    facts = "relation seen(id, x, sign) fact seen(2, 1, minus), seen(1, 3, plus)"
    _, text = worked("perceptron_updates(seen, weights: [0, -1], passes: 1)", facts)
    assert "example 1 has the answer 1, and w · (3, 1) = -1: wrong" in text


@pytest.mark.parametrize("kind", ["linear", "logistic"])
def test_descent_follows_the_numerical_gradient(kind):
    rows, weights = [[1, 2, 1], [-1, 0.5, 0], [3, -2, 1]], np.array([0.3, -0.2, 0.1])

    def loss(numbers):
        sums = [(numbers @ [x, y, 1], answer) for x, y, answer in rows]
        if kind == "linear":
            return np.mean([(total - answer) ** 2 / 2 for total, answer in sums])
        return np.mean([-log(sigmoid(total if answer else -total)) for total, answer in sums])

    found, _ = worked(f"gradient_descent({rows}, {kind}, weights: {weights.tolist()})")
    after = np.array(floats(found["weights"]))
    assert (weights - after) / 0.1 == pytest.approx(slopes(loss, weights), abs=1e-8)
    assert float(found["loss"]) == pytest.approx(loss(after))


def test_stochastic_descent_takes_the_examples_in_turn():
    found, text = worked("gradient_descent([[1, 2], [2, 4]], rate: 0.5, steps: 3, stochastic: true)")
    assert found["weights"] == (1.25, 0.75)
    assert "w becomes (1, 1) - 0.5 × (-2, -1) = (2, 1.5)" in text


def test_a_rate_that_is_too_high_is_named():
    assert "the rate may be too high" in worked("gradient_descent([[1, 2], [9, 4]], rate: 1)")[1]


def test_boosting_by_hand():
    found, text = worked("boosting([[1, 6, p], [5, 6, p], [3, 4, m], [1, 2, p], [5, 2, p]])")
    tests, errors, alphas = zip(*found["rounds"], strict=True)
    assert tests == ("always", "if x1 is at most 2", "if x1 is above 4") and found["mistakes"] == 0
    assert floats(errors) == pytest.approx([1 / 5, 1 / 4, 1 / 6])
    assert floats(alphas) == pytest.approx([log(odds) / 2 for odds in (4, 3, 5)])
    assert floats(found["weights"]) == [1 / 4, 3 / 20, 1 / 5, 1 / 4, 3 / 20]
    assert "example 3 is wrong: 1/5 becomes 1/2" in text and "example 3 is right: 1/2 becomes 1/3" in text


@pytest.mark.parametrize("seed", range(4))
def test_each_round_takes_the_least_weighted_error(seed):
    random = Random(seed)
    rows = [[random.randrange(6), random.randrange(6), random.choice([-1, 1])] for _ in range(15)]
    weights = floats(worked(f"boosting({rows}, rounds: 3)")[0]["weights"])
    least = min(
        sum(weight for row, weight in zip(rows, weights, strict=True) if (sign if row[at] > cut else -sign) != row[2])
        for at, cut, sign in product([0, 1], range(6), [-1, 1])
    )
    assert float(worked(f"boosting({rows}, rounds: 4)")[0]["rounds"][3][1]) == pytest.approx(least)


def test_a_constant_vote_names_its_class():
    assert "round 3 votes for f always" in worked("boosting([[0, 0, f], [0, 1, f], [1, 0, f], [1, 1, t]])")[1]


def test_boosting_stops_at_a_perfect_test_or_at_chance():
    assert worked("boosting([[red, yes], [blue, no]])")[0]["rounds"] == (("if x1 is not blue", 0, 1),)
    assert "in round 1 no test does better than chance" in worked(f"boosting({XOR})")[1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("backpropagation([[z, o, 1]], [[x, 1]], [[o, 1]])", "z is not among the inputs"),
        ("backpropagation([[x, o, 1], [x, h, 1]], [[x, 1]], [[o, 1]])", "h has no target"),
        ("backpropagation([[x, o, 1], [o, o, 1]], [[x, 1]], [[o, 1]])", "loop"),
        ("backpropagation([[x, o, 1], [x, o, 2]], [[x, 1]], [[o, 1]])", "more than one number for x, o"),
        ("backpropagation([[x, o, 1]], [1], [[o, 1]])", r"list of \[input, value\]"),
        (f"backpropagation({ONE_UNIT}, rate: 0)", "rate must be a number above 0"),
        (f"perceptron_updates({AND}, weights: [1, 1])", "3 numbers, for x1, x2 and the bias"),
        (f"perceptron_updates({AND}, positive: yes)", "positive must be f or t"),
        ("perceptron_updates([[1, a], [2, b], [3, c]])", "two classes, but has 3"),
        ("perceptron_updates([[1, a], [2, 2, b]])", "all of one length"),
        ('boosting([[1, a], ["?", b]])', "has no x1"),
        ("boosting([])", "a list for each"),
        ("gradient_descent([[1, 2], [9, 4]], rate: 1, steps: 500)", "grow without limit"),
        (f"gradient_descent({AND})", "not a column of numbers"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(askwhy.Error, match=message):
        worked(call)
