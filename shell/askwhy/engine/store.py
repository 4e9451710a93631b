"""A session's stated facts and answers, with each fact's time stamp and provenance: the firing that added it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

from askwhy.compiler.catalogue import START
from askwhy.compiler.compiled_program import CompiledProgram
from askwhy.compiler.patterns import Match as Match
from askwhy.contract import Modules, Outcome
from askwhy.engine.table import Ledger, Table
from askwhy.errors import InputError
from askwhy.goals.node import Node as GoalNode
from askwhy.language.amounts import repeated_row
from askwhy.language.analysis import Analysis
from askwhy.language.clauses import is_written
from askwhy.model.limits import Limits
from askwhy.model.program import Reaction
from askwhy.model.syntax import Node
from askwhy.model.unknown import Unknown
from askwhy.values import Row, Value, literal, statement

if TYPE_CHECKING:
    from askwhy.engine.sources import Source

Answers: TypeAlias = dict[tuple[str, Row], Value]


class TaskExplainer(Protocol):
    """Builds the goal trees of tasks. A failure's tree must be built at once, before the facts change."""

    def success_tree(self, reasoner: Any, plan: Any, *, told: bool) -> GoalNode: ...

    def failure_tree(self, reasoner: Any, top: Any) -> GoalNode: ...


class BaseFacts(NamedTuple):
    """The compiled program with the base's own facts and answers. All sessions share it, and none changes it."""

    compiled: CompiledProgram
    tables: Mapping[str, Table]
    answers: Answers
    latest: int
    """The stamp of the last of its facts."""
    functions: Mapping[str, Callable[..., Any]]
    modules: Modules
    sources: Mapping[str, Source] = MappingProxyType({})
    task_explainer: Callable[[], TaskExplainer] | None = None
    """Supplied from above, because explanations depend on the engine."""


class Firing(NamedTuple):
    """A match of a reaction. Each premise is a relation's name, a row, and whether that very fact is still there."""

    reaction: Reaction
    bindings: dict[str, Value]
    premises: list[tuple[str, Row, bool]]
    readings: Mapping[Node, Value]
    """The values, answers and aggregates in its condition, as they stood."""
    match: Match
    outcomes: Sequence[tuple[Node, Outcome]] = ()
    """The module calls that it made and the tasks that it carried out, in order."""

    @property
    def rule(self) -> str:
        return self.reaction.name

    def __str__(self) -> str:
        return f"{self.rule}: {', '.join(statement(name, row) for name, row, _ in self.premises)}".removesuffix(": ")


