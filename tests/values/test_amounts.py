"""Money, percentages, periods and labels, through each interface."""

import io
import json
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, ROUND_UP, Decimal
from fractions import Fraction
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

import askwhy
from askwhy.cli.group import askwhy as main
from askwhy.model.builtins import BUILTINS
from askwhy.values import PERCENT, Type, displayed, exact, from_python
from tests.server.serving import client_of

BASES = Path(__file__).parent / "bases"
HEAD = """currency USD
ask rent: money per month from 0
ask salary: money per year
ask share: percent from 0% to 100%
ask hours: number per week
ask state: one of [IL "Illinois", VA "Virginia"]
"""
CASE = {"rent": 1200, "salary": 11399, "share": Decimal("0.15"), "hours": 30, "state": "IL"}


def base(text=""):
    return askwhy.parse(HEAD + text)


def cli(*words, stdin=None):
    result = CliRunner().invoke(main, list(map(str, words)), input=stdin)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.parametrize("name", ["money", "times"])
def test_the_examples_pass_before_and_after_formatting(name, tmp_path):
    copy = tmp_path / "base.kb"
    copy.write_text((BASES / f"{name}.kb").read_text())
    assert "tests passed" in cli("test", copy)
    cli("fmt", copy)
    assert "tests passed" in cli("test", copy)


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("rent", "$1,200"),
        ("rent + 34.5", "$1,234.50"),
        ("salary / 14", "about $814.21"),
        ("-rent", "-$1,200"),
        ("share * rent", "$180"),
        ("rent * (1 + share)", "$1,380"),
        ("12 * rent - salary", "$3,001"),
        ("rent / salary", "1200/11399"),
        ("share / 12", "1.25%"),
        ("share / 7", "about 2.14%"),
        ("share * share", "2.25%"),
        ("share * 200", "30"),
        ("max(0, floor(rent / 7))", "$171"),
        ("sum(?x for ?x in [rent, 5])", "$1,205"),
        ("[rent, 5]", "[$1,200, $5]"),
        ('join([5%, 7.65%], " or ")', "5% or 7.65%"),
        ('concat("pay ", rent, " in ", state)', "pay $1,200 in IL"),
    ],
)
def test_an_amount_is_shown_by_its_inferred_type(expression, text):
    kb = base(f"rule: then v = {expression} rule: then shown = text(v) rule: then direct = text({expression}) goal v")
    decision = kb.decide(CASE)
    assert decision["shown"] == decision["direct"] == text


@pytest.mark.parametrize(
    ("currency", "amount", "text"),
    [
        ("EUR", "1234.5", "€1,234.50"),
        ("JPY", "1234.5", "about ¥1,235"),
        ("KWD", "1.5", "KWD 1.500"),
        ("UYW", "1.5", "UYW 1.5000"),
        ("UYI", "1.5", "about UYI 2"),
        ("INR", "-0.25", "-₹0.25"),
        ("USD", "0.999", "about $1.00"),
    ],
)
def test_currencies(currency, amount, text):
    assert displayed(exact(Fraction(amount)), Type("money", currency=currency)) == text


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("rule: if rent > 30% * salary then a", "unit-clash"),
        ("rule: then a = rent + salary", "unit-clash"),
        ("rule: then a = rent - share", "unit-clash"),
        ("rule: then a = rent + hours", "unit-clash"),
        ("rule: then a = min(rent, 5, salary)", "unit-clash"),
        ("rule: if ?x > salary and ?x = rent then a", "unit-clash"),
        ("rule: if salary in [rent, 0] then a", "unit-clash"),
        ("value a: money per year rule: then a = round(rent)", "unit-clash"),
        ("value a: money default 5%", "unit-clash"),
        ("rule: then a = rent rule: if a > salary then b", "unit-clash"),
        ("rule: if state = IL then a = rent rule: if state = VA then a = salary", "unit-clash"),
        ("rule: then a = sum(?x for ?x in [rent, salary])", "unit-clash"),
        ("fact rent = 5%", "unit-clash"),
        ("ask a: percent from 0 to 100", "unit-clash"),
        ("ask a: money per fortnight", "unknown-period"),
        ("ask a: text per year", "wrong-type"),
        ("currency EUR", "two-currencies"),
        ("currency usd", "unknown-currency"),
        ("rule: then a = round(rent, 2, nearest)", "not-a-choice"),
        ("rule: then a = marginal(rent, [[100, 10%], [0, 5%]])", "bad-scale"),
        ("rule: then a = marginal(salary, [[0, 10%], [rent, 12%]])", "unit-clash"),
        ("rule: then a = marginal(salary, [[rent, 10%]])", "unit-clash"),
        ("rule: then a = marginal(5, [[salary, 10%], [rent, 12%]])", "unit-clash"),
        ("rule: then a = marginal(salary, [[10%, 0], [12%, 10_000]])", "unit-clash"),
        ("value scale = [[0, 10%], [rent, 12%]] rule: then a = marginal(salary, scale)", "unit-clash"),
        ("rule: then scale = [[0, 10%], [rent, 12%]] rule: then a = marginal(salary, scale)", "unit-clash"),
        ('ask a: one of [x "Same", y "same"]', "repeated-item"),
    ],
)
def test_load_errors_have_a_place(text, code):
    with pytest.raises(askwhy.LoadError) as caught:
        base(text)
    assert [(error.code, error.span.line) for error in caught.value.errors] == [(code, 7)]


