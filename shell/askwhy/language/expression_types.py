"""The type of an expression, and the errors in it. `typecheck.py` adds conditions, actions and whole programs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any, TypeAlias

from askwhy.errors import Error, did_you_mean
from askwhy.language.lowering import MAKE_TEXT, TIME_OR_DURATION, involves_time
from askwhy.language.units import (
    KEEP_THE_UNIT,
    adopt,
    band_starts,
    clash_hint,
    has_unit,
    joined,
    result_of,
    unit_of,
    units_clash,
)
from askwhy.model import syntax as s
from askwhy.model.builtins import BUILTINS
from askwhy.model.internal_functions import FUNCTIONS
from askwhy.model.program import Program
from askwhy.model.table_rows import TableRows, is_cell, place_of
from askwhy.model.time_functions import TIME_ARITHMETIC
from askwhy.values import (
    ANY,
    BOOLEAN,
    DURATION,
    INTEGER,
    LIST,
    NULL,
    NUMBER,
    TEXT,
    Type,
    Value,
    common,
    family_of,
    literal,
)

Scope: TypeAlias = dict[str, Type]

_SPANS = ("months", "days", "range")


def clash(first: Type, second: Type) -> bool:
    return first is not ANY and second is not ANY and ANY != first.family != second.family != ANY


def spoken(kind: Type) -> str:
    if has_unit(kind):
        return {"money": "money"}.get(kind.kind, kind.noun) + (f" per {kind.period}" if kind.period else "")
    if kind.item and has_unit(kind.item):
        return f"a list of {unit_of(kind.item)}"
    return kind.family.noun


def written(node: s.Node) -> str:
    from askwhy.language.printer import show

    text = show(_with_samples(node) if any(map(is_cell, s.walk(node))) else node)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _with_samples(node: Any) -> Any:
    """A large table's rule as its first row has it."""
    if is_cell(node):
        return node.args[-1]
    return node if isinstance(node, s.Constant | s.Variable) else s.rebuilt(node, _with_samples)


