"""JSON has no dates, fractions, terms or unknown. This reads back the forms that `to_json` writes for them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from fractions import Fraction

from askwhy.model.program import Declaration
from askwhy.model.types import Type
from askwhy.model.values import UNKNOWN, Term, from_python

_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_FRACTION = re.compile(r"-?[0-9]+/[0-9]+")


def is_unknown(item: object) -> bool:
    return item is None or item is UNKNOWN or (type(item) is dict and len(item) == 1 and item.get("unknown") is True)


def from_json(item: object, expected: Type, declarations: Mapping[str, Declaration]) -> object:
    """Only the declared type turns text into something else. What is in none of these forms is given back as it is."""
    if isinstance(item, str):
        with suppress(ValueError, ZeroDivisionError):
            if expected.kind == "date" and _DATE.fullmatch(item):
                return date.fromisoformat(item)
            if expected.kind in ("number", "integer") and _FRACTION.fullmatch(item):
                return Fraction(item)
    elif isinstance(item, list | tuple) and expected.item is not None:
        return [from_json(each, expected.item, declarations) for each in item]
    elif isinstance(item, dict) and item.keys() == {"term", "fields"}:
        term, fields = declarations.get(str(item["term"])), item["fields"]
        if term and term.kind == "term" and isinstance(fields, dict) and fields.keys() == set(term.field_names):
            return Term(term.name, from_python([from_json(fields[f.name], f.type, declarations) for f in term.fields]))
    return item
