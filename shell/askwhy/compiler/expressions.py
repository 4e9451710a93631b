"""Expressions as Python."""

from __future__ import annotations

from math import gcd, lcm

from askwhy.compiler.linking import EvaluatorLinks
from askwhy.compiler.scaled import LARGEST_DIVISOR, Scaled, dividend_of, divisor_of, scaled, times, with_dividend
from askwhy.compiler.source import Cursor, key_of, tuple_of
from askwhy.language.dependencies import read_names
from askwhy.language.scopes import variables
from askwhy.model.builtins import make_list
from askwhy.model.internal_functions import FUNCTIONS
from askwhy.model.program import Declaration
from askwhy.model.syntax import (
    Aggregate,
    Call,
    Condition,
    Conditional,
    Constant,
    Construct,
    Expression,
    FieldOf,
    HostCall,
    ListOf,
    Lookup,
    ModuleCall,
    Negative,
    Node,
    Operation,
    Quoted,
    Truth,
    Variable,
    walk,
)
from askwhy.model.table_rows import is_cell, place_of
from askwhy.values import ANY, KINDS, NUMBER, Fraction, Term, Type, Value, is_number

Ratio = tuple[str, int]
"""A number as code for a dividend and a constant divisor, so that `round(0.3 * x)` makes no fraction."""

_MOST_PLACES = 12
_ROUNDINGS = {"floor": "({0} // {1})", "ceiling": "(-(-{0} // {1}))", "round": "nearest({0}, {1})"}


