"""Values in stored files: JSON in which every one is exact."""

from __future__ import annotations

from datetime import date
from fractions import Fraction
from typing import Any

from askwhy.model.limits import MAX_NESTING
from askwhy.model.unknown import Unknown
from askwhy.model.values import FALSE, TRUE, UNKNOWN, Boolean, Term, Value, exact

Json = Any


def encoded(value: Value) -> Json:
    match value:
        case str() | int() | None:
            return value
        case tuple():
            return [encoded(item) for item in value]
        case Boolean():
            return value.truth
        case Fraction():
            return value.numerator if value.denominator == 1 else {"fraction": [value.numerator, value.denominator]}
        case date():
            return {"date": value.isoformat()}
        case Term():
            return {"term": value.name, "args": encoded(value.args), "fields": list(value.fields)}
    assert value is UNKNOWN or type(value) is Unknown
    return {"unknown": True}


def decoded(item: Json, depth: int = 0) -> Value:
    match item:
        case bool():
            return TRUE if item else FALSE
        case str():
            return item
        case int():
            return exact(item)
        case list() if depth <= MAX_NESTING:
            return tuple([decoded(part, depth + 1) for part in item])
        case {"fraction": [int(numerator), int(denominator)]} if denominator:
            return exact(Fraction(numerator, denominator))
        case {"date": str(text)}:
            return date.fromisoformat(text)
        case {"term": str(name), "args": list(args), "fields": list(fields)}:
            return Term(name, decoded(args, depth), tuple(map(str, fields)))
    raise ValueError(f"{str(item)[:60]} is not a value")
