"""A goal tree as lines of text: sentences, or the AND-OR tree drawn for a terminal."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from askwhy.errors import printable
from askwhy.goals.node import Node
from askwhy.goals.steps import ALL_OF, ANY_OF, Choice, Steps, decisive, essentials, is_self_evident, speaker
from askwhy.model.translation import N_, _, and_more

MARKS = {"true": "✓", "false": "✗", "unknown": "?"}

_DEEPEST = 20
"""Past this depth a branch is continued further down from the margin, so that long proofs print in linear space."""

_ROLES = {"true": N_("met: {text}"), "false": N_("not met: {text}"), "unknown": N_("open: {text}")}
_NEGATIVE = r"(?i)\b(?:not|no|never|none|nothing|cannot)\b|n['’]t\b"
_MOST_NAMED = 12
_REASON_PARTS = 4


_REPEATED = N_("see above")


class Label(NamedTuple):
    """A step's number, and why nothing stands beneath it here."""

    step: int
    remark: str

    def __str__(self) -> str:
        if self.remark == _REPEATED:
            return _("see {step}", step=self.step)
        return f"{self.step}, {_(self.remark)}" if self.remark else str(self.step)


class Line(NamedTuple):
    node: Node
    """As its parent has it. The sentence and the children shown may be those of its `speaker`."""
    parent: Node | None
    last: tuple[bool, ...]
    """For each level down to this line, whether the branch is the last of its siblings."""
    label: Label
    """The step's number, and where the rest of it is."""


def lay_out(steps: Steps, start: Node, choose: Choice, *, merged: bool = False, gated: bool = False) -> Iterator[Line]:
    """The lines of a view. A shared subproof is opened once. One that is `gated` keeps an OR to its alternatives."""
    opened: set[Node] = set()
    put_off: set[Node] = set()
    sections = deque([(start, 0)])
    while sections:
        top, base = sections.popleft()
        if top in opened:
            continue
        pending: list[tuple[Node, Node | None, tuple[bool, ...]]] = [(top, None, ())]
        while pending:
            written, parent, last = pending.pop()
            node = speaker(written) if merged else written
            node, operands = _unwrapped(node, choose, base + len(last)) if merged and not gated else (node, ())
            remark = ""
            if node in opened:
                remark = _REPEATED
            elif not (children := [*choose(node, base + len(last)), *operands]):
                remark = N_("more") if node.children else N_("not followed") if node.details.get("elided") else ""
            elif len(last) >= _DEEPEST:
                remark = N_("continued below")
                if node not in put_off:
                    put_off.add(node)
                    sections.append((node, base + len(last)))
            else:
                opened.add(node)
                remark = N_("continued") if parent is None and top is not start else ""
                pending.append((children[-1], node, (*last, True)))
                inner = (*last, False)
                pending.extend((child, node, inner) for child in children[-2::-1])
            yield Line(written, parent, last, Label(steps.numbers[node if parent else written], remark))


def _unwrapped(node: Node, choose: Choice, depth: int) -> tuple[Node, Sequence[Node]]:
    """A condition with values in its arguments has the sentence of its goal. That is printed once, above them."""
    if node.kind == "using" and node.children[0].text == node.text:
        chosen = choose(node, depth)
        if chosen and chosen[0] is node.children[0]:
            return chosen[0], chosen[1:]
    return node, ()


def is_negative(text: str) -> bool:
    """Whether an English sentence denies something, so that a denial before it would make a double negative."""
    return re.search(_NEGATIVE, text) is not None


def in_role(node: Node, parent: Node | None, text: str | None = None) -> str:
    """A step's sentence, with how it stands where its rule does not simply hold."""
    text = printable(text or node.text)
    if parent is None or parent.kind not in ALL_OF or node.kind == "note":
        return text
    if parent.status == "true" or parent.details.get("removed"):
        return text
    if node.status == "false" and node.kind != "private" and is_negative(node.text):
        return _("because {text}", text=text)
    return _(
        N_("ruled out: {text}") if node.kind == "not" and node.status == "false" else _ROLES[node.status], text=text
    )


