"""Text to forms, by lark's LALR parser over grammar/rules.lark.

Tokens are fed to lark from here. Its own contextual lexer would read `order` as `or der` where no name can follow, and
compiles a pattern for each parser state at every start.
"""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import lark

from askwhy.errors import Error
from askwhy.language.forms import GAP, STATEMENT_KEYWORDS, Form, Page, TooDeep, branch, token
from askwhy.language.plain_facts import plain_facts
from askwhy.language.quick_tables import QuickTables
from askwhy.model.limits import MAX_NESTING
from askwhy.model.parsers import lalr_parser
from askwhy.values import RESERVED

_STARTS = ["statement", "expression", "fact_list", "action_list", "header", "cell", "logic"]
_PATTERNS = ("NAME", "VARIABLE", "TIME", "DATE", "CLOCK", "PERCENTAGE", "NUMBER", "STRING", "COMPARATOR", "FIELD")
_DEEPEST_STACK = 20 * MAX_NESTING
"""More than any text within the limit needs. It refuses a run of opening brackets without reading to its end."""
ONLY_AFTER_A_NAME = re.compile(r"[(.]|\s*(?:[:,)=<>!]|$)")
_OF = re.compile(r"\s+of\b")
_QUALIFIED = re.compile(r"(?:\.[^\W\d]\w*)+")


class Stuck(Exception):
    """The parser cannot go on at `found`, whose type is `$END` if the text ran out."""

    def __init__(self, before: list[Form], found: Form, expected: frozenset[str]) -> None:
        self.before = before
        self.found = found
        self.expected = expected
        """Keywords and punctuation as they are typed; other tokens by their names in the grammar."""


class _Builder:
    """Lark's inline transformer: every rule becomes a `Form`."""

    def __getattr__(self, rule: str) -> Callable[[list[Form]], Form]:
        if rule.isupper() or rule.endswith("__"):
            raise AttributeError(rule)
        return partial(branch, sys.intern(str(rule)))


class Parser:
    """Holds no state of any one parse, so threads share it."""

    def __init__(self) -> None:
        self._lark = lalr_parser(
            "rules",
            lexer="basic",
            start=_STARTS,
            keep_all_tokens=True,
            maybe_placeholders=False,
            transformer=_Builder(),
        )
        self._tables = cache(partial(QuickTables, self._lark))
        terminals = {str(terminal.name): terminal.pattern for terminal in self._lark.terminals}
        self.patterns = {name: pattern.value for name, pattern in terminals.items() if pattern.type == "re"}
        self.literals = {pattern.value: name for name, pattern in terminals.items() if pattern.type == "str"}
        self.token_pattern = "|".join(f"(?P<{name}>{self.patterns[name]})" for name in _PATTERNS)
        self._scan = re.compile(rf"{GAP}(?:{self.token_pattern}|(?P<OTHER>.))", re.DOTALL).match
        self._row = re.compile(self.patterns["ROW"]).match
        self._gap = re.compile(GAP).match

    def skip_gap(self, text: str, position: int) -> int:
        """The place of the next token."""
        gap = self._gap(text, position)
        return gap.end() if gap else position

    def parse(self, goal: str, page: Page, position: int, end: int) -> Form:
        """One `goal` of the grammar. A statement stops where the next one starts."""
        tables = self._tables(goal)
        state = tables.start()
        feed, stack, choices = state.feed_token, state.state_stack, tables.moves
        text, scan, literals = page.text, self._scan, self.literals
        namespaces = page.namespaces
        seen: list[Form] = []
        try:
            while match := scan(text, position, end):
                kind: str = match.lastgroup  # type: ignore[assignment]
                word = match[kind]
                position = match.end()
                start = position - len(word)
                if namespaces and word in namespaces and (rest := _QUALIFIED.match(text, position, end)):
                    word, position = unicodedata.normalize("NFC", word + rest[0]), rest.end()
                elif word == "as" and goal == "statement" and (of := _OF.match(text, position, end)):
                    if seen:
                        break
                    kind, word, position = "AS_OF", "as of", of.end()
                elif word in literals:
                    accepted = choices[stack[-1]]
                    if word == "|" and "ROW" in accepted and (row := self._row(text, start, end)):
                        kind, word, position = "ROW", row[0], row.end()
                    elif kind == "OTHER" or word in RESERVED or word == "_":
                        kind = literals[word]
                    elif literals[word] in accepted:
                        if "NAME" not in accepted or not ONLY_AFTER_A_NAME.match(text, position, end):
                            kind = literals[word]
                    elif word in STATEMENT_KEYWORDS and "$END" in accepted and goal == "statement":
                        break
                elif not word.isascii() and kind != "STRING":
                    word = unicodedata.normalize("NFC", word)
                found = token(kind, word, start, position)
                feed(found)
                seen.append(found)
                if len(stack) > _DEEPEST_STACK:
                    raise TooDeep
            last = seen[-1].end if seen else position
            found = token("$END", "", last, last)
            form: Form = feed(found, True)
        except lark.UnexpectedToken:
            raise Stuck(seen, found, self.expected(goal, seen)) from None
        except TooDeep:
            message = f"brackets and operators may be nested at most {MAX_NESTING} deep"
            hint = "Give a part of it a name of its own, or add up a list with sum(?x for ?x in [...])."
            raise Error("limit-nesting", message, page.span(seen[-1]), hint) from None
        return form

    def expected(self, goal: str, seen: list[Form]) -> frozenset[str]:
        """What could really have come next. LALR's tables alone list more, and reduce before they notice an error."""
        state: Any = self._lark.parse_interactive("", goal).parser_state
        for each in seen:
            state.feed_token(each)
        table, spelling = state.parse_conf.states, {name: text for text, name in self.literals.items()}
        names = (str(name) for name in table[state.position] if name.isupper())
        return frozenset(spelling.get(name, name) for name in names if _shifts(state, name))


