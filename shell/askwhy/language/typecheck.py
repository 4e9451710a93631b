"""Type checking. What is not declared is inferred, and only a clash that no data could avoid is an error."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, combinations

from askwhy.errors import Error
from askwhy.language.dependencies import Dependencies
from askwhy.language.expression_types import ExpressionChecker, Scope, clash, spoken, written
from askwhy.language.units import adopt, clash_hint, has_unit, joined, units_clash
from askwhy.model import syntax as s
from askwhy.model.program import Declaration, Program, Rule
from askwhy.values import ANY, BOOLEAN, LIST, NULL, NUMBER, PERCENT, Term, Type, Value, common, family_of


def type_errors(program: Program, dependencies: Dependencies) -> list[Error]:
    """Check a whole program, and leave the static types on its expressions and declarations."""
    checker = TypeChecker(program)
    checker.infer(chain.from_iterable(dependencies.components))
    return checker.check_the_rest()


class TypeChecker(ExpressionChecker):
    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self._concluded: dict[str, list[Sequence[Type]]] = {}
        self._stated: dict[str, list[tuple[Value, ...]]] = {}
        self._percentages: set[str] = set()
        """The values that a fact states as a percentage."""
        self._open: set[str] = set()
        """The names that get rows of types that cannot be seen from here."""

    def infer(self, order: Iterable[str]) -> None:
        """Check the rules. `order` has each name after those that it reads, so one pass infers all but cycles."""
        program = self._program
        for fact in program.facts:
            self._stated.setdefault(fact.name, []).append(fact.args if fact.value is None else (*fact.args, fact.value))
            if fact.value is not None and fact.span and fact.span.source.text.endswith("%", 0, fact.span.end):
                self._percentages.add(fact.name)
        self._open.update(load.name for load in program.loads)
        for steps in program_actions(program):
            self._open.update(step.name for step in steps if isinstance(step, s.Add | s.Change))
        self._open.update(fact.name for test in program.tests for fact in test.given)
        checked: set[Rule] = set()
        for name in order:
            for rule, _ in program.concluding.get(name, ()):
                if rule not in checked:
                    checked.add(rule)
                    self._rule(rule)
            self._infer(self._declarations[name])

    def check_the_rest(self) -> list[Error]:
        program = self._program
        for reaction in program.reactions:
            self.actions(reaction.actions, self.condition(reaction.condition, {}))
        for method in program.methods:
            self.actions(method.actions, self.condition(method.condition, {}))
        for test in program.tests:
            self.actions(test.actions, {})
            for expectation in test.expectations:
                self.condition(expectation.condition, {})
        return self.errors

    def _rule(self, rule: Rule) -> None:
        self._rows = rule.rows
        given: Scope = {}
        for each in rule.conclusions:
            for arg, field in zip(each.args, self._declarations[each.name].fields, strict=True):
                if field.type.matters_statically:
                    self._bind(arg, field.type, given)
        scope = self._conjunction(rule.body, {}, given)
        for each in rule.conclusions:
            row = each.args if each.value is None else (*each.args, each.value)
            self._concluded.setdefault(each.name, []).append(self._row(each.name, row, scope, stores=True))

    def _infer(self, declared: Declaration) -> None:
        name, columns = declared.name, self._columns(declared.name)
        default = ANY
        if declared.default:
            scope = dict(declared.fields)
            default = self._fit(declared.default, declared.type or BOOLEAN, f"the default of {name}", scope, True)
        if declared.kind not in ("relation", "value"):
            return
        for position, column in enumerate(columns):
            is_value = position == len(declared.fields)
            # A program may hand anything to the untyped field of a relation that the base declares.
            is_collected = declared.generated and not declared.undated and position == len(columns) - 1
            if column is ANY and (is_value or is_collected or (declared.kind == "relation" and not declared.written)):
                samples = {type(row[position]): row[position] for row in self._stated.get(name, ())}
                found = [ANY if kind is Term else family_of(sample) for kind, sample in samples.items()]
                found += [row[position] for row in self._concluded.get(name, ())]
                found += [default] if is_value and declared.default else []
                # One column of a relation, or a value stated for several keys, often mixes amounts with counts.
                found += [PERCENT] if name in self._percentages and not declared.fields else []
                is_mixed = not (is_value or is_collected) and len({each.kind for each in found}) > 1
                inferred = common(found) if is_mixed else joined(found)
                if inferred.matters_statically:
                    columns[position] = declared.static_types[position] = inferred
                elif name not in self._open:
                    columns[position] = inferred
                if is_collected or not declared.fields:
                    self._one_unit(name, found)

    def _one_unit(self, name: str, found: Sequence[Type]) -> None:
        """The rules for a value that has no declared type must still agree on its unit."""
        units = [each for each in dict.fromkeys(found) if has_unit(each)]
        if clashing := next((pair for pair in combinations(units, 2) if units_clash(*pair)), None):
            conclusion = self._program.concluding[name][-1][1] if name in self._program.concluding else None
            message = f"{name} is {spoken(clashing[0])} in one place, but {spoken(clashing[1])} in another"
            span = (conclusion or self._declarations[name]).span
            self.errors.append(Error("unit-clash", message, span, clash_hint(*clashing)))

    def condition(self, node: s.Condition, outer: Scope) -> Scope:
        """Check a condition, and give the types of the variables once it holds."""
        return self._conjunction(s.conjuncts(node), outer)

    def _conjunction(self, parts: Sequence[s.Condition], outer: Scope, given: Scope | None = None) -> Scope:
        """`given` has the types of the variables that a caller binds if no atom does."""
        scope = dict(outer)
        if not given and not s.any_has(s.Has.VARIABLE, *parts):
            for part in parts:
                self._part(part, scope)
            return scope
        for part in parts:
            if type(part) is s.Atom:
                for arg, column in zip(part.args, self._columns(part.name), strict=False):
                    self._bind(arg, column, scope)
                if part.handle:
                    scope[part.handle] = Type("term", term=part.name)
        for name, kind in given.items() if given else ():
            if scope.get(name, ANY) is ANY:
                scope[name] = kind
        for part in sorted(parts, key=lambda part: _bound_by(part) is None):
            self._part(part, scope)
        return scope

    def _bind(self, pattern: s.Expression, kind: Type, scope: Scope) -> None:
        if type(pattern) is s.Variable:
            if scope.get(pattern.name, ANY) is ANY:
                scope[pattern.name] = kind
        elif type(pattern) is s.Construct:
            for arg, field in zip(pattern.args, self._declarations[pattern.name].fields, strict=True):
                self._bind(arg, field.type, scope)
        elif type(pattern) is s.ListOf and kind.item:
            for item in pattern.items:
                self._bind(item, kind.item, scope)

    def _part(self, node: s.Condition, scope: Scope) -> None:
        if type(node) is s.Compare:
            self._comparison(node, scope)
        elif type(node) is s.Atom:
            if node.args:
                self._row(node.name, node.args, scope)
        elif type(node) is s.Not or type(node) is s.Or or type(node) is s.And:
            for part in s.children(node):
                (self.condition if part.contents else self._part)(part, scope)  # type: ignore[arg-type]
        else:
            self._other_part(node, scope)

    def _other_part(self, node: s.Condition, scope: Scope) -> None:
        match node:
            case s.Quantified():
                self.condition(node.test, self.condition(node.over, scope))
            case s.Member():
                self._membership(node, scope)
            case s.Holds(expression):
                if clash(found := self.type_of(expression, scope), BOOLEAN):
                    text = written(expression)
                    hint = f"Compare it with something, as in {text} = ...."
                    self._complain(node, f"a condition is needed here, but {text} is {spoken(found)}", hint)

    def _comparison(self, node: s.Compare, scope: Scope) -> None:
        left, right = self.type_of(node.left, scope), self.type_of(node.right, scope)
        if left is NUMBER is right and node.operator != "=":
            return
        sides = ((node.left, node.right, right), (node.right, node.left, left))
        if clash(left, right):
            what = f"{written(node.left)} is {spoken(left)}, but {written(node.right)} is {spoken(right)}"
            self._complain(node, f"these cannot be compared: {what}", _comparison_hint(left, right))
            return
        self._in_one_unit("these cannot be compared", (node.left, node.right), (left, right), node)
        for side, other, _ in sides:
            if type(side) is s.Constant and side.value is NULL:
                self._null_test(node, other)
        if node.operator in ("=", "!="):
            for side, other, kind in sides:
                for constant in self._constants(side, kind) if kind.choices or kind.item else ():
                    self._among(constant, constant.value, kind, other)
                if node.operator == "=":
                    self._bind(side, kind, scope)
        elif BOOLEAN in (left, right):
            self._complain(node, f"true and false have no order, so {node.operator} cannot compare them")
        elif entity := left.entity or right.entity:
            self._complain(node, f"items of {entity} have no order", "Compare something about them, such as a date.")

    def _null_test(self, node: s.Compare, subject: s.Expression) -> None:
        if node.operator not in ("=", "!="):
            self._complain(node, "null has no order", "Test for it with = null or != null.")
        elif type(subject) is s.Lookup:
            declared = self._declarations[subject.name]
            known = declared.type or ANY
            if not known.optional and (declared.kind == "question" or not known.allows(NULL)):
                hint = f"If it can be absent, declare it: {known} optional."
                if declared.kind == "value":
                    hint += f" To test whether it has a value, type {written(subject)} = _."
                self._complain(node, f"{written(subject)} is never null", hint)

    def _membership(self, node: s.Member, scope: Scope) -> None:
        items = self._fit(node.items, LIST, "what follows `in`", scope)
        item, held = self.type_of(node.item, scope), items.item or ANY
        if clash(item, held):
            what = f"{written(node.item)} is {spoken(item)}, but each item of {written(node.items)} is {spoken(held)}"
            self._complain(node, f"these cannot be compared: {what}")
        elif type(node.items) is s.Constant and type(node.items.value) is tuple:
            self._among(node.items, node.items.value, Type("list", item=item), node.item)
        elif type(node.item) is s.Constant:
            self._among(node.item, node.item.value, held, f"each item of {written(node.items)}")
        if units_clash(item, held):
            self._in_one_unit("these cannot be compared", (node.item, node.items), (item, held), node)
        adopt(node.item, held)
        adopt(node.items, Type("list", item=item))
        self._bind(node.item, held, scope)

    def actions(self, steps: Iterable[s.Action], scope: Scope) -> None:
        for step in steps:
            match step:
                case s.Add() | s.Change() | s.Remove() | s.Task():
                    self._row(step.name, step.args, scope, stores=isinstance(step, s.Add | s.Change))
                case s.Require():
                    scope = self.condition(step.condition, scope)
                case s.Assign():
                    scope[step.name or ""] = self.type_of(step.expression, scope)
                case s.Print():
                    for piece in step.pieces:
                        self.type_of(piece, scope)


def program_actions(program: Program) -> list[tuple[s.Action, ...]]:
    """The actions of each reaction, method and test."""
    return [
        *(reaction.actions for reaction in program.reactions),
        *(method.actions for method in program.methods),
        *(test.actions for test in program.tests),
    ]


def _bound_by(part: s.Condition) -> str | None:
    """The variable that `?x = E` or `?x in L` may bind. Other conditions need its type, wherever they stand."""
    subject = (
        part.left if type(part) is s.Compare and part.operator == "=" else part.item if type(part) is s.Member else None
    )
    return subject.name if type(subject) is s.Variable else None


def _comparison_hint(left: Type, right: Type) -> str | None:
    kinds = {left.family.kind, right.family.kind}
    if kinds == {"text", "date"}:
        return "Write a date without quotes, as in 2027-01-02."
    if kinds == {"time", "date"} or kinds == {"time", "time of day"}:
        return 'Take the local part of the time, with date_in(t, "Europe/Paris") or time_of_day_in(t, "Europe/Paris").'
    if kinds == {"duration", "number"}:
        return "Write a duration, as in minutes(5). If it comes from two fields, declare their type: time."
    if kinds == {"text", "number"}:
        return 'A number has no quotes: 12, not "12".'
    if kinds == {"text", "boolean"}:
        return "Write the condition by itself, or with `not` before it."
    return "To look in a list, type `item in list`." if "list" in kinds else None
