"""Jobs for all that surrounds the engine: loading, explaining, consulting, the tools and the shell."""

from __future__ import annotations

import json
import random
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import askwhy
from askwhy.knowledge.base import loaded_base
from benchmarks import workbench
from benchmarks.everything.engine import case, chain, inputs, many_rules, tree
from benchmarks.everything.jobs import BASE, FLAT, SQUARE, Command, Files, Http, Job, Python, Shell, base, table
from benchmarks.questions import layered_rules


def _loading(name: str, size: int, files: Any) -> Job:
    def renamed(n: int) -> Files:
        return {"fresh.kb" if file == BASE else file: text for file, text in files(n).items()}

    ways = [Python(lambda kb, n: askwhy.load("fresh.kb")), Shell("load fresh.kb"), Command("query fresh.kb 1=1")]
    return Job(f"load-{name}", size, renamed, ways)


def _employees(n: int) -> Files:
    rows = [[workbench.employee(random, number, cents=True)] for number in range(n)]
    return base(workbench.DECLARATION, 'load employee from "t.csv"') | {"t.csv": table(workbench.EMPLOYEE, rows)}


def _households(n: int) -> Files:
    snap = askwhy.bundled()["snap"]
    files = {path.name: path.read_text() for path in snap.parent.glob("snap*") if path.is_file()}
    cases = table(workbench.HOUSEHOLD, [[workbench.household(random, number)] for number in range(n)])
    rules = snap.read_text()
    return files | {BASE: rules, "old.kb": rules.replace("30% * net_income", "31% * net_income"), "cases.csv": cases}


def _tested(n: int) -> Files:
    rules = "ask income: number value tax default 0 rule: if income > 100 then tax = income / 10"
    incomes = [random.randrange(101, 9999) for _ in range(n)]
    return base(rules, *(f'test "t{at}": given income = {x} expect tax = {x}/10' for at, x in enumerate(incomes)))


def _form(n: int) -> Files:
    """So many questions, all of which are needed."""
    asks = (f'ask q{at} "Is part {at} sound?" rule: if q{at} then sound({at})' for at in range(n))
    goal = f"goal passes rule: if all(sound(?k) for ?k in range(0, {n - 1})) then passes"
    return base(*asks, goal) | {"case.json": json.dumps({f"q{at}": True for at in range(n)})}


def _party(n: int) -> Files:
    rules = """
        ask members: list of text ask age(person): integer from 0 to 130 goal admitted
        rule: if all(age(?p) >= 18 for ?p in members) then admitted
    """
    ages = {f"p{at}": random.randrange(18, 90) for at in range(n)} | {"p1": 12}
    return base(rules) | {"case.json": json.dumps({"members": list(ages), "age": ages})}


def _given(n: int) -> list[str]:
    def facts(name: str, value: Any) -> list[str]:
        if isinstance(value, dict):
            return [f"{name}({key}) = {each}" for key, each in value.items()]
        return [f"{name} = {json.dumps(value)}"]

    return ["add " + ", ".join(fact for item in case().items() for fact in facts(*item))]


def _consult(kb: Any, replies: list[str]) -> Any:
    consultation = kb.session().consult()
    for reply in replies:
        consultation.answer(None if reply == "unknown" else json.loads(reply))
    return consultation


def _consult_by_http(post: Any, replies: list[str]) -> None:
    state = json.loads(post("/consult", {}))
    for reply in replies:
        answer = {"name": state["question"]["name"], "value": None if reply == "unknown" else json.loads(reply)}
        state = json.loads(post("/consult", {"answers": [*state["answers"], answer]}))


def _consulting(name: str, size: int, files: Any, replies: Any, needs: int = 10) -> Job:
    ways = [
        Python(lambda kb, n: _consult(kb, replies(n))),
        Shell(lambda n: ["consult", *replies(n)]),
        Command(f"consult {BASE}", replies),
        Http(lambda post, n: _consult_by_http(post, replies(n))),
    ]
    return Job(f"consult-{name}", size, files, ways, needs)


def _explaining(name: str, size: int, files: Any, statement: str, verb: str) -> Job:
    ways = [
        Python(lambda kb, n: kb.session().explain(statement.format(n=n)).how()),
        Shell(f"{verb} {statement}; how all"),
        Command(f"explain {BASE} '{statement}'"),
        Http(lambda post, n: post("/explain", {"statement": statement.format(n=n), "format": "text"})),
    ]
    return Job(name, size, files, ways)


def _told(kb: Any, n: int) -> Any:
    session = kb.session()
    session.tell(case())
    return session


def _filled(kb: Any, n: int) -> Any:
    session = kb.session()
    session.add_all("edge", [(-node, node) for node in range(n)])
    session.run()
    return session


