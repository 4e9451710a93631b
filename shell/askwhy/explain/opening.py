"""Opens a subgoal: finds the rules that settle it, or that could have."""

from __future__ import annotations

from collections.abc import Sequence

from askwhy.engine.pacing import checkpoint
from askwhy.errors import RuleError
from askwhy.explain import wording
from askwhy.explain.firings import Firings
from askwhy.explain.phrases import is_known
from askwhy.explain.probing import Match, holding
from askwhy.explain.rulebook import RESULT, Candidate
from askwhy.explain.rules import Option, Rules, cited
from askwhy.explain.table_rows import candidates
from askwhy.explain.well_founded import Founder
from askwhy.explain.work import Stance, Task, Work
from askwhy.explain.workings import Working
from askwhy.goals.node import Node, note
from askwhy.language.scopes import NO_NAMES, Names
from askwhy.model.program import Declaration
from askwhy.model.syntax import Call, Conditional
from askwhy.model.translation import N_, _
from askwhy.model.unknown import Unknown
from askwhy.values import Value

_MOST_OTHER_RULES = 12
MOST_ASIDES = 300
_PULSE_EVERY = 1024
_PASSED_OVER = N_("{rule} is undecided, but the first rule that holds is taken")
_OUTRANKED = N_("{rule} is undecided, but it cannot change the result")
_BY_PRIORITY = N_("{gives}, but is overridden: {rule} has a higher priority")
_BY_ORDER = N_("{gives}, but is overridden: {rule} comes first")


