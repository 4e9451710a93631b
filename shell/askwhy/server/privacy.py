"""What a request may reach: its own case and the rules, but not the host's functions, data or files at will."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Set
from datetime import date
from fractions import Fraction
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from askwhy.errors import InputError
from askwhy.goals.node import Node
from askwhy.goals.steps import Steps
from askwhy.goals.tree import GoalTree
from askwhy.language.dependencies import calls_out
from askwhy.model.program import Program
from askwhy.model.syntax import File, walk
from askwhy.model.values import Term, Value

if TYPE_CHECKING:
    from askwhy.api.base import KnowledgeBase
    from askwhy.api.session import Session

_GATHERING = frozenset({"decision", "goal", "or", "any", "all", "not"})
"""Kinds of step whose children are separate tries."""
_WITHHELD = "what was tried with other records is not shown"


class Privacy:
    def __init__(self, kb: KnowledgeBase) -> None:
        program = kb.program
        self._kb = kb
        self.held = kb.host_names
        """The names whose rows or answers the host holds."""
        self.calls_host = bool(kb.source_names) or any(
            each.kind == "function" for each in program.declarations.values()
        )
        self._on_held = self._resting_on(self.held)
        calling = {name for name, each in program.declarations.items() if calls_out(each.default)}
        for rule in program.rules:
            if calls_out(*rule.body, *rule.conclusions):
                calling.update(conclusion.name for conclusion in rule.conclusions)
        self._guarded = self._on_held | self._resting_on(calling)
        folders = {PurePath(file).parent for file in _files(program)}
        self._folders = sorted((f"{folder}{os.sep}" for folder in folders if folder.name), key=len, reverse=True)

    def _resting_on(self, names: Set[str]) -> set[str]:
        reads = self._kb.analysis.dependencies.reads
        # A reaction can copy any of it into what it changes.
        found = {*names, *self._kb.ground.library.changing} if names else set()
        while more := {name for name, read in reads.items() if name not in found and not found.isdisjoint(read)}:
            found |= more
        return found

    def is_open(self, name: str) -> bool:
        """Whether it rests on the rules and the case alone, so that a request may choose its arguments."""
        return name not in self._guarded

    def may_give(self, name: str) -> bool:
        return name not in self.held or self._kb.program.declarations[name].kind == "question"

    def check_case(self, case: Mapping[str, Any]) -> None:
        for name in self.held.intersection(case):
            if not self.may_give(name):
                raise InputError("not-an-input", f"the server has {name} itself, so a case cannot give it")

    def without_paths(self, text: str) -> str:
        for folder in self._folders:
            text = text.replace(folder, "")
        return text

    def shown(self, tree: GoalTree, session: Session) -> GoalTree:
        """The tree as a request may see it. It takes over the steps of the one that it is given."""
        if self.held:
            changing = self._kb.ground.library.changing
            case = [(*fact.args, fact.value) for fact in session.changes()[0] if fact.name not in changing]
            self._withhold(tree.root, {*_parts(tuple(case)), *self._kb.program.words})
        if self._kb.program.modules:
            for node in Steps(tree.root).nodes:
                node.text = self.without_paths(node.text)
                node.details = {key: self._cleaned(detail) for key, detail in node.details.items()}
        return GoalTree(tree.root)

    def _cleaned(self, detail: Any) -> Any:
        return self.without_paths(str(detail)) if isinstance(detail, str | PurePath) else detail

    def _withhold(self, root: Node, own: set[Value]) -> None:
        """To say why a rule fails, the engine tries it on row after row, which may be anybody's. Those tries go."""
        seen = {root}
        gone: set[str] = set()
        pending: list[tuple[Node, frozenset[Value]]] = [(root, frozenset())]
        while pending:
            node, reached = pending.pop()
            kept, withheld = [], []
            for child in node.children:
                if (further := self._reach(child, own, reached)) is None:
                    withheld.append(child)
                    continue
                kept.append(child)
                if child not in seen:
                    seen.add(child)
                    pending.append((child, further))
            if withheld:
                asked = [step for each in withheld for step in Steps(each).nodes if step.details.get("asked")]
                titles = ", ".join(dict.fromkeys(each.details["title"] for each in withheld if "title" in each.details))
                text = f"{titles}: {_WITHHELD}" if titles else _WITHHELD
                node.children = [*kept, Node("note", withheld[0].status, text, asked[:1])]
                gone.update(each.text for each in withheld)
        # A `not` or an `or` with one step below it borrows that step's sentence.
        for node in seen:
            if node.kind in ("not", "or") and node.text in gone:
                node.text = _WITHHELD

    def _reach(self, step: Node, own: Set[Value], reached: frozenset[Value]) -> frozenset[Value] | None:
        """The values that a step comes to. None for a try, unless first fields lead from the case to its rows."""
        if step.status == "unknown" and not _is_about(step, self._on_held, own, reached):
            return None
        if "name" in step.details:
            return frozenset(_values(step))
        if step.kind in _GATHERING:
            return reached
        rows = set(self._rows_in(step))
        while linked := {row for row in rows if step.status == "true" or _is_about(row, self._on_held, own, reached)}:
            reached = reached.union(*map(_values, linked))
            rows -= linked
        return None if rows else reached

    def _rows_in(self, attempt: Node) -> Iterator[Node]:
        """The facts and conclusions that it stands on, or may. An aggregate rests on all of its rows, so those stay."""
        pending, seen = list(attempt.children), set()
        while pending:
            node = pending.pop()
            if node in seen:
                continue
            seen.add(node)
            if "name" in node.details or "reads" in node.details:
                if node.status != "false":
                    yield node
            elif node.kind in _GATHERING:
                # An `or` that is in doubt still binds variables for the conditions around it.
                if node.status == "true" or (node.kind, node.status) == ("or", "unknown"):
                    pending += [child for child in node.children if child.status == node.status]
            elif node.kind != "aggregate":
                pending += node.children


def _files(program: Program) -> Iterator[str]:
    yield from (source.name for source in program.sources)
    yield from (load.path for load in program.loads)
    if program.modules:
        parts: list[Any] = [each.default for each in program.declarations.values() if each.default]
        parts += [part for rule in program.rules for part in (*rule.body, *rule.conclusions)]
        parts += [part for actor in program.actors for part in (actor.condition, *actor.actions)]
        yield from (node.path for node in walk(*parts) if isinstance(node, File))


def _is_about(row: Node, on_held: Set[str], own: Set[Value], reached: Set[Value]) -> bool:
    details = row.details
    if "name" in details:
        names, args = [details["name"]], details.get("args", ())
        shown = args[:1] if args and args[0] is not None else args
    else:
        # While its key is unknown, `account(me, ?balance)` is tried on every balance there is.
        names, shown = details.get("reads", ()), details.get("bindings", {}).values()
    return on_held.isdisjoint(names) or all(each is None or each in own or each in reached for each in shown)


def _values(node: Node) -> Iterator[Value]:
    return _parts((*node.details.get("args", ()), node.details.get("value")))


def _parts(value: Value) -> Iterator[Value]:
    if type(value) is tuple:
        for item in value:
            yield from _parts(item)
    elif isinstance(value, str | int | Fraction | date | Term):
        yield value
