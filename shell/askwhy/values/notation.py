"""Numbers and dates as people write them, and the signs by which a file shows its own way of writing them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from datetime import date
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

from askwhy.errors import InputError
from askwhy.model.translation import N_, _, reader_language
from askwhy.values.core import Fraction, Value, exact
from askwhy.values.currencies import symbol

if TYPE_CHECKING:
    from askwhy.locales.language import Language


class Style(NamedTuple):
    """How numbers and dates are written, and how to read those that can be read in two ways."""

    point: str | None = "."
    """The decimal mark that `1.234` is read by; None if that is ambiguous."""
    comma: str | None = None
    """The decimal mark that `1,234` is read by."""
    day_first: bool | None = None
    typed: bool = False
    """Whether the format keeps numbers apart from text, so that "12" in a field without a type is text."""
    is_share: bool = False
    """Whether the field is declared to be at most 1, so that 45% can only mean 0.45."""
    by_hand: bool = False
    """Whether a person typed it at a prompt, where a bare 15 for a percentage means 15%."""
    precise: bool = False
    """Whether to show an amount to more places than is usual, because they matter where it stands."""
    language: Language | None = None
    """Set only by `for_reader` and `as_typed_by_hand`, so that what rules and files see is the same in any language."""

    def words(self, message: str, /, **fields: object) -> str:
        """One of askwhy's own messages."""
        return self.language.message(message, fields) if self.language else message.format_map(fields)

    def authored(self, text: str, context: str) -> str:
        """Some of a base's wording."""
        return self.language.authored(text, context) if self.language else text

    def number(self, number: int | Decimal) -> str:
        """A number in a sentence."""
        if self.language:
            return self.language.formats.number(number)
        return f"{number:,}" if type(number) is int else f"{number:,f}"

    def money(self, amount: int | Decimal, currency: str) -> str:
        """An amount that already has the places that it is to show."""
        if self.language:
            return self.language.formats.money(amount, currency)
        sign = symbol(currency)
        return f"{'-' * (amount < 0)}{sign}{' ' * (sign == currency)}{self.number(amount).lstrip('-')}"

    def percent(self, hundredths: int | Decimal) -> str:
        return self.language.formats.percent(hundredths) if self.language else f"{self.number(hundredths)}%"

    def date(self, day: date) -> str:
        """A date in a sentence."""
        return self.language.formats.date(day) if self.language else day.isoformat()

    def duration(self, amount: Decimal, unit: str) -> str:
        """So many hours, minutes or seconds."""
        return (
            self.language.formats.duration(amount, unit) if self.language else f"{amount:f} {unit}{'s' * (amount != 1)}"
        )


PLAIN = Style()
PRECISE = Style(precise=True)
UNCALCULATED = "#UNCALCULATED!"
"""Stands for a workbook's formula that has no saved result."""
SPREADSHEET_ERRORS = frozenset(
    ["#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!", "#ERROR!", UNCALCULATED]
)


# Patterns are compiled on first use, by `re`'s own cache: most programs never read a number from text.
PLAIN_NUMBER = r"-?[0-9]{1,99}(?:\.[0-9]{1,99})?"
SHAPE = bytes.maketrans(b"23456789", b"11111111")
"""Turns a number's text into its shape, which decides how it is read. Zeros stay, since 0,125 cannot mean 125."""
_SCIENTIFIC = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,9})?"
_DRESSED = r"([-+]?) ?([$£€¥]?) ?([-+]?)([\d.,][\d.,'’ ]*?(?:[eE][-+]?\d+)?) ?([$£€¥]?)(-?)"
_ACCOUNTING_ZERO = r"[$£€¥] ?[-—]|[-—] ?[$£€¥]"
_ACCOUNTING_NEGATIVE = r"([$£€¥]?) ?\( ?(.*?) ?\) ?([$£€¥]?)"
_SIGNS_OR_CODE = r"\W*+[^\W\d]{0,3}+\W*+"
_ONE_NUMBER = rf"{_SIGNS_OR_CODE}(\d++(?:[.,'’\s]\d++)*+)(?:[eE][-+]?\d++)?{_SIGNS_OR_CODE}"
"""Only such a cell shows how a file writes numbers. The commas of a remark, a list or a history do not."""
_TWO_READINGS = r"[1-9]\d{0,2}([.,])\d{3}"
_GROUPED = r"[1-9]\d{0,2}([.,'’ ])(?:\d{3}\1|\d\d,)*\d{3}(?:(?!\1)[.,](\d+))?"
_MIDNIGHT = r"(?:[T ]0?0:00(?::00(?:\.0+)?)?| 12:00(?::00)? AM)$"
_YEAR_FIRST = r"(\d{4})([-/.])(\d\d?)\2(\d\d?)"
_YEAR_LAST = r"(\d\d?)([-/.])(\d\d?)\2(\d{4})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_MONTH = r"(?P<month>[a-z]{3,9})\.?"
_MONTHS = "january february march april may june july august september october november december"
_DATE_HINT = N_("Write it as year-month-day, like 2027-03-04.")


