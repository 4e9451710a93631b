"""An amount never vanishes: not by merging with an equal one, and not by having no value."""

import pytest

import askwhy

PAY = "relation pay(who: text, amount: number) goal total "
SUM = PAY + "rule: then total = sum(?a for pay(_, ?a))"
THROUGH = PAY + "rule: if pay(?w, ?a) and ?a > 0 then paid(?w, ?a) rule: then total = sum(?a for paid(_, ?a))"
TWICE = [("kim", 10), ("kim", 10)]
PAYMENTS = "fact payment(jan, kim, 500), payment(feb, kim, 500), payment(jan, lee, 7) "
WAGE = "rule wage: if payment(_, ?p, ?a) then wage(?p, ?a) "
SCORECARD = """ask new_device ask abroad goal total
rule device: if new_device then points(10)
rule far: if abroad then points(10)
rule: then total = sum(?p for points(?p))"""
PRICES = "value price(item): number fact item(a), item(b), price(a) = 1 "


def by_every_driver(text, name="total"):
    """The result of deciding, of chaining backward and of chaining forward, or else the error's code."""

    def forward(kb):
        session = kb.session()
        session.run()
        return session.decision()[name]

    routes = (lambda kb: kb.decide({})[name], lambda kb: kb.session().decision()[name], forward)
    results = []
    for route in routes:
        try:
            results.append(route(askwhy.parse(text)))
        except askwhy.Error as error:
            results.append(error.code)
    assert results.count(results[0]) == 3, results
    return results[0]


@pytest.mark.parametrize(
    "text",
    [
        PAYMENTS + WAGE + "rule: then total = sum(?a for wage(kim, ?a))",
        PAYMENTS + WAGE + "rule: then total = average(?a for wage(_, ?a))",
        PAYMENTS + WAGE + "rule: if wage(?p, ?a) then net(?p, ?a * 0.9) rule: if net(?p, ?n) then kept(?n, ?p) "
        "rule: then total = sum(2 * ?a for kept(?a, _))",
        "fact basket(a, [1, 2]), basket(b, [7, 8]) rule: if basket(_, ?l) then size(length(?l)) "
        "rule: then total = sum(?n for size(?n))",
        "fact job(kim, 5), pension(kim, 5) rule: if job(?p, ?a) or pension(?p, ?a) then income(?p, ?a) "
        "rule: then total = sum(?a for income(_, ?a))",
        "fact job(kim, a), job(kim, b), pay(a) = 5, pay(b) = 5 rule: if job(?p, ?j) then income(?p, pay(?j)) "
        "rule: then total = sum(?a for income(_, ?a))",
        "fact job(kim, 5), income(kim, 5) rule: if job(?p, ?a) then income(?p, ?a) "
        "rule: then total = sum(?a for income(_, ?a))",
        "fact child(a), child(b) rule: if child(?c) then grant(10) rule: then total = sum(?a for grant(?a))",
        "rule: if ?a in [5, 5] then tip(?a) rule: then total = sum(?a for tip(?a))",
        "fact part(top, a, 1), part(a, b, 1), part(a, c, 1), part(b, d, 2), part(c, d, 2) "
        "rule: if part(?x, ?y, ?n) then uses(?x, ?y, ?n) "
        "rule: if part(?x, ?y, ?n) and uses(?y, ?z, ?m) then uses(?x, ?z, ?n * ?m) "
        "rule: then total = sum(?n for uses(top, d, ?n))",
        PAYMENTS + "rule: if payment(_, ?p, ?a) and ?p != ?boss then wage(?boss, ?a) "
        "rule: then total = sum(?a for wage(lee, ?a))",
    ],
    ids=["id", "average", "chain", "computed", "or", "values", "stated", "constant", "list", "recursion", "on demand"],
)
def test_equal_amounts_from_two_sources_are_an_error(text):
    assert by_every_driver(text) == "merged-amounts"


def test_the_error_names_both_sources_and_the_fix():
    with pytest.raises(askwhy.RuleError) as raised:
        askwhy.parse(PAYMENTS + WAGE + "rule: then total = sum(?a for wage(kim, ?a))").decide({})["total"]
    assert "payment(feb, kim, 500) and from payment(jan, kim, 500)" in raised.value.message
    assert "tells them apart" in raised.value.hint


def test_a_reaction_cannot_merge_them_either():
    text = PAYMENTS + "rule: when payment(_, ?p, ?a) do add wage(?p, ?a) rule: then total = sum(?a for wage(_, ?a))"
    with pytest.raises(askwhy.RuleError, match="merged-amounts"):
        askwhy.parse(text).decide({})


