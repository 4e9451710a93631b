"""Text has one normal form wherever it enters, and a time zone is never dropped."""

from datetime import datetime, timedelta, timezone

import pandas as pd
import pytest

import askwhy

APART, JOINED = "Jose\u0301", "Jos\u00e9"
BANNED = "ask name: text relation banned(name: text) rule: if not banned(name) then ok goal ok "
SEEN = f'relation seen(name: text) rule: if seen("{JOINED}") then found goal found '


def test_a_file_and_a_case(tmp_path):
    (tmp_path / "b.csv").write_text(f"name\n{APART}\n", encoding="utf-8")
    (tmp_path / "a.kb").write_text(BANNED + 'load banned from "b.csv"')
    kb = askwhy.load(tmp_path / "a.kb")
    assert [kb.decide({"name": name})["ok"] for name in (APART, JOINED, "Jose")] == [False, False, True]


@pytest.mark.parametrize("written", [f'"{APART}"', APART, r'"Jose\u0301"'])
@pytest.mark.parametrize("others", [0, 2000])
def test_text_in_a_base(written, others):
    facts = "".join(f'fact banned("n{number}")\n' for number in range(others))
    assert askwhy.parse(f"{BANNED}\n{facts}fact banned({written})\n").decide({"name": JOINED})["ok"] is False


@pytest.mark.parametrize("typed", [": text", ""])
@pytest.mark.parametrize(
    "rows",
    [
        [APART],
        [(APART,)],
        [{"name": APART}],
        [(APART,), *((f"n{n}",) for n in range(100))],
        pd.DataFrame({"name": [APART]}),
    ],
    ids=["bare", "tuple", "mapping", "bulk", "frame"],
)
def test_rows_from_python(rows, typed):
    assert askwhy.parse(SEEN.replace(": text", typed)).decide({"seen": rows})["found"] is True


def test_keys_choices_and_lists():
    kb = askwhy.parse(
        f"ask age(who: text): integer ask pick: one of [{JOINED}, Ann] ask all: list of text "
        f'rule: if age("{JOINED}") = 3 and pick in all then ok goal ok'
    )
    assert kb.decide({"age": {APART: 3}, "pick": APART, "all": [APART]})["ok"] is True


@pytest.mark.parametrize("space", ["\xa0", "\u202f"])
@pytest.mark.parametrize("others", [0, 2000])
def test_a_no_break_space_is_a_space_in_values_and_stays_in_wording(space, others, tmp_path):
    name = f"Ann{space}Lee"
    (tmp_path / "b.csv").write_text(f"name\n{name}\n", encoding="utf-8")
    facts = "".join(f'fact banned("n{number}")\n' for number in range(others))
    for listed in ('load banned from "b.csv"', f'fact banned("{name}")', f'rule: if name = "{name}" then banned(name)'):
        kb = askwhy.parse(f"{BANNED}\n{facts}{listed}\n", folder=tmp_path)
        assert [kb.decide({"name": each})["ok"] for each in (name, "Ann Lee", "Ann")] == [False, False, True]
    assert askwhy.parse(f'ask age "Âge{space}?" goal age').decide({}).missing[0].text == f"Âge{space}?"


def test_a_host_function():
    text = f'function who: text rule: if who = "{JOINED}" then ok goal ok'
    assert askwhy.parse(text, functions={"who": lambda: APART}).decide({})["ok"] is True


@pytest.mark.parametrize(
    "made", [r'concat("Jose", "\u0301")', r'join(["Jose", "\u0301"])', r'replace("Jose!", "!", "\u0301")']
)
def test_text_that_rules_make(made):
    assert askwhy.parse(f'rule: if {made} = "{JOINED}" then ok goal ok').decide({})["ok"] is True


@pytest.mark.parametrize("hours", [12, 0, -11])
def test_a_zone_is_not_dropped(hours):
    kb = askwhy.parse("ask a: date rule: if a = 2027-05-04 then same goal same")
    assert kb.decide({"a": datetime(2027, 5, 4)})["same"] is True
    with pytest.raises(askwhy.InputError):
        kb.decide({"a": datetime(2027, 5, 4, tzinfo=timezone(timedelta(hours=hours)))})
