import random
import sys
from fractions import Fraction
from itertools import combinations, product

import networkx as nx
import pytest

from askwhy.contract import Context, OutOfBudget
from askwhy.errors import Error
from askwhy.solvers.constraints import Problem

LEVELS = ["none", "neighbours", "singletons", "reduced"]
SETTINGS = [{"propagation": level, "most_constrained": first} for level in LEVELS for first in (True, False)]
CP_SAT = {"solver": "cp_sat"}
BY_CP_SAT = pytest.param(CP_SAT, marks=pytest.mark.full)


def random_problem(seed):
    """The problem, its domains, and each constraint's statement with a test of an assignment."""
    rng = random.Random(seed)
    colouring = seed % 4 == 0
    domains = {name: range(3) if colouring else rng.sample(range(5), rng.randint(2, 4)) for name in "abcdef"}
    problem, checks = Problem(domains), {}
    for number in range(rng.randint(2, 14 if colouring else 8)):
        kind = rng.choice(["different"] * 6 + ["all"] if colouring else ["different", "all", "test", "test"])
        scope = tuple(sorted(rng.sample("abcdef", 2 if kind == "different" else rng.randint(2, 4))))
        if kind == "test":
            scope = tuple(rng.choices("abcdef", k=rng.choice([1, 2, 2, 3])))
            allowed = {values for values in product(range(5), repeat=len(scope)) if rng.random() < 0.6}
            problem.require(lambda *values, allowed=allowed: values in allowed, *scope, name=number)
            checks[number, scope] = allowed.__contains__
        else:
            problem.different(*scope) if kind == "different" else problem.all_different(scope, number)
            checks[kind if kind == "different" else number, scope] = lambda values: len(set(values)) == len(values)
    return problem, domains, checks


def brute_force(domains, checks):
    every = (dict(zip(domains, values, strict=True)) for values in product(*domains.values()))
    return [each for each in every if all(test(tuple(map(each.get, scope))) for (_, scope), test in checks.items())]


def cost(variable, value):
    return Fraction((ord(variable) * 7 + value * 13) % 11 - 3, 3)


@pytest.mark.parametrize("seed", range(60))
def test_every_setting_agrees_with_brute_force(seed, monkeypatch):
    monkeypatch.setattr("askwhy.solvers.constraints.backtracking._FIRST_PATIENCE", 1)
    assert_agrees_with_brute_force(seed, SETTINGS)


@pytest.mark.full
def test_cp_sat_agrees_with_brute_force():
    with_few_solutions = [seed for seed in range(25) if len(brute_force(*random_problem(seed)[1:])) < 40]
    assert len(with_few_solutions) > 10
    for seed in with_few_solutions:
        assert_agrees_with_brute_force(seed, [CP_SAT])


def assert_agrees_with_brute_force(seed, settings):
    problem, domains, checks = random_problem(seed)
    expected = brute_force(domains, checks)
    for options in settings:
        solver = problem.solver(**options)
        assert sorted(list(each.values()) for each in solver.solutions()) == sorted(
            list(each.values()) for each in expected
        )
        results = solver.solve(), solver.minimize(cost), solver.fewest_values()
        assert all(result.values in (expected or [None]) for result in results)
        assert bool(solver.possible("c", 2)) == any(each["c"] == 2 for each in expected)
        if expected:
            assert results[1].cost == min(sum(map(cost, each, each.values())) for each in expected)
            assert results[2].cost == min(len(set(each.values())) for each in expected)
            left = solver.narrow().values
            assert all(each[name] in left[name] for each in expected for name in domains)
        assert results[0].explain().status == ("true" if expected else "false")


@pytest.mark.parametrize("options", [{}, {"propagation": "reduced"}, BY_CP_SAT])
def test_a_clash_has_no_solution_and_nothing_to_spare(options):
    unsolvable = [each for each in map(random_problem, range(100, 160)) if not each[0].solver().solve()]
    assert len(unsolvable) > 10
    for problem, domains, checks in unsolvable:
        clash = problem.solver(**options).solve().clash()
        assert not brute_force(domains, {each: checks[each] for each in clash})
        for spared in clash:
            assert brute_force(domains, {each: checks[each] for each in clash if each != spared})


