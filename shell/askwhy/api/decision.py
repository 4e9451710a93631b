"""The outcome of one case."""

from __future__ import annotations

from collections.abc import Iterator, KeysView, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from os import PathLike
from typing import TYPE_CHECKING, Any

from askwhy.compiler.decisions import computed_value
from askwhy.compiler.runtime import FAILED
from askwhy.errors import InputError
from askwhy.knowledge.results import Question, decision_as_json, missing_from, outcome
from askwhy.knowledge.statements import GoalKey, as_goal
from askwhy.values import UNKNOWN, as_json

if TYPE_CHECKING:
    from datetime import date

    from askwhy.analysis.suggestions.what_would_it_take import Suggestions
    from askwhy.analysis.timeline import Timeline
    from askwhy.analysis.what_if import WhatIf
    from askwhy.api.base import KnowledgeBase
    from askwhy.api.sessions import Session
    from askwhy.engine.evaluator import Evaluator
    from askwhy.explain.report import Report
    from askwhy.goals.tree import GoalTree
    from askwhy.knowledge.base import Given, Opener
    from askwhy.knowledge.memory import WorkingMemory
    from askwhy.model.program import Goal
    from askwhy.notice import Notice

_MOST_LOANS = 3


class Decision:
    """The outcome of one case. It never changes.

    `decision[key]` is a value, True or False, None for no value or null, or `UNKNOWN`. A key is any name, not only a
    goal; with arguments it is `("age", "ann")` or `"age(ann)"`. A key that the base does not have raises `InputError`.
    """

    __slots__ = ("_given", "_kb", "_loans", "_memory", "_open", "_open_unfired", "_others", "_settled")

    def __init__(
        self,
        kb: KnowledgeBase,
        settled: Sequence[Any],
        others: Sequence[Any],
        open_memory: Opener,
        open_unfired: Opener | None,
        given: Given | None = None,
    ) -> None:
        self._kb, self._settled, self._others = kb, settled, others
        self._open, self._open_unfired, self._given = open_memory, open_unfired, given
        self._memory: WorkingMemory | None = None
        self._loans = 0

    def _case(self) -> WorkingMemory:
        """Made on first use, since most decisions are only read."""
        self._memory = self._memory or self._open()
        return self._memory

    def _goal(self, key: GoalKey) -> Goal:
        goal = self._case().goal(key)
        self._case().check_given([goal.name])
        return goal

    def __getitem__(self, key: GoalKey) -> Any:
        if isinstance(key, str):
            if (place := self._kb._base.goal_places.get(key)) is not None:
                return outcome(self._settled[place])
            if self._others and (value := computed_value(self._others, key)) is not FAILED:
                return outcome(value)
        return outcome(self._case().settle([self._goal(key)])[0])

    def has_value(self, key: GoalKey) -> Any:
        """Return True, False or `UNKNOWN`. It tells null, which is a value, from no value: both read as None."""
        [settled] = self._case().settle([self._goal(key)])
        return UNKNOWN if outcome(settled) is UNKNOWN else settled is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def keys(self) -> KeysView[str]:
        """Return the goals' names, so that `dict(decision)` works."""
        return self._kb._base.goal_places.keys()

    @property
    def goals(self) -> dict[str, Any]:
        """The outcome of each of the base's goals, by name."""
        return self._kb._base.by_goal(self._settled)

    @property
    def missing(self) -> list[Question]:
        """The questions that could settle the goals that are unknown."""
        return missing_from(self._kb._base.program, self._settled)

    def explain(self, key: GoalKey | None = None) -> GoalTree:
        """Return how or why not, for a key or any statement, or else for all the goals. Raises `askwhy.Error`."""
        from askwhy.explain import explain_goal, explain_goals
        from askwhy.goals.tree import GoalTree

        if key is None and self._others and (goals := self._kb._base.program.goals):
            with self._evaluator() as evaluator:
                return GoalTree(explain_goals(evaluator, goals))
        if key is None:
            return self._case().explain_goals()
        if goal := self._plain_goal(key):
            with self._evaluator() as evaluator:
                return GoalTree(explain_goal(evaluator, goal))
        is_statement = isinstance(key, str) and not key.isidentifier() and key not in self
        return self._case().explain(str(key) if is_statement else self._goal(key))

    def reason(self, key: GoalKey) -> str:
        """Return one line on why a key has its outcome. Raises `InputError` for a key that the base does not have."""
        key = key[0] if type(key) is tuple and len(key) == 1 and str(key[0]).isidentifier() else key
        if isinstance(key, str) and self._others and self._given and key in self._others[-1]:
            base = self._kb._base
            answer_to = base.answer_reader(self._given[0])
            return base.reason_templates(key).reason(self._others, answer_to, self._evaluator)
        from askwhy.explain import reason

        goal = self._plain_goal(key) or self._goal(key)
        with self._evaluator() as evaluator:
            return reason(evaluator, goal)

    def _plain_goal(self, key: GoalKey) -> Goal | None:
        """One of the base's goals that has no arguments, and so needs no session to be read."""
        base = self._kb._base
        is_plain = self._others and isinstance(key, str) and key in base.goal_places and key.isidentifier()
        return as_goal(base, key) if is_plain else None

    def _evaluator(self) -> AbstractContextManager[Evaluator]:
        """The first few explanations borrow one. More share a session, so that the case is worked out only once."""
        self._loans += 1
        if self._loans <= _MOST_LOANS and self._others and self._given and not self._memory:
            return self._kb._base.lent_evaluator(self._given)
        return nullcontext(self._case().evaluator())

    def report(self) -> Report:
        """Return the answers used, the outcome and its reasons, to be filed. Raises `InputError` without goals."""
        return self._case().report()

    def notice(self, letter: str | PathLike[str] | None = None, *, seconds: float | None = None) -> Notice:
        """Return the decision as a letter to the person whom it affects. Raises `InputError` without goals.

        `letter` is the file of an author's own letter; a mistake in it raises `LoadError`. `seconds` limits the search
        for what would change the outcome, and 0 leaves that out.
        """
        from askwhy.notice import read_letter, write_notice

        own = None if letter is None else read_letter(letter, self._kb._base)
        return write_notice(self._case(), own, seconds=seconds)

    def to_dict(self) -> dict[str, Any]:
        """Return `goals`, `unknown` and `missing` as the server gives them, in types that `json.dumps` takes.

        A number that a float would round is text.
        """
        data: dict[str, Any] = as_json(decision_as_json(self.goals, self.missing))
        return data

    def record(self) -> dict[str, Any]:
        """Return all that the decision read, with its outcome, as JSON-ready data for `KnowledgeBase.replay`.

        No source or function is called again. Raises `InputError` if the decision is a session's or a replay.
        """
        from askwhy.consult.records.recording import record_of

        if self._given is None:
            hint = "Save a session with its own save or to_json. For a replay, keep the record that it came from."
            raise InputError("no-case", "only a decision from decide or decide_async has a record", None, hint)
        return record_of(self._kb._base, self._settled, self._given)

    def session(self) -> Session:
        """Return a new session with this case's answers and facts."""
        return self._kb._session(self._case().fork())

    def what_if(self, given: str | Mapping[str, Any] = "", *, remove: str = "") -> WhatIf:
        """Like `Session.what_if`, starting from this case."""
        return self._kb._session((self._open_unfired or self._case)()).what_if(given, remove=remove)

    def what_would_it_take(
        self, wanted: str | None = None, fixed: Any = (), *, limit: int = 5, seconds: float | None = None
    ) -> Suggestions:
        """Like `Session.what_would_it_take`, starting from this case."""
        return self._kb._session(self._case()).what_would_it_take(wanted, fixed, limit=limit, seconds=seconds)

    def timeline(self, first: date | str, last: date | str) -> Timeline:
        """Return the periods in a span over which the goals stay the same. Raises `InputError` without `as of`."""
        from askwhy.analysis.timeline import timeline

        return timeline(self._case(), first, last)

    def __repr__(self) -> str:
        return f"<Decision {', '.join(f'{name}={value!r}' for name, value in self.goals.items())}>"
