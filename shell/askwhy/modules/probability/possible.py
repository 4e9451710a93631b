"""The base with its chance rules as plain ones, so that the engine finds all that could hold."""

from __future__ import annotations

from dataclasses import replace

from askwhy.compiler.catalogue import columns_of
from askwhy.compiler.library import Library
from askwhy.engine.space import Space
from askwhy.engine.store import Store
from askwhy.engine.table import Table
from askwhy.language.analysis import Analysis
from askwhy.model.program import Conclusion, Rule
from askwhy.model.syntax import Atom
from askwhy.modules.probability.shapes import HIDDEN, Shaper


def possibilities(space: Space) -> tuple[Shaper, Space]:
    """The new space reads the same tables, so it is good only until one of them changes."""
    store = space.store
    shaper, library, stated = space.library.once("possibilities", lambda: _relaxed(space.library))
    tables = {**store.ground.tables, **store.tables, **stated}
    twin = Store(store.ground._replace(library=library, tables=tables, answers={}), store.limits)
    twin.answered, twin.answers = store.answered, store.answers
    twin.fetched, twin.fetched_rows = store.fetched, store.fetched_rows
    return shaper, Space(twin, assume=space.assume)


def _relaxed(library: Library) -> tuple[Shaper, Library, dict[str, Table]]:
    program = library.program
    shaper, tables = Shaper(program), {}
    declarations, rules = dict(program.declarations), [*program.rules]
    for name, row in shaper.stated:
        if (hidden := name + HIDDEN) not in tables:
            tables[hidden] = Table(hidden, len(row))
            declarations[hidden] = replace(declarations[name], name=hidden)
            columns = columns_of(len(row))
            rules.append(Rule(hidden, Atom(hidden, columns), (Conclusion(name, columns),)))
        tables[hidden].rows[row] = 0
    rules += shaper.relaxed
    plain = replace(program, declarations=declarations, rules=rules, reactions=(), methods=(), goals=(), tests=())
    sizes = {**library.catalogue.sizes, **{name: len(table.rows) for name, table in tables.items()}}
    return shaper, Library(Analysis(plain), sizes), tables
