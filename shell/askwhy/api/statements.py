"""What a text that is to be explained stands for."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from askwhy.errors import LoadError
from askwhy.model.program import Goal
from askwhy.model.syntax import Holds, ModuleCall, Node, walk

if TYPE_CHECKING:
    from askwhy.api.base import KnowledgeBase


def to_be_explained(kb: KnowledgeBase, text: str) -> Goal | str:
    """A name alone is a goal, and an expression is the condition that it has a value."""
    name = text.strip()
    declaration = kb.program.declarations.get(name)
    if declaration and name not in kb.program.chancy and declaration.kind in ("relation", "value", "question"):
        if not declaration.fields or (declaration.kind != "question" and kb.analysis.is_listable(name)):
            return Goal(name)
    elif not name.isidentifier():
        with suppress(LoadError):
            condition = kb.condition(text)
            if not isinstance(condition, Holds) or not _is_module_result(condition.expression):
                return text
        with suppress(LoadError):
            kb.condition(has_value := f"({text}\n) = _")
            return has_value
    return text


def _is_module_result(expression: Node) -> bool:
    """Its type is not known ahead, so it passes for a condition."""
    return any(isinstance(node, ModuleCall) for node in walk(expression))
