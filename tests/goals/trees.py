"""Goal trees built by hand, to test the views apart from any solver."""

from askwhy.goals.node import Node
from askwhy.goals.tree import GoalTree

AWKWARD = '</script><b>"bold"</b> &amp; \\N {x} $title \x1b[31m\nnext'


def refusal():
    """Steps: 1 goal, 2 rule, 3 income, 4 its answer, 5 savings, 6 second rule, 7 tenure. Step 3 is shared."""
    income = Node("test", "true", "income of 900 is at most 1,500", [Node("answer", "true", "income is 900")])
    savings = Node("test", "false", "savings of 9,000 would have to be at most 3,000", actual=9000, needed=3000)
    first = Node("rule", "false", "rule main does not apply", [income, savings], rule="main", title="rule main")
    tenure = Node("mention", "unknown", "it is not known whether tenure is rent")
    second = Node("rule", "false", "rule other does not apply", [income, tenure, savings], rule="other")
    return GoalTree(Node("goal", "false", "it is not eligible", [first, second], topic="whether it is eligible"))


def chain(length):
    node = Node("fact", "true", "p(0) is a fact")
    for number in range(1, length + 1):
        rule = Node("rule", "true", "rule step applies", [node], rule="step")
        node = Node("goal", "true", f"p({number}) holds", [rule])
    return GoalTree(node)


def wide(count):
    return GoalTree(Node("aggregate", "true", "the sum", [Node("fact", "true", f"term {n}.") for n in range(count)]))


def awkward():
    return GoalTree(Node("goal", "true", AWKWARD, [Node("answer", "true", AWKWARD, value=AWKWARD)]))
