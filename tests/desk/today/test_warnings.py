from dawnpost.core.errors import Phrase
from dawnpost.desk.today import health


async def test_repeating_a_warning_that_holds_another_phrase_writes_nothing(desk):
    warning = Phrase.of("health.ping_failed", problem=Phrase.verbatim("HTTP 503"))
    await health.set_warning(desk, "ping", warning)
    before = await desk.db.version()
    await health.set_warning(desk, "ping", warning)
    assert await desk.db.version() == before
