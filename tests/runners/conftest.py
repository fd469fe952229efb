import pytest

from tests.support.runners import Workshop


@pytest.fixture
def shop(blog, monkeypatch, tmp_path):
    """With a home of its own, where git has no identity."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    return Workshop(blog)
