"""Problems in the TPTP language, by tptp.lark."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import lark

from askwhy.plugin import Error, Fraction, InputError, Source, Span, did_you_mean, exact
from askwhy.plugin.files import not_utf_8, read_source
from askwhy.plugin.formulas import (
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
    free_variables,
    parts_of,
)
from askwhy.plugin.limits import MAX_DIGITS, MAX_DISTINCT, MAX_NESTING, MAX_TPTP_CHARACTERS, MAX_TPTP_NESTING
from askwhy.plugin.parsing import lalr_parser, parsed
from askwhy.solvers.resolution.proof import Premise
from askwhy.solvers.resolution.tptp_types import Signature, TypedVariable, Types, unsupported

_ASSUMED = ("axiom", "hypothesis", "definition", "assumption", "lemma", "theorem", "corollary", "plain")
_ROLES = (*_ASSUMED, "negated_conjecture", "conjecture", "question", "type")
_TYPED = ("tff", "tcf")
_OTHER_LANGUAGE = re.compile(r"(thf|tpi)\s*\(")
_ESCAPE = re.compile(r"\\(.)")


class Problem(NamedTuple):
    premises: list[Premise]
    goal: Formula | None
    """All of its conjectures together."""
    goal_name: str
    goal_span: Span | None
    is_question: bool


class _Declaration(NamedTuple):
    name: str
    signature: Signature


class _Annotated(NamedTuple):
    language: lark.Token
    name: str
    role: lark.Token
    formula: Formula | _Declaration


class _Include(NamedTuple):
    file: lark.Token
    names: list[str] | None


class _Refused(Exception):
    """Its arguments are a token, a message and a code."""


def read_tptp(path: Path, check: Callable[[str], None]) -> Problem:
    premises: list[Premise] = []
    goals: list[Premise] = []
    is_question = False
    types, is_typed = Types(), False
    for (language, name, role, formula), source in _Reader(check).formulas(path, None, ()):
        span = _span(source, language)
        if role not in _ROLES:
            hint = did_you_mean(role, _ROLES) or f"The roles are {', '.join(_ROLES)}."
            message = f"there is no role {role}"
            if role == "unknown":
                message = "the role unknown does not say whether to assume this formula or to prove it"
            raise InputError("bad-tptp", message, _span(source, role), hint)
        is_typed = is_typed or language in _TYPED
        if isinstance(formula, _Declaration) != (role == "type") or (role == "type" and language not in _TYPED):
            raise InputError("bad-tptp", "a declaration is written in tff with the role type, as NAME: TYPE", span)
        if isinstance(formula, _Declaration):
            types.declare(*formula, span)
            continue
        free = _free_variables(formula, span, language in _TYPED)
        if free and language != "cnf":
            hint = "Bind it with ! or ?, or start it with a small letter if it is a constant."
            raise InputError("bad-tptp", f"no quantifier binds the variable {free[0]} in {name}", span, hint)
        if role in ("conjecture", "question"):
            goals.append(Premise("goal", Quantifier("all", free, formula) if free else formula, name, None, span))
            is_question = role == "question"
        else:
            premises.append(Premise("formula" if role in _ASSUMED else "goal", formula, name, None, span))
    if not premises and not goals:
        raise InputError("bad-tptp", f"{path} has no formulas")
    if is_typed:
        premises, goals = _without_types(types, premises, goals, check)
    parts = tuple(each.formula for each in goals)
    goal = Connective("and", parts) if len(parts) > 1 else next(iter(parts), None)
    return Problem(
        premises, goal, ", ".join(each.name for each in goals), goals[-1].span if goals else None, is_question
    )


def _closed(formula: Formula) -> Formula:
    free = free_variables(formula)
    return Quantifier("all", free, formula) if free else formula


def _without_types(
    types: Types, premises: list[Premise], goals: list[Premise], check: Callable[[str], None]
) -> tuple[list[Premise], list[Premise]]:
    for group in (premises, goals):
        for each in group:
            check("checking the types")
            types.check(_closed(each.formula), group is goals, each.span)

    def guarded(premise: Premise) -> Premise:
        return replace(premise, formula=types.guarded(_closed(premise.formula)))

    return [*map(guarded, premises), *types.axioms()], list(map(guarded, goals))


def _span(source: Source, token: lark.Token) -> Span:
    return Span(source, token.line or 1, token.column or 1, token.start_pos or 0, token.end_pos or 0)


def _free_variables(formula: Formula, span: Span, is_typed: bool) -> tuple[str, ...]:
    """It goes level by level, and refuses too many, before anything recurses into the formula."""
    free: dict[str, None] = {}
    level: list[tuple[Any, frozenset[str]]] = [(formula, frozenset())]
    for _ in range(MAX_TPTP_NESTING):
        below = []
        for item, bound in level:
            if type(item) is Quantifier and not is_typed and TypedVariable in map(type, item.variables):
                raise InputError("bad-tptp", "a variable can have a type only in tff", span)
            if type(item) is not Var:
                inside = bound.union(item.variables) if type(item) is Quantifier else bound
                below += [(part, inside) for part in (item.args if type(item) is Apply else parts_of(item))]
            elif item.name not in bound:
                free[item.name] = None
        if not (level := below):
            return tuple(free)
    raise InputError("limit-nesting", f"a formula may be nested at most {MAX_TPTP_NESTING} deep", span)


class _Reader:
    def __init__(self, check: Callable[[str], None]) -> None:
        self._check = check
        self._characters = self._steps = 0

    def _tick(self) -> None:
        self._steps += 1
        if not self._steps % 200:
            self._check("reading the problem")

    def formulas(self, path: Path, at: Span | None, above: tuple[Path, ...]) -> Iterator[tuple[_Annotated, Source]]:
        self._check("reading the problem")
        if path.resolve() in above or len(above) > MAX_NESTING:
            raise InputError("bad-tptp", f"{path} includes itself, or includes go over {MAX_NESTING} deep", at)
        source = self._source(path, at)
        for item in self._parsed(source):
            if isinstance(item, _Annotated):
                self._tick()
                yield item, source
                continue
            span = _span(source, item.file)
            found = list(self.formulas(_included(_name(item.file), path, span), span, (*above, path.resolve())))
            if item.names is not None:
                names = set(item.names)
                if missing := names - {each.name for each, _ in found}:
                    raise InputError("bad-tptp", f"{_name(item.file)} has no formula {min(missing)}", span)
                found = [each for each in found if each[0].name in names or each[0].role == "type"]
            yield from found

    def _source(self, path: Path, at: Span | None) -> Source:
        source = read_source(path, MAX_TPTP_CHARACTERS, at, lenient=True)
        self._characters += len(source.text)
        if self._characters > MAX_TPTP_CHARACTERS:
            raise InputError("limit-size", f"a problem may have at most {MAX_TPTP_CHARACTERS:,} characters", at)
        return source

    def _parsed(self, source: Source) -> list[_Annotated | _Include]:
        try:
            items = parsed(_parser(), source, MAX_TPTP_NESTING, self._check)
        except _Refused as refused:
            token, message, code = refused.args
            raise InputError(code, message, _span(source, token)) from None
        except lark.UnexpectedInput as error:
            raise _syntax_error(source, error) from None
        return list(items)


def _included(name: str, including: Path, span: Span) -> Path:
    """Beside the including file, under $TPTP, or in the library whose Problems folder holds that file."""
    folders = [including.parent, *map(Path, filter(None, [os.environ.get("TPTP")]))]
    folders += [each.parent for each in including.resolve().parents[:2] if each.name == "Problems"]
    for folder in folders:
        if os.path.isfile(folder / name):
            return folder / name
    hint = "Set the environment variable TPTP to the folder that holds Axioms."
    raise InputError("unreadable-file", f"cannot find {name} in {' or '.join(map(str, folders))}", span, hint)


def _syntax_error(source: Source, error: lark.UnexpectedInput) -> InputError:
    token, text = getattr(error, "token", None), source.text
    if token is not None and token.type == "$END":
        hint = "Each formula ends with a bracket and a full stop."
        return InputError("bad-tptp", "the file ends in the middle of a formula", _span(source, token), hint)
    start = error.pos_in_stream or 0
    found = re.compile(r"\w+|<=>|<~>|=>|<=|.", re.DOTALL).match(text, start)
    word = found[0] if found else ""
    span = Span(source, error.line, error.column, start, start + len(word))
    if word in ("\0", "\ufffd"):
        return not_utf_8(span)
    if _OTHER_LANGUAGE.match(text, start):
        return unsupported(f"{word} is", span)
    if text.startswith("!>", start):
        return unsupported("polymorphic types are", span)
    mixed = "Put brackets where different connectives meet." if word in ("&", "|", "=>", "<=", "<=>", "<~>") else None
    return InputError("bad-tptp", f"{word[:50]} cannot stand here", span, mixed)


def _name(token: lark.Token) -> str:
    return _ESCAPE.sub(r"\1", token[1:-1]) if token[0] in "'\"" else str(token)


class _Type(NamedTuple):
    """A product of `results`, or a mapping to it if there are `arguments`."""

    token: lark.Token
    arguments: tuple[str, ...]
    results: tuple[str, ...]

    def sorts(self) -> tuple[str, ...]:
        if self.arguments:
            raise _Refused(self.token, "higher-order types are not supported", "unsupported-tptp")
        return self.results


def _plain_name(child: tuple[lark.Token, LogicTerm]) -> str:
    token, term = child
    if type(term) is not Apply or term.args:
        raise _Refused(token, "a plain name must stand here: polymorphic types are not supported", "unsupported-tptp")
    return term.name


class _Builder:
    """Lark's inline transformer. A term comes with its first token, until it is known to be an argument."""

    def start(self, children: list[Any]) -> list[Any]:
        return children

    def annotated(self, children: list[Any]) -> _Annotated:
        return _Annotated(children[0], _name(children[1]), children[2], children[4])

    def include(self, children: list[Any]) -> _Include:
        return _Include(*children)

    def names(self, children: list[Any]) -> list[str]:
        return list(map(_name, children))

    def general(self, children: list[Any]) -> None:
        return None

    def binary(self, children: list[Any]) -> Formula:
        left, operator, right = children
        if operator in ("=>", "<="):
            return Connective("implies", (left, right) if operator == "=>" else (right, left))
        joined = Connective("or" if operator == "~|" else "and" if operator == "~&" else "iff", (left, right))
        return joined if operator == "<=>" else Negation(joined)

    def disjunction(self, children: list[Any]) -> Formula:
        return Connective("or", tuple(children))

    def conjunction(self, children: list[Any]) -> Formula:
        return Connective("and", tuple(children))

    def negation(self, children: list[Any]) -> Formula:
        (part,) = children
        return part.part if type(part) is Negation else Negation(part)

    def quantified(self, children: list[Any]) -> Formula:
        names = tuple(dict.fromkeys(each if type(each) is TypedVariable else str(each) for each in children[1:-1]))
        return Quantifier("all" if children[0] == "!" else "some", names, children[-1])

    def typed_variable(self, children: list[Any]) -> TypedVariable:
        variable = TypedVariable(children[0])
        variable.sort = _plain_name(children[1])
        return variable

    def sort(self, children: list[Any]) -> _Type:
        return _Type(children[0][0], (), (_plain_name(children[0]),))

    def product(self, children: list[_Type]) -> _Type:
        return _Type(children[0].token, (), tuple(sort for each in children for sort in each.sorts()))

    def mapping(self, children: list[_Type]) -> _Type:
        return _Type(children[0].token, children[0].sorts(), children[1].sorts())

    def declared(self, children: list[Any]) -> _Declaration:
        token, arguments, results = children[1]
        if len(results) > 1:
            raise _Refused(token, "a product of types can stand only before >", "bad-tptp")
        return _Declaration(_plain_name(children[0]), Signature(arguments, results[0]))

    def statement(self, children: list[Any]) -> Formula:
        ((token, term),) = children
        if type(term) is not Apply:
            raise _Refused(token, f"{token} is not a statement, which starts with a small letter", "bad-tptp")
        if token in ("$true", "$false") and not term.args:
            return Connective("and" if token == "$true" else "or", ())
        if token == "$distinct" and len(term.args) <= MAX_DISTINCT:
            return Connective("and", tuple(Negation(Equal(*pair)) for pair in combinations(term.args, 2)))
        _argument(children[0])
        return Predicate(term.name, term.args)

    def equation(self, children: list[Any]) -> Formula:
        equal = Equal(_argument(children[0]), _argument(children[2]))
        return equal if children[1] == "=" else Negation(equal)

    def application(self, children: list[Any]) -> tuple[lark.Token, LogicTerm]:
        return children[0], Apply(_name(children[0]), tuple(map(_argument, children[1:])))

    def variable(self, children: list[Any]) -> tuple[lark.Token, LogicTerm]:
        return children[0], Var(str(children[0]))

    def object(self, children: list[Any]) -> tuple[lark.Token, LogicTerm]:
        return children[0], Const(_name(children[0]))

    def number(self, children: list[Any]) -> tuple[lark.Token, LogicTerm]:
        (token,) = children
        try:
            return token, Const(exact(Fraction(token) if "/" in token else Decimal(token)))
        except (Error, ArithmeticError, ValueError):
            raise _Refused(token, f"this is not a number of at most {MAX_DIGITS:,} digits", "bad-tptp") from None


def _argument(child: tuple[lark.Token, LogicTerm]) -> LogicTerm:
    token, term = child
    if type(term) is Apply and term.name[0] == "$":
        raise _Refused(token, f"{token} is not supported here", "unsupported-tptp")
    return term


@cache
def _parser() -> lark.Lark:
    return lalr_parser("tptp", __name__, transformer=_Builder())
