"""A million rows in, and a million cases through `batch`."""

from __future__ import annotations

import csv
import random
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import peers
from benchmarks.harness import OURS, Benchmark, Clock
from benchmarks.peers import CLIPS, PROGRAMS

MILLION = 1_000_000
READER, DUCKDB = "csv.reader", "DuckDB"
HOUSEHOLD = (
    "id,state,year,household_size,elderly_or_disabled,earned_income,other_income,child_support_paid,assets,"
    "dependent_care,medical_costs,rent,home_insurance_and_taxes,utilities"
)
EMPLOYEE = "id,name,department,wage,hired"
DECLARATION = "relation employee(id: integer, name: text, department: text, wage: number, hired: date)"

Line = Callable[[random.Random, int], str]


def household(generator: random.Random, number: int) -> str:
    def amount(chance: float, most: int) -> int:
        return generator.randrange(most) if generator.random() < chance else 0

    size = min(int(generator.expovariate(0.45)) + 1, 14)
    cells = [
        f"case-{number}",
        generator.choice(["IL", "VA"]),
        generator.choice([2020, 2021]),
        size,
        generator.choice(["yes", "no", "no"]),
        amount(0.7, 1500 + 500 * size),
        amount(0.4, 1500),
        amount(0.1, 400),
        amount(0.8, 4000),
        amount(0.2, 600),
        amount(0.3, 500),
        amount(0.9, 1800),
        amount(0.2, 300),
        generator.choice(["heating_cooling", "limited", "single", "phone", "none"]),
    ]
    return ",".join(map(str, cells))


def household_with_cents(generator: random.Random, number: int) -> str:
    """Every amount has cents, even one of less than a dollar."""
    cells = household(generator, number).split(",")
    cells[5:-1] = [f"{dollars}.{generator.randrange(100):02}" for dollars in cells[5:-1]]
    return ",".join(cells)


def household_with_gaps(generator: random.Random, number: int) -> str:
    """One answer in twenty is missing, which leaves four cases in ten undecided."""
    name, *cells = household_with_cents(generator, number).split(",")
    return ",".join([name, *("" if generator.random() < 0.05 else cell for cell in cells)])


def household_in_dollars(generator: random.Random, number: int) -> str:
    """As a spreadsheet saves it: "$1,234.50"."""
    cells = household_with_cents(generator, number).split(",")
    cells[5:-1] = [f'"${float(amount):,.2f}"' for amount in cells[5:-1]]
    return ",".join(cells)


def employee(generator: random.Random, number: int, *, cents: bool = False) -> str:
    wage = f"{generator.randrange(900, 9000)}" + (f".{generator.randrange(100):02}" if cents else "")
    hired = f"{generator.randrange(2000, 2027)}-{generator.randint(1, 12):02}-{generator.randint(1, 28):02}"
    return f"{number},person{number},department{generator.randrange(50)},{wage},{hired}"


@contextmanager
def table(header: str, line: Line, count: int) -> Iterator[Path]:
    generator = random.Random(1)
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        with path.open("w") as file:
            file.write(header + "\n")
            file.writelines(line(generator, number) + "\n" for number in range(count))
        yield path


def load_with_askwhy(line: Line, clock: Clock) -> int:
    import askwhy

    askwhy.parse("fact warm")
    with table(EMPLOYEE, line, MILLION) as path:
        with clock:
            kb = askwhy.parse(f'{DECLARATION} load employee from "{path.name}"', folder=path.parent)
        for purpose, query in (
            ("a first look-up by id", "employee(7, ?name, _, _, _)"),
            (
                "a first scan",
                "employee(_, _, _, ?wage, _) and ?wage < 0",
            ),
        ):
            start = time.process_time()
            kb.session().query(query)
            clock.notes.append(f"{time.process_time() - start:.2f} s more for {purpose}")
        return len(kb.session().facts("employee"))


def load_with_reader(line: Line, clock: Clock) -> int:
    """Splits the lines and keeps nothing: the least that any loader could cost."""
    with table(EMPLOYEE, line, MILLION) as path, path.open(newline="") as file, clock:
        reader = csv.reader(file)
        deque(reader, maxlen=0)
    return reader.line_num - 1


def outcome(path: Path) -> tuple[int, int]:
    """How many are eligible, and a sum of benefits that depends on their order."""
    eligible = weighted = 0
    with path.open(newline="") as file:
        for number, row in enumerate(csv.DictReader(file)):
            eligible += row["eligible"] == "yes"
            weighted += number * round(float(row["benefit"]))
    return eligible, weighted


