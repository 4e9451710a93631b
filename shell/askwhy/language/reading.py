"""Whole texts, and the queries, facts and actions that are typed against a program."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from askwhy.contract import Modules
from askwhy.errors import Error, LoadError, Source
from askwhy.language.actions import actions
from askwhy.language.analysis import Analysis
from askwhy.language.chances import plain_reads
from askwhy.language.checks import CHECKS
from askwhy.language.dating import without_on
from askwhy.language.declarations import collect_words
from askwhy.language.dependencies import Dependencies
from askwhy.language.entities import adopt_items
from askwhy.language.expressions import Resolver
from askwhy.language.facts import conflicts, facts, row
from askwhy.language.forms import Form
from askwhy.language.implied import fill_in
from askwhy.language.needed_values import needing_values
from askwhy.language.parser import parse_part
from askwhy.language.sources import Gathering, Text, page_of
from askwhy.language.statements import Assembly
from askwhy.language.typecheck import TypeChecker, type_errors
from askwhy.language.vocabulary import AlreadyReported, Vocabulary
from askwhy.model.collector import collector_paused
from askwhy.model.program import Fact, Program
from askwhy.model.syntax import Action, Condition, Expression
from askwhy.values import Row

if TYPE_CHECKING:
    from askwhy.model.formulas import Formula

_Result = TypeVar("_Result")

typed_in: ContextVar[Path | None] = ContextVar("typed_in", default=None)
"""The folder whose files a query may name. Only the terminal sets it: a program's queries may come from anybody."""


@collector_paused()
def read(texts: Sequence[Text], modules: Modules, edited: Mapping[Path, str] | None = None) -> Analysis:
    """The texts as one program; a `LoadError` with everything that is wrong.

    `edited` gives the text to read in place of what some files hold.
    """
    errors: list[Error] = []
    program = Assembly(Gathering(texts, edited or {}, errors), modules, errors).program()
    dependencies = Dependencies(program)
    # The normal form depends on static types, so these are checked first.
    errors += type_errors(program, dependencies)
    analysis = Analysis(program, dependencies)
    errors += [error for check in CHECKS for error in check(analysis)]
    _refuse(errors, program.sources)
    return analysis


def read_query(text: str, program: Program, modules: Modules) -> Condition:
    def resolve(resolver: Resolver, form: Form) -> Condition:
        written = resolver.condition(form, top=True)
        adopt_items(program, written)
        condition = needing_values(without_on(written, program), program)
        checker = TypeChecker(program)
        checker.condition(condition, {})
        resolver.errors += (*checker.errors, *plain_reads(program, [condition]))
        return condition

    return _read_part("expression", Source("<query>", text), program, modules, resolve)


def read_expression(source: Source, start: int, end: int, program: Program, modules: Modules) -> Expression:
    """A stretch of some other text, such as what a letter has between braces."""

    def resolve(resolver: Resolver, form: Form) -> Expression:
        if form.type == "NAME":
            resolver.declaration(form)
        written = resolver.expression(form)
        adopt_items(program, written)
        expression = without_on(written, program)
        checker = TypeChecker(program)
        checker.type_of(expression, {})
        resolver.errors += (*checker.errors, *plain_reads(program, [expression]))
        return expression

    return _read_part("expression", source, program, modules, resolve, start, end)


def read_formula(text: str, program: Program) -> Formula:
    """What follows `formula:`, in the names that the program has."""
    from askwhy.language.formulas import FormulaReader

    def resolve(resolver: Resolver, form: Form) -> Formula:
        return FormulaReader(resolver, defines=False).formula(form)

    return _read_part("logic", Source("<formula>", text), program, dict, resolve)


def read_facts(text: str, program: Program) -> list[Fact]:
    """What follows `fact`."""
    stated = _read_part(
        "fact_list", Source("<facts>", text), program, dict, lambda resolver, form: facts(resolver, form.children[::2])
    )
    _refuse(list(conflicts(stated)), ())
    return stated


def read_actions(text: str, program: Program, modules: Modules) -> tuple[Action, ...]:
    """What follows `do`."""

    def resolve(resolver: Resolver, form: Form) -> tuple[Action, ...]:
        written = actions(resolver, form, in_method=True)
        adopt_items(program, *written)
        steps = tuple(without_on(step, program) for step in written)
        checker = TypeChecker(program)
        checker.actions(steps, {})
        resolver.errors += (*checker.errors, *plain_reads(program, steps))
        return steps

    return _read_part("action_list", Source("<actions>", text), program, modules, resolve)


def read_questions(text: str, program: Program) -> tuple[set[str], set[tuple[str, Row]]]:
    """A list like `state, age(ann)`: the questions that are named whole, and those named with arguments."""
    names: set[str] = set()
    keys: set[tuple[str, Row]] = set()

    def resolve(resolver: Resolver, form: Form) -> None:
        for each in form.children[::2]:
            head = each.children[each.type == "denial"]
            try:
                found = resolver.declaration(head.name)
                if found.kind != "question" or len(each.children) > 1:
                    hint = "Name only questions, as in: state, age(ann)"
                    raise resolver.error(each, "wrong-kind", f"{resolver.page.written(each)} is not a question", hint)
                if head.type == "NAME":
                    names.add(found.name)
                else:
                    keys.add((found.name, row(resolver, head, found)))
            except Error as error:
                resolver.errors.append(error)

    _read_part("fact_list", Source("<questions>", text), program, dict, resolve)
    return names, keys


def _read_part(
    goal: str,
    source: Source,
    program: Program,
    modules: Modules,
    resolve: Callable[[Resolver, Form], _Result],
    start: int = 0,
    end: int | None = None,
) -> _Result:
    page = page_of(source)
    page.namespaces = program.namespaces
    try:
        form = parse_part(goal, page, start, end)
    except Error as error:
        raise LoadError([error]) from None
    errors: list[Error] = []
    own: set[str] = set()
    collect_words(form, own)
    vocabulary = Vocabulary(program.declarations, (program.words, own), modules, program.modules, errors)
    vocabulary.as_of = program.as_of
    vocabulary.has_optional = program.has_optional
    vocabulary.symbols.update(program.symbols)
    try:
        result = resolve(Resolver(vocabulary, page, typed_in.get()), form)
    except Error as error:
        errors.append(error)
    _refuse(errors, ())
    fill_in(program, vocabulary.bases)
    return result


def _refuse(errors: list[Error], sources: Sequence[Source]) -> None:
    """Raise the errors, each once, in the order of the text."""
    if errors:
        rank = {source: position for position, source in enumerate(sources)}
        shown = {(error.span, error.message): error for error in errors if not isinstance(error, AlreadyReported)}

        def place(error: Error) -> tuple[int, int, int]:
            span = error.span
            return (rank.get(span.source, len(rank)), span.line, span.column) if span else (len(rank), 0, 0)

        raise LoadError(sorted(shown.values(), key=place))
