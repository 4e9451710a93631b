"""How, why and why not. Nothing is recorded while reasoning: a proof is rebuilt by probing the rules as written.

Subgoals are opened from a queue, never by recursion, and all at once, so a tree stays valid when its session changes.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from askwhy.errors import InputError
from askwhy.explain import wording
from askwhy.explain.asking import only_the_way, way_down
from askwhy.explain.finishing import finished
from askwhy.explain.opening import MOST_ASIDES, Opener
from askwhy.explain.roots import goal_root, query_root, rule_root
from askwhy.explain.work import Work, ignoring_routine
from askwhy.goals import text
from askwhy.goals.node import Node
from askwhy.model.collector import collector_paused
from askwhy.model.program import Goal, Reaction, Rule
from askwhy.model.syntax import Condition
from askwhy.model.translation import _
from askwhy.values import Row

if TYPE_CHECKING:
    from askwhy.engine.evaluator import Evaluator

__all__ = [
    "brief_tree",
    "explain",
    "explain_goal",
    "explain_goals",
    "explain_one_level",
    "explain_rule",
    "ignoring_routine",
    "reason",
    "why",
]

_GOALS_IN_A_REASON = 20


@collector_paused()
def explain(evaluator: Evaluator, condition: Condition) -> Node:
    """How a condition holds, why it does not, or what is missing."""
    opener = Opener(Work(evaluator))
    return _completed(opener, query_root(opener, condition))


@collector_paused()
def explain_goal(evaluator: Evaluator, goal: Goal) -> Node:
    opener = Opener(Work(evaluator))
    return _completed(opener, goal_root(opener, goal))


@collector_paused()
def explain_goals(evaluator: Evaluator, goals: Sequence[Goal], *, with_workings: bool = False) -> Node:
    """One tree, so that the goals share their subproofs. The root has a child for each.

    A tree `with_workings` has its calculations as data, and does not follow what the result does not rest on.
    """
    opener = Opener(Work(evaluator, with_workings=with_workings))
    roots = [goal_root(opener, goal) for goal in goals]
    is_open = any(root.status == "unknown" for root in roots)
    decision = Node("decision", "unknown" if is_open else "true", _("the decision"), roots)
    if missing := [question for root in roots for question in root.details.get("missing", ())]:
        decision.details["missing"] = list(dict.fromkeys(missing))
    return _completed(opener, decision)


def explain_one_level(evaluator: Evaluator, goal: Goal) -> Node:
    """The rules that settle a goal, with their conditions. The subgoals are left unopened."""
    opener = Opener(Work(evaluator, most=None))
    root = goal_root(opener, goal)
    if task := opener.work.unopened.get(root):
        opener.open(task)
    return root


@collector_paused()
def explain_rule(evaluator: Evaluator, rule: Rule | Reaction, waiting: bool | None = None) -> Node:
    """Why a rule applies or does not. `waiting` is whether a reaction has a match on the agenda, if that is known."""
    opener = Opener(Work(evaluator))
    return _completed(opener, rule_root(opener, rule, waiting))


def reason(evaluator: Evaluator, goal: Goal) -> str:
    """One line on a goal, for much less work than its tree."""
    return text.reason(brief_tree(evaluator, goal))


def brief_tree(evaluator: Evaluator, goal: Goal) -> Node:
    """As much of a goal's tree as its one-line reason is made from."""
    opener = Opener(Work(evaluator, brief=True))
    root = goal_root(opener, goal)
    if root.status != "unknown":
        opener.open_all(_GOALS_IN_A_REASON, asides=0)
    return finished(root)


def why(evaluator: Evaluator, goal: Goal, question: tuple[str, Row]) -> Node:
    """From a goal down to a question that it needs."""
    opener = Opener(Work(evaluator, most=None))
    path = way_down(opener, goal_root(opener, goal, open_rows=True), *question)
    if path is None:
        asked, settled = wording.written(*question), wording.written(goal.name, goal.args)
        raise InputError("not-needed", f"an answer to {asked} is not needed to settle {settled}")
    return only_the_way(path)


def _completed(opener: Opener, root: Node) -> Node:
    opener.open_all(asides=0 if opener.work.with_workings else MOST_ASIDES)
    opener.work.add_unreached_questions()
    return finished(root)
