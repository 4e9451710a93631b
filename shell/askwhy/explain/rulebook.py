"""The rules as written, arranged for probing. Probes are compiled for each piece of syntax, so the pieces are kept."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from askwhy.explain.marking import current_mark
from askwhy.language.amounts import with_wildcards_named
from askwhy.language.analysis import Analysis
from askwhy.language.dependencies import reads_in
from askwhy.language.scopes import (
    ENCLOSING,
    NO_NAMES,
    Names,
    level_nodes,
    level_variables,
    scope_of,
    variables,
)
from askwhy.model.program import Conclusion, Program, Reaction, Rule
from askwhy.model.syntax import (
    Add,
    Aggregate,
    And,
    Atom,
    Call,
    Compare,
    Condition,
    Conditional,
    Constant,
    Expression,
    HostCall,
    ListOf,
    Lookup,
    ModuleCall,
    Negative,
    Node,
    Not,
    Operation,
    Or,
    Quantified,
    Quoted,
    Truth,
    Variable,
    Wildcard,
    children,
    conjuncts,
    walk,
)
from askwhy.model.translation import N_, reader_language
from askwhy.values import PLACEHOLDER, Row, Value

Bindings = dict[str, Any]

HIDDEN = "$"
"""Starts the name of a variable that the author did not write."""
RESULT = f"{HIDDEN}value"
PLAIN = (Variable, Constant, Wildcard)
CALCULATIONS = (Operation, Negative, Call)

_DOES_NOT_APPLY = N_("{rule} does not apply")
_MOST_KEPT = 50_000
_MOST_LANGUAGES = 8
_WORTH_AN_INDEX = 8
_MANY_PIECES = 3


class Part:
    """One condition of a conjunction."""

    def __init__(self, condition: Condition, scope: Names) -> None:
        self.condition = condition
        self.shared = variables(condition) & scope
        self.needs = self.shared - level_variables(condition)
        self.is_plain = type(condition) is Atom and all(type(arg) in PLAIN for arg in condition.args)

    @cached_property
    def probe(self) -> tuple[Condition, ...]:
        return (self.condition, *_wanting([self.condition], self.shared))

    @cached_property
    def named(self) -> tuple[Condition]:
        """With a variable for each `_`, so that a match says which facts it used."""
        return (with_wildcards_named(self.condition),)

    @cached_property
    def has_blanks(self) -> bool:
        return self.named[0] is not self.condition

    @cached_property
    def reads(self) -> Names:
        return frozenset(read.name for read, _ in reads_in(self.condition))


class Conjunction:
    """Conditions that must all hold. `given` are the variables bound beforehand, `outer` those wanted afterwards."""

    def __init__(self, conditions: Sequence[Condition], given: Names, outer: Names = NO_NAMES) -> None:
        self.conditions = tuple(conditions)
        self.scope = scope_of(conditions, given | outer)
        self.parts = [Part(condition, self.scope) for condition in conditions]
        self.probe = (*conditions, *_wanting(conditions, self.scope - given))
        self.given = given
        self.next_parts: dict[tuple[tuple[int, ...], Names], int | None] = {}

    @cached_property
    def pieces(self) -> list[Conjunction]:
        """Its groups of conditions that share no free variable, if there are enough for their matches to multiply."""
        if len(self.parts) < _MANY_PIECES:
            return []
        groups: list[tuple[Names, list[int]]] = []
        for index, part in enumerate(self.parts):
            names, members = level_variables(part.condition) | part.shared, [index]
            if names := names - self.given:
                joined = [group for group in groups if group[0] & names]
                groups = [group for group in groups if not group[0] & names]
                for other_names, others in joined:
                    names, members = names | other_names, others + members
                groups.append((names, sorted(members)))
        if len(groups) < _MANY_PIECES:
            return []
        return [
            Conjunction([self.conditions[index] for index in members], self.given, self.scope & names)
            for names, members in groups
        ]

    @cached_property
    def existence(self) -> tuple[Condition]:
        """Has one match, with the conjunction's verdict, if that is not false."""
        return (Not(Not(And(self.probe))),)


