"""Calls out of the rules: to the host's functions and to modules."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, TypeVar, Union, get_args, get_origin

from askwhy.contract import DEFAULT_SECONDS, Context, ModuleFunction, Outcome, Parameter, Quote, Relation
from askwhy.engine.table import Columns
from askwhy.errors import Error, RuleError
from askwhy.model.spelling import literal
from askwhy.model.syntax import Base, File, HostCall, ModuleCall, Quoted, Reference, walk
from askwhy.model.types import ANY, BOOLEAN, INTEGER, LIST, NUMBER, TEXT, Type
from askwhy.model.unknown import Undecided, Unknown, open_questions
from askwhy.model.values import UNKNOWN, Row, Term, Value, exact, from_python, to_python

if TYPE_CHECKING:
    from askwhy.engine.space import Space

_Built = TypeVar("_Built")

_MOST_OUTCOMES = 4096
_NAMED: dict[Any, str] = {Relation: "a relation", Path: "a file's name in quotes"}
_TYPES = {str: TEXT, int: INTEGER, Fraction: NUMBER, bool: BOOLEAN, tuple: LIST, Term: Type("term")}


class Caller:
    """What it keeps is checked against the facts beneath it, and so outlasts a reset of the space."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.store = space.store
        self._outcomes: dict[tuple[ModuleCall, Row], tuple[int, Outcome]] = {}

    def host(self, name: str) -> Callable[..., Value]:
        if source := self.store.ground.sources.get(name):
            return partial(source.fetch, self.store)
        declaration, function = self.store.program.declarations[name], self.store.ground.functions.get(name)

        def call(*args: Value) -> Value:
            if function is None:
                hint = f'Load the base from Python with functions={{"{name}": …}}.'
                raise RuleError("missing-function", f"the program has not supplied the function {name}", None, hint)
            for arg, field in zip(args, declaration.fields, strict=True):
                if field.type is not ANY:
                    field.type.check(arg, f"the {field.name} of {name}")
            try:
                result = function(*map(to_python, args))
            except Exception as error:
                raise RuleError("host-error", f"the function {name} raised {type(error).__name__}: {error}") from error
            if result is None:
                raise RuleError("no-value", f"the function {name} returned None", None, "It must always give a value.")
            return (declaration.type or ANY).check(from_python(result), f"the result of {name}")

        return call

    def version(self, *names: str) -> int:
        """The time of the latest change to anything that these names rest on."""
        store, catalogue = self.store, self.space.catalogue
        beneath = store.library.once(("beneath", names), lambda: store.analysis.dependencies.beneath(names))
        times = (
            store.answered if catalogue[name].kind == "question" else store.table(name).changed for name in beneath
        )
        return max(times, default=0)

    def built(
        self, owner: str, names: tuple[str, ...], key: Hashable, build: Callable[[], _Built], lasting: bool = False
    ) -> _Built:
        """What `build` makes, kept until something beneath these names changes."""
        names = () if lasting else names
        store, version = self.store, self.version(*names)
        place = owner, names, key, self.space.assume or lasting
        # While nothing beneath them has changed, it is the same in every session of the base.
        kept = store.built if version or self._asks_host(names) else store.library.built
        if kept.get(place, (None,))[0] != version:
            kept[place] = version, build()
        built: _Built = kept[place][1]
        return built

    def _asks_host(self, names: tuple[str, ...]) -> bool:
        """What the host gives may differ from one session to the next."""
        store = self.store

        def found() -> bool:
            beneath = store.analysis.dependencies.beneath(names)
            rules = [rule for name in beneath for rule, _ in store.program.concluding.get(name, ())]
            rules += store.program.chance_rules if beneath else ()
            parts = [part for rule in rules for part in (*rule.body, *rule.conclusions, rule.probability)]
            parts += [store.program.declarations[name].default for name in beneath]
            is_called = any(isinstance(node, HostCall) for node in walk(*filter(None, parts)))
            return is_called or any(name in store.ground.sources for name in beneath)

        return bool(store.ground.functions or store.ground.sources) and store.library.once(("asks host", names), found)

    def value_of(self, call: ModuleCall, *args: Value) -> Value:
        try:
            outcome = self.outcome(call, *args)
        except Undecided as undecided:
            return undecided.unknown
        if not self.space.calls.depth:
            self.store.note_outcome(call, outcome)
        return outcome.value

    def outcome(self, call: ModuleCall, *args: Value) -> Outcome:
        library, modules = self.store.library, self.store.ground.modules
        function = library.once(("module", call.module), lambda: modules()[call.module]())[call.name]
        version = self.version(*library.once(("handed", call), lambda: _handed_names(call)))
        kept = self._outcomes.get((call, args))
        if kept and kept[0] == version and function.pure:
            return kept[1]
        if len(self._outcomes) >= _MOST_OUTCOMES:
            del self._outcomes[next(iter(self._outcomes))]
        outcome = self._call(function, call, iter(args))
        self._outcomes[call, args] = version, outcome
        return outcome

    def _given(self, arg: object, values: Any) -> Any:
        if isinstance(arg, Reference):
            return _Handed(self, arg.name)
        if isinstance(arg, File):
            return Path(arg.path)
        if isinstance(arg, Base):
            return HandedBase(self, tuple(each.name for each in arg.references))
        return _filled(arg, next(values)) if isinstance(arg, Quoted) else next(values)

    def _call(self, function: ModuleFunction, call: ModuleCall, values: Any) -> Outcome:
        name = f"{call.module}.{call.name}"
        given: dict[str, Any] = {
            parameter: self._given(arg, values) for parameter, arg in zip(call.parameters, call.args, strict=True)
        }
        seconds = float(Type("number", 0, 10**9).check(given.pop("seconds", int(DEFAULT_SECONDS)), "seconds"))
        if self.store.deadline is not None:
            seconds = min(seconds, self.store.deadline - time.monotonic())
        seed = int(INTEGER.check(given.pop("seed", 0), "seed"))
        handed = _handed_names(call)
        context = Context(seconds, seed, self.store.on_progress, partial(self.built, call.module, handed))
        for parameter in function.parameters:
            if parameter.name in given:
                given[parameter.name] = _argument(parameter, given[parameter.name], name)
        try:
            outcome = function.call(context, **given)
        except (Error, Undecided):
            raise
        except Exception as error:
            raise RuleError("module-error", f"{name} raised {type(error).__name__}: {error}") from error
        is_plain = outcome.value is not None and type(outcome.value) is not Unknown
        return outcome if not is_plain else Outcome(from_python(outcome.value), outcome.explain)


