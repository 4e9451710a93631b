"""Expressions and conditions in words."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from askwhy.explain import wording
from askwhy.explain.rulebook import HIDDEN, Bindings, Rulebook
from askwhy.explain.wording import Words, spell
from askwhy.language.printer import show, show_formula
from askwhy.model import syntax
from askwhy.model.syntax import Condition, Expression, static_type
from askwhy.model.translation import N_, _
from askwhy.model.unknown import Unknown
from askwhy.values import ANY, Row, Term, Type, Value, is_number, type_of
from askwhy.values.notation import PLAIN, PRECISE, Style

Reader = Callable[[Expression, Bindings], Value | Unknown | None]
"""Gives an expression's value; None if it has none, or if it has a variable that is not bound."""

OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

_STRENGTH = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 4}
_COMPARISONS = {
    "less than": N_("{one} is less than {other}"),
    "at most": N_("{one} is at most {other}"),
    "more than": N_("{one} is more than {other}"),
    "at least": N_("{one} is at least {other}"),
    "before": N_("{one} is before {other}"),
    "on or before": N_("{one} is on or before {other}"),
    "at or before": N_("{one} is at or before {other}"),
    "after": N_("{one} is after {other}"),
    "on or after": N_("{one} is on or after {other}"),
    "at or after": N_("{one} is at or after {other}"),
    "=": N_("{one} is {other}"),
    "!=": N_("{one} is not {other}"),
    "one of": N_("{one} is one of {other}"),
    "not one of": N_("{one} is not one of {other}"),
    "in": N_("{one} is in {other}"),
    "not in": N_("{one} is not in {other}"),
}
_AGGREGATES = {
    "sum": N_("the sum of {terms}"),
    "min": N_("the least of {terms}"),
    "max": N_("the greatest of {terms}"),
    "average": N_("the average of {terms}"),
    "list": N_("the list of {terms}"),
    "product": N_("the product of {terms}"),
    "count": N_("the number of {terms}"),
}
_ROUNDINGS = {
    "round": N_("{amount} rounded"),
    "floor": N_("{amount} rounded down"),
    "ceiling": N_("{amount} rounded up"),
}
_MODES = {
    "up": N_("{amount} rounded up to {target}"),
    "down": N_("{amount} rounded down to {target}"),
    "half_even": N_("{amount} rounded to {target} (halves to even)"),
    "half_up": N_("{amount} rounded to {target}"),
}
DURATIONS = {
    "seconds": (N_("{number} second"), N_("{number} seconds")),
    "minutes": (N_("{number} minute"), N_("{number} minutes")),
    "hours": (N_("{number} hour"), N_("{number} hours")),
}
_LOCAL_PARTS = {
    "date_in": N_("the date in {zone} at {time}"),
    "time_of_day_in": N_("the time of day in {zone} at {time}"),
}
_QUANTIFIERS = {"all": N_("{claim} in every case where {case}"), "any": N_("{claim} in some case where {case}")}
_OPERAND_CALLS = ("length", "marginal", *DURATIONS)
_EXTREMES = {
    "min": (N_("the lesser of {others} and {last}"), N_("the least of {others} and {last}")),
    "max": (N_("the greater of {others} and {last}"), N_("the greatest of {others} and {last}")),
}
_OPERANDS = (syntax.Lookup, syntax.Aggregate, syntax.HostCall, syntax.ModuleCall, syntax.Truth, syntax.FieldOf)
_NAMED = (syntax.Call, syntax.Variable, syntax.FieldOf)
_KEY_TYPES = frozenset([str, int, type(None)])
_LOOSE, _SIGNED, _TIGHT = 0, 3, 5


def is_known(value: Value | Unknown | None) -> bool:
    return value is not None and type(value) is not Unknown


def relation_of(operator: str, *values: Value | Type) -> str:
    """What an operator means between these values, or values of these types: a date is "before" another."""
    types = (each if isinstance(each, Type) else type_of(each) for each in values)
    return next((each for each in types if each.is_ordered), ANY).order_words.get(operator, operator)


def comparison(relation: str, one: str, other: str) -> str:
    return _(_COMPARISONS[relation], one=one, other=other)


def spell_as(expression: Expression, value: Value, label: bool, style: Style = PLAIN) -> str:
    """An expression's value, as its static type shows it. A constant keeps all the places that it was written with."""
    return spell(
        value, label, as_type=static_type(expression), style=PRECISE if type(expression) is syntax.Constant else style
    )