def batch_with_askwhy(line: Line, count: int, clock: Clock, *, compared: bool = True) -> tuple[int, int] | None:
    import askwhy

    with table(HOUSEHOLD, line, count) as path:
        with clock:
            askwhy.batch(askwhy.load("snap"), path, path.with_name("results.csv"), workers=1)
        return outcome(path.with_name("results.csv")) if compared else None


def batch_with_clips(count: int, clock: Clock) -> tuple[int, int]:
    """It checks no input and gives no reason, and so does less than `batch`."""
    from clips import Symbol

    with table(HOUSEHOLD, household, count) as path:
        results = path.with_name("results.csv")
        with clock, path.open(newline="") as cases, results.open("w", newline="") as file:
            environment = peers.clips_environment((PROGRAMS / "snap.clp").read_text())
            template = environment.find_template("household")
            eligible, benefit = environment.find_global("eligible"), environment.find_global("benefit")
            reader, writer = csv.reader(cases), csv.writer(file)
            header = next(reader)
            kinds = [Symbol if name in ("state", "elderly_or_disabled", "utilities") else int for name in header[1:]]
            writer.writerow([*header, "eligible", "benefit"])
            for row in reader:
                slots = {name: kind(cell) for name, kind, cell in zip(header[1:], kinds, row[1:], strict=True)}
                fact = template.assert_fact(**slots)
                environment.run()
                writer.writerow([*row, eligible.value, benefit.value])
                fact.retract()
        return outcome(results)


def batch_with_duckdb(count: int, clock: Clock) -> tuple[int, int]:
    """It gives no reason, and so writes a file a third as large as that of `batch`."""
    import duckdb

    with table(HOUSEHOLD, household_with_cents, count) as path:
        results = path.with_name("results.csv")
        with clock, duckdb.connect(config={"threads": 1}) as connection:
            connection.execute((PROGRAMS / "snap.sql").read_text(), {"cases": str(path), "results": str(results)})
        return outcome(results)


def batch_on_cores(clock: Clock) -> None:
    """The whole command by the wall clock, so it needs a quiet machine with two cores."""
    with table(HOUSEHOLD, household, MILLION) as path:

        def seconds(workers: int) -> float:
            command = ["batch", "snap", str(path), "--workers", str(workers), "-o", str(path.with_name("results.csv"))]
            started = time.perf_counter()
            subprocess.run([sys.executable, "-m", "askwhy", *command], check=True, capture_output=True)
            return time.perf_counter() - started

        one = seconds(1)
        with clock:
            two = seconds(2)
    clock.megabytes = 0
    clock.notes.append(
        f"by the wall clock {one:.1f} s on one core and {two:.1f} s on two: {one / two:.2f}× (target 1.6×)"
    )


def loading(name: str, title: str, line: Line) -> Benchmark:
    sides = {OURS: partial(load_with_askwhy, line), READER: partial(load_with_reader, line)}
    return Benchmark(name, title, sides, faster={READER: 1 / 3}, expected=MILLION)


def batching(name: str, count: int) -> Benchmark:
    sides = {OURS: partial(batch_with_askwhy, household, count), CLIPS: partial(batch_with_clips, count)}
    title = f"{count:,} snap cases from CSV to CSV, on one core"
    return Benchmark(name, title, sides, faster={CLIPS: 5}, each=(count, "case"), peer_seconds=600)


def batching_cents(name: str, count: int) -> Benchmark:
    sides = {OURS: partial(batch_with_askwhy, household_with_cents, count), DUCKDB: partial(batch_with_duckdb, count)}
    title = f"{count:,} snap cases with cents from CSV to CSV, on one core"
    return Benchmark(name, title, sides, faster={DUCKDB: 1 / 4}, each=(count, "case"))


def beside_plain(name: str, title: str, line: Line, *, compared: bool) -> Benchmark:
    lines = {OURS: line, "plain cases": household_with_cents}
    sides = {side: partial(batch_with_askwhy, each, 100_000, compared=compared) for side, each in lines.items()}
    return Benchmark(name, title, sides, each=(100_000, "case"))


BENCHMARKS = [
    loading("load-table", "Load 1,000,000 rows of five typed fields", employee),
    loading("load-cents", "The same, with 570,000 different amounts in cents", partial(employee, cents=True)),
    batching("batch-100k", 100_000),
    batching("batch-million", MILLION),
    batching_cents("batch-cents-100k", 100_000),
    batching_cents("batch-cents-million", MILLION),
    beside_plain("batch-dollars", "100,000 with amounts such as $1,234.50", household_in_dollars, compared=True),
    beside_plain("batch-gaps", "100,000 with one answer in twenty missing", household_with_gaps, compared=False),
    Benchmark("batch-cores", "1,000,000 snap cases on two cores", {OURS: batch_on_cores}),
]
