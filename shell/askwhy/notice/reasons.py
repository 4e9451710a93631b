"""The reasons of a notice: the conditions that held where a goal holds, and the nearest miss where it does not."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from askwhy.explain.workings import Working
from askwhy.goals.node import Node
from askwhy.model.translation import _, ngettext
from askwhy.notice.amounts import Figures, Scope
from askwhy.notice.comparisons import described, stated, testable, verdict, why_zero, within
from askwhy.notice.content import Reason
from askwhy.notice.figures import Figure, origin
from askwhy.notice.words import Vocabulary, cited, sentence
from askwhy.values import is_number, type_of

_DEEPEST = 3
"""How many levels of conditions that are met stand under a goal. A failure is followed to its test."""
_MOST_POINTS = 32
_MOST_UNDER_ONE = 10
_MOST_OTHER_WAYS = 2
_MOST_CASES = 4
_MOST_FOLLOWED = 200
_MOST_SENTENCES = 6
_MOST_FACTS = 12
_STATEMENTS = ("goal", "fact", "absent", "answer", "circle")
_CALCULATIONS = ("default", "choice", "calculation", "using", "truth")


class Setting(NamedTuple):
    """Where a condition stands. It is not `wanted` under a `not`, nor where nothing hangs on its failing."""

    scope: Scope
    wanted: bool = True
    is_keyed: bool = False
    """In a row of a table, where a range that an answer falls in is not worth a sentence."""


@dataclass(eq=False)
class Point:
    """A reason in the making. `about` is the goal whose own reasons may follow."""

    sentences: list[str]
    about: Node | None = None
    wanted: bool = True
    source: str = ""
    points: list[Point] = field(default_factory=list)
    compared: Sequence[Figure] = ()
    met: str = ""
    """The operator of the one test that it states, if that holds."""

    def join(self, other: Point) -> None:
        """Take in another test of the same thing. Two ends of a range become one sentence."""
        if (self.met, other.met) == (">=", "<=") and len(self.sentences) == len(other.sentences) > 1:
            self.sentences[-1] = within(self.compared[0], self.compared[1], other.compared[1])
        else:
            self.sentences += [each for each in other.sentences if each not in self.sentences]
        self.compared, self.met = [*self.compared, *other.compared], ""


class Reasons:
    def __init__(self, words: Vocabulary, figures: Figures) -> None:
        self._words, self._figures = words, figures
        self._told: set[Node] = set()
        self._said: set[str] = set()
        self.tested: list[Figure] = []
        """The amounts that the reasons compare."""

    def statement(self, node: Node) -> str:
        """What a goal, a fact or an answer comes to, as a sentence."""
        name, args, words = node.details["name"], node.details["args"], self._words
        if node.status == "unknown":
            return sentence(words.undecided(name, args))
        if "value" in node.details:
            return sentence(words.valued(name, args, node.details["value"]))
        if words.declarations[name].kind == "relation":
            return sentence(words.statement(name, args, node.status == "true"))
        return sentence(_("{subject} does not apply", subject=words.label(name, args)))

    def of(self, goals: Sequence[Node], lead: Node | None) -> list[Reason]:
        """The first goal has the most room. If only the `lead` of the notice has reasons, they are not put under it."""
        self._told.update(goals)
        tops = [Point([self.statement(goal)], goal) for goal in goals]
        serial = count()
        waiting = [(min(at, 1), next(serial), top, at == 0) for at, top in enumerate(tops)]
        room = _MOST_POINTS
        for _turn in range(_MOST_FOLLOWED):
            if not waiting:
                break
            depth, _serial, point, may_refuse = heapq.heappop(waiting)
            assert point.about
            source, points = self._grounds(point.about, point.wanted, is_top=point is tops[0])
            points = _shortened([each for each in points if each.about not in goals])
            if depth and len(points) > room:
                continue
            point.source, point.points = source, points
            room -= len(points) - (len(points) == 1)
            way = origin(point.about)
            is_granted = point.wanted and way is not None and way.kind == "rule" and bool(way.children)
            for each in _all(points):
                self._said.update(each.sentences)
                self.tested += each.compared
                if each.about and each.about not in self._told:
                    is_refusal = may_refuse and not is_granted and each.wanted == (each.about.status == "false")
                    if (deeper := depth + (not is_refusal)) < _DEEPEST:
                        self._told.add(each.about)
                        heapq.heappush(waiting, (deeper, next(serial), each, is_refusal))
        explained = [top for top in tops if top.points]
        if explained == tops[:1] and explained and tops[0].about is lead:
            reasons = map(_reason, tops[0].points)
            return [each._replace(source=each.source or tops[0].source) for each in reasons]
        return [_reason(top) for top in explained]

    def behind(self, figures: Sequence[Figure]) -> list[str]:
        """The facts that chose the rules for these amounts, apart from those that the reasons have given."""
        facts: dict[str, None] = {}
        goals = [figure.node for figure in figures if figure.node and figure.node.kind == "goal"]
        seen: set[Node] = set()
        compared: list[Figure] = []
        for goal in goals:
            way = origin(goal) if "value" in goal.details else None
            if goal not in seen and (way or goal.status == "false"):
                seen.add(goal)
                for point in _all(self._choices(goal, way, False) if way else self._grounds(goal, False, False)[1]):
                    text = " ".join(point.sentences)
                    if not self._said.issuperset(point.sentences) and point.about not in self._told:
                        facts[text] = None
                        goals += [point.about] if point.about else []
                        compared += point.compared
            if len(facts) >= _MOST_FACTS:
                break
        # A fact that a fuller one begins with need not stand alone too.
        fullest = [text for text in facts if not any(other.startswith(f"{text} ") for other in facts)][:_MOST_FACTS]
        answers = self._unsaid_answers(compared, " ".join([*self._said, *fullest]).casefold())
        return [*answers, *fullest][:_MOST_FACTS]

    def _unsaid_answers(self, figures: Sequence[Figure], said: str) -> list[str]:
        """The answers that functions turned into these figures, such as the date of birth behind an age."""
        used = [each for figure in figures if figure.formula for each in _arguments(figure.formula)]
        answers = {each.node: None for each in used if each.is_given and each.label.casefold() not in said}
        return [self.statement(node) for node in answers if node and node.kind == "answer"]

    def _grounds(self, goal: Node, wanted: bool, is_top: bool) -> tuple[str, list[Point]]:
        """The source that settled a goal, and the points that did."""
        way = origin(goal)
        failed = [child for child in goal.children if child.kind == "rule" and child.status == "false"]
        if removal := next((each for each in failed if "removed" in each.details), None):
            setting = Setting(self._figures.scope(removal, {}))
            then = [point for child in removal.children for point in self._points(child, setting)]
            lead = _("This was so earlier. It stopped being so for these reasons.")
            return removal.details.get("source", ""), [Point([lead], points=then)]
        is_worked = "value" in goal.details and self._figures.named(goal).is_worked
        if way and (points := self._choices(goal, way, wanted, with_branches=not is_worked)):
            return way.details.get("source", ""), points
        value = goal.details.get("value")
        is_fallback = value is not None and (is_top or not is_number(value) or value == 0)
        if not failed or (way and (not is_fallback or self._figures.named(goal).formula)):
            return (way.details.get("source", "") if way else ""), []
        missed = _nearest(failed)
        nearest = missed.details["rule"]
        cases = [each for each in failed if each.details["rule"] == nearest][:_MOST_CASES]
        points = [point for case in cases for point in self._conditions(case, Setting({}, wanted))]
        others = {each.details["rule"]: each for each in reversed(failed) if each not in cases and is_top and not way}
        for other in [each for each in reversed(others.values()) if "table" not in each.details][:_MOST_OTHER_WAYS]:
            own = [each for each in self._conditions(other, Setting({})) if not _repeats(each, points)]
            if own and other.details["rule"] != nearest:
                lead = _("Another rule was also checked, and is not met.")
                points.append(Point([lead], source=other.details.get("source", ""), points=own))
        return missed.details.get("source", ""), points

    def _choices(self, goal: Node, way: Node, wanted: bool, *, with_branches: bool = True) -> list[Point]:
        """The conditions of the rule that held, and the tests that chose a branch of what it gives."""
        scope = self._figures.parameters(goal, way) if "value" in goal.details else {}
        setting = Setting(scope, True, "table" in way.details and not wanted)
        points = self._conditions(way, setting) if way.kind == "rule" else []
        if not with_branches:
            return points
        setting = setting._replace(scope=self._figures.scope(way, scope))
        results = [each.step for each in way.details.get("variables", {}).values() if each.operator == "step"]
        for result in results if way.kind == "rule" else way.children:
            points += self._within(result, setting)
        if "value" in goal.details and not is_number(goal.details["value"]):
            points += [Point([text]) for text in [described(self._figures.named(goal))] if text]
        return points

    def _within(self, node: Node, setting: Setting) -> list[Point]:
        """The conditions inside a calculation, and the values in it that are not amounts."""
        if node.kind == "private":
            return self._points(node, setting)
        if node.kind == "truth":
            return self._conditions(node, setting._replace(wanted=False))
        if node.kind == "aggregate" and (node.details["function"] == "count" or not node.details.get("value")):
            return [point for child in node.children for point in self._points(child, setting._replace(wanted=False))]
        if node.kind == "goal" and "value" in node.details and not type_of(node.details["value"]).is_ordered:
            return self._points(node, setting)
        if node.kind not in _CALCULATIONS:
            return []
        result = node.details["working"].step if node.kind == "choice" and "working" in node.details else None
        return [
            point
            for child in node.children
            for point in (self._within if node.kind != "choice" or child is result else self._points)(child, setting)
        ]

    def _conditions(self, node: Node, setting: Setting) -> list[Point]:
        """The points for those children of a step that give it its status."""
        variables = node.details.get("variables", {}).values()
        naming = {each.step for each in variables if each.operator == "step"}
        setting = setting._replace(scope=self._figures.scope(node, setting.scope))
        points: list[Point] = []
        by_subject: dict[str, Point] = {}
        for child in node.children:
            if (child.status == node.status or node.kind == "truth") and child not in naming:
                for point in self._points(child, setting):
                    same = point if point.points else by_subject.setdefault(point.sentences[0], point)
                    if same is point:
                        points.append(point)
                    else:
                        same.join(point)
        return points

    def _points(self, node: Node, setting: Setting) -> list[Point]:
        kind, details = node.kind, node.details
        if kind in _STATEMENTS and "name" in details:
            if self._words.declarations[details["name"]].collects:
                return [point for way in node.children[:1] for point in self._conditions(way, setting)]
            return [Point([self.statement(node)], self._to_open(node), setting.wanted)]
        if kind == "premise" and "relation" in details:
            claim = self._words.statement(details["relation"], details["row"], True)
            return [Point([sentence(_("at that time, {claim}", claim=claim) if "gone" in details else claim)])]
        if kind == "private":
            return [Point([_("This rests on records that are not shown here.")])]
        if kind == "test":
            return self._test([node], setting) if "sides" in details else []
        if kind == "not":
            return self._negated(node, setting)
        if kind == "using":
            return self._points(node.children[0], setting)
        if kind == "or" and node.status == "false" and setting.wanted:
            return self._alternatives(node, setting)
        if kind in ("and", "or", "all", "any", "term"):
            return self._conditions(node, setting)
        return self._within(node, setting) if kind in (*_CALCULATIONS, "aggregate") else []

    def _to_open(self, node: Node | None) -> Node | None:
        """A goal, unless a worksheet will account for it."""
        if node is None or node.kind != "goal" or "name" not in node.details:
            return None
        return None if "value" in node.details and self._figures.named(node).is_worked else node

    def _negated(self, node: Node, setting: Setting) -> list[Point]:
        """What is so beneath a `not` is stated as it stands, so that no denial is ever denied."""
        if "exception" in node.details and node.status == "true":
            return []
        inner = setting._replace(wanted=False)
        points = [point for child in node.children for point in self._points(child, inner)]
        if "exception" in node.details:
            return [Point([_("An exception applies.")], source=node.details.get("source", ""), points=points)]
        return points

    def _alternatives(self, node: Node, setting: Setting) -> list[Point]:
        """An `or` that fails. Its tests would not all have to change."""
        tests = [child for child in node.children if child.details.get("operator") == "=" and "sides" in child.details]
        if len(tests) == len(node.children) > 1 and len({test.details["sides"][0] for test in tests}) == 1:
            return self._test(tests, setting)
        points = self._conditions(node, setting)
        if len(node.children) > 1 and any(point.compared for point in points):
            return [Point([_("At least one of the following would have to be different.")], points=points)]
        return points

    def _test(self, tests: Sequence[Node], setting: Setting) -> list[Point]:
        """One test, or several that compare the same thing with different values."""
        node, sides = tests[0], tests[0].details["sides"]
        if len(sides) == 1 or (sides[0].operator == "variable" and sides[0].value is None):
            return [point for child in node.children for point in self._points(child, setting._replace(wanted=False))]
        if any(_is_unwritten(side) for side in sides) or _only_binds(sides[0], sides[1], node, setting.scope):
            return []
        tested = testable(self._figures.of(sides[0], setting.scope), _("the amount that was checked"))
        limits = [self._figures.of(test.details["sides"][1], setting.scope, tested.type) for test in tests]
        limits = [testable(limit, _("the limit")) for limit in limits]
        operator = node.details["operator"] if len(tests) == 1 else "in"
        sentences = [stated(tested)]
        if is_number(tested.value) and not setting.is_keyed:
            sentences += filter(None, [described(tested)])
        is_keyed_answer = setting.is_keyed and tested.is_given and not limits[0].label
        holds = node.status == "true"
        compared = None if is_keyed_answer else verdict(operator, tested, limits, holds, setting.wanted)
        sentences += filter(None, [compared])
        if setting.wanted and node.status == "false" and tested.value == 0:
            sentences += filter(None, [why_zero(tested)])
        goal = self._to_open(tested.node) if tested.node and "value" in tested.node.details else None
        point = Point(sentences, goal, False, compared=[tested, *limits], met=operator if holds and compared else "")
        point.points = [
            each for child in node.children if child.kind == "aggregate" for each in self._within(child, setting)
        ]
        return [point]


def _nearest(failed: Sequence[Node]) -> Node:
    """The rule that came furthest. Of those that fail for the same cause, the most general one speaks for all.

    An exception or a stronger rule is for a special case, so its failure is not why the ordinary rule gives nothing.
    """
    lowest = min(rule.details.get("rank", ()) for rule in failed)
    failed = [rule for rule in failed if rule.details.get("rank", ()) == lowest]

    def causes(rule: Node) -> list[str]:
        return [child.text for child in rule.children if child.status == "false"]

    def met(rule: Node) -> int:
        return sum(child.status == "true" for child in rule.children)

    furthest = min(failed, key=lambda rule: (len(causes(rule)) + rule.details.get("untried", 0), -met(rule)))
    return min((rule for rule in failed if causes(rule) == causes(furthest)), key=met)


def _arguments(formula: Figure) -> Iterator[Figure]:
    for each in formula.uses or ():
        yield from [each] if each.uses is None else _arguments(each)


def _is_unwritten(side: Working) -> bool:
    return side.operator == "variable" and not side.name[0].isalpha()


def _only_binds(tested: Working, limit: Working, test: Node, scope: Scope) -> bool:
    """As `?person in members` does, or a pattern that takes a list apart."""
    is_listed = test.details["operator"] == "in" and limit.operator not in ("constant", "other")
    is_bare = tested.operator == "other" or (tested.operator == "variable" and (is_listed or tested.name not in scope))
    return is_bare and test.status == "true" and test.details["operator"] in ("in", "=", "!=")


def _repeats(point: Point, others: Sequence[Point]) -> bool:
    return any(point.sentences == other.sentences for other in others)


def _shortened(points: list[Point]) -> list[Point]:
    different = [point for at, point in enumerate(points[:_MOST_FOLLOWED]) if not _repeats(point, points[:at])]
    if len(different) <= _MOST_UNDER_ONE:
        return different
    rest = len(different[_MOST_UNDER_ONE:]) + len(points[_MOST_FOLLOWED:])
    more = ngettext("There is {count} more reason.", "There are {count} more reasons.", rest)
    return [*different[:_MOST_UNDER_ONE], Point([more])]


def _all(points: Sequence[Point]) -> Iterator[Point]:
    for point in points:
        yield point
        yield from _all(point.points)


def _reason(point: Point) -> Reason:
    """A point runs on into the only one beneath it, and into a few that have none of their own."""
    sentences, sources, points = list(point.sentences), [point.source], _shortened(point.points)
    while len(points) == 1:
        sentences, sources = [*sentences, *points[0].sentences], [*sources, points[0].source]
        points = _shortened(points[0].points)
    if len(sentences) > _MOST_SENTENCES:
        sentences[2 : -_MOST_SENTENCES + 2] = []
    further = [text for each in points for text in each.sentences]
    if not any(each.points for each in points) and len(sentences) + len(further) <= _MOST_SENTENCES - 2:
        sentences, sources, points = sentences + further, [*sources, *(each.source for each in points)], []
    return Reason(" ".join(sentences), cited(sources[-_MOST_SENTENCES:]), tuple(map(_reason, points)))
