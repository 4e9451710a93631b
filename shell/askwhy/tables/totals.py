"""Tells rows of totals from rows of data, and refuses a row that could be either.

A row that is laid out as a total is set aside, and must then add up. Any other candidate is kept, and must not.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from askwhy.errors import Error, InputError
from askwhy.tables.cells import Cell, cell_text
from askwhy.tables.sheet import Columns, ColumnSummary, Origin
from askwhy.values import Fraction, Row, Value
from askwhy.values.notation import Style, read_number, tidy

_PLAIN_WORDS = (
    *("razem", "celkem", "toplam", "összesen", "yhteensä", "i alt", "итого", "всего", "разом", "σύνολο"),
    *("合計", "合计", "總計", "总计", "합계", "المجموع", "कुल"),
)
_STEMS = ("tota", "sum", "somm", "gesamt", "average", "mean", *_PLAIN_WORDS)
_AVERAGE = r"(?:average|mean)\W*"
_WORD = r"total[set]?|totaal|sum|summ?a|summe|somme|(?:ins)?gesamt|gesamtsumme|" + "|".join(_PLAIN_WORDS)
_TOTAL = rf"(?:{_WORD})\W*"
_QUALIFIED = rf"(?:(?:sub|grand|sous|overall)[- ]?(?:{_WORD})|zwischensumme|total g[eé]n[eé]ral)\W*"
_LABEL = re.compile(rf"\b(?:{_QUALIFIED}|{_WORD}|{_AVERAGE})\b", re.IGNORECASE)
_FILLERS = ("", "-", "–", "—")
_FEWEST_TERMS = 3
"""With any label, a sum of so many amounts is seldom chance."""


class Candidate(NamedTuple):
    """A row that may be a total."""

    line: int
    cells: Sequence[Cell]
    amounts: list[int]
    """The positions of the cells that could be sums."""
    layout: Literal["total", "subtotal", "data"]
    """A total has only a label such as Total, and numbers. A subtotal's label says more, as Grand Total does."""


def candidates(columns: Columns) -> dict[int, Candidate]:
    """By index, the rows that mention a total, sum a column by formula, or have numbers and no label."""
    if not columns.lines:
        return {}
    # A label stands in the first column that is in use, or in a column of text.
    used = [position for position, cells in enumerate(columns.cells) if any(cells)]
    textual = [position for position in used if not is_number(next(filter(None, columns.cells[position])))]
    indexes: set[int] = set()
    for position in {*used[:1], *textual}:
        cells = columns.cells[position]
        texts = cells if columns.only_text else [cell if isinstance(cell, str) else "0" for cell in cells]
        if _has_stem("\n".join(texts).lower()) and (labels := set(filter(_LABEL.search, set(texts)))):
            indexes.update(index for index, text in enumerate(texts) if text in labels)
        # A missing label stands out only in a column that is mostly filled.
        if position in (*used[:1], *textual[:1]) and 0 < texts.count("") <= len(texts) / 2:
            indexes.update(index for index, text in enumerate(texts) if not text)
    for cells in () if columns.only_text else columns.cells:
        if ColumnSummary in map(type, cells):
            indexes.update(index for index, cell in enumerate(cells) if type(cell) is ColumnSummary)
    found = ((index, candidate_at(columns, index)) for index in sorted(indexes - columns.faults.keys()))
    return {index: candidate for index, candidate in found if candidate}


def _has_stem(text: str) -> bool:
    # One letter is found twenty times as fast as a word, and most columns of ids or codes lack one of each stem.
    return any(all(map(text.__contains__, stem)) and stem in text for stem in _STEMS)


def candidate_at(columns: Columns, index: int) -> Candidate | None:
    row, line = [cells[index] for cells in columns.cells], columns.lines[index]
    texts = {position: text for position, cell in enumerate(row) if (text := _folded(cell)) not in _FILLERS}
    numbers = [position for position in texts if is_number(row[position])]
    words = [position for position in texts if position not in numbers]
    label = next((at for at in words if _LABEL.search(texts[at])), None)
    if label is None or not numbers:
        unlabelled = numbers and (not words or ColumnSummary in map(type, row))
        return Candidate(line, row, numbers, "data") if unlabelled else None
    amounts = [position for position in numbers if position > label] or numbers
    if len(words) > 1 or amounts != numbers:  # it has a key or other details, as a real row does
        return Candidate(line, row, amounts, "data")
    group = re.escape(_folded(columns.cells[label][index - 1])) if index else "$^"
    if re.fullmatch(rf"{_QUALIFIED}|{group} (?:sub)?{_TOTAL}|(?:sub)?{_TOTAL}{group}", texts[label]):
        return Candidate(line, row, amounts, "subtotal")
    return Candidate(line, row, amounts, "total" if re.fullmatch(_TOTAL, texts[label]) else "data")


def _folded(cell: Cell) -> str:
    return tidy(cell_text(cell)).lower()


def is_number(cell: Cell) -> bool:
    try:
        return type(cell) is ColumnSummary or read_number(tidy(cell_text(cell))) is not None
    except Error:  # an ambiguous or very long number is still a number
        return True


def is_filler(cell: Cell) -> bool:
    return _folded(cell) in _FILLERS


def amount_in(cell: Cell, style: Style) -> Value:
    """None if the cell is not plainly a number."""
    try:
        return read_number(tidy(cell), style) if isinstance(cell, str) else read_number(cell_text(cell))
    except Error:
        return None


