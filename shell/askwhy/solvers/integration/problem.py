"""An integral as it is typed: the integrand, perhaps `dx`, and perhaps `from A to B`."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from sympy import Expr, S

from askwhy.plugin import InputError, Source
from askwhy.solvers.integration.algebra import has_x
from askwhy.solvers.integration.names import GREEK, NUMBERS, is_letter
from askwhy.solvers.integration.reading import meaning_of
from askwhy.solvers.integration.shorthand import Shorthand
from askwhy.solvers.integration.syntax import Mistake, check_length

_USUAL_VARIABLES = frozenset([*"rsuvwyzθφ", "theta", "phi"])
_LETTER = rf"{'|'.join(sorted(GREEK))}|[^\W\d_]"
_SIGN = re.compile(r"\s*(∫|int\s|(the\s+)?integral\s+of\b)")
_LIMITS = re.compile(
    rf"\b(?:from|for)\s+(?:(?P<variable>{_LETTER})\s*=)?(?P<lower>.+?)\sto\s(?:\s*(?P=variable)\s*=)?(?P<upper>.+)",
    re.DOTALL | re.IGNORECASE,
)
_DIFFERENTIAL = re.compile(rf"[*·]?\s?(?<!_)d(?P<variable>{_LETTER})(?=[\s,]*$|\s*/)")
_INFINITY = re.compile(r"\s*(?:\+|(?P<minus>[-−–]))?\s*(oo|inf|infinity|∞)\s*", re.IGNORECASE)


class Problem(NamedTuple):
    """The integrand has `X` for its variable."""

    integrand: Expr
    variable: str
    limits: tuple[Expr, Expr] | None
    written: str
    """The integrand alone, as it was typed."""
    allows_real_roots: bool


def read_problem(text: str, variable: str | None = None) -> Problem:
    if variable is not None and (not is_letter(variable) or variable in NUMBERS):
        raise InputError("bad-variable", f"`{variable[:40]}` cannot be the variable", None, "Use a single letter.")
    try:
        return _read(text, variable)
    except Mistake as mistake:
        raise mistake.within(Source("integrand", text)) from None


def _read(text: str, variable: str | None) -> Problem:
    """What is taken out of the text leaves spaces, so that every error has its true place."""
    check_length(text)
    if sign := _SIGN.match(text):
        text = _blanked(text, *sign.span())
    if differential := _DIFFERENTIAL.search(text):
        text, variable = _without(differential, text), _named(differential, variable)
    if limits := _LIMITS.search(text):
        text, variable = text[: limits.start()].rstrip(" ,"), _named(limits, variable)
        if differential := _DIFFERENTIAL.search(text):
            text, variable = _without(differential, text), _named(differential, variable)
    elif unfinished := re.search(r"\b(from|to)\b", text):
        raise Mistake("syntax", "a definite integral needs both limits", unfinished.span(), "End with: from A to B")
    shorthand = Shorthand(text)
    variable = variable or _likely_variable(shorthand.letters, text)
    integrand, allows_real_roots = meaning_of(text, shorthand.spelt_out(variable), variable, numeric=bool(limits))
    ends = (_limit(limits, "lower", variable), _limit(limits, "upper", variable)) if limits else None
    return Problem(integrand, variable, ends, text.strip(), allows_real_roots)


def _blanked(text: str, start: int, end: int, filler: str = "") -> str:
    return text[:start] + filler.ljust(end - start) + text[end:]


def _without(differential: re.Match[str], text: str) -> str:
    """`dx/x` is 1/x."""
    return _blanked(text, *differential.span(), "" if text[: differential.start()].strip() else "1")


def _named(found: re.Match[str], variable: str | None) -> str | None:
    named = found["variable"]
    if named in NUMBERS:
        raise Mistake("bad-variable", f"`{named}` cannot be the variable", found.span("variable"))
    if named and variable and named != variable:
        raise Mistake("bad-variable", f"the variable is given as both {variable} and {named}", found.span("variable"))
    return named or variable


def _likely_variable(letters: Collection[str], text: str) -> str:
    for letter in "xt":
        if letter in letters:
            return letter
    candidates = sorted(_USUAL_VARIABLES.intersection(letters)) or ["X" if "X" in letters else "x"]
    if len(candidates) > 1:
        hint = f"End with {' or '.join(f'd{each}' for each in candidates)}."
        raise Mistake("ambiguous", f"the variable could be {' or '.join(candidates)}", (0, len(text)), hint)
    return candidates[0]


def _limit(limits: re.Match[str], which: str, variable: str) -> Expr:
    if infinity := _INFINITY.fullmatch(limits[which]):
        return S.NegativeInfinity if infinity["minus"] else S.Infinity
    text = " " * limits.start(which) + limits[which]
    value = meaning_of(text, Shorthand(text).spelt_out(variable), variable, numeric=True).expression
    if has_x(value):
        hint = "Use another letter for the variable of integration."
        raise Mistake("bad-limit", f"a limit cannot hold the variable {variable}", limits.span(which), hint)
    if value.is_real is False:
        raise Mistake("bad-limit", "a limit must be a real number", limits.span(which))
    return value
