"""Decision tables in the layouts of Camunda and pyDMNrules."""

from datetime import date

import openpyxl
import pytest
from openpyxl.styles import Border, Side

import askwhy

DOUBLE = Side("double")


@pytest.fixture
def convert(tmp_path):
    def converted(sheets, merged=(), right=(), bottom=()):
        """The drawing is that of the last sheet."""
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        for cell in {*right, *bottom}:
            sheet[cell].border = Border(
                right=DOUBLE if cell in right else None, bottom=DOUBLE if cell in bottom else None
            )
        for cells in merged:
            sheet.merge_cells(cells)
        book.save(tmp_path / "in.xlsx")
        return askwhy.convert(tmp_path / "in.xlsx")

    return converted


def test_camunda_simple(convert):
    rows = [["season", "guests", "dish"], ["Early spring", "<= 8", "Stew"], [], [None, "]8..20]", 'A "big" roast']]
    kb = askwhy.parse(convert({"Dishes": rows}))
    cases = [{"season": "Early spring", "guests": count} for count in (8, 9, 21)]
    assert [kb.decide(case)["dish"] for case in cases] == ["Stew", 'A "big" roast', None]


@pytest.mark.parametrize("margin", [0, 2])
def test_camunda_advanced(convert, margin):
    rows = [
        [None, "Input", "Input", "Output", "Output"],
        [None, "Member?", "Day", "Fee", "Band"],
        [None, "FEEL", "FEEL", "FEEL", "FEEL"],
        [None, "member", "day", "fee", "band"],
        ["FIRST", "boolean", "date", "double", "string"],
        [1, True, date(2027, 1, 2), 0.1, "low", "Opening day"],
        [2, "-", None, 5, "high"],
    ]
    base = convert({"Fees": [[]] * margin + [[None] * margin + row for row in rows]})
    assert "# Opening day" in base
    found = [askwhy.parse(base).decide({"member": True, "day": date(2027, 1, day)})["Fees"] for day in (2, 3)]
    assert [(str(each["fee"]), each["band"]) for each in found] == [("0.1", "low"), ("5", "high")]


RULES = [
    ["U", "Customer", "Order Size", "Discount", "Remark"],
    [None, "Trade, Private", None, None, None],
    [1, "Trade", "< 10", 5, "small"],
    [2, None, ">= 10", "Order.size / 2", None],
    [3, "Private", "-", 0, None],
]
GLOSSARY = [["Glossary"], ["Variable", "Business Concept", "Attribute"], ["Order Size", "Order", "size"]]
COLUMNS = [list(row) for row in zip(*([*rule[1:], rule[0]] for rule in RULES), strict=True)]
CROSSTAB = [
    ["Discount", None, "Customer"],
    [None, None, "Trade", "Private"],
    ["Order Size", "< 10", 5, 0],
    [None, ">= 10", "Order.size / 2", 0],
]


@pytest.mark.parametrize(
    ("rows", "drawing"),
    [
        (RULES, {"merged": ["B4:B5"], "right": ["C2", "D2"]}),
        (COLUMNS, {"merged": ["C2:D2"], "bottom": ["A3", "A4"]}),
        (CROSSTAB, {"merged": ["A2:B3", "C2:D2", "A4:A5"]}),
    ],
    ids=["rows", "columns", "crosstab"],
)
def test_pydmnrules(rows, drawing, convert):
    kb = askwhy.parse(convert({"Glossary": GLOSSARY, "Rules": [["Discounts"], *rows]}, **drawing))
    cases = [{"Customer": kind, "Order_Size": size} for kind, size in [("Trade", 9), ("Trade", 30), ("Private", 30)]]
    assert [kb.decide(case)["Discount"] for case in cases] == [5, 15, 0]


def _chain(convert, order, second_output="Fee"):
    steps = [["Decision"], ["Open", "Decisions", "Execute Decision Tables"], *([True, "", name] for name in order)]
    tables = [["Bands"], ["U", "Age", "Band", "Adult"], [1, "in [0..17]", "young", False], [2, "-", "old", True], []]
    tables += [["Fees"], ["C+", "Band", second_output], [1, "not in (young)", 7], [2, "-", 1]]
    return convert({"Decision": steps, "Rules": tables}, right=["B2", "B7"])


def test_pydmnrules_runs_the_tables_that_its_decision_names(convert):
    kb = askwhy.parse(_chain(convert, ["Bands", "Fees"]))
    found = [kb.decide({"Open": is_open, "Age": age}) for is_open, age in [(True, 9), (True, 40), (False, 40)]]
    assert [(each["Adult"], each["Fee"]) for each in found] == [(False, 1), (True, 8), (None, None)]
    assert "does not run it: the table Fees" in _chain(convert, ["Bands"])


@pytest.mark.parametrize(
    ("order", "output", "message"),
    [
        (["Fees", "Bands"], "Fee", "7:3: a table that reads Band before it is set"),
        (["Bands", "Fees"], "Adult", "7:3: a second table that sets Adult"),
        (["Bands", "Fees"], "Execute", "7:3: a table that executes another"),
    ],
)
def test_pydmnrules_used_as_a_program_is_refused(order, output, message, convert):
    with pytest.raises(askwhy.LoadError, match=f"in.xlsx#Rules:{message}"):
        _chain(convert, order, output)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["Our prices"], ["zone", "fee"], ["home", 1]], "1:1: this sheet is not a decision table"),
        ([["zone", "fee"], ["home", "=1+1"]], "2:2: the cell's formula was never calculated"),
        ([["zone", "fee"], ["home", 2.5], ["world", "1,200"]], "3:2: 1,200 is saved as text, in a column of numbers"),
        ([["size", "fee"], ["1", 2.5], [2, 4]], "2:1: 1 is saved as text"),
        ([["zone", "fee", "Remarks"], ["home", 1, "new"]], "1:3: the last column could be the output, or remarks"),
    ],
)
def test_a_sheet_that_cannot_be_read(rows, message, convert):
    with pytest.raises(askwhy.LoadError, match=message):
        convert({"Prices": rows})
