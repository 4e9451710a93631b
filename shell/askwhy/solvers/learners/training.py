"""From a table to a trained learner, and how well one does on rows that it has not seen."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from askwhy.plugin import Context, Node, Term, Value, from_python
from askwhy.plugin.algorithms.column import MISSING, Column, column_of_values
from askwhy.plugin.algorithms.columns import Dataset, is_gap, read_dataset
from askwhy.plugin.algorithms.evaluation import Confusion, cross_validate, split
from askwhy.plugin.algorithms.grids import Array, floats
from askwhy.plugin.floats import rounded
from askwhy.plugin.limits import MAX_LEARNER_CLASSES
from askwhy.plugin.relations import bad_argument
from askwhy.plugin.wording import counted, plain, readable
from askwhy.solvers.learners.features import Feature, Features, figure
from askwhy.solvers.learners.learner import About, Learner, reason
from askwhy.solvers.learners.recipe import Recipe, class_of

_MOST_NUMBERED_CLASSES = 20
_MOST_CHECKED = 1000


class Misses(NamedTuple):
    """How far estimates were from the truth. `r2` is the share of its variance that they account for."""

    total: int
    mean_error: float
    rms_error: float
    r2: float

    @classmethod
    def of(cls, actual: Array, estimated: Array) -> Misses:
        errors = estimated - actual
        square = float((errors**2).mean())
        r2 = 1 - square / actual.var() if actual.var() else float(not square)
        return cls(len(actual), float(np.abs(errors).mean()), square**0.5, float(r2))

    def __str__(self) -> str:
        errors = f"the mean error is {figure(self.mean_error)}, the root mean square {figure(self.rms_error)}"
        return f"over {counted(self.total, 'row')} {errors}, and R² {self.r2:.3f}"

    def node(self, text: str) -> Node:
        return Node("call", "true", text, [reason(str(self))])


def cell_value(cell: Any) -> Value:
    """A relation writes a missing value as the empty text."""
    return "" if is_gap(cell) else from_python(cell)


def table_of(
    context: Context, source: Any, column: str | None, ignore: Iterable[str] = (), only: Sequence[str] = ()
) -> Dataset:
    """A column's name helps to find a file's header. Python's lists and arrays stay whole, as pictures must."""
    if isinstance(source, Dataset):
        return source
    first = source[0] if isinstance(source, list) and source else None
    if not isinstance(first, Mapping) or not any(
        isinstance(cell, list | tuple | np.ndarray) for cell in first.values()
    ):
        return read_dataset(source, column, ignore, context.check, only)
    cells = {str(name): [cell_value(row.get(name)) for row in source] for name in first}
    return Dataset("the table", tuple(map(column_of_values, cells, cells.values()))).without(ignore)


