"""Literals, and expressions over nothing but literals, as values."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping
from datetime import date
from decimal import Decimal
from unicodedata import normalize

from askwhy.errors import Error
from askwhy.language.forms import Form, Page, token
from askwhy.model.builtins import BUILTINS, divide, make_list, power
from askwhy.model.limits import MAX_DIGITS
from askwhy.model.program import Declaration
from askwhy.model.syntax import (
    Call,
    Constant,
    Construct,
    Expression,
    ListOf,
    Lookup,
    Negative,
    Operation,
    Truth,
    Variable,
)
from askwhy.model.time_functions import calculate
from askwhy.values import DURATION, NUMBER, TIME, TIME_OF_DAY, Term, Value, exact, too_many_digits, type_of
from askwhy.values.times import is_temporal

_ARITHMETIC: dict[str, Callable[[Value, Value], Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": divide,
    "^": power,
}


def string(form: Form, page: Page) -> str:
    return unescaped(form.text[1:-1], form, page)


def unescaped(text: str, form: Form, page: Page) -> str:
    """The inside of a string, whose escapes are JSON's. Wording keeps its no-break spaces, which values do not."""
    if "\\" not in text:
        return normalize("NFC", text)
    import json

    try:
        decoded: str = json.loads(f'"{text}"', strict=False)
        decoded.encode()
    except ValueError:
        hint = r"Type \\ for a backslash. The other escapes are \" \n \t and \u with four hex digits."
        raise page.error(form, "bad-escape", "this text has a backslash that starts no escape", hint) from None
    return normalize("NFC", decoded)


def number(form: Form, page: Page) -> Value:
    if form.text[-1] == "%":
        return divide(number(token("NUMBER", form.text[:-1], form.start, form.end), page), 100)
    text = form.text
    if text[0] == "0" and text[1:2].isdigit():
        if page.text[form.start - 1 : form.start] == ",":
            hint = "Write thousands without a comma: 1000 or 1_000."
        else:
            hint = f'Drop the zero, or write "{text[:20]}" in quotes if it is a code.'
        raise page.error(form, "leading-zero", "a number cannot start with 0", hint)
    if len(text) < 19 and text.isdigit():
        return int(text)
    try:
        if len(text) > 2 * MAX_DIGITS:
            raise too_many_digits()
        return exact(Decimal(text))
    except (Error, ArithmeticError):
        raise page.error(form, "limit-digits", too_many_digits().message) from None


def day(form: Form, page: Page) -> date:
    try:
        return date.fromisoformat(form.text)
    except ValueError:
        hint = "Write the year, month and day as in 2027-01-02; to subtract, put spaces around the minus."
        raise page.error(form, "bad-date", f"{form.text} is not a date", hint) from None


def time_or_clock(form: Form, page: Page) -> Value:
    """An instant, or a time of day."""
    kind = TIME if form.type == "TIME" else TIME_OF_DAY
    if kind.allows(value := kind.from_json(form.text, {})):
        return value
    if kind is TIME and not re.search(r"T.*[-+Z]", form.text):
        hint = f"Add it, as in {form.text}+02:00, or {form.text}Z for UTC."
        raise page.error(form, "no-offset", f"{form.text} has no offset from UTC, so it is not one instant", hint)
    raise page.error(
        form, "bad-time", f"{form.text} is not {kind.noun}", f"Write it like {kind.sample}, up to 23:59:59."
    )


def refuse_slashed_date(form: Form, page: Page) -> None:
    """`03/04/2027` would otherwise be two divisions."""
    if 8 <= form.end - form.start <= 10:
        text = page.text[form.start : form.end]
        if re.fullmatch(r"\d\d?/\d\d?/(19|20)\d\d|(19|20)\d\d/\d\d?/\d\d?", text):
            hint = "Write the year, month and day as in 2027-01-02; to divide, put spaces around the slashes."
            raise page.error(form, "bad-date", f"{text} is not how dates are written", hint)


def refuse_thousands(listed: Form, page: Page, *, could_be_fewer: bool = False) -> None:
    """`min(pay, 12,500)` would otherwise have the arguments 12 and 500.

    A bare comma between digits is refused where other commas have a space, or the list `could_be_fewer` items.
    """
    commas = [part for part in listed.children if part.type == "COMMA"]
    bare = [comma for comma in commas if page.text[comma.end].isdigit()]
    if bare and (could_be_fewer or any(page.text[comma.end].isspace() for comma in commas)):
        for comma in bare:
            before = re.search(r"(?<![\w.])[1-9]\d{0,2}$", page.text[max(0, comma.start - 4) : comma.start])
            after = re.match(r"\d{3}(?![\d_-])", page.text[comma.end : comma.end + 4])
            if before and after:
                message = f"{before[0]},{after[0]} could be one number or two"
                hint = f"Type {before[0]}_{after[0]} for one, or {before[0]}, {after[0]} with a space for two."
                raise page.error(comma, "ambiguous-number", message, hint)


def arithmetic(sign: str, *operands: Value) -> Value:
    if any(is_temporal(type_of(each)) for each in operands):
        return calculate(sign, *operands)
    return exact(_ARITHMETIC[sign](*[NUMBER.check(each, f"each side of {sign}") for each in operands]))


def evaluate(expression: Expression, declarations: Mapping[str, Declaration]) -> Value:
    """The value of an expression that reads nothing; a located error for any other."""
    if type(expression) is Constant:
        return expression.value
    try:
        return _compute(expression, declarations)
    except ZeroDivisionError:
        raise Error("division-by-zero", "this divides by zero", expression.span) from None
    except TypeError:
        raise Error("type-clash", "these values cannot be compared", expression.span) from None
    except Error as error:
        raise Error(error.code, error.message, error.span or expression.span, error.hint) from None


def _compute(expression: Expression, declarations: Mapping[str, Declaration]) -> Value:
    def values(*parts: Expression) -> tuple[Value, ...]:
        return tuple([evaluate(part, declarations) for part in parts])

    match expression:
        case Negative(operand):
            value = evaluate(operand, declarations)
            return -(value if DURATION.allows(value) else NUMBER.check(value, "what follows a minus"))
        case Operation(sign, left, right):
            return arithmetic(sign, *values(left, right))
        case ListOf(items, tail):
            return make_list(values(*items), *(values(tail) if tail else ()))
        case Construct(name, args):
            term = declarations[name]
            pairs = zip(term.fields, values(*args), strict=True)
            row = [field.type.check(field.type.adopted(value), f"{field.name} of {name}") for field, value in pairs]
            return Term(name, row, term.field_names)
        case Call(name, args):
            return BUILTINS[name].checked(*values(*args))
    written = expression.span.text[:60] if expression.span else "this"
    hint = "Only a rule can work one thing out from another."
    if isinstance(expression, Lookup | Truth) and written.isidentifier():
        hint = f'{written} is a name in this base. For the text, write "{written}" in quotes.'
    elif isinstance(expression, Variable):
        hint = "Variables belong in rules. Write the value itself here."
    raise Error("not-constant", f"a constant is needed here, and {written} is not one", expression.span, hint)
