import pytest

import askwhy
from tests.server.serving import client_of


@pytest.fixture(scope="session")
def snap():
    return askwhy.load("snap")


@pytest.fixture(scope="session")
def client(snap):
    with client_of(snap) as opened:
        yield opened
