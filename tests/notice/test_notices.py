import json
import re
from datetime import date

import pytest

import askwhy
from tests.explain.test_documents import command, shell

GRANT = """
    currency GBP
    ask age: integer "How old are you?" called "your age" fixed
    ask savings: money from 0 "How much have you saved?" called "the amount that you have saved"
    ask barred "Have you been barred?" default false
    relation eligible "you can get the grant" else "you cannot get the grant"
    value limit: money "the limit" source "Act, s. 2" default 3000
    value grant: money "your grant" default 0
    goal grant, eligible
    rule older source "Act, s. 3": if age >= 60 then limit = 4500
    rule main source "Act, s. 1": if age >= 18 and savings <= limit unless barred then eligible
    rule amount source "Act, s. 4": if eligible then grant = 900 - 10% * savings
"""


def text(rules, case=(), **options):
    return str(askwhy.parse(rules).decide(dict(case)).notice(**options))


def test_a_refusal_opens_with_the_refusal_and_gives_both_amounts():
    said = text(GRANT, {"age": 30, "savings": 4000})
    assert said.startswith("You cannot get the grant.\nYour grant is £0.\n")
    assert "saved is £4,000. It would have to be at most the limit (£3,000).  [Act, s. 1]" in said
    assert "- If the amount that you have saved were £3,000 or less, instead of £4,000." in said
    assert not re.search(r"s\. [34]|Your age", said)


def test_an_approval_cites_what_applied_and_states_what_was_assumed():
    notice = askwhy.parse(GRANT).decide({"age": 70, "savings": 4000}).notice(seconds=0)
    assert [each.text for each in notice.outcome] == ["Your grant is £500.", "You can get the grant."]
    assert [each[:2] for each in notice.assumptions] == [("Have you been barred?", "no")]
    assert notice.facts == ["Your age is 70. This is at least 60."]
    assert json.loads(notice.to_json())["worksheets"][0][-1]["value"] == 500


def test_an_unknown_outcome_asks_its_questions_and_suggests_nothing():
    notice = askwhy.parse(GRANT).decide({"age": 70, "savings": askwhy.UNKNOWN}).notice()
    assert notice.outcome[1].text == "We cannot decide yet whether you can get the grant."
    assert [each.question for each in notice.needed] == ["How much have you saved?"]
    assert not notice.changes


def test_a_row_that_is_still_open_is_named():
    rules = """
        ask late "Late?" ask night "Overnight?" relation owed(help) "you are owed {help}" goal owed
        rule: if late then owed(meals)  rule: if late and night then owed("a hotel")
    """
    assert text(rules, {"late": True}).startswith(
        "You are owed meals.\nWe cannot decide yet whether you are owed a hotel."
    )
    assert text(rules, {"late": False}).startswith("You are not owed any help.")


def test_finding_no_change_or_running_out_of_time_claims_nothing():
    assert "change" not in text(GRANT, {"age": 12, "savings": 0})
    assert "change" not in text(GRANT, {"age": 30, "savings": 4000}, seconds=1e-9)


def test_the_search_for_changes_never_calls_the_host():
    calls = []
    rules = "function score(n: number): number ask n: number goal ok rule: if score(n) > 5 then ok"
    askwhy.parse(rules, functions={"score": lambda n: calls.append(n) or n}).decide({"n": 1}).notice()
    assert set(calls) == {1}


@pytest.mark.parametrize(
    ("sentence", "denied"),
    [
        ("the flat is not let", "The flat is let."),
        ("you qualify", "You do not qualify."),
        ("the tenant has no income or savings", 'The statement "the tenant has no income or savings" is false.'),
    ],
)
def test_a_denial_is_never_denied(sentence, denied):
    assert text(f'ask a relation r "{sentence}" rule: if a then r goal r', {"a": False}).startswith(denied)


def test_an_exception_is_told_as_what_is_so():
    rules = """
        ask age: integer goal may_enter
        rule adults: if age >= 18 then may_enter
        rule too_old overrides adults source "s. 9": if age > 60 then not may_enter
    """
    said = text(rules, {"age": 70}, seconds=0)
    assert said == "May enter: no.\n\nWhy\n- An exception applies. Age is 70. This is more than 60.  [s. 9]"
    assert "s. 9" not in text(rules, {"age": 30}, seconds=0)