class Candidate:
    """A rule, as a way to one of its conclusions."""

    is_sample = False
    """Whether it is one of a few rows that were picked from a large table."""

    def __init__(self, rule: Rule, conclusion: Conclusion, fails: str = _DOES_NOT_APPLY) -> None:
        self.fails = fails
        self.rule = rule
        self.conclusion = conclusion
        self.rows: dict[Row, Candidate] = {}
        """Of a template: the rows that have been shown."""
        self._conjunctions: dict[Names, Conjunction] = {}

    def bindings_for(self, pattern: Row) -> Bindings | None:
        """What a goal tells the rule, or None if the conclusion cannot be that goal."""
        bindings: Bindings = {}
        for column, (arg, value) in enumerate(zip(self.conclusion.args, pattern, strict=False)):
            if value is None or type(arg) is Wildcard:
                continue
            if type(arg) is Constant:
                if arg.value != value:
                    return None
            elif bindings.setdefault(arg.name if type(arg) is Variable else f"{HIDDEN}{column}", value) != value:
                return None
        return bindings

    def conjunction(self, bindings: Bindings) -> Conjunction:
        """The body; then an equation for each argument that is computed or matched, and one for a computed value."""
        given = frozenset(bindings)
        if given not in self._conjunctions:
            conclusion = self.conclusion
            equations = [
                Compare("=", Variable(f"{HIDDEN}{column}"), arg, arg.span)
                for column, arg in enumerate(conclusion.args)
                if type(arg) not in PLAIN
            ]
            if conclusion.value is not None and type(conclusion.value) not in PLAIN:
                equations.append(Compare("=", Variable(RESULT), conclusion.value, conclusion.value.span))
            conditions = (*self.rule.body, *equations)
            outer = level_variables(*self.rule.conclusions) & variables(*conditions)
            self._conjunctions[given] = Conjunction(conditions, given, outer)
        return self._conjunctions[given]

    def value_in(self, bindings: Bindings) -> Value | None:
        value = self.conclusion.value
        if type(value) is Constant:
            return value.value
        return bindings.get(value.name if type(value) is Variable else RESULT)


class Survey(NamedTuple):
    """What it takes to evaluate an expression or a condition."""

    names: Names
    needs: Names | None
    """The variables that must be bound; None if it has a blank."""
    reads: Names
    calls_out: bool
    operands: tuple[Expression, ...]
    """The parts of it that have an explanation of their own, as written."""
    worded_from: tuple[str, ...] | None
    """The variables whose values are all that its words depend on; None if it takes more to word it."""


class KeptWords(NamedTuple):
    """Wording that is the same for every case, in one language."""

    citations: dict[Rule | Reaction, dict[str, Any]]
    formulas: dict[tuple[object, ...], tuple[str, int]]


class Terms(NamedTuple):
    """An aggregate taken apart. `listing` lists the values of `names`, once for each term that the engine counts."""

    over: Conjunction
    names: tuple[str, ...]
    listing: Aggregate


