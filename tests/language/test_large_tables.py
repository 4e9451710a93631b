"""A table that is held as data means what its rows mean as rules."""

import pickle
import random
from datetime import date
from decimal import Decimal

import pytest

import askwhy
from askwhy.language import decision_tables
from askwhy.model import table_rows

DECLARATIONS = """
currency USD
ask zone: one of [home, near, far] "Zone?"
ask code: text "Code?"
ask weight: number "Weight?"
ask sent: date "Sent?"
ask urgent "Urgent?"
value ratio = 12 / weight
"""
INPUTS = {
    "zone": ["home", "near", "far"],
    "code": ["A 1", "B2", "C3", "D4"],
    "weight": [Decimal(half) / 2 for half in range(-2, 19) if half],
    "sent": [date(2027, 1, day) for day in (1, 10, 20)],
    "urgent": [True, False],
}


def random_row(rng, ranked):
    low, high = sorted(rng.sample([-1, 0, 1, 2.5, 3, 4, 6, 8], 2))
    cells = [
        rng.choice(["-", *INPUTS["zone"] * 3, "home, far", "not near"]),
        rng.choice(["-", '"A 1"', '"B2"', '"C3"', '"B2", "C3"'] + ['"A 1"', '"C3"'] * 4),
        rng.choice([f"{low} to {high}"] * 6 + [f"[{low}..{high})", f"> {low}", f"<= {high}", f"[{low}, {high}]", "-"]),
        rng.choice(["-"] * 8 + [">= 2027-01-10", ">= 2027-01-15"]),
        rng.choice(["-"] * 8 + ["yes", f"{'no':6}"]),
        *([str(rng.randrange(3))] if ranked else []),
        rng.choice(["1", "2.50", "3", "3", "3", "2 * weight"]),
        rng.choice(["yes", "yes", "-"]),
    ]
    return f"  | {' | '.join(cells)} |" + rng.choice(["", "  # 12 to 3"])


def random_table(rng, policy):
    ranked = policy == "priority"
    declared = {"first": "value price first", "whichever": "value price whichever"}.get(policy, "value price")
    if policy == "whichever":
        declared += "\nrule last: if urgent then price = 3"
    collect = " collect sum" if policy == "collect" else ""
    header = f"  | zone | code | weight | sent | urgent |{' priority |' * ranked} then price | then listed |"
    rows = "\n".join(random_row(rng, ranked) for _ in range(rng.choice([5, 16])))
    return f"{DECLARATIONS}{declared}\ntable prices{collect}:\n{header}\n{rows}\ngoal price, listed\n"


def both_ways(text, monkeypatch):
    as_rules = askwhy.parse(text)
    monkeypatch.setattr(table_rows, "_WORTH_AN_INDEX", 0)
    monkeypatch.setattr(decision_tables, "MOST_ROWS_AS_RULES", 0)
    return as_rules, askwhy.parse(text)


def outcome(kb, case):
    try:
        decision = kb.decide(case)
        return [repr(decision[goal]) for goal in ("price", "listed")], sorted(map(str, decision.missing))
    except askwhy.Error as error:
        return error.code


@pytest.mark.parametrize("policy", ["unique", "first", "whichever", "priority", "collect"])
@pytest.mark.parametrize("seed", range(2))
def test_random_tables_decide_alike(policy, seed, monkeypatch):
    rng = random.Random(f"{policy}{seed}")
    as_rules, as_data = both_ways(random_table(rng, policy), monkeypatch)
    for trial in range(40):
        case = {name: rng.choice(values) for name, values in INPUTS.items() if rng.random() < 0.9}
        expected = outcome(as_rules, case)
        assert outcome(as_data, case) == expected, case
        if trial < 2 and expected != "conflict":
            assert "table row" not in str(as_data.decide(case).explain())


def rates(rows, last=""):
    lines = "".join(f'  | "Z{row // 10}" | [{row % 10}..{row % 10 + 1}) | {row}.25 |\n' for row in range(rows))
    head = 'currency USD\nask zone: text "Zone?"\nask weight: number "Weight?"\nvalue rate: money from 0\ngoal rate\n'
    return f"{head}table rates:\n  | zone | weight | then rate |\n{lines}{last}"


@pytest.fixture(scope="module")
def large():
    return askwhy.parse(rates(2000))


def test_the_row_that_matches_is_named(large):
    decision = pickle.loads(pickle.dumps(large)).decide({"zone": "Z77", "weight": 2.5})
    assert decision["rate"] == Decimal("772.25")
    assert "row 773 of table rates gives $772.25" in str(decision.explain())


def test_the_nearest_rows_are_shown_when_none_matches(large):
    assert "weight of 50 would have to be less than 10" in str(large.decide({"zone": "Z77", "weight": 50}).explain())


def test_a_missing_input_is_asked_for(large):
    tree = str(large.decide({"weight": 2}).explain())
    assert "missing: zone" in tree
    assert "further undecided rows of table rates" in tree


def test_a_row_is_explained_by_its_name(large):
    session = large.session()
    session.tell({"zone": "Z0", "weight": 1})
    assert "zone" in str(session.explain_rule("rates_row_1999"))


