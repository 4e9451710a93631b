"""Decides a table of cases in parallel, and streams the results as CSV or JSON."""

from __future__ import annotations

import codecs
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import lru_cache
from itertools import chain, islice
from operator import is_not
from typing import TYPE_CHECKING, NamedTuple, Protocol

from askwhy.errors import InputError
from askwhy.knowledge.base import loaded_base
from askwhy.knowledge.results import goals_as_json, to_json
from askwhy.knowledge.statements import goal_text
from askwhy.model.collector import collector_paused
from askwhy.model.files import files_of, output_file, protecting, refuse_input
from askwhy.model.program import Goal
from askwhy.tables.cells import cell_text
from askwhy.tables.delimited import Unquoted
from askwhy.tables.sheet import Block, Columns
from askwhy.tables.writing import csv_cell, csv_column, csv_line, csv_lines, set_apart
from askwhy.values import ANY, Type, Value, type_of
from askwhy.workbench.cases import CaseSource
from askwhy.workbench.judging import NOTES, Judge, Judged, error_text, goals_of, outcome_data, outcome_text
from askwhy.workbench.recorded_cases import open_cases_or_records
from askwhy.workbench.workers import in_order

if TYPE_CHECKING:
    from askwhy.api.base import KnowledgeBase
    from askwhy.knowledge.base import LoadedBase

Listener = Callable[[int, int | None], None]
"""A progress callback. It gets the number of cases done, and the estimated total if there is one."""

_FORMATS = frozenset(
    ".csv .tsv .tab .json .jsonl .ndjson .xls .xlsx .xlsm .ods .parquet .db .sqlite .sqlite3 .kb .gz .zip .pdf".split()  # noqa: SIM905
)
"""Extensions that promise a particular format."""


class Writer(Protocol):
    def write(self, text: str, /) -> object: ...


class BatchSummary(NamedTuple):
    cases: int
    unknown: int
    """Cases with a goal that is unknown."""
    errors: int
    first_error: str | None

    def __str__(self) -> str:
        parts = [f"{self.cases:,} case{'s' * (self.cases != 1)}"]
        parts += [f"{self.unknown:,} with missing answers"] if self.unknown else []
        parts += [f"{self.errors:,} with an error"] if self.errors else []
        return ", ".join(parts) + "." + (f"\nThe first error: {self.first_error}" if self.first_error else "")


def batch(
    kb: KnowledgeBase | LoadedBase,
    cases: CaseSource,
    output: str | os.PathLike[str] | Writer,
    *,
    goals: Sequence[str] = (),
    keep: Collection[str] = (),
    explain: bool = False,
    json: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Listener | None = None,
) -> BatchSummary:
    """Decide each row of a table of cases, and write the rows with their results in the same order.

    `cases` is a data file, `-` for standard input, a data frame, a list of mappings, or the records of decisions in
    a list or a log. `output` is a path or an open text file, and gets
    CSV, or JSON if `json` is set or its name ends in `.json`. `goals` replaces the base's goals, `keep` names columns
    that are not inputs, and `explain` adds each case's amounts to its reason. The work runs on `workers` processes
    (default: one for each core) or on the Dask scheduler at `cluster`, and calls `progress(done, estimated_total)`.

    Returns the numbers of cases, of cases with an unknown goal, and of errors. A bad row gets its error in the output.
    Raises `InputError` if the table or a goal is unusable or the output would replace an input, `Error` if the
    workers are lost, and `OSError` if writing fails. An earlier file at `output` is then unchanged.
    """
    kb = loaded_base(kb)
    chosen = goals_of(kb, goals)
    total = BatchSummary(0, 0, 0, None)
    json = json or _extension(output) == ".json"
    with protecting(files_of(kb.program)), open_cases_or_records(cases, [kb], keep) as file, ExitStack() as stack:
        job = _Job(Judge(file.readers[0], chosen, "amounts" if explain else "rules"), json)
        results = stack.enter_context(closing(in_order(job, file.blocks(), workers, cluster)))
        # Nothing is written if the work cannot even start.
        first = list(islice(results, 1))
        out = stack.enter_context(writing_to(output, json=json))
        added = [*set_apart(list(map(goal_text, chosen)), NOTES, "goal"), *NOTES]
        out.write("[" if json else csv_line([*set_apart(file.table.header, added), *added]))
        for text, part in chain(first, results):
            out.write(text.removeprefix(",") if json and not total.cases else text)
            counts = total.cases + part.cases, total.unknown + part.unknown, total.errors + part.errors
            total = BatchSummary(*counts, total.first_error or part.first_error)
            if progress:
                progress(total.cases, file.estimate())
        out.write("\n]\n" if json else "")
    return total


