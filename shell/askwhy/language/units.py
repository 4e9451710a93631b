"""How money, percentages and periods pass through expressions. All of this happens when a base is loaded.

A plain number fits any unit, and an amount without a period fits any period.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import reduce

from askwhy.model import syntax as s
from askwhy.model.program import Program
from askwhy.model.table_rows import is_cell
from askwhy.values import ANY, NUMBER, PERCENT, Fraction, Type, common, exact

KEEP_THE_UNIT = {"abs": 1, "round": 1, "floor": 1, "ceiling": 1, "marginal": 1, "round_to": 2, "mod": 2}
"""Functions whose result is in the unit of their first so many arguments."""


def has_unit(amount: Type) -> bool:
    return amount.kind in ("money", "percent") or amount.period is not None


def units_clash(one: Type, other: Type) -> bool:
    """Whether amounts of these types cannot be added, compared or assigned."""
    if one.item and other.item:
        return units_clash(one.item, other.item)
    if one.period and other.period and one.period != other.period:
        return True
    return one.kind != other.kind and {one.kind, other.kind} == {"money", "percent"}


def clash_hint(one: Type, other: Type) -> str:
    if one.item and other.item:
        return clash_hint(one.item, other.item)
    if "percent" in (one.kind, other.kind):
        return "To take a percentage of an amount, multiply them, as in 15% * price."
    return f"Multiply or divide one of them, to have both per {one.period} or both per {other.period}."


def unit_of(amount: Type) -> Type:
    """An amount's type without its bounds."""
    if not has_unit(amount):
        return NUMBER
    return Type(amount.kind, period=amount.period, currency=amount.currency)


def _sum(one: Type, other: Type) -> Type:
    leading = one if one.kind in ("money", "percent") else other
    kind = leading.kind if leading.kind in ("money", "percent") else "number"
    return Type(kind, period=one.period or other.period, currency=leading.currency)


def joined(types: Iterable[Type]) -> Type:
    """The type of something that may be any one of these. It has their unit, if they agree on one."""
    types = list(types)
    special = [each for each in types if each.matters_statically]
    if not special:
        return common(types)
    if all(each == special[0] for each in types):
        return special[0]
    if not all(map(has_unit, special)) or not all(each.is_numeric or each is ANY for each in types):
        return common(types)
    total = reduce(_sum, special)
    return common(types) if any(units_clash(total, each) for each in special) else unit_of(total)


def result_of(sign: str, left: Type, right: Type) -> Type:
    """The type of a product, a quotient or a power."""
    if sign == "^" or not (has_unit(left) or has_unit(right)):
        return NUMBER
    if sign == "*" and left.kind == "percent":
        left, right = right, left
    if right.kind == "percent":
        return NUMBER if sign == "/" and left.kind == "percent" else unit_of(left)
    if sign == "*" and right.kind == "money":
        left, right = right, left
    if left.kind == "money" and right.kind != "money":
        return Type("money", currency=left.currency)
    return PERCENT if left.kind == "percent" and not has_unit(right) else NUMBER


def band_starts(scale: s.Expression, program: Program) -> Iterator[s.Expression]:
    """The expressions at which the bands of a `marginal` start, as far as the base itself spells them out."""
    pending, named = [scale], set()
    for node in pending:
        match node:
            case s.ListOf((start, _), None) if not _is_list(start):
                yield start
            case s.ListOf(items, tail):
                pending += [*items, *filter(None, [tail])]
            case s.Constant(tuple(), span) if span and (found := re.search(r"\[\s*([\d_.]+)%\s*,", span.text)):
                # A list of constants keeps no units, so only its text shows a rate that stands in place of a start.
                percentage = s.Constant(exact(Fraction(Decimal(found[1])) / 100), span)
                percentage.static_type = PERCENT
                yield percentage
            case s.Conditional(_, when_true, when_false):
                pending += (when_true, when_false)
            case s.Aggregate("list", term):
                pending.append(term)
            case s.Lookup(name) if name not in named:
                named.add(name)
                given = [each.value for _, each in program.concluding.get(name, ())]
                pending += filter(None, [*given, program.declarations[name].default])


def _is_list(node: s.Expression) -> bool:
    is_written_out = type(node) is s.ListOf or (type(node) is s.Constant and type(node.value) is tuple)
    return is_written_out or s.static_type(node).kind == "list"


def adopt(node: s.Expression, context: Type) -> None:
    """Let a plain number be shown in the unit of what it is added to, compared with or assigned to: `rent > $0`."""
    if not context.matters_statically:
        return
    own = s.static_type(node)
    if not has_unit(context):
        if (type(node) in (s.Constant, s.Variable, s.ListOf) or is_cell(node)) and own is ANY:
            node.static_type = context
        for item in node.items if type(node) is s.ListOf and context.item else ():
            adopt(item, context.item or ANY)
    elif own is ANY or (has_unit(own) and own.kind not in ("money", "percent")):
        node.static_type = unit_of(_sum(own, context))
        for part in _in_the_same_unit(node):
            adopt(part, context)


def _in_the_same_unit(node: s.Expression) -> tuple[s.Expression, ...]:
    match node:
        case s.Operation("+" | "-", left, right):
            return left, right
        case s.Operation("*", left, right) if "percent" in (s.static_type(left).kind, s.static_type(right).kind):
            return (left, right) if node.static_type.kind != "percent" else ()
        case s.Negative(part) | s.Aggregate("sum" | "average" | "min" | "max", part):
            return (part,)
        case s.Conditional(_, when_true, when_false):
            return when_true, when_false
        case s.Call(name, args):
            return args if name in ("min", "max") else args[: KEEP_THE_UNIT.get(name, 0)]
    return ()
