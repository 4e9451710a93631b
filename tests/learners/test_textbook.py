"""Small problems whose answers can be worked by hand.

The tennis table is from Mitchell's Machine Learning, and the vampires are from Winston's course.
"""

import re
from itertools import product
from pathlib import Path

import pytest
from click.testing import CliRunner

import askwhy
from askwhy.cli.declared import find

TENNIS, VAMPIRES = (Path(__file__).parent / "tables" / name for name in ("tennis.csv", "vampires.csv"))
CORNERS = list(product([0, 1], repeat=2))
TABLES = {
    "both": [(x, y, "t" if x and y else "f") for x, y in CORNERS],
    "either": [(x, y, "t" if x or y else "f") for x, y in CORNERS],
    "xor": [(x, y, "t" if x != y else "f") for x, y in CORNERS],
    "pt": [(1, 1, "neg"), (2, 0, "neg"), (2, 3, "pos")],
}
CLASSIFIERS = ["neighbours", "naive_bayes", "perceptron", "logistic", "svm", "stumps", "forest", "net"]
SUNNY = {"outlook": "sunny", "temp": "cool", "humidity": "high", "wind": "strong"}


def rows(name):
    return [dict(zip("xyc", row, strict=True)) for row in TABLES[name]]


@pytest.fixture(scope="module")
def session():
    made = askwhy.parse("use learners " + " ".join(f"relation {name}(x, y, c)" for name in TABLES)).session()
    for name, table in TABLES.items():
        made.add_all(name, table)
    return made


def how(session, call):
    return session.explain(f"?r = learners.{call}").how()


@pytest.mark.parametrize("table", ["both", "either", "pt"])
@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_no_default_gets_a_small_table_wrong(kind, table):
    model = askwhy.train(rows(table), kind)
    assert [each.value for each in model.predict_all(rows(table))] == [row[-1] for row in TABLES[table]]
    assert model.warnings == []


def test_logistic_regression_learns_and_and_says_what_it_changed(session):
    text = how(session, "logistic(both, [1, 1])")
    assert "c is t," in text and "(scaled: true)" in text
    assert "regularisation is 0.1, because the default got some of these few examples wrong" in text


def test_a_stated_setting_is_kept_and_its_mistakes_are_told(session):
    text = how(session, "logistic(both, [1, 1], regularisation: 1)")
    assert "c is f," in text and "(regularisation: 1)" in text and "it gets 1 of its own 4 examples wrong" in text
    assert session.query("learners.logistic(both, [1, 1], regularisation: 1).warnings = []").status == "false"
    assert session.query("learners.logistic(both, [1, 1], regularisation: 0).score > 0.999").status == "true"


def test_a_stray_row_among_enough_others_does_not_cost_neighbours_their_vote():
    table = [{"x": x, "y": "a" if x < 10 and x != 5 else "b"} for x in range(20)]
    found = askwhy.train(table, "neighbours").predict({"x": 5})
    assert (found.value, found.warnings) == ("a", ["it gets 1 of its own 20 examples wrong"])


def test_a_linear_machine_shows_its_boundary_and_alphas(session):
    text = how(session, "svm(pt, [3, 3], kernel: linear, scaled: false)")
    assert "the boundary is x + 2 y = 5.5" in text and "w is (0.4, 0.8) for x and y, and b is -2.2" in text
    assert re.findall(r"\((.*)\) has c (\w+) and alpha ([\d.]+)", text) == [
        ("x 2, y 3", "pos", "0.4"),
        ("x 1, y 1", "neg", "0.4"),
    ]
    assert "(scaled: false)" in text and "above 0 for pos" in text


def test_a_boundary_is_in_the_tables_units_though_the_numbers_were_scaled(session):
    assert "the boundary is x + y = 3.5" in how(session, "svm(pt, [3, 3], kernel: linear)")


def test_the_polynomial_kernel_of_the_textbooks_gives_xor_its_alphas():
    table = [{"x": x, "y": y, "c": "same" if x == y else "not"} for x, y in product([-1, 1], repeat=2)]
    model = askwhy.train(table, "svm", kernel="polynomial", degree=2, gamma=1, scaled=False)
    assert model.predict({"x": 1, "y": 1}).explain().how().count("alpha 0.125,") == 4


@pytest.mark.parametrize(
    ("settings", "score", "words"),
    [({"smoothing": 0}, 0.795, "as they are (smoothing: 0)"), ({}, 0.720, "1 added to every count (smoothing: 1)")],
)
def test_naive_bayes_on_tennis(settings, score, words):
    found = askwhy.train(TENNIS, "naive_bayes", **settings).predict(SUNNY)
    assert (found.value, round(found.score, 3)) == ("no", score)
    assert words in found.explain().how()


