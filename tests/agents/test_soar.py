from functools import cache
from random import Random

import networkx as nx
import pytest

import askwhy

WALKER = """
import "soar"
term go(to) "a walk to {to}"
relation road(from, to)
relation liked(place)
rule: if holds(?s, ?from) and road(?from, ?to) then proposed(?s, go(?to), [?from], [?to])
rule: if proposed(?s, go(?to), _, _) and liked(?to) then best(?s, go(?to))
"""


parse = cache(askwhy.parse)


def ran(base, **facts):
    session = parse(base).with_facts(**facts).session()
    session.run()
    return session


@pytest.mark.parametrize("seed", range(8))
def test_on_random_maps_it_is_right_and_quicker_the_second_time(seed):
    graph = nx.gnm_random_graph(14, 30, seed, directed=True)
    session = ran(WALKER, road=list(graph.edges), task=[(1, [0], [13]), (2, [0], [13])])
    if not nx.has_path(graph, 0, 13):
        assert [task for task, _ in session.facts("stuck")] == [1, 2]
        return
    (_, way, first), (_, again, second) = sorted(session.facts("solved"))
    assert nx.is_path(graph, [0, *(each.args[0] for each in way)])
    assert way == again and second == nx.shortest_path_length(graph, 0, 13)
    assert second < first if session.facts("impasse") else second == first


@pytest.mark.parametrize("seed", range(3))
def test_bad_preferences_cannot_keep_it_from_the_goal(seed):
    graph = nx.connected_watts_strogatz_graph(12, 4, 0.3, seed=seed).to_directed()
    liked = Random(seed).sample(range(12), 4)
    assert ran(WALKER, road=list(graph.edges), liked=liked, task=[(1, [0], [6])]).facts("solved")


def test_what_it_learned_is_a_rule_that_another_base_can_load():
    facts = {"road": [(0, 1), (0, 2), (2, 3), (2, "far end"), (1, 4)], "task": [(1, [0], ["far end"])]}
    novice = ran(WALKER, **facts)
    expert = ran("\n".join([WALKER, *(rule for (rule,) in novice.facts("learned"))]), **facts)
    assert novice.facts("impasse") and not expert.facts("impasse")
    assert expert.facts("solved")[0][2] == 2


def test_an_endless_task_is_given_up_and_not_called_impossible():
    base = """
        import "soar"
        fact patience = 40, task(1, [0], [0.5])
        rule: if holds(?s, ?n) and ?by in [1, -1] then proposed(?s, ?by, [?n], [?n + ?by])
    """
    session = ran(base)
    assert (session.facts("gave_up"), session.facts("stuck")) == ([(1,)], [])


def test_a_move_explains_itself():
    session = askwhy.load("water_jugs").session()
    session.run()
    assert "because it has looked ahead" in session.explain("applied(1, 1, fill(big))").how()
    assert "because a rule that it learned says so" in session.explain("applied(2, 1, fill(big))").how()


COOK = """
import "soar"
relation recipe(job, needs: list, result)
rule: if in_mind(?s) and recipe(?job, _, ?result) then proposed(?s, ?job, [], [?result])
rule: if in_mind(?s) and recipe(?job, ?needs, _) and ?need in ?needs then requires(?s, ?job, ?need)
rule: if in_mind(?s) and aim(?wanted) and recipe(?job, _, ?result) and ?result in ?wanted then best(?s, ?job)
  and indifferent(?s, ?job)
"""


def test_subgoals_nest_and_are_not_needed_again():
    recipes = [(job, [job - 1] if job else [], job) for job in range(6)]
    session = ran(COOK, recipe=recipes, task=[(1, [], [5]), (2, [], [5])])
    assert [steps for _, _, steps in sorted(session.facts("solved"))] == [6 + 5, 6]
    assert {(task, kind) for task, _, kind in session.facts("impasse")} == {(1, "no change")}


@pytest.mark.parametrize("seed", range(8))
def test_recipes_with_circles_and_dead_ends_are_followed_soundly(seed):
    random = Random(seed)
    recipes = [(job, random.sample(range(6), random.randrange(3)), random.randrange(5)) for job in range(8)]
    possible = set()
    for _, needs, result in recipes * len(recipes):
        possible |= {result} if possible >= set(needs) else set()
    session = ran(COOK, recipe=recipes, task=[(1, [], [0]), (2, [], [0])])
    assert len(session.facts("solved" if 0 in possible else "stuck")) == 2
    for _, way, _ in session.facts("solved"):
        made = [recipes[job][2] for job in way]
        assert 0 in made and all(set(recipes[job][1]) <= set(made[:at]) for at, job in enumerate(way))
