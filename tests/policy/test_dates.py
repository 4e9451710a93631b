"""Rules and answers that change over time."""

import pickle
from datetime import date
from pathlib import Path

import pytest

import askwhy
from askwhy import UNKNOWN

DATED = Path(__file__).with_name("dated.kb")
HISTORY = {"2026-01-01": 900, date(2026, 9, 1): 1200}
TODAY = "ask today: date as of today "


def test_the_example_passes_its_tests_and_keeps_its_meaning_when_formatted():
    for version in (DATED.read_text(), askwhy.format_text(DATED.read_text())):
        results = askwhy.run_tests(askwhy.parse(version)).results
        assert len(results) == 5 and all(result.passed for result in results)


def test_a_year_of_back_pay_explains_itself_in_under_40_lines():
    decision = pickle.loads(pickle.dumps(askwhy.load(DATED))).decide({"claim_date": "2027-01-01", "pay": HISTORY})
    lines = str(decision.explain("year_total")).splitlines()
    assert decision["year_total"] == 1140 and len(lines) < 40
    assert sum("the same up to" in line for line in lines) == 4


def test_an_explanation_shows_only_the_version_and_the_rules_in_force():
    told = str(askwhy.load(DATED).decide({"claim_date": "2026-08-01", "pay": 900}).explain("benefit"))
    assert "Order 26/2" in told and "Order 24/7" not in told and "winter" not in told


def test_before_its_first_date_a_value_is_an_error_and_an_answer_unknown():
    kb = askwhy.load(DATED)
    with pytest.raises(askwhy.RuleError, match="allowance was not yet in force on 2024-12-31") as caught:
        kb.decide({"claim_date": "2024-12-31", "pay": 1})
    assert caught.value.span.text.startswith("value allowance")
    session = kb.decide({"claim_date": "2025-06-01", "pay": HISTORY}).session()
    consultation = session.consult()
    assert consultation.question is None and consultation.decision["benefit"] is UNKNOWN


def test_a_session_follows_changes_on_other_dates():
    session = askwhy.load(DATED).session()
    session.tell({"claim_date": "2027-01-01", "pay": 900})
    session.run()
    assert [row["b"] for row in session.query("benefit on 2026-03-01 = ?b")] == [100]
    session.answer("pay", value={"2026-01-01": 2000, "2026-04-01": 900})
    session.run()
    assert [row["b"] for row in session.query("benefit on 2026-03-01 = ?b")] == [0]
    session.state("allowance = 7")
    session.run()
    assert [row["b"] for row in session.query("benefit on 2026-05-01 = ?b")] == [7]
    assert "a stated fact" in str(session.explain("benefit on 2026-05-01 = 7"))


def test_relations_on_other_dates():
    kb = askwhy.parse(
        TODAY
        + """ask married(person) varies fact born(kim, 2009-03-01), born(lee, 1990-01-01), adult(max)
        rule: if born(?p, ?d) and years_between(?d, today) >= 18 then adult(?p)
        rule new: if adult(?p) and not adult(?p) on add_years(today, -1) then newly_adult(?p)
        rule: if born(?p, _) and married(?p) on 2020-06-01 and not married(?p) then parted(?p)"""
    )
    session = kb.session()
    session.state("today = 2027-06-01, not married(kim)")
    session.state("married(lee) since 2020-01-01, not married(lee) since 2025-01-01")
    for _ in range(2):
        assert session.facts("newly_adult") == [("kim",)] and session.facts("parted") == [("lee",)]
        assert sorted(row["p"] for row in session.query("adult(?p) on 2020-01-01")) == ["lee", "max"]
        session.run()
    session.add("adult", "kim")
    session.run()
    assert session.facts("newly_adult") == []


def test_a_value_may_rest_on_its_own_past():
    kb = askwhy.parse(
        TODAY + "value balance: number = 100 rule since 2020-01-01: then balance = 2 * balance on add_years(today, -1)"
    )
    assert kb.decide({"today": "2023-05-01"})["balance"] == 1600


def test_dated_tables_and_reactions():
    kb = askwhy.parse(
        TODAY
        + """ask n: integer value fee default 0
        table old until 2025-12-31:
          | n   | then fee |
          | > 1 | 5        |
        table new since 2026-01-01:
          | n   | then fee |
          | > 1 | 6        |
        rule notify since 2026-01-01: when fee > 0 do add notified"""
    )
    decisions = [kb.decide({"today": day, "n": 2}) for day in ("2025-12-31", "2026-01-01")]
    assert [(each["fee"], each["notified"]) for each in decisions] == [(5, False), (6, True)]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("value rate: number since 2026-01-01 = 1", "no-date"),
        ("ask x: number varies", "no-date"),
        ("ask x rule since 2026-01-01: if x then p", "no-date"),
        ("value v = 1 value w = v on 2026-01-01", "no-date"),
        ("as of today", "undefined-name"),
        ("ask n: integer as of n", "wrong-type"),
        (TODAY + "value v since 2026-01-01 = 1 since 2026-01-01 = 2", "conflicting-values"),
        (TODAY + "rule since 2026-02-01 until 2026-01-01: then p", "empty-range"),
        (TODAY + "ask n: integer fact n since 2026-01-01 = 1", "wrong-kind"),
        (
            "ask d: date varies value today = d as of today",
            "circular-date",
        ),
    ],
)
def test_mistakes_are_refused_with_their_place(text, code):
    with pytest.raises(askwhy.LoadError) as raised:
        askwhy.parse(text)
    assert raised.value.code == code and raised.value.line


