"""Phrases as SymPy expressions. Text reaches SymPy only as the names of symbols."""

from __future__ import annotations

import math
from decimal import Decimal
from typing import NamedTuple

import sympy
from lark import Token
from sympy import Add, Expr, Mul, Pow, Rational, S, Symbol

from askwhy.plugin import Fraction, did_you_mean
from askwhy.plugin.limits import MAX_INTEGRAND_DIGITS, MAX_INTEGRAND_EXPONENT
from askwhy.solvers.integration.algebra import X, is_undefined
from askwhy.solvers.integration.names import FUNCTIONS, INVERTIBLE, NUMBERS
from askwhy.solvers.integration.syntax import Mistake, Phrase, parse


class Meaning(NamedTuple):
    expression: Expr
    allows_real_roots: bool
    """Whether it still means what was written if odd roots of negative numbers are taken as real.

    SymPy simplifies by principal values. It turns sqrt(x^(2/3)) into x^(1/3), whose real root has the wrong sign.
    """


def meaning_of(text: str, tokens: list[Token], variable: str, *, numeric: bool) -> Meaning:
    """The expression, with `X` for its variable. Where a `numeric` answer is wanted, `e` is always Euler's number."""
    phrase = parse(text, "expression", tokens)
    known = {**NUMBERS, **({"e": S.Exp1} if numeric or _means_euler(phrase, variable) else {}), variable: X}
    operations: list[tuple[Phrase, list[Expr]]] = []

    def meaning(part: Phrase) -> Expr:
        if part.kind == "call":
            check_call(part, [])
        if part.kind == "equation":
            raise Mistake("syntax", "an integrand cannot hold an equation", part)
        if part.kind == "name":
            return known.get(part.word, Symbol(part.word))
        if part.kind == "number":
            return number(part)
        operations.append((part, operands := [meaning(each) for each in part.parts]))
        return bounded(part, operands)

    return Meaning(meaning(phrase), all(_suits_real_roots(*each) for each in operations))


def _suits_real_roots(phrase: Phrase, operands: list[Expr]) -> bool:
    """False if the operation may take an even root, as a logarithm or an inverse function can once it is simplified."""
    if phrase.kind == "power":
        base, exponent = operands
        return bool((exponent.is_Rational and exponent.q % 2) or base.is_positive)
    return phrase.kind != "call" or phrase.word in ("cbrt", "exp", "cosec", *INVERTIBLE) or operands[0].is_number


def combine(phrase: Phrase, parts: list[Expr]) -> Expr:
    """An operator or a known function, applied to the meanings of its parts."""
    match phrase.kind:
        case "sum":
            return Add(*parts)
        case "product":
            return Mul(*parts)
        case "power":
            return Pow(*parts)
        case "negative":
            return -parts[0]
        case "reciprocal":
            return Pow(parts[0], S.NegativeOne)
        case "brackets":
            return parts[0]
    return FUNCTIONS[phrase.word](*parts)


def number(phrase: Phrase) -> Expr:
    digits, _, exponent = phrase.word.lower().partition("e")
    if len(digits) + abs(int(exponent or 0)) > MAX_INTEGRAND_DIGITS:
        raise _too_many_digits(phrase)
    exact = Fraction(Decimal(phrase.word))
    return Rational(exact.numerator, exact.denominator)


def check_call(call: Phrase, other_names: list[str]) -> None:
    name = (call.start, call.start + len(call.word))
    if call.word not in FUNCTIONS:
        hint = did_you_mean(call.word, [*FUNCTIONS, *other_names])
        raise Mistake("unknown-function", f"there is no function {call.word}", name, hint)
    if len(call.parts) > (2 if call.word == "log" else 1):
        raise Mistake("wrong-arity", f"too many arguments for {call.word}", name)


def refuse_large_power(base: Expr, exponent: Expr, at: Phrase) -> None:
    """Arithmetic on one huge integer cannot be interrupted, so it must never start."""
    largest = max(
        (max(abs(each.p), each.q) if each is exponent else abs(each) for each in exponent.atoms(Rational)), default=1
    )
    if largest > MAX_INTEGRAND_EXPONENT:
        raise Mistake("limit-exponent", f"a number in an exponent may be at most {MAX_INTEGRAND_EXPONENT:,}", at)
    coefficient = base.as_independent(*base.free_symbols, as_Add=False)[0]
    if sum(_digits(each) for each in coefficient.atoms(Rational)) * largest > MAX_INTEGRAND_DIGITS:
        raise _too_many_digits(at)


def bounded(phrase: Phrase, parts: list[Expr]) -> Expr:
    if phrase.kind == "power":
        refuse_large_power(parts[0], parts[1], phrase)
    if phrase.kind == "power" or phrase.word == "exp":
        for logarithm in parts[-1].atoms(sympy.log):
            refuse_large_power(logarithm.args[0], parts[-1], phrase)
    result = combine(phrase, parts)
    if is_undefined(result):
        raise Mistake(
            "undefined", "this divides by zero" if phrase.kind == "reciprocal" else "this has no value", phrase
        )
    if _digits(result.as_coeff_Mul()[0]) > MAX_INTEGRAND_DIGITS:
        raise _too_many_digits(phrase)
    if result.is_Pow and result.exp.is_Rational and abs(result.exp) > MAX_INTEGRAND_EXPONENT:
        refuse_large_power(result.base, result.exp, phrase)
    return result


def _digits(value: Rational) -> float:
    return math.log10(max(abs(value.p), value.q))


def _too_many_digits(at: Phrase) -> Mistake:
    return Mistake("limit-digits", f"a number may have at most {MAX_INTEGRAND_DIGITS:,} digits", at)


def _means_euler(phrase: Phrase, variable: str) -> bool:
    """Whether `e` is used as only Euler's number is. Otherwise it is a letter, and the answer holds for any value."""
    return any(
        (part.kind == "power" and part.parts[0].word == "e" and variable in {each.word for each in part.walk()})
        or (part.word in ("log", "ln") and "e" in [each.word for each in part.parts])
        for part in phrase.walk()
    )
