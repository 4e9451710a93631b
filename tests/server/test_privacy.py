"""A request reaches its own case and the rules, and nothing else of the server's."""

import logging
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import askwhy
from tests.server.serving import FAMILY, client_of, done, refusal

CREDIT = """
ask me: text  ask amount: number
relation customer(id: text, name: text, limit: number)
relation banned(id: text, why: text)
goal within, trusted, clean, covered, by_value, small
rule within: if customer(?id, ?name, ?limit) and ?id = me and amount <= ?limit then within
rule trusted: if amount > 0 unless banned(?id, ?why) and ?id = me then trusted
rule clean: if not (banned(?id, ?why) and ?id = me) or amount < 0 then clean
rule covered: if any(?limit > amount and ?id = me for customer(?id, _, ?limit)) then covered
rule limit_of: if customer(?id, _, ?limit) then limit_of(?id) = ?limit
rule by_value: if limit_of(?id) > amount and ?id = me then by_value
rule small: if amount < 10 then small
"""
ROWS = {
    "customer": [("c1", "ann", 100), ("other2", "other name", 777), ("other3", "other name", 777)],
    "banned": [("other3", "other cause")],
}


@pytest.fixture(scope="module", params=["shared", "fetched"])
def credit(request):
    kb = askwhy.parse(CREDIT)
    if request.param == "shared":
        return client_of(kb.with_facts(**ROWS))
    return client_of(kb.with_sources(customer=lambda: ROWS["customer"], banned=lambda: ROWS["banned"]))


@pytest.mark.parametrize("case", [{"me": "c1", "amount": 500}, {"me": "c1", "amount": 50}, {"amount": 5}, {"me": "c1"}])
def test_no_explanation_shows_another_persons_rows(credit, case):
    unknown = [{"name": name, "value": None} for name in ("me", "amount") if name not in case]
    replies = [
        *(credit.post(path, json={"case": case}) for path in ("/explain", "/consult")),
        credit.post("/explain", json={"case": case, "statement": "within", "format": "html"}),
        credit.post("/report", json={"case": case, "format": "text"}),
        credit.post("/consult/why" if unknown else "/consult", json={"case": case}),
        credit.post("/consult", json={"case": case, "answers": unknown}),
    ]
    for reply in replies:
        assert reply.status_code == 200, reply.text
        assert [word for word in ("other2", "other3", "other name", "other cause") if word in reply.text] == []


@pytest.mark.parametrize(
    "condition",
    [
        "customer(me, ?name, ?limit) and ?limit >= amount",
        "sum(?limit for customer(me, _, ?limit)) > amount",
        "all(?limit < amount for customer(me, _, ?limit))",
        "(customer(me, ?name, _) or banned(me, ?name)) and length(?name) > amount",
        "customer(?id, _, amount * 111) and ?id = me",
        "not (roomy(?id) and ?id = me)",
    ],
)
def test_no_row_is_shown_while_the_key_is_unanswered(condition):
    rules = f"goal ok rule: if {condition} then ok rule: if customer(?id, _, ?n) and ?n > amount then roomy(?id)"
    client = client_of(askwhy.parse(CREDIT.partition("goal")[0] + rules).with_facts(**ROWS))
    for case in {}, {"amount": 7}:
        for path in "/explain", "/consult/why":
            reply = client.post(path, json={"case": case})
            assert reply.status_code == 200 and ("has not been answered" in reply.text or path == "/explain")
            assert not re.search("other(2|3| name| cause)|, 777", reply.text), reply.text


def test_the_cases_own_rows_are_still_explained(credit):
    request = {"case": {"me": "c1", "amount": 500}, "statement": "within", "format": "text"}
    text = credit.post("/explain", json=request).text
    assert "customer(c1, ann, 100)" in text
    assert "amount of 500 would have to be at most" in text


