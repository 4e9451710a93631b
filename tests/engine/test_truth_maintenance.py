"""After any adds, removes and changed answers, a session equals one built from scratch."""

import random
from dataclasses import replace

import pytest

import askwhy
from tests.engine.comparing import check_forward, complete, deduced, picture, same_picture
from tests.engine.oracle import has_conflict
from tests.engine.programs import keys, random_program, random_value, seeds, takes_facts
from tests.engine.shrinking import Disagreement, agree, check
from tests.engine.syntax import given


def change_at_random(rng, session, program, log):
    """Makes one change to the session, and returns the program that states the same facts."""
    name = rng.choice([name for name in program.names if takes_facts(name) or name.kind == "ask"])
    key, value = rng.choice(keys(name)), random_value(rng, name)
    part = "answers" if name.kind == "ask" else "facts"
    old = [fact for fact in getattr(program, part) if fact[:2] == (name.name, key)]
    others = tuple(fact for fact in getattr(program, part) if fact not in old)
    withdraw = old and rng.random() < (0.4 if name.kind == "ask" else 0.9)
    log.append(f"withdraw {given(*old[0])}" if withdraw else f"state {given(name.name, key, value)}")
    if name.kind == "relation":
        # A relation that a sum reads refuses a row that it has already.
        if withdraw or not old:
            (session.remove if withdraw else session.add)(name.name, *key)
    elif name.kind == "value":
        if old:
            session.retract(given(*old[0]))
        if not withdraw:
            session.state(given(name.name, key, value))
    elif withdraw and rng.random() < 0.5:
        session.forget(name.name, *key)
    else:
        session.answer(name.name, *key, value=askwhy.UNKNOWN if withdraw else value)
    return replace(program, **{part: others if withdraw else (*others, (name.name, key, value))})


def conclusions(session, program):
    """Relations that are stated as well are left out: `came` and `went` are about conclusions."""
    names = [name for name in deduced(program) if not name.needs and not name.result and not takes_facts(name)]
    return {name.name: set(session.facts(name.name)) for name in names}


def follows_changes(program):
    rng, log = random.Random(0), []
    try:
        bare = askwhy.parse(str(replace(program, facts=(), answers=())))
        # Answers written in the base are its own; these are the session's, so that they can be forgotten.
        kb = askwhy.parse(str(replace(program, answers=())))
        session = with_answers(complete(kb.session()), program)
        session.run()
        before = conclusions(session, program)
        for _ in range(6):
            for _ in range(rng.choice([1, 1, 2, 6])):
                program = change_at_random(rng, session, program, log)
            expected = picture(from_scratch(bare, program), program)
            if rng.random() < 0.3:
                log.append("query")
                same_picture("query before run", picture(session, program), expected)
            log.append("run")
            run = session.run()
            check_forward("maintained", session, program, expected)
            same_picture("query after run", picture(session, program), expected)
            after = conclusions(session, program)
            for name, rows in after.items():
                agree("came", name, sorted(run.came.get(name, ())), sorted(rows - before[name]))
                agree("went", name, sorted(run.went.get(name, ())), sorted(before[name] - rows))
            before = after
    except askwhy.RuleError:
        if not has_conflict(program):
            raise
    except Disagreement as error:
        raise Disagreement(error.kind, f"{error}\nafter: {'; '.join(log)}") from None


def with_answers(session, program):
    for name, args, value in program.answers:
        session.answer(name, *args, value=value)
    return session


def from_scratch(bare, program):
    session = complete(bare.session())
    for name, args, value in program.facts:
        session.add(name, *args, *([] if value is True else [value]))
    return with_answers(session, program)


@pytest.mark.parametrize("seed", seeds(25))
def test_any_changes_leave_what_a_fresh_session_has(seed):
    check(follows_changes, random_program(seed + 2_000_000), seed)


def test_a_conclusion_has_its_types_checked_when_it_is_only_tested_for():
    base = "relation seen(x) optional  relation whole(x: integer)  rule: if seen(?x) then whole(?x)  "
    with pytest.raises(askwhy.RuleError, match="the x of whole must be integer"):
        askwhy.parse(base + "rule: when not whole(1) do add seen(0.5)").session().run()
    kb = askwhy.parse(base + "fact seen(0.5)  ask y: number  goal found  rule: if whole(y) then found")
    assert kb.decide({"y": 1.5})["found"] is False
    with pytest.raises(askwhy.RuleError, match="the x of whole must be integer"):
        kb.decide({"y": 0.5})


def test_a_run_reports_a_relation_that_shares_a_cycle_with_a_rule_on_demand():
    session = askwhy.parse("""
        relation start(x)  relation edge(a, b)
        fact edge(a, b), edge(b, c)
        rule: if start(?x) or (edge(?from, ?x) and usable(?from, 1)) then reached(?x)
        rule: if reached(?x) and ?cost < 2 then usable(?x, ?cost)
    """).session()
    told = []
    session.subscribe("reached", lambda came, went: told.append((len(came), len(went))))
    session.add("start", "a")
    assert sorted(session.run().came["reached"]) == [("a",), ("b",), ("c",)]
    session.remove("edge", "b", "c")
    assert session.run().went == {"reached": [("c",)]}
    assert told == [(3, 0), (0, 1)]


@pytest.mark.parametrize("test", ["?n + 1 = rate(low)", "?m = ?n + 1 and ?m > 2", "big(?n + 1)"])
def test_a_recursive_conclusion_stays_true_when_the_other_side_of_its_or_becomes_unknown(test):
    session = askwhy.parse(f"""
        ask member  value rate(band) default 3  fact step(2), big(3)
        rule: if step(?n) and (member and due(?x, _) or ?x in [a] and {test}) then due(?x, ?n)
    """).session()
    for answer in False, askwhy.UNKNOWN:
        session.answer("member", value=answer)
        session.run()
        assert session.facts("due") == [("a", 2)]
