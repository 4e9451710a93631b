"""Integrands as people write them, and text that must be refused."""

import pytest

import askwhy
from askwhy.solvers.integration.problem import read_problem


def read_integrand(text, variable):
    return read_problem(text, variable).integrand


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ("2x", "2*x"),
        ("x(x + 1)^2", "x*(x + 1)^2"),
        ("(x + 1)(x - 1)", "(x + 1)*(x - 1)"),
        ("x sin(x) cos(x)", "x*sin(x)*cos(x)"),
        ("x**2", "x^2"),
        ("-x^2", "-(x^2)"),
        ("x^-2", "1/x^2"),
        ("2^3^2*x", "512*x"),
        ("x/2/3", "x/6"),
        ("0.1*x + 1e-2", "x/10 + 1/100"),
        ("e^x", "exp(x)"),
        ("E^x", "exp(x)"),
        ("ln(x) + arcsin(x)", "log(x) + asin(x)"),
        ("log(x, 2)", "log(x)/log(2)"),
        ("sin^2(x) + cos²(x)", "sin(x)^2 + cos(x)^2"),
        ("π·x² − √x", "pi*x^2 - sqrt(x)"),
        ("x∛x + ∛(x + 1)", "x^(4/3) + cbrt(x + 1)"),
        ("pi(x + 1)", "pi*(x + 1)"),
        (" x\r\n", "x"),
        ("sin 2x", "sin(2*x)"),
        ("ln x", "log(x)"),
        ("xe^x", "x*exp(x)"),
        ("x^2e^x", "x^2*exp(x)"),
        ("ke^(ax)", "k*exp(a*x)"),
        ("tan^-1(x)", "atan(x)"),
        ("sin⁻¹x + cos^(-1) 2x", "asin(x) + acos(2*x)"),
        ("sec^3 x", "sec(x)^3"),
        ("sin^2x cos^3x", "sin(x)^2*cos(x)^3"),
        ("sinxcosx", "sin(x)*cos(x)"),
        ("xsin2x dx", "x*sin(2*x)"),
        ("e^x sin x", "exp(x)*sin(x)"),
        ("sin x e^x", "sin(x)*exp(x)"),
        ("ln x/x", "log(x)/x"),
        ("sin x^2 + 1", "sin(x^2) + 1"),
        ("sin pi x", "sin(pi*x)"),
        ("cos x (1 + sin x)", "cos(x)*(1 + sin(x))"),
        ("ln ln x", "log(log(x))"),
        ("ln|x|", "log(abs(x))"),
        ("Sin(x)", "sin(x)"),
        ("∫ xdx", "x"),
        ("dx/(1 + x^2)", "1/(1 + x^2)"),
        ("x dx/(1 + x)", "x/(1 + x)"),
        ("c + d x", "c + d*x"),
        ("log_2 x", "log(x)/log(2)"),
        ("xlog_10(x + 1) dx", "x*log(x + 1)/log(10)"),
        ("log_2x", "log(x)/log(2)"),
        ("log₂x + log₁₀ 3x", "log(x)/log(2) + log(3*x)/log(10)"),
        ("log_{10} x", "log(x)/log(10)"),
        ("log_0.5 x", "log(x)/log(1/2)"),
        ("log_B^2 x", "(log(x)/log(B))^2"),
        ("log_e x", "log(x)"),
        ("xe^{-2x}", "x*exp(-2*x)"),
    ],
)
def test_it_reads_as_on_paper(written, plain):
    assert read_integrand(written, "x") == read_integrand(plain, "x")


def test_any_other_letter_is_a_constant():
    names = {each.name for each in read_integrand("d + e*N*S*I*theta*k_1", "x").free_symbols}
    assert names == {"d", "e", "N", "S", "I", "theta", "k_1"}


