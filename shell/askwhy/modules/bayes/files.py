"""Nets from files: the text, its parse by grammar/networks.lark, and errors that point into it."""

from __future__ import annotations

import gzip
import zlib
from functools import cache, lru_cache
from pathlib import Path
from pkgutil import get_data
from typing import Any

import lark

from askwhy.contract import Context
from askwhy.errors import InputError, Source, Span
from askwhy.model.collector import collector_paused
from askwhy.model.limits import MAX_NETWORK_CHARACTERS
from askwhy.model.parser_cache import cache_file
from askwhy.modules.bayes.net import Net

_TOKENS_BETWEEN_CHECKS = 2_000
_EXPECTED = {
    "WORD": "a name",
    "STRING": "a name",
    "NUMBERS": "a number",
    "DISCRETE": "discrete [ N ]",
    "_PROPERTY": "property",
    "KIND": "MARKOV or BAYES",
}


class Page:
    def __init__(self, source: Source, form: str) -> None:
        self.source = source
        self.form = form

    def span(self, start: int, length: int = 1) -> Span:
        text = self.source.text
        line, column = text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
        return Span(self.source, line, column, start, start + length)

    def at(self, token: lark.Token) -> Span:
        return Span(self.source, token.line or 1, token.column or 1, token.start_pos or 0, token.end_pos or 0)

    def bad(self, span: Span, message: str, hint: str | None = None) -> InputError:
        return InputError(f"bad-{self.form}", message, span, hint)

    def parsed(self, context: Context) -> lark.Tree[lark.Token]:
        parsing: Any = _parser().parse_interactive(self.source.text, self.form)
        try:
            for count, _ in enumerate(parsing.iter_parse(), 1):
                if not count % _TOKENS_BETWEEN_CHECKS:
                    context.check(f"reading {self.source.name}")
            tree: lark.Tree[lark.Token] = parsing.feed_eof()
        except (lark.UnexpectedToken, lark.UnexpectedCharacters) as error:
            names = parsing.accepts() - {"$END"}
            wanted = sorted({_EXPECTED.get(name) or _parser().get_terminal(name).pattern.value for name in names})
            if isinstance(error, lark.UnexpectedToken) and error.token.type == "$END":
                place, fault = len(self.source.text.rstrip()), "the file ends too soon"
            else:
                place, fault = error.pos_in_stream or 0, f"this is not {self.form.upper()}"
            raise self.bad(self.span(place), f"{fault}: expected {' or '.join(wanted)}") from None
        return tree


def read_net(context: Context, path: Path) -> Net:
    """A BIF or UAI file, which may be gzipped. It is read again only once it has changed."""
    try:
        status = path.stat()
        kept = _place_for(path.absolute(), status.st_mtime_ns, status.st_size)
        if not kept:
            kept.append(_read(context, path))
        return kept[0]
    except UnicodeDecodeError:
        raise InputError("not-utf-8", f"{path} is not UTF-8 text", None, "Save it with the encoding UTF-8.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError("unreadable-file", f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from None


@lru_cache(8)
def _place_for(path: Path, changed: int, size: int) -> list[Net]:
    return []


def _read(context: Context, path: Path) -> Net:
    from askwhy.modules.bayes.bif import net_of_bif
    from askwhy.modules.bayes.uai import net_of_uai

    name = path.name.lower()
    with (gzip.open if name.endswith(".gz") else open)(path, "rt", encoding="utf-8-sig") as file:
        text = file.read(MAX_NETWORK_CHARACTERS + 1)
    if len(text) > MAX_NETWORK_CHARACTERS:
        raise InputError("limit-size", f"{path} has more than {MAX_NETWORK_CHARACTERS:,} characters")
    form, reader = ("uai", net_of_uai) if name.removesuffix(".gz").endswith(".uai") else ("bif", net_of_bif)
    with collector_paused():
        return reader(context, Page(Source(str(path), text), form), path.name)


@cache
def _parser() -> lark.Lark:
    grammar = get_data("askwhy.grammar", "networks.lark") or b""
    return lark.Lark(grammar.decode(), parser="lalr", start=["bif", "uai"], cache=cache_file(grammar))
