"""Lays figures out as worksheets: in the order of calculation, each amount worked out once."""

from __future__ import annotations

import heapq
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import count
from operator import attrgetter
from typing import NamedTuple

from askwhy.model.translation import N_, _
from askwhy.notice.content import Line
from askwhy.notice.figures import Figure, Operation
from askwhy.notice.functions import SIGNS
from askwhy.notice.words import capitalised, cited
from askwhy.values import is_number, to_python

_MOST_OPENED = 130
_MOST_IN_A_LINE = 4
_WORTH_FILLING = 20
_SUMS = ("add", "subtract")
_UNNAMED = {
    "add": N_("an amount added for {result}"),
    "subtract": N_("an amount taken off for {result}"),
    "at most": N_("the upper limit on {result}"),
    "at least": N_("the lower limit on {result}"),
}
_CONSTANTS = {"at most": N_("the highest amount allowed"), "at least": N_("the lowest amount allowed")}


class Worksheets(NamedTuple):
    sheets: list[list[Line]]
    figures: list[Figure]
    """The named amounts that they show, and those that these are other names for."""
    complete: bool
    """False if some amounts have no room for their own calculation."""


class _Formula(NamedTuple):
    figure: Figure
    source: str
    aliases: list[Figure]
    """The named amounts that were passed through on the way to it."""


def worksheets(goals: Sequence[Figure], others: Sequence[Figure], room: int) -> Worksheets:
    """For the goals, and for the `others` that were tested or are key.

    The amounts nearest to these are opened first, as far as they fit in `room` lines, counting a gap after each sheet.
    """
    formulas, is_all = _formulas(goals, list(dict.fromkeys([*goals, *others])))
    # Limits come first and the goals last, so that each sheet can carry on from the one before.
    roots = list(dict.fromkeys([*sorted(others, key=lambda each: not each.is_fixed), *goals]))
    ranked = list(formulas)

    def laid_out(opened: Sequence[Figure]) -> _Layout:
        return _Layout(goals, roots, {figure: formulas[figure] for figure in opened})

    layout = laid_out(ranked)
    if layout.length > room:
        fitting = bisect_right(range(len(ranked)), room, key=lambda end: laid_out(ranked[:end]).length) - 1
        opened = ranked[: max(fitting, 1)]
        layout, is_all = laid_out(opened), False
        # One long calculation must not crowd out the short ones that rank below it.
        for figure in ranked[len(opened) + 1 :]:
            if room - layout.length < _WORTH_FILLING:
                break
            if figure in layout.shown and (fuller := laid_out([*opened, figure])).length <= room:
                opened, layout = [*opened, figure], fuller
    return Worksheets(layout.sheets, list(layout.shown), is_all)


def _formulas(goals: Sequence[Figure], roots: Sequence[Figure]) -> tuple[dict[Figure, _Formula], bool]:
    """The formulas of the amounts that are worth opening, in that order, and whether these are all."""
    formulas: dict[Figure, _Formula] = {}
    owners: dict[Figure, Figure] = {}
    serial = count()
    waiting = [(0, next(serial), root) for root in roots]
    seen = set(roots)
    while waiting and len(formulas) < _MOST_OPENED:
        cost, _serial, figure = heapq.heappop(waiting)
        if not figure.formula:
            continue
        is_named_goal = figure in goals and figure.formula.source
        formula = _Formula(figure.formula, figure.source, []) if is_named_goal else _past_aliases(figure, roots)
        if formula.figure.steps and (owner := owners.setdefault(formula.figure, figure)) is not figure:
            formula = formula._replace(figure=owner)
        formulas[figure] = formula
        parts = list(_named_in(formula.figure))
        for part in parts:
            # A zero is only worth opening as the cause of another.
            if part not in seen and is_number(part.value) and (part.value != 0 or figure.value == 0):
                seen.add(part)
                heapq.heappush(waiting, (cost + (3 if part.value == 0 else len(parts) > 1), next(serial), part))
    return formulas, not any(figure.formula for *_rank, figure in waiting)


