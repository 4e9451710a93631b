"""Typed first-order TPTP."""

import random

import pytest

import askwhy

PETS = """
tff(cat, type, cat: $tType). tff(human, type, (human: $tType)).
tff(d, type, tom: cat). tff(d, type, kit: cat). tff(d, type, ann: human). tff(d, type, bob: human).
tff(d, type, owner: cat > human). tff(d, type, feeds: (human * cat) > $o).
"""


@pytest.fixture
def prove(tmp_path):
    def prove(text):
        (tmp_path / "pets.ax").write_text(PETS)
        (tmp_path / "p.p").write_text(f"include('pets.ax').\n{text}")
        return askwhy.prove_tptp(tmp_path / "p.p")

    return prove


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("tff(a, axiom, ![C: cat]: feeds(owner(C), C)). tff(g, conjecture, ?[H: human]: feeds(H, tom)).", "Theorem"),
        ("tff(a, axiom, ![C: cat]: C = tom). tff(g, conjecture, ann = bob).", "CounterSatisfiable"),
        ("tff(a, axiom, ![C: cat]: C = tom). tff(g, conjecture, owner(kit) = owner(tom)).", "Theorem"),
        ("tff(a, axiom, ![H: human]: H = ann). tff(g, conjecture, owner(kit) = bob).", "Theorem"),
        ("tff(a, axiom, ann != bob). tff(g, conjecture, ?[C: cat]: C != tom).", "CounterSatisfiable"),
        ("tff(a, axiom, ![C: cat, D: cat]: (C = D & $false)).", "Unsatisfiable"),
        ("fof(a, axiom, ![X]: X = c). tff(g, conjecture, tom = kit).", "CounterSatisfiable"),
        ('cnf(a, axiom, X = c). tff(b, axiom, p("one") & p("two")).', "Unsatisfiable"),
        ("tff(a, axiom, ![C: cat]: C = tom). tff(a, axiom, ![X]: ~is_cat(X)).", "Satisfiable"),
        ("tcf(a, axiom, ![C: cat]: feeds(ann, C)). tff(g, conjecture, feeds(ann, kit)).", "Theorem"),
    ],
)
def test_statuses(prove, text, status):
    assert prove(text).status == status


def test_a_question_gets_an_answer_of_its_type(prove):
    verdict = prove("tff(a, axiom, feeds(bob, tom)). tff(q, question, ?[H: human]: feeds(H, tom)).")
    assert "H = bob" in str(verdict)


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("tff(a, axiom, feeds(tom, ann)).", "bad-tptp", "argument 1 of feeds must have the type human, not cat"),
        ("tff(a, axiom, purrs(tom)).", "bad-tptp", "No purrs with 1 argument"),
        ("tff(a, axiom, tom = ann).", "bad-tptp", "different types"),
        ("tff(a, axiom, owner(tom)).", "bad-tptp", "not a statement"),
        ("tff(a, axiom, ![X: cta]: X = X).", "bad-tptp", "no type cta"),
        ("tff(a, type, tom: human).", "bad-tptp", "another type"),
        ("tff(a, axiom, p: $o).", "bad-tptp", "role type"),
        ("tff(a, type, p).", "bad-tptp", "role type"),
        ("tff(a, unknown, p).", "bad-tptp", "whether to assume this formula or to prove it"),
        ("fof(a, axiom, ![X: cat]: X = X).", "bad-tptp", "tff"),
        ("tff(a, type, age: cat > $int).", "unsupported-tptp", "arithmetic"),
        ("tff(a, axiom, p(1)).", "unsupported-tptp", "arithmetic"),
        ("tff(a, type, list: $tType > $tType).", "unsupported-tptp", "polymorphic"),
        ("tff(a, type, nil: !>[A: $tType]: A).", "unsupported-tptp", "polymorphic"),
        ("tff(a, type, f: (cat > cat) > cat).", "unsupported-tptp", "higher-order"),
        ("tff(a, axiom, ![P: $o]: p(P)).", "unsupported-tptp", "$o"),
    ],
)
def test_bad_input(prove, text, code, words):
    with pytest.raises(askwhy.InputError) as raised:
        prove(text)
    assert (raised.value.code, raised.value.line) == (code, 2) and words in str(raised.value)


@pytest.mark.parametrize("seed", range(40))
def test_it_agrees_with_a_many_sorted_solver(prove, seed):
    z3, rng = pytest.importorskip("z3"), random.Random(seed)
    sorts = {name: z3.DeclareSort(name) for name in ("cat", "human")}
    feeds = z3.Function("feeds", sorts["human"], sorts["cat"], z3.BoolSort())

    def formula(depth, names):
        def term(sort):
            return z3.Const(rng.choice(names[sort] + names[sort][2:] * 2), sorts[sort])

        sort, kind = rng.choice(list(sorts)), rng.choice("!!?~|>" if depth else "===f")
        if kind in "=f":
            one, two = (term(sort), term(sort)) if kind == "=" else (term("human"), term("cat"))
            return (f"{one} = {two}", one == two) if kind == "=" else (f"feeds({one}, {two})", feeds(one, two))
        if kind in "!?":
            text, body = formula(depth - 1, names | {sort: [*names[sort], f"V{depth}"]})
            quantifier = z3.ForAll if kind == "!" else z3.Exists
            return f"{kind}[V{depth}: {sort}]: ({text})", quantifier([z3.Const(f"V{depth}", sorts[sort])], body)
        (left, one), (right, two) = formula(depth - 1, names), formula(0, names)
        if kind == "~":
            return f"~({left})", z3.Not(one)
        return (f"({left}) | {right}", z3.Or(one, two)) if kind == "|" else (f"({left}) <=> {right}", one == two)

    texts, meanings = zip(
        *(formula(3, {"cat": ["tom", "kit"], "human": ["ann", "bob"]}) for _ in range(4)), strict=True
    )
    solver = z3.Solver()
    solver.add(*meanings, z3.Const("ann", sorts["human"]) != z3.Const("bob", sorts["human"]))
    verdict = prove("".join(f"tff(a, axiom, {text}).\n" for text in (*texts, "ann != bob")))
    assert verdict.status == {"sat": "Satisfiable", "unsat": "Unsatisfiable"}[str(solver.check())]
