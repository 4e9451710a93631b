"""Subsumption between rules: finds duplicate rules, and rules whose conditions imply those of another."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from askwhy.analysis.findings import Finding, title
from askwhy.language.printer import show
from askwhy.language.scopes import level_variables, scope_of
from askwhy.model.program import Program, Reaction, Rule
from askwhy.model.syntax import (
    Aggregate,
    Compare,
    Condition,
    Constant,
    Lookup,
    Member,
    Node,
    Not,
    Variable,
    Wildcard,
    fields_of,
    walk,
)
from askwhy.values import ANY, FALSE, TRUE, Type, Value, type_of

MAX_RIVALS = 500
"""The most rules under one index key that a rule is compared with."""

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


class Allowed(NamedTuple):
    """The values that satisfy some tests. A bound is a number with 0 if inclusive, or with 1 or -1 if strict."""

    only: frozenset[Value] | None = None
    never: frozenset[Value] = frozenset()
    low: tuple[Value, int] = (-math.inf, 0)
    high: tuple[Value, int] = (math.inf, 0)

    def __and__(self, other: Allowed) -> Allowed:
        only = other.only if self.only is None else self.only if other.only is None else self.only & other.only
        return Allowed(only, self.never | other.never, max(self.low, other.low), min(self.high, other.high))

    def admits(self, value: Value) -> bool:
        place = _position(value)
        inside = place is None or self.low <= (place, 0) <= self.high
        return inside and value not in self.never and (self.only is None or value in self.only)

    @property
    def is_empty(self) -> bool:
        return self.low > self.high or (self.only is not None and not any(map(self.admits, self.only)))

    def within(self, other: Allowed) -> bool:
        if self.only is not None:
            return all(other.admits(value) for value in self.only if self.admits(value))
        wider = other.only is None and other.low <= self.low and self.high <= other.high
        return wider and not any(map(self.admits, other.never))


def _position(value: Value) -> Value:
    return type_of(value).position(value) if type_of(value).is_ordered else None


def _of_type(declared: Type) -> Allowed:
    low, high = _position(declared.low), _position(declared.high)
    only = frozenset(declared.choices) or None
    return Allowed(only, frozenset(), (-math.inf if low is None else low, 0), (math.inf if high is None else high, 0))


def _test(part: Condition) -> tuple[Node, Allowed]:
    """What a condition tests, and the values that pass. Any other condition is treated as a boolean to test."""
    match part:
        case Compare(sign, Constant() as left, right) if not isinstance(right, Constant | Wildcard):
            return _test(Compare(_MIRRORED[sign], right, left))  # type: ignore[arg-type]
        case Compare(_, Lookup() | Variable() as subject, _) | Member(Lookup() | Variable() as subject) if any(
            isinstance(node, Wildcard) for node in walk(subject)
        ):
            pass
        case Compare("=", Lookup() | Variable() as subject, Constant(value)):
            return subject, Allowed(frozenset([value]))
        case Compare("!=", Lookup() | Variable() as subject, Constant(value)):
            return subject, Allowed(never=frozenset([value]))
        case Compare(sign, Lookup() | Variable() as subject, Constant(value)) if _position(value) is not None:
            bound = _position(value), {"<": -1, ">": 1}.get(sign, 0)
            return subject, Allowed(high=bound) if sign[0] == "<" else Allowed(low=bound)
        case Member(Lookup() | Variable() as subject, Constant(tuple(values))):
            return subject, Allowed(frozenset(values))
        case Not(inner):
            return inner, Allowed(frozenset([FALSE]))
    return part, Allowed(frozenset([TRUE]))


class Requirements:
    """The values that a rule allows for each thing that it tests, with its variables renamed canonically."""

    def __init__(self, rule: Rule | Reaction, body: Sequence[Condition], program: Program) -> None:
        effects: Sequence[Node] = rule.conclusions if isinstance(rule, Rule) else rule.actions
        self._shared = scope_of(body, level_variables(*effects))
        self._numbers: dict[str, int] = {}
        self.effects = [self.key(effect) for effect in effects]
        self.heads = [self.key(each.args) for each in rule.conclusions] if isinstance(rule, Rule) else []
        self.allowed: dict[Hashable, Allowed] = {}
        self.impossible: list[Condition] = []
        """Conditions that cannot hold together, if there are any."""
        self.limit: str | None = None
        """A sentence on the declared type that they contradict, if any."""
        tests: dict[Hashable, list[Condition]] = {}
        for part in sorted(body, key=lambda part: getattr(part, "name", "~")):
            subject, allowed = _test(part)
            key = self.key(subject)
            tests.setdefault(key, []).append(part)
            allowed = self.allowed[key] = allowed & self.allowed.get(key, Allowed())
            declared = program.declarations[subject.name].type or ANY if isinstance(subject, Lookup) else ANY
            if not self.impossible and (allowed & _of_type(declared)).is_empty:
                self.impossible = tests[key][:]
                self.limit = None if allowed.is_empty else f"{show(subject)} is declared as {declared}."

    def key(self, part: object) -> Hashable:
        """A structural key, equal for equivalent syntax. A local variable never equals a shared one."""
        if isinstance(part, Variable):
            return part.name in self._shared, self._numbers.setdefault(part.name, len(self._numbers)), Variable
        if isinstance(part, Constant):
            return Constant, part.value
        if isinstance(part, Node):
            handle = getattr(part, "handle", None)
            rest = [self.key(each) for name, each in fields_of(part).items() if name not in ("span", "handle")]
            return type(part).__name__, self.key(handle and Variable(handle)), *rest
        return tuple(map(self.key, part)) if isinstance(part, tuple) else part

    def imply(self, other: Requirements) -> bool:
        return all(key in self.allowed and self.allowed[key].within(wider) for key, wider in other.allowed.items())

    def index_keys(self) -> list[Hashable]:
        """The keys to index the rule under: each thing that it tests, also paired with its value if there is one."""
        exact = [(key, each.only) for key, each in self.allowed.items() if each.only and len(each.only) == 1]
        return [*exact, *self.allowed, None]


def redundant_rules(program: Program, requirements: Mapping[Rule | Reaction, Requirements]) -> Iterator[Finding]:
    order = {rule: position for position, rule in enumerate(requirements)}
    possible = {rule: needs for rule, needs in requirements.items() if not needs.impossible}
    # Each rule is indexed under its rarest key. Any rule that implies it has that key too.
    counts = Counter((_head(rule, needs), key) for rule, needs in possible.items() for key in needs.index_keys())
    index: dict[Hashable, list[Rule | Reaction]] = {}
    for rule, needs in possible.items():
        places = [(_head(rule, needs), key) for key in needs.index_keys()]
        index.setdefault(min(places, key=counts.__getitem__), []).append(rule)
    for rule, needs in possible.items():
        head = _head(rule, needs)
        rivals = (rival for key in needs.index_keys() for rival in index.get((head, key), [])[:MAX_RIVALS])
        for rival in rivals:
            if rival is not rule and needs.imply(possible[rival]):
                finding = _compared(program, rule, rival, possible, earlier=order[rival] < order[rule])
                if finding:
                    yield finding
                    break


def _head(rule: Rule | Reaction, needs: Requirements) -> Hashable:
    if isinstance(rule, Reaction):
        return tuple(needs.effects)
    return tuple(zip((each.name for each in rule.conclusions), needs.heads, strict=True))


def _compared(
    program: Program,
    rule: Rule | Reaction,
    wider: Rule | Reaction,
    requirements: Mapping[Rule | Reaction, Requirements],
    *,
    earlier: bool,
) -> Finding | None:
    """The finding, if any, for a rule whose conditions imply those of `wider`, which has the same head."""
    mine, theirs = requirements[rule], requirements[wider]
    declared = [program.declarations[each.name] for each in rule.conclusions] if isinstance(rule, Rule) else []
    values = [each for each in declared if each.kind == "value"]
    same_effect = mine.effects == theirs.effects
    place = f"That is at {wider.span}."
    if same_effect and theirs.imply(mine) and (wider.priority == rule.priority or (declared and not values)):
        message = f"{title(rule)} says the same as {title(wider)}"
        return Finding("duplicate-rule", message, rule.span, place, rule.name) if earlier else None
    tied = wider.priority == rule.priority
    wins = wider.priority > rule.priority or (tied and earlier and all(each.first for each in values))
    if values and len(values) == len(declared) and wins and not same_effect and _always_gives(wider):
        message = f"{title(rule)} can never give its value: {title(wider)} holds whenever it does, and wins"
        return Finding("never-fires", message, rule.span, place, rule.name)
    if declared and same_effect and (not values or wins or (tied and not any(each.first for each in values))):
        message = f"{title(rule)} adds nothing: {title(wider)} concludes the same whenever it holds"
        return Finding("subsumed-rule", message, rule.span, place, rule.name)
    return None


def _always_gives(rule: Rule | Reaction) -> bool:
    """Whether a rule gives a value whenever it holds. One whose value is an empty aggregate does not."""
    return isinstance(rule, Rule) and not any(isinstance(each.value, Aggregate) for each in rule.conclusions)