def _past_aliases(figure: Figure, roots: Collection[Figure]) -> _Formula:
    """An amount that only passes on another takes over its calculation."""
    assert figure.formula
    formula, aliases = figure.formula, []
    while formula.formula and formula not in roots:
        aliases.append(formula)
        formula = formula.formula
    sources = [each.source for each in (figure, *aliases) if each.source]
    return _Formula(formula, cited(sources[:1] + sources[-1:]), aliases)


def _named_in(formula: Figure) -> Iterator[Figure]:
    if formula.label and formula.uses is None:
        yield formula
    for part in formula.parts:
        yield from _named_in(part)


def _leaves(formula: Figure) -> list[Figure]:
    return [leaf for step in formula.steps for leaf in _leaves(step.figure)] if formula.steps else [formula]


def _is_arithmetic(formula: Figure, top: bool = True) -> bool:
    return (top or not formula.rounding) and all(
        (step.operation == "start" or step.operation in SIGNS) and _is_arithmetic(step.figure, False)
        for step in formula.steps
    )


def fits_a_line(formula: Figure) -> bool:
    """Whether it is short enough to follow a label. A sum of named amounts is easier to add up as a column."""
    if not formula.steps:
        return True
    leaves = _leaves(formula)
    named = sum(bool(leaf.label) for leaf in leaves)
    is_product = len(leaves) == 2 and _unrounded(formula).steps[-1].operation not in _SUMS
    return len(leaves) <= _MOST_IN_A_LINE and (named <= 1 or is_product) and _is_arithmetic(formula)


def _unrounded(formula: Figure) -> Figure:
    return formula.steps[0].figure if formula.rounding else formula


def in_a_line(formula: Figure, label_of: Callable[[Figure], str] = attrgetter("label")) -> str:
    """A formula with amounts and signs, such as `30% of $843 (net income)`."""
    if not formula.steps:
        label = label_of(formula)
        return _("{amount} ({label})", amount=formula.text, label=label) if label else formula.text
    if formula.rounding:
        return _("{amount}, {rounded}", amount=in_a_line(_unrounded(formula), label_of), rounded=formula.rounding)
    last, texts = formula.steps[-1], []
    for operation, figure in formula.steps:
        inner = figure.steps[-1].operation if figure.steps else None
        stands_alone = inner not in _SUMS if last.operation in _SUMS else inner is None
        text = in_a_line(figure, label_of)
        texts.append(f"{SIGNS.get(operation, '')} {text if stands_alone else f'({text})'}".strip())
    rate = last.figure
    if (
        len(texts) == 2
        and last.operation == "multiply"
        and rate.type.kind == "percent"
        and not (rate.label or rate.steps)
    ):
        return _("{rate} of {amount}", rate=rate.text, amount=texts[0])
    return " ".join(texts)


