"""Python source under construction, and the routine that it becomes.

Nothing that a user wrote becomes source: names are numbered, and text and other data enter as constants.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import accumulate
from types import CodeType
from typing import Any, Concatenate, NamedTuple, ParamSpec, Self

from askwhy.compiler import runtime
from askwhy.compiler.catalogue import Catalogue
from askwhy.compiler.linking import Driver, EvaluatorLinks, Link, Linker
from askwhy.compiler.runtime import out_of_memory
from askwhy.compiler.scaled import Scaled, with_dividend
from askwhy.errors import LimitError, Span
from askwhy.language.scopes import NO_NAMES, Names
from askwhy.model.program import Method, Reaction, Rule
from askwhy.values import Type

SITES = "__sites__"
"""The global of generated code that has the `Site` of each of its lines."""

DEEPEST_IF = 40
_DEEP_BRACKETS = 100
_LONG_CHAIN = 1000

_Args = ParamSpec("_Args")


class Site(NamedTuple):
    """Where in a base a line of generated code comes from, and the local that holds each variable there."""

    rule: Rule | Reaction | Method | None
    span: Span | None
    locals: Mapping[str, str]


class Routine(NamedTuple):
    """Compiled code, shared by all sessions. `factory` takes what the links resolve to, and gives the functions."""

    factory: Callable[..., Any]
    links: tuple[Link, ...]
    source: str

    def bind(self, linker: Linker, driver: Driver | None = None) -> Any:
        return self.factory(*[link.resolve(linker, driver) for link in self.links])


class Inlined(NamedTuple):
    """A name that a routine computes itself."""

    read: Callable[[Cursor, Sequence[str], bool], str]
    """Gives code for its value, from a cursor, code for its arguments, and whether those may be unknown."""
    maybe_unknown: bool
    always_has_value: bool


@lru_cache(maxsize=512)
def _compiled(source: str) -> CodeType:
    # Rules of one shape have one source, so a large base compiles little.
    return compile(source, "<askwhy rules>", "exec")


class Code:
    """One routine: some functions, and the constants and links that they use."""

    def __init__(self, catalogue: Catalogue, *, forward: bool, repeats: bool = False) -> None:
        self.catalogue = catalogue
        self.forward = forward
        self.repeats = repeats
        """Whether the code can read its own results, and so must check the size of the numbers that it makes."""
        self.rechecks = False
        """Whether the routine derives some rows of a kept relation again, from the tables as they stand."""
        self.cycle: Collection[str] = ()
        """The names that are mutually recursive with the one that is being compiled."""
        self.tallies = forward
        """Whether aggregates may be maintained incrementally, which pays only in code that runs repeatedly."""
        self.tables: Collection[str] = ()
        """Names that are read from tables although the evaluator does not keep them."""
        self.inlined: dict[str, Inlined] = {}
        self.reads_unknowns = bool(catalogue.analysis.uncertain)
        """Whether any name that the code reads may be unknown."""
        self.scales = False
        """Whether variables may hold dividends. An error in such code cannot show the variables' values."""
        self.deferred: list[str] = []
        """Code that was not known when its line was written. `defer` gives what stands for it meanwhile."""
        self.functions: list[list[tuple[str, Site | None]]] = []
        self._constants: dict[str, Any] = {}
        self._constant_names: dict[Hashable, str] = {}
        self._links: dict[Link, str] = {}
        self._getters: dict[tuple[str, tuple[int, ...]], str] = {}
        self._counts: Counter[str] = Counter()

    def name(self, prefix: str) -> str:
        self._counts[prefix] += 1
        return f"{prefix}{self._counts[prefix]}"

    @contextmanager
    def reusing_locals(self) -> Iterator[None]:
        """The locals named inside are free again afterwards. Each local adds to the cost of calling its function."""
        before = {prefix: self._counts[prefix] for prefix in "rstv"}
        yield
        dict.update(self._counts, before)

    def constant(self, value: Any, *, is_row: bool = False) -> str:
        if type(value) is int and 0 <= value < 2**30:
            return str(value)
        key = value if type(value) is str or (type(value) is tuple and is_row) else id(value)
        if key not in self._constant_names:
            self._constant_names[key] = name = f"c{len(self._constants)}"
            self._constants[name] = value
        return self._constant_names[key]

    def link(self, method: Callable[Concatenate[Any, _Args], object], *args: _Args.args, **_: _Args.kwargs) -> str:
        """The name under which the code gets the result of a method of a linking protocol."""
        return self._links.setdefault(Link(method, args), f"k{len(self._links)}")

    def defer(self, code: str) -> str:
        self.deferred.append(code)
        return f"\0{len(self.deferred) - 1}\0"

    def rows(self, name: str) -> str:
        """The name under which the code gets a table's rows."""
        return self.link(EvaluatorLinks.stamped, name)

    def bucket_getter(self, name: str, columns: tuple[int, ...]) -> str:
        """The name of an index's `get`. An index slows every change, so forward chaining builds it on first use."""
        if not self.forward:
            return self.link(EvaluatorLinks.bucket, name, columns)
        if (name, columns) not in self._getters:
            get = self._getters[name, columns] = self.name("g")
            index = f"{self.link(EvaluatorLinks.indexer, name)}({columns})"
            source = f" def {get}(*args): nonlocal {get}; {get} = {index}.get; return {get}(*args)"
            self.functions.append([(source, None)])
        return self._getters[name, columns]

    def is_stored(self, name: str) -> bool:
        predicate = self.catalogue[name]
        return predicate.kind == "base" or name in self.tables or (self.forward and predicate.kept)

    def finish(self, result: str) -> Routine:
        """`result` is the function, or the tuple of functions, that binding the routine gives."""
        lines = [(f"def bind({', '.join(self._links.values())}):", None), *(l for f in self.functions for l in f)]  # noqa: E741
        source = "\n".join([*(text for text, _ in lines), f" return {result}"])
        source = re.sub("\0([0-9]+)\0", lambda found: self.deferred[int(found[1])], source)
        sites = [None, *(site for _, site in lines), None]
        namespace = {**runtime.NAMES, **self._constants, SITES: sites}
        try:
            exec(_compiled(source), namespace)
        except (SyntaxError, RecursionError, MemoryError) as error:
            if isinstance(error, SyntaxError) and "too many" not in str(error):
                raise
            # Python's parser also reports that its own stack is full as a MemoryError.
            if isinstance(error, MemoryError) and not any(_nests_deeply(text) for text, _ in lines):
                raise out_of_memory() from None
            span = next((site.span for site in sites if site and site.span), None)
            raise LimitError("limit-nesting", "this rule is nested too deeply", span, "Name its parts.") from None
        return Routine(namespace["bind"], tuple(self._links), source)


