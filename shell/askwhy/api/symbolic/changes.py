"""Searching for changes with z3: first which answers to change, then by how little, then how far they could go."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

import z3

from askwhy.api.change_search import Brief, Found, Search, scale
from askwhy.api.symbolic.algebra import Algebra, Guard, Symbolic, all_of, any_of, negated
from askwhy.api.symbolic.encoding import Encoding, Entry
from askwhy.api.symbolic.inputs import Input
from askwhy.api.symbolic.prover import Prover, Undecided
from askwhy.api.trial import Answers, Key
from askwhy.language.scopes import NO_NAMES
from askwhy.model.syntax import And
from askwhy.model.values import Row, Value, exact

_MOST_SETS = 24
"""Sets of answers of one size that are compared."""
_FINER = (1, 100, 10**6)
"""If no whole step will do, these parts of one are tried."""


def by_solver(brief: Brief) -> Search:
    search = _SolverSearch(brief)
    try:
        search.run()
    except Undecided as reason:
        if not search.found:
            raise
        search.caveat = f"the rest {reason}"
    return Search(search.found, search.caveat)


class _SolverSearch:
    def __init__(self, brief: Brief) -> None:
        self.brief = brief
        self.found: list[Found] = []
        self.caveat: str | None = None
        self._algebra = Algebra()
        self._prover = Prover(self._algebra, brief.seconds, brief.seconds / 3)
        self._inputs: dict[Key, Input] = {}
        self._sampled: dict[str, None] = {}
        analysis = brief.session.kb.analysis
        encoding = Encoding(brief.session.space(), self._algebra, analysis.uncertain, self._answer)
        encoding.prepare(brief.beneath, brief.report)
        with encoding.inside(Entry("", ())) as entry:
            holds = encoding.holds(And(analysis.normaliser.conditions([brief.wanted], NO_NAMES)), {}, True)
        self._goal = self._algebra.formula(all_of(holds, negated(entry.fails)))
        self._answered = [key for key in self._inputs if brief.current(key) is not None]

    def _answer(self, name: str, args: Row) -> Symbolic:
        key, brief = (name, args), self.brief
        if brief.is_fixed(key):
            if brief.current(key) is None:
                self.caveat = f"{name} is fixed but has no answer"
            return brief.current(key)
        if key not in self._inputs:
            options, is_all = brief.options(key)
            if not is_all:
                self._sampled[name] = None
            if options is not None and len(options) == 1:
                return options[0]
            self._inputs[key] = Input(self._algebra, brief.type_of(key), options)
        return self._inputs[key].value

    def run(self) -> None:
        for keys in self._sets():
            self.brief.report(f"trying {', '.join(name for name, _ in keys)}")
            if found := self._suggestion(keys):
                self.found.append(found)
            else:
                self.caveat = "a change that z3 proposed did not hold when the rules were run"
        if self._sampled and not self.found:
            self.caveat = self.caveat or f"not every possible answer to {', '.join(self._sampled)} was tried"

    def _sets(self) -> Iterator[list[Key]]:
        """Sets of answers that are enough to change, the smallest first, none of them holding another."""
        inputs, context = self._inputs, self._algebra.context
        solver = z3.SimpleSolver(ctx=context)
        solver.add(self._goal, self._algebra.formula(all_of(*(each.domain for each in inputs.values()))))
        changed = {key: z3.FreshBool(ctx=context) for key in self._answered}
        for key, flag in changed.items():
            solver.add(any_of([flag, inputs[key].variable == inputs[key].pinned(self.brief.current(key))]))
        size = 0
        while self._prover.solve(solver) is not None:
            cap = z3.FreshBool(ctx=context)
            solver.add(z3.Implies(cap, z3.AtMost(*changed.values(), size)) if changed else cap)
            for _ in range(_MOST_SETS):
                if (model := self._prover.solve(solver, cap)) is None:
                    break
                keys = [key for key, flag in changed.items() if self._algebra.holds_in(model, flag)]
                solver.add(self._algebra.formula(any_of(negated(changed[key]) for key in keys)))
                yield keys
            else:
                self.caveat = f"only {_MOST_SETS} ways of changing {size} answers were compared"
                return
            if self.found and (len(self.found) >= self.brief.limit or size > len(self.found[0].changes)):
                return
            size += 1

    def _pinned(self, formula: Any, answers: Mapping[Key, Value]) -> Any:
        pairs = [(self._inputs[key].variable, self._inputs[key].pinned(value)) for key, value in answers.items()]
        return z3.simplify(z3.substitute(formula, *pairs))

    def _suggestion(self, keys: Sequence[Key]) -> Found | None:
        brief = self.brief
        goal = self._pinned(self._goal, {key: brief.current(key) for key in self._answered if key not in keys})
        free = [*keys, *(key for key in self._inputs if brief.current(key) is None)]
        model, fineness = self._nearest(goal, keys, free)
        answers = (
            {key: self._algebra.value_in(model, self._inputs[key].value) for key in free} if model is not None else {}
        )
        changes = {key: answers[key] for key in keys if key in answers}
        further = brief.trial.completed(brief.wanted, changes, answers.get)
        if further is None or model is None:
            return None
        ranged = [key for key in keys if self._inputs[key].options is None and fineness]
        goal = self._pinned(goal, {key: value for key, value in answers.items() if key not in ranged})
        return Found(changes, further, self._bounds(goal, {key: changes[key] for key in ranged}, fineness))

    def _on_steps(self, key: Key, fineness: int) -> Guard:
        variable = self._inputs[key].variable
        if not z3.is_real(variable):
            return True
        steps = z3.ToReal(z3.FreshInt(ctx=self._algebra.context))
        return variable == steps * self._algebra.real(self.brief.step(key) / fineness)

    def _gap(self, key: Key, start: Value) -> Any:
        difference = self._algebra.real(self._inputs[key].value) - self._algebra.real(start)
        return z3.If(difference >= 0, difference, -difference)

    def _nearest(self, goal: Any, keys: Sequence[Key], free: Sequence[Key]) -> tuple[Any, int]:
        """The model nearest to the present answers, and how finely their steps had to be cut; 0 for no steps."""
        algebra, brief = self._algebra, self.brief
        domain = all_of(*(self._inputs[key].domain for key in free))
        costs = [algebra.real(0)]
        for key in keys:
            now, each = brief.current(key), self._inputs[key]
            if each.options is None:
                costs.append(self._gap(key, now) / algebra.real(scale(now)))
            elif each.type.kind == "list":
                apart = [(guard, len(set(items) ^ set(now))) for guard, items in each.value.cases]
                costs.append(algebra.real(algebra.merged(algebra.choose(apart))))
        for fineness in _FINER:
            steps = all_of(*(self._on_steps(key, fineness) for key in free))
            if (model := self._prover.least(z3.Sum(costs), goal, domain, steps)) is not None:
                return model, fineness
        return self._prover.find(goal, domain), 0

    def _bounds(self, goal: Any, numbers: Answers, fineness: int) -> dict[Key, tuple[Value, Value]]:
        """Ranges around the new numbers, such that any answers within them all give the outcome."""
        algebra = self._algebra
        bounds = {key: (value, value) for key, value in numbers.items()}

        def inside(ranges: Mapping[Key, tuple[Value, Value]]) -> Guard:
            ends = [
                (self._inputs[key], sign, end)
                for key, pair in ranges.items()
                for sign, end in zip((">=", "<="), pair, strict=True)
            ]
            return all_of(
                *(
                    all_of(each.domain, end is None or algebra.compare(sign, each.value, end))
                    for each, sign, end in ends
                )
            )

        for key, new in numbers.items():
            falls = new < self.brief.current(key)
            declared = self._inputs[key].type
            if new == (declared.low if falls else declared.high):
                continue
            with suppress(Undecided):
                wider = {**bounds, key: (None, new) if falls else (new, None)}
                if self._prover.find(negated(goal), inside(wider)) is not None:
                    steps = self._on_steps(key, fineness)
                    model = self._prover.least(self._gap(key, new), negated(goal), inside(wider), steps)
                    if model is None:
                        continue
                    failing = algebra.value_in(model, self._inputs[key].value)
                    end = _stepped(failing, (1 if falls else -1) * self.brief.step(key) / fineness)
                    wider[key] = (end, new) if falls else (new, end)
                    if end == new or self._prover.find(negated(goal), inside(wider)) is not None:
                        continue
                bounds = wider
        return bounds


def _stepped(value: Value, step: Value) -> Value:
    return value + timedelta(days=1 if step > 0 else -1) if type(value) is date else exact(value + step)
