"""Reads the records of decisions as cases, from a log or from a list. Each is decided with the data that it has."""

from __future__ import annotations

import json
import os
from codecs import BOM_UTF8
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from typing import TYPE_CHECKING, BinaryIO

from askwhy.consult.records.format import Json, decoded_answer, decoded_row
from askwhy.consult.records.replaying import FORMAT, Replay, is_record, reading, replay_of
from askwhy.consult.records.shared_rows import shared_of
from askwhy.errors import Error, InputError
from askwhy.language.printer import show
from askwhy.model.files import note_read
from askwhy.model.program import Fact
from askwhy.tables.sheet import Columns, Fault, Line, Origin, Shape, sheet_of
from askwhy.tables.table import Table
from askwhy.values.notation import PLAIN
from askwhy.workbench.cases import Case, CaseFile, CaseReader, Cases, CaseSource, open_cases

if TYPE_CHECKING:
    from askwhy.knowledge.base import LoadedBase

_HEADER = ("at", "given")
_START_BYTES = 65_536


class _Summary(str):
    """The cell that shows a record's case, and carries the record."""

    record: Json


class _RecordReader(CaseReader):
    has_input_columns = False

    def __init__(self, kb: LoadedBase, table: Table, current: Collection[str]) -> None:
        super().__init__(kb, table, (), PLAIN)
        self._current = [name for name in current if name in shared_of(kb)]

    def read(self, columns: Columns) -> Cases:
        replays: list[Replay | None] = []
        errors: dict[int, Error] = {}
        for index, cell in enumerate(columns.cells[-1]):
            try:
                if fault := columns.faults.get(index):
                    raise InputError("damaged-record", fault.message)
                assert isinstance(cell, _Summary)
                replays.append(replay_of(self.kb, cell.record, self._current))
            except Error as error:
                replays.append(None)
                errors[index] = self.error(columns, index, None, error)
        return Cases([replays], errors, len(replays), {})

    def case(self, cases: Cases, index: int) -> Case:
        replay = cases.values[0][index]
        return Case(replay.answers, replay.facts) if replay else Case({}, {})

    def base_for(self, cases: Cases, index: int) -> LoadedBase:
        replay = cases.values[0][index]
        return replay.kb if replay else self.kb


@contextmanager
def open_cases_or_records(source: CaseSource, bases: Sequence[LoadedBase], keep: Collection[str]) -> Iterator[CaseFile]:
    with ExitStack() as stack:
        records: Iterable[tuple[int, Json]] | None = None
        if isinstance(source, str | os.PathLike):
            origin = Origin(os.fspath(source))
            if _holds_records(source):
                note_read(source)
                records = _records_in(stack.enter_context(open(source, "rb")))
        elif isinstance(source, Iterable) and not isinstance(source, Mapping) and not hasattr(source, "columns"):
            origin, items = Origin("the list", "record"), iter(source)
            first = list(islice(items, 1))
            source = chain(first, items)
            records = enumerate(source, 1) if first and is_record(first[0]) else None
        if records is None:
            yield stack.enter_context(open_cases(source, bases, keep))
            return
        sheet = sheet_of(origin, None, (_line(*each) for each in records))
        table = Table(sheet, _HEADER, 0, Shape(len(_HEADER), None, has_records=True))
        current = _differing_files(bases)
        yield CaseFile(table, [_RecordReader(kb, table, current) for kb in bases], iter(table.blocks()))


def _differing_files(bases: Sequence[LoadedBase]) -> list[str]:
    """Data files that differ between two versions are part of what is compared, so each version reads its own."""
    names = dict.fromkeys(load.name for kb in bases for load in kb.program.loads)
    return [name for name in names if len({name in shared_of(kb) and shared_of(kb)[name].digest for kb in bases}) > 1]


def _holds_records(path: str | os.PathLike[str]) -> bool:
    """By its content, since a log may have any name. A pipe cannot be read twice, so it is not tried."""
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            start = file.read(_START_BYTES).removeprefix(BOM_UTF8).lstrip()
            return start.startswith((b"{", b"[")) and f'"{FORMAT}"'.encode() in start
    return False


def _records_in(file: BinaryIO) -> Iterator[tuple[int, Json]]:
    """A log has one a line. Any other file is one JSON value: a record, or a list of them."""
    if file.readline().removeprefix(BOM_UTF8).lstrip().startswith(b'{"'):
        file.seek(0)
        return ((number, _parsed(line)) for number, line in enumerate(file, 1) if line.strip())
    file.seek(0)
    document = _parsed(file.read())
    return enumerate(document if isinstance(document, list) else [document], 1)


def _parsed(text: bytes) -> Json:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return Fault("the record is cut short or garbled")


def _line(number: int, record: Json) -> Line:
    if isinstance(record, Fault):
        return number, record
    try:
        with reading(record):
            given = [Fact(name, decoded_row(args), decoded_answer(value)) for name, args, value in record["answers"]]
            given += [Fact(name, decoded_row(row)) for name, rows in dict(record["facts"]).items() for row in rows]
            summary = _Summary(", ".join(map(show, given)))
    except InputError as error:
        return number, Fault(error.message)
    summary.record = record
    return number, [str(record.get("at", "")), summary]