class ExpressionChecker:
    def __init__(self, program: Program) -> None:
        self.errors: list[Error] = []
        self._program = program
        self._declarations = program.declarations
        self._inferred: dict[str, list[Type]] = {}
        self._rows: TableRows | None = None
        """Those of the template that is being checked."""

    def condition(self, node: s.Condition, outer: Scope) -> Scope:
        raise NotImplementedError

    def _columns(self, name: str) -> list[Type]:
        """The types of a name's fields, and then that of its value."""
        if name not in self._inferred:
            # Plain numbers are told by identity, which is the quickest test.
            declared = self._declarations[name].static_types
            self._inferred[name] = [NUMBER if each == NUMBER else each for each in declared]
        return self._inferred[name]

    def _in_one_unit(self, what: str, parts: Sequence[s.Expression], found: Sequence[Type], at: s.Node) -> Type:
        """The type of amounts that are added, compared or chosen between."""
        if not any(each.matters_statically for each in found):
            return common(found)
        units = {kind: part for part, kind in zip(parts, found, strict=True) if kind.matters_statically}
        if not self._units_agree(what, units, at):
            return ANY
        result = joined(found)
        for part in parts:
            adopt(part, result if result.matters_statically else next(iter(units)))
        return result

    def _units_agree(self, what: str, units: Mapping[Type, s.Expression], at: s.Node) -> bool:
        for (one, first), (other, second) in combinations(units.items(), 2):
            if units_clash(one, other):
                both = f"{written(first)} is {spoken(one)}, but {written(second)} is {spoken(other)}"
                span = getattr(at, "span", None)
                self.errors.append(Error("unit-clash", f"{what}: {both}", span, clash_hint(one, other)))
                return False
        return True

    def _complain(self, node: s.Expression | s.Condition, message: str, hint: str | None = None) -> None:
        self.errors.append(Error("type-clash", message, node.span, hint))

    def _fit(self, node: s.Expression, wanted: Type, place: str, scope: Scope, stores: bool = False) -> Type:
        """The type of an expression that stands where `wanted` is. What `stores` a constant also minds its bounds."""
        found = self.type_of(node, scope)
        if clash(found, wanted):
            quoted = type(node) is s.Constant and found.family is TEXT and str(node.value)[:1].isdigit()
            hint = "Leave out the quotes." if quoted else None
            self._complain(node, f"{place} must be {spoken(wanted)}, but {written(node)} is {spoken(found)}", hint)
        elif units_clash(found, wanted):
            message = f"{place} must be {spoken(wanted)}, but {written(node)} is {spoken(found)}"
            self.errors.append(Error("unit-clash", message, node.span, clash_hint(found, wanted)))
        elif wanted is not ANY:
            for constant in self._constants(node, wanted) if stores or wanted.choices or wanted.item else ():
                if stores and not wanted.allows(constant.value):
                    self._outside(constant, constant.value, wanted, place)
                else:
                    self._among(constant, constant.value, wanted, place)
        adopt(node, wanted)
        return found

    def _constants(self, node: s.Expression, wanted: Type) -> Iterable[s.Constant]:
        """The expression, if it is a constant; for a template's cell, those of its constants that do not fit."""
        if self._rows and is_cell(node):
            return self._rows.misfits(place_of(node), wanted)
        return [node] if type(node) is s.Constant else []

    def _among(self, node: s.Constant, value: Value, wanted: Type, place: str | s.Node) -> None:
        if wanted.kind == "one of" and value is not NULL and value not in wanted.choices:
            self._outside(node, value, wanted, place if isinstance(place, str) else written(place))
        elif wanted.item and type(value) is tuple:
            for item in value:
                self._among(node, item, wanted.item, place)

    def _outside(self, node: s.Constant, value: Value, wanted: Type, place: str) -> None:
        words = [choice for choice in wanted.choices if isinstance(choice, str)]
        hint = did_you_mean(value, words) if isinstance(value, str) else None
        message = f"{place} is {str(wanted)[:300]}, so it cannot be {literal(value)[:100]}"
        self.errors.append(Error("not-a-choice" if wanted.choices else "wrong-type", message, node.span, hint))

    def _row(self, name: str, row: Sequence[s.Expression], scope: Scope, *, stores: bool = False) -> list[Type]:
        declared = self._declarations[name]
        found = []
        for position, node in enumerate(row):
            field = declared.fields[position] if position < len(declared.fields) else None
            wanted = field.type if field else declared.type or ANY
            if wanted is ANY:
                found.append(self.type_of(node, scope))
            else:
                found.append(self._fit(node, wanted, f"{field.name} of {name}" if field else name, scope, stores))
        return found

    def type_of(self, node: s.Expression, scope: Scope) -> Type:
        found = self._type_of(node, scope)
        if found is not NUMBER and found.matters_statically:
            node.static_type = found
        return found

    def _type_of(self, node: s.Expression, scope: Scope) -> Type:
        if type(node) is s.Lookup or type(node) is s.HostCall:
            if node.args:
                self._row(node.name, node.args, scope)
            return self._columns(node.name)[-1]
        if type(node) is s.Constant:
            if hasattr(node, "static_type"):
                return node.static_type
            value = node.value
            if type(value) is int:
                return NUMBER
            return Type("list", item=common(map(family_of, value))) if type(value) is tuple else family_of(value)
        if type(node) is s.Operation:
            return self._arithmetic(node, node.operator, (node.left, node.right), scope)
        match node:
            case s.Variable():
                return scope.get(node.name, ANY)
            case s.Negative():
                return self._arithmetic(node, "-", (node.operand,), scope)
            case s.Call() if is_cell(node):
                return self._type_of(node.args[-1], scope)
            case s.Call():
                return self._call(node, scope)
            case s.Aggregate():
                return self._aggregate(node, scope)
            case s.Truth():
                self.condition(node.condition, scope)
                return BOOLEAN
            case s.Conditional():
                return self._conditional(node, scope)
            case s.Construct():
                self._row(node.name, node.args, scope)
                return Type("term", term=node.name)
            case s.FieldOf():
                return self._field(node, scope)
            case s.ListOf():
                item = joined([self.type_of(each, scope) for each in node.items])
                if node.tail is None:
                    return Type("list", item=item)
                self._fit(node.tail, LIST, "a list's tail", scope)
                return LIST
            case s.ModuleCall():
                for arg in node.args:
                    self.type_of(arg, scope)
        return ANY

    def _arithmetic(self, node: s.Expression, sign: str, operands: Sequence[s.Expression], scope: Scope) -> Type:
        found = [self.type_of(operand, scope) for operand in operands]
        is_plain = not (hasattr(operands[0], "static_type") or hasattr(operands[-1], "static_type"))
        if is_plain and found[0] is NUMBER is found[-1]:
            return NUMBER
        if not is_plain and any(map(involves_time, operands)):
            return self._time_arithmetic(node, sign, operands, found)
        for operand, kind in zip(operands, found, strict=True):
            if clash(kind, NUMBER):
                message = f"{sign} is for numbers, but {written(operand)} is {spoken(kind)}"
                self._complain(operand, message, kind.family.instead_of_arithmetic)
                return ANY
            if kind.labels:
                operand.static_type = kind.erased
        if is_plain or len(operands) == 1:
            return unit_of(found[0])
        if sign in "+-":
            what = f"these cannot be {'added' if sign == '+' else 'subtracted'}"
            return unit_of(self._in_one_unit(what, operands, [unit_of(each) for each in found], node))
        return result_of(sign, *found)

    def _time_arithmetic(
        self, node: s.Expression, sign: str, operands: Sequence[s.Expression], found: Sequence[Type]
    ) -> Type:
        left, sign, right = (found[0], sign, found[1]) if len(found) == 2 else (NUMBER, "*", found[0])
        results = [
            result
            for (one, operator, other), (result, _) in TIME_ARITHMETIC.items()
            if operator == sign and not clash(one, left) and not clash(other, right)
        ]
        if not results:
            what = " and ".join(
                f"{written(each)} is {spoken(kind)}" for each, kind in zip(operands, found, strict=True)
            )
            hints = (each.family.instead_of_arithmetic for each in found)
            self._complain(node, f"this cannot be calculated: {what}", next(filter(None, hints), None))
        result = common(results)
        node.static_type = TIME_OR_DURATION if result is ANY else result
        return result

    def _call(self, node: s.Call, scope: Scope) -> Type:
        builtin, args = FUNCTIONS[node.name], node.args
        found = [
            self._fit(arg, builtin.parameter(position), f"argument {position + 1} of {node.name}", scope)
            for position, arg in enumerate(args)
        ]
        if builtin.vet and type(args[1]) is s.Constant and builtin.parameter(1).allows(args[1].value):
            try:
                builtin.vet(args[1].value)
            except Error as error:
                self.errors.append(Error(error.code, error.message, args[1].span, error.hint))
        if node.name == "marginal":
            starts = {s.static_type(start): start for start in band_starts(args[1], self._program)}
            self._units_agree("a band must start at an amount in the same unit", {found[0]: args[0]} | starts, node)
        if node.name == "length" and clash(found[0], LIST) and clash(found[0], TEXT):
            self._complain(node, f"length is for lists and text, but {written(args[0])} is {spoken(found[0])}")
        if node.name in ("min", "max"):
            return self._extreme(node, found)
        if not any(each.matters_statically for each in found):
            return builtin.result
        if count := KEEP_THE_UNIT.get(node.name):
            kept = self._in_one_unit(f"{node.name} needs amounts in one unit", args[:count], found[:count], node)
            return kept._replace(low=None, high=None) if has_unit(kept) else builtin.result
        if node.name in ("sort", "reverse") or (node.name == "concat" and all(each.item for each in found)):
            return joined(found)
        if node.name in MAKE_TEXT:
            node.static_type = builtin.result
        return found[0].item or ANY if node.name == "item" else builtin.result

    def _extreme(self, node: s.Call, found: Sequence[Type]) -> Type:
        if len(found) == 1:
            return found[0].item or ANY
        if len({each.family for each in found} - {ANY}) > 1:
            kinds = " and ".join(dict.fromkeys(spoken(each) for each in found if each.family != ANY))
            self._complain(node, f"{node.name} cannot compare {kinds}")
        return self._in_one_unit(f"{node.name} cannot compare these", node.args, found, node)

    def _conditional(self, node: s.Conditional, scope: Scope) -> Type:
        self.type_of(node.test, scope)
        one, other = self.type_of(node.when_true, scope), self.type_of(node.when_false, scope)
        branches = node.when_true, node.when_false
        return one if one == other else self._in_one_unit("these are in different units", branches, (one, other), node)

    def _aggregate(self, node: s.Aggregate, scope: Scope) -> Type:
        inner = self.condition(node.over, scope)
        term = self.type_of(node.term, inner)
        if node.key:
            self.type_of(node.key, inner)
        if node.function in ("sum", "average", "min", "max") and type(node.term) is s.Variable:
            for part in s.conjuncts(node.over):
                match part:
                    case s.Member(s.Variable(node.term.name), s.ListOf(items)):
                        what = f"{node.function} needs amounts in one unit"
                        self._in_one_unit(what, items, list(map(s.static_type, items)), part.items)
        if node.function not in ("sum", "average", "product"):
            return INTEGER if node.function == "count" else Type("list", item=term) if node.function == "list" else term
        if term.family is DURATION and node.function != "product":
            return DURATION
        if clash(term, NUMBER):
            message = f"each term of {node.function} must be a number, but {written(node.term)} is {spoken(term)}"
            self._complain(node.term, message)
        if node.function == "product":
            return result_of("*", term, term)
        # Twelve monthly amounts add up to a yearly one.
        is_over_time = term.period and any(type(each) is s.Call and each.name in _SPANS for each in s.walk(node.over))
        return unit_of(term._replace(period=None) if is_over_time and node.function == "sum" else term)

    def _field(self, node: s.FieldOf, scope: Scope) -> Type:
        whole = self.type_of(node.term, scope).family
        if whole.term:
            fields = dict(self._declarations[whole.term].fields)
            if node.name in fields:
                return fields[node.name]
            advice = did_you_mean(node.name, fields) or f"It has: {', '.join(fields) or 'none'}."
            self.errors.append(Error("unknown-field", f"{whole.term} has no field {node.name}", node.span, advice))
        elif whole != ANY:
            hint = f"Type {node.name}({written(node.term)})." if node.name in (*BUILTINS, *self._declarations) else None
            self._complain(node, f"{written(node.term)} is {spoken(whole)}, so it has no fields", hint)
        return ANY
