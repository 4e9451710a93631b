"""The bases that come with askwhy."""

from __future__ import annotations

from collections.abc import Iterator

import askwhy
from askwhy.repl.screen import Line, styled, wrapped


def summaries() -> dict[str, str]:
    """The comment that each base starts with."""
    return {
        name: path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
        for name, path in askwhy.bundled().items()
    }


def summary_lines() -> Iterator[Line]:
    found = summaries()
    width = max(map(len, found))
    for name, summary in found.items():
        first, *rest = wrapped(summary, " " * (width + 2))
        yield [styled(f"{name:{width}}", "name"), first[width:]]
        yield from ([line] for line in rest)
