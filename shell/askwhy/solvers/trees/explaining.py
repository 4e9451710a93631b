"""Goal trees for what was learned, and for one case."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import isclose, log2

from askwhy.plugin import Node, Value, note
from askwhy.plugin.results import some
from askwhy.plugin.wording import counted, literal, readable
from askwhy.solvers.trees.growing import Branch, Candidate
from askwhy.solvers.trees.simplifying import Path, tests_at
from askwhy.solvers.trees.writing import Writer

_MOST_BRANCHES = 400
_MOST_RULES = 200
_MOST_TESTS = 20
_MOST_TERMS = 10


def _disorder(counts: Sequence[int]) -> float:
    total = sum(counts)
    return sum(count / total * log2(total / count) for count in counts if count)


def learned_node(writer: Writer) -> Node:
    rules = list(writer.rules.values())
    lines = [Node("step", "true", writer.sentence(rule)) for rule in rules[:_MOST_RULES]]
    if len(rules) > _MOST_RULES:
        lines.append(Node("step", "true", f"and {len(rules) - _MOST_RULES:,} more"))
    steps = [
        _tree_node(writer),
        Node("call", "true", "its paths give these rules, once needless conditions and rules are dropped", lines),
        writer.learned.fit.node("on the rows that they were learned from"),
    ]
    return Node("call", "true", writer.summary(), steps)


def _tree_node(writer: Writer) -> Node:
    learned = writer.learned
    tree = learned.tree
    nodes = [Node("step", "true", "the identification tree")]
    for node, branch in zip(nodes, tree.branches, strict=False):
        rows, most = sum(branch.counts), max(branch.counts)
        outcome = readable(learned.classes[branch.counts.index(most)])
        if branch.codes is None:
            node.text += f": {outcome}, in {most:,} of {counted(rows, 'row')}"
        elif len(nodes) > _MOST_BRANCHES or branch.child != len(nodes):
            node.text += f": {counted(rows, 'row')}, parted by further tests that are not shown"
        else:
            parts = [child.counts for child in tree.branches[branch.child : branch.child + len(branch.codes)]]
            left = sum(sum(counts) * _disorder(counts) for counts in parts) / rows
            name = writer.names[learned.features[branch.feature].name]
            node.text += f": {counted(rows, 'row')} with disorder {_disorder(branch.counts):.3f}"
            node.text += f", of which {name} leaves {left:.3f}"
            ways = [Node("step", "true", writer.condition(each)) for each in tests_at(branch, tree, learned.features)]
            node.children = [_weighed(writer, branch), *ways] if branch.candidates else ways
            nodes += ways
    return nodes[0]


def _weighed(writer: Writer, branch: Branch) -> Node:
    def line(test: Candidate) -> Node:
        feature, rows = writer.learned.features[test.feature], test.sizes.sum()
        name = writer.names[feature.name]
        if feature.is_ordered:
            name += f" <= {literal(feature.threshold(*(int(each[0]) for each in test.codes))[0])}"
            ways = ["yes", "no"]
        else:
            ways = [readable(feature.values[each[0]]) for each in test.codes]
        terms = [
            f"{size}/{rows} × {each:.3f} ({way})"
            for size, each, way in zip(test.sizes, test.disorders, ways, strict=True)
        ]
        cost = f", at a cost of {literal(feature.cost)}" * (feature.cost != 1)
        shown = terms[:_MOST_TERMS] + ["..."] * (len(terms) > _MOST_TERMS)
        return note(f"{name} leaves {test.disorder:.3f} = {' + '.join(shown)}{cost}")

    ranked = sorted(branch.candidates, key=lambda each: (round(each.disorder, 9), each.feature != branch.feature))
    lines = some(ranked, _MOST_TESTS, line, "tests")
    if len(ranked) > 1 and ranked[0].feature == branch.feature and isclose(ranked[0].disorder, ranked[1].disorder):
        lines.append(note("a tie goes to the test that is better on the whole table, and then to the earlier column"))
    return note("the disorder that each test leaves", lines)


def case_node(writer: Writer, path: Path, answers: Mapping[int, Value]) -> Node:
    rule = writer.rules[path]
    steps = []
    for test, condition in zip(path.tests, rule.conditions, strict=True):
        feature = writer.learned.features[test.feature]
        remark = ", as a gap is taken to be" if answers[test.feature] == feature.assumed else ""
        steps.append(Node("test", "true", f"{condition}: it is {readable(answers[test.feature])}{remark}"))
    text = f"{writer.goal} is {readable(rule.outcome)}, by the {writer.summary()}"
    return Node("call", "true", text, [Node("step", "true", writer.sentence(rule), steps)])
