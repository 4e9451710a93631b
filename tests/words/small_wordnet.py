"""Writes a made-up WordNet of a few senses, in the format of wndb(5)."""

from typing import NamedTuple


class Entry(NamedTuple):
    letter: str
    words: str
    parents: str
    gloss: str
    uses: int = 0
    opposites: tuple = ()
    """(own word's number, entry, its word's number)"""


ENTRIES = {
    "thing": Entry("n", "thing", "", "whatever there is"),
    "animal": Entry("n", "animal beast", "thing", "a living thing that moves", 4),
    "carnivore": Entry("n", "carnivore", "animal", "an animal that eats meat"),
    "pet": Entry("n", "pet", "animal", "a tame animal kept at home", 1),
    "dog": Entry("n", "dog hound", "carnivore pet", 'a tame carnivore that barks; "the dog has fur"', 9),
    "cat": Entry("n", "cat", "carnivore pet", "a small, tame carnivore (with fur)", 6),
    "lassie": Entry("n", "Lassie", "@dog", "a dog in films"),
    "goose": Entry("n", "goose", "animal", "a water bird", 2),
    "device": Entry("n", "device", "thing", "a thing made for a purpose"),
    "clamp": Entry("n", "dog clamp", "device", "a device that grips", 1),
    "car": Entry("n", "car auto motor_car", "device", "a device that moves people", 12),
    "move": Entry("v", "move", "", "change place", 5),
    "run": Entry("v", "run", "move", "move quickly", 3),
    "follow": Entry("v", "dog follow", "move", "move behind"),
    "think": Entry("v", "think", "", "use the mind", 7),
    "good": Entry("a", "good fine(p)", "", "as it should be", 0, ((1, "bad", 1), (2, "bad", 2))),
    "bad": Entry("a", "bad poor", "", "not as it should be", 0, ((1, "good", 1),)),
    "well": Entry("r", "well", "", "in a good way"),
}
FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
HEADING = "  1 A licence stands here.  \n"


def _line(key, offsets):
    entry = ENTRIES[key]
    links = [("@i" if up[0] == "@" else "@", up.lstrip("@"), 0, 0) for up in entry.parents.split()]
    links += [("~", other, 0, 0) for other, below in ENTRIES.items() if key in below.parents.replace("@", "").split()]
    links += [("!", other, own, theirs) for own, other, theirs in entry.opposites]
    words = [f"{word} {_lex_id(key):x}" for word in entry.words.split()]
    pointers = [f"{symbol} {offsets[to]:08} {entry.letter} {own:02x}{theirs:02x}" for symbol, to, own, theirs in links]
    frames = ["01 + 02 00"] * (entry.letter == "v")
    fields = [f"{offsets[key]:08} 05 {entry.letter} {len(words):02x}", *words, f"{len(links):03}", *pointers, *frames]
    return f"{' '.join(fields)} | {entry.gloss}  \n"


def _lex_id(key):
    return 11 if key == "clamp" else 0


def write_wordnet(folder):
    offsets = dict.fromkeys(ENTRIES, 0)
    for letter, name in FILES.items():
        keys = [key for key, entry in ENTRIES.items() if entry.letter == letter]
        place, index = len(HEADING), {}
        for key in keys:
            offsets[key] = place
            place += len(_line(key, offsets))
            for word in ENTRIES[key].words.lower().replace("(p)", "").split():
                index.setdefault(word, []).append(f"{offsets[key]:08}")
        lines = [f"{word} {letter} {len(at)} 1 @ {len(at)} 0 {' '.join(at)}  \n" for word, at in sorted(index.items())]
        (folder / f"data.{name}").write_bytes((HEADING + "".join(_line(key, offsets) for key in keys)).encode())
        (folder / f"index.{name}").write_bytes((HEADING + "".join(lines)).encode())
        (folder / f"{name}.exc").write_text({"n": "geese goose\n", "v": "ran run\n"}.get(letter, ""))
    counts = [
        f"{entry.words.split()[0]}%{'nv'.index(entry.letter) + 1}:05:{_lex_id(key):02}:: 1 {entry.uses}\n"
        for key, entry in ENTRIES.items()
        if entry.uses
    ]
    (folder / "cntlist.rev").write_text("".join(sorted(counts)))
    return folder
