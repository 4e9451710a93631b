"""A test in short sentences: what the amount is, and then how it compares or what it would have to be."""

from __future__ import annotations

from collections.abc import Sequence

from askwhy.explain.phrases import OPPOSITE, relation_of
from askwhy.model.translation import N_, _
from askwhy.notice.figures import Figure
from askwhy.notice.words import exactly, listed, sentence, shown
from askwhy.notice.worksheets import fits_a_line, in_a_line
from askwhy.values import is_number

# By the type's own words for the operator, so that a date is before another and an amount is less.
_IS = {
    "less than": N_("This is less than {limit}."),
    "at most": N_("This is no more than {limit}."),
    "more than": N_("This is more than {limit}."),
    "at least": N_("This is at least {limit}."),
    "before": N_("This is before {limit}."),
    "on or before": N_("This is on or before {limit}."),
    "at or before": N_("This is at or before {limit}."),
    "after": N_("This is after {limit}."),
    "on or after": N_("This is on or after {limit}."),
    "at or after": N_("This is at or after {limit}."),
    "=": N_("This is the same as {limit}."),
    "!=": N_("This is different from {limit}."),
    "in": N_("This is among {limit}."),
    "not in": N_("This is not among {limit}."),
}
_WOULD_HAVE_TO_BE = {
    "less than": N_("It would have to be less than {limit}."),
    "at most": N_("It would have to be at most {limit}."),
    "more than": N_("It would have to be more than {limit}."),
    "at least": N_("It would have to be at least {limit}."),
    "before": N_("It would have to be before {limit}."),
    "on or before": N_("It would have to be on or before {limit}."),
    "at or before": N_("It would have to be at or before {limit}."),
    "after": N_("It would have to be after {limit}."),
    "on or after": N_("It would have to be on or after {limit}."),
    "at or after": N_("It would have to be at or after {limit}."),
    "=": N_("For this rule, it would have to be {limit}."),
    "!=": N_("For this rule, it would have to be something other than {limit}."),
    "in": N_("For this rule, it would have to be one of these: {limit}."),
}
_OPPOSITE = OPPOSITE | {"in": "not in"}


def stated(tested: Figure) -> str:
    """What the thing that is tested comes to."""
    subject = tested.label or (in_a_line(tested) if tested.steps else _("the value that was checked"))
    if tested.value is None:
        return sentence(_("{subject} has no value", subject=subject))
    return sentence(_("{subject} is {value}", subject=subject, value=tested.text))


def testable(figure: Figure, label: str) -> Figure:
    """A calculation that is too long for a sentence gets a name, and so a worksheet."""
    return figure if fits_a_line(figure) else Figure(figure.value, figure.type, label, open=lambda: figure)


def verdict(operator: str, tested: Figure, limits: Sequence[Figure], holds: bool, wanted: bool) -> str | None:
    """How it compares with a limit, or with any one of several. None where its value alone says enough."""
    if tested.value is None or any(limit.value is None for limit in limits):
        return None
    limit = listed([_limit(each, tested) for each in limits])
    if wanted and not holds:
        return _(_WOULD_HAVE_TO_BE[relation_of(operator, tested.value)], limit=limit)
    if operator in ("=", "!=", "in") and not limits[0].label:
        return None
    return _(_IS[relation_of(operator if holds else _OPPOSITE[operator], tested.value)], limit=limit)


def within(tested: Figure, low: Figure, high: Figure) -> str:
    """For an amount that is at least one limit and at most another."""
    return _("This is from {low} to {high}.", low=_limit(low, tested), high=_limit(high, tested))


def described(figure: Figure) -> str | None:
    """How a function gives a named value, such as a date or an age, which a worksheet could not add up."""
    formula = figure.formula
    is_described = formula and formula.uses is not None and (formula.uses or not is_number(figure.value))
    return sentence(_("it is {description}", description=formula.label)) if formula and is_described else None


def why_zero(figure: Figure) -> str | None:
    """If an amount is zero or less because a subtraction within it leaves nothing, the sentence that says so."""
    if not is_number(figure.value) or figure.value > 0:
        return None
    match figure.steps:
        case [("start", whole), ("subtract", taken)] if whole.value <= taken.value:
            whole_text, taken_text = (_limit(each, figure) for each in (whole, taken))
            return sentence(
                _("{whole} is no more than {taken}, so nothing is left", whole=whole_text, taken=taken_text)
            )
    if any(operation in ("add", "subtract") for operation, each in figure.steps):
        return None
    parts = [figure.formula] if figure.formula else figure.parts
    return next(filter(None, map(why_zero, parts)), None)


def _limit(limit: Figure, tested: Figure) -> str:
    label = limit.label or (in_a_line(limit) if limit.steps else "")
    if label:
        return _("{label} ({amount})", label=label, amount=limit.text)
    # A constant is shown in the way of what it is compared with.
    items = limit.value if type(limit.value) is tuple else [limit.value]
    return listed([exactly(item, tested.type, is_label=tested.is_label) for item in items]) or shown(())
