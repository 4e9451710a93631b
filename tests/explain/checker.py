"""Replays an explanation against the rules. It believes nothing that the tree says, and uses none of the engine."""

from collections import Counter
from contextlib import suppress
from itertools import pairwise

import networkx as nx

from askwhy.model import syntax as s
from askwhy.model.unknown import Unknown
from tests.engine.oracle import AGGREGATES, FALSE, MAYBE, TRUE, UNKNOWN
from tests.explain.world import COMPARISONS, Unbound, names

TRUTH = {"true": TRUE, "false": FALSE, "unknown": MAYBE}


def below(root, enter):
    found = {root: None}
    pending = [root]
    while pending:
        for child in enter(pending.pop()):
            if child not in found:
                found[child] = None
                pending.append(child)
    return list(found)


class Checker:
    """`checked` counts what was really verified, so that a test can tell that it was not idle."""

    def __init__(self, world):
        self.world = world
        self.program = world.program
        self.rules = {rule.name: rule for rule in self.program.rules}
        self.checked = Counter()

    def check(self, root):
        nodes = below(root, lambda node: node.children)
        graph = nx.DiGraph((id(node), id(child)) for node in nodes for child in node.children)
        assert nx.is_directed_acyclic_graph(graph), "a step rests on itself"
        for node in nodes:
            assert node.text
            if "name" in node.details:
                self.statement(node)
            if check := getattr(self, f"check_{node.kind}", None):
                with suppress(Unbound):
                    check(node)
        if root.status == "true":
            self.complete(root)
        if root.status == "unknown":
            self.missing(root, nodes)

    def agree(self, status, truth, node):
        """Where something unknown binds a variable, the language lets a result stay unknown that is really settled."""
        assert TRUTH[status] == truth or (status == "unknown" and not self.world.sharp), f"untrue: {node.text}"

    def statement(self, node):
        name, args = node.details["name"], node.details["args"]
        declared = self.program.declarations[name]
        if declared.kind == "relation":
            rows = self.world.rows(name, args).items()
            fitting = [truth for row, truth in rows if all(a is None or a == b for a, b in zip(args, row, strict=True))]
            self.agree(node.status, max(fitting, default=FALSE), node)
        else:
            value = self.world.value(name, args)
            is_no = value is None or (declared.type is None and declared.kind == "question" and not value)
            self.agree(node.status, MAYBE if value is UNKNOWN else FALSE if is_no else TRUE, node)
            if node.status == "true" and node.kind != "circle":
                assert node.details["value"] == value, f"wrong value: {node.text}"
        self.checked["statements"] += 1

    def check_fact(self, node):
        assert (node.details["name"], node.details["args"]) in self.world.stated, f"never stated: {node.text}"

    def check_goal(self, node):
        if node.details.get("elided") or "name" not in node.details:
            return
        name, args = node.details["name"], node.details["args"]
        ways = [child for child in node.children if child.kind == "rule"]
        for way in ways:
            assert any(self.may_conclude(each, name, args) for each in self.rules[way.details["rule"]].conclusions)
        if node.status == "true":
            first = node.children[0]
            assert first.status == "true" and not first.details.get("overridden"), f"no proof of: {node.text}"
            if first.kind == "rule":
                assert self.concludes(first, node), f"{first.text} does not give: {node.text}"
            else:
                assert first.kind == "default" and first.details["value"] == node.details["value"]
        elif node.status == "unknown":
            assert any(child.status == "unknown" for child in node.children), f"nothing is open under: {node.text}"
        if node.status == "false" or node.children[0].kind == "default":
            self.every_rule_is_shown(node, ways)

    def may_conclude(self, conclusion, name, args):
        seen = {}
        return conclusion.name == name and all(
            value is None
            or (
                (arg.value == value if isinstance(arg, s.Constant) else True)
                and (seen.setdefault(arg.name, value) == value if isinstance(arg, s.Variable) else True)
            )
            for arg, value in zip(conclusion.args, args, strict=True)
        )

    def concludes(self, way, goal):
        for conclusion in self.rules[way.details["rule"]].conclusions:
            if conclusion.name == goal.details["name"]:
                bound = self.world.unify(conclusion.args, goal.details["args"], way.details["bindings"])
                if bound is not None and (
                    conclusion.value is None or self.world.evaluate(conclusion.value, bound) == goal.details["value"]
                ):
                    return True
        return False

    def every_rule_is_shown(self, node, ways):
        assert all(way.status == "false" for way in ways)
        shown = {way.details["rule"] for way in ways}
        notes = [child for child in node.children if child.kind == "note"]
        for rule, conclusion in self.program.concluding.get(node.details["name"], ()):
            if self.may_conclude(conclusion, node.details["name"], node.details["args"]) and rule.name not in shown:
                assert any((rule.table or rule.name) in note.text for note in notes), f"{rule.name} is left out"
        self.checked["refusals"] += 1

    def check_rule(self, node):
        rule, bound = self.rules[node.details["rule"]], node.details["bindings"]
        statuses = {child.status for child in node.children}
        assert statuses <= {"true"} if node.status == "true" else node.status in statuses, f"no cause for: {node.text}"
        for place, child in zip(node.details["parts"], node.children, strict=False):
            if place < len(rule.body):
                with suppress(Unbound):
                    self.condition(rule, rule.body[place], bound, child)
        if node.status == "true":
            assert set(node.details["parts"]) >= set(range(len(rule.body))), f"a condition is left out: {node.text}"
            assert self.world.truth(rule.body, bound, self.evidence(node)) == TRUE, f"does not follow: {node.text}"
        self.checked[f"{node.status} rules"] += 1

    def condition(self, rule, condition, bound, child):
        shared = {name for part in (*rule.body, *rule.conclusions) for name in names(part, level=True)}
        if (names(condition) - names(condition, level=True)) & shared - bound.keys():
            raise Unbound
        self.agree(child.status, self.world.truth([condition], bound), child)
        if child.kind == "test" and isinstance(condition, s.Compare) and child.status != "unknown":
            sides = [self.world.maybe(side, bound) for side in (condition.left, condition.right)]
            for key in ("actual", "needed"):
                if key in child.details and not isinstance(child.details[key], Unknown):
                    assert child.details[key] in sides, f"wrong {key} value: {child.text}"
        self.checked["conditions"] += 1

    def evidence(self, rule_node):
        """The rows that the tree offers as this rule's premises."""

        def enter(node):
            is_joint = node is rule_node or node.kind in ("and", "or", "using")
            return [child for child in node.children if child.status == "true"] if is_joint else []

        cited = [node for node in below(rule_node, enter) if node.kind in ("goal", "fact")]
        return {(node.details["name"], node.details["args"]) for node in cited}

    def check_test(self, node):
        actual, needed = node.details.get("actual"), node.details.get("needed")
        if not any(side is None or isinstance(side, Unknown) for side in (actual, needed)):
            holds = COMPARISONS[node.details["operator"]](actual, needed)
            assert node.status == ("true" if holds else "false"), f"wrong arithmetic: {node.text}"
            self.checked[f"{node.status} tests"] += 1

    def check_aggregate(self, node):
        if node.status != "unknown" and all(child.kind != "note" for child in node.children):
            counted = [child.details for child in node.children if child.kind == "term"]
            terms = [term.get("value") for term in counted for _ in range(term["times"])]
            total = AGGREGATES[node.details["function"]](set(terms) if node.details["distinct"] else terms)
            value = node.details.get("value")
            value = tuple(sorted(value)) if node.details["function"] == "list" else value
            assert total == value, f"the terms do not come to: {node.text}"
            self.checked["aggregates"] += 1

    def check_not(self, node):
        assert TRUTH[node.status] == 1 - TRUTH[node.children[0].status], node.text

    def check_and(self, node):
        assert TRUTH[node.status] == min((TRUTH[child.status] for child in node.children), default=TRUE), node.text

    def check_or(self, node):
        assert TRUTH[node.status] == max((TRUTH[child.status] for child in node.children), default=FALSE), node.text

    check_all, check_any = check_and, check_or

    def complete(self, root):
        """A proof goes all the way down to facts, answers and tests."""

        def enter(node):
            children = node.children[:1] if node.kind == "goal" else node.children
            return [child for child in children if child.status == "true" and not child.details.get("overridden")]

        for node in below(root, enter):
            assert node.kind != "circle" and not node.details.get("elided"), f"the proof stops at: {node.text}"

    def why(self, root, question):
        """Each step from the goal down to the question is undecided, and each rule on the way really has that step."""
        path = [root]
        while not path[-1].details.get("asked"):
            path.append(next(child for child in path[-1].children if child.children or child.details.get("asked")))
        assert (path[-1].details["name"], path[-1].details["args"]) == question
        for node, lower in pairwise(path):
            assert node.status == lower.status == "unknown"
            if "name" in node.details:
                self.statement(node)
            if lower.kind == "rule":
                conclusions = self.rules[lower.details["rule"]].conclusions
                assert any(self.may_conclude(each, node.details["name"], node.details["args"]) for each in conclusions)
                with suppress(Unbound):
                    self.check_rule(lower)
        self.checked["questions"] += 1

    def missing(self, root, nodes):
        """The questions in the tree are those that the engine says could settle it."""
        asked = {written(node.details["name"], node.details["args"]) for node in nodes if node.kind == "question"}
        assert asked, "nothing is missing"
        self.checked["unknowns"] += 1
        if self.world.sharp:
            assert needs_only(root, set(root.details["missing"]), set()), f"not needed: {asked}"
            self.checked["unknowns that leave a question out"] += asked != set(root.details["missing"])


def needs_only(node, missing, seen):
    """A rule may also show an undecided match that another of its matches makes needless."""
    if node.kind == "question":
        return written(node.details["name"], node.details["args"]) in missing
    if node in seen:
        return True
    matches = {}
    for child in node.children:
        matches.setdefault(child.details["rule"] if child.kind == "rule" else child, []).append(child)
    return all(any(needs_only(each, missing, seen | {node}) for each in same) for same in matches.values())


def written(name, args):
    return f"{name}({', '.join(map(str, args))})" if args else name


def failing_tests(root):
    """The failed comparisons that a refusal rests on."""
    failed = below(root, lambda node: [child for child in node.children if child.status == "false"])
    return [node for node in failed if node.kind == "test" and {"actual", "needed"} <= node.details.keys()]