def choices(either: syntax.Or) -> list[syntax.Compare]:
    """Its branches, if they all compare the same thing, as in the cell `north, south`."""
    tests = [part for part in either.parts if isinstance(part, syntax.Compare)]
    return tests if len(tests) == len(either.parts) and len({show(test.left) for test in tests}) == 1 else []


def _is_operand(expression: Expression) -> bool:
    """Whether a sum that is being worked shows its value, and not how it is made."""
    return isinstance(expression, _OPERANDS) or (type(expression) is syntax.Call and expression.name in _OPERAND_CALLS)


def _rounds(call: syntax.Call) -> bool:
    """Whether it is put into words. A plain `round(x, 2)` is clear as it stands."""
    return call.name == "round_to" or (call.name == "round" and (len(call.args) == 3 or static_type(call) is not ANY))


def _is_named(argument: Expression) -> bool:
    """Whether the author wrote its parameter's name before it."""
    span = argument.span
    return span is not None and span.source.text[max(0, span.start - 20) : span.start].rstrip().endswith(":")


class Phrases:
    """`peek` reads arguments. It leaves alone what is costly, since a condition in words may be behind a guard."""

    def __init__(self, book: Rulebook, read: Reader, peek: Reader) -> None:
        self._declarations = book.declarations
        self._survey = book.survey
        self._kept = book.kept_words().formulas
        self.read = read
        self._peek = peek

    def is_label(self, *expressions: Expression) -> bool:
        """Whether the numbers that these stand for or are compared with are years or the like."""
        for each in expressions:
            if type(each) is syntax.Lookup:
                if wording.is_label(self._declarations[each.name]):
                    return True
            elif isinstance(each, _NAMED) and wording.names_label(each.name):
                return True
        return False

    def subject(self, expression: Expression, bindings: Bindings, value: Value) -> str | None:
        """What a value is called, if it is called anything."""
        if type(expression) is syntax.Variable:
            if expression.name.startswith(HIDDEN) or not type_of(value).is_ordered:
                return None
            return wording.variable(expression.name)
        if isinstance(expression, syntax.Constant | syntax.ListOf | syntax.Construct) and is_known(value):
            return None
        if (
            type(expression) is syntax.Call
            and expression.name in DURATIONS
            and type(expression.args[0]) is syntax.Constant
        ):
            return None
        return self.formula(expression, bindings)

    def side(
        self,
        expression: Expression,
        bindings: Bindings,
        value: Value,
        label: bool,
        last: bool = False,
        style: Style = PLAIN,
    ) -> str:
        """One side of a test, with its value in place: `the limit of 4,500`."""
        if not is_known(value):
            return self.formula(expression, bindings)
        subject, text = self.subject(expression, bindings, value), spell_as(expression, value, label, style)
        if subject is None or subject == text:
            return text
        if not isinstance(expression, syntax.Lookup | syntax.Variable):
            return _("{subject}, which is {value}", subject=subject, value=text) + ("" if last else ",")
        is_letter = type(expression) is syntax.Variable and subject.isupper()
        if is_number(value) and " of " not in subject and not is_letter and not subject[-1:].isdigit():
            return _("{subject} of {value}", subject=subject, value=text)
        return f"{subject} {text}" if type(value) is tuple else f"{subject} ({text})"

    def formula(self, expression: Expression, bindings: Bindings, numbers: bool = False) -> str:
        """With the names of its operands, or with their values."""
        return self._formula(expression, bindings, numbers, self.is_label(expression))[0]

    def worked_out(self, expression: Expression, bindings: Bindings, result: str) -> str:
        """A calculation with names, then with numbers, then its result: `2 * rent = 2 * 400 = 800`."""
        steps = self.formula(expression, bindings), self.formula(expression, bindings, numbers=True), result
        return " = ".join(dict.fromkeys(steps))

    def _formula(
        self, expression: Expression, bindings: Bindings, numbers: bool, label: bool, style: Style = PLAIN
    ) -> tuple[str, int]:
        """The text, and how tightly it holds together. Text that has no amount from the case is kept for others."""
        kind = type(expression)
        is_value = kind is syntax.Variable or kind is syntax.Constant or (numbers and _is_operand(expression))
        if is_value and is_known(value := self.read(expression, bindings)):
            text = spell_as(expression, value, label or self.is_label(expression), style)
            return text, _LOOSE if (text[:1] == "-" or "/" in text) and is_number(value) else _TIGHT
        if numbers or (names := self._survey(expression).worded_from) is None:
            return self._composed(expression, bindings, numbers, label, style)
        values = [bindings.get(name) for name in names]
        if not _KEY_TYPES.issuperset(map(type, values)):
            return self._composed(expression, bindings, numbers, label, style)
        if (key := (expression, label, style.precise, *values)) not in self._kept:
            self._kept[key] = self._composed(expression, bindings, numbers, label, style)
        return self._kept[key]

    def _composed(
        self, expression: Expression, bindings: Bindings, numbers: bool, label: bool, style: Style
    ) -> tuple[str, int]:
        def inner(part: Expression, strength: int = _LOOSE, style: Style = style) -> str:
            text, own = self._formula(part, bindings, numbers, label, style)
            return f"({text})" if own < strength else text

        match expression:
            case syntax.Operation(operator, left, right):
                strength = _STRENGTH[operator]
                return f"{inner(left, strength + (operator == '^'))} {operator} {inner(right, strength + 1)}", strength
            case syntax.Negative(operand):
                return f"-{inner(operand, _TIGHT)}", _SIGNED
            case syntax.Call(name, (only,)) if name in _ROUNDINGS:
                return _(_ROUNDINGS[name], amount=inner(only, _TIGHT, PRECISE)), _SIGNED
            case syntax.Call(name, (number, unit, *mode)) if _rounds(expression):
                how = (
                    mode[0].value
                    if mode and type(mode[0]) is syntax.Constant
                    else inner(mode[0])
                    if mode
                    else "half_up"
                )
                size = inner(unit, _TIGHT)
                places = N_("{number} place") if size == "1" else N_("{number} places")
                target = _(N_("a multiple of {number}") if name == "round_to" else places, number=size)
                message = _MODES.get(how, N_("{amount} rounded to {target} (by {mode})"))
                return _(message, amount=inner(number, _TIGHT, PRECISE), target=target, mode=how), _SIGNED
            case syntax.Call("marginal", (amount, scale)):
                named = _("the scale") if isinstance(scale, syntax.Constant | syntax.ListOf) else inner(scale, _TIGHT)
                return _("{scale} applied to {amount}", scale=named, amount=inner(amount, _TIGHT)), _SIGNED
            case syntax.Call(name, (count,)) if name in DURATIONS:
                text = inner(count, _TIGHT)
                return _(DURATIONS[name][text != "1"], number=text), _TIGHT
            case syntax.Call(name, (instant, zone)) if name in _LOCAL_PARTS:
                return _(_LOCAL_PARTS[name], zone=inner(zone), time=inner(instant, _TIGHT)), _SIGNED
            case syntax.Call("length", (only,)):
                return _("the length of {subject}", subject=inner(only, _TIGHT)), _SIGNED
            case syntax.Call(name, (*others, final)) if name in _EXTREMES and others:
                listed = ", ".join(inner(other, _TIGHT) for other in others)
                return _(_EXTREMES[name][len(others) > 1], others=listed, last=inner(final, _TIGHT)), _LOOSE
            case syntax.Call(name, args) | syntax.HostCall(name, args) | syntax.Construct(name, args):
                return f"{name}({', '.join(map(inner, args))})", _TIGHT
            case syntax.Quoted():
                return _quoted(expression, bindings), _TIGHT
            case syntax.ModuleCall(module, name):
                given = (f"{key}: " * _is_named(arg) + inner(arg) for key, arg in expression.written_args)
                return f"{module}.{name}({', '.join(given)})", _TIGHT
            case syntax.ListOf(items, tail):
                return f"[{', '.join(map(inner, items))}{f' | {inner(tail)}' if tail else ''}]", _TIGHT
            case syntax.FieldOf(syntax.Variable(whole), name):
                held = bindings.get(whole)
                owner = (
                    _("the {name}", name=wording.spaced(held.name)) if type(held) is Term else wording.variable(whole)
                )
                return _("the {field} of {owner}", field=wording.spaced(name), owner=owner), _SIGNED
            case syntax.FieldOf(term, name):
                return _("the {field} of {owner}", field=wording.spaced(name), owner=inner(term, _TIGHT)), _SIGNED
            case syntax.Lookup(name, args):
                return wording.noun(self._declarations[name], self.row(args, bindings)), _TIGHT
            case syntax.Aggregate():
                return self._aggregate(expression, bindings), _SIGNED
            case syntax.Conditional(test, when_true, when_false):
                if is_known(holds := self._peek(test, bindings)):
                    return self._formula(when_true if holds else when_false, bindings, numbers, label, style)
                claim = self.claim(test.condition, bindings)
                branches = {"one": inner(when_true), "other": inner(when_false)}
                return _("({one} if {claim}, and otherwise {other})", claim=claim, **branches), _TIGHT
            case syntax.Truth(condition):
                return _("whether {claim}", claim=self.claim(condition, bindings)), _LOOSE
            case syntax.Variable(name) if not name.startswith(HIDDEN):
                return wording.variable(name), _TIGHT
            case syntax.Reference(name) | syntax.File(name):
                return name, _TIGHT
        return _("something"), _TIGHT

    def _aggregate(self, aggregate: syntax.Aggregate, bindings: Bindings) -> str:
        message = _AGGREGATES[aggregate.function]
        if type(aggregate.over) is syntax.Atom and self._declarations[aggregate.over.name].collects:
            return _(message, terms=_("the rows that match"))
        term, over = self.formula(aggregate.term, bindings), self.claim(aggregate.over, bindings)
        if aggregate.function == "count":
            terms = _("different values of {term}", term=term) if aggregate.distinct else _("cases")
        else:
            terms = _("each different value of {term}", term=term) if aggregate.distinct else term
        return _("{total} (where {claim})", total=_(message, terms=terms), claim=over)

    def row(self, args: tuple[Expression, ...], bindings: Bindings) -> Row:
        """Each argument's value, or else words for it."""
        values = [self._peek(arg, bindings) for arg in args]
        return tuple(
            value if is_known(value) else Words(self.formula(arg, bindings))
            for arg, value in zip(args, values, strict=True)
        )

    def claim(self, condition: Condition, bindings: Bindings, nested: bool = False) -> str:
        """What a condition says, whether or not it is so."""
        match condition:
            case syntax.Atom(name, args):
                return wording.claim(self._declarations[name], self._blanked(args, bindings))
            case syntax.Not(syntax.Atom(name, args)) if self._is_closed(args, bindings):
                return wording.denial(self._declarations[name], self._blanked(args, bindings))
            case syntax.Not(inner):
                return wording.stated_as("false", self.claim(inner, bindings, nested=True))
            case syntax.Compare("=", left, syntax.Wildcard()) | syntax.Compare("=", syntax.Wildcard(), left):
                return _("{subject} has a value", subject=self.formula(left, bindings))
            case syntax.Compare(operator, left, right):
                label = self.is_label(left, right)
                one, other = (self._formula(side, bindings, False, label)[0] for side in (left, right))
                known = [side.value if type(side) is syntax.Constant else static_type(side) for side in (left, right)]
                return comparison(relation_of(operator, *known), one, other)
            case syntax.Member(item, items):
                label = self.is_label(item)
                return comparison("in", self.formula(item, bindings), self._formula(items, bindings, False, label)[0])
            case syntax.Holds(expression):
                return _("{subject} is true", subject=self.formula(expression, bindings))
            case syntax.Quantified(function, test, over):
                claims = {"claim": self.claim(test, bindings, True), "case": self.claim(over, bindings, True)}
                text = _(_QUANTIFIERS[function], **claims)
            case syntax.Or() if (tests := choices(condition)) and all(test.operator == "=" for test in tests):
                listed = syntax.ListOf(tuple(test.right for test in tests))
                return self.claim(syntax.Member(tests[0].left, listed), bindings)
            case syntax.And(parts) | syntax.Or(parts):
                if len(parts) == 1:
                    return self.claim(parts[0], bindings, nested)
                joint = N_("{one} and {other}") if type(condition) is syntax.And else N_("{one} or {other}")
                texts = [self.claim(part, bindings, nested=True) for part in parts] or [""]
                text = reduce(lambda one, other: _(joint, one=one, other=other), texts)
        return f"({text})" if nested else text

    def _blanked(self, args: tuple[Expression, ...], bindings: Bindings) -> Row:
        values = self.row(args, bindings)
        return tuple(None if type(arg) is syntax.Wildcard else value for arg, value in zip(args, values, strict=True))

    def _is_closed(self, args: tuple[Expression, ...], bindings: Bindings) -> bool:
        return not any(type(value) is Words for value in self._blanked(args, bindings))


def _quoted(quote: syntax.Quoted, bindings: Bindings) -> str:
    from askwhy.model.formulas import substituted, term_of

    known = {name: term_of(value) for name, value in bindings.items() if type(value) is not Unknown}
    return show_formula(substituted(quote.formula, known))
