"""Problems made to order, and a brute force to judge blocks plans by."""

from collections import deque

BLOCKS = """
(define (domain arm)
  (:predicates (on ?x ?y) (ontable ?x) (clear ?x) (handempty) (holding ?x))
  (:action lift :parameters (?x)
    :precondition (and (handempty) (clear ?x) (ontable ?x))
    :effect (and (holding ?x) (not (handempty)) (not (clear ?x)) (not (ontable ?x))))
  (:action lower :parameters (?x)
    :precondition (holding ?x)
    :effect (and (handempty) (clear ?x) (ontable ?x) (not (holding ?x))))
  (:action place :parameters (?x ?y)
    :precondition (and (holding ?x) (clear ?y))
    :effect (and (handempty) (clear ?x) (on ?x ?y) (not (holding ?x)) (not (clear ?y))))
  (:action take :parameters (?x ?y)
    :precondition (and (handempty) (clear ?x) (on ?x ?y))
    :effect (and (holding ?x) (clear ?y) (not (handempty)) (not (clear ?x)) (not (on ?x ?y)))))
"""

FERRY = """
(define (domain ferry)
  (:requirements :strips :typing)
  (:types car port)
  (:predicates (moored ?p - port) (at ?c - car ?p - port) (aboard ?c - car) (empty) (route ?a ?b - port))
  (:action sail :parameters (?a ?b - port)
    :precondition (and (moored ?a) (route ?a ?b)) :effect (and (moored ?b) (not (moored ?a))))
  (:action load :parameters (?c - car ?p - port)
    :precondition (and (moored ?p) (at ?c ?p) (empty)) :effect (and (aboard ?c) (not (at ?c ?p)) (not (empty))))
  (:action land :parameters (?c - car ?p - port)
    :precondition (and (moored ?p) (aboard ?c)) :effect (and (at ?c ?p) (empty) (not (aboard ?c)))))
"""


def ferry_problem(random, cars, ports):
    """The ports lie on a ring."""
    routes = [f"(route p{n} p{(n + step) % ports})" for n in range(ports) for step in (1, -1)]
    start, goal = ([f"(at c{n} p{random.randrange(ports)})" for n in range(cars)] for _ in "ab")
    objects = [*(f"c{n}" for n in range(cars)), "- car", *(f"p{n}" for n in range(ports)), "- port"]
    return (
        f"(define (problem crossing) (:domain ferry) (:objects {' '.join(objects)})\n"
        f"(:init (moored p0) (empty) {' '.join(routes + start)})\n(:goal (and {' '.join(goal)})))"
    )


def random_towers(random, blocks, towers):
    """What each block stands on; None is the table."""
    names = [f"b{n}" for n in range(blocks)]
    random.shuffle(names)
    bottoms = {0, *random.sample(range(1, blocks), towers - 1)}
    return {name: None if place in bottoms else names[place - 1] for place, name in enumerate(names)}


def blocks_problem(start, goal, more=""):
    def facts(supports):
        return " ".join(f"(on {x} {y})" if y else f"(ontable {x})" for x, y in supports.items())

    clear = " ".join(f"(clear {block})" for block in sorted(start.keys() - start.values()))
    return (
        f"(define (problem towers) (:domain arm) (:objects {' '.join(start)})\n"
        f"(:init (handempty) {facts(start)} {clear})\n(:goal (and {facts(goal)} {more})))"
    )


def fewest_moves(start, goal, bare=()):
    """By trying every move, breadth first."""
    queue, seen = deque([(start, 0)]), {tuple(start.values())}
    while queue:
        state, moves = queue.popleft()
        if goal.items() <= state.items() and not set(bare) & set(state.values()):
            return moves
        tops = [block for block in state if block not in state.values()]
        for block in tops:
            for to in [None, *tops]:
                after = state | {block: to}
                if to != block and tuple(after.values()) not in seen:
                    seen.add(tuple(after.values()))
                    queue.append((after, moves + 1))
    return None
