"""What queries and runs give back."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import chain, islice
from operator import attrgetter, itemgetter
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from askwhy.engine.changes import Log
from askwhy.errors import Error
from askwhy.goals.node import Node, Status
from askwhy.model.extras import from_extra
from askwhy.model.program import Program
from askwhy.model.unknown import Unknown, open_questions
from askwhy.model.wording import counted
from askwhy.values import (
    BOOLEAN,
    UNKNOWN,
    Boolean,
    Item,
    Row,
    Type,
    Value,
    displayed,
    from_result,
    in_order,
    plain,
    quoted,
    statement,
    to_hashable,
    to_python,
    type_of,
    with_texts,
)
from askwhy.values.entities import labelled
from askwhy.values.notation import for_reader

if TYPE_CHECKING:
    from askwhy.goals.tree import GoalTree

_AS_THEY_ARE = {int, str, date}

_MOST_ROWS_SHOWN = 100


class Question(NamedTuple):
    """`type` is boolean for a yes/no question. `str()` gives its name with its arguments."""

    name: str
    args: tuple[Any, ...]
    text: str
    type: Type
    help: str | None = None
    cost: Any = 1
    varies: bool = False
    """Whether the answer may be a history."""
    items: tuple[Item, ...] = ()
    """In a consultation, if the answer is of an entity: the items of it that have been named so far."""
    adds: bool = False
    """In a consultation: whether the answer brings new items, as against choosing among `items`."""

    def __str__(self) -> str:
        return statement(self.name, from_result(self.args))


def question(program: Program, name: str, args: Row) -> Question:
    declaration = program.declarations[name]
    style = for_reader()
    fields = {
        field.name: displayed(arg, field.type, style) or plain(arg, style)
        for field, arg in zip(declaration.fields, args, strict=True)
    }

    def filled(text: str) -> str:
        return with_texts(style.authored(text, name), fields)

    text = filled(declaration.wording) if declaration.wording else f"{statement(name, labelled(args))}?"
    help_text = declaration.help and filled(declaration.help)
    return Question(
        name,
        to_hashable(args),
        text,
        declaration.type or BOOLEAN,
        help_text,
        to_python(declaration.cost),
        declaration.varies,
    )


def missing_from(program: Program, settled: Iterable[Any]) -> list[Question]:
    """The questions that could settle those of these results that are unknown."""
    unknowns = [each for each in settled if type(each) is Unknown]
    return [question(program, name, args) for name, args in open_questions(unknowns)]


def outcome(settled: Any) -> Any:
    """A goal's value or verdict as a program wants it."""
    return UNKNOWN if type(settled) is Unknown else to_python(settled)


def goals_as_json(goals: Mapping[str, Any]) -> dict[str, Any]:
    """`goals` has those that are known, and `unknown` names the rest: any stand-in would be true in most languages."""
    known = {name: value for name, value in goals.items() if value is not UNKNOWN}
    return {"goals": known, "unknown": [name for name in goals if name not in known]}


def decision_as_json(goals: Mapping[str, Any], missing: Iterable[Question]) -> dict[str, Any]:
    """The shape of a decision, for the server's reply and for `Decision.to_dict`."""
    return {**goals_as_json(goals), "missing": list(map(str, missing))}


def sides_as_json(**sides: Any) -> dict[str, Any]:
    """The outcomes of one goal before and after a change. One that is unknown is left out and named in `unknown`."""
    split = goals_as_json(sides)
    return {**split["goals"], "unknown": split["unknown"]}


def python_rows(rows: Collection[Row], convert: Callable[[Value], Any] = to_hashable) -> list[tuple[Any, ...]]:
    if set(map(type, chain.from_iterable(rows))) <= _AS_THEY_ARE:
        return list(rows)
    columns = [list(map(itemgetter(place), rows)) for place in range(len(next(iter(rows))))]
    return list(zip(*(_converted(column, convert) for column in columns), strict=True))


def _converted(column: list[Value], convert: Callable[[Value], Any]) -> Iterable[Any]:
    kinds = set(map(type, column))
    return column if kinds <= _AS_THEY_ARE else map(attrgetter("truth") if kinds == {Boolean} else convert, column)


