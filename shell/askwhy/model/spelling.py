"""Values as text: as the rule language writes them, and as people read them."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cache

from askwhy.model.values import Row, Term, Value, WordedFields, to_hashable

RESERVED = frozenset(
    ["and", "or", "not", "if", "unless", "then", "when", "do", "in", "for", "as", "distinct", "true", "false"]
)
PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")


def with_texts(wording: str, texts: Mapping[str, str]) -> str:
    """A sentence with each `{field}` filled in."""
    return PLACEHOLDER.sub(lambda found: found[0][0] if found[1] is None else texts.get(found[1], found[0]), wording)


def phrase(value: Value, spell: Callable[[Value], str]) -> str | None:
    """A term in the words of its declaration, if it has any."""
    if type(value) is not Term or type(value.fields) is not WordedFields:
        return None
    return with_texts(value.fields.wording, dict(zip(value.fields, map(spell, value.args), strict=True)))


def quoted(text: str) -> str:
    """Text as a string literal, whose escapes are JSON's."""
    return _json_encoder()(text)


@cache
def _json_encoder() -> Callable[[str], str]:
    from json import JSONEncoder

    return JSONEncoder(ensure_ascii=False).encode


def literal(value: Value, *, bare_words: bool = True) -> str:
    """A value in the rule language. Without `bare_words` it reads back the same whatever names a base defines."""
    if isinstance(value, str):
        is_word = value.isidentifier() and value not in RESERVED and not value.startswith("_")
        return value if bare_words and is_word else quoted(value)
    if isinstance(value, tuple):
        return f"[{', '.join(literal(item, bare_words=bare_words) for item in value)}]"
    if isinstance(value, Term):
        return f"{value.name}({', '.join(literal(item, bare_words=bare_words) for item in value.args)})"
    number = to_hashable(value) if isinstance(value, Fraction) else value
    return f"{number:f}" if isinstance(number, Decimal) else str(number)


def statement(name: str, args: Row) -> str:
    """`name(a, b)`, or the name alone."""
    return f"{name}({', '.join(map(literal, args))})" if args else name


def plain(value: Value) -> str:
    """A value inside printed text: like its literal, but text has no quotes and a term may have a phrase."""
    return value if isinstance(value, str) else phrase(value, plain) or literal(value)


def readable(value: Value) -> str:
    """A value inside a sentence: like `plain`, with the thousands of a number set apart."""
    number = to_hashable(value) if isinstance(value, Fraction) else value
    if isinstance(number, Decimal):
        return f"{number:,f}"
    return f"{number:,}" if type(number) is int else plain(value)