def _shifts(state: Any, terminal: str) -> bool:
    stack, table = list(state.state_stack), state.parse_conf.states
    while terminal in table[stack[-1]]:
        _, rule = table[stack[-1]][terminal]
        if isinstance(rule, int):
            return True
        del stack[len(stack) - len(rule.expansion) :]
        stack.append(table[stack[-1]][rule.origin.name][1])
        if terminal == "$END" and stack[-1] == state.parse_conf.end_state:
            return True
    return False


@cache
def parser() -> Parser:
    return Parser()


def parse_part(goal: str, page: Page, start: int = 0, end: int | None = None) -> Form:
    """A stretch of text that is one `goal` of the grammar; an `Error` if it is not."""
    try:
        return page.qualified(parser().parse(goal, page, start, len(page.text) if end is None else end))
    except Stuck as stuck:
        from askwhy.language.syntax_errors import diagnose

        raise diagnose(stuck, page) from None


MAX_SYNTAX_ERRORS = 100
_STATEMENT_LINE = (
    rf"^[ \t]*(?:(?i:{'|'.join(sorted(STATEMENT_KEYWORDS))})[ \t]+(?!(?:and|or|in|as|then|do|unless|for)\b)[\w\"]"
    r"|rule[ \t]*:|as[ \t]+of\b)"
)


def parse_statements(page: Page, errors: list[Error], skipped: list[str], *, short_cuts: bool = True) -> list[Form]:
    """Every statement that parses. One that does not adds an error, and its text goes to `skipped`."""
    text, reader = page.text, parser()
    forms: list[Form] = []
    position, allowed = reader.skip_gap(text, 0), len(errors) + MAX_SYNTAX_ERRORS
    while position < len(text):
        try:
            plain = plain_facts(text, position) if short_cuts else None
            forms.append(plain or reader.parse("statement", page, position, len(text)))
            end = forms[-1].end
        except (Stuck, Error):
            # Reading it again, only as far as the next line that looks like a statement, keeps the blame inside it.
            following = re.compile(_STATEMENT_LINE, re.MULTILINE).search(text, position + 1)
            end = following.start() if following else len(text)
            try:
                forms.append(parse_part("statement", page, position, end))
                end = forms[-1].end
            except Error as error:
                errors.append(error)
                end = end if len(errors) < allowed else len(text)
                skipped.append(text[position:end])
        position = reader.skip_gap(text, end)
    return forms