class Training:
    def __init__(self, context: Context, recipe: Recipe, source: Any) -> None:
        self.context, self.recipe, self.settings = context, recipe, recipe.settings()
        self.kind = class_of(recipe.kind)
        data = table_of(context, source, recipe.target, recipe.ignore)
        if not data.size:
            raise bad_argument(f"{data.name} has no rows to learn from")
        self.target: Column | None = None
        if self.kind.targets:
            name = data.columns[-1].name if recipe.target is None else data.column(recipe.target).name
            data = _answered(data, name)
            self.target, data = data.column(name), data.without([name])
        elif recipe.target is not None:
            raise bad_argument(f"{self.kind.title} has no target", f"To leave {recipe.target} out, ignore it.")
        self.is_numeric = self.target is not None and self._estimates(self.target)
        self.identifiers = [each for each in data.columns if each.is_identifier and not self._is_perceived(each)]
        self.data = data.without(each.name for each in self.identifiers)

    def _is_perceived(self, column: Column) -> bool:
        """Pictures and sequences all differ, just as names do."""
        is_name = column.kind != "category" or column.name.casefold() in ("id", "name")
        return self.kind.reader is not Features and not is_name

    def _estimates(self, target: Column) -> bool:
        wanted, kind = self.recipe.regression, self.kind
        if wanted is None and len(kind.targets) == 1:
            wanted = kind.targets == ("number",)
        elif wanted is None:
            many = len(target.values) > _MOST_NUMBERED_CLASSES or target.is_identifier
            # Where most rows have a number of their own, those are no classes.
            many = many or len(target.values) > max(len(target.codes) / 2, 2)
            wanted = target.kind == "number" and bool(many or (target.scale % 1).any())
        if ("number" if wanted else "class") not in kind.targets:
            raise bad_argument(f"{kind.title} can only predict a {kind.targets[0]}")
        if wanted and target.kind != "number":
            raise bad_argument(f"{kind.title} is to estimate {target.name}, but that is not a column of numbers")
        if not wanted and len(target.values) > MAX_LEARNER_CLASSES:
            message = (
                f"{target.name} has {len(target.values):,} classes, and at most {MAX_LEARNER_CLASSES:,} can be learned"
            )
            raise bad_argument(message, "Is it the right target? For a number, use a learner that estimates.")
        return wanted

    def learner(self, rows: Array | None = None) -> Learner:
        """Trained on these rows, or on all."""
        rows = np.arange(self.data.size) if rows is None else rows
        data = self.data.take(rows)
        empty = [each.name for each in data.columns if (each.codes == MISSING).all()]
        data = data.without(empty)
        left_out = [*(each.name for each in self.identifiers), *empty]
        if not data.columns:
            hint = f"Left out, as they name the rows or are empty: {', '.join(left_out)}." if left_out else None
            raise bad_argument(f"{data.name} has no column to learn from", hint)
        about = About(self.recipe.kind, self.settings, data.name, len(rows), "the cluster", (), 0, 1, left_out)
        answers: Array
        if self.target is None:
            answers, about = np.zeros(len(rows)), about._replace(classes=list(range(1, self.settings.get("k", 0) + 1)))
        elif self.is_numeric:
            target = Feature.of(self.target._replace(codes=self.target.codes[rows]))
            answers = (self.target.floats()[rows] - target.mean) / target.spread
            about = about._replace(target=target.name, mean=target.mean, spread=target.spread)
        else:
            present, answers = np.unique(self.target.codes[rows], return_inverse=True)
            about = about._replace(target=self.target.name, classes=[self.target.values[code] for code in present])
            if len(present) < 2:
                only = readable(about.classes[0])
                raise bad_argument(
                    f"{about.target} is {only} in all the rows to learn from, so there is nothing to learn"
                )
        names = [_name(each, row) for each in self.identifiers[:1] if self.kind.names_examples for row in rows.tolist()]
        inputs = self.kind.inputs_for(data, self.settings)
        examples = inputs.of_table(data), answers, np.array(names, str)
        learner = self._fitted(about, inputs, *examples)
        if learner.warnings and len(rows) <= self.kind.few_rows:
            for name, value in self.kind.closer_fits:
                if name not in dict(self.recipe.given):
                    eased = about._replace(settings=self.settings | {name: value}, eased=name)
                    if not (closer := self._fitted(eased, inputs, *examples)).warnings:
                        return closer
        return learner

    def _fitted(self, about: About, inputs: Any, cases: Array, answers: Array, names: Array) -> Learner:
        """A trained learner that knows how it does on its own examples."""
        learner = self.kind(about, inputs, {})
        learner.arrays = learner.fit(self.context, cases, answers, names)
        if self.target is not None:
            rows = np.random.default_rng(0).permutation(len(cases))[:_MOST_CHECKED]
            found = learner.predict(self.context, cases[rows])
            if self.is_numeric:
                error = np.abs(found.scores[:, 0] - answers[rows]).mean() * about.spread
            else:
                error = np.count_nonzero(found.rankings[:, 0] != answers[rows])
            learner.about = about._replace(checked=len(rows), error=float(error))
        return learner

    def cross_validate(self, folds: int) -> Confusion | Misses:
        target = self._tested()
        predicted = cross_validate(self._predicted, self._strata(target), folds, self.context.seed)
        return _compared(target, predicted, self.is_numeric)

    def hold_out(self, share: float) -> Confusion | Misses:
        target = self._tested()
        train, test = split(self._strata(target), share, self.context.seed)
        return _compared(target._replace(codes=target.codes[test]), self._predicted(train, test), self.is_numeric)

    def _tested(self) -> Column:
        if self.target is None:
            raise _untestable(self.kind)
        return self.target

    def _strata(self, target: Column) -> Array:
        return np.zeros_like(target.codes) if self.is_numeric else target.codes

    def _predicted(self, train: Array, test: Array) -> Array:
        learner, target = self.learner(train), self._tested()
        places = {} if self.is_numeric else {value: place for place, value in enumerate(target.values)}
        return _predicted(self.context, learner, self.data.take(test), [places[each] for each in learner.classes])

    @staticmethod
    def term(result: Confusion | Misses) -> Term:
        if isinstance(result, Misses):
            return Term("evaluation", map(rounded, result[1:]), result._fields[1:])
        figures = rounded(result.accuracy), result.classes, result.counts
        return Term("evaluation", figures, ("accuracy", "classes", "confusion"))


def tested(context: Context, learner: Learner, source: Any) -> Confusion | Misses:
    """How a trained learner does on another table."""
    if not learner.targets:
        raise _untestable(type(learner))
    name = learner.about.target
    data = _answered(table_of(context, source, name, only=[name, *learner.inputs.names]), name)
    target = data.column(name)
    if learner.classes:
        # The table's own spellings of the classes, and then those that the learner never saw.
        codes = list(map(Feature(name, "category", learner.classes, 0, 1).code, target.values))
        classes = [*learner.classes, *(value for value, code in zip(target.values, codes, strict=True) if code != code)]
        places = [
            int(code) if code == code else classes.index(value)
            for value, code in zip(target.values, codes, strict=True)
        ]
        target = target._replace(values=classes, codes=np.array(places)[target.codes])
    elif target.kind != "number":
        raise bad_argument(f"{name} must be a column of numbers in {data.name}")
    return _compared(target, _predicted(context, learner, data, list(range(len(learner.classes)))), not learner.classes)


def _name(column: Column, row: int) -> str:
    value = column.value(row)
    return "the example" if value is None else value if type(value) is str else f"{column.name} {plain(value)}"


def _untestable(kind: type[Learner]) -> Exception:
    return bad_argument(f"{kind.title} has no target, so there is nothing to test it against")


def _answered(data: Dataset, target: str) -> Dataset:
    rows = np.flatnonzero(data.column(target).codes != MISSING)
    if not len(rows):
        raise bad_argument(f"no row of {data.name} has a value for {target}")
    return data.take(rows)


def _predicted(context: Context, learner: Learner, data: Dataset, places: list[int]) -> Array:
    batch = learner.predict(context, learner.inputs.of_table(data))
    return np.asarray(np.array(places)[batch.rankings[:, 0]] if places else learner.unscaled(batch.scores[:, 0]))


def _compared(target: Column, predicted: Array, is_numeric: bool) -> Confusion | Misses:
    if is_numeric:
        return Misses.of(floats(target.floats(), target.name), predicted)
    return Confusion.of(target.values, target.codes, predicted)
