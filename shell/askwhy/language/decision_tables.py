"""Decision tables: each row becomes a rule."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress, pairwise
from typing import Any, NamedTuple

from askwhy.errors import Error
from askwhy.language.declarations import add_implied, collect_words, implied
from askwhy.language.expressions import Resolver, as_condition
from askwhy.language.forms import Form, Page, branch, descendants, token
from askwhy.language.parser import parse_part
from askwhy.language.sources import Statement
from askwhy.language.table_templates import MOST_ROWS_AS_RULES, Lines, Splitter
from askwhy.model.builtins import BUILTINS
from askwhy.model.program import Declaration
from askwhy.model.syntax import (
    And,
    Call,
    Compare,
    Condition,
    Constant,
    HostCall,
    ListOf,
    Lookup,
    Member,
    Not,
    Or,
    Truth,
    conjuncts,
)
from askwhy.model.table_rows import NUMBER
from askwhy.values import FALSE, NULL, TRUE, Row, sort_key

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_END = r'(?:[^][()|,"#.]|\.(?!\.))++'
_INTERVAL = rf"([][(]?)({_END})(\.\.)({_END})([][)]?)"
_ATOM = rf"{_STRING}|[][(]{_END}\.\.{_END}[][)]"
"""Text whose brackets and commas do not count: a string or an interval."""
_ROW_PIECE = re.compile(rf"{_ATOM}|[][|#]")
_SIGNED = r"-?\d++(?:\.\d++)?%?"
_DASHED_RANGE = re.compile(rf"(?:^(?:not\b\(?)? *\[?|,|\bor\b) *({_SIGNED}) *- *({_SIGNED}) *(?:[])]?$|,|or\b)")
"""An alternative such as `1-3`. In round brackets of its own, it is a subtraction."""
_RULING = re.compile(r"[\s|:+]*-{3}[\s|:+-]*")
YES_NO = {"yes": True, "true": True, "no": False, "false": False}


class TableRow(NamedTuple):
    whole: Form
    cells: list[Form | None]
    """None for `-`."""
    number: int
    alike: Sequence[Row] = ()
    """In a table that is held as data: this row, and those that differ from it only in their constants."""


class Table(NamedTuple):
    page: Page
    headers: list[Form]
    rows: list[TableRow]
    splitter: Splitter | None = None

    @property
    def concluded(self) -> set[str]:
        return {header.children[1].name.text for header in self.headers if header.type == "then_header"}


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


def _with_cells(lines: Lines) -> Lines:
    """Those that are neither empty nor rulings."""
    kept = [text and not ("---" in text and _RULING.fullmatch(text)) for text in lines.texts]
    return lines if all(kept) else Lines._make(list(compress(each, kept)) for each in lines)


def parse_table(
    statement: Statement, declarations: Mapping[str, Declaration], errors: list[Error], results: Collection[str] = ()
) -> Table:
    page: Page = statement.page
    if statement.form.part("file"):
        from askwhy.language.table_files import as_written

        page = as_written(statement, declarations, results)
        page.renamer, page.namespaces = statement.page.renamer, statement.page.namespaces
        lines = _with_cells(Lines.of_text(page.text))
    else:
        lines = _with_cells(Lines.of_tokens(page, [row for row in statement.form.children if row.type == "ROW"]))
    if len(lines.texts) < 2:
        raise statement.page.error(
            statement.form.children[1], "bad-table", "a table needs a header and at least one row"
        )
    header, count = lines.token(0), len(lines.texts) - 1
    headers = [parse_part("header", page, cell.start, cell.end) for cell in cut(header, page)[0]]
    if not any(each.type == "then_header" for each in headers):
        hint = "Put `then` before the name of what the table gives."
        raise page.error(header, "bad-table", "no column of this table is a conclusion", hint)
    # An exception is worked out against each row of the table that makes it.
    is_large = count > MOST_ROWS_AS_RULES and not statement.form.part("overrides")
    table = Table(page, headers, [], Splitter(page, declarations) if is_large else None)
    groups = table.splitter.grouped(lines) if table.splitter else [()] * count
    for position, alike in enumerate(groups, 1):
        number = alike[0][NUMBER] if alike else position
        try:
            table.rows.append(parse_row(table, lines.token(number), number, alike))
        except Error as error:
            errors.append(error)
    return table


def parse_row(table: Table, line: Form, number: int, alike: Sequence[Row]) -> TableRow:
    page, cells = table.page, cut(line, table.page)[0]
    if len(cells) != len(table.headers):
        message = f"this row has {len(cells)} cells, but the header has {len(table.headers)}"
        raise page.error(line, "bad-table", message, "Type - in a cell that can be anything.")
    forms = [parse_cell(*pair, page) for pair in zip(cells, table.headers, strict=True)]
    return TableRow(
        line, [_dmn_cell(each, page) if each and each.type == "CELL" else each for each in forms], number, alike
    )


def awaiting_rules(
    declarations: Mapping[str, Declaration], statements: Sequence[Statement], tables: Iterable[Table]
) -> set[str]:
    """The declared values and relations that nothing gives yet. In a sheet without `then`, they are the results."""
    given: dict[str, Declaration] = {}
    add_implied(given, statements)
    forms = [statement.form for statement in statements]
    filled = [
        form.children[1] for form in forms if form.type == "load" or form.part("definition") or form.part("version")
    ]
    names = {name for name, each in declarations.items() if each.kind in ("value", "relation")}
    return names.difference(given, (head.name.text for head in filled), *(table.concluded for table in tables))


def parse_cell(cell: Form, header: Form, page: Page) -> Form | None:
    """The cell's syntax tree; None if it matches anything; the cell itself if it is in DMN's notation."""
    if not cell.text:
        raise page.error(cell, "bad-table", "this cell is empty", "Type - in a cell that can be anything.")
    if cell.text == "-" or (cell.text == "*" and header.type == "header"):
        return None
    if header.type == "header" and (
        match := _DASHED_RANGE.search(re.sub(rf"{_STRING}|\b(?!not\b)\w+\(.*\)", "x", cell.text))
    ):
        raise page.error(cell, "bad-table", "this would be a subtraction", match.expand(r"For a range, type \1 to \2."))
    outside = re.sub(r'"[^"]*"|\[.*\]|\(.*\)', "", cell.text)
    if header.type == "header" and (match := re.search(r"(?<![\w.])\d{1,3}(,\d{3})+(?!\d)", outside)):
        hint = f"Type {match[0].replace(',', '')} for one, or {match[0].replace(',', ', ')} for alternatives."
        raise page.error(cell, "bad-table", f"{match[0]} could be one number or several", hint)
    if header.type == "header" and (match := re.search(r"(?:[<>=]|\bto) *(\d+,\d+)|(\d+,\d+) +to\b", outside)):
        number = match[1] or match[2]
        hint = f"Type {number.replace(',', '.')} for one, or {number.replace(',', ', ')} for alternatives."
        raise page.error(cell, "bad-table", f"{number} could be one number or two", hint)
    if header.type == "header" and (_negated(cell, page) or re.search(r"\.\.|<>", re.sub(_STRING, "", cell.text))):
        return cell
    try:
        return parse_part("expression" if header.type == "then_header" else "cell", page, cell.start, cell.end)
    except Error as error:
        if error.code == "syntax":
            error.hint = 'A cell is like 3, >= 3, 1 to 3, a, b or -. Put text with spaces in quotes: "New York".'
        raise


def _dmn_cell(cell: Form, page: Page) -> Form:
    """Parse the notation of DMN decision tables: `[1..10)`, `not(a, b)` and `<> a`."""
    excludes = bool(re.match(r"not\b", cell.text))
    spans = _negated(cell, page) or _alternatives(page, cell.start + len("not") * excludes, cell.end)
    options = [_alternative(page, *span) for span in spans or [(cell.start, cell.end)]]
    form = branch("excluding_cell" if excludes else "cell", options)
    form.start, form.end = cell.start, cell.end
    return form


def _negated(cell: Form, page: Page) -> list[tuple[int, int]]:
    """The offsets of `a` and `b` in `not(a, b)`; none for any other cell."""
    found = re.fullmatch(r"not\s*\((.*)\)", cell.text)
    return _alternatives(page, cell.start + found.start(1), cell.end - 1) if found else []


def _alternatives(page: Page, start: int, end: int) -> list[tuple[int, int]]:
    """The offsets of the parts between the outermost commas; none if the brackets do not pair up."""
    cuts, depth = [start - 1], 0
    for piece in re.compile(rf"{_ATOM}|[][(),]").finditer(page.text, start, end):
        depth += (piece[0] in ("[", "(")) - (piece[0] in ("]", ")"))
        if depth < 0:
            return []
        if piece[0] == "," and not depth:
            cuts.append(piece.start())
    return [(left + 1, right) for left, right in pairwise([*cuts, end])]


def _alternative(page: Page, start: int, end: int) -> Form:
    def bound(sign: str, at: int, operand: tuple[int, int]) -> Form:
        return branch("bound", [token("COMPARATOR", sign, at, at + 1), parse_part("expression", page, *operand)])

    if unequal := re.compile(r"\s*(<>)(.*)").fullmatch(page.text, start, end):
        return bound("!=", unequal.start(1), unequal.span(2))
    found = re.compile(rf"\s*+{_INTERVAL}\s*").fullmatch(page.text, start, end)
    if found and bool(found[1]) == bool(found[5]):
        low = bound(">=" if found[1] in "[" else ">", found.start(1), found.span(2))
        return branch("interval", [low, bound("<=" if found[5] in "]" else "<", found.start(3), found.span(4))])
    cell = parse_part("cell", page, start, end)
    if cell.type != "cell" or len(cell.children) > 1:
        raise page.error(cell, "bad-table", "this test cannot stand here", "Separate alternatives with commas.")
    return cell.children[0]


def define(table: Table, declarations: dict[str, Declaration], words: set[str]) -> None:
    """Declare the names that the table concludes, and record the bare words in its cells as text."""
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


def _mentions_null(form: Form | None) -> bool:
    return form is not None and any(part.type == "NAME" and part.text == "null" for part in descendants(form))


def columns_with_null(resolver: Resolver, table: Table) -> set[int]:
    if not resolver.vocabulary.has_optional or "null" in resolver.declarations:
        return set()
    return {column for row in table.rows for column, cell in enumerate(row.cells) if _mentions_null(cell)}


def tests(resolver: Resolver, header: Form, cell: Form, *, column_has_null: bool) -> Iterator[Condition]:
    """The conditions that a cell places on its column's header.

    Where another row of the column takes null, a range does not match it. Elsewhere, ordering null stays an error.
    """
    orders = any(part.type in ("bound", "range", "interval") for part in cell.children)
    if column_has_null and orders and not _mentions_null(cell):
        yield Compare("!=", resolver.expression(header), Constant(NULL), resolver.span(cell))
    span = resolver.span(cell)
    parts = [part for part in cell.children if part.type not in ("COMMA", "OR", "AND", "NOT", "IN")]
    if column_has_null:
        parts.sort(key=lambda part: not _mentions_null(part))  # a test for null guards the others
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
    declared = resolver.declarations[subject.name].type if isinstance(subject, Lookup | HostCall) else None
    if isinstance(subject, Call):
        declared = BUILTINS[subject.name].result
    if declared and declared.kind == "boolean" and declared.optional:
        if (truth := YES_NO.get(form.text.lower())) is not None:
            return Compare("=", subject, Constant(TRUE if truth else FALSE, span), span)
    elif isinstance(subject, Truth) or (declared and declared.kind == "boolean"):
        if (wanted := YES_NO.get(form.text.lower())) is None:
            message = f"{resolver.page.written(header)} is true or false"
            raise resolver.error(form, "type-clash", message, "Type yes, no or - in this cell.")
        return as_condition(subject) if wanted else Not(as_condition(subject), span)
    if form.type in ("range", "interval"):
        ends = [part.children[1] for part in parts] if form.type == "interval" else parts[::2]
        signs: list[Any] = [part.children[0].text for part in parts] if form.type == "interval" else [">=", "<="]
        low, high = map(resolver.expression, ends)
        if isinstance(low, Constant) and isinstance(high, Constant) and sort_key(low.value) > sort_key(high.value):
            raise resolver.error(form, "empty-range", f"nothing is from {resolver.page.written(form)}")
        upper = Compare(signs[1], resolver.expression(header), high, span)
        return And((Compare(signs[0], subject, low, span), upper), span)
    if form.type == "bound":
        sign: Any = parts[0].text
        return Compare(sign, subject, resolver.argument(parts[1]), span)
    value = resolver.expression(parts[1] if form.type == "among" else form, True)
    is_list = isinstance(value, ListOf) or (isinstance(value, Constant) and type(value.value) is tuple)
    if form.type == "among" or (is_list and not (declared and declared.kind == "list")):
        return Member(subject, value, span)
    return Compare("=", subject, value, span)
