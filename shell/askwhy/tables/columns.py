"""Whole columns read by their type. Loops run in C, and a cell that recurs is read once."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from fractions import Fraction
from operator import itemgetter
from typing import Any
from unicodedata import is_normalized

from askwhy.errors import InputError
from askwhy.model.types import Type
from askwhy.model.values import Value
from askwhy.tables.cells import NO_ANSWER, SPREADSHEET_ERRORS, Cell, CellReader, tidy
from askwhy.tables.notation import PLAIN_NUMBER, Survey, plain_number

_REMEMBERED = {str, int, float, Decimal, date, datetime}
"""Not `bool`, whose values equal numbers."""

_WORTH_REMEMBERING = 4_096
"""Past this many different cells, reading plain text or whole numbers afresh is faster than looking them up."""


class ColumnReader:
    """Reads one column, a block at a time. In a column of `answers`, an empty cell is None, for unknown."""

    def __init__(self, type: Type, cells: CellReader, *, answers: bool, memory: int) -> None:
        self.type = type
        self.cells = cells
        self.answers = answers
        self.memory = memory
        self.known: dict[Cell, Value] = {}
        self.varied = False
        self.met_comma = False

    def read(self, column: Sequence[Cell], only_text: bool) -> tuple[Sequence[Value], dict[int, InputError]]:
        """The values, and by position the faults. A cell with a fault has the value None."""
        if not only_text and (classes := set(map(type, column))) != {str}:
            if classes <= _REMEMBERED:
                with suppress(KeyError):
                    return self._looked_up(column), {}
            return self._one_by_one(column)
        if self.varied and (values := self._plain(column)) is not None:
            self.varied = Fraction not in set(map(type, values[:50]))
            return values, {}
        try:
            return self._looked_up(column), {}
        except KeyError:
            pass
        if len(self.known) > self.memory:
            self.known.clear()
        new = list(set(column).difference(self.known))
        values = self._plain(new)
        cheap = values is not None and set(map(type, values)) <= {str, int}
        self.varied = cheap and len(self.known) > _WORTH_REMEMBERING
        try:
            self.known.update(zip(new, map(self.value, new) if values is None else values, strict=True))
        except InputError:
            return self._one_by_one(column)
        return self._looked_up(column), {}

    def value(self, cell: Cell) -> Value:
        if self.answers and isinstance(cell, str):
            word = tidy(cell).casefold()
            if not word or (word in NO_ANSWER and not self._is_possible(word)):
                return None
        value = self.cells.read(cell, self.type)
        if type(value) in (int, Fraction) and type(cell) is str and "," in cell:
            self.met_comma = True
        return self.type.check_answer(value, "the answer") if self.answers and type(value) is tuple else value

    def _is_possible(self, word: str) -> bool:
        choices = [choice.casefold() for choice in self.type.choices if isinstance(choice, str)]
        return word in choices or self.type.allows(word)

    def _looked_up(self, column: Sequence[str]) -> Sequence[Value]:
        return itemgetter(*column)(self.known) if len(column) > 1 else [self.known[cell] for cell in column]

    def _one_by_one(self, column: Sequence[Cell]) -> tuple[list[Value], dict[int, InputError]]:
        values: list[Value] = []
        faults = {}
        for cell in column:
            try:
                if type(cell) not in _REMEMBERED:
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
        kind: str | None = self.type.kind
        style = self.cells.style
        if kind == "any":
            kind = None if style.typed else _evident_kind(cells)
        values: Sequence[Any] | None = None
        if kind == "text":
            values = _texts(cells)
            if values and self.answers and any(text.casefold() in ("", "unknown") for text in values):
                return None
            return values
        if kind in ("integer", "number"):
            values = _integers(cells)
            if values is None and kind == "number" and style.point == ".":
                values = _decimals(cells)
        elif kind == "date":
            values = _dates(cells)
        low, high = self.type.low, self.type.high
        if values is None or (low is not None and min(values) < low) or (high is not None and max(values) > high):
            return None
        return values


def _evident_kind(cells: Sequence[str]) -> str | None:
    """What every one of these cells would be taken for in a field without a type, if that is easy to see."""
    lines = "\n" + "\n".join(cells) + "\n"
    if not re.search(r"\n[-\d\s]|\n(?i:true|false)", lines):
        return "text"
    if lines.count("\n") == len(cells) + 1 and re.fullmatch(r"[-.0-9\n]*", lines):
        if re.match(r"\n\d{4}-", lines):
            return "date"
        if not re.search(r"\n-?(?:0\d|\.)", lines):
            return "number"
    return None


def _texts(cells: Sequence[str]) -> Sequence[str] | None:
    joined = "".join(cells)
    if not joined.isprintable() or not is_normalized("NFC", joined):
        return None
    texts = list(map(str.strip, cells)) if " " in joined else cells
    return texts if "#" not in joined or SPREADSHEET_ERRORS.isdisjoint(texts) else None


def _integers(cells: Sequence[str]) -> Sequence[int] | None:
    """The JSON parser reads whole numbers faster than `int` does."""
    joined = ",".join(cells)
    if not joined.isascii() or joined.encode().translate(None, b"0123456789,-"):
        return None
    try:
        numbers: list[int] = json.loads(f"[{joined}]")
    except ValueError:
        return None
    return numbers if len(numbers) == len(cells) else None


def _decimals(cells: Sequence[str]) -> Sequence[Value] | None:
    joined = ";".join(cells) + ";"
    if not re.fullmatch(f"(?:{PLAIN_NUMBER};)*+", joined) or joined.count(";") != len(cells):
        return None
    return list(map(plain_number, cells))


def _dates(cells: Sequence[str]) -> Sequence[date] | None:
    joined = "".join(cells)
    try:
        # `fromisoformat` also reads 20270304 and weeks.
        plain = joined.count("-") == 2 * len(cells) and "W" not in joined
        return list(map(date.fromisoformat, cells)) if plain else None
    except ValueError:
        return None


def take_in(survey: Survey, type: Type, column: Iterable[Cell]) -> None:
    """Let a survey see a column, if its type can hold numbers or dates."""
    if type.is_numeric or type.kind in ("date", "any"):
        texts = {cell for cell in column if isinstance(cell, str)}
        if type.kind != "date":
            survey.numbers(texts if type.is_numeric else (text for text in texts if not text.strip("-0123456789.,")))
        if not type.is_numeric:
            survey.dates(texts)
