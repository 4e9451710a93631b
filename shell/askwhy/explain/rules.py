"""A rule as a node: one that holds, one that is undecided, or the ways in which one fails."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from askwhy.explain import wording
from askwhy.explain.conditions import NO_PREMISES, Conditions, Premises
from askwhy.explain.phrases import is_known
from askwhy.explain.probing import Attempt, Match
from askwhy.explain.rulebook import HIDDEN, PLAIN, RESULT, Bindings, Candidate
from askwhy.explain.work import Stance, Work
from askwhy.goals.node import Node, Status, note
from askwhy.model.program import Reaction, Rule
from askwhy.model.syntax import Compare, Constant, Variable, conjuncts
from askwhy.model.translation import N_, _, ngettext
from askwhy.model.unknown import Unknown

Option = tuple[Candidate, Bindings]
"""A rule, with what a goal tells it."""

_MOST_ROWS = 3
_RESULT = Variable(RESULT)
_EXCEPTION = {
    "true": N_("{exception} does not apply"),
    "false": N_("{exception} applies"),
    "unknown": N_("it is not known whether {exception} applies"),
}


def cited(rule: Rule | Reaction) -> dict[str, Any]:
    """The details that say which rule a node is about."""
    details: dict[str, Any] = {"rule": rule.name, "title": wording.title(rule)}
    if rule.source:
        details["source"] = wording.cited(rule.source)
    if rule.span:
        details["place"] = wording.place(rule.span)
    for test in conjuncts(rule.condition):
        if type(test) is Compare and test.in_force and type(test.right) is Constant:
            details["since" if test.operator == ">=" else "until"] = test.right.value
    if isinstance(rule, Rule) and rule.table:
        details |= {"table": rule.table, "row": rule.row}
    return details


def _word_exceptions(rule: Rule, children: dict[int, Node]) -> None:
    first = len(rule.body) - len(rule.exceptions)
    if rule.unless and (unless := children.get(first - 1)) and unless.kind == "not":
        unless.text = _(_EXCEPTION[unless.status], exception=_("the exception"))
    for position, override in enumerate(rule.exceptions, first):
        if (node := children.get(position)) and node.kind == "not":
            exception = _("the exception in {rule}", rule=wording.title(override.rule))
            node.text = _(_EXCEPTION[node.status], exception=exception)
            node.details |= {"exception": override.rule.name} | cited(override.rule)


def _shown(bindings: Bindings) -> Bindings:
    return {name: value for name, value in bindings.items() if name[0] != HIDDEN and type(value) is not Unknown}


class Rules:
    def __init__(self, work: Work) -> None:
        self._work = work
        self.conditions = Conditions(work)
        self._citations = work.book.kept_words().citations
        self._failed: dict[tuple[object, ...], list[Node]] = {}

    def _cited(self, rule: Rule | Reaction) -> dict[str, Any]:
        return self._citations.get(rule) or self._citations.setdefault(rule, cited(rule))

    def node(
        self, rule: Rule | Reaction, attempt: Attempt, text: str, stance: Stance, premises: Premises = NO_PREMISES
    ) -> Node:
        """`parts` gives the position in the rule of each child's condition."""
        citation = self._cited(rule)
        children = self.conditions.listed(attempt, stance, premises)
        if isinstance(rule, Rule):
            _word_exceptions(rule, children)
        bindings = _shown(attempt.bindings)
        node = Node("rule", attempt.status, text, children.values(), **citation, bindings=bindings, parts=[*children])
        node.details |= self._work.bound(attempt, children)
        return node

    def held(self, candidate: Candidate, attempt: Attempt, stance: Stance, premises: Premises = NO_PREMISES) -> Node:
        title = self._cited(candidate.rule)["title"]
        if candidate.conclusion.value is None:
            return self.node(candidate.rule, attempt, _("{rule} applies", rule=title), stance, premises)
        text = _("{rule} gives {value}", rule=title, value=self._spelt(candidate, attempt.bindings))
        node = self.node(candidate.rule, attempt, text, stance)
        node.details["value"] = candidate.value_in(attempt.bindings)
        if self._work.with_workings:
            result = candidate.conclusion.value
            node.details |= self._work.worked(result if type(result) in PLAIN else _RESULT, attempt.bindings, {})
            node.details["parameters"] = [
                arg.name if type(arg) is Variable else "" for arg in candidate.conclusion.args
            ]
        return node

    def _spelt(self, candidate: Candidate, bindings: Bindings) -> str:
        value = candidate.value_in(bindings)
        declared = self._work.book.declarations[candidate.conclusion.name]
        return wording.spell(value, wording.is_label(declared), as_type=declared.static_type) if is_known(value) else ""

    def not_held(self, option: Option, matches: Sequence[Match], stance: Stance) -> list[Node]:
        """A node for each way in which a rule fails, or for each of its unknown matches."""
        candidate, given = option
        attempts, more = self.conditions.attempts(candidate.conjunction(given), given, matches, stance)
        return self._ways(option, attempts, more, matches, stance)

    def _ways(
        self, option: Option, attempts: list[Attempt], more: bool, matches: Sequence[Match], stance: Stance
    ) -> list[Node]:
        candidate, given = option
        status: Status = "unknown" if matches else "false"
        nodes, title = [], self._cited(candidate.rule)["title"]
        for attempt in attempts or [Attempt(candidate.conjunction(given), given, {}, status)]:
            value = self._spelt(candidate, attempt.bindings) if candidate.conclusion.value else ""
            is_telling = value and value != candidate.rule.name
            subject = _("{rule}, which would give {value},", rule=title, value=value) if is_telling else title
            body = [attempt.findings.get(index) for index in range(len(candidate.rule.body))]
            if status == "false":
                text = _(candidate.fails, rule=subject)
            elif candidate.conclusion.value and all(finding and finding.verdict is True for finding in body):
                text = _("{rule} applies, but its result is not known", rule=subject)
            else:
                text = _("{rule} is undecided", rule=subject)
            case = wording.case(attempt.bindings, given, *candidate.rule.body)
            node = self.node(candidate.rule, attempt, wording.for_case(text, case), stance)
            if value:
                node.details["would_give"] = value
            if self._work.with_workings:
                rank = candidate.rule.priority if candidate.conclusion.value else 0
                node.details |= {"rank": (bool(candidate.rule.overrides), rank), "untried": body.count(None)}
            if node.status != status or not attempt.findings:
                node.status = status
                node.children += [
                    asked for _found, verdict in matches for asked in self._work.questions(verdict, stance)
                ]
            nodes.append(node)
        if more:
            fails, waits = N_("{rule} fails for its other matches too"), N_("{rule} is undecided for other matches too")
            nodes.append(note(_(fails if status == "false" else waits, rule=title), status=status))
        return nodes

    def failed(self, options: Iterable[Option], stance: Stance, *, alone: bool = False) -> list[Node]:
        """Rules that are known to fail. Of a table, only the nearest rows are shown.

        Rules that are not in force are left out, unless there are no others and these stand `alone` as the reason.
        """
        nodes: list[Node] = []
        tables: dict[str, list[tuple[Option, list[Attempt], bool]]] = {}
        listed = list(options)
        in_force = [each for each in listed if not self._work.is_out_of_force(each[0].rule.body, each[1])]
        for option in in_force or (listed if alone else []):
            candidate, given = option
            if candidate.rule.table:
                attempts, more = self.conditions.attempts(candidate.conjunction(given), given, (), stance)
                tables.setdefault(candidate.rule.table, []).append((option, attempts, more))
                continue
            if candidate.conclusion.value is None or stance.cycle:
                nodes += self.not_held(option, (), stance)
                continue
            # A value and a test of it may both show a rule. What is needed is opened first, so its node is the fuller.
            key = (candidate, *given.items())
            if key not in self._failed:
                self._failed[key] = self.not_held(option, (), stance)
            nodes += self._failed[key]
        for table, rows in tables.items():
            rows.sort(key=lambda row: min((attempt.shortfall for attempt in row[1]), default=()))
            for option, attempts, more in rows[:_MOST_ROWS]:
                nodes += self._ways(option, attempts, more, (), stance)
            if rows[0][0][0].is_sample:
                text = _("the other rows of table {table} that do not apply are not shown", table=table)
                nodes.append(Node("note", "false", text, table=table))
            elif rest := len(rows[_MOST_ROWS:]):
                text = ngettext(
                    "{count} other row of table {table} does not apply either",
                    "{count} other rows of table {table} do not apply either",
                    rest,
                    table=table,
                )
                nodes.append(Node("note", "false", text, table=table))
        return nodes
