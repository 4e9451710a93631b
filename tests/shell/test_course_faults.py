"""What the shell and the commands show of a run, of a bundled library, and of an approximate number."""

import pytest

from tests.shell.running import askwhy, base, shell

ROBOT = """import "subsumption"
fact layer(avoid, 0), layer(wander, 1), urges(wander, forward, 2), inhibits(avoid, forward), urges(LAYER, turn, 1)"""
NET = """import "semantic_nets"
fact is_a(clyde, royal), is_a(royal, elephant), link(elephant, colour, grey), link(royal, colour, white)
fact link(royal, never, link_to(colour, grey)), link(macbeth, murders, duncan), link(murders, entails, kills)"""


def test_a_traced_run_shows_each_conclusion_with_its_rule_after_its_premises():
    kb = base("fact hair(rex)  rule r1: if hair(?x) then mammal(?x)  rule r2: if mammal(?x) then animal(?x)")
    assert shell("trace on", "run", "run", base=kb).splitlines()[1:] == [
        "   + mammal(rex)  by r1",
        "   + animal(rex)  by r2",
        "2 facts came, 0 went.",
        "No change.",
    ]


@pytest.mark.parametrize("layer", ["avoid", "wander"])
def test_how_names_the_urge_that_was_inhibited(layer):
    output = shell("how command", base=base(ROBOT.replace("LAYER", layer)))
    assert "the command is turn" in output and "are inhibited: [forward]" in output
    assert "avoid inhibits forward" in askwhy("explain", "base.kb", "command").output


def test_a_semantic_net_explains_in_terms_of_links():
    questions = "how linked(clyde, colour, white)", "how linked(macbeth, kills, duncan)"
    output = shell(*questions, "why not linked(clyde, colour, grey)", base=base(NET))
    assert 'clyde is an exception to "colour grey"' in output and "the net says that royal colour white" in output
    assert "takes true" not in output and "set to" not in output


@pytest.mark.parametrize("method", ["likelihood_weighting", "likelihood-weighting"])
def test_a_choice_is_read_in_either_spelling(method):
    result = askwhy("bayes", "burglar", "--method", method, "--error", "0.2")
    assert result.exit_code == 0, result.output


def test_a_run_lists_a_librarys_bookkeeping_only_on_request():
    kb = base(NET)
    for output in askwhy("run", kb).stdout, shell("run", base=kb), shell("trace on", "run", base=kb):
        assert "linked(clyde, colour, white)" in output and "kind_of(clyde, elephant)" in output
        assert not any(name in output for name in ("has(", "inherits(", "slot(", "offers(", "climbs_to", "no_cycle"))
    assert "slot(clyde" in askwhy("run", kb, "--show", "slot").stdout
    assert "slot(clyde, legs) = 4" in askwhy("run", base(f"{NET} fact has(elephant, legs, 4)")).stdout


def test_a_fraction_too_long_to_read_is_shown_as_a_decimal():
    kb = base('fact go  rule r: when go do print "it is {1 / log(3)}"')
    assert shell("1/log(3)", "[2/sqrt(2), 1/3]", base=kb).splitlines() == [
        "1/log(3) = about 0.910239226627",
        "[2/sqrt(2), 1/3] = [about 1.41421356237, 1/3]",
    ]
    assert askwhy("run", kb).stdout == "it is about 0.910239226627\n"