class _Layout:
    """The worksheets that result from opening the amounts that have `formulas`."""

    def __init__(self, goals: Sequence[Figure], roots: Sequence[Figure], formulas: Mapping[Figure, _Formula]) -> None:
        self.sheets: list[list[Line]] = []
        self.shown: dict[Figure, None] = {}
        self._goals, self._formulas = goals, formulas
        self._worked: set[Figure] = set()
        self._labels: dict[Figure, str] = {}
        self._namesakes: dict[str, dict[object, int]] = {}
        self._last: Figure | None = None
        for root in roots:
            if root in formulas or (root.is_key and root not in self.shown and root not in goals):
                self._sheet(root)
        self.length = sum(len(sheet) + 1 for sheet in self.sheets)

    def _formula(self, figure: Figure) -> Figure | None:
        return self._formulas[figure].figure if figure in self._formulas else figure if figure.steps else None

    def _label(self, figure: Figure, label: str = "") -> str:
        """Lines refer to an amount by its label, so no two may share one. `label` is for one that has none."""
        if figure not in self._labels and (label := figure.label or label):
            same = self._namesakes.setdefault(label.casefold(), {})
            number = same.setdefault(figure if self._formula(figure) else figure.value, len(same) + 1)
            self._labels[figure] = label if number == 1 else _("{label}, no. {number}", label=label, number=number)
        return self._labels.get(figure, "")

    def _sheet(self, figure: Figure) -> None:
        """Work an amount out, after all that it needs. It carries on from a sheet that ends where it starts."""
        if figure in self._worked:
            return
        formula = self._formula(figure)
        label = self._label(figure)
        is_column = formula is not None and (not fits_a_line(formula) or (figure in self._goals and not formula.uses))
        if formula is not None:
            self._prepare(formula, label, is_column)
        if formula is None or not is_column:
            self.sheets.append([self._line("start", figure)])
        else:
            carries_on = _leaves(formula)[0] is self._last and self._opens_with_name(formula)
            lines = self._column(formula)
            self._worked.add(figure)
            total = Line("total", capitalised(label), *self._amount(figure), "", self._source(figure))
            lines.append(total._replace(working=lines.pop().working) if formula.rounding else total)
            if carries_on:
                self.sheets[-1] += lines[1:]
            else:
                self.sheets.append(lines)
        self._worked.add(figure)
        self._last = figure

    def _opens_with_name(self, formula: Figure) -> bool:
        return not formula.steps or (
            not self._is_one_line(first := formula.steps[0].figure) and self._opens_with_name(first)
        )

    def _is_one_line(self, operand: Figure) -> bool:
        """Whether an unnamed first operand takes one line, rather than having its steps laid out."""
        return bool(operand.steps) and fits_a_line(operand)

    def _prepare(self, formula: Figure, result: str, is_column: bool) -> None:
        """Add the sheets that must come before the lines of a formula."""
        if not (is_column and formula.steps):
            for part in _named_in(formula):
                if part in self._formulas:
                    self._sheet(part)
            return
        for operation, operand in formula.steps:
            own = self._formula(operand)
            if operand in self._worked:
                continue
            if own is None or fits_a_line(own):
                self._prepare(own or operand, result, False)
            elif operation == "start" and operand.steps:
                self._prepare(operand, result, True)
            else:
                unnamed = _(_UNNAMED.get(operation, N_("an amount used for {result}")), result=result)
                self._label(operand, unnamed)
                self._sheet(operand)

    def _column(self, formula: Figure) -> list[Line]:
        """Lines that come to the value of a formula, without a last line for that unless it is rounded."""
        if not formula.steps:
            return [self._line("start", formula)]
        (_start, first), *rest = formula.steps
        is_laid_out = first.steps and not self._is_one_line(first) and first not in self._worked
        lines = self._column(first) if is_laid_out else [self._line("start", first)]
        for operation, operand in rest:
            # Without a subtotal, a reader would multiply before adding.
            if operation not in _SUMS and lines[-1].operation in _SUMS:
                lines.append(Line("total", _("Subtotal"), *self._amount(first), "", ""))
            lines.append(self._line(operation, operand))
        if formula.rounding:
            lines.append(Line("total", _("Subtotal"), *self._amount(formula), formula.rounding, ""))
        return lines

    def _line(self, operation: Operation, figure: Figure) -> Line:
        formula = None if figure in self._worked else self._formula(figure)
        working, sources = "", [self._source(figure)]
        if formula is not None:
            if figure.label:
                self._worked.add(figure)
            if formula.steps:
                working = in_a_line(formula, self._label)
            elif formula.uses is None:
                working = _("the same as {label}", label=self._label(formula))
            else:
                working = formula.label
            sources += [self._source(part) for part in _named_in(formula) if not part.is_given]
        label = self._label(figure)
        if not (label or working):
            is_rate = figure.type.kind == "percent"
            label = _(_CONSTANTS.get(operation, N_("the rate") if is_rate else N_("a set amount")))
        return Line(operation, capitalised(label), *self._amount(figure), working, cited(sources))

    def _amount(self, figure: Figure) -> tuple[str, object]:
        return figure.text, to_python(figure.value)

    def _source(self, figure: Figure) -> str:
        """Given only where an amount is first shown."""
        if figure in self.shown:
            return ""
        formula = self._formulas.get(figure)
        self.shown |= dict.fromkeys([figure, *(formula.aliases if formula else ())])
        source = formula.source if formula else figure.source
        return "" if source.rstrip(".") == figure.label else source
