"""A program's own objects, frames and types."""

import io
import json
import sqlite3
import sys
import typing
import uuid
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace

import pandas
import pytest
from click.testing import CliRunner
from fastapi import FastAPI
from starlette.testclient import TestClient

import askwhy
from askwhy.cli.group import askwhy as command
from askwhy.server import create_app

GRANT = """
ask income: number from 0
ask children: integer from 0
value grant: number default 0
goal grant, eligible
rule means_test: if income <= 1500 + 300 * children then eligible
rule amount: if eligible then grant = 80.10 + 25 * children
"""
COLUMNS = {"town": ["Ayr", "Oban", "Oban", "Ayr"], "income": [1200.1, 2500, None, -1], "children": [0, 1, 3, 0]}
KB = askwhy.parse(GRANT)


class Applicant:
    income, children = 900, 2

    @property
    def photograph(self):
        pytest.fail("a field that is no input was read")


def test_further_fields_are_ignored_only_on_request():
    case = {"income": 900, "children": 2, "town": "Ayr", "grant": 5}
    with pytest.raises(askwhy.InputError):
        KB.decide(case)
    for each in case, Applicant():
        assert KB.decide(each, ignore_extra=True)["grant"] == Decimal("130.1")


def test_further_fields_of_rows_and_nested_items_are_ignored():
    kb = askwhy.parse("""
        entity person  ask people: list of person  ask age(p: person): integer  relation debt(id: text, amount: number)
        value total: number  goal total
        rule: then total = sum(age(?p) for ?p in people) + sum(?a for debt(_, ?a))
    """)
    people = [SimpleNamespace(id=uuid.UUID(int=1), age=30, hair="red"), {"name": "Bo", "age": 4, "hair": "none"}]
    debts = [{"id": "a", "amount": 1, "note": ""}, SimpleNamespace(id="b", amount=2, note=""), ("c", 3)]
    assert kb.decide(SimpleNamespace(people=people, debt=debts), ignore_extra=True)["total"] == 40


def test_uuids_missing_values_and_database_rows_go_in():
    kb = askwhy.parse("ask me: text  relation owes(who: text, amount: number)  goal owes, me")
    key, database = uuid.UUID(int=7), sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    by_name, by_place, case = (
        database.execute(f"SELECT {columns}").fetchone()
        for columns in ("5 amount, 1 other, 'ann' who", "'bo', 6", "900 income, NULL children")
    )
    database.close()
    decision = kb.decide({"me": key, "owes": [by_name, by_place]})
    assert decision.goals == {"owes": [["ann", 5], ["bo", 6]], "me": str(key)}
    assert list(map(str, KB.decide(case).missing)) == ["children"]
    assert list(map(str, KB.decide({"income": pandas.NA, "children": 1}).missing)) == ["income"]
    assert askwhy.parse("ask age(p): integer goal age(a)").decide({"age": pandas.NA})["age(a)"] is askwhy.UNKNOWN


def test_to_dict_is_the_servers_reply_and_loses_no_digit():
    client = TestClient(create_app(KB, askwhy.Limits(seconds=60)))
    for case in {"income": 900, "children": 2}, {"children": 2}:
        assert KB.decide(case).to_dict() == client.post("/decide", json=case).json()
    kb = askwhy.parse("value a = 12345678901234567.89  value b = 1 / 3  value c = 2027-01-02  goal a, b, c")
    app = FastAPI()
    app.get("/")(lambda: kb.decide({}).to_dict())
    assert TestClient(app).get("/").json()["goals"] == {"a": "12345678901234567.89", "b": "1/3", "c": "2027-01-02"}


def test_a_pandas_frame_gets_results_on_its_index():
    frame = pandas.DataFrame(COLUMNS, index=["d", "a", "a", "b"])
    results = KB.decide_frame(frame)
    assert results.index.equals(frame.index)
    assert results["grant"].to_list() == [Decimal("80.1"), 0, None, None]
    assert results["eligible"].to_list()[:2] == [True, False]
    assert results["missing"].to_list() == ["", "", "income", ""]
    assert "income" in results["error"].iloc[3]
    assert list(KB.decide_frame(frame[:0]).columns) == list(results.columns)


