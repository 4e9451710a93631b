"""Public benchmark files against their published answers, each solved from a rule.

python -m benchmarks.search_conformance grids FOLDER       Moving AI .map and .map.scen files
python -m benchmarks.search_conformance colouring FOLDER   DIMACS .col files, and expected.tsv
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from pathlib import Path
from time import process_time

import click

import askwhy
from benchmarks.conformance import read_tsv

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

DIAGONAL = Fraction("1.41421356237")
"""The root of 2, to more than the files' precision."""

# The estimate is the cost without obstacles.
GRID = """
use search
relation step(from, to, cost)
rule octile:
  if ?across = abs(?x - ?goal_x) and ?down = abs(?y - ?goal_y)
  then estimate([?x, ?y], [?goal_x, ?goal_y]) = max(?across, ?down) + 0.41421356237 * min(?across, ?down)
rule shortest:
  if ?best = search.astar(step, ?from, ?to, estimate)
  then distance(?from, ?to) = ?best.cost
"""

COLOURING = """
use constraints
relation edge(one, other)
relation vertex(number)
rule any_colour: if vertex(?vertex) and ?colour in range(1, 30) then may(?vertex, ?colour)
rule fewest: if ?best = constraints.fewest_values(may, different: edge, solver: "{solver}") then colours = ?best.values
"""


@click.group(help=__doc__)
def main() -> None:
    pass


def steps(rows: list[str]) -> Iterator[tuple[tuple[int, int], tuple[int, int], Fraction | int]]:
    """Eight moves, and no cutting of corners."""
    free = {(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell in ".G"}
    for (x, y), dx, dy in product(free, (-1, 0, 1), (-1, 0, 1)):
        if (dx or dy) and free.issuperset([(x + dx, y + dy), (x + dx, y), (x, y + dy)]):
            yield (x, y), (x + dx, y + dy), DIAGONAL if dx and dy else 1


@main.command()
@click.argument("folder", type=FOLDER)
@click.option("--sample", default=20, show_default=True, help="Of a file with over 200 lines, so many, evenly spaced.")
def grids(folder: Path, sample: int) -> None:
    """Compare path lengths with the optimal ones, to 0.0001."""
    wrong = 0
    for path in sorted(folder.glob("*.map")):
        started = process_time()
        session = askwhy.parse(GRID).session()
        session.add_all("step", steps(path.read_text().splitlines()[4:]))
        cases = [line.split()[4:] for line in Path(f"{path}.scen").read_text().splitlines()[1:] if line]
        chosen = cases if len(cases) <= 200 else cases[:: -(len(cases) // sample)][:sample]
        right = 0
        for x, y, goal_x, goal_y, optimal in chosen:
            found = session.query("?d = distance(?a, ?b)", a=(int(x), int(y)), b=(int(goal_x), int(goal_y)))
            right += any(abs(float(row["d"]) - float(optimal)) < 1e-4 for row in found)
        wrong += len(chosen) - right
        print(f"{path.name}: {right} of {len(chosen)} optimal, {process_time() - started:.1f} s")
    sys.exit(bool(wrong))


@main.command()
@click.argument("folder", type=FOLDER)
@click.option("--solver", type=click.Choice(["backtracking", "cp_sat"]), default="backtracking", show_default=True)
def colouring(folder: Path, solver: str) -> None:
    """Colour each graph with the fewest colours, without being told how many that is."""
    base, wrong = askwhy.parse(COLOURING.format(solver=solver)), 0
    for case in read_tsv(folder / "expected.tsv"):
        started = process_time()
        lines = [line.split() for line in (folder / case["file"]).read_text().splitlines()]
        edges = [(int(line[1]), int(line[2])) for line in lines if line[:1] == ["e"]]
        session = base.session()
        session.add_all("vertex", [(number + 1,) for number in range(int(case["vertices"]))])
        session.add_all("edge", edges)
        colours = dict(next(iter(session.query("?c = colours")))["c"])
        valid, used = all(colours[one] != colours[other] for one, other in edges), len(set(colours.values()))
        wrong += not valid or used != int(case["chromatic_number"])
        verdict = (
            f"{'valid' if valid else 'NOT VALID'} with {used} colours, chromatic number {case['chromatic_number']}"
        )
        print(f"{case['file']}: {verdict}, {process_time() - started:.2f} s")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
