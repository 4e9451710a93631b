"""Reduced ordered binary decision diagrams over independent chances.

A diagram is twice its node's number, plus one if it is negated. A low branch is never negated.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from decimal import Decimal
from sys import maxsize

NEVER, ALWAYS = 0, 1

_STEPS_BETWEEN_PAUSES = 4096


class Diagrams:
    """`pause` is called now and then, and may raise: all that was built stays good."""

    def __init__(self) -> None:
        self.pause: Callable[[], None] = lambda: None
        self._nodes = [(maxsize, NEVER, NEVER)]
        self._numbers: dict[tuple[int, int, int], int] = {}
        self._conjunctions: dict[tuple[int, int], int] = {}
        self._chances: dict[int, Decimal] = {}
        self._odds = {0: (Decimal(0), Decimal(1))}

    @property
    def work(self) -> int:
        return len(self._conjunctions)

    def chance(self, probability: Decimal) -> int:
        """A new chance, which is tested before all the earlier ones."""
        level = -len(self._chances)
        self._chances[level] = probability
        self._nodes.append((level, NEVER, ALWAYS))
        return self._numbers.setdefault(self._nodes[-1], 2 * len(self._nodes) - 2)

    def all_of(self, parts: Iterable[int]) -> int:
        nodes, whole = self._nodes, ALWAYS
        # From the bottom up, each step only puts a part on top of the rest.
        for part in sorted(parts, key=lambda part: -nodes[part >> 1][0]):
            whole = part if whole == ALWAYS else self._both(whole, part)
        return whole

    def any_of(self, parts: Iterable[int]) -> int:
        return self.all_of([part ^ 1 for part in parts]) ^ 1

    def _both(self, first: int, second: int) -> int:
        """With a stack of its own, as a diagram may be deeper than Python's."""
        nodes, numbers, known = self._nodes, self._numbers, self._conjunctions
        pending: list[tuple[int, int, int | None]] = [(first, second, None)]
        results: list[int] = []
        while pending:
            a, b, level = pending.pop()
            if level is not None:
                high, low = results.pop(), results.pop()
                if high != low:
                    negated = low & 1
                    node = level, low ^ negated, high ^ negated
                    if (low := numbers.get(node, NEVER)) == NEVER:
                        nodes.append(node)
                        low = numbers[node] = 2 * len(nodes) - 2
                    low ^= negated
                known[a, b] = low
                results.append(low)
                if not len(known) % _STEPS_BETWEEN_PAUSES:
                    self.pause()
                continue
            if a > b:
                a, b = b, a
            if a <= ALWAYS or a ^ b <= 1:
                results.append(b if a in (ALWAYS, b) else NEVER)
            elif (result := known.get((a, b))) is not None:
                results.append(result)
            else:
                top, a_low, a_high = nodes[a >> 1]
                other, b_low, b_high = nodes[b >> 1]
                if top > other:
                    top, a_low, a_high = other, a, a
                elif a & 1:
                    a_low, a_high = a_low ^ 1, a_high ^ 1
                if other > top:
                    b_low = b_high = b
                elif b & 1:
                    b_low, b_high = b_low ^ 1, b_high ^ 1
                pending += ((a, b, top), (a_high, b_high, None), (a_low, b_low, None))
        return results[0]

    def probability(self, diagram: int) -> Decimal:
        """Both sides of each node are added up, since 1 - p would lose a small probability."""
        odds, pending = self._odds, [diagram >> 1]
        while pending:
            if (number := pending.pop()) in odds:
                continue
            level, low, high = self._nodes[number]
            without, within = odds.get(low >> 1), odds.get(high >> 1)
            if without is None or within is None:
                pending += (number, low >> 1, high >> 1)
                continue
            chance, negated = self._chances[level], high & 1
            rest = 1 - chance
            odds[number] = (
                rest * without[0] + chance * within[negated],
                rest * without[1] + chance * within[1 - negated],
            )
        return odds[diagram >> 1][diagram & 1]