def for_reader(style: Style = PLAIN) -> Style:
    """A style in the reader's language, for what is only shown."""
    return style._replace(language=language) if (language := reader_language()) else style


def as_typed_by_hand() -> Style:
    """How to read a person's reply: with the marks that they are shown."""
    if not (language := reader_language()):
        return Style(".", ".", by_hand=True)
    formats = language.formats
    point, comma = (
        formats.decimal_mark if mark in (formats.decimal_mark, formats.group_mark) else None for mark in ".,"
    )
    return Style(point, comma, formats.day_first, by_hand=True, language=language)


def quoted(text: str) -> str:
    """Text as a string literal, whose escapes are JSON's."""
    return _json_encoder()(text)


@cache
def _json_encoder() -> Callable[[str], str]:
    from json.encoder import encode_basestring

    return encode_basestring


def tidy(text: str) -> str:
    """Text without the padding around it, with ordinary spaces for no-break ones, and with accents composed."""
    spaced = text.replace("\xa0", " ").replace("\u202f", " ")
    return normalize("NFC", spaced.strip().strip("\0\u200b\ufeff").strip())


def name_key(name: str) -> str:
    """What is left of a name without its letter case and spacing: `Home Town`, `homeTown` and `home_town` agree."""
    return re.sub(r"[\s_]+|(?<=[^\W\d])[-.](?=\w)|(?<=\w)[-.](?=[^\W\d])", "", tidy(name).casefold())


def spelling_key(text: str) -> str:
    """Stricter than `name_key`: only letter case and the width of spaces are passed over."""
    return " ".join(text.casefold().split())


def shown(text: str) -> str:
    """A cell inside a message."""
    return quoted(text if len(text) <= 60 else text[:57] + "...")


def ambiguous(text: str, readings: str, hint: str) -> InputError:
    message = _("{text} is ambiguous: it could be {readings}", text=shown(text), readings=readings)
    return InputError("ambiguous-value", message, None, hint)


def either(one: object, other: object) -> str:
    return _("{one} or {other}", one=one, other=other)


def _typed_plainly(text: str) -> str:
    """Full-width digits, no-break spaces and typographic minus signs as a keyboard has them."""
    if text.isascii() or any(letter.isnumeric() and not letter.isdecimal() for letter in text):
        return text  # NFKC would make 102 of 10²
    return normalize("NFKC", text).replace("−", "-").replace("–", "-")


def plain_numbers(texts: Iterable[str]) -> list[Value]:
    """The numbers that matches of `PLAIN_NUMBER` spell."""
    # Only text with a point goes to quicktions, since 1.24 corrupts memory when it parses one character.
    numbers = [Fraction(text) if "." in text else int(text) for text in texts]
    return [number.numerator if number.denominator == 1 else number for number in numbers]


def read_number(text: str, style: Style = PLAIN) -> Value | None:
    """The number that a text spells, exactly; None if it spells none."""
    if re.fullmatch(PLAIN_NUMBER, text) and (style.point == "." or text[-4:-3] != "."):
        return plain_numbers([text])[0]
    if len(text) > 10_000:
        return exact(Decimal(text)) if re.fullmatch(r"-?[0-9]++(?:\.[0-9]++)?", text) else None
    text = " ".join(_typed_plainly(style.language.formats.plain_number(text) if style.language else text).split())
    if ratio := re.fullmatch(r"(-?\d{1,4000})/([1-9]\d{0,3999})", text):
        return exact(Fraction(int(ratio[1]), int(ratio[2])))
    if mixed := re.fullmatch(r"(-?)(\d{1,4000}) (\d{1,4000})/([1-9]\d{0,3999})", text):
        part = Fraction(int(mixed[3]), int(mixed[4]))
        return exact((int(mixed[2]) + part) * (-1 if mixed[1] else 1)) if part < 1 else None
    if text.endswith("%") and (percent := read_number(digits := text.rstrip("% "), style)) is not None:
        if style.is_share:
            return exact(Fraction(percent, 100))
        hint = "Write the number without its % sign, or declare it as a number from 0 to 1 to mean the hundredth."
        raise ambiguous(text, f"{digits} or a hundredth of that", hint)
    if re.fullmatch(_ACCOUNTING_ZERO, text):
        return 0
    bracketed = re.fullmatch(_ACCOUNTING_NEGATIVE, text)
    parts = re.fullmatch(_DRESSED, "".join(bracketed.groups()) if bracketed else text)
    if not parts or len(signs := parts[1] + parts[3] + parts[6] + "-" * bool(bracketed)) > 1:
        return None
    if (parts[2] or parts[5]) and (style.comma is None or style.by_hand) and style.point == ".":
        style = style._replace(point=None)  # money seldom has three decimals, so €1.200 may well be 1200
    if parts[2] in ("$", "£") and style.comma is None:
        style = style._replace(comma=".")
    spelling = _with_decimal_point(parts[4], style)
    if not re.fullmatch(_SCIENTIFIC, spelling):
        return None
    return exact(Decimal(signs + spelling))


