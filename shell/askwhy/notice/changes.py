"""What would change an outcome. Each way that is given was tried on the rules; finding none is never reported."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from askwhy.errors import Error
from askwhy.goals.node import Node
from askwhy.knowledge.statements import goal_text
from askwhy.model.program import Goal
from askwhy.model.translation import N_, _
from askwhy.notice.words import Vocabulary, capitalised, exactly, sentence
from askwhy.values import Fraction, from_result, is_number
from askwhy.values.currencies import minor_places

if TYPE_CHECKING:
    from askwhy.analysis.suggestions.what_would_it_take import Change, Suggestion
    from askwhy.knowledge.memory import WorkingMemory

_MOST_WAYS = 3
_CHANGES = {
    "at most": N_("if {subject} were {new} or less, instead of {old}"),
    "at least": N_("if {subject} were {new} or more, instead of {old}"),
    "on or before": N_("if {subject} were {new} or earlier, instead of {old}"),
    "at or before": N_("if {subject} were {new} or earlier, instead of {old}"),
    "on or after": N_("if {subject} were {new} or later, instead of {old}"),
    "at or after": N_("if {subject} were {new} or later, instead of {old}"),
}
_BEYOND = {
    -1: N_("if {subject} were more than {limit}, instead of {old}"),
    1: N_("if {subject} were less than {limit}, instead of {old}"),
}


class Changes(NamedTuple):
    """`lead` says what the `ways` lead to, so that nobody takes a way to lose an award for advice."""

    lead: str = ""
    ways: Sequence[str] = ()


def ways_to_change(
    session: WorkingMemory, goal: Node, words: Vocabulary, fixed: Collection[str], seconds: float
) -> Changes:
    """For a goal that is a yes or a no, or an amount of zero. Any other amount changes with almost every answer."""
    program, wanted = session.kb.program, _otherwise(goal, words)
    calls_host = session.kb.sources or any(each.kind == "function" for each in program.declarations.values())
    if wanted is None or seconds <= 0 or calls_host:
        return Changes()
    from askwhy.analysis.suggestions.what_would_it_take import what_would_it_take

    deadline = time.monotonic() + seconds
    try:
        found = what_would_it_take(session, wanted, fixed, limit=_MOST_WAYS, seconds=seconds)
    except Error:
        return Changes()
    if program.reactions and not found.complete:
        return Changes()  # The reactions may not have been run on the other answers.
    ways = [each for each in found if each.changes]
    if not (ways := [way for way in ways if not way.further] or ways):
        return Changes()
    lead = N_("The decision could be “{outcome}”:") if ways[0].further else N_("The decision would be “{outcome}”:")
    texts = [_to_the_cent(session, wanted, each, words, deadline) or _way(each, words) for each in ways]
    return Changes(_(lead, outcome=capitalised(_other_outcome(goal, words))), texts)


def _other_outcome(goal: Node, words: Vocabulary) -> str:
    name, args = goal.details["name"], goal.details["args"]
    if words.declarations[name].kind == "relation":
        return words.statement(name, args, goal.status != "true")
    if words.declarations[name].is_statement:
        return words.valued(name, args, goal.status != "true")
    return _("{one} is more than {other}", one=words.label(name, args), other=words.value(name, 0))


def _to_the_cent(
    session: WorkingMemory, wanted: str, way: Suggestion, words: Vocabulary, deadline: float
) -> str | None:
    """Says "more than $2,000" for "$2,001 or more", if every amount in between is tried and works too."""
    from askwhy.analysis.suggestions.trial import Trial

    (asked, old, new, low, high), *others = way.changes
    is_one_sided = asked.type.kind == "money" and type(new) is int and (low is None) != (high is None)
    if others or way.further or not is_one_sided or session.kb.program.reactions or not asked.type.currency:
        return None
    key, toward_old = (asked.name, from_result(asked.args)), -1 if high is None else 1
    if (units := 10 ** minor_places(asked.type.currency)) == 1 or abs(from_result(old) - new) < 1:
        return None
    trial, condition = Trial(session.store), session.kb.condition(wanted)
    for part in range(units - 1, 0, -1):
        amount = new + toward_old * Fraction(part, units)
        if time.monotonic() > deadline or trial.verdict(condition, {key: amount}) is not True:
            return None
    old_text, limit = (exactly(each, asked.type) for each in (from_result(old), new + toward_old))
    return sentence(_(_BEYOND[toward_old], subject=words.label(*key), limit=limit, old=old_text))


def _otherwise(goal: Node, words: Vocabulary) -> str | None:
    if goal.status == "unknown" or None in goal.details.get("args", [None]):
        return None
    name, value = goal.details["name"], goal.details.get("value")
    text = goal_text(Goal(name, goal.details["args"]))
    if words.declarations[name].is_statement:
        return f"not {text}" if goal.status == "true" else text
    return f"{text} > 0" if is_number(value) and value == 0 else None


def _way(suggestion: Suggestion, words: Vocabulary) -> str:
    changes = (_change(each, words) for each in suggestion.changes)
    text = sentence(reduce(lambda first, second: _("{first}, and {second}", first=first, second=second), changes))
    return f"{text} {_('We would then need more answers before we could decide.')}" if suggestion.further else text


def _change(change: Change, words: Vocabulary) -> str:
    asked = change.question
    subject = words.label(asked.name, from_result(asked.args))
    old, new, low, high = (
        exactly(each if type(each) is bool else from_result(each), asked.type) for each in change[1:]
    )
    if not asked.type.is_ordered and change.low is None and asked.type.kind == "text":
        return _("if {subject} were something other than {old}", subject=subject, old=old)
    if (change.low is None) != (change.high is None):
        limit = asked.type.order_words["<=" if change.low is None else ">="]
        return _(_CHANGES[limit], subject=subject, new=new, old=old)
    if change.low != change.high:
        return _(
            "if {subject} were from {low} to {high}, instead of {old}", subject=subject, low=low, high=high, old=old
        )
    return _("if {subject} were {new}, instead of {old}", subject=subject, new=new, old=old)
