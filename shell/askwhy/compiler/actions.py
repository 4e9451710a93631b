"""Compiles the actions of reactions and methods."""

from __future__ import annotations

from collections.abc import Sequence

from askwhy.compiler.emitter import Emitter
from askwhy.compiler.linking import ActionLinks
from askwhy.compiler.source import Code, Routine, tuple_of
from askwhy.language.dependencies import reads_in
from askwhy.language.lowering import displayed
from askwhy.model.internal_functions import merged_amounts
from askwhy.model.program import Method
from askwhy.model.syntax import (
    Action,
    Add,
    Assign,
    Change,
    Expression,
    HostCall,
    ModuleCall,
    Print,
    Remove,
    Stop,
    Task,
    Variable,
    Wildcard,
)


def write_actions(cursor: Emitter, actions: Sequence[Action], facts: dict[str, str]) -> None:
    """`facts` has the local with the row of each handle. A `change` points the handle at the new row."""
    for action in actions:
        cursor.span, cursor.scope = action.span or cursor.span, cursor.bound
        if any(
            cursor.catalogue[read.name].kind != "base" and not cursor.catalogue[read.name].direct
            for read, _ in reads_in(action)
        ):
            cursor.write(f"{cursor.code.link(ActionLinks.settler)}()")
        _write(cursor, action, facts)


def write_operands(cursor: Emitter, actions: Sequence[Action]) -> None:
    """Work out and check what `add`, `print` and assignments would use, and change nothing."""
    for action in actions:
        cursor.scope = cursor.bound
        match action:
            case Add(name, args):
                _row(cursor, name, args, None)
            case Print(pieces):
                cursor.write(_pieces(cursor, pieces))
            case Assign():
                _write(cursor, action, {})


def _write(cursor: Emitter, action: Action, facts: dict[str, str]) -> None:
    code = cursor.code
    match action:
        case Add(name, args):
            row = _row(cursor, name, args, None)
            if action in cursor.catalogue.analysis.amounts.merging_adds:
                _refuse_merge(cursor, name, row := cursor.keep(row))
            cursor.write(f"{code.link(ActionLinks.stated, name)}.add({row})")
        case Remove(name, None, args):
            pattern = tuple_of("None" if isinstance(arg, Wildcard) else _known(cursor, arg) for arg in args)
            cursor.write(f"{code.link(ActionLinks.sweeper, name)}({pattern})")
        case Remove(name, str(handle)):
            is_stated = cursor.catalogue[name].kind == "base"
            remove = (
                f"{code.link(ActionLinks.stated, name)}.remove" if is_stated else code.link(ActionLinks.remover, name)
            )
            cursor.write(f"{remove}({facts[handle]})")
        case Change(name, handle, args):
            changed = cursor.keep(_row(cursor, name, args, facts[handle]))
            if name in cursor.catalogue.analysis.amounts.summed_relations:
                _refuse_merge(cursor, name, changed, f" and {changed} != {facts[handle]}")
            done = f"{code.link(ActionLinks.stated, name)}.change({facts[handle]}, {changed})"
            cursor.write(f"if not {done}: {code.link(ActionLinks.change_refuser, name)}({facts[handle]})")
            facts[handle] = changed
        case Print(pieces):
            cursor.write(f"{code.link(ActionLinks.printer)}({_pieces(cursor, pieces)})")
        case Stop():
            cursor.write(f"{code.link(ActionLinks.stopper)}()")
        case Assign(None, ModuleCall() as call):
            cursor.keep(f"known({cursor.optional(_normal(cursor, call))})")
        case Assign(None, HostCall(name, args)):
            given = ", ".join(_known(cursor, arg) for arg in args)
            cursor.write(f"{code.link(ActionLinks.procedure, name)}({given})")
        case Assign(name, expression):
            local = cursor.keep(_known(cursor, expression))
            if name:
                cursor.bind(name, local)
        case Task(name, args):
            is_open = [
                isinstance(arg, Wildcard) or (isinstance(arg, Variable) and arg.name not in cursor.locals)
                for arg in args
            ]
            given = tuple_of("None" if left else _known(cursor, arg) for arg, left in zip(args, is_open, strict=True))
            results = cursor.keep(f"{code.link(ActionLinks.performer, name)}({given})")
            for column, arg in enumerate(args):
                if is_open[column] and isinstance(arg, Variable):
                    cursor.bind(arg.name, cursor.keep(f"{results}[{column}]"))


def _refuse_merge(cursor: Emitter, name: str, row: str, further_test: str = "") -> None:
    code = cursor.code
    error = f"{code.constant(merged_amounts)}({code.constant(name)}, {row}, 'an earlier fact', 'this action')"
    cursor.write(f"if {row} in {code.link(ActionLinks.stated, name)}.rows{further_test}: raise {error}")


def _normal(cursor: Emitter, expression: Expression) -> Expression:
    return cursor.catalogue.analysis.normaliser.expression(expression, cursor.bound)


def _known(cursor: Emitter, expression: Expression) -> str:
    value = cursor.value(_normal(cursor, expression))
    return f"known({value})" if cursor.may_be_unknown(expression) else value


def _pieces(cursor: Emitter, pieces: Sequence[Expression]) -> str:
    return tuple_of(_known(cursor, displayed(piece)) for piece in pieces)


def _row(cursor: Emitter, name: str, args: Sequence[Expression], old: str | None) -> str:
    parts = []
    for column, (arg, field) in enumerate(zip(args, cursor.catalogue.declarations[name].fields, strict=True)):
        if isinstance(arg, Wildcard):
            parts.append(f"{old}[{column}]")
        else:
            parts.append(cursor.keep(_known(cursor, arg)))
            cursor.conform(parts[-1], cursor.type_of(arg), field.type, f"the {field.name} of {name}")
    return tuple_of(parts)


def row_variable(handle: str) -> str:
    """The name, among a step's bindings, of the row that a handle stands for."""
    return f"{handle} row"


def step_routine(code: Code, action: Action, given: Sequence[str], owner: Method | None) -> Routine:
    """One action on its own. Takes the given variables' values, and returns the bindings that it makes."""
    function = Emitter(code, *(parameters := [code.name("a") for _ in given]))
    function.rule, code.tallies = owner, False
    for name, parameter in zip(given, parameters, strict=True):
        function.bind(name, parameter)
    handle = action.handle if isinstance(action, Remove | Change) else None
    facts = {handle: function.locals.get(row_variable(handle)) or f"{function.locals[handle]}.args"} if handle else {}
    write_actions(function, [action], facts)
    made = {name: local for name, local in function.locals.items() if name not in given}
    made |= {row_variable(name): local for name, local in facts.items()}
    function.write(f"return {{{', '.join(f'{code.constant(name)}: {local}' for name, local in made.items())}}}")
    return code.finish(function.function)
