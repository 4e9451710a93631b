"""Phrases that the modules' explanations share."""

from __future__ import annotations

from collections.abc import Sequence

from askwhy.model.spelling import readable
from askwhy.model.values import Value

_MOST_LISTED = 12


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[Value], last: str = " and ", between: str = ", ") -> str:
    """`a, b and c`, with the middle of a long list left out."""
    half = _MOST_LISTED // 2
    if len(items) > _MOST_LISTED + 1:
        items = [*items[:half], f"({len(items) - _MOST_LISTED:,} more)", *items[-half:]]
    words = list(map(readable, items))
    return last.join(filter(None, [between.join(words[:-1]), *words[-1:]]))
