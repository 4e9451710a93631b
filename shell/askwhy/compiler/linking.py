"""The interface between generated code and the engine.

A routine is compiled once and shared by all sessions, so it names the tables and functions that it needs as links:
calls of the methods below. Binding the routine makes those calls on one session's objects. The compiler asks for a
link with `Code.link(EvaluatorLinks.index, name, columns)`, and the engine implements the protocols, so mypy
checks both sides.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any, NamedTuple, Protocol, TypeAlias

from askwhy.compiler.runtime import Matches
from askwhy.model.program import Goal
from askwhy.model.syntax import Aggregate, Atom, Condition, ModuleCall
from askwhy.values import Row, Value

Columns: TypeAlias = tuple[int, ...]


class EvaluatorLinks(Protocol):
    """What conditions and expressions read."""

    def stamped(self, name: str) -> Mapping[Row, int]:
        """A table's rows, each with its time stamp."""

    def index(self, name: str, columns: Columns) -> Mapping[Any, Collection[Row]]:
        """A table's rows by their values in some columns."""

    def bucket(self, name: str, columns: Columns) -> Callable[..., Any]:
        """The `get` of an index."""

    def indexer(self, name: str) -> Callable[[Columns], Mapping[Any, Collection[Row]]]:
        """Builds an index when the code first needs it."""

    def lookup(self, name: str, columns: Columns) -> Callable[[Row], Collection[Row]]:
        """Gives the rows that have a key in some columns."""

    def grouper(self, name: str) -> Callable[[Callable[[Row], Value], Value], Collection[Row]]:
        """Gives the rows for which a function has a given result."""

    def extreme(self, name: str, pick: Callable[..., Value], column: int, columns: Columns) -> Callable[[Row], Value]:
        """Gives the `min` or `max` of one column, among the rows that have a key."""

    def finder(self, name: str) -> Callable[[Row], Matches]:
        """Gives the true and unknown rows that fit a pattern, in which None and unknowns match anything."""

    def memo(self, name: str, columns: Columns) -> Any:
        """The tabled results of a predicate, by the values of these columns. Subscripting it computes one."""

    def asker(self, name: str) -> Callable[..., Any]:
        """Gives a question's answer for some arguments, or else its default or an `Unknown`."""

    def direct(self, name: str, cached: bool) -> Any:
        """The function for a value that needs no tabling. A `cached` one is right only while no fact states it."""

    def merger(self, name: str, columns: Columns, column: int, place: str) -> Callable[[Collection[Row] | None], Any]:
        """Chooses from the data how a join merges its buckets. Each `place` in the code has its own."""

    def host(self, name: str) -> Callable[..., Value]:
        """A function that the host program supplies."""

    def module_call(self, call: ModuleCall) -> Callable[..., Value]:
        """A module's function, which takes the call's computed arguments."""

    def time_check(self) -> Callable[[], None] | None:
        """What each loop calls as it starts, if there is a time limit."""

    def goal_settler(self) -> Callable[[Goal], Any]:
        """Gives the result of a goal that a decision's code does not compute itself."""


class MaintenanceLinks(Protocol):
    """What forward chaining adds, to keep its conclusions current as facts change."""

    def marks(self, name: str, columns: Columns, suspect: bool) -> Mapping[Row, None]:
        """The keys of the conclusions to recompute. `suspect` ones are recursive and may have lost their support."""

    def gate(self, name: str, gate: tuple[Condition, ...]) -> Mapping[Row, None]:
        """Like `marks`, for conditions that share no variable with the rest of their rule."""

    def tally(self, aggregate: Aggregate, name: str, columns: Columns) -> Callable[..., Value]:
        """An aggregate over one table, maintained incrementally for each key."""

    def join_tally(self, aggregate: Aggregate, atoms: tuple[Atom, ...], group: tuple[str, ...]) -> Callable[..., Value]:
        """An aggregate over a join, maintained incrementally for each value of the `group` variables."""


class AgendaLinks(Protocol):
    """What the search for a reaction's matches uses."""

    def search_holder(self, level: int, table: str, removed: bool) -> Any:
        """Its `search`, once `bind` has set it, gives the first match at a priority level that a change has enabled."""

    def changing_table(self, name: str) -> Any:
        """The table that a change is being made to, for its `replacement`."""

    def join_cache(self, tables: tuple[str, ...], place: str) -> Callable[[Callable[[], Any]], Any]:
        """Gives what a generator over these tables yields, from a cache if it can. Each `place` has its own."""

    def stacker(self, level: int) -> Callable[[Any], None]:
        """Pushes a change on a priority level's stack."""

    def validator(self) -> Callable[[Any, int], Any]:
        """Gives a match back if it can still fire."""

    def fired_matches(self) -> Mapping[tuple[int, tuple[int, ...]], int]:
        """When each match last fired because it lost a blocker or gained a witness."""

    def witness_noter(self, name: str, columns: Columns) -> Callable[[Row, int], bool]:
        """Gives whether an added row is the first with its key, and if so notes it in `first_witnesses`."""

    def first_witnesses(self) -> Collection[tuple[int, Columns]]:
        """The time of each such addition, with the columns of the key."""


class ActionLinks(Protocol):
    """What the actions of reactions and methods use."""

    def stated(self, name: str) -> Any:
        """The table of a name's stated facts, with `add`, `remove` and `change`."""

    def remover(self, name: str) -> Callable[[Row], None]:
        """Removes a stated fact, and refuses one that is only deduced."""

    def sweeper(self, name: str) -> Callable[[Row], None]:
        """Removes all the facts that fit a pattern."""

    def change_refuser(self, name: str) -> Callable[[Row], None]:
        """Raises the error for a `change` of a fact that is not there."""

    def printer(self) -> Callable[[Row], None]:
        """Prints one line from its pieces."""

    def stopper(self) -> Callable[[], None]:
        """Ends the run after this firing."""

    def settler(self) -> Callable[[], None]:
        """Brings the deductions up to date with the actions so far."""

    def procedure(self, name: str) -> Callable[..., object]:
        """A function of the host that is called for its effect alone."""

    def performer(self, name: str) -> Callable[[Row], Row]:
        """Carries out a task, and gives its arguments with the open ones filled in."""


class InputLinks(Protocol):
    """What validates the host's data when the quick test in generated code does not accept it."""

    def row_checker(self, name: str) -> Callable[[Row], Row]:
        """Converts and checks one row."""

    def answer_converter(self, name: str) -> Callable[[Row, object], Value]:
        """Converts and checks the answer for some arguments, into a value."""

    def answer_checker(self, name: str) -> Callable[[object], Any]:
        """Converts and checks an answer, into the form that a decision's code takes."""


Linker: TypeAlias = EvaluatorLinks | InputLinks
Driver: TypeAlias = AgendaLinks | ActionLinks

_DRIVER_METHODS = frozenset(filter(callable, [*vars(AgendaLinks).values(), *vars(ActionLinks).values()]))


class Link(NamedTuple):
    """A method of one of the protocols, with its arguments."""

    method: Callable[..., object]
    args: tuple[Hashable, ...]

    def resolve(self, linker: Linker, driver: Driver | None) -> object:
        """Make the call, on whichever of the two implements the method's protocol."""
        return getattr(driver if self.method in _DRIVER_METHODS else linker, self.method.__name__)(*self.args)
