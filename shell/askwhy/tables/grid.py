"""A decision table's cells, as text in the rule language."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from askwhy.errors import InputError
from askwhy.model.limits import MAX_DECISION_ROWS
from askwhy.tables.cells import Cell, CellReader, cell_text, refuse_spreadsheet_error
from askwhy.tables.columns import take_in
from askwhy.tables.table import open_table
from askwhy.tables.totals import is_number
from askwhy.values import ANY, Type, literal
from askwhy.values.notation import Style, Survey, ambiguous, read_date, read_number, tidy
from askwhy.values.times import is_temporal

_THEN = r"(?i)^then[\s_]+(?=\S)"
_BETWEEN_OPERANDS = r"(?:^not\s|^|\s(?:and|or)\s|,\s)\s*[<>!=≤≥≠]+\s*|\s+to\s+|,\s+(?!\d{4}$)|\sor\s+|^not\s+"
_END = r"[-−]?[$£€¥]? ?\d++(?:[.,:'’ ]\d++)*+ ?[%$£€¥]?"
_DASHED_RANGE = re.compile(rf"(^not |^|, | or )({_END}) ?[-–—] ?({_END})(?=$|, | or )")
_AMOUNTS = ("money", "percent")
_INTERVAL_MARKS = r"|\s*(?:\.\.|[][()])\s*"
_NUMBER = r"-?(?:0|[1-9][0-9]{0,6})(?:\.[0-9][0-9]?)?"
PLAIN_TEST = re.compile(rf"(?:[<>]=? ?)?{_NUMBER}|{_NUMBER} to {_NUMBER}|[\[(]{_NUMBER}\.\.{_NUMBER}[])]")
"""A number, a bound or a range that is already spelled as the language spells it."""


class GridRow(NamedTuple):
    line: int
    """Its line or row in the file, from 1."""
    cells: list[str]
    columns: list[int]
    """Each cell's column in the file, from 1."""


def read_grid(
    path: str | os.PathLike[str],
    name: str = "",
    is_text: Callable[[str], bool] = lambda heading: False,
    type_of: Callable[[str], Type] = lambda heading: ANY,
    is_result: Callable[[str], bool] = lambda heading: False,
) -> list[GridRow]:
    """The header, which is the first row with a `then` column, and the rows below it, all of one width.

    Numbers and dates are spelled as the language spells them, so that 31/01/2027 is not a division, except under
    a heading that `is_text`. Amounts and times are read by the `type_of` their heading. In a workbook,
    the sheet called `name` is preferred. A heading that `is_result` counts as if it started with `then`.
    """
    if os.fspath(path) == "-" or (os.path.exists(path) and not os.path.isfile(path)):
        raise InputError("unreadable-file", f"cannot read {path}: it is not an ordinary file")

    def marked(row: Sequence[str]) -> list[str]:
        return [f"then {heading}" if is_result(heading) else heading for heading in row]

    with open_table(path, lambda row: _fit(marked(row)), name) as table:
        origin, header = table.sheet.origin, marked(table.header)
        if not _fit(header):
            hint = 'Put "then" before the name of each column that the table decides, or declare it with `value`.'
            raise table.error("missing-column", "the header has no column that starts with then", hint)
        rows: list[tuple[int, Sequence[Cell]]] = []
        for columns in table.checked_columns():
            rows += zip(columns.lines, zip(*columns.cells, strict=True), strict=True)
            if len(rows) > MAX_DECISION_ROWS:
                raise origin.error(
                    "limit-size", f"a decision table may have at most {MAX_DECISION_ROWS:,} rows", "Use load."
                )
    named = [position for position, heading in enumerate(table.header) if heading]
    concluded = {position for position in named if re.match(_THEN, header[position])}
    headings = {position: re.sub(_THEN, "then ", header[position]) for position in named}
    verbatim = {position for position in named if is_text(headings[position])}
    types = {position: type_of(headings[position]) for position in named}
    ranged = {at for at in named if at not in concluded and (types[at].is_numeric or types[at].kind == "time of day")}

    def undashed(cell: Cell, position: int) -> Cell:
        return _DASHED_RANGE.sub(_as_range, tidy(cell)) if position in ranged and isinstance(cell, str) else cell

    survey = Survey()
    for position in headings.keys() - verbatim:
        # In a condition, 1,2 may be two alternatives, so it is no sign of a decimal comma.
        texts = dict.fromkeys(cell for _, row in rows if isinstance(cell := row[position], str))
        cells = [undashed(cell, position) for cell in texts if position in concluded or "," not in cell]
        take_in(survey, ANY, [part for cell in cells for part in _parts(cell)[::2]])
    style = survey.style(table.sheet.style)
    styles = {position: style._replace(is_share=types[position].is_share) for position in named}
    percentages = {position for position in named if types[position].kind == "percent"}

    def is_plain(cell: str, position: int) -> bool:
        if position in verbatim:
            return cell.isalnum()
        return bool(
            position not in percentages and PLAIN_TEST.fullmatch(cell) and (style.point != "," or "." not in cell)
        )

    def text(cell: Cell, line: int, position: int) -> str:
        if type(cell) is str and is_plain(cell, position) and cell.isascii():
            return cell
        try:
            if isinstance(cell, str):
                refuse_spreadsheet_error(tidy(cell))
            if position in verbatim:
                return tidy(cell_text(cell))
            return _normalized(undashed(cell, position), types[position], styles[position], position in concluded)
        except InputError as error:
            message = f"{origin.place(line, table.header[position])}: {error.message}"
            raise origin.error(error.code, message, error.hint, line, position) from None

    numbers = [position + 1 for position in named]
    body = [GridRow(line, [text(row[position], line, position) for position in named], numbers) for line, row in rows]
    return [GridRow(table.header_line, list(headings.values()), numbers), *body]


