"""What every kind of learner has in common.

A library does the training. What it found is kept as plain arrays, from which predictions and their explanations are
both worked out, so that they agree, and so that a saved model outlives the library's own formats.
"""

from __future__ import annotations

import sys
import threading
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from functools import cached_property
from math import floor, log10
from typing import Any, ClassVar, NamedTuple

import numpy as np

from askwhy.plugin import Context, Node, Outcome, RuleError, Term, Value, from_extra, note
from askwhy.plugin.algorithms.columns import Dataset
from askwhy.plugin.algorithms.grids import Array
from askwhy.plugin.floats import rounded
from askwhy.plugin.limits import MAX_FLOAT
from askwhy.plugin.wording import counted, listed, readable
from askwhy.solvers.learners.features import Features, figure

MOST_SHOWN = 8
FIELDS = "value", "score", "scores", "unused", "warnings"
SMALL_TABLE = 30
"""Up to so many rows, a model is expected to get them all right: they are too few to show that one is noise."""

_POLL_SECONDS = 0.02
_REGULARISERS = {
    "regularisation": "a penalty on the squares of the weights",
    "cost": "a soft margin",
    "dropout": "units silenced at random in training",
    "noise": "examples spoilt at random in training",
}


class About(NamedTuple):
    """What was learned from what."""

    kind: str
    settings: dict[str, Any]
    source: str
    rows: int
    target: str
    classes: Sequence[Value]
    """Empty if the target is a number."""
    mean: float
    spread: float
    """A numeric target is learned in units of its spread, counted from its mean."""
    left_out: Sequence[str]
    checked: int = 0
    """How many of its own examples it was tried on; 0 for a saved model of version 1."""
    error: float = 0
    """How many of those it got wrong, or the mean error of its estimates."""
    eased: str = ""
    """The setting whose default was replaced, because the default got some of a small table wrong."""


