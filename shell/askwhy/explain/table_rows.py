"""Picks, from a table that is held as data, the few rows that an explanation can show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from heapq import nsmallest
from itertools import filterfalse, groupby

from askwhy.explain.probing import Prober, best_of
from askwhy.explain.rulebook import Bindings, Candidate
from askwhy.model.table_rows import ROW, ColumnTest, column_tests, is_cell, place_of, row_as_rule, rows_taken
from askwhy.model.unknown import Unknown
from askwhy.values import Row, Value

_MOST_MATCHING = 12
_MOST_NEAR = 3
_MOST_KEPT = 1_000


def candidates(prober: Prober, name: str, pattern: Row, wanted: Value = None) -> Iterator[tuple[Candidate, Bindings]]:
    """`Rulebook.candidates`, with rows in place of templates. Rows that give the `wanted` value are preferred."""
    options = prober.book.candidates(name, pattern)
    return _with_rows(prober, options, pattern, wanted) if name in prober.book.tabled else options


def _with_rows(
    prober: Prober, every: Iterator[tuple[Candidate, Bindings]], pattern: Row, wanted: Value
) -> Iterator[tuple[Candidate, Bindings]]:
    for table, options in groupby(every, _table_and_priority):
        if table is None:
            yield from options
            continue
        picked = [(row, each) for each, given in options for row in _telling(prober, each, given, (*pattern, wanted))]
        for row, template in sorted(picked, key=lambda pair: pair[0]):
            candidate = _candidate(template, row)
            if (given := candidate.bindings_for(pattern)) is not None:
                yield candidate, given


def _table_and_priority(option: tuple[Candidate, Bindings]) -> object:
    rule = option[0].rule
    return (rule.table, rule.priority) if rule.rows else None


def _candidate(template: Candidate, row: Row) -> Candidate:
    """Kept, since its probes are compiled."""
    if row not in template.rows:
        if len(template.rows) > _MOST_KEPT:
            template.rows.clear()
        rule = row_as_rule(template.rule, row)
        template.rows[row] = Candidate(rule, rule.conclusions[template.rule.conclusions.index(template.conclusion)])
        template.rows[row].is_sample = True
    return template.rows[row]


def _telling(prober: Prober, template: Candidate, given: Bindings, goal: Row) -> list[Row]:
    """The first rows that hold or are undecided; failing those, some that miss in one column only."""
    table, conclusion = template.rule.rows, template.conclusion
    assert table
    headers, tests = column_tests(template.rule)
    values = [prober.read(header, given) for header in headers]
    for part, value in zip((*conclusion.args, conclusion.value), goal, strict=True):
        if is_cell(part):
            tests, values = (*tests, ColumnTest(equals=(place_of(part),))), [*values, value]
    body = prober.book.inner(tuple(filterfalse(rows_taken, template.rule.body)), frozenset([*given, ROW]))
    can_hold = not any(type(value) is Unknown for value in values)
    holding: list[Row] = []
    undecided: list[Row] = []
    for row in table.candidates(tests, values):
        verdict = best_of(verdict for _, verdict in prober.try_matches(body, given | {ROW: row}) or ())
        if verdict is not False:
            (holding if verdict is True else undecided).append(row)
        if len(holding if can_hold else undecided) == _MOST_MATCHING:
            break
    if holding or undecided:
        return holding + undecided[:_MOST_MATCHING]
    near: list[Row] = []
    for column in range(len(headers)):
        others = table.candidates(tests, [*values[:column], None, *values[column + 1 :]])
        near += _nearest(others, tests[column], values[column])
    only_goal = [None] * len(headers) + values[len(headers) :]
    return list(dict.fromkeys(near or table.candidates(tests, only_goal)[:_MOST_NEAR]))


def _nearest(rows: Sequence[Row], test: ColumnTest, value: Value) -> Sequence[Row]:
    """The rows whose range ends closest to a value, or the first rows if that has no meaning."""
    try:
        return nsmallest(_MOST_NEAR, rows, key=lambda row: min(abs(row[end] - value) for end in test.ends))
    except (TypeError, ValueError):
        return rows[:_MOST_NEAR]
