"""Words for the built-in functions in a calculation."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from askwhy.explain.phrases import DURATIONS
from askwhy.model.translation import N_, _, ngettext
from askwhy.notice.words import exactly, listed, shown, spaced
from askwhy.values import Fraction, Type, Value, exact

if TYPE_CHECKING:
    from askwhy.notice.figures import Figure, Step

ROUNDINGS = ("round", "round_to", "floor", "ceiling")
SIGNS = {"add": "+", "subtract": "−", "multiply": "×", "divide": "÷", "power": "^", "total": "="}

_MODES = {
    "half_up": N_("rounded to the nearest {step}"),
    "half_even": N_("rounded to the nearest {step}, with a half going to the even one"),
    "up": N_("rounded up to a multiple of {step}"),
    "down": N_("rounded down to a multiple of {step}"),
}
_COUNTED = {
    **DURATIONS,
    "add_days": (N_("{number} day after {first}"), N_("{number} days after {first}")),
    "add_working_days": (N_("{number} working day after {first}"), N_("{number} working days after {first}")),
    "add_months": (N_("{number} month after {first}"), N_("{number} months after {first}")),
    "add_years": (N_("{number} year after {first}"), N_("{number} years after {first}")),
}
_COUNTED_BACK = {
    "add_days": (N_("{number} day before {first}"), N_("{number} days before {first}")),
    "add_working_days": (N_("{number} working day before {first}"), N_("{number} working days before {first}")),
    "add_months": (N_("{number} month before {first}"), N_("{number} months before {first}")),
    "add_years": (N_("{number} year before {first}"), N_("{number} years before {first}")),
}
_FUNCTIONS = {
    "abs": N_("{first} without its sign"),
    "sqrt": N_("the square root of {first}"),
    "mod": N_("what is left when {first} is divided by {second}"),
    "length": N_("the length of {first}"),
    "min": N_("the least of {all}"),
    "max": N_("the greatest of {all}"),
    "year": N_("the year of {first}"),
    "month": N_("the month of {first}"),
    "day": N_("the day of the month of {first}"),
    "weekday": N_("the day of the week of {first}, counting Monday as 1"),
    "date": N_("day {third} of month {second} of {first}"),
    "month_end": N_("the last day of the month of {first}"),
    "days_between": N_("the number of days from {first} to {second}"),
    "months_between": N_("the number of whole months from {first} to {second}"),
    "years_between": N_("the number of whole years from {first} to {second}"),
    "date_in": N_("the date in {second} at {first}"),
    "time_of_day_in": N_("the time of day in {second} at {first}"),
}


def rounding(name: str, options: Sequence[Value], kind: Type) -> str:
    """`options` are the arguments after the first."""
    if name == "floor":
        return _("rounded to the whole number below")
    if name == "ceiling":
        return _("rounded to the whole number above")
    step = options[0] if name == "round_to" else exact(Fraction(10) ** -(options[0] if options else 0))
    mode = options[1] if len(options) > 1 else "half_up"
    if step == 1 and mode == "half_up" and kind.kind != "money":
        return _("rounded to the nearest whole number")
    return _(_MODES[mode], step=exactly(step, kind))


def in_words(name: str, arguments: Sequence[Figure]) -> str:
    """An argument that is itself a function's result is given in its own words, so that it can be checked too."""
    mentions = [each.mention if each.uses is None else each.label if each.uses else each.text for each in arguments]
    places = dict(zip(("first", "second", "third"), mentions, strict=False))
    if name in _COUNTED:
        number = arguments[:2][-1]
        if name in _COUNTED_BACK and number.value < 0:
            return _(_COUNTED_BACK[name][number.value != -1], number=exactly(-number.value, number.type), **places)
        return _(_COUNTED[name][number.value != 1], number=number.text, **places)
    if name in _FUNCTIONS:
        return _(_FUNCTIONS[name], all=listed(mentions), **places)
    return _("“{function}” applied to {all}", function=spaced(name), all=listed(mentions))


def in_signs(steps: Sequence[Step]) -> str:
    """Arithmetic on times and durations, which a worksheet does not add up."""
    return " ".join(f"{SIGNS.get(operation, '')} {figure.mention}".strip() for operation, figure in steps)


def gathered(function: str, cases: str) -> str:
    """An aggregate that is not arithmetic, with the cases that it takes in."""
    if function == "count":
        return _("the count that includes {cases}", cases=cases) if cases else _("the count")
    return _("the result for {cases}", cases=cases) if cases else _("the result")


def run(times: int, first: date | None, last: date | None) -> str:
    """How often one term of a sum is repeated."""
    if first is None or last is None:
        return _("the number of times")
    days = {"first": shown(first), "last": shown(last)}
    if (last - first).days + 1 == times:
        return _("the number of days from {first} to {last}", **days)
    if 12 * (last.year - first.year) + last.month - first.month + 1 == times:
        return _("the number of months, the first starting on {first} and the last on {last}", **days)
    return _("the number of times from {first} to {last}", **days)


def band(amount: str, start: str, end: str | None) -> str:
    if end:
        return _("the part of {amount} from {start} to {end}", amount=amount, start=start, end=end)
    return _("the part of {amount} above {start}", amount=amount, start=start)


def others(count: int) -> str:
    return ngettext("the {count} other amount", "the {count} other amounts", count)
