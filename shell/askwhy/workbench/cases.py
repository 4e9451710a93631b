"""Reads a table of cases, one a row."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from askwhy.compiler.scaled import CENTS, answer_divisor
from askwhy.errors import Error, InputError
from askwhy.model.program import Declaration
from askwhy.tables.case_totals import CaseTotals
from askwhy.tables.cells import NO_ANSWER, Cell, CellReader, cell_text
from askwhy.tables.columns import ColumnReader, take_in
from askwhy.tables.facts import fields_of, positions_in
from askwhy.tables.frames import frame_table, list_table
from askwhy.tables.records import structured
from askwhy.tables.sheet import Block, Columns
from askwhy.tables.table import Table, open_table
from askwhy.tables.totals import candidates, is_total
from askwhy.values import LIST, TEXT, Row, Value, statement
from askwhy.values.compound import refuse_comma_in_number
from askwhy.values.notation import Style, Survey, name_key, tidy
from askwhy.values.objects import fields_in
from askwhy.workbench.cents import CentsReader, is_read_by_shape
from askwhy.workbench.headings import EXPECTED, Heading, Names, headings, similar_input
from askwhy.workbench.nested_cases import Flattened, NestedCells, inner_cells
from askwhy.workbench.related_sheets import sheet_questions, with_related

if TYPE_CHECKING:
    from askwhy.engine.store import Answers
    from askwhy.knowledge.base import LoadedBase

CaseSource: TypeAlias = Any
"""A path, `-` for standard input, a data frame, or a list of mappings."""

SURVEYED_ROWS = 10_000
_CACHED_CELLS = 30_000
_FEW_ROWS = 2_000
"""Reading amounts as cents takes NumPy, which a table of no more rows than this would only wait for."""


class Case(NamedTuple):
    answers: Answers
    facts: dict[str, list[Row]]


class Cases(NamedTuple):
    """A block's inputs: a column of values for each heading. Rows that cannot be read are in `errors`."""

    values: list[Sequence[Value]]
    errors: dict[int, Error]
    size: int
    nested: Mapping[int, Flattened] = MappingProxyType({})
    """In a base with entities: each row's answers about items. Their headings have the cells as they are."""


class CaseFile:
    """An open table of cases, with a reader for each base."""

    def __init__(self, table: Table, readers: list[CaseReader], blocks: Iterator[Block]) -> None:
        self.table = table
        self.readers = readers
        self._blocks = blocks
        self._rows_read = 0

    def blocks(self) -> Iterator[Block]:
        for block in self._blocks:
            self._rows_read += block.size
            yield block

    def estimate(self) -> int | None:
        """Estimate the number of rows from the fraction of the file that has been read."""
        share = self.table.sheet.share_read()
        if not share or self._rows_read < SURVEYED_ROWS:
            return None
        return self._rows_read if share == 1 else max(self._rows_read, int(float(f"{self._rows_read / share:.2g}")))


def inputs_of(kb: LoadedBase) -> list[Declaration]:
    """What a case can give. A column that is named after a conclusion is somebody's label, not an input."""
    concluded = {*kb.program.concluding, *kb.base_facts.compiled.added_to}
    return [
        each
        for name, each in kb.program.declarations.items()
        if each.kind == "question"
        or (each.kind == "relation" and (each.fields or each.open))
        or (each.kind in ("relation", "value") and name not in concluded)
    ]


@contextmanager
def open_cases(
    source: CaseSource, bases: Sequence[LoadedBase], keep: Collection[str] = (), *, hypothetical: bool = False
) -> Iterator[CaseFile]:
    """`keep` names columns that are not inputs, however much they look like one.

    `hypothetical` cases, such as tests, may also change what the base sets.
    """
    with _opened(source, bases) as table:
        if not table.header:
            raise table.error("empty-file", "there are no cases")
        kept = set(map(name_key, keep))
        texts = {place: text for place, text in enumerate(table.header) if text and name_key(text) not in kept}
        found = [headings(table, Names(inputs_of(kb)), texts) for kb in bases]
        taken = {heading.position for heading in chain.from_iterable(found)}
        for kb, given in zip(bases, found, strict=True):
            _check_columns(kb, table, given, {place: texts[place] for place in texts if place not in taken})
            for heading in () if hypothetical else given:
                _check_is_input(kb, table, heading)
        blocks = iter(table.blocks())
        first = _first_blocks(blocks)
        style = _detected_style(table, first, list(chain.from_iterable(found)), bases)
        totals = CaseTotals(first, table.shape, taken, style)
        readers = [CaseReader(kb, table, given, style, totals) for kb, given in zip(bases, found, strict=True)]
        yield CaseFile(table, readers, chain(first, blocks))


