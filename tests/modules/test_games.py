import random
from functools import cache

import pytest

from askwhy.contract import Context, OutOfBudget
from askwhy.errors import Error
from askwhy.solvers.games import best_move

VARIANTS = [
    {"method": "minimax"},
    {},
    {"ordering": True},
    {"table": True},
    {"ordering": True, "table": True},
    {"method": "deepening"},
]


def random_game(seed):
    """Odd seeds give a tree. Even ones give positions that several lines of different lengths lead to."""
    rng = random.Random(seed)

    @cache
    def moves(position):
        if seed % 2:
            return [(n, (*position, n)) for n in range(rng.randint(not position, 4) if len(position) < 6 else 0)]
        later = range(position[0] + 1, min(position[0] + 6, 14))
        return [(n, (n,)) for n in rng.sample(later, min(len(later), rng.randint(1, 3)))]

    return moves, cache(lambda position: rng.randint(-6, 6)), () if seed % 2 else (0,)


def plain_minimax(moves, score, position, maximizing, depth):
    scores = [plain_minimax(moves, score, after, not maximizing, depth - 1) for _, after in moves(position) if depth]
    return (max if maximizing else min)(scores, default=score(position))


@pytest.mark.parametrize("seed", range(60))
def test_every_variant_equals_minimax(seed, monkeypatch):
    monkeypatch.setattr("askwhy.solvers.games.searching._RECORDED", 20)
    moves, score, start = random_game(seed)
    maximizing = seed % 3 > 0
    for depth in (1, 3, 4, None):
        expected = plain_minimax(moves, score, start, maximizing, depth or 99)
        for options in VARIANTS:
            choice = best_move(moves, score, start, depth=depth, maximizing=maximizing, **options)
            assert choice.score == expected
            position, turn, left = start, maximizing, depth or 99
            for move in choice.line:
                position, turn, left = dict(moves(position))[move], not turn, left - 1
                assert plain_minimax(moves, score, position, turn, left) == expected
            assert score(position) == expected
            assert not choice.proved or expected == plain_minimax(moves, score, start, maximizing, 99)
            assert choice.explain().status == "true"


@pytest.mark.parametrize(("branching", "depth"), [(2, 1), (2, 7), (3, 4), (4, 5), (5, 6)])
def test_perfect_ordering_evaluates_the_least_possible(branching, depth):
    def moves(position):
        return [(n, (*position, n)) for n in range(branching)]

    def score(position):
        # Each player's first move is the best, and an earlier move outweighs all later ones.
        return -sum(n * (-1) ** ply * (2 * branching) ** (depth - ply) for ply, n in enumerate(position))

    least = branching ** ((depth + 1) // 2) + branching ** (depth // 2) - 1
    assert best_move(moves, score, (), depth=depth).evaluated == least
    assert best_move(moves, score, (), depth=depth, method="minimax").evaluated == branching**depth


def nested(tree):
    return list(zip("abc", tree, strict=False)) if isinstance(tree, tuple) else []


def test_the_explanation_tells_shallow_cutoffs_from_deep_ones():
    shallow = str(best_move(nested, int, ((2, 7), (1, 8))).explain())
    assert "best play runs a, a" in shallow
    assert "move b is worth at most 1" in shallow
    assert "pruned b: the maximizer can already get 2 one move back" in shallow
    deep = best_move(nested, int, (5, (((3, 99), 9), 7)))
    assert (deep.score, deep.evaluated, deep.pruned) == (7, 4, 1)
    assert "pruned b: the maximizer can already get 5 elsewhere in the tree (a deep cutoff)" in str(deep.explain())


def nim(heap):
    return [(take, heap - take) for take in (1, 2, 3) if take <= heap]


def test_a_table_saves_work():
    plain, remembering = (best_move(nim, lambda heap: heap % 5, 40, depth=10, table=table) for table in (False, True))
    assert remembering.score == plain.score
    assert remembering.evaluated * 5 < plain.evaluated


def test_deepening_answers_when_time_runs_out():
    def moves(position):
        return [(n, position * 9 + n) for n in range(1, 9)]

    def score(position):
        return position * 7919 % 101

    choice = best_move(moves, score, 0, method="deepening", context=Context(seconds=0.1))
    assert not choice.proved
    assert choice.score == best_move(moves, score, 0, depth=choice.depth).score
    with pytest.raises(OutOfBudget):
        best_move(moves, score, 0, depth=50, context=Context(seconds=0.02))
    with pytest.raises(OutOfBudget):
        best_move(moves, score, 0, method="deepening", context=Context(seconds=-1))


def test_a_finished_game_has_no_move():
    choice = best_move(nim, lambda heap: 3, 0)
    assert (choice.move, choice.score, choice.line) == (None, 3, [])


@pytest.mark.parametrize(
    ("moves", "score", "options", "code"),
    [
        (nim, lambda heap: None, {}, "missing-score"),
        (nim, lambda heap: "good", {}, "bad-argument"),
        (nim, lambda heap: float("nan"), {}, "not-a-number"),
        (nim, int, {"depth": 0}, "bad-argument"),
        (nim, int, {"method": "alphabeta"}, "bad-argument"),
        (lambda side: [("pass", -side)], int, {}, "endless-game"),
        (lambda count: [("on", count + 1)], int, {}, "out-of-budget"),
    ],
)
def test_bad_input(moves, score, options, code):
    with pytest.raises(Error) as raised:
        best_move(moves, score, 4, **options)
    assert raised.value.code == code


def test_deepening_shows_the_result_at_each_depth():
    moves = {"": "lr", "l": "ab", "r": "cd"}
    scores = {"l": 1, "r": 5, "a": 2, "b": 7, "c": 1, "d": 8}
    choice = best_move(lambda at: [(to, to) for to in moves.get(at, "")], scores.get, "", method="deepening", depth=2)
    assert [each[:3] for each in choice.depths] == [(1, ["r"], 5), (2, ["l", "a"], 2)]
    assert sum(each.evaluated for each in choice.depths) == choice.evaluated
    assert "at depth 1 the best move is r, worth 5" in str(choice.explain())
    whole = best_move(lambda at: [(to, to) for to in moves.get(at, "")], scores.get, "", method="deepening")
    assert "at depth 3 showed that this score rests only on finished games" in str(whole.explain())
    assert "finished games" not in str(choice.explain())
