"""Which key goes to which server. Only the test's own loopback server is ever asked."""

import pytest

from dawnpost.core.secrets import Secret
from dawnpost.core.settings import Model
from tests.standins.model import KEY, Fails
from tests.support.asking import ask
from tests.support.desks import load_settings
from tests.support.failures import fails_saying, sentence


@pytest.mark.parametrize(
    ("base_url", "gets_it"),
    [
        (None, True),
        ("https://api.anthropic.com", True),
        ("https://API.anthropic.com:443/v1/", True),
        ("http://api.anthropic.com", False),
        ("https://api.anthropic.com:8443", False),
        ("https://api.anthropic.com.example.org", False),
        ("https://api.anthropic.com@example.org", False),
        ("https://example.org/api.anthropic.com", False),
    ],
)
def test_anthropics_key_is_for_anthropics_host_over_https(base_url, gets_it):
    assert bool(Model(base_url=base_url).key_to_send(Secret("sk-1"))) == gets_it


@pytest.mark.parametrize("own", ["", "the-servers-own-key"])
async def test_another_server_gets_its_own_key_and_nothing_of_anthropics(make_desk, model, monkeypatch, own):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "ambient-key")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "ambient-token")
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Gateway: ambient-header\nauthorization: Bearer ambient-other")
    desk = await make_desk(model.table('key = "${OTHER_KEY}"'), environ=KEY | {"OTHER_KEY": own})

    await ask(desk, f"hello {own}")

    headers = str(model.requests[0].headers)
    assert "ambient" not in headers and KEY["ANTHROPIC_API_KEY"] not in headers and (own or "none") in headers
    assert "the-servers-own-key" not in model.requests[0].prompt


async def test_a_server_that_wants_a_key_says_where_to_put_it(make_desk, model):
    model.script(Fails(401))
    trace = await ask(await make_desk(model.table(), environ=KEY), "hello")
    assert 'key = "${MODEL_KEY}"' in sentence(trace.turn.problem)


def test_another_servers_key_is_not_sent_to_anthropic(tmp_path):
    with fails_saying("base_url"):
        load_settings(tmp_path, '[model]\nkey = "other"')