@contextmanager
def _opened(source: CaseSource, bases: Sequence[LoadedBase]) -> Iterator[Table]:
    if isinstance(source, str | os.PathLike):
        names, related = Names(chain.from_iterable(map(inputs_of, bases))), sheet_questions(bases)
        with open_table(source, names.fit, "cases", other_than=related) as table:
            yield with_related(table, os.fspath(source), related, names) if related else table
    elif hasattr(source, "columns"):
        yield frame_table(source)
    elif isinstance(source, Iterable) and fields_in(source) is None:
        yield list_table(source)
    else:
        raise InputError("bad-value", "cases must be the path of a file, a data frame, or a list of mappings")


def _check_is_input(kb: LoadedBase, table: Table, heading: Heading) -> None:
    name = heading.declaration.name
    # A column for all of a question's arguments would let a cell replace one of the base's own answers.
    stated = [
        args for each, args in kb.base_facts.answers if each == name and args[: len(heading.args)] == heading.args
    ]
    try:
        kb.inputs.check_is_input(name, stated[0] if stated else heading.args)
    except InputError as error:
        hint = f'{error.hint or ""} If the column is something else, use --keep "{table.header[heading.position]}".'
        raise table.error(error.code, error.message, hint.strip(), heading.position) from None


def _check_columns(kb: LoadedBase, table: Table, given: Sequence[Heading], others: dict[int, str]) -> None:
    inputs = inputs_of(kb)
    present = {heading.declaration.name for heading in given}
    if (entities := kb.inputs.entities) and not present.isdisjoint(entities.giving):
        present.update(*entities.about.values())
    needed = [each for each in inputs if each.kind == "question" or each.name in kb.required]
    absent = [each.name for each in needed if each.name not in present]
    with_arguments = [each.name for each in needed if each.fields]
    defined = set(map(name_key, kb.program.declarations))
    for position, text in others.items():
        if EXPECTED.match(text) or name_key(text) in defined:
            continue
        if name := similar_input(text, [*absent, *(with_arguments if "(" in text else ())]):
            message = f"the column {text} is not an input, but looks like {name}"
            hint = f'Did you mean {name}? If it is something else, rename it or use --keep "{text}".'
            raise table.error("unknown-column", message, hint, position)
    if needed and not given:
        hint = f"The inputs are: {', '.join(each.name for each in needed)[:400]}."
        raise table.error("missing-column", "no column is named after an input of the base", hint)
    for name in kb.required:
        if name not in present:
            hint = f"Give it to every case with --load {name}=FILE, or to each in a column {name}, with [] for none."
            raise table.error("missing-relation", f"the cases do not give the relation {name}", hint)


def _first_blocks(blocks: Iterator[Block]) -> list[Block]:
    first: list[Block] = []
    while sum(block.size for block in first) < SURVEYED_ROWS and (block := next(blocks, None)):
        first.append(block)
    return first


def _detected_style(
    table: Table, blocks: Iterable[Block], given: Sequence[Heading], bases: Sequence[LoadedBase]
) -> Style:
    survey = Survey()
    for block in blocks:
        columns = block.columns(table.shape)
        for heading in given:
            cells = columns.cells[heading.position]
            if columns.faults:
                cells = [cell for index, cell in enumerate(cells) if index not in columns.faults]
            take_in(survey, LIST if heading.is_whole else heading.type, cells)
            for kb in bases:
                for expected, inner in inner_cells(kb, heading.declaration, cells):
                    take_in(survey, expected, inner)
    return survey.style(table.sheet.style)


