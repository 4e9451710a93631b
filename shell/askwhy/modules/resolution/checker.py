"""Checks a proof from its premises to its last line. It shares no code with the prover or the clause-form converter.

It never unifies or searches. An inference names the instances that it uses: the checker denies the conclusion, and
must reach a contradiction from those instances by unit propagation and congruence.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from askwhy.errors import Error
from askwhy.model.formulas import (
    Apply,
    Connective,
    Const,
    Equal,
    Formula,
    LogicTerm,
    Negation,
    Predicate,
    Quantifier,
    Var,
    everything_in,
    parts_of,
)
from askwhy.modules.algorithms.clause_form import Choice, Definition
from askwhy.modules.resolution.proof import ANSWER, Case, Premise, Proof, Step

if TYPE_CHECKING:
    from askwhy.modules.algorithms.clause_form import Clause, Literal, Scope


def check_proof(proof: Proof, premises: Container[Premise], is_distinct: Callable[[Const], bool]) -> None:
    """Raise the error `bad-proof` unless the premises lead to the last step, which may have nothing but answers."""
    _require(bool(proof.steps), "it has no steps")
    _require(all(each in premises for each in proof.premises), "it uses a premise that was not given")
    origins = _Origins(proof)
    done: set[Step] = set()
    for number, step in enumerate(proof.steps, 1):
        earlier = all(use.of in done for use in step.uses if isinstance(use.of, Step))
        _require(earlier and _follows(step, origins, is_distinct), f"step {number}, by {step.rule}, does not follow")
        done.add(step)
    ending = _whole(proof.steps[-1])
    _require(
        all(sign and isinstance(atom, Predicate) and atom.name == ANSWER for sign, atom in ending), "it stops short"
    )


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise Error(
            "bad-proof", f"the proof does not pass the checker: {otherwise}", None, "This is a fault in askwhy."
        )


def _whole(step: Step) -> Clause:
    return (*step.literals, *[(not sign, atom) for sign, atom in step.supposed])


def _put(item: Any, terms: Mapping[str, LogicTerm]) -> Any:
    if type(item) is Var:
        return terms.get(item.name, item)
    if type(item) is Equal:
        return Equal(_put(item.left, terms), _put(item.right, terms))
    if type(item) is Const or not item.args or not terms:
        return item
    return type(item)(item.name, tuple([_put(arg, terms) for arg in item.args]))


def _variables(items: Iterable[Formula | LogicTerm]) -> set[Var]:
    return {each for each in everything_in(*items) if type(each) is Var}


def _follows(step: Step, origins: _Origins, is_distinct: Callable[[Const], bool]) -> bool:
    whole = _whole(step)
    if isinstance(step.origin, Case):
        return {*step.origin.literals, (False, step.origin.atom)} <= set(whole)
    if step.origin is not None:
        return origins.give(step.origin, set(whole))
    if any(isinstance(use.of, Case) for use in step.uses):
        return _is_split(step)
    world = _World(is_distinct)
    denied = [[(not sign, world.number(atom, {}))] for sign, atom in whole]
    used = [
        [(sign, world.number(atom, use.terms)) for sign, atom in _whole(use.of)]
        for use in step.uses
        if isinstance(use.of, Step)
    ]
    return world.refutes(denied + used)


def _is_split(step: Step) -> bool:
    """Were every case false, each would have a counterexample, and together those would falsify the parent."""
    (parent, _), *cases = step.uses
    covered = set(_whole(step))
    if not isinstance(parent, Step) or _variables(atom for _, atom in covered):
        return False
    claimed: list[LogicTerm] = []
    for case, terms in cases:
        if not isinstance(case, Case) or (True, case.atom) not in covered:
            return False
        claimed += [_put(each, terms) for each in _variables(atom for _, atom in case.literals)]
        covered |= {(sign, _put(atom, terms)) for sign, atom in case.literals}
    covered |= {(sign, Equal(atom.right, atom.left)) for sign, atom in covered if isinstance(atom, Equal)}
    are_apart = len(set(claimed)) == len(claimed) and all(type(each) is Var for each in claimed)
    return are_apart and covered.issuperset(_whole(parent))


class _World:
    """Atoms and terms as numbers, with what has been found equal, different, true and false. Variables are names."""

    def __init__(self, is_distinct: Callable[[Const], bool]) -> None:
        self._is_distinct = is_distinct
        self._numbers: dict[tuple[Any, ...], int] = {}
        self._leader: list[int] = []
        self._values: list[int] = []
        self._apart: list[tuple[int, int]] = []
        self._truth = self._node(("true",))

    def _node(self, key: tuple[Any, ...]) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self._leader)
            self._leader.append(len(self._leader))
            if type(key[0]) is Const and self._is_distinct(key[0]):
                self._values.append(self._numbers[key])
        return self._numbers[key]

    def number(self, atom: Predicate | Equal, terms: Mapping[str, LogicTerm]) -> tuple[int, int]:
        """Every atom is an equation: a statement says that it equals truth."""
        if isinstance(atom, Equal):
            return self._term(atom.left, terms), self._term(atom.right, terms)
        return self._term(atom, terms), self._truth

    def _term(self, item: Predicate | LogicTerm, terms: Mapping[str, LogicTerm]) -> int:
        if isinstance(item, Var) and item.name in terms:
            return self._term(terms[item.name], {})
        if isinstance(item, Var | Const):
            return self._node((item,))
        return self._node(((type(item), item.name), *[self._term(arg, terms) for arg in item.args]))

    def _find(self, number: int) -> int:
        leader = self._leader
        while leader[number] != number:
            leader[number] = leader[leader[number]]
            number = leader[number]
        return number

    def _close(self) -> None:
        """Equal arguments give equal results."""
        merged = True
        while merged:
            merged = False
            seen: dict[tuple[Any, ...], int] = {}
            for (head, *args), number in self._numbers.items():
                if args:
                    one, other = self._find(number), self._find(seen.setdefault((head, *map(self._find, args)), number))
                    if one != other:
                        self._leader[one], merged = other, True

    def refutes(self, clauses: list[list[tuple[bool, tuple[int, int]]]]) -> bool:
        find = self._find
        while True:
            self._close()
            values = set(map(find, self._values))
            apart = {frozenset(map(find, pair)) for pair in self._apart}
            if len(values) < len(self._values) or any(len(pair) == 1 for pair in apart):
                return True
            undecided = []
            for clause in clauses:
                possible = set()
                for sign, (left, right) in clause:
                    pair = frozenset((find(left), find(right)))
                    is_false = (len(pair) == 2 and (pair in apart or pair <= values)) if sign else len(pair) == 1
                    if not is_false:
                        possible.add((sign, pair))
                if not possible:
                    return True
                if len(possible) > 1:
                    undecided.append(clause)
                    continue
                ((sign, pair),) = possible
                if sign:
                    self._leader[min(pair)] = max(pair)
                else:
                    self._apart.append((min(pair), max(pair)))
                    apart.add(pair)
            if len(undecided) == len(clauses):
                return False
            clauses = undecided


class _Origins:
    """Checks clause form by its meaning: were the clause false, the formula that it comes from would be too.

    That holds if each Skolem function picks a witness whenever there is one, and each definition means its formula.
    They can be given those meanings if each symbol is new and has all the variables that its formula depends on.
    """

    def __init__(self, proof: Proof) -> None:
        self._records: dict[tuple[int, Scope], list[Choice | Definition]] = {}
        self._free: dict[int, frozenset[str]] = {}
        self._symbols: set[tuple[type, str]] = set()
        self._forms: dict[tuple[int, bool, Scope], Any] = {}
        for each in (*proof.premises, *proof.records):
            self._free_in(each.formula)
        for record in proof.records:
            self._admit(record)
        cases = {step.origin: None for step in proof.steps if isinstance(step.origin, Case)}
        cases |= {use.of: None for step in proof.steps for use in step.uses if isinstance(use.of, Case)}
        for case in cases:
            self._note(atom for _, atom in case.literals)
            self._new(case.atom, set())

    def _free_in(self, item: Formula | LogicTerm) -> frozenset[str]:
        """It also notes the symbols that are taken."""
        if id(item) not in self._free:
            names = {item.name} if isinstance(item, Var) else set()
            for part in parts_of(item):
                names |= self._free_in(part)
            if isinstance(item, Predicate | Apply):
                self._symbols.add((type(item), item.name))
            self._free[id(item)] = frozenset(names.difference(item.variables if type(item) is Quantifier else ()))
        return self._free[id(item)]

    def _note(self, items: Iterable[Formula | LogicTerm]) -> None:
        self._symbols |= {
            (type(each), each.name) for each in everything_in(*items) if isinstance(each, Predicate | Apply)
        }

    def _new(self, item: Predicate | LogicTerm, needed: set[Var]) -> None:
        is_new = isinstance(item, Predicate | Apply) and (type(item), item.name) not in self._symbols
        _require(is_new, "a symbol that it introduces is not new")
        _require(needed <= set(parts_of(item)), "a new symbol lacks a variable that it depends on")
        self._note([item])

    def _admit(self, record: Choice | Definition) -> None:
        _require(self._free_in(record.formula) <= dict(record.scope).keys(), "a scope lacks a variable")
        terms = [term for _, term in record.scope]
        self._note(terms)
        if isinstance(record, Definition):
            self._new(record.atom, _variables(terms))
        elif (record.formula.kind == "some") == record.affirmed:
            for witness in record.terms:
                self._new(witness, _variables(terms))
        self._records.setdefault((id(record.formula), record.scope), []).append(record)

    def give(self, origin: Premise | Definition, false: set[Literal]) -> bool:
        if isinstance(origin, Premise):
            terms = {name: Var(name) for name in self._free_in(origin.formula)}
            return _is_false(self._form(origin.formula, True, terms), false, {})
        return origin in self._records.get((id(origin.formula), origin.scope), ()) and any(
            (not sign, origin.atom) in false
            and _is_false(self._form(origin.formula, sign, dict(origin.scope)), false, {})
            for sign in (True, False)
        )

    def _form(self, formula: Formula, sign: bool, terms: Mapping[str, LogicTerm]) -> Any:
        """A literal; or a list of `any` or `all`, then the forms of which that many must be false for it to be."""
        while isinstance(formula, Negation):
            formula, sign = formula.part, not sign
        if isinstance(formula, Predicate | Equal):
            return sign, _put(formula, terms)
        scope = tuple((name, terms[name]) for name in sorted(self._free_in(formula)))
        key = id(formula), sign, scope
        if key not in self._forms:
            ways = self._forms[key] = [any]
            for record in self._records.get((id(formula), scope), ()):
                if isinstance(record, Definition):
                    ways.append((sign, record.atom))
                elif record.affirmed == sign:
                    chosen = dict(zip(record.formula.variables, record.terms, strict=True))
                    ways.append(self._form(record.formula.body, sign, dict(scope) | chosen))
            if isinstance(formula, Connective):
                ways.append(self._joined(formula, sign, terms))
        return self._forms[key]

    def _joined(self, formula: Connective, sign: bool, terms: Mapping[str, LogicTerm]) -> list[Any]:
        kind, parts = formula.kind, formula.parts
        if kind == "iff":
            (left, right), forms = parts, list[Any]([any])
            for side in (True, False):
                forms.append([all, self._form(left, side, terms), self._form(right, side != sign, terms)])
            return forms
        forms = [any if (kind == "and") == sign else all]
        for at, part in enumerate(parts):
            forms.append(self._form(part, sign != (kind == "implies" and at == 0), terms))
        return forms


def _is_false(form: Any, false: set[Literal], known: dict[int, bool]) -> bool:
    if type(form) is tuple:
        return form in false
    if id(form) not in known:
        result = needs_all = form[0] is all
        for part in form[1:]:
            if _is_false(part, false, known) != needs_all:
                result = not needs_all
                break
        known[id(form)] = result
    return known[id(form)]
