"""The kinds of learner, their settings, and what a user asks to have learned."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from askwhy.plugin import Boolean, Fraction, Row, Value, did_you_mean, from_python
from askwhy.plugin.limits import MAX_LEARNER_SETTING
from askwhy.plugin.relations import bad_argument, check_choice
from askwhy.plugin.wording import listed, literal, plain

if TYPE_CHECKING:
    from askwhy.solvers.learners.learner import Learner

KINDS: dict[str, tuple[str, dict[str, Any]]] = {
    "neighbours": ("learners.distances:Neighbours", {"k": 3, "metric": "euclidean", "scaled": True}),
    "naive_bayes": ("learners.bayes:NaiveBayes", {"smoothing": 1.0}),
    "perceptron": ("learners.weighted_sums:Perceptron", {"scaled": True}),
    "logistic": ("learners.weighted_sums:Logistic", {"regularisation": 1.0, "scaled": True}),
    "linear": ("learners.weighted_sums:LeastSquares", {"regularisation": 0.0, "scaled": True}),
    "svm": (
        "learners.support_vectors:SupportVectors",
        {"kernel": "radial", "degree": 3, "gamma": None, "cost": 10.0, "scaled": True},
    ),
    "stumps": ("learners.trees:Stumps", {"rounds": 50}),
    "forest": ("learners.trees:Forest", {"trees": 100}),
    "net": ("learners.multilayer:Net", {"hidden": [32], "regularisation": 0.01, "scaled": True}),
    "kmeans": ("learners.distances:KMeans", {"k": 2, "scaled": True}),
    "convolutional": ("deep.classifiers:Convolutional", {"dropout": 0.2, "epochs": 30, "scaled": True}),
    "recurrent": (
        "deep.classifiers:Recurrent",
        {"cell": "lstm", "size": 32, "dropout": 0.2, "epochs": 30, "scaled": True},
    ),
    "autoencoder": (
        "deep.rebuilding:Autoencoder",
        {"size": 8, "noise": 0.0, "dropout": 0.0, "epochs": 30, "scaled": True},
    ),
}
"""For each kind, its class and the defaults of its settings.

A saved model of version 1 lacks some settings, and was trained as their defaults here say.
"""

_CHOICES = {"metric": ("euclidean", "cosine"), "kernel": ("radial", "linear", "polynomial"), "cell": ("lstm", "gru")}


def columns_chosen(*, target: Value = None, ignore: Row = (), regression: bool | None = None) -> None:
    """The options of every learner that has a target."""


def class_of(kind: str) -> type[Learner]:
    module, _, name = KINDS[kind][0].partition(":")
    found: type[Learner] = getattr(import_module(f"askwhy.solvers.{module}"), name)
    return found


class Recipe(NamedTuple):
    kind: str
    target: str | None
    ignore: tuple[str, ...]
    regression: bool | None
    given: tuple[tuple[str, Any], ...]

    @classmethod
    def of(
        cls, kind: str, /, target: Value = None, ignore: Row = (), regression: bool | None = None, **settings: Any
    ) -> Recipe:
        given = tuple([pair for pair in settings.items() if pair[1] is not None])
        return cls(kind, None if target is None else plain(target), tuple(map(plain, ignore)), regression, given)

    def settings(self) -> dict[str, Any]:
        return checked_settings(self.kind, dict(self.given))


def checked_settings(kind: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """All of a kind's settings, as plain data."""
    check_choice("the kind", kind, KINDS)
    defaults = KINDS[kind][1]
    for name in given.keys() - defaults:
        hint = did_you_mean(name, defaults) or f"It has {listed(list(defaults)) or 'none'}."
        raise bad_argument(f"{kind} has no setting {name}", hint)
    stated = {name: from_python(value) for name, value in given.items() if value is not None}
    return defaults | {name: _checked(name, value, defaults[name]) for name, value in stated.items()}


def _checked(name: str, value: Value, default: Any) -> Any:
    is_number = type(value) in (int, Fraction)
    match default:
        case str():
            check_choice(name, value, _CHOICES[name])
            return value
        case bool():
            fits, wanted = type(value) is Boolean, "true or false"
        case int():
            fits = type(value) is int and 1 <= value <= MAX_LEARNER_SETTING
            wanted = f"a whole number from 1 to {MAX_LEARNER_SETTING:,}"
        case list():
            return [_checked(name, each, 1) for each in (value if type(value) is tuple else [value])]
        case _ if name in ("smoothing", "regularisation"):
            fits, wanted = is_number and 0 <= value <= MAX_LEARNER_SETTING, f"from 0 to {MAX_LEARNER_SETTING:,}"
        case _ if name in ("cost", "gamma"):
            fits, wanted = (
                is_number and 0 < value <= MAX_LEARNER_SETTING,
                f"above 0 and at most {MAX_LEARNER_SETTING:,}",
            )
        case _:
            fits, wanted = is_number and 0 <= value < 1, "at least 0 and less than 1"
    if not fits:
        raise bad_argument(f"{name} must be {wanted}, not {literal(value)[:60]}")
    return float(value) if default is None else type(default)(value)
