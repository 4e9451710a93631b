"""Hidden Markov models against every path written out, and against hmmlearn."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest

import askwhy
from askwhy.contract import Context
from askwhy.solvers.sequences import HMM

START = {"rain": 0.5, "sun": 0.5}
MOVES = {"rain": {"rain": 0.7, "sun": 0.3}, "sun": {"rain": 0.3, "sun": 0.7}}
EMITS = {"rain": {"wet": 0.9, "dry": 0.1}, "sun": {"wet": 0.2, "dry": 0.8}}


def stochastic(random, rows, columns, sparse):
    table = random.random((rows, columns)) ** 3
    if sparse:
        table *= random.random(table.shape) < 0.5
        table[np.arange(rows), random.integers(columns, size=rows)] += 0.1
    return table / table.sum(1, keepdims=True)


def model_of(start, moves, emits):
    return HMM(enumerate(start), *([(*at, p) for at, p in np.ndenumerate(table)] for table in (moves, emits)))


def random_model(seed, states, symbols, sparse=False):
    random = np.random.default_rng(seed)
    shapes = (1, states), (states, states), (states, symbols)
    start, moves, emits = (stochastic(random, *shape, sparse) for shape in shapes)
    return model_of(start[0], moves, emits)


def oracle(model, **options):
    from hmmlearn.hmm import CategoricalHMM

    peer = CategoricalHMM(len(model.states), n_features=len(model.observations), init_params="", **options)
    peer.startprob_, peer.transmat_, peer.emissionprob_ = model.start, model.moves, model.emits
    return peer


def joint(model, path, seen):
    moves = math.prod(model.moves[a, b] for a, b in itertools.pairwise(path))
    emits = math.prod(model.emits[state, each] for state, each in zip(path, seen, strict=True) if each is not None)
    return model.start[path[0]] * moves * emits


@pytest.mark.parametrize("seed", range(8))
def test_every_query_agrees_with_all_the_paths(seed):
    model = random_model(seed, 3, 3, sparse=seed % 2)
    seen = model.sample(4, seed)[1]
    seen[seed % 4] = None
    paths = {path: joint(model, path, [*seen, None, None]) for path in itertools.product(range(3), repeat=6)}
    total = sum(paths.values())
    beliefs = np.zeros((6, 3))
    for path, chance in paths.items():
        beliefs[range(6), path] += chance / total
    assert list(model.filter(seen).values()) == pytest.approx(beliefs[3])
    assert model.filter(seen).log_likelihood == pytest.approx(math.log(total))
    assert model.smooth(seen).table == pytest.approx(beliefs[:4])
    assert list(model.predict(seen, 2).state.values()) == pytest.approx(beliefs[5])
    assert list(model.predict(seen, 2).observation.values()) == pytest.approx(beliefs[5] @ model.emits)
    assert model.decode(seen).states == beliefs[:4].argmax(1).tolist()
    best = max(joint(model, path[:4], seen) for path in paths)
    assert joint(model, model.viterbi(seen).states, seen) == pytest.approx(best)


def assert_agrees(model, seen):
    peer, column = oracle(model), np.array(seen)[:, None]
    score, beliefs = peer.score_samples(column)
    assert model.filter(seen).log_likelihood == pytest.approx(score, rel=1e-10)
    assert abs(model.smooth(seen).table - beliefs).max() < 1e-8
    assert model.viterbi(seen).log_probability == pytest.approx(peer.decode(column)[0], rel=1e-10)


@pytest.mark.parametrize(("states", "length"), [(1, 600), (2, 1), (5, 511), (5, 3203), (7, 1024), (50, 1101)])
@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.full
def test_it_agrees_with_hmmlearn(states, length, sparse):
    model = random_model(length, states, 6, sparse)
    assert_agrees(model, model.sample(length)[1])


@pytest.mark.parametrize(
    "moves",
    [np.eye(3), np.roll(np.eye(3), 1, 1), [[0.999, 0.001, 0], [0, 0.999, 0.001], [0, 0, 1]], np.eye(3) * 0.997 + 0.001],
    ids=["fixed", "periodic", "left to right", "sticky"],
)
@pytest.mark.parametrize("contrast", [0.02, 0.4])
@pytest.mark.full
def test_models_that_never_forget(moves, contrast):
    emits = [[0.5 + contrast, 0.5 - contrast], [0.5, 0.5], [0.5 - contrast, 0.5 + contrast]]
    model = model_of([0.6, 0.3, 0.1], moves, emits)
    assert_agrees(model, model.sample(520)[1])


def test_a_state_that_falls_far_behind_can_still_win():
    model = model_of([0.5, 0.5], np.eye(2), [[1, 0], [0.01, 0.99]])
    seen = [0] * 600 + [1]
    assert model.filter(seen)[1] == model.smooth(seen)[0][1] == 1
    assert model.filter(seen).log_likelihood == pytest.approx(math.log(0.5 * 0.99) + 600 * math.log(0.01))
    assert set(model.viterbi(seen).states) == {1}
    assert model.learn([seen], 1).model.emits[1] == pytest.approx([600 / 601, 1 / 601])


@pytest.mark.parametrize("lengths", [[900], [1, 40, 300, 2, 500], [7] * 100])
@pytest.mark.full
def test_baum_welch_agrees_with_hmmlearn(lengths):
    truth, guess = random_model(1, 3, 4), random_model(2, 3, 4)
    examples = [truth.sample(length, seed)[1] for seed, length in enumerate(lengths)]
    fit = guess.learn(examples, rounds=4)
    peer = oracle(guess, n_iter=4, tol=0).fit(np.concatenate(examples)[:, None], lengths)
    assert fit.log_likelihoods[:4] == pytest.approx(list(peer.monitor_.history))
    assert fit.log_likelihoods == sorted(fit.log_likelihoods)
    assert not fit.converged
    assert fit.model.start == pytest.approx(peer.startprob_)
    assert fit.model.moves == pytest.approx(peer.transmat_)
    assert HMM(*fit.model.rows()).emits == pytest.approx(peer.emissionprob_)


@pytest.mark.parametrize("seed", range(4))
def test_particles_land_near_the_exact_filter(seed):
    model = random_model(seed, 4, 3, sparse=seed % 2)
    seen = model.sample(12, seed)[1]
    found, exact = model.particles(seen, 10_000, context=Context(seed=seed)), model.filter(seen)
    assert dict(found) == pytest.approx(dict(exact), abs=0.03)
    assert found.log_likelihood == pytest.approx(exact.log_likelihood, abs=0.15)


def test_losing_every_particle_is_not_impossible_evidence():
    model = model_of([1 - 1e-9, 1e-9], np.eye(2), np.eye(2))
    with pytest.raises(askwhy.LimitError, match="none of the 10 particles explains step 1"):
        model.particles([1], 10)


def test_posterior_decoding_may_give_an_impossible_path():
    model = model_of([0.4, 0.3, 0.3], [[1, 0, 0], [0, 1, 0], [0, 1, 0]], [[1], [1], [1]])
    path = model.decode([0, 0])
    assert (path.states, path.log_probability) == ([0, 1], -math.inf)
    assert "impossible" in path.tree.how()


@pytest.mark.parametrize("query", ["filter", "predict", "smooth", "viterbi", "decode", "particles", "learn"])
@pytest.mark.parametrize("before", [1, 300])
def test_impossible_evidence_is_named(query, before):
    model = HMM({"rain": 1}, {"rain": {"rain": 1}, "sun": {"sun": 1}}, {"rain": {"wet": 1}, "sun": {"dry": 1}})
    seen = ["wet"] * before + ["dry"] + ["wet"] * before
    with pytest.raises(askwhy.InputError, match=f"dry at step {before + 1}") as raised:
        getattr(model, query)([["wet"], [], seen] if query == "learn" else seen)
    assert raised.value.code == "impossible-evidence"
    assert "only be rain" in raised.value.hint


def test_viterbi_in_lanes_names_impossible_evidence_too():
    model = model_of([1, 0], [[0, 1], [1, 0]], np.eye(2))
    with pytest.raises(askwhy.InputError, match="1 at step 3001 is"):
        model.viterbi([0, 1] * 1500 + [1, 0] * 50)


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        ({"moves": MOVES | {"sun": {"rain": 0.3, "sun": 0.6}}}, "bad-probabilities", "moves for sun sum to 0.9"),
        ({"moves": MOVES | {"sun": {"rain": 1.3, "sun": -0.3}}}, "bad-probabilities", "sun, rain the probability 1.3"),
        ({"moves": MOVES | {"sun": {"rian": 1}}}, "unknown-state", "Did you mean rain?"),
        ({"emits": {"rain": EMITS["rain"]}}, "bad-probabilities", "emits for sun sum to 0"),
        ({"start": {"fog": 1}}, "unknown-state", "start names the state fog"),
        ({"start": {"sun": 0.5}}, "bad-probabilities", "of start sum to 0.5"),
        ({"start": {"sun": math.nan}}, "not-a-number", "for sun"),
        ({"start": [("sun", 0.4), ("sun", 0.6)]}, "repeated-row", "for sun"),
        ({"start": MOVES}, "bad-argument", "(state, probability)"),
        ({"start": [0.5, 0.5]}, "bad-argument", "nested mappings"),
        ({"seen": ["wet", "snow"]}, "unknown-observation", "step 2 names the observation snow"),
    ],
)
def test_a_bad_model_is_refused_by_name(change, code, words):
    *tables, seen = ({"start": START, "moves": MOVES, "emits": EMITS, "seen": []} | change).values()
    with pytest.raises(askwhy.Error) as raised:
        HMM(*tables).filter(seen)
    assert raised.value.code == code
    assert words in str(raised.value)


@pytest.mark.parametrize("query", ["filter", "predict", "smooth", "viterbi", "decode", "particles"])
@pytest.mark.parametrize("length", [0, 1, 200])
def test_explanations_are_small_and_outlast_the_budget(query, length):
    model, context = HMM(START, MOVES, EMITS), Context()
    found = getattr(model, query)(model.sample(length)[1], context=context)
    context.deadline = 0
    assert 1 <= len(found.tree) < 150


def test_sequences_as_programs_have_them():
    model, seen = HMM(START, MOVES, EMITS), ["wet", None, "wet", "dry"]
    assert model.learn(seen).log_likelihoods == model.learn([seen]).log_likelihoods
    assert dict(model.filter(pd.Series(seen))) == dict(model.filter(seen))
    assert dict(model.predict(seen, 2.0).state) == dict(model.predict(seen, 2).state)
    with pytest.raises(askwhy.Error, match="whole number"):
        model.predict(seen, 1.5)


def test_viterbi_shows_the_last_number_of_the_trellis():
    text = HMM(START, MOVES, EMITS).viterbi(["wet", "wet", "dry", "wet", "wet"]).tree.how()
    by_hand = 0.5 * 0.9 * 0.7 * 0.9 * 0.3 * 0.8 * 0.3 * 0.9 * 0.7 * 0.9
    assert f"the path and the observations together have {by_hand:.4g}" in text
    assert "that observation is 8 times as likely from sun" in text
