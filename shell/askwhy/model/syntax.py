"""Expressions, conditions and actions, with every name resolved.

Nodes are never changed once built. They compare by identity, so they can key a cache.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias, TypeVar, dataclass_transform

from askwhy.errors import Span
from askwhy.values import ANY, Type, Value

if TYPE_CHECKING:
    from askwhy.model.formulas import Formula

_Class = TypeVar("_Class", bound=type)
_Node = TypeVar("_Node", bound="Node")
_HOLDS_NODES = re.compile(r"\b(?:Expression|Condition|Truth|Reference|Any)\b")


@dataclass_transform(frozen_default=True, eq_default=False)
def record(cls: _Class) -> _Class:
    """A dataclass that mypy holds frozen. Freezing it at run time too would slow both start-up and loading."""
    dataclass(eq=False, repr=False)(cls)
    return cls


class Has:
    """Flags for what a node is or has anywhere inside it, so that a pass can skip a rule without walking it."""

    VARIABLE, WILDCARD, AGGREGATE, CALL_OUT = 1, 2, 4, 8


class Node:
    """Any part of a rule. The attributes here keep what has been worked out about it, apart from its fields."""

    __match_args__: ClassVar[tuple[str, ...]] = ()

    inside: tuple[Node, ...] = ()
    contents = 0
    """The flags of `Has`."""
    names: frozenset[str] | None = None
    level_names: frozenset[str] | None = None
    reads: tuple[str, ...] | None = None
    static_type: Type
    """Set by the type checker, only where the type `matters_statically`. Read it with `static_type()`."""

    def __init_subclass__(cls) -> None:
        holders = {name: kind for name, kind in cls.__annotations__.items() if _HOLDS_NODES.search(kind)}
        if holders and "__post_init__" not in vars(cls):
            cls.__post_init__ = _summariser(holders)  # type: ignore[attr-defined]

    def __reduce__(self) -> tuple[Any, ...]:
        # The other attributes can be worked out again, but the type checker does not run on a base that is unpickled.
        state = {"static_type": self.static_type} if hasattr(self, "static_type") else None
        return type(self), tuple(fields_of(self).values()), state

    def __repr__(self) -> str:
        parts = (repr(part) for name, part in fields_of(self).items() if name != "span")
        return f"{type(self).__name__}({', '.join(parts)})"


def fields_of(node: Node) -> dict[str, Any]:
    return {name: getattr(node, name) for name in node.__match_args__}


def _summariser(holders: dict[str, str]) -> Callable[[Node], None]:
    """What sets a new node's `inside` and `contents`, given the annotations of the fields that hold nodes."""
    get, kinds = attrgetter(*holders), list(holders.values())
    is_one = len(kinds) == 1 and not kinds[0].startswith("tuple")
    is_ragged = len(kinds) > 1 and any(kind.startswith("tuple") or kind.endswith("None") for kind in kinds)

    def summarise(node: Node) -> None:
        inside = (get(node),) if is_one else get(node)
        if is_ragged:
            inside = tuple([each for part in inside if part for each in (part if type(part) is tuple else (part,))])
        if inside:
            contents = node.contents
            for part in inside:
                contents |= part.contents
            node.inside, node.contents = inside, contents

    return summarise


@record
class Constant(Node):
    """A value written out."""

    value: Value
    span: Span | None = None


@record
class Variable(Node):
    """`?name`; the name is kept without its question mark."""

    contents = Has.VARIABLE

    name: str
    span: Span | None = None


@record
class Wildcard(Node):
    """`_`, or a named field that was left out."""

    contents = Has.WILDCARD

    span: Span | None = None


@record
class ListOf(Node):
    """`[a, b]` or `[a, b | tail]`."""

    items: tuple[Expression, ...]
    tail: Expression | None = None
    span: Span | None = None


@record
class Construct(Node):
    """A term, built or matched. It has one argument for each of the constructor's fields."""

    name: str
    args: tuple[Expression, ...]
    span: Span | None = None


@record
class Lookup(Node):
    """A value, or a question that has a type."""

    name: str
    args: tuple[Expression, ...] = ()
    span: Span | None = None


@record
class Operation(Node):
    """Arithmetic on two numbers."""

    operator: Literal["+", "-", "*", "/", "^"]
    left: Expression
    right: Expression
    span: Span | None = None


