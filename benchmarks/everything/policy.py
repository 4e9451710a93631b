"""Jobs for what real policy needs: dated law, entities, notices, converted rules, and the replay of decisions."""

from __future__ import annotations

import json
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path
from random import choice, randrange
from typing import Any

import askwhy
from benchmarks.eitc_conformance import filer
from benchmarks.everything.engine import case
from benchmarks.everything.jobs import BASE, FLAT, Command, Files, Http, Job, Python, Shell, Way, base, table

Json = dict[str, Any]
_RECORDS = 100


def _day(number: int) -> str:
    return str(date(2000, 1, 1) + timedelta(number))


def _amount(most: int) -> float:
    return randrange(100 * most) / 100


def _lines(records: list[Json]) -> str:
    return "".join(f"{json.dumps(record)}\n" for record in records)


def _records(name: str) -> list[Json]:
    return list(map(json.loads, Path(name).read_text().splitlines()))


def _batching(cases: str) -> list[Way]:
    return [
        Python(lambda kb, n: not askwhy.batch(kb, cases, "out.csv", workers=1).errors, name="python, batch"),
        Shell(f"batch {cases} out.csv"),
        Command(f"batch {BASE} {cases} -o out.csv --strict --workers 1"),
    ]


def _many_cases(name: str, size: int, rules: Callable[[], Files], one_case: Callable[[], Json]) -> Job:
    ways = [
        Python(lambda kb, n: [kb.decide(each).goals for each in _records("cases.jsonl")]),
        *_batching("cases.jsonl"),
        Http(lambda post, n: post("/decide", _records("cases.jsonl"))),
    ]
    return Job(name, size, lambda n: {**rules(), "cases.jsonl": _lines([one_case() for _ in range(n)])}, ways)


def _in_shell(n: int) -> list[str]:
    """The shell takes no nested case, so it resumes a session that has it."""
    session = askwhy.load(BASE).session()
    session.tell(case())
    session.save("saved.json")
    return ["resume saved.json"]


def _one_case(name: str, size: int, files: Callable[[int], Files]) -> list[Job]:
    """Deciding it, and writing its notice."""
    deciding = [
        Python(lambda kb, n: kb.decide(case()).explain().how()),
        Shell("result; how", _in_shell),
        Command(f"consult {BASE} --case case.json"),
        Http(lambda post, n: post("/explain", {"case": case(), "format": "text"})),
    ]
    writing = [
        Python(lambda kb, n: str(kb.decide(case()).notice())),
        Shell("notice", _in_shell),
        Command(f"notice {BASE} --case case.json"),
        Http(lambda post, n: post("/notice", {"case": case()})),
    ]
    return [Job(name, size, files, deciding), Job(f"notice-{name}", size, files, writing)]


def _bundled(name: str) -> Files:
    return {BASE: askwhy.bundled()[name].read_text()}


# Dates


def _allowance(months: int) -> Files:
    """A rate that changes each half year, and back pay for all the months."""
    rates = " ".join(f"since {_day(30 * month)} = {_amount(90)}" for month in range(0, months, 6))
    rules = f"""
        currency USD ask claim_date: date ask income: money from 0 varies as of claim_date
        value rate: money {rates} value allowance: money default 0 rule: if income <= 1500 then allowance = rate
        value back_pay: money = sum(allowance on ?month for ?month in months({_day(0)}, claim_date))
        goal allowance, back_pay
    """
    return base(rules)


