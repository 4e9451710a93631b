import copy
import random

import pytest

import askwhy
from tests.bases.test_snap import ROWS, inputs
from tests.notice.checker import check, double_negatives

PEOPLE = ["kim_a", "lee_b", "max_c"]


def expression(rng, names, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice([*names, *names, "0", str(rng.randrange(1, 900))])
    one, other = (expression(rng, names, depth - 1) for _ in range(2))
    return rng.choice(
        [
            f"({one} + {other})",
            f"({one} - {other})",
            f"({one} + {other} - {rng.choice(names)})",
            f"({rng.randrange(1, 99)}% * {one})",
            f"({one} * head_count)",
            f"({one} / {rng.choice([2, 3, 12])})",
            f"(-{one})",
            f"min({one}, {other})",
            f"max({one}, {other}, 0)",
            f"round({one}, {rng.choice([0, 2])}, {rng.choice(['half_up', 'half_even', 'up', 'down'])})",
            f"round_to({one}, 5, {rng.choice(['up', 'down'])})",
            f"{rng.choice(['floor', 'ceiling', 'to_cents', 'with_bonus'])}({one})",
            f"marginal({one}, [[0, 10%], [300, 12%], [1000, 22%]])",
            f"(if {one} > {other} then {one} else {other} + 7)",
            f"{rng.choice(['sum', 'average'])}(own_pay(?who_is) + {rng.choice(names[:2])} for ?who_is in all_people)",
            "sum(?gift_size for was_given(_, ?gift_size))",
        ]
    )


def program(rng):
    """It has no wording at all."""
    text = """
        currency USD
        ask first_pay: money  ask second_pay: money  ask head_count: integer
        ask all_people: list of text  ask own_pay(some_one): money
        relation was_given(to_whom, gift_size: money)
        fact was_given(kim_a, 40), was_given(lee_b, 12.5)
        value to_cents(raw_sum: money): money routine default round(?raw_sum, 2)
        value with_bonus(base_sum: money): money = ?base_sum * 110% + 5
    """
    names = ["first_pay", "second_pay"]
    for number in range(4):
        name, body = f"step_{'abcd'[number]}", expression(rng, names, rng.randrange(1, 4))
        text += f"value {name}: money {rng.choice(['', '', 'key'])} "
        if rng.random() < 0.5:
            text += f"= {body}\n"
        else:
            text += (
                f"default 0\nrule secret{number}: if ?so_far = {body} and ?so_far > -500 then {name} = ?so_far * 2\n"
            )
        names.append(name)
    return f"{text} rule secret: if step_c <= step_b + 100 then is_within_limit\ngoal is_within_limit, step_d"


@pytest.mark.parametrize("seeds", [range(20), range(20, 40)])
def test_every_worksheet_adds_up_and_no_identifier_appears(seeds):
    sums = 0
    for seed in seeds:
        rng = random.Random(seed)
        kb = askwhy.parse(program(rng))
        for _ in range(2):
            first, second, *pays = (rng.choice([0, rng.randrange(3000), rng.randrange(9999) / 4]) for _ in range(5))
            case = {"first_pay": first, "second_pay": second, "head_count": rng.randrange(4), "all_people": PEOPLE}
            notice = kb.decide(case | {"own_pay": dict(zip(PEOPLE, pays, strict=True))}).notice(seconds=0)
            sums += check(notice.to_dict())
            assert "secret" not in str(notice), seed
            assert not double_negatives(str(notice)), seed
    assert sums > 100


def test_every_published_snap_case_fits_a_page_and_adds_up():
    snap = askwhy.load("snap")
    for row in ROWS:
        notice = snap.decide(inputs(row)).notice(seconds=0)
        check(notice.to_dict())
        # Five lines are kept for what would change the decision.
        assert len(str(notice).splitlines()) <= 45, row["id"]


def test_the_checker_notices_any_wrong_amount():
    kb = askwhy.parse("""
        currency USD  ask pay: money  ask rent: money  goal help
        value spare: money = pay - round(15% * pay) - rent
        value help: money = round(min(spare, 300) / 7)
    """)
    right = kb.decide({"pay": 1003, "rent": 800}).notice().to_dict()
    assert check(right) == 4
    for place, line in enumerate(right["worksheets"][0]):
        wrong = copy.deepcopy(right)
        wrong["worksheets"][0][place]["amount"] = "$5"
        wrong["text"] += f" $5  {line['label']}"
        with pytest.raises(AssertionError):
            check(wrong)


def rows(rules, case):
    notice = askwhy.parse(rules).decide(case).notice(seconds=0)
    check(notice.to_dict())
    return [(line.operation, line.label, line.amount) for sheet in notice.worksheets for line in sheet]


def test_a_zero_folds_away_unless_it_is_key():
    rules = "ask a: number ask b: number value extra: number {} = 2 * b value total = a + extra + 5 goal total"
    assert [label for _, label, _ in rows(rules.format(""), {"a": 1, "b": 0})] == ["A", "A set amount", "Total"]
    assert ("add", "Extra", "0") in rows(rules.format("key"), {"a": 1, "b": 0})
    assert " key " in askwhy.format_text(rules.format("key"))


def test_a_fixed_limit_shows_only_where_it_binds():
    rules = "ask rent: number value cap = 500 value help = min(rent, cap) + 1 goal help"
    assert ("at most", "Cap", "500") in rows(rules, {"rent": 700})
    assert "Cap" not in str(rows(rules, {"rent": 400}))


def test_a_run_of_months_is_one_line():
    rules = """
        ask today: date  as of today  ask pay: number varies  goal total
        value total = sum((pay / 10) on ?month for ?month in months(2026-01-01, 2026-12-31))
    """
    found = rows(rules, {"today": "2027-01-01", "pay": {"2026-01-01": 900, "2026-09-01": 1200}})
    assert [amount for _, _, amount in found[-3:]] == ["720", "480", "1,200"]


def test_a_long_sum_and_a_deep_recursion_stay_short():
    people = [f"p{number}" for number in range(300)]
    rules = "ask people: list of text ask pay(p): number value total = sum(pay(?p) for ?p in people) goal total"
    assert rows(rules, {"people": people, "pay": dict.fromkeys(people, 2)})[-2] == (
        "add",
        "The 276 other amounts",
        "552",
    )
    deep = askwhy.parse("value f(n): number default f(?n - 1) * 2 + ?n rule: then f(0) = 1 goal f(400)")
    notice = deep.decide({}).notice()
    check(notice.to_dict())
    assert not notice.complete
    assert len(str(notice).splitlines()) <= 200


WEEKLY = """
    currency GBP
    ask weeks: integer  ask children: integer  ask income: money
    value step: money = 200
    value share: percent "the share" = min(100%, floor((income - 60000) / step) * 1%)
    value paid: money "the benefit" = sum(25.60 + (children - 1) * {rate} for ?week in range(1, weeks))
    value charge: money "your charge" = paid * share
    goal charge
"""


def weekly_notice(rate):
    notice = askwhy.parse(WEEKLY.format(rate=rate)).decide({"weeks": 52, "children": 3, "income": 69_750}).notice()
    check(notice.to_dict())
    return notice


def test_equal_terms_of_a_sum_are_worked_out_once():
    notice = weekly_notice("16.95")
    lines = [(line.operation, line.value) for sheet in notice.worksheets for line in sheet]
    assert notice.complete and ("multiply", 52) in lines and len(lines) < 15


def test_a_long_calculation_does_not_crowd_out_a_short_one():
    notice = weekly_notice("(?week + income - children * weeks) * 2 + min(income, ?week, 9) + children * income")
    assert not notice.complete and "£60,000" in str(notice)
