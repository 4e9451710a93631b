"""The joins that complete a match from one changed row."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TypeGuard, cast

from askwhy.compiler.catalogue import Catalogue
from askwhy.compiler.emitter import Emitter
from askwhy.compiler.linking import AgendaLinks
from askwhy.compiler.narrowing import rows_among_alternatives
from askwhy.compiler.planner import can_fail
from askwhy.compiler.seeds import Seed, indexed_columns
from askwhy.compiler.source import DEEPEST_IF, tuple_of
from askwhy.language.dependencies import read_names, reads_in
from askwhy.language.modes import key_columns
from askwhy.language.scopes import variables
from askwhy.model.syntax import (
    Atom,
    Compare,
    Condition,
    Constant,
    Expression,
    Not,
    Variable,
    children,
    conjuncts,
)

_BACKWARDS = slice(None, None, -1)


class Matcher(Emitter):
    """Writes the joins of one search, which walk the facts newest first."""

    as_written = True
    resumable = False
    """Whether the code yields its matches, so that firings change the tables while it is suspended."""
    shrinking: Collection[str] = ()
    """The relations that actions remove facts from."""
    strictly_older: Collection[Atom] = ()
    """The atoms that may not match the changed fact itself."""
    changed_columns: Sequence[str] = ()
    is_present = False
    """Whether the code has already tested that the changed row is still there."""
    early_tests: Sequence[Compare] = ()
    """The comparisons that a removed blocker must have passed, until their variables are bound."""
    shared_lookups: dict[str, str] | None = None
    """The look-ups that need only the changed row, and so are made once for all the rules, with their locals."""
    needed_lookup = ""
    """The first of those that this seed has no match without."""
    prefixes: dict[tuple[Condition, ...], str]
    """The code that gives the matches of each prefix that has been written."""
    rows: dict[Atom, str]
    looped: tuple[Atom, ...] = ()
    revocable: tuple[str, ...] = ()
    """The tests so far that a firing can make false: that each fact is there, and that each blocker is not."""
    age_test: str | None = None
    """That the latest row is old enough. It hashes the row, so it is put off until the quick tests have passed."""

    def test(self, condition: Condition) -> None:
        if not isinstance(condition, Not) or not read_names(condition):
            super().test(condition)
        elif blocker := self._looped_blocker(condition):
            if self.resumable:
                self.revocable += (self.verdict_of(condition),)
            self._require_none(*blocker)
        else:
            self.revocable += (code := self.verdict_of(condition),)
            self.require(code)

    def _looped_blocker(self, negation: Not) -> tuple[Atom, Sequence[Condition]] | None:
        """The atom and the tests of a `not` that is one plain loop over a bucket, and so needs no function."""
        atom, *tests = conjuncts(negation.condition)
        if not tests or not isinstance(atom, Atom) or self.indent > DEEPEST_IF or not self._is_quick(negation):
            return None
        bound = self.bound | variables(atom)
        is_plain = all(variables(test) <= bound and getattr(test, "operator", "") != "=" for test in tests)
        return (atom, tests) if is_plain and len(key_columns(atom, self.bound)) < len(atom.args) else None

    def _require_none(self, atom: Atom, tests: Sequence[Condition]) -> None:
        inner, known = self.branch(), key_columns(atom, self.bound)
        inner.unpack(atom, known, lambda targets: inner.loop(targets, self.bucket(atom, known)))
        inner.write(f"if {' and '.join(map(inner.verdict_of, tests))}: break")
        self.enter("else")

    def _is_quick(self, condition: Condition) -> bool:
        """Whether a condition cannot fail, and reads at most the rows that an index picks."""
        atoms = [read for read, _ in reads_in(condition)]
        if atoms and not (isinstance(condition, Not) and all(key_columns(cast(Atom, a), self.bound) for a in atoms)):
            return False
        return not can_fail(self.catalogue, condition, self.bound)

    def needs_retest(self) -> bool:
        return self.resumable

    def _before(self, condition: Condition | None) -> None:
        if self.early_tests:
            self._test_early()
        if self.age_test and not (condition and self._is_quick(condition)):
            self.require(self.age_test)
            self.age_test = None

    def _test_early(self) -> None:
        """A comparison could fail, and so runs last. Trying it first as well saves the joins in between."""
        ready = [test for test in self.early_tests if variables(test) <= self.bound]
        self.early_tests = [test for test in self.early_tests if test not in ready]
        for test in ready:
            self.write(f"try: {(passes := self.code.name('t'))} = {self.verdict_of(test)}")
            self.write(f"except Exception: {passes} = True")
            self.require(passes)

    def each_row(self, atom: Atom, known: tuple[int, ...]) -> None:
        code = self.code
        self._test_early()
        stamp = code.name("s")
        if len(known) == len(atom.args):
            row = self.keep(self.row_of(atom))
            self.require(self._is_old_enough(atom, row, stamp))
        else:
            row, known = code.name("r"), indexed_columns(atom, known, self.shrinking)
            if not known and (among := rows_among_alternatives(self, atom, self.later)):
                source = f"sorted({among}, key={code.rows(atom.name)}.get, reverse=True)"
            else:
                bucket = self.bucket(atom, known)
                if known:
                    bucket = self._shared(bucket, [atom.args[column] for column in known]) or self.keep(bucket)
                    self.require(bucket)
                source = self._newest_first(bucket, is_table=not known)
            self._loop_over(row, source)
            self.age_test = self._is_old_enough(atom, row, stamp)
            self.unpack(atom, known, lambda targets: self.write(f"{targets} = {row}"))
            self.looped += (atom,)
        self.found(atom, row, stamp)

    def _newest_first(self, rows: str, *, is_table: bool) -> str:
        """Resumable code walks a copy. These forms take half as long to start as `reversed` does."""
        if not self.resumable:
            return f"{rows}.__reversed__()"
        return f"[*{rows}.__reversed__()]" if is_table else f"{rows}[{self.code.constant(_BACKWARDS)}]"

    def _loop_over(self, targets: str, source: str) -> None:
        """In resumable code the loop checks, after each firing, that all that led to it still holds."""
        if not self.resumable:
            self.loop(targets, source)
            return
        checked = self.code.name("t")
        self.write(f"{checked} = {'yields' if self.looped else 0}")
        self.loop(targets, source)
        if self.revocable:
            self.write(f"if {checked} != yields:")
            self.write(f" if not ({' and '.join(self.revocable)}): break")
            self.write(f" {checked} = yields")

    def _each_prefix_match(self, prefix: tuple[Condition, ...]) -> None:
        """Loop over the matches of conditions that are the same for every changed row, and so can be cached."""
        code, facts = self.code, [part for part in prefix if isinstance(part, Atom)]
        names = sorted(variables(*(arg for fact in facts for arg in fact.args)))
        if prefix not in self.prefixes:
            join = Matcher(code, "now=NEVER - 1", "yields=0")
            join.rule, join.rows, join.shrinking, join.resumable = self.rule, {}, self.shrinking, True
            join.solve(prefix, frozenset(names), before=join._before)
            join._before(None)
            join.write(f"yield {tuple_of([*map(join.rows.__getitem__, facts), *map(join.locals.__getitem__, names)])}")
            cache = code.link(AgendaLinks.join_cache, tuple(fact.name for fact in facts), join.function)
            self.prefixes[prefix] = f"{cache}({join.function})"
        rows, values = [code.name("r") for _ in facts], [code.name("v") for _ in names]
        self._loop_over(tuple_of([*rows, *values]), self.prefixes[prefix])
        for name, local in zip(names, values, strict=True):
            self.bind(name, local)
        for fact, row in zip(facts, rows, strict=True):
            self.require(self._is_old_enough(fact, row, stamp := code.name("s")))
            self.found(fact, row, stamp)
        self.looped += tuple(facts)

    def _is_old_enough(self, atom: Atom, row: str, stamp: str) -> str:
        """Code that puts a row's stamp in a local, and tests that the row is there and not newer than the change."""
        older = "<" if atom in self.strictly_older else "<="
        return f"({stamp} := {self.code.rows(atom.name)}.get({row}, NEVER)) {older} now"

    def _shared(self, bucket: str, key: Sequence[Expression]) -> str | None:
        from_row = [self.locals[arg.name] in self.changed_columns for arg in key if isinstance(arg, Variable)]
        if self.shared_lookups is None or not from_row or not all(from_row):
            return None
        local = self.shared_lookups.setdefault(bucket, self.code.name("b"))
        self.needed_lookup = self.needed_lookup or local
        return local

    def found(self, atom: Atom, row: str, stamp: str) -> None:
        self.rows = {**self.rows, atom: row}
        self.revocable += (f"{self.code.rows(atom.name)}.get({row}) == {stamp}",)
        self.bind(str(atom.handle), stamp)

    def match_of(self, seed: Seed, guard: Atom | None) -> str:
        """Go on once for each match of a seed, whose `guard` has been found. Gives the code for that match."""
        pattern = seed.pattern
        self.rule, self.span = pattern.reaction, seed.atom.span
        self.strictly_older = pattern.facts[: pattern.facts.index(seed.atom)] if seed.is_fact else ()
        if seed.witness_key is not None:
            self.require(f"(now, {seed.witness_key}) in {self.code.link(AgendaLinks.first_witnesses)}")
        elif seed.is_fact and not self.is_present:
            self.require(f"{self.code.rows(seed.atom.name)}.get(row) == now")
        types = self.catalogue[seed.atom.name].types
        for arg, column, known_type in zip(seed.atom.args, self.changed_columns, types, strict=True):
            self.match(arg, column, False, known_type)
        if seed.is_fact:
            self.found(seed.atom, "row", "now")
        self.early_tests = [test for test in seed.tests if _orders_plain_terms(test)]
        rest = [part for part in pattern.body if part is not seed.atom and part is not guard]
        if prefix := _unrelated_prefix(self.catalogue, seed, rest):
            self._each_prefix_match(prefix)
        self.solve([*rest[len(prefix) :], *seed.tests], pattern.wanted, before=self._before)
        self._before(None)
        if self.resumable and not self.looped:
            self.require(f"not yields or {' and '.join(self.revocable)}")
        stamps = self.keep(tuple_of(self.locals[str(fact.handle)] for fact in pattern.facts))
        if pattern.blockers or pattern.witnesses:
            fired = self.code.link(AgendaLinks.fired_matches)
            self.require(f"not {fired} or {fired}.get(({pattern.number}, {stamps}), -1) < now")
        rows = tuple_of(self.rows[fact] for fact in pattern.facts)
        return f"({pattern.number}, {stamps}, {rows}, {tuple_of(self.locals[name] for name in pattern.carried)})"


def _orders_plain_terms(test: Condition) -> TypeGuard[Compare]:
    is_plain = all(isinstance(side, Variable | Constant) for side in children(test))
    return isinstance(test, Compare) and test.operator not in ("=", "!=") and is_plain


def _unrelated_prefix(catalogue: Catalogue, seed: Seed, conditions: Sequence[Condition]) -> tuple[Condition, ...]:
    """The first conditions, if they are a join that has nothing to do with the changed row, though a later fact has."""
    related = variables(*seed.atom.args)
    facts = [fact for fact in seed.pattern.facts if fact is not seed.atom]
    joined: list[Atom] = []
    while fresh := [fact for fact in facts if fact not in joined and variables(fact) & related]:
        joined += fresh
        related |= variables(*fresh)
    prefix: list[Condition] = []
    for part in conditions if joined else ():
        is_test = variables(part) <= (bound := variables(*prefix)) and not read_names(part)
        is_join = part in facts and part not in joined and (not prefix or variables(part) & bound)
        if not is_join and not (is_test and not can_fail(catalogue, part, bound)):
            break
        prefix.append(part)
    return tuple(prefix) if sum(part in facts for part in prefix) > 1 else ()
