"""The modules as a base, the shell and an outside package use them."""

import re
import signal
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest

import askwhy
from askwhy.repl import command_list
from askwhy.solvers.search import graph
from tests.shell.running import askwhy as command
from tests.shell.running import shell


def answers(session, query, **bindings):
    return [row["r"] for row in session.query(query, **bindings)]


def test_the_route_finder_plans_again():
    session = askwhy.load("routes").session()
    assert "dale, ford, holm (21.5 miles)" in session.run().printed[0]
    session.add("closed", "dale", "ford")
    assert session.run().printed == ["From ashby to holm: ashby, carr, eston, ford, holm (22.5 miles)"]
    session.add("closed", "ford", "holm")
    assert session.run().printed == ["From ashby to holm: no road is open"]
    assert "there is no path from ashby to holm" in str(session.explain("route(ashby, holm, _, _)"))


def test_an_unchanged_relation_is_not_copied_again(monkeypatch):
    copies = []
    monkeypatch.setattr(graph, "_whole_costs", lambda rows, real=graph._whole_costs: copies.append(1) or real(rows))
    session = askwhy.load("routes").session()
    for goal in "holm", "glen", "ford":
        assert answers(
            session, "?r = search.astar(open_road, ashby, ?goal, places: town, both_ways: true).cost", goal=goal
        )
        session.add("trip", "ashby", goal)
    assert len(copies) == 1
    session.add("closed", "ashby", "brook")
    assert answers(session, "?r = search.astar(open_road, ashby, ford, places: town, both_ways: true).cost") == [17.5]
    assert len(copies) == 2


def test_successors_and_the_goal_may_be_computed_on_demand():
    session = askwhy.parse("""
        use search
        rule step: if ?next in [?n + 1, ?n * 2] then step(?n, ?next)
        rule done: if mod(?n, 37) = 0 then done(?n)
    """).session()
    assert answers(session, "?r = search.breadth_first(step, 1, until: done).path") == [[1, 2, 4, 8, 9, 18, 36, 37]]
    with pytest.raises(askwhy.Error) as raised:
        answers(session, "?r = search.astar(step, 1, 0, limit: 100)")
    assert raised.value.code == "out-of-budget"


def test_an_unanswered_question_makes_the_result_unknown():
    session = askwhy.parse("""
        use search
        ask flooded "Is the ford flooded?"
        fact road(a, b, 9)
        rule ford: if not flooded then road(a, b, 2)
        rule best: if ?best = search.astar(road, a, b) then miles = ?best.cost
    """).session()
    result = session.query("miles < 5")
    assert (result.status, list(map(str, result.missing))) == ("unknown", ["flooded"])
    session.answer("flooded", value=False)
    assert answers(session, "?r = miles") == [2]


@pytest.mark.parametrize(
    ("facts", "call", "code", "words"),
    [
        ("r(a, b, -1)", "search.astar(r, a, b)", "negative-cost", "from a to b costs -1"),
        ("r(a, b, 1), h(a) = 1", "search.astar(r, a, b, h)", "missing-heuristic", "h gives no estimate for b"),
        ("r(a, b, 1)", "search.best_first(r, a, b)", "bad-argument", "needs a heuristic"),
        ("r(a, b), s(a) = 1", "games.minimax(r, s, a)", "missing-score", "s gives no score for b"),
        ("r(a, b), d(a, z)", "constraints.solve(r, different: d)", "bad-argument", "z, which has no domain"),
        ("r(a, b), c(n, a)", "constraints.solve(r, constraint: c, satisfies: c)", "bad-argument", "must be a list"),
        ("r(a, b), c(a, z, 1)", "constraints.minimize(r, c)", "missing-cost", "no cost for a, b"),
        ("p(a, 0, 0), p(a, 1, 1), r(a, b)", "drawings.objects(p, r)", "bad-drawing", "a is in 2 places"),
    ],
)
def test_errors_name_the_rule_and_the_cause(facts, call, code, words):
    base = askwhy.parse(f"use {call.partition('.')[0]}\nfact {facts}\nrule asks: then result = {call}")
    with pytest.raises(askwhy.Error, match=words) as raised:
        base.session().query("result = _")
    assert (raised.value.code, raised.value.rule, raised.value.line) == (code, "asks", 3)


def test_a_firing_keeps_the_explanation_of_its_time():
    session = askwhy.parse("""
        use search
        fact road(a, b, 1), road(b, c, 1), road(a, c, 5), trip(a, c)
        rule plan: when trip(?a, ?b) do ?best = search.branch_and_bound(road, ?a, ?b), add planned(?best.cost)
    """).session()
    session.run()
    session.remove("road", "a", "b", 1)
    assert "found the path a → b → c" in session.explain("planned(2)").how()


def test_tic_tac_toe_never_loses():
    session = askwhy.load("tic_tac_toe").session()
    ends = set()
    for side in "XO":
        waiting, seen = ["........."], set()
        while waiting:
            board = waiting.pop()
            if board.count(".") % 2 == (side == "X"):
                following = [choice["position"] for choice in answers(session, "?r = reply(?b)", b=board)]
            else:
                following = answers(session, "move(?b, _, ?r)", b=board)
            if not following:
                ends.add((side, *answers(session, "?r = result(?b)", b=board)))
            waiting += set(following) - seen
            seen.update(following)
    assert ends == {("X", "X wins."), ("X", "A draw."), ("O", "O wins."), ("O", "A draw.")}