@pytest.mark.parametrize(("name", "code"), [("periods", "unit-clash"), ("no_offset", "no-offset")])
def test_the_refused_examples(name, code):
    with pytest.raises(askwhy.LoadError) as caught:
        askwhy.load(BASES / f"{name}.kb")
    assert [error.code for error in caught.value.errors] == [code]


def test_money_needs_a_currency():
    with pytest.raises(askwhy.LoadError, match="currency USD"):
        askwhy.parse("ask a: money")


def test_the_new_words_are_still_names():
    kb = askwhy.parse(
        "term time(h) term money(n) ask currency: text ask per: time value percent default 1 fact of(money(2)) "
        "rule: then day_of_year(?d) = ?d + 1 "
        'rule: if currency = "x" and per.h = day_of_year(percent) and of(money(2)) then ok goal ok, currency'
    )
    assert kb.decide({"currency": "x", "per": askwhy.Term("time", [2])})["ok"] is True


@pytest.mark.parametrize(
    ("mode", "rounding"),
    [("half_up", ROUND_HALF_UP), ("half_even", ROUND_HALF_EVEN), ("up", ROUND_UP), ("down", ROUND_DOWN)],
)
def test_rounding_agrees_with_decimal(mode, rounding):
    for number in (Decimal(n) / 1000 for n in range(-260, 260)):
        wanted = number.quantize(Decimal("0.01"), rounding)
        assert BUILTINS["round"].call(exact(number), 2, mode) == wanted
        assert BUILTINS["round_to"].call(exact(number * 500), 5, mode) == wanted * 500


def test_explanations():
    kb = base(
        'relation paid(who: text, amount: money) "{who} paid {amount}" fact paid(ann, 1000.5), paid(bob, 20) '
        "rule: then tax = max(0, marginal(salary, [[0, 10%], [10_000, 12%]]) - 100) "
        "rule: if rent <= 1500 and state = IL and tax > 0 and sum(?a for paid(_, ?a)) > salary / 14 "
        "and rent + 0.001 > 1200 then ok goal ok"
    )
    text = kb.decide(CASE).explain().render("text")
    for line in [
        "rent of $1,200 is at most $1,500",
        "state is Illinois",
        "10% of the $10,000 above $0 and up to $10,000 is $1,000",
        "12% of the $1,399 above $10,000 is $167.88",
        "the greater of $0 and ($1,167.88 - $100) = $1,067.88",
        "ann paid $1,000.50",
        "($1,000.50 + $20)",
        "which is about $814.21",
        "which is $1,200.001, is more than $1,200",
    ]:
        assert line in text


def test_a_phrase_shows_the_fields_of_its_term_by_their_types():
    kb = base('term fee(amount: money) "a fee of {amount}" rule: then said = text(fee(3.5)) goal said')
    assert kb.decide({})["said"] == "a fee of $3.50"


def test_print_and_messages():
    kb = base('rule: when rent > 0 do print "{rent} at {share} in {state}" rule: then a = refuse("not ", salary / 14)')
    session = kb.session()
    session.state("rent = 1200, share = 15%, state = IL")
    assert session.run().printed == ["$1,200 at 15% in Illinois"]
    with pytest.raises(askwhy.RuleError, match=r"not about \$814.21"):
        kb.decide(CASE)["a"]
    with pytest.raises(askwhy.InputError, match=r"percent from 0% to 100%, but is 1,500%"):
        kb.decide(CASE | {"share": 15})


@pytest.mark.parametrize(
    ("name", "reply", "value"),
    [
        ("share", "15%", Fraction(15, 100)),
        ("share", "15", Fraction(15, 100)),
        ("share", "0.5", Fraction(5, 1000)),
        ("share", "$15", None),
        ("share", "150", None),
        ("rent", "$1,200", 1200),
        ("rent", "1,200", 1200),
        ("rent", "USD 1,200.50", Fraction(2401, 2)),
        ("rent", "€1200", None),
        ("rent", "15%", None),
        ("state", "virginia", "VA"),
        ("state", "va", "VA"),
    ],
)
def test_typed_answers(name, reply, value):
    consultation = base(f"goal {name}").session().consult()
    if value is None:
        with pytest.raises(askwhy.InputError):
            consultation.reply(reply)
    else:
        consultation.reply(reply)
        assert consultation.outcome[name] == value


@pytest.mark.parametrize("value", [0, 2, Fraction(1, 3), Fraction(-765, 10_000)])
def test_a_percentage_reads_back_from_its_cell(value):
    assert askwhy.tables.parse_text(PERCENT.cell(exact(value)), PERCENT) == value


