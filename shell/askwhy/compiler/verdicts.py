"""Conditions that bind nothing, as Python expressions."""

from __future__ import annotations

from askwhy.compiler.expressions import ExpressionWriter
from askwhy.compiler.linking import EvaluatorLinks
from askwhy.compiler.source import key_of, tuple_of
from askwhy.language.clauses import is_strict
from askwhy.language.modes import bound_columns, key_columns
from askwhy.language.scopes import level_variables, pattern_leaves
from askwhy.model.program import Reaction
from askwhy.model.syntax import (
    And,
    Atom,
    Compare,
    Condition,
    Constant,
    Expression,
    Holds,
    Member,
    Not,
    Operation,
    Or,
    Variable,
    Wildcard,
)
from askwhy.values import Fraction


class VerdictWriter(ExpressionWriter):
    def search(self, condition: And | Or, unsure: bool) -> str:
        """Code for the verdict on conditions that need loops, or a function of their own."""
        raise NotImplementedError

    def verdict_of(self, condition: Condition) -> str:
        """An expression that is True, False or an `Unknown`."""
        if type(condition) is Atom:
            return self._atom_test(condition)
        unsure = self.may_be_unknown(condition)
        if type(condition) is Compare:
            return self._comparison(condition, unsure)
        if type(condition) is Not:
            if affirmed := _twice_negated(condition):
                return self.verdict_of(affirmed)
            inner = condition.condition
            return f"negation({self.verdict_of(inner)})" if unsure else f"(not {self.operand(inner)})"
        if type(condition) is And and len(condition.parts) == 1 and self.is_expression(condition.parts[0]):
            return self.verdict_of(condition.parts[0])
        match condition:
            case Or() if not unsure:
                return f"({' or '.join(map(self.operand, condition.parts))})"
            case And(parts) if not unsure and all(map(self.is_expression, parts)):
                return f"({' and '.join(map(self.operand, parts)) or 'True'})"
            case And() | Or():
                return self.search(condition, unsure)
            case Member(item, items):
                if unsure:
                    return f"contains({self.value(item)}, as_list({self.value(items)}))"
                if isinstance(items, Constant) and type(items.value) is tuple:
                    return f"({self.value(item)} in {self.code.constant(frozenset(items.value))})"
                return f"({self.value(item)} in as_list({self.value(items)}))"
            case Holds(expression):
                return f"truth_of({self.value(expression)})"
        raise AssertionError(condition)

    def operand(self, condition: Condition) -> str:
        """Like `verdict_of`, for a place beside `and`, `or` or `not`. Python is slow to parse needless brackets."""
        if type(condition) is And and len(condition.parts) == 1 and self.is_expression(condition.parts[0]):
            condition = condition.parts[0]
        code = self.verdict_of(condition)
        binds_tightly = type(condition) is Compare or (type(condition) is Not and not _twice_negated(condition))
        return code[1:-1] if binds_tightly and code[0] == "(" else code

    def is_expression(self, condition: Condition) -> bool:
        """Whether it binds nothing, so that `verdict_of` gives all its code."""
        if type(condition) is Atom:
            return self._is_plain_test(condition)
        if not condition.contents:
            return True
        sides = (condition.left, condition.right) if isinstance(condition, Compare) else ()
        if any(map(self._matches, (condition.item,) if isinstance(condition, Member) else sides)):
            return False
        return level_variables(condition) <= self.bound

    def _comparison(self, compare: Compare, unsure: bool) -> str:
        left, right = sides = compare.left, compare.right
        operator = "==" if compare.operator == "=" else compare.operator
        if operator == "==" and not is_strict(left) and any(map(self.may_lack_value, sides)):
            if unsure or all(map(self.may_lack_value, sides)):
                return f"equal({self.optional(left)}, {self.optional(right)})"
            return f"({self.optional(left)} == {self.optional(right)})"
        fractional = _may_be_fraction(left) or _may_be_fraction(right)
        if fractional and not unsure and (operator not in ("==", "!=") or all(map(self.is_numeric, sides))):
            (first, second), _ = self.over_one_divisor(left, right)
        else:
            (first, second), _ = self.alike(left, right)
        return f"({first} {operator} {second})"

    def _matches(self, side: Expression) -> bool:
        """Whether this is a pattern that has something to bind or to narrow."""
        if isinstance(side, Variable):
            return side.name not in self.locals or side.name in self.maybe_unknown
        return any(
            type(leaf) is Wildcard or (type(leaf) is Variable and leaf.name not in self.locals)
            for leaf in pattern_leaves(side)
        )

    def _is_plain_test(self, atom: Atom) -> bool:
        """Whether one look-up tells if the atom holds, with nothing to bind."""
        kind = self.catalogue[atom.name].kind
        if atom.handle or kind == "value":
            return False
        if kind == "question" or not (atom.args or self.may_be_unknown(atom)):
            return True
        known = bound_columns(atom, self.bound)
        if self.may_be_unknown(atom):
            direct = not self.code.is_stored(atom.name) and not self.catalogue[atom.name].open_columns
            return direct and len(known) == len(atom.args) and not self.may_be_unknown(*atom.args)
        blanks = sum(type(arg) is Wildcard for arg in atom.args)
        return len(known) + blanks == len(atom.args) and not (blanks and self.counting)

    def _atom_test(self, atom: Atom) -> str:
        if not atom.args and atom.name in self.code.inlined:
            return self.read(atom.name, [], False)
        known = key_columns(atom, self.bound)
        key = [self.value(atom.args[column]) for column in known]
        if atom.name in self.code.inlined or self.catalogue[atom.name].kind == "question":
            return self.read(atom.name, key, self.may_be_unknown(*atom.args))
        if not self.code.is_stored(atom.name):
            found = f"{self.code.link(EvaluatorLinks.memo, atom.name, known)}[{tuple_of(key)}]"
            return found if len(known) == len(atom.args) else f"(len({found}) > 0)"
        if len(known) == len(atom.args):
            return f"({self.row_of(atom)} in {self.code.rows(atom.name)})"
        if not known:
            return f"(len({self.code.rows(atom.name)}) > 0)"
        if isinstance(self.rule, Reaction):
            return f"({self.code.bucket_getter(atom.name, known)}({key_of(key)}) is not None)"
        return f"({key_of(key)} in {self.code.link(EvaluatorLinks.index, atom.name, known)})"

    def row_of(self, atom: Atom) -> str:
        constants = [arg.value for arg in atom.args if isinstance(arg, Constant)]
        if constants and len(constants) == len(atom.args):
            return self.code.constant(tuple(constants), is_row=True)
        return tuple_of(map(self.value, atom.args))


def _may_be_fraction(side: Expression) -> bool:
    return type(side) is Operation or (type(side) is Constant and type(side.value) is Fraction)


def _twice_negated(negation: Not) -> Condition | None:
    inner = negation.condition
    only = inner.parts[0] if type(inner) is And and len(inner.parts) == 1 else inner
    return only.condition if type(only) is Not else None
