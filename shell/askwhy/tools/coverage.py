"""Which rules the tests rest on."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from askwhy.errors import Span, printable
from askwhy.goals.steps import deciding
from askwhy.goals.tree import GoalTree
from askwhy.model.program import Method, Program, Reaction, Rule

if TYPE_CHECKING:
    from askwhy.engine.store import Firing


class Unit(NamedTuple):
    """A rule, a row of a table, a reaction or a method."""

    name: str
    span: Span | None
    table: str | None = None
    row: int | None = None

    @property
    def place(self) -> str:
        return f"{self.span.source.name}:{self.span.line}" if self.span else ""


class Coverage:
    """A rule is covered when it holds in the explanation of an expectation that is met; a reaction, when it fires."""

    def __init__(self, program: Program) -> None:
        self.units = [*map(_unit, program.rules), *map(_unit, program.reactions), *map(_unit, program.methods)]
        self._held: set[str] = set()

    def note(self, tree: GoalTree) -> None:
        self._held.update(tree.rules())

    def note_plan(self, tree: GoalTree) -> None:
        # Methods share their task's name, so only the whole title tells them apart.
        self._held.update(node.text for node in deciding(tree.root) if node.kind == "rule")

    def note_firing(self, firing: Firing) -> None:
        self._held.add(firing.reaction.name)

    @property
    def uncovered(self) -> list[Unit]:
        return [unit for unit in self.units if unit.name not in self._held]

    @property
    def percent(self) -> int:
        """Rounded down, so that 100 means all."""
        return 100 * (len(self.units) - len(self.uncovered)) // len(self.units) if self.units else 100

    def to_dict(self) -> dict[str, Any]:
        return {
            "percent": self.percent,
            "rules": [
                {"name": unit.name, "table": unit.table, "row": unit.row, "place": unit.place}
                | {"covered": unit.name in self._held}
                for unit in self.units
            ],
        }

    def __str__(self) -> str:
        uncovered = self.uncovered
        counts = []
        for kind, is_row in (("rules", False), ("table rows", True)):
            if total := sum((unit.table is not None) == is_row for unit in self.units):
                left = sum((unit.table is not None) == is_row for unit in uncovered)
                counts.append(f"{total - left:,} of {total:,} {kind}")
        lines = [f"Coverage {self.percent}%: {' and '.join(counts) or 'there are no rules'}."]
        lines += ["No test rests on:"] if uncovered else []
        for table, group in groupby(uncovered, lambda unit: unit.table):
            units = list(group)
            if table is None:
                lines += [
                    f"  {unit.name if ' ' in unit.name else f'rule {unit.name}'} ({unit.place})" for unit in units
                ]
            else:
                rows = ", ".join(str(unit.row) for unit in units)
                lines.append(f"  table {table}, row{'s' * (len(units) > 1)} {rows} ({units[0].place})")
        return "\n".join(map(printable, lines))


def _unit(statement: Rule | Reaction | Method) -> Unit:
    if isinstance(statement, Rule):
        return Unit(statement.name, statement.span, statement.table, statement.row)
    if isinstance(statement, Method):
        line = f" (line {statement.span.line})" if statement.span else ""
        return Unit(f"method {statement.name}{line}", statement.span)
    return Unit(statement.name, statement.span)
