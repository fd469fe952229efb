"""What a feed and a calendar make of their server's refusals and pages."""

import pytest

from dawnpost.plugins.sources import calendar, feed
from tests.standins.site import Answer
from tests.support.failures import fails_saying


@pytest.mark.parametrize("kind", [calendar, feed], ids=["calendar", "feed"])
@pytest.mark.parametrize(("status", "words"), [(401, "access was refused"), (429, "too many requests")])
async def test_an_expired_address_or_a_rate_limit_is_named(site, read_source, kind, status, words):
    with fails_saying(words):
        await read_source(kind.plugin, url=site.serve("/own", Answer(status=status)))


async def test_a_feed_s_older_pages_are_left_unread(site, read_source):
    body = '<link rel="next" href="/2"/><entry><title>A</title></entry>'
    page = f'<feed xmlns="http://www.w3.org/2005/Atom">{body}</feed>'
    harvest = await read_source(feed.plugin, url=site.serve("/1", Answer(page)))
    assert [each.title for each in harvest.findings] == ["A"] and not harvest.problems and len(site.visits) == 1