def _nests_deeply(line: str) -> bool:
    depths = accumulate((letter in "([") - (letter in ")]") for letter in line)
    return max(depths) > _DEEP_BRACKETS or line.count(" else ") > _LONG_CHAIN


def tuple_of(parts: Iterable[str]) -> str:
    return f"({''.join(f'{part}, ' for part in parts)})"


def key_of(parts: list[str]) -> str:
    """An index's key: a single column stands for itself."""
    return parts[0] if len(parts) == 1 else tuple_of(parts)


class Cursor:
    """A position in a generated function, with the variables bound there. `branch` copies it for a nested block."""

    def __init__(self, code: Code, *parameters: str) -> None:
        self.code = code
        self.catalogue = code.catalogue
        self.function = code.name("f")
        self.lines: list[tuple[str, Site | None]] = [(f" def {self.function}({', '.join(parameters)}):", None)]
        code.functions.append(self.lines)
        self.indent = 2
        self.loops = 0
        self.blocks = 0
        """The `try` blocks around this place."""
        self.locals: Mapping[str, str] = {}
        self.types: Mapping[str, Type] = {}
        self.maybe_unknown: Names = NO_NAMES
        """The variables that may hold an `Unknown`."""
        self.scope: Names = NO_NAMES
        self.verdict = "True"
        """Whether the conditions so far hold, as an expression that is True or an `Unknown`."""
        self.ways: str | None = None
        """The list of earlier alternatives that are undecided."""
        self.open_tries: list[int] | None = None
        """Where errors are put off while the search for a proof goes on: the indents of the `try` blocks to close."""
        self.rule: Rule | Reaction | Method | None = None
        self.span: Span | None = None

    def branch(self) -> Self:
        other = object.__new__(type(self))
        other.__dict__ = vars(self).copy()
        return other

    @property
    def bound(self) -> Names:
        return frozenset(self.locals)

    def bind(self, variable: str, local: str, *, maybe_unknown: bool = False, known_type: Type | None = None) -> None:
        self.locals = {**self.locals, variable: local}
        if maybe_unknown or self.maybe_unknown:
            self.maybe_unknown = self.maybe_unknown | {variable} if maybe_unknown else self.maybe_unknown - {variable}
        if known_type and known_type.kind != "any" and not known_type.optional:
            self.types = {**self.types, variable: known_type}

    def write(self, text: str) -> None:
        self.lines.append((" " * self.indent + text, Site(self.rule, self.span, self.locals)))

    def enter(self, header: str) -> None:
        self.write(f"{header}:")
        self.indent += 1

    def check_time(self) -> None:
        check = self.code.link(EvaluatorLinks.time_check)
        self.write(f"if {check}: {check}()")

    def loop(self, targets: str, source: str) -> None:
        if source != "ONCE":
            self.check_time()
        self.enter(f"for {targets} in {source}")
        self.loops += 1
        if self.open_tries is not None and source != "ONCE":
            self.open_try()

    def open_try(self) -> None:
        assert self.open_tries is not None
        self.open_tries.append(self.indent)
        self.enter("try")
        self.blocks += 1

    def close_tries(self, error: str) -> None:
        """End the open `try` blocks, each of which keeps its first exception in the local `error`."""
        for indent in reversed(self.open_tries or ()):
            self.lines.append((f"{' ' * indent}except Exception as e: {error} = {error} or put_off(e)", None))

    def require(self, test: str) -> None:
        """Go on only where the test is true."""
        if self.indent > DEEPEST_IF and not self.loops:
            self.loop("_", "ONCE")
        if self.loops:
            self.write(f"if not ({test}): continue")
        else:
            self.enter(f"if {test}")

    def keep(self, expression: str) -> str:
        """A local with the expression's value."""
        if expression.isidentifier() or expression.isdigit():
            return expression
        if type(expression) is Scaled and self.code.scales:
            return with_dividend(expression, self.keep(expression.dividend))
        local = self.code.name("t")
        self.write(f"{local} = {expression}")
        return local

    @property
    def behind_unknown(self) -> bool:
        return self.verdict != "True" or self.ways is not None

    def attempt(self, expression: str, otherwise: str = "{}", *, endless: bool = False) -> str:
        """Like `keep`, but behind an unknown guard an error gives an `Unknown`, set into `otherwise`.

        An `endless` expression may not terminate unless its guard holds, so it is skipped behind an unknown guard.
        """
        if not self.behind_unknown or expression.isidentifier():
            return self.keep(expression)
        local = self.code.name("t")
        unknown_guard = f"unknown_guard({self.verdict}, {self.ways})" if self.ways else f"unknown_guard({self.verdict})"
        if endless:
            is_sure = " and ".join(
                filter(None, [f"type({self.verdict}) is not Unknown", self.ways and f"not {self.ways}"])
            )
            self.write(f"{local} = {expression} if {is_sure} else {otherwise.format(unknown_guard)}")
            return local
        self.write(f"try: {local} = {expression}")
        self.write(f"except Exception: {local} = {otherwise.format(unknown_guard)}")
        return local

    def conjoin(self, verdict: str) -> None:
        """Kleene's `and` of the conditions so far and a verdict that is not false."""
        if self.verdict != "True":
            so_far = self.verdict
            verdict = f"{so_far} if {verdict} is True else {verdict} if {so_far} is True else both({so_far}, {verdict})"
        self.verdict = self.keep(verdict)
