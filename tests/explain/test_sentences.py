"""What explanations say."""

import re
from datetime import date

import pytest

import askwhy

BENEFIT = askwhy.parse("""
ask members: list of text              "Who lives in the household?"
ask age(person): integer from 0 to 130 "How old is {person}?"
ask disabled(person)                   "Is {person} disabled?" default false
ask income(person): number from 0      "What does {person} earn a month?"
ask tenure: one of [rent, own]         "Do you rent or own your home?"
ask savings: number from 0             "How much has the household saved?"
relation frail "the household has an elderly or disabled member"
relation eligible "the household is eligible"
value gross: number "gross income"
value limit: number "the limit" default 3000
goal eligible
rule frail_member source "Handbook 2.4": if ?p in members and (age(?p) >= 60 or disabled(?p)) then frail
rule gross_income: then gross = sum(income(?p) for ?p in members)
rule higher_limit: if frail then limit = 4500
rule qualifies source "Handbook 3":
  if savings <= limit and (frail or gross <= 1500 + 600 * (length(members) - 1))
  unless tenure = own and savings > 1000
  then eligible
""")
PENSIONER = {"members": ["ann"], "age": {"ann": 70}, "savings": 4000, "tenure": "rent"}
COUPLE = {"members": ["ann", "bob"], "age": {"ann": 30, "bob": 31}, "savings": 100, "tenure": "rent"}


def lines(tree):
    return [re.sub(r"  \[[^\[]*\]$", "", line.strip()) for line in tree.how().splitlines()]


def explained(text, statement, **answers):
    return askwhy.parse(text).decide(answers).session().explain(statement)


def test_how_has_the_numbers_the_rule_and_its_source():
    said = lines(BENEFIT.decide(PENSIONER).explain("eligible"))
    assert said[:3] == [
        "the household is eligible",
        "rule qualifies (Handbook 3) applies",
        "savings of 4,000 is at most the limit of 4,500",
    ]
    assert {"ann's age of 70 is at least 60", "the exception does not apply"} <= set(said)


def test_why_not_has_the_actual_and_the_needed_value():
    tree = BENEFIT.decide(PENSIONER | {"savings": 5000}).explain("eligible")
    assert "not met: savings of 5,000 would have to be at most the limit of 4,500" in lines(tree)
    (test,) = [node for _, node in tree.graph.nodes.items() if node["status"] == "false" and "limit" in node["text"]]
    assert (test["kind"], test["actual"], test["operator"], test["needed"]) == ("test", 5000, "<=", 4500)


def test_an_exception_is_told_with_what_it_is():
    assert BENEFIT.decide(PENSIONER | {"tenure": "own"}).reason("eligible") == (
        "rule qualifies (Handbook 3) does not apply: "
        "the exception applies: tenure is own and savings is more than 1,000"
    )


def test_an_aggregate_shows_its_terms_and_an_assumed_answer_says_so():
    said = lines(BENEFIT.decide(COUPLE | {"income": {"ann": 1500, "bob": 1500}}).explain("eligible"))
    assert "the sum of P's income (where P is in members) is 3,000 (1,500 + 1,500)" in said
    assert "1,500 for p = bob" in said
    assert '"Is bob disabled?" has not been answered, so no is assumed' in said


def test_an_unknown_says_what_is_missing_and_nothing_from_a_decided_branch():
    decision = BENEFIT.decide(COUPLE | {"income": {"ann": 100}, "tenure": None})
    tree = decision.explain("eligible")
    assert tree.missing == ["income(bob)"]
    assert [node["name"] for _, node in tree.graph.nodes.items() if node["kind"] == "question"] == ["income"]
    assert decision.reason("eligible") == "missing: income(bob)"


def test_dont_know_is_told_apart_from_not_asked():
    session = BENEFIT.session()
    session.answer("savings", value=askwhy.UNKNOWN)
    assert """"How much has the household saved?" was answered "don't know\"""" in lines(session.explain("eligible"))


