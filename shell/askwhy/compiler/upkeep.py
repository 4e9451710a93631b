"""The code that changes a table, with its indexes written out rather than looped over."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from textwrap import indent
from typing import Any

# Removals leave gaps at the end of a dict, which every walk from its newest row would pass again.
# Popping the last item and putting it back closes them.
_SOURCE = """
def bind(table, rows, on_add, on_remove, tick, journal, origins, acting, {indexes}):
    def insert(row, now):
{insert}

    def delete(row):
        del rows[row]
{delete}

    def add(row):
        if row in rows: return
{add}

    def remove(row):
        if row not in rows: return
{remove}

    def change(row, new):
        if new in rows:
            return row == new or (row in rows and not remove(row))
        if row not in rows: return False
{change}
        return True

    return insert, delete, add, remove, change
"""
_FILE = """
key = {key}
if key in {index}: {index}[key][row] = now
else: {index}[key] = {{row: now}}"""
_UNFILE = """
key = {key}
bucket = {index}[key]
del bucket[row]
if not bucket: del {index}[key]"""
_TRIM = """
elif not now % 61: bucket.update([bucket.popitem()])"""
_REFILE = """
key, old_key = ({key}), ({old_key})
bucket = {index}[old_key]
del bucket[old]
if key == old_key: bucket[row] = now
else:
    if not bucket: del {index}[old_key]
    elif not now % 61: bucket.update([bucket.popitem()])
    if key in {index}: {index}[key][row] = now
    else: {index}[key] = {{row: now}}"""
_COMING = """
now = table.changed = tick()
journal.append((table, row, now, 0, None))
if acting: origins[now] = acting[0]
rows[row] = now{upkeep}
for hook in on_add: hook(row, now)"""
# A hook may have added an index, which only the table's new functions know.
_GOING = """
now = table.changed = tick()
stamp = rows[row]
journal.append((table, row, now, stamp, origins.pop(stamp, None)))
for hook in on_remove: hook(row, now)
if table.insert is not insert: return {afresh}
del rows[row]"""


@lru_cache(maxsize=256)
def writers_for(indexes: tuple[tuple[int, ...], ...]) -> Callable[..., Any]:
    """Binds the five functions for a table with indexes on these columns."""

    def for_each_index(template: str) -> str:
        return "".join(
            template.format(index=f"index{number}", key=_key("row", columns), old_key=_key("old", columns))
            for number, columns in enumerate(indexes)
        )

    parts = {
        "insert": "rows[row] = now" + for_each_index(_FILE),
        "delete": for_each_index(_UNFILE),
        "add": _COMING.format(upkeep=for_each_index(_FILE)),
        "remove": _GOING.format(afresh="table.delete(row)")
        + "\nif not now % 61 and rows: rows.update([rows.popitem()])"
        + for_each_index(_UNFILE + _TRIM),
        "change": _GOING.format(afresh="table.delete(row) or table.add(new) or True")
        + "\nold, row = row, new"
        + _COMING.format(upkeep=for_each_index(_REFILE)),
    }
    bodies = {name: indent(part, " " * 8) for name, part in parts.items()}
    source = _SOURCE.format(indexes=", ".join(f"index{number}" for number in range(len(indexes))), **bodies)
    namespace: dict[str, Any] = {}
    exec(compile(source, "<askwhy tables>", "exec"), namespace)
    bind: Callable[..., Any] = namespace["bind"]
    return bind


def _key(row: str, columns: tuple[int, ...]) -> str:
    return ", ".join(f"{row}[{column}]" for column in columns)
