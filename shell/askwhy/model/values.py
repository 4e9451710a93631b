"""The data that rules work on, and how it crosses to and from Python."""

from __future__ import annotations

import numbers
from collections.abc import Collection, Iterable
from datetime import date, datetime, time
from decimal import Context, Decimal, Inexact
from enum import Enum
from fractions import Fraction
from math import log
from typing import Any, NoReturn, TypeAlias

from askwhy.errors import Error, InputError, LimitError
from askwhy.model.limits import MAX_DIGITS, MAX_LENGTH, MAX_NESTING

Value: TypeAlias = Any
"""A str, int, Fraction, date, `Boolean`, `Term`, or a tuple of values (a list in the language)."""

Row: TypeAlias = tuple[Value, ...]

NUMBER_CEILING: int = 10**MAX_DIGITS
NUMBER_FLOOR = -NUMBER_CEILING
_EXACTLY = Context(prec=5 * MAX_DIGITS, traps=[Inexact])
"""No longer decimal reduces to a fraction within the limit, and converting one to find that out takes minutes."""
_WORTH_KNOWING = 64
SURELY_FEW_BITS = NUMBER_CEILING.bit_length()


class Boolean:
    """`true` or `false`. Python's own would equal 1 and 0 in indexes and sets."""

    __slots__ = ("truth",)

    def __init__(self, truth: bool) -> None:
        self.truth = truth

    def __bool__(self) -> bool:
        return self.truth

    def __repr__(self) -> str:
        return "true" if self.truth else "false"

    def __reduce__(self) -> str:
        return "TRUE" if self.truth else "FALSE"


TRUE = Boolean(True)
FALSE = Boolean(False)


class UnknownType:
    """The type of `UNKNOWN`, which is neither true nor false."""

    __slots__ = ()

    def __bool__(self) -> NoReturn:
        raise Error("unknown-as-bool", "this result is unknown, so it is neither true nor false", None, _TEST_FIRST)

    def __repr__(self) -> str:
        return "unknown"

    def __reduce__(self) -> str:
        return "UNKNOWN"


_TEST_FIRST = "Test for it first with `is askwhy.UNKNOWN`."
UNKNOWN = UnknownType()


class WordedFields(tuple[str, ...]):
    """The field names of a term that has a phrase, with `{field}` placeholders."""

    wording: str


class Term:
    """Structured data: a constructor's name and its arguments. `term["x"]` reads a field."""

    __slots__ = ("_hash", "args", "depth", "fields", "name", "size")

    def __init__(self, name: str, args: Iterable[Value], fields: tuple[str, ...] = ()) -> None:
        self.name = name
        self.args = tuple(args)
        self.fields = fields
        self.depth, self.size = measure(self.args)
        self._hash = hash((name, self.args))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if type(other) is not Term:
            return NotImplemented
        return self._hash == other._hash and self.name == other.name and self.args == other.args

    def __getitem__(self, field: str) -> Value:
        return dict(zip(self.fields, self.args, strict=False))[field]

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(map(repr, self.args))})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.name, self.args, self.fields)


def measure(items: Row, known: dict[int, tuple[int, int]] | None = None) -> tuple[int, int]:
    """A list's levels of lists and terms, and the items in all of them; an error past the limits.

    A part that stands twice counts twice, as it does when the list is hashed or written, but is walked once.
    """
    depth, size = 0, len(items)
    for item in items:
        if type(item) is Term:
            levels, count = item.depth, item.size
        elif type(item) is tuple:
            known = {} if known is None else known
            levels, count = known.get(id(item)) or measure(item, known)
            if count > _WORTH_KNOWING:
                known[id(item)] = levels, count
        else:
            continue
        size += count
        if levels > depth:
            depth = levels
    if depth >= MAX_NESTING:
        raise _too_deep()
    if size > MAX_LENGTH:
        raise LimitError("limit-length", f"a list or a term may have at most {MAX_LENGTH:,} items, with its parts'")
    return depth + 1, size


def _too_deep() -> LimitError:
    return LimitError("limit-nesting", f"lists and terms may be nested at most {MAX_NESTING} deep")