@contextmanager
def writing_to(output: str | os.PathLike[str] | Writer, *, json: bool = False) -> Iterator[Writer]:
    """Open a path for results as CSV or JSON, or check a file that is already open."""
    if not isinstance(output, str | os.PathLike):
        with suppress(AttributeError, OSError):  # not every writer has a descriptor
            refuse_input(output.fileno())  # type: ignore[attr-defined]
        yield output
        return
    refuse_input(output)
    wanted = ".json" if json else ".csv"
    if _extension(output) in _FORMATS - {wanted}:
        message = f"the results are {wanted[1:].upper()}, and cannot be written as {output}"
        raise InputError("bad-file", message, None, f"Name a {wanted} file.")
    with output_file(output, private=False, keep_partial=True) as file:
        yield codecs.getwriter("utf-8")(file, "backslashreplace")


def _extension(output: str | os.PathLike[str] | Writer) -> str:
    return os.path.splitext(output)[1].lower() if isinstance(output, str | os.PathLike) else ""


def _input_columns(block: Block, columns: Columns) -> list[Sequence[str]]:
    """The input's cells, quoted for CSV; or its lines as one column, if joining the cells would give the same."""
    written = [csv_column(cells if columns.only_text else list(map(cell_text, cells))) for cells in columns.cells]
    if not isinstance(block, Unquoted) or block.separator != "," or any(map(is_not, written, columns.cells)):
        return written
    is_regular = len(columns.lines) == block.size and not columns.faults
    if is_regular and block.text.count(",") == block.size * (len(written) - 1):
        return [block.text.split("\n")[:-1]]
    return written


@lru_cache(100)
def _cell_writer(static_type: Type) -> Callable[[Value], str]:
    """One cache for each type, since hashing the type for each cell would cost more than the rest of the look-up."""
    return lru_cache(50_000, typed=True)(lambda value: csv_cell(result_text(value, static_type)))


outcome_cell = _cell_writer(ANY)
_quoted = lru_cache(50_000)(csv_cell)


def result_text(value: Value, static_type: Type) -> str:
    """An outcome as CSV results show it, before any quoting."""
    owner = static_type if static_type.matters_statically and static_type.family.allows(value) else type_of(value)
    return owner.cell(value) if owner.is_ordered or owner.item else outcome_text(value)


def _unwrapped(rows: Value) -> Value:
    """`[ann, bob]` for `[[ann], [bob]]`."""
    return tuple(item for (item,) in rows) if type(rows) is tuple else rows


class _Job:
    def __init__(self, judge: Judge, as_json: bool) -> None:
        self.judge = judge
        self.as_json = as_json

    def __call__(self, block: Block) -> tuple[str, BatchSummary]:
        with collector_paused():
            columns = block.columns(self.judge.reader.shape)
            judged = self.judge.judge(columns)
            errors = {index: error_text(error) for index, error in judged.errors.items()}
            text = self._json(columns, judged, errors) if self.as_json else self._csv(block, columns, judged, errors)
        first_error = errors[min(errors)] if errors else None
        return text, BatchSummary(len(columns.lines), len(judged.missing), len(errors), first_error)

    def _csv(self, block: Block, columns: Columns, judged: Judged, errors: dict[int, str]) -> str:
        def sparse(texts: dict[int, str]) -> list[str]:
            cells = [""] * len(columns.lines)
            for index, text in texts.items():
                cells[index] = _quoted(text)
            return cells

        missing = {index: "; ".join(questions) for index, questions in judged.missing.items()}
        goals = [self._cells(goal, column) for goal, column in zip(self.judge.goals, judged.goals, strict=True)]
        reasons = list(map(_quoted, judged.reasons))
        return csv_lines([*_input_columns(block, columns), *goals, sparse(missing), reasons, sparse(errors)])

    def _cells(self, goal: Goal, column: Sequence[Value]) -> list[str]:
        declaration = self.judge.reader.kb.program.declarations[goal.name]
        if (static_type := declaration.static_type).matters_statically:
            return list(map(_cell_writer(static_type), column))
        lists_one_field = declaration.kind == "relation" and len(declaration.fields) == 1 and not goal.args
        return list(map(outcome_cell, map(_unwrapped, column) if lists_one_field else column))

    def _json(self, columns: Columns, judged: Judged, errors: dict[int, str]) -> str:
        header, names = self.judge.reader.header, list(map(goal_text, self.judge.goals))
        goals = list(zip(names, judged.goals, strict=True))
        records = (
            {
                "case": {name: cell_text(cells[index]) for name, cells in zip(header, columns.cells, strict=True)},
                **(
                    {"goals": None, "unknown": []}
                    if index in errors
                    else goals_as_json({name: outcome_data(column[index]) for name, column in goals})
                ),
                "missing": judged.missing.get(index, []),
                "reason": judged.reasons[index] or None,
                "error": errors.get(index),
            }
            for index in range(len(columns.lines))
        )
        return "".join(f",\n{to_json(record)}" for record in records)