def queens(size):
    problem = Problem(dict.fromkeys(range(size), range(size)))
    for one, other in combinations(range(size), 2):
        problem.require(lambda a, b, apart=other - one: a != b and abs(a - b) != apart, one, other)
    return problem


def colouring(graph, colours):
    problem = Problem(dict.fromkeys(graph, range(colours)))
    for edge in graph.edges:
        problem.different(*edge)
    return problem


def test_each_level_of_propagation_tries_fewer_values():
    tried = [queens(8).solver(propagation=level, most_constrained=False).solve().tried for level in LEVELS]
    assert tried[0] == 876
    assert tried == sorted(set(tried), reverse=True)
    assert len(list(queens(8).solver().solutions())) == 92


def test_most_constrained_first_saves_work():
    assert queens(16).solver().solve().tried * 5 < queens(16).solver(most_constrained=False).solve().tried


def test_chromatic_numbers():
    for graph, least in (nx.mycielski_graph(5), 5), (nx.petersen_graph(), 3), (nx.complete_graph(30), 30):
        best = colouring(graph, 40).solver().fewest_values()
        assert best.cost == len(set(best.values.values())) == least
        assert all(best.values[one] != best.values[other] for one, other in graph.edges)


def test_the_clash_in_a_large_graph_is_small():
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(20, 20))
    graph.add_edges_from(combinations([5, 170, 250, 399], 2))
    assert len(colouring(graph, 3).solver().solve().clash()) == 6


def test_all_different_counts():
    pigeons = Problem({pigeon: [hole for hole in range(30) if hole != pigeon] for pigeon in range(31)})
    pigeons.all_different(range(31))
    refuted = pigeons.solver().solve()
    assert (refuted.values, refuted.tried) == (None, 0)
    problem = Problem({"a": [1, 2], "b": [1, 2], "c": [1, 2, 3, 4]})
    problem.all_different("abc")
    assert problem.solver().narrow().values["c"] == [3, 4]


def test_strikes_and_clashes_are_explained():
    problem = Problem({"a": [1], "b": [1, 2, 3], "c": [1, 2, 3]})
    problem.different("a", "b")
    problem.require(int.__lt__, "b", "c", name="before")
    told = str(problem.solver().narrow().explain())
    assert "1 is struck out for b: a is 1, and a and b must differ" in told
    assert "struck out for c: b can be 2 or 3, and b and c must satisfy before" in told
    assert "b cannot be 3: this constraint cannot hold" in str(problem.solver().possible("b", 3).explain())
    assert "x has no value" in str(Problem({"x": []}).solver().solve().explain())
    assert Problem({}).solver().solve().values == {}


@pytest.mark.parametrize("options", [{}, BY_CP_SAT])
def test_out_of_budget_is_not_no_solution(options):
    hard = nx.mycielski_graph(7)
    with pytest.raises(OutOfBudget):
        colouring(hard, 6).solver(context=Context(seconds=0.2), **options).solve()


def test_the_best_so_far_is_given_only_on_request():
    problem = colouring(nx.mycielski_graph(7), 9)
    with pytest.raises(OutOfBudget, match="so far is 7"):
        problem.solver(context=Context(seconds=0.2)).fewest_values()
    best = problem.solver(context=Context(seconds=0.2)).fewest_values(good_enough=True)
    assert (best.cost, best.optimal) == (7, False)


def test_bad_input(monkeypatch):
    problem = Problem({"alpha": [1], "beta": [1]})
    with pytest.raises(Error, match="Did you mean beta"):
        problem.different("alpha", "betta")
    with pytest.raises(Error, match="Did you mean neighbours"):
        problem.solver(propagation="neighbors")
    with pytest.raises(Error, match="not a number"):
        problem.solver().minimize(lambda variable, value: None)
    monkeypatch.setitem(sys.modules, "ortools.sat.python.cp_model", None)
    with pytest.raises(Error, match=r"askwhy\[cpsat\]"):
        problem.solver(**CP_SAT).solve()
