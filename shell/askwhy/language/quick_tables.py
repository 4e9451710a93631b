"""Lark's LALR tables in a form that its own parsing loop runs through faster."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

import lark


class _Reduction:
    """What the loop reads of a rule. Unlike the rule itself, it is hashed and compared without calling Python."""

    __slots__ = ("expansion", "name", "origin")

    def __init__(self, rule: Any) -> None:
        self.expansion, self.name, self.origin = rule.expansion, sys.intern(str(rule.origin.name)), self


class QuickTables(dict[int, dict[str, Any]]):
    """The moves from each state. They are converted on first use, since most texts reach few states."""

    def __init__(self, parser: lark.Lark, goal: str) -> None:
        state: Any = parser.parse_interactive("", goal).parser_state
        setup = state.parse_conf
        self._moves, self._reductions = setup.states, {rule: _Reduction(rule) for rule in setup.callbacks}
        builders = {self._reductions[rule]: _builder(rule, build) for rule, build in setup.callbacks.items()}
        setup.states, setup.callbacks = self, builders
        self.start: Callable[[], Any] = partial(state.__class__, setup, None)
        """Gives a new `ParserState` to feed tokens to."""

    def __missing__(self, state: int) -> dict[str, Any]:
        self[state] = moves = {
            sys.intern(str(symbol)): (action, self._reductions.get(target, target))
            for symbol, (action, target) in self._moves[state].items()
        }
        return moves


def _builder(rule: Any, build: Callable[[list[Any]], Any]) -> Callable[[list[Any]], Any]:
    """Most reductions are by a `?rule` of one part, which only passes that part on."""
    parts = rule.expansion
    passes_on = rule.options.expand1 and not rule.alias and len(parts) == 1 and not parts[0].name.startswith("_")
    return itemgetter(0) if passes_on else build
