import json

import pytest

import askwhy
from askwhy import UNKNOWN
from tests.shell.running import askwhy as run
from tests.shell.running import shell

LOAN = """
ask income: number "Income?"
relation debt(lender, amount)
fact debt(bank, 300)
rule owed: then owed = sum(?a for debt(_, ?a))
rule free: then spare = income - owed
rule approve: if spare >= 500 then approved
goal approved
"""


@pytest.fixture
def session():
    session = askwhy.parse(LOAN).session()
    session.answer("income", value=700)
    return session


@pytest.mark.parametrize("given", ["income = 900", {"income": 900}])
def test_changes_are_listed_causes_first_and_the_session_stays(session, given):
    compared = session.what_if(given)
    assert compared.inputs == [("income", (), 700, 900)]
    assert compared.changes == [("spare", (), 400, 600), ("approved", (), False, True)]
    assert compared.goals == compared.changes[1:]
    assert "rule approve" in compared.reason(compared.goals[0])
    assert compared.explain(compared.goals[0]).status == "true"
    assert (session.decision()["approved"], compared.session.decision()["approved"]) == (False, True)


def test_facts_and_answers_can_be_taken_away(session):
    assert [change.name for change in session.what_if(remove="debt(bank, 300)").changes] == [
        "owed",
        "spare",
        "approved",
    ]
    assert session.decision().what_if(remove="income").goals == [("approved", (), False, UNKNOWN)]
    assert session.what_if({"income": None}).goals == [("approved", (), False, UNKNOWN)]


def test_no_change_is_said_plainly(session):
    assert str(session.what_if("income = 700")) == "That is so already."
    assert "The outcome stays the same.\nWhat does change:\n  spare: 400 -> 401" in str(session.what_if("income = 701"))


@pytest.mark.parametrize("change", [{"given": "incom = 3"}, {"given": {"income": "x"}}, {"remove": "debt(bnak, 300)"}])
def test_a_slip_is_an_error_and_not_no_change(session, change):
    with pytest.raises(askwhy.Error):
        session.what_if(**change)


def test_reactions_fire_in_the_copy_but_never_call_the_program():
    sent = []
    text = """
        function notify(x): boolean
        relation alarm(x)
        rule log: when alarm(?x) do add logged(?x)
        rule page: when alarm(?x) do notify(?x)
    """
    compared = askwhy.parse(text, functions={"notify": sent.append}).session().what_if("alarm(1)")
    assert compared.changes == [("logged", (1,), False, True)]
    assert (sent, compared.not_fired) == ([], ["page"])
    assert "page" in str(compared)


def test_escapes_in_facts_stay_text(session):
    assert "\x1b" not in str(session.what_if({"debt": [("\x1b[2J", 1)]}))


def test_from_the_command_line_and_the_shell(tmp_path):
    path = tmp_path / "loan.kb"
    path.write_text(LOAN)
    result = run("what-if", path, "--given", "income = 700", "--without", "debt(bank, 300)", "--json")
    assert [(goal["statement"], goal["after"]) for goal in json.loads(result.stdout)["goals"]] == [("approved", True)]
    assert run("what-if", path).exit_code == 2
    assert "spare: 400 -> 600" in shell("consult", "700", "what if income = 600 without debt(bank, 300)", base=path)


def test_an_answer_that_was_never_given_cannot_be_taken_away():
    with pytest.raises(askwhy.InputError, match="savings has not been answered"):
        askwhy.parse('ask savings: number "?" goal savings').session().what_if(remove="savings")
