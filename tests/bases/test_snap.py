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


@pytest.mark.parametrize(
    ("name", "state", "year", "up_to_eight", "each_more"),
    [
        ("net_limit", "VA", 2020, [1041, 1410, 1778, 2146, 2515, 2883, 3251, 3620], 369),
        ("net_limit", "VA", 2021, [1064, 1437, 1810, 2184, 2557, 2930, 3304, 3677], 374),
        ("maximum_allotment", "VA", 2020, [194, 355, 509, 646, 768, 921, 1018, 1164], 146),
        ("maximum_allotment", "VA", 2021, [204, 374, 535, 680, 807, 969, 1071, 1224], 153),
        ("standard_deduction", "VA", 2020, [167, 167, 167, 178, 209, 240, 240, 240], 0),
        ("standard_deduction", "VA", 2021, [167, 167, 167, 181, 212, 243, 243, 243], 0),
        ("standard_deduction", "IL", 2021, [160, 160, 160, 171, 202, 233, 233, 233], 0),
    ],
)
def test_the_figures_for_every_size_of_household(snap, name, state, year, up_to_eight, each_more):
    """The scenarios leave most sizes out."""
    found = [snap.decide({"state": state, "year": year, "household_size": size})[name] for size in range(1, 11)]
    assert found == [*up_to_eight, up_to_eight[-1] + each_more, up_to_eight[-1] + 2 * each_more]
