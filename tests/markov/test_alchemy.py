"""What Alchemy's files mean, and what is said of bad ones."""

from math import e

import pytest

import askwhy
from askwhy import MarkovLogic

LIKELY = e / (1 + e)
HEAD = "Smokes(person)\nCancer(person)\n"


def marginals(model, evidence="", query=(), **options):
    return dict(MarkovLogic.parse(model, evidence).marginals(query, **options))


def test_a_predicate_with_evidence_is_closed_unless_asked_about_or_opened():
    model, evidence = HEAD + "person = {Al, Bo}\n1 Smokes(x) => Cancer(x)", "Smokes(Al)"
    assert marginals(model, evidence) == pytest.approx({"Cancer(Al)": LIKELY, "Cancer(Bo)": 0.5})
    unknown = 2 * e / (3 * e + 1)
    assert marginals(model, evidence, "Cancer,Smokes")["Cancer(Bo)"] == pytest.approx(unknown)
    assert marginals(model, evidence, "Cancer", open="Smokes")["Cancer(Bo)"] == pytest.approx(unknown)
    assert marginals(model, evidence + " ?Smokes(Bo)", "Cancer")["Cancer(Bo)"] == pytest.approx(unknown)
    assert marginals(model, "", "Cancer", closed="Smokes")["Cancer(Al)"] == 0.5
    assert marginals("*" + model, "", "Cancer")["Cancer(Al)"] == 0.5


def test_a_block_that_the_evidence_leaves_empty_is_inferred():
    model = "t = {Al, Bo}\nc = {Red, Blue}\nIs(t, c!)\nHot(t)\nIs(x, Red) <=> Hot(x)."
    assert marginals(model, "Is(Al, Blue)", "Hot") == {"Hot(Al)": 0, "Hot(Bo)": 0.5}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("1 !A(x) ^ B(x) v C(x) => A(x) <=> B(x)", "1 ((((!A(x)) ^ B(x)) v C(x)) => A(x)) <=> B(x)"),
        ("1 A(x) => B(x) => C(x)", "1 (A(x) => B(x)) => C(x)"),
        ("1 exist v A(v) v\n  B(v)", "1 A(1) v B(1) v A(2) v B(2)"),
        ("1 FORALL x A(x)", "1 A(1)\n1 A(2)"),
        ("1 C(1) => Forall x A(x)", "1 C(1) => A(1) ^ A(2)"),
        ("1 *A(x) ^ B(x)", "1 A(x) ^ B(x)\n1 !A(x) ^ B(x)"),
        ("1e0 A(+x) ^ x != 1 // why\n/* and\nwhy */", "+1. A(2)"),
        ("-.5 A(x) ^ B(y) ^ x = y", "-0.5 A(x) ^ B(x)"),
    ],
)
def test_syntax(written, meant):
    head = "t = {1, ..., 2}\nA(t)\nB(t)\nC(t)\n"
    assert marginals(head + written) == pytest.approx(marginals(head + meant))


def test_functions_and_quoted_constants():
    model = "Smokes(person)\nperson motherOf(person)\n1 Smokes(motherOf(x)) ^ !(x = Al)"
    found = marginals(model, '"Mary, Jo" = motherOf(Bo)\nDi = motherOf(Al)', "Smokes")
    assert (found['Smokes("Mary, Jo")'], found["Smokes(Di)"]) == pytest.approx((LIKELY, 0.5))


def test_files_as_people_save_them(tmp_path):
    (tmp_path / "head.mln").write_bytes(b"\xef\xbb\xbf// caf\xe9\r\n" + HEAD.encode() + b'#include "all.mln"')
    (tmp_path / "all.mln").write_text('#include "head.mln"\n\n\t1  Smokes( x )=>Cancer(x)')
    (tmp_path / "one.db").write_bytes("Smokes( Zoë ).  \r\n\r\n! Smokes(Al) // no\r\n".encode())
    (tmp_path / "two.db").write_text("Smokes(Zoë)", encoding="utf-8")
    found = MarkovLogic.load(*(tmp_path / name for name in ("all.mln", "one.db", "two.db"))).marginals()
    assert dict(found) == pytest.approx({"Cancer(Zoë)": LIKELY, "Cancer(Al)": 0.5})


@pytest.mark.parametrize(
    ("model", "evidence", "code", "place", "words"),
    [
        ("1 Smoks(x)", "", "unknown-predicate", (3, 3), "Did you mean Smokes?"),
        ("1 Smokes(x, y)", "", "wrong-arity", (3, 3), "takes 1 argument"),
        ("1 Smokes(x).", "", "bad-alchemy", (3, 1), "not both"),
        ("Smokes(x) => Cancer(x)", "Smokes(Al)", "no-weight", (3, 1), "learn"),
        ("1 (Smokes(x)", "", "bad-alchemy", (3, 13), "ends too soon"),
        ("1 Smokes(x) =>", "", "bad-alchemy", (3, 15), "ends too soon"),
        ("1 Smokes(x) & Cancer(x)", "", "bad-alchemy", (3, 13), "cannot read &"),
        ("1 Smokes(x!)", "", "bad-alchemy", (3, 10), "declared"),
        ("1 Smokes(x) ^ x < 3", "", "unsupported-alchemy", (3, 17), "comparisons"),
        ("Big(city)\n1 Smokes(x) ^ Big(x)", "", "type-clash", (4, 1), "also of type city"),
        ("1 Smokes(x) ^ y = z", "", "no-domain", (3, 1), "ranges over"),
        ("1e400 Smokes(x)", "", "limit-weight", (3, 1), "hard"),
        ("t = {A, ..., Z}", "", "bad-alchemy", (3, 1), "range"),
        ('#include "other.mln"', "", "bad-alchemy", (3, 1), "only a file"),
        pytest.param("1 " + "!" * 2000 + "Smokes(x)", "", "limit-nesting", (3, 1), "nested", id="deep"),
        ("", "Smokes(Al)\n!Smokes(Al)", "conflict", (2, 1), "earlier"),
        ("", "\nsmokes(Al)", "unknown-predicate", (2, 1), "Did you mean Smokes?"),
        ("", "Smokes(Al", "bad-alchemy", (1, 1), "ground atoms"),
        ("", "0.7 Smokes(Al)", "bad-alchemy", (1, 1), "ground atoms"),
        ("", "\ufffd\ufffdS\0m\0", "not-utf-8", (1, 1), "UTF-8"),
    ],
)
def test_bad_files(model, evidence, code, place, words):
    with pytest.raises(askwhy.Error) as caught:
        marginals(HEAD + model, evidence)
    assert (caught.value.code, (caught.value.line, caught.value.column)) == (code, place)
    assert words in str(caught.value)


def test_square_brackets_keep_a_formula_whole():
    def chance(formula, split):
        return MarkovLogic.parse(f"t = {{A}}\nP(t)\nQ(t)\n2 {formula}").marginals("P", split=split)["P(A)"]

    assert chance("[P(x) <=> Q(x) ^ P(x)]", True) == chance("P(x) <=> Q(x) ^ P(x)", False)
    assert chance("[P(x) ^ (Q(x) v !P(x))]", True) == pytest.approx((1 + 7.389056) / (3 + 7.389056))
    assert chance("P(x) ^ (Q(x) v !P(x))", True) != chance("P(x) ^ (Q(x) v !P(x))", False)
    assert "[P(x) ^ Q(x)]" in MarkovLogic.parse("P(t)\nQ(t)\n[P(x) ^ Q(x)]", "P(A) Q(A) P(B)").learn("Q").text