class Opener:
    def __init__(self, work: Work) -> None:
        self.work = work
        self.rules = Rules(work)
        self._firings = Firings(work)
        self._founders: dict[Names, Founder] = {}

    def open_all(self, needed: int | None = None, asides: int = MOST_ASIDES) -> None:
        """Open all that the result rests on, or so many; then some of the rest, nearest the root first."""
        work = self.work
        opened = failures = 0
        while work.needed and opened != needed:
            task = work.needed.popleft()
            # A proof is finite, but a search for reasons why there is none might build new goals for ever.
            failures += task.node.status == "false"
            is_endless = needed is None and task.node.status == "false" and failures > work.store.limits.depth
            if not is_endless and self.open(task):
                opened += 1
                if opened % _PULSE_EVERY == 0:
                    with work.evaluator.guarded():
                        checkpoint(work.store, f"{opened:,} goals explained")
        while work.optional and asides:
            asides -= self.open(work.optional.popleft())
        for node in work.unopened:
            node.details["elided"] = True

    def open(self, task: Task) -> bool:
        work, node = self.work, task.node
        work.at_the_top = False
        if task.job != "other rules" and work.unopened.pop(node, None) is None:
            return False
        cycle = work.book.cycles.get(task.name, NO_NAMES)
        fails_aside = bool(task.aside) and node.status == "false"
        stance = Stance(task.aside + fails_aside, True, fails_aside, cycle)
        declaration = work.book.declarations[task.name]
        if task.job == "other rules":
            node.children += self._other_rules(task, declaration, stance.beside(terse=True))
        elif task.job == "wanted":
            node.children[:0] = self._wanted(task, stance)
        elif task.job == "default":
            node.children += self._default_operands(declaration, task, stance)[0]
        elif node.status == "unknown":
            node.children = self._undecided(task, declaration, stance)
        elif task.job == "value":
            node.children = self._value(task, declaration, stance)
        elif node.status == "false":
            node.children = self.rules.failed(candidates(work, task.name, task.args), stance, alone=True)
            removal = self._firings.that_removed(task.name, task.args, stance)
            node.children += [removal] if removal else self._reactions(task, stance)
        else:
            node.children = [self._proof(task, stance)]
        return True

    def _matches(self, option: Option) -> list[Match] | None:
        return self.work.try_matches(option[0].conjunction(option[1]), option[1])

    def _held(self, option: Option, matches: Sequence[Match], stance: Stance) -> Node:
        candidate, given = option
        found = next(found for found, verdict in matches if verdict is True)
        return self.rules.held(candidate, holding(candidate.conjunction(given), given | found), stance)

    def _later(self, task: Task, winner: Candidate | None) -> None:
        """The rules beside the one that held are shown last, if there is room."""
        if (
            not task.aside
            and len(self.work.book.concluding.get(task.name, ())) > 1
            and len(self.work.optional) < MOST_ASIDES
        ):
            self.work.optional.append(task._replace(job="other rules", value=winner))

    def _proof(self, task: Task, stance: Stance) -> Node:
        work = self.work
        if work.store.stated(task.name, task.args):
            return self._firings.that_added(task.name, task.args, stance)
        if stance.cycle and task.name in work.book.recursive:
            if stance.cycle not in self._founders:
                self._founders[stance.cycle] = Founder(work, stance.cycle)
            proof = self._founders[stance.cycle].prove(task.name, task.args)
            if proof and proof.conjunction and isinstance(proof.origin, Candidate):
                self._later(task, proof.origin)
                return self.rules.held(proof.origin, holding(proof.conjunction, proof.bindings), stance, proof.premises)
        else:
            for option in candidates(work, task.name, task.args):
                if _holds(matches := self._matches(option) or ()):
                    self._later(task, option[0])
                    return self._held(option, matches, stance)
        raise _unexplained(task)

    def _value(self, task: Task, declaration: Declaration, stance: Stance) -> list[Node]:
        """The rule that won and the stronger ones that failed; or else the default, and why no rule applies."""
        failed: list[Option] = []
        passed: list[Node] = []
        for option in candidates(self.work, task.name, task.args):
            candidate, given = option
            matches = self._matches(option)
            if matches == []:
                failed.append(option)
            elif winning := [
                m for m in matches or () if m[1] is True and candidate.value_in(given | m[0]) == task.value
            ]:
                self._later(task, candidate)
                stronger = [other for other in failed if other[0].rule.priority > candidate.rule.priority]
                stronger = [other for other in stronger if not self._is_library_check(other[0])]
                return [self._held(option, winning, stance), *self.rules.failed(stronger, stance), *passed]
            elif matches:
                message = _PASSED_OVER if declaration.whichever else _OUTRANKED
                passed.append(note(_(message, rule=wording.title(candidate.rule)), status="unknown"))
        default = [] if task.value is None else [self._default(declaration, task, stance)]
        return [*default, *self.rules.failed(failed, stance, alone=not default), *passed]

    def _is_library_check(self, candidate: Candidate) -> bool:
        """Whether a rule is only a bundled base's way to refuse bad data."""
        value = candidate.conclusion.value
        return (
            type(value) is Call
            and value.name == "refuse"
            and self.work.evaluator.program.is_library(candidate.rule.span)
        )

    def _default(self, declaration: Declaration, task: Task, stance: Stance) -> Node:
        value = self.work.default(declaration, task.args)
        if value is None:
            raise _unexplained(task)
        children, worked = self._default_operands(declaration, task, stance)
        if is_known(value) and isinstance(declaration.default, Conditional) and declaration.default.since:
            return children[0]
        if not is_known(value):
            text = _("the definition is not known") if declaration.defined else _("the default is not known")
            return Node("default", "unknown", text, children)
        shown = wording.spell(value, wording.is_label(declaration), as_type=declaration.static_type)
        if declaration.defined:
            node = definition_node(declaration, shown, value, children)
        else:
            text = _("no rule gives another value, so the default of {value} applies", value=shown)
            node = Node("default", "true", text, children, value=value)
        node.details |= worked
        return node

    def _default_operands(
        self, declaration: Declaration, task: Task, stance: Stance
    ) -> tuple[list[Node], dict[str, Working]]:
        assert declaration.default
        operands, fields = self.rules.conditions.operands, dict(zip(declaration.field_names, task.args, strict=True))
        return operands.beneath(declaration.default, fields, stance)

    def _undecided(self, task: Task, declaration: Declaration, stance: Stance) -> list[Node]:
        """The rules that could still settle it, then those that have failed."""
        is_value = declaration.kind == "value"
        undecided: list[tuple[Option, list[Match]]] = []
        standing: list[Node] = []
        failed: list[Option] = []
        floor = None
        for option in candidates(self.work, task.name, task.args):
            candidate = option[0]
            if floor is not None and (declaration.first or candidate.rule.priority < floor):
                break
            matches = self._matches(option)
            if matches == []:
                failed += [] if candidate.rule.table else [option]
            elif matches:
                if open_matches := [match for match in matches if match[1] is not True]:
                    undecided.append((option, open_matches))
                if is_value and self._applies(option, matches):
                    floor = candidate.rule.priority
                    if declaration.whichever:
                        undecided = undecided[-1:] if open_matches else []
                    if _holds(matches) and not standing:
                        standing = [self._held(option, matches, stance.beside())]
                        standing[0].text = _(
                            "{gives}, unless an undecided rule gives another value", gives=standing[0].text
                        )
        fallback = self.work.default(declaration, task.args) if is_value and floor is None else None
        strongest = undecided[0][0][0] if undecided else None
        if is_value:
            undecided = _telling(undecided, standing[0].details["value"] if standing else fallback, declaration.first)
        nodes = []
        for option, matches in undecided:
            nodes += self.rules.not_held(option, matches, stance.behind(_waits(option[0], strongest, declaration)))
        for table in dict.fromkeys(row.rule.table for (row, given), matches in undecided if row.is_sample):
            nodes.append(
                note(_("any further undecided rows of table {table} are not shown", table=table), status="unknown")
            )
        if type(fallback) is Unknown:
            nodes.append(self._default(declaration, task, stance.behind(strongest is not None)))
        for reaction, verdict in self.work.store.reactions_that_may_change(task.name, task.args):
            text = _("{rule} may still fire and change it", rule=wording.title(reaction))
            nodes.append(Node("rule", "unknown", text, self.work.questions(verdict, stance), **cited(reaction)))
        if not nodes:
            nodes = self.work.questions(task.value if is_value else self.work.verdict(task.name, task.args), stance)
        return [*nodes, *standing, *self.rules.failed(failed[:_MOST_OTHER_RULES], stance.beside(terse=True))]

    def _applies(self, option: Option, matches: Sequence[Match]) -> bool:
        """Whether a rule's conditions hold, even if the value that it gives is not known."""
        candidate, given = option
        if _holds(matches):
            return True
        conjunction = candidate.conjunction(given)
        if RESULT not in conjunction.scope:
            return False
        body = self.work.book.inner(conjunction.conditions[:-1], frozenset(given))
        return _holds(self.work.try_matches(body, given) or ())

    def _other_rules(self, task: Task, declaration: Declaration, stance: Stance) -> list[Node]:
        """Beside the rule that held: those that it overrides, and those that failed."""
        winner, node = task.value, task.node
        assert isinstance(winner, Candidate)
        overridden: list[Node] = []
        failed: list[Option] = []
        is_value = declaration.kind == "value"
        for option in candidates(self.work, task.name, task.args):
            candidate = option[0]
            rule = candidate.rule
            weaker = is_value and (declaration.first or rule.priority < winner.rule.priority)
            if (
                candidate is winner
                or (is_value and rule.priority > winner.rule.priority)
                or (rule.table and not weaker)
            ):
                continue
            if len(failed) + len(overridden) == _MOST_OTHER_RULES:
                return [
                    *overridden,
                    *self.rules.failed(failed, stance),
                    note(_("further rules are not shown"), status="false"),
                ]
            matches = self._matches(option)
            if any(each.rule.name == winner.rule.name for each in rule.exceptions):
                overridden += self._overridden_by_name(option, winner)
            elif matches == [] and not rule.table and not self.work.evaluator.program.is_library(rule.span):
                failed.append(option)
            elif matches and weaker and _holds(matches):
                loser = self._held(option, matches, stance)
                if loser.details["value"] != node.details["value"]:
                    message = _BY_PRIORITY if rule.priority < winner.rule.priority else _BY_ORDER
                    loser.text = _(message, gives=loser.text, rule=wording.title(winner.rule))
                    loser.details["overridden"] = True
                    overridden.append(loser)
        return [*overridden, *self.rules.failed(failed, stance)]

    def _overridden_by_name(self, option: Option, winner: Candidate) -> list[Node]:
        """A line for a rule that would have applied but for its exception."""
        rule, given = option[0].rule, option[1]
        own = self.work.book.inner(rule.body[: len(rule.body) - len(rule.exceptions)], frozenset(given))
        if not _holds(self.work.try_matches(own, given) or ()):
            return []
        text = _(
            "{rule} would apply, but {other} overrides it", rule=wording.title(rule), other=wording.title(winner.rule)
        )
        return [note(text, status="false")]

    def _wanted(self, task: Task, stance: Stance) -> list[Node]:
        """The rules that would give the value that a failed test needs."""
        failed: list[Option] = []
        beaten: list[Node] = []
        for option in candidates(self.work, task.name, task.args, task.value):
            if option[0].value_in(option[1]) == task.value:
                matches = self._matches(option)
                if matches == []:
                    failed.append(option)
                elif matches and _holds(matches):
                    beaten.append(self._held(option, matches, stance.beside(terse=True)))
                    beaten[-1].text = _("{gives}, but is overridden", gives=beaten[-1].text)
                    beaten[-1].details["overridden"] = True
        return [*beaten, *self.rules.failed(failed, stance)]

    def _reactions(self, task: Task, stance: Stance) -> list[Node]:
        """The reactions that could add a missing fact. Their subgoals are asides, as they need not come to an end."""
        nodes = []
        for candidate in self.work.book.adding.get(task.name, ()):
            if (given := candidate.bindings_for(task.args)) is not None:
                matches = self._matches((candidate, given))
                title = wording.title(candidate.rule)
                if matches == []:
                    nodes += self.rules.not_held((candidate, given), (), stance.beside())
                elif matches and _holds(matches):
                    nodes.append(
                        note(
                            _("{rule} matches, but has not fired, or what it added is gone", rule=title), status="false"
                        )
                    )
                elif matches:
                    nodes.append(note(_("{rule} would add it, but waits for an answer", rule=title), status="false"))
        return nodes