def test_a_special_case_that_fails_is_not_given_as_the_reason():
    rules = """
        ask far ask hours: number goal paid
        value paid: number default 0
        rule: if hours >= 3 then liable
        rule in_full: if liable and hours < 50 then paid = 400
        rule halved overrides in_full: if far then paid = 200
    """
    said = text(rules, {"far": False, "hours": 2}, seconds=0)
    assert said == "Paid is 0.\n\nWhy\n- Liable: no. Hours is 2. It would have to be at least 3."


def test_a_rule_without_conditions_needs_no_reason():
    assert text("rule: then open_today rule: if open_today then ok goal ok") == "Ok: yes.\n\nWhy\n- Open today: yes."


def test_what_a_reaction_added_or_removed_has_reasons():
    rules = """
        relation order(total)  fact on_hold  goal shipped, on_hold
        rule: when on_hold as ?h and order(?t) and ?t < 100 do remove ?h, add shipped
    """
    assert text(rules, {"order": [(5,)]}).count("The total is 5. This is less than 100.") == 2


def test_users_text_stays_text_in_every_format():
    rules = 'ask name: text "Name?" called "the name" goal ok rule: if name != "" then ok'
    notice = askwhy.parse(rules).decide({"name": "<b>*x*|[a](b)\x1b[2J\n# y"}).notice(seconds=0)
    assert "\x1b" not in str(notice) + notice.to_html() + notice.to_markdown()
    assert "&lt;b&gt;*x*" in notice.to_html()
    assert r"\<b\>\*x\*\|\[a\](b)" in notice.to_markdown()
    assert "\n# y" not in notice.to_markdown()
    with pytest.raises(askwhy.InputError, match="no format pdf"):
        notice.render("pdf")


def letter(tmp_path, content):
    (path := tmp_path / "letter.txt").write_text(content, encoding="utf-8")
    return path


def test_a_letter_has_its_own_text_expressions_and_parts(tmp_path):
    own = letter(
        tmp_path,
        "# Grants <Office>\r\n1 High St\r\nLeeds\r\n\r\n{notice.outcome}\r\n"
        "A year is {12 * grant}; {{limit}} {limit}, {eligible}.\r\n{notice.needed}\r\n"
        "##\xa0Appeals\r\n- Write\r\n-\xa0Call",
    )
    notice = askwhy.parse(GRANT).decide({"age": 30, "savings": 1000}).notice(own)
    assert str(notice) == (
        "Grants <Office>\n1 High St\nLeeds\n\nYour grant is £800.\nYou can get the grant.\n\n"
        "A year is £9,600; {limit} £3,000, yes.\n\nAppeals\n- Write\n- Call"
    )
    assert "<h1>Grants &lt;Office&gt;</h1>\n<p>1 High St<br>Leeds</p>\n<h2>Your grant" in notice.to_html()
    assert "A year is not known yet" in text(GRANT, letter=own)


def test_each_mistake_in_a_letter_has_its_place(tmp_path):
    own = letter(tmp_path, "Dear {nmae},\n{notice.reason}\nSee {notice.reasons} {\n{grant +} {?x}\n")
    with pytest.raises(askwhy.LoadError) as raised:
        text(GRANT, letter=own)
    assert [(each.line, each.column) for each in raised.value.errors][:4] == [(1, 7), (2, 1), (3, 5), (3, 22)]
    assert [each.line for each in raised.value.errors[4:]] == [4, 4]
    assert "Did you mean reasons?" in str(raised.value)
    with pytest.raises(askwhy.InputError, match="cannot read"):
        text(GRANT, letter=tmp_path / "absent.txt")
    with pytest.raises(askwhy.InputError, match="this letter is empty"):
        text(GRANT, letter=letter(tmp_path, "\n"))


