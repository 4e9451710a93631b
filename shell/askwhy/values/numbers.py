"""Numbers. All are exact: an `int` if whole, otherwise a `Fraction`."""

from __future__ import annotations

import numbers
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Context, Decimal
from functools import lru_cache
from math import log
from typing import Any

from askwhy.model.translation import N_
from askwhy.values.base import Reader, Schema, Type, literal
from askwhy.values.core import SURELY_FEW_BITS, Fraction, PythonFraction, Value, exact, scaled_to_decimal
from askwhy.values.json_forms import as_json
from askwhy.values.notation import PLAIN, PLAIN_NUMBER, Style, plain_numbers, read_number

_SMALL = 2**30 - 1
"""Python compares integers up to this size several times as fast as it calls a method."""
_EXACT = (Decimal, Fraction, PythonFraction)
_LARGEST_DENOMINATOR = 10**9
_LARGEST_NUMERATOR = 10**12
_APPROXIMATE = Context(prec=12)


def approximately(value: Value, style: Style = PLAIN) -> str | None:
    """For a fraction that is too long to read, as the result of dividing by a logarithm is: "about 0.910239226627"."""
    if type(value) is not Fraction or (
        value.denominator <= _LARGEST_DENOMINATOR and abs(value.numerator) <= _LARGEST_NUMERATOR
    ):
        return None
    if "/" not in literal(value):
        return None
    return style.words(
        N_("about {number}"), number=style.number(_APPROXIMATE.divide(value.numerator, value.denominator))
    )


class NumberType(Type, kind="number"):
    classes = (int, Fraction)
    takes = (Decimal, numbers.Real)
    noun = N_("a number")
    prompt = N_("number")
    control = "decimal"
    is_ordered = True
    usual = (0, 10**7)

    @property
    def is_numeric(self) -> bool:
        return True

    @property
    def is_share(self) -> bool:
        return not self.is_discrete and self.high == 1

    @property
    def erased(self) -> Type:
        return Type("integer" if self.is_discrete else "number", self.low, self.high)

    def quick_test(self, local: str, constant: Callable[[Any], str]) -> str:
        limits = [(">=", self.low), ("<=", self.high)]
        tests = [f"{local} {operator} {constant(limit)}" for operator, limit in limits if limit is not None]
        return " and ".join([f"type({local}) is int", *tests])

    def admission_test(self, local: str, constant: Callable[[Any], str]) -> str:
        test = self.quick_test(local, constant)
        open_ends = [end for end, bound in ((f"> -{_SMALL}", self.low), (f"< {_SMALL}", self.high)) if bound is None]
        is_small = " and ".join(f"{local} {end}" for end in open_ends)
        return f"{test} and ({is_small} or {local}.bit_length() < {SURELY_FEW_BITS})" if open_ends else test

    def from_python(self, item: Any, depth: int) -> Value:
        if isinstance(item, _EXACT):
            return exact(item)
        return exact(int(item) if isinstance(item, numbers.Integral) else Decimal(str(item)))

    def to_python(self, value: Value) -> Any:
        """A `Decimal` if the number has a finite decimal form."""
        if type(value) is not Fraction and type(value) is not PythonFraction:
            return value
        numerator, denominator = value.as_integer_ratio()
        if denominator == 1:
            return numerator
        if (places := decimal_places(denominator)) is None:
            return PythonFraction(numerator, denominator)
        return scaled_to_decimal(numerator * 10**places // denominator, places)

    def read(self, text: str, reader: Reader, depth: int) -> Value:
        return read_number(text, reader.style._replace(is_share=self.is_share) if "%" in text else reader.style)

    def read_column(self, cells: Sequence[str], style: Style) -> Sequence[Value] | None:
        if (whole := _integers(cells)) is not None or self.is_discrete or style.point != ".":
            return whole
        joined = ";".join(cells) + ";"
        is_plain = re.fullmatch(f"(?:{PLAIN_NUMBER};)*+", joined) and joined.count(";") == len(cells)
        return plain_numbers(cells) if is_plain else None

    def from_json(self, item: Any, declarations: Any) -> Any:
        if isinstance(item, str) and re.fullmatch("-?[0-9]+/[0-9]+", item):
            with suppress(ValueError, ZeroDivisionError):
                return Fraction(item)
        return item

    def to_json(self, value: Value) -> Any:
        number = self.to_python(value if type(value) is Fraction else self.from_python(value, 0))
        return str(number) if type(number) is PythonFraction else number

    def to_stored(self, value: Value) -> Any:
        numerator, denominator = value.as_integer_ratio()
        return numerator if denominator == 1 else {"fraction": [numerator, denominator]}

    def schema(self, term_schema: Callable[[str], Schema]) -> Schema:
        ends = {"minimum": as_json(self.low), "maximum": as_json(self.high)}
        # A bound such as 1/3 cannot be written, and a rounded one would turn away what the base takes.
        bounds = {keyword: end for keyword, end in ends.items() if isinstance(end, int | float)}
        if self.is_discrete:
            return {"type": "integer", **bounds}
        sign = "" if self.low is not None and self.low >= 0 else "-?"
        return {"anyOf": [{"type": "number", **bounds}, {"type": "string", "pattern": f"^{sign}[0-9]+/[1-9][0-9]*$"}]}

    def literal(self, value: Value, bare_words: bool) -> str:
        number = self.to_python(value)
        return f"{number:f}" if isinstance(number, Decimal) else str(number)

    def legible(self, value: Value, style: Style) -> str:
        return (not style.precise and approximately(value, style)) or self.literal(value, True)

    def cell(self, value: Value) -> str:
        """5999/12 is `499 11/12`. That is still exact, and a spreadsheet does not take it for a date."""
        if type(self.to_python(value)) is not PythonFraction:
            return self.literal(value, False)
        whole, rest = divmod(abs(value.numerator), value.denominator)
        return f"{'-' * (value < 0)}{whole} {rest}/{value.denominator}"

    def readable(self, value: Value, style: Style) -> str:
        number = self.to_python(value)
        return style.number(number) if isinstance(number, Decimal) or type(number) is int else str(number)


class IntegerType(NumberType, kind="integer"):
    noun = N_("a whole number")
    prompt = N_("whole number")
    control = "numeric"
    is_discrete = True

    def allows(self, value: Value) -> bool:
        if type(value) is not int and (type(value) is not Fraction or value % 1):
            return False
        return (self.low is None or value >= self.low) and (self.high is None or value <= self.high)


@lru_cache(maxsize=256)
def decimal_places(denominator: int) -> int | None:
    """How many places a fraction with this denominator has as a decimal; None if it has no end."""
    twos = (denominator & -denominator).bit_length() - 1
    fives = round(log(denominator >> twos, 5))
    return max(twos, fives) if 5**fives << twos == denominator else None


def nearest(dividend: Value, divisor: int = 1) -> Value:
    """The whole number nearest to a quotient whose divisor is positive; halves go away from zero."""
    if dividend >= 0:
        return (2 * dividend + divisor) // (2 * divisor)
    return -((divisor - 2 * dividend) // (2 * divisor))


def _integers(cells: Sequence[str]) -> Sequence[int] | None:
    """The JSON parser reads whole numbers faster than `int` does."""
    import json

    joined = ",".join(cells)
    if not joined.isascii() or joined.encode().translate(None, b"0123456789,-"):
        return None
    try:
        found: list[int] = json.loads(f"[{joined}]")
    except ValueError:
        return None
    return found if len(found) == len(cells) else None
