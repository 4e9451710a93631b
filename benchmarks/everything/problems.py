"""Problems of any size for the modules: rows by relation, or files by name."""

from __future__ import annotations

import random
from pathlib import Path
from random import choice, randrange, sample
from typing import Any

import askwhy
from benchmarks.everything.jobs import (
    Files,
    base,
    table,
)
from tests.planning.problems import BLOCKS, blocks_problem, random_towers
from tests.words.small_wordnet import write_wordnet

Rows = dict[str, Any]


def numbered(n: int) -> Rows:
    return {"each": [(number,) for number in range(n)]}


def road_map(n: int) -> Rows:
    return {"road": [(a, b, randrange(1, 50)) for a in range(n) for b in {a + 1, randrange(n), randrange(n)}]}


def countries(n: int) -> Rows:
    touches = [(a, b) for a in range(2, n) for b in sample(range(max(a - 9, 0), a), 2)]
    return {"may": [(a, colour) for a in range(n) for colour in range(4)], "touches": touches}


def cubes(n: int) -> Rows:
    corners = dict(zip("abcdefg", [(0, 0), (0, 10), (4, 13), (10, 0), (10, 10), (14, 3), (14, 13)], strict=True))
    lines = ["ab", "bc", "cg", "gf", "fd", "da", "eb", "ed", "eg"]
    return {
        "point": [(f"{name}{at}", x + 20 * at, y) for at in range(n) for name, (x, y) in corners.items()],
        "line": [(f"{a}{at}", f"{b}{at}") for at in range(n) for a, b in lines],
    }


def samples(n: int) -> list[tuple[int, int, str]]:
    points = [(randrange(10_000), randrange(10_000)) for _ in range(n)]
    return [(x, y, "high" if x > 6000 and y < 4000 else "low") for x, y in points]


def learning(n: int) -> Rows:
    return {"seen": samples(n), "new": [row[:2] for row in samples(n)]}


def labelled_table(n: int) -> Files:
    return {"t.csv": table("x,y,kind", samples(n)), "new.csv": table("x,y", [row[:2] for row in samples(n)])}