class Learner(ABC):
    title: ClassVar[str]
    measure: ClassVar[str] = "a probability"
    """What a class's score is."""
    targets: ClassVar[tuple[str, ...]] = ("class", "number")
    reader: ClassVar[Any] = Features
    places: ClassVar[int] = 9
    """The digits of a score that do not depend on how floats were added up."""
    batch: ClassVar[int] = 2048
    names_examples: ClassVar[bool] = False
    closer_fits: ClassVar[Sequence[tuple[str, float]]] = ()
    """Settings that follow the examples more closely than the default does, the mildest first."""
    few_rows: ClassVar[int] = SMALL_TABLE
    """The most rows for which those are tried."""

    def __init__(self, about: About, inputs: Any, arrays: dict[str, Array]) -> None:
        self.about = about
        self.inputs = inputs
        self.arrays = arrays
        self.settings = about.settings
        self.classes = about.classes

    @classmethod
    def inputs_for(cls, data: Dataset, settings: dict[str, Any]) -> Any:
        """The reader that turns such rows into cases."""
        return cls.reader.learned_from(data)

    @abstractmethod
    def fit(self, context: Context, cases: Array, answers: Array, names: Array) -> dict[str, Array]:
        """The arrays to keep. An answer is a class's place, or a scaled number. `names` are those of the rows."""

    @abstractmethod
    def scores(self, cases: Array) -> Array:
        """For each case, a score for each class, or one scaled estimate."""

    @abstractmethod
    def reasons(self, case: Array, winner: int, rival: int) -> list[Node]:
        """Why the winner beat the next best class. For an estimate both are 0."""

    def check(self) -> None:
        """Raises ValueError if the arrays of a saved model are damaged in a way that one prediction may not show."""
        for name, array in self.arrays.items():
            # A kept example is in its own units, and may have a missing value.
            numbers = self.inputs.expanded(array) if name == "cases" else array
            if array.dtype.kind == "f" and not (np.abs(numbers) < MAX_FLOAT).all():
                raise ValueError(f"{name} has a number that no training gives")
        if self.classes and "answers" in self.arrays:
            check_places(self.arrays["answers"], len(self.classes))
        if (cases := self.arrays.get("cases")) is not None:
            if any(len(self.arrays.get(name, ())) not in (0, len(cases)) for name in ("answers", "names")):
                raise ValueError("the examples are not all there")
            for feature, codes in zip(self.inputs.features, cases.T, strict=True):
                if feature.kind == "category":
                    check_places(codes[~np.isnan(codes)], len(feature.categories))

    def numbers(self, cases: Array) -> Array:
        """The cases as a kind that has the setting `scaled` reads them."""
        scaled = self.settings["scaled"]
        return np.asarray(self.inputs.expanded(cases, centred=scaled, scaled=scaled))

    def ranking(self, scores: Array) -> Array:
        return np.argsort(-scores, axis=-1, kind="stable")

    def predict(self, context: Context, cases: Array) -> Batch:
        parts = []
        for start in range(0, len(cases), self.batch):
            context.check(f"predicting case {start + 1:,} of {len(cases):,}")
            parts.append(self.scores(cases[start : start + self.batch]))
        return Batch(self, cases, np.concatenate(parts) if parts else np.zeros((0, 1)))

    def result(self, case: Array, scores: Array, ranking: Array) -> Term:
        if not self.classes:
            estimate = round(self.unscaled(scores[0]), self.places - floor(log10(self.about.spread)))
            return Term("estimate", (rounded(estimate), self.inputs.unused(case)), ("value", "unused"))
        numbers = scores.round(self.places).tolist()
        pairs = tuple([(self.classes[place], rounded(numbers[place])) for place in ranking.tolist()])
        return Term("prediction", (*pairs[0], pairs, self.inputs.unused(case), self.warnings), FIELDS)

    def verdict(self, scores: Array, winner: int, rival: int) -> str:
        if not self.classes:
            return f"{self.about.target} is about {figure(self.unscaled(scores[0]))}"
        first, second = (figure(round(scores[place], 4)) for place in (winner, rival))
        if rival != winner and scores[winner] == scores[rival]:
            tie = f"it ties with {self.name(rival)}, with {self.measure} of {first}"
            return f"{self.about.target} is {self.answer(winner)} only because that comes first: {tie}"
        against = f" against {second} for {self.name(rival)}" * (rival != winner)
        return f"{self.about.target} is {self.answer(winner)}, with {self.measure} of {first}{against}"

    def explain(self, case: Array, scores: Array, ranking: Array) -> Node:
        winner, rival = int(ranking[0]), int(ranking[:2][-1])
        steps = self.reasons(case, winner, rival)
        if unused := self.inputs.unused(case):
            steps.insert(0, note(f"it had no value for {listed(unused, ' or ')} that it could use"))
        steps = [*map(note, self.warnings), *steps, *map(note, self._training_notes())]
        model = Node("model", "true", f"by {self.description()}", steps)
        return Node("prediction", "true", self.verdict(scores, winner, rival), [model])

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """Why its classes should not be trusted fully."""
        return (self.misfit(),) if self.classes and self.about.error else ()

    def misfit(self) -> str:
        return f"it gets {self.about.error:,.0f} of {self._own_examples()} wrong"

    def _own_examples(self) -> str:
        about = self.about
        sample = f"a sample of {about.checked:,} of " * (about.checked < about.rows)
        return f"{sample}its own {counted(about.rows, 'example')}"

    def adjustments(self) -> list[str]:
        """The scaling, smoothing and regularisation that apply, each with the setting that changes it."""
        settings, found = self.settings, []
        if "scaled" in settings and self.inputs.has_numbers:
            scaled = "numbers in standard deviations (scaled: true)"
            found.append(scaled if settings["scaled"] else "numbers as they are (scaled: false)")
        for name, words in _REGULARISERS.items():
            if settings.get(name):
                found.append(f"{words} ({name}: {settings[name]:g})")
        return found

    def _training_notes(self) -> Iterator[str]:
        about = self.about
        if adjustments := self.adjustments():
            yield f"it uses {listed(adjustments)}"
        if about.eased:
            chosen = f"{about.eased} is {self.settings[about.eased]:g}"
            yield f"{chosen}, because the default got some of these few examples wrong"
        if not self.classes and about.error > about.spread * 10**-self.places:
            yield f"on {self._own_examples()}, it is off by {figure(about.error)} on average"

    def description(self) -> str:
        about = self.about
        left_out = f", leaving out {listed(about.left_out)}" * bool(about.left_out)
        return f"{self.title}, from {counted(about.rows, 'example')} in {about.source}{left_out}"

    def name(self, place: int) -> str:
        """A class that is not a word needs the target's name to be understood."""
        return f"{self.about.target} " * (type(self.classes[place]) is not str) + self.answer(place)

    def unscaled(self, estimate: Any) -> Any:
        return estimate * self.about.spread + self.about.mean

    def answer(self, answer: Any) -> str:
        return readable(self.classes[int(answer)]) if self.classes else figure(self.unscaled(answer))

    def example(self, index: int, case: Array) -> str:
        """One of the examples that a kind keeps as `cases`, `answers` and `names`."""
        names, described = self.arrays["names"], self.inputs.describe(self.arrays["cases"][index], case)
        name = names[index] if len(names) else "the example"
        return f"{name} ({described}) has {self.about.target} {self.answer(self.arrays['answers'][index])}"

    def pull(self, amount: float, winner: int, rival: int) -> str:
        if self.classes:
            return f"counts {figure(abs(amount))} for {self.name(winner if amount >= 0 else rival)}"
        return f"{'adds' if amount >= 0 else 'takes off'} {figure(abs(amount) * self.about.spread)}"

    def largest(self, sentences: Iterable[str], amounts: Array, winner: int, rival: int) -> list[Node]:
        """A step for each of the largest parts of a sum, and one for all the rest."""
        texts, order = list(sentences), np.argsort(-np.abs(amounts).round(self.places), kind="stable")
        steps = [reason(f"{texts[at]}, which {self.pull(amounts[at], winner, rival)}") for at in order[:MOST_SHOWN]]
        if len(rest := order[MOST_SHOWN:]):
            steps.append(note(f"the sum of the other {len(rest):,} {self.pull(amounts[rest].sum(), winner, rival)}"))
        return steps

    def sentences(self, case: Array) -> list[str]:
        return [feature.sentence(code) for feature, code in zip(self.inputs.features, case, strict=True)]

    def library(self, module: str) -> Any:
        return from_extra(f"sklearn.{module}", "learn", self.title)

    def fitted(self, context: Context, estimator: Any, *data: Array) -> Any:
        """scikit-learn cannot be asked to stop. It works on a thread of its own, which checks a flag at each call."""
        done: Future[Any] = Future()
        given_up = threading.Event()

        def check(*_: object) -> None:
            if given_up.is_set():
                raise SystemExit

        def work() -> None:
            sys.settrace(check)
            try:
                done.set_result(estimator.fit(*data))
            except BaseException as error:
                done.set_exception(error)

        context.check(f"training {self.title}")
        with warnings.catch_warnings(action="ignore"):
            try:
                threading.Thread(target=work, daemon=True).start()
                while not wait([done], _POLL_SECONDS).done:
                    context.check(f"training {self.title}")
            finally:
                given_up.set()
        try:
            return done.result()
        except ValueError as error:
            message = f"{self.title} cannot learn from {self.about.source}: {error}"
            raise RuleError("cannot-learn", message) from None


