"""Mathematical text as a tree of phrases. Nothing here computes."""

from __future__ import annotations

from functools import cache
from typing import Literal, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args

from askwhy.plugin import InputError, Source
from askwhy.plugin.limits import MAX_INTEGRAND_CHARACTERS, MAX_INTEGRAND_NESTING
from askwhy.plugin.parsing import ends_too_soon, lalr_parser

_PLAIN_DIGITS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


class Phrase(NamedTuple):
    """`word` is a number's digits, a name, a function's name or a comparison's operator."""

    kind: str
    word: str
    parts: tuple[Phrase, ...]
    start: int
    end: int
    levels: int = 0

    def walk(self) -> list[Phrase]:
        found = [self]
        for phrase in found:
            found.extend(phrase.parts)
        return found


class Mistake(Exception):
    """A fault in a text, by its offsets. Whoever knows where the text came from turns it into an error."""

    def __init__(self, code: str, message: str, at: Phrase | tuple[int, int], hint: str | None = None) -> None:
        self.code, self.message, self.hint = code, message, hint
        self.start, self.end = (at.start, at.end) if isinstance(at, Phrase) else at

    def within(self, source: Source, offset: int = 0) -> InputError:
        return InputError(self.code, self.message, source.span(offset + self.start, offset + self.end), self.hint)


class _Ambiguity(Exception):
    """Its arguments are a divisor or a power, and the factor after it. The hint needs the text."""


def parse(text: str, start: Literal["expression", "formula", "proviso"], tokens: list[Token] | None = None) -> Phrase:
    """Parse the text, or these tokens that were made from it."""
    check_length(text)
    parsing = _parser().parse_interactive(text, start)
    try:
        if tokens is None:
            parsing.exhaust_lexer()
        for token in tokens or ():
            parsing.feed_token(token)
        phrase: Phrase = parsing.feed_eof()  # type: ignore[no-untyped-call]
    except UnexpectedInput as error:
        raise _unexpected(text, error) from None
    except _Ambiguity as ambiguity:
        raise _both_readings(text, *ambiguity.args) from None
    return phrase


def tokens_of(text: str) -> list[Token]:
    try:
        return list(_parser().lex(text))
    except UnexpectedInput as error:
        raise _unexpected(text, error) from None


def check_length(text: str) -> None:
    if len(text) > MAX_INTEGRAND_CHARACTERS:
        raise Mistake("limit-length", f"an expression may have at most {MAX_INTEGRAND_CHARACTERS:,} characters", (0, 1))


def too_deep(at: Phrase | tuple[int, int]) -> Mistake:
    return Mistake("limit-nesting", f"an expression may be nested at most {MAX_INTEGRAND_NESTING} deep", at)


def _both_readings(text: str, left: Phrase, right: Phrase) -> Mistake:
    """The hint spells out the user's own expression both ways."""
    inner = left.parts[-1].start
    before, first, second = text[:inner], text[inner : left.end], text[right.start : right.end]
    readings = (
        f"{before}{middle}{text[right.end :]}".strip() for middle in (f"({first}*{second})", f"{first}*{second}")
    )
    message = f"this could be inside or outside the {'exponent' if left.kind == 'power' else 'divisor'}"
    return Mistake("ambiguous", message, (left.start, right.end), f"Write {' or '.join(readings)}.")


def _unexpected(text: str, error: UnexpectedInput) -> Mistake:
    if ends_too_soon(error):
        message = "the expression ends too soon" if text.strip() else "the expression is empty"
        hint = "A bracket is not closed." if text.count("(") > text.count(")") else None
        return Mistake("syntax", message, (len(text), len(text)), hint)
    start = error.pos_in_stream or 0
    found = str(error.token) if isinstance(error, UnexpectedToken) else text[start]
    latex = "Write plain text, not LaTeX." if found == "\\" else None
    hint = "Only round brackets group." if found in "[]{}" else latex
    return Mistake("syntax", f"unexpected `{found}`", (start, start + len(found)), hint)


@cache
def _parser() -> Lark:
    return lalr_parser("expression", __name__, start=["expression", "formula", "proviso"], transformer=_Phrases())


def _leaf(kind: str, token: Token, word: str | None = None) -> Phrase:
    return Phrase(kind, word or str(token), (), token.start_pos or 0, token.end_pos or 0)