class ExpressionWriter(Cursor):
    counting = False
    """Whether every combination of facts must come up, as in an aggregate."""

    def verdict_of(self, condition: Condition) -> str:
        raise NotImplementedError

    def aggregate(self, aggregate: Aggregate) -> str:
        raise NotImplementedError

    def may_be_unknown(self, *nodes: Node) -> bool:
        if not self.maybe_unknown and not self.code.reads_unknowns:
            return False
        if self.maybe_unknown and not self.maybe_unknown.isdisjoint(variables(*nodes)):
            return True
        inlined, catalogue = self.code.inlined, self.catalogue
        for node in nodes:
            for name in read_names(node):
                if inlined[name].maybe_unknown if name in inlined else catalogue[name].uncertain:
                    return True
        return False

    def feeds_recursion(self, node: Node, *, binding: bool = False) -> bool:
        """Whether it makes new data for a recursion: a recursive call's argument, or a `binding` that may be one."""
        if not self.code.cycle or not self.behind_unknown or not variables(node):
            return False
        if self.counting and not any(self.catalogue[name].kind == "value" for name in self.code.cycle):
            # Only values can recur through an aggregate.
            return False
        if self.code.rechecks and self.verdict == "True":
            # Given its row, an `or` that bound it is a test. Its sides did not guard each other when the row came.
            return False
        calls = [each for each in walk(node) if isinstance(each, Lookup) and each.name in self.code.cycle]
        made = [node] if binding else []
        made += [arg for call in calls for arg in call.args]
        return any(isinstance(each, Operation | Call | HostCall | ListOf | Construct) for each in made)

    def type_of(self, expression: Expression) -> Type:
        """A type that the expression is sure to have, unless it is unknown."""
        match expression:
            case Lookup() | HostCall() if (declaration := self.catalogue.declarations[expression.name]).written:
                return ANY if declaration.type is None or declaration.type.optional else declaration.type
            case Constant(value):
                return Type("one of", choices=(value,))
            case Variable(name):
                return self.types.get(name, NUMBER if type(self.locals.get(name)) is Scaled else ANY)
            case Operation() | Negative() | Aggregate("sum" | "count" | "average" | "product"):
                return NUMBER
            case Conditional(_, one, other) if self.is_numeric(one) and self.is_numeric(other):
                return NUMBER
            case Call("min" | "max", args) if all(map(self.is_numeric, args)):
                return NUMBER
            case Call(name):
                return FUNCTIONS[name].result
            case Lookup(name, ()) if name in self.code.inlined and type(self.read(name, [], False)) is Scaled:
                return NUMBER
        return ANY

    def is_numeric(self, expression: Expression) -> bool:
        if type(expression) is Constant:
            return is_number(expression.value)
        return type(expression) is Operation or self.type_of(expression).is_numeric

    def conform(self, local: str, actual: Type, expected: Type, what: str) -> None:
        """Check a value's type, unless it is sure to be right."""
        checked = expected.erased
        if _fits(actual, expected):
            return
        check = f"conform({local}, {self.code.constant(expected)}, {self.code.constant(what)})"
        quick = expected.quick_test(local, self.code.constant)
        if type(local) is Scaled and checked == NUMBER._replace(low=checked.low, high=checked.high):
            bounds = ((">=", checked.low), ("<=", checked.high))
            tests = (f"{sign} {self.code.constant(end * local.divisor)}" for sign, end in bounds if end is not None)
            quick = " and ".join(f"{local.dividend} {test}" for test in tests) or "True"
        if self.behind_unknown:
            self.attempt(f"{quick} or {check}" if quick else check)
        else:
            self.write(f"if not ({quick}): {check}" if quick else check)

    def value(self, expression: Expression) -> str:
        """Code for an expression that must have a value."""
        if type(expression) is Lookup:
            return self._present(expression)
        constant = self.code.constant
        match expression:
            case Constant(Fraction() as number) if self.code.scales and _is_small(expression):
                return Scaled(constant(number.numerator), number.denominator, text=constant(number))
            case Constant(value):
                return constant(value)
            case Variable(name):
                return self.locals[name]
            case Operation() | Negative():
                return self._number(expression)
            case Aggregate() | ModuleCall():
                return self._present(expression)
            case Call() if is_cell(expression):
                return f"{self.value(expression.args[0])}[{place_of(expression)}]"
            case Call():
                return self._builtin(expression)
            case HostCall(name, args):
                return self._call(self.code.link(EvaluatorLinks.host, name), args)
            case FieldOf(term, name):
                return self._call("field_of", (term, Constant(name)))
            case ListOf(items, tail):
                if self.may_be_unknown(expression):
                    return self._call(constant(_list_of), (tail or Constant(()), *items))
                return f"make_list({tuple_of(map(self.value, items))}, {self.value(tail) if tail else '()'})"
            case Construct(name, args):
                return self._call(constant(_Constructor(self.catalogue.declarations[name])), args)
            case Quoted(_, variables):
                return self.value(ListOf(variables))
            case Truth(condition):
                return f"as_boolean({self.verdict_of(condition)})"
            case Conditional():
                return self._conditional(expression)
        raise AssertionError(expression)

    def _conditional(self, expression: Conditional) -> str:
        """A chain of them has no brackets, of which Python allows few."""
        chain = [expression]
        while isinstance(last := chain[-1].when_false, Conditional):
            chain.append(last)
        branches, divisor = self.alike(*(each.when_true for each in chain), last, beside=expression)
        parts = []
        for each, when_true in zip(chain, branches, strict=False):
            verdict = self.verdict_of(each.test.condition)
            if self.may_be_unknown(each.test):
                first, again = self._named(verdict)
                verdict = f"{first} is True else lift(None, {again}) if {again} is not False"
            parts.append(f"{when_true} if {verdict} else ")
        return scaled(f"({''.join(parts)}{branches[-1]})", divisor)

    def may_lack_value(self, expression: Expression) -> bool:
        if isinstance(expression, Lookup):
            if inlined := self.code.inlined.get(expression.name):
                return not inlined.always_has_value
            declaration = self.catalogue.declarations[expression.name]
            return declaration.kind == "value" and not declaration.default
        if isinstance(expression, Aggregate):
            return expression.function in ("min", "max", "average")
        return isinstance(expression, ModuleCall)

    def optional(self, expression: Expression) -> str:
        """Code for an expression that gives None if it has no value."""
        if type(expression) is Lookup:
            if not (args := expression.args):
                return self.read(expression.name, [], False)
            return self.read(expression.name, list(map(self.value, args)), self.may_be_unknown(*args))
        match expression:
            case Aggregate():
                return self.aggregate(expression)
            case ModuleCall():
                return self._call(self.code.link(EvaluatorLinks.module_call, expression), expression.computed_args)
        return self.value(expression)

    def read(self, name: str, args: list[str], maybe_unknown: bool) -> str:
        """Code for a value, an answer or the verdict on a row, given all its arguments."""
        if name in self.code.inlined:
            return self.code.inlined[name].read(self, args, maybe_unknown)
        columns = tuple(range(len(args)))
        if self.catalogue[name].kind == "base" and not maybe_unknown:
            rows = (
                f"{self.code.link(EvaluatorLinks.bucket, name, columns)}({key_of(args)}, ())"
                if args
                else self.code.rows(name)
            )
            return f"last_of({rows})"
        if depth := self.catalogue[name].direct:
            call = self.code.link(EvaluatorLinks.direct, name, False)
            if depth == 1:
                stated, cached = (
                    self.code.rows(self.catalogue.auxiliary(name, "stated")),
                    self.code.link(EvaluatorLinks.direct, name, True),
                )
                call = f"({call} if {stated} else {cached})"
            return f"lift({call}, {', '.join(args)})" if maybe_unknown else f"{call}({', '.join(args)})"
        memo = self.code.link(EvaluatorLinks.memo, name, columns)
        return f"look_up({memo}, {tuple_of(args)})" if maybe_unknown else f"{memo}[{tuple_of(args)}]"

    def _present(self, expression: Lookup | Aggregate | ModuleCall) -> str:
        if not self.may_lack_value(expression):
            return self.optional(expression)
        constant = self.code.constant
        if isinstance(expression, Aggregate):
            found, absent = self.optional(expression), f"over_nothing({constant(expression.function)})"
        elif isinstance(expression, Lookup):
            args = [self._named(self.value(arg)) for arg in expression.args]
            found = self.read(expression.name, [first for first, _ in args], self.may_be_unknown(*expression.args))
            absent = f"no_value({constant(expression.name)}, {tuple_of(again for _, again in args)})"
        else:
            found, absent = (
                self.optional(expression),
                f"no_value({constant(f'{expression.module}.{expression.name}')}, ())",
            )
        first, again = self._named(dividend_of(found))
        return scaled(f"({again} if {first} is not None else {absent})", divisor_of(found))

    def _named(self, code: str) -> tuple[str, str]:
        """Code for the first use of a value that is needed twice, and for the second."""
        if code.removeprefix("(").removesuffix(")").rstrip().isidentifier() or code.isdigit():
            return (f"({code})" if code.isdigit() else code), code
        if type(code) is Scaled and self.code.scales:
            first, again = self._named(code.dividend)
            return with_dividend(code, first), with_dividend(code, again)
        local = self.code.name("t")
        return f"({local} := {code})", local

    def _call(self, function: str, args: tuple[Expression, ...]) -> str:
        listed = ", ".join(map(self.value, args))
        return f"lift({function}, {listed})" if self.may_be_unknown(*args) else f"{function}({listed})"

    def _builtin(self, call: Call) -> str:
        builtin, args = FUNCTIONS[call.name], call.args
        if self.may_be_unknown(*args):
            return self._call(self.code.constant(builtin.checked), args)
        if call.name in _ROUNDINGS and len(args) == 1:
            dividend, divisor = self.ratio(args[0])
            return _ROUNDINGS[call.name].format(dividend, self.code.constant(divisor))
        if call.name == "round" and len(args) == 2 and (places := _small_natural(args[1])) is not None:
            (dividend, divisor), scale = self.ratio(args[0]), 10**places
            common = gcd(divisor, scale)
            return scaled(
                f"nearest({times(dividend, scale // common)}, {self.code.constant(divisor // common)})", scale
            )
        if call.name in ("min", "max") and len(args) > 1:
            values, divisor = self.alike(*args)
            if len(args) > 2:
                return scaled(f"{self.code.constant(min if call.name == 'min' else max)}({', '.join(values)})", divisor)
            (left, kept_left), (right, kept_right) = map(self._named, values)
            return scaled(
                f"({kept_left} if {left} {'<' if call.name == 'min' else '>'} {right} else {kept_right})", divisor
            )
        if call.name == "abs":
            number = self._number(args[0])
            return scaled(f"abs({dividend_of(number)})", divisor_of(number))
        if call.name == "item" and isinstance(args[1], Constant) and type(place := args[1].value) is int and place > 0:
            (first, items), at = self._named(self.value(args[0])), self.code.constant(place)
            otherwise = f"{self.code.constant(builtin.checked)}({items}, {at})"
            return f"({items}[{at} - 1] if type({first}) is tuple and len({items}) >= {at} else {otherwise})"
        if call.name == "mod":
            (first, second), divisor = self.over_one_divisor(*args)
            check = "bounded" if self.code.repeats else ""
            return scaled(f"{check}({first} % {second})", divisor)
        if all(parameter == NUMBER for parameter in builtin.parameters):
            return f"{self.code.constant(builtin.call)}({', '.join(map(self._number, args))})"
        listed = (self._argument(call, place) for place in range(len(args)))
        return f"{self.code.constant(builtin.call)}({', '.join(listed)})"

    def _argument(self, call: Call, place: int) -> str:
        """Code for an argument of a built-in function, with a check unless its type is sure to be right."""
        expected, code = FUNCTIONS[call.name].parameter(place), self.value(call.args[place])
        if _fits(self.type_of(call.args[place]), expected):
            return code
        constant, local = self.code.constant, self.code.name("t")
        check = f"{constant(expected.check)}({local}, {constant(f'argument {place + 1} of {call.name}')})"
        quick = expected.quick_test(local, constant) or f"type({local}) in {constant(expected.classes)}"
        return f"({local} if ({local} := {code}) is {local} and {quick} else {check})"

    def _number(self, expression: Expression) -> str:
        dividend, divisor = self.ratio(expression)
        if divisor != 1:
            unsure = self.may_be_unknown(expression)
            return f"lift(divide, {dividend}, {self.code.constant(divisor)})" if unsure else scaled(dividend, divisor)
        if self.code.repeats and isinstance(expression, Operation) and not _is_step(expression):
            return f"bounded({dividend})"
        return dividend

    def ratio(self, expression: Expression) -> Ratio:
        if type(expression) is Operation:
            return self._operation(expression)
        if type(expression) is Constant:
            if is_number(number := expression.value) and number.denominator < LARGEST_DIVISOR:
                return self.code.constant(number.numerator), number.denominator
        elif type(expression) is Negative:
            dividend, divisor = self.ratio(expression.operand)
            return f"(-{dividend})", divisor
        code = self.value(expression)
        if type(code) is Scaled:
            return code.dividend, code.divisor
        if self.is_numeric(expression):
            return code, 1
        # Only a number has a denominator. Python would join or repeat text and lists, and subtract dates.
        first, again = self._named(code)
        return f"({first}.denominator and {again})", 1

    def _operation(self, operation: Operation) -> Ratio:
        operator, left, right = operation.operator, operation.left, operation.right
        if operator in "+-":
            (first, second), divisor = self.over_one_divisor(left, right)
            return f"({first} {operator} {second})", divisor
        if operator == "*":
            (first, divisor), (second, other) = self.ratio(left), self.ratio(right)
            check = "" if _is_small(left) or _is_small(right) else "bounded"
            return f"{check}({first} * {second})", divisor * other
        if operator == "/" and type(right) is Constant and _is_small(right) and right.value > 0:
            dividend, divisor = self.ratio(left)
            return times(dividend, right.value.denominator), divisor * right.value.numerator
        unsure = self.may_be_unknown(operation)
        if operator == "/" and not unsure:
            (first, divisor), (second, other) = self.ratio(left), self.ratio(right)
            common = gcd(divisor, other)
            check = "bounded" if self.code.repeats else ""
            return f"{check}(divide({times(first, other // common)}, {second}))", divisor // common
        function, operands = "divide" if operator == "/" else "power", f"{self._number(left)}, {self._number(right)}"
        return f"lift({function}, {operands})" if unsure else f"{function}({operands})", 1

    def over_one_divisor(self, *numbers: Expression) -> tuple[list[str], int]:
        ratios = list(map(self.ratio, numbers))
        common = 1
        for _, divisor in ratios:
            common = lcm(common, divisor)
        return [times(dividend, common // divisor) for dividend, divisor in ratios], common

    def alike(self, *parts: Expression, beside: Node | None = None) -> tuple[list[str], int]:
        """Code for values to compare or to choose among, and the divisor that they all have. Numbers may have one."""
        are_numbers = self.code.scales and all(map(self.is_numeric, parts))
        if are_numbers and not self.may_be_unknown(*parts, *filter(None, [beside])):
            return self.over_one_divisor(*parts)
        return [self.value(part) for part in parts], 1


def _is_small(expression: Expression) -> bool:
    if not isinstance(expression, Constant) or type(expression.value) not in (int, Fraction):
        return False
    return bool(abs(expression.value.numerator) < LARGEST_DIVISOR > expression.value.denominator)


def _small_natural(expression: Expression) -> int | None:
    number = expression.value if isinstance(expression, Constant) else None
    return number if type(number) is int and 0 <= number <= _MOST_PLACES else None


def _fits(actual: Type, expected: Type) -> bool:
    """Whether every value of one type is sure to have another."""
    actual, wanted = actual.erased, expected.erased
    if wanted in (ANY, actual) or (wanted == NUMBER and actual.is_numeric):
        return True
    if actual.kind == "one of":
        return all(map(expected.allows, actual.choices))
    return wanted == KINDS[actual.kind]


def _is_step(operation: Operation) -> bool:
    return operation.operator in "+-" and _is_small(operation.right) and not isinstance(operation.left, Operation)


def _list_of(tail: Value, *items: Value) -> Value:
    return make_list(items, tail)


class _Constructor:
    def __init__(self, declaration: Declaration) -> None:
        self.declaration = declaration
        self.typed = [(place, field) for place, field in enumerate(declaration.fields) if field.type != ANY]

    def __call__(self, *args: Value) -> Term:
        name = self.declaration.name
        for place, field in self.typed:
            if not field.type.allows(args[place]):
                field.type.check(args[place], f"the {field.name} of {name}")
        return Term(name, args, self.declaration.field_names)
