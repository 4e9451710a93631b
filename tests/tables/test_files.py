import gc
import json
import sqlite3
import zipfile
from contextlib import closing
from datetime import date, time
from fractions import Fraction

import openpyxl
import pytest

import askwhy
from askwhy.errors import InputError
from askwhy.model.program import Declaration, Field
from askwhy.tables import delimited, read_grid, rows_from_file
from askwhy.values import ANY, BOOLEAN, DATE, FALSE, INTEGER, NUMBER, TEXT, TRUE, Type


def relation(**fields):
    return Declaration("relation", "pay", tuple(Field(*field) for field in fields.items()))


PAY = relation(full_name=TEXT, wage=NUMBER, hired=DATE, active=BOOLEAN)
WAGES = relation(name=TEXT, wage=NUMBER)
ROWS = [("Zoë", Fraction("1188.21"), date(2027, 3, 4), TRUE), ("bob", 1200, date(2026, 11, 25), FALSE)]
CLEAN = "full_name,wage,hired,active\nZoë,1188.21,2027-03-04,yes\nbob,1200,2026-11-25,no\n"
RECORDS = [
    {"Full Name": "Zoë", "wage": 1188.21, "hired": "2027-03-04", "active": True},
    {"active": False, "hired": "2026-11-25", "wage": "1200", "full_name": "bob", "note": {"a": 1}},
]


@pytest.fixture
def read(tmp_path):
    def read(content, declaration=PAY, name="pay.csv", refuse_repeats=True):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return rows_from_file(tmp_path / name, declaration, refuse_repeats=refuse_repeats)

    return read


def refusal(read, *args, **options):
    with pytest.raises(InputError) as raised:
        read(*args, **options)
    return raised.value


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)


SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": CLEAN.replace("\nbob", "\n\n  \n,,,\nbob") + ",,,\n\n",
    "a title": "Payroll, by wage\nwage,monthly\n\n" + CLEAN,
    "a separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN.replace("yes\n", "yes,\n").replace("no\n", "no,\n"),
    "quotes": "".join('"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()),
    "a space after a quote": CLEAN.replace("bob", '"bob" '),
    "separate accents": CLEAN.replace("ë", "e\u0308"),
    "other columns": ",Active,Hired,Note,WAGE,fullName\n0,Y,4 Mar 2027,,1188.21,Zoë\n1,N,2026/11/25,x,1.2e3,bob\n",
    "German": "Full name;Wage;Hired;Active\nZoë;1.188,21;04.03.2027;WAHR\nbob;1.200;25.11.2026;FALSCH\n",
    "German in quotes": 'full_name,wage,hired,active\nZoë,"1188,21",4.3.2027,1\nbob,1.200,25.11.2026,0\n',
    "American": 'full_name,wage,hired,active\nZoë,"1,188.21",3/4/2027,TRUE\nbob,"1,200",11/25/2026,FALSE\n',
    "a totals row": CLEAN + "Total,2388.21,,\n",
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    assert read(text) == ROWS


def test_json_and_json_lines(read):
    assert read(json.dumps(RECORDS), name="pay.JSON") == ROWS
    assert read(json.dumps({"count": 2, "items": RECORDS}), name="pay.json") == ROWS
    assert read("\n\n".join(map(json.dumps, RECORDS)), name="pay.jsonl") == ROWS
    assert read('[["name", "wage"], ["a", 0.10000000000000000001]]', WAGES, "a.json") == [
        ("a", Fraction("0.10000000000000000001"))
    ]
    assert read("[]", name="pay.json") == []


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns(read, tmp_path):
    rows = [[], [None, "Full name", "wage", "hired", "active"], [None, "Zoë", 1188.21, date(2027, 3, 4), True]]
    workbook(tmp_path / "a.xlsx", Notes=[["Read me"]], Data=[*rows, [None, "bob", "1200", "25/11/2026", "no"]])
    assert read(None, name="a.xlsx") == ROWS


def test_a_workbook_has_the_digits_that_a_spreadsheet_shows(read, tmp_path):
    workbook(tmp_path / "a.xlsx", Data=[["name", "wage"], [7, 1.1 * 1.1], ["b", 1.234], ["c", "12,5"]])
    assert read(None, WAGES, "a.xlsx") == [("7", Fraction("1.21")), ("b", Fraction("1.234")), ("c", Fraction("12.5"))]


def test_two_sheets_that_fit_must_be_told_apart(read, tmp_path):
    workbook(tmp_path / "a.xlsx", Old=[["name", "wage"], ["a", 1]], New=[["name", "wage"], ["a", 2]])
    assert "Old or New" in refusal(read, None, WAGES, "a.xlsx").message
    assert read(None, WAGES, "a.xlsx#new") == [("a", 2)]
    assert refusal(read, None, WAGES, "a.xlsx#Neww").hint == "Did you mean New?"


def test_a_database_table_is_found_by_the_name_of_the_relation(read, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a b?.db")) as database, database:
        for table in ('"old ""pay"""', "pay"):
            database.execute(f"create table {table} (full_name, wage, hired, active)")
        rows = [("Zoë", 1188.21, "2027-03-04", 1), ("bob", 1200, "2026-11-25", 0)]
        database.executemany("insert into pay values (?, ?, ?, ?)", rows)
    assert read(None, name="a b?.db") == ROWS
    assert read(None, name='a b?.db#old "pay"') == []


@pytest.mark.parametrize(
    ("text", "code", "line", "says"),
    [
        ('name,wage\na,5\nb,"1,234"\n', "ambiguous-value", 3, 'line 3, column wage: "1,234" is ambiguous'),
        ("name;wage\na;1.234\n", "ambiguous-value", 2, '"1.234" is ambiguous'),
        ('name,wage\na,1.234\nb,"2,5"\nc,2.5\n', "ambiguous-value", 2, '"1.234" is ambiguous'),
        ("name,wage\na,5\nb,1,234\n", "bad-row", 3, "the row has 3 cells, but the header has 2"),
        ("name,wage,note\na,5,\nb,1,234,\nc,6,\n", "bad-row", 3, "the row has 4 cells"),
        ("name,wage\na,5,6\nb\n", "bad-row", 2, "the row has 3 cells"),
        ('name,wage\n"a\nb",5\n"c,6\nd,7\n', "bad-row", 4, "a quote is opened and not closed"),
        ("name,wage\na,\n", "empty-cell", 2, "nothing where a number is needed"),
        ("name,wage\n#REF!,1\n", "wrong-type", 2, "spreadsheet's error"),
        ("name,wage\na,1_000\n", "wrong-type", 2, "is not a number"),
        ("name,wages\na,5\n", "missing-column", 1, "Did you mean wages?"),
        ("name,Wage,WAGE\na,5,6\n", "repeated-column", 1, "columns 2 and 3"),
        ("name,wage\na,5\nb,5\n\na,5.0\n", "repeated-row", 5, "line 2 and line 5 are both pay(a, 5)"),
        ("\n", "empty-file", 1, "the file is empty"),
        ("name,wage\né,5\n".encode("cp1252"), "bad-encoding", 1, "CSV UTF-8"),
    ],
)
def test_a_refusal_has_its_place_and_cause(read, text, code, line, says):
    error = refusal(read, text, WAGES)
    assert (error.code, error.line) == (code, line)
    assert error.file.endswith("pay.csv")
    assert says in str(error)


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("a.json", '[{"name": "a",\n "wage": 1,}]', "a.json:2:"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '[{"name": "a", "wage": 1, "wage": 2}]', "same key twice"),
        ("a.json", '[{"name": "a", "wage": NaN}]', "record 1, column wage: NaN is not a number"),
        ("a.json", '[{"name": "a", "wage": 1e99999999}]', "at most 4,000 digits"),
        ("a.jsonl", '{"name": "a", "wage": 1}\n{"name"\n', "line 2: this is not JSON"),
        ("a.jsonl", '[\n {"name": "a", "wage": 1}\n]\n', "Name the file .json"),
        ("a.xlsx", "name,wage", "not an xlsx workbook"),
        ("a.db", "name,wage" * 100, "not a database"),
        ("a.xls", "", "Save the table as xlsx or CSV"),
        ("absent.csv", None, "No such file"),
        ("absent.db", None, "No such file"),
        ("", None, "not an ordinary file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_file_gets_a_message(read, name, content, says):
    assert says in str(refusal(read, content, WAGES, name))


def test_a_workbook_that_unpacks_beyond_reason_is_not_opened(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 20_000_000)
    assert refusal(read, None, WAGES, "a.xlsx").code == "limit-size"


def test_an_endless_line_is_refused(read):
    assert refusal(read, "name,wage\n" + "x" * 10_000_001, WAGES).code == "limit-size"


def test_dates_in_both_orders_settle_nothing(read):
    error = refusal(read, "day\n25/11/2026\n11/25/2026\n03/04/2027\n", relation(day=DATE))
    assert (error.code, error.line) == ("ambiguous-value", 4)


def test_a_column_of_codes_is_text_throughout(read):
    assert read("a,b\n01004,1\n2A004,x\n75056,2\n", relation(a=ANY, b=ANY)) == [
        ("01004", 1),
        ("2A004", "x"),
        ("75056", 2),
    ]


def test_quotes_around_part_of_a_cell_are_its_text(read):
    assert read('name\twage\n"Big" Joe\t"5"\n', WAGES, "a.tsv") == [('"Big" Joe', 5)]


def test_equal_rows_are_allowed_where_nothing_counts_them(read):
    assert set(read("name,wage\na,5\na,5\n", WAGES, refuse_repeats=False)) == {("a", 5)}


def test_fields_without_a_type_keep_codes_as_text(read):
    rows = read("a,b\n12,007\n0.5,2027-03-04\n", relation(a=ANY, b=ANY))
    assert rows == [(12, "007"), (Fraction(1, 2), date(2027, 3, 4))]
    assert read('[{"a": "12", "b": 12}]', relation(a=ANY, b=ANY), "a.json") == [("12", 12)]


def test_an_empty_answer_is_unknown_but_an_empty_value_is_an_error(read):
    text = "person,age\nann,70\nbob,\ncy,unknown\n"
    assert read(text, Declaration("question", "age", (Field("person"),), INTEGER)) == [("ann", 70)]
    assert refusal(read, text, Declaration("value", "age", (Field("person"),), INTEGER)).code == "empty-cell"


def test_two_values_for_one_key_name_both_lines(read):
    error = refusal(read, "person,value\nann,70\nann,71\n", Declaration("value", "age", (Field("person"),), INTEGER))
    assert "line 2 and line 3 give age(ann) two values, 70 and 71" in error.message


@pytest.mark.parametrize("size", [7, 50, 1 << 16])
def test_rows_and_lines_do_not_depend_on_where_blocks_end(read, monkeypatch, size):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", size)
    names = [f"a\n,\n{number}" if number % 7 == 0 else f"n{number}" for number in range(400)]
    text = "name,wage\n" + "".join(
        f'"{name}",{n}\n' if "," in name else f"{name},{n}\n" for n, name in enumerate(names)
    )
    assert read(text, WAGES) == [(name, number) for number, name in enumerate(names)]
    assert refusal(read, text + "last,x\n", WAGES).line == text.count("\n") + 1


def test_a_late_cell_settles_or_fails_like_an_early_one(read):
    lines = "".join(f"n{number},{number}\n" for number in range(30_000))
    assert read(f'name,wage\na,"1,234"\n{lines}z,2.5\n', WAGES)[0] == ("a", 1234)
    assert read(f'name,wage\na,1.234\n{lines}z,"2,5"\n', WAGES)[0] == ("a", 1234)
    assert read(f"name,wage\n{lines} z ,1\n", WAGES)[-1] == ("z", 1)
    assert refusal(read, f"name,wage\n{lines}z,-1\n", relation(name=TEXT, wage=Type("integer", 0))).line == 30_002


def test_the_collector_is_left_as_it_was(read):
    refusal(read, "name,wage\na,x\n", WAGES)
    assert gc.isenabled()


def grid(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    return read_grid(tmp_path / "t.csv")


def test_a_grid_spells_numbers_and_dates_as_the_language_does(tmp_path):
    text = "Rates\n\n;start;income;Then Rate\n;>= 31/01/2027;1.000 to 2.500,5;12,5\n\n;03/04/2027;1, 2;2 * x\n"
    assert [(row.line, row.cells) for row in grid(tmp_path, text)] == [
        (3, ["start", "income", "then Rate"]),
        (4, [">= 2027-01-31", "1000 to 2500.5", "12.5"]),
        (6, ["2027-04-03", "1, 2", "2 * x"]),
    ]


@pytest.mark.parametrize("row", ['"1,000 to 2,000",5', '5,"1,234"', "5,03/04/2027"])
def test_an_ambiguous_cell_of_a_grid_is_named(tmp_path, row):
    with pytest.raises(InputError, match=r"line 2, column .* is ambiguous"):
        grid(tmp_path, f"income,then rate\n{row}\n")


def test_a_column_of_text_in_a_grid_is_left_as_it_is(tmp_path):
    (tmp_path / "t.csv").write_text("code,then rate\n250.00,+250.00\n03/04/2027,(5)\n")
    rows = read_grid(tmp_path / "t.csv", is_text=lambda heading: heading == "code")
    assert [row.cells for row in rows[1:]] == [["250.00", "250"], ["03/04/2027", "-5"]]


def test_true_is_not_remembered_as_one(read):
    assert (
        "record 2" in refusal(read, '[{"name": "a", "wage": 1}, {"name": "b", "wage": true}]', WAGES, "a.json").message
    )


@pytest.mark.parametrize(("layout", "code"), [("00000", "00123"), ("00\\-000", "00-123"), ("0", "123"), ("00", "123")])
def test_a_code_in_a_workbook_keeps_the_zeros_that_it_shows(read, tmp_path, layout, code):
    workbook(tmp_path / "a.xlsx", Data=[["name", "wage"], [123, 7]])
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    book.active["A2"].number_format, book.active["B2"].number_format = layout, "000"
    book.save(tmp_path / "a.xlsx")
    assert read(None, WAGES, "a.xlsx") == [(code, 7)]


def test_a_merged_cell_is_in_each_of_its_rows(read, tmp_path):
    rows = [["Pay"], ["name", "wage"], [], ["ann", 1], [None, 2], [None, 3], ["bob"], [None, 4]]
    workbook(tmp_path / "a.xlsx", Data=rows)
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    for cells in "A1:B1", "A2:A3", "B2:B3", "A4:A6", "B6:B7":
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert read(None, WAGES, "a.xlsx") == [("ann", 1), ("ann", 2), ("ann", 3), ("bob", 3), ("", 4)]


def test_a_time_in_a_workbook_is_text_or_is_refused_in_a_spreadsheets_terms(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["leaves"])
    book.active.append([time(9, 30)])
    book.save(tmp_path / "trains.xlsx")
    text = 'relation train(leaves: {}) load train from "trains.xlsx"'
    assert askwhy.parse(text.format("text"), folder=tmp_path).session().facts("train") == [("09:30:00",)]
    with pytest.raises(askwhy.Error, match="09:30:00 is a time"):
        askwhy.parse(text.format("number"), folder=tmp_path)


def test_one_digit_among_decimals_leaves_the_hosts_memory_alone(read):
    assert list(read("name,wage\nann,7\nbob,1.5\n", WAGES)) == [("ann", 7), ("bob", Fraction(3, 2))]
    assert bytes(2)[:1][0] == 0
