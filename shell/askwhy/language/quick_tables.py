"""Lark's LALR tables in a form that its own parsing loop runs through faster.

Over half of all reductions are by a `?rule` of one part, which only passes that part on. Here the move that follows a
reduction skips any of those that would come next. Each move is worked out when it is first made.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

import lark


class _Reduction:
    """What the loop reads of a rule. Unlike the rule itself, it is hashed and compared without calling Python."""

    __slots__ = ("expansion", "name", "origin")

    def __init__(self, rule: Any, lookahead: str) -> None:
        self.expansion, self.name, self.origin = rule.expansion, f"{rule.origin.name} {lookahead}", self


class _Lazy(dict[Any, Any]):
    def __init__(self, make: Callable[[Any], Any]) -> None:
        self._make = make

    def __missing__(self, key: Any) -> Any:
        return self.setdefault(key, self._make(key))


class QuickTables:
    def __init__(self, parser: lark.Lark, goal: str) -> None:
        state: Any = parser.parse_interactive("", goal).parser_state
        setup = state.parse_conf
        self.moves: Any = setup.states
        """Lark's own table: for each state, the action and its target by symbol."""
        self._builders, self._callbacks = setup.callbacks, dict[_Reduction, Any]()
        setup.states, setup.callbacks = _Lazy(lambda state: _Lazy(partial(self._move, state))), self._callbacks
        self.start: Callable[[], Any] = partial(state.__class__, setup, None)
        """Gives a new `ParserState` to feed tokens to."""

    def _move(self, state: int, key: str) -> Any:
        """The key is a token's type, or a reduction's `name`. Raises `KeyError` if no such token can come next."""
        symbol, _, lookahead = key.partition(" ")
        action, target = self.moves[state][symbol]
        if type(target) is not int:
            reduction = _Reduction(target, symbol)
            self._callbacks[reduction] = itemgetter(0) if _passes_on(target) else self._builders[target]
            return action, reduction
        while (following := self.moves[target].get(lookahead)) and _passes_on(following[1]):
            target = self.moves[state][following[1].origin.name][1]
        return action, target


def _passes_on(target: Any) -> bool:
    if type(target) is int or target.alias or not target.options.expand1:
        return False
    return len(target.expansion) == 1 and not target.expansion[0].name.startswith("_")
