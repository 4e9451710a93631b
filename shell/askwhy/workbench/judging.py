"""Settles the goals for a block of cases, by the cheapest route that the base allows."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cached_property, lru_cache
from itertools import compress
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from askwhy.compiler.dry_run import MustFire
from askwhy.compiler.runtime import scaled_up
from askwhy.compiler.scaled import answer_divisor
from askwhy.engine.deciding import reasoner_for
from askwhy.errors import Error, InputError
from askwhy.explain import reason
from askwhy.knowledge.statements import goal_text
from askwhy.model.program import Goal
from askwhy.model.unknown import Unknown, open_questions
from askwhy.tables.sheet import Columns
from askwhy.values import FALSE, TRUE, UNKNOWN, Boolean, Value, literal, statement, to_python
from askwhy.workbench.cases import Case, CaseReader, Cases
from askwhy.workbench.cents import CentsColumn
from askwhy.workbench.reasons import Reasons, joined

if TYPE_CHECKING:
    from askwhy.engine.evaluator import Evaluator
    from askwhy.knowledge.base import LoadedBase
    from askwhy.knowledge.memory import WorkingMemory
    from askwhy.workbench.coverage import Coverage

Detail = Literal["none", "rules", "amounts"]
"""How much a reason says. With amounts, each case is explained on its own, which is slower."""

NOTES = ("missing", "reason", "error")
"""The columns that follow the goals in results."""

_TRUTHS: dict[Value, bool] = {TRUE: True, FALSE: False}


class Judged(NamedTuple):
    """Columns, with an entry for each case. A case that is in `errors` has None for each goal."""

    cases: Cases
    goals: list[Sequence[Value]]
    """Values, verdicts, None for no value, and `UNKNOWN`."""
    missing: dict[int, list[str]]
    reasons: list[str]
    errors: dict[int, Error]


def goals_of(kb: LoadedBase, names: Sequence[str]) -> list[Goal]:
    """The base's goals, or else these: any of its goals, or a name that needs no arguments."""
    if not names and not kb.program.goals:
        raise InputError("no-goal", "the base has no goal", None, "Add a `goal` statement, or use --goal NAME.")
    own = {goal_text(goal): goal for goal in kb.program.goals}
    for name in names:
        if name not in own:
            declaration = kb.inputs.declared(name, "relation", "value", "question")
            if declaration.fields and not kb.analysis.is_listable(name):
                raise InputError("needs-arguments", f"{name} runs on demand only, so it cannot be a column")
    return [own.get(name, Goal(name)) for name in dict.fromkeys(names)] or list(own.values())


def session_with(kb: LoadedBase, case: Case, coverage: Coverage | None = None) -> WorkingMemory:
    session = kb.session_for(*case)
    session.fire_reactions(coverage.watcher(session) if coverage else None)
    return session


def outcome_text(value: Value) -> str:
    """An outcome as a cell of the results."""
    if value is UNKNOWN:
        return "unknown"
    if isinstance(value, bool | Boolean):
        return "yes" if value else "no"
    return "" if value is None else value if isinstance(value, str) else literal(value)


def outcome_data(value: Value) -> Any:
    return value if value is UNKNOWN else to_python(value)


def error_text(error: Error) -> str:
    """On one line, for a cell."""
    place = f"{error.span}: " if error.span and not isinstance(error, InputError) else ""
    return f"{place}{error.message}" + (f". {error.hint}" if error.hint else "")


class Judge:
    """It can be pickled, and compiles its code again where it arrives."""

    def __init__(self, reader: CaseReader, goals: Sequence[Goal], detail: Detail) -> None:
        self.reader = reader
        self.goals = tuple(goals)
        self.detail = detail

    def __reduce__(self) -> tuple[Any, ...]:
        return Judge, (self.reader, self.goals, self.detail)

    @cached_property
    def _route(self) -> _Route:
        return _Route(self.reader, self.goals, self.detail)

    def judge(self, columns: Columns) -> Judged:
        cases, route = self.reader.read(columns), self._route
        errors = dict(cases.errors)
        results = route.all_at_once(cases)
        spelled: dict[int, str] = {}
        pending = {index for index, result in enumerate(results) if result is None} if None in results else set()
        for index in pending.union(errors):
            try:
                if index not in errors:
                    results[index], sentence = route.one(
                        self.reader.base_for(cases, index), self.reader.case(cases, index)
                    )
                    if sentence is not None:
                        spelled[index] = sentence
                    continue
            except Error as error:
                errors[index] = error
            results[index], spelled[index] = route.nothing, ""
        if not results:
            return Judged(cases, [()] * len(self.goals), {}, [], errors)
        settled, traces = zip(*results, strict=True)
        goals: list[Sequence[Value]] = list(zip(*settled, strict=True))
        missing: dict[int, list[str]] = {}
        if any(Unknown in set(map(type, column)) for column in goals):
            for index, values in enumerate(settled):
                if unknowns := [value for value in values if type(value) is Unknown]:
                    missing[index] = [route.question_text(*question) for question in open_questions(unknowns)]
            goals = [[UNKNOWN if type(value) is Unknown else value for value in column] for column in goals]
        reasons = route.reasons(traces, goals, spelled) if self.detail != "none" else []
        return Judged(cases, goals, missing, reasons, errors)


