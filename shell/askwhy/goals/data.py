"""A goal tree as data: JSON, and a networkx graph."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from askwhy.goals.node import Node
from askwhy.goals.steps import Steps
from askwhy.model.unknown import Unknown
from askwhy.values import UNKNOWN, as_json, to_hashable

if TYPE_CHECKING:
    from networkx import DiGraph

VERSION = 1
_AS_THEY_ARE = frozenset([str, int, bool])


def as_python(detail: Any) -> Any:
    if type(detail) is Unknown:
        return UNKNOWN
    if type(detail) is dict:
        return {key: as_python(item) for key, item in detail.items()}
    if type(detail) in (tuple, list):
        return type(detail)([as_python(item) for item in detail])
    return to_hashable(detail)


def _attributes(node: Node, convert: Callable[[Any], Any]) -> dict[str, Any]:
    attributes = {"kind": node.kind, "status": node.status, "text": node.text, **node.details}
    for key, detail in node.details.items():
        if type(detail) not in _AS_THEY_ARE:
            attributes[key] = convert(detail)
    return attributes


def document(steps: Steps) -> dict[str, Any]:
    """The steps are a flat list, so that no reader has to recurse as deep as the proof."""
    listed, number_of = [], steps.numbers.__getitem__
    for node, number in steps.numbers.items():
        listed.append(step := _attributes(node, as_json))
        step["step"], step["children"] = number, list(map(number_of, node.children))
    root = steps.nodes[0]
    return {"version": VERSION, "status": root.status, "text": root.text, "steps": listed}


def graph(steps: Steps) -> DiGraph[int]:
    from networkx import DiGraph

    numbers = steps.numbers
    built: DiGraph[int] = DiGraph(root=1)
    built.add_nodes_from((number, _attributes(node, as_python)) for node, number in numbers.items())
    built.add_edges_from((number, numbers[child]) for node, number in numbers.items() for child in node.children)
    return built
