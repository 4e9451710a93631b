"""New inputs from old ones."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Any

_TOKEN = re.compile(r'\s+|"[^"\n]*"|[0-9]+(?:\.[0-9]+)?|\??\w+|.', re.DOTALL)
_NUMBERS = (
    *["0", "1", "2", "-1", "0.5", "-0.0", "00", "1/0", "999", "1000000", "99999999999", "1e18", "1e308", "1e-320"],
    *["1e400", "1e-400", "1e3999", "1e999999999", "9" * 25, "9" * 400, "9" * 4400, "²", "٣", "nan", "inf", "1_0"],
)
ODDITIES = (*_NUMBERS, *"()[]{}\"'\\|,;:.*#?_-=\n\r\0\x1b\ufeff\u2028ßİ", '""', "[]", "()", "0000-00-00", "9999-12-31")
_JSON: tuple[Any, ...] = (None, True, 0, 1, -1, 0.5, 10**9, 10**30, 1e308, float("nan"), "", "\ud800", [], {}, [[]])


class Mutator:
    """Changes whole tokens, lines and parts of JSON, since most changes of a byte stop at the first syntax error."""

    def __init__(self, seeds: Sequence[str]) -> None:
        self.seeds = seeds

    def __call__(self, text: str, random: Random) -> str:
        for _ in range(random.choice([1, 1, 1, 2, 3])):
            text = self._once(text, random)
        return text

    def _once(self, text: str, random: Random) -> str:
        if text.startswith(("{", "[")) and random.random() < 0.85:
            with suppress(ValueError, IndexError, RecursionError):
                return _in_json(json.loads(text), random)
        other = random.choice([text, random.choice(self.seeds)])
        if random.random() < 0.2:
            lines = text.split("\n")
            at = random.randrange(len(lines))
            lines[at : at + random.randrange(2)] = random.choices(other.split("\n"), k=random.randrange(3))
            return "\n".join(lines)
        tokens, others = _TOKEN.findall(text) or [""], _TOKEN.findall(other) or [""]
        at = random.choice([index for index, token in enumerate(tokens) if token.strip()] or [0])
        if random.random() < 0.4 and (mine := _phrases(tokens)) and (theirs := _phrases(others)):
            tokens[random.choice(mine)] = others[random.choice(theirs)]
            return "".join(tokens)
        way, start = random.random(), random.randrange(len(others))
        if way < 0.2:
            at = random.choice([index for index, token in enumerate(tokens) if token[:1].isdigit()] or [at])
            tokens[at] = random.choice(_NUMBERS)
        elif way < 0.6:
            tokens[at] = random.choice([each for each in others if _sort(each) == _sort(tokens[at])] or others)
        elif way < 0.72:
            tokens[at : at + random.randrange(2)] = [random.choice(ODDITIES)]
        elif way < 0.95:
            tokens[at : at + random.randrange(6)] = others[start : start + random.randrange(9)]
        else:
            tokens[at:at] = tokens[at : at + random.randint(1, 5)] * random.choice([1, 2, 40, 95, 1100])
        return "".join(tokens)


def _phrases(tokens: list[str]) -> list[slice]:
    """Numbers, variables, texts, and all that is in brackets, with any name before them."""
    found, opened = [], []
    for at, token in enumerate(tokens):
        if token in ("(", "["):
            opened.append(at - (at > 0 and tokens[at - 1].isidentifier()))
        elif token in (")", "]") and opened:
            found.append(slice(opened.pop(), at + 1))
        elif _sort(token) in ("number", "?", '"'):
            found.append(slice(at, at + 1))
    return found


def _sort(token: str) -> str:
    first = token[:1]
    return "word" if first.isalpha() else "number" if first.isdigit() else first if first in '?"()[],' else "sign"


def _in_json(document: Any, random: Random) -> str:
    places = list(_places(document))
    (holder, key), (other, other_key) = random.choice(places), random.choice(places)
    if random.random() < 0.15:
        del holder[key]
    else:
        holder[key] = json.loads(json.dumps(random.choice([other[other_key], *random.choices(_JSON, k=2)])))
    return json.dumps(document)


def _places(item: Any) -> Iterator[tuple[Any, Any]]:
    for key in item if isinstance(item, dict) else range(len(item)) if isinstance(item, list) else ():
        yield item, key
        yield from _places(item[key])
