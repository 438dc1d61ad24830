import pytest


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    """Commands write where they are run. This comes before the modules' own fixtures."""
    monkeypatch.chdir(tmp_path)