def _fork(session: Any, n: int) -> bool:
    for number in range(10):
        fork = session.fork()
        fork.add("edge", number, "new")
        assert fork.query(f"path({number}, new)").status == "true"
    return True


def _resume(session: Any, n: int) -> Any:
    session.save("saved.json")
    return session.kb.resume("saved.json")


def _completer(kb: Any, n: int) -> Any:
    from askwhy.repl.completion import ShellCompleter
    from askwhy.repl.shell import Shell as Repl
    from askwhy.repl.workspace import Workspace
    from askwhy.workbench.teaching import Draft

    loaded = loaded_base(kb)
    return ShellCompleter(Repl(Workspace(Draft.of(loaded), loaded.session())))


def _complete(completer: Any, n: int) -> bool:
    from prompt_toolkit.completion import CompleteEvent
    from prompt_toolkit.document import Document

    typed = ["", "na", "how name1", "rules r", "name3(", "rule: if na"] * 5
    return all(list(completer.get_completions(Document(text), CompleteEvent())) for text in typed)


def _starting(name: str, *arguments: str) -> Job:
    def start(kb: Any, n: int) -> object:
        return subprocess.run([sys.executable, "-m", "askwhy", *arguments], check=True, capture_output=True)

    return Job(name, 10, chain, [Python(start, name="process")], FLAT)


def _names(n: int) -> Files:
    return base(*(f"fact name{at}(a{at})" for at in range(n)), "rule r: if name1(?x) then named(?x)")


def _day(n: int) -> date:
    return _FIRST_DAY + timedelta(n)


_FIRST_DAY = date(2026, 1, 1)
_DATED = "ask today: date as of today goal age value age = years_between(2000-06-01, today)"
_CASE = f"{BASE} --case case.json"

