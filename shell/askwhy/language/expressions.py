"""Forms to expressions and conditions, with every name resolved."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, cast

from askwhy.errors import Error
from askwhy.language import constants
from askwhy.language.dating import no_date
from askwhy.language.forms import RUN_OF_TERMS, Form
from askwhy.language.module_calls import module_call
from askwhy.language.naming import Naming
from askwhy.language.vocabulary import AlreadyReported, noun, so_many_arguments
from askwhy.model.builtins import BUILTINS
from askwhy.model.program import Declaration
from askwhy.model.syntax import (
    Aggregate,
    And,
    Atom,
    Call,
    Compare,
    Condition,
    Conditional,
    Constant,
    Construct,
    Expression,
    FieldOf,
    Holds,
    HostCall,
    ListOf,
    Lookup,
    Member,
    Negative,
    Not,
    OnDate,
    Operation,
    Or,
    Quantified,
    Truth,
    Variable,
    Wildcard,
    static_type,
)
from askwhy.values import FALSE, NULL, PERCENT, TRUE, Type, Value, normal_text

AGGREGATES = ("sum", "count", "min", "max", "average", "product", "list", "all", "any")
_CONDITIONS = frozenset(["and", "or", "not", "compare", "member", "handle"])
TAKE_OPERANDS = ("length", "min", "max")
"""A misspelt name would pass as text in these, so their arguments are held to the rule for operands."""
_MEANT = {
    "yes": "Type true, or write the condition by itself.",
    "no": "Type false, or put `not` before the condition.",
    "True": "Type true, in lower case.",
    "False": "Type false, in lower case.",
    "today": "There is no clock. Ask for it: ask today: date",
    "unknown": "Rules cannot test for unknown. Give the question a `default`; in a test, write `expect unknown ...`.",
}
_OTHER_NAMES = {"avg": "average", "mean": "average", "len": "length", "ceil": "ceiling", "exists": "any", "ln": "log"}


class _Term(NamedTuple):
    sign: Any
    value: Expression
    start: int
    end: int


class Resolver(Naming):
    """An error is recorded and a blank stands in for the faulty part, so that the rest is still checked."""

    def arguments(
        self, form: Form, declaration: Declaration, *, pattern: bool, complete: bool = False
    ) -> tuple[Expression, ...]:
        if not form.children and not declaration.fields:
            return ()
        slots = self.placed(form, declaration.name, declaration.field_names, form.arguments)
        if (complete or not pattern) and None in slots:
            missing = [name for name, slot in zip(declaration.field_names, slots, strict=True) if slot is None]
            message = f"{declaration.name} needs {', '.join(missing)} here too"
            raise self.error(form, "missing-field", message, "Only a condition may leave fields out.")
        return tuple([self.argument(slot, pattern) if slot else Wildcard() for slot in slots])

    def argument(self, form: Form, pattern: bool = False) -> Expression:
        """Like `expression`, but any bare word can be text."""
        if form.type == "NAME" and not self.vocabulary.stands_alone(form.text):
            self._bare_words.append(form)
            return Constant(form.text, self.span(form))
        return self.expression(form, pattern)

    def constant(self, form: Form) -> Value:
        before = len(self.errors)
        expression = self.argument(form)
        if len(self.errors) > before:
            raise AlreadyReported
        return constants.evaluate(expression, self.declarations)

    # Expressions

    def expression(self, form: Form, pattern: bool = False) -> Expression:
        """`pattern` says that `_` may stand here."""
        try:
            if form.type in _CONDITIONS:
                return Truth(self.condition(form), self.span(form))
            return self._EXPRESSIONS[form.type](self, form, pattern)
        except Error as error:
            self.errors.append(error)
            return Wildcard()

    def _variable(self, form: Form, _pattern: bool) -> Expression:
        self._variables.append(name := form.text[1:])
        return Variable(name, self.span(form))

    def _number(self, form: Form, _pattern: bool) -> Expression:
        return Constant(constants.number(form, self.page), self.span(form))

    def _percentage(self, form: Form, _pattern: bool) -> Expression:
        constant = self._number(form, False)
        constant.static_type = PERCENT
        return constant

    def _time(self, form: Form, _pattern: bool) -> Expression:
        return Constant(constants.time_or_clock(form, self.page), self.span(form))

    def _string(self, form: Form, _pattern: bool) -> Expression:
        return Constant(normal_text(constants.string(form, self.page)), self.span(form))

    def _date(self, form: Form, _pattern: bool) -> Expression:
        return Constant(constants.day(form, self.page), self.span(form))

    def _boolean(self, form: Form, _pattern: bool) -> Expression:
        return Constant(TRUE if form.text == "true" else FALSE, self.span(form))

    def _wildcard(self, form: Form, pattern: bool) -> Expression:
        if not pattern:
            hint = "Write a value, or a variable such as ?x that a condition binds."
            raise self.error(form, "misplaced-wildcard", "`_` matches anything, but a value is needed here", hint)
        return Wildcard(self.span(form))

    def _word(self, form: Form, pattern: bool) -> Expression:
        word, vocabulary = form.text, self.vocabulary
        if (found := self.declarations.get(word)) and found.type and not found.fields and found.kind != "function":
            return Lookup(word, (), self.span(form))
        if not vocabulary.stands_alone(word) and any(word in words for words in vocabulary.words):
            self._bare_words.append(form)
            return Constant(word, self.span(form))
        if word in self.declarations:
            return self._call(form, pattern)
        if word == "null":
            return Constant(NULL, self.span(form))
        if vocabulary.in_doubt(word):
            raise AlreadyReported
        if word in self._variables:
            raise self.error(form, "missing-question-mark", f"nothing defines {word}", f"Type ?{word} instead.")
        hint = _MEANT.get(word) or vocabulary.suggest(word, self.declarations, *vocabulary.words)
        advice = f'For text, write "{word}" in quotes; for a variable, ?{word}.'
        raise self.error(form, "undefined-name", f"nothing defines {word}", f"{hint} {advice}" if hint else advice)

    def _call(self, form: Form, pattern: bool) -> Expression:
        name = form.name.text
        found = self.declarations.get(name)
        if found is None:
            return self._builtin(form)
        span = self.span(form)
        if found.is_statement:
            return Truth(Atom(name, self.arguments(form, found, pattern=True), None, span), span)
        if found.kind == "term":
            return Construct(name, self.arguments(form, found, pattern=pattern), span)
        if found.kind == "function":
            return HostCall(name, self.arguments(form, found, pattern=False), span)
        if found.kind == "task":
            raise self.error(form, "wrong-kind", f"{name} is a task, so it can only follow `do`")
        return Lookup(name, self.arguments(form, found, pattern=True), span)

    def _builtin(self, form: Form) -> Expression:
        name, given = form.name.text, form.arguments
        builtin = BUILTINS.get(name)
        if builtin is None:
            if name in AGGREGATES:
                hint = f"Say what it goes over, as in {name}(?x for ?x in items) or {name}(?x for pay(_, ?x))."
                raise self.error(form, "missing-for", f"{name} needs `for`", hint)
            advice = f"Declare it with `relation`, `value`, `ask`, `term` or `function`, or state a fact of {name}."
            advice = f"Did you mean {_OTHER_NAMES[name]}?" if name in _OTHER_NAMES else advice
            raise self.undefined(form.name, advice, list(BUILTINS))
        if self.vocabulary.in_doubt(name) and not self.vocabulary.incomplete:
            raise AlreadyReported
        if given:
            could_be_fewer = (name in ("min", "max") and len(given) > 2) or name == "round"
            constants.refuse_thousands(form.children[-1], self.page, could_be_fewer=could_be_fewer)
        most = len(builtin.parameters)
        least = most - builtin.optional
        if len(given) < least or (len(given) > most and not builtin.repeats):
            wanted = f"at least {so_many_arguments(least)}" if builtin.repeats else so_many_arguments(most)
            wanted = f"{least} {'or' if builtin.optional == 1 else 'to'} {wanted}" if builtin.optional else wanted
            message = f"{name} takes {wanted}, but has {len(given) or 'none'} here"
            raise self.error(form, "wrong-arity", message, f"It gives {builtin.summary}.")
        read = self.expression if name in TAKE_OPERANDS else self.argument
        return Call(name, tuple([read(each) for each in given]), self.span(form))

    def _named(self, form: Form, _pattern: bool) -> Expression:
        raise self.error(form, "unknown-field", "built-in functions take their arguments in order, without names")

    def _logic(self, form: Form, _pattern: bool) -> Expression:
        if form.type == "implication":
            hint = "For a value, write (if C then A else B). For a condition, write `not A or B`."
            raise self.error(form, "not-a-formula", "outside a formula, `if ... then` needs an `else`", hint)
        hint = "In a rule, write `not A or B`, all(... for ...) or any(... for ...)."
        raise self.error(form, "not-a-formula", "this can only be said in a formula", hint)

    def _access(self, form: Form, _pattern: bool) -> Expression:
        whole, field = form.children
        if whole.type == "NAME" and whole.text in self.vocabulary.used and whole.text not in self.declarations:
            raise self.error(form, "wrong-arity", "a module's function needs its arguments in brackets")
        if whole.type == "VARIABLE" and (relation := self.handles.get(whole.text[1:])):
            self.position(field, field.text[1:], relation, self.declarations[relation].field_names)
        return FieldOf(self.expression(whole), field.text[1:], self.span(form))

    def _operation(self, form: Form, _pattern: bool) -> Expression:
        left, sign, right = form.children
        operator: Any = sign.text
        if operator == "/":
            constants.refuse_slashed_date(form, self.page)
        return Operation(operator, self.expression(left), self.expression(right), self.span(form))

    def _addition(self, form: Form, _pattern: bool) -> Expression:
        """A very long sum is added up in runs, so that it nests no deeper than a short one."""
        if len(form.children) == 3:
            return self._operation(form, False)
        signs = ["+", *(sign.text for sign in form.children[1::2])]
        terms = [
            _Term(sign, self.expression(each), each.start, each.end)
            for sign, each in zip(signs, form.children[::2], strict=True)
        ]
        if len(terms) > 2 * RUN_OF_TERMS:
            terms = [self._added(terms[start : start + RUN_OF_TERMS]) for start in range(0, len(terms), RUN_OF_TERMS)]
        return self._added(terms).value

    def _added(self, terms: Sequence[_Term]) -> _Term:
        sign, total, start, end = terms[0]
        total = Negative(total, total.span) if sign == "-" else total
        for sign, value, _, end in terms[1:]:
            total = Operation(sign, total, value, self.page.between(start, end))
        return _Term("+", total, start, end)

    def _negative(self, form: Form, _pattern: bool) -> Expression:
        operand = form.children[1]
        if operand.type in ("NUMBER", "PERCENTAGE"):
            constant = Constant(-constants.number(operand, self.page), self.span(form))
            if operand.type == "PERCENTAGE":
                constant.static_type = PERCENT
            return constant
        return Negative(self.expression(operand), self.span(form))

    def _group(self, form: Form, pattern: bool) -> Expression:
        return self.expression(form.children[1], pattern)

    def _list(self, form: Form, pattern: bool) -> Expression:
        constants.refuse_thousands(form, self.page)
        tail = form.clause("tail")
        items = tuple([self.argument(item, pattern) for item in form.items])
        if tail is None and len(known := [item.value for item in items if type(item) is Constant]) == len(items):
            constant = Constant(tuple(known), self.span(form))
            if items and all(static_type(item) is PERCENT for item in items):
                constant.static_type = Type("list", item=PERCENT)
            return constant
        return ListOf(items, self.expression(tail, pattern) if tail else None, self.span(form))

    def _aggregate(self, form: Form, _pattern: bool) -> Expression:
        key = form.part("by")
        name, *_, term, _, over, _ = (part for part in form.children if part is not key)
        function: Any = name.text
        span = self.span(form)
        if function not in AGGREGATES:
            meant = _OTHER_NAMES.get(function, function)
            hint = f"Did you mean {meant}?" if meant in AGGREGATES else self.vocabulary.suggest(function, AGGREGATES)
            hint = hint or f"They are: {', '.join(AGGREGATES)}."
            raise self.error(name, "undefined-name", f"{function} is not an aggregate", hint)
        if key and function != "list":
            raise self.error(key, "misplaced-key", f"only a list has an order, so {function} takes no `by`")
        if function in ("all", "any"):
            return Truth(Quantified(function, self.condition(term), self.condition(over), span), span)
        distinct = form.part("DISTINCT") is not None
        if function == "count" and term.text == "_" and not distinct:
            return Aggregate(function, Constant(1), self.condition(over), False, span)
        parts = self.expression(term), self.condition(over)
        return Aggregate(function, *parts, distinct, span, self.expression(key.children[1]) if key else None)

    def _on_date(self, form: Form, _pattern: bool) -> Expression:
        span = self.span(form)
        if self.vocabulary.as_of is None:
            raise no_date("`on`", span)
        subject, day = self.expression(form.children[0]), self.expression(form.children[2])
        dated: Any = OnDate(subject.condition if type(subject) is Truth else subject, day, span)
        return Truth(dated, span) if type(subject) is Truth else cast("Expression", dated)

    def _conditional(self, form: Form, _pattern: bool) -> Expression:
        test, when_true, when_false = form.children[1::2]
        truth = Truth(self.condition(test), self.span(test))
        return Conditional(truth, self.expression(when_true), self.expression(when_false), self.span(form))

    _EXPRESSIONS: ClassVar[dict[str, Callable[[Any, Form, bool], Expression]]] = {
        "VARIABLE": _variable,
        "NUMBER": _number,
        "STRING": _string,
        "PERCENTAGE": _percentage,
        "DATE": _date,
        "TIME": _time,
        "CLOCK": _time,
        "TRUE": _boolean,
        "FALSE": _boolean,
        "UNDERSCORE": _wildcard,
        "NAME": _word,
        "call": _call,
        "named": _named,
        "module_call": module_call,
        "access": _access,
        "addition": _addition,
        "operation": _operation,
        "negative": _negative,
        "group": _group,
        "list": _list,
        "aggregate": _aggregate,
        "on_date": _on_date,
        "conditional": _conditional,
        "implication": _logic,
        "iff": _logic,
        "quantified": _logic,
    }

    # Conditions

    def condition(self, form: Form, *, top: bool = False) -> Condition:
        """`top` says that it must hold for a reaction or a method to apply, so that it can name a fact with `as`."""
        try:
            return self._condition(form, top)
        except Error as error:
            self.errors.append(error)
            return And(())

    def _condition(self, form: Form, top: bool) -> Condition:
        kind, parts = form.type, form.children
        if kind == "group":
            return self._condition(parts[1], top)
        if kind == "compare":
            return self._comparison(form)
        if kind == "and":
            inner = [self.condition(part, top=top) for part in parts[::2]]
            flat = [each for part in inner for each in (part.parts if type(part) is And else (part,))]
            return And(tuple(flat), self.span(form))
        if kind == "or":
            inner = [self.condition(part) for part in parts[::2]]
            flat = [each for part in inner for each in (part.parts if type(part) is Or else (part,))]
            return Or(tuple(flat), self.span(form))
        if kind == "not":
            return Not(self.condition(parts[1]), self.span(form))
        if kind == "member":
            negated = len(parts) == 4
            member = Member(self.expression(parts[0], True), self.expression(parts[-1]), self.span(form))
            return Not(member, member.span) if negated else member
        if kind == "handle":
            return self._handle(form, top)
        if kind == "NAME":
            if (found := self.declarations.get(form.text)) is None:
                raise self.undefined(form, f'Conclude it in a rule, or ask for it: ask {form.text} "...?"')
            if found.is_statement:
                return Atom(form.text, self.arguments(form, found, pattern=True), None, self.span(form))
            return as_condition(self._call(form, False))
        return as_condition(self.expression(form))

    def _comparison(self, form: Form) -> Condition:
        if len(form.children) == 3:
            left, between, right = form.children
            sign: Any = between.text
            matches = sign == "="
            return Compare(sign, self.expression(left, matches), self.expression(right, matches), self.span(form))
        sides = form.children[::2]
        signs: list[Any] = [sign.text for sign in form.children[1::2]]
        if {sign[0] for sign in signs} not in ({"<"}, {">"}):
            hint = "Join them with `and`, or put brackets around one."
            raise self.error(form, "mixed-chain", "comparisons can be chained only as in 1 <= ?x < 5", hint)
        links = []
        for sign, left, right in zip(signs, sides, sides[1:], strict=False):
            span = self.page.between(left.start, right.end)
            links.append(Compare(sign, self.expression(left), self.expression(right), span))
        return And(tuple(links), self.span(form))

    def _handle(self, form: Form, top: bool) -> Condition:
        matched, _, variable = form.children
        self.faulty_handles.add(variable.text[1:])
        if not top:
            hint = "It cannot be inside `or`, `not`, `unless` or an aggregate."
            raise self.error(variable, "misplaced-handle", "`as` needs a fact that every match has", hint)
        if matched.type not in ("NAME", "call"):
            raise self.error(matched, "misplaced-handle", "`as` must follow a relation's fact, as in item(?n) as ?i")
        found = self.declaration(matched.name)
        if found.kind != "relation":
            raise self.error(matched, "misplaced-handle", f"`as` needs a relation, but {found.name} is {noun(found)}")
        if (handle := variable.text[1:]) in self.handles:
            raise self.error(variable, "repeated-handle", f"?{handle} already names another fact")
        self.handles[handle] = found.name
        self.faulty_handles.remove(handle)
        return Atom(found.name, self.arguments(matched, found, pattern=True), handle, self.span(form))


def as_condition(expression: Expression) -> Condition:
    return expression.condition if type(expression) is Truth else Holds(expression, expression.span)
