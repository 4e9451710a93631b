"""Pairs a model's parts with a scene's by how they are linked. What the parts are called plays no role."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from heapq import nsmallest
from operator import itemgetter

from askwhy.contract import Context
from askwhy.modules.concepts.model import Condition, Link, Match, Model, Part, Scene, is_met

_WIDTH = 150
"""Partial matches that are kept: all there are for five parts."""

_DOING = "matching a scene"


def _weight(condition: Condition) -> int:
    if isinstance(condition, Part):
        return 0 if condition.force == "may" else 1
    return (2 if isinstance(condition, Link) else 1) * (1 if condition.force == "may" else 3)


@lru_cache(256)
def _plan(conditions: tuple[Condition, ...]) -> list[tuple[int, list[Condition]]]:
    """The parts, the best connected first, each with the conditions that can be judged once it is placed."""
    pending = {part: [each for each in conditions if part in each.parts] for one in conditions for part in one.parts}
    plan = []
    placed: set[int] = set()
    while pending:
        ready = {part: [c for c in own if {part, *placed}.issuperset(c.parts)] for part, own in pending.items()}
        part = max(pending, key=lambda part: (sum(len(c.parts) - 1 for c in ready[part]), len(pending[part])))
        plan.append((part, ready[part]))
        placed.add(part)
        del pending[part]
    return plan


def _with(match: Match, part: int, thing: object) -> Match:
    return (*match[:part], thing, *match[part + 1 :])


def best_matches(
    context: Context, model: Model, scene: Scene, start: Match | None = None, width: int = _WIDTH
) -> list[tuple[int, Match]]:
    """Matches of as many parts as can be, each after the weight of what it leaves unmet; the best first."""
    found = [(0, start or (None,) * len(model.parts))]
    plan = _plan(model.conditions)
    spare = len(plan) - len(scene.parts)
    for depth, (part, conditions) in enumerate(plan):
        weighed = [(each, weight) for each in conditions if (weight := _weight(each))]
        longer = []
        for loss, match in found:
            context.check(_DOING)
            options = [match]
            if match[part] is None:
                options = [_with(match, part, thing) for thing in scene.parts if thing not in match]
                options += [match] * (sum(match[earlier] is None for earlier, _ in plan[:depth]) < spare)
            for option in options:
                longer.append((loss + sum([w for each, w in weighed if not is_met(each, scene, option)]), option))
        found = nsmallest(width, longer, key=itemgetter(0))
    return found


def witness(context: Context, model: Model, scene: Scene) -> Match | None:
    """Different parts of the scene that meet all the model's demands, if there are any: just what its rule finds."""
    plan = _plan(tuple(model.emphatic))

    def completions(match: Match, depth: int) -> Iterator[Match]:
        if depth == len(plan):
            yield match
            return
        context.check(_DOING)
        part, conditions = plan[depth]
        for thing in scene.parts:
            if thing not in match:
                longer = _with(match, part, thing)
                if all(is_met(each, scene, longer) for each in conditions):
                    yield from completions(longer, depth + 1)

    return next(completions((None,) * len(model.parts), 0), None) if len(plan) <= len(scene.parts) else None


def accepting(context: Context, model: Model, scene: Scene) -> Match | None:
    """The closest match by which the model accepts a scene."""
    if (found := witness(context, model, scene)) is None:
        return None
    demands = model.emphatic
    closest = (
        match for _, match in best_matches(context, model, scene) if all(is_met(c, scene, match) for c in demands)
    )
    return next(closest, None) or best_matches(context, model, scene, found)[0][1]
