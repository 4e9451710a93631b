"""The goal tree, the worked solution, the command and the shell."""

import json
import subprocess
import sys

import networkx as nx
import pytest

import askwhy
from tests.shell import running

CLASSIC = "x^4/(1 - x^2)^(5/2)"


@pytest.fixture(scope="module")
def classic():
    return askwhy.integrate(CLASSIC, seconds=300)


def test_the_classic_problem_goes_the_classic_way(classic):
    assert classic.tree.rules()[:4] == [
        "the sine substitution",
        "substituting the tangent",
        "long division",
        "integrating term by term",
    ]
    assert classic.depth == 5
    assert "∫ tan(t)^4 dt = ∫ u^4/(u^2 + 1) du" in classic.text()


def test_unused_branches_are_or_branches_of_the_tree(classic):
    graph = classic.tree.graph
    unused = [step for step, node in graph.nodes.items() if node["kind"] == "rule" and node["status"] != "true"]
    assert nx.is_directed_acyclic_graph(graph)
    assert len(unused) == classic.unused_branches > 0
    assert {graph.nodes[parent]["kind"] for step in unused for parent in graph.predecessors(step)} == {"goal"}
    assert "the half-angle substitution" in classic.text().partition("Unused branches")[2]


def test_why_climbs_to_the_problem(classic):
    [step] = [n for n, node in classic.tree.graph.nodes.items() if node["text"].startswith("∫ u^2 du")]
    paragraphs = list(classic.tree.why(step))
    assert len(paragraphs) == 4
    assert paragraphs[-1].startswith("the sine substitution needs this")


def test_an_integral_that_recurs_is_solved_for():
    solution = askwhy.integrate("exp(x)*sin(x)")
    assert "∫ exp(x)*sin(x) dx = exp(x)*sin(x) - exp(x)*cos(x) - ∫ exp(x)*sin(x) dx" in solution.text()
    assert nx.is_directed_acyclic_graph(solution.tree.graph)


def test_a_new_variable_is_no_letter_of_the_problem():
    assert "u = x^2" in askwhy.integrate("x*cos(x^2 + t)*x^2").text()


def test_latex_is_balanced_and_keeps_a_name_as_text():
    kb = askwhy.parse(r'fact transformation(standard, "50% \\input{x}", "int(cos(x)) = sin(x)", [])')
    latex = askwhy.integrate("x*sin(x)", rules=kb).latex()
    assert r"\int x \sin{\left(x \right)} \, dx" in latex
    assert r"50\% \textbackslash{}input\{x\}" in latex
    assert latex.count("{") == latex.count("}")
    assert latex.count("$") % 2 == 0


def test_the_command_takes_an_integrand_that_starts_with_a_minus():
    assert running.askwhy("integrate", "-sinh(x)", "--format", "answer").stdout == "-cosh(x)\n"


def test_each_line_of_input_gets_a_line_of_json():
    result = running.askwhy("integrate", "-", "--json", input="\ufeffcos(x)\r\n\r\nexp(x^2)\nsin(\nx\n".encode())
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(line["integrand"], line["antiderivative"], line["outcome"]) for line in lines] == [
        ("cos(x)", "sin(x)", "found"),
        ("exp(x^2)", None, "not found"),
        ("sin(", None, "bad input"),
        ("x", "x^2/2", "found"),
    ]
    assert all(line["seconds"] >= 0 for line in lines)
    assert "standard input:4:5" in result.stderr
    assert result.exit_code == 2


def test_the_command_ran_whatever_the_outcome():
    for arguments, outcome in [(["exp(x^2)"], "not found"), (["x", "--seconds", "1e-9"], "out of time")]:
        result = running.askwhy("integrate", *arguments, "--json")
        assert (result.exit_code, json.loads(result.stdout)["outcome"]) == (0, outcome)


def test_the_command_reads_rules_from_a_file(tmp_path):
    path = tmp_path / "mine.kb"
    path.write_text('fact transformation(standard, "mine", "int(tan(x)) = log(sec(x))", [])')
    assert "mine" in running.askwhy("integrate", "x + tan(x)", "--rules", path).stdout


def test_how_and_why_work_in_the_shell():
    output = running.shell(f"integrate {CLASSIC}", "how 5", "why 5", "integrate t^2 dt as latex")
    assert "long division" in output
    assert "substituting the tangent needs this" in output
    assert r"\frac{t^{3}}{3}" in output


def test_sympy_is_imported_only_when_integration_is_used():
    program = "import sys, askwhy; askwhy.integrate; askwhy.load('integration'); print('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "False\n"
