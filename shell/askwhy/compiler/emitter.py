"""Compiles conditions to nested loops over indexes. All generated code comes from this one emitter.

Code is two-valued until a condition reads something that depends on a question. From there on it uses Kleene's
three-valued logic: it carries a verdict, which is True or an `Unknown`, and leaves a branch that is False.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from askwhy.compiler.aggregates import aggregate_code, any_tallied, beyond_extreme
from askwhy.compiler.extremes import bind_to_extreme
from askwhy.compiler.inversion import inversions
from askwhy.compiler.linking import EvaluatorLinks
from askwhy.compiler.narrowing import narrowed
from askwhy.compiler.planner import Planner, can_fail
from askwhy.compiler.scaled import dividend_of
from askwhy.compiler.source import key_of, tuple_of
from askwhy.compiler.table_rows import candidate_rows
from askwhy.compiler.verdicts import VerdictWriter
from askwhy.language.clauses import STRICT, is_only_compared, is_strict
from askwhy.language.modes import bound_columns, key_columns
from askwhy.language.scopes import NO_NAMES, Names, scope_of, variables
from askwhy.model.program import Rule
from askwhy.model.syntax import (
    Aggregate,
    And,
    Atom,
    Compare,
    Condition,
    Constant,
    Construct,
    Expression,
    ListOf,
    Member,
    Node,
    Or,
    Variable,
    Wildcard,
    conjuncts,
)
from askwhy.model.table_rows import rows_taken
from askwhy.values import ANY, Type

DEEPEST_LOOP = 14
"""Python nests at most 20 blocks in a function."""


class Emitter(VerdictWriter):
    as_written = False
    later: Sequence[Condition] = ()
    """The conditions that come after the atom that is being scanned."""

    def solve(
        self,
        conditions: Sequence[Condition],
        wanted: Names = NO_NAMES,
        *,
        each_once: bool = False,
        before: Callable[[Condition], None] | None = None,
    ) -> None:
        """Go on once for each match. With `each_once`, matches that agree on `wanted` need not all come up.

        `before` sees each condition ahead of its code.
        """
        if self.counting:
            wanted |= self.catalogue.analysis.answer_variables(conditions, NO_NAMES)
        self.scope = scope = scope_of(conditions, wanted | self.bound)
        planner = Planner(self.catalogue, conditions, scope, self.as_written)
        binder = self.catalogue.analysis.binder
        generating = binder.generating_alternatives(conditions, self.bound, scope) if self.counting else []
        if self.counting:
            planner.only_tests = [part for part in conditions if isinstance(part, Or) and part not in generating]
        while planner.pending:
            if self.loops + self.blocks >= DEEPEST_LOOP:
                self._alternatives([planner.pending], (scope & variables(*planner.pending)) | wanted)
                return
            if each_once and not self.maybe_unknown and wanted <= self.bound < scope:
                self.test(And(tuple(planner.pending)))
                return
            if (each_once or not wanted) and not (self.maybe_unknown or self.counting or self.as_written):
                apart = planner.take_apart(self.bound, wanted)
                if apart:
                    self.test(And(apart))
                    continue
            self._invert(planner.pending)
            condition, binds = planner.take(self.bound, self.maybe_unknown)
            self.span = condition.span or self.span
            if before:
                before(condition)
            if isinstance(condition, Or):
                shared = variables(condition) & scope
                if binds or condition in generating or (shared & self.maybe_unknown and not self.counting):
                    only_narrows = not binds and condition not in generating
                    self._alternatives([conjuncts(part) for part in condition.parts], shared, only_narrows)
                    continue
            if isinstance(condition, Atom):
                bind_to_extreme(self, condition, planner.pending)
                self.later = planner.pending
            if isinstance(condition, Atom) and (rows := narrowed(self, condition, planner.pending)):
                self.unpack(condition, key_columns(condition, self.bound), partial(self.loop, source=rows))
            else:
                self._step(condition, binds)

    def needs_retest(self) -> bool:
        """Whether tables can change while the code runs, so that a condition which is known to hold must stay."""
        return False

    def _invert(self, pending: Sequence[Condition]) -> None:
        """Bind ahead what an equation fixes, where a stored relation would otherwise be searched for it."""
        for name, known, step in list(inversions(pending, self.bound - self.maybe_unknown)):
            user = next(part for part in pending if name in variables(part))
            users = (part for part in pending if isinstance(part, Atom) and name in variables(part))
            binder = user if isinstance(user, Atom) else next(users, None) if isinstance(user, Compare) else None
            if name not in self.locals and binder and self.code.is_stored(binder.name):
                self.require(f"type({self.locals[known]}) in (int, Fraction)")
                self.bind(name, self.keep(f"{self.locals[known]} + {self.code.constant(step)}"))

    def _step(self, condition: Condition, binds: Names) -> None:
        match condition:
            case Atom():
                self.scan(condition)
            case Compare("=", left, right) if self._matches(left) or self._matches(right):
                evaluable = self.catalogue.analysis.binder.evaluable
                forwards = self._matches(left) and evaluable(right, self.bound, self.scope)
                pattern, source = (left, right) if forwards else (right, left)
                self.match(pattern, *self._computed(source, is_strict(left), is_only_compared(pattern)))
            case Member() if isinstance(self.rule, Rule) and self.rule.rows and rows_taken(condition) is self.rule.rows:
                self.loop(row := self.code.name("r"), candidate_rows(self, self.rule))
                self.match(condition.item, row, False)
            case Member(item, items) if self.counting or self._matches(item):
                self._each_member(item, items)
            case _:
                self.test(condition)

    def _computed(self, source: Expression, strict: bool, only_compared: bool) -> tuple[str, bool, Type]:
        """A local with the value of the source of a match, whether it may be unknown, and its type."""
        if isinstance(source, Variable | Constant):
            return self.value(source), self.may_be_unknown(source), self.type_of(source)
        maybe_unknown = self.behind_unknown or self.may_be_unknown(source)
        code = self.value(source) if strict else self.optional(source)
        local = self.attempt(code, endless=self.feeds_recursion(source, binding=not only_compared))
        if not strict and self.may_lack_value(source):
            self.require(f"{dividend_of(local)} is not None")
        return local, maybe_unknown, self.type_of(source)

    def match(self, pattern: Expression, local: str, maybe_unknown: bool, known_type: Type = ANY) -> None:
        """Go on if the value in a local fits a pattern."""
        if isinstance(pattern, Variable) and pattern.name in self.maybe_unknown:
            old = self.locals[pattern.name]
            self.hold(self.keep(f"{old} == {local}"))
            self.bind(
                pattern.name, self.keep(f"{local} if type({old}) is Unknown else {old}"), maybe_unknown=maybe_unknown
            )
        elif not self._matches(pattern):
            name = self.code.name(STRICT)
            tester = self.locals, self.maybe_unknown
            self.bind(name, local, maybe_unknown=maybe_unknown)
            self.test(Compare("=", Variable(name), pattern))
            self.locals, self.maybe_unknown = tester
        else:
            if maybe_unknown:
                self.conjoin(self.keep(f"{local} if type({local}) is Unknown else True"))
            if isinstance(pattern, Variable):
                self.bind(pattern.name, local, maybe_unknown=maybe_unknown, known_type=known_type)
            elif isinstance(pattern, ListOf | Construct):
                self._take_apart(pattern, local, maybe_unknown)

    def _take_apart(self, pattern: ListOf | Construct, local: str, maybe_unknown: bool) -> None:
        if isinstance(pattern, Construct):
            parts = pattern.args
            split = self.keep(f"split_term({local}, {self.code.constant(pattern.name)}, {len(parts)})")
        else:
            parts = (*pattern.items, *filter(None, [pattern.tail]))
            split = self.keep(f"split_list({local}, {len(pattern.items)}, {pattern.tail is not None})")
        self.require(f"{split} is not None")
        pieces = [self.code.name("v") for _ in parts]
        self.write(f"{tuple_of(pieces)} = {split}")
        computed_last = sorted(zip(parts, pieces, strict=True), key=lambda pair: not self._matches(pair[0]))
        for part, piece in computed_last:
            self.match(part, piece, maybe_unknown)

    def _each_member(self, item: Expression, items: Expression) -> None:
        maybe_unknown = self.may_be_unknown(items) or (self.behind_unknown and not isinstance(items, Constant))
        listed = self.attempt(f"as_list({self.value(items)})")
        local, item_type = self.code.name("v"), self.type_of(items).item or ANY
        if not maybe_unknown:
            self.loop(local, listed)
            self.match(item, local, False, item_type)
            return
        verdict = self.code.name("d")
        self.loop(f"{local}, {verdict}", f"members({listed})")
        self.conjoin(verdict)
        self.match(item, local, True, item_type)

    # Atoms

    def scan(self, atom: Atom) -> None:
        predicate = self.catalogue[atom.name]
        known = key_columns(atom, self.bound)
        maybe_unknown = self.may_be_unknown(*atom.args)
        if predicate.kind == "value":
            keys = atom.args[:-1]
            if set(known) >= set(range(len(keys))) and not (maybe_unknown and self.catalogue.is_listable(atom.name)):
                local = self.attempt(self.read(atom.name, [self.value(arg) for arg in keys], maybe_unknown))
                unsure = self.behind_unknown or self.may_be_unknown(atom)
                self.require(f"{dividend_of(local)} is not None")
                self.match(atom.args[-1], local, unsure, predicate.types[-1])
                return
            self.scan(Atom(self.catalogue.listing_of(atom.name), atom.args, None, atom.span))
        elif self._is_plain_test(atom):
            self.test(atom)
        elif self.may_be_unknown(atom) or (self.behind_unknown and can_fail(self.catalogue, atom, self.bound)):
            pattern = tuple_of(self.value(arg) if column in known else "None" for column, arg in enumerate(atom.args))
            found = self.attempt(
                f"{self.code.link(EvaluatorLinks.finder, atom.name)}({pattern})", f"unknown_match({pattern}, {{}})"
            )
            self.each_uncertain(atom, found, filtered=True)
        else:
            self.each_row(atom, known)

    def bucket(self, atom: Atom, known: tuple[int, ...]) -> str:
        """Code for the rows that agree with an atom in the known columns."""
        key = [self.value(atom.args[column]) for column in known]
        if not self.code.is_stored(atom.name):
            return f"{self.code.link(EvaluatorLinks.memo, atom.name, known)}[{tuple_of(key)}]"
        if not known:
            return self.code.rows(atom.name)
        return f"{self.code.bucket_getter(atom.name, known)}({key_of(key)}, EMPTY)"

    def each_row(self, atom: Atom, known: tuple[int, ...]) -> None:
        if atom.handle is None:
            self.unpack(atom, known, lambda targets: self.loop(targets, self.bucket(atom, known)))
            return
        stamp = self.code.name("s")
        if len(known) == len(atom.args):
            self.require(f"({stamp} := {self.code.rows(atom.name)}.get({self.row_of(atom)})) is not None")
        else:
            self.loop(row := self.code.name("r"), self.bucket(atom, known))
            self.unpack(atom, known, lambda targets: self.write(f"{targets} = {row}"))
            self.write(f"{stamp} = {self.code.rows(atom.name)}[{row}]")
        self.match(Variable(atom.handle), stamp, False)

    def unpack(self, atom: Atom, known: Iterable[int], assign: Callable[[str], None]) -> None:
        """Have `assign` put a row into fresh locals, and match the columns that are not known to fit."""
        skipped = {*known, *(column for column, arg in enumerate(atom.args) if type(arg) is Wildcard)}
        targets = ["_" if column in skipped else self.code.name("v") for column in range(len(atom.args))]
        assign(tuple_of(targets))
        types = self.catalogue[atom.name].types
        for column, target in enumerate(targets):
            if column not in skipped:
                self.match(atom.args[column], target, False, types[column] if types else ANY)

    def each_uncertain(self, atom: Atom, matches: str, *, filtered: bool) -> None:
        """Loop over pairs of a row and its verdict. If `filtered`, they already fit what is known."""
        predicate = self.catalogue[atom.name]
        targets, verdict = [self.code.name("v") for _ in atom.args], self.code.name("d")
        self.loop(f"{tuple_of(targets)}, {verdict}", matches)
        self.conjoin(verdict)
        known = bound_columns(atom, self.bound) if filtered else frozenset()
        listable, unsure = self.catalogue.is_listable(atom.name), self.maybe_unknown
        for column, (arg, target) in enumerate(zip(atom.args, targets, strict=True)):
            maybe_unknown = column in predicate.open_columns or not listable
            if column not in known or (isinstance(arg, Variable) and arg.name in unsure):
                self.match(arg, target, maybe_unknown)
        if atom.handle:
            rows = self.code.rows(atom.name)
            self.match(Variable(atom.handle), self.keep(f"{rows}[{tuple_of(targets)}]"), False)

    # Tests

    def test(self, condition: Condition) -> None:
        code = self.verdict_of(condition)
        if self.may_be_unknown(condition) or (self.behind_unknown and can_fail(self.catalogue, condition, self.bound)):
            self.hold(self.attempt(code, endless=self.feeds_recursion(condition)))
        else:
            self.require(code)

    def hold(self, verdict: str) -> None:
        self.require(f"{verdict} is not False")
        self.conjoin(verdict)

    def search(self, condition: And | Or, unsure: bool) -> str:
        if isinstance(condition, Or):
            return self._exists([conjuncts(part) for part in condition.parts], written=True)
        match condition.parts:
            case (Atom() as atom, Compare() as compare) if not unsure and (test := beyond_extreme(self, atom, compare)):
                return test
        return any_tallied(self, condition) or self._exists([condition.parts])

    # Helper functions, for what cannot be one expression or one chain of loops

    def new_function(self, *parameters: str) -> Emitter:
        function = Emitter(self.code, *parameters)
        function.rule, function.span = self.rule, self.span
        return function

    def helper(self, *nodes: Node, remembered: bool = False) -> tuple[Emitter, str]:
        """A new function that is given what the nodes use, and the code that calls it.

        One that is `remembered` runs once for the same arguments, however often the loops around it come to it.
        """
        used = sorted(variables(*nodes) & self.bound)
        parameters = [self.code.name("v") for _ in used]
        helper = self.new_function(*parameters)
        for name, parameter in zip(used, parameters, strict=True):
            helper.bind(name, parameter, maybe_unknown=name in self.maybe_unknown, known_type=self.types.get(name))
        given = [self.locals[name] for name in used]
        if not remembered or not self.loops or self.as_written or not self.maybe_unknown.isdisjoint(used):
            return helper, f"{helper.function}({', '.join(given)})"
        results = self.code.name("t")
        self.lines.insert(1, (f"  {results} = {{}}", None))
        return helper, f"once({results}, {helper.function}, {tuple_of(given)})"

    def _exists(self, alternatives: Sequence[Sequence[Condition]], *, written: bool = False) -> str:
        conditions = [part for parts in alternatives for part in parts]
        helper, call = self.helper(*conditions, remembered=not variables(*conditions) & self.bound)
        helper.return_verdict([(helper.branch(), parts) for parts in alternatives], written=written)
        return call

    def return_verdict(
        self,
        alternatives: Iterable[tuple[Emitter, Sequence[Condition]]],
        *,
        written: bool,
        on_match: Callable[[Emitter, int], None] | None = None,
    ) -> None:
        """End the function with whether any of the alternatives has a match. `on_match` is given which one has.

        A proof wins over an error in another rule or another match, so that the order of rules and facts decides
        nothing. Only in a `written` `or` does the order count: there a side guards those after it.
        """
        ways = error = None
        for place, (branch, conditions) in enumerate(alternatives):
            branch.ways = ways if written else None
            if ways is None and branch.may_be_unknown(*conditions):
                ways = self.code.name("t")
                self.lines.insert(1, (f"  {ways} = []", None))
            if not written and any(can_fail(self.catalogue, part, branch.bound) for part in conditions):
                branch.open_tries = []
                branch.open_try()
            branch.solve(conditions)
            if on_match:
                on_match(branch, place)
            if branch.verdict == "True":
                branch.write("return True")
            else:
                branch.write(f"if {branch.verdict} is True: return True")
                branch.write(f"{ways}.append({branch.verdict})")
            if branch.open_tries is not None:
                if error is None:
                    error = self.code.name("t")
                    self.lines.insert(1, (f"  {error} = None", None))
                branch.close_tries(error)
        if error:
            self.lines.append((f"{' ' * self.indent}if {error}: raise {error}", None))
        self.write(f"return either({ways}, {written})" if ways else "return False")

    def _alternatives(
        self, alternatives: Sequence[Sequence[Condition]], shared: Names, only_narrows: bool = False
    ) -> None:
        """Loop over the matches of each alternative in turn, through a generator.

        An `or` that `only_narrows` what may be unknown is still a test, in which a side guards those after it.
        """
        conditions = [part for parts in alternatives for part in parts]
        unsure = self.may_be_unknown(*conditions)
        outputs = sorted((shared - self.bound) | (shared & self.maybe_unknown & variables(*conditions)))
        helper, call = self.helper(*conditions)
        helper.counting = self.counting
        maybe_unknown, ways = NO_NAMES, None
        for parts in alternatives:
            branch = helper.branch()
            branch.ways = ways
            if only_narrows and ways is None:
                ways = self.code.name("t")
                helper.write(f"{ways} = []")
            branch.solve(parts, frozenset(outputs))
            branch.write(f"yield {tuple_of([*(branch.locals[name] for name in outputs), branch.verdict])}")
            if only_narrows:
                pairs = [(helper.locals[name], branch.locals[name]) for name in outputs]
                kept = " and ".join(f"(type({old}) is not Unknown or type({new}) is Unknown)" for old, new in pairs)
                branch.write(f"if type({branch.verdict}) is Unknown: {ways}.append({branch.verdict})")
                branch.write(f"elif {kept}: return")
            maybe_unknown |= branch.maybe_unknown
        if self.behind_unknown and any(can_fail(self.catalogue, part, self.bound) for part in conditions):
            call = self.attempt(f"list({call})", f"[({{}},) * {len(outputs) + 1}]")
            unsure, maybe_unknown = True, frozenset(outputs)
        if unsure and not self.counting:
            call = f"once_each({call})"
        targets, verdict = [self.code.name("v") for _ in outputs], self.code.name("d")
        self.loop(tuple_of([*targets, verdict]), call)
        for name, target in zip(outputs, targets, strict=True):
            self.bind(name, target, maybe_unknown=name in maybe_unknown)
        if unsure:
            self.conjoin(verdict)

    def aggregate(self, aggregate: Aggregate) -> str:
        return aggregate_code(self, aggregate)
