"""A* from a rule beside networkx, and the constraint solver beside python-constraint2."""

from __future__ import annotations

import random
from collections.abc import Callable
from itertools import combinations
from typing import Any

from benchmarks.harness import Benchmark, Clock, Side

Edge = tuple[int, int, int]

SIDE = 317
"""A grid of 317 by 317 has 100,489 nodes."""
CHEAPEST = 10
QUERIES = 20

ROUTES = """
use search
relation road(from, to, miles)
relation place(node, x, y)
rule blocks:
  if place(?node, ?x, ?y) and place(?goal, ?goal_x, ?goal_y)
  then estimate(?node, ?goal) = 10 * (abs(?x - ?goal_x) + abs(?y - ?goal_y))
rule shortest:
  if ?best = search.astar(road, ?from, ?to{options})
  then miles(?from, ?to) = ?best.cost
"""


def grid() -> list[Edge]:
    rng = random.Random(1)
    cells = range(SIDE)
    return [
        (x * SIDE + y, (x + dx) * SIDE + y + dy, rng.randint(CHEAPEST, 2 * CHEAPEST))
        for x in cells
        for y in cells
        for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1))
        if x + dx in cells and y + dy in cells
    ]


def scattered() -> list[Edge]:
    """A ring, so that every node can be reached, and three random edges from each node."""
    rng, size = random.Random(1), SIDE * SIDE
    ends = [(node, end) for node in range(size) for end in {(node + 1) % size, *rng.sample(range(size), 3)}]
    return [(node, end, rng.randint(1, 100)) for node, end in ends]


def astar(name: str, title: str, make: Callable[[], list[Edge]], options: str = "", first: bool = False) -> Benchmark:
    """The first query includes taking the rows in. Repeated ones all differ, and follow one that is not timed."""
    rng = random.Random(2)
    trips = [(rng.randrange(SIDE * SIDE), rng.randrange(SIDE * SIDE)) for _ in range(QUERIES)]
    corners = 0, SIDE * SIDE - 1
    informed = bool(options)

    def timed(clock: Clock, prepare: Callable[[], Callable[[int, int], Any]]) -> list[Any]:
        if first:
            with clock:
                return [prepare()(*corners)]
        miles = prepare()
        miles(*corners)
        with clock:
            return [miles(*trip) for trip in trips]

    def ours(clock: Clock) -> list[Any]:
        import askwhy

        base, edges = askwhy.parse(ROUTES.format(options=options)), make()
        places = [(node, *divmod(node, SIDE)) for node in range(SIDE * SIDE) if informed and "landmarks" not in options]

        def prepare() -> Callable[[int, int], Any]:
            session = base.session()
            session.add_all("road", edges)
            session.add_all("place", places)
            return lambda start, goal: next(iter(session.query("?m = miles(?a, ?b)", a=start, b=goal)))["m"]

        return timed(clock, prepare)

    def peer(clock: Clock) -> list[Any]:
        import networkx

        edges, places = make(), {node: divmod(node, SIDE) for node in range(SIDE * SIDE)}

        def blocks(node: int, goal: int) -> int:
            (x, y), (goal_x, goal_y) = places[node], places[goal]
            return CHEAPEST * (abs(x - goal_x) + abs(y - goal_y))

        def prepare() -> Callable[[int, int], Any]:
            graph: Any = networkx.DiGraph()
            graph.add_weighted_edges_from(edges)
            return lambda start, goal: networkx.path_weight(
                graph, networkx.astar_path(graph, start, goal, blocks if informed else None), "weight"
            )

        return timed(clock, prepare)

    sides, target = {"askwhy": ours, "networkx": peer}, {"networkx": 1 if first else 2}
    return Benchmark(name, title, sides, target, each=None if first else (QUERIES, "query"))


QUEENS = """
use constraints
rule rows:  if ?column in range(1, {size}) and ?row in range(1, {size}) then may(?column, ?row)
rule pairs: if ?a in range(1, {size}) and ?b in range(?a + 1, {size}) then apart(?b - ?a, [?a, ?b])
rule safe:  if ?a != ?b and abs(?a - ?b) != ?columns then safe(?columns, [?a, ?b])
"""


