"""PDDL as people write it, and the command and the shell that take it."""

import json
from random import Random

import pytest

import askwhy
from tests.planning.problems import FERRY, ferry_problem
from tests.shell.running import askwhy as command
from tests.shell.running import shell

PROBLEM = """(define (problem one) (:domain ferry)
  (:objects van - car east west - port)
  (:init (moored east) (empty) (at van east) (route east west))
  (:goal (at van west)))
"""
STEPS = ["(load van east)", "(sail east west)", "(land van west)"]


@pytest.fixture
def files(tmp_path):
    def save(domain=FERRY, problem=PROBLEM, encoding="utf-8"):
        paths = tmp_path / "the domain.pddl", tmp_path / "problem.pddl"
        for path, text in zip(paths, (domain, problem), strict=True):
            path.write_bytes(text.encode(encoding))
        return paths

    return save


@pytest.mark.parametrize(
    "respelt",
    [
        str.upper,
        lambda text: "\ufeff" + text.replace("\n", " ; a (comment\r\n"),
        lambda text: text.replace("\n", " ; old\r"),
        lambda text: text.replace("(:requirements :strips :typing)", ""),
        lambda text: text.replace(":strips :typing", ":adl"),
        lambda text: text.replace("(route ?a ?b - port)", "(route ?p ?p)"),
        lambda text: text.replace("(moored ?", "(moored?").replace("(at ?c ?p)", "(at?c?p)"),
        lambda text: text.replace("- port", "-port"),
        lambda text: text.replace("(:types car port)", "(:types car - van van - thing port)"),
        lambda text: text.replace("(?c - car ?p", "(?c - (either car port) ?p"),
        lambda text: text.replace("(and (moored ?a)", "(and () (and (not (not (moored ?a))))"),
        lambda text: '(in-package "PDDL")' + text,
    ],
)
def test_other_spellings_give_the_same_plan(files, respelt):
    assert [step.text for step in askwhy.plan(*files(respelt(FERRY), respelt(PROBLEM))).steps] == STEPS


def test_latin_1_may_stand_in_a_comment_but_not_in_a_name(files):
    assert askwhy.plan(*files("; café\n" + FERRY, encoding="latin-1")).cost == 3
    for encoding in ("latin-1", "utf-16"):
        with pytest.raises(askwhy.InputError, match="not-utf-8"):
            askwhy.plan(*files(problem=PROBLEM.replace("van", "vân"), encoding=encoding))


def test_a_cost_of_one_digit_leaves_the_zero_byte_alone():
    domain = FERRY.replace("(not (moored ?a))", "(not (moored ?a)) (increase (total-cost) 7)")
    before = bytes([0])[0]
    assert askwhy.plan_text(domain, PROBLEM.replace("(:goal", "(:metric minimize (total-cost)) (:goal")).cost == 7
    assert bytes([0])[0] == before


def test_costs_count_only_under_a_metric_and_are_exact():
    domain = FERRY.replace("(:action sail", "(:functions (total-cost) (fare ?a ?b) - number) (:action sail")
    domain = domain.replace("(not (moored ?a))", "(not (moored ?a)) (increase (total-cost) (fare ?a ?b))")
    problem = """(define (problem p) (:objects a b c d - port)
      (:init (moored a) (route a b) (route b c) (route a c) (route a d) (route d c)
             (= (fare a b) 0.1) (= (fare b c) 0.2) (= (fare a c) 1) (= (fare a d) 0))
      (:goal (moored c)) METRIC)"""
    priced = askwhy.plan_text(domain, problem.replace("METRIC", "(:metric minimize (total-cost))"), method="optimal")
    assert (str(priced.cost), [step.text for step in priced.steps]) == ("0.3", ["(sail a b)", "(sail b c)"])
    assert askwhy.plan_text(domain, problem.replace("METRIC", ""), method="optimal").text().startswith("(sail a c)\n")


@pytest.mark.parametrize(
    ("old", "new", "named", "line"),
    [
        ("(route ?a ?b))", "(> (fuel) 1))", "numeric condition", 7),
        ("(aboard ?c) (not", "(when (empty) (increase (total-cost) 1)) (not", "a cost inside", 9),
        ("(aboard ?c) (not", "(decrease (fuel) 1) (not", "(decrease", 9),
        ("(:action land", "(:durative-action land", ":durative-action", 10),
        ("(at van east)", "(at 10 (empty))", "timed initial literal", 3),
        ("(:goal (at van west))", "(:goal (empty)) (:metric maximize (total-cost))", "metric", 4),
    ],
)
def test_unsupported_pddl_is_named_with_its_line(old, new, named, line):
    with pytest.raises(askwhy.InputError) as raised:
        askwhy.plan_text(FERRY.replace(old, new), PROBLEM.replace(old, new))
    assert (raised.value.code, raised.value.line) == ("unsupported-pddl", line)
    assert named in raised.value.message


