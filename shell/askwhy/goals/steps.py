"""A goal tree's nodes, numbered, and the part of them that settles the result."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Sequence
from functools import cached_property

from askwhy.errors import InputError
from askwhy.goals.node import Node

Choice = Callable[[Node, int], Sequence[Node]]
"""Which children a view shows under a node that stands at some depth."""

ALL_OF = frozenset({"rule", "and", "all", "firing"})
"""The kinds of node that need every child."""

ANY_OF = frozenset({"goal", "or", "any"})
"""The kinds of node that need one child."""

SELF_EVIDENT = frozenset({"test", "calculation", "answer"})
"""The kinds whose sentence already has the numbers in it."""


class Steps:
    """Each node once, numbered from 1 in reading order."""

    def __init__(self, root: Node) -> None:
        self.numbers: dict[Node, int] = {}
        pending = [root]
        while pending:
            node = pending.pop()
            if node not in self.numbers:
                self.numbers[node] = len(self.numbers) + 1
                pending.extend(reversed(node.children))
        self.nodes = list(self.numbers)

    def __getitem__(self, number: int) -> Node:
        if not 1 <= number <= len(self.nodes):
            raise InputError("no-such-step", f"there is no step {number}: the steps run from 1 to {len(self.nodes)}")
        return self.nodes[number - 1]

    @cached_property
    def parents(self) -> dict[Node, list[Node]]:
        """In reading order, so that following each first parent ends at the root."""
        found: dict[Node, list[Node]] = {node: [] for node in self.nodes}
        for node in self.nodes:
            for child in dict.fromkeys(node.children):
                found[child].append(node)
        return found


def decisive(node: Node) -> list[Node]:
    """The children that give a node its status: not the rules that failed beside one that held, for instance."""
    relevant = [child for child in node.children if not child.details.get("overridden")]
    if node.kind in ALL_OF or node.kind in ANY_OF or node.status == "unknown":
        return [child for child in relevant if child.status == node.status] or relevant
    return relevant


def deciding(root: Node) -> list[Node]:
    """Every node that the root's status rests on, in reading order."""
    found: dict[Node, None] = {}
    pending = [root]
    while pending:
        node = pending.pop()
        if node not in found:
            found[node] = None
            pending.extend(reversed(decisive(node)))
    return list(found)


def essentials(root: Node, lines: int) -> Choice:
    """What fits in a few lines: the top of a proof, or the way down to the nearest miss."""
    shown: dict[Node, list[Node]] = {}
    waiting = [(0, 0, root)]
    used = 1
    while waiting and used < lines:
        cost, _, node = heapq.heappop(waiting)
        if node in shown or (node.kind in SELF_EVIDENT and node is not root):
            continue
        children = decisive(node)
        # Half of what is left is kept for going deeper, unless all the children are needed to make the point.
        room = lines - used if node.status == "true" else max(1, (lines - used) // 2)
        shown[node] = children[:room]
        for position, child in enumerate(shown[node]):
            used += 1
            heapq.heappush(waiting, (cost + (1 if node.status == "true" else position), used, child))
    return lambda node, _depth: shown.get(node, ())


def nearest(root: Node, count: int) -> Choice:
    """So many nodes, level by level from the root."""
    kept = {root}
    order = [root]
    for node in order:
        for child in node.children:
            if len(kept) < count and child not in kept:
                kept.add(child)
                order.append(child)
    return lambda node, _depth: [child for child in node.children if child in kept]


def down_to(depth: int | None) -> Choice:
    return lambda node, level: node.children if depth is None or level < depth else ()
