"""Finds the rows in a table of cases that are not labelled as totals, but add up the others.

Cases are decided as they are read, on several processes, so only the table's first rows are kept to add up.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from itertools import chain

from askwhy.tables.sheet import Block, Columns, Shape
from askwhy.tables.totals import Candidate, amount_in, candidate_at, candidates, is_average, is_close, is_filler
from askwhy.values import Value
from askwhy.values.notation import Style

ADDED_ROWS = 1_000
_NEAR_ROWS = 10
_MANY_ROWS = 100
"""No ordinary case is as large as this many others together."""


class CaseTotals:
    """`inputs` are the positions of the columns that the base reads. It can be pickled."""

    def __init__(self, blocks: Iterable[Block], shape: Shape, inputs: Collection[int], style: Style) -> None:
        self._top = _first_rows(blocks, shape)
        self._inputs = inputs
        self._style = style
        self._totals: list[int] = []
        """The indexes of the totals among the first rows, labelled or not."""
        self._amounts: dict[int, list[Value]] = {}
        self._sizes: dict[int, tuple[Value, int]] = {}
        self._lines: set[int] = set()
        for index, candidate in _with_last_row(self._top, candidates(self._top)).items():
            if candidate.layout == "data":
                if not self._adds_up(index, candidate):
                    continue
                self._lines.add(candidate.line)
            self._totals.append(index)
            self._sizes.clear()
            for amounts in self._amounts.values():
                amounts[index] = None

    def among(self, columns: Columns, found: dict[int, Candidate]) -> list[int]:
        """The indexes of such rows in a block, of which `found` has the candidates."""
        last = self._top.lines[-1] if self._top.lines else 0
        known = [index for index, line in enumerate(columns.lines) if line in self._lines] if self._lines else []
        later = (each for each in _with_last_row(columns, found).items() if each[1].line > last)
        large = [(index, each) for index, each in later if each.layout == "data" and self._is_too_large(each)]
        return known + [index for index, each in large if self._stands_out(columns, index, each)]

    def _stands_out(self, columns: Columns, index: int, candidate: Candidate) -> bool:
        """Whether each amount is at least twice one just above it. In a long table of rising numbers, none is."""
        for position in candidate.amounts:
            cells = columns.cells[position][max(0, index - _NEAR_ROWS) : index + 1]
            *above, amount = (abs(amount_in(cell, self._style) or 0) for cell in cells)
            if amount < 2 * min(above, default=0):
                return False
        return True

    def _adds_up(self, index: int, candidate: Candidate) -> bool:
        size = len(self._top.lines)
        if index == 0:
            return self._is_too_large(candidate) if size == ADDED_ROWS else self._is_sum(candidate, 1, size)
        return any(self._is_sum(candidate, start, index) for start in {0, *self._totals[-1:]})

    def _is_sum(self, candidate: Candidate, start: int, end: int) -> bool:
        addends = 0
        for position in candidate.amounts:
            amounts = self._column(position)[start:end]
            count = len(amounts) - amounts.count(None) if is_average(candidate) else 1
            amount = amount_in(candidate.cells[position], self._style)
            if amount is None or not is_close(amount * count, sum(filter(None, amounts))):
                return False
            addends = max(addends, sum(map(bool, amounts)))
        return addends >= 2 and self._is_beyond_chance(candidate, addends)

    def _is_too_large(self, candidate: Candidate) -> bool:
        """Whether each of its amounts is at least as large as those of the first rows together, but for the top one."""
        addends = 0
        for position in candidate.amounts:
            if position not in self._sizes:
                amounts = list(filter(None, self._column(position)[1:]))
                self._sizes[position] = sum(map(abs, amounts)), len(amounts)
            size, count = self._sizes[position]
            if abs(amount_in(candidate.cells[position], self._style) or 0) < size:
                return False
            addends = max(addends, count)
        return addends >= _MANY_ROWS and self._is_beyond_chance(candidate, addends)

    def _is_beyond_chance(self, candidate: Candidate, addends: int) -> bool:
        """Cases such as 1, 2, 3 are common, and so are empty answers. So a row is refused only on further signs."""
        unusual = {
            position
            for position, (cell, column) in enumerate(zip(candidate.cells, self._top.cells, strict=True))
            if position not in candidate.amounts
            and (not is_filler(cell) or sum(map(is_filler, column)) <= len(column) / 2)
        }
        if not unusual.issubset(self._inputs):  # it lacks its name or id
            return True
        largest = max(abs(amount_in(candidate.cells[position], self._style) or 0) for position in candidate.amounts)
        return bool(largest >= 10) and bool(unusual) + (len(candidate.amounts) >= 2) + (addends >= 3) >= 2

    def _column(self, position: int) -> list[Value]:
        """The amounts in the first rows, with None for totals and for cells that are not numbers."""
        if position not in self._amounts:
            amounts = self._amounts[position] = [amount_in(cell, self._style) for cell in self._top.cells[position]]
            for index in self._totals:
                amounts[index] = None
        return self._amounts[position]


def _first_rows(blocks: Iterable[Block], shape: Shape) -> Columns:
    parts: list[Columns] = []
    for block in blocks:
        parts.append(block.columns(shape))
        if sum(len(part.lines) for part in parts) >= ADDED_ROWS:
            break
    cells = [list(chain.from_iterable(part.cells[at] for part in parts))[:ADDED_ROWS] for at in range(shape.width)]
    lines = list(chain.from_iterable(part.lines for part in parts))[:ADDED_ROWS]
    return Columns(cells, lines, {}, all(part.only_text for part in parts))


def _with_last_row(columns: Columns, found: dict[int, Candidate]) -> dict[int, Candidate]:
    """In a table of only numbers, nothing marks a total but its place at the end."""
    last = len(columns.lines) - 1
    if last < 0 or last in found or not (candidate := candidate_at(columns, last)):
        return found
    return found | {last: candidate}
