"""Nets from files and from relations, sound and faulty."""

import gzip
import re
import shutil
import xml.etree.ElementTree as ElementTree

import pytest

import askwhy

LAWN = """network lawn {
}
variable rain {
  type discrete [ 2 ] { yes, no };
}
variable wet {
  type discrete [ 3 ] { <5, 5-12, >=12/h };
}
probability ( rain ) {
  table 0.2, 0.8;
}
probability ( wet | rain ) {
  (yes) 0.1, 0.3, 0.6;
  (no) 0.7, 0.2, 0.1;
}
"""
OLD_STYLE = """// As BIF 0.15 has it
network "The lawn" { property "from a; b" ; }
probability ( "wet" "rain" ) { table 0.1 0.7 0.3 0.2 0.6 0.1 ; }
variable "rain" { /* two
  states */ type discrete[2] { "yes" "no" }; property url = http://example.org/(1, 2) ; }
variable "wet" { type discrete[3] { "<5" "5-12" ">=12/h" }; }
probability ( "rain" ) { table 2e-1 .8 ; }
"""
GRID = "MARKOV\n2\n2 3\n2\n1 0\n2 0 1\n\n2\n1 4\n6\n1 3 6\n7 2 1\n"


def read(tmp_path, text, name="net.bif"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return askwhy.network(tmp_path / name)


@pytest.mark.parametrize(
    "text",
    [
        LAWN,
        OLD_STYLE,
        "\ufeff" + LAWN.replace("\n", "\r\n"),
        LAWN.replace("\n", ""),
        LAWN.replace("variable", "VARIABLE").replace("table", "Table"),
        LAWN.replace("(yes) 0.1", "default 0.1"),
        LAWN.replace("0.2, 0.8", "0.1999, 0.7996"),
        LAWN.replace(" no }", " not at all }").replace("(no)", "(not at all)"),
        LAWN.replace(" no }", " table }").replace("(no)", "(table)"),
    ],
)
def test_bif_as_it_is_really_written(tmp_path, text):
    assert read(tmp_path, text).belief("rain", {"wet": ">=12/h"})["yes"] == pytest.approx(0.6)


def test_gzip_and_uai(tmp_path):
    assert read(tmp_path, gzip.compress(LAWN.encode()), "net.bif.gz").belief("wet")["<5"] == pytest.approx(0.58)
    assert read(tmp_path, GRID, "net.uai").belief(0, {1: 2})[0] == pytest.approx(0.6)
    directed = "BAYES 2 2 3 2 2 0 1 1 0 6 .1 .3 .6 .7 .2 .1 2 .2 .8"
    assert read(tmp_path, directed, "other.uai").belief("0", {"1": "2"})[0] == pytest.approx(0.6)


def test_a_file_is_read_again_when_it_changes(tmp_path):
    assert read(tmp_path, LAWN).belief("rain")["yes"] == 0.2
    assert read(tmp_path, LAWN.replace("0.2, 0.8", "0.25, 0.75")).belief("rain")["yes"] == 0.25


@pytest.mark.parametrize(
    ("old", "new", "code", "line", "words"),
    [
        ("0.7, 0.2", "0.7, 0.1", "bad-probabilities", 14, "wet given rain = no sum to 0.9"),
        ("0.2, 0.8", "-0.2, 1.2", "bad-probabilities", 10, "from 0 to 1"),
        ("0.7, 0.2, 0.1", "0.7, 0.3", "bad-probabilities", 14, "3 numbers"),
        ("  (no) 0.7, 0.2, 0.1;\n", "", "bad-probabilities", 12, "no probabilities for wet given rain = no"),
        ("(no)", "(nope)", "unknown-state", 14, "rain has no state nope"),
        ("(no)", "(yes)", "bad-bif", 14, "second row"),
        ("(no)", "(no, no)", "bad-bif", 14, "2 states for 1 parent"),
        ("| rain", "| rian", "unknown-variable", 12, "Did you mean rain"),
        ("( rain ) {\n  table", "( rain | wet ) {\n  default", "cyclic-network", 9, "rain → wet → rain"),
        ("[ 3 ]", "[ 4 ]", "bad-bif", 7, "4 states"),
        ("variable wet", "variable rain", "bad-bif", 6, "declared twice"),
        ("probability ( rain ) {\n  table 0.2, 0.8;\n}", "", "bad-probabilities", 3, "rain has no probabilities"),
        ("0.8;", "0.8", "bad-bif", 11, "expected ; or a number"),
        ("0.8;", "0.8.1;", "bad-bif", 10, "not a number"),
        ("0.1;\n}", "0.1;", "bad-bif", 14, "ends too soon"),
        (LAWN, "", "bad-bif", 1, "no variable"),
        (LAWN, "<?xml version", "bad-bif", 1, "not BIF"),
    ],
)
def test_a_faulty_bif_is_refused_at_its_place(tmp_path, old, new, code, line, words):
    with pytest.raises(askwhy.InputError) as caught:
        read(tmp_path, LAWN.replace(old, new))
    assert (caught.value.code, caught.value.line) == (code, line) and words in str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("2 0 1", "2 0 1 # a", "Save the net as BIF"),
        ("2 0 1", "2 0 5", ":6:5: a variable must be"),
        ("7 2 1", "7 2", "ends too soon"),
        ("1 4", "1 -4", "from 0"),
    ],
)
def test_a_faulty_uai_is_refused(tmp_path, old, new, words):
    with pytest.raises(askwhy.InputError, match=words):
        read(tmp_path, GRID.replace(old, new), "net.uai")


