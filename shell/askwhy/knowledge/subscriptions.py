"""Telling a program how the relations that it follows have changed."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from askwhy.engine.reasoner import Reasoner
from askwhy.errors import InputError
from askwhy.knowledge.results import Run, python_rows
from askwhy.values import Row

if TYPE_CHECKING:
    from askwhy.knowledge.base import LoadedBase

Callback = Callable[[list[tuple[Any, ...]], list[tuple[Any, ...]]], object]


class Subscriptions:
    """Deduced changes come from a run's report. Stated ones are logged here, since no report has them."""

    def __init__(self, reasoner: Reasoner) -> None:
        self._reasoner = reasoner
        self._callbacks: dict[str, list[Callback]] = {}
        self._stated: dict[str, dict[Row, bool]] = {}

    def add(self, name: str, callback: Callback) -> Callable[[], None]:
        if _is_stated(self._reasoner, name) and name not in self._stated:
            self._stated[name] = {}
            self._watch(name)
        callbacks = self._callbacks.setdefault(name, [])
        callbacks.append(callback)
        return lambda: callbacks.remove(callback) if callback in callbacks else None

    def _watch(self, name: str) -> None:
        table = self._reasoner.writable(name)
        table.on_add.append(partial(self._note, name, True))
        table.on_remove.append(partial(self._note, name, False))

    def _note(self, name: str, came: bool, row: Row, _now: int = 0) -> None:
        if self._stated[name].pop(row, None) is None:
            self._stated[name][row] = came

    def check(self, kb: LoadedBase, reasoner: Reasoner) -> None:
        """Refuse rules under which a subscription could not go on."""
        for name in (name for name, callbacks in self._callbacks.items() if callbacks):
            if name not in kb.program.declarations:
                message = f"the new base does not have {name}, which has a subscription"
                raise InputError("unknown-name", message, None, "Cancel the subscription first.")
            kb.inputs.readable(name, "relation", "value")
            _is_stated(reasoner, name)

    def follow(self, reasoner: Reasoner) -> None:
        """Go on with another state of the session, or under other rules; how that differs counts as change."""
        old, self._reasoner = self._reasoner, reasoner
        deduced, logs, self._stated = _reported_by_name(old), self._stated, {}
        self._callbacks = {name: callbacks for name, callbacks in self._callbacks.items() if callbacks}
        for name, log in logs.items():
            rows = (*old.store.table(name).rows, *log)
            deduced[name] = [row for row in rows if log.get(row) is not True]
        reasoner.changes.before = _by_table(deduced, reasoner)
        for name in (name for name in self._callbacks if _is_stated(reasoner, name)):
            before, after = dict.fromkeys(deduced.get(name, ())), reasoner.store.table(name).rows
            self._stated[name] = {row: row in after for row in (*before, *after) if (row in before) != (row in after)}
            self._watch(name)

    def deliver(self, run: Run) -> None:
        for name, callbacks in list(self._callbacks.items()):
            if name in self._stated:
                log, self._stated[name] = self._stated[name], {}
                came, went = (python_rows([row for row in log if log[row] is side]) for side in (True, False))
            else:
                came, went = run.came.get(name, []), run.went.get(name, [])
            for callback in callbacks.copy() if came or went else ():
                callback(came, went)


def _is_stated(reasoner: Reasoner, name: str) -> bool:
    """False for a name that is deduced. One that is not listed either way is an error."""
    if reasoner.compiled.catalogue[name].kind == "base":
        return True
    if name not in reasoner.compiled.reported_names.values():
        raise InputError("needs-arguments", f"{name} is worked out on demand only, so it cannot be followed")
    return False


def reported_rows(old: Reasoner, new: Reasoner) -> dict[str, set[Row]]:
    """The conclusions as `old` last reported them, by the names of the tables that have them in `new`."""
    return _by_table(_reported_by_name(old), new)


def _reported_by_name(reasoner: Reasoner) -> dict[str, Collection[Row]]:
    names = reasoner.compiled.reported_names
    reported = reasoner.changes.as_reported(reasoner.kept_rows())
    return {names[table]: rows for table, rows in reported.items() if table in names}


def _by_table(rows: Mapping[str, Collection[Row]], reasoner: Reasoner) -> dict[str, set[Row]]:
    names = reasoner.compiled.reported_names
    return {each.name: set(rows.get(names[each.name], ())) for each in reasoner.compiled.kept if each.name in names}
