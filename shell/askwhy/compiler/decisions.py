"""One decision as straight-line code.

Each name without arguments is computed once, stratum by stratum, into a variable. Each name with arguments is a
function that is called on demand. A name may be computed though the case does not need it, so an error in it only
leaves its variable unbound: reading the variable raises, and the decision fails only if that reaches a goal.

The two-valued form of the code treats a missing answer in the same way. It never meets an `Unknown`, and so it can
hold numbers scaled. The three-valued form is for the cases whose goals do read a missing answer.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import repeat
from typing import Any

from askwhy.compiler.catalogue import Predicate
from askwhy.compiler.deductions import entered, write_default, write_value
from askwhy.compiler.dry_run import DryRun, Fires, MustFire, write_dry_run
from askwhy.compiler.emitter import Emitter
from askwhy.compiler.linking import EvaluatorLinks
from askwhy.compiler.outline import Outline
from askwhy.compiler.runtime import FAILED, unscaled
from askwhy.compiler.scaled import answer_divisor, dividend_of, divisor_of, scaled, with_dividend
from askwhy.compiler.source import Code, Cursor, Inlined, Routine, key_of, tuple_of
from askwhy.language.clauses import Clause
from askwhy.language.scopes import level_variables, pattern_variables
from askwhy.model.program import Goal, Rule
from askwhy.model.syntax import Aggregate, And, Condition

_GROUP = 30
"""Python builds a tuple of up to so many items in one step."""
_FORMULA = "b"
"""Starts the name of each variable that one expression sets."""
_MANY_RULES, _MOST_KEPT = 5, 1000
_LARGE, _STACK_CHUNK = 300, 2048
"""CPython keeps frames in chunks of 2,048 slots. If a large frame all but fills one, each call that it makes maps and
unmaps another, which can triple the time. Padded past that size, it gets a chunk of its own with room to spare."""


def decision_routine(code: Code, plan: Outline, *, two_valued: bool, with_reasons: bool) -> Routine:
    """Takes the inputs and whether none is an `Unknown`. Gives a pair, or None if a goal cannot be computed.

    An input is None to assume its default, and is multiplied by its `answer_divisor`. The first result has the goals.
    With reasons the second has, for each of `explained`, pairs of a rule and the condition that it failed at, if any.
    Otherwise it has the names that were computed, for `computed_value` to read.

    If the plan has a dry run, the pair is a `MustFire` where that says so. A third argument of False skips it.
    """
    code.scales = two_valued
    return _Decision(code, two_valued, with_reasons).routine(plan)


def computed_value(results: Sequence[Any], name: str) -> Any:
    """A name's value or verdict from a decision's second result; `FAILED` if it was not computed."""
    if name not in results[-1]:
        return FAILED
    group, place, divisor = results[-1][name]
    value = results[group][place]
    return value if divisor == 1 or value is FAILED else unscaled(value, divisor)


class _Decision:
    def __init__(self, code: Code, two_valued: bool, with_reasons: bool) -> None:
        self.code = code
        self.catalogue = code.catalogue
        self.two_valued = two_valued
        self.with_reasons = with_reasons
        self.main = Emitter(code, "inputs", "complete", "dry_run=True")
        self.results: dict[str, str] = {}
        self.reasons: dict[str, str] = {}
        self.cells: dict[str, None] = {}
        """The variables of `main` that other functions read."""
        self.memos: list[str] = []
        self.kept: list[str] = []
        """The memos that outlast a case."""
        self.discrete: dict[str, str] = {}
        """The variable of each input that is a choice, a whole number, a date, or yes or no, and has no default."""
        self.failures = self._memo()
        self.must_fire = ""
        """The variable that has the verdict of the dry run, if there is one."""

    def routine(self, plan: Outline) -> Routine:
        code, main = self.code, self.main
        if self.two_valued and not plan.leaves_unknowns:
            code.reads_unknowns = False
        inputs = self._take(plan.inputs)
        for name in plan.inlined:
            predicate = self.catalogue[name]
            if self.catalogue.declarations[name].fields:
                self._add_function(predicate)
            elif predicate.kind == "question":
                self._add_input(name, inputs[name])
            else:
                self._add_variable(predicate, traced=self.with_reasons and name in plan.explained)
        body = _trying(main)
        body.write(f"goals = {tuple_of([self._goal(body, goal) for goal in plan.goals])}")
        main.write("except Exception: return None")
        if plan.dry_run:
            self._dry_run(plan.dry_run)
        traces = (self.reasons[name] for name in plan.explained)
        self._return(main, tuple_of(traces) if self.with_reasons else self._computed_values())
        if _LARGE < len(plan.inlined) < _STACK_CHUNK:
            main.write(f"if 0: {tuple_of(f'p{n}' for n in range(_STACK_CHUNK - len(plan.inlined)))} = ()")
        # The memos are cleared at the start, since an interrupt could skip the end.
        start = [f"nonlocal {cell}" for cell in self.cells]
        # A cell outlasts its case, and a formula that fails does not unbind it.
        start += [f"{cell} = None; del {cell}" for cell in self.cells if cell.startswith(_FORMULA)]
        start += [f"if {memo}: {memo}.clear()" for memo in self.memos] if len(self.memos) > 1 else []
        main.lines[1:1] = [(f"  {line}", None) for line in start]
        shared = [*(f"{cell} = None" for cell in self.cells), *(f"{memo} = {{}}" for memo in self.memos + self.kept)]
        code.functions.insert(0, [(f" {line}", None) for line in shared])
        return code.finish(main.function)

    def _dry_run(self, dry_run: DryRun) -> None:
        """The two-valued code cannot tell an error from a missing answer."""
        main, constant = self.main, self.code.constant
        self.must_fire = must_fire = main.keep("(False)")
        body = _trying(main)
        body.enter("if dry_run")
        write_dry_run(body, dry_run)
        main.write(f"except {constant(Fires)}: {must_fire} = True")
        main.write(f"except Exception: {'return None' if self.two_valued else f'{must_fire} = True'}")

    def _return(self, cursor: Emitter, others: str) -> None:
        if self.must_fire:
            others = cursor.keep(others)
            cursor.write(f"if {self.must_fire}: return {self.code.constant(MustFire)}(goals, {others})")
        cursor.write(f"return goals, {others}")

    def _goal(self, cursor: Emitter, goal: Goal) -> str:
        if goal.name in self.code.inlined and not self.catalogue.declarations[goal.name].fields:
            return cursor.read(goal.name, [], False)
        settled = cursor.keep(f"{self.code.link(EvaluatorLinks.goal_settler)}({self.code.constant(goal)})")
        self._refuse_unknown(cursor, settled)
        return settled

    def _computed_values(self) -> str:
        places = {name: (*divmod(n, _GROUP), divisor_of(held)) for n, (name, held) in enumerate(self.results.items())}
        values = list(map(dividend_of, self.results.values()))
        groups = [values[start : start + _GROUP] for start in range(0, len(values), _GROUP)]
        constant, failed = self.code.constant, self.main.branch()
        if values:
            failed.enter("if failed")
        if len(values) >= _STACK_CHUNK:
            # Slower to run than a `try` for each name, but those would take a third of the time to compile.
            found = f"{constant(_bound_values)}({constant(locals)}(), {constant(groups)})"
            self._return(failed, f"(*{found}, {constant(places)})")
        else:
            for local in values:
                failed.write(f"try: {local}")
                failed.write(f"except Exception: {local} = FAILED")
        return tuple_of([*map(tuple_of, groups), constant(places)])

    def _unbind_on_error(self, local: str) -> None:
        self.main.write(f"except Exception: failed = {local} = True; del {local}")

    def _refuse_unknown(self, cursor: Emitter, local: str) -> None:
        if self.two_valued:
            cursor.write(f"if type({local}) is Unknown: raise Exception")

    def _memo(self) -> str:
        self.memos.append(self.code.name("m"))
        return self.memos[-1]

    # Names without arguments

    def _take(self, questions: Sequence[str]) -> dict[str, str]:
        inputs = {name: self.code.name("a") for name in questions}
        self.main.write(f"{tuple_of(inputs.values())}, failed = inputs, False")
        if self.two_valued and inputs:
            incomplete = self.main.branch()
            incomplete.enter("if not complete")
            for local in inputs.values():
                incomplete.write(f"if type({local}) is Unknown: del {local}")
        return inputs

    def _add_input(self, name: str, local: str) -> None:
        declaration = self.catalogue.declarations[name]
        divisor = answer_divisor(declaration)
        if not self.two_valued and divisor != 1:
            is_whole = f"type({local}) is int and not {local} % {divisor}"
            self.main.write(f"{local} = {local} // {divisor} if {is_whole} else unscaled({local}, {divisor})")
            divisor = 1
        if declaration.default:
            body = _trying(self.main)
            body.enter(f"if {local} is None")
            default = write_default(body, declaration, [])
            if body.may_be_unknown(declaration.default):
                self._refuse_unknown(body, default)
            body.write(f"{local} = {_times(default, divisor)}")
            self._unbind_on_error(local)
        elif declaration.type is None or declaration.type.is_discrete or declaration.type.choices:
            self.discrete[name] = local
        self._publish(name, scaled(local, divisor), always=True, unsure=True)

    def _add_variable(self, predicate: Predicate, *, traced: bool) -> None:
        name, main, clauses = predicate.name, self.main, self._clauses(predicate)
        if not traced and (formula := self._formula(predicate, clauses)):
            self.results[name] = local = self.code.name(_FORMULA)
            main.write(f"try: {local} = {formula}")
            main.write("except Exception: failed = True")
            self._publish(name, local, always=True, unsure=False)
            return
        traces = [main.keep("(None)") for _ in (clauses if predicate.kind == "relation" else [name]) if traced]
        body = _trying(main)
        if not traced and (keys := self._table_keys(predicate)):
            found = self._remembered(body, predicate, keys)
        else:
            found = self._compute(body, predicate, [], traces)
        self.results[name] = found
        self._unbind_on_error(dividend_of(found))
        if traced:
            is_value = predicate.kind == "value"
            self.reasons[name] = f"((({traces[0]}, None),) if {traces[0]} else ())" if is_value else tuple_of(traces)
        self._publish(name, found, self._always_has_value(predicate), self._is_unsure(predicate))

    def _formula(self, predicate: Predicate, clauses: Sequence[Clause]) -> str | None:
        """A statement's verdict as one expression, if its rules only test. That is far quicker to compile."""
        if not self.two_valued or predicate.kind != "relation" or self._is_unsure(predicate):
            return None
        main = self.main
        if not all(all(map(main.is_expression, clause.body)) for clause in clauses):
            return None
        ways = [" and ".join(map(entered(main, each, {}).operand, each.body)) or "True" for each in clauses]
        return " or ".join(ways)

    def _table_keys(self, predicate: Predicate) -> list[str]:
        """The inputs of a value whose many rules read only choices and whole numbers, which cases tend to repeat."""
        if not self.two_valued or predicate.kind != "value" or len(self._clauses(predicate)) < _MANY_RULES:
            return []
        reads = sorted(self.catalogue.analysis.reads[predicate.name])
        return [self.discrete[name] for name in reads] if self.discrete.keys() >= set(reads) else []

    def _remembered(self, cursor: Emitter, predicate: Predicate, keys: list[str]) -> str:
        """Like `_compute`, but the value is kept from case to case, so that its rules are not tried one by one."""
        self.kept.append(kept := self.code.name("m"))
        key = cursor.keep(f"{tuple_of(keys)} if complete else None")
        held = cursor.keep(f"{kept}.get({key})")
        new = cursor.branch()
        new.enter(f"if {held} is None")
        found = self._compute(new, predicate, [], [])
        new.write(f"{held} = {dividend_of(found)}")
        new.write(f"if complete and len({kept}) < {_MOST_KEPT}: {kept}[{key}] = {held}")
        return with_dividend(found, held)

    def _publish(self, name: str, held: str, always: bool, unsure: bool) -> None:
        local, main = dividend_of(held), self.main.function
        # With a space it is no plain local, which would be taken for something that cannot raise.
        value = scaled(f"{local} ", divisor_of(held), optional=not always)

        def read(cursor: Cursor, _args: Sequence[str], _maybe_unknown: bool) -> str:
            if cursor.function != main:
                self.cells[local] = None
            return value

        self.code.inlined[name] = Inlined(read, unsure and not self.two_valued, always)

    # Names with arguments

    def _add_function(self, predicate: Predicate) -> None:
        """A function that is not tabled is written once for each choice of its arguments' divisors."""
        written, always = cache(partial(self._function, predicate)), self._always_has_value(predicate)
        unscaled = (1,) * len(self.catalogue.declarations[predicate.name].fields)

        def read(_cursor: Cursor, args: Sequence[str], maybe_unknown: bool) -> str:
            passes_dividends = predicate.direct and not maybe_unknown
            function, divisor = written(tuple(map(divisor_of, args)) if passes_dividends else unscaled)
            listed = ", ".join(map(dividend_of, args) if passes_dividends else args)
            if not maybe_unknown:
                return scaled(f"{function}({listed})", divisor, optional=not always)
            return str(scaled(f"lift({function}, {listed})", divisor, optional=True))

        if not predicate.direct:
            # Now, since writing each when its caller needs it would nest as deep as the calls do.
            written(unscaled)
        self.code.inlined[predicate.name] = Inlined(read, self._is_unsure(predicate) and not self.two_valued, always)

    def _function(self, predicate: Predicate, divisors: tuple[int, ...]) -> tuple[str, int]:
        """The name of a new function, and what its result is multiplied by."""
        keys = [self.code.name("a") for _ in divisors]
        function = Emitter(self.code, *keys)
        if predicate.direct:
            found = self._compute(function, predicate, list(map(scaled, keys, divisors)), [])
        else:
            memo, key = self._memo(), function.keep(key_of(keys))
            function.write(f"if {key} in {memo}: return {memo}[{key}]")
            failure = f"({len(self.memos)}, {key})"
            function.write(f"if {self.failures} and {failure} in {self.failures}: raise Exception")
            function.check_time()
            found = self._compute(_trying(function), predicate, keys, [])
            function.write(f"except Exception: {self.failures}[{failure}] = None; raise")
            function.write(f"{memo}[{key}] = {dividend_of(found)}")
        function.write(f"return {dividend_of(found)}")
        return function.function, divisor_of(found)

    # Rules

    def _clauses(self, predicate: Predicate) -> Sequence[Clause]:
        """A case cannot state a name that rules conclude, so only the base's own facts can."""
        if predicate.kind == "question":
            return ()
        return predicate.clauses[0 if self.catalogue.sizes.get(self.catalogue.stated_as(predicate.name)) else 1 :]

    def _is_unsure(self, predicate: Predicate) -> bool:
        if not self.code.reads_unknowns:
            return predicate.kind == "question"
        parts = [part for clause in self._clauses(predicate) for part in (*clause.body, clause.value)]
        default = self.catalogue.declarations[predicate.name].default
        return predicate.kind == "question" or self.main.may_be_unknown(*filter(None, [*parts, default]))

    def _always_has_value(self, predicate: Predicate) -> bool:
        if predicate.kind != "value" or self.catalogue.declarations[predicate.name].default:
            return True
        return any(
            not clause.body
            and len(pattern_variables(*clause.head)) == len(clause.head)
            and not (isinstance(clause.value, Aggregate) and self.main.may_lack_value(clause.value))
            for clause in predicate.clauses
        )

    def _compute(self, cursor: Emitter, predicate: Predicate, keys: list[str], traces: Sequence[str]) -> str:
        """Write the code for a name's value or verdict, and give the variable that then has it."""
        unsure, divisor = self._is_unsure(predicate), 1
        if predicate.kind == "question":
            found = cursor.keep(f"{self.code.link(EvaluatorLinks.asker, predicate.name)}({', '.join(keys)})")
            divisor = answer_divisor(self.catalogue.declarations[predicate.name]) if self.two_valued else 1
        elif predicate.kind == "value":
            scales = self.two_valued and not unsure
            found = write_value(cursor, predicate, self._clauses(predicate), keys, *traces, scales=scales)
        else:
            found = self._statement(cursor, self._clauses(predicate), keys, unsure, traces)
        if unsure:
            self._refuse_unknown(cursor, found)
        return scaled(cursor.keep(_times(found, divisor)), divisor) if divisor != 1 else found

    def _statement(
        self, cursor: Emitter, clauses: Sequence[Clause], keys: list[str], unsure: bool, traces: Sequence[str]
    ) -> str:
        """A proof by one rule wins over an error in another, so the verdict is None until one is found.

        The two-valued code leaves that rare case to the other, since a `try` for each rule costs a tenth of its time.
        """
        holds = cursor.keep("(False)")
        ways = cursor.keep("[]") if unsure else None
        has_rivals = len(clauses) > 1 and not self.two_valued
        for place, clause in enumerate(clauses):
            branch = _trying(cursor) if has_rivals else cursor.branch()
            if place:
                branch.enter(f"if not {holds}")
            branch = entered(branch, clause, dict(enumerate(keys)))
            trace = partial(_trace, branch, traces[place] if traces else None)
            if level_variables(*clause.body) - branch.bound:
                trace(And(clause.body))
                branch.solve(clause.body, each_once=True)
            else:
                branch.solve(clause.body, before=trace)
            trace(None)
            if branch.verdict == "True":
                branch.write(f"{holds} = True")
            else:
                branch.write(f"if {branch.verdict} is True: {holds} = True")
                branch.write(f"else: {ways}.append({branch.verdict})")
            if has_rivals:
                cursor.write(f"except Exception: {holds} = None")
        if has_rivals:
            cursor.write(f"if {holds} is None: raise Exception")
        if ways:
            cursor.write(f"if {ways} and not {holds}: {holds} = either({ways})")
        return holds


def _bound_values(frame: Mapping[str, Any], groups: Sequence[Sequence[str]]) -> list[tuple[Any, ...]]:
    return [tuple(map(frame.get, group, repeat(FAILED))) for group in groups]


def _trying(cursor: Emitter) -> Emitter:
    """A branch inside a new `try`, whose handler the caller writes with `cursor`."""
    body = cursor.branch()
    body.enter("try")
    body.blocks += 1
    return body


def _times(number: str, factor: int) -> str:
    """Code for a product that is an `int` whenever it is whole."""
    if factor == 1:
        return number
    return f"{number} * {factor}" if number.isdigit() else f"scaled_up({number}, {factor})"


def _trace(branch: Emitter, local: str | None, condition: Condition | None) -> None:
    if local and isinstance(branch.rule, Rule):
        failure = branch.rule, condition and _as_written(branch.rule, condition)
        branch.write(f"{local} = {branch.code.constant(failure)}")


def _as_written(rule: Rule, condition: Condition) -> Condition:
    start = condition.span.start if condition.span else -1
    return next((part for part in rule.body if part.span and part.span.start <= start < part.span.end), rule.condition)
