"""Finds the rows of a large decision table that differ only in their constants, so that one of each is parsed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from itertools import accumulate
from operator import itemgetter, methodcaller
from typing import NamedTuple, TypeAlias, TypeVar

from askwhy.language.forms import Form, Page, token
from askwhy.model.builtins import BUILTINS
from askwhy.model.program import Declaration, Rule
from askwhy.model.syntax import And, Call, Constant, Node, conjuncts, walk
from askwhy.model.table_rows import FIRST_CELL, NUMBER, OFFSET, TableRows, cell, each_row, row_span, with_nodes_changed
from askwhy.values import RESERVED, Fraction, Row, Value, exact, normal_text

MOST_ROWS_AS_RULES = 300
"""A longer table is held as data."""

# Only constants that stand apart count, so that `1,000` and `1 - 3` still come to the parser, which refuses them.
# Nor does the base of a power count, since `-2 ^ 2` is the negative of `2 ^ 2`.
_BEFORE = r"(?:(?<=[ |\[(<>=\]])|(?<=\.\.))"
_AFTER = r"(?=[ |)\]\[]|, |\.\.|$)(?!\s*(?:\^|-\s*\d))"
_DIGITS = r"(?:0|[1-9][0-9]{0,17})"
_CONSTANT = rf'"[^"\\]*"|[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}|-?{_DIGITS}(?:\.[0-9]{{1,18}})?%?'
_NUMBER_CELL = re.compile(rf" *(-?{_DIGITS})(?:\.([0-9]{{1,18}}))? *")
_LONE_NUMBER = "", "number", None, ""
_BETWEEN_ENDS = re.compile(r"[\s)]*(?:to|\.\.)[\s(]*")

_Item = TypeVar("_Item")
Shape: TypeAlias = tuple[str | None, ...]
"""What `Splitter` cuts a text into, with the kind of each constant in its place and without padding."""


class Lines(NamedTuple):
    """A table's header and rows as written, each with its offset and its line's number in the page."""

    texts: Sequence[str]
    offsets: Sequence[int]
    numbers: Sequence[int]

    @classmethod
    def of_text(cls, text: str) -> Lines:
        texts = text.split("\n")
        return cls(texts, list(accumulate([len(each) + 1 for each in texts[:-1]], initial=0)), range(1, len(texts) + 1))

    @classmethod
    def of_tokens(cls, page: Page, rows: Sequence[Form]) -> Lines:
        return cls([row.text for row in rows], [row.start for row in rows], [page.span(row).line for row in rows])

    def token(self, place: int) -> Form:
        return token("ROW", self.texts[place], self.offsets[place], self.offsets[place] + len(self.texts[place]))


class _Column(NamedTuple):
    """`shapes` and `constants` have each cell once, however many rows have it."""

    cells: Sequence[str]
    shapes: dict[str, Shape]
    constants: dict[str, Row]


class Splitter:
    """Splits rows into their constants and the text between."""

    def __init__(self, page: Page, declarations: Mapping[str, Declaration]) -> None:
        self._page = page
        types = (each for found in declarations.values() for each in (found.type, *dict(found.fields).values()) if each)
        choices = {choice for each in types for choice in each.choices if isinstance(choice, str)}
        words = sorted(word for word in choices - declarations.keys() - RESERVED - {"yes", "no"} if word.isidentifier())
        # Other text in quotes, and a comment, are matched only so that nothing inside them is.
        constant = "|".join([_CONSTANT, *words])
        self._pieces = re.compile(rf'{_BEFORE}({constant}){_AFTER}|("(?:[^"\\]|\\.)*")|#.*')

    def grouped(self, lines: Lines) -> list[list[Row]]:
        """The rows, in groups that have the same text between their constants."""
        texts, count = lines.texts[1:], len(lines.texts) - 1
        columns = self._columns(texts) or [self._column(texts)]
        varied = [map(each.shapes.get, each.cells) for each in columns if len(set(each.shapes.values())) > 1]
        members: dict[object, list[int]] = {} if varied else {None: list(range(count))}
        for place, key in enumerate(zip(*varied, strict=True)):
            members.setdefault(key, []).append(place)
        positions = range(1, count + 1), lines.numbers[1:], lines.offsets[1:]
        groups = []
        for places in members.values():
            parts: list[Iterable[Value]] = [_at(places, each) for each in positions]
            starts: list[int] = []
            for cells, shapes, constants in columns:
                sample = cells[places[0]]
                starts += _range_starts(shapes[sample], len(parts))
                found = list(map(constants.__getitem__, _at(places, cells)))
                parts += [map(itemgetter(place), found) for place in range(len(constants[sample]))]
            groups += _by_direction(list(zip(*parts, strict=True)), starts)
        return groups

    def _columns(self, texts: Sequence[str]) -> list[_Column]:
        """The rows cut at each bar; none if the rows differ in their bars, or one may be in a text or a comment."""
        bars = set(map(methodcaller("count", "|"), texts))
        if len(bars) > 1:
            return []
        width, cells = bars.pop() + 1, "|".join(texts).split("|")
        columns = [self._column(cells[place::width]) for place in range(width)]
        between = (piece for each in columns for shape in set(each.shapes.values()) for piece in shape[::3])
        has_comment = any("#" in "".join(each.shapes) for each in columns[:-1])
        return [] if has_comment or any('"' in (piece or "") for piece in between) else columns

    def _column(self, cells: Sequence[str]) -> _Column:
        shapes: dict[str, Shape] = dict.fromkeys(cells, _LONE_NUMBER)
        constants: dict[str, Row] = {}
        for text in shapes:
            if found := _NUMBER_CELL.fullmatch(text):
                constants[text] = (_number(found[1], found[2]),)
                continue
            pieces, values = self._pieces.split(f" {text}"), []
            pieces[::3] = [" ".join(piece.split()) for piece in pieces[::3]]
            for place in range(1, len(pieces), 3):
                if pieces[place] is not None:
                    pieces[place], value = _read(pieces[place])
                    values.append(value)
            shapes[text], constants[text] = tuple(pieces), tuple(values)
        return _Column(cells, shapes, constants)

    def line(self, row: Row) -> tuple[Form, int]:
        """A row as written, and its number."""
        text = row_span(self._page.source, row).text.rstrip()
        return token("ROW", text, row[OFFSET], row[OFFSET] + len(text)), row[NUMBER]

    def template(self, rule: Rule, alike: Sequence[Row]) -> tuple[Rule, list[list[Row]]]:
        """Make the rule of a group's first row stand for the group. Also gives the groups that it cannot stand for."""
        constants = self._constants_in(rule, alike[0])
        fixed = [place for place, nodes in constants.items() if not nodes]
        rows, *others = _split_by(alike, fixed) if fixed else [list(alike)]
        table = TableRows(self._page.source, rows)
        cells: dict[Node, Node] = {node: cell(place, node) for place, nodes in constants.items() for node in nodes}
        general = with_nodes_changed(rule, cells.get)
        condition = And((each_row(table, rule.span), *conjuncts(general.condition)), rule.span)
        return replace(general, condition=condition, row=None, rows=table), others

    def _constants_in(self, rule: Rule, row: Row) -> dict[int, list[Constant]]:
        """For each place in a row, the nodes for it in the row's rule.

        There are none if it was folded, is a priority, or is checked while the base loads, as a pattern is.
        """
        line, _ = self.line(row)
        starts = [line.start + found.start() for found in self._pieces.finditer(line.text) if found[1] is not None]
        parts = list(walk(rule.condition, *rule.conclusions))
        calls = [part for part in parts if type(part) is Call and part.name in BUILTINS]
        vetted = [call.args[1].span for call in calls if BUILTINS[call.name].vet]
        nodes = [part for part in parts if type(part) is Constant and part.span not in vetted]
        return {
            place: [
                node
                for node in nodes
                if node.span and node.span.start == start and type(node.value) is type(row[place])
                if node.value == row[place]
            ]
            for place, start in enumerate(starts, FIRST_CELL)
        }


