"""Predictions are worked out from plain arrays, so each kind is held against scikit-learn's own."""

import re
import threading
from types import SimpleNamespace

import numpy as np
import pandas
import pytest
from sklearn import cluster, ensemble, linear_model, naive_bayes, neighbors, neural_network, svm
from sklearn.preprocessing import StandardScaler

import askwhy

RANDOM = np.random.default_rng(0)
NUMBERS = RANDOM.normal(size=(160, 3)) * [1, 10, 100] + [0, 5, 50]
AMOUNTS = NUMBERS @ [1, 0.1, 0.01] + RANDOM.normal(size=160) / 2
SCALED = StandardScaler().fit(NUMBERS[:100]).transform(NUMBERS)


def table(answers):
    return [{"a": a, "b": b, "c": c, "y": y} for (a, b, c), y in zip(NUMBERS.tolist(), answers.tolist(), strict=True)]


def net(kind):
    return kind(hidden_layer_sizes=[5], alpha=0.01, solver="lbfgs", random_state=0)


CLASSIFIERS = [
    ("neighbours", {"k": 1}, neighbors.KNeighborsClassifier(1)),
    ("naive_bayes", {}, naive_bayes.GaussianNB()),
    ("perceptron", {}, linear_model.Perceptron(tol=None, random_state=0)),
    ("logistic", {}, linear_model.LogisticRegression()),
    ("svm", {}, svm.SVC(C=10)),
    ("svm", {"kernel": "linear", "cost": 0.5}, svm.SVC(C=0.5, kernel="linear")),
    ("svm", {"kernel": "polynomial", "degree": 2}, svm.SVC(C=10, kernel="poly", degree=2, coef0=1)),
    ("stumps", {"rounds": 12}, ensemble.AdaBoostClassifier(n_estimators=12, random_state=0)),
    ("forest", {"trees": 7}, ensemble.RandomForestClassifier(7, random_state=0)),
    ("net", {"hidden": [5]}, net(neural_network.MLPClassifier)),
]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("cuts", [[1], [0, 2]], ids=["two", "three"])
@pytest.mark.parametrize(("kind", "settings", "peer"), CLASSIFIERS)
def test_classes_are_scikit_learns(kind, settings, peer, cuts):
    classes = np.digitize(AMOUNTS, cuts)
    rows = table(classes)
    model = askwhy.train(rows[:100], kind, **settings)
    inputs = model.learner.inputs.expanded(NUMBERS)
    assert inputs == pytest.approx(SCALED)
    peer.fit(inputs[:100], classes[:100])
    found = model.predict_all(rows[100:])
    assert [each.value for each in found] == peer.predict(inputs[100:]).tolist()
    if kind in ("naive_bayes", "logistic", "forest", "net"):
        assert [each.score for each in found] == pytest.approx(peer.predict_proba(inputs[100:]).max(1), abs=1e-5)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("kind", "settings", "peer"),
    [
        ("neighbours", {}, neighbors.KNeighborsRegressor(3)),
        ("linear", {}, linear_model.LinearRegression()),
        ("svm", {}, svm.SVR(C=10, epsilon=0.01)),
        ("forest", {"trees": 7}, ensemble.RandomForestRegressor(7, random_state=0)),
        ("net", {"hidden": [5]}, net(neural_network.MLPRegressor)),
    ],
)
def test_estimates_are_scikit_learns(kind, settings, peer):
    rows = table(AMOUNTS)
    model = askwhy.train(rows[:100], kind, **settings)
    inputs, mean, spread = model.learner.inputs.expanded(NUMBERS), AMOUNTS[:100].mean(), AMOUNTS[:100].std()
    expected = peer.fit(inputs[:100], (AMOUNTS[:100] - mean) / spread).predict(inputs[100:]) * spread + mean
    assert [float(each.value) for each in model.predict_all(rows[100:])] == pytest.approx(expected, abs=0.01)


def test_cosine_goes_by_direction():
    classes = np.digitize(AMOUNTS, [1])
    rows = table(classes)
    found = askwhy.train(rows[:100], "neighbours", metric="cosine", scaled=False).predict_all(rows[100:])
    peer = neighbors.KNeighborsClassifier(3, metric="cosine").fit(NUMBERS[:100], classes[:100])
    assert [each.value for each in found] == peer.predict(NUMBERS[100:]).tolist()


def test_clusters_are_scikit_learns():
    rows = table(AMOUNTS)[:100]
    found = [each.value for each in askwhy.train(rows, "kmeans", k=3, ignore="y").predict_all(rows)]
    peer = cluster.KMeans(3, n_init=10, random_state=0).fit_predict(SCALED[:100])
    assert len(set(zip(found, peer, strict=True))) == 3


