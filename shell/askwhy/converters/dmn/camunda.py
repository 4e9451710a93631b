"""Decision tables in the two spreadsheet layouts of Camunda's converter, one to a sheet.

In the simple layout, the first row names the inputs and, last, the output. In the advanced one, five rows give each
column's role, label, expression language, expression and type, and the hit policy stands to the left of the types.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from itertools import groupby

from askwhy.converters.dmn.model import (
    Element,
    InputColumn,
    Literal,
    Model,
    OutputColumn,
    Row,
    Table,
    Variable,
    malformed,
)
from askwhy.converters.dmn.worksheets import Cell, Worksheet
from askwhy.converters.draft import unsupported
from askwhy.tables.totals import is_number

_ROLES = ("input", "output")
_HEADER_ROWS = 5
_TEST = re.compile(r"[<>].*|[][(][^.]+(\.[0-9]+)?\.\..+[][)]", re.DOTALL)
_REMARKS = re.compile(r"(remark|comment|note)s?", re.IGNORECASE)
_NOTE = "As in Camunda's converter, a cell's text is a string unless it is a range or starts with < or >."


def model_of(sheets: Sequence[Worksheet]) -> Model:
    model = Model(
        declares_inputs=False,
        notes=[f"{_NOTE} A lone - matches anything, and quotes around a string are not part of it."],
    )
    for sheet in sheets:
        table = _table(sheet)
        outputs = [each.variable.name for each in table.outputs]
        element = Element(Variable(sheet.title if outputs[1:] else outputs[0], "", table.place), table)
        element.aliases = {name: name for name in outputs if outputs[1:]}
        model.elements.append(element)
        model.names.update(outputs)
    for element in model.elements:
        assert isinstance(element.logic, Table)
        read = {each.expression.text for each in element.logic.inputs}
        element.requires = [each for each in model.elements if read & {each.name, *each.aliases}]
    return model


def _table(sheet: Worksheet) -> Table:
    header, *rows = (list(cells) for _, cells in groupby(sheet.filled(), lambda cell: cell.row))
    if all(cell.text.lower() in _ROLES for cell in header):
        tested, given = ([cell for cell in header if cell.text.lower() == role] for role in _ROLES)
        for language in (cell.moved(2, 0) for cell in tested):
            if language.text.lower() not in ("", "feel", "expression"):
                raise unsupported(f"an expression in {language.text}", language, "Write it in FEEL.")
        names = {cell: (cell.moved(3, 0), cell.moved(4, 0).text) for cell in header}
        margin = (Cell(sheet, header[0].row + _HEADER_ROWS - 1, column) for column in range(1, header[0].column))
        policy = next((cell.text.upper() for cell in margin if cell.text), "")
        rows = [row for row in rows if row[0].row >= header[0].row + _HEADER_ROWS]
    else:
        tested, given, policy, names = header[:-1], header[-1:], "", {cell: (cell, "") for cell in header}
        if tested[1:] and _REMARKS.fullmatch(given[0].text):
            hint = "If it holds remarks, delete its heading. If it is the output, give it another name."
            raise malformed("the last column could be the output, or remarks", given[0], hint)
    if unnamed := next((cell for cell, _ in names.values() if not cell.text), None):
        raise malformed("this column has no name", unnamed)
    if not given or not rows or not (tested or policy):
        hint = (
            "The first row names the inputs and then the output, with no title above it. Hide a sheet to leave it out."
        )
        raise malformed("this sheet is not a decision table", header[0], hint)
    for heading in header:
        _refuse_numbers_as_text([Cell(sheet, row[0].row, heading.column) for row in rows])

    def line(cells: Sequence[Cell]) -> Row:
        tests, outputs = ([_entry(Cell(sheet, cells[0].row, each.column)) for each in part] for part in (tested, given))
        return Row(tests, outputs, cells[0], "; ".join(each.text for each in cells if each.column > header[-1].column))

    inputs = [InputColumn(Literal(names[each][0].text, names[each][0]), names[each][1]) for each in tested]
    outputs = [OutputColumn(Variable(names[each][0].name, names[each][1], names[each][0])) for each in given]
    return Table(header[0], policy.replace("_", " ") or "UNIQUE", inputs, outputs, [line(row) for row in rows])


def _refuse_numbers_as_text(column: Sequence[Cell]) -> None:
    """Among numbers, the text `1,200` would be a string that equals none of them."""
    numbers = [cell for cell in column if is_number(cell.drawn.value)]
    if (texts := [cell for cell in numbers if not cell.constant()]) and len(texts) < len(numbers):
        hint = "Make the cell a number. If text is meant, put it in quotes."
        raise malformed(f"{texts[0].text} is saved as text, in a column of numbers", texts[0], hint)


def _entry(cell: Cell) -> Literal:
    text = cell.text
    is_feel = text in ("", "-") or _TEST.fullmatch(text) or re.fullmatch(r'"[^"]*"(\s*,\s*"[^"]*")*', text)
    return cell.constant() or Literal(text if is_feel else json.dumps(text, ensure_ascii=False), cell)
