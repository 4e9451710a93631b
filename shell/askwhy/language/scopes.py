"""Which variables a part of a rule shares with the rest, and which are its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

from askwhy.model.syntax import (
    Aggregate,
    Atom,
    Condition,
    Construct,
    Expression,
    Has,
    ListOf,
    Node,
    Not,
    Or,
    Quantified,
    Truth,
    Variable,
    Wildcard,
    children,
    rebuilt,
)

Names: TypeAlias = frozenset[str]

_Node = TypeVar("_Node", bound=Node)

NO_NAMES: Names = frozenset()
ENCLOSING = (Not, Aggregate, Quantified, Truth)
"""The nodes that keep to themselves a variable that occurs nowhere outside them."""


def variables(*roots: Node) -> Names:
    names = NO_NAMES
    for root in roots:
        if root.contents & Has.VARIABLE:
            if (own := root.names) is None:
                own = frozenset([root.name]) if type(root) is Variable else variables(*root.inside)
                own = root.names = own | {root.handle} if type(root) is Atom and root.handle else own
            names = names | own if names else own
    return names


def level_nodes(*roots: Node) -> list[Node]:
    """The nodes that no `not` or aggregate encloses."""
    found = list(roots)
    for node in found:
        if node.inside and not isinstance(node, ENCLOSING):
            found += node.inside
    return found


def level_variables(*roots: Node) -> Names:
    names = NO_NAMES
    for root in roots:
        if not root.contents & Has.VARIABLE:
            continue
        if (own := root.level_names) is None:
            own = NO_NAMES if isinstance(root, ENCLOSING) else variables(root)
            if own and type(root) is not Variable:
                handle = root.handle if type(root) is Atom else None
                own = level_variables(*children(root)).union([handle] if handle else ())
            root.level_names = own
        if own:
            names = names | own if names else own
    return names


def scope_of(conditions: Sequence[Condition], outer: Names) -> Names:
    """The variables that mean the same in all the conditions: `outer`, and those that they share."""
    if not variables(*conditions):
        return outer
    scope = outer | level_variables(*(part for part in conditions if type(part) is not Or))
    alternatives = [part for part in conditions if type(part) is Or]
    if alternatives and (loose := level_variables(*alternatives) - scope):
        users = Counter(name for part in conditions for name in variables(part))
        scope |= {name for name in loose if users[name] > 1}
    return scope


def pattern_leaves(pattern: Expression) -> list[Expression]:
    """The variables, wildcards and plain expressions that matching a pattern comes down to."""
    if isinstance(pattern, ListOf | Construct):
        parts = pattern.args if isinstance(pattern, Construct) else (*pattern.items, *filter(None, [pattern.tail]))
        return [leaf for part in parts for leaf in pattern_leaves(part)]
    return [pattern]


def pattern_variables(*patterns: Expression) -> Names:
    if not patterns:
        return NO_NAMES
    leaves = [leaf for pattern in patterns for leaf in pattern_leaves(pattern)]
    return frozenset([leaf.name for leaf in leaves if type(leaf) is Variable])


def with_named_wildcards(node: _Node, fresh: Callable[[], Variable]) -> _Node:
    """A copy with a variable for each `_` outside an `or`, a `not` or an aggregate, or the node if it has none."""

    def named(part: Any) -> Any:
        if type(part) is Wildcard:
            return fresh()
        is_closed = isinstance(part, (Or, *ENCLOSING)) or Wildcard not in map(type, level_nodes(part))
        return part if is_closed else rebuilt(part, named)

    result: _Node = named(node)
    return result
