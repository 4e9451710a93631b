import csv
import json
import sqlite3
from contextlib import closing
from datetime import date, time, timedelta

import openpyxl
import pytest

import askwhy
from askwhy.workbench.formatting import format_text

NAMES = "currency USD ask x: {} value rate: number default 0 goal rate "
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


PERCENTS = [0.05, 0.1, 0.2, 0.3]


@pytest.mark.parametrize(
    ("kind", "cell", "values", "matches"),
    [
        ("percent", "10-20%", PERCENTS, [0.1, 0.2]),
        ("percent", "10% – 20%", PERCENTS, [0.1, 0.2]),
        ("percent", "> 0.1", PERCENTS, [0.2, 0.3]),
        ("percent", "< 130%", [1.2, 1.3], [1.2]),
        ("number", "1-2, 4-5", range(-1, 6), [1, 2, 4, 5]),
        ("number", "1-2 or 4", range(-1, 6), [1, 2, 4]),
        ("number", "not 1-3", range(5), [0, 4]),
        ("number", "-2 - 0", range(-3, 2), [-2, -1, 0]),
        ("number", "> 5-3", range(5), [3, 4]),
        ("money", "$1,000-$2,000", [1, 1500], [1500]),
        ("money", "> USD 5", [5, 6], [6]),
        ("money from 0", "> -1", [0], [0]),
        ("duration", "> 2 hours", [timedelta(hours=2), timedelta(hours=3)], [timedelta(hours=3)]),
        ("duration", "1h to 2h 30min", [timedelta(hours=2), timedelta(hours=3)], [timedelta(hours=2)]),
        ("time of day", "< 6:30 pm", [time(18), time(19)], [time(18)]),
        ("time of day", "9:00-10:00", [time(9, 30), time(11)], [time(9, 30)]),
    ],
)
def test_ranges_and_bounds_as_people_write_them(from_file, kind, cell, values, matches):
    assert matching(from_file(kind, cell), values) == matches


@pytest.mark.parametrize(
    ("kind", "cell", "message"),
    [
        ("percent", "15", "15% or 1,?500%"),
        ("percent", "> 15", "15% or 1,?500%"),
        ("percent", "$1", "is not a percentage"),
        ("money", "€5", "the base's currency is USD"),
        ("money", "< €5", "the base's currency is USD"),
        ("money", "15%", "is not an amount"),
        ("number", "1,000-2,000", "ambiguous"),
        ("duration", "> 2 hours, 30 minutes", r"t\.csv:2"),
    ],
)
def test_an_amount_is_checked_as_in_other_data_files(from_file, kind, cell, message):
    with pytest.raises(askwhy.LoadError, match=message):
        from_file(kind, cell)


def test_a_bare_number_in_a_workbook_is_not_a_percentage(tmp_path):
    book = openpyxl.Workbook()
    for row in (["x", "then rate"], [1, 0.15], [2, 15]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(askwhy.LoadError, match=r"row 3, column then rate.*ambiguous"):
        askwhy.parse('ask x: number value rate: percent table t from "t.xlsx"', folder=tmp_path)


@pytest.mark.parametrize(
    ("cell", "matches"),
    [("1.000-2.000", [1000, 1500]), ("1.000 or 1.500", [1000, 1500]), ("not 1.000", [1, 1.5, 1500])],
)
def test_every_number_of_a_test_has_the_notation_of_its_file(tmp_path, cell, matches):
    (tmp_path / "t.csv").write_text(f"x;then rate\n{cell};2,5\n")
    kb = askwhy.parse(NAMES.format("number") + 'table t from "t.csv"', folder=tmp_path)
    assert matching(kb, [1, 1.5, 1000, 1500]) == matches


@pytest.mark.parametrize("cell", ["10%-20%", "1-3, 5", "1 or 3-5", "not 1-3", "not(1-3)", "[1-3]", "-5 - 0"])
def test_a_dash_between_numbers_is_refused_in_a_base(cell):
    with pytest.raises(askwhy.LoadError, match="would be a subtraction"):
        askwhy.parse(NAMES.format("number") + f"table t:\n| x | then rate |\n| {cell} | 1 |\n")


@pytest.mark.parametrize("cell", ["max(1, 5-3)", "1 * (5-3)", "= 5-3", "(5-3)", "(5-3) * 1"])
def test_a_subtraction_inside_a_formula_stays(cell):
    kb = askwhy.parse(NAMES.format("number") + f"table t:\n| x | then rate |\n| {cell} | 1 |\n")
    assert matching(kb, range(6)) == [2]


@pytest.mark.parametrize("count", [1, 3, 301])
@pytest.mark.parametrize("name", ["t.json", "t.jsonl", "t.sqlite"])
def test_a_table_in_a_file_of_records(tmp_path, name, count):
    records = [{"x": f"{n} to {n}.5", "then rate": n * 2} for n in range(1, count + 1)]
    (tmp_path / "t.json").write_text(json.dumps(records))
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, records)))
    with closing(sqlite3.connect(tmp_path / "t.sqlite")) as database, database:
        database.execute('create table t (x, "then rate")')
        database.executemany("insert into t values (?, ?)", [tuple(each.values()) for each in records])
    kb = askwhy.parse(NAMES.format("number") + f'table t from "{name}"', folder=tmp_path)
    assert [kb.decide({"x": x})["rate"] for x in (0, 1.25, count)] == [0, 2, count * 2]