def sentences(steps: Steps, start: Node, choose: Choice) -> str:
    lines = []
    for node, parent, last, label in lay_out(steps, start, choose, merged=True):
        gap = "\n" if parent is None and node is not start else ""
        lines.append(f"{gap}{'  ' * len(last)}{in_role(node, parent)}  [{label}]")
    return "\n".join(lines)


def summary(steps: Steps, start: Node, most: int, told: Iterable[Node] = ()) -> str:
    """Like `sentences`, for the few lines that matter most. A goal's only rule shares its line."""
    choose = essentials(start, most, told)
    lines = []
    inline: dict[Node, Node] = {}

    def past_the_rule(node: Node, depth: int) -> Sequence[Node]:
        children = choose(node, depth)
        if node.kind == "goal" and len(children) == 1 and children[0].kind == "rule" and choose(children[0], depth):
            inline[node] = children[0]
            return choose(children[0], depth)
        return children

    for node, parent, last, label in lay_out(steps, start, past_the_rule, merged=True):
        sentence = node.text
        if node.kind == "using" and node.children[0] in inline:
            inline[node] = inline[node.children[0]]
        if (rule := inline.get(speaker(node))) and label.remark != _REPEATED:
            by_title = rule.status == "true" and "title" in rule.details
            if by_title:
                sentence = _("{claim}, by {rule}", claim=sentence, rule=rule.details["title"])
            else:
                sentence = _("{claim}: {reason}", claim=sentence, reason=rule.text)
        above = parent and inline.get(parent, parent)
        lines.append(f"{'  ' * len(last)}{in_role(node, above, sentence)}  [{label}]")
    return "\n".join(lines)


def outline(steps: Steps, start: Node, choose: Choice, *, numbered: bool = True) -> str:
    lines = []
    for node, _parent, last, label in lay_out(steps, start, choose, merged=True, gated=True):
        trunk = "".join("   " if ended else "│  " for ended in last[:-1])
        branch = ("└─ " if last[-1] else "├─ ") if last else "\n" * (node is not start)
        mark = f"{MARKS[node.status]} " if node.status in MARKS else f"{node.kind} " * ("name" in node.details)
        ending = f"  [{label}]" if numbered else label.remark and f" ({_(label.remark)})"
        # The sentence of a `not` is negative already.
        lead = "" if node.kind == "not" else gate(speaker(node))
        lines.append(f"{trunk}{branch}{mark}{lead}{caption(node)}{ending}")
    return "\n".join(lines)


def caption(node: Node) -> str:
    """For a picture. A `not` has the sentence of what is so, and needs no gate that would deny it again."""
    is_ruled_out = node.kind == "not" and node.status == "false" and not is_negative(node.text)
    return printable(_("ruled out: {text}", text=node.text) if is_ruled_out else node.text)


def gate(node: Node) -> str:
    if not node.children:
        return ""
    return f"{_('AND')} " if node.kind in ALL_OF else f"{_('OR')} " if node.kind in ANY_OF else ""


def missing_line(node: Node) -> str:
    """The questions that could settle an unknown result."""
    questions: Sequence[str] = node.details.get("missing", ())
    if not questions:
        return ""
    rest = and_more(questions, _MOST_NAMED)
    return printable(_("missing: {questions}", questions=", ".join(questions[:_MOST_NAMED]) + rest))


