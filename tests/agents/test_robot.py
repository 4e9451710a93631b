from random import Random

import networkx as nx
import pytest

import askwhy

ROBOT = askwhy.load("robot")
HEADINGS = {"north": (-1, 0), "east": (0, 1), "south": (1, 0), "west": (0, -1)}


def random_world(seed, rows=8, columns=12):
    random, floor = Random(seed), nx.grid_2d_graph(rows, columns)
    floor.remove_nodes_from(random.sample(sorted(floor), rows * columns * 3 // 10))
    start, target = random.sample(sorted(floor), 2)
    marks = dict.fromkeys(floor, ".") | {start: "R", target: "T"}
    return (
        ["".join(marks.get((row, column), "#") for column in range(columns)) for row in range(rows)],
        floor,
        start,
        target,
    )


def drive(world, luck=1):
    session = ROBOT.session()
    session.add("world", world)
    session.add("luck", luck)
    session.run()
    return session


@pytest.mark.parametrize("seed", range(12))
def test_it_reaches_any_target_that_can_be_reached_and_never_collides(seed):
    world, floor, place, target = random_world(seed)
    session, is_reachable = drive(world, seed), nx.has_path(floor, place, target)
    for _, heading, _ in sorted(session.facts("moved")):
        place = place[0] + HEADINGS[heading][0], place[1] + HEADINGS[heading][1]
        assert place in floor
    assert (place == target) == bool(session.facts("arrived")) == is_reachable
    assert not session.facts("collided") and len(session.facts("moved")) <= 2 * len(floor)


@pytest.mark.parametrize("world", [["R.."], ["R.T", "R.."]])
def test_a_world_needs_one_robot_and_one_target(world):
    with pytest.raises(askwhy.Error, match="exactly one"):
        drive(world)


def test_a_misspelt_reflex_is_refused():
    base = 'import "subsumption" fact layer(safety, 0), layer(work, 1), urges(work, go, 1), inhibits(safty, go)'
    with pytest.raises(askwhy.Error, match="no layer called safty"):
        askwhy.parse(base).session().query("command = ?action")