class Rulebook:
    """It holds no reference to its program, so that the two are freed together."""

    def __init__(self, analysis: Analysis) -> None:
        dependencies = analysis.dependencies
        self.declarations = analysis.program.declarations
        self.concluding = analysis.program.concluding
        cycles = [frozenset(component) for component in dependencies.components if dependencies.is_cyclic(component)]
        self.tabled = {name for name, rules in self.concluding.items() if any(rule.rows for rule, _ in rules)}
        """The names that a table held as data concludes."""
        self._making: dict[Names, bool] = {}
        self.cycles = {name: cycle for cycle in cycles for name in cycle}
        relations = {name for name, declared in self.declarations.items() if declared.kind == "relation"}
        self.recursive = {name for cycle in cycles if cycle <= relations for name in cycle}
        self.inner = lru_cache(_MOST_KEPT)(_inner)
        self.counter = lru_cache(_MOST_KEPT)(_counter)
        self.terms = lru_cache(_MOST_KEPT)(_terms)
        self.survey = lru_cache(_MOST_KEPT)(_survey)
        self._words = lru_cache(_MOST_LANGUAGES)(lambda _language: KeptWords({}, {}))
        self._reactions = analysis.program.reactions
        self._costly: set[str] | None = None
        self._candidates: dict[str, list[Candidate]] = {}
        self._indexes: dict[tuple[str, int], dict[Value, list[int]]] = {}
        self._lookups: dict[str, tuple[Lookup, list[str]]] = {}

    def kept_words(self) -> KeptWords:
        """For the reader's language. Words that are being marked for a template are not shared."""
        words = KeptWords({}, {}) if current_mark() else self._words(reader_language())
        if len(words.citations) + len(words.formulas) > _MOST_KEPT:
            self._words.cache_clear()
        return words

    def candidates(self, name: str, pattern: Row) -> Iterator[tuple[Candidate, Bindings]]:
        """The rules that could conclude a goal: as written, and for a value the highest priority first."""
        if name not in self._candidates:
            listed = [Candidate(rule, conclusion) for rule, conclusion in self.concluding.get(name, ())]
            if self.declarations[name].kind == "value":
                listed.sort(key=lambda candidate: -candidate.rule.priority)
            self._candidates[name] = listed
        every = self._candidates[name]
        if len(every) > _WORTH_AN_INDEX:
            buckets = [self._fitting(name, column, value) for column, value in enumerate(pattern) if value is not None]
            if buckets:
                same, general = min(buckets, key=lambda bucket: len(bucket[0]) + len(bucket[1]))
                every = [every[position] for position in sorted(same + general)]
        for candidate in every:
            if (bindings := candidate.bindings_for(pattern) if pattern else {}) is not None:
                yield candidate, bindings

    def _fitting(self, name: str, column: int, value: Value) -> tuple[list[int], list[int]]:
        """The places of the rules that conclude this constant in a column, and of those with no constant there."""
        if (name, column) not in self._indexes:
            index: dict[Value, list[int]] = {}
            for position, candidate in enumerate(self._candidates[name]):
                arg = candidate.conclusion.args[column]
                index.setdefault(arg.value if type(arg) is Constant else None, []).append(position)
            self._indexes[name, column] = index
        index = self._indexes[name, column]
        return index.get(value, []), index.get(None, [])

    def lookup(self, name: str, args: Row) -> tuple[Lookup, Bindings]:
        """One expression for all the argument lists of a value."""
        if name not in self._lookups:
            names = [f"{HIDDEN}{column}" for column in range(len(args))]
            self._lookups[name] = Lookup(name, tuple(map(Variable, names))), names
        lookup, names = self._lookups[name]
        return lookup, dict(zip(names, args, strict=True))

    def makes_arguments(self, cycle: Names) -> bool:
        """Whether a recursion calls itself with data that it works out, so that its goals need never repeat."""
        if cycle not in self._making:
            rules = [(*rule.body, head) for name in cycle for rule, head in self.concluding.get(name, ())]
            defaults = [(default,) for name in cycle if (default := self.declarations[name].default)]
            self._making[cycle] = any(_makes_arguments(parts, cycle) for parts in (*rules, *defaults))
        return self._making[cycle]

    def is_costly(self, node: Node, analysis: Analysis) -> bool:
        """Whether it may recurse, or call a host or a module: then it is never tried behind a false guard."""
        if self._costly is None:
            calling = [
                name
                for name, declared in self.declarations.items()
                if (declared.default and _calls_out(declared.default))
                or any(_calls_out(*rule.body, conclusion) for rule, conclusion in self.concluding.get(name, ()))
            ]
            self._costly = analysis.dependencies.resting_on([*self.cycles, *calling])
        survey = self.survey(node)
        return survey.calls_out or not self._costly.isdisjoint(survey.reads)

    def without_context(self, name: str, row: Row) -> Row:
        """A true row, with None for each field that its sentence leaves out and that no rule filters on."""
        declared = self.declarations[name]
        if declared.undated:
            return (*self.without_context(declared.undated.name, row[:-1]), row[-1])
        if not declared.wording or not (named := PLACEHOLDER.findall(declared.wording)):
            return row
        return tuple(
            value if field in named or (name, field) in self._filtered_fields else None
            for field, value in zip(declared.field_names, row, strict=True)
        )

    @cached_property
    def _filtered_fields(self) -> set[tuple[str, str]]:
        """Each relation and field that a rule tests, rather than only passing it on to fields of the same name."""
        rules = {rule for concluding in self.concluding.values() for rule, _ in concluding}
        bodies: list[tuple[Node, ...]] = [(*rule.body, *rule.conclusions) for rule in rules]
        bodies += [(reaction.condition,) for reaction in self._reactions]
        bodies += [(declared.default,) for declared in self.declarations.values() if declared.default]
        filtered = set()
        for nodes in (walk(*body) for body in bodies):
            places = [
                (node, field, arg)
                for node in nodes
                if isinstance(node, Atom | Conclusion) and self.declarations[node.name].kind == "relation"
                for field, arg in zip(self.declarations[node.name].field_names, node.args, strict=True)
            ]
            uses = Counter(node.name for node in nodes if type(node) is Variable)
            passed = Counter((field, arg.name) for _, field, arg in places if type(arg) is Variable)
            for node, field, arg in places:
                is_passed = type(arg) is Variable and passed[field, arg.name] == uses[arg.name]
                if type(node) is Atom and type(arg) is not Wildcard and not is_passed:
                    filtered.add((node.name, field))
        return filtered

    @cached_property
    def adding(self) -> dict[str, list[Candidate]]:
        """For each relation, the reactions that add to it, as if they were deductions."""
        found: dict[str, list[Candidate]] = {}
        for reaction in self._reactions:
            bound = level_variables(reaction.condition)
            for action in reaction.actions:
                if type(action) is Add:
                    args = tuple(arg if level_variables(arg) <= bound else Wildcard() for arg in action.args)
                    added = Conclusion(action.name, args)
                    candidate = as_candidate(reaction, added, N_("{rule} would add it, but does not match"))
                    found.setdefault(action.name, []).append(candidate)
        return found


