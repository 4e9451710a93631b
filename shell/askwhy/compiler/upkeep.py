"""The code that changes a table, with its indexes written out rather than looped over."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from textwrap import indent
from typing import Any

_SOURCE = """
def bind(table, rows, on_add, on_remove, tick, journal, origins, acting, indexes):
    [{indexes}] = indexes.values()
    def write({parameters}):{body}
    return write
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
# Removals leave gaps at the end of a dict, which every walk from its newest row would pass again.
# Popping the last item and putting it back closes them.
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
if len(indexes) != {count}: return {afresh}
del rows[row]"""
_UNUSUAL_CHANGE = """
if new in rows: return row == new or (row in rows and not table.remove(row))
if row not in rows: return False"""


@lru_cache(maxsize=512)
def writer_for(name: str, indexes: tuple[tuple[int, ...], ...]) -> Callable[..., Any]:
    """Binds one of a table's functions, for indexes on these columns."""

    def each_index(template: str) -> str:
        return "".join(
            template.format(index=f"index{number}", key=_key("row", columns), old_key=_key("old", columns))
            for number, columns in enumerate(indexes)
        )

    def going(afresh: str) -> str:
        return _GOING.format(count=len(indexes), afresh=afresh)

    match name:
        case "insert":
            parameters, body = "row, now", "\nrows[row] = now" + each_index(_FILE)
        case "delete":
            parameters, body = "row", "\ndel rows[row]" + each_index(_UNFILE)
        case "add":
            parameters, body = "row", "\nif row in rows: return" + _COMING.format(upkeep=each_index(_FILE))
        case "remove":
            parameters, body = "row", "\nif row not in rows: return" + going("table.delete(row)")
            body += "\nif not now % 61 and rows: rows.update([rows.popitem()])" + each_index(_UNFILE + _TRIM)
        case _:
            parameters, body = "row, new", _UNUSUAL_CHANGE + going("table.delete(row) or table.add(new) or True")
            body += "\nold, row = row, new" + _COMING.format(upkeep=each_index(_REFILE)) + "\nreturn True"
    names = ", ".join(f"index{number}" for number in range(len(indexes)))
    source = _SOURCE.format(indexes=names, parameters=parameters, body=indent(body, " " * 8))
    namespace: dict[str, Any] = {}
    exec(compile(source, "<askwhy tables>", "exec"), namespace)
    bind: Callable[..., Any] = namespace["bind"]
    return bind


def _key(row: str, columns: tuple[int, ...]) -> str:
    return ", ".join(f"{row}[{column}]" for column in columns)
