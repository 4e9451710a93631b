"""PDDL text as nested lists of lower-case words, by pddl.lark."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

import lark

from askwhy.plugin import InputError, Source, Span
from askwhy.plugin.files import as_if_read, check_decoded
from askwhy.plugin.limits import MAX_NESTING, MAX_PDDL_CHARACTERS
from askwhy.plugin.parsing import ends_too_soon, lalr_parser, parsed


class Form(list[Any]):
    """Words and further forms, with the offset of the opening bracket."""

    __slots__ = ("depth", "start")

    def __init__(self, items: list[Any], start: int, depth: int = 1) -> None:
        super().__init__(items)
        self.start = start
        self.depth = depth

    @property
    def head(self) -> str:
        return self[0] if self and type(self[0]) is str else ""


class Page:
    """One file, and the errors that point into it."""

    def __init__(self, source: Source) -> None:
        self.source = as_if_read(source, MAX_PDDL_CHARACTERS)

    def span(self, start: int) -> Span:
        opening = re.compile(r"\(?\s*[^\s()]*").match(self.source.text, start)
        return self.source.span(start, opening.end() if opening else start)

    def bad(self, form: Form, message: str, hint: str | None = None) -> InputError:
        return InputError("bad-pddl", message, self.span(form.start), hint)

    def unsupported(self, form: Form, construct: str) -> InputError:
        span = self.span(form.start)
        hint = "askwhy reads STRIPS and ADL, with types, derived predicates and action costs."
        return InputError("unsupported-pddl", f"unsupported PDDL on line {span.line}: {construct}", span, hint)

    def forms(self) -> Form:
        check_decoded(self.source, ";")
        text = self.source.text
        # In a list of objects, a typeset dash and the type after it would be read as two more objects.
        if not text.isascii() and (dash := re.search(r"^[^;\n]*?[\u2010-\u2015\u2212]", text, re.MULTILINE)):
            at = self.source.span(dash.end() - 1)
            raise InputError("bad-pddl", "this is a dash, not a hyphen", at, "Type - here.")
        try:
            whole = parsed(_parser(), self.source, MAX_NESTING)
        except _TooDeep as deep:
            message = f"lists may be nested at most {MAX_NESTING} deep"
            raise InputError("limit-nesting", message, self.span(deep.args[0])) from None
        except lark.UnexpectedToken as error:
            if not ends_too_soon(error):
                raise self.bad(Form([], error.token.start_pos or 0), "this bracket closes nothing") from None
            stack = error.state.value_stack
            opened = [item.start_pos for item in stack if isinstance(item, lark.Token) and item.type == "OPEN"]
            raise self.bad(Form([], opened[-1] or 0), "this bracket is never closed") from None
        return Form(whole, 0)


class _TooDeep(Exception):
    pass


class _Builder:
    """Lark's inline transformer."""

    words: re.Pattern[str]

    def start(self, children: list[Any]) -> list[Any]:
        return [
            child
            if type(child) is Form
            else child.lower()
            if child.type == "WORD"
            else Form(self.words.findall(child.lower()), child.start_pos)
            for child in children
        ]

    def bracketed(self, children: list[Any]) -> Form:
        items = self.start(children[1:-1])
        depth = 1 + max([item.depth for item in items if type(item) is Form], default=0)
        if depth > MAX_NESTING:
            raise _TooDeep(children[0].start_pos)
        return Form(items, children[0].start_pos, depth)


@cache
def _parser() -> lark.Lark:
    builder = _Builder()
    parser = lalr_parser("pddl", __name__, lexer="basic", transformer=builder)
    builder.words = re.compile(parser.get_terminal("WORD").pattern.to_regexp())
    return parser
