from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askwhy.errors import InputError
from askwhy.model.program import Declaration, Field
from askwhy.tables import parse_text
from askwhy.tables.cells import CellReader
from askwhy.tables.columns import ColumnReader
from askwhy.values import ANY, BOOLEAN, DATE, FALSE, INTEGER, NUMBER, TEXT, TRUE, Fraction, Term, Type, exact, literal
from askwhy.values.notation import Style

TENURE = Type("one of", choices=("rent", "own_outright", "A+", "A-"))
TEXTS = Type("list", item=TEXT)
NUMBERS = Type("list", item=NUMBER)


@pytest.mark.parametrize(
    ("text", "type", "value"),
    [
        ("0.1", NUMBER, Fraction(1, 10)),
        ("1.234", NUMBER, Fraction(1234, 1000)),
        (" 12.0 ", INTEGER, 12),
        ("-.5", NUMBER, Fraction(-1, 2)),
        ("1.2E+03", INTEGER, 1200),
        ("1/3", NUMBER, Fraction(1, 3)),
        ("12,5", NUMBER, Fraction(25, 2)),
        ("0,125", NUMBER, Fraction(1, 8)),
        ("1,234.5", NUMBER, Fraction(2469, 2)),
        ("1.234,5", NUMBER, Fraction(2469, 2)),
        ("1\u00a0234,5", NUMBER, Fraction(2469, 2)),
        ("1'234.5", NUMBER, Fraction(2469, 2)),
        ("1,234,567", INTEGER, 1234567),
        ("12,34,567", INTEGER, 1234567),
        ("$1,200", NUMBER, 1200),
        ("-$5", NUMBER, -5),
        ("12,50 €", NUMBER, Fraction(25, 2)),
        ("(509.5)", NUMBER, Fraction(-1019, 2)),
        ("509-", NUMBER, -509),
        ("−3", INTEGER, -3),
        ("１２", INTEGER, 12),
        ("2027-03-04", DATE, date(2027, 3, 4)),
        ("2027/3/4", DATE, date(2027, 3, 4)),
        ("2027-03-04 00:00:00", DATE, date(2027, 3, 4)),
        ("31.01.2027", DATE, date(2027, 1, 31)),
        ("1/31/2027", DATE, date(2027, 1, 31)),
        ("4/4/2027", DATE, date(2027, 4, 4)),
        ("4 Mar 2027", DATE, date(2027, 3, 4)),
        ("March 4th, 2027", DATE, date(2027, 3, 4)),
        ("Yes", BOOLEAN, TRUE),
        ("FALSE", BOOLEAN, FALSE),
        ("Own outright", TENURE, "own_outright"),
        ("a-", TENURE, "A-"),
        ("2020.0", Type("one of", choices=(2020, 2021)), 2020),
        ("Zu\u0308rich ", TEXT, "Zürich"),
        ("ann, Mary Jo", TEXTS, ("ann", "Mary Jo")),
        ('["a, b", c]', TEXTS, ("a, b", "c")),
        ("Smith, J; Jones, K", TEXTS, ("Smith, J", "Jones, K")),
        ("[]", TEXTS, ()),
        ("none", TEXTS, ()),
        ("1, 234", NUMBERS, (1, 234)),
        ("[[1], [2, 3]]", Type("list", item=NUMBERS), ((1,), (2, 3))),
        ("12", ANY, 12),
        ("007", ANY, "007"),
        ("12E3", ANY, "12E3"),
        ("2027-03-04", ANY, date(2027, 3, 4)),
        ("no", ANY, "no"),
    ],
)
def test_what_people_write_is_read_exactly(text, type, value):
    result = parse_text(text, type)
    assert (result, result.__class__) == (value, value.__class__)


@pytest.mark.parametrize(
    ("text", "type", "readings"),
    [
        ("1,234", NUMBER, "1234 or 1.234"),
        ("1,234", INTEGER, "1234 or 1.234"),
        ("1,234", ANY, "1234 or 1.234"),
        ("03/04/2027", DATE, "2027-04-03 or 2027-03-04"),
        ("15%", NUMBER, "15 or a hundredth of that"),
        ("1,234", NUMBERS, "one number or several"),
    ],
)
def test_two_readings_are_both_named(text, type, readings):
    with pytest.raises(InputError, match=readings) as raised:
        parse_text(text, type)
    assert raised.value.code == "ambiguous-value"


