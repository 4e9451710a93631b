"""Statements that only test, which a decision computes in one expression each."""

import pytest

import askwhy
from askwhy.compiler import decisions


def test_a_statement_that_fails_does_not_keep_the_last_cases_verdict():
    kb = askwhy.parse(
        """ask x: number goal result
        rule: if 6 / x > 1 then big
        value bonus(n) = (if big then ?n else 0)
        rule: then result = bonus(5)"""
    )
    assert kb.decide({"x": 2})["result"] == 5
    assert kb.decide({})["result"] is askwhy.UNKNOWN
    with pytest.raises(askwhy.RuleError, match="division by zero"):
        kb.decide({"x": 0})


@pytest.mark.parametrize("many", [1, 2048])
def test_names_beside_one_that_failed_keep_their_values(many, monkeypatch):
    monkeypatch.setattr(decisions, "_STACK_CHUNK", many)
    kb = askwhy.parse(
        """ask x: number ask y: number goal either
        rule: then half = x / 2
        rule: if half > 1 then big
        rule: if y > 1 then other
        rule: if big or other then either"""
    )
    decision = kb.decide({"x": 5})
    assert [decision[name] for name in ("either", "half", "big", "other")] == [True, 2.5, True, askwhy.UNKNOWN]


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("(not a or b) and c", lambda a, b, c: (not a or b) and c),
        ("not not (not a or b) and c", lambda a, b, c: (not a or b) and c),
        ("not (not a and b) or not c", lambda a, b, c: not (not a and b) or not c),
    ],
)
def test_brackets_keep_their_meaning(condition, holds):
    kb = askwhy.parse(f"ask a ask b ask c goal p rule: if {condition} then p")
    for bits in range(8):
        case = {name: bool(bits >> place & 1) for place, name in enumerate("abc")}
        assert kb.decide(case)["p"] is holds(**case)