def test_every_failing_rule_is_shown_with_the_nearest_miss_first():
    text = """
        ask a "a?" ask b "b?" ask score: number "s?"
        rule two_short: if a and b then ok
        rule far: if score >= 900 then ok
        rule one_short: if a then ok
        rule near: if score >= 60 then ok
    """
    root = explained(text, "ok", a=False, b=False, score=55).root
    assert [child.details["rule"] for child in root.children] == ["near", "far", "one_short", "two_short"]


def test_the_rules_that_failed_stand_beside_the_one_that_held():
    tree = explained('ask a "a?" ask b "b?" rule by_a: if a then ok rule by_b: if b then ok', "ok", a=False, b=True)
    assert [(child.details["rule"], child.status) for child in tree.root.children] == [
        ("by_b", "true"),
        ("by_a", "false"),
    ]
    assert tree.rules() == ["by_b"]


RATES = """
    ask student "Student?" ask senior "Senior?" ask member "Member?"
    value rate: number "the rate" default 100
    rule free priority 9: if senior then rate = 0
    rule reduced priority 5: if student then rate = 50
    rule club: if member then rate = 80
"""


def test_a_value_shows_the_rule_that_won_the_stronger_that_failed_and_the_overridden():
    tree = explained(RATES, "rate", student=True, senior=False, member=True)
    assert [child.text for child in tree.root.children] == [
        "rule reduced gives 50",
        "rule free, which would give 0, does not apply",
        "rule club gives 80, but is overridden: rule reduced has a higher priority",
    ]
    assert tree.rules() == ["reduced"]


def test_a_default_comes_with_why_no_rule_applies():
    tree = explained(RATES, "rate", student=False, senior=False, member=False)
    assert [child.kind for child in tree.root.children] == ["default", "rule", "rule", "rule"]
    assert '"Senior?" was answered no' in tree.summary()


def test_why_not_a_value_shows_the_rule_that_would_give_it():
    said = lines(explained(RATES, "rate = 0", student=True, senior=False))
    assert said[:2] == ["the rate is 50, but would have to be 0", "rule free, which would give 0, does not apply"]


def test_an_unknown_value_shows_what_stands_and_only_the_rules_that_could_change_it():
    assert [child.text for child in explained(RATES, "rate", student=True).root.children] == [
        "rule free, which would give 0, is undecided",
        "rule reduced gives 50, unless an undecided rule gives another value",
    ]


def test_first_says_what_it_passed_over():
    text = """ask a "a?" ask b "b?" value fault: one of [x, y] whichever
        rule one: if a then fault = x  rule two: if b then fault = y"""
    assert "rule one is undecided, but the first rule that holds is taken" in lines(explained(text, "fault", b=True))
    assert "rule two gives y, but is overridden: rule one comes first" in lines(
        explained(text, "fault", a=True, b=True)
    )


TABLE = """
    ask year: one of [2020, 2021, 2022] "Year?"  ask size: integer "Size?"
    table limits source "Annex 1":
      | year | size   | then limit |
      | 2020 | 1      | 1041       |
      | 2020 | 2 to 3 | 1410       |
      | 2021 | 1      | 1064       |
      | 2021 | 2      | 1437       |
      | 2021 | 3      | 1810       |
"""


def test_a_table_is_cited_by_row_and_years_get_no_separator():
    said = lines(explained(TABLE, "limit", year=2021, size=2))
    assert said[1:3] == ["row 4 of table limits (Annex 1) gives 1,437", "year is 2021, as answered"]


def test_no_value_shows_the_nearest_rows():
    tree = explained(TABLE, "limit", year=2022, size=1)
    assert tree.root.text == "limit has no value"
    assert [child.details.get("row") for child in tree.root.children] == [1, 3, 2, None]
    assert "not met: year is 2022, but would have to be 2020" in lines(tree)
    assert lines(tree)[-1] == "2 other rows of table limits do not apply either"


