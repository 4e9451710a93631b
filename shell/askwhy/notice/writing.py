"""Builds a notice from the goal tree of a decision."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from math import inf
from typing import TYPE_CHECKING

from askwhy.errors import InputError
from askwhy.explain import explain_goals
from askwhy.explain.rulebook import rulebook_of
from askwhy.goals.node import Node
from askwhy.goals.steps import relied_on
from askwhy.knowledge.results import missing_from
from askwhy.model.program import Goal
from askwhy.model.translation import N_, _, ngettext
from askwhy.notice.amounts import Figures
from askwhy.notice.changes import Changes, ways_to_change
from askwhy.notice.content import Assumption, Needed, Outcome, Reason
from askwhy.notice.figures import Figure
from askwhy.notice.letters import Letter
from askwhy.notice.reasons import Reasons
from askwhy.notice.result import Notice
from askwhy.notice.words import Vocabulary, sentence, spaced
from askwhy.notice.worksheets import worksheets
from askwhy.values import from_result, is_number, statement, to_hashable

if TYPE_CHECKING:
    from askwhy.access.policy import AccessPolicy
    from askwhy.knowledge.memory import WorkingMemory

SECONDS = 2.0
"""How long the search for what would change an outcome may take."""
_MOST_ROWS = 20
_ROOM = 155
"""Lines for the reasons and the worksheets together, so that a notice stays within about four pages."""


def write_notice(
    session: WorkingMemory,
    letter: Letter | None = None,
    *,
    seconds: float | None = None,
    policy: AccessPolicy | None = None,
    fixed: Collection[str] = (),
) -> Notice:
    """With a `policy`, it has only what that lets an outside caller see. `fixed` are inputs that the host gave."""
    program = session.kb.program
    if not program.goals:
        raise InputError("no-goals", "a notice is about a base's goals, and this has none", None, "Add `goal NAME`.")
    session.check_given()
    missing = missing_from(program, session.settle())
    root = explain_goals(session.evaluator(), program.goals, with_workings=True)
    if policy:
        missing = policy.missing(missing, fixed)
        policy.redacted(root)
    words = Vocabulary(program.declarations)
    figures = Figures(words, rulebook_of(session.kb.analysis).cycles)
    reasons = Reasons(words, figures)
    goals = _refusal_first(list(zip(program.goals, root.children, strict=True)), words)
    rows = list(dict.fromkeys(row for _goal, node in goals for row in _rows(node)[:_MOST_ROWS]))
    settled = [row for at, row in enumerate(rows) if row.status != "unknown" and not (at and _is_empty(row, words))]
    grounds = reasons.of(settled, rows[0] if rows else None)
    steps = relied_on(root)
    keys = [figures.named(step) for step in steps if _is_amount(step) and _is_key(step, words)]
    amounts = [figures.named(row) for row in rows if _is_amount(row)]
    sheets = worksheets(amounts, [*_worked(reasons.tested), *keys], _ROOM - sum(map(_length, grounds)))
    if seconds is None:
        # Under a limit on the whole call, as in a server, the notice must not be lost to the search.
        seconds = min(SECONDS, (session.store.limits.seconds or inf) / 3)
    may_try = (policy is None or policy.can_suggest) and (letter is None or "changes" in letter.parts)
    kept = [name for name in fixed if name in program.declarations and program.declarations[name].kind == "question"]
    kept += [statement(*key) for key in session.kb.base_facts.answers]
    changes = ways_to_change(session, goals[0][1], words, kept, seconds) if may_try else Changes()
    return Notice(
        outcome=[outcome for goal, node in goals for outcome in _outcomes(goal, node, words, reasons)],
        reasons=grounds,
        worksheets=sheets.sheets,
        complete=sheets.complete,
        facts=reasons.behind([*sheets.figures, *reasons.tested]),
        assumptions=list(_assumptions(steps, words)),
        needed=[Needed(words.question(each.name, from_result(each.args)), each.name, each.args) for each in missing],
        changes=list(changes.ways),
        otherwise=changes.lead,
        letter=letter.filled(session) if letter else None,
    )


def _refusal_first(goals: list[tuple[Goal, Node]], words: Vocabulary) -> list[tuple[Goal, Node]]:
    """The goals in the author's order, but that the first one that is a yes or a no leads if it is a no."""
    first = next((each for each in goals if words.declarations[each[0].name].is_statement), None)
    is_refused = first and first[1].status == "false" and None not in first[1].details.get("args", [None])
    return sorted(goals, key=lambda each: each is not first) if is_refused else goals


def _length(reason: Reason) -> int:
    return 1 + sum(map(_length, reason.reasons))


def _rows(goal: Node) -> list[Node]:
    """The goal itself or, if it stands for several rows, a step for each."""
    if "name" in goal.details:
        return [goal]
    rows = [row for child in goal.children for row in (child.children if child.kind == "note" else [child])]
    return [row for row in rows if "name" in row.details and row.kind != "question"]


def _outcomes(goal: Goal, node: Node, words: Vocabulary, reasons: Reasons) -> Iterator[Outcome]:
    rows = _rows(node)
    for row in rows[:_MOST_ROWS]:
        yield Outcome(reasons.statement(row), row.status, goal.name)
    if rest := len(rows[_MOST_ROWS:]):
        yield Outcome(ngettext("There is {count} more.", "There are {count} more.", rest), "true", goal.name)
    if any(child.kind == "note" and child.status == "unknown" and not child.children for child in node.children):
        yield Outcome(_("More may apply once we have all the answers."), "unknown", goal.name)
    elif not rows:
        text = N_("{name}: not decided yet") if node.status == "unknown" else N_("{name}: none")
        yield Outcome(sentence(_(text, name=spaced(goal.name))), node.status, goal.name)


def _is_empty(row: Node, words: Vocabulary) -> bool:
    is_statement = words.declarations[row.details["name"]].is_statement and None not in row.details["args"]
    return row.status == "false" and not is_statement


def _is_amount(step: Node) -> bool:
    return step.kind in ("goal", "fact") and "name" in step.details and is_number(step.details.get("value"))


def _is_key(step: Node, words: Vocabulary) -> bool:
    declared = words.declarations[step.details["name"]]
    return (declared.undated or declared).key


def _worked(figures: Sequence[Figure]) -> Iterator[Figure]:
    """The named amounts among these figures and inside them."""
    for figure in figures:
        if figure.is_worked:
            yield figure
        yield from _worked(figure.parts)


def _assumptions(steps: Sequence[Node], words: Vocabulary) -> Iterator[Assumption]:
    for step in steps:
        if step.kind == "answer" and step.details.get("assumed"):
            name, args = step.details["name"], step.details["args"]
            yield Assumption(
                words.question(name, args), words.value(name, step.details["value"]), name, to_hashable(args)
            )
