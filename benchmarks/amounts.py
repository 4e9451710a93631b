"""One decision at a time on real policy: snap with amounts in cents, and the IRS's withholding estimator.

The unit is CLIPS deciding one case of the 200 generated rules. The estimator is not part of the project: set
ASKWHY_IRS to a folder with its `estimator.kb` and `cases.jsonl` to include it.
"""

from __future__ import annotations

import json
import os
import random
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import decision, peers
from benchmarks.harness import OURS, Benchmark, Clock, Side
from benchmarks.peers import CLIPS, PROGRAMS
from benchmarks.workbench import HOUSEHOLD, household

CASES = 5_000
TREES = 500
UNUSUAL = 2_000
IRS_CASES = 420
USUAL, PLAIN = "complete cases in cents", "no reactions"
UNIT, WHOLE, GOAL, PROBING = "the unit", "whole dollars", "reading a goal", "by probing"

Form = Callable[[int], Any]
"""From cents to the amount that a program gives."""


def as_float(cents: int) -> float:
    return cents / 100


def as_decimal(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


def households(form: Form) -> list[dict[str, Any]]:
    """Every amount has cents, even one of less than a dollar."""
    generator, names = random.Random(1), HOUSEHOLD.split(",")[1:]
    cases = []
    for number in range(CASES):
        state, year, size, frail, *dollars, utilities = household(generator, number).split(",")[1:]
        amounts = [form(100 * int(each) + generator.randrange(100)) for each in dollars]
        cases.append(dict(zip(names, [state, int(year), int(size), frail == "yes", *amounts, utilities], strict=True)))
    return cases


def snap_with_askwhy(form: Form, name: str, clock: Clock) -> list[tuple[bool, Any]]:
    import askwhy

    kb, cases = askwhy.load("snap"), households(form)
    kb.decide(cases[0])
    with clock:
        results = [(result["eligible"], result[name]) for result in map(kb.decide, cases)]
    return [(eligible, float(amount)) for eligible, amount in results]


def snap_with_clips(name: str, clock: Clock) -> list[tuple[bool, Any]]:
    """CLIPS has only floats, so a margin keeps their errors from deciding which way a half is rounded."""
    from clips import Symbol

    rules = (PROGRAMS / "snap.clp").read_text().replace("(* 2 ?dividend) ?divisor", "(* 2 ?dividend) ?divisor 1e-6")
    if name == "net_income":
        rules += "(defglobal ?*net_income* = 0) (defrule keep (net_income ?net) => (bind ?*net_income* ?net))"
    environment, cases = peers.clips_environment(rules), households(as_float)
    for case in cases:
        case |= {key: Symbol(case[key]) for key in ("state", "utilities")}
        case["elderly_or_disabled"] = Symbol("yes" if case["elderly_or_disabled"] else "no")
    add, results = environment.find_template("household").assert_fact, []
    eligible, amount = environment.find_global("eligible"), environment.find_global(name)
    with clock:
        for case in cases:
            fact = add(**case)
            environment.run()
            results.append((eligible.value, amount.value))
            fact.retract()
    return [(eligible == "yes", round(float(amount), 2)) for eligible, amount in results]


def explained(ask: Callable[[Any], str], count: int, clock: Clock) -> list[str]:
    """All that is learnt from earlier cases is learnt on the clock, apart from compiling the rules."""
    import askwhy

    kb, cases = askwhy.load("snap"), households(as_float)[:count]
    ask(kb.decide(cases[0]))
    with clock:
        return [ask(kb.decide(case)) for case in cases]


def unusual(cases_of: Callable[[], list[dict[str, Any]]], more_rules: str, clock: Clock) -> None:
    """Decisions with their reasons, for cases or a base that the quickest code does not cover."""
    import askwhy

    kb, cases = askwhy.load("snap").extended(more_rules), cases_of()[:UNUSUAL]
    reason_of(kb.decide(cases[0]))
    with clock:
        for case in cases:
            reason_of(kb.decide(case))


def with_reactions(reactions: str, clock: Clock) -> list[Any]:
    import askwhy

    kb, cases = askwhy.load("snap").extended(reactions), households(as_float)[:UNUSUAL]
    kb.decide(cases[0])
    with clock:
        return [kb.decide(case)["benefit"] for case in cases]


def with_gaps() -> list[dict[str, Any]]:
    generator = random.Random(2)
    return [{key: each for key, each in case.items() if generator.random() > 0.2} for case in households(as_float)]


def reason_of(decision: Any) -> str:
    return str(decision.reason("benefit"))


def probed_reason_of(decision: Any) -> str:
    """The ordinary explanation, which uses no template."""
    from askwhy.explain import reason

    return reason(decision._case().evaluator(), decision._goal("benefit"))


def tree_of(decision: Any) -> str:
    return str(decision.explain().to_json())


def irs_with_askwhy(folder: Path, clock: Clock) -> int:
    """Gives how many amounts differ from those of the IRS's own acceptance cases."""
    import askwhy

    kb = askwhy.load(folder / "estimator.kb")
    known = [json.loads(line) for line in (folder / "cases.jsonl").read_text().splitlines()]
    cases = [known[number % len(known)] for number in range(IRS_CASES)]
    for each in known:
        kb.decide(each["case"])  # Compiles the rules and the checks of each answer.
    with clock:
        results = [kb.decide(each["case"]).goals for each in cases]
    pairs = zip(results, cases, strict=True)
    return sum(
        goals[name] != Decimal(str(amount)) for goals, each in pairs for name, amount in each["expected"].items()
    )


def yardstick(side: Side) -> Side:
    """Other work, whose time is compared and whose answer is not."""

    def timed(clock: Clock) -> None:
        side(clock)

    return timed


def _snap(name: str, title: str, form: Form) -> Benchmark:
    sides = {
        OURS: partial(snap_with_askwhy, form, "benefit"),
        CLIPS: partial(snap_with_clips, "benefit"),
        UNIT: yardstick(partial(decision.with_clips, CASES)),
        WHOLE: yardstick(partial(snap_with_askwhy, lambda cents: cents // 100, "benefit")),
    }
    return Benchmark(name, title, sides, faster={UNIT: 5, WHOLE: 0.5}, each=(CASES, "case"))


def _unusual(name: str, title: str, cases_of: Callable[[], list[dict[str, Any]]], more_rules: str = "") -> Benchmark:
    usual = partial(unusual, partial(households, as_float), "")
    return Benchmark(
        name,
        title,
        {OURS: partial(unusual, cases_of, more_rules), USUAL: usual},
        faster={USUAL: 1 / 20},
        each=(UNUSUAL, "case"),
    )


def _reacting(name: str, title: str, reactions: str) -> Benchmark:
    sides = {OURS: partial(with_reactions, reactions), PLAIN: partial(with_reactions, "")}
    return Benchmark(name, title, sides, faster={PLAIN: 1 / 20}, each=(UNUSUAL, "case"))


_FLAG = "rule flag: when eligible do add flagged"

BENCHMARKS = [
    _snap("cents-floats", "One snap decision, with cents as floats", as_float),
    _snap("cents-decimals", "The same, with cents as Decimals", as_decimal),
    Benchmark(
        "cents-other-value",
        "The same with floats, reading a value that is no goal",
        {
            OURS: partial(snap_with_askwhy, as_float, "net_income"),
            CLIPS: partial(snap_with_clips, "net_income"),
            GOAL: yardstick(partial(snap_with_askwhy, as_float, "benefit")),
        },
        each=(CASES, "case"),
    ),
    _reacting("reaction-waits", "One decision, with a reaction that can wait", _FLAG),
    _reacting(
        "reaction-fires", "One decision, with reactions that must fire", f"{_FLAG} rule: when flagged do add queued"
    ),
    Benchmark(
        "cents-reason",
        "The same with floats, and the reason for the benefit",
        {
            OURS: partial(explained, reason_of, CASES),
            PROBING: partial(explained, probed_reason_of, CASES),
            UNIT: yardstick(partial(decision.with_clips, CASES)),
        },
        faster={UNIT: 1},
        each=(CASES, "case"),
    ),
    _unusual(
        "reason-thirds", "A reason, with amounts in thirds of a cent", partial(households, lambda n: Fraction(n, 300))
    ),
    _unusual("reason-gaps", "A reason, with one answer in five missing", with_gaps),
    _unusual(
        "reason-reaction",
        "A reason, with a reaction added to the base",
        partial(households, as_float),
        "relation large(benefit)  rule note_large: when benefit > 500 do add large(benefit)",
    ),
    Benchmark(
        "cents-tree",
        "The same with the whole tree as JSON",
        {OURS: yardstick(partial(explained, tree_of, TREES)), UNIT: yardstick(partial(decision.with_clips, TREES))},
        faster={UNIT: 1 / 15},
        each=(TREES, "case"),
    ),
]
if _irs := os.environ.get("ASKWHY_IRS"):
    _sides = {OURS: partial(irs_with_askwhy, Path(_irs)), UNIT: yardstick(partial(decision.with_clips, IRS_CASES))}
    _title = "One decision of the IRS's 1,359 rules"
    BENCHMARKS.append(Benchmark("irs", _title, _sides, faster={UNIT: 0.1}, expected=0, each=(IRS_CASES, "case")))
