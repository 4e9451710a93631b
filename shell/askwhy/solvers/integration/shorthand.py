"""The shorthand of paper, as the tokens that the grammar expects: `xe^x`, `sin 2x`, `sec^3 x`, `tan^-1 x`, `|x|`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby, pairwise

from lark import Token

from askwhy.plugin import did_you_mean
from askwhy.plugin.limits import MAX_INTEGRAND_NESTING
from askwhy.solvers.integration.names import FUNCTIONS, GREEK, INVERTIBLE, NUMBERS, is_letter
from askwhy.solvers.integration.syntax import Mistake, tokens_of, too_deep

_KNOWN = "|".join(sorted([*FUNCTIONS, *GREEK, "pi"], key=len, reverse=True))
_LOG_TO_BASE = "log_"
_BASE = r"[0-9]+(?:\.[0-9]+)?|pi|[A-Za-z]"
_PIECE = re.compile(rf"(?i:{_LOG_TO_BASE}({_BASE})|{_KNOWN})|[0-9]+|.")
_BRACED = re.compile(rf"(?<=\^)\{{([^{{}}]*)\}}|(?<={_LOG_TO_BASE})\{{({_BASE})\}}")
_MOST_JOINED_LETTERS = 3
_MINUS_ONE = re.compile(r"⁻¹|(\^|\*\*)\(?[-−–]1\)?")
_END = Token("$END", "")


def start_of(token: Token) -> int:
    return token.start_pos or 0


def end_of(token: Token) -> int:
    return token.end_pos or 0


def _token(kind: str, text: str, start: int, end: int) -> Token:
    return Token(kind, text, start_pos=start, end_pos=end)


class Shorthand:
    """A text's tokens. Which runs of letters are products depends on the variable, so that is given later."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._words = [(token, _pieces(token)) for token in _with_bars_as_calls(_without_braces(text))]
        self._tokens = [piece for _, pieces in self._words for piece in pieces]
        self._variable = ""
        self.letters = {str(each) for each in self._tokens if each.type == "NAME"}

    def spelt_out(self, variable: str) -> list[Token]:
        """The tokens with every product's letters apart and every function's argument in brackets."""
        self._variable, position = variable, 0
        for word, pieces in self._words:
            position += len(pieces)
            self._check_word(word, pieces, self._at(position))
        return self._rewritten(0, len(self._tokens), 0)

    def _at(self, index: int) -> Token:
        return self._tokens[index] if index < len(self._tokens) else _END

    def _check_word(self, word: Token, pieces: list[Token], following: Token) -> None:
        """Refuse what is more likely a misspelt name than a product: `sine(x)` is not sin(e)*x."""
        is_called = following.type == "LPAR"
        if len(pieces) == 1 and not (is_called and word in GREEK and word != self._variable):
            return
        if len(pieces) > 1 and self._is_product(pieces, following):
            return
        at = (start_of(word), end_of(word))
        if base := re.match(r"log(2|10)(?=\w)", word):
            rest = word[base.end() :]
            hint = f"Write log({base[1]}{rest}) or log{base[1]}({rest})."
            raise Mistake("ambiguous", f"{base[1]} could be the base or part of the argument", at, hint)
        if is_called:
            # Names that are alike, such as sinc and sin, are different functions.
            hint = "For a product, put * between the factors."
            if word.lower() in _MISSPELT:
                hint = f"Did you mean {_MISSPELT[word.lower()]}?"
            raise Mistake("unknown-function", f"there is no function {word}", at, hint)
        hint = did_you_mean(word, GREEK) or "A constant is one letter. For a product, put * between the letters."
        raise Mistake("unknown-name", f"`{word}` means nothing here", at, hint)

    def _is_product(self, pieces: list[Token], following: Token) -> bool:
        if pieces[0] in ("log2", "log10"):
            return False
        runs = [list(run) for _, run in groupby(pieces, lambda piece: piece.type == "FUNCTION")]
        for number, run in enumerate(runs):
            if run[0].type == "FUNCTION":
                continue
            is_last = run is runs[-1]
            letters = run[1:] if number and run[0].type == "NUMBER" else run
            if len(letters) > _MOST_JOINED_LETTERS or not all(each.isalpha() for each in letters):
                return False
            if is_last and following.type == "LPAR":
                fits = letters[-1:] == [self._variable] and len(letters) <= 2
            elif is_last and following.type == "_RAISE" and letters[1:] == ["e"]:
                fits = True
            else:
                is_coefficient = not number and not is_last and len(letters) == 1 and letters != ["a"]
                fits = self._variable in letters or is_coefficient or not letters
            if not fits or ("d", self._variable) in pairwise(map(str, letters)):
                return False
        return True

    def _rewritten(self, index: int, stop: int, level: int) -> list[Token]:
        result: list[Token] = []
        while index < stop:
            if self._tokens[index].type == "FUNCTION":
                call, index = self._call(index, level + 1)
                result += call
            else:
                result.append(self._tokens[index])
                index += 1
        return result

    def _call(self, index: int, level: int) -> tuple[list[Token], int]:
        """The tokens of the call that starts here, and where it ends."""
        name = self._tokens[index]
        at = (start_of(name), end_of(name))
        if level > MAX_INTEGRAND_NESTING:
            raise too_deep(at)
        first = self._past_exponent(index + 1, level)
        exponent = self._tokens[index + 1 : first]
        if _MINUS_ONE.fullmatch("".join(exponent)):
            if name not in INVERTIBLE:
                raise Mistake("ambiguous", f"this could be the inverse of {name} or its reciprocal", at)
            name, exponent = name.update(value=f"a{name}"), []
        if self._at(first).type == "LPAR":
            stop = self._past_atom(first, level)
            return [*_with_base(name, self._rewritten(first, stop, level)), *exponent], stop
        stop = self._past_argument(first, level)
        if stop == first:
            raise Mistake("syntax", f"{name} has no argument", at)
        self._refuse_ambiguity(index, first, stop)
        start, end = start_of(self._tokens[first]), end_of(self._tokens[stop - 1])
        argument = (
            _token("LPAR", "(", start, start),
            *self._rewritten(first, stop, level),
            _token("RPAR", ")", end, end),
        )
        return [*_with_base(name, argument), *exponent], stop

    def _past_atom(self, index: int, level: int) -> int:
        while self._at(index).type in ("SIGN", "ROOT"):
            index += 1
        kind = self._at(index).type
        if kind == "FUNCTION":
            return self._past_call(index, level + 1)
        if kind != "LPAR":
            return index + (kind in ("NAME", "NUMBER"))
        depth = 0
        for position in range(index, len(self._tokens)):
            depth += {"LPAR": 1, "RPAR": -1}.get(self._tokens[position].type, 0)
            if not depth:
                return position + 1
        return len(self._tokens)

    def _past_call(self, index: int, level: int) -> int:
        if level > MAX_INTEGRAND_NESTING:
            raise too_deep((start_of(self._tokens[index]), end_of(self._tokens[index])))
        first = self._past_exponent(index + 1, level)
        return (self._past_atom if self._at(first).type == "LPAR" else self._past_argument)(first, level)

    def _past_exponent(self, index: int, level: int) -> int:
        while self._at(index).type == "_RAISE":
            index = self._past_atom(index + 1, level)
        return index + (self._at(index).type == "SUPERSCRIPT")

    def _past_argument(self, index: int, level: int) -> int:
        """An argument without brackets is one factor, with any numbers before it and any letters joined to it."""
        while True:
            factor, past_atom = self._at(index), self._past_atom(index, level)
            if past_atom == index:
                return index
            is_number = self._at(past_atom - 1).type == "NUMBER" or factor in NUMBERS
            index = self._past_exponent(past_atom, level)
            following = self._at(index)
            if is_number and following.type in ("NAME", "LPAR", "ROOT"):
                continue
            is_joined = end_of(self._tokens[index - 1]) == start_of(following)
            if following.type != "NAME" or not is_joined or self._is_exponential(index):
                return index

    def _is_exponential(self, index: int) -> bool:
        return self._at(index) == "e" and self._at(index + 1).type == "_RAISE"

    def _refuse_ambiguity(self, name: int, first: int, stop: int) -> None:
        """`sin x/2`, `sin 2*x` and `sin a x`: what follows could belong to the argument."""
        following = self._at(stop)
        index = stop + (following.type in ("TIMES", "DIVIDE"))
        if self._at(index).type not in ("NAME", "NUMBER", "LPAR") or self._is_exponential(index):
            return
        past = self._past_exponent(self._past_atom(index, 0), 0)
        varies, next_varies = (self._variable in self._tokens[a:b] for a, b in ((first, stop), (index, past)))
        if (following.type == "DIVIDE" and not next_varies) or (next_varies and not varies):
            start, middle = start_of(self._tokens[name]), start_of(self._tokens[first])
            cut, end = end_of(self._tokens[stop - 1]), end_of(self._tokens[past - 1])
            function, argument, rest = self._text[start:middle].strip(), self._text[middle:cut], self._text[cut:end]
            hint = f"Write {function}({argument}{rest}) or {function}({argument}){rest}."
            raise Mistake("ambiguous", "it is not clear where this argument ends", (start, end), hint)


