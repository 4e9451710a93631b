"""AdaBoost on two classes. Each round takes the single test with the least weighted error."""

from __future__ import annotations

from functools import partial
from math import log
from typing import NamedTuple

import numpy as np

from askwhy.plugin import Context, Fraction, Node, Outcome, note
from askwhy.plugin.algorithms.chances import whole
from askwhy.plugin.algorithms.grids import Array
from askwhy.plugin.limits import MAX_LEARNER_SETTING
from askwhy.plugin.results import some
from askwhy.plugin.wording import clipped, counted, listed, readable
from askwhy.solvers.learners.features import figure, weighted_sum
from askwhy.solvers.learners.worked.working import MOST_LINES, Examples, Steps, outcome

_TIE = 1e-12


class _Stump(NamedTuple):
    test: str
    """When it votes for the positive class."""
    votes: Array


def _share(number: float) -> str:
    """As a fraction, if it is a simple one."""
    fraction = Fraction(number).limit_denominator(1000)
    return str(fraction) if abs(fraction - number) <= _TIE * number else f"{number:.4g}"


class _Stumps:
    """Every threshold of every column, either way round. The earliest wins a tie."""

    def __init__(self, examples: Examples) -> None:
        self.examples = examples
        self.columns = [np.unique(column, return_inverse=True) for column in examples.numbers.T]

    def best(self, weights: Array) -> _Stump:
        examples = self.examples
        negative, signed = weights[examples.answers < 0].sum(), weights * examples.answers
        least, found = np.inf, None
        for place, (values, codes) in enumerate(self.columns):
            # Voting positive above a cut gets the positives below it wrong, and the negatives above it.
            above = negative + np.cumsum(np.bincount(codes, signed))[:-1]
            errors = np.column_stack([above, 1 - above]).ravel()
            if len(errors) and errors.min() < least - _TIE:
                least = errors.min()
                cut, is_below = divmod(int(np.argmax(errors <= least + _TIE)), 2)
                found = place, values[cut : cut + 2].mean(), not is_below
        if found is None or min(negative, 1 - negative) < least - _TIE:
            return _Stump("always" if negative < 0.5 else "never", np.full(examples.size, 1 if negative < 0.5 else -1))
        place, threshold, is_above = found
        votes = np.where((examples.numbers[:, place] > threshold) == is_above, 1, -1)
        return _Stump(f"if {examples.inputs.test(place, threshold, is_above, scaled=False)}", votes)


def boost(context: Context, examples: Examples, rounds: int) -> Outcome:
    rounds = whole("rounds", rounds, 1, MAX_LEARNER_SETTING)
    stumps, record, chosen = _Stumps(examples), Steps("rounds"), list[tuple[str, float, float]]()
    weights, sums = np.full(examples.size, 1 / examples.size), np.zeros(examples.size)
    positive, negative = readable(examples.classes[1]), readable(examples.classes[-1])
    mistakes, ending = examples.size, ""

    def round_node(
        number: int, stump: _Stump, error: float, alpha: float, before: Array, after: Array, left: int
    ) -> Node:
        is_wrong = stump.votes != examples.answers

        def line(row: int) -> Node:
            verdict = "wrong" if is_wrong[row] else "right"
            return note(f"{examples.name(row)} is {verdict}: {_share(before[row])} becomes {_share(after[row])}")

        vote = f"{negative} always" if stump.test == "never" else f"{positive} {stump.test}"
        text = f"round {number:,} votes for {vote}, with the least error, {_share(error)}"
        if not error:
            return note(text, [note("it gets every example right, so it decides alone")])
        wrong = [examples.name(row) for row in np.flatnonzero(is_wrong).tolist()]
        factors = f"{_share(2 * error)} if it is wrong, and by {_share(2 * (1 - error))} if it is right"
        children = [
            note(f"the error is the weight of what it gets wrong: {listed(wrong)}"),
            note(f"its alpha is ½ ln((1 - error) / error) = ½ ln({_share((1 - error) / error)}) = {figure(alpha)}"),
            note(
                f"each example's weight is divided by {factors}",
                some(range(examples.size), MOST_LINES, line, "examples"),
            ),
            note(f"the vote of the rounds so far gets {counted(left, 'example')} wrong"),
        ]
        return note(text, children)

    for number in range(1, rounds + 1):
        context.check(f"boosting, round {number:,} of {rounds:,}")
        stump = stumps.best(weights)
        is_wrong = stump.votes != examples.answers
        error, before = float(weights[is_wrong].sum()), weights
        if error > 0.5 - _TIE:
            ending = f"; in round {number:,} no test does better than chance"
            break
        alpha = log((1 - error) / error) / 2 if error else 1
        if error:
            weights = weights / np.where(is_wrong, 2 * error, 2 * (1 - error))
        sums += alpha * stump.votes
        mistakes = int(np.count_nonzero(sums * examples.answers < _TIE))
        chosen.append((stump.test, error, alpha))
        record.add(partial(round_node, number, stump, error, alpha, before, weights, mistakes))
        if not error:
            break
    result = f"gets {mistakes:,} of {counted(examples.size, 'example')} wrong"

    def steps() -> list[Node]:
        start = note(f"each example starts with the weight 1/{examples.size}")
        terms = weighted_sum([alpha for *_, alpha in chosen], [f"h{at + 1}" for at in range(len(chosen))])
        meaning = f"a round's h is 1 if it votes for {positive}, and else -1, for {negative}"
        return [start, *record.nodes(), note(f"the weighted vote is the sign of {clipped(terms, 300)}; {meaning}")]

    return outcome(
        "boosting",
        f"after {counted(len(chosen), 'round')} of boosting on {examples.source}, the weighted vote {result}{ending}",
        steps,
        rounds=chosen,
        weights=weights.tolist(),
        mistakes=mistakes,
    )
