"""Saying which variable keeps a condition from running, and why."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from askwhy.errors import Error, did_you_mean
from askwhy.language.clauses import is_written
from askwhy.language.scopes import Names, level_nodes, scope_of, variables
from askwhy.model.syntax import (
    Aggregate,
    Atom,
    Compare,
    Condition,
    Lookup,
    Node,
    Not,
    Or,
    Truth,
    Variable,
    Wildcard,
    conjuncts,
    walk,
)

if TYPE_CHECKING:
    from askwhy.language.analysis import Analysis


def unbound_error(analysis: Analysis, body: Sequence[Condition], given: Names, outer: Names) -> Error | None:
    """The error for the first condition of a body in normal form that can never run."""
    bound, stuck = analysis.binder.closure(body, given, outer)
    if not stuck:
        return None
    open_names = scope_of(body, outer | given) - bound
    for condition in stuck:
        for node in level_nodes(condition):
            if isinstance(node, Atom | Lookup) and (error := _argument_error(analysis, node, bound)):
                return error
    for condition in stuck:
        if error := _variable_error(condition, open_names, bound):
            return error
    for node in level_nodes(stuck[0]):
        if error := _inner_error(analysis, node, bound):
            return error
    return Error("misplaced-wildcard", "_ matches anything, so it has no value to compute with", stuck[0].span)


def _is_open(node: Node, bound: Names) -> bool:
    return isinstance(node, Variable) and node.name not in bound and is_written(node.name)


def _argument_error(analysis: Analysis, call: Atom | Lookup, bound: Names) -> Error | None:
    declaration = analysis.program.declarations[call.name]
    missing = [
        [call.args[column] for column in sorted(mode) if _is_open(call.args[column], bound) or _is_blank(call, column)]
        for mode in analysis.modes[call.name]
    ]
    if not all(missing):
        return None
    arg = min(missing, key=len)[0]
    shown = f"?{arg.name}" if isinstance(arg, Variable) else "_"
    written = declaration.undated or declaration
    if written.kind == "question":
        reason = f"the question {written.name} cannot list whom or what to ask about"
    elif written.default:
        reason = f"{written.name} has a default, so it cannot list its arguments"
    else:
        reason = f"{written.name} runs on demand only"
    hint = _similar(shown, bound) or "Give that argument, or add a condition that binds it."
    return Error("needs-arguments", f"nothing says what {shown} is: {reason}", arg.span or call.span, hint)


def _is_blank(call: Atom | Lookup, column: int) -> bool:
    return isinstance(call.args[column], Wildcard)


def _variable_error(condition: Condition, open_names: Names, bound: Names) -> Error | None:
    nodes = walk(condition)
    if isinstance(condition, Compare) and condition.operator == "=" and isinstance(condition.left, Variable):
        # In `?y = ?x + 1` it is ?x that is missing.
        nodes = walk(condition.right) + nodes
    for node in nodes:
        if isinstance(node, Variable) and node.name in open_names and _is_open(node, bound):
            shown = f"?{node.name}"
            if isinstance(condition, Or) and any(node.name not in variables(part) for part in condition.parts):
                message, hint = f"only one side of this `or` binds {shown}", "Bind it on every side, or before."
            else:
                message, hint = f"nothing says what {shown} is", f"Add a condition that binds it, such as {shown} = …"
            return Error("unbound-variable", message, node.span or condition.span, _similar(shown, bound) or hint)
    return None


def _inner_error(analysis: Analysis, node: Node, bound: Names) -> Error | None:
    match node:
        case Not(inner) | Truth(inner) | Aggregate(over=inner):
            return unbound_error(analysis, conjuncts(inner), bound, bound)
        case Or(parts):
            errors = (unbound_error(analysis, conjuncts(part), bound, bound) for part in parts)
            return next(filter(None, errors), None)
    return None


def _similar(shown: str, bound: Names) -> str | None:
    return did_you_mean(shown, [f"?{name}" for name in bound]) if len(shown) > 3 else None