def _claim(months: int, changes: int) -> Json:
    history = {_day(30 * months * change // changes): _amount(2000) for change in range(changes)}
    return {"claim_date": _day(30 * months - randrange(30)), "income": history}


def _long_claim(n: int) -> Files:
    return {**_allowance(n), "case.json": json.dumps(_claim(n, n))}


_TIMELINE = [
    Python(lambda kb, n: kb.decide(case()).timeline(*map(date.fromisoformat, (_day(0), _day(30 * n))))),
    Shell(lambda n: [f"timeline {_day(0)} to {_day(30 * n)}"], _in_shell),
    Command(lambda n: [f"timeline {BASE} --case case.json --from {_day(0)} --to {_day(30 * n)}"]),
]


def _long_timeline(n: int) -> Files:
    files = _long_claim(n)
    return {**files, BASE: files[BASE].replace("goal allowance, back_pay", "goal allowance")}


# Entities

_HOME = """
    currency USD entity person, job
    ask people: list of person ask age(person): integer ask carer(person): person optional
    ask jobs(person): list of job ask pay(job): money from 0
    value earnings: money = sum(pay(?j) for ?p in people and age(?p) >= 16 and ?j in jobs(?p))
    rule: if all(age(?p) >= 16 or carer(?p) != null for ?p in people) then cared_for
    goal earnings, cared_for
"""


def _home(people: int) -> Json:
    def person(number: int) -> Json:
        jobs = [{"pay": _amount(2000)} for _ in range(randrange(3))]
        return {"name": f"Name{number}", "age": randrange(80), "carer": f"Name{randrange(people)}", "jobs": jobs}

    return {"people": list(map(person, range(people)))}


def _filer() -> Json:
    given = filer(randrange(60_000), randrange(4), filing_status=choice(["single", "joint", "head_of_household"]))
    found: Json = json.loads(json.dumps(given, default=str))
    return found


# Converters


def _converting(name: str, size: int, file: str, text: Callable[[int], str]) -> Job:
    ways = [Python(lambda kb, n: askwhy.convert(file)), Shell(f"convert {file}"), Command(f"convert {file}")]
    return Job(f"convert-{name}", size, lambda n: {file: text(n)}, ways)


def _dmn(decisions: str) -> str:
    given = '<inputData id="x" name="x"><variable name="x" typeRef="number"/></inputData>'
    namespace = "https://www.omg.org/spec/DMN/20191111/MODEL/"
    return f'<definitions xmlns="{namespace}" name="m" namespace="urn:m">{given}{decisions}</definitions>'


def _decision(name: str, needed: str, logic: str) -> str:
    link = f'<required{"Input" if needed == "x" else "Decision"} href="#{needed}"/>'
    needs = f"<informationRequirement>{link}</informationRequirement>"
    return f'<decision id="{name}" name="{name}"><variable name="{name}" typeRef="number"/>{needs}{logic}</decision>\n'


def _dmn_table(n: int) -> str:
    rule = "<rule><inputEntry><text>[{}..{})</text></inputEntry><outputEntry><text>{}</text></outputEntry></rule>\n"
    rules = "".join(rule.format(10 * row, 10 * row + 10, _amount(500)) for row in range(n))
    columns = '<input><inputExpression typeRef="number"><text>x</text></inputExpression></input><output/>'
    return _dmn(_decision("fee", "x", f"<decisionTable>{columns}{rules}</decisionTable>"))


def _dmn_chain(n: int) -> str:
    def step(number: int, before: str) -> str:
        text = f"if {before} > {randrange(500)} then {before} - {_amount(9)} else max([{before} * 2, 1])"
        return _decision(f"step{number}", before, f"<literalExpression><text>{text}</text></literalExpression>")

    return _dmn("".join(step(number, f"step{number - 1}" if number else "x") for number in range(n)))


def _clips_facts(n: int) -> str:
    facts = "".join(f"(order (id {number}) (amount {_amount(500)}))\n" for number in range(n))
    rule = "(defrule large (order (id ?i) (amount ?a&:(> ?a 400))) => (assert (large ?i)))"
    return f"(deftemplate order (slot id) (slot amount)) {rule} (deffacts orders {facts})"


# Records

_CREDIT = """
    ask customer: integer ask amount: number relation account(customer: integer, limit: number)
    load account from "accounts.csv" goal approved rule: if account(customer, ?limit) and amount <= ?limit then approved
"""


def _credit(accounts: int, cases: int) -> Files:
    rows = table("customer,limit", ((number, _amount(900)) for number in range(accounts)))
    given = [{"customer": randrange(accounts), "amount": _amount(900)} for _ in range(cases)]
    return {**base(_CREDIT), "accounts.csv": rows, "cases.jsonl": _lines(given)}


def _filers(n: int) -> Files:
    return {**_bundled("eitc"), "cases.jsonl": _lines([_filer() for _ in range(n)])}


def _logged(files: Files) -> Files:
    """With the records of its cases, and with accounts that have changed since, if it has any."""
    for name, text in files.items():
        Path(name).write_text(text)
    kb = askwhy.load(BASE)
    log = _lines([kb.decide(each).record() for each in _records("cases.jsonl")])
    later = {"accounts.csv": files["accounts.csv"] + "-1,0\n"} if "accounts.csv" in files else {}
    return {**files, **later, "log.jsonl": log}


def _recording(name: str, size: int, files: Callable[[int], Files], needs: int = 10) -> list[Job]:
    def warmed(kb: Any, n: int) -> Any:
        """The first record of a base hashes its rows."""
        kb.decide(_records("cases.jsonl")[0]).record()
        return kb

    recording = [
        Python(lambda kb, n: _lines([kb.decide(each).record() for each in _records("cases.jsonl")]), warmed),
        Http(lambda post, n: post("/decide", _records("cases.jsonl")), warmed, log="log.jsonl"),
    ]
    replaying = [Python(lambda kb, n: [kb.replay(each).goals for each in _records("log.jsonl")], warmed)]
    return [
        Job(f"record-{name}", size, files, recording, needs),
        Job(f"replay-{name}", size, lambda n: _logged(files(n)), [*replaying, *_batching("log.jsonl")], needs),
    ]


JOBS = [
    _many_cases("dates-cases", 100, lambda: _allowance(12), lambda: _claim(12, 3)),
    *_one_case("dates-versions", 30, _long_claim),
    Job("dates-timeline", 30, _long_timeline, _TIMELINE),
    _many_cases("entities-cases", 100, lambda: base(_HOME), lambda: _home(randrange(1, 6))),
    _many_cases("entities-eitc", 100, lambda: _bundled("eitc"), _filer),
    *_one_case("entities-people", 50, lambda n: {**base(_HOME), "case.json": json.dumps(_home(n))}),
    _converting("dmn-table", 200, "model.dmn", _dmn_table),
    _converting("dmn-decisions", 30, "model.dmn", _dmn_chain),
    _converting("clips-facts", 300, "rules.clp", _clips_facts),
    *_recording("eitc", 50, _filers),
    *_recording("shared", 50, lambda n: _credit(1000, n)),
    *_recording("among-many", 3000, lambda n: _credit(n, _RECORDS), FLAT),
]
