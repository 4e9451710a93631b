import pytest

import askwhy

KITCHEN = """
import "reflection"
relation has(thing)
relation baked(thing)
fact has(egg)
method bake(?what): if has(egg) as ?egg do remove ?egg, add baked(?what), print "Baked {?what}."
method admire: if has(_) do nothing
relation thrifty
rule: if thrifty and step(?n, kind: "absent", about: [has, egg], part: ?part) and attempt(?n, ?plan)
  then suggests(?n, without_task(?plan, ?part), "eggs ran out")
"""
BASE = askwhy.parse(KITCHEN)


def ran(facts):
    session = BASE.session()
    session.state(facts)
    session.run()
    return session


def test_a_task_that_used_something_up_is_put_off():
    session = ran("plan = [[bake, cake], [admire]]")
    assert session.facts("works") == [((("admire",), ("bake", "cake")),)]
    assert (session.facts("has"), session.facts("baked")) == ([("egg",)], [])


def test_the_users_own_critic_reads_the_tree():
    session = ran("thrifty, plan = [[bake, cake], [bake, pie]]")
    ((plan,),) = session.facts("works")
    assert len(plan) == 1
    assert "the goal tree of attempt" in session.explain("suggests(1, [[bake, cake]], _)").how()


def test_it_rehearses_with_the_facts_of_the_session():
    session = BASE.session()
    rehearsal = "?r = reflection.rehearse([[bake, pie]])"
    assert session.perform(rehearsal).bindings["r"]["printed"] == ("Baked pie.",)
    session.remove("has", "egg")
    assert session.perform(rehearsal).bindings["r"]["succeeded"] is False


def test_critics_that_undo_each_other_come_to_an_end():
    assert ran("plan = [[bake, cake], [bake, pie]]").facts("out_of_ideas") == [(2,)]


@pytest.mark.parametrize(
    ("plan", "message"),
    [("[[bakes, pie]]", "Did you mean bake"), ("[[bake]]", "takes 1"), ("[bake]", "must be a list")],
)
def test_a_bad_plan_is_named(plan, message):
    with pytest.raises(askwhy.Error, match=message):
        ran(f"plan = {plan}")
