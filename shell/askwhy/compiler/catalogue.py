"""The predicates of a program: the declared ones, sorted into strata, and the auxiliary ones that the compiler adds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from askwhy.compiler.inversion import inversions
from askwhy.language.analysis import Analysis
from askwhy.language.clauses import LENIENT, Clause
from askwhy.language.dependencies import calls_out, read_names
from askwhy.language.modes import FREE, LISTED, Columns
from askwhy.language.provenance import STATED as STATED
from askwhy.language.scopes import NO_NAMES, Names, pattern_leaves, pattern_variables, variables
from askwhy.model.program import Declaration
from askwhy.model.syntax import (
    Atom,
    Compare,
    Condition,
    Constant,
    Lookup,
    Member,
    Node,
    Or,
    Variable,
    Wildcard,
    conjuncts,
    record,
)
from askwhy.values import Type

_DEEPEST_DIRECT = 3
_NO_COLUMNS: Columns = frozenset()

# No name in a base can end in one of these, or in `LISTED` or `STATED`.
SEEN = "^"
"""A deduced relation as reactions last saw it."""
START = "(start)"
"""One fact, older than all others, that enables the reactions which match no fact."""


Role = Literal["declared", "stated", "listing", "seen", "start", "working", "matches", "demand", "answers", "reached"]
"""Why a predicate exists. All but `declared` are the compiler's own:

- `stated`, `listing`, `seen` and `start` are described with their names above;
- `working` has a rule's conclusions together with the values that they were computed from;
- `matches` has all the matches of a reaction;
- `demand`, `answers` and `reached` come from the magic-set rewriting: the arguments that a recursive relation is called
  with, the rows that those calls need, and the calls that a tail recursion comes to.
