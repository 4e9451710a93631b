"""A file in Cassandra's format as a list of statements, by grammar/pomdp.lark."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from pkgutil import get_data
from typing import Any, NamedTuple

import lark

from askwhy.contract import Context
from askwhy.errors import InputError, Source, Span
from askwhy.model.limits import MAX_POMDP_BYTES
from askwhy.model.parser_cache import cache_file

_TOKENS_BETWEEN_CHECKS = 256
_SIGN = re.compile(r"(?<=[-+])[ \t]+")


class Statement(NamedTuple):
    keyword: str
    places: list[str]
    """The actions, states and observations between the colons."""
    words: list[str]
    """The numbers or names that follow."""
    start: int


def read_file(path: Path) -> Source:
    # Old files have Latin-1 in their comments. Anywhere else, the parser refuses what could not be decoded.
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_POMDP_BYTES + 1)
    except OSError as error:
        raise InputError("unreadable-file", f"cannot read {str(path)[:200]}: {error.strerror}") from None
    if len(text) > MAX_POMDP_BYTES:
        raise InputError("limit-size", f"{path} has more than {MAX_POMDP_BYTES:,} bytes")
    return Source(str(path), text)


def span(source: Source, start: int) -> Span:
    """From there to the end of its line."""
    text = source.text
    end = text.find("\n", start) % (len(text) + 1)
    return Span(source, text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start), start, end)


def parse(context: Context, source: Source) -> list[Statement]:
    if garbled := re.search("^[^#\n]*?[\0\ufffd]", source.text, re.MULTILINE):
        hint = "Save it again with the encoding UTF-8."
        raise InputError("not-utf-8", "this file is not UTF-8 text", span(source, garbled.end() - 1), hint)
    parsing: Any = _parser().parse_interactive(source.text)
    token = None
    try:
        for number, token in enumerate(parsing.iter_parse()):
            if number % _TOKENS_BETWEEN_CHECKS == 0:
                context.check(f"reading line {token.line:,}")
        statements: list[Statement] = parsing.feed_eof(token)
    except lark.UnexpectedInput as error:
        is_end = isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
        message = "the file ends in the middle of this statement" if is_end else "this does not belong here"
        hint = "A statement starts with discount:, values:, states:, actions:, observations:, start:, T:, O: or R:"
        raise InputError("bad-pomdp", message, span(source, error.pos_in_stream or 0), hint) from None
    return statements


def _words(tokens: list[Any]) -> list[str]:
    return [word for token in tokens if token.type != "PLACE" for word in _SIGN.sub("", token).split()]


class _Builder(lark.Transformer[Any, Any]):
    def start(self, statements: list[Statement]) -> list[Statement]:
        return statements

    def setting(self, tokens: list[Any]) -> Statement:
        return Statement(" ".join(tokens[0][:-1].lower().split()), [], _words(tokens[1:]), tokens[0].start_pos)

    def entry(self, tokens: list[Any]) -> Statement:
        first = tokens[0]
        if first.type == "FULL_ENTRY":
            keyword, *places, number = first.replace(":", " ").split()
            return Statement(keyword, places, [number], first.start_pos)
        places = [str(token) for token in tokens if token.type == "PLACE"]
        return Statement(first[0], places, _words(tokens[1:]), first.start_pos)


@cache
def _parser() -> lark.Lark:
    grammar = get_data("askwhy.grammar", "pomdp.lark") or b""
    return lark.Lark(grammar.decode(), parser="lalr", transformer=_Builder(), cache=cache_file(grammar))