JOBS = [
    _starting("start-up", "query", BASE, "reached(5)"),
    _starting("start-up-help", "--help"),
    Job("bases", 1, lambda n: {}, [Command("bases"), Shell("bases")], FLAT),
    _loading("rules", 50, many_rules),
    _loading("facts", 2000, chain),
    _loading("table", 3000, _employees),
    _loading("names", 300, _names),
    Job("check", 50, many_rules, [Python(lambda kb, n: askwhy.check(kb)), Shell("check"), Command(f"check {BASE}")]),
    Job(
        "check-deep",
        10,
        _form,
        [Python(lambda kb, n: askwhy.check(kb, deep=True)), Shell("check deep"), Command(f"check {BASE} --deep")],
    ),
    Job(
        "fmt",
        50,
        many_rules,
        [Python(lambda kb, n: askwhy.format_text(Path(BASE).read_text())), Shell("fmt"), Command(f"fmt {BASE}")],
    ),
    Job("map", 50, many_rules, [Python(lambda kb, n: str(kb.map())), Shell("map"), Command(f"map {BASE}")]),
    Job(
        "test", 40, _tested, [Python(lambda kb, n: askwhy.run_tests(kb).passed), Shell("test"), Command(f"test {BASE}")]
    ),
    Job(
        "test-coverage",
        10,
        _tested,
        [
            Python(lambda kb, n: askwhy.run_tests(kb, coverage=True).passed),
            Shell("coverage"),
            Command(f"test {BASE} --coverage"),
        ],
    ),
    Job(
        "batch",
        1000,
        _households,
        [
            Python(lambda kb, n: askwhy.batch(kb, "cases.csv", "out.csv")),
            Shell("batch cases.csv out.csv"),
            Command(f"batch {BASE} cases.csv -o out.csv"),
        ],
    ),
    Job(
        "diff",
        100,
        _households,
        [
            Python(lambda kb, n: [askwhy.diff(askwhy.load("old.kb"), kb, "cases.csv")]),
            Shell("diff old.kb cases.csv"),
            Command(f"diff old.kb {BASE} cases.csv"),
        ],
    ),
    _explaining("how", 200, chain, "reached({n})", "how"),
    _explaining(
        "how-many-rules",
        10,
        lambda n: base(layered_rules(n), *(f"fact {k} = {v}" for k, v in inputs().items())),
        "outcome",
        "how",
    ),
    _explaining(
        "why-not", 100, lambda n: {BASE: chain(n)[BASE].replace("reached(0)", "reached(-1)")}, "reached({n})", "why not"
    ),
    _explaining(
        "how-sum", 300, lambda n: base("rule: then total = sum(?b for next(_, ?b))", chain(n)[BASE]), "total", "how"
    ),
    _explaining("why-not-among-many", 1000, tree, "path(1, 0)", "why not"),
    Job(
        "export",
        100,
        chain,
        [
            Python(lambda kb, n: kb.session().explain(f"reached({n})").to_html()),
            Shell("reached({n}); export why.html"),
            Command(f"explain {BASE} reached({{n}}) -o why.html"),
            Http(lambda post, n: post("/explain", {"statement": f"reached({n})", "format": "html"})),
        ],
    ),
    Job(
        "report",
        100,
        _party,
        [
            Python(lambda kb, n: kb.decide(case()).report().to_html()),
            Shell("report out.html", _given),
            Command(f"report {_CASE} -o out.html"),
            Http(lambda post, n: post("/report", {"case": case(), "format": "html"})),
        ],
    ),
    Job(
        "notice",
        100,
        _party,
        [
            Python(lambda kb, n: str(kb.decide(case()).notice())),
            Shell("notice out.html", _given),
            Command(f"notice {_CASE}"),
            Http(lambda post, n: post("/notice", {"case": case()})),
        ],
    ),
    Job(
        "notice-in-spanish",
        100,
        _party,
        [Command(f"notice {_CASE} --lang es"), Shell("lang es; notice out.html", _given)],
    ),
    Job(
        "translate",
        200,
        lambda n: base(*(f'ask q{each} "Is number {each} so?" help "Help for {each}."' for each in range(n))),
        [Command(f"translate {BASE} --to es")],
    ),
    Job("types", 200, lambda n: base(layered_rules(n)), [Command(f"types {BASE}")]),
    Job(
        "advance",
        200,
        lambda n: base("relation seen(at: time) keep minutes(5)"),
        [Shell(lambda n: ["advance minutes(1)"] * n, "advance 2027-05-04T09:00Z")],
    ),
    Job(
        "what-if",
        200,
        _party,
        [
            Python(lambda session, n: str(session.what_if("age(p1) = 30")), _told),
            Shell("what if age(p1) = 30", _given),
            Command(f"what-if {_CASE} 'age(p1) = 30'"),
        ],
    ),
    Job(
        "what-would-it-take",
        10,
        _party,
        [
            Python(lambda kb, n: kb.decide(case()).what_would_it_take("admitted")),
            Shell("what would it take admitted", _given),
            Command(f"what-would-it-take {_CASE} admitted"),
            Http(lambda post, n: post("/what-would-it-take", {"case": case(), "wanted": "admitted"})),
        ],
    ),
    Job(
        "convert",
        100,
        lambda n: {"rules.clp": "".join(f"(defrule r{i} (a {i} ?x) => (assert (a {i + 1} ?x)))\n" for i in range(n))},
        [Python(lambda kb, n: askwhy.convert("rules.clp")), Shell("convert rules.clp"), Command("convert rules.clp")],
    ),
    Job(
        "timeline",
        2000,
        lambda n: base(_DATED),
        [
            Python(lambda kb, n: kb.decide({}).timeline(_FIRST_DAY, _day(n))),
            Shell(lambda n: [f"timeline {_FIRST_DAY} to {_day(n)}"]),
            Command(lambda n: [f"timeline {BASE} --from {_FIRST_DAY} --to {_day(n)}"]),
        ],
    ),
    _consulting("many-rules", 50, many_rules, lambda n: ["50", "30", "70"] * 2),
    _consulting("unsure", 50, many_rules, lambda n: ["unknown", "30", "70"] * 2),
    # Each of the questions is chosen from all that are open.
    _consulting("long", 10, _form, lambda n: ["true"] * n, SQUARE),
    Job(
        "consult-again",
        50,
        _party,
        [Shell("forget age(p1); consult; 30; change 1 = 31; back; 41; answers; result; as test", _given)],
    ),
    Job(
        "save",
        200,
        _party,
        [
            Python(_resume, _told),
            Shell("save saved.json; resume saved.json", _given),
            Command(f"consult {_CASE} --save saved.json; as-test {BASE} saved.json"),
        ],
    ),
    Job("save-facts", 1000, lambda n: tree(10), [Python(_resume, _filled)]),
    Job("fork", 2000, lambda n: tree(10), [Python(_fork, _filled)]),
    Job("completion", 500, _names, [Python(_complete, _completer, "shell")]),
    Job(
        "browse",
        300,
        tree,
        [Shell("help; modules; facts; facts all; names; rules all; tree path(0, 9); why 2; reset; reload")],
    ),
    Job(
        "teach",
        20,
        lambda n: base(layered_rules(n), "rule top: if x0 > 5 then high"),
        [Shell("wrong high; unless x1 > 0; except top: x2 > 0; undo; rule: if x3 > 0 then other; write", "add x0 = 9")],
    ),
    Job(
        "blocks",
        5,
        lambda n: base('import "blocks_world"', on=[(f"x{at + 1}", f"x{at}" if at else "f") for at in range(n)]),
        [Shell("do put_on(f, b); look; why did you move x1; how did you clear f")],
    ),
]
