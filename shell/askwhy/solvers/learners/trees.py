"""Votes of trees: boosted stumps and random forests."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from askwhy.plugin import Context, Node, RuleError, note
from askwhy.plugin.algorithms.grids import Array
from askwhy.plugin.wording import counted, listed
from askwhy.solvers.learners.learner import MOST_SHOWN, Learner, check_places, reason, seed_of, tally

_ROWS_BETWEEN_CHECKS = 50_000


class _Trees(Learner):
    """The nodes of all the trees are numbered together. A leaf has no `place` to test: it is negative."""

    measure = "a share of the votes"
    batch = 512

    def _kept(self, estimators: Sequence[Any], weights: Array) -> dict[str, Array]:
        trees = [each.tree_ for each in estimators]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        children = [np.column_stack([tree.children_left, tree.children_right]) for tree in trees]
        values = [tree.value[:, 0].argmax(axis=1) if self.classes else tree.value[:, 0, 0] for tree in trees]
        return {
            "roots": roots,
            "weights": weights,
            "place": np.concatenate([tree.feature for tree in trees]),
            "threshold": np.concatenate([tree.threshold for tree in trees]),
            "children": np.concatenate([each + root for each, root in zip(children, roots, strict=True)]),
            "answer": np.concatenate(values),
        }

    def check(self) -> None:
        super().check()
        place, children, answer = map(self.arrays.__getitem__, ("place", "children", "answer"))
        tests = np.flatnonzero(place >= 0)
        if not place.shape == answer.shape == self.arrays["threshold"].shape or (tests >= children[tests].T).any():
            raise ValueError("the nodes are not trees")
        check_places(place[tests], len(self.inputs.owners))
        check_places(children[tests], len(place))
        if self.classes:
            check_places(answer, len(self.classes))

    def _numbers(self, cases: Array) -> Array:
        """As scikit-learn's trees read them."""
        return np.asarray(self.inputs.expanded(cases).clip(-1e30, 1e30), np.float32)

    def _leaves(self, cases: Array) -> Array:
        place, threshold, children, roots = map(self.arrays.__getitem__, ("place", "threshold", "children", "roots"))
        numbers, children = self._numbers(cases), children.ravel()
        # Tree by tree, so that the nodes in use stay in the processor's cache.
        nodes, starts = np.repeat(roots, len(cases)), np.tile(np.arange(len(cases)) * numbers.shape[1], len(roots))
        going = np.flatnonzero(place[nodes] >= 0)
        for _ in range(len(place)):
            if not len(going):
                break
            here = nodes[going]
            here = children[2 * here + (numbers.ravel()[starts[going] + place[here]] > threshold[here])]
            nodes[going] = here
            going = going[place[here] >= 0]
        return nodes.reshape(len(roots), -1).T

    def scores(self, cases: Array) -> Array:
        answers = self.arrays["answer"][self._leaves(cases)]
        if self.classes:
            return tally(answers, len(self.classes), self.arrays["weights"])
        return np.asarray(answers.mean(axis=1, keepdims=True))

    def _path(self, case: Array, tree: int) -> list[str]:
        """The tests on the way to its leaf, without those that a later one makes stricter."""
        tests = {}
        numbers, node = self._numbers(case[None])[0], self.arrays["roots"][tree]
        for _ in range(len(self.arrays["place"])):
            if (place := self.arrays["place"][node]) < 0:
                break
            threshold = self.arrays["threshold"][node]
            is_above = numbers[place] > threshold
            tests[place, is_above] = self.inputs.test(place, threshold, is_above)
            node = self.arrays["children"][node, int(is_above)]
        return list(tests.values())


class Stumps(_Trees):
    title = "boosted stumps"
    targets = ("class",)

    def fit(self, context: Context, cases: Array, answers: Array, names: Array) -> dict[str, Array]:
        boosting = self.library("ensemble").AdaBoostClassifier
        estimator = boosting(n_estimators=self.settings["rounds"], random_state=seed_of(context))
        try:
            found = self.fitted(context, estimator, self._numbers(cases), answers)
        except RuleError as error:
            if error.code != "cannot-learn":
                raise
            message = f"{self.title} cannot learn from {self.about.source}: no single test does better than chance"
            raise RuleError(
                error.code, message, None, "A forest can learn from columns that only tell together."
            ) from None
        return self._kept(found.estimators_, found.estimator_weights_[: len(found.estimators_)])

    def reasons(self, case: Array, winner: int, rival: int) -> list[Node]:
        answers, weights = self.arrays["answer"][self._leaves(case[None])[0]], self.arrays["weights"]
        votes: dict[tuple[str, int], float] = {}
        for tree, (answer, weight) in enumerate(zip(answers, weights / weights.sum(), strict=True)):
            vote = listed(self._path(case, tree)) or "whatever the case", answer
            votes[vote] = votes.get(vote, 0) + weight
        order = sorted(votes, key=lambda vote: -votes[vote])
        steps = [reason(f"{test}: {votes[test, at]:.1%} of the votes, for {self.name(at)}") for test, at in order]
        rest = sum(votes[vote] for vote in order[MOST_SHOWN:])
        return steps[:MOST_SHOWN] + [note(f"smaller tests have the other {rest:.1%}")] * bool(rest)


class Forest(_Trees):
    title = "a random forest"

    def fit(self, context: Context, cases: Array, answers: Array, names: Array) -> dict[str, Array]:
        library, numbers, wanted = self.library("ensemble"), self._numbers(cases), self.settings["trees"]
        forest = library.RandomForestClassifier if self.classes else library.RandomForestRegressor
        found, stride = forest(warm_start=True, random_state=seed_of(context)), _ROWS_BETWEEN_CHECKS // len(cases) + 1
        for grown in range(0, wanted, stride):
            context.check(f"growing tree {grown + 1:,} of {wanted:,}")
            with warnings.catch_warnings(action="ignore"):
                found.set_params(n_estimators=min(grown + stride, wanted)).fit(numbers, answers)
        return self._kept(found.estimators_, np.ones(wanted))

    def reasons(self, case: Array, winner: int, rival: int) -> list[Node]:
        answers = self.arrays["answer"][self._leaves(case[None])[0]]

        def one_of(trees: Array) -> list[Node]:
            paths = {tree: self._path(case, tree) for tree in trees[:100]}
            tree = min(paths, key=lambda each: (not paths[each], len(paths[each])))
            because = f" because {listed(paths[tree])}" if paths[tree] else " whatever the case"
            return [reason(f"tree {tree + 1}, for one, says {self.answer(answers[tree])}{because}")]

        if not self.classes:
            low, high = map(self.answer, np.quantile(answers, [0.1, 0.9]))
            text = f"that is the average of {counted(len(answers), 'tree')}, four in five of which say {low} to {high}"
            return [reason(text, one_of(np.abs(answers - answers.mean()).argsort(kind="stable")[:1]))]
        counts = np.bincount(answers)
        return [
            reason(
                f"{counts[at]:,} of {counted(len(answers), 'tree')} for {self.name(at)}",
                one_of(np.flatnonzero(answers == at)),
            )
            for at in self.ranking(counts)[:MOST_SHOWN]
            if counts[at]
        ]
