"""`askwhy bayes`, `askwhy learn net` and the shell's `bayes`."""

import json

import pytest

from askwhy import network
from tests.bayes.test_reading import LAWN
from tests.shell.running import askwhy, base, shell


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    base(LAWN, "lawn.bif")


@pytest.mark.parametrize(("method", "within"), [("exact", 1e-12), ("likelihood-weighting", 0.01)])
def test_json_has_each_states_probability(method, within):
    result = askwhy("bayes", "lawn.bif", "--query", "rain", "--given", "wet=>=12/h", "--method", method, "--json")
    assert json.loads(result.stdout) == {"rain": pytest.approx({"yes": 0.6, "no": 0.4}, abs=within)}
    assert ("Hoeffding" in result.stderr) == (method != "exact")


def test_the_most_probable_explanation_and_why():
    best = json.loads(askwhy("bayes", "lawn.bif", "--most-probable", "--json").stdout)
    assert best == {"states": {"rain": "no", "wet": "<5"}, "probability": pytest.approx(0.56)}
    why = askwhy("bayes", "lawn.bif", "--query", "rain", "--given", "wet=>=12/h", "--why").stdout
    assert "raises it from 20% to 60% (+40 points)" in why


def test_a_stated_net_is_saved_and_plotted(tmp_path):
    base("fact odds(coin, 1) = 0.25, odds(coin, 2) = 0.75", "coin.kb")
    assert askwhy("bayes", "coin.kb#odds", "--save", "coin.bif").exit_code == 0
    assert network("coin.bif").belief("coin") == {"1": 0.25, "2": 0.75}
    askwhy("bayes", "lawn.bif", "--query", "rain", "--given", "wet=<5", "--plot", "moves.svg")
    assert "+ wet = &lt;5" in (tmp_path / "moves.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("lawn.bif --query rian", "Did you mean rain?"),
        ("lawn.bif --given rain=maybe", "rain has no state maybe"),
        ("lawn.bif --given rain", "VARIABLE=STATE"),
        ("lawn.bif --given rain=yes --given rain=no", "has both"),
        ("lawn.bif --save lawn.txt", ".bif, .dot or .svg"),
        ("absent.bif", "cannot read absent.bif"),
        ("zoo", "nothing named chance or weight"),
        ("dash.kb", "instead of typing -"),
    ],
)
def test_bad_input(arguments, words):
    base("term wet(rain) fact chance(rain) = 0.2 table t:\n| ?r | then chance(wet(?r)) |\n| - | 1 |\n", "dash.kb")
    result = askwhy("bayes", *arguments.split())
    assert result.exit_code == 2 and words in result.stderr and not result.stdout


def test_learning_a_nets_tables_from_a_file():
    base("wet;Rain;note\n<5;no;a\n<5;no;b\n5-12;yes;c\n", "days.csv")
    result = askwhy("learn", "net", "days.csv", "--arrows", "lawn.bif", "-o", "learned.bif")
    assert "learned from 3 cases" in result.stdout
    assert network("learned.bif").belief("wet", {"rain": "no"}) == pytest.approx(
        {"<5": 0.6, "5-12": 0.2, ">=12/h": 0.2}
    )


def test_the_shell_reads_the_loaded_base_and_files():
    output = shell(
        "bayes chance burglar given dog_barks = yes", "how", "bayes lawn.bif given wet=>=12/h", base="burglar"
    )
    assert "raises it from 2% to 10.9%" in output and "60%" in output
