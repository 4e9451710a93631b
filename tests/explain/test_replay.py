"""Every explanation is replayed against the rules by a checker that shares no code with the engine."""

import pytest

import askwhy
from askwhy.engine.explain import explain_goal, why
from askwhy.goals.tree import GoalTree
from askwhy.model.program import Goal
from askwhy.model.unknown import open_questions
from tests.engine.oracle import Conflict, Oracle, every_row
from tests.engine.programs import random_program, seeds
from tests.engine.shrinking import Disagreement, check
from tests.explain.checker import Checker
from tests.explain.world import OracleWorld


def replays(program):
    try:
        oracle = Oracle(program)
    except Conflict:
        return {}
    kb = askwhy.parse(str(program))
    session, checker = kb.session(), Checker(OracleWorld(kb.program, oracle))
    for goal in [Goal(name.name, key) for name in program.names if name.level for key in every_row(name.sorts)]:
        root = explain_goal(session.space(), goal)
        try:
            checker.check(root)
        except AssertionError as fault:
            raise Disagreement(str(fault).split(":")[0], f"{fault}\n{GoalTree(root).how()}") from None
        if root.status == "unknown":
            for question in open_questions(session.settle([goal])):
                checker.why(why(session.space(), goal, question), question)
    return checker.checked