def test_the_command_and_the_shell(tmp_path):
    given = "state = VA, not elderly_or_disabled, assets = 3000"
    assert command("notice", "snap", "--given", given).stdout.startswith("The household is not eligible.\n")
    own = letter(tmp_path, "{notice.outcome}\nAppeal in 90 days.")
    assert (
        command("notice", "snap", "--given", given, "--letter", str(own), "-o", str(tmp_path / "n.md")).exit_code == 0
    )
    assert (tmp_path / "n.md").read_text(encoding="utf-8").endswith("\n\nAppeal in 90 days.\n")
    assert command("notice", "snap", "--given", given, "--letter", str(own), "-o", str(own)).exit_code == 2
    assert command("notice", "family").exit_code == 2
    said = shell(f"fact {given}", "notice", f"notice {tmp_path}/n.html with {own}", base="snap")
    assert "It would have to be at most the asset limit ($2,250)." in said
    assert "<p>Appeal in 90 days.</p>" in (tmp_path / "n.html").read_text(encoding="utf-8")


def test_an_amount_of_zero_is_explained_by_the_subtraction_that_left_nothing():
    kb = askwhy.parse("""
        currency USD
        ask rent: money "Rent?" called "your rent"
        ask income: money "Income?" called "your income"
        value excess: money "the rent above your share" = max(0, rent - 30% * income)
        value help: money "your help" = min(excess, 400)
        relation helped "you get help" else "you do not get help"
        rule some: if help > 0 then helped
        goal helped
    """)
    text = str(kb.decide({"rent": 850, "income": 3000}).notice())
    assert "Your rent ($850) is no more than 30% of $3,000 (your income) ($900), so nothing is left." in " ".join(
        text.split()
    )


SERVICE = """
    ask status: one of [employee "An employee", other "Self-employed"] "Status?" called "your status" fixed
    ask born: date "Born?" called "your date of birth" fixed
    ask started: date "Started?" called "your start date" fixed
    ask ended: date "Ended?" called "your leaving date" fixed
    value service: integer "your length of service" = years_between(started, add_days(ended, 1))
    value age: integer "your age" = years_between(born, ended)
    value rate: number "your rate"
    value weeks: number "the number of weeks" = rate * service
    value claim_by: date "the last day to claim" = add_days(add_months(ended, 6), -1)
    relation entitled "you can claim"
    goal entitled, weeks, claim_by
    rule: if status = employee and service >= 2 then entitled
    table bands:
      | age      | then rate |
      | < 22     | 0.5       |
      | 22 to 40 | 2         |
      | >= 41    | 3         |
"""


def test_dates_and_ages_are_traced_to_the_dates_that_the_person_gave():
    case = {"status": "employee", "born": date(1990, 3, 10), "started": date(2015, 9, 1), "ended": date(2025, 10, 31)}
    said = text(SERVICE, case, seconds=0)
    assert "Your status is “An employee”." in said
    assert "whole years from your start date (2015-09-01) to 1 day after your leaving date (2025-10-31)." in said
    assert "It is 1 day before 6 months after your leaving date (2025-10-31)." in said
    assert "Your date of birth is 1990-03-10. Your age is 35. This is from 22 to 40." in said


def test_the_reason_for_a_later_goal_names_that_goal():
    assert "Why\n- The last day to claim is 2026-04-29. It is" in text(SERVICE, {"ended": date(2025, 10, 31)})


def test_a_change_says_what_it_leads_to_and_leaves_no_gap_of_cents():
    rules = """currency USD  ask pay: money "Pay?" called "your pay"  relation ok "you can get help"  goal ok
        rule: if {} then ok"""
    said = text(rules.format("pay <= 2000"), {"pay": 1800})
    assert "The decision would be “You cannot get help”:\n- If your pay were more than $2,000, instead of" in said
    assert "“You can get help”:\n- If your pay were less than $2,000," in text(
        rules.format("pay < 2000"), {"pay": 2500}
    )
    assert "were $2,001 or more" in text(rules.format("round(pay) <= 2000"), {"pay": 1800})


def test_many_other_facts_are_a_list():
    rules = """ask base: integer "Base?"  value age(n): integer "your age in year {n} of your service" = base + ?n
        value share(n): number "the share for year {n}"
        value total: number "the total" = sum(share(?n) for ?n in range(1, 9))
        rule: if age(?n) >= 22 then share(?n) = 2  goal total"""
    assert "\n- Your age in year 9 of your service is 39. This is at least 22." in text(rules, {"base": 30})