_rulebooks: WeakKeyDictionary[Program, Rulebook] = WeakKeyDictionary()


def rulebook_of(analysis: Analysis) -> Rulebook:
    if analysis.program not in _rulebooks:
        _rulebooks[analysis.program] = Rulebook(analysis)
    return _rulebooks[analysis.program]


def as_candidate(reaction: Reaction, conclusion: Conclusion, fails: str) -> Candidate:
    rule = Rule(reaction.name, reaction.condition, (conclusion,), source=reaction.source, span=reaction.span)
    return Candidate(rule, conclusion, fails)


def _inner(conditions: tuple[Condition, ...], given: Names, outer: Names = NO_NAMES) -> Conjunction:
    return Conjunction([part for condition in conditions for part in conjuncts(condition)], given, outer)


def _counter(quantified: Quantified, given: Names) -> Conjunction:
    """Matches the cases that make an `all` fail."""
    return Conjunction([*conjuncts(quantified.over), Not(quantified.test, quantified.test.span)], given)


def _survey(node: Node) -> Survey:
    has_blank = any(type(inner) is Wildcard for inner in level_nodes(node))
    needs = None if has_blank else level_variables(node)
    reads = frozenset(read.name for read, _ in reads_in(node))
    worded_from = None if any(map(_is_worded_by_case, walk(node))) else tuple(variables(node))
    return Survey(variables(node), needs, reads, _calls_out(node), tuple(_operands(node)), worded_from)


def _is_worded_by_case(node: Node) -> bool:
    """The words for an `if` name the branch that is taken, and those for an argument give its value."""
    if isinstance(node, Lookup | Atom):
        return not all(type(arg) in PLAIN for arg in node.args)
    return isinstance(node, Conditional | Quoted)


def applies_scale(call: Call) -> bool:
    return call.name == "marginal"


def _operands(node: Node, in_argument: bool = False) -> Iterator[Expression]:
    if (in_argument and isinstance(node, CALCULATIONS)) or (isinstance(node, Call) and applies_scale(node)):
        # A sentence shows only the result of an argument or a scale, so the calculation needs a step of its own.
        yield node
        return
    if isinstance(node, Lookup | Aggregate | HostCall | ModuleCall | Truth | Conditional):
        yield node
    if not isinstance(node, (*ENCLOSING, Conditional)):
        for child in children(node):
            yield from _operands(child, in_argument or isinstance(node, Lookup | Atom))


def _terms(aggregate: Aggregate, given: Names) -> Terms:
    conditions = [with_wildcards_named(part) if type(part) is Atom else part for part in conjuncts(aggregate.over)]
    over = Conjunction(conditions, given, level_variables(aggregate.term))
    names = tuple(dict.fromkeys(node.name for node in walk(*conditions) if type(node) is Variable))
    names = tuple(name for name in (*names, *sorted(over.scope.difference(names))) if name in over.scope - given)
    listed = ListOf(tuple(map(Variable, names)))
    return Terms(over, names, Aggregate("list", listed, And(over.conditions), False, aggregate.span))


def _wanting(conditions: Sequence[Condition], names: Names) -> list[Condition]:
    """Uses of the variables that only an `or` binds, which it would otherwise keep to itself."""
    alternatives = [condition for condition in conditions if type(condition) is Or]
    if not alternatives:
        return []
    others = level_variables(*(condition for condition in conditions if type(condition) is not Or))
    return [
        Compare("=", Wildcard(), Variable(name)) for name in sorted(names & level_variables(*alternatives) - others)
    ]


def _makes_arguments(parts: tuple[Node, ...], cycle: Names) -> bool:
    nodes = list(walk(*parts))
    args = [arg for node in nodes if isinstance(node, Atom | Lookup) and node.name in cycle for arg in node.args]
    passed = {arg.name for arg in args if type(arg) is Variable}
    return any(not isinstance(arg, PLAIN) for arg in args) or any(
        type(named) is Variable and named.name in passed and not isinstance(source, PLAIN)
        for node in nodes
        if type(node) is Compare and node.operator == "="
        for named, source in ((node.left, node.right), (node.right, node.left))
    )


def _calls_out(*roots: Node) -> bool:
    return any(isinstance(node, HostCall | ModuleCall) for node in walk(*roots))
