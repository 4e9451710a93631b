import pytest

import askwhy

HUNTER = "has_hair gives_milk eats_meat pointed_teeth has_claws forward_eyes tawny"
GRAZER = "has_hair gives_milk has_hoofs"
BIRD = "has_feathers lays_eggs black_and_white"

# What is true of each animal, and the most questions that it may take.
ANIMALS = {
    "cheetah": (f"{HUNTER} dark_spots long_legs", 4),
    "tiger": (f"{HUNTER} black_stripes swims", 5),
    "giraffe": (f"{GRAZER} chews_cud tawny dark_spots long_neck long_legs", 8),
    "zebra": (f"{GRAZER} white black_and_white black_stripes", 7),
    "ostrich": (f"{BIRD} has_claws long_neck long_legs", 8),
    "penguin": (f"{BIRD} eats_meat swims", 7),
    "albatross": (f"{BIRD} eats_meat flies flies_well swims", 5),
    "unidentified": ("lays_eggs swims", 4),
}


@pytest.fixture(scope="module")
def zoo():
    return askwhy.load("zoo")


@pytest.mark.parametrize("animal", ANIMALS)
def test_a_consultation_takes_few_questions(zoo, animal):
    traits, most = ANIMALS[animal]
    consultation = zoo.session().consult()
    asked = []
    while question := consultation.question:
        asked.append(question.name)
        consultation.answer(question.name in traits.split())
    assert consultation.decision["animal"] == animal
    assert len(asked) <= most, asked


def test_stated_facts_chain_forward(zoo):
    session = zoo.extended("fact has_hair, chews_cud, long_legs, long_neck, tawny, dark_spots").session()
    session.run()
    assert list(session.facts("ungulate")) == [()]
    assert list(session.facts("animal")) == [("giraffe",)]
