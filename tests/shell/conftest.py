import pytest

from tests.shell.running import BLOCKS


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, but for blocks.kb."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    (tmp_path / "blocks.kb").write_text(BLOCKS)
    return tmp_path
