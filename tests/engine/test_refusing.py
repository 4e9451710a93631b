import pickle

import pytest

import askwhy

SLOTS = """
fact odd(b)
value slot(frame) default 1
rule clash: if odd(?f) then slot(?f) = refuse(?f, " has ", 2, " parents")
rule word: if ?w in [x, y] and odd(?w) and refuse("no word ", ?w) then parsed
"""


def test_a_base_refuses_in_its_own_words_only_what_is_asked_for():
    session = askwhy.parse(SLOTS).session()
    assert session.query("slot(a) = 1 and not parsed").status == "true"
    with pytest.raises(askwhy.RuleError, match="b has 2 parents") as refusal:
        session.query("slot(b) = 1")
    assert refusal.value.code == "refused"
    session.add("odd", "y")
    with pytest.raises(askwhy.RuleError, match="no word y"):
        session.query("parsed")


def test_a_term_is_shown_in_its_own_phrase():
    kb = askwhy.parse("""
        term event(agent, action) "{agent} {action}"
        relation happens(what) "it happens that {what}"
        fact happens(event(rain, falls))
        rule: when happens(?e) do print "Now {?e}."
    """)
    session = pickle.loads(pickle.dumps(kb)).session()
    assert session.run().printed == ["Now rain falls."]
    assert "it happens that rain falls" in str(session.explain("happens(event(rain, falls))"))


@pytest.mark.parametrize("second", ["1 / ?n > 0", 'refuse("too many")'])
@pytest.mark.parametrize(("answer", "expected"), [(False, True), (None, askwhy.UNKNOWN)])
def test_a_side_of_an_or_guards_the_next_on_a_value_that_may_be_unknown(second, answer, expected):
    kb = askwhy.parse(f"""
        ask member
        rule: if member then listed(1)
        rule: if ?n = count(?x for listed(?x)) and (?n = 0 or {second}) then fine
    """)
    assert kb.decide({"member": answer})["fine"] is expected
