"""Where the values in an expression come from: other values, answers, aggregates, functions and modules."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, cast

from askwhy.explain import wording
from askwhy.explain.phrases import is_known
from askwhy.explain.probing import cautiously, holding, known, only
from askwhy.explain.rulebook import CALCULATIONS, HIDDEN, PLAIN, Bindings, Terms, applies_scale
from askwhy.explain.work import Stance, Work
from askwhy.explain.workings import Steps, Working
from askwhy.goals.node import Node
from askwhy.model import syntax
from askwhy.model.amount_functions import bands
from askwhy.model.syntax import (
    Aggregate,
    Call,
    Conditional,
    Expression,
    HostCall,
    Lookup,
    ModuleCall,
    Truth,
    static_type,
)
from askwhy.model.translation import _, ngettext
from askwhy.model.unknown import Undecided, Unknown
from askwhy.values import PERCENT, Row, Term, Value, exact

if TYPE_CHECKING:
    from askwhy.explain.conditions import Conditions

_MOST_TERMS_ASIDE = 50
_MOST_ADDED = 8


def nodes_of(steps: Steps) -> list[Node]:
    return list(dict.fromkeys(steps.values()))


class Operands:
    def __init__(self, work: Work, conditions: Conditions) -> None:
        self._work = work
        self._conditions = conditions

    def of(self, node: syntax.Node, bindings: Bindings, stance: Stance) -> list[Node]:
        """A node for each operand that can be named."""
        return nodes_of(self.steps(node, bindings, stance))

    def steps(self, node: syntax.Node, bindings: Bindings, stance: Stance) -> Steps:
        operands = () if self._work.brief else self._work.book.survey(node).operands
        return {operand: step for operand in operands if (step := self._operand(operand, bindings, stance))}

    def beneath(
        self, expression: Expression, bindings: Bindings, stance: Stance
    ) -> tuple[list[Node], dict[str, Working]]:
        """The children and the details of a step that gives the value of an expression."""
        whole = self.whole(expression, bindings, stance)
        steps = {expression: whole} if whole else self.steps(expression, bindings, stance)
        return nodes_of(steps), self._work.worked(expression, bindings, steps)

    def whole(self, expression: Expression, bindings: Bindings, stance: Stance) -> Node | None:
        """One node that says what an expression comes to, unless it is only a value or a pattern written out."""
        work = self._work
        if isinstance(expression, (*PLAIN, syntax.ListOf, syntax.Construct)) or not work.is_closed(
            expression, bindings
        ):
            return None
        if work.book.survey(expression).operands == (expression,):
            return self._operand(expression, bindings, stance)
        value = work.read(expression, bindings)
        steps = self.steps(expression, bindings, stance)
        operands = nodes_of(steps)
        if type(expression) is ModuleCall and is_known(value) and operands and operands[0].kind == "module":
            operands[0].children = [*operands[0].children, *operands[1:]]
            return operands[0]
        if type(expression) is Lookup and not is_known(value):
            return None
        if type(expression) is Lookup and operands and operands[0].details.get("name") == expression.name:
            node = Node("using", operands[0].status, operands[0].text, operands)
        else:
            node = self._result("calculation", expression, bindings, value, operands)
        node.details |= work.worked(expression, bindings, steps)
        return node

    def _result(
        self, kind: str, expression: Expression, bindings: Bindings, value: Value | Unknown | None, children: list[Node]
    ) -> Node:
        phrases = self._work.phrases
        formula = phrases.formula(expression, bindings)
        if value is None:
            return Node(kind, "false", _("{subject} has no value", subject=formula), children)
        if type(value) is Unknown:
            return Node(kind, "unknown", _("{subject} is not known", subject=formula), children)
        label = phrases.is_label(expression, *self._work.book.survey(expression).operands)
        result = wording.spell_fully(value, label, as_type=static_type(expression))
        if kind == "module" and type(value) is Term:
            text = _("{call} gives this {result}", call=formula, result=wording.spaced(value.name))
            return Node(kind, "true", text, children, value=value)
        if kind != "calculation" or type(expression) is syntax.FieldOf:
            return Node(kind, "true", _("{subject} is {value}", subject=formula, value=result), children, value=value)
        return Node(kind, "true", phrases.worked_out(expression, bindings, result), children, value=value)

    def _operand(self, operand: Expression, bindings: Bindings, stance: Stance) -> Node | None:
        work = self._work
        if not work.is_closed(operand, bindings):
            return None
        if type(operand) is Lookup:
            args = tuple([work.read(arg, bindings) for arg in operand.args]) if operand.args else ()
            return cautiously(work.lookup, operand.name, args, stance) if all(map(is_known, args)) else None
        if type(operand) is Call and applies_scale(operand):
            return self._scale(operand, bindings, stance)
        if isinstance(operand, CALCULATIONS):
            return self.whole(operand, bindings, stance) if work.read(operand, bindings) is not None else None
        given = only(bindings, work.book.survey(operand).names)
        value = work.read(operand, given)
        match operand:
            case Conditional():
                return self._conditional(operand, given, value, stance)
            case Aggregate():
                return self._aggregate(operand, given, value, stance)
            case Truth(condition):
                return self._result("truth", operand, given, value, [self._conditions.whole(condition, given, stance)])
            case ModuleCall() if type(value) is not Unknown and not work.brief:
                outcome = cautiously(lambda: work.evaluator.outcome(operand, given))
                return outcome and self._result("module", operand, given, value, [outcome.explain()])
            case ModuleCall() if not work.brief and (waiting := self._waiting(operand, given)):
                # Its account is of the question that it wants first; the root lists all that are missing.
                waiting.children += work.questions(value, stance)[:1]
                return self._result("module", operand, given, value, [waiting])
        kind = "function" if type(operand) is HostCall else "module"
        return self._result(kind, operand, given, value, work.questions(value, stance))

    def _conditional(self, choice: Conditional, given: Bindings, value: Value | Unknown | None, stance: Stance) -> Node:
        """The tests that led to a branch, and that branch alone."""
        children: list[Node] = []
        branch: Expression = choice
        while isinstance(branch, Conditional):
            holds = self._work.read(branch.test, given)
            wanted = not is_known(holds) or bool(holds)
            if branch.since and is_known(holds):
                if holds:
                    return self._version(branch, given, value, stance)
                branch = branch.when_false
                continue
            test = self._conditions.whole(branch.test.condition, given, stance._replace(wanted=wanted))
            children.append(test if wanted else Node("not", "true", test.text, [test]))
            if not is_known(holds):
                return self._result("choice", choice, given, value, children)
            branch = branch.when_true if holds else branch.when_false
        results, worked = self.beneath(branch, given, stance)
        children += results
        if not is_known(value):
            return self._result("choice", choice, given, value, children)
        shown = wording.spell(value, self._work.phrases.is_label(branch), as_type=static_type(choice))
        text = _("the case that gives {value} applies", value=shown)
        return Node("choice", "true", text, children, value=value, **worked)

    def _version(self, version: Conditional, given: Bindings, value: Value | Unknown | None, stance: Stance) -> Node:
        """The version of a value that is in force, with its source."""
        children, worked = self.beneath(version.when_true, given, stance)
        title = _("the version in force since {day}", day=wording.spell(version.since))
        title = wording.with_source(title, version.source)
        if not is_known(value):
            return Node("default", "unknown", _("what {rule} gives is not known", rule=title), children)
        shown = wording.spell(value, self._work.phrases.is_label(version.when_true), as_type=static_type(version))
        cited = {"source": wording.cited(version.source), **worked} if version.source else worked
        text = _("{rule} gives {value}", rule=title, value=shown)
        return Node("default", "true", text, children, value=value, since=version.since, **cited)

    def _scale(self, call: Call, bindings: Bindings, stance: Stance) -> Node:
        """`marginal(amount, scale)`, with a step for each band that the amount reaches."""
        work = self._work
        value = work.read(call, bindings)
        operands: dict[Expression, Node] = {}
        for arg in call.args:
            source = self.whole(arg, bindings, stance)
            operands.update({arg: source} if source else self.steps(arg, bindings, stance))
        sources = nodes_of(operands)
        if not is_known(value):
            return self._result("calculation", call, bindings, value, sources)
        amount, scale = (work.read(arg, bindings) for arg in call.args)
        spell = partial(wording.spell_fully, as_type=static_type(call))
        steps = []
        for band in bands(cast(Row, scale)):
            if part := band.part_of(amount):
                rate, share = wording.spell(band.rate, as_type=PERCENT), exact(band.rate * part)
                amounts = {"part": spell(part), "start": spell(band.start), "share": spell(share)}
                if band.end is None:
                    text = _("{rate} of the {part} above {start} is {share}", rate=rate, **amounts)
                else:
                    amounts["end"] = spell(band.end)
                    text = _("{rate} of the {part} above {start} and up to {end} is {share}", rate=rate, **amounts)
                steps.append(Node("calculation", "true", text.replace("the about", "about"), value=share))
        added = " + ".join(spell(step.details["value"]) for step in steps) or spell(value)
        text = " = ".join(dict.fromkeys([work.phrases.formula(call, bindings), added, spell(value)]))
        return Node(
            "calculation", "true", text, [*steps, *sources], value=value, **work.worked(call, bindings, operands)
        )

    def _waiting(self, call: ModuleCall, given: Bindings) -> Node | None:
        """A module's own account of why it cannot answer yet, if it gives one."""
        evaluator = self._work.evaluator
        with suppress(Undecided):
            if all(is_known(self._work.read(arg, given)) for arg in call.computed_args):
                outcome = cautiously(lambda: evaluator.outcome(call, given))
                return outcome and outcome.explain()
        return None

    def _aggregate(self, aggregate: Aggregate, given: Bindings, value: Value | Unknown | None, stance: Stance) -> Node:
        work = self._work
        node = self._result("aggregate", aggregate, given, value, [])
        node.details |= {"function": aggregate.function, "distinct": aggregate.distinct}
        if work.brief:
            return node
        terms = work.book.terms(aggregate, frozenset(given))
        if type(value) is Unknown:
            node.children = self._open_terms(aggregate, terms, given, stance) or work.questions(value, stance)
            return node
        cases = Counter(work.read(terms.listing, given) or ())
        for case, times in list(cases.items())[: _MOST_TERMS_ASIDE if stance.aside else None]:
            bindings = given | dict(zip(terms.names, case, strict=True))
            node.children.append(self._term(aggregate, terms, given, bindings, times, stance))
        if not cases:
            node.children.append(self._conditions.whole(aggregate.over, given, stance._replace(wanted=False)))
        elif len(node.children) < len(cases):
            node.children.append(
                Node("note", "true", _("and {count} more", count=wording.spell(len(cases) - len(node.children))))
            )
        elif aggregate.function == "sum" and not aggregate.distinct and 1 < cases.total() <= _MOST_ADDED:
            added = [
                wording.spell(term.details["value"], as_type=static_type(aggregate.term))
                for term in node.children
                for _time in range(term.details["times"])
            ]
            node.text += f" ({' + '.join(added)})"
        return node

    def _term(
        self, aggregate: Aggregate, terms: Terms, given: Bindings, bindings: Bindings, times: int, stance: Stance
    ) -> Node:
        work = self._work
        value = work.read(aggregate.term, bindings)
        attempt = holding(terms.over, bindings)
        conditions = self._conditions.listed(attempt, stance)
        results, worked = self.beneath(aggregate.term, bindings, stance)
        children = [*conditions.values(), *results]
        case = wording.case(bindings, given, aggregate.over)
        if aggregate.function == "count" and not aggregate.distinct:
            text = wording.for_case(_("one"), case)
        else:
            label = work.phrases.is_label(aggregate.term)
            if type(aggregate.term) is syntax.Variable:
                case = wording.case(bindings, given | {aggregate.term.name: value}, aggregate.over)
            text = wording.for_case(wording.spell(value, label, as_type=static_type(aggregate.term)), case)
        text = ngettext("{term}", "{term}, {count} times", times, term=text)
        node = Node(
            "term", "true", text, children, value=value, times=times, **worked, **work.bound(attempt, conditions)
        )
        own = [bindings[name] for name in terms.names]
        if work.with_workings:
            node.details["case"] = tuple(bindings[name] for name in terms.names if not name.startswith(HIDDEN))
        if work.evaluator.program.as_of and len(own) == 1 and type(own[0]) is date:
            node.details["day"] = own[0]
            if type(terms.over.conditions[0]) is syntax.Member and children[0].kind == "test":
                # The term names its day, so only what the list of days rests on is worth showing.
                node.children[:1] = children[0].children
        return node

    def _open_terms(self, aggregate: Aggregate, terms: Terms, given: Bindings, stance: Stance) -> list[Node]:
        """The matches that may or may not count, and the terms whose value is not known."""
        work, conditions = self._work, self._conditions
        nodes: list[Node] = []
        for match in cautiously(lambda: work.solve(terms.over, given)) or ():
            if work.most is not None and len(nodes) >= _MOST_TERMS_ASIDE:
                return [*dict.fromkeys(nodes), Node("note", "unknown", _("other terms may be undecided too"))]
            if match[1] is not True:
                attempts = work.undecided(terms.over, given, [match])
                nodes += [conditions.joined(attempt, stance) for attempt in attempts if attempt.findings]
            bindings = given | known(match[0])
            if type(work.read(aggregate.term, bindings)) is Unknown:
                nodes += self.beneath(aggregate.term, bindings, stance)[0]
            elif len(bindings) < len(given | match[0]):
                nodes += work.questions(work.read(aggregate.term, given | match[0]), stance)
        return list(dict.fromkeys(nodes))
