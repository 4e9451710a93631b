"""The syntax tree as written, before any name is resolved."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Collection
from functools import cached_property
from itertools import accumulate

from askwhy.errors import Error, Source, Span
from askwhy.model.limits import MAX_NESTING

STATEMENT_KEYWORDS = frozenset(
    ["fact", "relation", "value", "ask", "goal", "rule", "method", "table", "term", "function", "load", "import"]
) | {"use", "test", "formula", "private", "currency", "entity"}
GAP = r"(?:\s+|#[^\n]*)*+"
"""What may stand between two tokens."""

RUN_OF_TERMS = 30
"""A sum of more than twice as many terms is resolved in runs of this length."""

_new_tuple = tuple.__new__
_NESTS = frozenset(
    ["or", "and", "not", "operation", "negative", "call", "module_call", "list", "aggregate", "group", "access"]
) | {"list_type", "implication", "conditional", "on_date", "iff", "quantified"}


class TooDeep(Exception):
    """Raised from inside the parser, which knows the place."""


class Form:
    """A token, or a rule of the grammar with all its parts, punctuation included. Lark names `type` and `children`."""

    __slots__ = ("children", "depth", "end", "start", "text", "type")

    type: str
    children: list[Form]
    text: str
    """Of a token."""
    start: int
    end: int
    depth: int

    def part(self, kind: str) -> Form | None:
        """The first part of that kind."""
        for child in self.children:
            if child.type == kind:
                return child
        return None

    def clause(self, kind: str) -> Form | None:
        """What follows the keyword in the part of that kind."""
        part = self.part(kind)
        return part and part.children[-1]

    @property
    def items(self) -> list[Form]:
        """What is listed between its brackets."""
        return self.children[1:-1:2]

    @property
    def name(self) -> Form:
        """The name in `name` or `name(arguments)`."""
        return self if self.type == "NAME" else self.children[0]

    @property
    def arguments(self) -> list[Form]:
        """The arguments in `name` or `name(arguments)`."""
        return self.children[-1].children[1:-1:2] if self.children else []


_NO_CHILDREN: list[Form] = []


def token(kind: str, text: str, start: int, end: int) -> Form:
    form = Form()
    form.type = kind
    form.text = text
    form.children = _NO_CHILDREN
    form.start = start
    form.end = end
    form.depth = 0
    return form


def branch(kind: str, children: list[Form]) -> Form:
    form = Form()
    form.type = kind
    form.children = children
    # Lark splices repetitions, whose names start with `_`, into their parent. Measuring them would be quadratic.
    if kind[0] != "_":
        form.text = ""
        form.start = children[0].start
        form.end = children[-1].end
        depth = 0
        for child in children:
            if child.depth > depth:
                depth = child.depth
        if kind in _NESTS:
            depth += 1
        elif kind == "addition":
            signs = len(children) // 2
            depth += min(signs, max(2 * RUN_OF_TERMS, RUN_OF_TERMS + signs // RUN_OF_TERMS))
        if depth > MAX_NESTING:
            raise TooDeep
        form.depth = depth
    return form


def descendants(root: Form) -> list[Form]:
    """A form and all those inside it, outermost first."""
    found = [root]
    for form in found:
        if form.children:
            found += form.children
    return found


class Page:
    """A source, and the way from its offsets to lines and columns."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = source.text
        self.renamer: Callable[[Form], None] | None = None
        """Set for a file that is imported under a name, or that has private names."""
        self.prefixed: Collection[str] = ()
        """The names that the file defines, as it writes them, if it is imported under a name."""
        self._line_starts = list(accumulate([len(line) + 1 for line in self.text.split("\n")], initial=0))

    @cached_property
    def namespaces(self) -> frozenset[str]:
        """The names after `import … as`. One of these, a dot and a name make a single name."""
        found = re.findall(rf'\bimport{GAP}"[^"\n]*"{GAP}as\b{GAP}(\w+)', self.text) if "import" in self.text else ()
        return frozenset(found)

    def qualified(self, root: Form) -> Form:
        """The form, with its names changed in place to those that the whole program knows them by."""
        if self.renamer:
            self.renamer(root)
        return root

    def between(self, start: int, end: int) -> Span:
        line = bisect_right(self._line_starts, start)
        return _new_tuple(Span, (self.source, line, start - self._line_starts[line - 1] + 1, start, end))

    def span(self, form: Form) -> Span:
        # The same as `between`, which would cost each node of a base another call.
        line = bisect_right(self._line_starts, start := form.start)
        return _new_tuple(Span, (self.source, line, start - self._line_starts[line - 1] + 1, start, form.end))

    def written(self, form: Form) -> str:
        """A form's text on one line, cut short enough for a message."""
        text = " ".join(self.text[form.start : min(form.end, form.start + 400)].split())
        return text if len(text) <= 60 else f"{text[:57]}..."

    def error(self, form: Form, code: str, message: str, hint: str | None = None) -> Error:
        return Error(code, message, self.span(form), hint)
