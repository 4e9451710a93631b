"""Edge cases of the language, with model-labelled results."""

import json
from pathlib import Path

import pytest

import askwhy
from askwhy.errors import LoadError, RuleError

CASES = json.loads(Path(__file__).with_name("language_cases.json").read_text(encoding="utf-8"))


def cases(errors):
    return pytest.mark.parametrize(
        "case", [pytest.param(case, id=case["name"]) for case in CASES if case.get("error") in errors]
    )


def run_and_query(kb, query):
    session = kb.session()
    session.run()
    return session.query(query)


@cases([None])
def test_result(case):
    result = run_and_query(askwhy.parse(case["kb"]), case["query"])
    assert result.status == case["status"]
    if "answers" in case:
        assert sorted(sorted(row.items()) for row in result) == sorted(sorted(row.items()) for row in case["answers"])


@cases(["load"])
def test_error_at_load(case):
    with pytest.raises(LoadError) as raised:
        askwhy.parse(case["kb"])
    assert raised.value.line


@cases(["run"])
def test_error_at_run(case):
    kb = askwhy.parse(case["kb"])
    with pytest.raises(RuleError):
        run_and_query(kb, case["query"])


@cases(["any"])
def test_error_at_load_or_run(case):
    with pytest.raises(askwhy.Error):
        run_and_query(askwhy.parse(case["kb"]), case["query"])
