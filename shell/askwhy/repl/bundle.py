"""The bases that come with askwhy."""

from __future__ import annotations

from collections.abc import Iterator

import askwhy
from askwhy.repl.screen import Line, styled


def summaries() -> dict[str, str]:
    """The comment that each base starts with."""
    return {
        name: path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")
        for name, path in askwhy.bundled().items()
    }


def summary_lines() -> Iterator[Line]:
    found = summaries()
    width = max(map(len, found))
    return ([styled(f"{name:{width}}  ", "name"), summary] for name, summary in found.items())
