from random import Random

import networkx as nx
import pytest

import askwhy

FRAMES, ONTOLOGY = askwhy.load("frames"), askwhy.load("ontology")


def session_with(kb, **rows):
    session = kb.session()
    for name, each in rows.items():
        session.add_all(name, each)
    return session


def refusal(session, query):
    with pytest.raises(askwhy.Error) as raised:
        session.query(query)
    assert raised.value.code == "refused"
    return raised.value.message.partition(" (in rule")[0]


@pytest.mark.parametrize("seed", range(10))
def test_a_slot_comes_from_the_most_specific_frames_that_set_it(seed):
    random = Random(seed)
    graph = nx.DiGraph((low, high) for low in range(12) for high in range(low) if random.random() < 0.25)
    set_on = {frame: random.choice("xy") for frame in graph if random.random() < 0.4}
    session = session_with(FRAMES, is_a=list(graph.edges), has=[(frame, "s", value) for frame, value in set_on.items()])
    for frame in graph:
        holders = set_on.keys() & {frame, *nx.descendants(graph, frame)}
        values = {set_on[each] for each in holders if not holders & nx.ancestors(graph, each)}
        if len(values) > 1:
            assert "conflict" in refusal(session, f"slot({frame}, s) = ?v")
        else:
            assert {row["v"] for row in session.query(f"slot({frame}, s) = ?v")} == values


def test_a_conflict_names_both_parents_spoils_no_other_slot_and_can_be_settled():
    session = session_with(
        FRAMES,
        is_a=[("nixon", "quaker"), ("nixon", "republican")],
        has=[("quaker", "war", "against"), ("republican", "war", "for"), ("quaker", "hat", "plain")],
    )
    message = refusal(session, "slot(nixon, war) = ?v")
    assert "quaker gives against" in message and "republican gives for" in message
    assert session.query('slot(nixon, hat) = "plain"')
    session.add("has", "nixon", "war", "for")
    assert session.query('slot(nixon, war) = "for"')


@pytest.mark.parametrize(
    ("base", "query"),
    [
        (FRAMES, "slot(d, legs) = ?n"),
        (FRAMES, "kind_of(d, a)"),
        (ONTOLOGY, "path_similarity(a, d) = ?n"),
        (ONTOLOGY, "distance(a, d) = ?n"),
        (ONTOLOGY, "resnik(a, d) = ?n"),
    ],
)
def test_a_cycle_is_named_link_by_link(base, query):
    session = session_with(base, is_a=[("a", "b"), ("b", "c"), ("c", "a"), ("d", "a"), ("c", "top")])
    if base is FRAMES:
        session.add("has", "top", "legs", 4)
    assert refusal(session, query).endswith("has a cycle, among these: is_a(a, b), is_a(b, c), is_a(c, a)")
    session.remove("is_a", "c", "a")
    assert session.query(query)


def test_a_frame_cannot_be_its_own_parent():
    assert "is_a(a, a)" in refusal(session_with(FRAMES, is_a=[("a", "a")]), "kind_of(a, ?x)")


def test_a_link_that_parents_disagree_on_is_a_conflict():
    session = askwhy.load("semantic_nets").session()
    session.state("is_a(bat, flier), is_a(bat, mammal), link(flier, can, fly), link(mammal, never, link_to(can, fly))")
    assert 'the link "can fly" of bat is in conflict' in refusal(session, "linked(bat, can, fly)")


def test_a_change_must_be_one_of_the_ten():
    session = askwhy.load("events").session()
    session.state("is_a(e, hits), has(e, agent, ann), has(hits, state(agent, mood), improves)")
    assert "improves is no change" in refusal(session, "transition(e, ?thing, ?quantity, ?change)")


@pytest.mark.parametrize(
    "query", ["synonym(cta, ?w)", "path_similarity(cat, cta) = ?s", "gloss_overlap(cta, cat) = ?n"]
)
def test_a_taxonomy_refuses_a_word_that_it_lacks(query):
    session = session_with(ONTOLOGY, is_a=[("cat", "pet")])
    assert refusal(session, query) == "the taxonomy does not have the word cta"


def test_separate_taxonomies_have_nothing_in_common():
    session = session_with(ONTOLOGY, is_a=[("cat", "pet"), ("bus", "vehicle")])
    assert session.query("path_similarity(cat, bus) = 0 and resnik(cat, bus) = 0 and not lowest_common(cat, bus, _)")


def test_a_link_of_the_hierarchy_may_rest_on_a_question():
    kb = askwhy.parse("""
        import "frames"
        ask member
        fact is_a(gold, customer), has(gold, discount, 5)
        rule: if member then is_a(acme, gold)
        rule: if slot(acme, discount) = 5 then cheaper
    """)
    assert [kb.decide({"member": each})["cheaper"] for each in (True, False, None)] == [True, False, askwhy.UNKNOWN]
