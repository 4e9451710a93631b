"""A plan as a goal tree: a task is an OR node, the method chosen for it an AND node over its steps."""

from __future__ import annotations

from typing import Any

from askwhy.engine.methods import Bindings, Event, Plan, task_text
from askwhy.goals.node import Node
from askwhy.language.printer import show
from askwhy.model import syntax
from askwhy.model.syntax import Constant, Print, Variable, conjuncts, rebuilt


def plan_tree(plan: Plan) -> Node:
    events: list[Event] = []
    event = plan.events
    while event:
        events.append(event)
        event = event.earlier
    root = Node("request", "true", "it was asked for")
    path = [root]
    for event in reversed(events):
        del path[2 * event.depth + 1 :]
        if event.method is None:
            path[-1].children.append(Node("step", "true", _step_text(event)))
            continue
        tests = [Node("test", "true", _filled(part, event.bindings)) for part in conjuncts(event.method.condition)]
        line = f" (line {event.method.span.line})" if event.method.span else ""
        method = Node("rule", "true", f"method {event.method.name}{line}", tests, rule=event.method.name)
        path[-1].children.append(Node("goal", "true", task_text(event.method.name, event.args), [method]))
        path += (path[-1].children[-1], method)
    if plan.stuck:
        del path[2 * plan.stuck.depth + 1 :]
        path[-1].children.append(Node("step", "false", f"{_step_text(plan.stuck)} cannot be done"))
        for node in path:
            node.status = "false"
            node.text += " cannot be done" if node.kind == "goal" else ""
    return root.children[0] if len(root.children) == 1 else root


def _step_text(event: Event) -> str:
    return event.printed[0] if isinstance(event.step, Print) and event.printed else _filled(event.step, event.bindings)


def _filled(node: syntax.Node, bindings: Bindings) -> str:
    def substituted(part: Any) -> Any:
        if isinstance(part, Variable) and part.name in bindings:
            return Constant(bindings[part.name])
        return rebuilt(part, substituted)

    return show(substituted(node))
