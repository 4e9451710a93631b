import csv
from datetime import date

import pytest

import askwhy
from askwhy.workbench.formatting import format_text

NAMES = "ask x: {} value rate: number default 0 goal rate "
REGIONS = "one of [north, south, west]"


@pytest.fixture
def from_file(tmp_path):
    def load(kind, cell):
        with open(tmp_path / "t.csv", "w", newline="") as file:
            csv.writer(file).writerows([["x", "then rate"], [cell, 1]])
        return askwhy.parse(NAMES.format(kind) + 'table t from "t.csv"', folder=tmp_path)

    return load


def matching(kb, values):
    return [value for value in values if kb.decide({"x": value})["rate"]]


@pytest.mark.parametrize(
    ("cell", "matches"),
    [
        ("[1..3)", [1, 2]),
        ("(1..3]", [2, 3]),
        ("]1..3[", [2]),
        ("[1 .. 3]", [1, 2, 3]),
        ("1..2", [1, 2]),
        ("[0..1), (3..4]", [0, 4]),
        ("not([1..3), 4)", [0, 3]),
        ("not(3,4)", [0, 1, 2]),
        ("<> 2", [0, 1, 3, 4]),
        ("*", [0, 1, 2, 3, 4]),
    ],
)
def test_the_notation_of_other_tools_in_a_file_and_among_the_rules(from_file, cell, matches):
    text = NAMES.format("integer") + f"\ntable t:\n | x | then rate |\n | {cell} | 1 |\n"
    for kb in from_file("integer", cell), askwhy.parse(text), askwhy.parse(format_text(text)):
        assert matching(kb, range(5)) == matches


@pytest.mark.parametrize("kind", ["text", REGIONS])
@pytest.mark.parametrize("cell", ['not("north","west")', "not(north, west)", "NOT (north, west)", "not north, west"])
def test_a_negated_list_of_words(from_file, kind, cell):
    assert matching(from_file(kind, cell), ["north", "south", "west"]) == ["south"]


@pytest.mark.parametrize(
    ("cell", "matches"),
    [
        ("<> New York", ["Nottingham"]),
        ("!= New York", ["Nottingham"]),
        ("New York", ["New York"]),
        ("New\xa0York", ["New York"]),
        ("Nottingham", ["Nottingham"]),
    ],
)
def test_text_with_spaces(from_file, cell, matches):
    assert matching(from_file("text", cell), ["New York", "Nottingham"]) == matches


@pytest.mark.parametrize("kind", ["any", "any optional"])
@pytest.mark.parametrize(
    ("cell", "values", "matches"),
    [
        ("> 1.5", [1, 2], [2]),
        ("1 to 2", [1, 3], [1]),
        ("New York", ["New York", 1], ["New York"]),
        ("2027-01-31", [date(2027, 1, 31), 1], [date(2027, 1, 31)]),
    ],
)
def test_a_column_of_any_type_has_tests_too(from_file, kind, cell, values, matches):
    assert matching(from_file(kind, cell), values) == matches


@pytest.mark.parametrize(
    ("cell", "matches"),
    [
        ("null", [None]),
        ("None", [None]),
        ('"null"', ["null"]),
        ("not(null)", ["null", "a"]),
        ("!= null", ["null", "a"]),
    ],
)
def test_null_in_a_column_of_optional_text(from_file, cell, matches):
    assert matching(from_file("text optional", cell), [None, "null", "a"]) == matches


def test_an_optional_value_without_a_type_has_formulas_and_null(tmp_path):
    (tmp_path / "t.csv").write_text("x,then y\n1,x * 2\n2,None\n")
    kb = askwhy.parse('ask x: number value y optional goal y table t from "t.csv"', folder=tmp_path)
    assert [kb.decide({"x": x})["y"] for x in (1, 2)] == [2, None]


def test_an_interval_of_dates_as_people_write_them(from_file):
    days = [date(2027, 1, 30), date(2027, 1, 31), date(2027, 3, 1)]
    assert matching(from_file("date", "[31/01/2027..01/03/2027)"), days) == days[1:2]


@pytest.mark.parametrize(
    ("kind", "cell"),
    [
        *(("text", cell) for cell in [">= 08:00 and <= 17:00", "Not north", "New York, Oslo", "A to M", "AB*", "any"]),
        *(("number", cell) for cell in ["1,2", "< 2,5", "[1,5..2,5)", "not(1,5)"]),
    ],
)
def test_a_cell_with_two_readings_is_refused_with_its_line(from_file, kind, cell):
    with pytest.raises(askwhy.Error) as raised:
        from_file(kind, cell)
    assert raised.value.line == 2


def test_a_comparison_in_words_is_not_text_in_a_column_with_no_type(tmp_path):
    (tmp_path / "t.csv").write_text("?age,then fare(?age)\nunder 5,0\n")
    with pytest.raises(askwhy.Error, match="a test or plain text"):
        askwhy.parse('table t from "t.csv"', folder=tmp_path)


def test_quotes_make_it_text(from_file):
    assert matching(from_file("text", '"Not north"'), ["Not north", "south"]) == ["Not north"]


def test_yes_under_a_function():
    kb = askwhy.parse(NAMES.format("text") + '\ntable t:\n | starts_with(x, "AB") | then rate |\n | yes | 1 |\n')
    assert matching(kb, ["AB1", "C"]) == ["AB1"]
