"""askwhy's side of the benchmarks gives right answers at small sizes, and the harness notices wrong ones."""

import sys

import networkx as nx
import pytest
from click.testing import CliRunner

from benchmarks import decision, deduction, lists, reactions, scale, updates
from benchmarks.__main__ import main
from benchmarks.harness import Benchmark, Clock
from benchmarks.report import report
from benchmarks.worker import Measurement, digest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="memory is read from /proc")


def deduced(programs, facts):
    return deduction.with_askwhy(programs, lambda: facts, Clock())


@pytest.mark.parametrize("facts", [deduction.graph(40, 60), deduction.graph(30, 300), deduction.tree(200)])
def test_closure_and_reachability(facts):
    pairs = set(nx.transitive_closure(nx.DiGraph(facts["edge"])).edges)
    assert deduced(deduction.CLOSURE, facts) == pairs
    assert deduced(deduction.REACHABILITY, facts) == {(b,) for a, b in pairs if a == 0}


def test_same_generation_in_a_tree():
    facts = deduction.tree(60)
    depth = nx.shortest_path_length(nx.DiGraph(facts["edge"]), 0)
    expected = {(a, b) for a in depth for b in depth if depth[a] == depth[b] > 0}
    assert deduced(deduction.SAME_GENERATION, facts) == expected


def test_join():
    facts = deduction.three_tables(20, 40)
    expected = {(a, f) for a, b in facts["one"] for c, d in facts["two"] for e, f in facts["three"] if (b, d) == (c, e)}
    assert deduced(deduction.JOIN, facts) == expected


def test_decisions():
    def outcome(case):
        concluded = {0}
        for rule in decision.rules():
            signs = {"<": -1, ">": 1}
            passes = all((case[f"x{test.input}"] - test.bound) * signs[test.operator] > 0 for test in rule.tests)
            if passes and concluded.issuperset(rule.flags):
                concluded.add(rule.then)
        return max(each for each in concluded if isinstance(each, int))

    expected = [outcome(case) for case in decision.cases(40)]
    assert len(set(expected)) > 5
    assert decision.with_askwhy(40, Clock()) == expected


@pytest.mark.parametrize("guests", [16, 64])
def test_manners(guests):
    assert reactions.manners_with_askwhy(guests, Clock()) == reactions.party(guests)


def test_a_bad_seating_is_noticed():
    guests = [("a", "m", 1), ("b", "f", 1), ("c", "m", 2), ("d", "f", 1), ("d", "f", 2)]
    assert reactions.seated_well(guests, enumerate("badc"))
    assert not any(reactions.seated_well(guests, enumerate(order)) for order in ("abcd", "abdc", "bad"))


def test_waltz():
    assert reactions.waltz_with_askwhy(12, Clock()) == reactions.LABELLINGS[12]


@pytest.mark.parametrize("job", [updates.PLAIN, updates.RECURSIVE], ids=["plain", "recursive"])
def test_updates(job):
    marked, links, steps = updates.changes(job, 200, 301)
    alive = {*links, *(new for new, _ in steps)} - {old for _, old in steps}
    if job is updates.PLAIN:
        expected = {a for a, b in alive if b in marked}
    else:
        expected = nx.multi_source_dijkstra_path_length(nx.DiGraph(list(alive)), set(marked))
    assert updates.update_with_askwhy(job, 200, 300, Clock()) == {(a,) for a in expected}


def test_lists():
    assert lists.reverse_with_askwhy(3, Clock()) == [each[::-1] for each in lists.lists(3)]
    assert lists.queens_with_askwhy(4, Clock()) == {(2, 4, 1, 3), (3, 1, 4, 2)}


def test_a_chain_deeper_than_pythons_stack():
    assert scale.chain(3 * sys.getrecursionlimit(), 1, Clock())


@linux_only
def test_a_stream_can_explain_what_is_alive():
    outcome = scale.stream(2_000, 100, Clock())
    assert outcome["all there"]
    assert outcome["explained"]


def test_a_report_judges_targets_and_answers():
    benchmark = Benchmark("job", "A job", {}, faster={"slow": 2, "quick": 2}, expected={1, 2})
    ours = Measurement("done", 0.5, 10, digest({2, 1}))
    measured = {
        "askwhy": ours,
        "slow": ours._replace(seconds=2),
        "quick": ours._replace(seconds=0.75),
        "stuck": Measurement("timed out", 20),
    }
    assert report(benchmark, measured) == (
        [
            "| A job | 500 ms, 10 MB | slow | 2 s, 10 MB | 4× | 2×: met |",
            "|  |  | quick | 750 ms, 10 MB | 1.5× | 2×: **missed** |",
            "|  |  | stuck | no end in 20 s |  |  |",
        ],
        [],
    )
    assert "differ" in report(benchmark, measured | {"slow": ours._replace(answer=digest({1}))}).faults[0]
    assert "differ" in report(benchmark, {"askwhy": ours._replace(answer=digest({1}))}).faults[0]
    assert report(benchmark, {"askwhy": Measurement("timed out", 600)}).faults == ["job: askwhy timed out"]


@linux_only
def test_the_command_runs_a_side_in_its_own_process():
    result = CliRunner().invoke(main, ["bulk-1000", "--only", "askwhy", "--repeats", "1"])
    assert result.exit_code == 0, result.output
    assert "s per fact" in result.output.splitlines()[2]