@record
class Negative(Node):
    """`-operand`."""

    operand: Expression
    span: Span | None = None


@record
class Call(Node):
    """A built-in function."""

    name: str
    args: tuple[Expression, ...]
    span: Span | None = None


@record
class HostCall(Node):
    """A function that the embedding program supplies."""

    contents = Has.CALL_OUT

    name: str
    args: tuple[Expression, ...]
    span: Span | None = None


@record
class Reference(Node):
    """A relation or a value handed whole to a module function."""

    name: str
    span: Span | None = None


@record
class File(Node):
    """A file that a module function may read: its name as written, and where the loader found it."""

    name: str
    path: str
    span: Span | None = None


@record
class Base(Node):
    """The base itself, handed to a module function that asks for it, with what that function may read of it."""

    by_chance: bool
    """Whether it reads through the chance rules, rather than the formulas."""
    span: Span | None = None
    references: tuple[Reference, ...] = ()

    def hold(self, references: tuple[Reference, ...]) -> None:
        vars(self).update(references=references, inside=references)


@record
class Quoted(Node):
    """A formula handed to a module function. `variables` are its free ones, which the rule binds."""

    formula: Formula
    variables: tuple[Expression, ...]
    span: Span | None = None


@record
class ModuleCall(Node):
    """`module.name(…)`. `parameters` names the parameter that each argument fills."""

    contents = Has.CALL_OUT

    module: str
    name: str
    parameters: tuple[str, ...]
    args: tuple[Expression, ...]
    span: Span | None = None

    @property
    def written_args(self) -> list[tuple[str, Expression]]:
        return [pair for pair in zip(self.parameters, self.args, strict=True) if type(pair[1]) is not Base]

    @property
    def computed_args(self) -> tuple[Expression, ...]:
        """The arguments that the rule works out, rather than hands over by name."""
        return tuple([arg for arg in self.args if not isinstance(arg, Reference | File | Base)])


@record
class FieldOf(Node):
    """`term.name`."""

    term: Expression
    name: str
    span: Span | None = None


@record
class Aggregate(Node):
    """`function(distinct term for over by key)`. `all` and `any` are conditions: see `Quantified`."""

    contents = Has.AGGREGATE

    function: Literal["sum", "count", "min", "max", "average", "list", "product"]
    term: Expression
    over: Condition
    distinct: bool = False
    span: Span | None = None
    key: Expression | None = None


@record
class Truth(Node):
    """A condition where a value is wanted: `true` or `false`."""

    condition: Condition
    span: Span | None = None


@record
class Conditional(Node):
    """`(if test then when_true else when_false)`. Only the branch that is taken is worked out."""

    test: Truth
    when_true: Expression
    when_false: Expression
    span: Span | None = None
    since: date | None = None
    """If `when_true` is a version of a value: its first day. `when_false` then has the earlier versions."""
    source: str | None = None


@record
class OnDate(Node):
    """`subject on day`, for an expression or a condition. `language/dating.py` rewrites it away."""

    subject: Any
    day: Expression
    span: Span | None = None


@record
class Atom(Node):
    """A relation or a yes/no question, with one argument for each field. `handle` is the variable after `as`."""

    name: str
    args: tuple[Expression, ...] = ()
    handle: str | None = None
    span: Span | None = None

    def __post_init__(self) -> None:
        contents = Has.VARIABLE if self.handle else 0
        for arg in self.args:
            contents |= arg.contents
        self.inside, self.contents = self.args, contents


@record
class Compare(Node):
    """A comparison. With `=`, either side may be a pattern that binds."""

    operator: Literal["=", "!=", "<", "<=", ">", ">="]
    left: Expression
    right: Expression
    span: Span | None = None
    needs_value: bool = False
    """Whether a side with no value is an error, although the operator is `=`: see `language/needed_values.py`."""
    in_force: bool = False
    """Whether it stands for a `since` or an `until`, rather than for a condition that the author wrote."""


@record
class Member(Node):
    """`item in items`. `not in` is a `Not` around it."""

    item: Expression
    items: Expression
    span: Span | None = None


@record
class Holds(Node):
    """A boolean expression where a condition is wanted."""

    expression: Expression
    span: Span | None = None


