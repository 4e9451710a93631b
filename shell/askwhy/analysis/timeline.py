"""Timelines: the periods over which a case's goals stay the same, and what changed between them.

A rule can test the date in any way, so the goals are worked out for every day.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

from askwhy.analysis.day_results import Failure, are_the_same, in_words, result_on
from askwhy.analysis.timeline_causes import Boundary, Cause
from askwhy.engine.evaluator import Evaluator
from askwhy.errors import Error, InputError, LimitError, printable
from askwhy.knowledge.results import Question, goals_as_json, missing_from, outcome
from askwhy.knowledge.statements import goal_text
from askwhy.language.dating import no_date
from askwhy.model.limits import MAX_TIMELINE_DAYS
from askwhy.model.program import Program

if TYPE_CHECKING:
    from askwhy.knowledge.memory import WorkingMemory

_DAYS_REMEMBERED = 366
"""The evaluator's results are dropped this often, so that memory does not grow with the span."""


@dataclass
class Period:
    """The days from `first` to `last`, both included, on which every goal has the same result."""

    first: date
    last: date
    goals: dict[str, Any]
    """As a `Decision` has them, without those in `errors`."""
    errors: dict[str, Error]
    """The goals that cannot be decided, such as those that need an amount that is not yet in force."""
    missing: list[Question]
    changes: list[Cause]
    """What sets its first day apart from the day before. It is empty for the first period."""
    _sentences: list[str]

    def __str__(self) -> str:
        lines = [*self._sentences, *(f"changed: {cause.text}" for cause in self.changes)]
        lines += [f"missing: {question.text}" for question in self.missing]
        days = f"{self.first} to {self.last}" if self.first < self.last else str(self.first)
        return "\n  ".join([days, *map(printable, lines)])

    def to_dict(self) -> dict[str, Any]:
        """Return the period as plain data. Goals that are unknown are left out of `goals` and named in `unknown`."""
        return {
            "first": self.first,
            "last": self.last,
            **goals_as_json(self.goals),
            "errors": {name: {"code": error.code, "message": error.message} for name, error in self.errors.items()},
            "missing": list(map(str, self.missing)),
            "changes": [cause._asdict() for cause in self.changes],
        }


@dataclass(frozen=True)
class Timeline:
    """The periods of a span of days, earliest first."""

    periods: Sequence[Period]

    def __iter__(self) -> Iterator[Period]:
        return iter(self.periods)

    def __str__(self) -> str:
        return "\n".join(map(str, self.periods))

    def to_dict(self) -> dict[str, Any]:
        """Return `periods` as plain data."""
        return {"periods": [period.to_dict() for period in self.periods]}


def timeline(session: WorkingMemory, first: date | str, last: date | str) -> Timeline:
    """The timeline of the base's goals. The session's reactions must have fired."""
    program, store = session.kb.program, session.store
    _check_base(session)
    evaluator = session.evaluator()
    periods: list[Period] = []
    previous: list[Any] = []
    days = _days(_as_date(first, "first"), _as_date(last, "last"))
    for number, day in enumerate(days, 1):
        if store.on_progress:
            store.on_progress(f"Deciding day {number:,} of {len(days):,}")
        if store.deadline is not None and time.monotonic() > store.deadline:
            raise LimitError("limit-time", f"out of time after {store.limits.seconds:g} s, at {day}")
        if number % _DAYS_REMEMBERED == 0:
            evaluator.reset()
        results = [result_on(evaluator, goal, day) for goal in program.goals]
        if not periods or not all(map(are_the_same, previous, results)):
            periods.append(_period(program, day, results, _causes(evaluator, day, previous, results)))
        period, previous = periods[-1], results
        period.last = day
        period.missing += [each for each in missing_from(program, results) if each not in period.missing]
    return Timeline(periods)


def _check_base(session: WorkingMemory) -> None:
    program, dependencies = session.kb.program, session.kb.analysis.dependencies
    if program.as_of is None:
        error = no_date("a timeline", None)
        raise InputError(error.code, error.message, None, error.hint)
    if not program.goals:
        raise InputError("no-goal", "a timeline follows the goals, and the base has none", None, "Add: goal NAME")
    session.check_given()
    dated = {program.as_of, *program.dated_forms}
    for name in dependencies.beneath([goal.name for goal in program.goals], through_reactions=True):
        if dated & (dependencies.influences[name].keys() - dependencies.reads[name].keys()):
            message = f"a timeline cannot follow {name}: a reaction changes it, and that depends on the date"
            raise InputError("rests-on-reaction", message, None, f"Conclude {name} with `if … then …` instead.")


def _as_date(given: date | str, which: str) -> date:
    try:
        return given if type(given) is date else date.fromisoformat(str(given))
    except ValueError:
        raise InputError("bad-value", f"the {which} day must be a date such as 2027-01-31, not {given}") from None


def _days(first: date, last: date) -> list[date]:
    count = (last - first).days + 1
    if count < 1:
        raise InputError("bad-value", f"the last day, {last}, is before the first, {first}")
    if count > MAX_TIMELINE_DAYS:
        message = f"a timeline has at most {MAX_TIMELINE_DAYS:,} days, and this one would have {count:,}"
        raise LimitError("limit-size", message, None, "Ask for a shorter span.")
    return [first + timedelta(offset) for offset in range(count)]


def _causes(evaluator: Evaluator, day: date, previous: Sequence[Any], results: Sequence[Any]) -> list[Cause]:
    if not previous:
        return []
    boundary, sides = Boundary(evaluator, day), zip(evaluator.program.goals, previous, results, strict=True)
    changed = [goal for goal, old, new in sides if not are_the_same(old, new)]
    return list(dict.fromkeys(cause for goal in changed for cause in boundary.causes(goal)))


def _period(program: Program, day: date, results: Sequence[Any], changes: list[Cause]) -> Period:
    pairs = list(zip(program.goals, results, strict=True))
    goals = {goal_text(goal): outcome(result) for goal, result in pairs if type(result) is not Failure}
    errors = {goal_text(goal): result.error for goal, result in pairs if type(result) is Failure}
    sentences = [in_words(program.declarations[goal.name], goal, result) for goal, result in pairs]
    return Period(day, day, goals, errors, [], changes, sentences)
