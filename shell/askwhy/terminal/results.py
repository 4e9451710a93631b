"""Answers, facts and explanations as lines, for both the commands and the shell."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from askwhy.errors import LoadError
from askwhy.model.program import Fact, Program
from askwhy.model.syntax import Holds, Lookup, variable_types
from askwhy.model.translation import _, and_more
from askwhy.model.wording import counted
from askwhy.terminal.screen import Line, Piece, Style, styled, wrapped
from askwhy.values import ANY, UNKNOWN, Row, Type, from_result, literal, sort_key, statement, with_unit
from askwhy.values.entities import labelled

if TYPE_CHECKING:
    from askwhy import Question, Result
    from askwhy.knowledge.memory import WorkingMemory

_MOST_MISSING = 8
_MARKED = re.compile(
    r"(?P<lead>[ │├└─]*)(?P<mark>[✓✗?] |met: |not met: |because |open: )?(?P<text>.*?)"
    r"(?P<label>  \[[^][]*\])?(?P<pointer>  <-- \w+)?"
)
_MARK_STYLES: dict[str, Style] = {
    "✓": "true",
    "m": "true",
    "✗": "false",
    "n": "false",
    "b": "false",
    "?": "unknown",
    "o": "unknown",
}


class Query(NamedTuple):
    """What somebody typed, as a condition."""

    typed: str
    condition: str
    variable: str | None = None
    """If an expression was typed, such as a value's name, the variable that takes its value."""
    types: Mapping[str, Type] = {}
    """The static types of its variables."""


def as_query(session: WorkingMemory, text: str) -> Query:
    query = _as_condition(session, text)
    return query._replace(types=variable_types(session.kb.condition(query.condition)))


def _as_condition(session: WorkingMemory, text: str) -> Query:
    variable = "value"
    while f"?{variable}" in text:
        variable += "_"
    kb, as_value = session.kb, Query(text, f"({text}\n) = ?{variable}", variable)
    try:
        condition = kb.condition(text)
    except LoadError as error:
        if not text.isidentifier() or text in kb.program.declarations:
            with suppress(LoadError):
                kb.condition(as_value.condition)
                return as_value
        raise error from None
    is_value = isinstance(condition, Holds) and (
        not isinstance(condition.expression, Lookup)
        or str(kb.program.declarations[condition.expression.name].type) != "boolean"
    )
    # Without the brackets, an error shows the line as it was typed.
    return as_value._replace(condition=f"{text}\n= ?{variable}") if is_value else Query(text, text)


def written(value: Any, static_type: Type = ANY) -> str:
    """A value of the API as the rule language writes it. An amount is shown by its static type."""
    return "unknown" if value is UNKNOWN else with_unit(labelled(from_result(value)), static_type)


def answers_in_order(query: Query, result: Result) -> list[dict[str, Any]]:
    """Variables as they were written, and rows sorted."""
    order = {name: None for name in re.findall(r"\?(\w+)", query.condition) if name in result.variables}
    names = [*order, *(name for name in result.variables if name not in order)]
    rows = in_order([tuple([answer[name] for name in names]) for answer in result])
    return [dict(zip(names, row, strict=True)) for row in rows]


def in_order(rows: Iterable[Row]) -> list[Row]:
    rows = list(rows)
    try:
        return sorted(rows)
    except TypeError:
        return sorted(rows, key=lambda row: sort_key(from_result(row)))


def answer_lines(query: Query, result: Result) -> Iterator[Line]:
    def shown(answer: Mapping[str, Any], name: str) -> str:
        return written(answer[name], query.types.get(name, ANY))

    if query.variable and len(result.variables) == 1:
        values = [shown(answer, query.variable) for answer in result] or ["unknown" if result.missing else "no value"]
        for value in values:
            yield [f"{' '.join(query.typed.split())} = ", styled(value, "bold")]
    elif result.status != "true" or not result.variables:
        yield [styled(result.status, result.status)]
    else:
        for answer in answers_in_order(query, result):
            yield [", ".join([f"?{name} = {shown(answer, name)}" for name in answer])]
    if not result.complete:
        if result.status == "true":
            yield [styled("There may be more answers.", "unknown")]
        yield from missing_lines(result.missing)


def missing_lines(questions: Sequence[Question]) -> Iterator[Line]:
    if questions:
        yield [_("missing:")]
    width = max((len(str(question)) for question in questions[:_MOST_MISSING]), default=0)
    for question in questions[:_MOST_MISSING]:
        yield ["  ", styled(f"{question!s:{width}}", "name"), f"  {question.text}"]
    if len(questions) > _MOST_MISSING:
        yield ["  ", and_more(questions, _MOST_MISSING, "")]


def fact_text(program: Program, name: str, row: Row, *, bare_words: bool = True) -> str:
    """A row of the API as it would follow `fact`. With `bare_words` it is for people, and amounts have their units."""
    values = zip(from_result(row), program.declarations[name].static_types, strict=False)
    args = [
        with_unit(labelled(value), kind) if bare_words else literal(value, bare_words=False) for value, kind in values
    ]
    value = f" = {args.pop()}" if program.declarations[name].kind == "value" else ""
    return f"{name}({', '.join(args)}){value}" if args else f"{name}{value}"


def answer_text(program: Program, fact: Fact) -> str:
    """An answer as it would follow `fact`."""
    asked = statement(fact.name, fact.args)
    if fact.value is UNKNOWN:
        return f"{asked} is unknown"
    if program.declarations[fact.name].type is None:
        return asked if fact.value else f"not {asked}"
    return f"{asked} = {with_unit(fact.value, program.declarations[fact.name].static_type)}"


def change_lines(
    program: Program,
    came: Mapping[str, Sequence[Row]],
    went: Mapping[str, Sequence[Row]],
    most: int,
    origin: Callable[[str, Row], str] | None = None,
    rank: Callable[[str], int] | None = None,
) -> Iterator[Line]:
    """What went and what came, at most so many rows of each relation. `origin` remarks on each that came.

    The relations are in order of `rank`, and then of name.
    """
    for name in sorted(sorted({*came, *went}), key=rank):
        for sign, side in (styled("- ", "false"), went), (styled("+ ", "true"), came):
            rows = side.get(name, ())
            for row in rows[:most]:
                remark = origin(name, row) if origin and side is came else ""
                yield [sign, fact_text(program, name, row), styled(remark, "dim")]
            if len(rows) > most:
                yield [sign, styled(f"and {counted(len(rows) - most, 'more fact')} of {name}", "dim")]


def explanation_lines(text: str, *, margin: str = "", numbered: bool = True) -> Iterator[Line]:
    """A view of a goal tree, wrapped, with colour for its marks and its step numbers."""
    for line in text.split("\n"):
        parts = _MARKED.fullmatch(line)
        assert parts is not None
        lead, mark, sentence, label, pointer = parts.groups("")
        ending = (label if numbered else "") + pointer
        trunk = lead.replace("├─", "│ ").replace("└─", "  ")
        # The ending is held together by standing in for it with one long word.
        *rows, last = wrapped(f"{mark}{sentence}{'_' * len(ending)}", margin + lead, f"{margin}{trunk}    ")
        lines: list[list[Piece]] = [[row] for row in (*rows, last[: len(last) - len(ending)])]
        if mark:
            after = str(lines[0][0])[len(margin + lead + mark) :]
            lines[0] = [margin + lead, styled(mark, _MARK_STYLES[mark[0]]), after]
        lines[-1] += [styled(label if numbered else "", "dim"), styled(pointer, "bold")]
        yield from lines
