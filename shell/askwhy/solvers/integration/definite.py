"""Definite integrals. The interval is cut wherever the integrand or its antiderivative may be singular."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import Literal, NamedTuple

import sympy
from sympy import Add, Expr, S

from askwhy.solvers.integration import ends
from askwhy.solvers.integration.algebra import X, constant_and_rest, is_radical, is_undefined
from askwhy.solvers.integration.numeric import Evaluator, Numbers, precise
from askwhy.solvers.integration.singularities import critical_parts, zeros

_MOST_STRETCHES = 200
_DIGITS = 100


class Remark(NamedTuple):
    """A sentence with `{}` for each expression."""

    words: str
    expressions: tuple[Expr, ...] = ()


class Evaluation(NamedTuple):
    """`value` is infinite if the integral diverges in one direction. Unless it is found, the last remark says why."""

    outcome: Literal["found", "diverges", "not real", "undecided", "not found"]
    remarks: list[Remark]
    value: Expr | None = None


def evaluate(integrand: Expr, antiderivative: Expr | None, lower: Expr, upper: Expr, *, real_roots: bool) -> Evaluation:
    """`real_roots` allows the real value of an odd root of a negative number, where the principal one is not real."""
    letters = (integrand.free_symbols | lower.free_symbols | upper.free_symbols) - {X}
    if letters:
        return _with_letters(integrand, antiderivative, lower, upper, real_roots)
    if _number(lower) == _number(upper):
        return Evaluation("found", [Remark("the limits are equal")], S.Zero)
    if _number(lower) < _number(upper):
        return _upwards(integrand, antiderivative, lower, upper, real_roots)
    outcome, remarks, value = _upwards(integrand, antiderivative, upper, lower, real_roots)
    turned = Remark("the limits run downwards, so this is minus the integral from {} to {}", (upper, lower))
    return Evaluation(outcome, [turned, *remarks], None if value is None else -value)


def _with_letters(
    integrand: Expr, antiderivative: Expr | None, lower: Expr, upper: Expr, real_roots: bool
) -> Evaluation:
    """Only what holds for all values of the constants is answered."""
    if antiderivative is None:
        return Evaluation("not found", [])
    factor, rest = constant_and_rest(sympy.factor_terms(integrand))
    plain = sympy.expand_mul(antiderivative / factor)
    if not any(each.free_symbols - {X} for each in (rest, plain, lower, upper)):
        outcome, remarks, value = evaluate(rest, plain, lower, upper, real_roots=real_roots)
        remarks = [Remark("the constant factor {}, taken not to be 0, is set aside", (factor,)), *remarks]
        return Evaluation(outcome, remarks, factor * value if outcome == "found" else None)
    parts = critical_parts(integrand) | critical_parts(antiderivative)
    whole_line = S.NegativeInfinity, S.Infinity
    is_smooth = all(each.free_symbols == {X} and zeros(each, *whole_line) == [] for each in parts)
    if not is_smooth or lower.is_infinite or upper.is_infinite:
        reason = "whether it converges may depend on the values of the constants; put numbers for them"
        return Evaluation("undecided", [Remark(reason)])
    first, last = (antiderivative.xreplace({X: end}) for end in (lower, upper))
    return Evaluation("found", [_stretch(lower, upper, first, last)], _tidied(last - first))


def _upwards(integrand: Expr, antiderivative: Expr | None, low: Expr, high: Expr, real_roots: bool) -> Evaluation:
    own = {part: zeros(part, low, high) for part in sorted(critical_parts(integrand), key=str)}
    singular = [point for found in own.values() for point in found or ()]
    for part in (part for part, found in own.items() if found is None):
        reason = "the integrand may be singular where {} is 0, and those points could not all be found"
        return Evaluation("undecided", [Remark(reason, (part,))])
    # A jump of the antiderivative that is missed here fails the check of its stretch.
    others = set() if antiderivative is None else critical_parts(antiderivative) - own.keys()
    points = _in_order([low, high, *singular, *(point for part in others for point in zeros(part, low, high) or ())])
    if len(points) > _MOST_STRETCHES + 1:
        return Evaluation("undecided", [Remark(f"the interval would have to be cut in over {_MOST_STRETCHES} pieces")])
    remarks = []
    if inner := tuple(points[1:-1]):
        cuts = ", ".join(["{}"] * len(inner))
        remarks.append(Remark(f"it is cut at {cuts}, where the integrand or the antiderivative may be singular", inner))
    stretches = []
    for start, end in pairwise(points):
        inside = _inside(start, end)
        if not _value(integrand, inside).imag:
            stretches.append((integrand, antiderivative, start, end))
            continue
        real = _with_real_roots(integrand, inside)
        if _value(real, inside).imag:
            return Evaluation("not real", [*remarks, Remark("the integrand is not real from {} to {}", (start, end))])
        if not real_roots:
            reason = "from {} to {} it needs an odd root of a negative number, which is taken as real only if the "
            reason += "integrand has no even root, absolute value, logarithm or inverse function"
            return Evaluation("undecided", [*remarks, Remark(reason, (start, end))])
        words = "from {} to {} an odd root of a negative number is taken as real, so the integrand is {}"
        remarks.append(Remark(words, (start, end, real)))
        stretches.append(
            (real, None if antiderivative is None else _with_real_roots(antiderivative, inside), start, end)
        )
    # SymPy cannot take a limit at a root that has no formula, but a rational function's poles need none.
    if integrand.is_rational_function(X) and any(each.has(sympy.CRootOf) for each in singular):
        for pole in zeros(sympy.denom(sympy.cancel(integrand)), low, high) or ():
            remark = Remark("the integrand has a pole at about {}", (pole.evalf(10),))
            return Evaluation("diverges", [remark])
    improper = {_number(each) for each in (*singular, S.Infinity, S.NegativeInfinity)}
    rises = [_rise(*stretch, improper) for stretch in stretches]
    return _total(remarks, rises)


def _rise(integrand: Expr, antiderivative: Expr | None, start: Expr, end: Expr, improper: set[Expr]) -> Evaluation:
    """The integral over a stretch with no singularity inside it."""
    limits: list[Expr | None] = [None, None]
    if antiderivative is not None:
        is_smooth = not critical_parts(integrand) and not critical_parts(antiderivative)
        if is_smooth or ends.accumulates(antiderivative, integrand, ends.mesh(start, end)):
            limits = [ends.limit_at(antiderivative, start, 1), ends.limit_at(antiderivative, end, -1)]
    remarks, infinities = [], []
    for limit, point, side in zip(limits, (start, end), (1, -1), strict=True):
        nearing = "as {} tends to {}" + ("" if point.is_infinite else " from above" if side > 0 else " from below")
        if limit is ends.NO_LIMIT:
            remarks.append(Remark(f"the antiderivative has no limit {nearing}", (X, point)))
            infinities.append(limit)
        elif limit is not None and limit.is_infinite:
            remarks.append(Remark(f"the antiderivative tends to {{}} {nearing}", (limit, X, point)))
            infinities.append(-side * limit)
        elif limit is None and _number(point) in improper and (sign := ends.divergent_sign(integrand, point, side)):
            model = 1 / X if point.is_infinite else 1 / (X - point)
            words = f"the integrand is at least of the order of {{}} {nearing}, and the integral of that diverges"
            remarks.append(Remark(words, (model, X, point)))
            infinities.append(sign * S.Infinity)
        elif limit is None and _number(point) in improper:
            infinities.append(S.NaN)
    if remarks:
        return Evaluation("diverges", remarks, Add(*infinities))
    first, last = limits
    if first is None or last is None:
        reason = Remark("the antiderivative's rise from {} to {} could not be confirmed", (start, end))
        return Evaluation("not found", []) if antiderivative is None else Evaluation("undecided", [reason])
    # A logarithm of a negative number adds the same imaginary constant at both ends.
    first, last = (_real_part(each) for each in (first, last))
    return Evaluation("found", [_stretch(start, end, first, last)], last - first)


def _total(remarks: list[Remark], rises: list[Evaluation]) -> Evaluation:
    """One divergent stretch is enough: infinities of opposite signs do not cancel."""
    total = Add(*(S.NaN if each.value is None else each.value for each in rises))
    for outcome in ("diverges", "undecided", "not found"):
        if failed := [each for each in rises if each.outcome == outcome]:
            reasons = [remark for each in failed for remark in each.remarks]
            return Evaluation(failed[0].outcome, remarks + reasons, total if total.is_infinite else None)
    return Evaluation("found", remarks + [remark for each in rises for remark in each.remarks], _tidied(total))


def _stretch(start: Expr, end: Expr, first: Expr, last: Expr) -> Remark:
    return Remark("from {} to {} the antiderivative goes from {} to {}", (start, end, first, last))


def _number(point: Expr) -> Expr:
    """Two spellings of one point get the same number."""
    return point if point.is_infinite or point.is_Rational else sympy.Rational(sympy.re(point.evalf(_DIGITS)))


def _in_order(points: Iterable[Expr]) -> list[Expr]:
    ordered = sorted(points, key=_number)
    kept = ordered[:1]
    for point in ordered[1:]:
        if _number(point) != _number(kept[-1]):
            kept.append(point)
    return kept


def _inside(start: Expr, end: Expr) -> Expr:
    """An integrand can stop being real only at a cut, so one point speaks for a stretch."""
    low = start if start.is_finite else end - 1 if end.is_finite else S.Zero
    high = end if end.is_finite else low + 1
    return low + (high - low) * sympy.Rational(382, 1001)


def _value(e: Expr, point: Expr) -> Numbers:
    arithmetic = precise(_DIGITS)
    return arithmetic.settle(Evaluator({X: arithmetic.number(point)}, arithmetic).value(e))


def _with_real_roots(e: Expr, point: Expr) -> Expr:
    """Each odd root of something that is negative at the point, rewritten so that its principal value is real."""

    def is_odd_root_of_negative(part: Expr) -> bool:
        if not (is_radical(part) and part.exp.is_Rational and part.exp.q % 2):
            return False
        base = _value(part.base, point)
        return bool(not base.imag and base < 0)

    return e.replace(is_odd_root_of_negative, lambda root: S.NegativeOne**root.exp.p * (-root.base) ** root.exp)


def _real_part(value: Expr) -> Expr:
    return value if value.is_real else sympy.re(value)


def _tidied(value: Expr) -> Expr:
    return value if is_undefined(value) else min(value, sympy.expand_mul(value), key=sympy.count_ops)
