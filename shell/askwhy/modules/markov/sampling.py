"""Marginals from several chains, run until they agree."""

from __future__ import annotations

import time
from collections import deque
from typing import NamedTuple

import numpy as np

from askwhy.contract import Context
from askwhy.modules.markov.atoms import Array
from askwhy.modules.markov.field import Field
from askwhy.modules.markov.gibbs import Gibbs
from askwhy.modules.markov.integer_program import best_world
from askwhy.modules.markov.repairs import Repairs, tied_variables
from askwhy.modules.markov.walksat import WalkSat

TARGET_ERROR = 0.005
HIGHEST_R_HAT = 1.05

_CHAINS = 32
_FEWEST_CHAINS = 4
_MOST_CELLS = 8_000_000
"""Rows and cubes, times chains, beyond which fewer chains are run."""
_FIRST_ROUND = 12
_GROWTH = 1.3
_ROUNDS_KEPT = 6
"""The rounds before these, a fifth of all sweeps, are the burn-in."""
_FEWEST_SWEEPS = 100


class Estimate(NamedTuple):
    """Each row's probability and standard error."""

    chances: Array
    errors: Array
    r_hats: Array
    samples: int
    chains: int
    converged: bool
    method: str


def fitting_worlds(context: Context, field: Field, count: int, random: np.random.Generator) -> Array:
    """Columns of random states. Tied variables fit the hard cubes, and one sweep of Gibbs sees to the others."""
    states = (random.random((len(field.sizes), count)) * field.sizes[:, None]).astype(int)
    tied = tied_variables(field)
    if len(tied):
        hard = field.only_hard()
        hard = hard.part(tied, np.flatnonzero(np.isin(hard.variable_of_test[hard.bounds[:-1]], tied)))
        walk, found = WalkSat(context, hard), list[Array]()
        while len(found) < count:
            world = walk.improved(states[tied, len(found)], 2000 + 20 * len(tied))
            if hard.score(world) < 0:
                break
            found.append(world)
        states[tied] = np.stack(found or [np.asarray(best_world(context, hard, persist=True))], axis=1)[
            :, np.arange(count) % max(len(found), 1)
        ]
    return states


def states_of(field: Field, worlds: Array) -> Array:
    rows: Array = np.nonzero(worlds.T)[1].reshape(worlds.shape[1], -1) - field.starts[:-1]
    return rows.T


class _Chains:
    def __init__(self, context: Context, field: Field, method: str, count: int) -> None:
        self.context = context
        self.field = field
        self.random = np.random.default_rng(abs(context.seed))
        self.worlds = field.rows_of(fitting_worlds(context, field, count, self.random))
        self.gibbs = Gibbs(context, field)
        self.gibbs.sweep(self.worlds, self.random)
        self.movers: list[int] = []
        self.repairs: Repairs | None = None
        self.sliced = False
        self.move(np.arange(len(field.sizes)) if method == "mcsat" else tied_variables(field), method != "gibbs")

    def move(self, variables: Array, sliced: bool) -> None:
        """From now on, start moves of several variables from these too."""
        if len(variables):
            self.movers = sorted({*self.movers, *variables.tolist()})
            self.repairs = self.repairs or Repairs(self.field, self.context.random, sliced=sliced)
            self.sliced = sliced

    def sweep(self, totals: Array | None, doing: str) -> None:
        self.context.check(doing)
        if self.repairs:
            worlds = states_of(self.field, self.worlds).T.tolist()
            for world in worlds:
                self.context.check(doing)
                for first in self.context.random.choices(self.movers, k=2 + len(self.movers) // 16):
                    self.repairs.move(world, first)
            self.worlds = self.field.rows_of(np.array(worlds).T)
        self.gibbs.sweep(self.worlds, self.random, totals)


def sample(context: Context, field: Field, method: str, samples: int | None) -> Estimate:
    """Take so many samples, or else go on until the errors are small or time is nearly up."""
    count = max(_FEWEST_CHAINS, min(_CHAINS, _MOST_CELLS // (len(field.bias) + len(field.lengths))))
    count = count if samples is None else max(_FEWEST_CHAINS, min(count, samples // _FEWEST_SWEEPS))
    chains = _Chains(context, field, method, count)
    rounds: deque[tuple[int, Array]] = deque(maxlen=_ROUNDS_KEPT)

    def run(sweeps: int, doing: str) -> None:
        totals = np.zeros(chains.worlds.shape)
        for _ in range(sweeps):
            chains.sweep(totals, doing)
        rounds.append((sweeps, totals))

    def estimate() -> Estimate:
        return _estimate(list(rounds), "MC-SAT" if chains.sliced else "Gibbs sampling")

    if samples is not None:
        half = -(-samples // (2 * count))
        for stage in "burning in", "sampling: the first half", "sampling: the second half":
            run(half if rounds else 1 + half // 2, stage)
        rounds.popleft()
        return estimate()
    started, done, sweeps, doing = time.monotonic(), 0, 2, "burning in"
    while True:
        run(sweeps, doing)
        done += sweeps
        affordable = int(0.7 * (context.deadline - time.monotonic()) * done / (time.monotonic() - started + 1e-9))
        sweeps = min(max(int(sweeps * _GROWTH), min(2 * sweeps, _FIRST_ROUND)), affordable)
        late = sweeps < max(1, rounds[-1][0] // 2)
        if len(rounds) > 1 and (done >= _FEWEST_SWEEPS or late):
            found = estimate()
            if late or (found.converged and found.errors.max() <= TARGET_ERROR):
                return found._replace(converged=found.converged and found.errors.max() <= TARGET_ERROR)
            if method == "auto" and done >= 4 * _FEWEST_SWEEPS:
                chains.move(np.unique(field.variable_of_row[found.r_hats > 1.2]), True)
            doing = f"sampling: {found.samples:,} samples, errors up to {found.errors.max():.3f}"
        sweeps = max(sweeps, 1)


def _estimate(rounds: list[tuple[int, Array]], method: str) -> Estimate:
    """Chains are independent, so the spread of their means gives the error, however slowly each of them moves."""
    lengths = np.array([sweeps for sweeps, _ in rounds])
    middle = 1 + int(np.abs(lengths.cumsum()[:-1] - lengths.sum() / 2).argmin())
    early, late = (sum(totals for _, totals in half) + np.zeros(1) for half in (rounds[:middle], rounds[middle:]))
    means, chains = (early + late) / lengths.sum(), early.shape[1]
    errors = means.std(axis=1, ddof=1) / np.sqrt(chains)
    halves = np.hstack([early / lengths[:middle].sum(), late / lengths[middle:].sum()])
    # Gelman and Rubin's ratio, over half chains. The floor keeps an atom that is all but certain from deciding it.
    within = (halves * (1 - halves)).mean(axis=1) + 0.01
    r_hats = np.sqrt(1 + halves.var(axis=1, ddof=1) / within)
    drift = np.abs(halves[:, :chains].mean(axis=1) - halves[:, chains:].mean(axis=1))
    converged = r_hats.max() <= HIGHEST_R_HAT and (drift <= 8 * errors + 2 * TARGET_ERROR).all()
    return Estimate(means.mean(axis=1), errors, r_hats, int(lengths.sum()) * chains, chains, bool(converged), method)