class Batch:
    """Predictions for many cases. Each becomes a value only when it is asked for."""

    def __init__(self, learner: Learner, cases: Array, scores: Array) -> None:
        self.learner, self.cases, self.scores = learner, cases, scores
        self.rankings = learner.ranking(scores)

    def outcome(self, index: int) -> Outcome:
        found = self.cases[index], self.scores[index], self.rankings[index]
        return Outcome(self.learner.result(*found), lambda: self.learner.explain(*found))


def seed_of(context: Context) -> int:
    return context.seed % 2**32


def reason(text: str, steps: Iterable[Node] = ()) -> Node:
    return Node("evidence", "true", text, steps)


def check_places(places: Array, count: int) -> None:
    if not np.isin(places, range(count)).all():
        raise ValueError("a place is out of range")


def softmax(sums: Array) -> Array:
    weights = np.exp(sums - sums.max(axis=1, keepdims=True))
    shares: Array = weights / weights.sum(axis=1, keepdims=True)
    return shares


def tally(votes: Array, classes: int, weights: Array | float = 1.0) -> Array:
    """Each class's share of each row of votes."""
    cells = votes + classes * np.arange(len(votes))[:, None]
    totals = np.bincount(cells.ravel(), np.broadcast_to(weights, votes.shape).ravel(), len(votes) * classes)
    shares: Array = totals.reshape(-1, classes) / totals[:classes].sum()
    return shares