def queens(name: str, title: str, size: int, every: bool) -> Benchmark:
    def ours(clock: Clock) -> int:
        import askwhy

        session = askwhy.parse(QUEENS.format(size=size)).session()
        call = "constraints.{}(may, constraint: apart, satisfies: safe)"
        counted = call.format("solutions") if every else call.format("solve") + ".values"
        with clock:
            return int(next(iter(session.query(f"?n = length({counted})")))["n"])

    def peer(clock: Clock) -> int:
        import constraint

        with clock:
            problem = constraint.Problem()
            problem.addVariables(range(size), range(size))
            for one, other in combinations(range(size), 2):
                problem.addConstraint(lambda a, b, apart=other - one: a != b and abs(a - b) != apart, (one, other))
            return len(problem.getSolutions() if every else problem.getSolution())

    return Benchmark(name, title, {"askwhy": ours, "python-constraint2": peer}, {"python-constraint2": 2})


COLOURING = """
use constraints
relation may(node, colour)
relation edge(one, other)
rule coloured: if ?solution = constraints.solve(may, different: edge) then colours = ?solution.values
"""


def colouring_sides(graphs: Callable[[], list[tuple[list[tuple[int, int]], int]]]) -> dict[str, Side]:
    """Each graph is its edges and a number of colours. The answer says which were given a valid colouring."""

    def run(clock: Clock, solve: Callable[[list[int], list[tuple[int, int]], int], Any]) -> list[bool]:
        answers = []
        for edges, colours in graphs():
            nodes = sorted({node for edge in edges for node in edge})
            with clock:
                found = solve(nodes, edges, colours)
            answers.append(bool(found) and all(found[one] != found[other] for one, other in edges))
        return answers

    def ours(clock: Clock) -> list[bool]:
        import askwhy

        base = askwhy.parse(COLOURING)

        def solve(nodes: list[int], edges: list[tuple[int, int]], colours: int) -> Any:
            session = base.session()
            session.add_all("may", [(node, colour) for node in nodes for colour in range(colours)])
            session.add_all("edge", edges)
            return next((dict(row["c"]) for row in session.query("?c = colours")), None)

        return run(clock, solve)

    def peer(clock: Clock) -> list[bool]:
        import constraint

        def solve(nodes: list[int], edges: list[tuple[int, int]], colours: int) -> Any:
            problem = constraint.Problem()
            problem.addVariables(nodes, range(colours))
            for edge in edges:
                problem.addConstraint(constraint.AllDifferentConstraint(), edge)
            return problem.getSolution()

        return run(clock, solve)

    return {"askwhy": ours, "python-constraint2": peer}


def random_graphs(nodes: int, edges: int, colours: int) -> list[tuple[list[tuple[int, int]], int]]:
    pairs = list(combinations(range(nodes), 2))
    return [(random.Random(seed).sample(pairs, edges), colours) for seed in range(10)]


_TWICE = {"python-constraint2": 2}

BENCHMARKS = [
    astar("astar-first", "A* corner to corner on a grid of 100,489 nodes, from the rows", grid, first=True),
    astar("astar-first-places", "The same, guided by coordinates", grid, ", places: place", first=True),
    astar("astar-first-estimate", "The same, with that heuristic in a rule", grid, ", estimate", first=True),
    astar("astar-grid", "Repeated A* on that grid", grid),
    astar("astar-random", "Repeated A* on a random graph of 100,489 nodes", scattered),
    astar("astar-places", "Repeated A* on the grid, guided by coordinates", grid, ", places: place"),
    astar("astar-estimate", "Repeated A* on the grid, with that heuristic in a rule", grid, ", estimate"),
    astar("astar-landmarks", "Repeated A* on the grid: 4 landmarks against that heuristic", grid, ", landmarks: 4"),
    queens("constraints-queens-all", "All 724 ways to place 10 queens", 10, every=True),
    queens("constraints-queens-one", "One way to place 60 queens", 60, every=False),
    Benchmark(
        "constraints-colouring-hard",
        "Four colours for 10 random graphs of 50 nodes and 205 edges, about half impossible",
        colouring_sides(lambda: random_graphs(50, 205, 4)),
        _TWICE,
    ),
    Benchmark(
        "constraints-colouring-easy",
        "Eight colours for 10 random graphs of 500 nodes and 2,500 edges",
        colouring_sides(lambda: random_graphs(500, 2500, 8)),
        _TWICE,
    ),
]
