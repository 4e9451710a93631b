import pytest


@pytest.fixture(autouse=True)
def memory_is_intact():
    """quicktions overwrites Python's shared zero byte if it is given one character to parse."""
    yield
    assert bytes(2)[:1][0] == 0, "a text of one character was passed to Fraction"
