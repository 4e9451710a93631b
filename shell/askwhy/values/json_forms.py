"""The JSON encoder. Each type gives its own form; this module walks the lists and mappings around the values."""

from __future__ import annotations

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from askwhy.model.limits import MAX_NESTING
from askwhy.values.base import KINDS, from_python, type_of
from askwhy.values.core import UNKNOWN, Fraction, Term, Value, exact
from askwhy.values.entities import Item
from askwhy.values.histories import History
from askwhy.values.null import NULL

Json = Any

_MISSING_IN_PANDAS = ("NAType", "NaTType")


def as_json(item: Any, stored: bool = False) -> Json:
    """Values, and lists and mappings of them, as data for `json.dumps`. A number that it would round becomes text.

    In the `stored` form each value also says what type it has, so that `decoded` can read it back.
    """
    if item is None or isinstance(item, (str, int)):
        return item
    if type(item) is Fraction and not stored and _has_few_digits(item):
        return item.numerator / item.denominator
    match item:
        case tuple() | list():
            return [as_json(each, stored) for each in item]
        case dict() | Mapping() if type(item) is not History:
            return {str(key): as_json(each, stored) for key, each in item.items()}
        case float():
            return item if math.isfinite(item) else str(item)
        case Decimal():
            return float(item) if Decimal(str(float(item))) == item else f"{item:f}"
    return as_json(type_of(item).to_stored(item) if stored else type_of(item).to_json(item), stored)


def _has_few_digits(number: Fraction) -> bool:
    """Whether it is a decimal of at most 15 digits, like most amounts. The nearest float prints those same digits."""
    return 10_000 % number.denominator == 0 < number.denominator - 1 and abs(number.numerator) < 10**11


def encoded(value: Value) -> Json:
    """A value as records and model files store it."""
    return as_json(value, stored=True)


def decoded(item: Json, depth: int = 0) -> Value:
    """The value that `encoded` wrote; a `ValueError` for anything else."""
    match item:
        case str() | int():
            return from_python(item)
        case list() if depth <= MAX_NESTING:
            return tuple([decoded(part, depth + 1) for part in item])
        case {"fraction": [int(numerator), int(denominator)]} if denominator:
            return exact(Fraction(numerator, denominator))
        case {"term": str(name), "args": list(args), "fields": list(fields)}:
            return Term(name, decoded(args, depth), tuple(map(str, fields)))
        case {"null": True}:
            return NULL
        case {"entity": str(kind), "id": str(identity), "name": str() | None as called, "label": str(label)}:
            return Item(kind, identity, called, label)
        case {"history": list(changes)}:
            return History(decoded(changes, depth))
        case dict() if len(item) == 1:
            [(kind, text)] = item.items()
            if kind in KINDS and type(text) is str and (value := KINDS[kind].from_json(text, {})) is not text:
                return value
    raise ValueError(f"{str(item)[:60]} is not a value")


def is_unknown(item: object) -> bool:
    """Whether a program, or its JSON, gives this to say that it does not know."""
    if item is None or item is UNKNOWN or type(item).__name__ in _MISSING_IN_PANDAS:
        return True
    return type(item) is dict and len(item) == 1 and item.get("unknown") is True
