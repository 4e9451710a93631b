"""Prolog's home ground: recursion over lists, and search by backtracking."""

from __future__ import annotations

import random
from functools import partial

from benchmarks import peers
from benchmarks.harness import OURS, Benchmark, Clock
from benchmarks.peers import CLINGO, PROLOG

LISTS = 100

_REVERSE = """
rule append_none: then append([], ?list, ?list)
rule append_some: if append(?tail, ?list, ?rest) then append([?head | ?tail], ?list, [?head | ?rest])
rule reverse_none: then reversed([], [])
rule reverse_some:
  if reversed(?tail, ?back) and append(?back, [?head], ?all)
  then reversed([?head | ?tail], ?all)
"""

_REVERSE_IN_PROLOG = """
app([], List, List).
app([Head|Tail], List, [Head|Rest]) :- app(Tail, List, Rest).
reversed([], []).
reversed([Head|Tail], All) :- reversed(Tail, Back), app(Back, [Head], All).
one(given(List), Back) :- reversed(List, Back).
work(Facts, Answer) :- maplist(one, Facts, Answer).
"""

_QUEENS = """
rule no_queens: then queens(_, 0, [])
rule one_more:
  if ?count > 0 and queens(?size, ?count - 1, ?others) and ?row in range(1, ?size) and safe(?row, 1, ?others)
  then queens(?size, ?count, [?row | ?others])
rule safe_from_none: then safe(_, _, [])
rule safe_from_next:
  if ?row != ?other and abs(?row - ?other) != ?distance and safe(?row, ?distance + 1, ?rest)
  then safe(?row, ?distance, [?other | ?rest])
"""

_QUEENS_IN_PROLOG = """
queens(_, 0, []) :- !.
queens(Size, Count, [Row|Others]) :-
    Fewer is Count - 1, queens(Size, Fewer, Others), between(1, Size, Row), safe(Others, Row, 1).
safe([], _, _).
safe([Other|Rest], Row, Distance) :-
    Row =\\= Other, abs(Row - Other) =\\= Distance, Next is Distance + 1, safe(Rest, Row, Next).
work([size(Size)], Answer) :- findall(Rows, queens(Size, Size, Rows), Answer).
"""

_QUEENS_IN_CLINGO = """
{ queen(Column, 1..Size) } = 1 :- size(Size), Column = 1..Size.
:- size(Size), Row = 1..Size, #count { Column : queen(Column, Row) } > 1.
:- size(Size), Diagonal = 2..2*Size, #count { Column : queen(Column, Diagonal - Column) } > 1.
:- size(Size), Diagonal = -Size..Size, #count { Column : queen(Column, Diagonal + Column) } > 1.
#show queen/2.
"""


def lists(count: int) -> list[list[int]]:
    """All different, so that no answer can be remembered from an earlier one."""
    generator = random.Random(1)
    return [generator.sample(range(1_000_000), 30) for _ in range(count)]


def reverse_with_askwhy(count: int, clock: Clock) -> list[list[int]]:
    import askwhy

    session, given = askwhy.parse(_REVERSE).session(), lists(count)
    with clock:
        return [list(row["back"]) for each in given for row in session.query("reversed(?list, ?back)", list=each)]


def _reverse_with_prolog(count: int, clock: Clock) -> list[list[int]]:
    return list(peers.prolog(clock, _REVERSE_IN_PROLOG, {"given": [(each,) for each in lists(count)]}))


def queens_with_askwhy(size: int, clock: Clock) -> set[tuple[int, ...]]:
    import askwhy

    session = askwhy.parse(_QUEENS).session()
    with clock:
        return {tuple(row["rows"]) for row in session.query("queens(?size, ?size, ?rows)", size=size)}


def _queens_with_prolog(size: int, clock: Clock) -> set[tuple[int, ...]]:
    return set(map(tuple, peers.prolog(clock, _QUEENS_IN_PROLOG, {"size": [(size,)]})))


def _queens_with_clingo(size: int, clock: Clock) -> set[tuple[int, ...]]:
    models = peers.clingo_models(clock, _QUEENS_IN_CLINGO, {"size": [(size,)]})
    return {tuple(row for _, row in sorted(peers.clingo_rows(atoms))) for atoms in models}


BENCHMARKS = [
    Benchmark(
        "reverse",
        "Naive reverse of 30 items",
        {OURS: partial(reverse_with_askwhy, LISTS), PROLOG: partial(_reverse_with_prolog, LISTS)},
        each=(LISTS, "list"),
    ),
    Benchmark(
        "queens",
        "8 queens, all 92 solutions",
        {
            OURS: partial(queens_with_askwhy, 8),
            PROLOG: partial(_queens_with_prolog, 8),
            CLINGO: partial(_queens_with_clingo, 8),
        },
    ),
]