def _handed_names(call: ModuleCall) -> tuple[str, ...]:
    whole = [arg for arg in call.args if isinstance(arg, Reference | Base)]
    return tuple(node.name for node in walk(*whole) if isinstance(node, Reference))


def _filled(quote: Quoted, values: Row) -> Quote:
    from askwhy.model.formulas import free_variables, substituted, term_of

    terms = dict(zip(free_variables(quote.formula), map(term_of, values), strict=True))
    return Quote(substituted(quote.formula, terms))


@cache
def _accepted(annotation: Any) -> list[Any]:
    options = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    return [get_origin(option) or option for option in options if option is not NoneType]


def _argument(parameter: Parameter, value: Value, function: str) -> Any:
    accepted = _accepted(parameter.annotation)
    if isinstance(value, _Handed | Path) or any(option not in _TYPES and option not in _NAMED for option in accepted):
        return value
    for option in accepted:
        if option in _TYPES and _TYPES[option].allows(value):
            return bool(value) if option is bool else exact(value) if option in (int, Fraction) else value
    wanted = " or ".join(_NAMED.get(option) or str(_TYPES[option]) for option in accepted)
    message = f"the {parameter.name} of {function} must be {wanted}, but is {literal(value, bare_words=False)[:200]}"
    raise RuleError("wrong-type", message)