@pytest.mark.parametrize(
    ("text", "code", "column"),
    [
        ("", "syntax", 1),
        ("sin(x", "syntax", 6),
        ("x +* 2", "syntax", 4),
        ("x 2", "syntax", 3),
        ("|x", "syntax", 1),
        ("x = 1", "syntax", 3),
        ("sin(x = 1)", "syntax", 5),
        ("__import__('os').getcwd()", "syntax", 1),
        ("x.real", "syntax", 2),
        ("exec(x)", "unknown-function", 1),
        ("x + sine(x)", "unknown-function", 5),
        ("sinc x", "unknown-name", 1),
        ("x + dx + 1", "unknown-name", 5),
        ("x from 0", "syntax", 3),
        ("x from 0 to x", "bad-limit", 13),
        ("y*z", "ambiguous", 1),
        ("sin " * 60 + "x", "limit-nesting", 161),
        ("sin(x, 2)", "wrong-arity", 1),
        ("1/2x", "ambiguous", 2),
        ("e^2x", "ambiguous", 1),
        ("f(x)", "ambiguous", 1),
        ("ln^-1(x)", "ambiguous", 1),
        ("x/0", "undefined", 2),
        ("log_1 x", "undefined", 1),
        ("log_2", "syntax", 1),
        ("log_2(x, 3)", "wrong-arity", 1),
        ("x*log(0)", "undefined", 3),
        ("9^9^9", "limit-exponent", 1),
        ("(2*x)^99999", "limit-digits", 1),
        ("(x^9999)^9999", "limit-exponent", 1),
        ("exp(99999*log(99))", "limit-digits", 1),
        ("1e999999999", "limit-digits", 1),
        ("9" * 1001, "limit-digits", 1),
        ("x+" * 1000 + "x", "limit-length", 1),
        ("(" * 50 + "x" + ")" * 50, "limit-nesting", 10),
    ],
    ids=lambda value: str(value)[:20],
)
def test_it_is_refused_with_its_place(text, code, column):
    with pytest.raises(askwhy.InputError) as refusal:
        askwhy.integrate(text)
    assert (refusal.value.code, refusal.value.column) == (code, column)


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("1/3x + 1", "Write 1/(3*x) + 1 or 1/3*x + 1."),
        ("xe^-5x", "Write xe^(-5*x) or xe^-5*x."),
        ("a^bx", "Write a^(b*x) or a^b*x."),
        ("1/x ln(x + 1)", "Write 1/(x*ln(x + 1)) or 1/x*ln(x + 1)."),
        ("e^2x", "Write e^(2*x) or e^2*x."),
        ("log_2 x/3", "Write log_2(x/3) or log_2(x)/3."),
        ("cos x/2", "Write cos(x/2) or cos(x)/2."),
        ("sin 3*x", "Write sin(3*x) or sin(3)*x."),
        ("log2x", "Write log(2x) or log2(x)."),
        ("sinc(x)", "For a product, put * between the factors."),
    ],
)
def test_a_hint_is_about_the_problem_that_was_typed(text, hint):
    with pytest.raises(askwhy.InputError) as refusal:
        askwhy.integrate(text)
    assert refusal.value.hint == hint


@pytest.mark.parametrize(
    ("text", "answer", "echo"),
    [
        ("t^2", "t^3/3", "t^2, with respect to t"),
        ("cos theta", "sin(theta)", "cos(theta), with respect to theta"),
        ("x*t dt", "x*t^2/2", "x*t, with respect to t"),
        ("t^2 dx", "t^2*x", "t^2, a constant with respect to x"),
        ("k", "k*x", "k, a constant with respect to x"),
        ("cos 2x", "sin(2*x)/2", "cos(2*x), with respect to x"),
        ("y t from t = 0 to t = 2", "2*y", "y*t, with respect to t"),
    ],
)
def test_it_finds_the_variable_and_says_how_it_read_the_text(text, answer, echo):
    solution = askwhy.integrate(text)
    assert solution.answer == answer and f"  read as {echo}\n" in solution.text()


@pytest.mark.parametrize("options", [{"variable": "xy"}, {"variable": ""}, {"seconds": 0}, {"seconds": float("nan")}])
def test_bad_options_are_refused(options):
    with pytest.raises(askwhy.InputError):
        askwhy.integrate("x", **options)
