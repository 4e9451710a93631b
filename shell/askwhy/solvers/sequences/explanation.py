"""A hidden Markov model's results as goal trees and plots."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from askwhy.plugin import Node, Value, note
from askwhy.plugin.algorithms.chances import Array
from askwhy.plugin.plots import label, legend, plotted
from askwhy.plugin.results import digits, likeliest, some, spread, with_bars
from askwhy.plugin.wording import counted, listed, readable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from askwhy.solvers.sequences.hmm import HMM
    from askwhy.solvers.sequences.trellis import Trellis

_LATEST_STEPS = 8
_MOST_RUNS = 30
_MOST_STATES = 20
_MOST_LINES = 8
_MOST_POINTS = 4000


class Record(NamedTuple):
    """A model and what it saw."""

    model: HMM
    codes: Array
    times: Sequence[Value]
    trellis: Trellis

    def observed(self, at: int) -> Value:
        return None if self.codes[at] < 0 else self.model.observations[self.codes[at]]

    def named(self, row: Array) -> dict[Value, float]:
        return dict(zip(self.model.states, row.tolist(), strict=True))


def _call(text: str, children: Sequence[Node] = ()) -> Node:
    return Node("call", "true", text, children)


def _leader(chances: Mapping[Value, float]) -> str:
    name, chance = likeliest(chances)[0]
    return f"{readable(name)}, with probability {digits(chance)}"


def at_first(start: Mapping[Value, float]) -> Node:
    text = f"before any observation, the likeliest state is {_leader(start)}"
    return with_bars(_call(text, [note(f"the model starts with {spread(start)}")]), "The first state", start)


def _updates(record: Record, beliefs: Array, last: int, state: int) -> list[Node]:
    """How the observations up to `last` moved the belief in one state, the latest first."""
    model, name = record.model, readable(record.model.states[state])
    nodes = []
    for at in range(last, max(last - _LATEST_STEPS, -1), -1):
        expected = beliefs[at - 1] @ model.moves if at else model.start
        before, after, time = expected[state], beliefs[at, state], readable(record.times[at])
        if record.codes[at] < 0:
            nodes.append(note(f"at {time}, nothing was observed, which left {name} at {digits(after)}"))
            continue
        seen, fits = readable(record.observed(at)), model.emits[:, record.codes[at]]
        verb = "raised" if after > before else "lowered"
        moved = f"{verb} {name} from an expected {digits(before)} to {digits(after)}"
        if digits(before) == digits(after):
            moved = f"left {name} at {digits(after)}"
        others = np.delete(expected, state)
        odds = f"{name} gives it with probability {digits(fits[state])}"
        if others.sum() > 0:
            rival = readable(model.states[1 - state]) if len(others) == 1 else "the other states"
            odds += f", {rival} with {digits(others @ np.delete(fits, state) / others.sum())}"
        nodes.append(note(f"at {time}, seeing {seen} {moved}: {odds}"))
    if last >= _LATEST_STEPS:
        earlier = record.named(beliefs[last - _LATEST_STEPS])
        return [*nodes, note(f"the {counted(last + 1 - _LATEST_STEPS, 'step')} before led to {spread(earlier)}")]
    return [*nodes, note(f"the model starts with {spread(record.named(model.start))}")]


def filtering(record: Record) -> Node:
    beliefs = record.trellis.filtered
    now = record.named(beliefs[-1])
    state = record.model.states.index(likeliest(now)[0][0])
    children = [note(f"the belief is {spread(now)}"), *_updates(record, beliefs, len(beliefs) - 1, state)]
    node = _call(f"after {counted(len(beliefs), 'step')}, the likeliest state is {_leader(now)}", children)
    return _over_time(node, "The state at each step, given the observations so far", record, beliefs)


def particles(record: Record, trail: Array, count: int, fewest: float) -> Node:
    if not len(trail):
        return _call(f"{counted(count, 'particle')} were drawn", [at_first(record.named(record.model.start))])
    now = record.named(trail[-1])
    children = [
        note(f"the estimate is {spread(now)}"),
        note(f"at the most surprising step, the weighed particles were worth {fewest:,.0f} of equal weight"),
    ]
    text = f"{counted(count, 'particle')} over {counted(len(trail), 'step')} make the likeliest state {_leader(now)}"
    return _over_time(_call(text, children), f"The state at each step, from {count:,} particles", record, trail)


def forecast(steps: int, states: Mapping[Value, float], observations: Mapping[Value, float], now: Node) -> Node:
    ahead = f"{counted(steps, 'step')} ahead"
    children = [note(f"the state will be {spread(states)}"), note(f"it will give {spread(observations)}"), now]
    return with_bars(
        _call(f"{ahead}, the likeliest state is {_leader(states)}", children), f"The state {ahead}", states
    )


def in_hindsight(record: Record, at: int) -> Node:
    smoothed, filtered = record.trellis.smoothed, record.trellis.filtered
    then = record.named(smoothed[at])
    state = record.model.states.index(likeliest(then)[0][0])
    name, so_far = readable(record.model.states[state]), digits(filtered[at, state])
    children = [
        note(f"the belief is {spread(then)}"),
        note(f"the observations up to then put {name} at {so_far}", _updates(record, filtered, at, state)),
    ]
    if at + 1 < len(smoothed):
        later = _observations(record, at + 1, len(smoothed))
        children.append(note(f"those that followed, {later}, moved it to {digits(smoothed[at, state])}"))
    node = _call(f"in hindsight, the likeliest state at {readable(record.times[at])} is {_leader(then)}", children)
    return _over_time(node, "The state at each step, given all the observations", record, smoothed)


def _observations(record: Record, first: int, end: int) -> str:
    return listed(["nothing" if (seen := record.observed(at)) is None else seen for at in range(first, end)], ", ")


def _runs(record: Record, path: Array, beliefs: Array | None) -> list[Node]:
    """A node for each stretch in one state."""
    model, edges = record.model, [0, *(np.flatnonzero(np.diff(path)) + 1).tolist(), len(path)]

    def run(number: int) -> Node:
        first, end = edges[number : number + 2]
        state, begin, finish = path[first], readable(record.times[first]), readable(record.times[end - 1])
        name, when = readable(model.states[state]), f"at {begin}" if end == first + 1 else f"from {begin} to {finish}"
        if first:
            earlier = path[first - 1]
            entry = f"{readable(model.states[earlier])} moves to {name} with probability"
            entry += f" {digits(model.moves[earlier, state])}"
        else:
            entry = f"the model starts in {name} with probability {digits(model.start[state])}"
        children = [note(entry)]
        with np.errstate(divide="ignore"):
            fits = np.log(model.weights[record.codes[first:end]]).sum(0)
        rivals = [each for each in np.argsort(-fits)[:2] if each != state]
        if rivals and np.isfinite(fits[rivals[0]]):
            ratio = _exponential(fits[state] - fits[rivals[0]])
            rival = readable(model.states[rivals[0]])
            seen = "that observation is" if end == first + 1 else "those observations are"
            children.append(note(f"{seen} {ratio} times as likely from {name} as from {rival}"))
        if beliefs is not None:
            span = "at that step" if end == first + 1 else "on average over them"
            children.append(note(f"{span}, {name} has probability {digits(beliefs[first:end, state].mean())}"))
        return note(f"{when}: {name}, which gave {_observations(record, first, end)}", children)

    return some(range(len(edges) - 1), _MOST_RUNS, run, "stretches")


def _exponential(logarithm: float) -> str:
    return digits(math.exp(logarithm)) if abs(logarithm) < 700 else f"10^{logarithm / math.log(10):,.0f}"


def smoothing(record: Record) -> Node:
    if not len(record.codes):
        return _call("there are no observations")
    beliefs = record.trellis.smoothed
    text = f"each of {counted(len(beliefs), 'step')} is weighed by the observations before and after it"
    node = _call(text, _runs(record, beliefs.argmax(1), beliefs))
    return _over_time(node, "The state at each step, given all the observations", record, beliefs)


def path(record: Record, states: Array, *, whole: bool) -> Node:
    if not len(states):
        return _call("there are no observations")
    trellis, steps = record.trellis, counted(len(states), "step")
    changes = counted(int(np.count_nonzero(np.diff(states))), "time")
    joint = trellis.log_probability(states)
    share = joint - trellis.log_likelihood
    if whole:
        text = f"the likeliest path through {steps} changes state {changes}"
    else:
        text = f"the likeliest state at each of {steps} changes {changes}"
    if math.isfinite(share):
        verdict = f"given the observations, this very path has probability {_exponential(share)}"
        verdict += f"; the path and the observations together have {_exponential(joint)}"
    else:
        verdict = "taken together these states are impossible, since the model rules out one of their moves"
    node = _call(text, [*_runs(record, states, trellis.smoothed), note(verdict)])
    title = "The likeliest path" if whole else "The likeliest state at each step"
    return _over_time(node, f"{title}, above the probability of each state", record, trellis.smoothed, states)


def fit(guess: HMM, model: HMM, history: Sequence[float], converged: bool) -> Node:
    def state(at: int) -> Node:
        def row(table: Array, names: list[Value]) -> str:
            return spread(dict(zip(names, table[at].tolist(), strict=True)))

        moves = f"it moves to {row(model.moves, model.states)}; the guess was {row(guess.moves, model.states)}"
        emits = f"{readable(model.states[at])} gives {row(model.emits, model.observations)}"
        return note(emits, [note(moves)])

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        axes.plot(history, marker=".")
        axes.set(xlabel="round", ylabel="log likelihood")
        axes.locator_params("x", integer=True)

    ending = "settled after" if converged else "had not settled after"
    gain = f"the log likelihood went from {digits(history[0])} to {digits(history[-1])}"
    children = some(range(len(model.states)), _MOST_STATES, state, "states")
    node = _call(f"Baum-Welch {ending} {counted(len(history) - 1, 'round')}: {gain}", children)
    return plotted(node, "How well the model fits, round by round", draw)


def _over_time(node: Node, title: str, record: Record, beliefs: Array, path: Array | None = None) -> Node:
    def draw(figure: Figure) -> None:
        draw_beliefs(figure, record.model.states, record.times, beliefs, path)

    return plotted(node, title, draw)


def draw_beliefs(
    figure: Figure, states: list[Value], times: Sequence[Value], beliefs: Array, path: Array | None
) -> None:
    """A band for each of the likeliest states, whose height is its probability; above them, the path."""
    from matplotlib import colormaps

    shown = np.sort(np.argsort(-beliefs.sum(0), kind="stable")[:_MOST_LINES])
    names, bands = [states[each] for each in shown], beliefs[:, shown]
    colours = np.tile([0.85, 0.85, 0.85], (len(states), 1))
    colours[shown] = np.delete(colormaps["tab10"](range(10))[:, :3], 7, 0)[: len(shown)]
    palette: list[Any] = list(colours[shown])
    if len(shown) < len(states):
        names, palette = [*names, "the others"], [*palette, "0.85"]
        bands = np.column_stack([bands, 1 - bands.sum(1)])
    edges = np.append(np.arange(0, len(bands), -(-len(bands) // _MOST_POINTS)), len(bands))
    means = np.add.reduceat(bands, edges[:-1]) / np.diff(edges)[:, None]
    if path is None:
        axes = figure.subplots()
    else:
        strip, axes = figure.subplots(2, sharex=True, height_ratios=[1, 9])
        strip.imshow(
            colours[path[None, edges[:-1]]], aspect="auto", extent=(0.5, len(path) + 0.5, 0, 1), interpolation="none"
        )
        strip.set_yticks([0.5], ["path"])
    stacked = axes.stackplot(edges + 0.5, np.vstack([means, means[-1]]).T, step="post", colors=palette, linewidth=0)
    axes.set(xlim=(0.5, len(bands) + 0.5), ylim=(0, 1), xlabel="step", ylabel="probability")
    axes.locator_params("x", integer=True)
    ticks = sorted({round(tick) for tick in axes.get_xticks() if 1 <= tick <= len(bands)})
    texts = [label(times[tick - 1]) for tick in ticks]
    axes.set_xticks(ticks, texts, rotation=30 * any(len(text) > 7 for text in texts))
    legend(axes, stacked, names)
