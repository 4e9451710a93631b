"""What each name stands for: from its declaration, or else from the first statement that defines it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from askwhy.errors import Error, Span
from askwhy.language.constants import day, string
from askwhy.language.dating import latest_version, no_date
from askwhy.language.expressions import TAKE_OPERANDS, Resolver
from askwhy.language.forms import Form, Page, descendants
from askwhy.language.plain_facts import PlainFacts
from askwhy.language.sources import Statement
from askwhy.language.type_forms import field_type, result_type
from askwhy.language.vocabulary import noun
from askwhy.model.limits import MAX_NESTING
from askwhy.model.program import Declaration, Field
from askwhy.model.syntax import Constant, Expression
from askwhy.values import ANY, BOOLEAN, FALSE, NUMBER, RESERVED, TRUE, Value

DECLARING: dict[str, Any] = {
    "relation": "relation",
    "value": "value",
    "ask": "question",
    "term": "term",
    "function": "function",
}
_HOLD_WORDS = frozenset(["list", "call", "module_call", "change", "labelled", "named", "fact"])


def outline(statements: Sequence[Statement], errors: list[Error]) -> dict[str, Declaration]:
    """The declared names with their kinds and fields, which is all that resolving their details needs."""
    found: dict[str, Declaration] = {}
    for form, page, _ in statements:
        if kind := DECLARING.get(form.type):
            name = form.children[1]
            if earlier := found.get(name.text):
                message = f"{name.text} is already declared, as {noun(earlier)}"
                errors.append(page.error(name, "duplicate-name", message, f"The first is at {earlier.span}."))
                continue
            listed = form.part("fields")
            fields = tuple(Field(field.children[0].text) for field in listed.items) if listed else ()
            has_value = form.part("typed") or form.part("varies") or kind in ("value", "function")
            found[name.text] = Declaration(kind, name.text, fields, ANY if has_value else None, span=page.span(form))
    return found


def implied(kind: Any, name: str, arity: int, span: Span) -> Declaration:
    fields = tuple(Field(str(position + 1)) for position in range(arity))
    return Declaration(kind, name, fields, ANY if kind == "value" else None, written=False, span=span)


def add_implied(declarations: dict[str, Declaration], statements: Sequence[Statement]) -> None:
    """Declare whatever a `fact`, `then`, `add` or `method` defines."""
    for form, page, _ in statements:
        for name, constants, has_value, start, end in form.facts if isinstance(form, PlainFacts) else ():
            if name not in declarations:
                kind = "value" if has_value else "relation"
                declarations[name] = implied(kind, name, len(constants) - has_value, page.between(start, end))
        for kind, head in _defined_by(form):
            if (name := head.name.text) not in declarations:
                declarations[name] = implied(kind, name, len(head.arguments), page.span(head))


def _defined_by(form: Form) -> Iterator[tuple[str, Form]]:
    kind = form.type
    if kind in ("facts", "rule"):
        last = form.children[-1].children
        for stated in last[::2] if kind == "facts" else last[1::2]:
            if stated.type == "exclusive_facts":
                yield from (("relation", each.children[0]) for each in stated.children[::2])
            elif stated.type not in ("denial", "dated_fact"):
                yield "value" if len(stated.children) == 3 else "relation", stated.children[0]
    elif kind in ("reaction", "method"):
        if kind == "method":
            yield "task", form.children[1]
        for action in form.children[-1].children[1].children:
            if action.type == "add":
                yield "relation", action.children[1]


def collect_words(root: Form, words: set[str]) -> None:
    """Add the words that occur as arguments, as list items or as stated values: those are known to be text."""
    if isinstance(root, PlainFacts):
        constants = {constant for fact in root.facts for constant in fact.constants}
        words.update(word for constant in constants - RESERVED if (word := constant.strip('"')).isidentifier())
    for form in [each for each in descendants(root) if each.type in _HOLD_WORDS]:
        if (kind := form.type) == "list":
            places = form.items
        elif kind in ("call", "module_call", "change"):
            places = [] if form.children[0].text in TAKE_OPERANDS else form.arguments
        elif kind == "labelled":
            places = form.children[:1]
        else:
            places = form.children[2:]
        for place in places:
            if place.type == "NAME":
                words.add(place.text)
            elif place.type == "STRING" and (text := place.text[1:-1]).isidentifier():
                words.add(text)


def detailed(resolver: Resolver, form: Form, outlined: Declaration) -> Declaration:
    """A declaration with its types, wording and options, but for its default, which may need names from tables."""
    page = resolver.page
    _refuse_repeats(form, page)
    listed = form.part("fields")
    fields = tuple(
        Field(field.children[0].text, field_type(resolver, field)) for field in (listed.items if listed else ())
    )
    wording, help_text, cost = map(form.clause, ("wording", "help", "cost"))
    source, denial, called = map(form.clause, ("source", "denial_wording", "called"))
    return replace(
        outlined,
        fields=fields,
        type=result_type(resolver, form, BOOLEAN if form.part("varies") else outlined.type),
        wording=_wording(resolver, wording, outlined) if wording else None,
        help=_wording(resolver, help_text, outlined) if help_text else None,
        first=bool(form.part("first") or form.part("whichever")),
        whichever=form.part("whichever") is not None,
        routine=form.part("routine") is not None,
        key=form.part("key") is not None,
        optional=form.type == "relation" and form.part("optional") is not None,
        public=form.part("public") is not None,
        open=form.part("open") is not None,
        keep=_keep(resolver, kept, fields) if (kept := form.clause("keep")) else None,
        clock=form.part("clock") is not None,
        defined=bool(form.part("definition") or form.part("version")),
        varies=form.part("varies") is not None,
        source=string(source, page) if source else None,
        denial=_wording(resolver, denial, outlined) if denial else None,
        called=_wording(resolver, called, outlined) if called else None,
        fixed=form.part("fixed") is not None,
        cost=_cost(resolver, cost) if cost else 1,
    )


def versions_of(resolver: Resolver, form: Form, declared: Declaration) -> Expression:
    """A value's history, as an expression for the version in force."""
    page, versions = resolver.page, {}
    written = [part for part in form.children if part.type == "version"]
    if resolver.vocabulary.as_of is None:
        raise no_date(f"the history of {declared.name}", page.span(written[0]))
    if len(written) > MAX_NESTING:
        hint = "Keep a longer history in a data file, with the dates as a column."
        raise page.error(
            written[MAX_NESTING], "limit-nesting", f"a value may have at most {MAX_NESTING} versions", hint
        )
    for version in written:
        since, source = day(version.children[0].children[1], page), version.clause("source")
        if since in versions:
            raise page.error(version, "conflicting-values", f"{declared.name} has two versions since {since}")
        value = default_of(resolver, version.children[2], declared)
        versions[since] = since, value, string(source, page) if source else declared.source, page.span(version)
    return latest_version(declared.name, resolver.vocabulary.as_of, [versions[since] for since in sorted(versions)])