def reason(root: Node) -> str:
    """One line: the rule that held and its conditions, the nearest miss, or what is missing."""
    if root.status == "unknown":
        return missing_line(root) or printable(root.text)
    rule, causes = None, [root]
    if root.status == "false":
        rule, causes = _nearest_miss(root)
    elif titles := _rules_of_rows(root):
        return printable(_("by {rules}", rules=", ".join(titles)))
    elif root.kind == "goal" and (ways := decisive(root)):
        if ways[0].kind == "default" and len(ways) > 1:
            return _("{claim} by default, since {reason}", claim=printable(root.text), reason=reason(ways[1]))
        rule, causes = (ways[0], ways[0].children) if ways[0].kind == "rule" else (None, ways[:1])
    because = "; ".join(_in_full(cause) for cause in causes[:_REASON_PARTS])
    because += and_more(causes, _REASON_PARTS, "; ")
    if rule is None or not because:
        return printable(because if rule is None else rule.text)
    return printable(_("{claim}: {reason}", claim=rule.text, reason=because))


def _rules_of_rows(root: Node) -> list[str]:
    """For a goal that stands for several rows and already names them, the rules that give them."""
    if root.kind != "or" or not root.children or not root.text.startswith(f"{root.children[0].text}; "):
        return []
    ways = [way for row in root.children for way in decisive(row)[:1] if "title" in way.details]
    return list(dict.fromkeys(way.details["title"] for way in ways))[:_MOST_NAMED]


def _in_full(cause: Node) -> str:
    """An exception that applies is told with what it is."""
    is_exception = cause.kind == "not" and cause.status == "false" and speaker(cause) is cause
    return (
        _("{claim}: {reason}", claim=cause.text, reason=cause.children[0].text)
        if is_exception and cause.children
        else cause.text
    )


def _nearest_miss(root: Node) -> tuple[Node | None, list[Node]]:
    """The first rule on the way down, and the failed tests below it."""
    rule = None
    causes: list[Node] = []
    seen: set[Node] = set()
    pending = [root]
    while pending:
        node = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        if rule is None and node.kind == "rule":
            rule = node
        failed = [child for child in node.children if child.status == "false" and child.kind != "note"]
        if is_self_evident(node) or node.kind == "not" or not failed:
            causes.append(node)
        else:
            pending.extend(reversed(failed) if node.kind in ALL_OF else failed[:1])
    return rule, [cause for cause in causes if cause is not rule]


def climb(steps: Steps, node: Node) -> Iterator[str]:
    """Why a step is there: one paragraph for each rule above it, the nearest first."""
    root = steps.nodes[0]
    if node is root:
        yield _("this is the goal itself: {claim}", claim=printable(node.text)) + "  [1]"
    while node is not root:
        path = [node, steps.parents[node][0]]
        while path[-1] is not root and path[-1].kind != "goal":
            path.append(steps.parents[path[-1]][0])
        yield _paragraph(steps, path)
        node = path[-1]


def _paragraph(steps: Steps, path: list[Node]) -> str:
    """`path` runs up from a step to the goal that it serves."""
    # A `not` has the sentence of the open step beneath it, and one line will do for both.
    while len(path) > 2 and path[1].kind == "not" and path[0].status == "unknown" and path[1].text == path[0].text:
        path = path[1:]
    step, goal = path[0], path[-1]
    rule = next((node for node in path[1:] if node.kind == "rule" and "title" in node.details), None)
    if rule is not None and "topic" in goal.details:
        heading = _("{rule} needs this, to settle {topic}", rule=rule.details["title"], topic=goal.details["topic"])
        if "would_give" in rule.details:
            heading = _("{need} (it would give {value})", need=heading, value=rule.details["would_give"])
        top = rule
    else:
        heading, top = goal.text, goal
    below = dict(zip(path[1:], path, strict=False))

    def choose(node: Node, _depth: int) -> Sequence[Node]:
        if node not in below:
            return ()
        return node.children if node.kind in ALL_OF and len(node.children) <= _MOST_NAMED else (below[node],)

    lines = [f"{printable(heading)}  [{steps.numbers[top]}]"]
    for node, parent, last, _label in lay_out(steps, top, choose):
        if parent is not None:
            pointer = f"  <-- {_('this')}" if node is step else ""
            lines.append(f"{'  ' * len(last)}{in_role(node, parent)}  [{steps.numbers[node]}]{pointer}")
    return "\n".join(lines)
