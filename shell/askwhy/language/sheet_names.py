"""The names in a decision table's file, which prefixes and private names need before the table is parsed."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from askwhy.errors import Error
from askwhy.values.notation import name_key


class SheetNames(NamedTuple):
    concluded: dict[str, bool]
    """The names that only the sheet defines, each with whether it has fields."""
    heading_keys: set[str]
    """A heading stands for any name that has its `name_key`."""
    words: set[str]


def sheet_names(path: Callable[[], Path], table: str, known: Collection[str]) -> SheetNames:
    """`known` are the names that statements define. A file that cannot be read has no names, and is reported later."""
    from askwhy.tables import read_grid

    keys = set(map(name_key, known))

    def is_known(heading: str) -> bool:
        return name_key(heading.partition("(")[0]) in keys

    try:
        rows = [row.cells for row in read_grid(path(), table, is_text=lambda _: True, is_result=is_known)]
    except Error:
        return SheetNames({}, set(), set())
    results = [cell.removeprefix("then ") for cell in rows[0] if cell.startswith("then ")]
    return SheetNames(
        {"_".join(each.partition("(")[0].split()): "(" in each for each in results if not is_known(each)},
        {name_key(cell.removeprefix("then ").partition("(")[0]) for cell in rows[0]},
        set(re.findall(r"[^\W\d][\w.]*", " ".join(chain.from_iterable(rows)))),
    )
