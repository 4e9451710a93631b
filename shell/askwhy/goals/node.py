"""One step of reasoning."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

Status = Literal["true", "false", "unknown"]


class Node:
    """A node of a goal tree. A shared subproof is one node with several parents.

    `kind` is "goal" for an OR node, "rule" for an AND node, or the kind of a leaf, such as "fact", "answer" or "test".
    `text` is a plain sentence. `details` are further attributes for the graph, such as `rule` and `source`.
    """

    __slots__ = ("children", "details", "kind", "status", "text")

    def __init__(self, kind: str, status: Status, text: str, children: Iterable[Node] = (), **details: Any) -> None:
        self.kind = kind
        self.status = status
        self.text = text
        self.children = list(children)
        self.details = details


def note(text: str, children: Iterable[Node] = (), *, status: Status = "true") -> Node:
    """A remark among the steps."""
    return Node("note", status, text, children)
