"""Reads a column of amounts straight into cents, which is how a compiled decision takes them.

An amount in whole cents is its digits times 1, 10 or 100. Which it is, and the sign, depend only on the cell's *shape*,
such as `$1,111.11`. So the ordinary reader reads each shape once, and NumPy does the rest.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil, floor
from typing import Any

from askwhy.compiler.runtime import scaled_up, unscaled
from askwhy.compiler.scaled import CENTS
from askwhy.errors import Error, InputError
from askwhy.tables.columns import ColumnReader
from askwhy.values import Type, Value
from askwhy.values.notation import SHAPE, Style, tidy

_DIGITS = b"0123456789"
_MARKS = bytes(set(range(256)) - set(_DIGITS + b"\n"))
_ALL_ZEROS = bytes.maketrans(_DIGITS, b"0" * 10)
_LONGEST = 16
"""So many digits, times 100, fit in 64 bits."""
_MOST_SHAPES = 30_000


class CentsColumn(Sequence[Value]):
    """A column of numbers, with None for no answer. A number is only made from its `cents` when it is read."""

    def __init__(self, cents: Sequence[Value], has_gaps: bool) -> None:
        self.cents = cents
        self.has_gaps = has_gaps

    def __len__(self) -> int:
        return len(self.cents)

    def __getitem__(self, index: Any) -> Value:
        return unscaled(self.cents[index], CENTS)


def is_read_by_shape(type: Type, style: Style) -> bool:
    """False for percentages, since what a bare number means there depends on its size."""
    return type.read_column(["1"], style) == [1]


class _Factors(dict[bytes, int]):
    """From a shape to what its digits are multiplied by to give cents; 0 if its cells must be read one by one."""

    def __init__(self, reader: ColumnReader) -> None:
        self.reader = reader

    def __missing__(self, shape: bytes) -> int:
        if len(self) > _MOST_SHAPES:
            self.clear()
        self[shape] = self._factor(shape)
        return self[shape]

    def _factor(self, shape: bytes) -> int:
        digits, text = shape.translate(None, _MARKS), shape.decode()
        if not 0 < len(digits) <= _LONGEST or len(digits) != sum(map(str.isnumeric, text)):
            return 0
        try:
            value = self.reader.type.read(tidy(text), self.reader.cells, 0)
        except Error:
            return 0
        factors = () if value is None else (1, 10, CENTS, -1, -10, -CENTS)
        return next((factor for factor in factors if value * CENTS == int(digits) * factor), 0)


class CentsReader:
    """Reads one column of answers, a block at a time, to the same values and errors as the `reader` does."""

    def __init__(self, reader: ColumnReader) -> None:
        self._reader = reader
        self._factors = _Factors(reader)
        low, high, largest = reader.type.low, reader.type.high, 10**_LONGEST * CENTS
        self._low = -largest if low is None else max(-largest, min(ceil(low * CENTS), largest))
        self._high = largest if high is None else max(-largest, min(floor(high * CENTS), largest))

    def read(self, cells: Sequence[str]) -> tuple[Sequence[Value], dict[int, InputError]]:
        import numpy as np

        # With a zero before it, a cell that has no digit is a number too.
        lines = ("0" + "\n0".join(cells) + "\n").encode(errors="replace")
        if lines.count(b"\n") != len(cells):
            return self._reader.read(cells, True)
        cents = np.fromstring(lines.translate(None, _MARKS), np.int64, sep="\n")
        if self._factors[b"1.11"] == 1 and _has_two_places(lines, len(cells)):
            is_odd = (cents < self._low) | (cents > self._high)
        else:
            shapes = lines.translate(SHAPE)[1:-1].split(b"\n0")
            factors = np.fromiter(map(self._factors.__getitem__, shapes), np.int64, len(cells))
            cents *= factors
            is_odd = (cents < self._low) | (cents > self._high) | (factors == 0)
        column, odd = cents.tolist(), is_odd.nonzero()[0].tolist()
        if not odd:
            return CentsColumn(column, has_gaps=False), {}
        values, faults = self._reader.read([cells[index] for index in odd], True)
        for index, value in zip(odd, values, strict=True):
            column[index] = value and scaled_up(value, CENTS)
        return CentsColumn(column, has_gaps=True), {odd[place]: fault for place, fault in faults.items()}


def _has_two_places(lines: bytes, count: int) -> bool:
    """Whether each line is only digits, with a point before the last two. That is quicker to see than the shapes."""
    import numpy as np

    if lines.translate(None, _DIGITS) != b".\n" * count:
        return False
    characters = np.frombuffer(lines, np.uint8)
    if np.count_nonzero((characters[:-3] == ord(".")) & (characters[3:] == ord("\n"))) < count:
        return False
    return b"0" * _LONGEST not in lines.translate(_ALL_ZEROS)
