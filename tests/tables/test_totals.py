import csv
import io
import os
from fractions import Fraction

import pytest

import askwhy
from askwhy.tables import delimited

SUM = 'relation pay(name: text, amount: number) load pay from "d.csv" rule: then total = sum(?a for pay(_, ?a))'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(lines):
    with open("d.csv", "w", encoding="utf-8") as file:
        file.write(lines.replace("/", "\n") + "\n")


def total(lines):
    write(lines)
    return askwhy.parse(SUM, folder=".").decide({})["total"]


@pytest.mark.parametrize(
    ("lines", "right"),
    [
        ("name,amount/A,5/B,6/Total,11", 11),
        ("name,amount/Total:,11/A,5/B,6", 11),
        *((f"amount,name/5,A/6,B/11,{word}", 11) for word in ["Summe", "Totalt", "Razem", "ИТОГО:", "합계", "कुल"]),
        ("id,name,amount/1,A,5/2,B,6/,Total,11", 11),
        ("name,amount/A,5/B,6/Subtotal,11/C,1/Sub-total,1/Grand Total,12", 12),
        ("name,amount/East,5/East,6/East Total,11/West,1/West Total,1/Total,12", 12),
        ("name,amount/Subtotal,11/A,5/B,6/Subtotal,3/C,1/D,2", 14),
        ("name;amount/A;600,5/B;599,5/Total;1.200", 1200),
    ],
)
def test_a_total_is_passed_over(lines, right):
    assert total(lines) == right


@pytest.mark.parametrize(
    ("lines", "right"),
    [
        ("id,name,amount/1,glass,300/2,dent,900/3,total,24000", 25200),
        ("name,amount/A,5/B,6/C,11", 22),
        ("name,amount/A,0/B,0/C,6/D,6", 12),
        ("name,amount/A,5/B,6/All staff,31/C,20", 62),
        ("name,amount/A,5/B,6/,4", 15),
        ("name,amount/Alien,5/Heat,6/Total Recall,7", 18),
        ("name,country,amount/Shell,UK,5/BP,UK,6/Total,France,7", 18),
    ],
)
def test_a_row_of_data_is_kept(lines, right):
    assert total(lines) == right


@pytest.mark.parametrize(
    ("lines", "line"),
    [
        ("name,amount/A,5/B,6/,11", 4),
        ("name,amount/A,5/B,6.5/C,20/All staff,31.5", 5),
        ("name,amount/A,5/B,6/Total,12", 4),
        ("name,amount/A,5/B,6/Total,11/Average,5.5", 5),
        ("name,amount/Shell,5/Total,5/BP,3", 3),
        ("name,amount/Total,7/BP,7", 2),
        ("name,amount/A,5/B,6/Total paid,11", 4),
        ("name,amount/Total paid,11/A,5/B,6", 2),
        ("id,name,amount/1,glass,300/2,dent,900/3,total,1200", 4),
    ],
)
def test_a_row_that_could_be_either_is_refused_with_its_line(lines, line):
    with pytest.raises(askwhy.Error) as raised:
        total(lines)
    assert (raised.value.code, raised.value.line) == ("ambiguous-total", line)


def test_totals_are_found_wherever_blocks_end(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 23)
    groups = "".join(f"/a{n},{n}/b{n},0.5/Subtotal,{n}.5" for n in range(99))
    assert total(f"name,amount{groups}/Total,4900.5") == Fraction("4900.5")


def test_amounts_in_two_currencies_are_not_added():
    with pytest.raises(askwhy.Error, match=r"line 4, column amount: .* both \$ and €"):
        total("name,amount/A,$5/B,$6/C,€7")


def test_a_header_among_the_rows_is_refused():
    with pytest.raises(askwhy.Error, match="line 3: this row repeats the header"):
        total("name,amount/A,5/name,amount/B,6")


def results(rules, cases="d.csv"):
    output = io.StringIO()
    askwhy.batch(askwhy.parse(rules), cases, output, workers=1)
    return list(csv.DictReader(output.getvalue().splitlines()))


def test_a_total_is_not_a_case():
    write("id,n/a,1/Subtotal,1/b,2/Total,3")
    rows = results("ask n: integer goal ok rule: if n > 1 then ok")
    assert [row["ok"] for row in rows] == ["no", "", "yes", ""]
    assert "row of totals" in rows[1]["error"]


CASES = "ask member ask n: number ask m: number default 0 goal ok rule: if n + m > 1 then ok"
MANY = "".join(f"/c{n},{n % 7},2" for n in range(3000))
RISING = "".join(f"/{n},{n}" for n in [*range(1000), *range(7_999_900, 8_000_100)])


@pytest.mark.parametrize(
    ("lines", "refused"),
    [
        ("id,n/a,1/b,2/,3", [4]),
        ("id,n/,3/a,1/b,2", [2]),
        ("id,n,m/1,5,1/2,6,1/,11,", [4]),
        ("id,n/a,1/b,2/,3/c,4/d,5/,9/,12", [4, 7, 8]),
        ("id,n/a,5/b,6/Total,11/Average,5.5", [4, 5]),
        ("id,n/a,5/b,6/Total paid,11", [4]),
        ("id;n/a;600,5/b;599,5/;1.200", [4]),
        ("member,n/yes,900/no,1200/no,700/,2800", [5]),
        ("n,m/900,400/1200,0/700,350/2800,750", [5]),
        (f"id,n,m{MANY}/,8994,6000", [3002]),
        (f"id,n,m/,8994,6000{MANY}", [2]),
        ("id,n/a,1/b,2/c,3", []),
        ("id,n/a,1/b,2/,4", []),
        ("id,n,m/a,1,5/b,2,5/,3,5", []),
        ("member,n/yes,100/no,200/,300", []),
        ("member,n/yes,1/no,2/no,3/,6", []),
        ("n,m/900,1/1200,2/,3", []),
        ("n,m/10,2/20,4/30,6", []),
        ("n,m/0,0/0,1/1,0/1,1", []),
        ("n/10/20/30/60", []),
        (f"id,n,m{MANY}/,900000,2", []),
        (f"n,m{RISING}", []),
        (f"n,m{RISING}/1600499400,1600499400", [1202]),
    ],
    ids=lambda each: str(each)[:40],
)
def test_a_case_is_refused_only_if_it_adds_up_the_others(lines, refused):
    write(lines)
    errors = {line: row["error"] for line, row in enumerate(results(CASES), 2) if row["error"]}
    assert list(errors) == refused
    assert all(f"line {line}: this" in error for line, error in errors.items())


def test_a_relation_in_a_cell_is_never_guessed():
    write('id,pay/a,"1,200"/b,"10, 10"/c,"12,50"/d,?/e,"10, 20"')
    rows = results("relation pay(amount: number) goal total rule: then total = sum(?x for pay(?x))")
    assert [row["total"] for row in rows] == ["", "", "", "", "30"]
    assert "listed twice" in rows[1]["error"] and "cannot be unknown" in rows[3]["error"]


def test_a_record_with_no_answers_is_a_case():
    write('[{"n": 5}, {"n": null}, {}, {"n": 0}]')
    os.rename("d.csv", "d.json")
    assert [row["ok"] for row in results("ask n: integer goal ok rule: if n > 1 then ok", "d.json")] == [
        "yes",
        "unknown",
        "unknown",
        "no",
    ]
