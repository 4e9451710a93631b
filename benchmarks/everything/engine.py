"""Jobs for the engine: chaining, deciding, reacting, and keeping up with changes."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from random import randrange
from typing import Any

from benchmarks.everything.jobs import BASE, FLAT, Command, Files, Http, Job, Python, Shell, asking, base, table
from benchmarks.questions import layered_rules

CHANGES = 200
CASES = 200

RUNNING = [Python(lambda kb, n: kb.session().run().came or True), Shell("run"), Command(f"run {BASE}")]


def tree(n: int) -> Files:
    rules = "rule: if edge(?a, ?b) then path(?a, ?b) rule: if path(?a, ?b) and edge(?b, ?c) then path(?a, ?c)"
    return base(rules, edge=[(randrange(node // 8 + 1), node) for node in range(1, n)])


def chain(n: int) -> Files:
    rule = "rule step: if reached(?a) and next(?a, ?b) then reached(?b)"
    return base(rule, "fact reached(0)", next=[(a, a + 1) for a in range(n)])


def inputs() -> dict[str, int]:
    return {f"x{number}": randrange(100) for number in range(100)}


def many_rules(n: int) -> Files:
    return base(layered_rules(n)) | {"case.json": json.dumps(inputs())}


def case(name: str = "case.json") -> Any:
    return json.loads(Path(name).read_text())


def _orders(rules: str, amount: Callable[[], object] = lambda: randrange(1, 500)) -> Callable[[int], Files]:
    """So many orders, from a tenth as many customers, who live in five regions."""
    declared = """
        relation order(id: integer, customer: integer, amount: number) load order from "orders.csv"
        relation customer(id: integer, region: integer) load customer from "customers.csv"
    """
    return lambda n: (
        base(declared, rules)
        | {
            "orders.csv": table("id,customer,amount", [(number, randrange(n // 10), amount()) for number in range(n)]),
            "customers.csv": table("id,region", [(number, number % 5) for number in range(n // 10)]),
        }
    )


def _update(name: str, rules: str, size: int = 2000) -> Job:
    """Orders come and go, with a run after each. The first of each, which builds indexes, is off the clock."""

    def change(session: Any, numbers: range) -> Any:
        for number in numbers:
            for act in session.add, session.remove:
                act("order", -number, number % 10, 500 + number)
                session.run()
        return session

    def typed(numbers: range) -> list[str]:
        changes = [f"{act} order(-{n}, {n % 10}, {500 + n})" for n in numbers for act in ("add", "remove")]
        return [line for each in changes for line in (each, "run")]

    def begin(kb: Any, n: int) -> Any:
        session = kb.session()
        session.run()
        return change(session, first)

    first, rest = range(1, 2), range(2, 2 + CHANGES // 2)
    ways = [
        Python(lambda session, n: change(session, rest), begin),
        Shell(lambda n: typed(rest), lambda n: ["run", *typed(first)]),
    ]
    return Job(f"update-{name}", size, _orders(rules), ways, FLAT)


def _asked_between(name: str, ask: Callable[[Any], object], typed: str) -> Job:
    """A question about one customer after each new order."""

    def change(session: Any, numbers: range) -> Any:
        for number in numbers:
            session.add("order", -number, 3, number)
            assert ask(session)
        return session

    def lines(numbers: range) -> list[str]:
        return [line for number in numbers for line in (f"add order(-{number}, 3, {number})", typed)]

    first, rest = range(1, 3), range(3, 23)
    ways = [
        Python(lambda session, n: change(session, rest), lambda kb, n: change(kb.session(), first)),
        Shell(lambda n: lines(rest), lambda n: lines(first)),
    ]
    return Job(f"update-{name}", 2000, _orders(_SPENT), ways, FLAT)


def _wide(n: int) -> Files:
    fields = [f"f{number}" for number in range(n)]
    rules = f"""
        relation wide({", ".join(f"{field}: integer" for field in fields)}) load wide from "wide.csv"
        rule: if wide(f0: ?id, f1: ?a, f{n - 1}: ?b) and ?a < ?b then rising(?id)
        rule: when wide(f2: ?a) as ?row and ?a < 50 do change ?row (f2: 50)
    """
    rows = [[number, *(randrange(100) for _ in fields[1:])] for number in range(500)]
    return base(rules) | {"wide.csv": table(",".join(fields), rows)}


def _decision_table(n: int) -> Files:
    rows = (f"| z{row // 10} | {row % 10 * 10} to {row % 10 * 10 + 9} | {randrange(99)} |" for row in range(n))
    head = "ask zone: text ask weight: integer goal price table prices:\n| zone | weight | then price |"
    return base(head, *rows) | {"case.json": '{"zone": "z1", "weight": 15}'}


_POLICY = """
ask user: integer
relation member(who: integer, group: integer) open
relation open(group: integer)
fact open(1), open(2), open(3)
goal allowed
rule: if member(?who, ?group) and open(?group) then cleared(?who)
rule: if cleared(user) then allowed
"""


def _shared(
    name: str, size: int, rules: str = "", adds: bool = False, explains: bool = False, count: int = CASES // 4
) -> Job:
    """Cases beside so many shared rows. The first case, which builds indexes, is off the clock."""

    def cases(count: int) -> list[dict[str, Any]]:
        return [{"user": user} | ({"member": [[user, 1 + user % 4]]} if adds else {}) for user in range(count)]

    def decide(kb: Any, count: int) -> list[Any]:
        decisions = map(kb.decide, cases(count))
        return [each.explain("allowed") if explains else each["allowed"] for each in decisions]

    def share(kb: Any, n: int) -> Any:
        kb = kb.with_facts(member=[(who, randrange(10)) for who in range(n)])
        decide(kb, 2)
        return kb

    def post_all(post: Any, n: int) -> object:
        return [post("/explain", {"case": each}) if explains else post("/decide", each) for each in cases(count)]

    # The server lets no case add to the host's rows.
    ways = [Python(lambda kb, n: decide(kb, count), share), *([] if adds else [Http(post_all, share)])]
    return Job(f"shared-{name}", size, lambda n: base(_POLICY, rules), ways, FLAT)


def _with_sources(kb: Any, n: int) -> Any:
    return kb.with_sources(age=lambda person: person % 90, debt=lambda person: [(person, 1, person % 7)])


_SOURCES = """
ask people: integer ask age(person: integer): integer relation debt(person: integer, id: integer, amount: number)
goal owed rule: then owed = sum(?x for ?p in range(1, people) and age(?p) > 17 and debt(?p, _, ?x))
"""
_PACKING = "method pack: if not item(_) do nothing method pack: if item(?n) as ?item do remove ?item, add box(?n), pack"
_SPENT = "rule: if customer(?c, _) then spent(?c) = sum(?x for order(_, ?c, ?x))"
_SHIP = "rule ship: when order(?id, ?c, ?x) and customer(?c, ?r) and not sent(?id) do add sent(?id)"
_COUNTING = "rule: when order(?id, _, ?x) and ?x > 250 and count(?o for order(?o, _, _)) > 5 do add busy(?id)"
_JOINED = "rule: if ?r in range(0, 4) then sales(?r) = sum(?x for order(_, ?c, ?x) and customer(?c, ?r))"
_FIRST_CASE = [
    Python(lambda kb, n: kb.decide(case()).goals),
    Command(f"consult {BASE} --case case.json --json"),
    Http(lambda post, n: post("/decide", case())),
]

JOBS = [
    Job("forward", 1000, tree, RUNNING),
    Job("backward", 1000, chain, asking("reached({n})")),
    Job("backward-listing", 1000, tree, asking("path(0, ?b)")),
    Job(
        "decide",
        200,
        lambda n: base(layered_rules(200)) | {"cases.json": json.dumps([inputs() for _ in range(n)])},
        [
            Python(lambda kb, n: [kb.decide(each).goals for each in case("cases.json")]),
            Http(lambda post, n: post("/decide", case("cases.json"))),
        ],
    ),
    Job("many-rules", 50, many_rules, _FIRST_CASE),
    Job("many-rows-of-a-table", 50, _decision_table, _FIRST_CASE),
    Job(
        "many-reactions",
        30,
        lambda n: base("fact at(0)", *(f"rule: when at({a}) as ?f do remove ?f, add at({a + 1})" for a in range(n))),
        RUNNING,
    ),
    Job("wide", 20, _wide, RUNNING),
    Job("fractions", 1000, _orders(_SPENT, lambda: f"{randrange(500)}.{randrange(100):02}"), asking("spent(?c) = ?x")),
    Job("reactions", 1000, _orders(_SHIP), RUNNING),
    Job("reactions-count", 500, _orders(_COUNTING), RUNNING),
    Job(
        "reactions-quota",
        100,
        _orders("rule: when order(?id, _, _) and count(?s for sent(?s)) < 100000 do add sent(?id) relation sent(id)"),
        RUNNING,
    ),
    Job(
        "reactions-debugged",
        200,
        _orders(_SHIP),
        [Shell("watch sent; trace on; next 3; step 3; break ship; run; unbreak; run; unwatch")],
    ),
    Job(
        "methods",
        300,
        lambda n: base(_PACKING, item=[(number,) for number in range(n)]),
        [Python(lambda kb, n: kb.session().perform("pack").succeeded), Shell("do pack"), Command(f"do {BASE} pack")],
    ),
    _update("join", "rule: if order(?id, ?c, ?x) and ?x > 490 and customer(?c, ?r) then large(?id, ?r)"),
    _update("reaction", _SHIP),
    _update("sum", _SPENT),
    _update("max", "rule: then largest = max(?x for order(_, _, ?x)) rule: if largest > 500 then record"),
    _update("sum-of-join", _JOINED + " rule: if ?r in range(0, 4) and sales(?r) > 0 then selling(?r)"),
    _update("distinct", "rule: if count(distinct ?c for order(_, ?c, _)) > 5 then popular"),
    _update("all", "rule: if all(?x < 500 for order(_, _, ?x)) then modest"),
    _update("count-in-reaction", _COUNTING, 1000),
    _update(
        "total-in-rule",
        "rule: then sales = sum(?x for order(_, _, ?x)) rule: if customer(?c, _) and sales > 9 then paid(?c)",
    ),
    _update("share-of-total", "rule: if order(?id, _, ?x) and ?x > average(?y for order(_, _, ?y)) then big(?id)", 100),
    _update("negation", "rule: if customer(?c, _) and not (order(_, ?c, ?x) and ?x > 490) then thrifty(?c)"),
    _asked_between("queried", lambda session: session.query("spent(3) > 0"), "spent(3) > 0"),
    _asked_between("explained", lambda session: session.explain("spent(3) > 0").how(), "how spent(3) > 0"),
    _shared("facts", 100_000),
    _shared("explained", 10_000, explains=True),
    _shared("added-to", 10_000, adds=True),
    _shared("added-to-explained", 10_000, adds=True, explains=True),
    _shared("reaction", 10_000, "rule: when member(user, ?group) do add seen(?group)"),
    _shared("reaction-on-deduction", 2000, "rule: when cleared(user) do add welcome", count=3),
    _shared(
        "reaction-changing",
        2000,
        "relation joins(who) fact joins(0) rule: when joins(?who) do add member(?who, 1)",
        count=3,
    ),
    Job(
        "sources",
        500,
        lambda n: base(_SOURCES),
        [
            Python(lambda kb, n: kb.decide({"people": n})["owed"], _with_sources),
            Http(lambda post, n: post("/decide", {"people": n}), _with_sources),
        ],
    ),
]