@pytest.mark.parametrize(
    ("text", "right"),
    [
        (PAYMENTS + WAGE + "rule: then total = sum(?a for wage(lee, ?a))", 7),
        (PAYMENTS + WAGE + "rule: then total = sum(distinct ?a for wage(_, ?a))", 507),
        (
            "fact earns(kim, 9), earns(lee, 9), child(kim, a), child(kim, b), child(lee, c) "
            "rule: if earns(?p, ?a) and child(?p, _) then parent(?p, ?a) rule: then total = sum(?a for parent(_, ?a))",
            18,
        ),
        (
            "fact young(kim), student(kim), young(lee) rule: if young(?p) then grant(?p, 10) "
            "rule: if student(?p) then grant(?p, 10) rule: then total = sum(?a for grant(_, ?a))",
            20,
        ),
        (
            "fact child(kim, a), child(kim, b), pay(kim) = 9 rule: if child(?p, _) then parent(?p) "
            "rule: then total = sum(pay(?p) for parent(?p))",
            9,
        ),
    ],
    ids=["other rows", "distinct", "one income", "two routes", "looked up"],
)
def test_one_amount_counts_once(text, right):
    assert by_every_driver(text) == right


def test_a_scorecard_waits_for_a_rule_that_could_merge():
    kb = askwhy.parse(SCORECARD)
    partial = kb.decide({"new_device": True})
    assert partial["total"] is askwhy.UNKNOWN and [each.name for each in partial.missing] == ["abroad"]
    assert partial.explain("total").missing
    assert kb.decide({"new_device": True, "abroad": False})["total"] == 10
    with pytest.raises(askwhy.RuleError, match="rule device and from rule far"):
        kb.decide({"new_device": True, "abroad": True})


def test_a_session_follows_a_merge_as_it_comes_and_goes():
    rules = "relation payment(month, who, amount) optional " + WAGE + "rule: then total = sum(?a for wage(_, ?a))"
    session = askwhy.parse(rules).session()
    session.add("payment", "jan", "kim", 5), session.run()
    session.add("payment", "feb", "kim", 5)
    with pytest.raises(askwhy.RuleError, match="merged-amounts"):
        session.run(), session.query("total = ?t")
    session.remove("payment", "jan", "kim", 5), session.run()
    assert list(session.query("total = ?t")) == [{"t": 5}]


@pytest.mark.parametrize("rules", [SUM, THROUGH])
@pytest.mark.parametrize(
    "give",
    [
        lambda text: askwhy.parse(text).decide({"pay": TWICE}),
        lambda text: askwhy.parse(text + " fact pay(kim, 10), pay(kim, 10)"),
        lambda text: askwhy.parse(text).session().add_all("pay", TWICE),
        lambda text: askwhy.parse(text).session().state("pay(kim, 10), pay(kim, 10)"),
        lambda text: askwhy.parse(text).with_facts(pay=TWICE[:1]).with_facts(pay=TWICE[:1]),
        lambda text: askwhy.parse(text + " fact pay(kim, 10)").session().add("pay", "kim", 10),
    ],
)
def test_equal_rows_are_refused_however_they_come(rules, give):
    with pytest.raises(askwhy.Error, match="repeated-row"):
        give(rules)


def test_check_points_the_risk_out():
    def warns(text):
        return [each.code for each in askwhy.check(askwhy.parse(text)).findings] == ["merged-amounts"]

    assert warns(SCORECARD) and warns(PAYMENTS + WAGE + "rule: then total = sum(?a for wage(_, ?a))")
    assert not warns(THROUGH) and not warns(SCORECARD.replace("abroad then points(10)", "abroad then points(20)"))


@pytest.mark.parametrize(
    "rules",
    [
        "rule: then total = sum(?p for item(?i) and ?p = price(?i))",
        "rule: then total = sum(?q for item(?i) and price(?i) = ?p and ?q = 2 * ?p)",
        "rule: unless ?p = price(b) and ?p > 100 then total = 1",
        "rule: if ?p = price(b) and ?p + 1 > 100 then over rule: unless over then total = 1",
        "rule: if item(?i) and ?p = price(?i) then line(?i, ?p) rule: then total = sum(?p for line(_, ?p))",
        "value total default max(?p for item(?i) and ?p = price(?i))",
    ],
)
def test_no_value_does_not_vanish_by_way_of_a_variable(rules):
    assert by_every_driver(PRICES + rules) == "no-value"


@pytest.mark.parametrize(
    "rules",
    [
        "rule: then total = sum(?p for price(_) = ?p)",
        "rule: then total = sum(?p for price(?i) = ?p)",
        "rule: then total = sum(?p for item(?i) and price(?i) = _ and ?p = price(?i))",
        "value total default 1 rule: if price(b) = ?p then total = ?p + 5",
    ],
)
def test_going_over_the_values_that_exist(rules):
    assert by_every_driver(PRICES + rules) == 1


@pytest.mark.parametrize("text", ["min(pay, 12,500)", "max(pay,1,200.50)", "round(12,500)", "item([1,200, 30], 1)"])
def test_a_thousands_separator_is_not_taken_for_a_comma(text):
    with pytest.raises(askwhy.LoadError, match="ambiguous-number"):
        askwhy.parse(f"ask pay: number rule: then v = {text}")


