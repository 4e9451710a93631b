"""Questions put to the compiled rules: what holds, and how far a conjunction gets before it fails."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, product
from typing import TYPE_CHECKING, NamedTuple, TypeVar, TypeVarTuple

from askwhy.errors import Error
from askwhy.explain.rulebook import PLAIN, Bindings, Conjunction, Part, rulebook_of
from askwhy.goals.node import Status
from askwhy.language.scopes import NO_NAMES, Names
from askwhy.model.syntax import Atom, Compare, Condition, Constant, Expression, Lookup, Variable, Wildcard
from askwhy.model.unknown import Unknown, Verdict, either
from askwhy.values import Row, Value

if TYPE_CHECKING:
    from askwhy.engine.evaluator import Evaluator

Match = tuple[Bindings, Verdict]
_Args = TypeVarTuple("_Args")
_Result = TypeVar("_Result")

OUT_OF_TIME = ("limit-time", "out-of-budget")
_MOST_TRIED = 200


class Finding(NamedTuple):
    """How one condition stands. It is `vague` if it rests on a variable that only something unknown could bind."""

    verdict: Verdict
    bindings: Bindings
    vague: bool = False


class Attempt(NamedTuple):
    """One way through a conjunction, with a finding for each part that could be tried."""

    conjunction: Conjunction
    bindings: Bindings
    findings: dict[int, Finding]
    status: Status

    @property
    def shortfall(self) -> tuple[int, ...]:
        """Sorts the nearest miss first, and of equals the one that came furthest, as a row does whose key fits.

        Taking one thing for two that must differ is no near miss.
        """
        failed = [
            self.conjunction.parts[index].condition for index, each in self.findings.items() if each.verdict is False
        ]
        return (
            any(map(_tells_apart, failed)),
            len(failed),
            -sum(each.verdict is True for each in self.findings.values()),
            -min((index for index, each in self.findings.items() if each.verdict is False), default=0),
        )


def _tells_apart(test: Condition) -> bool:
    return isinstance(test, Compare) and test.operator == "!=" and type(test.left) is type(test.right) is Variable


def holding(conjunction: Conjunction, bindings: Bindings) -> Attempt:
    return Attempt(conjunction, bindings, dict.fromkeys(range(len(conjunction.parts)), Finding(True, bindings)), "true")


def status_of(verdict: Verdict) -> Status:
    return "true" if verdict is True else "false" if verdict is False else "unknown"


def best_of(verdicts: Iterable[Verdict]) -> Verdict:
    undecided = []
    for verdict in verdicts:
        if verdict is True:
            return True
        undecided.append(verdict)
    return either(undecided)


def known(bindings: Bindings) -> Bindings:
    return {name: value for name, value in bindings.items() if type(value) is not Unknown}


def only(bindings: Bindings, names: Names) -> Bindings:
    return {name: value for name, value in bindings.items() if name in names}


def cautiously(probe: Callable[[*_Args], _Result], *args: *_Args) -> _Result | None:
    """For what the engine itself did not need, so that an error in it is no fault of the result."""
    try:
        return probe(*args)
    except Error as error:
        if error.code in OUT_OF_TIME:
            raise
        return None


class Prober:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self.store = evaluator.store
        self.analysis = evaluator.store.analysis
        self.book = rulebook_of(self.analysis)
        self._values: dict[str, Value | Unknown | None] = {}

    def verdict(self, name: str, pattern: Row) -> Verdict:
        """Of a relation; None in the pattern is free."""
        return best_of(verdict for _, verdict in self.evaluator.rows(name, pattern))

    def value(self, name: str, args: Row) -> Value | Unknown | None:
        if args:
            return self.evaluator.evaluate(*self.book.lookup(name, args))
        if name not in self._values:
            self._values[name] = self.evaluator.evaluate(*self.book.lookup(name, ()))
        return self._values[name]

    def evaluate(self, expression: Expression, bindings: Bindings) -> Value | Unknown | None:
        """The expression's variables must be bound, unless it is one itself."""
        if type(expression) is Constant:
            return expression.value
        if type(expression) is Variable:
            return bindings.get(expression.name)
        if type(expression) is Wildcard:
            return None
        if type(expression) is Lookup:
            if not expression.args:
                return self.value(expression.name, ())
            if all(type(arg) in (Constant, Variable) for arg in expression.args):
                return self.value(expression.name, tuple([self.evaluate(arg, bindings) for arg in expression.args]))
        return self.evaluator.evaluate(expression, bindings and only(bindings, self.book.survey(expression).names))

    def read(self, expression: Expression, bindings: Bindings) -> Value | Unknown | None:
        """Like `evaluate`, but None for a pattern, and for what cannot be worked out."""
        if type(expression) in PLAIN:
            return self.evaluate(expression, bindings)
        return cautiously(self.evaluate, expression, bindings) if self.is_closed(expression, bindings) else None

    def is_closed(self, expression: Expression, bindings: Bindings) -> bool:
        needs = self.book.survey(expression).needs
        return needs is not None and (not needs or needs <= bindings.keys())

    def is_costly(self, node: Expression | Condition) -> bool:
        return self.book.is_costly(node, self.analysis)

    def pattern(self, atom: Atom, bindings: Bindings) -> Row:
        return tuple([bindings.get(a.name) if type(a) is Variable else self.evaluate(a, bindings) for a in atom.args])

    def matches(self, conditions: tuple[Condition, ...], bindings: Bindings) -> list[Match]:
        return self.evaluator.solutions(conditions, bindings) if conditions else [(bindings, True)]

    def solve(self, conjunction: Conjunction, bindings: Bindings) -> list[Match]:
        """Matches that differ only in a blank or within an `or` are one, which is true if any of them is."""
        matches = self.matches(conjunction.probe, bindings)
        if not matches or (len(matches) == 1 and matches[0][0].keys() <= conjunction.scope):
            return matches
        groups = _grouped(matches, sorted(conjunction.scope))
        return [(only(same[0][0], conjunction.scope), best_of(v for _, v in same)) for same in groups.values()]

    def some_matches(self, conjunction: Conjunction, bindings: Bindings, all_of: Names = NO_NAMES) -> list[Match]:
        """Enough matches to explain its verdict, without multiplying out conditions that have nothing in common.

        Of those that read the names `all_of`, every true match is kept.
        """
        if not conjunction.pieces:
            return self.solve(conjunction, bindings)
        verdict = best_of(verdict for _, verdict in self.matches(conjunction.existence, bindings))
        if verdict is False:
            return []
        choices: list[list[Bindings]] = []
        for piece in conjunction.pieces:
            matches = cautiously(self.solve, piece, bindings) or [({}, verdict)]
            held = [found for found, own in matches if own is True]
            is_wanted = any(not all_of.isdisjoint(part.reads) for part in piece.parts)
            choices.append((held if is_wanted else held[:1]) or [found for found, _ in matches])
        if verdict is True:
            combinations: Iterable[Sequence[Bindings]] = product(*choices)
        else:
            firsts = [choice[0] for choice in choices]
            combinations = [firsts, *([*firsts, other] for choice in choices for other in choice[1:])]
        return [({name: v for found in each for name, v in found.items()}, verdict) for each in combinations]

    def try_matches(self, conjunction: Conjunction, bindings: Bindings) -> list[Match] | None:
        return cautiously(self.some_matches if conjunction.pieces else self.solve, conjunction, bindings)

    def witnesses(self, part: Part, bindings: Bindings) -> list[Bindings]:
        """The bindings, with values for the part's blanks as well, in each way that makes it true."""
        if not part.has_blanks:
            return [bindings]
        matches = self.matches(part.named, only(bindings, part.shared))
        return [bindings | found for found, verdict in matches if verdict is True]

    def undecided(self, conjunction: Conjunction, bindings: Bindings, matches: Sequence[Match]) -> Iterator[Attempt]:
        """An attempt for each of these unknown matches."""
        for found, _ in matches:
            attempts = self.attempts(conjunction, bindings | known(found), follow_failures=False)
            yield next(attempts, Attempt(conjunction, bindings, {}, "unknown"))

    def failures(self, conjunction: Conjunction, bindings: Bindings, most: int) -> tuple[list[Attempt], bool]:
        """The nearest of the different ways in which a conjunction fails, and whether there are more."""
        tried = list(islice(self.attempts(conjunction, bindings), _MOST_TRIED))
        different: dict[object, Attempt] = {}
        for attempt in sorted(tried, key=lambda attempt: attempt.shortfall) if len(tried) > 1 else tried:
            causes = tuple(
                (index, *only(finding.bindings, conjunction.parts[index].shared & attempt.bindings.keys()).items())
                for index, finding in attempt.findings.items()
                if finding.verdict is False
            )
            if causes:
                different.setdefault(causes, attempt)
        attempts = list(different.values())
        shown = [each for each in attempts if each.shortfall[0] == attempts[0].shortfall[0]][:most]
        return shown, len(shown) < len(attempts) or len(tried) == _MOST_TRIED

    def attempts(self, conjunction: Conjunction, bindings: Bindings, follow_failures: bool = True) -> Iterator[Attempt]:
        """The ways through a conjunction, one condition at a time, each as far as it goes."""
        start = _Walk(tuple(range(len(conjunction.parts))), bindings, {}, {})
        pending: list[Iterator[_Walk]] = [iter([start])]
        while pending:
            walk = next(pending[-1], None)
            if walk is None:
                pending.pop()
            elif (index := self._next_part(conjunction, walk.left, frozenset(walk.bindings))) is None:
                attempt = self._finish(conjunction, walk, failed=False)
                if follow_failures or attempt.status != "false":
                    yield attempt
            elif (matches := self._try(conjunction.parts[index], walk.bindings)) is None:
                pending.append(iter([walk.without(index)]))
            elif matches:
                pending.append(walk.onward(index, conjunction.parts[index], matches))
            elif follow_failures:
                failed = walk.without(index)._replace(findings={**walk.findings, index: Finding(False, walk.bindings)})
                yield self._finish(conjunction, failed, failed=True)

    def _try(self, part: Part, bindings: Bindings) -> list[Match] | None:
        condition = part.condition
        if part.is_plain and isinstance(condition, Atom) and self._is_ground_relation(part, condition, bindings):
            verdict = cautiously(lambda: self.verdict(condition.name, self.pattern(condition, bindings)))
            return None if verdict is None else [] if verdict is False else [({}, verdict)]
        return cautiously(self.matches, part.probe, only(bindings, part.shared))

    def _is_ground_relation(self, part: Part, atom: Atom, bindings: Bindings) -> bool:
        """Such an atom needs no probe compiled for it."""
        return (
            self.book.declarations[atom.name].kind == "relation"
            and atom.handle is None
            and all(name in bindings and type(bindings[name]) is not Unknown for name in part.shared)
        )

    def _finish(self, conjunction: Conjunction, walk: _Walk, *, failed: bool) -> Attempt:
        """Try what is left: the tests behind a failure, which may fail too, or those that wait on an unknown."""
        findings = dict(walk.findings)
        bindings = walk.bindings if failed else walk.vague | walk.bindings
        for index in walk.left:
            part = conjunction.parts[index]
            if failed and (not part.shared <= bindings.keys() or self.is_costly(part.condition)):
                continue
            if failed or self._is_ready(part, frozenset(bindings)):
                matches = self._try(part, bindings)
                if matches is not None:
                    findings[index] = Finding(best_of(verdict for _, verdict in matches), bindings, not failed)
                    failed = failed or not matches
        holds = sum(finding.verdict is True for finding in findings.values()) == len(conjunction.parts)
        return Attempt(conjunction, walk.bindings, findings, "false" if failed else "true" if holds else "unknown")

    def _is_ready(self, part: Part, bound: Names) -> bool:
        return part.shared <= bound or (
            part.needs <= bound and self.evaluator.can_solve(part.probe, bound & part.shared)
        )

    def _next_part(self, conjunction: Conjunction, left: tuple[int, ...], bound: Names) -> int | None:
        if not left:
            return None
        if (first := conjunction.parts[left[0]]).shared <= bound and not self.is_costly(first.condition):
            return left[0]
        if (left, bound) not in conjunction.next_parts:
            conjunction.next_parts[left, bound] = self._choose(conjunction.parts, left, bound)
        return conjunction.next_parts[left, bound]

    def _choose(self, parts: Sequence[Part], left: tuple[int, ...], bound: Names) -> int | None:
        """The first that can run as written; but a plain test, or stated facts, ahead of a recursion end it sooner."""
        ready = [index for index in left if self._is_ready(parts[index], bound)]
        cheap = [index for index in ready if not self.is_costly(parts[index].condition)]
        if not ready:
            return None
        first = ready[0] if ready[0] == left[0] or not cheap else cheap[0]
        if first not in cheap and (tests := [index for index in cheap if parts[index].shared <= bound]):
            return tests[0]
        if not parts[first].is_plain:
            return first
        opened = parts[first].shared - bound
        for index in ready:
            part = parts[index]
            if part.is_plain and part.shared & bound and part.shared & opened and self._is_stated(part):
                return index
        return first

    def _is_stated(self, part: Part) -> bool:
        book = self.book
        return all(book.declarations[name].kind == "relation" and name not in book.concluding for name in part.reads)


def _grouped(matches: list[Match], names: Sequence[str]) -> dict[Row, list[Match]]:
    """By the values of some variables, with None for one that is unknown."""
    groups: dict[Row, list[Match]] = {}
    for match in matches:
        values = map(match[0].get, names)
        groups.setdefault(tuple([None if type(v) is Unknown else v for v in values]), []).append(match)
    return groups


class _Walk(NamedTuple):
    left: tuple[int, ...]
    bindings: Bindings
    findings: dict[int, Finding]
    vague: Bindings
    """The variables that something unknown would bind. They stay free for anything else that can bind them."""

    def without(self, index: int) -> _Walk:
        return self._replace(left=tuple(other for other in self.left if other != index))

    def onward(self, index: int, part: Part, matches: list[Match]) -> Iterator[_Walk]:
        left = self.without(index).left
        fresh = sorted(part.shared - self.bindings.keys())
        for values, same in _grouped(matches, fresh).items():
            bindings = self.bindings | {name: v for name, v in zip(fresh, values, strict=True) if v is not None}
            finding = Finding(best_of(verdict for _, verdict in same), bindings)
            vague = only(same[0][0], part.shared - bindings.keys())
            yield _Walk(left, bindings, {**self.findings, index: finding}, self.vague | vague)
