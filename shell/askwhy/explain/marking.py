"""Lets the maker of a template see each value that is spelt, and change its text."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from askwhy.values import Type, Value
from askwhy.values.notation import Style

Mark = Callable[[str, Value, bool, Type, Style], str]
"""Takes a value's text, the value, and the options that it was spelt with."""

_mark: ContextVar[Mark | None] = ContextVar("mark", default=None)
current_mark = _mark.get


@contextmanager
def marking(mark: Mark) -> Iterator[None]:
    token = _mark.set(mark)
    try:
        yield
    finally:
        _mark.reset(token)
