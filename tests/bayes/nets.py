"""Random nets, and the answers that their full joint tables give."""

from itertools import product
from math import prod


def random_tables(random, size, zeros=0.0, reach=8):
    """{variable: (parents, {parents' states: probabilities})}, with parents among the few variables before."""
    sizes = [random.choice([2, 2, 3]) for _ in range(size)]
    tables = {}
    for variable in range(size):
        nearby = range(max(variable - reach, 0), variable)
        parents = random.sample(nearby, min(random.choice([0, 1, 2, 2, 3]), len(nearby)))
        rows = {}
        for given in product(*(range(sizes[each]) for each in parents)):
            weights = [(random.random() + 0.05) ** 2 * (random.random() >= zeros) for _ in range(sizes[variable])]
            weights[random.randrange(len(weights))] += 0.01
            rows[tuple(f"s{each}" for each in given)] = [each / sum(weights) for each in weights]
        tables[f"v{variable}"] = [f"v{each}" for each in parents], rows
    return tables


def bif_of(tables):
    lines = ["network made {", "}"]
    for name, (_, rows) in tables.items():
        count = len(next(iter(rows.values())))
        states = ", ".join(f"s{each}" for each in range(count))
        lines += [f"variable {name} {{", f"  type discrete [ {count} ] {{ {states} }};", "}"]
    for name, (parents, rows) in tables.items():
        lines.append(f"probability ( {name}{' | ' if parents else ''}{', '.join(parents)} ) {{")
        for given, row in rows.items():
            start = f"({', '.join(given)})" if parents else "table"
            lines.append(f"  {start} {', '.join(f'{each:.15f}' for each in row)};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def random_bif(random, size, zeros=0.0):
    return bif_of(random_tables(random, size, zeros))


def rows_of(tables):
    return [
        (name, f"s{state}", list(zip(parents, given, strict=True)), number)
        for name, (parents, rows) in tables.items()
        for given, row in rows.items()
        for state, number in enumerate(row)
    ]


def worlds(tables, given=()):
    """Every assignment that fits the evidence, with its probability."""
    choices = [[f"s{each}" for each in range(len(next(iter(rows.values()))))] for _, rows in tables.values()]
    for states in product(*choices):
        world = dict(zip(tables, states, strict=True))
        if all(world[name] == given[name] for name in given):
            yield (
                world,
                prod(
                    rows[tuple(world[each] for each in parents)][int(world[name][1:])]
                    for name, (parents, rows) in tables.items()
                ),
            )


def grid_rows(side, pull=2):
    """A Markov network in which each cell tends to agree with those beside it."""
    pairs = [((x, y), (x + dx, y + 1 - dx)) for x in range(side) for y in range(side) for dx in (0, 1)]
    return [
        ([f"c{x}_{y}" for x, y in pair], [one, other], pull if one == other else 1)
        for pair in pairs
        if max(pair[1]) < side
        for one, other in product(["on", "off"], repeat=2)
    ]
