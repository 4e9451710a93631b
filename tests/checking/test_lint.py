"""`check` without `--deep`."""

import pytest

import askwhy

NAMES = "ask n: integer from 0 to 9\nask c: one of [a, b, d]\nask ok\nfact has(rex, feathers), e(1, 2)\ngoal n, c, ok\n"


def found(text):
    return askwhy.check(askwhy.parse(NAMES + text)).findings


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        ("ask spare", "unused-question", "spare"),
        ("rule x: if ok and not ok then p", "never-fires", "ok and not ok"),
        ("rule x: if ok unless ok then p", "never-fires", "ok and not ok"),
        ("rule x: if c = a and n = 1 and c = b then p", "never-fires", "c = a and c = b"),
        ("rule x: if n > 5 and 5 >= n then p", "never-fires", "n > 5 and 5 >= n"),
        ("rule x: if n > 9 then p", "never-fires", "declared as integer from 0 to 9"),
        ("rule x: if c in [a, b] and c != a and c != b then p", "never-fires", "c != b"),
        ("rule x: when e(?v, _) and ?v < 1 and ?v > 2 do stop", "never-fires", "?v < 1 and ?v > 2"),
        ("rule x: if p(?v) and e(?v, ?w) then p(?w)", "never-fires", "circle"),
        ("rule x priority 1: if n > 1 then v = 1\nrule y: if n > 2 and ok then v = 2", "never-fires", "rule y can"),
        ("value v first\nrule x: if ok then v = 1\nrule y: if ok and n = 1 then v = 2", "never-fires", "rule y can"),
        (
            "rule x: if ok and n > 1 then p\nrule y: if 1 < n and ok then p",
            "duplicate-rule",
            "y says the same as rule x",
        ),
        ("rule x: if e(?a, ?b) then p(?b)\nrule y: if e(?u, ?v) then p(?v)", "duplicate-rule", "rule y"),
        ("rule x: when ok do print 1\nrule y: when ok do print 1", "duplicate-rule", "rule y"),
        ("rule x: if ok and n = 1 then p\nrule y: if ok then p", "subsumed-rule", "rule x adds nothing"),
        ("table t:\n|n|then v|\n|1 to 5|7|\n|2, 3|7|\n|>= 2 and < 4|7|", "subsumed-rule", "row 3 of table t"),
        ("rule x: if has(?animal, _) and e(?animl, _) then p(?animal)", "likely-typo", "Did you mean ?animal?"),
        ("rule x: if has(_, faethers) then p", "likely-typo", "Did you mean feathers?"),
        ("value salary default 1\nrule x: if has(salery, _) then p", "likely-typo", "Did you mean salary?"),
        ("goal eligible\nrule x: if ok then eligible\nrule y: then eligble", "likely-typo", "Did you mean eligible?"),
    ],
)
def test_each_mistake_is_one_finding(text, code, words):
    (finding,) = found(text)
    assert (finding.code, words in f"{finding.message} {finding.hint}") == (code, True), str(finding)


@pytest.mark.parametrize(
    "text",
    [
        "rule x: if n >= 5 and n <= 5 then p",
        "rule x: if e(?a, _) and not e(_, ?a) then p",
        "rule x: if e(1, _) and not e(?other, 7) then p",
        "fact w(a) = 1, w(b) = 2\nrule x: if w(_) = 1 and w(_) = 2 then p",
        "rule x: if e(?a, ?b) then p(?a)\nrule y: if e(?a, ?b) then p(?b)",
        "rule x: if not e(?a, 1) then p\nrule y: if e(_, ?a) and not e(?a, 1) then p",
        "rule x: then v = 1\nrule y priority 1: if n > 1 then v = 2\nrule z priority 2: if n > 2 then v = 1",
        "value v first\nrule x: if ok and n = 1 then v = 1\nrule y: if n = 1 then v = 2\nrule z: if ok then v = 1",
        "rule x priority 1: then v = max(?a for e(?a, 9))\nrule y: then v = 0",
        "rule x: when ok do print 1\nrule y: when ok and n = 1 do print 1",
        "rule x: if e(?seat1, ?seat2) then option_a(?seat1) and option_b(1)\nrule y: if option_a(_) then p",
        "fact p(1)\nrule x: if p(?v) and e(?v, ?w) then p(?w)",
    ],
)
def test_what_only_looks_like_a_mistake_is_left_alone(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("relation human(x) formula: if humen(?x) then mortal(?x)", "humen occurs nowhere else"),
        ("formula love: for some ?lover: loves(?lovr, ann)", "formula love never uses the ?lover of `for some`"),
    ],
)
def test_a_slip_in_a_formula_is_found(text, message):
    assert [finding.message for finding in askwhy.check(askwhy.parse(text)).findings] == [message]


def test_a_lookalike_that_a_test_uses_is_meant():
    text = 'fact member(Ireland) rule: if member(Iceland) then cold test "t": given member({}) expect cold'
    assert [len(askwhy.check(askwhy.parse(text.format(word))).findings) for word in ("Norway", "Iceland")] == [1, 0]
