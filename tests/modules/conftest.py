import pytest

from tests.words.small_wordnet import write_wordnet


@pytest.fixture(scope="session")
def small_wordnet(tmp_path_factory):
    return write_wordnet(tmp_path_factory.mktemp("wordnet"))


@pytest.fixture(autouse=True)
def wordnet_for_the_examples(small_wordnet, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(small_wordnet))
