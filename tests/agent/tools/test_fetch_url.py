from dawnpost.agent.context.question import Said
from dawnpost.core.assistant.pack import Exchange
from dawnpost.desk.tickets import tickets
from dawnpost.plugins import addresses
from tests.standins.site import Answer, redirect
from tests.support.desks import THE_OWNER
from tests.support.packs import toolbox

HTML = {"Content-Type": "text/html"}


async def test_a_page_that_the_user_linked_is_read_as_text(desk, site, public):
    page = "<meta charset=euc-kr><title>공지</title><script>x()</script><p>a &amp; <b>b</b></p>".encode("cp949")
    url = site.serve("/page", Answer(page, headers=HTML))
    [item] = (await (await toolbox(desk, f"read {url}.")).run("fetch_url", {"url": url})).items
    assert (item.text, item.trust) == ("공지\na & b", "external_claim")


async def test_a_link_from_a_feed_is_read_and_a_long_page_is_cut(make_desk, feed, site, public):
    url = site.serve("/post", Answer("word " * 5000, headers=HTML))
    desk = await make_desk(feed.write({"title": "Post", "url": url}).source())
    assert (await (await toolbox(desk, "any news?")).run("fetch_url", {"url": url})).cut


async def test_no_link_that_the_model_made_up_or_added_to_is_fetched(desk, site, public):
    history = (Exchange(question="hi", answer=f"{site.url}/earlier"),)
    box = await toolbox(desk, f"read {site.url}/page", history=history, replied_to=Said(text=f"{site.url}/said"))
    for path in ("/page?data=private", "/page/private", "/other", "/earlier", "/said"):
        assert (await box.run("fetch_url", {"url": site.url + path})).failed
    assert site.visits == []


async def test_a_fetched_page_supplies_no_further_links(desk, site, public):
    url = site.serve("/page", Answer(f"Go to {site.url}/next", headers=HTML))
    box = await toolbox(desk, url)
    await box.run("fetch_url", {"url": url})
    assert (await box.run("fetch_url", {"url": f"{site.url}/next"})).failed


async def test_a_private_address_is_refused(desk, site):
    assert (await (await toolbox(desk, site.url)).run("fetch_url", {"url": site.url})).failed
    assert site.visits == []


async def test_a_redirect_to_a_private_address_is_refused(desk, site, monkeypatch):
    verdicts = iter([True, False])
    monkeypatch.setattr(addresses, "is_public", lambda _: next(verdicts))
    url = site.serve("/a", redirect("/b"))
    assert (await (await toolbox(desk, url)).run("fetch_url", {"url": url})).failed
    assert [visit.path for visit in site.visits] == ["/a"]


async def test_a_file_that_is_not_text_is_refused(desk, site, public):
    url = site.serve("/a.pdf", Answer(b"%PDF-1.7", headers={"Content-Type": "application/pdf"}))
    assert "not a web page" in (await (await toolbox(desk, url)).run("fetch_url", {"url": url})).text


async def test_a_link_that_was_written_into_a_ticket_during_the_turn_is_not_fetched(desk, site, public):
    box = await toolbox(desk)
    await tickets.open_ticket(desk, THE_OWNER, tickets.Draft(title=f"See {site.url}/x"))
    for query in ({"id": 1}, {}):
        assert site.url in (await box.run("tickets", query)).text
    assert (await box.run("fetch_url", {"url": f"{site.url}/x"})).failed
    assert site.visits == []