def test_the_command_line_and_a_batch(tmp_path):
    kb, cases = tmp_path / "a.kb", tmp_path / "cases.csv"
    kb.write_text(HEAD + "rule: then due = rent * share rule: then half = share / 2 goal due, half, state")
    assert cli("query", kb, "rent / 7", "--given", "rent = 1200") == "rent / 7 = about $171.43\n"
    assert "due: $180" in cli("consult", kb, stdin="$1,200\n15\nIllinois\n")
    cases.write_text('rent,share,state\n"$8,230",15%,Illinois\n100,0.5,VA\n100,15,VA\n')
    askwhy.batch(askwhy.load(kb), cases, output := io.StringIO())
    rows = output.getvalue().splitlines()
    assert ",1234.50,7.5%,IL," in rows[1]
    assert ",50.00,25%,VA," in rows[2]
    assert "ambiguous" in rows[3]


@pytest.mark.parametrize(
    ("cell", "layout", "fits"), [(0.15, "0%", True), (0.15, "General", True), (15, "General", False)]
)
def test_percent_cells_of_a_workbook(tmp_path, cell, layout, fits):
    book = openpyxl.Workbook()
    book.active.append(["name", "rate"])
    book.active.append(["vat", cell])
    book.active["B2"].number_format = layout
    book.save(tmp_path / "r.xlsx")
    (path := tmp_path / "a.kb").write_text('relation r(name: text, rate: percent) load r from "r.xlsx"')
    if fits:
        assert askwhy.load(path).session().query("r(vat, 15%)").status == "true"
    else:
        with pytest.raises(askwhy.Error, match="15% or 1,500%"):
            askwhy.load(path)


def test_the_server_gives_back_a_reply_that_means_the_same():
    client = client_of(base("rule: if share > 10% and state = IL then ok goal ok"))
    state = client.post("/consult", json={"answers": [{"name": "share", "reply": "15"}]}).json()
    assert [(each["said"], each["reply"]) for each in state["history"]] == [("15%", "15%")]
    assert state["answers"][0]["value"] == 0.15
    assert state["question"]["type"]["choices"][0] == {"value": "IL", "text": "Illinois"}


def test_suggestions_and_what_if():
    kb = base("rule: if rent * share <= 150 then ok rule: then due = rent / 7 goal ok, due")
    decision = kb.decide(CASE)
    assert "rent of at most $1,000 instead of $1,200" in str(decision.what_would_it_take("ok"))
    assert "due: about $171.43 -> $100" in str(decision.what_if("rent = 700"))


def test_a_deep_check_follows_rounding_and_scales(tmp_path):
    (path := tmp_path / "a.kb").write_text(
        HEAD + "rule a: if marginal(salary, [[0, 10%], [1000, 50%]]) = 300 and round_to(salary, 1000, up) != 2000 "
        "then never rule b: if round(rent, 0, half_even) = 2 and rent > 2.49 then sometimes goal never, sometimes"
    )
    found = json.loads(CliRunner().invoke(main, ["check", str(path), "--deep", "--json"]).output)
    assert [each["rule"] for each in found["findings"] if each["rule"]] == ["a"]


@pytest.mark.parametrize("text", ["1.200", "1,200", "€1.200"])
def test_three_digits_after_a_mark_are_ambiguous_in_euros(text, tmp_path):
    (tmp_path / "pay.csv").write_text(f'pay\n"{text}"\n', encoding="utf-8")
    (path := tmp_path / "a.kb").write_text('currency EUR relation r(pay: money) load r from "pay.csv"')
    with pytest.raises(askwhy.Error, match="ambiguous"):
        askwhy.load(path)


def test_a_deep_check_covers_the_example():
    assert "Not fully analysed" not in cli("check", BASES / "money.kb", "--deep")


def test_an_answer_with_a_history_is_shown_by_its_type():
    kb = askwhy.parse("currency EUR ask day: date as of day ask pay: money varies rule: if pay > 0 then ok goal ok")
    decision = kb.decide({"day": "2026-06-01", "pay": {"2026-01-01": 900, "2026-05-01": 1200}})
    assert "pay is €1,200 from 2026-05-01" in decision.explain().render("text")
    history, euros = decision.session().answers["pay", ()], Type("money", currency="EUR")
    assert displayed(from_python(history), euros) == "€900 since 2026-01-01, then €1,200 since 2026-05-01"


def test_a_collecting_table_keeps_one_unit():
    table = "table a collect sum:\n| rent | then a |\n| > 0 | rent |\n| > 1 | {} |\nvalue b = text(a)"
    assert base(table.format("5")).decide({"rent": 10})["b"] == "$15"
    with pytest.raises(askwhy.LoadError, match="unit-clash"):
        base(table.format("salary"))


def test_a_typed_amount_with_a_sign_and_three_decimals_is_refused():
    talk = askwhy.parse("ask rent: number goal rent").session().consult()
    with pytest.raises(askwhy.InputError, match="ambiguous"):
        talk.reply("€1.200")
    talk.reply("1.200")
    assert talk.decision["rent"] * 10 == 12


def test_a_band_may_start_at_an_amount_in_the_same_unit():
    kb = askwhy.parse(HEAD + "value band = [0, 10%] rule: then tax = marginal(salary, [band, [12 * rent, 20%]])")
    assert kb.decide({"salary": 2000, "rent": 100})["tax"] == 120 + 160
