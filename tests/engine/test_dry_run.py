"""A decision may put off its reactions. What it gives, and raises, is the same as if they had fired at once."""

import random
from dataclasses import replace

import pytest

import askwhy
from askwhy.engine.reasoner import Reasoner
from tests.engine.programs import seeds
from tests.engine.reactions import CHANGEABLE, random_reactions

HEAD = """
ask amount: number  ask size: integer  ask urgent
relation item(id: integer, price: number) optional
relation noted(x: integer) optional  relation seen(x) optional  relation done(x) optional
goal share
rule: then share = amount / 2
rule: if item(?id, ?price) and ?price > amount then dear(?id)
rule: if noted(_) then flagged
rule: then each = amount / size
"""
CONDITIONS = ["share > 1", "urgent", "not urgent", "each > 1", "flagged", "not flagged", "not seen(1)", "noted(1)"]
CONDITIONS_ON_X = ["dear(?x)", "not done(?x)", "not noted(?x)", "seen(?x)", "?x > 1", "6 / (?x - 2) > 1"]
ACTIONS = ["add noted(1)", "add noted(share)", "add seen(each)", 'print "{each}"', "stop", "remove seen(1)"]
ACTIONS_ON_X = ["add done(?x)", "add noted(?x)", "?y = ?price / (?x - 1), add done(?y)", "add seen(?price)"]


def random_base(rng):
    text = HEAD
    for _ in range(rng.randint(1, 3)):
        has_x = rng.random() < 0.6
        conditions = rng.sample(CONDITIONS + CONDITIONS_ON_X * has_x, rng.randint(1 - has_x, 2))
        actions = rng.sample(ACTIONS + ACTIONS_ON_X * has_x, rng.randint(1, 2))
        rule = f"rule: when {' and '.join(['item(?x, ?price)'] * has_x + conditions)} do {', '.join(actions)}\n"
        try:
            askwhy.parse(text + rule)
        except askwhy.LoadError:
            continue
        text += rule
    return text


def random_case(rng):
    case = {"amount": rng.choice([0, 2, 3.5, 8]), "size": rng.randint(0, 2), "urgent": rng.random() < 0.5}
    case["item"] = [(number, rng.choice([1, 4.25])) for number in rng.sample(range(1, 4), rng.randint(0, 2))]
    return {name: given for name, given in case.items() if rng.random() < 0.8}


def contents(session):
    names = ["noted", "seen", "done"]
    return [sorted(session.facts(name, so_far=True)) for name in names]


@pytest.mark.parametrize("seed", seeds(25))
def test_a_decision_agrees_with_a_session_that_has_run(seed):
    rng = random.Random(seed)
    print(text := random_base(rng))
    kb = askwhy.parse(text)
    for case in (random_case(rng) for _ in range(12)):
        print(case)
        session = kb.session()
        session.tell(case)
        try:
            session._memory.fire_reactions()
        except askwhy.RuleError as error:
            with pytest.raises(askwhy.RuleError) as raised:
                kb.decide(case)
            assert raised.value.code == error.code
            continue
        decision = kb.decide(case)
        flagged, share = session._memory.settle([session._memory.goal(name) for name in ("flagged", "share")])
        assert (decision["flagged"] is True, decision["flagged"] is False) == (flagged is True, flagged is False)
        assert decision["share"] == share if "amount" in case else decision["share"] is askwhy.UNKNOWN
        assert contents(decision.session()) == contents(session)


@pytest.mark.parametrize("seed", seeds(20))
def test_reactions_add_to_shared_rows_as_they_do_to_a_copy(seed, monkeypatch):
    monkeypatch.setattr("askwhy.engine.deciding._MOST_COPIED", 0)
    program, limits = random_reactions(seed), askwhy.Limits(firings=1000)
    adding = [replace(each, actions=[a for a in each.actions if a.verb == "add"]) for each in program.reactions]
    print(text := str(replace(program, reactions=tuple(adding))))
    kb = askwhy.parse(text)

    def outcome(open_session):
        """The stated rows, in the order that they were added."""
        try:
            store = open_session()._memory.store
        except askwhy.Error as error:
            return error.code
        return [list(store.table(name.name).rows) for name in CHANGEABLE]

    def after_running():
        session = kb.session(limits)
        session._memory.fire_reactions()
        return session

    case = dict.fromkeys(kb._base.required, ())
    for _ in range(2):
        assert outcome(lambda: kb.decide(case, limits).session()) == outcome(after_running)