def definition_node(declaration: Declaration, shown: str, value: Value, children: list[Node]) -> Node:
    node = Node("default", "true", "", children, value=value, definition=(declaration.undated or declaration).name)
    if declaration.source:
        node.details["source"] = wording.cited(declaration.source)
    title = wording.with_source(_("its definition"), declaration.source)
    node.text = _("{rule} gives {value}", rule=title, value=shown)
    return node


def _holds(matches: Sequence[Match]) -> bool:
    return any(verdict is True for _, verdict in matches)


def _waits(candidate: Candidate, strongest: Candidate | None, declaration: Declaration) -> bool:
    """Whether a rule is only needed if the first of the undecided ones fails."""
    if strongest is None or candidate is strongest:
        return False
    return declaration.kind != "value" or declaration.first or candidate.rule.priority < strongest.rule.priority


def _telling(
    undecided: list[tuple[Option, list[Match]]], standing: Value, first: bool
) -> list[tuple[Option, list[Match]]]:
    """Without the rules that could only give the value that stands anyway, and could hold off no other."""

    def differs(option: Option, matches: list[Match]) -> bool:
        values = [option[0].value_in(option[1] | found) for found, _ in matches]
        return not all(is_known(value) and value == standing for value in values)

    if first or not is_known(standing):
        return undecided
    weakest = min((each[0][0].rule.priority for each in undecided if differs(*each)), default=None)
    return [
        each for each in undecided if differs(*each) or (weakest is not None and each[0][0].rule.priority > weakest)
    ]


def _unexplained(task: Task) -> RuleError:
    statement = wording.written(task.name, task.args)
    return RuleError(
        "unexplained",
        f"the rules for {statement} did not give the same result when they were tried again",
        None,
        "A function that a condition calls must always give the same result for the same arguments.",
    )
