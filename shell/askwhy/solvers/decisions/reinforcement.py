"""Q-learning and SARSA: a policy from trial and error alone."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from random import Random
from statistics import fmean
from typing import Any

from askwhy.plugin import Context, InputError, LimitError, Node, Value, note
from askwhy.plugin.algorithms.chances import between, whole
from askwhy.plugin.algorithms.pace import Pace
from askwhy.plugin.limits import MAX_LENGTH
from askwhy.plugin.plots import plotted
from askwhy.plugin.relations import check_choice
from askwhy.plugin.results import digits, some, unhurried
from askwhy.plugin.wording import counted, listed, literal, readable
from askwhy.solvers.decisions import pictures
from askwhy.solvers.decisions.policy import MOST_STATES, Choice, Policy, choice_node, worded
from askwhy.solvers.decisions.world import World

METHODS = {"q_learning": "Q-learning", "sarsa": "SARSA"}
_SHORTEST_TRIAL = 1000
_DECAY = -0.6
"""Rates of n ** -0.6 average out luck, and still forget the first poor guesses."""


@dataclass(frozen=True, eq=False)
class Learned(Policy):
    """It covers the states that were visited, and chooses among the actions that were tried."""

    path: list[Value]
    """One episode under the policy, without exploring. If it reaches no end, each state that it met, once."""
    returns: list[float]
    """The total reward of each episode."""
    average: float
    """Of the later half of those."""


class _Entry:
    """What is known about one state."""

    __slots__ = ("actions", "tries", "values")

    def __init__(self, actions: Iterable[Value]) -> None:
        self.actions = list(actions)
        self.values = [0.0] * len(self.actions)
        self.tries = [0] * len(self.actions)

    def tried(self) -> dict[Value, float]:
        return {action: self.values[at] for at, action in enumerate(self.actions) if self.tries[at]}


def _explorer(explore: str, epsilon: float, temperature: float, random: Random) -> Callable[[list[float]], int]:
    uniform = random.random

    def epsilon_greedy(values: list[float]) -> int:
        if uniform() < epsilon:
            return int(uniform() * len(values))
        best = max(values)
        if values.count(best) == 1:
            return values.index(best)
        return random.choice([at for at, value in enumerate(values) if value == best])

    def soft_max(values: list[float]) -> int:
        best = max(values)
        return random.choices(range(len(values)), [math.exp((value - best) / temperature) for value in values])[0]

    choosers = {"epsilon_greedy": epsilon_greedy, "soft_max": soft_max}
    check_choice("explore", explore, choosers)
    return choosers[explore]


def learn(
    start: Value,
    actions: Callable[[Value], Iterable[Value]],
    step: Callable[[Value, Value, Random], tuple[Value, float]],
    *,
    method: str = "q_learning",
    discount: Any = 1,
    episodes: int = 1000,
    steps: int = 1000,
    explore: str = "epsilon_greedy",
    epsilon: Any = 0.1,
    temperature: Any = 1,
    rate: Any = None,
    context: Context | None = None,
    world: World | None = None,
) -> Learned:
    """Learn a policy by trial, with Q-learning or SARSA, and return it.

    `step(state, action, random)` gives the next state and the reward. An episode ends where `actions(state)` gives
    none, or after `steps`. Without a `rate`, each action's rate of learning falls as it is tried. `world` is only for
    drawing the result. Raises `askwhy.Error` for a faulty option or reward, or if time runs out.
    """
    check_choice("method", method, METHODS)
    episodes = whole("episodes", episodes, 1, MAX_LENGTH)
    steps = whole("steps", steps, 1)
    context, discount = unhurried(context), between("discount", discount, 0, 1)
    rate = None if rate is None else between("rate", rate, 0, 1, above=True)
    epsilon, temperature = between("epsilon", epsilon, 0, 1), between("temperature", temperature, 0, above=True)
    random = context.random
    choose, is_sarsa = _explorer(explore, epsilon, temperature, random), method == "sarsa"
    known = {start: _Entry(actions(start))}
    if not known[start].actions:
        raise InputError("bad-argument", f"the start, {literal(start)}, is an end, so there is nothing to learn")
    pace, taken, due, returns = Pace(context, "learning, {} steps so far"), 0, 0, list[float]()
    for _ in range(episodes):
        state, entry, total = start, known[start], 0.0
        action = choose(entry.values)
        for _ in range(steps):
            if taken >= due:
                due = pace.check(taken)
            taken += 1
            state, reward = step(state, entry.actions[action], random)
            total += reward
            following = known.get(state) or known.setdefault(state, _Entry(actions(state)))
            values, target, planned = following.values, reward, 0
            if values:
                planned = choose(values) if is_sarsa else 0
                target += discount * (values[planned] if is_sarsa else max(values))
            entry.tries[action] += 1
            entry.values[action] += (rate or entry.tries[action] ** _DECAY) * (target - entry.values[action])
            if not values:
                if world:
                    # The step's reward had the end's own reward discounted, but a total is not discounted.
                    total += (1 - discount) * float(world.end_reward[world.states.number(state, "the model")])
                break
            entry, action = following, planned if is_sarsa else choose(values)
        if not math.isfinite(total):
            raise InputError("not-a-number", f"the rewards of episode {len(returns) + 1:,} add up to {total}")
        returns.append(total)

    tried = {state: options for state, entry in known.items() if (options := entry.tried())}
    best = {state: max(options, key=options.__getitem__) for state, options in tried.items()}
    # A state that comes again is no sign of a loop: the move may only have slipped.
    path, longest = [start], min(max(steps, _SHORTEST_TRIAL), MAX_LENGTH)
    while path[-1] in best and len(path) <= longest:
        if taken + len(path) >= due:
            due = pace.check(taken + len(path))
        path.append(step(path[-1], best[path[-1]], random)[0])
    if path[-1] in best:
        path, ending = list(dict.fromkeys(path)), f", and reaches no end in {longest:,} steps"
    else:
        ending = ", where it has never acted" * bool(_Entry(actions(path[-1])).actions)
    exploring = f"soft-max at temperature {temperature:g}" if explore == "soft_max" else f"epsilon {epsilon:g}"
    summary = f"{METHODS[method]} took {counted(taken, 'step')} in {counted(episodes, 'episode')}, with {exploring}"
    return _result(known, best, path, ending, returns, summary, world)


def _result(
    known: dict[Value, _Entry],
    best: dict[Value, Value],
    path: list[Value],
    ending: str,
    returns: list[float],
    summary: str,
    world: World | None,
) -> Learned:
    is_cost = bool(world and world.is_cost)
    shown: Callable[[float], float] = world.shown if world else float
    worth = {state: shown(known[state].tried()[action]) for state, action in best.items()}
    returns = list(map(shown, returns))
    average = fmean(returns[len(returns) // 2 :])

    def told(state: Value) -> tuple[dict[Value, float], Callable[[], Node]]:
        entry = known[state]
        options = {action: shown(value) for action, value in entry.tried().items()}

        def option(action: Value) -> Node:
            tries = counted(entry.tries[entry.actions.index(action)], "time")
            return note(f"{readable(action)} {worded(options[action], is_cost)}, having been tried {tries}")

        def node() -> Node:
            made = choice_node(f"in {readable(state)}", best[state], options, is_cost, option)
            if untried := [action for action in entry.actions if action not in options]:
                made.text = made.text.replace("is the only action", "is the only action tried")
                made.children.append(note(f"it never tried {listed(untried, ' or ')}"))
            return made

        return options, node

    def choice(state: Value) -> Choice | None:
        if state not in best:
            at = world.states.number(state, "the call") if world else None
            if (world and at not in world.live) or (state in known and not known[state].actions):
                return None
            hint = "Explore more, or for more episodes."
            raise LimitError("not-visited", f"the learner never acted in {literal(state)}", None, hint)
        options, node = told(state)
        return Choice(best[state], worth[state], options, node=lambda: drawn(node()))

    def drawn(node: Node) -> Node:
        return plotted(node, summary, lambda figure: pictures.learning(figure, world, best, worth, path, returns))

    def node() -> Node:
        visited = list(dict.fromkeys([*(state for state in path if state in best), *best]))
        children = [
            note(f"the later half of the episodes {'cost' if is_cost else 'earned'} {digits(average)} on average"),
            note(f"without exploring, it goes {listed(path, ', ')}{ending}"),
            *some(visited, MOST_STATES, lambda state: told(state)[1](), "states"),
        ]
        return drawn(Node("call", "true", summary, children))

    return Learned(best, worth, choice, path, returns, average, node=node)
