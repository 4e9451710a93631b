"""Uncertain rules and formulas in the tools and the shell, which must not pass over them."""

import pytest

import askwhy
from tests.shell.running import shell

GARDEN = """
use probability, resolution
ask wet "Is the grass wet?"
fact rain with probability 0.3
rule soak with probability 0.9: if rain then soaked
rule sprinkle with probability 0.1: then soaked
formula mud: if wet then muddy
rule risk: then risk = probability.of(rain, given: soaked iff wet)
rule boots: if resolution.proves(muddy) then boots
goal risk, boots
test "wet grass": given wet expect risk > 0.5, boots
"""


@pytest.fixture(scope="module")
def kb():
    return askwhy.parse(GARDEN)


@pytest.mark.parametrize("rule", ["if seen(who) then alarm", "then seen(who) and alarm"])
def test_an_argument_with_no_value_is_an_error(rule):
    kb = askwhy.parse(f"use probability value who: text fact seen(ann) with probability 0.5 rule: {rule}")
    with pytest.raises(askwhy.RuleError, match="who has no value"):
        kb.session().query("?p = probability.of(alarm or seen(bob))")


def test_endless_proofs_run_out_of_budget():
    kb = askwhy.parse("use probability fact n(0) rule with probability 0.5: if n(?x) then n(?x + 1)")
    with pytest.raises(askwhy.Error) as raised:
        kb.session().query("?p = probability.of(n(3), seconds: 0.1)")
    assert raised.value.code == "out-of-budget"


def test_an_uncertain_fact_is_not_silently_kept_or_taken_for_absent(kb):
    with pytest.raises(askwhy.InputError, match="cannot be removed"):
        kb.session().remove("rain")
    with pytest.raises(askwhy.LoadError, match="rain holds only with a probability"):
        kb.extended("formula: if rain then muddy")


def test_the_map_and_the_coverage_have_the_uncertain_rules(kb):
    assert "relation soaked, by soak, sprinkle" in str(kb.map())
    covered = askwhy.run_tests(kb, coverage=True).coverage.covered
    assert {unit.name for unit in covered} == {"soak", "sprinkle", "risk", "boots"}


def test_a_report_counts_an_answer_that_only_a_module_read(kb):
    assert [answer["used"] for answer in kb.decide({"wet": True}).report().to_dict()["answers"]] == [True]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("0.3", "0.4", "fact rain"), ("0.9", "0.8", "rule soak"), ("then muddy", "then not muddy", "formula mud")],
)
def test_a_diff_names_the_edit(kb, tmp_path, old, new, cause):
    (cases := tmp_path / "cases.csv").write_text("id,wet\n1,yes\n")
    (change,) = askwhy.diff(kb, askwhy.parse(GARDEN.replace(old, new)), cases, workers=1).changes
    assert change.causes == [f"changed {cause}"]


def test_the_shell_lists_and_replaces_them(tmp_path):
    (path := tmp_path / "garden.kb").write_text(GARDEN.partition("test ")[0])
    typed = ["rule soak with probability 1: if rain then soaked", "facts all", "formula mud: muddy", "rules"]
    output = shell(*typed, "probability.of(soaked)", base=path)
    for expected in ("Changed rule soak", "rain with probability 0.3", "Changed formula mud", "formula mud: muddy"):
        assert expected in output
    assert "rule sprinkle" in output and "= 0.37" in output