def test_a_count_of_zero_rules_a_class_out_even_after_saving(tmp_path):
    askwhy.train(TENNIS, "naive_bayes", smoothing=0).save(tmp_path / "model.json")
    found = askwhy.Model.open(tmp_path / "model.json").predict(SUNNY | {"outlook": "overcast"})
    assert (found.scores, found.warnings) == ({"yes": 1, "no": 0}, ["it gets 1 of its own 14 examples wrong"])


def test_a_case_that_rules_out_every_class_is_told_so():
    table = [{"a": "p", "b": "p", "y": "one"}, {"a": "q", "b": "q", "y": "two"}]
    found = askwhy.train(table, "naive_bayes", smoothing=0).predict({"a": "p", "b": "q"})
    assert "every class has a likelihood of 0" in found.explain().how()


def test_a_forest_shows_a_tree_that_tests_something(session):
    assert re.search(r"for one, says t because [xy] is", how(session, "forest(xor, [1, 0])"))


def test_a_perceptron_says_that_it_did_not_converge_on_xor(session):
    text = how(session, "perceptron(xor, [1, 1])")
    assert "it did not converge in 1,000 passes" in text and "it ties with t" in text and "0 against 0" not in text


def test_the_commands_warn_of_a_model_that_does_not_fit(tmp_path):
    model = str(tmp_path / "model.json")
    train = ["train", str(TENNIS), "--kind=naive_bayes", "--set=smoothing=0", "-o", model]
    for line in train, ["predict", model, str(TENNIS)]:
        assert "1 of its own 14 examples wrong" in CliRunner().invoke(find("learn"), line).stderr


def test_ridge_regression_shrinks_the_slope_and_tells_its_error():
    table = [{"x": x, "y": 2 * x} for x in (1, 3, 5)]
    # The slope is the sum of xy over the sum of x² plus the penalty, about the means: 16 / (8 + 8).
    found = askwhy.train(table, "linear", regularisation=8, scaled=False).predict({"x": 4})
    assert found.value == 7
    assert all(words in found.explain().how() for words in ("at 1 each", "(regularisation: 8)", "off by 1.333"))


def test_unscaled_clusters_follow_the_column_with_the_large_numbers():
    table = [{"big": big, "a": small, "b": small} for big, small in product([0, 100], [0, 1])]
    found = askwhy.train(table, "kmeans", scaled=False).predict_all(table)
    assert [each.value for each in found] == [1, 1, 2, 2]
    assert "around big 100, a 0.5, b 0.5" in found[0].explain().how()


def test_the_vampires_tree_starts_with_shadow():
    text = askwhy.learn_rules(VAMPIRES, "vampire").tree.how()
    assert "of which shadow leaves 0.500" in text.splitlines()[1]
    assert re.findall(r"(\w+) leaves ([\d.]+) =", text)[:4] == [
        ("shadow", "0.500"),
        ("garlic", "0.607"),
        ("complexion", "0.689"),
        ("accent", "0.939"),
    ]


@pytest.mark.parametrize(("options", "leaves"), [([], 5), (["--branches=two"], 7)])
def test_the_tennis_tree_has_a_branch_for_each_value(options, leaves):
    printed = CliRunner().invoke(find("learn"), ["rules", str(TENNIS), "--target=play", "--format=text", *options])
    assert len(re.findall(r", in \d+ of \d+ row", printed.stdout)) == leaves


def test_a_column_of_many_categories_does_not_win_by_scattering_the_rows():
    table = [{"town": f"town {n // 2}", "age": n, "old": n >= 8} for n in range(16)]
    assert askwhy.learn_rules(table, "old").rules[0].conditions[0].startswith("age")
    assert "of which town leaves" in askwhy.learn_rules(table, "old", branches="each").tree.how()


def test_a_tie_between_tests_is_explained_and_the_winner_is_listed_first():
    table = [dict(zip("abcy", row, strict=True)) for row in ["ppuu", "qquv", "pqvw", "qqvw", "pqvw", "pqvw"]]
    lines = askwhy.learn_rules(table, "y").tree.how().splitlines()
    tied = next(place for place, line in enumerate(lines) if "c = u: 2 rows" in line)
    assert "of which b leaves" in lines[tied] and lines[tied + 2].strip().startswith("b leaves 0.000")
    assert [place for place, line in enumerate(lines) if "a tie goes to" in line] == [tied + 4]


@pytest.mark.parametrize("scaled", [True, False])
@pytest.mark.parametrize(
    ("ys", "equation"),
    [
        ([2, 4, 5, 4, 5], "0.6 x + 2.2"),
        ([2, 4, 6, 8, 10], "2 x"),
        ([-4, -5, -6, -7, -8], "-x - 3"),
        ([4, 1, 0, 1, 4], "2"),
    ],
)
def test_least_squares_shows_its_line(ys, equation, scaled):
    model = askwhy.train([{"x": x, "y": y} for x, y in enumerate(ys, 1)], "linear", regression=True, scaled=scaled)
    assert f"the fitted equation is y = {equation}  [" in model.predict({"x": 6}).explain().how()
