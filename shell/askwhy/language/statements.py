"""Statements to a `Program`."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from askwhy.contract import Modules
from askwhy.errors import Error, Span
from askwhy.language import decision_tables
from askwhy.language.actions import actions
from askwhy.language.chances import exclusive
from askwhy.language.collecting import collected
from askwhy.language.constants import string
from askwhy.language.dating import no_date
from askwhy.language.declarations import (
    DECLARING,
    add_implied,
    collect_words,
    default_of,
    detailed,
    outline,
    refuse_repeated_options,
    versions_of,
)
from askwhy.language.entities import declared_entities
from askwhy.language.expressions import Resolver
from askwhy.language.facts import PROBABLE_FACTS, facts, plainly_stated, row
from askwhy.language.forms import Form
from askwhy.language.implied import fill_in
from askwhy.language.plain_facts import PlainFacts
from askwhy.language.rewritings import REWRITINGS
from askwhy.language.rules import conclusion_in, condition_in, deduction, priority_in, reaction, row_parts, with_options
from askwhy.language.sources import Gathering, Statement
from askwhy.language.type_forms import declares_optional, set_currency
from askwhy.language.vocabulary import Vocabulary, noun
from askwhy.model.program import Declaration, Expectation, Fact, Goal, Load, Method, Program, Reaction, Rule, Test
from askwhy.model.syntax import And, Compare, Condition, Constant, Holds
from askwhy.values import DATE, NUMBER, Value

if TYPE_CHECKING:
    from askwhy.model.formulas import Axiom


class Assembly:
    """Names first, so that the order of statements does not matter; then each statement, unless it has an error."""

    def __init__(self, gathering: Gathering, modules: Modules, errors: list[Error]) -> None:
        self._errors = errors
        self._gathering = gathering
        self._declarations = outline(gathering.statements, errors)
        self._words: set[str] = set()
        self.vocabulary = Vocabulary(self._declarations, [self._words], modules, (), errors)
        self.vocabulary.incomplete = gathering.incomplete
        self.vocabulary.doubtful.update(word for text in gathering.skipped for word in re.findall(r"\w+", text))
        self.vocabulary.entities = declared_entities(gathering.statements, errors)
        declaring = (form for form, _, _ in gathering.statements if form.type in DECLARING)
        self.vocabulary.has_optional = any(map(declares_optional, declaring))
        self._stated_words: set[str] = set()
        self._tables: dict[Form, decision_tables.Table] = {}
        self._plain_sheets: set[Form] = set()
        """The tables whose files have no `then`. They are read last, when it is known what else is concluded."""
        self._rule_names: dict[str, Span] = {}
        self._facts: list[Fact] = []
        self._formulas: list[Axiom] = []
        self._parts: dict[type, list[Any]] = {kind: [] for kind in (Rule, Reaction, Method, Goal, Test, Load)}

    def program(self) -> Program:
        statements = self._gathering.statements
        add_implied(self._declarations, statements)
        for statement in statements:
            states = statement.form.type not in ("rule", "reaction", "method")
            collect_words(statement.form, self._stated_words if states else self._words)
        self._words |= self._stated_words
        self._each({"use": self._use, "currency": set_currency})
        self._each(dict.fromkeys(DECLARING, self._declare))
        self._each({"as_of": self._as_of})
        self._each({"table": self._parse_table, "rule": self._claim, "reaction": self._claim, "formula": self._claim})
        self._each({"table": self._parse_plain_sheet})
        self._each({"formula": self._formula})
        self._each(dict.fromkeys(DECLARING, self._default))
        self._each(
            {
                "facts": self._state,
                "plain_facts": self._state,
                "rule": self._rule,
                "reaction": self._reaction,
                "method": self._method,
                "table": self._table,
                "goals": self._goals,
                "test": self._test,
                "load": self._load,
            }
        )
        parts = self._parts
        program = Program(
            self._declarations,
            self._facts,
            parts[Rule],
            parts[Reaction],
            parts[Method],
            list({goal[:2]: goal for goal in parts[Goal]}.values()),
            parts[Test],
            parts[Load],
            self.vocabulary.used,
            self._gathering.sources,
            frozenset(word for word in self._words if not self.vocabulary.stands_alone(word)),
            self._formulas,
            tuple(self.vocabulary.symbols.items()),
            libraries=frozenset(self._gathering.libraries),
            files=frozenset(self._gathering.files),
            as_of=self.vocabulary.as_of,
            entities=self.vocabulary.entities,
            namespaces=self._gathering.namespaces,
        )
        for rewrite in REWRITINGS:
            program = rewrite(program, self._errors)
        fill_in(program, self.vocabulary.bases)
        return program

    def _each(self, readers: dict[str, Callable[[Resolver, Statement], object]]) -> None:
        for statement in self._gathering.statements:
            if reader := readers.get(statement.form.type):
                self._attempt(reader, Resolver(self.vocabulary, statement.page, statement.folder), statement)

    def _attempt(self, reader: Callable[..., object], resolver: Resolver, *args: object) -> None:
        before = len(self._errors)
        try:
            result = reader(resolver, *args)
            if isinstance(result, Rule | Reaction | Method):
                resolver.refuse_forgotten_marks(self._stated_words)
        except Error as error:
            self._errors.append(error)
        else:
            if result is not None and len(self._errors) == before:
                self._parts[type(result)].append(result)

    def _use(self, resolver: Resolver, statement: Statement) -> None:
        known = self.vocabulary.modules()
        for name in statement.form.children[1::2]:
            if name.text not in known:
                self.vocabulary.doubtful.add(name.text)
                hint = self.vocabulary.suggest(name.text, known) or f"There are: {', '.join(sorted(known))}."
                self._errors.append(resolver.error(name, "unknown-module", f"there is no module {name.text}", hint))
            elif name.text not in self.vocabulary.used:
                self.vocabulary.used.append(name.text)

    def _claim(self, resolver: Resolver, statement: Statement) -> None:
        if (name := statement.form.children[1]).type == "NAME":
            _unique(self._rule_names, name.text, resolver.span(name), "rule")

    def _declare(self, resolver: Resolver, statement: Statement) -> None:
        outlined = self._declarations[statement.form.children[1].text]
        if outlined.span == resolver.span(statement.form):
            self._declarations[outlined.name] = detailed(resolver, statement.form, outlined)

    def _as_of(self, resolver: Resolver, statement: Statement) -> None:
        name, earlier = statement.form.children[-1], self.vocabulary.as_of
        self.vocabulary.as_of = earlier or name.text
        if name.text not in self._declarations:
            # Its uses need no errors of their own, but the rewriting needs a name to work with.
            self._declarations[name.text] = Declaration("question", name.text, type=DATE)
            raise resolver.undefined(name, f"Ask for it: ask {name.text}: date")
        found = self._declarations[name.text]
        if earlier not in (None, name.text):
            raise resolver.error(name, "duplicate-name", f"the base is already read as of {earlier}")
        if found.fields or found.varies or found.type is None or found.type.kind not in ("date", "any"):
            hint = f"Declare it as: ask {name.text}: date"
            raise resolver.error(name, "wrong-type", "`as of` needs a question or a value that is one date", hint)

    def _default(self, resolver: Resolver, statement: Statement) -> None:
        declared = self._declarations[statement.form.children[1].text]
        form = statement.form
        if declared.varies and self.vocabulary.as_of is None:
            raise no_date(f"{declared.name} `varies`, and so", declared.span)
        written = form.clause("default") or form.clause("definition")
        if (written or form.part("version")) and declared.span == resolver.span(form):
            before = len(self._errors)
            default = default_of(resolver, written, declared) if written else versions_of(resolver, form, declared)
            if len(self._errors) == before:
                self._declarations[declared.name] = replace(declared, default=default)

    def _state(self, resolver: Resolver, statement: Statement) -> None:
        form = statement.form
        if isinstance(form, PlainFacts):
            self._facts += plainly_stated(resolver, form)
            return
        listed = form.children[1].children[::2]
        self._facts += facts(resolver, [each for each in listed if each.type not in PROBABLE_FACTS])
        for each in listed:
            if each.type in PROBABLE_FACTS:
                self._attempt(self._probable_fact, resolver, each)

    def _probable_fact(self, resolver: Resolver, form: Form) -> Rule:
        conclusions, chances = [], []
        for each in form.children[::2] if form.type == "exclusive_facts" else [form]:
            head, chance = each.children
            conclusion = conclusion_in(resolver, head, None, resolver.span(each))
            args = row(resolver, head, resolver.declaration(head.name))
            conclusions.append(replace(conclusion, args=tuple(map(Constant, args))))
            chances.append(Constant(resolver.constant(chance.children[-1]), resolver.span(chance)))
        return exclusive(Rule("", And(()), tuple(conclusions), span=resolver.span(form)), chances)

    def _formula(self, resolver: Resolver, statement: Statement) -> None:
        from askwhy.language.formulas import FormulaReader
        from askwhy.model.formulas import Axiom

        form = statement.form
        refuse_repeated_options(form, resolver.page)
        named, weighted, source = form.children[1], form.clause("weight"), form.clause("source")
        weight = resolver.constant(weighted) if weighted else None
        if weighted and not NUMBER.allows(weight):
            raise resolver.error(
                weighted, "wrong-type", "a weight must be a number", "Leave it out for a hard formula."
            )
        span = resolver.span(form)
        name = named.text if named.type == "NAME" else self._fresh(f"formula_{len(self._formulas) + 1}", span)
        formula = FormulaReader(resolver, defines=True).formula(form.children[-1])
        self._formulas.append(Axiom(name, formula, weight, string(source, resolver.page) if source else None, span))

    def _heading(self, resolver: Resolver, form: Form) -> tuple[str, Value, str | None]:
        """The name, priority and source of a rule or a table."""
        refuse_repeated_options(form, resolver.page)
        name, priority, source = form.part("NAME"), form.clause("priority"), form.clause("source")
        number = len(self._parts[Rule]) + len(self._parts[Reaction]) + 1
        return (
            name.text if name else self._fresh(f"rule_{number}", resolver.span(form)),
            priority_in(resolver, priority) if priority else 0,
            string(source, resolver.page) if source else None,
        )

    def _fresh(self, name: str, span: Span) -> str:
        while name in self._rule_names:
            name += "_"
        self._rule_names[name] = span
        return name

    def _rule(self, resolver: Resolver, statement: Statement) -> Rule:
        return deduction(resolver, statement.form, *self._heading(resolver, statement.form))

    def _reaction(self, resolver: Resolver, statement: Statement) -> Reaction:
        return reaction(resolver, statement.form, *self._heading(resolver, statement.form))

    def _method(self, resolver: Resolver, statement: Statement) -> Method:
        form = statement.form
        head = form.children[1]
        task = resolver.declaration(head.name)
        if task.kind != "task":
            message = f"{task.name} is {noun(task)}, so a task cannot have that name"
            raise resolver.error(head.name, "duplicate-name", message, f"It is defined at {task.span}.")
        args = resolver.arguments(head, task, pattern=True)
        condition = condition_in(resolver, form.clause("if"))
        steps = actions(resolver, form.children[-1].children[1], in_method=True)
        return Method(task.name, args, condition, steps, resolver.span(form))

    def _parse_plain_sheet(self, resolver: Resolver, statement: Statement) -> None:
        form, plain = statement.form, self._plain_sheets
        if form not in plain:
            return
        marked = [table for each, table in self._tables.items() if each not in plain]
        taken = {name for each in plain if each in self._tables for name in self._tables[each].concluded}
        results = decision_tables.awaiting_rules(self._declarations, self._gathering.statements, marked)
        # A value that is named like a sheet is that sheet's, whatever else gives it too.
        results -= {each.children[1].text for each in plain}
        if (own := self._declarations.get(form.children[1].text)) and own.kind == "value":
            results.add(own.name)
        self._parse_table(resolver, statement, results)
        if shared := sorted(taken & self._tables[form].concluded):
            message = f"{shared[0]} is a column of two sheets without `then`, so it is not clear which gives it"
            raise resolver.error(form, "missing-column", message, "Put `then` before the columns that each decides.")

    def _parse_table(self, resolver: Resolver, statement: Statement, results: set[str] | None = None) -> None:
        try:
            table = self._tables[statement.form] = decision_tables.parse_table(
                statement, self._declarations, self._errors, results or ()
            )
        except Error as error:
            if error.code == "missing-column" and results is None:
                self._plain_sheets.add(statement.form)
                return
            error.span = error.span or resolver.span(statement.form)
            self.vocabulary.incomplete = True
            raise
        decision_tables.define(table, self._declarations, self._words)
        if table.page is not statement.page:
            self._gathering.sources.append(table.page.source)
        self._claim(resolver, statement)

    def _table(self, resolver: Resolver, statement: Statement) -> None:
        heading = self._heading(resolver, statement.form)
        if table := self._tables.get(statement.form):
            first, with_null = len(self._parts[Rule]), decision_tables.columns_with_null(resolver, table)
            pending = table.rows[::-1]
            while pending:
                reader = Resolver(self.vocabulary, table.page, statement.folder)
                self._attempt(self._row, reader, table, with_null, pending, *heading)
            rows = self._parts[Rule][first:]
            if function := statement.form.clause("collect"):
                rows = collected(rows, function, statement, self._declarations, self._fresh)
            self._parts[Rule][first:] = [with_options(rule, statement.form, resolver) for rule in rows]

    def _row(
        self,
        resolver: Resolver,
        table: decision_tables.Table,
        with_null: set[int],
        pending: list[decision_tables.TableRow],
        name: str,
        priority: Value,
        source: str | None,
    ) -> Rule | None:
        """The rule for the next pending row. In a large table it is a template, and may leave more rows pending."""
        line = pending.pop()
        conditions, conclusions, priority = row_parts(resolver, table, line, with_null, priority)
        if not conclusions:
            return None
        span = resolver.span(line.whole)
        condition = And(tuple(conditions), span)
        row_name = self._fresh(f"{name}_{'rows_like' if table.splitter else 'row'}_{line.number}", span)
        rule = Rule(row_name, condition, tuple(conclusions), None, priority, source, name, line.number, span)
        if table.splitter is None:
            return rule
        template, others = table.splitter.template(rule, line.alike)
        for alike in reversed(others):
            pending.append(decision_tables.parse_row(table, *table.splitter.line(alike[0]), alike))
        return template

    def _goals(self, resolver: Resolver, statement: Statement) -> None:
        for head in statement.form.children[1::2]:
            self._attempt(_goal, resolver, head)

    def _test(self, resolver: Resolver, statement: Statement) -> Test:
        form = statement.form
        name = string(form.children[1], resolver.page)
        given, steps = form.clause("given"), form.clause("do")
        stated = facts(resolver, given.children[::2]) if given else []
        performed = actions(resolver, steps, in_method=True) if steps else ()
        expectations = tuple(
            Expectation(_doubted(resolver.condition(each.children[1])), "unknown", resolver.span(each))
            if each.type == "unknown"
            else Expectation(resolver.condition(each), "true", resolver.span(each))
            for each in form.children[-1].children[1::2]
        )
        moves = advance.children[1::2] if (advance := form.part("advance")) else []
        advances = tuple(_move_of_clock(resolver, each) for each in moves)
        return Test(name, tuple(stated), performed, expectations, resolver.span(form), advances)

    def _load(self, resolver: Resolver, statement: Statement) -> Load:
        _, name, file = statement.form.children
        found = resolver.declaration(name, f"Declare its columns first: relation {name.text}(column: type, ...)")
        if found.kind not in ("relation", "value", "question"):
            raise resolver.error(name, "wrong-kind", f"{found.name} is {noun(found)}, so it cannot be loaded")
        return Load(
            found.name,
            str(statement.path(file.children[1], has_parts=True)),
            len(self._facts),
            resolver.span(statement.form),
        )


def _unique(taken: dict[str, Span], name: str, span: Span, kind: str) -> None:
    if name in taken:
        raise Error(
            "duplicate-name", f"there is already a {kind} named {name}", span, f"The first is at {taken[name]}."
        )
    taken[name] = span


def _move_of_clock(resolver: Resolver, form: Form) -> Value:
    if not isinstance(move := resolver.constant(form), datetime | timedelta):
        hint = "For example: advance 2027-05-04T09:00Z, minutes(5)"
        raise resolver.error(form, "wrong-type", "`advance` needs a time or a duration", hint)
    return move


def _doubted(condition: Condition) -> Condition:
    """`unknown v` is said of a value too, which equals itself unless it is unknown."""
    if isinstance(condition, Holds):
        return Compare("=", condition.expression, replace(condition.expression), condition.span)
    return condition


def _goal(resolver: Resolver, head: Form) -> Goal:
    found = resolver.declaration(head.name, "Add a rule that concludes it.")
    if found.kind not in ("relation", "value", "question"):
        raise resolver.error(head, "wrong-kind", f"{found.name} is {noun(found)}, so it cannot be a goal")
    whole = head.type == "NAME" and found.kind == "relation"
    return Goal(found.name, () if whole else row(resolver, head, found), resolver.span(head))
