"""Gathering a base's facts: those written in it, those that it loads, and those that a program adds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count, groupby
from operator import attrgetter
from typing import Any

from askwhy import registry
from askwhy.compiler.compiled_program import CompiledProgram
from askwhy.engine.keyed_table import KeyedTable, is_keyed
from askwhy.engine.store import Answers, BaseFacts, TaskExplainer, check_new_rows
from askwhy.engine.table import Table
from askwhy.errors import InputError
from askwhy.language.analysis import Analysis
from askwhy.language.unread import unread_fields
from askwhy.model.collector import collector_paused
from askwhy.model.program import Fact, Load, Program
from askwhy.values import Row, statement

Functions = Mapping[str, Callable[..., Any]]

Batch = tuple[str, Sequence[Row]]
"""Rows of one name. Those of a value or a question end with the value."""

Loaded = Mapping[tuple[str, str], Sequence[Row]]
"""The rows of data files as they were read, by name and path."""


def row_of(fact: Fact) -> Row:
    return fact.args if fact.value is None else (*fact.args, fact.value)


def loaded_rows(analysis: Analysis, earlier: Loaded) -> Loaded:
    """What each `load` gives. A file that is among the `earlier` ones is not read again."""
    program = analysis.program
    counted = analysis.dependencies.beneath(analysis.amounts.counted_relations) if program.loads else []
    loaded = dict(earlier)
    for load in program.loads:
        declaration, refuse = program.declarations[load.name], load.name in counted
        try:
            if (load.name, load.path) not in loaded:
                from askwhy.tables import rows_from_file

                loaded[load.name, load.path] = rows_from_file(
                    load.path,
                    declaration,
                    refuse_repeats=refuse,
                    declarations=program.declarations,
                    unread=unread_fields(program, load.name),
                )
            elif refuse and declaration.kind == "relation":
                _refuse_repeats(load, loaded[load.name, load.path])
        except InputError as error:
            error.span = error.span or load.span
            raise
    return loaded


def _refuse_repeats(load: Load, rows: Sequence[Row]) -> None:
    for row, times in Counter(rows).most_common(1):
        if times > 1:
            repeated = statement(load.name, row)[:200]
            message = f"{load.path} has {repeated} {times:,} times, and a sum, count or average would see one"
            raise InputError("repeated-row", message, None, f"Give {load.name} a field that tells them apart.")


def own_facts(program: Program, loaded: Loaded) -> Iterator[Batch]:
    """In the order written."""
    start = 0
    for load in (*program.loads, None):
        end = load.facts_before if load else len(program.facts)
        for name, facts in groupby(program.facts[start:end], attrgetter("name")):
            yield name, list(map(row_of, facts))
        start = end
        if load:
            yield load.name, loaded[load.name, load.path]


@collector_paused()
def grounded(
    analysis: Analysis,
    functions: Functions,
    batches: Iterator[Batch],
    on: BaseFacts | None = None,
) -> BaseFacts:
    """Tables that no batch adds to are shared with `on`."""
    tables, answers = (dict(on.tables), dict(on.answers)) if on else ({}, {})
    clock = count(on.latest + 1 if on else 1)
    copied: set[str] = set()
    for name, rows in batches:
        declaration = analysis.program.declarations[name]
        if declaration.kind == "question":
            _answer(answers, name, rows)
            continue
        if name not in tables and declaration.kind == "relation" and is_keyed(rows):
            tables[name] = KeyedTable(name, rows, first := next(clock))
            clock = count(first + len(rows))
            continue
        if name not in copied:
            arity = len(declaration.fields) + (declaration.kind == "value")
            tables[name] = tables[name].copy() if name in tables else Table(name, arity)
            copied.add(name)
        check_new_rows(analysis, tables[name], rows)
        tables[name].extend(rows, clock)
    return ground_of(analysis, functions, tables, answers, next(clock))


def ground_of(
    analysis: Analysis,
    functions: Functions,
    tables: Mapping[str, Table],
    answers: Answers,
    latest: int,
) -> BaseFacts:
    compiled = CompiledProgram(analysis, {name: len(table.listing()) for name, table in tables.items()})
    if analysis.program.reactions:
        compiled.production.compile_ahead()
    return BaseFacts(compiled, tables, answers, latest, functions, registry.available, task_explainer=_task_explainer)


def _task_explainer() -> TaskExplainer:
    from askwhy.explain import tasks

    return tasks


def _answer(answers: Answers, name: str, rows: Sequence[Row]) -> None:
    for row in rows:
        if answers.setdefault((name, row[:-1]), row[-1]) != row[-1]:
            raise InputError("conflict", f"{statement(name, row[:-1])} is given two different answers")
