"""Random programs of reactions. Each firing prints its rule and bindings, which is how a test sees the order."""

from dataclasses import replace

from tests.engine.agenda import every_match
from tests.engine.oracle import Conflict, Oracle
from tests.engine.programs import STATED, Generator, small
from tests.engine.syntax import And, Apply, Atom, Blank, Compare, Not, Or, Program, Var, applied, node, variables

CHANGEABLE = [name for name in STATED if name.name in ("p", "e", "w", "lit")]


@node
class Action:
    """`add` and `remove` take a relation and arguments; `remove` and `change` a handle, and `change` one field."""

    verb: str
    name: str = ""
    args: tuple = ()
    handle: str = ""

    def __str__(self):
        if self.verb == "change":
            return f"change ?{self.handle} (f{self.args[0]}: {self.args[1]})"
        return f"{self.verb} {f'?{self.handle}' if self.handle else applied(self.name, self.args)}".strip()


@node
class Reaction:
    name: str
    condition: And
    actions: tuple
    priority: int = 0

    def __str__(self):
        report = " ".join([self.name, *(f"{{{variable}}}" for variable in variables(self.condition))])
        actions = ", ".join([f'print "{report}"', *map(str, self.actions)])
        return f"rule {self.name} priority {self.priority}: when {self.condition} do {actions}"


class ReactionGenerator(Generator):
    def __init__(self, seed):
        super().__init__(seed)
        # With a default, `rate` is a value like any other, and never one more relation that can block.
        self.names = [replace(name, default=1, needs=(0,)) if name.result else name for name in STATED]
        self.open_binders = False

    def premise(self, bound):
        name = self.some(lambda name: name.kind == "relation" and not name.needs)
        args = []
        for sort in name.sorts:
            args.append(
                self.fresh(sort) if self.chance(0.5) else self.simple(sort, bound) if self.chance(0.8) else Blank()
            )
            bound += [args[-1]] if isinstance(args[-1], Var) and args[-1] not in bound else []
        return Atom(name.name, tuple(args), f"h{next(self.serial)}" if name in CHANGEABLE and self.chance(0.6) else "")

    def guard(self, bound):
        """A condition that matches no fact of its own."""
        if self.chance(0.25):
            name = self.rng.choice(CHANGEABLE)
            args = [self.simple(sort, bound) if self.chance(0.6) else Blank() for sort in name.sorts]
            return Not(Not(Atom(name.name, tuple(args))))
        test = self.test(bound, self.depth, False)
        if isinstance(test, Atom):
            return Not(test)
        if isinstance(test, Or):
            return Or(tuple(And((self.guard(bound),)) for _ in test.parts))
        return self.guard(bound) if isinstance(test, Compare) and test.operator == "in" else test

    def action(self, bound, handles):
        def term(sort):
            simple = self.simple(sort, bound)
            return small(Apply("+", (simple, 1))) if sort == "number" and self.chance(0.4) else simple

        name = self.rng.choice(CHANGEABLE)
        if handles and self.chance(0.6):
            atom = handles.pop(self.rng.randrange(len(handles)))
            # Two handles can be one fact, and what a second action on it does is not this test's business.
            handles[:] = [other for other in handles if other.name != atom.name]
            sorts = next(name.sorts for name in CHANGEABLE if name.name == atom.name)
            if sorts and self.chance(0.6):
                place = self.rng.randrange(len(sorts))
                return Action("change", atom.name, (place, term(sorts[place])), atom.handle)
            return Action("remove", atom.name, (), atom.handle)
        if self.chance(0.06):
            return Action("stop")
        if self.chance(0.3):
            handles[:] = [other for other in handles if other.name != name.name]
            return Action(
                "remove", name.name, tuple(term(sort) if self.chance(0.8) else Blank() for sort in name.sorts)
            )
        return Action("add", name.name, tuple(map(term, name.sorts)))

    def reaction(self):
        bound = []
        parts = [self.premise(bound) for _ in range(self.rng.choice([0, 1, 1, 1, 2, 2, 2, 3]))]
        handles = [atom for atom in parts if atom.handle]
        if self.depth and self.chance(0.15):
            total = small(self.aggregate(self.rng.choice(["sum", "count"]), bound, 0))
            bound = [*bound, self.fresh("number")]
            parts.append(Compare("=", bound[-1], total))
        parts += [self.guard(bound) for _ in range(self.rng.choice([0, 0, 1, 1, 2] if parts else [1]))]
        self.rng.shuffle(parts)
        actions = tuple(self.action(bound, handles) for _ in range(self.rng.choice([0, 1, 1, 2, 3])))
        return Reaction(f"t{next(self.serial)}", And(tuple(parts)), actions, self.rng.choice([0, 0, 0, 0, 1, -1]))

    def program(self):
        self.depth = min(self.depth, 1)
        for self.level in range(1, self.rng.choice([1, 1, 2, 3])):  # noqa: B020
            self.add_relations() if self.chance(0.7) else self.add_value()
        self.level += 1
        program = Program(tuple(self.names), tuple(self.rules), self.inputs(STATED, lambda name: 0.4))
        try:
            oracle = Oracle(program)
        except Conflict:
            return random_reactions(self.rng.random())

        def likely_to_fire():
            reaction = self.reaction()
            return reaction if any(every_match(oracle, reaction)) or self.chance(0.1) else None

        return replace(program, reactions=tuple(self.pick(likely_to_fire) for _ in range(self.rng.randint(1, 4))))


def random_reactions(seed):
    return ReactionGenerator(seed).program()
