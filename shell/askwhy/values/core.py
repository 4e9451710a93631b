"""The run-time values that Python has no class for, and the limits on the size of a value."""

from __future__ import annotations

import fractions  # noqa: TID251
from collections.abc import Iterable
from decimal import Context, Decimal, Inexact
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias
from unicodedata import normalize

from askwhy.errors import Error, InputError, LimitError
from askwhy.model.limits import MAX_DIGITS, MAX_LENGTH, MAX_NESTING

# quicktions is `fractions` compiled, with the same interface and no type stubs. It is about seven times as fast.
if TYPE_CHECKING:
    from fractions import Fraction as Fraction  # noqa: TID251
else:
    from quicktions import Fraction

PythonFraction = fractions.Fraction
"""The standard library's class, which programs give and get. It is no value: `exact` converts it."""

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

    def __eq__(self, other: object) -> Any:
        """Unknown too, so that `if result != "reject"` raises instead of approving."""
        return self

    __ne__ = __eq__
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return "unknown"

    def __reduce__(self) -> str:
        return "UNKNOWN"


_TEST_FIRST = "Test for it first with `is askwhy.UNKNOWN`."
UNKNOWN = UnknownType()


def same(one: Value, other: Value) -> bool:
    """Equality for answers and outcomes, either of which may be `UNKNOWN`."""
    return one is other if one is UNKNOWN or other is UNKNOWN else bool(one == other)


class WordedFields(tuple[str, ...]):
    """The field names of a term that has a phrase, with `{field}` placeholders."""

    wording: str
    types: tuple[Any, ...]
    """The `Type` of each field."""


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
        raise too_deep()
    if size > MAX_LENGTH:
        raise LimitError("limit-length", f"a list or a term may have at most {MAX_LENGTH:,} items, with its parts'")
    return depth + 1, size


def too_deep() -> LimitError:
    return LimitError("limit-nesting", f"lists and terms may be nested at most {MAX_NESTING} deep")


def too_many_digits() -> LimitError:
    return LimitError("limit-digits", f"a number may have at most {MAX_DIGITS:,} digits")


def exact(number: int | Fraction | Decimal) -> int | Fraction:
    """The number in its one form, an int if it is whole; an error past the limit on digits."""
    if isinstance(number, Decimal):
        if not number.is_finite():
            raise InputError(
                "not-a-number", f"{number} is not a number", None, "Use None, or null in JSON, for a missing answer."
            )
        if number and abs(number.adjusted()) > MAX_DIGITS:
            raise too_many_digits()
        try:
            number = _EXACTLY.plus(number)
        except Inexact:
            raise too_many_digits() from None
    numerator, denominator = number.as_integer_ratio()
    if abs(numerator) >= NUMBER_CEILING or denominator >= NUMBER_CEILING:
        raise too_many_digits()
    return numerator if denominator == 1 else number if type(number) is Fraction else Fraction(numerator, denominator)


def normal_text(text: str) -> str:
    """Text composed (NFC) and with ordinary spaces for no-break ones, so that texts that look the same are equal."""
    return text if text.isascii() else normalize("NFC", text.replace("\xa0", " ").replace("\u202f", " "))


def scaled_to_decimal(digits: int, places: int) -> Decimal:
    """`digits / 10 ** places`, without rounding."""
    return Decimal(digits).scaleb(-places, _EXACTLY)


def is_number(value: object) -> bool:
    return type(value) is int or type(value) is Fraction