def test_a_small_file_cannot_ask_for_a_huge_table(tmp_path):
    names = [f"v{each}" for each in range(40)]
    text = "".join(f"variable {name} {{ type discrete [2] {{ a, b }}; }}" for name in names)
    with pytest.raises(askwhy.InputError, match="limit-size"):
        read(tmp_path, f"{text} probability ( v0 | {', '.join(names[1:])} ) {{ default 0.5, 0.5; }}")


@pytest.mark.parametrize(
    ("facts", "code", "words"),
    [
        ("chance(wet(yes), yes) = 0.9", "bad-probabilities", "no probability of wet = yes given rain = no"),
        ("chance(wet(yse), yes) = 0.9", "unknown-state", "in the table of wet: rain has no state yse"),
        ("chance(rain, no) = 0.7", "bad-probabilities", "rain sum to 0.9"),
        ("chance(sun, yes) = 30", "bad-probabilities", "sun must each be from 0 to 1"),
        ("chance(sun, yes) = often", "bad-probabilities", "must end with a number"),
        ("chance(egg(yes), yes) = 1", "unknown-variable", "egg depends on hen"),
        ("chance(wet, yes) = 1, chance(wet(yes), yes) = 1", "bad-network", "depend on nothing, and others on rain"),
        (
            "chance(egg(yes), yes) = 1, chance(egg(no), yes) = 0, chance(hen(yes), yes) = 1, chance(hen(no), yes) = 0",
            "cyclic-network",
            "egg → hen → egg",
        ),
    ],
)
def test_a_faulty_stated_net_is_refused_with_the_row_named(facts, code, words):
    base = f"use bayes term wet(rain) term egg(hen) term hen(egg) fact chance(rain, yes) = 0.2, {facts}"
    with pytest.raises(askwhy.Error) as caught:
        askwhy.parse(base).session().query("?p = bayes.belief(chance, rain)")
    assert caught.value.code == code and words in str(caught.value)


ODD = ["a <b> & \\N", "(x, y); //"]


def odd_net():
    return askwhy.network([(ODD[0], state, [], number) for state, number in zip(ODD, [1 / 3, 2 / 3], strict=True)])


def test_rows_and_bif_give_the_same_net_back(tmp_path):
    for net in askwhy.network("chest_clinic"), odd_net():
        net.save(tmp_path / "saved.bif")
        assert askwhy.network(tmp_path / "saved.bif").rows() == net.rows()
        assert askwhy.network(net.rows()).joint(net.variables) == pytest.approx(net.joint(net.variables))


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_names_stay_text_in_a_picture(tmp_path):
    odd_net().save(tmp_path / "net.svg")
    assert {*ODD, "66.7%"} <= set(ElementTree.parse(tmp_path / "net.svg").getroot().itertext())


def test_a_gap_is_no_evidence_but_its_name_must_be_right(tmp_path):
    net = read(tmp_path, LAWN)
    assert net.belief("rain", {"wet": float("nan")}) == net.belief("rain")
    with pytest.raises(askwhy.InputError, match="unknown-variable"):
        net.belief("rain", {"wett": None})


def test_names_with_spaces_as_pgmpy_writes_them(tmp_path):
    net = read(tmp_path, LAWN.replace("rain", "heavy rain").replace("wet", "wet grass"))
    assert net.belief("heavy rain", {"wet grass": "<5"}) == read(tmp_path, LAWN).belief("rain", {"wet": "<5"})


def test_a_uai_row_of_zeros_is_allowed_only_where_it_cannot_occur(tmp_path):
    text = "BAYES 2 2 2 2 1 0 2 0 1 2 1 0 4 0.3 0.7 0 0"
    assert read(tmp_path, text, "net.uai").belief(1) == pytest.approx({0: 0.3, 1: 0.7})
    for old, new in ("2 1 0 4", "2 .9 .1 4"), ("2 1 0 4", "2 0 0 4"):
        with pytest.raises(askwhy.InputError, match="that case can occur"):
            read(tmp_path, text.replace(old, new), "other.uai")


@pytest.mark.full
def test_agrums_uai_without_its_comments_is_refused_if_its_order_matters(tmp_path):
    import pyagrum

    def without_comments(structure, name):
        pyagrum.saveBN(theirs := pyagrum.fastBN(structure), str(tmp_path / name))
        return theirs, read(tmp_path, re.sub(" *#.*", "", (tmp_path / name).read_text()), name)

    with pytest.raises(askwhy.InputError, match="as aGrUM writes it"):
        without_comments("a[2]->c[2];b[3]->c", "two.uai")
    theirs, ours = without_comments("a[3]->c[2]", "one.uai")
    assert ours.belief(1, {0: 2})[0] == pytest.approx(theirs.cpt("c")[{"a": 2}][0], abs=1e-5)
