"""Updates from given experiences, and runs that reach an end, against arithmetic by hand."""

import pytest

import askwhy
from askwhy.modules import decisions

LOOP = [("a", "go", 2, "b"), ("b", "stay", -4, "b"), ("b", "go", 10, "a"), ("a", "go", 0, "b"), ("b", "go", 6, "end")]
SLIPPERY = """
use decisions
fact mv(a, go, a, 0.5), mv(a, go, b, 0.5), mv(b, go, b, 0.5), mv(b, go, goal, 0.5), r(goal, 1), ends(goal)
fact sense(a, near, 1), sense(b, near, 1), sense(goal, end, 1)
"""


def called(call, base=SLIPPERY):
    session = askwhy.parse(base).session()
    (row,) = session.query(f"?r = decisions.{call}")
    return row["r"], session.explain(f"?r = decisions.{call}").how()


def test_q_learning_at_the_rate_one_over_k():
    found = decisions.replay(LOOP, 0.5)
    assert found.updates == [2, -4, 11, 2 + (5.5 - 2) / 2, 11 + (6 - 11) / 2]
    assert found.values == {("a", "go"): 3.75, ("b", "stay"): -4, ("b", "go"): 8.5}
    assert "Q(a, go) = 2 + 1/2 × (5.5 - 2) = 3.75" in found.tree.how()


def test_sarsa_follows_the_action_that_was_taken_and_q_learning_the_best():
    initial = {"b": {"stay": -2, "go": 8}}
    firsts = [
        decisions.replay(LOOP, 0.5, method=each, rate=0.5, initial=initial).updates[0]
        for each in ("sarsa", "q_learning")
    ]
    assert firsts == [(2 - 1) / 2, (2 + 4) / 2]


def test_an_untried_action_is_worth_nothing_unless_the_state_lacks_it():
    steps = [("b", "stay", -4, "b"), ("a", "go", 0, "b")]
    assert decisions.replay(steps).updates == [-4, 0]
    assert decisions.replay(steps, actions=[("a", "go"), ("b", "stay")]).updates == [-4, -4]


def test_rules_give_experiences_as_a_relation_or_a_list():
    base = "use decisions fact saw(2, a, go, 1, b, go), saw(1, b, go, 4, end, go)"
    assert called("sarsa_updates(saw, 0.5, ends: [end])", base)[0]["updates"] == (4, 3)
    assert called("q_updates([[b, go, 4, end], [a, go, 1, b]], 0.5)")[0]["values"] == (("b", "go", 4), ("a", "go", 3))


@pytest.mark.parametrize(
    ("steps", "options", "message"),
    [
        (LOOP[:2], {"method": "sarsa"}, "the action that was taken in b after experience 2"),
        ([("a", "go", "b", 1)], {}, "experience 1 must be"),
        ([], {}, "no experiences"),
        (LOOP, {"ends": ["b"]}, "experience 2 acts in b, which is an end"),
        (LOOP, {"actions": [("a", "go")]}, "does not allow stay in b"),
    ],
)
def test_bad_experiences_are_named(steps, options, message):
    with pytest.raises(askwhy.Error, match=message):
        decisions.replay(steps, **options)


@pytest.mark.parametrize("seed", range(6))
def test_a_path_goes_on_after_a_slip(seed):
    found, text = called(f"q_learning(mv, r, 0.9, start: a, ends: ends, episodes: 20, seed: {seed})")
    assert list(dict.fromkeys(found["path"])) == ["a", "b", "goal"] and "reaches no end" not in text


def test_an_episode_earns_the_whole_reward_of_its_end():
    found, text = called("q_learning(mv, r, 0.9, start: a, ends: ends, episodes: 20)")
    assert found["average"] == 1 and "earned 1 on average" in text


def test_a_policy_that_goes_round_for_ever_says_so():
    learned = decisions.MDP([("a", "go", "b"), ("b", "go", "a")], [], 0.5).q_learning("a", episodes=1)
    assert learned.path == ["a", "b"] and "reaches no end in 1,000 steps" in learned.tree.how()


def test_a_belief_takes_ends():
    found, _ = called("belief(mv, sense, ends: ends, history: [[go, near]])")
    assert {state: float(chance) for state, chance in found["all"]} == pytest.approx(
        {"a": 1 / 3, "b": 2 / 3, "goal": 0}
    )
    assert called("belief(mv, sense, ends: ends, history: [[go, end], [go, end]])")[0]["best"] == "goal"


@pytest.mark.parametrize(
    "call", ["point_based(mv, sense, r, 0.9, ends: ends)", "look_ahead(mv, sense, r, 0.9, ends: ends, depth: 30)"]
)
def test_a_hidden_end_pays_once_as_a_known_one_does(call):
    from_b = 0.45 / 0.55
    assert float(called(call)[0]["value"]) == pytest.approx((from_b + from_b**2) / 2, abs=1e-5)
