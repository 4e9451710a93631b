"""The types that fields and answers can be declared with."""

from __future__ import annotations

from datetime import date
from fractions import Fraction
from typing import Literal, NamedTuple

from askwhy.errors import InputError, did_you_mean
from askwhy.model.spelling import literal
from askwhy.model.values import Boolean, Term, Value

Kind = Literal["any", "text", "integer", "number", "boolean", "date", "one of", "list", "term"]

_CLASSES: dict[str, tuple[type, ...]] = {
    "text": (str,),
    "integer": (int, Fraction),
    "number": (int, Fraction),
    "boolean": (Boolean,),
    "date": (date,),
    "list": (tuple,),
    "term": (Term,),
}


class Type(NamedTuple):
    kind: Kind
    low: Value = None
    high: Value = None
    choices: tuple[Value, ...] = ()
    item: Type | None = None
    """What a list holds."""
    term: str | None = None
    """The constructor of a term."""

    def __str__(self) -> str:
        if self.kind == "one of":
            return f"one of {literal(self.choices)}"
        if self.kind == "list":
            return f"list of {self.item}" if self.item and self.item.kind != "any" else "list"
        low = "" if self.low is None else f" from {literal(self.low)}"
        high = "" if self.high is None else f" to {literal(self.high)}"
        return f"{self.term or self.kind}{low}{high}"

    @property
    def is_numeric(self) -> bool:
        if self.kind == "one of":
            return all(type(choice) in (int, Fraction) for choice in self.choices)
        return self.kind in ("integer", "number")

    def allows(self, value: Value) -> bool:
        kind = self.kind
        if kind == "any":
            return True
        if kind == "one of":
            return value in self.choices
        if type(value) not in _CLASSES[kind] or (kind == "integer" and value.denominator != 1):
            return False
        if kind == "list":
            return self.item is None or all(map(self.item.allows, value))
        if kind == "term":
            return self.term in (None, value.name)
        return (self.low is None or value >= self.low) and (self.high is None or value <= self.high)

    def check(self, value: Value, what: str) -> Value:
        """The value, if it has this type. `what` names its place for the error."""
        if self.allows(value):
            return value
        words = [choice for choice in self.choices if isinstance(choice, str)]
        hint = did_you_mean(value, words) if isinstance(value, str) else None
        shown = literal(value, bare_words=False)
        raise InputError("wrong-type", f"{what} must be {self}, but is {shown[:200]}", None, hint)

    def check_answer(self, value: Value, what: str) -> Value:
        """Like `check`; an answer that lists text may also not repeat an item."""
        self.check(value, what)
        if self.kind == "list" and self.item is not None and not self.item.is_numeric:
            seen: set[str] = set()
            for item in value:
                if isinstance(item, str):
                    if item in seen:
                        message = f"{what} lists {literal(item)} twice"
                        raise InputError("repeated-item", message, None, "Give each item a name of its own.")
                    seen.add(item)
        return value


ANY = Type("any")
TEXT = Type("text")
INTEGER = Type("integer")
NUMBER = Type("number")
PROBABILITY = Type("number", 0, 1)
BOOLEAN = Type("boolean")
DATE = Type("date")
LIST = Type("list")
