"""What a net perceives: one column that holds whole pictures or sequences, or a column for each of their numbers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from math import isqrt
from typing import Any, Self

import numpy as np

from askwhy.plugin import Row, Value, in_order
from askwhy.plugin.algorithms.columns import Dataset
from askwhy.plugin.algorithms.grids import Array, floats, grid_of
from askwhy.plugin.files import decoded
from askwhy.plugin.relations import NUMBERS, bad_argument
from askwhy.plugin.wording import listed, literal, plain, readable


def _wholes(data: Dataset, names: Sequence[str]) -> Any:
    """What each row holds. Several columns of numbers come as one array."""
    columns = [data.column(name) for name in names]
    for column in columns:
        if (column.codes < 0).any():
            raise bad_argument(f"case {int((column.codes < 0).argmax()) + 1:,} of {data.name} has no {column.name}")
        if len(columns) > 1 and column.kind != "number" and data.size:
            message = f"a net reads one column, or several of numbers, but {data.name} has {listed(names)}"
            raise bad_argument(message, "Name the others in ignore.")
    if len(columns) > 1:
        return floats(np.column_stack([column.floats() for column in columns]), data.name)
    return [columns[0].value(row) for row in range(data.size)]


class Grids:
    """Pictures or lists of numbers, all of one size. A case is an array of that shape, in units of the spread."""

    has_numbers = True

    def __init__(self, names: list[str], shape: Sequence[int], mean: Any, spread: Any) -> None:
        self.names, self.shape, self.mean, self.spread = names, tuple(shape), np.array(mean), np.array(spread)

    @classmethod
    def learned_from(cls, data: Dataset) -> Self:
        names = [column.name for column in data.columns]
        wholes = _wholes(data, names)
        made = cls(names, cls._shape(len(names)) if len(names) > 1 else _grid(wholes[0]).shape, 0, 1)
        levels = made._scaled(wholes)
        made.mean, made.spread = (np.asarray(each, float) for each in made._units(levels))
        return made

    @staticmethod
    def _shape(columns: int) -> tuple[int, ...]:
        return (isqrt(columns),) * 2 if isqrt(columns) ** 2 == columns else (columns,)

    def _units(self, levels: Array) -> tuple[Any, Any]:
        return levels.mean(), levels.std() or 1

    @classmethod
    def from_data(cls, data: Any) -> Self:
        return cls(*data)

    def to_data(self) -> Any:
        return [self.names, self.shape, self.mean.tolist(), self.spread.tolist()]

    def _scaled(self, wholes: Any) -> Array:
        if isinstance(wholes, list):
            wholes = list(map(_grid, wholes))
            for grid in wholes:
                if grid.shape not in (self.shape, (np.prod(self.shape),)):
                    sizes = (" by ".join(map(str, shape)) for shape in (self.shape, grid.shape))
                    raise bad_argument("the net takes inputs of size {}, not {}".format(*sizes))
            wholes = np.array([grid.ravel() for grid in wholes])
        return np.asarray((wholes.reshape(-1, *self.shape) - self.mean) / self.spread)

    def of_table(self, data: Dataset) -> Array:
        return self._scaled(_wholes(data, self.names))

    def of_list(self, value: Value) -> Array:
        return self._scaled([value])

    def blank(self) -> Array:
        return np.zeros((1, *self.shape))

    def unused(self, case: Array) -> Row:
        return ()


class Readings(Grids):
    """The same, but columns, and the items of a flat list, each have their own units."""

    @staticmethod
    def _shape(columns: int) -> tuple[int, ...]:
        return (columns,)

    def _units(self, levels: Array) -> tuple[Any, Any]:
        if len(self.shape) > 1:
            return super()._units(levels)
        return levels.mean(axis=0), np.where(np.ptp(levels, axis=0), levels.std(axis=0), 1)


def _grid(value: Value) -> Array:
    """In a cell of a file, spaces part the rows of a drawing."""
    return grid_of(tuple(value.split()) if type(value) is str else value, "an input")


class Sequences:
    """A case is an array with a row for each step: scaled numbers, or a word's number, which is 0 if it is new."""

    def __init__(self, names: list[str], words: Row, by_letter: bool, mean: Any, spread: Any) -> None:
        self.names, self.words, self.by_letter = names, words, by_letter
        self.mean, self.spread = np.array(mean, float), np.array(spread, float)
        self.has_numbers = not words
        self._numbers = {word: number for number, word in enumerate(words, 1)}

    @classmethod
    def learned_from(cls, data: Dataset) -> Self:
        names = [column.name for column in data.columns]
        wholes = _wholes(data, names)
        by_letter = not any(" " in whole for whole in wholes if type(whole) is str)
        made = cls(names, (), by_letter, [0], [1])
        sequences = list(map(made._steps, wholes))
        if not set(map(type, (step for steps in sequences for step in steps))) <= {*NUMBERS, tuple}:
            return cls(names, tuple(in_order({step for steps in sequences for step in steps})), by_letter, [0], [1])
        made.mean = np.zeros(_numbers(sequences[0]).shape[1])
        levels = np.concatenate(list(map(made._encoded, wholes)))
        return cls(names, (), by_letter, levels.mean(axis=0), np.where(np.ptp(levels, axis=0), levels.std(axis=0), 1))

    @classmethod
    def from_data(cls, data: Any) -> Self:
        names, words, *rest = data
        return cls(names, decoded(words), *rest)

    def to_data(self) -> Any:
        return [self.names, self.words, self.by_letter, self.mean.tolist(), self.spread.tolist()]

    def _steps(self, whole: Any) -> Row:
        if isinstance(whole, np.ndarray):
            whole = tuple(whole.tolist())
        elif type(whole) is not tuple:
            whole = tuple(plain(whole) if self.by_letter else self._words_in(plain(whole)))
        if not whole:
            raise bad_argument("a sequence must have at least one step")
        return tuple(whole)

    def _words_in(self, text: str) -> Iterator[str]:
        """Marks before and after a word are steps of their own, unless the net knows it with them."""
        for piece in text.casefold().split():
            yield from [piece] if piece in self._numbers else re.findall(r"\w(?:\S*\w)?|\S", piece)

    def _encoded(self, whole: Any) -> Array:
        steps = self._steps(whole)
        if self.words:
            return np.array([[self._numbers.get(step, 0)] for step in steps])
        numbers = _numbers(steps)
        if numbers.shape[1] != len(self.mean):
            raise bad_argument(f"each step must have {len(self.mean)} numbers, not {numbers.shape[1]}")
        return np.asarray((numbers - self.mean) / self.spread)

    def _cases(self, wholes: Any) -> Array:
        return np.fromiter(map(self._encoded, wholes), object, len(wholes))

    def of_table(self, data: Dataset) -> Array:
        return self._cases(_wholes(data, self.names))

    def of_list(self, value: Value) -> Array:
        return self._cases([value])

    def blank(self) -> Array:
        return self.of_list(self.words[:1] or (tuple(self.mean.tolist()),))

    def unused(self, case: Array) -> Row:
        return tuple([f"step {at + 1}" for at in np.flatnonzero(case == 0)]) if self.words else ()

    def show(self, step: Array) -> str:
        if self.words:
            return literal(self.words[step[0] - 1]) if step[0] else "new"
        return ", ".join(readable(f"{number:.4g}") for number in (step * self.spread + self.mean)[:4])


def _numbers(steps: Row) -> Array:
    if words := [step for step in steps if type(step) is str]:
        raise bad_argument(f"the steps must be numbers, as in the examples, not {literal(words[0])[:60]}")
    return grid_of(steps, "a sequence").reshape(len(steps), -1)