class CaseReader:
    """Turns blocks into cases for one base. It can be pickled."""

    has_input_columns = True

    def __init__(
        self, kb: LoadedBase, table: Table, given: Sequence[Heading], style: Style, totals: CaseTotals | None = None
    ) -> None:
        self.kb = kb
        self._totals = totals
        self.headings = given
        self.header = table.header
        self.shape = table.shape
        self.origin = table.sheet.origin
        self.cells = CellReader(style, kb.program.declarations)
        keys = list(map(name_key, table.header))
        self._labels = [keys.index(key) for key in ("id", "caseid", "case", "test", "name") if key in keys]
        has_rows = any(heading.is_whole for heading in given)
        self._summed = (
            set(kb.analysis.dependencies.beneath(kb.analysis.amounts.counted_relations)) if has_rows else set()
        )
        self._readers = [
            ColumnReader(
                heading.type, self.cells, answers=True, memory=_CACHED_CELLS, varies=heading.declaration.varies
            )
            for heading in given
        ]
        self._in_cents = {
            heading.position: CentsReader(reader)
            for heading, reader in zip(given, self._readers, strict=True)
            if answer_divisor(heading.declaration) == CENTS and is_read_by_shape(heading.type, style)
        }
        self._rows_read = 0
        self._about_items = kb.inputs.entities.questions if kb.inputs.entities else set()
        self._nested = NestedCells(self.cells)

    def read(self, columns: Columns) -> Cases:
        errors: dict[int, Error] = {
            index: self.error(columns, index, None, InputError("bad-row", fault.message, None, fault.hint))
            for index, fault in columns.faults.items()
        }
        self._rows_read += len(columns.lines)
        in_cents = self._in_cents if columns.only_text and self._rows_read > _FEW_ROWS else {}
        values = []
        for heading, reader in zip(self.headings, self._readers, strict=True):
            cells = columns.cells[heading.position]
            faults: dict[int, InputError] = {}
            if heading.declaration.name in self._about_items:
                column = cells
            elif heading.is_whole or heading.declaration.kind == "relation":
                column, faults = self._rows_of_each(heading, reader, cells)
            elif heading.position in in_cents:
                column, faults = in_cents[heading.position].read(cells)
            else:
                column, faults = reader.read(cells, columns.only_text)
            values.append(column)
            for index, fault in faults.items():
                errors.setdefault(index, self.error(columns, index, heading.position, fault))
        self._refuse_totals(columns, errors)
        self._refuse_respellings(columns, values, errors)
        nested = self._flattened(columns, errors) if self.kb.inputs.entities else {}
        return Cases(values, errors, len(columns.lines), nested)

    def _flattened(self, columns: Columns, errors: dict[int, Error]) -> dict[int, Flattened]:
        found, about_items = {}, [each for each in self.headings if each.declaration.name in self._about_items]
        for index in (index for index in range(len(columns.lines)) if index not in errors):
            given = [(each.declaration, each.args, columns.cells[each.position][index]) for each in about_items]
            try:
                found[index] = self._nested.flattened(self.kb, given)
            except InputError as error:
                errors[index] = self.error(columns, index, None, error)
        return found

    def base_for(self, cases: Cases, index: int) -> LoadedBase:
        """The base to decide one case with."""
        return self.kb

    def name(self, columns: Columns, index: int) -> str:
        """The case's `id` or `name` cell, or else its line number."""
        labels = (tidy(cell_text(columns.cells[position][index])) for position in self._labels)
        return next(filter(None, labels), self.origin.place(columns.lines[index]))

    def error(self, columns: Columns, index: int, position: int | None, error: Error) -> InputError:
        line = columns.lines[index]
        place = self.origin.place(line, None if position is None else self.header[position])
        return self.origin.error(error.code, f"{place}: {error.message}", error.hint, line, position or 0)

    def _refuse_totals(self, columns: Columns, errors: dict[int, Error]) -> None:
        """Cases are decided as they are read, so a row that is laid out as a total is refused without adding it up."""
        found = candidates(columns)
        for index in self._totals.among(columns, found) if self._totals else ():
            hint = "If it is a total, remove it. If it is a case, give the cases ids in a first column."
            message = "this row could be a case, or the sum or average of other rows"
            errors[index] = self.error(columns, index, None, InputError("ambiguous-total", message, None, hint))
        for index, candidate in found.items():
            if is_total(candidate, [heading.position for heading in self.headings]) and not any(
                heading.type.allows(tidy(cell))
                for heading in self.headings
                if heading.type.kind == "one of" and isinstance(cell := candidate.cells[heading.position], str)
            ):
                hint = "Remove it. If it is a case, give the cases ids in a first column."
                fault = InputError("bad-row", "this is a row of totals, not a case", None, hint)
                errors[index] = self.error(columns, index, None, fault)

    def _refuse_respellings(self, columns: Columns, values: list[Sequence[Value]], errors: dict[int, Error]) -> None:
        """Refuse `Ann` in a list if a column is `age(ann)`: her age would be unknown, or take its default."""
        named = {arg: each.position for each in self.headings for arg in each.args if type(arg) is str}
        by_key = {name_key(arg): position for arg, position in named.items()}
        for heading, column in zip(self.headings, values, strict=True) if named else ():
            if heading.type.kind != "list" or heading.is_whole or heading.declaration.name in self._about_items:
                continue
            others = {item for items in set(column) for item in items or () if type(item) is str and item not in named}
            for item in sorted(item for item in others if name_key(item) in by_key):
                message = f"{item} is spelt differently in the column {self.header[by_key[name_key(item)]]}"
                fault = InputError("respelt-name", message, None, "Spell it the same in both.")
                for index, items in enumerate(column):
                    if items and item in items:
                        errors.setdefault(index, self.error(columns, index, heading.position, fault))

    def case(self, cases: Cases, index: int) -> Case:
        nested = cases.nested.get(index)
        case = Case(dict(nested.answers) if nested else {}, {})
        for heading, column in zip(self.headings, cases.values, strict=True):
            name, value = heading.declaration.name, column[index]
            if name in self._about_items:
                continue
            if heading.is_whole or heading.declaration.kind == "relation":
                rows = value
            else:
                rows = [] if value is None else [(*heading.args, value)]
            if heading.declaration.kind != "question":
                case.facts.setdefault(name, []).extend(nested.case.rows(name, rows) if nested else rows)
                continue
            for row in rows:
                if case.answers.setdefault((name, row[:-1]), row[-1]) != row[-1]:
                    raise InputError("conflict", f"{statement(name, row[:-1])} is given two different answers")
        return case

    def _rows_of_each(
        self, heading: Heading, reader: ColumnReader, cells: Sequence[Cell]
    ) -> tuple[Sequence[Value], dict[int, InputError]]:
        column: list[list[Row] | None] = []
        faults = {}
        for cell in cells:
            try:
                column.append(self._rows(heading, reader, cell.strip() if isinstance(cell, str) else cell))
            except InputError as error:
                faults[len(column)] = error
                column.append(None)
        return column, faults

    def _rows(self, heading: Heading, reader: ColumnReader, cell: Cell) -> list[Row]:
        declaration = heading.declaration
        if declaration.kind != "relation":
            return [] if cell == "" else list(self._keyed(declaration, reader, structured(cell), ()))
        if isinstance(cell, str) and (word := tidy(cell).casefold()) in (*NO_ANSWER, "-"):
            none = "[] for none" if heading.is_whole else "no if it does not hold"
            message = f"the cell {f'says {cell}' if word else 'is empty'}, and a relation cannot be unknown"
            raise InputError("missing-relation", message, None, f"Write {none}.")
        if not heading.is_whole:
            return [heading.args] if self.cells.read(cell, heading.type) else []
        rows = self.listed_rows(declaration, cell)
        if declaration.name in self._summed and len(set(rows)) < len(rows):
            repeated = statement(declaration.name, Counter(rows).most_common(1)[0][0])[:200]
            hint = f"Give {declaration.name} a field that tells them apart, such as an id."
            message = f"{repeated} is listed twice, and a sum, count or average would see it once"
            raise InputError("repeated-row", message, None, hint)
        return rows

    def listed_rows(self, declaration: Declaration, cell: Cell) -> list[Row]:
        """From `ann, bob`, `[[ann, 70]]`, or a JSON list of lists or objects."""
        items = structured(cell)
        if isinstance(items, str):
            fields = fields_of(declaration)
            if len(fields) == 1 and not items.startswith("["):
                refuse_comma_in_number(items, fields[0].type)
            texts = LIST._replace(item=TEXT if len(fields) == 1 else LIST._replace(item=TEXT))
            items = self.cells.read(items, texts)
        if not isinstance(items, list | tuple):
            raise InputError("wrong-type", f"{declaration.name} must be a list of rows", None, "Write [] for none.")
        return [self._row(declaration, item) for item in items]

    def _row(self, declaration: Declaration, item: Cell) -> Row:
        fields = fields_of(declaration)
        if isinstance(item, dict):
            cells = list(item.values())
            item = [cells[position] for position in positions_in(list(item), declaration)]
        elif not isinstance(item, list | tuple):
            item = [item]
        if len(item) != len(fields):
            wanted = statement(declaration.name, declaration.field_names)
            raise InputError("wrong-arity", f"{cell_text(list(item))[:100]} is not a row of {wanted}")
        relaxed = fields_of(self.kb.inputs.for_rows(declaration.name)) if None in item else fields
        return tuple(
            self.cells.read(cell, (loose if cell is None else field).type)
            for cell, field, loose in zip(item, fields, relaxed, strict=True)
        )

    def _keyed(self, declaration: Declaration, reader: ColumnReader, given: Cell, args: Row) -> Iterator[Row]:
        if len(args) == len(declaration.fields):
            if (value := reader.value(given)) is not None:
                yield (*args, value)
            return
        field = declaration.fields[len(args)]
        if not isinstance(given, dict):
            hint = f'Write {{"ann": …}}, or give each {field.name} a column, such as {declaration.name}(ann).'
            raise InputError("wrong-type", f"{declaration.name} needs an answer for each {field.name}", None, hint)
        for key, inner in given.items():
            yield from self._keyed(declaration, reader, inner, (*args, self.cells.read(key, field.type)))