_MISSPELT = {"sine": "sin", "cosine": "cos", "tangent": "tan", "tg": "tan", "ctg": "cot", "arctg": "atan"}


def _with_base(name: Token, argument: Sequence[Token]) -> list[Token]:
    """A call from its name and its bracketed argument. `log_2(x)` becomes `log(x, 2)`."""
    if not name.startswith(_LOG_TO_BASE):
        return [name, *argument]
    base = name.removeprefix(_LOG_TO_BASE)
    comma, kind = name.update("COMMA", ","), "NUMBER" if base[0].isdigit() else "NAME"
    return [name.update(value="log"), *argument[:-1], comma, name.update(kind, base), argument[-1]]


def _without_braces(text: str) -> str:
    """`e^{2x}` and `log_{10} x`, as LaTeX has them. The text keeps its length."""
    return _BRACED.sub(lambda found: f"{found[2]}  " if found[2] else f"({found[1]})", text)


def _pieces(token: Token) -> list[Token]:
    """A word as the known names, numbers and single characters in it."""
    if token.type == "NUMBER" or not token[0].isalpha():
        return [token]
    if is_letter(token):
        return [token.update("NAME")]
    if not token.isascii() and token.startswith("log"):
        return [token.update("FUNCTION", _LOG_TO_BASE + unicodedata.normalize("NFKC", token[3:]))]
    pieces = []
    for found in _PIECE.finditer(token):
        text = _LOG_TO_BASE + found[1] if found[1] else found[0] if len(found[0]) == 1 else found[0].lower()
        kind = "FUNCTION" if found[1] or text in FUNCTIONS else "NUMBER" if text.isdigit() else "NAME"
        start = start_of(token) + found.start()
        pieces.append(_token(kind, text, start, min(start + len(text), end_of(token))))
    return pieces


def _with_bars_as_calls(text: str) -> list[Token]:
    """A bar closes an open one if it follows an operand."""
    characters, opening = list(text), set()
    unclosed: list[int] = []
    for bar in re.finditer(r"\|", text):
        closes = unclosed and re.search(r"[\w)]\s*$", "".join(characters[unclosed[-1] : bar.start()]))
        characters[bar.start()] = ")" if closes else "("
        if closes:
            unclosed.pop()
        else:
            unclosed.append(bar.start())
            opening.add(bar.start())
    if unclosed:
        raise Mistake("syntax", "this bar is not closed", (unclosed[-1], unclosed[-1] + 1))
    tokens = []
    for token in tokens_of("".join(characters)):
        if start_of(token) in opening:
            tokens.append(_token("FUNCTION", "abs", start_of(token), end_of(token)))
        tokens.append(token)
    return tokens
