import signal

import pytest

# A shell's background job ignores Ctrl-C, and so would the commands that the tests start and interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def memory_is_intact():
    """quicktions overwrites Python's shared zero byte if it is given one character to parse."""
    yield
    assert bytes(2)[:1][0] == 0, "a text of one character was passed to Fraction"