@pytest.fixture
def runs(monkeypatch):
    """Gains an item each time that reactions are run."""
    made, run = [], Reasoner.run
    monkeypatch.setattr(Reasoner, "run", lambda *args: made.append(None) or run(*args))
    return made


def test_inert_reactions_fire_only_when_the_session_is_read(runs):
    kb = askwhy.parse(HEAD + "rule: when share > 1 do add noted(1)")
    decision = kb.decide({"amount": 4})
    assert (decision["share"], decision.reason("share") != "", len(runs)) == (2, True, 0)
    assert (decision["flagged"], len(runs)) == (True, 1)


def test_a_reaction_that_calls_the_host_fires_at_once_and_only_if_it_matches(runs):
    calls = []
    text = HEAD + "function alert(x: number): integer  rule: when share > 1 do alert(share)"
    kb = askwhy.parse(text, functions={"alert": calls.append})
    kb.decide({"amount": 1})
    assert (calls, len(runs)) == ([], 0)
    assert kb.decide({"amount": 4})["flagged"] is False
    assert (calls, len(runs)) == ([2], 1)


def test_a_condition_that_calls_the_host_gets_no_dry_run():
    calls = []
    text = HEAD + "function risk(x: number): integer  rule: when risk(share) > 0 do add noted(1)"
    kb = askwhy.parse(text, functions={"risk": lambda x: calls.append(x) or 1})
    session = kb.session()
    session.tell({"amount": 4})
    session.run()
    in_a_session, calls[:] = calls.copy(), []
    kb.decide({"amount": 4})
    assert calls == in_a_session


def test_the_limit_on_firings_still_applies():
    kb = askwhy.parse(HEAD + "rule: when item(?a, _) and item(?b, _) and item(?c, _) do add seen(1)")
    for items, firings in ((6, 20), (30, 2000)):
        with pytest.raises(askwhy.LimitError):
            kb.decide({"amount": 1, "item": [(n, 1) for n in range(items)]}, askwhy.Limits(firings=firings))


def test_a_batch_reports_the_row_whose_reaction_fails(tmp_path):
    kb = askwhy.parse("ask n: integer  goal big  rule: if n > 1 then big  rule: when n < 5 do add share(1 / n)")
    (tmp_path / "cases.csv").write_text("n\n2\n0\n7\n")
    askwhy.batch(kb, tmp_path / "cases.csv", tmp_path / "results.csv", workers=1)
    lines = (tmp_path / "results.csv").read_text(encoding="utf-8-sig").splitlines()[1:]
    assert ["zero" in line for line in lines] == [False, True, False]


@pytest.mark.parametrize(
    "rules",
    [
        "rule: if amount / size > 1 then heavy  rule: when urgent and heavy do stop",
        "rule: if item(?id, _) and 6 / ?id > 1 then odd(?id)  rule: when odd(3) do stop",
        "rule: if item(?id, _) then part(?id) = 6 / ?id  rule: when urgent and part(3) > 1 do stop",
        "rule: if item(?id, _) and 6 / ?id > 1 then odd(?id)  rule: when urgent and not odd(_) do remove seen(1)",
        "relation whole(x: integer)  rule: if item(_, ?p) then whole(?p)  rule: when urgent and whole(1) do stop",
        "rule: if noted(?x) and 6 / ?x > 1 then tripped  rule: when not tripped do add noted(0)",
        "rule: when not (noted(?x) and 6 / ?x > 1) do stop  rule first priority 1: when item(?n, _) do add noted(?n)",
        "rule: when 6 / ?x > 1 and not item(0, _) and item(?x, _) do stop",
        "rule: when item(?x, _) and 6 / ?x > 1 and item(1, 1) do stop",
        "rule: when not seen(1) or 6 / 0 > 1 do add seen(1)",
    ],
)
def test_an_error_that_a_run_would_meet_fails_the_decision_and_not_a_later_reading(rules):
    kb, case = askwhy.parse(HEAD + rules), {"amount": 4, "size": 0, "urgent": False, "item": [(0, 1.5)]}
    with pytest.raises(askwhy.RuleError):
        kb.decide(case)


