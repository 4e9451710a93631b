"""One call of every module function, for the conformance suite. A new function needs a line here."""

from typing import NamedTuple


class Example(NamedTuple):
    base: str
    """One statement a line. The suite adds `use`."""
    arguments: str
    expect: str
    """A condition on the result, `?r`."""


ROADS = """
fact road(s, a, 3), road(s, b, 5), road(a, b, 4), road(a, d, 3)
fact road(b, c, 4), road(c, e, 6), road(d, g, 5), road(b, d, 1)
fact guess(s) = 10, guess(a) = 7.4, guess(b) = 6, guess(c) = 7, guess(d) = 5, guess(e) = 4, guess(g) = 0
"""

NIM = """
rule take: if ?n in [1, 2] and ?n <= ?heap then move([?heap, ?turn], ?n, [?heap - ?n, 0 - ?turn])
rule last: if ?heap = 0 then score([?heap, ?turn]) = 0 - ?turn
value score(position) default 0
"""

MAP = """
fact may(a, red), may(a, blue), may(a, green)
fact may(b, red), may(b, blue), may(c, red)
fact touches(a, b), touches(b, c)
fact all_touch(a, b), all_touch(a, c), all_touch(b, c), all_touch(c, c)
value price(country, colour) default 2
fact price(a, green) = 0.5
"""

CUBE = """
import "junctions"
fact point(a, 0, 0), point(b, 0, 10), point(c, 4, 13), point(d, 10, 0)
fact point(e, 10, 10), point(f, 14, 3), point(g, 14, 13)
fact line(a, b), line(b, c), line(c, g), line(g, f), line(f, d), line(d, a)
fact line(e, b), line(e, d), line(e, g)
"""

TEA = """
term absent(fact)
fact way(fill, [absent(full)], [full], []), way(boil, [full], [hot], [])
fact way(pour, [hot], [tea], [full, hot]), way(buy, [money], [tea], [money])
"""

LAMP = (
    '"(define (domain lamp) (:predicates (lit)) (:action switch :effect (lit)))", '
    '"(define (problem dark) (:domain lamp) (:init) (:goal (lit)))"'
)

COINS = """
fact coin(a), coin(b)
rule toss with probability 0.5: if coin(?c) then heads(?c)
rule win: if heads(_) then won
"""

EXAMPLES = {
    "probability.of": Example(COINS, "heads(a), given: won", "round(?r, 3) = 0.667"),
    "probability.ranked": Example(COINS, "for some ?c: heads(?c)", "item(?r, 1).probability = 0.5"),
    "planning.plan": Example(TEA, "way, [], [tea]", "?r.steps = [fill, boil, pour]"),
    "planning.pddl": Example("", LAMP, '?r.steps = [["switch"]]'),
    "integration.integrate": Example("", '"x*exp(x)"', '?r = "x*exp(x) - exp(x)"'),
    "search.british_museum": Example(ROADS, "road, s, g", "?r.cost = 11"),
    "search.depth_first": Example(ROADS, "road, s, g", "?r.path = [s, a, b, d, g]"),
    "search.breadth_first": Example(ROADS, "road, s, g", "length(?r.path) = 4"),
    "search.hill_climbing": Example(ROADS, "road, s, g, guess", "?r.path = [s, b, d, g]"),
    "search.beam": Example(ROADS, "road, s, g, guess, width: 2", "?r.cost = 11"),
    "search.best_first": Example(ROADS, "road, s, g, guess", "?r.path = [s, b, d, g]"),
    "search.branch_and_bound": Example(ROADS, "road, s, g, extended_set: false", "?r.cost = 11"),
    "search.astar": Example(ROADS, "road, s, g, guess, tree: true", "?r.cost = 11 and item(?r.tree, 1) = [1, 0, s, 0]"),
    "search.check": Example(ROADS, "road, g, guess", "?r.admissible = true"),
    "games.minimax": Example(NIM, "move, score, [7, 1]", "?r.move = 1 and ?r.score = 1"),
    "games.alpha_beta": Example(NIM, "move, score, [8, 1], table: true", "?r.move = 2 and ?r.pruned > 0"),
    "games.deepening": Example(NIM, "move, score, [7, 1]", "?r.move = 1 and ?r.proved = true"),
    "constraints.solve": Example(MAP, "may, different: touches", "[b, blue] in ?r.values"),
    "constraints.solutions": Example(MAP, "may, different: touches", "length(?r) = 2"),
    "constraints.minimize": Example(MAP, "may, price, different: touches", "?r.cost = 4.5"),
    "constraints.fewest_values": Example(MAP, "may, different: touches", "?r.cost = 2"),
    "constraints.possible": Example(MAP, "may, a, green, different: touches", "[a, green] in ?r.values"),
    "constraints.narrow": Example(MAP, "may, different: touches", "[a, [green, red]] in ?r"),
    "constraints.clash": Example(MAP, "may, different: all_touch", '?r = [["different", [c, c]]]'),
    "drawings.junctions": Example(CUBE, "point, line", "[e, fork, _] in ?r"),
    "drawings.objects": Example(CUBE, "point, line", "length(?r) = 1"),
    "drawings.label": Example(CUBE, "point, line, junction", "[b, e, convex] in ?r.lines"),
    "drawings.picture": Example(CUBE, "point, line, junction", 'starts_with(?r, "<svg") = true'),
}
