"""Tracing, watching, stepping and breaking."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from askwhy.errors import InputError
from askwhy.language.clauses import is_written
from askwhy.model.syntax import Add, Change, Remove
from askwhy.terminal.internals import internal_names
from askwhy.terminal.results import change_lines, fact_text, in_order
from askwhy.terminal.screen import Line, say, say_lines, styled
from askwhy.values import Row, literal, statement

if TYPE_CHECKING:
    from askwhy import Run
    from askwhy.engine.store import Firing
    from askwhy.knowledge.memory import WorkingMemory
    from askwhy.model.program import Program

_MOST_ROWS = 12


class Changes:
    """What came and went, with a coming and a going of one fact cancelling out."""

    def __init__(self) -> None:
        self._rows: dict[str, dict[Row, bool]] = {}

    def note(self, name: str, came: Iterable[Row], went: Iterable[Row]) -> None:
        rows = self._rows.setdefault(name, {})
        for side, changed in (False, went), (True, came):
            for row in changed:
                if rows.pop(row, side) is side:
                    rows[row] = side

    def note_conclusions(self, run: Run) -> None:
        for name in {*run.came, *run.went}:
            self.note(name, run.came.get(name, ()), run.went.get(name, ()))

    def copy(self) -> Changes:
        copy = Changes()
        copy._rows = {name: dict(rows) for name, rows in self._rows.items()}
        return copy

    def take(self) -> tuple[Mapping[str, list[Row]], Mapping[str, list[Row]]]:
        """What came and what went. They are then forgotten."""
        noted, self._rows = self._rows, {}
        came, went = (
            {name: in_order(row for row in rows if rows[row] is side) for name, rows in noted.items()}
            for side in (True, False)
        )
        return came, went


class Ending(NamedTuple):
    firings: int
    stopped: bool
    paused_at: Firing | None


class Debugger:
    def __init__(self) -> None:
        self.is_tracing = False
        self.watched: set[str] = set()
        self.breaks: set[str] = set()
        self._paused_at: tuple[str, object] | None = None
        self._session: WorkingMemory | None = None
        self._unreported = Changes()
        self._internal: set[str] = set()
        self._ranks: dict[str, int] = {}
        """Each name's place in the order of inference: after all that it rests on."""

    def unreported(self, session: WorkingMemory) -> Changes:
        """What has changed since `run` last reported."""
        if session is not self._session:
            self._session, self._unreported, self._paused_at = session, Changes(), None
            self._internal = internal_names(session.kb.program)
            components = session.kb.analysis.dependencies.components
            self._ranks = {name: rank for rank, names in enumerate(components) for name in names}
        return self._unreported

    @contextmanager
    def watching(self, session: WorkingMemory) -> Iterator[None]:
        """Show what the facts or answers given inside the block do to the relations that are followed."""
        if not self.is_tracing and not self.watched:
            yield
            return
        self._settle(session)
        with self._following(session, everything=self.is_tracing) as seen:
            yield
            self._settle(session)
            self._show(session, seen)

    def run(self, session: WorkingMemory, steps: int | None = None) -> Ending:
        """Fire reactions up to a break; or so many `steps`, showing each."""
        is_showing_all = self.is_tracing or steps is not None
        if not is_showing_all and not self.watched:
            with self.recording(session):
                return self._fire(session, None, None)
        self._settle(session)
        if self.is_tracing and steps is None:
            # Deductions are always current, so these were drawn before there was anything to follow.
            self._show(session, self.unreported(session).copy())
        fired = 0
        with self.recording(session), self._following(session, everything=is_showing_all) as seen:
            self._settle(session)
            self._show(session, seen)
            printed: list[str] = []
            session.on_print = printed.append
            while fired != steps:
                if fired >= session.store.limits.firings:
                    # Only a whole run notices a loop.
                    session.on_print = say
                    ending = self._fire(session, None, None)
                    return ending._replace(firings=ending.firings + fired)
                firings: list[Firing] = []
                try:
                    ending = self._fire(session, 1, firings, announce=is_showing_all, breaking=steps is None)
                finally:
                    self._show(session, seen, None if is_showing_all or not firings else firings[0], printed)
                    printed.clear()
                fired += ending.firings
                if not ending.firings or ending.stopped:
                    return ending._replace(firings=fired)
        return Ending(fired, False, None)

    @contextmanager
    def recording(self, session: WorkingMemory) -> Iterator[None]:
        """Count what actions do to stated facts among the unreported changes. A run reports only conclusions."""
        program, unreported = session.kb.program, self.unreported(session)
        stated = _acted_on(program) - set(program.concluding)
        with ExitStack() as subscriptions:
            for name in stated:
                subscriptions.callback(session.subscribe(name, lambda came, went: None))
            self._settle(session)
            for name in stated:
                subscriptions.callback(session.subscribe(name, partial(unreported.note, name)))
            subscriptions.callback(setattr, session, "on_print", session.on_print)
            session.on_print = say
            yield

    def _fire(
        self,
        session: WorkingMemory,
        limit: int | None,
        firings: list[Firing] | None,
        *,
        announce: bool = False,
        breaking: bool = True,
    ) -> Ending:
        paused: list[Firing] = []

        def before(firing: Firing) -> bool:
            identity, resumed = (firing.rule, (firing.bindings, firing.premises)), self._paused_at
            if breaking and firing.rule in self.breaks and identity != resumed:
                self._paused_at = identity
                paused.append(firing)
                return True
            self._paused_at = None
            if firings is not None:
                firings.append(firing)
            if announce:
                say(styled("fire ", "bold"), *firing_line(firing))
            return False

        run = session.run(limit, before if self.breaks or firings is not None else None)
        self.unreported(session).note_conclusions(run)
        return Ending(run.firings, run.stopped, paused[0] if paused else None)

    def _settle(self, session: WorkingMemory) -> None:
        self.unreported(session).note_conclusions(session.run(0))

    @contextmanager
    def _following(self, session: WorkingMemory, *, everything: bool) -> Iterator[Changes]:
        declarations = session.kb.program.declarations
        seen = Changes()
        with ExitStack() as subscriptions:
            for name in declarations if everything else self.watched & set(declarations):
                # Questions, and what is worked out on demand only, have no facts to follow.
                with suppress(InputError):
                    subscriptions.callback(session.subscribe(name, partial(seen.note, name)))
            yield seen

    def _show(
        self, session: WorkingMemory, seen: Changes, cause: Firing | None = None, printed: Sequence[str] = ()
    ) -> None:
        hidden = self._internal - self.watched
        came, went = ({name: rows for name, rows in side.items() if name not in hidden} for side in seen.take())
        origin = partial(_deduced_by, session) if self.is_tracing else None
        lines = list(
            change_lines(
                session.kb.program, came, went, _MOST_ROWS, origin, self._ranks.__getitem__ if origin else None
            )
        )
        if lines and cause:
            say(styled("fire ", "bold"), *firing_line(cause))
        say_lines([*([line] for line in printed), *(["   ", *line] for line in lines)])


def firing_line(firing: Firing) -> Line:
    """The rule and the facts that it matched, or else its variables."""
    facts: Sequence[str] = [statement(name, row) for name, row, _ in firing.premises]
    facts = facts or [f"?{name} = {literal(value)}" for name, value in firing.bindings.items() if is_written(name)]
    return [styled(firing.rule, "name"), f": {', '.join(facts)}" if facts else ""]


def _acted_on(program: Program) -> set[str]:
    actions = [action for rule in program.reactions for action in rule.actions]
    actions += [action for method in program.methods for action in method.actions]
    return {action.name for action in actions if isinstance(action, Add | Remove | Change)}


def _deduced_by(session: WorkingMemory, name: str, row: Row) -> str:
    if name not in session.kb.program.concluding:
        return ""
    rules = session.explain(fact_text(session.kb.program, name, row, bare_words=False)).rules()
    return f"  by {rules[0]}" if rules else ""
