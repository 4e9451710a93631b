"""A recursion that only an unanswered question would end."""

import pytest

import askwhy

COUNTING = 'ask k: integer "k" rule a: if ?i >= k then f(?i) = 0 '


@pytest.mark.parametrize(
    "rules",
    [
        COUNTING + "rule b: if ?i < k then f(?i) = 1 + f(?i + 1)",
        COUNTING + "rule b: if ?i < k and ?j = ?i + 1 then f(?i) = 1 + f(?j)",
        'ask k: integer "k" rule a priority 1: if ?i >= k then f(?i) = 0 rule b: then f(?i) = 1 + f(?i + 1)',
    ],
)
def test_it_is_not_followed_past_the_guard(rules):
    session = askwhy.parse(rules).session()
    text = str(session.explain("f(0) = ?x"))
    assert "f for 1 is not known" in text
    assert "f for 2" not in text
    consultation = session.consult("f(0)")
    assert '"k" has not been answered' in str(consultation.why())
    consultation.answer(3)
    assert consultation.outcome == {"f(0)": 3}


def test_it_is_followed_past_guards_that_hold():
    kb = askwhy.parse('ask k: integer "k" rule a: then f(5) = k rule b: if ?i < 5 then f(?i) = 1 + f(?i + 1)')
    assert "f for 5 is not known" in str(kb.session().consult("f(0)").why())
