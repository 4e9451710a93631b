"""What is kept from one explanation to the next never shows in the next."""

import random

import askwhy
from benchmarks.amounts import as_float, households
from tests.explain.test_templates import random_base, random_case

FAMILY = """
    currency USD
    relation earns(who, amount: money) "{who} earns {amount}"
    value pay(who): money "the pay of {who}" = sum(?a for earns(?who, ?a))
    value total: money = sum(2 * pay(?w) for earns(?w, _))
    goal total
"""


def test_a_case_is_explained_alike_by_a_borrowed_evaluator_and_by_a_new_session():
    for seed in range(8):
        generator = random.Random(seed)
        kb = random_base(generator)
        for _ in range(15):
            case = random_case(generator)
            try:
                decision = kb.decide(case)
            except askwhy.RuleError:
                continue
            assert decision.explain().to_dict() == decision.session().decision().explain().to_dict()


def test_a_tree_has_nothing_of_the_cases_before_it():
    used = askwhy.parse(FAMILY)
    for rows in ([("ann", 5), ("bob", 7.5)], [("ann", 9)], [], [("cy", 5)]):
        tree = used.decide({"earns": rows}).explain()
        assert tree.to_dict() == askwhy.parse(FAMILY).decide({"earns": rows}).explain().to_dict()


def test_wording_that_is_kept_stays_in_its_own_language():
    used, case = askwhy.load("snap"), households(as_float)[3]
    english = str(used.decide(case).explain())
    with used.language("es"):
        spanish = str(used.decide(case).explain())
    assert "earned income" in english and "earned income" not in spanish
    assert str(used.decide(case).explain()) == english
