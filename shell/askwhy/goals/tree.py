"""The goal tree that users hold: an explanation to read, open, climb and export."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from askwhy.errors import InputError, did_you_mean
from askwhy.goals import text
from askwhy.goals.node import Node, Status
from askwhy.goals.steps import Steps, deciding, down_to, essentials, nearest
from askwhy.model.collector import collector_paused
from askwhy.model.translation import _, in_own_language, reader_language

if TYPE_CHECKING:
    from networkx import DiGraph

FORMATS = ("text", "summary", "tree", "json", "dot", "svg", "html")

SUMMARY_LINES = 10
_NEEDS_NO_SUMMARY = 40
MOST_DRAWN = 400

_View = TypeVar("_View")


class GoalTree:
    """How something holds, why it does not, or what it is waiting for. Its steps are numbered from 1, the root."""

    def __init__(self, root: Node) -> None:
        self.root = root
        self.language = reader_language()

    @property
    def status(self) -> Status:
        """Whether what it explains is "true", "false" or "unknown"."""
        return self.root.status

    @cached_property
    def _steps(self) -> Steps:
        return Steps(self.root)

    @in_own_language
    @collector_paused()
    def _view(self, make: Callable[..., _View], *args: Any) -> _View:
        return make(self._steps, *args)

    @cached_property
    def graph(self) -> DiGraph[int]:
        """Nodes are step numbers; edges run from a goal to what supports it."""
        from askwhy.goals.data import graph

        return self._view(graph)

    def __len__(self) -> int:
        return len(self._steps.nodes)

    def step(self, number: int) -> Node:
        """Return the step with this number. Raises `InputError` if there is none."""
        return self._steps[number]

    def parents(self, step: int) -> list[int]:
        """The steps that rest directly on this one."""
        steps = self._steps
        return [steps.numbers[parent] for parent in steps.parents[steps[step]]]

    @property
    def missing(self) -> list[str]:
        """The questions that could settle an unknown result, written as `age(ann)`."""
        return list(self.root.details.get("missing", ()))

    def rules(self) -> list[str]:
        """The names of the rules that hold and that the result rests on, from the top down."""
        held = (node for node in deciding(self.root) if node.status == "true")
        return list(dict.fromkeys(node.details["rule"] for node in held if "rule" in node.details))

    @in_own_language
    def reason(self) -> str:
        """One line: the rule that held, the nearest miss, or what is missing."""
        return text.reason(self.root)

    @in_own_language
    def summary(self, step: int = 1, lines: int = SUMMARY_LINES) -> str:
        """The few lines that matter most."""
        node = self._steps[step]
        return _joined(text.summary(self._steps, node, lines), text.missing_line(node))

    @in_own_language
    def how(self, step: int = 1, depth: int | None = None) -> str:
        """A step and what is below it as sentences: all of it, or so many levels."""
        node = self._steps[step]
        return _joined(self._view(text.sentences, node, down_to(depth)), text.missing_line(node))

    def why(self, step: int | None = None) -> Iterator[str]:
        """Climb from a step, or from the question being asked: one paragraph for each rule up to the goal."""
        steps = self._steps
        asked = (node for node in steps.nodes if node.details.get("asked"))
        paragraphs = text.climb(steps, next(asked, self.root) if step is None else steps[step])
        return iter(lambda: self._view(lambda _steps: next(paragraphs, None)), None)

    def outline(self, step: int = 1, depth: int | None = None) -> str:
        """The AND-OR tree, drawn for a terminal."""
        return self._view(text.outline, self._steps[step], down_to(depth))

    def to_dict(self) -> dict[str, Any]:
        """What `to_json` writes."""
        from askwhy.goals.data import document

        return self._view(document)

    def to_json(self) -> str:
        """Return the whole tree as JSON text, with its steps in a flat list."""
        import json

        return json.dumps(self.to_dict(), check_circular=False)

    @in_own_language
    def to_dot(self, step: int = 1, depth: int | None = None) -> str:
        """Return a step, and `depth` levels below it, in the DOT language of Graphviz."""
        from askwhy.goals.picture import dot

        return dot(self._steps, self._steps[step], down_to(depth))

    @in_own_language
    def to_svg(self, step: int = 1, depth: int | None = None, limit: int = MOST_DRAWN) -> str:
        """A picture, by Graphviz, of at most `limit` steps. Those with more below them say so."""
        from askwhy.goals.picture import dot, svg

        start = self._steps[step]
        kept, shallow = nearest(start, limit), down_to(depth)
        return svg(dot(self._steps, start, lambda node, level: shallow(node, level) and kept(node, level)))

    def to_html(self) -> str:
        """One page that needs no other file."""
        from askwhy.goals.page import page

        return self._view(page, essentials(self.root, SUMMARY_LINES))

    def render(self, format: str = "text", step: int = 1, depth: int | None = None) -> str:
        """The tree in one of `FORMATS`. JSON and HTML always hold all of it."""
        match format:
            case "text":
                return str(self) if step == 1 and depth is None else self.how(step, depth)
            case "summary":
                return self.summary(step)
            case "tree":
                return self.outline(step, depth)
            case "json":
                return self.to_json()
            case "dot":
                return self.to_dot(step, depth)
            case "svg":
                return self.to_svg(step, depth)
            case "html":
                return self.to_html()
        raise unknown_format(format, FORMATS)

    @in_own_language
    def __str__(self) -> str:
        if len(self) <= _NEEDS_NO_SUMMARY:
            return self.how()
        return f"{self.summary()}\n\n{_('In full:')}\n{self.how()}"

    def __repr__(self) -> str:
        return f"<GoalTree of {len(self):,} steps, {self.status}: {self.root.text!r}>"

    def _repr_html_(self) -> str:
        from askwhy.goals.page import framed

        return framed(self.to_html())

    def __reduce__(self) -> tuple[Any, ...]:
        numbers = self._steps.numbers
        flat = [
            (node.kind, node.status, node.text, node.details, [numbers[child] for child in node.children])
            for node in numbers
        ]
        return _unflatten, (flat,)


def unknown_format(format: str, formats: tuple[str, ...]) -> InputError:
    hint = did_you_mean(format, formats) or f"The formats are {', '.join(formats)}."
    return InputError("unknown-format", f"there is no format {format}", None, hint)


def _joined(*parts: str) -> str:
    return "\n".join(filter(None, parts))


def _unflatten(flat: list[tuple[str, Status, str, dict[str, Any], list[int]]]) -> GoalTree:
    nodes = [Node(kind, status, sentence, **details) for kind, status, sentence, details, _children in flat]
    for node, (*_fields, children) in zip(nodes, flat, strict=True):
        node.children = [nodes[number - 1] for number in children]
    return GoalTree(nodes[0])