class Result:
    """A query's true answers, each a dict from its variables' names. `complete` is false if answers could add more."""

    def __init__(
        self, program: Program, names: Sequence[str], rows: Collection[Row], doubts: Sequence[tuple[Row, Unknown]]
    ) -> None:
        self.variables = tuple(names)
        self._program = program
        self._rows = rows
        self._doubts = [doubt for row, doubt in doubts if Unknown in map(type, row) or row not in rows]
        self.complete = not self._doubts
        self.status: Status = "true" if rows else "false" if self.complete else "unknown"

    @cached_property
    def missing(self) -> list[Question]:
        """The questions whose answers could add rows."""
        return missing_from(self._program, self._doubts)

    def __len__(self) -> int:
        return len(self._rows)

    def __bool__(self) -> bool:
        return bool(UNKNOWN) if self.status == "unknown" else self.status == "true"

    def __iter__(self) -> Iterator[dict[str, Any]]:
        names, rows = self.variables, python_rows(self._rows, to_python)
        if len(names) == 1:
            return ({name: value} for name in names for (value,) in rows)
        return (dict(zip(names, row, strict=True)) for row in rows)

    def _repr_html_(self) -> str:
        """A table, which is how a notebook shows a result."""
        from html import escape

        def row(tag: str, cells: Iterable[str]) -> str:
            return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

        rows = [row("td", map(plain, each)) for each in islice(self._rows, _MOST_ROWS_SHOWN)]
        table = f"<table>{row('th', self.variables)}{''.join(rows)}</table>" if self.variables and rows else ""
        notes = [counted(len(self), "answer") if table else self.status]
        notes += [f"the first {len(rows)} are shown"] * (len(rows) < len(self))
        notes += [f"still to ask: {' '.join(each.text for each in self.missing[:5])}"] * (not self.complete)
        return f"{table}<p>{escape('; '.join(notes))}</p>"

    def to_frame(self) -> Any:
        """The true answers as a pandas data frame. Its `attrs` have `status` and `complete`."""
        frame = from_extra("pandas", "pandas", "a data frame").DataFrame(list(self), columns=self.variables)
        frame.attrs.update(status=self.status, complete=self.complete)
        return frame

    def __repr__(self) -> str:
        return f"<Result {self.status}, answers: {len(self)}{'' if self.complete else ', incomplete'}>"


class Run:
    """What a run did. `came` and `went` have the conclusions that changed since the run before it, by name."""

    stopped = False
    """Whether a rule said `stop`."""
    missing: Sequence[Question] = ()
    """The questions for which it held firings back."""
    succeeded = True
    """False if a task could not be carried out."""
    bindings: Mapping[str, Any] = MappingProxyType({})
    """What the tasks bound."""

    def __init__(
        self,
        firings: int,
        printed: list[str],
        changes: Log | tuple[Any, Any],
        names: Mapping[str, str],
        tasks: Callable[[], Node] | None,
    ) -> None:
        self._grow = tasks
        self.firings = firings
        self.printed = printed
        self._changes = changes
        self._names = names

    def _rows(self, came: bool) -> dict[str, list[tuple[Any, ...]]]:
        if isinstance(self._changes, tuple):
            by_name = self._changes[not came]
        else:
            by_name = {}
            for (name, row), direction in self._changes.items():
                if direction is came:
                    by_name.setdefault(name, []).append(row)
        return {
            self._names[name]: python_rows(in_order(rows))
            for name, rows in sorted(by_name.items())
            if rows and name in self._names
        }

    @cached_property
    def came(self) -> Mapping[str, list[tuple[Any, ...]]]:
        """The rows that have been concluded since the run before, by name."""
        return self._rows(True)

    @cached_property
    def went(self) -> Mapping[str, list[tuple[Any, ...]]]:
        """The rows that no longer follow, by name."""
        return self._rows(False)

    def explain(self) -> GoalTree:
        """How the tasks were carried out, or why they could not be."""
        return self._tree

    def why(self, task: str) -> str:
        """What a part of the task, such as "move b", was for."""
        from askwhy.goals.task_questions import why_done

        return why_done(self._tree, task)

    def how(self, task: str) -> str:
        """The method that carried out a part of the task, such as "clear a"."""
        from askwhy.goals.task_questions import how_done

        return how_done(self._tree, task)

    @cached_property
    def _tree(self) -> GoalTree:
        from askwhy.goals.tree import GoalTree

        if self._grow is None:
            raise Error("nothing-to-explain", "this run carried out no task", None, "Explain a fact with explain().")
        return GoalTree(self._grow())

    def __repr__(self) -> str:
        return f"<Run of {self.firings} firing{'s' * (self.firings != 1)}>"


def to_json(value: Any) -> str:
    """Results as JSON text. Decimals keep every digit, other fractions are text, and unknown is {"unknown": true}."""
    if type(value) is str:
        return quoted(value)
    match value:
        case dict():
            return f"{{{', '.join([f'{quoted(str(key))}: {to_json(item)}' for key, item in value.items()])}}}"
        case None:
            return "null"
        case bool():
            return "true" if value else "false"
        case int() | float():
            return repr(value)
        case Decimal():
            return f"{value:f}"
        case str() | Question():
            return quoted(str(value))
        case list() | tuple():
            return f"[{', '.join(map(to_json, value))}]"
        case Mapping():
            return to_json(dict(value))
    return to_json(type_of(value).to_json(value))
