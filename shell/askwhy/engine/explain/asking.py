"""Why a question is asked: the way down from a goal to the rule that needs it now."""

from __future__ import annotations

import heapq
from itertools import count

from askwhy.engine.explain.opening import Opener
from askwhy.goals.node import Node
from askwhy.goals.steps import ALL_OF
from askwhy.model.values import Row


def way_down(opener: Opener, root: Node, name: str, args: Row) -> list[Node] | None:
    """The path through undecided steps on which the fewest undecided conditions are written ahead of the question."""
    work = opener.work
    leading = work.analysis.dependencies.resting_on([name])
    latest = count(0, -1)
    above: dict[Node, Node | None] = {}
    waiting: list[tuple[int, int, Node, Node | None]] = [(0, 0, root, None)]
    while waiting:
        ahead, _, node, parent = heapq.heappop(waiting)
        if node in above or node.details.get("name", name) not in leading:
            continue
        above[node] = parent
        if node.kind == "question" and (node.details["name"], node.details["args"]) == (name, args):
            path = [node]
            while (higher := above[path[-1]]) is not None:
                path.append(higher)
            return path[::-1]
        if task := work.unopened.get(node):
            opener.open(task)
        undecided = [child for child in node.children if child.status == "unknown"]
        in_order = node.kind in ("rule", "and", "or")
        for position, child in reversed(list(enumerate(undecided))):
            heapq.heappush(waiting, (ahead + position * in_order, next(latest), child, node))
    return None


def only_the_way(path: list[Node]) -> Node:
    """A tree of the path alone, but that each rule on it keeps its other conditions as single lines."""
    below = _copy(path[-1], asked=True)
    for node, next_down in zip(path[-2::-1], path[:0:-1], strict=True):
        children = node.children if node.kind in ALL_OF else [next_down]
        copy = _copy(node)
        copy.children = [
            below if child is next_down else _copy(child, elided=child.kind == "goal") for child in children
        ]
        below = copy
    return below


def _copy(node: Node, **marks: bool) -> Node:
    return Node(node.kind, node.status, node.text, **node.details | {key: True for key, on in marks.items() if on})
