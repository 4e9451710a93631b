"""The left side of a rule as conditions."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from askwhy.converters.clips.context import Bindings, Handle, Item, Shape
from askwhy.converters.clips.expressions import Expressions
from askwhy.converters.clips.reading import Node, malformed
from askwhy.converters.clips.templates import given_slots, relation_of
from askwhy.converters.code import (
    TRUE,
    Code,
    Level,
    all_of,
    any_of,
    arithmetic,
    comparison,
    constant,
    list_of,
    negation,
)
from askwhy.converters.draft import unsupported
from askwhy.errors import LimitError
from askwhy.model.limits import MAX_CONVERTED_BRANCHES

_ANYTHING = "_"


class Element(NamedTuple):
    """A conditional element, and the variable before its `<-`."""

    node: Node
    address: Node | None = None


class _Term(NamedTuple):
    node: Node
    is_negated: bool
    prefix: str
    """`:` before a predicate, `=` before a value to equal, and nothing before a constant or a variable."""


class _Field(NamedTuple):
    """The constraint on one field, or on a run of fields."""

    variable: Node | None
    alternatives: list[list[_Term]]
    is_multifield: bool


def too_many_branches(node: Node) -> LimitError:
    return LimitError("limit-size", f"this has more than {MAX_CONVERTED_BRANCHES:,} alternatives", node.span)


def alternatives_of(nodes: Sequence[Node], address: Node | None = None) -> list[list[Element]]:
    """The conditional elements without `and` and `or`, once for each way of choosing among the branches of `or`."""
    choices: list[list[list[Element]]] = []
    position = 0
    while position < len(nodes):
        node, named = nodes[position], address
        if node.kind == "variable" and len(nodes) > position + 2 and nodes[position + 1].symbol == "<-":
            node, named, position = nodes[position + 2], node, position + 2
        if not node.head:
            raise malformed("a pattern is needed here", node)
        if node.head == "or":
            branches = _split(node.expect(1))
            choices.append([each for branch in branches for each in alternatives_of(branch, named)])
        else:
            choices.append(alternatives_of(node.expect(1), named) if node.head == "and" else [[Element(node, named)]])
        if len(choices[-1]) > 1 and prod(map(len, choices)) > MAX_CONVERTED_BRANCHES:
            raise too_many_branches(node)
        position += 1
    return [[element for part in chosen for element in part] for chosen in product(*choices)]


def _split(nodes: Sequence[Node]) -> list[Sequence[Node]]:
    """One conditional element each, with its `?name <-`."""
    ends = [position + 1 for position, node in enumerate(nodes) if node.kind == "list" or node is nodes[-1]]
    return [nodes[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _fields(nodes: Sequence[Node]) -> list[_Field]:
    groups: list[list[list[_Term]]] = []
    connective, is_negated, prefix = "", False, ""
    for position, node in enumerate(nodes):
        following = nodes[position + 1] if position + 1 < len(nodes) else None
        if node.kind == "connective":
            if following is None or is_negated or (node.text != "~" and (connective or not groups)):
                raise malformed(f"{node.text} must stand between two constraints, or ~ before one", node)
            is_negated, connective = node.text == "~", connective if node.text == "~" else node.text
        elif node.symbol in (":", "=") and following and following.kind == "list":
            prefix = node.text
        elif node.kind == "list" and not prefix:
            raise malformed("a call in a pattern needs : or = before it", node, "Is a deftemplate missing?")
        else:
            if not connective:
                groups.append([])
            if connective != "&":
                groups[-1].append([])
            groups[-1][-1].append(_Term(node, is_negated, prefix))
            connective, is_negated, prefix = "", False, ""
    return list(map(_field, groups))


def _field(alternatives: list[list[_Term]]) -> _Field:
    """A variable in front binds the field whichever alternative holds: `?x&a|b` is `?x&(a|b)`."""
    (first, *rest), *others = alternatives
    is_multifield = first.node.kind == "multifield"
    if first.node.is_variable and not first.is_negated and (rest or not others):
        return _Field(first.node, [rest, *others] if rest else [], is_multifield)
    return _Field(None, alternatives, is_multifield)


class Patterns:
    def __init__(self, expressions: Expressions) -> None:
        self._expressions = expressions
        self._context = expressions.context

    def condition(self, element: Element, bindings: Bindings) -> Code:
        """The variables that it binds are added to `bindings`."""
        node = element.node
        if node.head in ("logical", "object", "declare"):
            hint = "Write it as a deduction, with `if` and `then`." if node.head == "logical" else None
            raise unsupported(f"a condition with {node.head}", node.items[0], hint)
        if node.head not in ("test", "not", "exists", "forall"):
            return self._pattern(element, bindings)
        if element.address:
            raise malformed(f"{node.head} matches no one fact, so it has no address", element.address)
        if node.head == "test":
            return self._expressions.condition(node.expect(1, 1)[0], bindings)
        if sum(each.head in ("not", "exists", "forall", "and", "or") for each in node.walk()) > 1 or node.head != "not":
            self._context.notes.add("net changes")
        if node.head == "not":
            return _absence(self._inner(node.expect(1, 1), bindings))
        if node.head == "exists":
            return self._existence(self._inner(node.expect(1), bindings))
        first, *rest = node.expect(2)
        cases = []
        for alternative in alternatives_of([first]):
            inner = dict(bindings)
            each = all_of([self.condition(element, inner) for element in alternative])
            cases.append(_absence(all_of([each, _absence(self._inner(rest, inner))])))
        return all_of(cases)

    def _inner(self, nodes: Sequence[Node], bindings: Bindings) -> Code:
        """Conditions whose new variables are their own."""
        cases = []
        for alternative in alternatives_of(nodes):
            inner = dict(bindings)
            cases.append(all_of([self.condition(element, inner) for element in alternative]))
        return any_of(cases)

    def _existence(self, condition: Code) -> Code:
        if condition.level == Level.OPERAND:
            # Unlike an aggregate, a doubled `not` around one fact sees every change, as `exists` does.
            return _absence(_absence(condition))
        return self._context.builtin("any", f"true for {condition}")

    def _pattern(self, element: Element, bindings: Bindings) -> Code:
        node, context = element.node, self._context
        relation = relation_of(node)
        if relation == "initial-fact" and not node.arguments and not element.address:
            return TRUE
        if relation == "initial-fact":
            raise unsupported("this use of initial-fact", node, "A rule needs no pattern to fire at the start.")
        tests: list[Code] = []
        if relation in context.templates:
            slots = context.templates[relation]
            shapes = {name: (slot.name, slot.shape) for name, slot in slots.items()}
            arguments = [
                f"{slots[name].name}: {self._slot(given, slots[name].shape, bindings, tests)}"
                for name, given in given_slots(relation, node.arguments, context).items()
            ] or [_ANYTHING] * len(slots)
        else:
            fields = _fields(node.arguments)
            context.findings.lengths[relation].add(None if any(each.is_multifield for each in fields) else len(fields))
            if context.is_list(relation):
                shapes = {"implied": ("fields", Shape.MULTIFIELD)}
                arguments = [self._sequence(fields, relation, bindings, tests)]
            else:
                shapes = {str(number): (f"field_{number + 1}", Shape.SINGLE) for number in range(len(fields))}
                arguments = [self._argument(each, relation, bindings, tests) for each in fields]
        match = context.named(relation, "relation", *arguments)
        if element.address:
            if element.address.text in bindings or not element.address.text:
                raise unsupported("a fact's address that is also another value", element.address)
            variable = self._expressions.variable(element.address.text).text
            values = {name: Item(Code(f"{variable}.{field}"), shape) for name, (field, shape) in shapes.items()}
            bindings[element.address.text] = Handle(relation, variable, values)
            match = Code(f"{match} as {variable}", Level.COMPARISON)
        return all_of([match, *tests])

    def _slot(self, slot: Node, shape: Shape, bindings: Bindings, tests: list[Code]) -> str:
        fields = _fields(slot.arguments)
        if shape == Shape.MULTIFIELD:
            return self._sequence(fields, slot.head, bindings, tests)
        if len(fields) != 1 or fields[0].is_multifield:
            raise malformed("this slot holds exactly one value", slot)
        return self._argument(fields[0], slot.head, bindings, tests)

    def _argument(self, field: _Field, label: str, bindings: Bindings, tests: list[Code]) -> str:
        """What stands for the field in the pattern. Its other constraints are added to `tests`."""
        variable, alternatives = field.variable, field.alternatives
        if variable and variable.text in bindings:
            item = self._expressions.value(variable, bindings)
        elif variable and variable.text:
            shape = Shape.MULTIFIELD if field.is_multifield else Shape.SINGLE
            item = bindings[variable.text] = Item(self._expressions.variable(variable.text), shape)
        elif not alternatives:
            return _ANYTHING
        elif len(alternatives) == 1 and (only := _constants(alternatives)):
            return self._context.argument(self._expressions.value(only[0], bindings))
        else:
            item = Item(self._expressions.variable(label))
        if len(alternatives) > 1 and (choices := _constants(alternatives)):
            items = [self._expressions.value(each, bindings) for each in choices]
            tests.append(comparison(item.code, "in", list_of(dict.fromkeys(map(self._context.argument, items)))))
        elif alternatives:
            tests.append(
                any_of(all_of(self._test(item.code, term, bindings) for term in each) for each in alternatives)
            )
        return item.code.text

    def _test(self, field: Code, term: _Term, bindings: Bindings) -> Code:
        if term.prefix == ":":
            test = self._expressions.condition(term.node, bindings)
        else:
            test = comparison(field, "=", self._expressions.value(term.node, bindings).code)
        return negation(test) if term.is_negated else test

    def _sequence(self, fields: Sequence[_Field], label: str, bindings: Bindings, tests: list[Code]) -> str:
        """A pattern for a list. A multifield that is not the last is tried with each length, as CLIPS does."""
        count = next((position for position, each in enumerate(fields) if each.is_multifield), len(fields))
        singles = [self._argument(each, label, bindings, tests) for each in fields[:count]]
        if count == len(fields):
            return list_of(singles).text
        if count == len(fields) - 1:
            tail = self._argument(fields[count], label, bindings, tests)
        else:
            items, taken, one = self._expressions.variable(label), self._expressions.variable("skipped"), constant(1)
            length = self._context.builtin("length", items)
            tests.append(comparison(taken, "in", self._context.builtin("range", "0", length)))
            start = self._context.helper("subseq", items, one, taken)
            end = self._context.helper("subseq", items, arithmetic("+", taken, one), length)
            for part, source in (fields[count : count + 1], start), (fields[count + 1 :], end):
                later: list[Code] = []
                if (pattern := self._sequence(part, label, bindings, later)) != _ANYTHING:
                    tests += [Code(f"{pattern} = {source}", Level.COMPARISON), *later]
            tail = items.text
        return list_of(singles, tail).text if singles else tail


def _constants(alternatives: list[list[_Term]]) -> list[Node]:
    """The constants, if each alternative is just one."""
    terms = [term for each in alternatives for term in each]
    are_plain = all(term.node.kind in ("symbol", "string", "number") and not term.is_negated for term in terms)
    return [term.node for term in terms] if are_plain and len(terms) == len(alternatives) else []


def _absence(condition: Code) -> Code:
    """`not`, which is never cancelled against another: that would bind the variables inside."""
    return Code(f"not {condition.at(Level.COMPARISON)}", Level.NOT)
