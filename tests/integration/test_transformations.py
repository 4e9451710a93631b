"""The formulas of a base: how they match, and what happens to those that are wrong."""

import json

import pytest

import askwhy
from askwhy.solvers.integration import knowledge, search
from askwhy.solvers.integration.algebra import normal
from askwhy.solvers.integration.check import is_steady
from askwhy.solvers.integration.numeric import real_domain
from askwhy.solvers.integration.problem import read_problem
from askwhy.solvers.integration.transformation import Transformation
from tests.integration.oracle import parsed


def base(formula, *provisos, kind="standard"):
    return askwhy.parse(f'fact transformation({kind}, "mine", "{formula}", {json.dumps(provisos)})')


def results(formula, integrand, *provisos):
    subject = normal(read_problem(integrand, "x").integrand)
    reductions = Transformation("standard", "mine", formula, provisos).reductions(subject, real_domain(subject))
    return [each.result for each in reductions]


@pytest.mark.parametrize(
    ("formula", "integrand", "result"),
    [
        ("int(sin(a*x + b)) = a + 10*b", "sin(3 + 2*x)", "32"),
        ("int(sin(a*x + b)) = a + 10*b", "sin(x)", "1"),
        ("int(sin(a*x + b)) = a + 10*b", "sin(b*x + a)", "b + 10*a"),
        ("int(x^m*log(x)^n) = 10*m + n", "log(x)*x^3", "31"),
        ("int(x^m*log(x)^n) = 10*m + n", "log(x)^2", "2"),
        ("int(1/(a + b*x + c*x^2)) = 100*a + 10*b + c", "1/(x^2 + 3)", "301"),
        ("int(sqrt(a + b*x + c*x^2)) = 100*a + 10*b + c", "sqrt((x + 1)*(x + 2))", "231"),
        ("int(1/(a^2 + x^2)) = a", "1/(x^2 + 9)", "3"),
        ("int(tan(x)^n) = n", "sin(x)^4/cos(x)^4", "4"),
        ("int(sec(x)^n) = n", "1/cos(x)^3", "3"),
        ("int(a^x) = a", "5^x", "5"),
        ("int(a + b*sin(x) + c*cos(x)) = 100*a + 10*b + c", "3*cos(x) + 1 + 2*sin(x)", "123"),
        ("int(P*exp(u)) = P + u", "x*exp(x^2)*(x + 1)", "x*(x + 1) + x^2"),
    ],
)
def test_a_pattern_matches(formula, integrand, result):
    assert results(formula, integrand) == [read_problem(result, "x").integrand]


@pytest.mark.parametrize(
    ("formula", "integrand"),
    [
        ("int(sin(a*x + b)) = a", "sin(x^2)"),
        ("int(sin(u)*cos(u)) = u", "sin(x)*cos(2*x)"),
        ("int(1/(a + b*x^2)) = a", "1/(1 + x + x^2)"),
        ("int(1/(a^2 + x^2)) = a", "1/(x^2 - 9)"),
        ("int(tan(x)^n) = n", "sin(x)^4/cos(x)^3"),
        ("int(x^n) = 1/(n + 1)", "1/x"),
    ],
)
def test_a_pattern_does_not_match(formula, integrand):
    assert results(formula, integrand) == []


def test_provisos_test_and_bind():
    formula, provisos = "int(f) = k", ("f contains x^n", "odd(n) or n > 5", "not n = 1", "k = 2*n")
    assert sorted(results(formula, "x^2 + x^3 + x^6 + sin(x)", *provisos)) == [6, 12]
    assert results("int(x^n) = n", "x^a", "n > 0") == []


def test_a_transformation_of_ones_own_solves_what_the_bundled_do_not():
    integrand = "1/((1 + x^4)*sqrt(sqrt(1 + x^4) - x^2))"
    formula = "int(1/((1 + x^4)*sqrt(sqrt(1 + x^4) + c*x^2))) = int(1/(1 - c*t^2), t = x/sqrt(sqrt(1 + x^4) + c*x^2))"
    assert askwhy.integrate(integrand, seconds=300).outcome == "not found"
    solution = askwhy.integrate(integrand, rules=base(formula, kind="heuristic"), seconds=300)
    assert parsed(solution.antiderivative) == parsed("atan(x/sqrt(sqrt(x^4 + 1) - x^2))")
    assert solution.tree.rules()[0] == "mine"


