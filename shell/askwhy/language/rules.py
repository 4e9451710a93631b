"""Deductions, reactions and the rows of tables, each from its form."""

from __future__ import annotations

from dataclasses import replace

from askwhy.errors import Span
from askwhy.language.actions import actions
from askwhy.language.chances import checked_chance, exclusive
from askwhy.language.constants import day
from askwhy.language.dating import in_force, no_date
from askwhy.language.decision_tables import YES_NO, Table, TableRow, tests
from askwhy.language.expressions import Resolver
from askwhy.language.facts import needs_value, takes_no_value
from askwhy.language.forms import Form
from askwhy.language.vocabulary import noun
from askwhy.model.program import Conclusion, Reaction, Rule
from askwhy.model.syntax import And, Condition, Not, Truth, conjuncts
from askwhy.values import NUMBER, Value


def deduction(resolver: Resolver, form: Form, name: str, priority: Value, source: str | None) -> Rule:
    condition, unless = condition_in(resolver, form.clause("if")), form.clause("unless")
    exception = resolver.condition(unless) if unless else None
    written = form.children[-1].children[1::2]
    conclusions = []
    for each in written:
        if each.type == "denial":
            conclusions.append(_denial(resolver, each, form))
            continue
        head, value = each.children[0], each.children[2] if len(each.children) == 3 else None
        conclusions.append(conclusion := conclusion_in(resolver, head, value, resolver.span(each)))
        if value and each is not written[-1] and type(conclusion.value) is Truth and value.type != "group":
            message = "it is not clear whether `and` goes on with this value or starts another conclusion"
            raise resolver.error(each, "ambiguous-and", message, "Put brackets around the whole value.")
    chance = form.clause("probability")
    probability = checked_chance(resolver.expression(chance)) if chance else None
    span = resolver.span(form)
    rule = Rule(name, condition, tuple(conclusions), exception, priority, source, None, None, span, probability)
    if written[0].type == "probable_fact":
        rule = exclusive(rule, [resolver.expression(each.children[1].children[-1]) for each in written])
    return with_options(rule, form, resolver)


def reaction(resolver: Resolver, form: Form, name: str, priority: Value, source: str | None) -> Reaction:
    if chance := form.part("probability"):
        hint = "Test probability.of(...) in its condition."
        raise resolver.error(chance, "only-probable", "a reaction cannot have a probability", hint)
    if overrides := form.part("overrides"):
        hint = "Give it a higher priority, and let it remove what the other reaction needs."
        raise resolver.error(overrides, "bad-exception", "only a deduction can override another rule", hint)
    condition = condition_in(resolver, form.clause("when"))
    if unless := form.clause("unless"):
        condition = And((*conjuncts(condition), Not(resolver.condition(unless), resolver.span(unless))))
    steps = actions(resolver, form.children[-1].children[1])
    return Reaction(name, _while_in_force(condition, form, resolver), steps, priority, source, resolver.span(form))


def row_parts(
    resolver: Resolver, table: Table, line: TableRow, with_null: set[int], priority: Value
) -> tuple[list[Condition], list[Conclusion], Value]:
    """The tests and conclusions of a table's row, and its priority, which is the table's unless a cell gives one."""
    conditions: list[Condition] = []
    conclusions = []
    for column, (header, cell) in enumerate(zip(table.headers, line.cells, strict=True)):
        subject = header.children[-1]
        if cell is None:
            continue
        if header.type == "header" and subject.text == "priority" and "priority" not in resolver.declarations:
            priority = priority_in(resolver, cell.children[0])
        elif header.type == "header":
            conditions += tests(resolver, subject, cell, column_has_null=column in with_null)
        elif resolver.declaration(subject.name).kind != "relation":
            conclusions.append(conclusion_in(resolver, subject, cell, resolver.span(cell)))
        elif (holds := YES_NO.get(cell.text.lower())) is None:
            message = f"{subject.name.text} is a relation, so it has no value"
            raise resolver.error(cell, "wrong-kind", message, "Type yes, no or - in this cell.")
        elif holds:
            conclusions.append(conclusion_in(resolver, subject, None, resolver.span(cell)))
    return conditions, conclusions, priority


def with_options(rule: Rule, form: Form, resolver: Resolver) -> Rule:
    """The rule with what its heading, or its table's, says of exceptions and dates."""
    if option := form.part("overrides"):
        rule = replace(rule, overrides=tuple((name.text, resolver.span(name)) for name in option.children[1::2]))
    condition = _while_in_force(rule.condition, form, resolver)
    return rule if condition is rule.condition else replace(rule, condition=condition)


def _while_in_force(condition: Condition, form: Form, resolver: Resolver) -> Condition:
    options = [part for part in form.children if part.type in ("since", "until")]
    if not options:
        return condition
    if (as_of := resolver.vocabulary.as_of) is None:
        raise no_date(f"`{options[0].type}`", resolver.span(options[0]))
    days = {option.type: day(option.children[1], resolver.page) for option in options}
    if len(days) == 2 and days["since"] > days["until"]:
        raise resolver.error(options[-1], "empty-range", f"no day is from {days['since']} to {days['until']}")
    signs = {"since": ">=", "until": "<="}
    tests = [in_force(as_of, signs[option.type], days[option.type], resolver.span(option)) for option in options]
    return And((*tests, *conjuncts(condition)), condition.span)


def _denial(resolver: Resolver, denial: Form, rule: Form) -> Conclusion:
    head = denial.children[1]
    if not rule.part("overrides"):
        hint = "What no rule concludes is false already. Add `unless` to the other rule, or `overrides` to this."
        message = "only a rule that overrides another can conclude `not`"
        raise resolver.error(denial.children[0], "negative-conclusion", message, hint)
    found = resolver.declaration(head.name)
    return Conclusion(found.name, resolver.arguments(head, found, pattern=True), None, resolver.span(denial), True)


def condition_in(resolver: Resolver, form: Form | None) -> Condition:
    return resolver.condition(form, top=True) if form else And(())


def priority_in(resolver: Resolver, form: Form) -> Value:
    priority = resolver.constant(form)
    if not NUMBER.allows(priority):
        raise resolver.error(form, "wrong-type", "a priority must be a number", "The highest wins; 0 is the usual one.")
    return priority


def conclusion_in(resolver: Resolver, head: Form, value: Form | None, span: Span) -> Conclusion:
    found = resolver.declaration(head.name)
    if found.kind not in ("relation", "value"):
        hint = "Give the question a `default`, or conclude another name." if found.kind == "question" else None
        raise resolver.error(head, "wrong-kind", f"{found.name} is {noun(found)}, so no rule can conclude it", hint)
    if found.kind == "relation" and value:
        raise takes_no_value(resolver, head, found)
    if found.kind == "value" and not value:
        raise needs_value(resolver, head, found)
    args = resolver.arguments(head, found, pattern=True, complete=True)
    return Conclusion(found.name, args, resolver.expression(value) if value else None, span)
