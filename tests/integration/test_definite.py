"""Definite integrals: above all, never a finite value across a singularity."""

import json

import pytest
import sympy
from click.testing import CliRunner

import askwhy
from askwhy.cli.group import askwhy as cli
from askwhy.solvers.integration import definite


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x^2 from 0 to 1", "1/3"),
        ("∫ t^2 dt from t = 1 to 0", "-1/3"),
        ("sin x from 0 to pi dx", "2"),
        ("1/x from 1 to e", "1"),
        ("1/x from -2 to -1", "-log(2)"),
        ("ln x from 0 to 1", "-1"),
        ("1/sqrt(x) from 0 to 4", "4"),
        ("1/sqrt(1 - x^2) from -1 to 1", "pi"),
        ("|x - 1| from 0 to 3", "5/2"),
        ("1/sqrt|x| from -1 to 1", "4"),
        ("xe^-x from 0 to infinity", "1"),
        ("dx/(1 + x^2) from -oo to ∞", "pi"),
        ("1/(x ln^2 x) from e to inf", "1"),
        ("1/(2 + cos x) from 0 to 2pi", "2*pi/sqrt(3)"),
        ("(x^2 - 1)/(x - 1) from 0 to 2", "4"),
        ("k*x from 0 to a", "k*a**2/2"),
        ("k/x^2 from 1 to 2", "k/2"),
        ("cbrt(x) from -1 to 8", "45/4"),
        ("k x^(2/3) from 0 to -1", "-3*k/5"),
        ("1/(x - 1)^(2/3) from 0 to 3", "3 + 3*2**(1/3)"),
        ("x^(-1/3) from -8 to 1", "-9/2"),
        ("x (1 - x^2)^(1/3) from 0 to 3", "-45/8"),
        ("x (x + 1)^(1/5) from -2 to 0", "10/11"),
        ("e^(x^(1/3))/x^(2/3) from -oo to 0", "3"),
    ],
)
def test_the_value_is_exact(text, value):
    solution = askwhy.integrate(text, seconds=60)
    assert solution.outcome == "found" and sympy.simplify(solution.value - sympy.sympify(value)) == 0


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("1/x^2 from -1 to 1", "diverges to ∞"),
        ("1/x from -1 to 1", "diverges"),
        ("1/x from 1 to 0", "diverges to -∞"),
        ("1/x from 1 to oo", "diverges to ∞"),
        ("sec^2 x from 0 to pi", "diverges to ∞"),
        ("tan x from 0 to pi", "diverges"),
        ("1/(x^2 - 2) from 0 to 2", "diverges"),
        ("(3x^2 + 1)/(x^3 + x + 1) from -1 to 0", "diverges"),
        ("1 + 1e-30/(x - 1/3)^2 from 0 to 1", "diverges to ∞"),
        ("1/(x ln x) from 1/2 to 2", "diverges"),
        ("x from -oo to oo", "diverges"),
        ("sin x from 0 to oo", "diverges"),
        ("e^x/x from -1 to 1", "diverges"),
        ("sqrt x from -1 to 1", "not real"),
        ("sqrt x + cbrt x from -1 to 1", "not real"),
        ("x^(-4/3) from -1 to 1", "diverges to ∞"),
        ("x^(-5/3) from -1 to 0", "diverges to -∞"),
        ("sqrt(x^(2/3)) from -1 to 1", "undecided"),
        ("|x^(1/3)| from -1 to 1", "undecided"),
        ("e^(ln(x)/3) from -1 to 1", "undecided"),
        ("1/(x - a)^2 from 0 to 1", "undecided"),
        ("x^n from 0 to 1", "undecided"),
        ("(1 + sin x)/(x - cos x)^2 from 0 to 1", "undecided"),
        ("e^(x^2) from 0 to 1", "not found"),
    ],
)
def test_there_is_no_value(text, ending):
    solution = askwhy.integrate(text, seconds=60)
    assert str(solution).endswith(f": {ending}") and solution.answer is None


@pytest.mark.parametrize("text", ["1/(x - 1)^2 from 0 to 3", "1/x from -1 to 1", "1/(2 + cos x) from 0 to 2pi"])
def test_the_check_catches_a_singularity_that_was_missed(text, monkeypatch):
    monkeypatch.setattr(definite, "zeros", lambda *_: [])
    assert askwhy.integrate(text, seconds=60).outcome == "undecided"


def test_a_value_beyond_floats_is_still_approximated():
    assert str(askwhy.integrate("int e^x dx from 0 to 1000")).endswith("≈ 1.970071114e+434")


def test_every_view_gives_the_value_or_the_reason():
    solution = askwhy.integrate("1/x^2 from -1 to 1")
    reason = "the antiderivative tends to ∞ as x tends to 0 from below"
    assert reason in solution.text() and reason in str(solution.tree)
    assert r"\int_{-1}^{1}" in solution.latex()
    data = json.loads(CliRunner().invoke(cli, ["integrate", "2x from 0 to 1/2", "--json"]).output)
    assert (data["answer"], data["approximation"], data["limits"], data["read_as"]) == (
        "1/4",
        0.25,
        ["0", "1/2"],
        "2*x",
    )