def test_playing_in_the_shell():
    screen = shell("play", "1", "why", "1", "2", "4", base="tic_tac_toe")
    assert " X | 2 | 3\n---+---+---\n 4 | O | 6" in screen
    assert "alpha-beta chooses 5 for the minimizer" in screen
    assert "The moves are 2, 3, 4, 6, 7, 8, 9." in screen
    assert screen.rstrip().endswith("O wins.")
    assert "not a game" in shell("play", base="zebra")


def test_help_in_the_shell():
    screen = shell("modules", "help games", "help search.beam", "help search.bean")
    assert "Choose a move in a game" in screen
    assert "alpha_beta  Give the score of minimax" in screen
    assert "search.beam(edges, start, goal, heuristic)" in screen
    assert "  width: 2" in screen
    assert "Did you mean beam?" in screen


def test_the_picture_is_svg():
    picture = ElementTree.fromstring(command("do", "line_drawings", "draw(step)").stdout)
    assert len(picture.findall("{*}circle")) == 7


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.full
def test_ctrl_c_stops_cp_sat():
    program = """
import os, signal, networkx
from askwhy.contract import Context
from askwhy.solvers.constraints import Problem
graph = networkx.mycielski_graph(8)
problem = Problem(dict.fromkeys(graph, range(7)))
for edge in graph.edges:
    problem.different(*edge)
checks = []
def interrupt(doing):
    checks.append(doing)
    if checks[-3:] == ["solving with CP-SAT"] * 3:
        os.kill(os.getpid(), signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
problem.solver(solver="cp_sat", context=Context(progress=interrupt)).solve()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=50, check=False)
    assert (done.returncode, done.stderr.split()[-1]) == (-signal.SIGINT, "KeyboardInterrupt")


@pytest.fixture
def outside_package(tmp_path, monkeypatch):
    """The package of docs/modules.md, laid out as an installer would. Gives the page's base that uses it."""
    page = (Path(__file__).parents[2] / "docs" / "modules.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"```(.+)\n([^`]*)```", page))
    project = tomllib.loads(blocks["toml file=pyproject.toml"])["project"]
    ((group, entries),) = project["entry-points"].items()
    entries["broken"] = "no_such_module"
    (tmp_path / "ranking").mkdir()
    for file in "ranking/__init__.py", "ranking/commands.py":
        (tmp_path / file).write_text(blocks[f"python file={file}"])
    (information := tmp_path / "askwhy_ranking-1.0.dist-info").mkdir()
    (information / "METADATA").write_text(f"Name: {project['name']}\nVersion: 1.0\n")
    (information / "entry_points.txt").write_text("\n".join([f"[{group}]", *map(" = ".join, entries.items())]))
    (tmp_path / "cup.kb").write_text(blocks["kb skip"])
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path / "cup.kb"
    for name in "ranking", "ranking.commands":
        sys.modules.pop(name, None)
    # The shell lists the commands once, and must forget this package's.
    command_list.commands.cache_clear()
    command_list._outside.cache_clear()


def test_an_outside_package_adds_a_module(outside_package):
    assert command("test", outside_package).exit_code == 0
    assert "bob comes first of 2, with 9" in command("explain", outside_package, "champion = bob").stdout
    screen = shell("modules", "help ranking.best")
    assert "Rank things by their scores." in screen
    assert "lowest: false" in screen


def test_an_outside_package_adds_a_command_to_the_command_line(outside_package):
    assert "Name the winner in a relation" in command("--help").stdout
    assert command("winner", outside_package, "points").stdout == "bob\n"
    found = command("winner", outside_package, "points", "--given", "points(cy, 1)", "--lowest", "--json")
    assert found.stdout == '{"winner": "cy"}\n'
    assert command("winner", outside_package, "points", "-o", page := outside_package.with_name("w.html")).stdout == ""
    assert "bob comes first of 2" in page.read_text(encoding="utf-8")


def test_an_outside_package_adds_a_command_to_the_shell(outside_package):
    # A process of its own, since the shell lists its commands once.
    typed = "fact points(cy, 10)\nwinner points\nhow\nwinner points --lowest\nhelp winner\n"
    run = [sys.executable, "-m", "askwhy", "cup.kb"]
    done = subprocess.run(run, cwd=outside_package.parent, input=typed, capture_output=True, text=True, timeout=60)
    assert "cy\ncy comes first of 3, with 10  [1]\nann\nwinner RELATION\n" in done.stdout
    assert "winner points --lowest" in done.stdout and not done.stderr


def test_a_broken_outside_module_is_named(outside_package):
    with pytest.raises(askwhy.Error, match="the module broken failed to load: ModuleNotFoundError"):
        askwhy.parse("use broken\nrule r: then x = broken.f(1)")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("search.astar(road, a, b)", "found the path"),
        ("search.astar(road, a, b).cost", "found the path"),
        ("search.astar(road, b, a)", "there is no path"),
    ],
)
def test_a_call_can_be_explained_by_itself(call, words):
    assert words in str(askwhy.parse("use search  fact road(a, b, 1)").session().explain(call))
