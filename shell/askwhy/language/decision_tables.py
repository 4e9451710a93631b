"""Decision tables: each row becomes a rule."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from askwhy.errors import Error
from askwhy.language.declarations import collect_words, implied
from askwhy.language.expressions import Resolver, as_condition
from askwhy.language.forms import Form, Page, token
from askwhy.language.parser import parse_part
from askwhy.language.sources import Statement
from askwhy.model.program import Declaration
from askwhy.model.syntax import And, Compare, Condition, Constant, ListOf, Lookup, Member, Not, Or, Truth, conjuncts
from askwhy.model.values import sort_key

_ROW_PIECE = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[][|#]')
_RULING = re.compile(r"[\s|:+]*-{3}[\s|:+-]*")
YES_NO = {"yes": True, "true": True, "no": False, "false": False}


class TableRow(NamedTuple):
    whole: Form
    cells: list[Form | None]
    """None for `-`."""


class Table(NamedTuple):
    page: Page
    headers: list[Form]
    rows: list[TableRow]


def cut(row: Form, page: Page) -> tuple[list[Form], str]:
    """The cells of a written row, and the comment after them."""
    bars, depth, end = [], 0, row.end
    for match in _ROW_PIECE.finditer(page.text, row.start, row.end):
        if match[0] == "#":
            end = match.start()
            break
        depth += (match[0] == "[") - (match[0] == "]")
        if match[0] == "|" and depth <= 0:
            bars.append(match.start())
    if page.text[bars[-1] + 1 : end].strip():
        bars.append(end)
    cells = []
    for left, right in pairwise(bars):
        text = page.text[left + 1 : right]
        start = left + 1 + (len(text) - len(text.lstrip()) if text.strip() else 0)
        cells.append(token("CELL", text.strip(), start, start + len(text.strip())))
    return cells, page.text[end : row.end].rstrip()


def is_ruling(row: Form) -> bool:
    """Whether it is the line of dashes that Markdown puts under a header."""
    return _RULING.fullmatch(row.text) is not None


def parse_table(statement: Statement, declarations: Mapping[str, Declaration], errors: list[Error]) -> Table:
    page, written = statement.page, statement.form.children
    if statement.form.part("file"):
        from askwhy.language.table_files import as_written

        page, written = as_written(statement, declarations)
    lines = [(row, cut(row, page)[0]) for row in written if row.type == "ROW" and not is_ruling(row)]
    if len(lines) < 2:
        raise statement.page.error(
            statement.form.children[1], "bad-table", "a table needs a header and at least one row"
        )
    headers = [parse_part("header", page, cell.start, cell.end) for cell in lines[0][1]]
    if not any(header.type == "then_header" for header in headers):
        hint = "Put `then` before the name of what the table gives."
        raise page.error(lines[0][0], "bad-table", "no column of this table is a conclusion", hint)
    rows = []
    for line, cells in lines[1:]:
        try:
            if len(cells) != len(headers):
                message = f"this row has {len(cells)} cells, but the header has {len(headers)}"
                raise page.error(line, "bad-table", message, "Type - in a cell that can be anything.")
            rows.append(TableRow(line, [parse_cell(*pair, page) for pair in zip(cells, headers, strict=True)]))
        except Error as error:
            errors.append(error)
    return Table(page, headers, rows)


def parse_cell(cell: Form, header: Form, page: Page) -> Form | None:
    if not cell.text:
        raise page.error(cell, "bad-table", "this cell is empty", "Type - in a cell that can be anything.")
    if cell.text == "-":
        return None
    if header.type == "header" and (match := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?- ?(\d[\d.]*)", cell.text)):
        raise page.error(cell, "bad-table", "this would be a subtraction", match.expand(r"For a range, type \1 to \2."))
    outside = re.sub(r'"[^"]*"|\[.*\]|\(.*\)', "", cell.text)
    if header.type == "header" and (match := re.search(r"(?<![\w.])\d{1,3}(,\d{3})+(?!\d)", outside)):
        hint = f"Type {match[0].replace(',', '')} for one, or {match[0].replace(',', ', ')} for alternatives."
        raise page.error(cell, "bad-table", f"{match[0]} could be one number or several", hint)
    try:
        return parse_part("expression" if header.type == "then_header" else "cell", page, cell.start, cell.end)
    except Error as error:
        if error.code == "syntax":
            error.hint = 'A cell is like 3, >= 3, 1 to 3, a, b or -. Put text with spaces in quotes: "New York".'
        raise


def define(table: Table, declarations: dict[str, Declaration], words: set[str]) -> None:
    """Add what the table concludes, and the words in its cells."""
    for column, header in enumerate(table.headers):
        cells = [cell for row in table.rows if (cell := row.cells[column])]
        for form in (header, *cells):
            collect_words(form, words)
        if header.type == "header":
            words.update(part.text for cell in cells for part in cell.children if part.type == "NAME")
        elif all(cell.type in ("NAME", "STRING") for cell in cells):
            # Among numbers or formulas, a lone word is more likely a misspelt name than text.
            words.update(cell.text for cell in cells if cell.type == "NAME")
        if header.type == "then_header" and (head := header.children[1]).name.text not in declarations:
            kind = "relation" if all(cell.text.lower() in ("yes", "no") for cell in cells) else "value"
            declarations[head.name.text] = implied(kind, head.name.text, len(head.arguments), table.page.span(head))


def tests(resolver: Resolver, header: Form, cell: Form) -> Iterator[Condition]:
    """What a cell requires of its column."""
    span = resolver.span(cell)
    parts = [part for part in cell.children if part.type not in ("COMMA", "OR", "AND", "NOT", "IN")]
    options = [_test(resolver, header, part) for part in parts]
    if cell.type == "bounded_cell":
        yield from options
        return
    if cell.type == "excluding_cell":
        # `not v = a` would hold where v has no value, and so let a missing row through; `v != a` is then an error.
        for option in options:
            if isinstance(option, Compare) and option.operator == "=":
                yield replace(option, operator="!=")
            else:
                yield Not(option, span)
    else:
        yield from conjuncts(options[0]) if len(options) == 1 else [Or(tuple(options), span)]


def _test(resolver: Resolver, header: Form, form: Form) -> Condition:
    subject, span, parts = resolver.expression(header), resolver.span(form), form.children
    declared = resolver.declarations[subject.name].type if isinstance(subject, Lookup) else None
    if isinstance(subject, Truth) or (declared and declared.kind == "boolean"):
        if (wanted := YES_NO.get(form.text.lower())) is None:
            message = f"{resolver.page.written(header)} is true or false"
            raise resolver.error(form, "type-clash", message, "Type yes, no or - in this cell.")
        return as_condition(subject) if wanted else Not(as_condition(subject), span)
    if form.type == "range":
        low, high = resolver.expression(parts[0]), resolver.expression(parts[2])
        if isinstance(low, Constant) and isinstance(high, Constant) and sort_key(low.value) > sort_key(high.value):
            raise resolver.error(form, "empty-range", f"nothing is from {resolver.page.written(form)}")
        return And((Compare(">=", subject, low, span), Compare("<=", resolver.expression(header), high, span)), span)
    if form.type == "bound":
        sign: Any = parts[0].text
        return Compare(sign, subject, resolver.argument(parts[1]), span)
    value = resolver.expression(parts[1] if form.type == "among" else form, True)
    is_list = isinstance(value, ListOf) or (isinstance(value, Constant) and type(value.value) is tuple)
    if form.type == "among" or (is_list and not (declared and declared.kind == "list")):
        return Member(subject, value, span)
    return Compare("=", subject, value, span)
