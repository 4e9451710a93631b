"""`askwhy serve` under load and under made-up requests: `python -m benchmarks.serving --help`.

Each command starts a server of its own on loopback. `load` and `slow` need Linux and wrk.
"""

from __future__ import annotations

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import click

CASE = {
    "state": "VA",
    "year": 2021,
    "household_size": 2,
    "elderly_or_disabled": False,
    "earned_income": 1500,
    "other_income": 0,
    "child_support_paid": 0,
    "assets": 1200,
    "dependent_care": 0,
    "medical_costs": 0,
    "rent": 900,
    "home_insurance_and_taxes": 0,
    "utilities": "heating_cooling",
}
WITH_CENTS = CASE | {"earned_income": 1500.25, "assets": 1200.5, "rent": 899.99}
WITH_A_SLOW_RULE = """
import "snap"
ask size: integer default 0
goal found
rule search: if ?a in range(1, size) and ?b in range(1, size) and ?a * ?a = 2 * ?b * ?b then found
"""
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


class Server(NamedTuple):
    url: str
    pid: int

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self) -> float:
        return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[0]) / 1024

    def post(self, path: str, body: object) -> int:
        try:
            with build_opener(ProxyHandler({})).open(self.url + path, json.dumps(body).encode()) as response:
                return int(response.status)
        except HTTPError as error:
            return error.code


class Load(NamedTuple):
    requests: int
    rate: float
    microseconds: float
    """Of the server's CPU time, for each request."""
    median: str
    worst_hundredth: str


@contextmanager
def serving(kb: str, *options: str) -> Iterator[Server]:
    command = [sys.executable, "-m", "askwhy", "serve", kb, "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        try:
            said = process.stderr.readline()
            if not (url := re.search(r"http://\S+/", said)):
                raise click.ClickException(said + process.stderr.read())
            threading.Thread(target=sys.stderr.writelines, args=[process.stderr], daemon=True).start()
            yield Server(url[0], process.pid)
        finally:
            process.terminate()


def loaded(server: Server, path: str, body: object, seconds: int) -> Load:
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write(f'wrk.method = "POST"\nwrk.body = [[{json.dumps(body)} ]]' if body else "")
        script.flush()
        before = server.cpu_seconds()
        options = ["-t1", "-c16", f"-d{seconds}s", "--timeout", "10s", "--latency"]
        command = ["wrk", *options, "-s", script.name, server.url + path]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    if "Non-2xx" in report or "Socket errors" in report:
        raise click.ClickException(f"some requests failed:\n{report}")
    patterns = (r"(\d+) requests in", r"Requests/sec:\s*(\S+)", r" 50%\s+(\S+)", r" 99%\s+(\S+)")
    requests, rate, median, worst = (re.findall(pattern, report)[-1] for pattern in patterns)
    return Load(int(requests), float(rate), 1e6 * (server.cpu_seconds() - before) / int(requests), median, worst)


@click.group()
def main() -> None:
    pass


@main.command()
@click.option("--rounds", default=5, show_default=True)
def load(rounds: int) -> None:
    """/decide on snap beside the empty route, turn about, with the server's memory after each round."""
    requests = {"/health": ("health", None), "/decide": ("decide", CASE), "/decide, cents": ("decide", WITH_CENTS)}
    runs: dict[str, list[Load]] = {name: [] for name in requests}
    with serving("snap") as server:
        server.post("decide", CASE)
        memory = []
        for _ in range(rounds):
            for name, (path, body) in requests.items():
                runs[name].append(loaded(server, path, body, 3))
            memory.append(f"{server.megabytes():.1f}")
    click.echo("| Route | Requests a second | Share | CPU for each | Share by CPU |\n| --- | --- | --- | --- | --- |")
    rates = {name: statistics.median(run.rate for run in each) for name, each in runs.items()}
    costs = {name: statistics.median(run.microseconds for run in each) for name, each in runs.items()}
    for name in requests:
        by_rate, by_cost = rates[name] / rates["/health"], costs["/health"] / costs[name]
        click.echo(f"| {name} | {rates[name]:,.0f} | {by_rate:.0%} | {costs[name]:.0f} µs | {by_cost:.0%} |")
    total = sum(run.requests for each in runs.values() for run in each)
    click.echo(f"Memory after each round, in MB: {', '.join(memory)} ({total:,} requests)")


@main.command()
def slow() -> None:
    """/decide while other clients keep sending a case that runs until it is stopped."""
    with tempfile.TemporaryDirectory() as folder:
        (kb := Path(folder, "slow.kb")).write_text(WITH_A_SLOW_RULE)
        with serving(str(kb)) as server:
            click.echo("| Slow clients | Requests a second | Median | 99% | The slow ones got |")
            click.echo("| --- | --- | --- | --- | --- |")
            for clients in (0, 1, 8):
                with _slow_clients(server, clients) as replies:
                    run = loaded(server, "decide", CASE, 6)
                got = ", ".join(f"{status} within {seconds:.1f} s" for status, seconds in sorted(replies.items()))
                click.echo(f"| {clients} | {run.rate:,.0f} | {run.median} | {run.worst_hundredth} | {got} |")


@contextmanager
def _slow_clients(server: Server, count: int) -> Iterator[dict[int, float]]:
    longest: dict[int, float] = {}
    enough = threading.Event()

    def send() -> None:
        while not enough.is_set():
            started = time.monotonic()
            status = server.post("decide", CASE | {"size": 100_000})
            longest[status] = max(longest.get(status, 0), time.monotonic() - started)

    threads = [threading.Thread(target=send) for _ in range(count)]
    for thread in threads:
        thread.start()
    try:
        yield longest
    finally:
        enough.set()
        for thread in threads:
            thread.join()


@main.command()
@click.option("--examples", default=100, show_default=True, help="For each route.")
@click.argument("bases", nargs=-1)
def fuzz(examples: int, bases: tuple[str, ...]) -> None:
    """Schemathesis on BASES, or on snap and a base with every kind of input."""
    for kb in bases or ("snap", str(Path(__file__).with_name("programs") / "inputs.kb")):
        with serving(kb, "--seconds", "0.5") as server, tempfile.TemporaryDirectory() as folder:
            command = [str(Path(sys.executable).with_name("schemathesis")), "run", f"{server.url}openapi.json"]
            options = ["--checks", CHECKS, "--max-examples", str(examples), "--seed", "1"]
            phases = ["--phases", "examples,coverage,fuzzing", "--suppress-health-check", "all"]
            if subprocess.run([*command, *options, *phases], cwd=folder).returncode:
                sys.exit(1)


if __name__ == "__main__":
    main()
