"""A reaction's conditions, sorted into the facts that it matches, the facts that block it, and the rest."""

from __future__ import annotations

from functools import cached_property
from itertools import accumulate
from typing import Any, TypeAlias

from askwhy.compiler.catalogue import START, Catalogue
from askwhy.compiler.emitter import DEEPEST_LOOP
from askwhy.language.clauses import STRICT, Clause, is_written
from askwhy.language.dependencies import reads_in
from askwhy.language.scopes import NO_NAMES, level_nodes, level_variables, variables
from askwhy.model.program import Reaction
from askwhy.model.syntax import (
    Action,
    Aggregate,
    And,
    Atom,
    Compare,
    Condition,
    Constant,
    Construct,
    FieldOf,
    Lookup,
    Member,
    ModuleCall,
    Node,
    Not,
    Or,
    Task,
    Variable,
    Wildcard,
    conjuncts,
    rebuilt,
    walk,
)
from askwhy.values import Row, Value

Match: TypeAlias = tuple[int, tuple[int, ...], tuple[Row, ...], Row]
"""A reaction's number, its facts' stamps, their rows, and the values of its pattern's `carried`."""


class Pattern:
    """
    `facts` are the atoms that order its matches, each with a handle for its stamp; `handles` finds one by its name
    after `as`. A match carries the values of `carried`.

    If every other condition is a pure test, one of `blockers` or one of `witnesses`, it is matched lazily. Otherwise
    `listing` names a relation of all its matches, which truth maintenance keeps: the facts' rows, their stamps, then
    `carried`.

    If the conditions rest on a question, `undecided` names a relation over `variables` whose unknown rows are the
    matches that an answer could still make true.
    """

    def __init__(self, catalogue: Catalogue, reaction: Reaction, number: int) -> None:
        self.catalogue = catalogue
        self.reaction = reaction
        self.number = number
        self.facts: list[Atom] = []
        self.handles: dict[str, int] = {}
        self.relations: list[str] = []
        """The relation of each of `facts`, under its name in the base."""
        written = [self._named(part) for part in conjuncts(reaction.condition)]
        self.actions: list[Action] = [self._by_field(action) for action in reaction.actions]
        written = [self._by_field(part) for part in written]
        used = {node.name for node in walk(*written, *self.actions) if isinstance(node, Variable)}
        for handle, place in self.handles.items():
            if handle in used:
                fact = next(part for part in written if getattr(part, "handle", None) == self.facts[place].handle)
                assert isinstance(fact, Atom)
                written.insert(written.index(fact) + 1, Compare("=", Variable(handle), Construct(fact.name, fact.args)))
        analysis = catalogue.analysis
        self.wanted = variables(*self.actions) & level_variables(*written)
        self.conditions = analysis.normaliser.conditions(written, NO_NAMES, self.wanted)
        body = [self._seen(part) for part in self.conditions]
        if not self.facts:
            body.insert(0, Atom(START, (), f"{STRICT}start"))
        self.body = tuple(body)
        self.facts = [part for part in body if isinstance(part, Atom) and part.handle]
        bound = analysis.binder.closure(body, NO_NAMES, self.wanted)[0]
        self.carried = sorted(name for name in bound if name in self.wanted or is_written(name))
        self.variables = sorted({*self.carried, *variables(*(arg for fact in self.facts for arg in fact.args))})
        self.binds_beyond_facts = not variables(*self.facts).issuperset(self.carried)
        ends = list(accumulate(len(fact.args) for fact in self.facts))
        self._fact_columns = list(map(slice, [0, *ends], ends))
        self.blockers = [blocker for part in body if (blocker := _blocker(catalogue, part))]
        self.witnesses = [witness for part in body if (witness := _witness(catalogue, part))]
        self.is_observed = any(isinstance(node, Lookup | Aggregate) for node in level_nodes(reaction.condition)) or any(
            isinstance(node, ModuleCall | Task) for node in walk(reaction.condition, *reaction.actions)
        )
        self.reads_answers = reaction in analysis.late_reactions
        joins = min(sum(bool(variables(*fact.args)) for fact in self.facts), len(self.variables))
        is_lazy = all(map(self._is_lazy, body)) and not self.reads_answers and joins < DEEPEST_LOOP
        self.listing = None if is_lazy else self._add_listing()
        self.undecided = self._add_undecided() if catalogue.is_uncertain(*self.conditions) else None

    def match_in(self, row: Row) -> Match:
        """The match that a row of `listing` stands for."""
        start = self._fact_columns[-1].stop
        end = start + len(self.facts)
        return self.number, row[start:end], tuple(map(row.__getitem__, self._fact_columns)), row[end:]

    @cached_property
    def unstamped(self) -> tuple[Condition, ...]:
        """The conditions as a deduction would have them, without handles."""
        parts = self.conditions
        return tuple(Atom(part.name, part.args, None, part.span) if type(part) is Atom else part for part in parts)

    @cached_property
    def listed_columns(self) -> dict[str, int]:
        """The column of `listing` that has each variable."""
        head = self.catalogue[str(self.listing)].clauses[0].head
        return {arg.name: column for column, arg in enumerate(head) if isinstance(arg, Variable)}

    def bindings(self, match: Match) -> dict[str, Value]:
        """The value of each of `variables` in a match."""
        found = dict(zip(self.carried, match[3], strict=True))
        for fact, row in zip(self.facts, match[2], strict=True):
            found.update((arg.name, value) for arg, value in zip(fact.args, row, strict=True) if type(arg) is Variable)
        return found

    def _named(self, part: Condition) -> Condition:
        """Give a fact's atom a handle for its stamp, and a variable for every field."""
        catalogue = self.catalogue
        if not isinstance(part, Atom) or catalogue.declarations[part.name].kind != "relation":
            return part
        if not catalogue.is_listable(part.name):
            return part
        fresh = catalogue.analysis.normaliser.fresh
        if part.handle:
            self.handles[part.handle] = len(self.facts)
        args = tuple(fresh() if isinstance(arg, Wildcard) else arg for arg in part.args)
        self.facts.append(Atom(part.name, args, fresh().name, part.span))
        self.relations.append(part.name)
        return self.facts[-1]

    def _by_field(self, node: Any) -> Any:
        """Replace `?handle.field` by what the atom has in that field."""
        if isinstance(node, FieldOf) and isinstance(node.term, Variable) and node.term.name in self.handles:
            fact = self.facts[self.handles[node.term.name]]
            fields = self.catalogue.declarations[fact.name].field_names
            if node.name in fields and isinstance(arg := fact.args[fields.index(node.name)], Variable | Constant):
                return arg
        return rebuilt(node, self._by_field) if self.handles and _mentions_field(node) else node

    def _seen(self, part: Condition) -> Condition:
        """Redirect an atom on a deduced relation to a time-stamped copy, which gets only the net changes."""
        if isinstance(part, Atom) and part.handle:
            return self._copy(part)
        if blocker := _blocker(self.catalogue, part):
            assert isinstance(part, Not)
            inner = tuple(self._copy(each) if each is blocker[0] else each for each in conjuncts(part.condition))
            return Not(And(inner), part.span)
        return part

    def _copy(self, atom: Atom) -> Atom:
        predicate = self.catalogue[atom.name]
        if predicate.kind == "base":
            return atom
        table = atom.name if predicate.kept else self.catalogue.auxiliary(atom.name, "listing")
        return Atom(self.catalogue.auxiliary(table, "seen"), atom.args, atom.handle, atom.span)

    def _is_lazy(self, part: Condition) -> bool:
        if part in self.facts or _blocker(self.catalogue, part) or _witness(self.catalogue, part):
            return True
        if isinstance(part, Member | Or) and not level_variables(part) <= variables(*self.facts):
            return False
        return not any(reads_in(part))

    def _add_listing(self) -> str:
        name = f"{self.reaction.name} {self.number} matches"
        columns = [arg for fact in self.facts for arg in fact.args if isinstance(arg, Variable | Constant)]
        rest = [*(str(fact.handle) for fact in self.facts), *self.carried]
        clause = Clause(name, (*columns, *map(Variable, rest)), self.body, None, self.reaction)
        self.catalogue.add_relation(name, [clause], "matches", "", self.catalogue.top)
        return name

    def _add_undecided(self) -> str:
        name = f"{self.reaction.name} {self.number} undecided"
        clause = Clause(name, tuple(map(Variable, self.variables)), self.unstamped, None, self.reaction)
        self.catalogue.add_relation(name, [clause], "matches", "", self.catalogue.top)
        return name


def _mentions_field(node: Node) -> bool:
    return any(isinstance(inner, FieldOf) for inner in walk(node))


def _witness(catalogue: Catalogue, part: Condition) -> Atom | None:
    """For `not (not atom)` on a stated relation, where any row with the right key will do: that atom."""
    match part:
        case Not(And((Not(And((Atom(name, args) as atom,))),))) if catalogue[name].kind == "base":
            names = [arg.name for arg in args if isinstance(arg, Variable)]
            if catalogue.declarations[name].kind == "relation" and len(set(names)) == len(names):
                return atom
    return None


def _blocker(catalogue: Catalogue, part: Condition) -> tuple[Atom, list[Condition]] | None:
    """For `not (atom and pure tests)` on a relation that is never unknown: that atom and those tests."""
    if not isinstance(part, Not):
        return None
    inner = conjuncts(part.condition)
    reads = [read for read, _ in reads_in(*inner)]
    if len(reads) != 1 or not isinstance(atom := reads[0], Atom) or atom not in inner:
        return None
    predicate = catalogue[atom.name]
    if predicate.kind != "base" and not (predicate.kind == "relation" and predicate.kept and not predicate.uncertain):
        return None
    return atom, [each for each in inner if each is not atom]
