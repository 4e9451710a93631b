"""Letting a program's data in: names checked, values copied and typed."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain
from operator import itemgetter
from typing import Any

from askwhy.admission.nested import NestedCase
from askwhy.admission.roster import entities_of
from askwhy.compiler.admission import question_routine, row_routine
from askwhy.engine.store import Answers, BaseFacts
from askwhy.errors import Error, InputError, did_you_mean
from askwhy.language.amounts import repeated_row
from askwhy.language.chances import only_probable
from askwhy.language.unread import unread_fields
from askwhy.model.program import Declaration, Field
from askwhy.model.unknown import Unknown
from askwhy.values import (
    BOOLEAN,
    DATE,
    FALSE,
    NULL,
    SURELY_FEW_BITS,
    TRUE,
    UNKNOWN,
    History,
    Row,
    Term,
    Type,
    Value,
    from_python,
    is_unknown,
    normal_text,
    optional,
    statement,
)
from askwhy.values.histories import is_history
from askwhy.values.objects import fields_in, is_database_row

_KINDS = {"relation": "a relation", "value": "a value", "question": "a question"}
_PLAIN: dict[str, set[type]] = {
    "any": {int, str},
    "text": {str},
    "integer": {int},
    "number": {int},
    "one of": {int, str},
}
_BULK = 64
_TO_OPEN = "To let a case add rows, declare the relation `open`."

Case = Mapping[str, Any] | object
"""A mapping from names to answers and rows, or a dataclass or a pydantic model with such fields."""


class Inputs:
    def __init__(self, base_facts: BaseFacts) -> None:
        self.base_facts = base_facts
        self.compiled = compiled = base_facts.compiled
        self.probabilistic = compiled.program.probabilistic
        self.declarations = compiled.program.declarations
        self.entities = entities_of(base_facts) if compiled.program.entities else None
        self._questions: dict[str, Callable[[object, Answers], bool]] = {}
        """Compiled validators, which pay only from the second case on."""
        self._has_had_a_case = False
        self._admitters: dict[str, Callable[[Row], Row]] = {}

    def declared(self, name: str, *kinds: str) -> Declaration:
        declaration = self.declarations.get(name) if isinstance(name, str) else None
        if declaration is not None and declaration.kind in kinds:
            return declaration
        wanted = " or ".join(_KINDS[kind] for kind in kinds)
        if declaration is None:
            hint = did_you_mean(str(name), [each.name for each in self.declarations.values() if each.kind in kinds])
            raise InputError("unknown-name", f"the base does not have {wanted} named {name}", None, hint)
        hint = "A question has answers, not facts." if declaration.kind == "question" else None
        raise InputError("wrong-kind", f"{name} is a {declaration.kind}, not {wanted}", None, hint)

    def readable(self, name: str, *kinds: str) -> Declaration:
        """Like `declared`, for a name whose truth is wanted."""
        declaration = self.declared(name, *kinds)
        if name in self.probabilistic:
            raise only_probable(name)
        return declaration

    def value(self, item: object, expected: Type, what: str) -> Value:
        try:
            value = self._with_fields(from_python(expected.from_json(item, self.declarations)))
        except Error as error:
            raise InputError(error.code, f"{what}: {error.message}", None, error.hint) from None
        return expected.check(value, what)

    def _with_fields(self, value: Value) -> Value:
        """A term that a program built gets its declaration's field names and checks."""
        if type(value) is tuple and not {Term, tuple}.isdisjoint(map(type, value)):
            return tuple(map(self._with_fields, value))
        declaration = self.declarations.get(value.name) if type(value) is Term else None
        if declaration is None or declaration.kind != "term":
            return value
        return Term(value.name, self.args(declaration, value.args), declaration.field_names)

    def args(self, declaration: Declaration, items: Sequence[object]) -> Row:
        fields = declaration.fields
        if len(items) == len(fields) and all(map(_is_right, items, [field.type for field in fields])):
            return tuple(items)
        name = declaration.name
        if len(items) != len(fields):
            message = f"{name} takes {len(fields)} argument{'s' * (len(fields) != 1)}, not {len(items)}"
            hint = f"Its fields are: {', '.join(declaration.field_names)}." if fields and declaration.written else None
            raise InputError("wrong-arity", message, None, hint)
        word = "the" if declaration.written else "argument"
        pairs = zip(items, fields, strict=True)
        return tuple([self.value(item, field.type, f"{word} {field.name} of {name}") for item, field in pairs])

    # Facts

    def admitter(self, name: str) -> Callable[[Row], Row]:
        """From a tuple of Python objects to a row of a relation, or of a value with the value last."""
        if name not in self._admitters:
            self.declared(name, "relation", "value")
            self._admitters[name] = self.compiled.routine(row_routine, name, forward=False).bind(self)
        return self._admitters[name]

    def row_checker(self, name: str) -> Callable[[Row], Row]:
        declaration = self.declarations[name]
        if declaration.kind == "relation":
            return lambda items: self.args(self.for_rows(name) if _has_null(items) else declaration, items)

        def value_row(items: Row) -> Row:
            if len(items) != len(declaration.fields) + 1:
                raise InputError(
                    "wrong-arity", f"a row of {name} has its {len(declaration.fields)} arguments, then the value"
                )
            return (*self.args(declaration, items[:-1]), self.value(items[-1], declaration.type or Type("any"), name))

        return value_row

    def for_rows(self, name: str) -> Declaration:
        """A declaration in which the fields that no rule reads are optional, since a null there does no harm."""

        def relaxed() -> Declaration:
            declared, unread = self.declarations[name], unread_fields(self.compiled.program, name)
            fields = (Field(each, optional(kind) if each in unread else kind) for each, kind in declared.fields)
            return dataclasses.replace(declared, fields=tuple(fields))

        return self.compiled.once((unread_fields, name), relaxed)

    def by_field(self, name: str, items: Row, named: Mapping[str, object]) -> Row:
        """Arguments given by position and then by name, all by position."""
        declaration = self.declared(name, "relation", "value")
        fields = (*declaration.field_names, *(["value"] if declaration.kind == "value" else []))[len(items) :]
        for field in named:
            if field not in fields:
                hint = did_you_mean(str(field), fields) or f"Its fields are: {', '.join(declaration.field_names)}."
                raise InputError("unknown-field", f"{name} has no field {field} left to fill", None, hint)
        if missing := [field for field in fields if field not in named]:
            raise InputError("wrong-arity", f"this fact of {name} has no {', '.join(missing)}")
        return (*items, *(named[field] for field in fields))

    def rows(self, name: str, given: Any) -> list[Row]:
        """Checked rows from tuples, mappings, dataclasses or a data frame; for a value also from a mapping."""
        declaration, admit = self.declared(name, "relation", "value"), self.admitter(name)
        if hasattr(given, "columns"):
            from askwhy.tables import rows_from_frame

            return rows_from_frame(given, self.for_rows(name))
        if declaration.kind == "value" and (not declaration.fields or isinstance(given, Mapping)):
            return [admit((*args, value)) for args, value in _keyed(declaration, given)]
        if not declaration.fields and isinstance(given, bool):
            return [()] * given
        if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
            raise InputError("bad-value", f"{name} must be a list of rows", None, "Use [] for none.")
        items = list(given)
        if len(items) >= _BULK and self._are_plain(items, self.compiled.catalogue[name].types):
            return items
        rows = []
        for number, item in enumerate(items, 1):
            try:
                rows.append(admit(item if type(item) is tuple else self._as_tuple(declaration, item)))
            except InputError as error:
                raise InputError(error.code, f"row {number}: {error.message}", None, error.hint) from None
        return rows

    def table(self, name: str, given: Any) -> list[Row]:
        """Like `rows` for a whole table, in which two equal rows would silently count as one."""
        rows = self.rows(name, given)
        if name in self.compiled.analysis.amounts.counted_relations and len(set(rows)) < len(rows):
            numbers: dict[Row, int] = {}
            for number, row in enumerate(rows, 1):
                if (first := numbers.setdefault(row, number)) != number:
                    raise repeated_row(name, row, f"as rows {first} and {number}")
        return rows

    def _as_tuple(self, declaration: Declaration, item: Any) -> Row:
        if isinstance(item, Mapping):
            return self.by_field(declaration.name, (), item)
        if is_database_row(item):
            wanted = (*declaration.field_names, *(["value"] if declaration.kind == "value" else []))
            return tuple(item[field] for field in wanted) if set(wanted) <= set(item.keys()) else tuple(item)
        named = fields_in(item, even_unset=True)
        if (
            named
            and declaration.written
            and (not isinstance(item, tuple) or set(declaration.field_names) <= set(named))
        ):
            wanted = (*declaration.field_names, *(["value"] if declaration.kind == "value" else []))
            return self.by_field(declaration.name, (), {field: named[field] for field in wanted if field in named})
        if named:
            return tuple(named.values())
        return tuple(item) if isinstance(item, list | tuple) else (item,)

    @staticmethod
    def _are_plain(rows: list[Any], types: Sequence[Type]) -> bool:
        """Whether these are already right as they are, found a column at a time without a step of Python a row."""
        if set(map(type, rows)) != {tuple} or set(map(len, rows)) != {len(types)}:
            return False
        if all(expected.kind == "any" for expected in types):
            return _are_among(list(chain.from_iterable(rows)), _PLAIN["any"])
        for place, expected in enumerate(types):
            column = list(map(itemgetter(place), rows))
            if not _are_among(column, _PLAIN.get(expected.erased.kind, set())):
                return False
            bounded = expected.low is not None or expected.high is not None
            telling = set(column) if expected.choices else (min(column), max(column)) if bounded else ()
            if not all(map(expected.allows, telling)):
                return False
        return True

    # Answers

    def answer(self, declaration: Declaration, args: Row, item: object, what: str = "") -> Value:
        """`what` names the answer in errors, if its statement should not."""
        expected = declaration.type or BOOLEAN
        if type(item) is bool and expected.kind == "boolean":
            return TRUE if item else FALSE
        if _is_right(item, expected):
            return item
        if is_unknown(item):
            return NULL if item is None and expected.optional else UNKNOWN
        if declaration.varies and isinstance(item, Mapping) and is_history(item):
            return self._history(expected, item, what or statement(declaration.name, args))
        if type(item) is Decimal or type(item) is float:
            # What does not fit goes the long way, which words the error.
            with suppress(Error):
                if expected.allows(number := from_python(item)):
                    return number
        what = what or statement(declaration.name, args)
        return expected.check_answer(self.value(item, expected, what), what)

    def _history(self, expected: Type, changes: Mapping[Any, Any], name: str) -> History:
        history = {}
        for key, item in changes.items():
            since = self.value(key, DATE, f"a date in the history of {name}")
            what = f"{name} since {since}"
            if since in history:
                raise InputError("conflict", f"{what} is given twice", None, "Give one answer for each date.")
            history[since] = expected.check_answer(self.value(item, expected, what), what)
        return History(history.items())

    def key(self, expected: Type, key: object, what: str) -> Value:
        """An argument from a mapping's key."""
        return self.value(_as_key(expected, key), expected, what)

    def answers(self, declaration: Declaration, args: Row, item: object, earlier: Answers) -> Answers:
        """One answer, first, and those that are nested in it. It may refer to the items of the `earlier` answers."""
        if self.entities is None or declaration.name not in self.entities.giving:
            return {(declaration.name, args): self.answer(declaration, args, item)}
        nested = NestedCase(self.entities, self, earlier)
        nested.add_all([(declaration, args, item)])
        return nested.answers()

    def answer_converter(self, name: str) -> Callable[[Row, object], Value]:
        return lambda args, item: self.answer(self.declarations[name], args, item)

    def answer_checker(self, name: str) -> Callable[[object], Any]:
        """From what a case has for a question to what a compiled decision takes."""
        declaration = self.declarations[name]
        missing = None if declaration.default else Unknown("ask", (), (name, ()))

        def check(item: object) -> Any:
            if (answer := self.answer(declaration, (), item)) is UNKNOWN:
                return missing
            return answer if declaration.type else bool(answer)

        return check

    # What a case may give

    def is_filled(self, name: str) -> bool:
        """Whether the base itself gives a relation rows, or a value its value."""
        program = self.compiled.program
        makers = self.base_facts.tables, program.concluding, self.compiled.added_to, self.probabilistic
        return any(name in each for each in makers) or self.declarations[name].default is not None

    def is_input(self, declaration: Declaration) -> bool:
        if declaration.kind == "question":
            return bool(declaration.fields) or (declaration.name, ()) not in self.base_facts.answers
        return declaration.kind in ("relation", "value") and (declaration.open or not self.is_filled(declaration.name))

    def check_is_input(self, name: str, args: Row = ()) -> None:
        """A case gives inputs only. It cannot change the policy, or pass off an earlier result as a new one."""
        declaration = self.declarations[name]
        hint: str | None
        if declaration.kind == "question" and (name, args) in self.base_facts.answers:
            cause, hint = f"the base answers {statement(name, args)}", "Give the question a default instead."
        elif declaration.kind == "question" or self.is_input(declaration):
            return
        elif name in self.compiled.program.concluding:
            cause, hint = f"{name} is for the rules to conclude", _TO_OPEN if declaration.kind == "relation" else None
        elif declaration.kind == "value":
            cause, hint = f"the base sets {name}", "To let a case set it, declare it with `ask`, and a default."
        else:
            cause, hint = f"the base fills {name}", _TO_OPEN
        raise InputError("not-an-input", f"{cause}, so a case cannot give it", None, hint)

    def case(
        self, case: Case, earlier: Answers | None = None, *, hypothetical: bool = False
    ) -> tuple[Answers, dict[str, list[Row]]]:
        """The answers and the facts in what `decide` takes, which may refer to the items of `earlier` answers.

        A `hypothetical` case may give more than inputs.
        """
        if (fields := fields_in(case)) is None:
            raise InputError("bad-value", "a case must be a mapping from names to answers, a dataclass or a model")
        answers: Answers = {}
        facts: dict[str, list[Row]] = {}
        about_items = []
        for name, given in fields.items():
            if (
                name in self._questions
                and given is not None
                and given is not UNKNOWN
                and self._questions[name](given, answers)
            ):
                continue
            declaration = self.declared(name, "question", "relation", "value")
            if declaration.kind != "question":
                if not hypothetical:
                    self.check_is_input(name)
                facts[name] = self.table(name, given)
            elif says_nothing(declaration, given):
                continue
            elif self.entities and name in self.entities.questions:
                about_items.append((declaration, (), given))
            else:
                if name not in self._questions and self._has_had_a_case:
                    self._questions[name] = self.compiled.routine(question_routine, name, forward=False).bind(self)
                seen: set[Row] = set()
                for items, item in _keyed(declaration, given):
                    if (args := self.args(declaration, items)) in seen:
                        raise InputError("conflict", f"{statement(name, args)} is given twice, in two spellings")
                    seen.add(args)
                    answers[name, args] = self.answer(declaration, args, item)
        self._has_had_a_case = True
        if self.entities:
            nested = NestedCase(self.entities, self, earlier or self.base_facts.answers)
            nested.add_all(about_items)
            answers |= nested.answers()
            facts = {name: nested.rows(name, rows) for name, rows in facts.items()}
        stated = () if hypothetical else self.base_facts.answers
        for key in [key for key in answers if key in stated] if stated else ():
            # No answer is not another answer, so the base's stands.
            if answers.pop(key) is not UNKNOWN:
                self.check_is_input(*key)
        return answers, facts