def test_the_hosts_rows_can_be_neither_asked_for_nor_added_to(credit):
    def explained(statement):
        return credit.post("/explain", json={"case": {"me": "c1", "amount": 50}, "statement": statement})

    assert done(explained("limit_of(c1)"))["text"] == "c1's limit of is 100"
    for statement in ("limit_of(other2)", "limit_of", "customer", 'banned(other3, "other cause")'):
        assert refusal(explained(statement)) == (403, "not-allowed")
    for statement in ("customer(?id, _, _)", "customer(c1, ann, 100) and banned(_, _)", "limit_of(me)", "1 < 2"):
        assert refusal(explained(statement)) == (422, "bad-statement")
    assert refusal(credit.post("/what-would-it-take", json={})) == (403, "not-allowed")
    assert refusal(credit.post("/decide", json={"banned": []})) == (422, "not-an-input")
    assert refusal(credit.post("/explain", json={"case": {"banned": []}})) == (422, "not-an-input")
    assert list(credit.get("/openapi.json").json()["components"]["schemas"]["Case"]["properties"]) == ["me", "amount"]


def test_a_statement_calls_neither_the_host_nor_a_module():
    called = []
    rules = """
        use search
        function rate(currency: text): number
        fact road(a, b, 4)
        ask price: number  goal dear
        rule: then euros(?currency) = price * rate(?currency)
        rule: then way(?to) = search.branch_and_bound(road, a, ?to)
        rule: if euros(GBP) > 10 then dear
    """
    client = client_of(askwhy.parse(rules, {"rate": lambda currency: called.append(currency) or 2}))
    for statement in ("euros(USD)", "way(b)", "rate(USD)", "euros(rate(USD))", "euros(search.depth_first(road, a, b))"):
        assert client.post("/explain", json={"case": {"price": 9}, "statement": statement}).status_code in (403, 422)
    assert done(client.post("/explain", json={"case": {"price": 9}, "statement": "euros(GBP)"}))["status"] == "true"
    assert set(called) == {"GBP"}


def test_a_statement_cannot_tell_whether_a_file_exists(tmp_path):
    (tmp_path / "there.bif").write_text("")
    client = client_of(askwhy.parse("use bayes ask p(x) ask q goal q", folder=tmp_path))
    replies = {
        client.post(path, json={field: f'p(bayes.probability("{tmp_path / name}", a, b))'}).text
        for name in ("there.bif", "gone.bif")
        for path, field in [("/explain", "statement"), ("/what-would-it-take", "wanted")]
    }
    assert len(replies) == 1


def test_errors_name_no_path_and_no_line_of_the_rules(tmp_path, caplog):
    def look_up(x):
        raise OSError("cannot open /srv/private.db")

    path = tmp_path / "rules.kb"
    path.write_text("ask x: number goal y\nrule one: then y = 1 / x # a remark\nrule two: if x > 5 then y = 2")
    client = client_of(askwhy.load(path))
    for x, code in [(0, "division-by-zero"), (9, "conflict")]:
        response = client.post("/decide", json={"x": x})
        assert refusal(response) == (422, code)
        assert [word for word in (tmp_path.name, "remark", "1 / x") if word in response.text] == []
    assert tmp_path.name not in client.post("/report", json={"case": {"x": 1}}).text + client.get("/openapi.json").text

    hosted = askwhy.parse("function f(x) ask x: number goal y rule one: then y = f(x)", {"f": look_up})
    with caplog.at_level(logging.WARNING, "askwhy"):
        response = client_of(hosted).post("/decide", json={"x": 1})
    assert (*refusal(response), response.json()["error"]["rule"]) == (502, "host-error", "one")
    assert "private.db" in caplog.text
    assert "private.db" not in response.text

    shared = askwhy.parse("relation r(name, n) ask x: number goal y rule: if r(?name, ?n) and 1 / (?n - x) > 0 then y")
    response = client_of(shared.with_facts(r=[("other name", 1)])).post("/decide", json={"x": 1})
    assert refusal(response) == (422, "division-by-zero")
    assert "other name" not in response.text


def test_requests_at_once_see_nothing_of_each_other(client, snap):
    cases = [FAMILY | {"rent": 20 * n if n % 3 else None} for n in range(48)]
    with ThreadPoolExecutor(16) as threads:
        replies = list(threads.map(lambda case: done(client.post("/decide", json=[case] * 8)), cases))
    for case, reply in zip(cases, replies, strict=True):
        benefit = {"unknown": True} if case["rent"] is None else snap.decide(case)["benefit"]
        assert [each["goals"]["benefit"] for each in reply] == [benefit] * 8