def is_average(candidate: Candidate) -> bool:
    return any(re.fullmatch(_AVERAGE, _folded(cell)) for cell in candidate.cells)


def is_total(candidate: Candidate, positions: Sequence[int]) -> bool:
    """Whether a row is laid out as a total, for a reader of the columns at these positions."""
    return candidate.layout != "data" or _has_formula(candidate, positions)


def _has_formula(candidate: Candidate, positions: Sequence[int]) -> bool:
    return any(type(candidate.cells[position]) is ColumnSummary for position in positions)


class Totals:
    """Sets a table's totals aside as it is read, and checks them when all its rows are known."""

    def __init__(self, origin: Origin, positions: Sequence[int], style: Style) -> None:
        self._origin = origin
        self._positions = positions
        self._style = style
        self._found: list[tuple[int, Candidate]] = []
        """Each candidate, after the number of rows of data above it."""
        self._rows = self._last_line = 0

    def removed_from(self, columns: Columns) -> Columns:
        """The next block, without its totals."""
        dropped: set[int] = set()
        for index, candidate in candidates(columns).items():
            self._found.append((self._rows + index - len(dropped), candidate))
            if is_total(candidate, self._positions):
                dropped.add(index)
        self._rows += len(columns.lines) - len(dropped)
        kept = columns.without(dropped) if dropped else columns
        self._last_line = kept.lines[-1] if kept.lines else self._last_line
        return kept

    def check(self, rows: Sequence[Row]) -> None:
        """Raise `InputError` for a total that does not add up, or a row of data that does."""
        if rows and _ends_with_its_sum(rows):
            raise self._unsure(Candidate(self._last_line, (), [], "data"), "could be data, or the sum of other rows")
        if not self._found:
            return
        cuts = sorted({0, len(rows), *(offset + step for offset, _ in self._found for step in (0, 1))})
        sums = {
            position: dict(zip(cuts, _running_sums(rows, field, cuts), strict=True))
            for field, position in enumerate(self._positions)
            if any(position in candidate.amounts for _, candidate in self._found)
        }
        totals = [offset for offset, candidate in self._found if is_total(candidate, self._positions)]
        for offset, candidate in self._found:
            if _has_formula(candidate, self._positions):
                continue
            amounts = {at: amount_in(candidate.cells[at], self._style) for at in candidate.amounts if at in sums}
            averages = is_average(candidate)
            matches = [
                {
                    at: is_close(amount, Fraction(sums[at][end] - sums[at][start], end - start if averages else 1))
                    for at, amount in amounts.items()
                }
                for start, end in _runs(offset, candidate, totals, len(rows))
            ]
            if candidate.layout == "data":
                if any(matched and amounts[at] for run in matches for at, matched in run.items()):
                    raise self._unsure(candidate, "could be data, or the sum or average of other rows")
            elif not any(run and all(run.values()) for run in matches):
                raise self._unsure(candidate, "is labelled as a total, but is not plainly the sum of the rows read")

    def _unsure(self, candidate: Candidate, cause: str) -> InputError:
        hint = "If it is a total, remove it. If it is data, give the rows names, or ids in a first column."
        if candidate.layout == "data":
            hint = "If it is a total, remove it. If it is data, move it to another place in the table."
        message = f"{self._origin.place(candidate.line)}: this row {cause}"
        return self._origin.error("ambiguous-total", message, hint, candidate.line)


def _ends_with_its_sum(rows: Sequence[Row]) -> bool:
    """Whether the last row has one label, of any wording, and numbers that are each the exact sum of those above."""
    last, above = rows[-1], len(rows) - 1
    fields = [field for field, part in enumerate(last) if type(part) in (int, Fraction)]
    if not fields or sum(type(part) is str and part != "" for part in last) != 1:
        return False
    if any([*_running_sums(rows, field, [0, above])][-1] != last[field] for field in fields):
        return False
    return any(last[field] and sum(bool(row[field]) for row in rows[:above]) >= _FEWEST_TERMS for field in fields)


def _runs(offset: int, candidate: Candidate, totals: Sequence[int], size: int) -> Iterator[tuple[int, int]]:
    """The ranges of rows that a total could add up: those above it or, if totals come first, those below."""
    starts = [0, *totals[: bisect_left(totals, offset)][-1:]]
    runs = [(start, offset) for start in starts]
    if offset == 0 or totals[:1] == [0]:
        ends = [size, *totals[bisect_right(totals, offset) :][:1]]
        runs += [(offset + (candidate.layout == "data"), end) for end in ends]
    # Two equal amounts are too common to be evidence by themselves.
    shortest = 1 if candidate.layout == "subtotal" else 2
    return ((start, end) for start, end in runs if end - start >= shortest)


def _running_sums(rows: Sequence[Row], field: int, cuts: Sequence[int]) -> Iterator[Value]:
    parts = (rows[start:end] for start, end in pairwise(cuts))
    sums = (sum(row[field] for row in part if type(row[field]) in (int, Fraction)) for part in parts)
    return accumulate(sums, initial=0)


def is_close(amount: Value, added: Value) -> bool:
    """The rows of a report are often rounded apart from their total."""
    return amount is not None and bool(abs(amount - added) * 1000 <= abs(added))