class _Route:
    """A result is the goals as the engine has them, and the traces of its compiled decision."""

    def __init__(self, reader: CaseReader, goals: tuple[Goal, ...], detail: Detail) -> None:
        self.kb = kb = reader.kb
        self.goals = goals
        self.detail = detail
        self.decider = kb.decider(goals, reasons=True)
        plan = self.decider.plan
        self.sentences = Reasons(kb.program, goals, plan.explained)
        self.nothing = (None,) * len(goals), ((),) * len(plan.explained)
        self.question_text = lru_cache(10_000)(statement)
        traced = all(goal.name in plan.explained for goal in goals)
        self.is_traced = detail == "none" or (detail == "rules" and traced)
        """Whether the compiled decision's traces are enough for the reasons."""
        only_answers = not kb.program.entities and all(
            not each.declaration.fields and each.declaration.kind == "question" for each in reader.headings
        )
        self.by_column = (
            self.is_traced and reader.has_input_columns and only_answers and self.decider.needs_only_arguments
        )
        self.places = {heading.declaration.name: place for place, heading in enumerate(reader.headings)}

    def all_at_once(self, cases: Cases) -> list[Any]:
        """A result for each case, or None where it must be decided on its own."""
        if not self.by_column:
            return [None] * cases.size
        inputs, complete = [], [True] * cases.size
        blanks, _ = self.decider.inputs_from({})
        for name, blank in zip(self.decider.plan.inputs, blanks, strict=True):
            column = cases.values[self.places[name]] if name in self.places else [None] * cases.size
            may_have_gaps = not isinstance(column, CentsColumn) or column.has_gaps
            if isinstance(column, CentsColumn):
                column = column.cents
            elif self.kb.program.declarations[name].type is None:
                column = list(map(_TRUTHS.get, column))
            elif (divisor := answer_divisor(self.kb.program.declarations[name])) != 1:
                column = [
                    value * divisor if type(value) is int else value and scaled_up(value, divisor) for value in column
                ]
            if blank is not None and may_have_gaps and type(None) in set(map(type, column)):
                complete = [known and value is not None for known, value in zip(complete, column, strict=True)]
                column = [blank if value is None else value for value in column]
            inputs.append(column)
        return self._run_each(list(zip(*inputs, strict=True)) if inputs else [()] * cases.size, complete)

    def _run_each(self, cases: Sequence[Sequence[Any]], complete: Sequence[bool]) -> list[Any]:
        """The complete cases go together, so that a gap in one case does not slow the others."""
        if all(complete):
            return self.decider.run_each(cases, complete)
        together = list(compress(cases, complete))
        results = iter(self.decider.run_each(together, [True] * len(together)))
        return [
            next(results) if is_complete else self.decider.run_compiled(inputs, False, None, None)
            for inputs, is_complete in zip(cases, complete, strict=True)
        ]

    def one(self, kb: LoadedBase, case: Case) -> tuple[Any, str | None]:
        """The result, and the reason if the traces cannot give it."""
        if self.is_traced:
            decider = self.decider if kb is self.kb else kb.decider(self.goals, reasons=True)
            result, reasoner = decider.decide(*case)
            if reasoner is None or type(result) is MustFire:
                return result, None
        else:
            result, reasoner = kb.decider(self.goals).decide(*case)
            if reasoner is None and all(goal.name in result[1][-1] for goal in self.goals):
                return (result[0], self.nothing[1]), self._from_templates(kb, case, result[1])
            reasoner = reasoner or reasoner_for(kb.base_facts, *case, None)
        result, evaluator = (result[0], self.nothing[1]), reasoner.evaluator()
        if self.detail == "none":
            return result, None
        return result, joined(list(map(goal_text, self.goals)), [reason(evaluator, goal) for goal in self.goals])

    def _from_templates(self, kb: LoadedBase, case: Case, computed: Sequence[Any]) -> str:
        def open_case() -> AbstractContextManager[Evaluator]:
            return kb.decider(self.goals).lent(*case, None)

        names, answer_to = [goal.name for goal in self.goals], kb.answer_reader(case.answers)
        return joined(names, [kb.reason_templates(name).reason(computed, answer_to, open_case) for name in names])

    def reasons(self, traces: Sequence[Any], goals: list[Sequence[Value]], spelled: dict[int, str]) -> list[str]:
        if len(spelled) == len(traces):
            return [spelled[index] for index in range(len(traces))]
        declarations = self.kb.program.declarations
        marks = [
            column if declarations[goal.name].kind == "relation" else map(type, column)
            for goal, column in zip(self.goals, goals, strict=True)
        ]
        reasons = list(map(self.sentences.__getitem__, zip(traces, *marks, strict=True)))
        for index, sentence in spelled.items():
            reasons[index] = sentence
        return reasons