def says_nothing(question: Declaration, given: object) -> bool:
    """Whether what a case has under a question's name leaves it open. None answers an optional one."""
    is_optional = question.type is not None and question.type.optional and not question.fields
    return not is_optional if given is None else type(given) is not dict and is_unknown(given)


def _has_null(items: Row) -> bool:
    return any(item is None or item is NULL for item in items)


def _are_among(items: list[Any], allowed: set[type]) -> bool:
    """Whether all are of these types, all text is in its normal form, and no number has too many digits."""
    kinds = set(map(type, items))
    if str in kinds:
        text = "\n".join(items if len(kinds) == 1 else filter(str.__instancecheck__, items))
        if normal_text(text) != text:
            return False
    if int not in kinds or not kinds <= allowed:
        return kinds <= allowed
    numbers = items if len(kinds) == 1 else filter(int.__instancecheck__, items)
    total: int = sum(map(abs, numbers))
    return total.bit_length() < SURELY_FEW_BITS


def as_text(item: object) -> str:
    if not isinstance(item, str):
        raise InputError("bad-value", f"text is needed here, not a Python {type(item).__name__}")
    return item


def _is_right(item: object, expected: Type) -> bool:
    """Whether an item needs neither copying nor a message."""
    if type(item) is str:
        return item.isascii() and expected.allows(item)
    return type(item) is int and item.bit_length() < SURELY_FEW_BITS and expected.allows(item)


def _keyed(declaration: Declaration, given: Any, args: Row = ()) -> Iterator[tuple[Row, Any]]:
    """Arguments and answers from nested mappings, or from one whose keys are tuples."""
    left = len(declaration.fields) - len(args)
    if left <= 0:
        yield args, given
    elif not isinstance(given, Mapping):
        field = declaration.field_names[len(args)]
        message = f"{declaration.name} needs a mapping from each {field} to its answer"
        raise InputError("bad-value", message, None, f'For example: {{"{declaration.name}": {{"ann": …}}}}')
    else:
        for key, inner in given.items():
            keys = key if left > 1 and isinstance(key, tuple) else (_as_key(declaration.fields[len(args)].type, key),)
            yield from _keyed(declaration, inner, (*args, *keys))


def _as_key(expected: Type, key: object) -> object:
    """JSON has only text for keys, so text is read by the field's type."""
    if not isinstance(key, str) or expected.allows(key) or expected.entity:
        return key
    from askwhy.tables import parse_text

    return parse_text(key, expected)