SCORES = """
    fact score(ann, 7), score(bob, 3), score(cy, 7)
    rule all_pass: if all(?n >= 5 for score(_, ?n)) then all_pass
    rule some_top: if any(?n >= 9 for score(?who, ?n)) then some_top
    rule total: then total = sum(?n for score(_, ?n))
    rule worst: then worst = min(?n for score(_, ?n) and ?n > 9)
"""


def test_all_names_the_case_against_it_and_any_each_case_that_fails():
    said = lines(explained(SCORES, "all_pass"))
    assert said[-2:] == ["met: score(bob, 3) is a fact", "not met: N (3) would have to be at least 5"]
    assert sum("would have to be at least 9" in line for line in lines(explained(SCORES, "some_top"))) == 2


def test_equal_terms_each_have_their_fact():
    said = lines(explained(SCORES, "total"))
    assert {"score(ann, 7) is a fact", "score(cy, 7) is a fact"} <= set(said)
    assert said[2].endswith("is 17 (7 + 3 + 7)")


def test_an_aggregate_over_nothing_is_why_there_is_no_value():
    assert lines(explained(SCORES, "worst"))[2].endswith("is more than 9) has no value")


@pytest.mark.parametrize(
    ("wording", "denial"),
    [
        ("{x} is tall", "ann is not tall"),
        ("{x} passes the test", "ann does not pass the test"),
        ("{x} is old or works", "it is not true that ann is old or works"),
        ("{x} is liked by someone", "it is not true that ann is liked by someone"),
        ("a friend who is rich pays for {x}", "it is not true that a friend who is rich pays for ann"),
        ("{{{x}}} is set", "it is not true that {ann} is set"),
    ],
)
def test_a_sentence_is_turned_round_only_where_that_is_safe(wording, denial):
    assert explained(f'relation p(x) "{wording}" fact q(bob) rule r: if q(?x) then p(?x)', "p(ann)").root.text == denial


def test_dates_and_fractions_read_as_such():
    text = 'ask born: date "b?" rule r: if born < 2000-01-01 then early  rule s: then share = 100 / 3'
    assert (
        "born (2001-02-03) would have to be before 2000-01-01" in explained(text, "early", born=date(2001, 2, 3)).how()
    )
    assert explained(text, "share").root.text == "share is 100/3 (about 33.33)"


def test_a_module_call_descends_into_the_modules_own_tree():
    text = "use search fact road(a, b, 2), road(b, c, 3) rule r: if ?w = search.astar(road, a, c) then cost = ?w.cost"
    assert "b to c costs 3" in lines(explained(text, "cost"))


def test_users_text_cannot_drive_a_terminal():
    tree = explained('ask name: text "n?" rule r: if name = "x" then ok', "ok", name="\x1b[2J\nok")
    assert "name is \\x1b[2J\\x0aok, but would have to be x" in tree.reason()
    assert "\x1b" not in str(tree)


def test_the_tree_tells_a_negation_once():
    session = askwhy.parse("fact p(a), p(b), ban(b, 1) rule r: if p(?x) and not ban(?x, _) then ok(?x)").session()
    held, failed = (session.explain(f"ok({who})").outline(depth=9) for who in "ab")
    assert held.count("ban(") == failed.count("ban(") == 1
    assert "✓ nothing matches ban(a, _)" in held
    assert "✗ ruled out: ban(b, 1) is a fact" in failed


def test_a_field_is_told_of_the_thing_and_not_of_its_variable():
    rules = "use search fact road(a, b, 3) rule r: if ?r = search.astar(road, a, b) and ?r.cost < 5 then near"
    assert "the cost of the route, which is 3, is less than 5" in str(askwhy.parse(rules).session().explain("near"))


def test_why_gives_a_negated_question_one_line():
    consultation = (
        askwhy.parse('ask varies "Does it vary?"  rule fixed: if not varies then ok  goal ok').session().consult()
    )
    assert next(consultation.why().why()).count("Does it vary?") == 1