def linked_table(n: int) -> Files:
    return {"t.csv": table("a,b,c", [(x // 2500, kind, y // 2500) for x, y, kind in samples(n)])}


def arch_lessons(n: int) -> Rows:
    links = [(f"s{at}", post, "supports", "top") for at in range(n) for post in ("left", "right")]
    return {
        "lesson": [("arch", at, f"s{at}", at % 2 == 0) for at in range(n)],
        "link": links + [(f"s{at}", "left", f"fault{at % 6}", "right") for at in range(1, n, 2)],
    }


def plurals(n: int) -> Rows:
    sounds = [(f"s{at}", (f"f{at % 4}", f"g{at // 4}", *(["voiced"] * (at % 2)))) for at in range(16)]
    words = [[randrange(16) for _ in range(4)] for _ in range(n)]
    heard = [(f"w{at}", tuple(f"s{s}" for s in word), "sz"[word[-1] % 2]) for at, word in enumerate(words)]
    return {"sound": sounds, "heard": heard}


def corridor(n: int) -> Rows:
    moves = [(s, a, (s + step) % n, 1) for s in range(n) for a, step in (("on", 1), ("back", -1))]
    return {"moves": moves, "pays": [(s, a, randrange(10)) for s in range(n) for a in ("on", "back")]}


def pomdp(n: int) -> Files:
    lines = [f"discount: 0.9 values: reward states: {n} actions: 2 observations: 2", "O: * uniform"]
    lines += [f"T: {a} : {s} : {randrange(n)} 1\nR: {a} : {s} : * : * {randrange(9)}" for s in range(n) for a in (0, 1)]
    return {"p.pomdp": "\n".join(lines)}


def treebank(n: int) -> Files:
    def noun(depth: int) -> str:
        plain = f"(NP (DT the) (NN n{randrange(20)}))"
        return f"(NP {plain} (PP (IN of) {noun(depth + 1)}))" if depth < 3 and randrange(2) else plain

    return {"t.ptb": "\n".join(f"(ROOT (S {noun(0)} (VP (VB sees) {noun(0)})))" for _ in range(n))}


def word_pairs(n: int) -> Files:
    write_wordnet(Path())
    words = ["dog", "cat", "goose", "car", "pet"]
    rule = 'rule: if pair(?at, ?a, ?b) then found(?at, wordnet.similarity(?a, ?b, folder: "."))'
    return base("use wordnet", rule, pair=[(at, *sample(words, 2)) for at in range(n)])


def block_towers(n: int) -> Files:
    towers = [random_towers(random, n, max(n // 5, 1)) for _ in range(2)]
    return {"d.pddl": BLOCKS, "p.pddl": blocks_problem(*towers)}


def implications(n: int) -> Files:
    axioms = [f"fof(a{at}, axiom, ![X]: (p{at}(X) => p{at + 1}(X)))." for at in range(n)]
    return {"p.p": "\n".join([*axioms, f"fof(start, axiom, p0(a)). fof(end, conjecture, p{n}(a))."])}


def integrand(n: int) -> str:
    return " + ".join(f"{at + 2}*x*exp({at + 1}*x)" for at in range(n))


def teach(kb: Any, n: int) -> str:
    concept = askwhy.Concept("arch")
    for at in range(n):
        (concept.near_miss if at % 2 else concept.example)(scene(at))
    return concept.rule


def scene(at: int) -> str:
    return "supports(a, top), supports(b, top)" + f", fault{at % 6}(a, b)" * (at % 2)


def rehearsal(n: int) -> Files:
    tasks = ", ".join(f'["open", {at}]' for at in range(n))
    rule = f"rule: when not tried(_) do ?r = reflection.rehearse([{tasks}]), add tried(?r.succeeded)"
    return base("use reflection method open(?x): if each(?x) as ?shut do remove ?shut", rule, **numbered(n))


NIM = """
rule: if ?n in [1, 2] and ?n <= ?heap then move([?heap, ?turn], ?n, [?heap - ?n, 0 - ?turn])
rule: if ?heap = 0 then score([?heap, ?turn]) = 0 - ?turn value score(position) default 0
"""
WEATHER = """
fact first(rain, 0.5), first(sun, 0.5), turns(rain, rain, 0.7), turns(rain, sun, 0.3), turns(sun, rain, 0.3)
fact turns(sun, sun, 0.7), shows(rain, wet, 0.9), shows(rain, dry, 0.1), shows(sun, wet, 0.2), shows(sun, dry, 0.8)
"""
LAWN = "term wet(rain) fact chance(rain) = 0.2, chance(wet(yes)) = 0.9, chance(wet(no)) = 0.15"
COINS = """
rule with probability 0.5: if each(?c) then heads(?c)
rule with probability 0.9: if heads(?c) and each(?c + 1) then lucky(?c) rule: if heads(?c) then any_heads
"""
SPELLS = """
rule with probability 0.1: if each(?day) then wet(?day)
rule with probability 0.7: if wet(?before) and each(?day) and ?day = ?before + 1 then wet(?day)
"""
RISK = """
formula: if parent(?x, ?y) and carrier(?x) then carrier(?y) or tested(?y)
formula: if carrier(?x) or tested(?x) then at_risk(?x)
"""
SEEN = "relation seen(x, y, kind)"


def days(n: int) -> Rows:
    return {"day": [(at, choice(["wet", "dry"])) for at in range(n)]}


def circles(n: int) -> Rows:
    """Circles of four."""
    friends = [(at, at - at % 4 + (at + 1) % 4) for at in range(n)]
    return {"friends": friends, "smokes": [(at,) for at in sample(range(n), n // 3)]}
