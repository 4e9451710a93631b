"""From an integrand to a checked answer, within a time limit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from sympy import Expr

from askwhy.plugin import Context, OutOfBudget
from askwhy.solvers.integration.algebra import X, features, normal
from askwhy.solvers.integration.check import differentiates_to, is_steady
from askwhy.solvers.integration.definite import Evaluation, evaluate
from askwhy.solvers.integration.finishing import finished
from askwhy.solvers.integration.notation import familiar
from askwhy.solvers.integration.numeric import real_domain
from askwhy.solvers.integration.problem import Problem, read_problem
from askwhy.solvers.integration.search import Goal, Search, Step
from askwhy.solvers.integration.transformation import Transformation
from askwhy.solvers.integration.watchdog import TimeIsUp, until

Outcome = Literal["found", "not found", "out of time", "diverges", "not real", "undecided"]


@dataclass
class Attempt:
    """All that is known so far. It stays readable when the time limit cuts in."""

    problem: Problem | None = None
    search: Search | None = None
    answer: Expr | None = None
    outcome: Outcome = "out of time"
    """Of the search for an antiderivative."""
    evaluation: Evaluation | None = None

    @property
    def integrand(self) -> Expr | None:
        return self.problem.integrand if self.problem else None


def solve(text: str, variable: str | None, transformations: Sequence[Transformation], context: Context) -> Attempt:
    attempt = Attempt()
    try:
        with np.errstate(all="ignore"):
            until(context.deadline, lambda: _solve(attempt, text, variable, transformations, context))
    except (TimeIsUp, OutOfBudget):
        pass
    return attempt


def _solve(
    attempt: Attempt, text: str, variable: str | None, transformations: Sequence[Transformation], context: Context
) -> None:
    attempt.problem = problem = read_problem(text, variable)
    _find_antiderivative(attempt, problem.integrand, transformations, context)
    if problem.limits:
        antiderivative = None if attempt.answer is None else familiar(attempt.answer)
        attempt.evaluation = evaluate(
            problem.integrand, antiderivative, *problem.limits, real_roots=problem.allows_real_roots
        )


def _find_antiderivative(
    attempt: Attempt, integrand: Expr, transformations: Sequence[Transformation], context: Context
) -> None:
    domain = real_domain(integrand)
    refuted: set[tuple[object, ...]] = set()
    while True:
        attempt.search = search = Search(Goal(normal(integrand), domain), transformations, refuted)
        search.run(context.check)
        raw, step = search.root.answer, search.root.solved_by
        if raw is None or step is None:
            attempt.outcome = "not found"
            return
        for answer in (finished(raw, domain), raw):
            if differentiates_to(answer, integrand, domain) and is_steady(answer, domain):
                attempt.answer, attempt.outcome = answer, "found"
                return
        refuted.add(_at_fault(step).key)


def _at_fault(step: Step) -> Step:
    """The lowest step of a wrong solution whose own result is wrong."""
    for goal in step.subgoals.values():
        lower = goal.solved_by or (goal.same_as and goal.same_as.solved_by)
        is_closed = goal.answer is not None and all(
            each == X or not isinstance(each, Expr) for each in features(goal.answer)
        )
        if lower and is_closed and not differentiates_to(goal.answer, goal.integrand, goal.domain):
            return _at_fault(lower)
    return step
