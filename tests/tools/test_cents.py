import csv
import io
import random
from fractions import Fraction

import pytest

import askwhy
from askwhy.tables.cells import CellReader
from askwhy.tables.columns import ColumnReader
from askwhy.values.notation import Style
from askwhy.workbench import cases
from askwhy.workbench.cents import CentsColumn, CentsReader, is_read_by_shape

RULES = """
currency USD
ask pay: money from 0 to 100000000000 "Pay?"
ask change: number "Change?" default 1.5
ask rate: percent "Rate?"
ask size: integer "Size?"
goal total, level
value total = pay * rate + change / 3
table level:
  | size   | then level      |
  | 1      | 0.5             |
  | 2      | 7               |
  | 3      | 8               |
  | 3 to 4 | 9               |
  | 6      | 1 / (size - 6)  |
  | > 6    | size / 4        |
"""
ODD = ["", "-0.01", "1.005", "$5.00", "1e2", "1;2", "٣.٠٠", "100000000000.01", "999999999999999.99", " 1.50", "1.", "?"]
ODD += [".25", "9" * 30 + ".00", "0e5", "3e0", "1/4", "1\n2", "2٠", "NA", "(4.50)", "1,234", "0,125", "€2", "5%", "-"]


def batch(path):
    output = io.StringIO()
    askwhy.batch(askwhy.parse(RULES), path, output, workers=1)
    return output.getvalue()


@pytest.mark.parametrize(
    ("spelled", "separator", "odd"),
    [
        *(("{:.2f}".format, ",", [odd]) for odd in ["2.50", "7", "007.5", ".25", "1.", "9" * 30 + ".00", "1\n2"]),
        ("{:.2f}".format, ",", ODD),
        (str, ",", ODD),
        ("${:,.2f}".format, ",", ODD),
        (lambda amount: f"{amount:,.2f}".translate({44: 46, 46: 44}), ";", ["1.234", "1,234", "0,5", ""]),
    ],
)
def test_reading_a_column_as_cents_changes_no_result(spelled, separator, odd, tmp_path, monkeypatch):
    generator = random.Random(1)

    def amount(sign):
        return spelled(sign * generator.randrange(10 ** generator.randint(1, 13)) / 100)

    rows = [[amount(1), amount(-1), "25%", generator.choice([1, 2, 3, 4, 5, 6, 7])] for _ in range(20)]
    rows += [[*pair, "25%", 1] for cell in odd for pair in ([cell, spelled(1)], [spelled(1), cell])]
    with (path := tmp_path / "cases.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["pay", "change", "rate", "size"], *rows])
    one_by_one = batch(path)
    read, columns = CentsReader.read, []
    monkeypatch.setattr(CentsReader, "read", lambda *given: columns.append(read(*given)) or columns[-1])
    monkeypatch.setattr(cases, "_FEW_ROWS", 0)
    assert batch(path) == one_by_one
    assert any(type(column) is CentsColumn for column, _ in columns)


TYPES = [
    *((code, "money") for code in ["USD", "EUR", "JPY", "KWD", "BRL"]),
    ("USD", "money from 0.005 to 5000"),
    ("USD", "number"),
    ("USD", "number from 0 to 1"),
    ("USD", "number from -1000.5"),
]
STYLES = [Style(), Style(".", "."), Style(",", ","), Style(None, None)]
DRESSES = ["{}", "{}", "{}", "-{}", "+{}", "−{}", "{}-", "({})", " {} ", "${}", "-${}", "$({})", "{} €", "£{}", "¥{}"]
DRESSES += ["USD {}", "{}\xa0EUR", "R$ {}", "{}%", "{}e0", "{}E+01", "{}e-2", "{}/10", "1 {}/100", "0{}", "{}²", "１{}"]


def random_cell(generator):
    kind = generator.random()
    if kind < 0.05:
        return generator.choice(ODD)
    if kind < 0.2:
        return "".join(generator.choices("0001159.,-$e/ %()", k=generator.randint(1, 7)))
    whole = generator.randrange(10 ** generator.choice([0, 1, 2, 3, 4, 7, 14, 16, 17, 20]))
    group, point = generator.choice([("", "."), ("", ","), (",", "."), (".", ","), ("\u202f", ","), ("'", ".")])
    decimals = "".join(generator.choices("00123456789", k=generator.choice([0, 1, 2, 2, 3, 4])))
    return generator.choice(DRESSES).format(f"{whole:,}".replace(",", group) + (decimals and point + decimals))


def random_block(generator):
    """Half of the blocks have two decimals throughout, or in all cells but one, since those are read another way."""
    if generator.random() < 0.5:
        return [random_cell(generator) for _ in range(generator.randint(1, 30))]
    cells = [f"{generator.randrange(10 ** generator.randint(0, 15))}.{generator.randrange(100):02}" for _ in range(4)]
    cells.insert(generator.randrange(5), generator.choice([random_cell(generator), ".50"]))
    return cells


@pytest.mark.parametrize(("currency", "declared"), TYPES)
def test_random_cells_give_the_same_values_and_errors_as_with_the_ordinary_reader(currency, declared, blocks=30):
    wanted = askwhy.parse(f"currency {currency} ask amount: {declared}")._base.program.declarations["amount"].type
    generator = random.Random(currency + declared)

    def outcome(values, faults):
        return [(type(each), each) for each in values], {index: str(fault) for index, fault in faults.items()}

    for style in STYLES:
        assert is_read_by_shape(wanted, style)
        ordinary, inner = (ColumnReader(wanted, CellReader(style, {}), answers=True, memory=100) for _ in range(2))
        in_cents = CentsReader(inner)
        for _ in range(blocks):
            cells = random_block(generator)
            assert outcome(*in_cents.read(cells)) == outcome(*ordinary.read(cells, True)), (style, cells)


@pytest.mark.parametrize("row", ["=1,1.50,1,25%,1", "a,1.50,1,25%,1,", "a,1.50,1,25%", "a,1.50,1,25%,1,x", "", " ,,,,"])
def test_lines_are_copied_to_the_results_only_where_their_cells_would_be_written_alike(row, tmp_path):
    lines = ["id,pay,change,rate,size,", "b,2,1,25%,2,", row, "c,2,1,25%,2,"]
    for number, each in enumerate([lines, [line.removesuffix(",") for line in lines]]):
        (plain := tmp_path / f"plain{number}.csv").write_text("\n".join(each))
        (quoted := tmp_path / f"quoted{number}.csv").write_text("\n".join(each).replace("b,", '"b",'))
        assert batch(plain) == batch(quoted)


def test_a_table_gives_the_same_each_time_that_its_inputs_recur():
    kb = askwhy.parse(RULES)
    for size in [1, 2, 3, 4, 5, 6, 7, None] * 2:
        case = {"pay": 1, "rate": 1} | ({"size": size} if size else {})
        if size in (3, 6):
            with pytest.raises(askwhy.RuleError):
                kb.decide(case)
        elif size is None:
            assert kb.decide(case)["level"] is askwhy.UNKNOWN
        else:
            expected = {1: 0.5, 2: 7, 4: 9, 5: None, 7: Fraction(7, 4)}
            assert kb.decide(case)["level"] == expected[size]