class Store:
    """One session's facts and answers. It shares each of the base's tables until it first changes it."""

    def __init__(self, base_facts: BaseFacts, limits: Limits, start: int | None = None) -> None:
        self.base_facts = base_facts
        self.compiled = base_facts.compiled
        self.analysis = base_facts.compiled.analysis
        self.program = base_facts.compiled.program
        self.limits = limits
        self.deadline: float | None = None
        self.on_progress: Callable[[str], None] | None = None
        self.noting: list[tuple[Node, Outcome]] | None = None
        self.ledger = ledger = Ledger(start or base_facts.latest + 1)
        self.clock, self.journal, self.origins = ledger.clock, ledger.journal, ledger.origins
        self.tables: dict[str, Table] = {}
        """The tables that are this store's own."""
        self.on_own: list[Callable[[Table], None]] = []
        """Called with each new table. Most names are never stated, and so need neither a table nor hooks."""
        self.answers = base_facts.answers.copy()
        self.answered = 0
        """The time of the latest change to an answer."""
        self.computed: Sequence[Any] = ()
        """What a compiled decision has already computed for this case, for `computed_value` to read."""
        self.fetched: dict[tuple[str, Row], Value] = {}
        """What each source has given, by its arguments."""
        self.fetched_rows: set[tuple[str, Row]] = set()
        self.built: dict[Hashable, tuple[int, Any]] = {}
        """What modules have made of relations, each with the time of the latest change beneath it."""

    def copy(self) -> Store:
        twin = Store(self.base_facts, self.limits, next(self.clock))
        twin.tables = {name: table.copy(twin.ledger) for name, table in self.tables.items()}
        twin.answers, twin.answered = self.answers.copy(), self.answered
        twin.fetched, twin.fetched_rows = self.fetched.copy(), self.fetched_rows.copy()
        twin.origins.update(self.origins)
        twin.ledger.removals.extend(self.ledger.removals)
        return twin

    def table(self, name: str) -> Table:
        if name in self.tables:
            return self.tables[name]
        predicate = self.compiled.catalogue[name]
        name = predicate.serves if predicate.role == "stated" else name
        table = self.tables.get(name) or self.base_facts.tables.get(name)
        return table or self.own(name)

    def is_shared(self, name: str) -> bool:
        return name not in self.tables and name in self.base_facts.tables

    def own(self, name: str) -> Table:
        """The table, fit to be changed. Whatever was bound to a shared one must be bound again."""
        if name not in self.tables:
            shared = self.base_facts.tables.get(name)
            rows = {(): 0} if name == START else None
            self.tables[name] = (
                shared.copy(self.ledger)
                if shared
                else Table(name, self.compiled.catalogue[name].arity, rows, self.ledger)
            )
            for hook in self.on_own:
                hook(self.tables[name])
        return self.tables[name]

    def add_all(self, table: Table, rows: Collection[Row]) -> None:
        if table.on_add:
            for row in rows:
                table.add(row)
                self.journal.clear()
            return
        table.extend(rows, self.clock)
        table.changed = next(self.clock)

    def undo(self, length: int) -> set[Table]:
        """Take back the journal's changes beyond a length. The tables that it gives need repair before matching."""
        disordered = set()
        while len(self.journal) > length:
            table, row, then, stamp, origin = self.journal[-1]
            now = table.changed = next(self.clock)
            if stamp and row not in table.rows:
                table.insert(row, stamp)
                disordered.add(table)
                for hook in table.on_add:
                    hook(row, now)
            elif not stamp and row in table.rows:
                for hook in table.on_remove:
                    hook(row, now)
                table.delete(row)
            self.origins.pop(then, None)
            if self.ledger.removals and self.ledger.removals[-1][0] == then:
                self.ledger.removals.pop()
            if origin:
                self.origins[stamp] = origin
            self.journal.pop()
        return disordered

    def note_outcome(self, call: Node, outcome: Outcome) -> None:
        """Keep it with the step of a method that is being taken, or else with the match that is firing."""
        if self.noting is not None:
            self.noting.append((call, outcome))
            return
        for match in self.ledger.acting:
            getattr(match, "outcomes", []).append((call, outcome))

    def stated(self, name: str, row: Row) -> bool:
        return row in self.table(name).rows or (name, row) in self.fetched_rows

    def reactions_that_may_change(self, name: str, pattern: Row) -> Sequence[tuple[Reaction, Unknown]]:
        """The reactions that make these stated facts unknown, with what each waits for. Here all facts are known."""
        return ()

    def answer_to(self, name: str, args: Row) -> Value:
        return self.answers.get((name, args))

    def firing_that_added(self, name: str, row: Row) -> Firing | None:
        match = self.origins.get(self.table(name).rows.get(row, 0))
        return match and self.firing(match)

    def firing_that_removed(self, name: str, pattern: Row) -> Firing | None:
        """The firing, if a firing made the latest removal of such a fact. None in the pattern is free."""
        table = self.table(name).name if self.ledger.removals else None
        for _, removed_from, row, match in reversed(self.ledger.removals):
            if removed_from == table and all(arg in (None, held) for arg, held in zip(pattern, row, strict=False)):
                return self.firing(match) if match else None
        return None

    def firing(self, match: Match) -> Firing:
        number, stamps, rows, values = match[:4]
        pattern = self.compiled.patterns[number]
        bindings = {name: value for name, value in zip(pattern.carried, values, strict=True) if is_written(name)}
        premises = [
            (name, row, self.table(fact.name).rows.get(row) == stamp)
            for name, fact, row, stamp in zip(pattern.relations, pattern.facts, rows, stamps, strict=False)
        ]
        return Firing(
            pattern.reaction, bindings, premises, getattr(match, "readings", {}), match, getattr(match, "outcomes", ())
        )


def check_new_rows(analysis: Analysis, table: Table, rows: Collection[Row]) -> None:
    """Refuse rows that would lose something in this table: a second value, or an amount that a sum would miss."""
    name = table.name
    if analysis.program.declarations[name].kind == "value":
        _check_one_value(name, table, rows)
    elif name in analysis.amounts.summed_relations and (
        len(set(rows)) < len(rows) or (table.rows and any(map(table.rows.__contains__, rows)))
    ):
        numbers: dict[Row, int] = {}
        for number, row in enumerate(rows, 1):
            if row in table.rows:
                raise repeated_row(name, row, "now and earlier")
            if (first := numbers.setdefault(row, number)) != number:
                raise repeated_row(name, row, f"as rows {first} and {number}")


def _check_one_value(name: str, table: Table, rows: Iterable[Row]) -> None:
    """Refuse rows that would give a value two values for the same arguments."""
    columns = tuple(range(table.arity - 1))
    given: dict[Row, Row] = {}
    for row in rows:
        for other in (given.setdefault(row[:-1], row), *table.lookup(columns, row[:-1])):
            if other != row:
                message = (
                    f"{statement(name, row[:-1])} is already {literal(other[-1])}, so it cannot be {literal(row[-1])}"
                )
                raise InputError("conflict", message, None, "Remove the old value first.")
