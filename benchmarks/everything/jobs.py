"""What a job is, and the interfaces that it is done through. Each runs in this process, in the folder of its files."""

from __future__ import annotations

import asyncio
import io
import json
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import askwhy
from askwhy.cli import main
from askwhy.values import from_python, literal
from benchmarks.harness import Clock

BASE = "base.kb"
FLAT, LINEAR, SQUARE = 1, 10, 100

Files = Mapping[str, str]
Lines = str | Callable[[int], Iterable[str]]
"""Lines for a size; or a text, where `;` ends a line and `{n}` is the size."""


class Failed(Exception):
    pass


@dataclass(frozen=True)
class Python:
    """`work` gets the loaded base, or what `before` makes of it off the clock, and the size."""

    work: Callable[[Any, int], object]
    before: Callable[[Any, int], object] = lambda kb, n: kb
    name: str = "python"

    def run(self, n: int, clock: Clock) -> None:
        ready = self.before(askwhy.load(BASE) if Path(BASE).exists() else None, n)
        with clock:
            found = self.work(ready, n)
        if not found:
            raise Failed(f"it gave {found!r}")


@dataclass(frozen=True)
class Shell:
    lines: Lines
    before: Lines = ""
    name: ClassVar[str] = "shell"

    def run(self, n: int, clock: Clock) -> int:
        """Gives the number of lines."""
        with ExitStack() as stack:

            def typed() -> Iterator[str]:
                yield from lines_of(self.before, n)
                stack.enter_context(clock)
                yield from timed

            timed = lines_of(self.lines, n)
            # The shell goes on after an error, and only reports it, among its notes and warnings.
            reported = _askwhy(["shell", BASE] if Path(BASE).exists() else ["shell"], typed())
            if "error: " in reported:
                raise Failed(reported)
        return len(timed)


@dataclass(frozen=True)
class Command:
    """Its time includes loading the base."""

    lines: Lines
    typed: Lines = ""
    name: ClassVar[str] = "command"

    def run(self, n: int, clock: Clock) -> int:
        commands, typed = [shlex.split(line) for line in lines_of(self.lines, n)], lines_of(self.typed, n)
        with clock:
            for arguments in commands:
                _askwhy(arguments, iter(typed))
        return len(typed)


Post = Callable[[str, object], Any]


@dataclass(frozen=True)
class Http:
    """`work` gets a function that posts to a route of the ASGI app, and the size."""

    work: Callable[[Post, int], object]
    before: Callable[[Any, int], object] = lambda kb, n: kb
    log: str | None = None
    name: ClassVar[str] = "http"

    def run(self, n: int, clock: Clock) -> int:
        """Gives the number of requests."""
        from askwhy.server import create_app

        def post(route: str, body: object) -> Any:
            routes.append(route)
            return runner.run(_post(app, route, body))

        routes: list[str] = []
        app = create_app(self.before(askwhy.load(BASE), n), askwhy.Limits(seconds=600), log=self.log)
        with asyncio.Runner() as runner, clock:
            self.work(post, n)
        return len(routes)


Way = Python | Shell | Command | Http


class Job(NamedTuple):
    name: str
    size: int
    """The smaller of the two sizes."""
    files: Callable[[int], Files]
    ways: Sequence[Way]
    """The others are compared with the first."""
    needs: int = LINEAR
    """How many times the work there is at ten times the size."""


def base(*statements: str, **rows: Iterable[Sequence[Any]]) -> dict[str, str]:
    facts = (f"fact {name}({', '.join(map(literal, from_python(row)))})" for name, each in rows.items() for row in each)
    return {BASE: "\n".join([*statements, *facts, ""])}


def table(header: str, rows: Iterable[Iterable[object]]) -> str:
    return "\n".join([header, *(",".join(map(str, row)) for row in rows), ""])


def asking(query: str, name: str = "python") -> list[Way]:
    """A query that has answers, through each interface that takes one."""
    return [
        Python(lambda kb, n: list(kb.session().query(query.format(n=n))), name=name),
        Shell(f"query {query}"),
        Command(f"query {BASE} {shlex.quote(query)}"),
    ]


def lines_of(lines: Lines, n: int) -> list[str]:
    return list(lines(n)) if callable(lines) else [line.strip() for line in lines.format(n=n).split(";") if line]


class _Pipe(io.TextIOBase):
    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines

    def readline(self, size: int = -1) -> str:
        return next((f"{line}\n" for line in self._lines), "")


def _askwhy(arguments: Sequence[str], typed: Iterator[str]) -> str:
    """Runs the command, and gives what it wrote to standard error."""
    sys.argv, sys.stdin = ["askwhy", *arguments], _Pipe(typed)
    with open("output.txt", "w") as output, redirect_stdout(output), redirect_stderr(io.StringIO()) as errors:
        try:
            main()
        except SystemExit as end:
            # 1 is for a check that has findings, as one of random rules may.
            if end.code and (end.code, arguments[0]) != (1, "check"):
                raise Failed(f"status {end.code}: {errors.getvalue()}") from None
    return errors.getvalue()


async def _post(app: Any, route: str, body: object) -> Any:
    headers = [(b"host", b"localhost"), (b"content-type", b"application/json")]
    scope = {"type": "http", "method": "POST", "path": route, "query_string": b"", "headers": headers}
    incoming, outgoing = asyncio.Queue[Any](), asyncio.Queue[Any]()
    incoming.put_nowait({"type": "http.request", "body": json.dumps(body).encode()})
    await app(scope, incoming.get, outgoing.put)
    start, *parts = (outgoing.get_nowait() for _ in range(outgoing.qsize()))
    reply = b"".join(part["body"] for part in parts)
    if start["status"] != 200:
        raise Failed(f"status {start['status']}: {reply.decode()}")
    return reply
