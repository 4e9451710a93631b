"""Random valid programs, the same for the same seed."""

import os
import random
from dataclasses import replace
from fractions import Fraction
from itertools import count, product

from tests.engine.syntax import (
    LISTS,
    NUMBERS,
    THINGS,
    Aggregate,
    And,
    Apply,
    Atom,
    Blank,
    Compare,
    Conditional,
    Cons,
    Lookup,
    Name,
    Not,
    Or,
    Program,
    Rule,
    Var,
)

CONSTANTS = {"thing": THINGS, "number": NUMBERS, "list": LISTS}
STATED = (
    Name("relation", "p", ("thing",)),
    Name("relation", "e", ("thing", "thing")),
    Name("relation", "w", ("thing", "number")),
    Name("relation", "under", ("thing", "thing")),
    Name("relation", "lit"),
    Name("value", "rate", ("thing",), "number"),
)
QUESTIONS = (
    Name("ask", "yes1"),
    Name("ask", "yes2"),
    Name("ask", "has", ("thing",), needs=(0,)),
    Name("ask", "size", (), "number"),
    Name("ask", "age", ("thing",), "number", needs=(0,)),
    Name("ask", "pick", (), "thing"),
    Name("ask", "members", (), "list"),
)


def seeds(usual):
    """ASKWHY_EXAMPLES=5000 runs each property that many times; ASKWHY_SEED says where to start."""
    start = int(os.environ.get("ASKWHY_SEED", 0))
    return range(start, start + int(os.environ.get("ASKWHY_EXAMPLES", usual)))


def keys(name):
    """The arguments that can be given a fact or an answer. `under` stays free of cycles."""
    rows = product(*(CONSTANTS[sort] for sort in name.sorts))
    return [row for row in rows if name.name != "under" or row[0] < row[1]]


def random_value(rng, name):
    if name.result == "list":
        return tuple(rng.sample(THINGS, rng.randint(0, 3)))
    return rng.choice(CONSTANTS[name.result]) if name.result else name.kind == "relation" or rng.random() < 0.5


def small(expression):
    """Keeps a number among those that the oracle tries."""
    return Apply("mod", (expression, len(NUMBERS)))


