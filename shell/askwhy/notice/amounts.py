"""The amounts in a goal tree, as figures.

What makes no difference is folded away here: a zero in a sum, a fixed limit that is not reached, a rounding that
changes nothing. Named amounts are opened one at a time, since a tree may be far deeper than a notice can show.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from math import prod

from askwhy.explain import wording
from askwhy.explain.workings import Working
from askwhy.goals.node import Node
from askwhy.model.amount_functions import bands
from askwhy.model.program import Declaration
from askwhy.model.translation import _
from askwhy.notice import functions
from askwhy.notice.figures import Figure, Operation, Step, origin
from askwhy.notice.words import Vocabulary, exactly, listed, named, shown, spaced
from askwhy.values import ANY, PERCENT, Type, Value, exact, is_number

_OPERATIONS: dict[str, Operation] = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "^": "power"}
_LIMITS: dict[str, Operation] = {"min": "at most", "max": "at least"}
_MOST_TERMS = 25
_MOST_ZEROS = 4

Scope = Mapping[str, Figure]
"""The figures that variables stand for."""


class Figures:
    def __init__(self, words: Vocabulary, recursive: Collection[str]) -> None:
        self._words, self._recursive = words, recursive
        self._named: dict[Node, Figure] = {}

    def named(self, node: Node, arguments: Sequence[Figure] = ()) -> Figure:
        """The value of a goal, a fact or an answer. `arguments` say where its arguments come from."""
        if node not in self._named:
            details, way = node.details, origin(node) if node.kind == "goal" else None
            declared = self._words.declarations[details["name"]]
            source = (way and way.details.get("source")) or (declared.undated or declared).source or ""
            if node.kind == "answer":
                source = _("assumed") if details["assumed"] else _("as answered")
            self._named[node] = Figure(
                details["value"],
                declared.static_type,
                self._words.label(declared.name, details["args"]),
                source,
                is_label=wording.is_label(declared),
                is_key=(declared.undated or declared).key,
                is_given=node.kind == "answer" or (node.kind == "fact" and bool(details["args"])),
                node=node,
                open=partial(self._given_by, node, way, arguments, declared.static_type) if way else None,
            )
        return self._named[node]

    def _given_by(self, goal: Node, way: Node, arguments: Sequence[Figure], kind: Type) -> Figure | None:
        if "working" not in way.details:
            return None
        return self.of(way.details["working"], self.scope(way, self.parameters(goal, way, arguments)), kind)

    def parameters(self, goal: Node, way: Node, arguments: Sequence[Figure] = ()) -> Scope:
        """The variables by which a rule or a default reads the arguments of its value."""
        declared = self._words.declarations[goal.details["name"]]
        scope = {}
        for at, name in enumerate(way.details.get("parameters", declared.field_names if way.kind != "rule" else ())):
            own = declared.fields[at]
            argument = arguments[at] if arguments else Figure(goal.details["args"][at], own.type)
            is_kept = argument.label or _is_plumbing(declared)
            scope[name] = argument if is_kept else self._called(named(own.name), argument)
        return scope

    def scope(self, node: Node, outer: Scope) -> Scope:
        """With the variables that the conditions of this step bind."""
        if "variables" not in node.details:
            return outer
        scope = dict(outer)
        for name, working in node.details["variables"].items():
            figure = self.of(working, scope)
            is_result = not name[0].isalpha()
            scope[name] = figure if figure.label or is_result else self._called(named(name), figure)
        return scope

    def _called(self, label: str, figure: Figure) -> Figure:
        """A calculation needs a name, so that it is worked out once however often it is used."""
        label = label or (_("an amount used below") if figure.steps else "")
        return Figure(figure.value, figure.type, label, is_given=not figure.is_fixed, open=lambda: figure)

    def of(self, working: Working, scope: Scope, expected: Type = ANY) -> Figure:
        """`expected` is the type of what it is added to or assigned to, which a plain number takes on."""
        operator, value, step = working.operator, working.value, working.step
        kind = expected if working.type is ANY else working.type
        if operator == "variable":
            return scope.get(working.name) or Figure(value, kind, named(working.name), is_given=True)
        if operator == "lookup":
            return self._lookup(working, scope)
        if operator == "field":
            return Figure(value, kind, named(working.name), is_given=True, node=step)
        if step:
            return self._of_step(step, value, kind, scope)
        if operator == "call":
            return self._call(working, kind, scope)
        if operator in ("+", "-"):
            return self._arithmetic(value, kind, list(self._terms(working, "start", kind, scope)))
        operands = [self.of(operand, scope) for operand in working.operands]
        if operator == "negative":
            return self._arithmetic(value, kind, [Step("start", Figure(0, kind)), Step("subtract", operands[0])])
        if operator not in _OPERATIONS:
            return Figure(value, kind)
        if operator == "*" and kind.kind == "money" and all(each.type.kind != "money" for each in operands):
            # In `153 * children`, it is the plain number that is the money.
            operands = [
                each if each.label or each.steps or each.type is not ANY else Figure(each.value, kind)
                for each in operands
            ]
        if operator == "*" and _weight(operands[1]) > _weight(operands[0]):
            operands.reverse()
        return self._arithmetic(value, kind, [Step("start", operands[0]), Step(_OPERATIONS[operator], operands[1])])

    def _lookup(self, working: Working, scope: Scope) -> Figure:
        step, declared = working.step, self._words.declarations[working.name]
        if step is None or "value" not in step.details:
            args = tuple(each.value for each in working.operands)
            return Figure(working.value, declared.static_type, self._words.label(working.name, args), is_given=True)
        if "name" not in step.details:
            return self._of_step(step, working.value, declared.static_type, scope)
        arguments = [self.of(operand, scope) for operand in working.operands]
        way = origin(step)
        if way and _is_plumbing(declared) and declared.name not in self._recursive:
            # A routine function of an amount, such as a rounding, is shown by what it does.
            return self._given_by(step, way, arguments, declared.static_type) or self.named(step, arguments)
        return self.named(step, arguments)

    def _of_step(self, step: Node, value: Value, kind: Type, scope: Scope) -> Figure:
        if "working" in step.details:
            return self.of(step.details["working"], scope, kind)
        if step.kind == "aggregate" and step.status == "true":
            return self._aggregate(step, kind, scope)
        if step.kind in ("goal", "fact", "answer") and "value" in step.details:
            return self.named(step)
        return Figure(value, kind, is_given=True)

    def _terms(self, working: Working, operation: Operation, kind: Type, scope: Scope) -> Iterator[Step]:
        """The terms of a sum, as far as no bracket is needed."""
        if working.operator in ("+", "-") and operation != "subtract":
            yield from self._terms(working.operands[0], operation, kind, scope)
            yield from self._terms(working.operands[1], _OPERATIONS[working.operator], kind, scope)
        else:
            yield Step(operation, self.of(working, scope, kind))

    def _arithmetic(self, value: Value, kind: Type, steps: list[Step]) -> Figure:
        if not all(is_number(step.figure.value) for step in steps):
            return _described(value, kind, functions.in_signs(steps), [step.figure for step in steps])
        kept = [step for step in steps if step.figure.shows_key or not _changes_nothing(step, steps)]
        if not kept and len(steps) <= _MOST_ZEROS and steps[-1].operation in ("add", "subtract"):
            kept = steps
        if not kept:
            return Figure(value, kind)
        if kept[0].operation not in ("start", "add", "multiply"):
            kept.insert(0, steps[0])
        if len(kept) == 1:
            return kept[0].figure
        if len(kept) > _MOST_TERMS and all(step.operation == "add" for step in kept[1:]):
            rest = kept[_MOST_TERMS - 1 :]
            others = Figure(exact(sum(step.figure.value for step in rest)), kind, functions.others(len(rest)))
            kept[_MOST_TERMS - 1 :] = [Step("add", others)]
        return Figure(value, kind, steps=[Step("start", kept[0].figure), *kept[1:]])

    def _call(self, call: Working, kind: Type, scope: Scope) -> Figure:
        name, value = call.name, call.value
        keeps_unit = name in (*_LIMITS, *functions.ROUNDINGS, "marginal")
        operands = [self.of(operand, scope, kind if keeps_unit else ANY) for operand in call.operands]
        if name in _LIMITS and len(operands) > 1 and is_number(value):
            return _limited(value, kind, _LIMITS[name], operands)
        if name in functions.ROUNDINGS and is_number(value):
            if value == operands[0].value:
                return operands[0]
            rounding = functions.rounding(name, [each.value for each in operands[1:]], kind)
            return Figure(value, kind, steps=[Step("start", operands[0])], rounding=rounding)
        if name == "marginal" and is_number(value):
            return self._banded(value, kind, *operands)
        operands = [each if not each.steps else self._called("", each) for each in operands]
        return _described(value, kind, functions.in_words(name, operands), operands)

    def _banded(self, value: Value, kind: Type, amount: Figure, scale: Figure) -> Figure:
        if not amount.label:
            amount = self._called(_("the amount that the rates apply to"), amount)
        shares = []
        for band in bands(scale.value):
            if part := band.part_of(amount.value):
                label = functions.band(amount.label, exactly(band.start, kind), band.end and exactly(band.end, kind))
                steps = [Step("start", _described(part, kind, label, [amount]))]
                steps.append(Step("multiply", Figure(band.rate, PERCENT)))
                shares.append(Figure(exact(band.rate * part), kind, steps=steps))
        return self._arithmetic(value, kind, _chained("add", shares)) if shares else Figure(value, kind)

    def _aggregate(self, node: Node, kind: Type, scope: Scope) -> Figure:
        function, value = node.details["function"], node.details["value"]
        terms = [child for child in node.children if child.kind == "term"]
        if function == "count" or not is_number(value):
            cases = [case for term in terms if (case := _case(term))]
            return _described(value, kind, functions.gathered(function, listed(cases)), [])
        figures = [self._term(term, kind, scope) for term in terms]
        times = [term.details["times"] for term in terms]
        if node.details["distinct"]:
            figures = list({figure.value: figure for figure in figures}.values())
            times = [1] * len(figures)
        if not figures or len(terms) < len(node.children):
            return Figure(value, kind, is_given=True)
        if function in _LIMITS:
            return _described(value, kind, functions.in_words(function, figures), figures)
        if function == "product":
            factors = [figure for figure, count in zip(figures, times, strict=True) for _time in range(count)]
            return self._arithmetic(exact(prod(each.value for each in factors)), kind, _chained("multiply", factors))
        added = [_repeated(*each) for each in _folded(zip(figures, times, terms, strict=False))]
        total = self._arithmetic(exact(sum(each.value for each in added)), kind, _chained("add", added))
        if function == "sum":
            return total
        count = Figure(sum(times), label=_("the number of amounts"))
        return self._arithmetic(value, kind, [Step("start", total), Step("divide", count)])

    def _term(self, term: Node, kind: Type, scope: Scope) -> Figure:
        """A term that has no name of its own is called by its case."""
        figure = self.of(term.details["working"], self.scope(term, scope), kind)
        fact, case = figure.node, _case(term)
        if fact and "value" not in fact.details and "name" in fact.details:
            label = self._words.statement(fact.details["name"], fact.details["args"], True)
            if not self._words.declarations[fact.details["name"]].wording:
                words = [shown(arg) for arg in fact.details["args"] if not is_number(arg)]
                label = _(
                    "{text} ({details})", text=spaced(fact.details["name"]), details=listed(words or [figure.text])
                )
            return Figure(figure.value, figure.type, label, is_given=True)
        return figure if fact or not case else self._called(_("the amount for {case}", case=case), figure)


def _is_plumbing(declared: Declaration) -> bool:
    return declared.routine and not (declared.key or declared.source)


def _case(term: Node) -> str:
    return ", ".join(shown(value) for value in term.details["case"] if not is_number(value))


def _folded(terms: Iterable[tuple[Figure, int, Node]]) -> list[tuple[Figure, int, Node]]:
    """Terms that would be worked out in the same words become one. A run of days keeps its own line."""
    found: dict[Hashable, tuple[Figure, int, Node]] = {}
    for figure, times, term in terms:
        key = term if "day" in term.details else _wording(figure)
        found[key] = figure, times + (found[key][1] if key in found else 0), term
    return list(found.values())


def _wording(figure: Figure) -> Hashable:
    """Equal for two figures only if a worksheet would show them alike."""
    if figure.label or figure.is_given:
        return figure
    return figure.value, figure.rounding, tuple((step.operation, _wording(step.figure)) for step in figure.steps)


def _repeated(figure: Figure, times: int, term: Node) -> Figure:
    """A term that stands for several equal ones, as for a run of months."""
    if times == 1:
        return figure
    label = functions.run(times, term.details.get("day"), term.details.get("last_day"))
    steps = [Step("start", figure), Step("multiply", Figure(times, label=label))]
    return Figure(exact(figure.value * times), figure.type, steps=steps)


def _chained(operation: Operation, figures: Sequence[Figure]) -> list[Step]:
    return [Step(operation if at else "start", figure) for at, figure in enumerate(figures)]


def _described(value: Value, kind: Type, description: str, uses: Sequence[Figure]) -> Figure:
    return Figure(value, kind, description, uses=uses, is_given=not uses)


def _changes_nothing(step: Step, steps: Sequence[Step]) -> bool:
    if steps[-1].operation in ("add", "subtract"):
        return bool(step.figure.value == 0)
    is_plain_one = step.figure.value == 1 and not step.figure.label and not step.figure.steps
    return is_plain_one and (step.operation != "start" or steps[-1].operation == "multiply")


def _weight(figure: Figure) -> int:
    """Of two operands that may change places, the heavier comes first, so that a worksheet can carry on from it."""
    return (
        3
        if figure.steps
        else 2
        if figure.open and not figure.is_fixed
        else 1
        if figure.label and figure.type.kind != "percent"
        else 0
    )


def _limited(value: Value, kind: Type, operation: Operation, operands: list[Figure]) -> Figure:
    """`min` or `max`, as an amount and the limits on it."""
    main, *limits = sorted(operands, key=lambda each: (each.is_fixed, -_weight(each)))
    if main.value == value and not main.is_fixed:
        limits = [each for each in limits if each.shows_key or not (each.is_fixed or each.value == value)]
    return Figure(value, kind, steps=_chained(operation, [main, *limits])) if limits else main
