"""Forms to actions."""

from __future__ import annotations

import re

from askwhy.errors import Error
from askwhy.language.constants import unescaped
from askwhy.language.expressions import Resolver
from askwhy.language.forms import Form
from askwhy.language.parser import parse_part
from askwhy.language.vocabulary import AlreadyReported, noun
from askwhy.model.builtins import BUILTINS
from askwhy.model.program import Declaration
from askwhy.model.syntax import (
    Action,
    Add,
    Assign,
    Change,
    Constant,
    Expression,
    Print,
    Remove,
    Require,
    Stop,
    Task,
    Wildcard,
)

_TEMPLATE_PIECE = r"\{\{|\}\}|\{[^{}]*\}|[{}]|[^{}]+"
_USAGE = {
    "add": "add item(milk)",
    "remove": "remove item(milk)",
    "change": "change ?item (size: large)",
    "print": 'print "text"',
    "require": "require ?n > 0",
}


def actions(resolver: Resolver, action_list: Form, *, in_method: bool = False) -> tuple[Action, ...]:
    found = []
    for form in action_list.children[::2]:
        resolver.in_action = form.type != "require"
        try:
            if form.type == "require" and not in_method:
                hint = "In a reaction, put the condition after `when`."
                raise resolver.error(form, "misplaced-require", "`require` is a step of a method", hint)
            if action := _action(resolver, form):
                found.append(action)
        except Error as error:
            resolver.errors.append(error)
    resolver.in_action = False
    return tuple(found)


def _action(resolver: Resolver, form: Form) -> Action | None:
    span, parts = resolver.span(form), form.children
    match form.type:
        case "add":
            relation = _relation(resolver, parts[1])
            return Add(relation.name, resolver.arguments(parts[1], relation, pattern=False), span)
        case "remove" if parts[1].type == "VARIABLE":
            return Remove(_behind(resolver, parts[1]).name, parts[1].text[1:], (), span)
        case "remove":
            relation = _relation(resolver, parts[1])
            return Remove(relation.name, None, resolver.arguments(parts[1], relation, pattern=True), span)
        case "change":
            relation = _behind(resolver, parts[1])
            slots = resolver.placed(form, relation.name, relation.field_names, form.arguments)
            args = tuple(resolver.argument(slot) if slot and slot.text != "_" else Wildcard() for slot in slots)
            return Change(relation.name, parts[1].text[1:], args, span)
        case "print" if parts[1].type == "STRING":
            return Print(_template(resolver, parts[1]), span)
        case "print":
            return Print((resolver.expression(parts[1]),), span)
        case "require":
            return Require(resolver.condition(parts[1]), span)
        case "assign":
            return Assign(parts[0].text[1:], resolver.expression(parts[2]), span)
        case "module_call":
            return Assign(None, resolver.expression(form), span)
    return _named_action(resolver, form)


def _named_action(resolver: Resolver, form: Form) -> Action | None:
    name, span = form.name.text, resolver.span(form)
    found = resolver.declarations.get(name)
    if found and found.kind == "task":
        return Task(name, resolver.arguments(form, found, pattern=True), span)
    if found and found.kind == "function":
        return Assign(None, resolver.expression(form), span)
    if form.text in ("stop", "nothing"):
        return Stop(span) if name == "stop" else None
    if name in _USAGE:
        raise resolver.error(form, "not-an-action", f"`{name}` takes no brackets of its own", f"Type: {_USAGE[name]}")
    written = resolver.page.written(form)
    if found or name in BUILTINS:
        hint = f"Type: add {written}" if found and found.kind == "relation" else f"To keep its value: ?x = {written}"
        what = noun(found) if found else "a built-in function"
        raise resolver.error(form, "not-an-action", f"{name} is {what}, not something to do", hint)
    advice = f"Say how to do it with a `method`, or state a fact with: add {written}"
    raise resolver.undefined(form.name, advice, ["stop", "nothing"])


def _relation(resolver: Resolver, head: Form) -> Declaration:
    found = resolver.declaration(head.name, f"Declare it: relation {head.name.text}(...)")
    if found.kind != "relation":
        message = f"actions add and remove the facts of relations, but {found.name} is {noun(found)}"
        raise resolver.error(head, "wrong-kind", message, "Keep what changes in a relation.")
    return found


def _behind(resolver: Resolver, variable: Form) -> Declaration:
    if relation := resolver.handles.get(variable.text[1:]):
        return resolver.declarations[relation]
    if variable.text[1:] in resolver.faulty_handles:
        raise AlreadyReported
    hint = resolver.vocabulary.suggest(variable.text, [f"?{handle}" for handle in resolver.handles])
    hint = hint or f"Put `as {variable.text}` after the condition that matches the fact."
    raise resolver.error(variable, "not-a-handle", f"{variable.text} does not name a fact", hint)


def _template(resolver: Resolver, literal: Form) -> tuple[Expression, ...]:
    page = resolver.page
    pieces: list[Expression] = []
    text = ""
    for match in re.compile(_TEMPLATE_PIECE).finditer(page.text, literal.start + 1, literal.end - 1):
        piece = match[0]
        if piece in ("{", "}") or (piece[0] == "{" and piece[-1] == "}" and not piece[1:-1].strip()):
            hint = "Put a value between braces, as in {?x}. Type {{ or }} to print a brace."
            raise Error("bad-placeholder", "this brace holds no value", page.between(*match.span()), hint)
        if piece in ("{{", "}}"):
            text += piece[0]
        elif piece[0] != "{":
            text += unescaped(piece, literal, page)
        else:
            inside = parse_part("expression", page, match.start() + 1, match.end() - 1)
            if inside.type == "NAME":
                resolver.declaration(inside, f"For the variable, type {{?{inside.text}}}.")
            pieces += [Constant(text)] if text else []
            pieces.append(resolver.expression(inside))
            text = ""
    return (*pieces, Constant(text)) if text or not pieces else tuple(pieces)