"""

MAGIC_SET_ROLES: tuple[Role, ...] = ("demand", "answers", "reached")
_SUFFIXES: dict[Role, str] = {"stated": STATED, "listing": LISTED, "seen": SEEN}


@record
class Predicate:
    """A relation, a value or a question, as the compiler sees it. A `base` one has stated facts only.

    `arity` includes a value's result. An `uncertain` predicate depends on a question, so its rows may be unknown, and
    such a row may have no value in the `open_columns`.
    """

    name: str
    kind: Literal["base", "relation", "value", "question"]
    arity: int
    clauses: Sequence[Clause] = ()
    types: Sequence[Type] = ()
    uncertain: bool = False
    open_columns: Columns = frozenset()
    group: tuple[str, ...] = ()
    """The relations that are mutually recursive with it, itself included."""
    cycle: frozenset[str] = frozenset()
    """Like `group`, but values may be part of it."""
    kept: bool = False
    """Whether it is materialized: forward chaining keeps all its rows in a table."""
    level: int = 0
    """Its stratum, which is above that of all that it reads outside its own cycle."""
    direct: int = 0
    """For a value that is a pure function of its arguments, and so is not tabled, how deep its calls nest."""
    role: Role = "declared"
    serves: str = ""
    """The predicate that this one is derived from, if there is one."""

    @property
    def cyclic(self) -> bool:
        return bool(self.cycle)


def columns_of(arity: int) -> tuple[Variable, ...]:
    return tuple(Variable(f"{LENIENT}c{column}") for column in range(arity))


class Catalogue(dict[str, Predicate]):
    """`sizes` has the number of facts that the base itself gives for each name."""

    def __init__(self, analysis: Analysis, sizes: Mapping[str, int]) -> None:
        self.analysis = analysis
        self.declarations = analysis.program.declarations
        self.sizes = sizes
        self._forward: dict[str, Sequence[Clause]] = {}
        self.workings: list[str] = []
        """The relations that have the role `working`."""
        for level, component in enumerate(analysis.dependencies.components):
            self._enter(component, 3 * level + 1)
        self.top = 3 * len(analysis.dependencies.components)

    def _enter(self, component: Sequence[str], level: int) -> None:
        analysis = self.analysis
        cyclic = analysis.dependencies.is_cyclic(component)
        cycle = frozenset(component) if cyclic else NO_NAMES
        only_relations = all(self.declarations[name].kind == "relation" for name in component)
        group = tuple(component) if cyclic and only_relations else ()
        kept = only_relations and all(map(analysis.is_listable, component))
        for name in component:
            declaration = self.declarations[name]
            types = [field.type for field in declaration.fields]
            uncertain = name in analysis.uncertain
            if declaration.kind == "question":
                self[name] = Predicate(name, "question", len(types), (), types, True, level=level)
            elif declaration.kind in ("relation", "value"):
                kind: Literal["relation", "value"] = "value" if declaration.kind == "value" else "relation"
                types += [declaration.type or Type("any")] if kind == "value" else []
                if not analysis.clauses[name] and not declaration.default:
                    self[name] = Predicate(name, "base", len(types), (), types, *self._uncertainty(name), level=level)
                    continue
                clauses = [self._stated_clause(declaration, len(types)), *analysis.clauses[name]]
                direct = (
                    self._direct_depth(name, clauses) if kind == "value" and declaration.fields and not cyclic else 0
                )
                self[name] = Predicate(
                    name, kind, len(types), clauses, types, uncertain, _NO_COLUMNS, group, cycle, kept, level, direct
                )
        self.find_open_columns([name for name in component if name in self and self[name].kind == "relation"])

    def _uncertainty(self, name: str) -> tuple[bool, Columns]:
        """Whether a name's stated facts may be unknown, and which columns an unknown one may leave open."""
        is_unsettled = name in self.analysis.unsettled
        return is_unsettled, frozenset(range(len(self.declarations[name].fields) if is_unsettled else 0))

    def _direct_depth(self, name: str, clauses: Sequence[Clause]) -> int:
        depths = [self[read].direct for read in self.analysis.reads[name]]
        if not all(0 < depth < _DEEPEST_DIRECT for depth in depths):
            return 0
        return 0 if any(calls_out(*each.body, each.value) for each in clauses) else 1 + max(depths, default=0)

    def _stated_clause(self, declaration: Declaration, arity: int) -> Clause:
        name, columns, count = declaration.name, columns_of(arity), len(declaration.fields)
        stated = (*columns[: count - 1], *columns[count:]) if self._stated_for(name) else columns
        body = (Atom(self.auxiliary(name, "stated"), stated),)
        return Clause(name, columns[:count], body, columns[-1] if declaration.kind == "value" else None)

    def __missing__(self, name: str) -> Predicate:
        if name == START:
            return self.setdefault(name, Predicate(name, "base", 0, role="start"))
        role = next((role for role, suffix in _SUFFIXES.items() if name.endswith(suffix)), None)
        if role is None:
            raise KeyError(name)
        if role == "stated" and name[:-1] not in self and (declared := self.declarations.get(name[:-1])):
            types = [*(field.type for field in declared.fields), *filter(None, [declared.type])]
            return self.setdefault(name, Predicate(name, "base", len(types), (), types, role=role, serves=name[:-1]))
        of = self[name[:-1]]
        if role != "listing":
            types = list(self[self.origin(of.name)].types)
            uncertainty = self._uncertainty(of.name) if role == "stated" else (False, frozenset())
            copy = Predicate(name, "base", of.arity, (), types, *uncertainty, level=of.level, role=role, serves=of.name)
            return self.setdefault(name, copy)
        columns = columns_of(of.arity)
        if of.kind == "relation":
            return self.add_relation(
                name, [Clause(name, columns, (Atom(of.name, columns),))], role, of.name, of.level + 1
            )
        listings = [of.clauses[0], *self.analysis.listings[of.name]] if of.arity > 1 else [Clause(name, (), ())]
        value = Variable(f"{LENIENT}value")
        clauses = [
            Clause(name, (*head, value), (*body, Compare("=", value, Lookup(of.name, head))), None, rule)
            for _, head, body, _, rule in listings
        ]
        return self.add_relation(
            name, clauses, role, of.name, of.level + 1, kept=not of.cyclic and self.is_listable(name)
        )

    def auxiliary(self, name: str, role: Literal["stated", "listing", "seen"]) -> str:
        """The name of the predicate that has a role for this one."""
        return (self.stated_as(name) if role == "stated" else name) + _SUFFIXES[role]

    def stated_as(self, name: str) -> str:
        """The name under which this one's facts are stated."""
        return self._stated_for(name) or name

    def _stated_for(self, name: str) -> str | None:
        """A stated fact holds on every date, so a dated form reads the facts of the name that it belongs to."""
        undated = self.declarations[name].undated if name in self.declarations else None
        return undated.name if undated and undated.kind != "question" else None

    def origin(self, name: str) -> str:
        """The name in the base that a predicate is derived from, for messages and results."""
        while self[name].serves:
            name = self[name].serves
        return name

    def add_relation(
        self, name: str, clauses: Sequence[Clause], role: Role, serves: str, level: int, *, kept: bool = True
    ) -> Predicate:
        """An auxiliary relation that is not recursive."""
        uncertain = any(self.is_uncertain(*clause.body) for clause in clauses)
        arity = len(clauses[0].head)
        open_columns = self._open_columns(clauses) if uncertain else frozenset()
        added = Predicate(
            name,
            "relation",
            arity,
            clauses,
            (),
            uncertain,
            open_columns,
            kept=kept,
            level=level,
            role=role,
            serves=serves,
        )
        return self.setdefault(name, added)

    def forward_clauses(self, name: str) -> Sequence[Clause]:
        return self._forward.get(name) or self[name].clauses

    def keep_workings(self, name: str) -> None:
        """Give a relation `working` relations for its computed conclusions.

        Without one, checking that `label(concat("id", ?x))` still follows would mean trying every ?x.
        """
        predicate = self[name]
        if predicate.kind != "relation" or not predicate.kept or predicate.group or not predicate.arity:
            return
        clauses = []
        for clause in predicate.clauses:
            head = variables(*clause.head)
            joined = variables(*(part for part in clause.body if isinstance(part, Atom)))
            computing = [part for part in clause.body if isinstance(part, Compare) and variables(part) & head]
            inputs = variables(*computing) & joined
            if inputs and not head & joined and not any(inversions(computing, head)):
                columns = (*clause.head, *map(Variable, sorted(inputs)))
                working = f"{name} {len(self.workings)} working"
                widened = clause._replace(name=working, head=columns)
                self.add_relation(working, [widened], "working", name, predicate.level - 1)
                self.workings.append(working)
                clause = clause._replace(body=(Atom(working, columns),))
            clauses.append(clause)
        self._forward[name] = clauses

    def is_uncertain(self, *nodes: Node) -> bool:
        return bool(self.analysis.uncertain) and any(
            self[name].uncertain for node in nodes for name in read_names(node)
        )

    def is_listable(self, name: str) -> bool:
        return self.analysis.modes.get(name, FREE) == FREE

    def has_listing(self, name: str) -> bool:
        """Like `is_listable`, but also true of a dated value that can list itself for any one date."""
        return self.is_listable(name) or name in self.analysis.listings

    def listing_of(self, name: str) -> str:
        """The relation that has a name's rows."""
        return name + LISTED if self[name].kind == "value" else name

    def find_open_columns(self, relations: Iterable[str]) -> None:
        uncertain = [name for name in relations if self[name].uncertain and self[name].arity]
        growing = bool(uncertain)
        while growing:
            growing = False
            for name in uncertain:
                open_columns = self._open_columns(self[name].clauses)
                if open_columns != self[name].open_columns:
                    self[name] = Predicate(**{**vars(self[name]), "open_columns": open_columns})
                    growing = True

    def _open_columns(self, clauses: Sequence[Clause]) -> Columns:
        open_columns: set[int] = set()
        for clause in clauses:
            known = self._known_variables(clause.body, NO_NAMES)
            open_columns |= {
                column for column, arg in enumerate(clause.head) if type(arg) is Variable and arg.name not in known
            }
        return frozenset(open_columns)

    def _known_variables(self, body: Sequence[Condition], known: Names) -> Names:
        """The variables that have a known value in every match, even in an unknown one."""
        while (grown := known.union(*(self._made_known(part, known) for part in body))) != known:
            known = grown
        return known

    def _made_known(self, condition: Condition, known: Names) -> Names:
        match condition:
            case Atom(name, args, handle) if self.is_listable(name) and self[name].kind in ("base", "relation"):
                open_columns = self[name].open_columns
                named = pattern_variables(*(arg for column, arg in enumerate(args) if column not in open_columns))
                return named | {handle} if handle else named
            case Compare("=", left, right) if _is_plain(left) and _is_plain(right):
                sides = [(left, right), (right, left)]
                sources = [
                    side
                    for side, source in sides
                    if type(source) in (Variable, Constant) and variables(source) <= known
                ]
                return pattern_variables(*sources)
            case Member(item, Constant()) if _is_plain(item):
                return pattern_variables(item)
            case Or(parts):
                return frozenset.intersection(*(self._known_variables(conjuncts(part), known) for part in parts))
        return NO_NAMES


def _is_plain(pattern: Node) -> bool:
    return all(isinstance(leaf, Variable | Constant | Wildcard) for leaf in pattern_leaves(pattern))  # type: ignore[arg-type]
