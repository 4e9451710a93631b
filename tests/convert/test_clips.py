"""Converted CLIPS programs do what they do in CLIPS.

benchmarks/clips_conformance.py checks that CLIPS itself prints what PROGRAMS expects.
"""

import pytest

import askwhy
from tests.convert.clips_programs import PROGRAMS


@pytest.fixture
def convert(tmp_path):
    def converted(text, name="in.clp"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return askwhy.convert(tmp_path / name)

    return converted


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_prints_what_it_does_in_clips(name, convert):
    text, expected = PROGRAMS[name]
    base = convert(text)
    assert askwhy.format_text(base) == base
    assert "|".join(askwhy.parse(base).session().run().printed) == expected


def test_names_and_comments_are_kept(convert):
    base = convert("""
        ; About lights.
        (deftemplate traffic-light "One at each corner." (slot when (default dawn)) (slot colour))
        (defrule go-on-green "Drive on."
          (declare (salience 5))
          ?l <- (traffic-light (colour green)) ; only green
          =>
          ; then wait
          (modify ?l (colour amber)))
        ; The end.
    """)
    assert base.partition("\n\n")[2] == (
        "# About lights.\n"
        "# One at each corner.\n"
        "# The default for when_2 is dawn.\n"
        "relation traffic_light(when_2, colour) optional\n\n"
        "# Drive on.\n"
        "rule go_on_green priority 5:\n"
        "  when\n    # only green\n    traffic_light(colour: green) as ?l\n"
        "  do\n    # then wait\n    change ?l (colour: amber)\n\n"
        "# The end.\n"
    )


def test_names_do_not_collide(convert):
    base = convert("""
        (deffacts start (a-b 1) (a_b 2) (length 3) (done) (state done) (if 4))
        (defrule show (a-b ?x-y) (a_b ?x_y) (length ?n) (state ?s) (if ?i)
          => (printout t ?x-y ?x_y ?n (str-length ?s) ?i crlf))
    """)
    session = askwhy.parse(base).session()
    assert session.run().printed == ["12344"]
    assert (session.facts("a_b"), session.facts("a_b_2"), session.facts("state")) == ([(2,)], [(1,)], [("done",)])


def test_differences_are_stated(convert):
    base = " ".join(
        convert("""
        (defglobal ?*log* = nil)
        (deftemplate box (multislot items (cardinality 0 3)))
        (deffacts start (colour red) (colour "red"))
        (defrule r (colour ?) => (printout ?*log* "seen" crlf))
        (defrule s =>) (defrule s (colour blue) =>)
    """)
        .replace("#", "")
        .split()
    )
    assert "Numbers are exact" in base and "the rule written first goes first" in base
    assert "both as symbols and as strings: red." in base
    assert "Not checked for items: (cardinality 0 3)" in base
    assert 'Left out, since it prints to nil: (printout ?*log* "seen" crlf)' in base
    assert "Left out, since a later one replaces it: defrule s" in base


def test_slot_constraints_become_types(convert):
    kb = askwhy.parse(
        convert("""(deftemplate pet (slot age (type INTEGER) (range 0 30))
          (slot kind (type SYMBOL) (allowed-symbols cat dog)) (multislot tricks (type STRING)))""")
    )
    kb.session().add("pet", 3, "cat", ["sit"])
    for row in (31, "cat", []), (3, "eel", []), (3, "cat", [1]):
        with pytest.raises(askwhy.InputError):
            kb.session().add("pet", *row)


def test_several_files_make_one_base(tmp_path):
    (tmp_path / "cases.fct").write_text("(n 2)")
    (tmp_path / "rules.clp").write_text("(clear) (deffacts d (n 1)) (defrule r (n ?n) => (println ?n)) (reset) (run)")
    base = askwhy.convert(tmp_path / "cases.fct", tmp_path / "rules.clp")
    assert askwhy.parse(base).session().run().printed == ["2", "1"]


def test_text_stays_text(convert):
    base = convert('; \x1b[2J\n(defrule r "a\nfact injected" => (printout t "{1} \\" \\\\ \x9b" crlf))')
    assert "\x1b" not in base and "\x9b" not in base
    kb = askwhy.parse(base)
    assert kb.session().run().printed == ['{1} " \\ \x9b'] and "injected" not in kb._base.program.declarations


@pytest.mark.parametrize("text", ["", "; only a comment\n"])
def test_an_empty_file_is_refused(text, convert):
    with pytest.raises(askwhy.LoadError, match=r"in\.clp:1:1: .*empty-file"):
        convert(text)


def test_latin_1_is_refused_only_outside_comments(convert):
    assert "fact a" in convert(b"; caf\xe9\r\n(deffacts d (a))\r\n\x1a")
    with pytest.raises(askwhy.LoadError, match=r"1:19: .*not-utf-8"):
        convert(b"(deffacts d (a caf\xe9))")


@pytest.mark.parametrize(
    ("text", "code", "at"),
    [
        ("(defrule r (a) => (assert (b))", "clips-syntax", "("),
        ("(deffacts d (a)))", "clips-syntax", ")"),
        ('(deffacts d (a "b))', "clips-syntax", '"'),
        ("(defrule r (a))", "clips-syntax", "(defrule r (a))"),
        ("(defrule r (a ?x&) =>)", "clips-syntax", "&"),
        ("(defrule r (not (a ?x)) => (assert (b ?x)))", "clips-syntax", "?x"),
        ("(deftemplate t (slot a)) (defrule r (t (b 1)) =>)", "clips-syntax", "(b 1)"),
        ("(deftemplate t (slot a (default ?NONE))) (deffacts d (t))", "clips-syntax", "(t)"),
        ("(defclass c (is-a USER))", "cannot-convert", "defclass"),
        ("(defmodule OTHER)", "cannot-convert", "defmodule"),
        ("(set-strategy breadth)", "cannot-convert", "(set-strategy breadth)"),
        ("(defrule r (logical (a)) =>)", "cannot-convert", "logical"),
        ("(defrule r (declare (auto-focus TRUE)) =>)", "cannot-convert", "(auto-focus TRUE)"),
        ("(defrule r => (assert (a (read))))", "cannot-convert", "read"),
        ("(defrule r (a ?x&:(floatp ?x)) =>)", "cannot-convert", "floatp"),
        ("(defrule r ?f <- (a) => (assert (b ?f)))", "cannot-convert", "?f"),
        ("(defrule r => (bind ?f (assert (a))))", "cannot-convert", "(assert (a))"),
        ("(defrule r => (printout log 1))", "cannot-convert", "log"),
        ('(defrule r => (format t "%e" 1))', "cannot-convert", '"%e"'),
        ("(defglobal ?*n* = 0) (defrule r => (bind ?*n* 1))", "cannot-convert", "(bind ?*n* 1)"),
        ("(defrule r (a ?x) => (assert (b (if ?x then 1 else (create$)))))", "cannot-convert", "(if ?x then 1"),
        ("(deffacts d (a)) (defrule r => (assert (b (+ a 1))))", "cannot-convert", "(defrule r"),
        ("(deffacts d (a 1e99999999999999999999))", "limit-digits", "1e9"),
        ("(defrule r " + "(or (a) (b)) " * 20 + "=>)", "limit-size", "(or"),
    ],
)
def test_what_cannot_be_converted_is_an_error_with_its_place(text, code, at, convert):
    with pytest.raises(askwhy.LoadError) as raised:
        convert(text)
    assert raised.value.code == code and raised.value.file.endswith("in.clp")
    assert raised.value.span.text.startswith(at)


def test_every_construct_with_an_error_is_listed(convert):
    with pytest.raises(askwhy.LoadError) as raised:
        convert("(defrule a => (focus X))\n(defrule b =>)\n(defgeneric c)")
    assert [error.line for error in raised.value.errors] == [1, 3]