def default_of(resolver: Resolver, form: Form, declared: Declaration) -> Expression:
    if (declared.type or BOOLEAN).kind == "boolean" and form.text in ("yes", "no"):
        return Constant(TRUE if form.text == "yes" else FALSE, resolver.span(form))
    return resolver.expression(form)


def _refuse_repeats(form: Form, page: Page) -> None:
    refuse_repeated_options(form, page)
    if form.part("first") and (option := form.part("whichever")):
        hint = "`first` waits for earlier rules, and `whichever` does not. Keep one."
        raise page.error(option, "repeated-option", "a value cannot be both `first` and `whichever`", hint)
    names: set[str] = set()
    for field in listed.items if (listed := form.part("fields")) else ():
        if (name := field.children[0].text) in names:
            raise page.error(field, "repeated-field", f"there are two fields named {name}")
        names.add(name)


def refuse_repeated_options(form: Form, page: Page) -> None:
    seen = set()
    for option in form.children:
        if option.type in seen and option.children and option.type != "version":
            hint = "Put `help` before a longer explanation." if option.type == "wording" else None
            raise page.error(option, "repeated-option", f"the {option.type} is given twice", hint)
        seen.add(option.type)


def _keep(resolver: Resolver, form: Form, fields: Sequence[Field]) -> tuple[int, timedelta]:
    duration = resolver.constant(form)
    if not isinstance(duration, timedelta) or duration <= timedelta():
        raise resolver.error(form, "wrong-type", "`keep` needs a duration above zero", "For example: keep minutes(5)")
    times = [column for column, field in enumerate(fields) if field.type.kind == "time" and not field.type.optional]
    if len(times) != 1:
        message = f"`keep` needs exactly one field of the type time, to tell a row's age, and there are {len(times)}"
        raise resolver.error(form, "no-time-field", message, "For example: relation login(user: text, at: time)")
    return times[0], duration


def _cost(resolver: Resolver, form: Form) -> Value:
    cost = resolver.constant(form)
    if not NUMBER.allows(cost) or cost < 0:
        raise resolver.error(form, "wrong-type", "a cost must be a number from 0")
    return cost


def _wording(resolver: Resolver, form: Form, declaration: Declaration) -> str:
    names = declaration.field_names
    for match in re.finditer(r"\{\{|\{([^{}]*)\}", form.text):
        if match[1] is not None and match[1] not in names:
            listed = ", ".join(f"{{{name}}}" for name in names) or "none"
            hint = resolver.vocabulary.suggest(match[1], names) or f"Its fields are: {listed}."
            span = resolver.page.between(form.start + match.start(), form.start + match.end())
            raise Error("bad-placeholder", f"{declaration.name} has no field {match[1]}", span, hint)
    return string(form, resolver.page)