def test_a_tied_vote_goes_to_the_nearer_neighbour():
    model = askwhy.train([{"x": 0, "y": "a"}, {"x": 10, "y": "b"}], "neighbours", k=2)
    assert [model.predict({"x": x}).scores for x in (4, 6)] == [{"a": 0.5, "b": 0.5}] * 2
    assert [model.predict({"x": x}).value for x in (4, 6)] == ["a", "b"]


def test_naive_bayes_counts_categories_and_passes_over_what_is_missing():
    rows = [
        dict(zip(("sky", "wind", "play"), each.split(), strict=True))
        for each in ["sun 0 yes", "sun 1 yes", "rain 1 no"]
    ]
    model = askwhy.train(rows, "naive_bayes")
    yes, no = 2 / 3 * 3 / 4, 1 / 3 * 1 / 3
    assert model.predict({"sky": "sun", "wind": None}).score == pytest.approx(yes / (yes + no))
    yes, no = yes * 2 / 4, no * 1 / 3
    assert model.predict({"sky": "sun", "wind": 0}).score == pytest.approx(yes / (yes + no))


def test_yes_and_no_have_many_spellings_but_letter_codes_have_one():
    rows = [{"owns": owns, "code": code, "y": owns} for owns, code in zip(["yes", "no", "no"], "nbk", strict=True)]
    found = askwhy.train(rows, "logistic").predict({"Owns": True, "code": "f"})
    assert found.unused == ["code"]


def test_a_net_learns_from_many_rows_in_batches():
    points = np.random.default_rng(0).normal(size=(2100, 2))
    rows = [{"a": a, "b": b, "same": a * b > 0} for a, b in points.tolist()]
    assert askwhy.train(rows, "net", hidden=[12]).test(rows).accuracy > 0.95


def parts(tree, winner):
    found = re.findall(r"counts ([\d.e-]+) for (\w+)", tree.how())
    return sum(float(amount) * (1 if name == winner else -1) for amount, name in found)


@pytest.mark.parametrize("kind", ["perceptron", "logistic", "svm"])
def test_the_parts_of_an_explanation_add_up_to_the_result(kind):
    rows = table(np.array(["low", "mid", "high"])[np.digitize(AMOUNTS, [0, 2])])
    for found in askwhy.train(rows[:100], kind).predict_all(rows[100:110]):
        tree, (first, second, _) = found.explain(), found.scores.values()
        if kind == "svm":
            gap = float(re.search(rf"put {found.value} ahead of \w+ by ([\d.]+)", tree.how())[1])
        else:
            gap = first - second if kind == "perceptron" else np.log(first / second)
        assert parts(tree, found.value) == pytest.approx(gap, abs=0.05)


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("neighbours", "ann (age 20) has risk high, at a distance of 0"),
        ("naive_bayes", "age is 20, whose likelihood is"),
        ("stumps", "age is at most 42.5: 100.0% of the votes, for high"),
        ("forest", "says high because age is at most"),
        ("net", "age is 20; without that, high would have"),
    ],
)
def test_a_prediction_gives_the_evidence_of_its_kind(kind, words):
    people = zip(["ann", "bob", "cy", "di", "ed", "flo"], [20, 22, 25, 60, 65, 70], strict=True)
    rows = [{"name": name, "age": age, "risk": "high" if age < 40 else "low"} for name, age in people]
    assert words in askwhy.train(rows, kind).predict({"age": 20}).explain().how()


def test_a_row_of_a_frame_is_a_case_whatever_marks_its_gaps():
    days, counts = pandas.to_datetime(["2020-01-01", None, "2023-01-01"]), pandas.array([1, 2, None], "Int64")
    frame = pandas.DataFrame({"day": days, "count": counts, "kind": ["a", "a", "b"]})
    rows, model, rules = [row for _, row in frame.iterrows()], askwhy.train(frame), askwhy.learn_rules(frame, "kind")
    assert [model.predict(row).unused for row in rows] == [[], ["day"], ["count"]]
    assert list(map(rules.predict, rows)) == rules.predictions


def test_a_fit_that_is_given_up_ends():
    started, ended = threading.Event(), threading.Event()

    def fit():
        try:
            while True:
                started.set()
        finally:
            ended.set()

    def check(doing):
        if started.is_set():
            raise KeyboardInterrupt

    learner = askwhy.train([{"x": 1, "y": "a"}, {"x": 2, "y": "b"}], "logistic").learner
    with pytest.raises(KeyboardInterrupt):
        learner.fitted(SimpleNamespace(check=check), SimpleNamespace(fit=fit))
    assert ended.wait(60)