def _fit(row: Sequence[str]) -> int:
    """Score a candidate header: it needs a `then` column, and scores higher if the separator splits it."""
    return 0 if not any(re.match(_THEN, cell) for cell in row) else min(len(row), 2)


def _parts(text: str) -> list[str]:
    """Split a cell into operands, at even indexes, and the operators and separators between them."""
    if text.replace(".", "", 1).isdecimal():
        return [text]
    return re.split(rf"({_BETWEEN_OPERANDS}{_INTERVAL_MARKS if '..' in text else ''})", tidy(text))


def _as_range(found: re.Match[str]) -> str:
    """In `10-20%`, the sign belongs to both ends."""
    before, low, high = found[1], found[2].strip(), found[3].strip()
    return f"{before}{low}{'%' * (high.endswith('%') and not low.endswith('%'))} to {high}"


def _normalized(cell: Cell, wanted: Type, style: Style, concluded: bool) -> str:
    if wanted.kind == "percent" and not isinstance(cell, str) and not style.typed:
        cell, style = cell_text(cell), Style()  # a workbook's 15 may have been typed for 15%
    if not isinstance(cell, str) or '"' in cell:
        return tidy(cell_text(cell))
    if is_temporal(wanted) and "," in cell:
        wanted = ANY  # `2 hours, 30 minutes` may be one value
    parts = _parts(cell)
    parts[::2] = [_operand(part, wanted, style, concluded) for part in parts[::2]]
    return "".join(parts)


def _operand(text: str, wanted: Type, style: Style, concluded: bool) -> str:
    if day := read_date(text, style):
        return literal(day)
    if not concluded and re.fullmatch(r"\d+,(\d\d?|\d{4,})", text):
        if style.point == ".":
            return text
        raise ambiguous(text, "one number or two", f"Write {text.replace(',', '.')} or {text.replace(',', ', ')}.")
    if text and (wanted.kind in _AMOUNTS or is_temporal(wanted)):
        # A bound may lie outside the column's own bounds, so those are not checked.
        reader = CellReader(style, {})
        value = wanted.read(text, reader, 0)
        if value is None and is_number(text):
            value = reader.read(text, wanted)  # for its message
        return text if value is None else literal(value)
    if re.fullmatch(r"0\d+", text):
        return text
    number = read_number(text, style)
    return text if number is None else literal(number)
