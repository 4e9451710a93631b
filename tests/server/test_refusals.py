"""Bad requests are refused with their cause, and slow ones hold up nobody."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed

import httpx2
import pytest
from starlette.testclient import TestClient

import askwhy
from askwhy.knowledge.base import LoadedBase
from askwhy.model.limits import MAX_REQUEST_BYTES
from askwhy.server import create_app, scheduler
from tests.server.serving import FAMILY, PATIENT, client_of, done, refusal

COUNTING = """
ask top: integer  goal reached
fact n(0)
rule next: if n(?x) and ?x < top then n(?x + 1)
rule reach: if n(top) then reached
"""


@pytest.mark.parametrize(
    ("path", "body", "status", "code", "words"),
    [
        ("/decide", "", 400, "bad-json", "line 1, column 1"),
        ("/decide", '{"rent": 1,\n}', 400, "bad-json", "line 2, column 1"),
        ("/decide", '{"rent": NaN}', 400, "bad-json", "NaN"),
        ("/decide", '{"rent": 1, "rent": 2}', 400, "bad-json", "rent two different values"),
        ("/decide", b'{"state": "\xff"}', 400, "bad-json", "UTF-8"),
        ("/decide", "7", 422, "bad-request", "JSON object"),
        ("/decide", '{"rent": "900"}', 422, "wrong-type", "rent must be money"),
        ("/decide", '{"state": "\\ud800"}', 422, "wrong-type", "state must be"),
        ("/decide", '{"rnet": 900}', 422, "unknown-name", "rnet"),
        ("/decide", '{"eligible": true}', 422, "not-an-input", "eligible"),
        ("/decide", '{"rent": 1e99999999999999999999999}', 422, "limit-digits", "4,000 digits"),
        ("/decide", '{"rent": 0e999999999}', 422, "limit-digits", "4,000 digits"),
        pytest.param("/decide", f'{{"rent": {"9" * 10**6}}}', 422, "limit-digits", "4,000", id="long integer"),
        pytest.param("/decide", f'{{"rent": 0.{"9" * 10**6}}}', 422, "limit-digits", "4,000", id="long decimal"),
        pytest.param("/decide", "[" * 101 + "]" * 101, 422, "limit-nesting", "100 deep", id="deep"),
        pytest.param("/decide", "[" * 10**6, 422, "limit-nesting", "100 deep", id="very deep"),
        pytest.param("/decide", f"[{'{},' * 10_000}{{}}]", 413, "limit-cases", "10,000 cases", id="many"),
        pytest.param("/decide", " " * (MAX_REQUEST_BYTES + 1), 413, "limit-body", "5,000,000", id="large"),
        pytest.param("/decide", [b" " * 10**6] * 6, 413, "limit-body", "5,000,000", id="large, in chunks"),
        ("/explain", '{"rent": 900}', 422, "unknown-field", "no field rent"),
        ("/explain", '{"format": "svg"}', 422, "unknown-format", "svg"),
        ("/explain", '{"statement": 1}', 422, "wrong-type", "statement must be text"),
        ("/explain", '{"statement": "elegible"}', 422, "unknown-name", "elegible"),
        pytest.param("/explain", f'{{"statement": "{"(" * 1001}"}}', 422, "limit-statement", "1,000", id="long"),
        ("/consult", '{"answers": [{"name": "rent"}]}', 422, "bad-request", "a value or a reply"),
        ("/consult", '{"answers": [{"name": "rent", "reply": "lots"}]}', 422, "wrong-type", "not an amount"),
        ("/consult", '{"answers": [{"name": "rent", "args": [1], "value": 1}]}', 422, "wrong-arity", "0 arguments"),
        ("/what-would-it-take", '{"fixed": [[]]}', 422, "unknown-name", "question"),
        ("/health", "", 405, "wrong-method", "GET"),
        ("/..%2Fapp.py", "", 404, "not-found", "no such route"),
    ],
)
def test_a_bad_request_is_told_its_cause(client, path, body, status, code, words):
    response = client.post(path, content=iter(body) if isinstance(body, list) else body)
    assert refusal(response) == (status, code)
    assert words in response.json()["error"]["message"]


def test_on_loopback_it_goes_only_by_its_own_names(snap):
    app = create_app(snap, PATIENT, hosts=["Rules.example"])
    local, public = (TestClient(app, base_url=f"http://{address}:8000") for address in ("127.0.0.1", "192.0.2.1"))
    for host in ("localhost:8000", "127.0.0.1:8000", "[::1]:8000", "rules.example"):
        assert local.get("/health", headers={"host": host}).status_code == 200
    for host in ("other.example:8000", "localhost.other.example", "127.0.0.1.other.example"):
        assert refusal(local.get("/", headers={"host": host})) == (400, "unknown-host")
        assert public.get("/health", headers={"host": host}).status_code == 200


def test_another_sites_page_can_neither_post_nor_read(client):
    origin = {"origin": "https://other.example"}
    form = client.post("/decide", content="{}", headers=origin | {"content-type": "text/plain"})
    assert refusal(form) == (415, "not-json")
    leave = client.options("/decide", headers=origin | {"access-control-request-method": "POST"})
    assert leave.status_code == 405
    assert "access-control-allow-origin" not in {
        **leave.headers,
        **client.post("/decide", json=FAMILY, headers=origin).headers,
    }


def test_runaway_rules_are_stopped():
    response = client_of(COUNTING, PATIENT._replace(depth=100)).post("/decide", json={"top": 10**9})
    assert refusal(response) == (422, "limit-depth")
    hurried = client_of(COUNTING, askwhy.Limits(depth=10**9, facts=10**9, seconds=0.02))
    for path, body in [("/decide", {"top": 10**9}), ("/explain", {"case": {"top": 10**9}})]:
        response = hurried.post(path, json=body)
        assert refusal(response) == (422, "limit-time")
        assert "limit of 0.02 s" in response.json()["error"]["message"]


def test_work_that_outlasts_each_stage_starts_again_in_the_next(monkeypatch):
    monkeypatch.setattr(scheduler, "_GLANCE", 1e-9)
    monkeypatch.setattr(scheduler, "_MOMENT", 1e-9)
    decided = done(client_of(COUNTING).post("/decide", json=[{"top": 50}, {"top": -1}]))
    assert [each["goals"]["reached"] for each in decided] == [True, False]


def test_a_slow_case_holds_up_no_other_and_too_many_are_turned_away(monkeypatch):
    monkeypatch.setattr(scheduler, "_THREADS", 2)
    monkeypatch.setattr(scheduler, "MAX_WAITING", 1)
    entered, released = threading.Semaphore(0), threading.Event()

    def look_up(slowly):
        if slowly:
            entered.release()
            released.wait()
        return 1

    rules = "function look_up(slowly: boolean): integer ask slow: boolean goal found rule: then found = look_up(slow)"
    with client_of(askwhy.parse(rules, {"look_up": look_up})) as client, ThreadPoolExecutor(4) as threads:

        def send_slow():
            return threads.submit(client.post, "/decide", json={"slow": True})

        try:
            slow = [send_slow()]
            entered.acquire()
            assert done(client.post("/decide", json={"slow": False}))["goals"] == {"found": 1}
            slow.append(send_slow())
            entered.acquire()
            turned_away = next(as_completed(later := [send_slow(), send_slow()])).result()
            assert (*refusal(turned_away), turned_away.headers["retry-after"]) == (429, "busy", "1")
            assert client.get("/health").status_code == 200
        finally:
            released.set()
        assert sorted(each.result().status_code for each in [*slow, *later]) == [200, 200, 200, 429]


def test_async_sources_run_on_the_hosts_loop_and_within_the_limit():
    async def main():
        loop = asyncio.get_running_loop()

        async def age(person):
            assert asyncio.get_running_loop() is loop
            await (asyncio.Event().wait() if person == "never" else asyncio.sleep(0))
            return 30

        rules = "ask who: text ask age(person): integer goal adult rule: if age(who) >= 18 then adult"
        kb = askwhy.parse(rules).with_sources(age=age)

        async def post(limits, path, body):
            transport = httpx2.ASGITransport(create_app(kb, limits))
            async with httpx2.AsyncClient(transport=transport, base_url="http://localhost") as client:
                return await client.post(path, json=body)

        assert done(await post(PATIENT, "/decide", {"who": "ann"}))["goals"] == {"adult": True}
        assert done(await post(PATIENT, "/consult", {"case": {"who": "ann"}}))["outcome"][0]["status"] == "true"
        assert refusal(await post(askwhy.Limits(seconds=0.05), "/decide", {"who": "never"})) == (422, "limit-time")

    asyncio.run(main())


def test_a_list_of_cases_that_starts_again_goes_on_where_it_stopped(monkeypatch, tmp_path):
    decide, sizes = LoadedBase.decide, []

    def out_of_time_once(kb, case, limits):
        sizes.append(case["size"])
        if len(sizes) == 3:
            raise askwhy.LimitError("limit-time", "out of time")
        return decide(kb, case, limits)

    monkeypatch.setattr(scheduler, "_GLANCE", 60)
    monkeypatch.setattr(scheduler, "_MOMENT", 60)
    monkeypatch.setattr(LoadedBase, "decide", out_of_time_once)
    kb, log = askwhy.parse("ask size: integer goal twice value twice = 2 * size"), tmp_path / "decisions.log"
    client = TestClient(create_app(kb, askwhy.Limits(seconds=60), log=log))
    replies = client.post("/decide", json=[{"size": size} for size in range(4)]).json()
    assert [reply["goals"]["twice"] for reply in replies] == [0, 2, 4, 6]
    assert sizes == [0, 1, 2, 2, 3]
    assert [json.loads(line)["outcome"]["twice"] for line in log.read_text().splitlines()] == [0, 2, 4, 6]
