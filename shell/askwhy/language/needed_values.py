"""Marks the equations at which a missing value is an error.

`=` is false where there is no value, so a missing price would match nothing and its amount would vanish from a sum.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from askwhy.language.amounts import OPAQUE, Amounts, has_wildcard
from askwhy.language.scopes import NO_NAMES, Names, level_nodes, level_variables, pattern_variables
from askwhy.model.program import Program, Rule, Test
from askwhy.model.syntax import (
    Aggregate,
    Atom,
    Compare,
    Expression,
    Has,
    Lookup,
    Member,
    Node,
    Variable,
    any_has,
    children,
    rebuilt,
    walk,
)

_Node = TypeVar("_Node", bound=Node)


def with_values_needed(program: Program) -> Program:
    """The program, with `needs_value` set on each equation that takes a value into a variable used as an amount."""
    amounts = Amounts(program)

    def marked_rule(rule: Rule) -> Rule:
        parts = [*rule.body, *rule.conclusions]
        if not any_has(Has.VARIABLE, *parts) or not (equations := _taking_values(parts, program)):
            return rule
        columns = ((each, place) for each in rule.conclusions for place in range(len(each.args)))
        summed = [each.args[place] for each, place in columns if (each.name, place) in amounts.summed_columns]
        needed = _needed(equations, parts, summed)
        marked: Rule = _marked_fields(rule, needed, "condition", "unless", "conclusions")
        return marked

    def marked_actor(actor: Any) -> Any:
        parts = [actor.condition, *actor.actions]
        return _marked_fields(actor, _needed(_taking_values(parts, program), parts), "condition", "actions")

    def marked_test(test: Test) -> Test:
        marked = (each._replace(condition=needing_values(each.condition, program)) for each in test.expectations)
        return replace(test, expectations=tuple(marked))

    declarations = {
        name: replace(each, default=default) if default is not each.default else each
        for name, each in program.declarations.items()
        for default in [each.default and needing_values(each.default, program)]
    }
    return replace(
        program,
        declarations=declarations,
        rules=list(map(marked_rule, program.rules)),
        reactions=list(map(marked_actor, program.reactions)),
        methods=list(map(marked_actor, program.methods)),
        tests=list(map(marked_test, program.tests)),
    )


def needing_values(node: _Node, program: Program) -> _Node:
    """The same for one query or default."""
    return _marked(node, _needed(_taking_values([node], program), [node]))


def _taking_values(parts: Sequence[Node], program: Program) -> dict[Compare, Names]:
    """The equations between a value that may not exist and a pattern, each with the variables that only it binds."""
    nodes = walk(*parts)
    found: dict[Compare, Names] = {}
    for node in nodes:
        if type(node) is Compare and node.operator == "=":
            for value, pattern in ((node.left, node.right), (node.right, node.left)):
                declared = program.declarations[value.name] if type(value) is Lookup else None
                if declared and declared.kind == "value" and not declared.default and not has_wildcard(value):
                    found[node] = found.get(node, NO_NAMES) | pattern_variables(pattern)
    if not found:
        return found
    matched = pattern_variables(*(arg for node in nodes if type(node) is Atom for arg in node.args))
    matched |= pattern_variables(*(node.item for node in nodes if type(node) is Member))
    others = [node for node in nodes if type(node) is Compare and node.operator == "=" and node not in found]
    pairs = [pair for node in others for pair in ((node.left, node.right), (node.right, node.left))]
    while more := pattern_variables(*(one for one, other in pairs if level_variables(other) <= matched)) - matched:
        matched |= more
    return {equation: names - matched for equation, names in found.items()}


def _needed(equations: dict[Compare, Names], parts: Sequence[Node], summed: Sequence[Node] = ()) -> set[Node]:
    """The equations whose variables are compared by size or added up, as they are or through other variables.

    Outside `not` and aggregates, `v = ?x` is the way to say "if v has a value", and only a sum makes that an error.
    """
    if not equations:
        return set()
    nodes, outermost = walk(*parts), level_nodes(*parts)
    sides = [(node.left, node.right) for node in nodes if type(node) is Compare and node.operator == "="]

    def feeding(*uses: Node) -> Names:
        used = _operand_variables(*uses)
        while more := NO_NAMES.union(*(_fed_by(used, *pair) for pair in sides)) - used:
            used |= more
        return used

    compared = [node for node in nodes if type(node) is Compare and node.operator not in ("=", "!=")]
    terms = [node.term for node in nodes if type(node) is Aggregate and node.function not in ("count", "list")]
    in_rows, in_amounts = feeding(*summed), feeding(*summed, *compared, *terms)
    return {
        equation
        for equation, names in equations.items()
        if names & (in_rows if type(equation.left) is Lookup and equation in outermost else in_amounts)
    }


def _fed_by(used: Names, left: Expression, right: Expression) -> Names:
    pairs = ((left, right), (right, left))
    return _operand_variables(*(source for pattern, source in pairs if pattern_variables(pattern) & used))


def _operand_variables(*nodes: Node) -> Names:
    """The variables that are computed with, as against those that only say which value to look up."""
    found = NO_NAMES
    for node in nodes:
        if type(node) is Variable:
            found |= {node.name}
        elif not isinstance(node, OPAQUE):
            found |= _operand_variables(*children(node))
    return found


def _marked(node: _Node, equations: set[Node]) -> _Node:
    if not equations or equations.isdisjoint(walk(node)):
        return node
    copy = rebuilt(node, lambda child: _marked(child, equations))
    return replace(copy, needs_value=True) if isinstance(copy, Compare) and node in equations else copy


def _marked_fields(statement: Any, equations: set[Node], *fields: str) -> Any:
    if not equations:
        return statement
    changed = {}
    for field in fields:
        part = getattr(statement, field)
        is_list = type(part) is tuple
        changed[field] = (
            tuple([_marked(each, equations) for each in part]) if is_list else part and _marked(part, equations)
        )
    return replace(statement, **changed)
