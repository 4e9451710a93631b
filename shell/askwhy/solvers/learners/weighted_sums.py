"""Weighted sums: the perceptron, logistic regression and least squares."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any

import numpy as np

from askwhy.plugin import Context, Node
from askwhy.plugin.algorithms.grids import Array
from askwhy.solvers.learners.features import figure, weighted_sum
from askwhy.solvers.learners.learner import MOST_SHOWN, SMALL_TABLE, Learner, reason, seed_of, softmax

_PERCEPTRON_VISITS = 2_000_000
_ROUNDING = 1e-12


class _Linear(Learner):
    @abstractmethod
    def estimator(self, library: Any, seed: int) -> Any: ...

    def fit(self, context: Context, cases: Array, answers: Array, names: Array) -> dict[str, Array]:
        estimator = self.estimator(self.library("linear_model"), seed_of(context))
        found = self.fitted(context, estimator, self.numbers(cases), answers)
        weights, biases = np.atleast_2d(found.coef_), np.atleast_1d(found.intercept_)
        if len(self.classes) == 2:
            weights, biases = np.vstack([-weights, weights]) / 2, np.append(-biases, biases) / 2
        return {"weights": weights, "biases": biases}

    def scores(self, cases: Array) -> Array:
        return np.asarray(self.numbers(cases) @ self.arrays["weights"].T + self.arrays["biases"])

    def reasons(self, case: Array, winner: int, rival: int) -> list[Node]:
        weights, biases = (each[winner] - each[rival] for each in (self.arrays["weights"], self.arrays["biases"]))
        parts = self.inputs.by_column(weights * self.numbers(case[None])[0])
        bias = reason(f"the bias {self.pull(biases, winner, rival)}")
        return [*self.largest(self.sentences(case), parts, winner, rival), bias]


class Perceptron(_Linear):
    title = "a perceptron"
    measure = "a sum"
    targets = ("class",)

    def _passes(self) -> int:
        return min(max(_PERCEPTRON_VISITS // self.about.rows, 10), 1000)

    def estimator(self, library: Any, seed: int) -> Any:
        # Its own rule for stopping can give up on examples that a line would separate.
        return library.Perceptron(max_iter=self._passes(), tol=None, random_state=seed)

    def misfit(self) -> str:
        return f"it did not converge in {self._passes():,} passes, and {super().misfit()}"


class Logistic(_Linear):
    title = "logistic regression"
    targets = ("class",)
    closer_fits = tuple(("regularisation", each) for each in (0.1, 0.01, 1e-4, 1e-6))

    def estimator(self, library: Any, seed: int) -> Any:
        penalty = self.settings["regularisation"]
        tolerance = 1e-8 if self.about.rows <= SMALL_TABLE else 1e-4
        return library.LogisticRegression(C=1 / penalty if penalty else np.inf, tol=tolerance, max_iter=1000)

    def scores(self, cases: Array) -> Array:
        return softmax(super().scores(cases))


class LeastSquares(_Linear):
    title = "linear regression"
    targets = ("number",)

    def estimator(self, library: Any, seed: int) -> Any:
        penalty = self.settings["regularisation"]
        return library.Ridge(penalty) if penalty else library.LinearRegression()

    def numbers(self, cases: Array) -> Array:
        """Always counted from the mean, which changes no estimate."""
        return np.asarray(self.inputs.expanded(cases, scaled=self.settings["scaled"]))

    def adjustments(self) -> list[str]:
        """Without a penalty, scaling changes no estimate."""
        return super().adjustments() if self.settings["regularisation"] else []

    def reasons(self, case: Array, winner: int, rival: int) -> list[Node]:
        inputs, weights = self.inputs, self.arrays["weights"][0]
        slopes = weights[inputs.starts] * self.about.spread / (inputs.spreads if self.settings["scaled"] else 1)
        sentences = [
            text
            if each.kind == "category"
            else f"{text} against a mean of {each.show(each.mean)}, at {figure(slope)} each"
            for text, each, slope in zip(self.sentences(case), inputs.features, slopes, strict=True)
        ]
        start = reason(f"it starts from {figure(self.unscaled(self.arrays['biases'][0]))}")
        parts = inputs.by_column(weights * self.numbers(case[None])[0])
        return [start, *self.largest(sentences, parts, 0, 0), *self._equation(slopes)]

    def _equation(self, slopes: Array) -> list[Node]:
        """The fitted line in the table's own units, if it has only numbers and few enough terms to read."""
        inputs = self.inputs
        if len(slopes) > MOST_SHOWN or any(each.kind != "number" for each in inputs.features):
            return []
        terms = np.append(slopes * inputs.means, self.unscaled(self.arrays["biases"][0]))
        intercept = terms[-1] - terms[:-1].sum()
        slopes = np.where(abs(slopes * inputs.spreads) > _ROUNDING * self.about.spread, slopes, 0)
        line = weighted_sum(slopes, inputs.labels)
        if abs(intercept) > _ROUNDING * abs(terms).max():
            line = (
                f"{line} {'-' if intercept < 0 else '+'} {figure(abs(intercept))}"
                if slopes.any()
                else figure(intercept)
            )
        return [reason(f"the fitted equation is {self.about.target} = {line}")]