@pytest.mark.parametrize(
    ("old", "new", "complaint", "line"),
    [
        ("(moored east)", "(mored east)", "Did you mean moored?", 3),
        ("(at van west)", "(at van wset)", "no object wset", 4),
        ("(at van west)", "(at van)", "takes 2 arguments, not 1", 4),
        ("van - car", "van – car", "a dash, not a hyphen", 2),
        ("van - car", "van - cars", "no type cars", 2),
        ("(at van west)))", "(at van west))", "never closed", 1),
        ("(at van west)))", "(at van west))))", "closes nothing", 4),
        ("(:goal (at van west))", "", "no :goal", 1),
        ("(:init", "(:inti", "Did you mean :init?", 3),
        ("(moored ?b)", "(moored ?z)", "no parameter ?z", 7),
        ("(at van west)", "(and " * 5000 + ")" * 5000, "nested", 4),
    ],
    ids=lambda item: str(item)[:20],
)
def test_a_mistake_is_shown_in_its_place(old, new, complaint, line):
    with pytest.raises(askwhy.InputError) as raised:
        askwhy.plan_text(FERRY.replace(old, new), PROBLEM.replace(old, new))
    assert complaint in str(raised.value)
    assert raised.value.line == line


def test_damaged_text_never_gives_a_traceback():
    random, refused = Random(0), 0
    for _ in range(400):
        texts = [text.replace("(", " ( ").replace(")", " ) ").split() for text in (FERRY, PROBLEM)]
        words = random.choice(texts)
        place = random.choice([at for at, word in enumerate(words) if word not in "()"])
        words[place] = random.choice(["", "()", "(())", "-", "?", "=", "not", "(not)", "1", "and", f"({words[place]})"])
        try:
            askwhy.plan_text(*map(" ".join, texts))
        except askwhy.InputError:
            refused += 1
    assert refused > 300


def test_the_command_prints_steps_and_comments_only(files):
    plain, explained = command("plan", *files()), command("plan", *files(), "--why")
    assert plain.stdout.splitlines() == [*STEPS, "; 3 steps, cost 3 (greedy search)"]
    assert [line for line in explained.stdout.splitlines() if not line.startswith(";")] == STEPS
    assert "; step 2 gives (moored west), which step 3 needs\n(sail east west)" in explained.stdout
    assert json.loads(command("plan", *files(), "--json").stdout)["steps"][2] == {
        "action": ["land", "van", "west"],
        "gives": "(at van west)",
        "needed_by": None,
    }
    assert json.loads(command("plan", *files(), "--tree", "json").stdout)


def test_the_command_keeps_its_outcomes_apart(files):
    unsolvable = command("plan", *files(problem=PROBLEM.replace("(route east west)", "")))
    assert (unsolvable.exit_code, unsolvable.stdout) == (0, "; unsolvable: no sequence of steps gives (at van west)\n")
    late = command("plan", *files(problem=ferry_problem(Random(0), 9, 4)), "--seconds", "1e-9")
    assert (late.exit_code, late.stdout[:13]) == (0, "; out of time")
    unsupported = command("plan", *files(problem=PROBLEM.replace("(at van west)", "(> (fuel) 1)")))
    assert (unsupported.exit_code, unsupported.stdout) == (2, "")
    assert "problem.pddl:4:10: unsupported" in unsupported.stderr
    assert "domain first" in command("plan", *files()[::-1]).stderr
    assert "cannot read" in command("plan", "none.pddl", "none.pddl").stderr


def test_the_shell_climbs_from_a_step(files):
    domain, problem = files()
    lines = shell(f'plan "{domain}" {problem} optimal', "why 5").splitlines()
    assert lines[0] == "3 steps, cost 3, optimal (A* search)"
    assert lines[2] == "  2. (sail east west)  gives (moored west), which step 3 needs  [5]"
    assert lines[4] == "(moored west) is achieved  [4]"