class Generator:
    """Names are made level by level. `bound` lists the variables that a condition may read."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.serial = count(1)
        self.names = list(STATED)
        if self.chance(0.8):
            self.names += [
                replace(name, default=random_value(rng, name)) if self.chance(0.1) else name for name in QUESTIONS
            ]
        self.rules = []
        self.level = 0
        self.depth = rng.choice([0, 1, 1, 2])
        # `whichever` passes over what is unknown, so it magnifies the freedom that an unknown binder leaves the engine.
        self.open_binders = self.chance(0.5)

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, *makers):
        """What one of the makers gives; a maker that has nothing to offer gives None."""
        while (made := self.rng.choice(makers)()) is None:
            pass
        return made

    def some(self, fits):
        found = [name for name in self.names if fits(name)]
        return (
            self.rng.choices(found, [1 + 2 * name.level + (name.kind == "ask") for name in found])[0] if found else None
        )

    def fresh(self, sort=None):
        sort = sort or self.rng.choice(["thing", "thing", "thing", "number"])
        return Var(f"{'x' if sort == 'thing' else 'n'}{next(self.serial)}", sort)

    def simple(self, sort, bound):
        fitting = [variable for variable in bound if variable.sort == sort]
        return self.rng.choice(fitting if fitting and self.chance(0.85) else CONSTANTS[sort])

    def arguments(self, name, bound, target=None):
        args = [self.simple(sort, bound) for sort in name.sorts]
        free = [place for place in range(len(args)) if place not in name.needs]
        for place in free:
            if name.kind == "relation" and self.chance(0.25):
                args[place] = Blank()
        if target:
            places = [place for place in free if name.sorts[place] == target.sort]
            if not places:
                return None
            for place in places if self.chance(0.08) else [self.rng.choice(places)]:
                args[place] = target
        return tuple(args)

    def atom(self, bound, recursive, target=None):
        name = self.some(lambda name: not name.result and (recursive or name.level < self.level))
        args = self.arguments(name, bound, target)
        return None if args is None else Atom(name.name, args)

    def lookup(self, bound, results, total=True):
        """With `total`, only what always has a value."""
        name = self.some(
            lambda name: name.result in results and (not total or name.kind == "ask" or name.default is not None)
        )
        return name and Lookup(name.name, self.arguments(name, bound))

    def number(self, bound, depth):
        def operation():
            return Apply(self.rng.choice(["+", "-", "*", "max"]), (self.number(bound, 0), self.number(bound, depth)))

        def by_way_of_fractions():
            factor = self.rng.choice([Fraction(7, 3), Fraction(3, 10), Fraction(10**30 + 1, 7), 10**40 + 1])
            return small(Apply("floor", (Apply("*", (self.number(bound, 0), factor)),)))

        return self.pick(
            lambda: self.simple("number", bound),
            lambda: by_way_of_fractions() if self.chance(0.3) else None,
            lambda: self.lookup(bound, ["number"]),
            lambda: operation() if self.chance(0.5) else None,
            lambda: self.conditional(bound, depth) if depth and self.chance(0.4) else None,
            lambda: Apply("length", (self.things(bound, depth),)) if self.chance(0.2) else None,
            lambda: self.aggregate(self.rng.choice(["sum", "count"]), bound, depth - 1) if depth else None,
        )

    def conditional(self, bound, depth):
        return Conditional(self.test(bound, depth - 1, False), self.number(bound, 0), self.number(bound, depth - 1))

    def exceptions(self, name, rule):
        """An exception to a rule, and sometimes one to that. They read only lower levels, as `not` must."""
        found = []
        while self.chance(0.35):
            denies = (name.kind == "relation") != (bool(found) and found[-1].denies) or self.chance(0.15)
            exception = self.rule(name, recursive=False)
            overridden = (found[-1] if found else rule).name
            found.append(
                replace(exception, overrides=overridden, denies=denies, value=None if denies else exception.value)
            )
        return found

    def things(self, bound, depth, asked=True):
        return self.pick(
            lambda: tuple(self.rng.choices(THINGS, k=self.rng.randint(1, 3))),
            lambda: self.lookup(bound, ["list"]) if asked else None,
            lambda: Apply("sort", (self.aggregate("list", bound, depth - 1),)) if depth and asked else None,
        )

    def aggregate(self, function, bound, depth):
        local = [self.fresh("thing"), *([self.fresh()] if self.chance(0.3) else [])]
        if self.chance(0.15):
            local = local[:1]
            branches = tuple(self.binder(local[0], bound, 0, False) for _ in range(2))
            over = And((Or(branches, binds=True), Not(self.test(bound + local, 0, False))))
        else:
            over = self.conjunction(bound, local, depth, False, branching=False)
        inner = bound + local
        if function in ("all", "any"):
            return Aggregate(function, self.test(inner, depth, False), over)
        term = local[0] if function in ("count", "list") else self.number(inner, 0)
        return Aggregate(function, term, over, self.chance(0.25))

    def equation(self, left, right, binds=False):
        return Compare("=", *self.rng.sample([left, right], 2), binds)

    def binder(self, target, bound, depth, recursive, branching=False):
        def by_key():
            name = self.some(lambda name: name.kind == "value" and name.result == "number")
            args = self.arguments(name, bound, target)
            return args and Compare("=", Lookup(name.name, args), self.rng.choice([Blank(), *NUMBERS]))

        def by_equation():
            if not self.open_binders:
                return self.equation(target, self.simple(target.sort, bound))
            source = self.lookup(bound, [target.sort], total=target.sort == "number")
            if target.sort == "number" and self.chance(0.5):
                source = small(self.number(bound, depth))
            return source and self.equation(target, source, binds=True)

        def by_list():
            items = self.things(bound, depth, self.open_binders) if target.sort == "thing" else (1, 2, 2)
            return Compare("in", target, items, binds=True)

        def by_branches():
            return Or(tuple(self.conjunction(bound, [target], depth - 1, recursive) for _ in range(2)))

        if self.chance(0.6):
            return self.pick(lambda: self.atom(bound, recursive, target))
        return self.pick(by_key, by_equation, by_list, lambda: by_branches() if depth and branching else None)

    def test(self, bound, depth, recursive):
        def comparison():
            left = self.number(bound, depth) if self.chance(0.9) else self.lookup(bound, ["amount"]) or 1
            return Compare(self.rng.choice(["=", "!=", "<", ">="]), left, self.number(bound, 0))

        def value_is():
            value = self.lookup(bound, ["number", "amount"], total=False)
            # Were the other side a lone variable, having no value could be an error rather than false.
            other = Apply("+", (self.number(bound, 0), 0))
            return Compare("=", value, Blank()) if self.chance(0.3) else self.equation(value, other)

        def about_thing():
            thing = self.simple("thing", bound)
            other = self.lookup(bound, ["thing"]) if self.chance(0.4) else None
            if self.chance(0.4):
                return Compare("in", thing, self.things(bound, depth))
            return Compare(self.rng.choice(["=", "!="]), thing, other or self.simple("thing", bound))

        def negation():
            return Not(self.conjunction(bound, [self.fresh()] if self.chance(0.5) else [], depth - 1, False))

        def either():
            return Or(tuple(self.conjunction(bound, [], depth - 1, recursive) for _ in range(self.rng.randint(2, 3))))

        def quantified():
            return self.aggregate(self.rng.choice(["all", "any"]), bound, depth - 1)

        atoms = [lambda: self.atom(bound, recursive), lambda: Not(self.atom(bound, False))] * 2
        return self.pick(*atoms, comparison, value_is, about_thing, *([negation, either, quantified] if depth else []))

    def conjunction(self, bound, targets, depth, recursive, branching=True):
        parts = []
        for target in targets:
            parts.append(self.binder(target, bound, depth, recursive, branching))
            bound = [*bound, target]
        parts += [self.test(bound, depth, recursive) for _ in range(self.rng.choice([0, 1, 1] if parts else [1, 1, 2]))]
        self.rng.shuffle(parts)
        return And(tuple(parts))

    def use(self, variable):
        """A test that reads a variable and cannot bind it, which leaves it to the rule's caller."""
        name = self.some(lambda name: not name.result and name.sorts == (variable.sort,) and name.level < self.level)
        if name and self.chance(0.7):
            return Atom(name.name, (variable,)) if name.needs else Not(Atom(name.name, (variable,)))
        return Compare("!=", variable, self.rng.choice(CONSTANTS[variable.sort]))

    def rule(self, name, recursive=True):
        head = [self.fresh(sort) if self.chance(0.9) else self.rng.choice(CONSTANTS[sort]) for sort in name.sorts]
        supplied = [arg for place, arg in enumerate(head) if isinstance(arg, Var) and place in name.needs]
        keyed = [arg for arg in head if isinstance(arg, Var)]
        targets = [arg for arg in keyed if arg not in supplied]
        targets += [self.fresh()] if len(head) < 3 and self.chance(0.5) else []
        self.rng.shuffle(targets)
        body = self.conjunction(supplied, targets, self.depth, recursive and name.kind == "relation")
        body = And((*(may_bind(part, supplied) for part in body.parts), *map(self.use, supplied)))
        unless = self.test(supplied + targets, 0, False) if self.chance(0.12) else None
        rule = Rule(f"r{next(self.serial)}", name.name, tuple(head), body, unless=unless)
        if name.kind == "relation":
            return rule
        reads = supplied + targets if self.chance(0.1) else keyed
        if name.result == "amount":
            value = self.aggregate(self.rng.choice(["min", "max", "average", "sum"]), reads, 0)
        else:
            value = self.rng.choice(NUMBERS) if self.chance(0.6) else small(self.number(reads, self.depth))
        return replace(rule, value=value, priority=0 if name.first else self.rng.randint(-1, 3))

    def closure(self, name):
        """Left, right or double recursion, or the same generation."""
        x, y, z, v = (self.fresh("thing") for _ in range(4))
        own, step = name.name, "e"
        shapes = [[(own, x, y), (step, y, z)], [(step, x, y), (own, y, z)], [(own, x, y), (own, y, z)], [(own, z, x)]]
        shapes.append([(step, y, x), (own, y, v), (step, v, z)])
        parts = [Atom(relation, tuple(args)) for relation, *args in self.rng.choice(shapes)]
        parts += [self.test([x, z], 0, True)] if self.chance(0.4) else []
        start = Rule(f"r{next(self.serial)}", own, (x, z), And((Atom(step, (x, z)),)))
        return [Rule(f"r{next(self.serial)}", own, (x, z), And(tuple(parts))), *([start] if self.chance(0.7) else [])]

    def add_relations(self):
        shapes = [(), ("thing",), ("thing",), ("thing", "thing"), ("thing", "thing"), ("thing", "number")]
        shapes += [("thing", "thing", "number")] if self.chance(0.3) else []
        group = []
        for sorts in self.rng.choices(shapes, k=self.rng.choice([1, 1, 2])):
            needs = (0,) if len(sorts) == 1 and self.chance(0.3) else ()
            group.append(Name("relation", f"d{next(self.serial)}", sorts, level=self.level, needs=needs))
        self.names += group
        for name in group:
            self.rules += [self.rule(name) for _ in range(self.rng.randint(1, 2))]
            self.rules += self.exceptions(name, self.rules[-1])
            if name.sorts == ("thing", "thing") and self.chance(0.6):
                self.rules += self.closure(name)

    def add_value(self):
        sorts = self.rng.choice([(), (), ("thing",), ("thing",), ("thing", "number")])
        default = self.rng.choice(NUMBERS) if self.chance(0.55) else None
        needs = tuple(range(len(sorts))) if default is not None or self.chance(0.2) else ()
        result = "amount" if self.chance(0.25) else "number"
        first = self.rng.choice(["first", "first" if self.open_binders else "whichever"]) if self.chance(0.3) else ""
        name = Name("value", f"v{next(self.serial)}", sorts, result, self.level, needs, default, first)
        self.rules += [self.rule(name) for _ in range(self.rng.randint(1, 3))]
        self.rules += self.exceptions(name, self.rules[-1]) if result == "number" else []
        if sorts == ("thing",) and default is not None and self.chance(0.4):
            whole, part = self.fresh("thing"), self.fresh("thing")
            total = Aggregate("sum", Lookup(name.name, (part,)), And((Atom("under", (whole, part)),)))
            body = And((Atom("under", (whole, Blank())),))
            self.rules.append(
                Rule(f"r{next(self.serial)}", name.name, (whole,), body, small(total), None, 4 * (not first))
            )
        self.names.append(name)

    def add_list_walker(self):
        """A relation or a value that recurs on the tail of a list that its caller supplies."""
        head, tail, other = self.fresh("thing"), Var(f"l{next(self.serial)}", "list"), self.fresh("thing")
        label, whole = f"walk{next(self.serial)}x", Cons(head, tail)
        test = self.test([head], self.depth, False)
        if self.chance(0.5):
            name = Name("value", label, ("list",), "number", self.level, (0,), self.rng.choice(NUMBERS))
            total = small(Apply("+", (Lookup(label, (tail,)), self.number([head], 0))))
            shapes = [((whole,), (test, self.use(head)), total)]
        else:
            name = Name("relation", label, ("list", "thing"), level=self.level, needs=(0,))
            further = (Atom(label, (tail, other)), test, self.use(head))
            shapes = [((whole, head), (Compare("!=", tail, ("c",)),), None), ((whole, other), further, None)]
        self.rules += [Rule(f"r{next(self.serial)}", label, args, And(parts), value) for args, parts, value in shapes]
        self.names.append(name)

    def inputs(self, names, share):
        chosen = [(name, key) for name in names for key in keys(name) if self.chance(share(name))]
        self.rng.shuffle(chosen)
        return tuple((name.name, key, random_value(self.rng, name)) for name, key in chosen)

    def program(self):
        for self.level in range(1, self.rng.randint(2, 5)):  # noqa: B020
            self.rng.choices([self.add_relations, self.add_value, self.add_list_walker], [6, 4, 1])[0]()
        answered = self.rng.choice([0.1, 0.3, 0.5, 0.7, 1])
        facts = self.inputs(filter(takes_facts, self.names), lambda name: 0.1 if name.level else 0.4)
        answers = self.inputs([name for name in self.names if name.kind == "ask"], lambda name: answered)
        goals = tuple((name.name, self.rng.choice(keys(name))) for name in self.names if name.level)
        return Program(tuple(self.names), tuple(self.rules), facts, answers, goals=goals)


def may_bind(part, supplied):
    """An equation or an `in` can bind a variable that the caller was meant to supply."""
    if isinstance(part, Compare) and part.operator in ("=", "in") and (part.left in supplied or part.right in supplied):
        return replace(part, binds=True)
    return part


def takes_facts(name):
    """Some deduced relations are stated as well."""
    return name in STATED or (name.kind == "relation" and not name.needs and name.name[-1] in "159")


def random_program(seed):
    return Generator(seed).program()


def shuffled(item, rng):
    """The same conditions in another order, at every depth."""
    if isinstance(item, And | Or):
        return replace(item, parts=tuple(shuffled(part, rng) for part in rng.sample(item.parts, len(item.parts))))
    if isinstance(item, Not | Aggregate | Compare | Conditional | Apply | Rule):
        return replace(item, **{name: shuffled(part, rng) for name, part in vars(item).items()})
    return tuple(shuffled(part, rng) for part in item) if isinstance(item, tuple) else item