@record
class Not(Node):
    """`not condition`."""

    condition: Condition
    span: Span | None = None


@record
class And(Node):
    """All of the parts; true if there are none."""

    parts: tuple[Condition, ...]
    span: Span | None = None


@record
class Or(Node):
    """Any of the parts."""

    parts: tuple[Condition, ...]
    span: Span | None = None


@record
class Quantified(Node):
    """`all(test for over)` or `any(test for over)`."""

    function: Literal["all", "any"]
    test: Condition
    over: Condition
    span: Span | None = None


@record
class Add(Node):
    """`add name(args)`."""

    name: str
    args: tuple[Expression, ...]
    span: Span | None = None


@record
class Remove(Node):
    """`remove ?handle`, or without a handle `remove name(args)`, whose arguments may be `_`."""

    name: str
    handle: str | None
    args: tuple[Expression, ...] = ()
    span: Span | None = None


@record
class Change(Node):
    """`change ?handle (field: value)`. `args` has a `Wildcard` for each field that stays."""

    name: str
    handle: str
    args: tuple[Expression, ...]
    span: Span | None = None


@record
class Print(Node):
    """`print "…{?x}…"`, as the pieces to be joined."""

    pieces: tuple[Expression, ...]
    span: Span | None = None


@record
class Stop(Node):
    """Ends the run after this firing."""

    span: Span | None = None


@record
class Assign(Node):
    """`?name = expression`, or without a name a call made for its effect."""

    name: str | None
    expression: Expression
    span: Span | None = None


@record
class Task(Node):
    """Something for methods to carry out."""

    name: str
    args: tuple[Expression, ...]
    span: Span | None = None


@record
class Require(Node):
    """A step of a method that tests."""

    condition: Condition
    span: Span | None = None


Expression: TypeAlias = (
    Constant
    | Variable
    | Wildcard
    | ListOf
    | Construct
    | Lookup
    | Operation
    | Negative
    | Call
    | HostCall
    | Reference
    | File
    | Base
    | Quoted
    | ModuleCall
    | FieldOf
    | Aggregate
    | Truth
    | Conditional
)
Condition: TypeAlias = Atom | Compare | Member | Holds | Not | And | Or | Quantified
Action: TypeAlias = Add | Remove | Change | Print | Stop | Assign | Task | Require
"""`nothing` leaves no action behind."""


def children(node: Node) -> tuple[Node, ...]:
    """The nodes directly inside a node, as written."""
    return node.inside


def walk(*roots: Node) -> list[Node]:
    """The given nodes and all those inside them, outermost first."""
    found = list(roots)
    for node in found:
        found += node.inside
    return found


def any_has(flags: int, *roots: Node | None) -> bool:
    """Whether any of these nodes has any of these flags of `Has`."""
    for root in roots:  # noqa: SIM110
        if root and root.contents & flags:
            return True
    return False


def conjuncts(condition: Condition) -> tuple[Condition, ...]:
    """The conditions that `and` joins, however they are bracketed."""
    if type(condition) is not And:
        return (condition,)
    for part in condition.parts:
        if type(part) is And:
            return tuple([inner for each in condition.parts for inner in conjuncts(each)])
    return condition.parts


def rebuilt(node: _Node, change: Callable[[Any], Node]) -> _Node:
    """A copy of a node, with each node directly inside it passed through `change`."""
    parts = []
    for name in node.__match_args__:
        part = getattr(node, name)
        if isinstance(part, Node):
            part = change(part)
        elif type(part) is tuple and part and isinstance(part[0], Node):
            part = tuple(map(change, part))
        parts.append(part)
    copy = type(node)(*parts)
    if hasattr(node, "static_type"):
        copy.static_type = node.static_type
    return copy


def static_type(*nodes: Node) -> Type:
    """The static type of the first of these that has one, such as money or a time; otherwise `any`."""
    for node in nodes:
        if hasattr(node, "static_type"):
            return node.static_type
    return ANY


def variable_types(*roots: Node) -> dict[str, Type]:
    """The static types of the variables in some conditions."""
    return {
        node.name: node.static_type for node in walk(*roots) if type(node) is Variable and hasattr(node, "static_type")
    }
