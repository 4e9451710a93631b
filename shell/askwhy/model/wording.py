"""Counts, lists and long texts in sentences."""

from __future__ import annotations

from collections.abc import Sized


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 rule`, `2,000 rules`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def and_more(items: Sized, shown: int, lead: str = " ") -> str:
    """` and 3 more`, to follow the first of the items; nothing if all were shown."""
    return f"{lead}and {len(items) - shown:,} more" if len(items) > shown else ""


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"
