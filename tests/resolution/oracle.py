"""Random formulas, and their truth in every small world, by brute force."""

from itertools import product

from askwhy.model.formulas import Apply, Connective, Const, Equal, Negation, Predicate, Quantifier, Var

A, B = Const("a"), Const("b")


def _is_a_or_b(term):
    return Connective("or", (Equal(term, A), Equal(term, B)))


F_GIVES_A_OR_B = [_is_a_or_b(Apply("f", (each,))) for each in (A, B)]


def among_a_and_b(formula):
    """It speaks only of a and b, so it holds in some world exactly if it holds in one that has nothing else."""
    match formula:
        case Negation(part):
            return Negation(among_a_and_b(part))
        case Connective(kind, parts):
            return Connective(kind, tuple(map(among_a_and_b, parts)))
        case Quantifier(kind, (name,), body):
            guarded = Connective("implies" if kind == "all" else "and", (_is_a_or_b(Var(name)), among_a_and_b(body)))
            return Quantifier(kind, (name,), guarded)
    return formula


def random_formula(random, depth, *, equality, bound=()):
    """Without equality it has only p and q of one argument; with it, a function and a relation too."""

    def term():
        plain = random.choice([A, B, *map(Var, bound), *map(Var, bound)])
        return Apply("f", (plain,)) if equality and random.random() < 0.3 else plain

    def part(more=()):
        return random_formula(random, depth - random.randint(1, 2), equality=equality, bound=(*bound, *more))

    if depth <= 0:
        name = random.choice("p==r" if equality else "pq")
        atom = (
            Equal(term(), term()) if name == "=" else Predicate(name, tuple(term() for _ in range(1 + (name == "r"))))
        )
        return atom if random.random() < 0.5 else Negation(atom)
    kind = random.choice(["and", "or", "implies", "iff", "not", "all", "all", "some"])
    if kind in ("all", "some"):
        name = random.choice("xyz")
        return Quantifier(kind, (name,), part([name]))
    return Negation(part()) if kind == "not" else Connective(kind, (part(), part()))


def monadic_worlds():
    """Things that agree on p and q cannot be told apart, so four are enough."""
    for kinds in range(1, 16):
        things = [kind for kind in range(4) if kinds >> kind & 1]
        for a, b in product(things, repeat=2):
            yield things, {"a": a, "b": b, "p": lambda x: bool(x & 1), "q": lambda x: bool(x & 2)}


def worlds_of_a_and_b(*, distinct):
    for things in [[0, 1]] if distinct else [[0], [0, 1]]:
        size = len(things)
        for f, p, r in product(product(things, repeat=size), range(2**size), range(2 ** (size * size))):
            yield (
                things,
                {
                    "a": 0,
                    "b": size - 1,
                    "f": f.__getitem__,
                    "p": lambda x, p=p: bool(p >> x & 1),
                    "r": lambda x, y, r=r, size=size: bool(r >> (x * size + y) & 1),
                },
            )


def value(item, things, meanings, values):
    def of(part):
        return value(part, things, meanings, values)

    match item:
        case Var(name):
            return values[name]
        case Const(name):
            return meanings[name]
        case Apply(name, args) | Predicate(name, args):
            return meanings[name](*map(of, args))
        case Equal(left, right):
            return of(left) == of(right)
        case Negation(part):
            return not of(part)
        case Connective("implies", (left, right)):
            return not of(left) or of(right)
        case Connective("iff", (left, right)):
            return of(left) == of(right)
        case Connective(kind, parts):
            return (all if kind == "and" else any)(map(of, parts))
    (name,) = item.variables
    return (all if item.kind == "all" else any)(value(item.body, things, meanings, values | {name: x}) for x in things)


def satisfiable(formulas, worlds):
    return any(all(value(formula, *world, {}) for formula in formulas) for world in worlds)