@pytest.mark.full
def test_a_polars_frame_gets_exact_results():
    import polars

    results = KB.decide_frame(polars.DataFrame(COLUMNS))
    assert results["grant"].to_list() == [Decimal("80.1"), 0, None, None]
    assert (results["grant"].dtype.is_decimal(), results["eligible"].dtype) == (True, polars.Boolean)
    thirds = askwhy.parse("ask n: integer value third = n / 3 goal third").decide_frame(polars.DataFrame({"n": [1, 3]}))
    assert thirds["third"].to_list() == [Fraction(1, 3), 1]


@pytest.mark.full
def test_a_pandas_frame_whose_columns_are_arrow_arrays():
    results = KB.decide_frame(pandas.DataFrame(COLUMNS)[:3].convert_dtypes(dtype_backend="pyarrow"))
    assert results["grant"].to_list()[:2] == [Decimal("80.1"), 0]
    assert results["missing"].to_list() == ["", "", "income"]


def batch_of(kb, cases):
    askwhy.batch(kb, cases, out := io.StringIO(), json=True, workers=1)
    return json.loads(out.getvalue())


@pytest.mark.full
def test_parquet_is_a_data_file(tmp_path):
    import polars

    polars.DataFrame(COLUMNS)[:3].write_parquet(tmp_path / "cases.parquet")
    assert [each["goals"].get("grant") for each in batch_of(KB, tmp_path / "cases.parquet")] == [80.1, 0, None]
    kb = askwhy.parse('relation t(town: text, children: integer) load t from "cases.parquet"', folder=tmp_path)
    assert kb.session().facts("t") == [("Ayr", 0), ("Oban", 1), ("Oban", 3)]
    (tmp_path / "bad.parquet").write_text("town\nAyr\n")
    with pytest.raises(askwhy.InputError, match="cannot be read as Parquet"):
        batch_of(KB, tmp_path / "bad.parquet")


def test_batch_and_diff_take_a_list_of_mappings_or_objects():
    @dataclass
    class Row:
        income: Decimal
        children: int

    cases = [{"income": 1600, "children": 0}, Row(Decimal("10.50"), 1), {"children": 1, "income": askwhy.UNKNOWN}]
    assert [each["goals"].get("grant") for each in batch_of(KB, cases)] == [0, 105.1, None]
    assert askwhy.diff(KB, askwhy.parse(GRANT.replace("1500", "1700")), iter(cases), workers=1).changed == 1


def test_the_types_name_each_input_and_goal():
    module = {"__name__": "snap_types"}
    exec(CliRunner().invoke(command, ["types", "snap"]).output, module)
    kb = askwhy.load("snap")
    assert set(module["Case"].__annotations__) == set(kb.json_schema()["properties"])
    goals = module["goals"](module["decide"](kb, {"state": "VA"}))
    assert set(goals) == module["Goals"].__required_keys__
    assert typing.Literal["IL", "VA"] in typing.get_args(module["Case"].__annotations__["state"])
    assert all(askwhy.UnknownType in typing.get_args(each) for each in module["Goals"].__annotations__.values())


def test_commands_and_the_shell_take_a_base_from_a_module(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "r.kb").write_text("ask age: integer function twice(n): integer value v = twice(age) goal v")
    (tmp_path / "own_service.py").write_text(
        "import askwhy\nkb = askwhy.load('r.kb', functions={'twice': lambda n: 2 * n}).with_sources(age=lambda: 21)"
    )
    assert "42" in CliRunner().invoke(command, ["query", "own_service:kb", "v = ?v"]).output
    typed = "load own_service:kb\nvalue w = v + 1\nreload\nw = ?w\n"
    assert "43" in CliRunner().invoke(command, ["shell"], input=typed).output
    refused = CliRunner().invoke(command, ["query", "own_service:missing", "v = ?v"])
    assert (refused.exit_code, "has no attribute 'missing'" in refused.output) == (2, True)
