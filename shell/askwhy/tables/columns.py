"""Whole columns read by their type. Loops run in C, and a cell that recurs is read once."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import date
from fractions import Fraction
from operator import itemgetter
from typing import Any
from unicodedata import is_normalized

from askwhy.errors import InputError
from askwhy.model.types import Type
from askwhy.model.values import Value
from askwhy.tables.cells import Cell, CellReader, tidy
from askwhy.tables.notation import Survey

_WORTH_REMEMBERING = 4_096
"""Past this many different cells, reading plain text or whole numbers afresh is faster than looking them up."""


class ColumnReader:
    """Reads one column, a block at a time. In a column of `answers`, an empty cell is None, for unknown."""

    def __init__(self, type: Type, cells: CellReader, *, answers: bool, memory: int) -> None:
        self.type = type
        self.cells = cells
        self.answers = answers
        self.memory = memory
        self.known: dict[str, Value] = {}
        self.varied = False
        self.met_comma = False

    def read(self, column: Sequence[Cell], only_text: bool) -> tuple[Sequence[Value], dict[int, InputError]]:
        """The values, and by position the faults. A cell with a fault has the value None."""
        if not only_text and set(map(type, column)) != {str}:
            return self._one_by_one(column)
        if self.varied and (values := self._plain(column)) is not None:
            return values, {}
        try:
            return self._looked_up(column), {}
        except KeyError:
            pass
        if len(self.known) > self.memory:
            self.known.clear()
        new = list(set(column).difference(self.known))
        values = self._plain(new)
        self.varied = values is not None and len(self.known) > _WORTH_REMEMBERING and self.type.kind != "date"
        try:
            self.known.update(zip(new, map(self.value, new) if values is None else values, strict=True))
        except InputError:
            return self._one_by_one(column)
        return self._looked_up(column), {}

    def value(self, cell: Cell) -> Value:
        if self.answers and isinstance(cell, str):
            word = tidy(cell).casefold()
            if not word or (word == "unknown" and not self.type.allows(word)):
                return None
        value = self.cells.read(cell, self.type)
        if type(value) in (int, Fraction) and type(cell) is str and "," in cell:
            self.met_comma = True
        return self.type.check_answer(value, "the answer") if self.answers and type(value) is tuple else value

    def _looked_up(self, column: Sequence[str]) -> Sequence[Value]:
        return itemgetter(*column)(self.known) if len(column) > 1 else [self.known[cell] for cell in column]

    def _one_by_one(self, column: Sequence[Cell]) -> tuple[list[Value], dict[int, InputError]]:
        values: list[Value] = []
        faults = {}
        for cell in column:
            try:
                if type(cell) is not str:
                    values.append(self.value(cell))
                else:
                    values.append(self.known[cell] if cell in self.known else self.value(cell))
                    self.known[cell] = values[-1]
            except InputError as error:
                faults[len(values)] = error.with_traceback(None)
                values.append(None)
        if len(self.known) > self.memory:
            self.known.clear()
        return values, faults

    def _plain(self, cells: Sequence[str]) -> Sequence[Value] | None:
        """All the values at once, if every cell is spelled the plain way and fits; else None."""
        kind, joined = self.type.kind, "".join(cells)
        values: Sequence[Any]
        if kind == "text":
            if "#" in joined or not joined.isprintable() or not is_normalized("NFC", joined):
                return None
            values = list(map(str.strip, cells)) if " " in joined else cells
            return None if self.answers and not all(values) else values
        try:
            if kind in ("integer", "number") and "_" not in joined:
                values = list(map(int, cells))
            elif kind == "date" and joined.count("-") == 2 * len(cells) and "W" not in joined:
                values = list(map(date.fromisoformat, cells))
            else:
                return None
        except ValueError:
            return None
        low, high = self.type.low, self.type.high
        return values if (low is None or min(values) >= low) and (high is None or max(values) <= high) else None


def take_in(survey: Survey, type: Type, column: Iterable[Cell]) -> None:
    """Let a survey see a column, if its type can hold numbers or dates."""
    if type.is_numeric or type.kind in ("date", "any"):
        texts = {cell for cell in column if isinstance(cell, str)}
        if type.kind != "date":
            survey.numbers(texts if type.is_numeric else (text for text in texts if not text.strip("-0123456789.,")))
        if not type.is_numeric:
            survey.dates(texts)
