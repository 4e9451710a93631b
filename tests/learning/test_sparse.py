"""Sparse-space rule learning."""

from random import Random

import pytest

import askwhy

PLURALS = askwhy.load("plurals")
SOUNDS = dict(PLURALS.session().facts("sound"))
BASE = "use sparse relation word(name, sounds, class) relation sound(symbol, features)"


def learned(words):
    facts = {"word": words, "sound": list(SOUNDS.items())}
    session = askwhy.parse(BASE).with_facts(**facts).session()
    (found,) = session.query("?r = sparse.rules(word, sound)")
    return session, askwhy.parse(f"{BASE}\n{found['r']['base']}").with_facts(**facts).session()


def ending(session, call, sounds):
    return next((row["e"] for row in session.query(f"?e = {call}", w=list(sounds))), None)


def test_the_plural_rules_are_right_for_every_last_sound():
    session, written = learned(PLURALS.session().facts("heard"))
    for sound in SOUNDS:
        expected = (
            "iz"
            if sound in ("s", "z", "sh", "zh", "ch", "j")
            else "s"
            if sound in ("p", "t", "k", "f", "th", "h")
            else "z"
        )
        assert ending(session, "sparse.classify(word, sound, ?w)", ["a", sound]) == expected
        assert ending(written, "ending(?w)", ["a", sound]) == expected


@pytest.mark.parametrize("seed", range(4))
def test_words_with_any_classes_keep_them_even_if_one_ends_another(seed):
    random = Random(seed)
    sounds = sorted({tuple(random.choices(["p", "b", "a", "s"], k=random.randint(1, 3))) for _ in range(20)})
    words = [(number, each, random.choice("xyz")) for number, each in enumerate(sounds)]
    _, written = learned(words)
    assert [ending(written, "ending(?w)", each) for each in sounds] == [word[2] for word in words]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([("bee", ["b", "ee"], "z"), ("be", ["b", "ee"], "s")], "be and bee have the same features"),
        ([("bee", ["b", "eee"], "z")], "does not have the sound eee"),
        ([("bee", "bee", "z")], "must be a list of sounds"),
        ([], "no words"),
    ],
)
def test_bad_words_are_refused(words, message):
    with pytest.raises(askwhy.Error, match=message):
        learned(words)
