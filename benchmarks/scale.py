"""Start-up, large bases, long proofs and long-lived sessions."""

from __future__ import annotations

import subprocess
import sys
import sysconfig
from functools import partial
from pathlib import Path

from benchmarks.harness import OURS, Benchmark, Clock, megabytes

STARTS = 5
_COMMAND = str(Path(sysconfig.get_path("scripts"), "askwhy"))


def _start(command: list[str], clock: Clock) -> None:
    run = partial(subprocess.run, command, stdout=subprocess.DEVNULL, check=True)
    run()  # Fills the caches, as a user's first run does.
    with clock:
        for _ in range(STARTS):
            run()
    clock.megabytes = 0


def large_base(count: int) -> str:
    """So many rules, with alternatives, negation, arithmetic and long chains of dependence."""
    lines = [f'ask x{number}: number "Input {number}?"' for number in range(30)]
    lines += ["rule r0: if x0 >= 0 then c0", f"goal c{count - 1}"]
    for n in range(1, count):
        lines.append(
            f"rule r{n}: if c{n - 1} and (x{n % 30} + {n} > 2 * x{n * 7 % 30} or not c{n // 2})"
            f" unless x{n * 11 % 30} < 0 then c{n}"
        )
    return "\n".join(lines)


def _load(count: int, times: int, clock: Clock) -> bool:
    import askwhy

    case = {f"x{number}": 0 for number in range(30)}
    askwhy.parse(large_base(2)).decide(case)  # Keeps imports and the parser's tables off the clock.
    text = large_base(count)
    with clock:
        return all(askwhy.parse(text).decide(case)[f"c{count - 1}"] for _ in range(times))


_CHAIN = """
relation next(a, b)
fact reached(0)
rule step: if reached(?a) and next(?a, ?b) then reached(?b)
"""


def chain(length: int, times: int, clock: Clock) -> bool:
    """Whether the far end is proved, by an explanation that goes through every link."""
    import askwhy

    kb = askwhy.parse(_CHAIN)
    kb.session().explain("reached(0)").how()
    proved = []
    for _ in range(times):
        with clock:
            session = kb.session()
            session.add_all("next", [(a, a + 1) for a in range(length)])
            status = session.query(f"reached({length})").status
            tree = session.explain(f"reached({length})")
            text = str(tree)
        proved.append(status == tree.status == "true" and len(tree) > length and bool(text))
    return all(proved)


_STREAM = """
relation reading(id: integer, sensor: integer, level: integer)
relation muted(sensor: integer)
rule high: if reading(?id, _, ?level) and ?level >= 50 then high(?id)
rule raise: when high(?id) and reading(?id, ?sensor, _) and not muted(?sensor) do add alarm(?id)
rule clear: when alarm(?id) as ?alarm and not high(?id) do remove ?alarm
"""


def stream(count: int, alive: int, clock: Clock) -> dict[str, bool]:
    """Passes readings through a session, then explains each fact that is left."""
    import askwhy

    session = askwhy.parse(_STREAM).session()
    resident = []
    for start in range(0, count, count // 10):
        with clock:
            for number in range(start, start + count // 10):
                session.add("reading", number, number % 7, number % 100)
                if (old := number - alive) >= 0:
                    session.remove("reading", old, old % 7, old % 100)
                session.run()
        resident.append(megabytes("VmRSS"))
    clock.notes.append(f"{resident[0]:.1f} MB after a tenth, {resident[-1]:.1f} MB at the end")
    trees = {
        name: [session.explain(f"{name}({', '.join(map(str, row))})") for row in session.facts(name)]
        for name in ("reading", "high", "alarm")
    }
    return {
        "flat": resident[-1] - resident[0] < 2,
        "all there": [len(each) for each in trees.values()] == [alive, alive // 2, alive // 2],
        "explained": all(tree.status == "true" for each in trees.values() for tree in each)
        and all("raise" in str(tree) for tree in trees["alarm"]),
    }


BENCHMARKS = [
    Benchmark(
        "start-up",
        "`askwhy query` on a small base",
        {
            OURS: partial(_start, [_COMMAND, "query", "family", "ancestor(tom, ?who)"]),
            "importing lark and networkx": partial(_start, [sys.executable, "-c", "import lark, networkx"]),
        },
        faster={"importing lark and networkx": 2 / 3},
        each=(STARTS, "start"),
    ),
    Benchmark(
        "load",
        "Loading 5,000 rules and deciding a first case",
        {OURS: partial(_load, 5_000, 1), "500 rules, ten times": partial(_load, 500, 10)},
        faster={"500 rules, ten times": 2 / 3},
        expected=True,
    ),
    Benchmark(
        "chain",
        "A chain of 100,000 inferences, proved and explained",
        {OURS: partial(chain, 100_000, 1), "10,000, ten times": partial(chain, 10_000, 10)},
        faster={"10,000, ten times": 2 / 3},
        expected=True,
    ),
    Benchmark(
        "stream",
        "1,000,000 facts through a session with reactions, 1,000 alive",
        {OURS: partial(stream, 1_000_000, 1_000)},
        expected={"flat": True, "all there": True, "explained": True},
        each=(1_000_000, "fact"),
    ),
]