def test_a_deduction_that_could_fail_but_does_not_lets_reactions_wait(runs):
    kb = askwhy.parse(HEAD + "rule: when dear(?x) do add done(?x)")
    decision = kb.decide({"amount": 4, "item": [(1, 5), (2, 3)]})
    assert not runs
    assert decision.session().facts("done") == [(1,)]


def test_the_host_is_called_during_the_decision_for_a_deduction_that_only_an_action_reads():
    calls = []
    text = """function risk(x: number): integer  rule: if item(?id, ?p) and risk(?p) > 1 then risky(?id)
        rule: when urgent do add done(count(?n for risky(?n))), remove seen(1)"""
    kb = askwhy.parse(HEAD + text, functions={"risk": lambda x: calls.append(x) or 2})
    decision = kb.decide({"amount": 4, "urgent": False, "item": [(1, 5)]})
    assert calls == [5]
    assert kb.replay(decision.record())["flagged"] is decision["flagged"] is False
    assert calls == [5]


@pytest.mark.parametrize("consult_first", [False, True])
def test_a_base_serves_both_decisions_and_consultations(consult_first):
    kb = askwhy.parse(HEAD + 'rule: when urgent do print "now"')

    def consulted():
        consultation = kb.session().consult()
        while question := consultation.question:
            consultation.answer(4 if question.name == "amount" else False)
        return consultation.outcome["share"]

    def decided():
        return kb.decide({"amount": 4, "urgent": False})["share"]

    assert [each() for each in ([consulted, decided] if consult_first else [decided, consulted])] == [2, 2]


@pytest.mark.parametrize("size", [3, 250, 1200])
def test_a_record_has_the_shared_rows_that_the_firings_read(size):
    kb = askwhy.parse(HEAD + "rule: when item(?x, _) and not (not seen(?x)) do add noted(?x)")
    kb = kb.with_facts(seen=[(n,) for n in range(size)])
    replayed = kb.replay(kb.decide({"amount": 4, "item": [(2, 1)]}).record())
    assert replayed.session().facts("noted") == [(2,)]


def test_an_error_in_a_library_is_placed_at_a_fact_that_a_reaction_laid_over_shared_rows():
    text = """import "frames"  goal moving  rule: then moving = slot(bat, moves)
        fact is_a(bat, mammal), has(mammal, moves, walks), has(flier, moves, flies)
        rule: when is_a(bat, mammal) do add is_a(bat, flier)"""
    kb = askwhy.parse(text).with_facts(is_a=[(f"kind {n}", "mammal") for n in range(1000)])
    with pytest.raises(askwhy.RuleError, match="in conflict") as raised:
        kb.decide({})
    assert "The bundled library found this" in raised.value.hint


def test_a_later_condition_on_a_deduction_does_not_hide_an_error():
    kb = askwhy.parse(f"""{HEAD}
        rule: when noted(1) and not urgent do add noted(1)
        rule: when item(?x, _) and 6 / (?x - 2) > 1 and flagged do add noted(?x)
    """)
    session = kb.session()
    session.tell(case := {"amount": 3, "urgent": True, "item": [(3, 1), (2, 1)]})
    with pytest.raises(askwhy.RuleError, match="division by zero"):
        session.run()
    with pytest.raises(askwhy.RuleError, match="division by zero"):
        kb.decide(case)