@pytest.mark.parametrize(
    ("text", "type", "says"),
    [
        *[(text, NUMBER, "is not a number") for text in ["NaN", "inf", "1_000", "1,2,3", "12 34", "--1", "10²", "1/0"]],
        ("2.5", INTEGER, "is not a whole number"),
        ("131", Type("integer", 0, 130), "is not a whole number from 0 to 130"),
        ("1e999999", NUMBER, "at most 4,000 digits"),
        ("", NUMBER, "nothing where a number is needed"),
        ("2027-02-30", DATE, "not a day of the calendar"),
        ("46450", DATE, "serial number"),
        ("2027-03-04 10:30", DATE, "no time of day"),
        ("3/4/27", DATE, "year-month-day"),
        ("maybe", BOOLEAN, "is not yes or no"),
        ("rnet", TENURE, "Did you mean rent"),
        ("A", TENURE, "is not one of"),
        ("#N/A", TEXT, "spreadsheet's error"),
        ("[a, b", TEXTS, "do not pair up"),
        ("a,,b", TEXTS, "empty item"),
        ("[" * 200 + "]" * 200, Type("list"), "nested at most"),
    ],
)
def test_a_misfit_says_what_was_wanted(text, type, says):
    with pytest.raises(InputError, match=says):
        parse_text(text, type)


def test_a_term_is_read_by_its_declaration():
    point = Declaration("term", "point", (Field("x", INTEGER), Field("y", NUMBER)))
    value = parse_text("point(1, 2.5)", Type("term", term="point"), {"point": point})
    assert value == Term("point", (1, Fraction(5, 2)))
    assert value["y"] == Fraction(5, 2)


@settings(derandomize=True, max_examples=150, database=None)
@given(st.fractions() | st.decimals(allow_nan=False, allow_infinity=False, places=3))
def test_every_number_that_askwhy_writes_reads_back(number):
    assert parse_text(literal(exact(number)), NUMBER) == number


@settings(derandomize=True, max_examples=300, database=None)
@given(
    st.text("0123456789,.-/ ()[]\"'$%eE;a"), st.sampled_from([ANY, NUMBER, DATE, TENURE, TEXTS, NUMBERS, Type("list")])
)
def test_any_text_fits_or_gets_a_message(text, type):
    try:
        assert type.allows(parse_text(text, type))
    except InputError as error:
        assert error.message


PIECES = ["1", "0", "007", "-2", "2.50", "1.234", ".5", "1_0", "+3", " 4", "2027-03-04", "2027-W01-1", "1;2", "1\n2"]
PIECES += ["", " ", "a", "a ", "#1", "#N/A", "true", "unknown", "e\u0308", "１", "\u200b1", "1."]


@settings(derandomize=True, max_examples=600, database=None)
@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=3),
    st.sampled_from([ANY, TEXT, INTEGER, NUMBER, DATE, Type("number", 0, 2)]),
    st.sampled_from([Style(), Style(point=None), Style(",", ","), Style(typed=True)]),
    st.booleans(),
)
def test_a_column_at_once_reads_as_its_cells_do_one_by_one(column, type, style, answers):
    def one(cell):
        try:
            return ColumnReader(type, CellReader(style, {}), answers=answers, memory=9).value(cell)
        except InputError as error:
            return error.message

    values, faults = ColumnReader(type, CellReader(style, {}), answers=answers, memory=9).read(column, True)
    assert [faults[i].message if i in faults else value for i, value in enumerate(values)] == list(map(one, column))


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("$(50.00)", -50),
        ("$   (1,200.00)", -1200),
        ("(5,50) €", Fraction(-11, 2)),
        ("$ -", 0),
        ("-   €", 0),
        ("499 11/12", Fraction(5999, 12)),
        ("-0 1/3", Fraction(-1, 3)),
    ],
)
def test_the_accounting_format_and_mixed_numbers(text, number):
    assert parse_text(text, Type("number")) == number


@pytest.mark.parametrize("text", ["€1.200", "1.200 €", "$1.200", "45%"])
def test_an_amount_with_two_readings_is_refused(text):
    with pytest.raises(InputError, match="ambiguous"):
        parse_text(text, Type("number", 0, 2000))


def test_a_percentage_is_a_hundredth_where_the_field_ends_at_one():
    assert parse_text("45%", Type("number", 0, 1)) == Fraction(45, 100)


def test_single_digits_among_decimals_leave_memory_intact():
    """Given one character, quicktions 1.24 writes it over the interpreter's shared zero byte."""
    zero = b"\0"
    assert NUMBER.read_column(["2.5", "8"], Style(point=".")) == [Fraction(5, 2), 8]
    assert list(zero) == [0]
