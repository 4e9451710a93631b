import numpy as np
import pytest
from sklearn.datasets import load_digits

import askwhy

pytestmark = pytest.mark.deep


@pytest.fixture(scope="module")
def digits():
    found = load_digits()
    return [
        {"picture": picture, "digit": int(digit)} for picture, digit in zip(found.images, found.target, strict=True)
    ]


def reopened(model, folder):
    model.save(folder / "net.json")
    return askwhy.Model.open(folder / "net.json")


def test_a_convolutional_net_reads_digits_that_it_has_not_seen(digits, tmp_path):
    model = askwhy.train(digits[:1000], "convolutional", epochs=8)
    assert reopened(model, tmp_path).test(digits[1000:1300]).accuracy > 0.88


def test_a_table_may_have_a_column_for_each_pixel(digits):
    rows = [
        {**{f"p{at}": level for at, level in enumerate(row["picture"].ravel().tolist())}, "digit": row["digit"]}
        for row in digits[:60]
    ]
    whole, apart = (askwhy.train(table, "convolutional", epochs=1) for table in (digits[:60], rows))
    assert whole.predict(digits[0]).scores == apart.predict(rows[0]).scores


def which_came_first(random):
    letters = random.choice(list("xyz"), random.integers(4, 12))
    a, b = random.choice(len(letters), 2, replace=False)
    letters[a], letters[b] = "a", "b"
    return {"text": "".join(letters), "first": "a" if a < b else "b"}


@pytest.mark.parametrize("cell", ["lstm", "gru"])
def test_a_recurrent_net_remembers_the_order(cell, tmp_path):
    random = np.random.default_rng(0)
    rows = [which_came_first(random) for _ in range(400)]
    model = reopened(askwhy.train(rows[:300], "recurrent", cell=cell, epochs=15), tmp_path)
    assert model.test(rows[300:]).accuracy > 0.95
    # Padding in a batch changes nothing.
    assert model.predict(rows[0]).score == pytest.approx(model.predict_all(rows)[0].score, abs=2e-4)
    assert model.predict({"text": "xaqb"}).unused == ["step 3"]


def test_a_word_is_known_whatever_marks_stand_round_it():
    texts = [{"text": "It works.", "mood": "glad"}, {"text": "Broken, sadly!", "mood": "sad"}]
    assert askwhy.train(texts, "recurrent", epochs=1).predict({"text": "Works! Sadly, it broke."}).unused == ["step 6"]


def test_a_recurrent_net_estimates_from_numbers():
    random = np.random.default_rng(0)
    series = [random.normal(size=random.integers(2, 6)).round(2) for _ in range(300)]
    rows = [{"series": each, "total": each.sum()} for each in series]
    assert askwhy.train(rows[:250], "recurrent", epochs=15).test(rows[250:]).r2 > 0.9


def test_a_denoising_autoencoder_restores_more_than_a_plain_one(digits, tmp_path):
    random, clean = np.random.default_rng(0), np.array([row["picture"] for row in digits[1000:1100]])
    noisy = np.where(random.random(clean.shape) < 0.3, random.choice(clean.ravel(), clean.shape), clean)

    def error(noise):
        model = askwhy.train(digits[:600], "autoencoder", ignore="digit", size=16, noise=noise, epochs=15)
        found = reopened(model, tmp_path).predict_all([{"picture": each} for each in noisy])
        assert len(found[0].code) == 16
        return ((np.array([each.value for each in found], float) - clean) ** 2).mean()

    assert error(0.3) < 0.9 * error(0) < ((noisy - clean) ** 2).mean()


def test_training_follows_the_seed_and_the_dropout_and_leaves_torch_alone(digits):
    import torch

    def scores(**options):
        return askwhy.train(digits[:40], "convolutional", epochs=1, **options).predict(digits[50]).scores

    state = torch.get_rng_state()
    assert scores() == scores() != scores(seed=1)
    assert scores() != scores(dropout=0)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("kind", ["convolutional", "recurrent", "autoencoder"])
def test_scaling_is_named_and_can_be_switched_off(kind, tmp_path):
    def predicted(unit, **settings):
        rows = [{"levels": [unit * at, unit, 0, unit * 2], "high": at > 2} for at in range(6)]
        ignore = ["high"] * (kind == "autoencoder")
        return reopened(askwhy.train(rows, kind, epochs=1, ignore=ignore, **settings), tmp_path).predict(rows[0])

    scaled, unscaled = predicted(1), predicted(1, scaled=False)
    assert "(scaled: true)" in str(scaled.explain()) and "(scaled: false)" in str(unscaled.explain())
    assert predicted(8).score == scaled.score
    assert predicted(8, scaled=False).score != unscaled.score


def test_the_explanation_points_at_what_was_seen():
    def picture(row, column):
        return ["." * column + "#" + "." * (5 - column) if at == row else "......" for at in range(6)]

    rows = [{"picture": picture(at, at), "seen": "spot"} for at in range(6)]
    rows += [{"picture": picture(None, 0), "seen": "nothing"}] * 6
    tree = askwhy.train(rows, "convolutional", epochs=10).predict({"picture": picture(4, 1)}).explain()
    assert tree.step(3).text.startswith("without rows 5 to 6 and columns 1 to 2, spot would have 0.0")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('convolutional(shape, ["###"], epochs: 1)', "size 2 by 2, not 1 by 3"),
        ('convolutional(shape, ["##", "##"], dropout: 1)', "less than 1"),
        ("convolutional(noted, [1])", "Name the others in ignore"),
        ("recurrent(series, [up], epochs: 1)", "must be numbers"),
        ("recurrent(series, [], epochs: 1)", "at least one step"),
        ("recurrent(series, [1], cell: rnn)", "lstm or gru"),
        ("recurrent(series, [1], epochs: 10000, seconds: 0.2)", "out of time"),
    ],
)
def test_bad_input_is_named(call, message):
    base = """
        use deep
        fact shape(["#.", "#."], a), shape(["##", ".."], b), series([1, 2], up), series([2, 1], down)
        fact noted([1], old, a), noted([2], new, b)
    """
    with pytest.raises(askwhy.Error, match=message):
        askwhy.parse(base).session().query(f"?r = deep.{call}")