def test_the_dated_forms_stay_out_of_sight():
    kb = askwhy.load(DATED)
    assert set(kb.json_schema()["properties"]) == {"claim_date", "pay"}
    assert askwhy.check(kb).findings == []
    assert " on" not in "".join(kb.map().graph)


def test_one_answer_may_not_be_given_in_two_spellings():
    kb = askwhy.parse(TODAY + "ask pay: number varies ask size(n: integer): number")
    for case in [{"pay": {"2026-01-01": 1, date(2026, 1, 1): 2}}, {"size": {1: 1, "1": 2}}] * 2:
        with pytest.raises(askwhy.InputError, match="given twice"):
            kb.decide(case)


def test_a_loaded_column_of_dates_is_not_ignored(tmp_path):
    (tmp_path / "pay.csv").write_text("who,Since,pay\nann,2026-05-01,9\n")
    with pytest.raises(askwhy.Error, match="the column since would be ignored"):
        askwhy.parse(TODAY + 'ask pay(who: text): number varies load pay from "pay.csv"', folder=tmp_path)


@pytest.mark.parametrize("other", ['"5 since 2026-01-01, then 7 since 2026-05-01"', '"see pages 3, 4"'])
def test_a_comma_between_words_is_no_decimal_comma(tmp_path, other):
    (tmp_path / "in.csv").write_text(f'today,pay\n2026-06-01,"1,200"\n2026-06-01,{other}\n')
    kb = askwhy.parse(TODAY + "currency USD ask pay: money varies value v = pay goal v")
    askwhy.batch(kb, tmp_path / "in.csv", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith('2026-06-01,"1,200",1200.00,')


def test_a_notice_adds_up_answers_that_vary():
    rules = "entity job ask jobs: list of job ask pay(job): number varies value v = sum(pay(?j) for ?j in jobs) goal v"
    decision = askwhy.parse(TODAY + rules).decide({"today": "2026-10-01", "jobs": [{"pay": HISTORY}, {"pay": 50}]})
    [sheet] = decision.notice().to_dict()["worksheets"]
    assert [line["amount"].replace(",", "") for line in sheet] == ["1200", "50", "1250"]


def test_a_sentence_on_another_date_says_which():
    rules = 'relation ok(who) "{who} is ok" rule since 2020-01-01: then ok(ann) rule: if ok(ann) on 2025-06-01 then was'
    text = str(askwhy.parse(TODAY + rules).decide({}).explain("was"))
    assert "on 2025-06-01, ann is ok" in text
    assert "some day" not in text


AWARDS = """
ask today: date  as of today
relation member(person)
rule basic since 2026-01-01: if member(?p) then award(?p) = 10
rule raised priority 1 since 2026-07-01: if member(?p) and ?p != "ann" then award(?p) = 25
rule large: if award(?p) > 20 then well_off(?p)
value total = sum(?x for award(?p) = ?x)
value in_july = total on 2026-07-01
value well_off_in_july = count(?p for well_off(?p)) on 2026-07-01
"""


def totals(session):
    (row,) = session.query("?a = total and ?b = in_july and ?c = well_off_in_july")
    return [row[name] for name in "abc"]


def test_a_value_that_lists_itself_does_so_on_any_date():
    session = askwhy.parse(AWARDS).session()
    session.state("today = 2026-02-01")
    session.add_all("member", ["ann", "bob"])
    assert totals(session) == [20, 35, 1]
    assert session.query("total on 2025-12-31 = 0").status == "true"
    session.run()
    session.add("member", "cy")
    session.run()
    assert totals(session) == [30, 60, 2]
    session.remove("member", "bob")
    session.run()
    assert totals(session) == [20, 35, 1]
    assert "cy's award on 2026-07-01 is 25" in str(session.explain("in_july"))


def test_a_reaction_follows_the_rows_of_a_value_on_another_date():
    session = askwhy.parse(AWARDS + "rule tell: when in_july > 40 do add told").session()
    session.state("today = 2026-02-01")
    session.add_all("member", ["ann", "bob"])
    session.run()
    assert session.query("told").status == "false"
    session.add("member", "cy")
    session.run()
    assert session.query("told").status == "true"


def test_an_error_about_a_dated_value_uses_its_own_name():
    with pytest.raises(askwhy.LoadError, match="is: rate has a default, so it cannot list") as caught:
        askwhy.parse(
            "ask today: date  as of today  value rate(p) since 2026-01-01 = 1  value n = count(?p for rate(?p) = 1)"
        )
    assert "rate on" not in str(caught.value)
