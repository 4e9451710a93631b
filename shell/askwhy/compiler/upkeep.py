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
        if row == new: return True
        if row not in rows: return False
{remove_changed}
        row = new
        if row in rows: return True
{add}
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
if len(bucket) == 1: del {index}[key]
else: del bucket[row]"""
_TRIM = """
if not now % 61 and bucket: bucket.update([bucket.popitem()])"""
_ADD = """
now = table.changed = tick()
journal.append((table, row, now, 0, None))
if acting: origins[now] = acting[0]
{insert}
for hook in on_add: hook(row, now)"""
_REMOVE = """
now = table.changed = tick()
stamp = rows[row]
journal.append((table, row, now, stamp, origins.pop(stamp, None)))
for hook in on_remove: hook(row, now)
if table.insert is not insert: return {afresh}
del rows[row]
if not now % 61 and rows: rows.update([rows.popitem()]){delete}"""


@lru_cache(maxsize=256)
def writers_for(indexes: tuple[tuple[int, ...], ...]) -> Callable[..., Any]:
    """Binds the five functions for a table with indexes on these columns."""
    places = [
        {"index": f"index{number}", "key": ", ".join(f"row[{column}]" for column in columns)}
        for number, columns in enumerate(indexes)
    ]
    insert = "rows[row] = now" + "".join(_FILE.format(**place) for place in places)
    delete = "".join(_UNFILE.format(**place) + _TRIM for place in places)
    parts = {
        "insert": insert,
        "delete": "".join(_UNFILE.format(**place) for place in places),
        "add": _ADD.format(insert=insert),
        # A hook may have added an index, which only the table's new functions know.
        "remove": _REMOVE.format(delete=delete, afresh="table.delete(row)"),
        "remove_changed": _REMOVE.format(delete=delete, afresh="table.delete(row) or table.add(new) or True"),
    }
    bodies = {name: indent(part, " " * 8) for name, part in parts.items()}
    source = _SOURCE.format(indexes=", ".join(place["index"] for place in places), **bodies)
    namespace: dict[str, Any] = {}
    exec(compile(source, "<askwhy tables>", "exec"), namespace)
    bind: Callable[..., Any] = namespace["bind"]
    return bind
