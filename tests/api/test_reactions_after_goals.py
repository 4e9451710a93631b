"""Reactions that no goal depends on still fire, and a decision is the same as a session's."""

import pytest

import askwhy

RULES = """
    currency USD
    ask pay: money "Pay?"
    function notify(amount: money): boolean
    relation large(amount)
    value grant: money = 900 - 10% * pay
    rule: if large(_) then any_large
    goal grant
    rule note: when grant > 500 do add large(grant), notify(1000 / (grant - 800))
"""


@pytest.fixture
def sent():
    return []


@pytest.fixture
def kb(sent):
    return askwhy.parse(RULES, functions={"notify": sent.append})


def test_each_case_fires_its_own_reactions_once(kb, sent):
    decisions = [kb.decide({"pay": pay}) for pay in (500, 8000, 2000, 0)]
    assert [each["grant"] for each in decisions] == [850, 100, 700, 900]
    assert [each["any_large"] for each in decisions] == [True, False, True, True]
    assert all(each.reason("grant") == each.session().explain("grant").reason() for each in decisions)
    assert "rule note" in str(decisions[0].explain("large(850)"))
    assert sent == [20, -10, 10]


def test_an_error_in_a_reaction_fails_the_decision(kb):
    with pytest.raises(askwhy.RuleError, match="zero"):
        kb.decide({"pay": 1000})


def test_a_missing_answer_leaves_what_the_reaction_could_change_unknown(kb, sent):
    decision = kb.decide({})
    assert decision["grant"] is decision["any_large"] is askwhy.UNKNOWN
    assert not sent


def test_the_session_of_a_decision_follows_a_new_answer(kb):
    session = kb.decide({"pay": 8000}).session()
    session.answer("pay", value=500)
    session.run()
    assert list(session.facts("large")) == [(850,)]