def test_numbers_side_by_side():
    assert by_every_driver("fact p(1,200) rule: if p(?a, ?b) then total = max(?a, ?b, 3) + min(5,100)") == 205


@pytest.mark.parametrize(
    ("listing", "right"),
    [
        ("list(2 * ?w for ?w in [3, 1, 2, 1])", [6, 2, 4, 2]),
        ("list(distinct ?w for ?w in [3, 1, 3, 2] and ?w != 1)", [3, 2]),
        ("list(?a + ?b for ?a in [20, 10] and ?b in [2, 1])", [22, 21, 12, 11]),
        ("list(?n for ?k in [b, a] and n(?k, ?n))", [2, 3, 1]),
        ("list(?n for n(_, ?n))", [1, 2, 3]),
    ],
)
def test_a_list_made_from_a_list_keeps_its_order(listing, right):
    assert by_every_driver(f"fact n(a, 1), n(b, 3), n(b, 2) rule: then total = {listing}") == right


def test_two_files_do_not_share_an_undeclared_name(tmp_path):
    (tmp_path / "housing.kb").write_text("rule a: if wage < 1000 then low")
    (tmp_path / "school.kb").write_text("rule b: if wage < 5000 then low")
    main = 'import "housing.kb" import "school.kb" ask wage: number '
    with pytest.raises(askwhy.LoadError, match=r"two files conclude low.*housing.kb"):
        askwhy.parse(main, folder=tmp_path)
    assert askwhy.parse(main + "relation low", folder=tmp_path).decide({"wage": 3000})["low"] is True


@pytest.mark.parametrize("order", [1, -1])
def test_a_proof_wins_over_an_error_in_any_order(order):
    rules = ["rule: if b then ok ", "rule: if 3 / n <= 1 then ok "][::order]
    kb = askwhy.parse("ask b ask n: integer goal ok " + "".join(rules))
    decision = kb.decide({"b": True, "n": 0})
    assert decision["ok"] is True and decision.explain("ok")
    with pytest.raises(askwhy.RuleError, match="division-by-zero"):
        kb.decide({"b": False, "n": 0})
    facts = "fact " + ", ".join(["n(0)", "n(1)"][::order])
    assert askwhy.parse(f"{facts} goal ok rule: if n(?n) and 3 / ?n > 1 then ok").decide({})["ok"] is True
    with pytest.raises(askwhy.RuleError, match=r"\?n = 0"):
        askwhy.parse(f"{facts} goal ok rule: if n(?n) and 3 / ?n > 5 then ok").decide({})


@pytest.mark.parametrize(
    "rules",
    [
        "value total = sum(?x for ?x in list(?a for wage(kim, ?a)))",
        "value wages = list(?a for wage(?p, ?a) by ?p) value same = wages value total = sum(?x for ?x in same)",
        "rule: then wages(?p) = list(?a for wage(?p, ?a)) rule: if ?x in wages(kim) then got(?x) "
        "value total = average(?x for got(?x))",
    ],
)
def test_amounts_do_not_merge_on_the_way_through_a_list(rules):
    assert by_every_driver(PAYMENTS + WAGE + rules) == "merged-amounts"
    assert by_every_driver(PAYMENTS.replace("feb, kim, 500", "feb, kim, 300") + WAGE + rules) in (400, 800, 807)


def test_a_list_that_is_not_added_up_may_have_merged_rows():
    rules = "value wages = list(?a for wage(kim, ?a)) value total = length(wages) + sum(?x for ?x in [1, 1])"
    assert by_every_driver(PAYMENTS + WAGE + rules) == 3


@pytest.mark.parametrize("rows", [5, 400])
def test_equal_amounts_from_two_rows_of_a_table_do_not_merge(rows):
    table = "".join(f"| >= {low} | yes |\n" for low in range(rows))
    kb = askwhy.parse(
        f"ask x: integer value total = sum(?a for fee(?a)) goal total table t:\n| x | then fee(10) |\n{table}"
    )
    assert kb.decide({"x": 0})["total"] == 10
    with pytest.raises(askwhy.RuleError, match="both from rule t_row_1 and from rule t_row_2"):
        kb.decide({"x": 1})


@pytest.mark.parametrize(
    "rules",
    [
        "rule: if a then points(sum(?p for points(?p)))",
        "rule: if ?t = average(?p for points(?p)) then points(?t)",
        "rule: if bonus(?b) then points(?b)  rule: if a then bonus(sum(?p for points(?p)))",
        "rule: if ?l = list(?p for points(?p)) then points(sum(?x for ?x in ?l))",
    ],
)
def test_a_relation_that_adds_itself_up_is_refused(rules):
    with pytest.raises(askwhy.LoadError) as raised:
        askwhy.parse(f"ask a  rule: if a then points(10)  {rules}  value total = sum(?p for points(?p))")
    assert [error.code for error in raised.value.errors] == ["negative-cycle"]