def test_a_conflict_names_both_rows():
    kb = askwhy.parse(rates(400, '  | "Z3" | [0..5) | 1.25 |\n'))
    with pytest.raises(askwhy.Error, match=r"rates_row_33 \(line 40\) and \$1.25 by rule rates_row_401"):
        kb.decide({"zone": "Z3", "weight": 2})["rate"]


@pytest.mark.parametrize(
    ("row", "code"),
    [
        ('| "Z" | [5..1) | 1.25 |', "empty-range"),
        ('| "Z" | [1..5) | -1.25 |', "wrong-type"),
        ('| "Z" | 1,000 | 1.25 |', "bad-table"),
        ("| 7 | [1..5) | 1.25 |", "type-clash"),
    ],
)
def test_a_bad_row_is_an_error_at_its_line(row, code):
    with pytest.raises(askwhy.LoadError) as raised:
        askwhy.parse(rates(400, f"  {row}\n"))
    assert [(error.code, error.span.line) for error in raised.value.errors] == [(code, 408)]


def test_a_minus_sign_before_a_power_applies_to_the_power(monkeypatch):
    text = f"{DECLARATIONS}table t:\n  | weight | then n |\n  | 1 | 3 ^ 2 |\n  | 2 | -3 ^ 2 |\ngoal n\n"
    assert [kb.decide({"weight": 2})["n"] for kb in both_ways(text, monkeypatch)] == [-9, -9]


@pytest.mark.parametrize(
    ("header", "good", "bad", "code"),
    [
        ("weight", "1, 3", "1, 2 - 3", "bad-table"),
        ("weight", "(1) to (3)", "(3) to (1)", "empty-range"),
        ("zone", "far to near", "near to far", "empty-range"),
        ("then m", 'matches(code, "a")', 'matches(code, "(")', "bad-pattern"),
    ],
)
def test_a_bad_cell_is_found_below_a_good_one_of_the_same_form(header, good, bad, code, monkeypatch):
    monkeypatch.setattr(decision_tables, "MOST_ROWS_AS_RULES", 0)
    text = f"{DECLARATIONS}table t:\n  | {header} | then n |\n  | {good} | 1 |\n"
    askwhy.parse(text)
    with pytest.raises(askwhy.LoadError) as raised:
        askwhy.parse(f"{text}  | {bad} | 2 |\n")
    assert [error.code for error in raised.value.errors] == [code]


def test_a_misspelt_choice_is_found_in_any_row(monkeypatch):
    monkeypatch.setattr(decision_tables, "MOST_ROWS_AS_RULES", 0)
    with pytest.raises(askwhy.LoadError, match=r'cannot be "?hom'):
        askwhy.parse(f'{DECLARATIONS}table t:\n  | zone | then n |\n  | "far" | 1 |\n  | "hom" | 2 |\n')


def test_keys_and_items_are_looked_up(monkeypatch):
    text = """
        entity person
        ask people: list of person "Who?"
        value bonus(who: person): number
        table bonuses:
          | ?p    | then bonus(?p) |
          | "kim" | 1              |
          | "lee" | 2              |
        value total = sum(bonus(?p) for ?p in people)
        goal total
    """
    case = {"people": [{"id": "lee"}, {"id": "kim"}]}
    assert [kb.decide(case)["total"] for kb in both_ways(text, monkeypatch)] == [3, 3]


def test_the_deep_check_sees_each_row(monkeypatch):
    pytest.importorskip("z3")

    _, as_data = both_ways(rates(4, '  | "Z0" | [3..5) | 1.25 |\n'), monkeypatch)
    assert any("row 5 of table rates" in each.message for each in askwhy.check(as_data, deep=True).findings)


def test_reading_one_digit_leaves_the_zero_byte_alone(monkeypatch):
    both_ways('ask n: number "N?"\ntable t:\n  | n | then share |\n  | 1 | 7% |\n', monkeypatch)
    assert bytes([0])[0] == 0


@pytest.mark.parametrize("ending", ["", "# 1 | 2"])
@pytest.mark.parametrize("code", ["a", "a | 7 | b", "# 7"])
def test_a_bar_in_a_text_or_a_comment_starts_no_column(code, ending, monkeypatch):
    rows = "\n".join(f'| "{code} {n}" | {n} to {n + 1} | {n}.5 | {ending}' for n in range(3))
    for kb in both_ways(f"{DECLARATIONS}table prices:\n| code | weight | then price |\n{rows}", monkeypatch):
        assert [kb.decide({"code": f"{code} {n}", "weight": 2})["price"] for n in range(3)] == [None, 1.5, 2.5]


def test_the_earliest_bad_cell_of_a_file_is_reported(tmp_path):
    (tmp_path / "t.csv").write_text("zone,code,then price\nhome,a,1\nhome,any,2\nany,a,3\nhome,any,4\n")
    with pytest.raises(askwhy.LoadError, match="line 3, column code"):
        askwhy.parse('ask zone: text ask code: text table prices from "t.csv"', folder=tmp_path)


def test_a_message_shows_a_cell_as_it_is_written(monkeypatch):
    monkeypatch.setattr(decision_tables, "MOST_ROWS_AS_RULES", 0)
    with pytest.raises(askwhy.LoadError, match=r"day is a date, but 46433 \+ 1 is a number"):
        askwhy.parse("ask day: date table t:\n  | day | then n |\n  | 46433 + 1 | 1 |\n")
