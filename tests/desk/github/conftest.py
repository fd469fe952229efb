import pytest

from tests.standins.github import GitHub


@pytest.fixture
def hub(site):
    return GitHub(site)
