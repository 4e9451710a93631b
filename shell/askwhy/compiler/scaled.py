"""Numbers as a dividend over a divisor that is known at compile time, so that amounts with cents stay integers.

A dividend may be any exact number. One that is not whole, such as a third of a dollar in cents, makes the operations on
it slower and changes nothing else, so no case needs other code.
"""

from __future__ import annotations

from typing import Self

from askwhy.model.program import Declaration

LARGEST_DIVISOR = 10**12
CENTS = 100


class Scaled(str):
    """Code for a number, which also has the code for its dividend. Code that ignores the dividend is still right."""

    dividend: str
    divisor: int
    function: str

    def __new__(cls, dividend: str, divisor: int, function: str = "divide", text: str | None = None) -> Self:
        self = super().__new__(cls, text or f"{function}({dividend}, {divisor:#x})")
        self.dividend, self.divisor, self.function = dividend, divisor, function
        return self


def scaled(dividend: str, divisor: int, *, optional: bool = False) -> str:
    """Code for a quotient. An `optional` dividend may be None, for no value."""
    return dividend if divisor == 1 else Scaled(dividend, divisor, "unscaled" if optional else "divide")


def dividend_of(code: str) -> str:
    return code.dividend if type(code) is Scaled else code


def divisor_of(code: str) -> int:
    return code.divisor if type(code) is Scaled else 1


def with_dividend(code: str, dividend: str) -> str:
    """Code that has the same divisor, if any, under another dividend."""
    return Scaled(dividend, code.divisor, code.function) if type(code) is Scaled else dividend


def times(code: str, factor: int) -> str:
    if factor == 1:
        return code
    is_small = code.isdigit() and int(code) * factor < LARGEST_DIVISOR
    return str(int(code) * factor) if is_small else f"({code} * {factor:#x})"


def answer_divisor(declaration: Declaration) -> int:
    """What a decision's code takes a question's answer multiplied by."""
    declared = declaration.type
    if declared is None or declaration.varies or declared.optional or declared.is_discrete:
        return 1
    return CENTS if declared.is_numeric and declared.is_ordered else 1