def _with_decimal_point(digits: str, style: Style) -> str:
    if doubt := re.fullmatch(_TWO_READINGS, digits):
        mark = doubt[1]
        decimal_mark = style.point if mark == "." else style.comma
        large, small = digits.replace(mark, ""), digits.replace(mark, ".")
        if decimal_mark is None:
            small = digits if style.language else small
            hint = _("Write {large}, or {small}0 if the decimal is meant.", large=large, small=small)
            raise ambiguous(digits, either(large, small), hint)
        return small if mark == decimal_mark else large
    if grouped := re.fullmatch(_GROUPED, digits):
        return digits.replace(grouped[1], "").replace(",", ".")
    return digits.replace(",", ".")


def read_date(text: str, style: Style = PLAIN) -> date | None:
    """The date that a text spells; None if it has not the shape of one."""
    day = re.sub(_MIDNIGHT, "", _typed_plainly(style.language.formats.plain_date(text) if style.language else text))
    if parts := re.fullmatch(_YEAR_FIRST, day):
        return _date(text, int(parts[1]), int(parts[3]), int(parts[4]))
    if parts := re.fullmatch(_YEAR_LAST, day):
        first, second, year = int(parts[1]), int(parts[3]), int(parts[4])
        day_first = first > 12 if max(first, second) > 12 or first == second else style.day_first
        if day_first is None:
            days = _date(text, year, second, first), _date(text, year, first, second)
            raise ambiguous(text, either(*map(style.date, days)), _(_DATE_HINT))
        return _date(text, year, second, first) if day_first else _date(text, year, first, second)
    for order in (f"{_DAY}[- /]{_MONTH}", f"{_MONTH}[- /]{_DAY}"):
        if parts := re.fullmatch(order + r",?[- /](?P<year>\d{4})", day.lower()):
            for month, name in enumerate(_MONTHS.split(), 1):
                if name.startswith(parts["month"]):
                    return _date(text, int(parts["year"]), month, int(parts["day"]))
    return None


def _date(text: str, year: int, month: int, day: int) -> date:
    try:
        return date(year, month, day)
    except ValueError:
        message = _("{text} is not a day of the calendar", text=shown(text))
        raise InputError("wrong-type", message, None, _(_DATE_HINT)) from None


def date_hint(text: str) -> str:
    """What to do about a text that is no date."""
    if re.fullmatch(r"\d{5}(\.0+)?", text):
        return "It looks like a spreadsheet's serial number. Format the column as dates and save the file again."
    if re.search(r"\d:\d\d", text):
        return f"{_('A date has no time of day and no time zone.')} {_(_DATE_HINT)}"
    return _(_DATE_HINT)


class Survey:
    """Collects the cells that can be read in one way only, to learn how a file means the others."""

    def __init__(self) -> None:
        self.decimal_marks: set[str] = set()
        self.days_first: set[bool] = set()

    def numbers(self, cells: Iterable[str]) -> None:
        marked = (cell for cell in cells if "." in cell or "," in cell)
        shapes = map(bytes.decode, {cell.encode(errors="replace").translate(SHAPE) for cell in marked})
        numbers = (re.fullmatch(_ONE_NUMBER, shape) for shape in shapes)
        for digits in {re.sub(r"[^\d.,]", "", number[1]) for number in numbers if number}:
            if re.fullmatch(_TWO_READINGS, digits):
                continue
            if grouped := re.fullmatch(_GROUPED, digits):
                self.decimal_marks.add("," if grouped[1] == "." else ".")
            elif fraction := re.fullmatch(r"\d+([.,])\d+", digits):
                self.decimal_marks.add(fraction[1])

    def dates(self, cells: Iterable[str]) -> None:
        for cell in cells:
            if parts := re.match(_YEAR_LAST, cell.strip()):
                first, second = int(parts[1]), int(parts[3])
                if (first > 12) != (second > 12):
                    self.days_first.add(first > 12)

    def style(self, assumed: Style) -> Style:
        """A file that shows both ways of writing settles nothing."""
        if self.decimal_marks:
            mark = next(iter(self.decimal_marks)) if len(self.decimal_marks) == 1 else None
            assumed = assumed._replace(point=mark, comma=mark)
        return assumed._replace(day_first=next(iter(self.days_first)) if len(self.days_first) == 1 else None)