def _read(text: str) -> tuple[str, Value]:
    """The kind of a constant, and its value. Only constants of one kind can stand for each other."""
    if text[0] == '"':
        return "text", normal_text(text[1:-1])
    if text.isidentifier():
        return "word", text
    if text[4:5] == "-" == text[7:8]:
        try:
            return "date", date.fromisoformat(text)
        except ValueError:
            return text, text  # its row is like no other, so the parser comes to it
    if text[-1] == "%":
        return "percent", exact(Fraction(Decimal(text[:-1])) / 100)
    whole, _, decimals = text.partition(".")
    return "number", _number(whole, decimals)


def _number(whole: str, decimals: str | None) -> Value:
    if not decimals:
        return int(whole)
    number = Fraction(int(whole + decimals), 10 ** len(decimals))
    return number if number.denominator > 1 else number.numerator


def _at(places: Sequence[int], items: Sequence[_Item]) -> Iterable[_Item]:
    return items if len(places) == len(items) else map(items.__getitem__, places)


def _range_starts(shape: Shape, first_place: int) -> list[int]:
    positions = [position for position in range(1, len(shape), 3) if shape[position] is not None]
    return [
        place
        for place, position in enumerate(positions, first_place)
        if position + 3 in positions and shape[position] == shape[position + 3]
        if _BETWEEN_ENDS.fullmatch(shape[position + 2] or "")
    ]


def _by_direction(rows: list[Row], starts: Sequence[int]) -> list[list[Row]]:
    """A row with a range that ends before it starts is put by itself, so that the parser comes to it."""
    backwards = dict.fromkeys(row for place in starts for row in rows if row[place] > row[place + 1])
    groups = [[row for row in rows if row not in backwards] if backwards else rows, *([row] for row in backwards)]
    return list(filter(None, groups))


def _split_by(rows: Sequence[Row], places: Sequence[int]) -> list[list[Row]]:
    groups: dict[Row, list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple([row[place] for place in places]), []).append(row)
    return list(groups.values())
