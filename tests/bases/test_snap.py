"""The scenarios in snap_cases.csv are those of 18F's SNAP estimator (18F/snap-js-api-prototype, CC0).

One correction: the source applies 2020's shelter cap in 2021 too, and so expects 65 in va-2021-19 and va-2021-20.
With 2021's cap from its own table the benefit is 70. Where the source gives no benefit, the cell is empty.
"""

import csv
from pathlib import Path

import pytest

import askwhy


def typed(cell):
    return int(cell) if cell.isdigit() else {"yes": True, "no": False, "": None}.get(cell, cell)


with Path(__file__).with_name("snap_cases.csv").open(newline="") as file:
    ROWS = [{name: typed(cell) for name, cell in row.items()} for row in csv.DictReader(file)]


def inputs(row):
    return {name: value for name, value in row.items() if name != "id" and not name.startswith("expected_")}


def result(decision):
    return decision["eligible"], decision["benefit"]


@pytest.fixture(scope="module")
def snap():
    return askwhy.load("snap")


def test_all_the_published_results(snap):
    assert len(ROWS) == 77
    for row in ROWS:
        eligible, benefit = result(snap.decide(inputs(row)))
        assert eligible is row["expected_eligible"], row["id"]
        assert row["expected_benefit"] in (None, benefit), row["id"]
        assert eligible or benefit == 0, row["id"]


def test_a_missing_input_never_changes_a_result(snap):
    unknown = 0
    for row in ROWS:
        case = inputs(row)
        complete = result(snap.decide(case))
        for left_out in case:
            decision = snap.decide({name: value for name, value in case.items() if name != left_out})
            for partial, full in zip(result(decision), complete, strict=True):
                if partial is askwhy.UNKNOWN:
                    unknown += 1
                    assert [question.name for question in decision.missing] == [left_out], row["id"]
                else:
                    assert partial == full, (row["id"], left_out)
    assert unknown


def test_a_consultation_gives_the_same_and_asks_only_what_matters(snap):
    for row in ROWS:
        consultation = snap.session().consult()
        asked = []
        while question := consultation.question:
            asked.append(question.name)
            consultation.answer(row[question.name])
        assert result(consultation.decision) == result(snap.decide(inputs(row))), row["id"]
        assert ("assets" in asked) == (row["state"] == "VA"), row["id"]
        assert row["elderly_or_disabled"] or "medical_costs" not in asked, row["id"]
