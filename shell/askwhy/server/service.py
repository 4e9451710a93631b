"""What each route does with the data of a request. Nothing here knows of HTTP, or keeps anything of a case."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, NamedTuple

from askwhy import notice
from askwhy.access.policy import AccessPolicy
from askwhy.consult.records.recording import record_of
from askwhy.errors import Error, InputError
from askwhy.explain.report import FORMATS as REPORT_FORMATS
from askwhy.goals.direction import in_reading_order
from askwhy.goals.steps import Steps
from askwhy.goals.tree import GoalTree, unknown_format
from askwhy.knowledge.base import LoadedBase
from askwhy.knowledge.memory import WorkingMemory
from askwhy.knowledge.results import decision_as_json, missing_from, outcome, to_json
from askwhy.knowledge.statements import goal_text
from askwhy.model.limits import MAX_REQUEST_CASES, Limits
from askwhy.model.program import Goal
from askwhy.model.unknown import Unknown
from askwhy.server import bodies, statements
from askwhy.server.consulting import Replay
from askwhy.server.refusals import InCase
from askwhy.server.scheduler import Budget
from askwhy.values import literal, statement

JSON = "application/json"
TREE_FORMATS = ("json", "text", "summary", "html")
_CASE = {"case": dict, "answers": list}


Fixed = Mapping[str, Any]
"""The inputs that the host has filled in for one request, as a case has them."""


class Reply(NamedTuple):
    text: str
    media_type: str = JSON
    records: Sequence[dict[str, Any]] = ()
    """Of the decisions in it, if they are logged. They are written only with the reply, since work may start again."""


class Service:
    def __init__(self, kb: LoadedBase, *, recording: bool = False, letter: str | PathLike[str] | None = None) -> None:
        self.kb = kb
        self._recording = recording
        self.policy = AccessPolicy(kb)
        self._letter = None if letter is None else notice.read_letter(letter, kb)
        if self._letter:
            self._letter.check_public(self.policy)
        # Writing the names out for each case would cost more than deciding it.
        blank = to_json(decision_as_json(dict.fromkeys(kb.goal_places), ()))
        self._form = re.sub(r'("(?:[^"\\]|\\.)*")|null', lambda found: found[1] or "%s", blank.replace("%", "%%"))

    def decide(self, data: Any, fixed: Fixed, budget: Budget) -> Reply:
        """Each case in a list is replaced by its reply, so that work which starts again goes on where it stopped."""
        if type(data) is not list:
            return self._decided(data, fixed, budget.limits)
        if len(data) > MAX_REQUEST_CASES:
            hint = "Send them in several requests."
            raise InputError("limit-cases", f"a request may have at most {MAX_REQUEST_CASES:,} cases", None, hint)
        for index, case in enumerate(data):
            if type(case) is Reply:
                continue
            # The engine keeps its compiled code by limits, so each case gets the same ones.
            budget.left()
            try:
                data[index] = self._decided(case, fixed, budget.limits)
            except Error as error:
                raise InCase(error, index) from None
        records = [record for reply in data for record in reply.records]
        return Reply(f"[{', '.join(reply.text for reply in data)}]", JSON, records)

    def _decided(self, case: Any, fixed: Fixed, limits: Limits) -> Reply:
        if type(case) is not dict:
            raise InputError("bad-request", "a case must be a JSON object, with the answers by name")
        settled, _, _, _, given = self.kb.decide(self.policy.whole_case(case, fixed), limits)
        records = [record_of(self.kb, settled, given)] if self._recording and given else ()
        goals = self.kb.by_goal(settled)
        if Unknown in map(type, settled):
            missing = self.policy.missing(missing_from(self.kb.program, settled), fixed)
            return Reply(to_json(decision_as_json(goals, missing)), JSON, records)
        return Reply(self._form % tuple(map(to_json, goals.values())), JSON, records)

    def consult(self, data: Any, fixed: Fixed, budget: Budget) -> Reply:
        replay = self._replay(bodies.fields(data, "the request", _CASE | {"skip_misfits": bool}), fixed, budget)
        reply = replay.standing()
        reply["outcome"] = None if reply["question"] else self._outcome(replay.session, budget)
        return Reply(to_json(reply))

    def _outcome(self, session: WorkingMemory, budget: Budget) -> list[dict[str, Any]]:
        tree = self._tree(session, budget)
        return [
            {"goal": goal_text(goal), "status": node.status, "text": node.text, "reason": GoalTree(node).reason()}
            for goal, node in zip(self.kb.program.goals, tree.root.children, strict=True)
        ]

    def why(self, data: Any, fixed: Fixed, budget: Budget) -> Reply:
        consultation = self._replay(bodies.fields(data, "the request", _CASE), fixed, budget).started()
        tree = self.policy.redacted(consultation.why().root)
        way = [node for node in reversed(Steps(tree.root).nodes) if node.children and "topic" in node.details]
        topics = list(dict.fromkeys(in_reading_order(node.details["topic"]) for node in way))
        return Reply(to_json({"why": list(tree.why()), "topics": topics, "tree": tree.to_dict()}))

    def explain(self, data: Any, fixed: Fixed, budget: Budget) -> Reply:
        request = bodies.fields(data, "the request", _CASE | {"statement": str, "format": str})
        form = _format(request, TREE_FORMATS)
        goal = statements.goal_in(self.kb, request["statement"]) if "statement" in request else None
        session = self._session(request, fixed, budget)
        if goal is None:
            tree = self._tree(session, budget)
        elif self.policy.may_choose_arguments(goal.name) or self._is_goal(goal):
            tree = self.policy.redacted(session.explain(goal).root)
        else:
            tree = self._step(goal, session, budget)
        return _rendered(tree.render(form), form)

    def _is_goal(self, goal: Goal) -> bool:
        return goal_text(goal) in self.kb.goal_places

    def _step(self, goal: Goal, session: WorkingMemory, budget: Budget) -> GoalTree:
        """What rests on the host is explained only where the decision itself has come to it."""
        for node in Steps(self._tree(session, budget).root).nodes if self.kb.program.goals else ():
            if node.details.get("name") == goal.name and node.details.get("args") == goal.args:
                return GoalTree(node)
        message = f"{goal_text(goal)} rests on the server's own data or calls, and is not a step of this decision"
        raise InputError("not-allowed", message, None, "Leave the statement out to see the steps.")

    def report(self, data: Any, fixed: Fixed, budget: Budget) -> Reply:
        request = bodies.fields(data, "the request", _CASE | {"format": str})
        form = _format(request, REPORT_FORMATS)
        return _rendered(self._session(request, fixed, budget).report(self.policy).render(form), form)

    def notice(self, data: Any, fixed: Fixed, budget: Budget) -> Reply:
        request = bodies.fields(data, "the request", _CASE | {"format": str})
        form = _format(request, notice.FORMATS)
        written = notice.write_notice(
            self._session(request, fixed, budget), self._letter, policy=self.policy, fixed=fixed
        )
        return _rendered(written.render(form), form)

    def what_would_it_take(self, data: Any, fixed: Fixed, budget: Budget) -> Reply:
        from askwhy.analysis.suggestions.what_would_it_take import what_would_it_take

        request = bodies.fields(data, "the request", _CASE | {"wanted": str, "fixed": list})
        if not self.policy.can_suggest:
            raise InputError(
                "not-allowed", "other answers are not tried on a base that has the server's own data or calls"
            )
        inputs = self.kb.inputs
        kept = [inputs.declared(name, "question").name for name in request.get("fixed", ())]
        kept += [name for name in fixed if inputs.declared(name, "question", "relation", "value").kind == "question"]
        kept += [statement(*key) for key in self.kb.base_facts.answers]
        if (wanted := request.get("wanted")) is not None:
            subject = statements.subject_of(self.kb, wanted)
            if not (self.policy.may_choose_arguments(subject.name) or self._is_goal(subject)):
                raise InputError("not-allowed", f"{goal_text(subject)} calls a module, and is not a goal")
        session = self._session(request, fixed, budget)
        found = what_would_it_take(session, wanted or self._otherwise(session), kept)
        reply: dict[str, Any] = found.to_dict() | {"text": str(found)}
        for way, listed in zip(found, reply["suggestions"], strict=True):
            listed["text"] = str(way)
            listed["still_to_ask"] = [asked.text for asked, _ in way.further]
            for change, entry in zip(way.changes, listed["changes"], strict=True):
                entry["asked"] = change.question.text
        return Reply(to_json(reply))

    def _otherwise(self, session: WorkingMemory) -> str:
        """Another outcome for the first yes/no goal, or else for the first value."""
        declarations, goals = self.kb.program.declarations, self.kb.program.goals
        single = [
            (goal, settled)
            for goal, settled in zip(goals, session.settle(), strict=True)
            if len(goal.args) == len(declarations[goal.name].fields)
        ]
        for goal, settled in single:
            if declarations[goal.name].kind != "value" and declarations[goal.name].type is None:
                return "not " * (outcome(settled) is True) + goal_text(goal)
        for goal, settled in single:
            is_known = settled is not None and type(settled) is not Unknown
            return f"{goal_text(goal)} {f'!= {literal(settled, bare_words=False)}' if is_known else '= _'}"
        raise InputError("no-goal", "the base has no single goal to change, so say which outcome is wanted")

    def _with_case(self, request: Mapping[str, Any], fixed: Fixed, budget: Budget) -> WorkingMemory:
        case = self.policy.whole_case(request.get("case", {}), fixed)
        return self.kb.session_for(*self.kb.whole_case(case), budget.left())

    def _replay(self, request: Mapping[str, Any], fixed: Fixed, budget: Budget) -> Replay:
        case = self.policy.whole_case(request.get("case", {}), fixed)
        session = self.kb.session_for(*self.kb.inputs.case(case), budget.left())
        answers, skip_misfits = request.get("answers", []), request.get("skip_misfits", False)
        return Replay(session, answers, self.policy, fixed, budget, skip_misfits=skip_misfits)

    def _session(self, request: Mapping[str, Any], fixed: Fixed, budget: Budget) -> WorkingMemory:
        """With the case in it, and its reactions fired."""
        if request.get("answers"):
            session = self._replay(request, fixed, budget).started().session
        else:
            session = self._with_case(request, fixed, budget)
        if self.kb.program.reactions and not session.reasoner.firings.stopping:
            session.run(everything=False)
        session.store.limits = budget.left()
        return session

    def _tree(self, session: WorkingMemory, budget: Budget) -> GoalTree:
        session.store.limits = budget.left()
        return self.policy.redacted(session.explain_goals().root)


def _format(request: Mapping[str, Any], formats: tuple[str, ...]) -> str:
    form: str = request.get("format", "json")
    if form not in formats:
        raise unknown_format(form, formats)
    return form


def _rendered(text: str, form: str) -> Reply:
    return Reply(text, {"json": JSON, "html": "text/html", "markdown": "text/markdown"}.get(form, "text/plain"))
