"""The goal trees of everything but a single belief, which influence.py explains."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import islice
from math import exp, log, prod
from typing import TYPE_CHECKING

import numpy as np

from askwhy.plugin import Node, note
from askwhy.plugin.algorithms.factors.factor import Table
from askwhy.plugin.plots import bars, plotted
from askwhy.plugin.wording import counted, listed, plain
from askwhy.solvers.bayes.diagnosis import Option, Standing, bits
from askwhy.solvers.bayes.graph import ancestors, blanket, drawn, trail
from askwhy.solvers.bayes.influence import belief_node, given
from askwhy.solvers.bayes.net import Evidence, Net
from askwhy.solvers.bayes.wording import percent, spread

if TYPE_CHECKING:
    from askwhy.solvers.bayes.draws import Estimates, Precision
    from askwhy.solvers.bayes.learning import Cases, Learned, Structure

_MOST_LINES = 20
_MOST_RIVALS = 3
_MOST_ANSWERS = 6


def _bounded(nodes: list[Node], total: int) -> list[Node]:
    return [*nodes, note(f"and {total - len(nodes):,} more")] if total > len(nodes) else nodes


def _with_bars(node: Node, names: Sequence[str], numbers: Sequence[float]) -> Node:
    title = node.text[:1].upper() + node.text[1:]
    return plotted(node, title, lambda figure: bars(figure.subplots(), names, numbers, "probability"))


def _with_beliefs(node: Node, net: Net, tables: Mapping[int, Table]) -> Node:
    # Of two states, the second says nothing new.
    counts = {each: 1 if len(table) == 2 < len(tables) else len(table) for each, table in tables.items()}
    states = [(each, at) for each, count in counts.items() for at in range(count)][:_MOST_LINES]
    return _with_bars(node, [net.finding(*each) for each in states], [tables[each][at] for each, at in states])


def marginals_node(net: Net, tables: Mapping[int, Table], evidence: Evidence, how: str = "") -> Node:
    shown = list(islice(tables.items(), _MOST_LINES))
    lines = [note(f"{net.called(each)}: {spread(net.states[each], table)}") for each, table in shown]
    node = Node("beliefs", "true", f"the probabilities {given(net, evidence)}{how}", _bounded(lines, len(tables)))
    return _with_beliefs(node, net, tables)


def estimates_node(net: Net, found: Estimates, evidence: Evidence, precision: Precision) -> Node:
    within = f"within {precision.error:g} with {100 * precision.confidence:g}% confidence"
    node = marginals_node(net, found.tables, evidence, f", each estimated to {within}")
    basis = f"Hoeffding's bound asks for {precision.samples:,} independent cases"
    if not found.guaranteed:
        basis += "; here it does not apply, so the error was measured from the samples' own spread"
    node.children += [note(found.account), note(basis)]
    return node


def joint_node(net: Net, variables: Sequence[int], table: Table, evidence: Evidence) -> Node:
    likeliest = np.argsort(-table, axis=None, kind="stable")[:_MOST_LINES]
    names = [net.told(zip(variables, map(int, np.unravel_index(at, table.shape)), strict=True)) for at in likeliest]
    numbers = table.ravel()[likeliest].tolist()
    lines = [note(f"{name}: {percent(number)}") for name, number in zip(names, numbers, strict=True)]
    text = f"the joint table of {net.all_called(variables)}, {given(net, evidence)}"
    return _with_bars(Node("beliefs", "true", text, _bounded(lines, table.size)), names, numbers)


def likelihood_node(net: Net, evidence: Evidence, log_probability: float) -> Node:
    text = f"the probability of {net.told(evidence.items()) or 'no evidence'} is {percent(exp(log_probability))}"
    return Node("belief", "true", text, [note(f"its natural logarithm is {log_probability:.4g}")])


def most_probable_node(net: Net, states: Evidence, probability: float, evidence: Evidence) -> Node:
    whole = states | evidence

    def line(variable: int) -> Node:
        text = net.finding(variable, states[variable])
        if net.directed:
            factor, parents = net.factors[variable], {each: whole[each] for each in net.parents[variable]}
            chance = percent(factor.table[tuple(whole[each] for each in factor.variables)])
            text += f", which has {chance} {given(net, parents) if parents else 'beforehand'}"
        return note(text)

    text = f"the most probable explanation {given(net, evidence)} has the probability {percent(probability)}"
    return Node("belief", "true", text, _bounded(list(map(line, islice(states, _MOST_LINES))), len(states)))


def separation_node(net: Net, one: int, other: int, observed: Sequence[int]) -> Node:
    pair = f"{net.called(one)} and {net.called(other)}"
    knowing = f" once {net.all_called(observed)} {'is' if len(observed) == 1 else 'are'} known" * bool(observed)
    if path := trail(net, one, other, observed):
        opening = note(f"{drawn(net, path)} is open", _colliders(net, path, observed))
        return Node("note", "true", f"{pair} may depend on each other{knowing}", [opening])
    if path := trail(net, one, other, ()):
        reason = f"every path is blocked, as {drawn(net, path)} is at {net.all_called(set(path) & set(observed))}"
    else:
        reason = "no path joins them" + ", unless through a common effect of which nothing is known" * net.directed
    return Node("note", "true", f"{pair} are independent{knowing}", [note(reason)])


def _colliders(net: Net, path: Sequence[int], observed: Sequence[int]) -> list[Node]:
    """Why each common effect on an open path does not block it."""

    def line(effect: int) -> Node:
        known = "it"
        if effect not in observed:
            known = f"its descendant {net.called(next(each for each in observed if effect in ancestors(net, [each])))}"
        return note(f"{net.called(effect)} is a common effect, which does not block the path because {known} is known")

    triples = zip(path, path[1:], path[2:], strict=False)
    effects = [middle for before, middle, after in triples if {before, after} <= set(net.parents[middle])]
    return _bounded(list(map(line, effects[:_MOST_LINES])), len(effects))


def blanket_node(net: Net, variable: int) -> Node:
    members = blanket(net, variable)
    parents, children = net.parents[variable], net.children[variable]
    others = [each for each in members if each not in (*parents, *children)]
    roles = {"parents": parents, "children": children, "children's other parents" if children else "neighbours": others}
    lines = [note(f"its {role}: {net.all_called(group)}") for role, group in roles.items() if group]
    text = f"given {net.all_called(members) or 'nothing'}, no other variable bears on {net.called(variable)}"
    return Node("note", "true", text, lines)


def learned_node(learned: Learned) -> Node:
    net, cases = learned.net, learned.cases

    def line(variable: int) -> Node:
        parents = net.parents[variable]
        if not parents:
            return note(f"{net.called(variable)}: {spread(net.states[variable], net.factors[variable].table)}")
        gain = cases.family_score(variable, parents) - cases.family_score(variable, ())
        text = f"{net.called(variable)} depends on {net.all_called(parents)}"
        return note(text + f", which changes the score by {gain:+,.1f}" * bool(cases.complete))

    lines = _bounded(list(map(line, net.order[:_MOST_LINES])), len(net.order))
    lines.append(note(f"each probability is a share of the cases, after adding {learned.smoothing:g} to every count"))
    if gaps := cases.size - cases.complete:
        lines.append(note(f"of {counted(gaps, 'row')} with gaps, each counts only for the tables that it has in full"))
    if learned.tried:
        lines.append(note(f"a search scored {learned.tried:,} sets of parents; the arrows need not point from causes"))
    text = f"a net with {counted(len(net.arrows), 'arrow')}, learned from {counted(cases.size, 'case')} of {net.name}"
    return Node("note", "true", text, lines)


def comparison_node(cases: Cases, one: Structure, other: Structure, probability: float) -> Node:
    def line(which: str, structure: Structure) -> Node:
        free = sum(
            (cases.sizes[child] - 1) * prod(cases.sizes[each] for each in parents)
            for child, parents in enumerate(structure)
        )
        return note(f"the {which} scores {cases.score(structure):,.1f}, with {counted(free, 'free number')}")

    def difference(child: int) -> Node:
        gain = cases.family_score(child, one[child]) - cases.family_score(child, other[child])
        first, second = (cases.known.all_called(each[child]) or "nothing" for each in (one, other))
        return note(f"{cases.known.called(child)} depends on {first} rather than on {second}: {gain:+,.1f}")

    differing = [child for child in range(len(one)) if one[child] != other[child]]
    text = f"from even odds, {counted(cases.complete, 'case')} bring the first structure to {percent(probability)}"
    scale = note(f"a score is the logarithm of the cases' probability, so {log(10):.1f} more is ten times as likely")
    lines = _bounded(list(map(difference, differing[:_MOST_LINES])), len(differing))
    return Node("note", "true", text, [line("first", one), line("second", other), *lines, scale])


def _leading(net: Net, now: Standing, variables: Sequence[int]) -> str:
    return listed(
        [
            f"{net.finding(each, int(now.beliefs[each].argmax()))} at {percent(now.beliefs[each].max())}"
            for each in variables
        ]
    )


def diagnosis_node(net: Net, now: Standing, evidence: Evidence, confidence: float) -> Node:
    if now.doubtful:
        text = f"nothing more can be asked, which leaves {_leading(net, now, now.doubtful)}, short of"
    else:
        text = f"the evidence puts {_leading(net, now, list(now.beliefs))}, which reaches"
    beliefs = [belief_node(net, each, None, evidence) for each in islice(now.beliefs, _MOST_LINES)]
    node = Node("beliefs", "true", f"{text} {percent(confidence)}", _bounded(beliefs, len(now.beliefs)))
    return _with_beliefs(node, net, now.beliefs)


def question_node(net: Net, now: Standing, confidence: float) -> Node:
    best, *rivals = now.options

    def worth(option: Option) -> str:
        return f"{net.called(option.variable)} ({option.bits:.3g} bits for a cost of {option.cost:g})"

    lines = [note(f"of all that can be asked, {worth(best)} is expected to tell most for its cost")]
    hypothesis, joint = max(best.joints.items(), key=lambda pair: bits(pair[1]))
    leading = int(now.beliefs[hypothesis].argmax())
    for state, chance in islice(enumerate(joint.sum(0)), _MOST_ANSWERS):
        if chance:
            outcome = f"{net.finding(hypothesis, leading)} goes to {percent(joint[leading, state] / chance)}"
            lines.append(
                note(f"if it is {plain(net.states[best.variable][state])} ({percent(chance)} likely), {outcome}")
            )
    if rivals:
        lines.append(note(f"next best: {listed(list(map(worth, rivals[:_MOST_RIVALS])))}"))
    text = f"the evidence so far puts {_leading(net, now, now.doubtful)}, short of {percent(confidence)}"
    return Node("and", "unknown", text, lines)
