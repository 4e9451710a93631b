"""A judge of antiderivatives that shares no code with the integrator: SymPy reads the text, mpmath differentiates."""

import random
import re

import mpmath
import sympy

POINTS = [
    sign * size
    for size in (0.07, 0.23, 0.41, 0.62, 0.87, 1.13, 1.38, 1.9, 2.3, 2.9, 3.7, 4.3, 5.2, 6.9)
    for sign in (1, -1)
]


def parsed(text):
    letters = {name: sympy.Symbol(name) for name in re.findall(r"\b[A-Za-z]\b", text)}
    return sympy.sympify(text, locals=letters)


def is_antiderivative(answer, integrand):
    """Whether the derivative matches wherever the integrand is real, for constants of both signs."""
    f, big_f = parsed(integrand), parsed(answer)
    symbols = [sympy.Symbol("x"), *sorted((f.free_symbols | big_f.free_symbols) - {sympy.Symbol("x")}, key=str)]
    f, big_f = (sympy.lambdify(symbols, each, "mpmath") for each in (f, big_f))
    chance = random.Random(1)
    verdicts = {True: [], False: []}
    with mpmath.workdps(60):
        for signs in ([1], [1, -1], [1, -1]) if len(symbols) > 1 else ([1],):
            for point in POINTS:
                x = mpmath.mpf(point)
                constants = [mpmath.mpf(chance.choice(signs) * chance.uniform(0.3, 3)) for _ in symbols[1:]]
                try:
                    wanted = mpmath.mpc(f(x, *constants))
                except (ZeroDivisionError, OverflowError):
                    continue
                is_real = abs(wanted.imag) <= 1e-40 * abs(wanted.real)
                if is_real or not verdicts[True]:
                    verdicts[is_real].append(_has_slope(lambda x, c=constants: big_f(x, *c), x, wanted))
    judged = verdicts[True] or verdicts[False]
    return bool(judged) and all(judged)


def _has_slope(function, x, wanted):
    for digits in (60, 1500):
        with mpmath.workdps(digits):
            step = mpmath.mpf(10) ** -(digits // 3)
            if abs((function(x + step) - function(x - step)) / (2 * step) - wanted) <= 1e-12 * abs(wanted) + 1e-50:
                return True
    return False