def _join(kind: str, *parts: Phrase, word: str = "", first: Token | None = None) -> Phrase:
    start = parts[0].start if first is None else first.start_pos or 0
    phrase = Phrase(kind, word, parts, start, parts[-1].end, 1 + max(part.levels for part in parts))
    if phrase.levels > MAX_INTEGRAND_NESTING:
        raise too_deep(phrase)
    return phrase


@v_args(inline=True)
class _Phrases(Transformer[Token, Phrase]):
    def expression(self, phrase: Phrase) -> Phrase:
        return phrase

    proviso = expression

    def brackets(self, opening: Token, phrase: Phrase, closing: Token) -> Phrase:
        return _join("brackets", phrase, first=opening)._replace(end=closing.end_pos or 0)

    def number(self, token: Token) -> Phrase:
        return _leaf("number", token)

    def name(self, token: Token) -> Phrase:
        return _leaf("name", token)

    def signed(self, sign: Token, phrase: Phrase) -> Phrase:
        return phrase if sign == "+" else _join("negative", phrase, first=sign)

    def sum(self, first: Phrase, *rest: Token | Phrase) -> Phrase:
        signs = [each for each in rest if isinstance(each, Token)]
        terms = [each for each in rest if isinstance(each, Phrase)]
        return _join("sum", first, *map(self.signed, signs, terms))

    def product(self, first: Phrase, *rest: Token | Phrase) -> Phrase:
        factors, operator = [first], None
        for each in rest:
            if isinstance(each, Token):
                operator = each
                continue
            if operator is None:
                _refuse_ambiguity(factors[-1], each)
            factors.append(
                _join("reciprocal", each, first=operator) if operator and operator.type == "DIVIDE" else each
            )
            operator = None
        return _join("product", *factors)

    def power(self, base: Phrase, exponent: Phrase) -> Phrase:
        return _join("power", base, exponent)

    def superscript(self, base: Phrase, digits: Token) -> Phrase:
        return _join("power", base, _leaf("number", digits, digits.translate(_PLAIN_DIGITS)))

    def root(self, sign: Token, radicand: Phrase) -> Phrase:
        return _join("call", radicand, word="sqrt" if sign == "√" else "cbrt", first=sign)

    def call(self, name: Token, *rest: Token | Phrase) -> Phrase:
        arguments = [each for each in rest if isinstance(each, Phrase)]
        end = rest[-1].end_pos if isinstance(rest[-1], Token) else rest[-1].end
        return _join("call", *arguments, word=str(name), first=name)._replace(end=end or 0)

    def raised_call(self, name: Token, digits: Token, *rest: Token | Phrase) -> Phrase:
        return self.superscript(self.call(name, *rest), digits)

    def equation(self, left: Phrase, right: Phrase) -> Phrase:
        return _join("equation", left, right)

    formula = equation

    def comparison(self, left: Phrase, operator: Token, right: Phrase) -> Phrase:
        return _join("comparison", left, right, word=str(operator))

    def contains(self, whole: Phrase, pattern: Phrase) -> Phrase:
        return _join("contains", whole, pattern)

    def matches(self, whole: Phrase, pattern: Phrase) -> Phrase:
        return _join("matches", whole, pattern)

    def negation(self, proviso: Phrase) -> Phrase:
        return _join("negation", proviso)

    def either(self, *provisos: Phrase) -> Phrase:
        return _join("either", *provisos)


def _refuse_ambiguity(left: Phrase, right: Phrase) -> None:
    """Factors side by side, where people disagree about what is meant."""
    leading = right.parts[0] if right.kind == "power" else right
    if leading.kind == "number":
        raise Mistake("syntax", "an operator is missing before this number", leading)
    if left.kind == "reciprocal":
        raise _Ambiguity(left, right)
    if left.kind == "power" and left.end == right.start and leading.kind == "name":
        base, exponent = left.parts
        is_exponential = right.kind == "power" and leading.word == "e"
        has_letter = exponent.walk()[-1].kind == "name" and not is_exponential
        if exponent.kind != "brackets" and (base.word == "e" or base.kind == "number" or has_letter):
            raise _Ambiguity(left, right)
    elif left.word in ("f", "g") and leading.kind == "brackets":
        raise Mistake(
            "ambiguous", f"{left.word} is not a known function", left, f"For a product write {left.word}*(…)."
        )