class HandedBase:
    """A `contract.Knowledge` over a space."""

    def __init__(self, caller: Caller, names: tuple[str, ...]) -> None:
        self.space = caller.space
        self.program = caller.space.program
        self.names = names

    def relation(self, name: str) -> Relation:
        return _Handed(self.space.caller, name)

    def kept(self, key: Hashable, build: Callable[[], _Built]) -> _Built:
        """Like `Context.cached`, but never shared with another session, so that it may grow and read this one."""
        built, place = self.space.store.built, ("kept", key, self.names, self.space.assume)
        version = self.space.caller.version(*self.names)
        if built.get(place, (None,))[0] != version:
            built[place] = version, build()
        found: _Built = built[place][1]
        return found

    def answers(self, question: str) -> dict[Row, Value]:
        given = self.space.store.answers.items()
        return {args: answer for (name, args), answer in given if name == question and answer is not UNKNOWN}


class _Handed:
    """A `contract.Relation` over a space. An unknown row makes the whole call unknown."""

    def __init__(self, caller: Caller, name: str) -> None:
        self._caller = caller
        self._space = space = caller.space
        self._predicate = space.catalogue[name]
        declaration = space.program.declarations[name]
        self.name = name
        self.arity = self._predicate.arity + (declaration.kind == "question" and declaration.type is not None)
        self.fields = (*declaration.field_names, "value")[: self.arity]
        self.listable = space.catalogue.is_listable(name)

    def rows(self) -> Collection[Row]:
        return self.finder()(())

    def finder(self, *columns: int) -> Callable[[Row], Collection[Row]]:
        space, predicate = self._space, self._predicate
        self._check_given(columns)
        if columns == tuple(sorted(set(columns))) and not predicate.uncertain:
            if space.is_stored(predicate):
                table = space.table(self.name)
                return lambda key: table.lookup(columns, key)
            if predicate.kind == "relation":
                memo = space.memo(self.name, columns)
                return memo.__getitem__ if len(columns) < self.arity else lambda key: (key,) if memo[key] else ()
            if columns == tuple(range(self.arity - 1)):
                direct = predicate.direct and space.direct(self.name)
                read = (lambda key: direct(*key)) if direct else space.memo(self.name, columns).__getitem__
                return lambda key: () if (value := read(key)) is None else ((*key, value),)
        return lambda key: self._found(columns, key)

    def _check_given(self, columns: Iterable[int]) -> None:
        if not self._space.store.analysis.binder.allows(self.name, frozenset(columns)):
            message = f"{self.name} runs on demand only, and this call cannot give what it needs"
            raise RuleError("needs-arguments", message)

    def so_far(self, *first: Value) -> list[tuple[Row, Mapping[tuple[str, Row], Value]]]:
        self._check_given(range(len(first)))
        answers, declarations = self._space.store.answers, self._space.program.declarations
        found: list[tuple[Row, Mapping[tuple[str, Row], Value]]] = []
        for row, verdict in self._space.find(self.name, first + (None,) * (self.arity - len(first))):
            waiting = [] if verdict is True else open_questions([verdict])
            costs = {question: declarations[question[0]].cost for question in waiting if question not in answers}
            if costs or verdict is True:
                found.append((tuple([None if type(part) is Unknown else part for part in row]), costs))
        return found

    def _found(self, columns: Columns, key: Row) -> list[Row]:
        pattern: list[Value] = [None] * self.arity
        for column, value in zip(columns, key, strict=True):
            pattern[column] = value
        return [row for row, verdict in self._space.find(self.name, tuple(pattern)) if verdict]

    def cached(self, key: Hashable, build: Callable[[], _Built]) -> _Built:
        return self._caller.built("", (self.name,), key, build)
