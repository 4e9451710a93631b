"""Floating-point results as the exact numbers that rules work on."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction

from askwhy.model.values import exact


def rounded(number: float) -> int | Fraction:
    """To 12 significant digits, so that the order in which floats were added does not show."""
    return exact(Decimal(f"{number:.12g}"))
