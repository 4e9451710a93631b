"""Servers for the tests: in the test's own process, on a loopback port that the system picks."""

import json
import socket
import threading
from contextlib import contextmanager
from decimal import Decimal

import uvicorn
from starlette.testclient import TestClient

import askwhy
from askwhy.server import create_app

PATIENT = askwhy.Limits(seconds=600)
FAMILY = {
    "state": "IL",
    "year": 2020,
    "household_size": 3,
    "elderly_or_disabled": False,
    "earned_income": 500,
    "other_income": 500,
    "child_support_paid": 0,
    "dependent_care": 100,
    "rent": 0,
    "home_insurance_and_taxes": 0,
    "utilities": "none",
}
EVERY_TYPE = """\
# Asks for <one> of each type.
term point(x: number, y: number)
ask people: list of text "Who?"
ask age(person): integer from 0 to 130 "How old is {person}?"
ask share: number to 1e30 "What share?"
ask day: date from 2020-01-01 "Which day?"
ask tastes: list of one of [sweet, very_sour] "Which tastes?"
ask month: one of [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12] "Which month?"
ask sizes: list of number "Which sizes?"
ask spot: point "Where?"
ask note: text "Any note?"
goal summary, third
rule summary:
  if all(age(?p) >= 0 for ?p in people) and share > 0 and day > 2020-01-01 and sweet in tastes and month > 0
    and length(sizes) > 0 and spot.x > 0 and note != ""
  then summary = concat(note, " ", share, " ", join(people, "+"), " ", day, " ", month, " ", join(sizes, "+"))
rule third: if summary = _ then third = share / 3
"""


def client_of(kb, limits=PATIENT, **options):
    return TestClient(create_app(askwhy.parse(kb) if isinstance(kb, str) else kb, limits, **options))


def done(response):
    assert response.status_code == 200, response.text
    return json.loads(response.text, parse_float=Decimal)


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


@contextmanager
def running(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False))
        thread = threading.Thread(target=server.run, args=([listener],))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()
