"""Rules from 100,000 rows beside scikit-learn's entropy tree, each starting from the same CSV file."""

from __future__ import annotations

from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness import Benchmark, Clock, Side, Unavailable

_ROWS = 100_000
_FRESH_ROWS = 5_000
_FACTS = 10_000


def _table(kind: str, count: int, seed: int) -> list[dict[str, Any]]:
    """Ten columns. `slanted` has a boundary that no few rules can follow, and noise is 10% wrong labels."""
    random = Random(seed)
    rows = []
    for _ in range(count):
        x = [round(random.uniform(0, 100), 4) for _ in range(10)]
        if kind == "slanted":
            label = "pq"[x[0] + x[1] - x[2] > 50]
        else:
            label = "p" if x[0] > 60 and x[5] < 40 else "q" if x[1] < 20 or (x[6] > 80 and x[2] > 40) else "r"
            label = random.choice("pqr") if kind != "clean" and random.random() < 0.15 else label
        words = {"categories": 10, "mixed": 5}.get(kind, 0)
        cells = ["cadbe"[min(int(each / 20), 4)] if place >= 10 - words else each for place, each in enumerate(x)]
        rows.append({f"x{place}": cell for place, cell in enumerate(cells)} | {"y": label})
    return rows


def _saved(folder: str, kind: str, count: int) -> Path:
    rows, path = _table(kind, count, 0), Path(folder, "table.csv")
    path.write_text("\n".join(",".join(map(str, row)) for row in [rows[0], *(row.values() for row in rows)]))
    return path


def _ours(kind: str, count: int) -> Side:
    def run(clock: Clock) -> None:
        from askwhy import learn_rules

        assert learn_rules([{"y": "imports"}], "y").text
        with TemporaryDirectory() as folder:
            path = _saved(folder, kind, count)
            with clock:
                learned = learn_rules(path, "y")
                assert learned.text
        right = sum(learned.predict(row) == row["y"] for row in _table(kind, _FRESH_ROWS, 1))
        clock.notes.append(f"{len(learned.rules) - 1:,} rules, {right / _FRESH_ROWS:.1%} right on new rows")

    return run


def _theirs(kind: str, count: int) -> Side:
    def run(clock: Clock) -> None:
        try:
            import pandas
            from sklearn.tree import DecisionTreeClassifier
        except ImportError as error:
            raise Unavailable("pip install scikit-learn pandas") from error
        fitting = Clock()
        with TemporaryDirectory() as folder:
            path = _saved(folder, kind, count)
            with clock:
                frame = pandas.read_csv(path)
                features = pandas.get_dummies(frame.drop(columns="y"))
                with fitting:
                    tree = DecisionTreeClassifier(criterion="entropy", random_state=0).fit(features, frame["y"])
        fresh = pandas.DataFrame(_table(kind, _FRESH_ROWS, 1))
        right = tree.score(pandas.get_dummies(fresh.drop(columns="y")), fresh["y"])
        clock.notes.append(f"{tree.get_n_leaves():,} leaves, {right:.1%} right, {fitting.seconds:.2f} s of it to fit")

    return run


def _from_a_rule(clock: Clock) -> int:
    from askwhy import parse

    rows = [tuple(row.values())[:3] + tuple(row.values())[-1:] for row in _table("slanted", _FACTS + 1_000, 0)]
    session = parse(
        "use trees relation seen(a, b, c, y) relation new(a, b, c)"
        ' rule guess: if new(?a, ?b, ?c) then guess(?a, ?b, ?c, trees.classify(seen, "y", [?a, ?b, ?c]))'
    ).session()
    session.add_all("seen", rows[_FACTS:])
    session.add_all("new", [row[:-1] for row in rows[:_FACTS]])
    with clock:
        return len(session.facts("guess"))


def _evolving(clock: Clock) -> int:
    from askwhy import parse

    session = parse(
        "use genetic rule bits: if ?n in range(1, 60) and ?bit in [0, 1] then gene(?n, ?bit)"
        " rule ones: then ones(?bits) = sum(?bit for ?bit in ?bits)"
    ).session()
    with clock:
        (found,) = session.query("?r = genetic.evolve(gene, ones, population: 50, generations: 1000, enough: 60)")
    clock.notes.append(f"{found['r']['generation']} generations")
    return int(found["r"]["fitness"])


BENCHMARKS = [
    *(
        Benchmark(
            f"learn-rules-{kind}",
            f"Rules from {_ROWS:,} rows: {title}",
            {"askwhy": _ours(kind, _ROWS), "scikit-learn": _theirs(kind, _ROWS)},
            faster={"scikit-learn": 0.2},
        )
        for kind, title in [
            ("numbers", "noisy numbers"),
            ("categories", "noisy categories"),
            ("mixed", "both"),
            ("clean", "numbers without noise"),
            ("slanted", "a slanted boundary"),
        ]
    ),
    Benchmark(
        "learn-classify", "trees.classify in a rule", {"askwhy": _from_a_rule}, expected=_FACTS, each=(_FACTS, "fact")
    ),
    Benchmark("learn-genetic", "Evolving 60 bits", {"askwhy": _evolving}, expected=60),
]
