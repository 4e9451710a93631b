"""A call of a module's function, with each argument read as its parameter wants it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from askwhy.contract import Chances, Parameter, Quote
from askwhy.language import constants
from askwhy.language.forms import Form
from askwhy.language.sources import path_named
from askwhy.language.vocabulary import AlreadyReported
from askwhy.model.syntax import Base, Expression, File, ModuleCall, Quoted, Reference

if TYPE_CHECKING:
    from askwhy.language.expressions import Resolver

_CALL_SETTINGS = ("seconds", "seed")
"""Named arguments that any module function takes."""


def module_call(resolver: Resolver, form: Form, _pattern: bool) -> Expression:
    module, name = form.children[0].text, form.children[1].text[1:]
    if module not in resolver.vocabulary.used:
        if resolver.vocabulary.in_doubt(module):
            raise AlreadyReported
        known = resolver.vocabulary.modules()
        hint = f"Add the line: use {module}" if module in known else resolver.vocabulary.suggest(module, known)
        raise resolver.error(form.children[0], "unknown-module", f"this base uses no module {module}", hint)
    functions = resolver.vocabulary.functions_of(module)
    if name not in functions:
        hint = resolver.vocabulary.suggest(name, functions) or f"It has: {', '.join(functions)}."
        raise resolver.error(form.children[1], "undefined-name", f"{module} has no function {name}", hint)
    function, given = functions[name], form.arguments
    if not function.pure and not resolver.in_action:
        message = f"{module}.{name} has side effects, so it can only follow `do`"
        raise resolver.error(form, "impure-call", message)
    names = [parameter.name for parameter in function.parameters if not parameter.takes_base]
    settings = [setting for setting in _CALL_SETTINGS if setting not in names]
    positional = sum(each.type != "named" for each in given)
    offered = names + settings if positional < len(given) and positional <= len(names) else names[: len(given)]
    slots = dict(zip(offered, resolver.placed(form, f"{module}.{name}", offered, given), strict=True))
    args: dict[str, Expression] = {}
    for parameter in function.parameters:
        if parameter.takes_base:
            args[parameter.name] = Base(parameter.annotation is Chances, resolver.span(form))
        elif slot := slots.get(parameter.name):
            args[parameter.name] = _handed(resolver, slot, parameter)
        elif parameter.required:
            hint = f"Its parameters are: {', '.join(names)}."
            raise resolver.error(form, "wrong-arity", f"{module}.{name} needs {parameter.name}", hint)
    args |= {setting: resolver.expression(slot) for setting in settings if (slot := slots.get(setting))}
    quotes = [arg for arg in args.values() if isinstance(arg, Quoted)]
    resolver.vocabulary.bases += [(arg, quotes) for arg in args.values() if isinstance(arg, Base)]
    return ModuleCall(module, name, tuple(args), tuple(args.values()), resolver.span(form))


def _handed(resolver: Resolver, form: Form, parameter: Parameter) -> Expression:
    if parameter.takes(Quote):
        return _quoted(resolver, form)
    if parameter.takes(Path) and form.type == "STRING":
        path = path_named(form, resolver.page, resolver.folder, has_parts=True, whole=True)
        return File(constants.string(form, resolver.page), str(path.absolute()), resolver.span(form))
    if parameter.takes_values:
        named = resolver.declarations.get(form.text) if form.type == "NAME" else None
        is_table = named and named.kind != "term" and (named.fields or named.kind == "relation")
        return _reference(resolver, form) if is_table and parameter.takes_relation else resolver.argument(form)
    if not parameter.takes_relation:
        hint = "A rule cannot work out which file to read."
        raise resolver.error(form, "wrong-kind", "a file's name, in quotes, is needed here", hint)
    return _reference(resolver, form)


def _quoted(resolver: Resolver, form: Form) -> Expression:
    from askwhy.language.formulas import FormulaReader
    from askwhy.model.formulas import free_variables

    reader = FormulaReader(resolver, defines=False)
    formula = reader.formula(form)
    free = tuple(resolver.expression(reader.variables[name]) for name in free_variables(formula))
    return Quoted(formula, free, resolver.span(form))


def _reference(resolver: Resolver, form: Form) -> Expression:
    if form.type != "NAME" or resolver.declaration(form).kind not in ("relation", "value", "question"):
        hint = "Write its name alone, without brackets or quotes."
        raise resolver.error(form, "wrong-kind", "the name of a relation or a value is needed here", hint)
    return Reference(form.text, resolver.span(form))