def test_a_transformation_may_be_concluded_by_a_rule():
    kb = askwhy.parse("""
        use integration
        ask doubled "Use double angles?"
        rule doubling: if doubled
          then transformation(standard, "doubling", "int(sin(x)*cos(x)) = -cos(2*x)/4", [])
        rule area: then area = integration.integrate("sin(x)*cos(x)", transformation)
        goal area
    """)
    assert kb.decide({"doubled": True})["area"] == "-cos(2*x)/4"
    assert kb.decide({"doubled": False})["area"] == "sin(x)^2/2"
    assert "doubling" in str(kb.decide({"doubled": True}).explain("area"))


@pytest.mark.parametrize(
    ("formula", "integrand"),
    [
        ("int(cos(x)) = -sin(x)", "x + cos(x)"),
        ("int(1/(x*sqrt(x^2 - 1))) = asec(x)", "1/(x*sqrt(x^2 - 1))"),
        ("int(1/sqrt(a^2 - x^2)) = asin(x/a)", "1/sqrt(k^2 - x^2)"),
        ("int(x^2) = x^3/3 + x/10^7", "x^2"),
        ("int(sqrt((x - 500)^2)) = 500*x - x^2/2", "sqrt((x - 500)^2)"),
    ],
)
def test_a_wrong_formula_is_caught_and_another_way_is_found(formula, integrand):
    solution = askwhy.integrate(integrand, rules=base(formula), seconds=300)
    assert solution.antiderivative == askwhy.integrate(integrand, seconds=300).antiderivative is not None
    assert "mine (its result fails the check by differentiation)" in solution.text()


def test_a_formula_that_goes_on_for_ever_is_cut_off(monkeypatch):
    monkeypatch.setattr(search, "MAX_DEPTH", 8)
    growing = base("int(exp(x^2 + a)) = int(exp(x^2 + a + 1))/exp(1)", kind="safe")
    solution = askwhy.integrate("exp(x^2)", rules=growing, seconds=300)
    assert solution.outcome == "not found"
    assert "too many steps" in solution.tree.how()


@pytest.mark.parametrize(
    ("formula", "provisos", "code", "at"),
    [
        ("int(x^n) = x^(m + 1)", [], "unbound-letter", "m + 1"),
        ("int(x^n) = sinn(x)", [], "unknown-function", "sinn"),
        ("x^n = x", [], "bad-formula", "x^n"),
        ("int(x^n) = int(x)", [], "bad-formula", 'int(x)"'),
        ("int(x^n) = root(n, n)", [], "wrong-arity", "root"),
        ("int(x^n) = 9^9^9", [], "limit-exponent", "9^9^9"),
        ("int(x^n) = x", ["whole(n)"], "unknown-function", "whole"),
        ("int(x^n) = x", ["n >"], "syntax", '"]'),
    ],
)
def test_a_mistake_in_a_formula_is_placed_in_its_file(formula, provisos, code, at):
    kb = base(formula, *provisos)
    with pytest.raises(askwhy.InputError) as refusal:
        askwhy.Integrator(kb)
    assert refusal.value.code == code
    assert kb._base.program.sources[0].text[refusal.value.column - 1 :].startswith(at)


@pytest.mark.parametrize("text", ['fact transformation(quick, "a", "int(x) = x", [])', "fact transformation(a)", ""])
def test_a_base_without_proper_transformations_is_refused(text):
    with pytest.raises(askwhy.InputError):
        askwhy.Integrator(askwhy.parse(text))


def test_importing_the_bundled_base_adds_nothing_twice():
    rows = askwhy.parse('import "integration"').session().facts("transformation")
    assert knowledge.transformations(rows) == knowledge.transformations()


def test_an_answer_that_rounding_could_tip_over_a_branch_cut_is_refused():
    domain = real_domain(read_problem("1/(x*(x + 2))", "x").integrand)
    assert not is_steady(read_problem("log(1 - x^(1/3)/(x + 2)^(1/3))", "x").integrand, domain)
    assert is_steady(read_problem("log(sqrt(-2) - exp(x))", "x").integrand, domain)
