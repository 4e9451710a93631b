"""The columns that a model reads, and how their values become numbers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property
from math import inf, isnan, nan
from typing import Any, Self

import numpy as np

from askwhy.plugin import FALSE, TRUE, Fraction, InputError, LimitError, Row, Value
from askwhy.plugin.algorithms.column import Column
from askwhy.plugin.algorithms.columns import Dataset
from askwhy.plugin.algorithms.grids import Array, floats
from askwhy.plugin.files import decoded
from askwhy.plugin.limits import MAX_FLOAT, MAX_LEARNER_NUMBERS
from askwhy.plugin.relations import bad_argument
from askwhy.plugin.tables import NO_ANSWER, TRUTHS, spelling_key
from askwhy.plugin.wording import counted, listed, literal, plain, readable

_MOST_DESCRIBED = 6


def figure(number: float) -> str:
    """Four digits, and never an exponent for an everyday number."""
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e15 else f"{round(float(number), 12) + 0:.4g}"


def vector(numbers: Iterable[float]) -> str:
    return f"({', '.join(map(figure, numbers))})"


def weighted_sum(weights: Iterable[float], names: Iterable[str]) -> str:
    """Such as `x - 2 y`. Terms whose weight is 0 are left out."""
    terms = [
        f"{'-' if weight < 0 else '+'} {'' if figure(abs(weight)) == '1' else figure(abs(weight)) + ' '}{name}"
        for weight, name in zip(weights, names, strict=True)
        if weight
    ]
    text = " ".join(terms).removeprefix("+ ")
    return f"-{text[2:]}" if text.startswith("- ") else text or "0"


def _spelling(value: Value) -> str:
    return spelling_key(plain(value))


class Feature:
    """A column. A value's code is its number, its day or its category's place, and NaN if it is missing or new."""

    def __init__(self, name: str, kind: str, categories: Sequence[Value], mean: float, spread: float) -> None:
        self.name, self.kind, self.categories, self.mean, self.spread = name, kind, categories, mean, spread
        self.width = len(categories) if kind == "category" else 1

    @classmethod
    def of(cls, column: Column) -> Feature:
        if column.kind == "category":
            return cls(
                column.name, column.kind, [column.values[code] for code in np.unique(column.codes) if code >= 0], 0, 1
            )
        known = floats(column.floats()[column.codes >= 0], f"the column {column.name}")
        spread = float(known.std()) if np.ptp(known) else 1
        return cls(column.name, column.kind, [], float(known.mean()), spread)

    @cached_property
    def _places(self) -> tuple[dict[Value, int], dict[Value, int]]:
        exactly = {value: place for place, value in enumerate(self.categories)}
        loosely = {_spelling(value): place for value, place in exactly.items()}
        truths = {TRUTHS.get(word): place for word, place in loosely.items()}
        if len(exactly) == 2 and truths.keys() == {TRUE, FALSE}:
            loosely = {word: truths[truth] for word, truth in TRUTHS.items()}
        return exactly, loosely

    def code(self, value: Value) -> float:
        if value is None:
            return nan
        if self.kind == "category":
            exactly, loosely = self._places
            return exactly[value] if value in exactly else loosely.get(_spelling(value), nan)
        if type(value) is str and value.casefold() in NO_ANSWER:
            return nan
        if type(value) is date and self.kind == "date":
            return value.toordinal()
        if type(value) in (int, Fraction) and self.kind == "number":
            return float(floats(value, self.name))
        raise InputError(
            "wrong-type", f"{self.name} must be a {self.kind}, as in the examples, not {literal(value)[:60]}"
        )

    def codes(self, column: Column) -> Array:
        if column.kind == self.kind != "category":
            return floats(column.floats(), f"the column {column.name}")
        codes: Array = np.array([*map(self.code, column.values), nan])[column.codes]
        return codes

    def show(self, code: float) -> str:
        if self.kind == "category":
            return readable(self.categories[int(code)])
        return str(date.fromordinal(int(code))) if self.kind == "date" else figure(code)

    def sentence(self, code: float) -> str:
        return f"{self.name} is {'not known' if isnan(code) else self.show(code)}"


class Features:
    """A case is a row of codes, one for each column."""

    def __init__(self, features: Sequence[Feature]) -> None:
        self.features = features
        self.names = [each.name for each in features]
        widths = [each.width for each in features]
        self.starts = np.cumsum([0, *widths[:-1]])
        self.owners = np.repeat(np.arange(len(features)), widths)
        """For each place in `expanded`, the column that it comes from."""
        self.means = np.array([each.mean for each in features], float)
        self.spreads = np.array([each.spread for each in features], float)
        self._is_category = np.array([each.kind == "category" for each in features])[self.owners]
        self._offsets = np.arange(len(self.owners)) - self.starts[self.owners]

    @property
    def has_numbers(self) -> bool:
        return any(each.kind != "category" for each in self.features)

    @classmethod
    def learned_from(cls, data: Dataset) -> Self:
        made = cls([Feature.of(column) for column in data.columns])
        if data.size * len(made.owners) > MAX_LEARNER_NUMBERS:
            widest = max(made.features, key=lambda each: each.width)
            message = f"{data.name} would take more than {MAX_LEARNER_NUMBERS:,} numbers, one a row for each category"
            raise LimitError("limit-size", message, None, f"{widest.name} has {widest.width:,}: ignore it.")
        return made

    @classmethod
    def from_data(cls, data: Any) -> Self:
        features = [Feature(name, kind, decoded(categories), *units) for name, kind, categories, *units in data]
        for each in features:
            is_sound = (
                each.kind in ("number", "date", "category") and abs(each.mean) < MAX_FLOAT and 0 < each.spread < inf
            )
            if not is_sound or type(each.name) is not str or type(each.categories) is not tuple:
                raise ValueError("a column is garbled")
        return cls(features)

    def to_data(self) -> Any:
        return [[each.name, each.kind, list(each.categories), each.mean, each.spread] for each in self.features]

    def of_table(self, data: Dataset) -> Array:
        return np.column_stack([each.codes(data.column(each.name)) for each in self.features])

    def of_list(self, values: Row) -> Array:
        if len(values) != len(self.features):
            message = f"a case needs {counted(len(self.names), 'value')}, not {len(values)}: {listed(self.names)}"
            raise bad_argument(message)
        return np.array([[each.code(value) for each, value in zip(self.features, values, strict=True)]], float)

    def blank(self) -> Array:
        return np.full((1, len(self.features)), nan)

    def unused(self, case: Array) -> tuple[str, ...]:
        return tuple([name for name, code in zip(self.names, case.tolist(), strict=True) if code != code])

    def expanded(self, cases: Array, *, centred: bool = True, scaled: bool = True) -> Array:
        """Numbers in units of their spread, a missing one as the mean; and a 0 or 1 for each category."""
        numbers: Array = np.where(np.isnan(cases), self.means, cases) - self.means * centred
        numbers /= self.spreads if scaled else 1
        if not self._is_category.any():
            return numbers
        return np.where(self._is_category, cases[:, self.owners] == self._offsets, numbers[:, self.owners])

    @cached_property
    def labels(self) -> list[str]:
        """A name for each place in `expanded`."""
        return [
            f"[{each.name} is {each.show(place)}]" if each.kind == "category" else each.name
            for each in self.features
            for place in range(each.width)
        ]

    def by_column(self, parts: Array) -> Array:
        """Adds up what belongs to each column's places in `expanded`."""
        return np.bincount(self.owners, parts, len(self.features))

    def describe(self, case: Array, beside: Array | None = None) -> str:
        """If there are many columns, only those in which it differs from another case."""
        places, lead = np.flatnonzero(~np.isnan(case)), ""
        if beside is not None and len(places) > _MOST_DESCRIBED:
            places = places[case[places] != beside[places]]
            lead = "differs by " if len(places) else "no different"
        shown = [f"{self.names[at]} {self.features[at].show(case[at])}" for at in places[:_MOST_DESCRIBED]]
        return lead + ", ".join(shown + ["..."] * (len(places) > _MOST_DESCRIBED))

    def test(self, place: int, threshold: float, is_above: bool, *, scaled: bool = True) -> str:
        """In words, that a place in `expanded` is above a threshold, or is not."""
        feature = self.features[self.owners[place]]
        if feature.kind == "category":
            return f"{feature.name} is {'' if is_above else 'not '}{feature.show(self._offsets[place])}"
        words = ("no later than", "after") if feature.kind == "date" else ("at most", "above")
        threshold = threshold * feature.spread + feature.mean if scaled else threshold
        return f"{feature.name} is {words[bool(is_above)]} {feature.show(threshold)}"