def too_many_digits() -> LimitError:
    return LimitError("limit-digits", f"a number may have at most {MAX_DIGITS:,} digits")


def exact(number: int | Fraction | Decimal) -> int | Fraction:
    """The number in its one form, an int if it is whole; an error past the limit on digits."""
    if isinstance(number, Decimal):
        if not number.is_finite():
            raise InputError("not-a-number", f"{number} is not a number", None, "Use None for a missing answer.")
        if number and abs(number.adjusted()) > MAX_DIGITS:
            raise too_many_digits()
        try:
            number = Fraction(_EXACTLY.plus(number))
        except Inexact:
            raise too_many_digits() from None
    numerator, denominator = number.as_integer_ratio()
    if abs(numerator) >= NUMBER_CEILING or denominator >= NUMBER_CEILING:
        raise too_many_digits()
    return numerator if denominator == 1 else number


def from_python(item: object, depth: int = 0) -> Value:
    """A copy of a Python object as a value."""
    if type(item) is str or (type(item) is int and NUMBER_FLOOR < item < NUMBER_CEILING):
        return item
    if depth > MAX_NESTING:
        raise _too_deep()
    match item:
        case _ if type(item) is Fraction:
            return exact(item)
        case Term():
            return Term(item.name, from_python(item.args, depth), item.fields)
        case list() | tuple():
            return tuple([from_python(part, depth + 1) for part in item])
        case str():
            return str.__str__(item)
        case Enum():
            return from_python(item.value, depth + 1)
        case bool():
            return TRUE if item else FALSE
        case Boolean():
            return item
        case numbers.Integral():
            return exact(int(item))
        case Decimal() | Fraction():
            return exact(item)
        case numbers.Real():
            return exact(Decimal(str(item)))
        case datetime():
            if item != item or item.time() != time():
                raise InputError("bad-value", f"{item} is not a plain date", None, "Pass its .date().")
            return item.date()
        case date():
            return item
        case set() | frozenset():
            return tuple(sorted((from_python(part, depth + 1) for part in item), key=sort_key))
    if type(item).__module__ == "numpy" and hasattr(item, "tolist"):
        return from_python(item.tolist(), depth + 1)
    what = "a missing value" if item is None or item is UNKNOWN else f"a Python {type(item).__name__}"
    raise InputError("bad-value", f"{what} cannot be used here", None, "Use text, numbers, booleans, dates or lists.")


def to_python(value: Value) -> Any:
    """A value as a program wants it. Lists leave as tuples inside rows and terms, so that those can be hashed."""
    return [to_python(item) for item in value] if type(value) is tuple else to_hashable(value)


def to_hashable(value: Value) -> Any:
    kind = type(value)
    if kind is Boolean:
        return value.truth
    if kind is Fraction:
        return _plain_number(value)
    if kind is tuple:
        return tuple([to_hashable(item) for item in value])
    if kind is Term:
        return Term(value.name, to_hashable(value.args), value.fields)
    return value


def _plain_number(number: Fraction) -> int | Decimal | Fraction:
    numerator, denominator = number.numerator, number.denominator
    if denominator == 1:
        return numerator
    twos = (denominator & -denominator).bit_length() - 1
    fives = round(log(denominator >> twos, 5))
    if 5**fives << twos != denominator:
        return number
    places = max(twos, fives)
    sign, digits, _ = Decimal(numerator * 10**places // denominator).as_tuple()
    return Decimal((sign, digits, -places))


def sort_key(value: Value) -> tuple[Any, ...]:
    """One total order over all values: booleans, numbers, dates, text, lists, terms."""
    kind = type(value)
    if kind is str:
        return 3, value
    if kind is Boolean:
        return 0, value.truth
    if kind is tuple:
        return 4, [sort_key(item) for item in value]
    if kind is Term:
        return 5, value.name, [sort_key(item) for item in value.args]
    return 2 if kind is date else 1, value


def in_order(values: Collection[Value]) -> list[Value]:
    """Sorted, so that no result depends on the order of facts. Python's order agrees with ours wherever it has one."""
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=sort_key)
