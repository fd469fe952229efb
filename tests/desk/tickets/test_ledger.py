"""Criteria, links, labels, search, artifacts, privacy and templates."""

import hashlib

import pytest

from dawnpost.core.errors import BadInput, Refused
from dawnpost.desk.search import finding
from dawnpost.desk.tickets import artifacts, entries, threads, tickets
from dawnpost.desk.tickets.files import exporting
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.state import outbox
from dawnpost.state import tickets as rows
from tests.support.desks import A_MEMBER, MEMBER, OWNER, THE_OWNER, entry


async def opened(desk, *titles, actor=THE_OWNER, **fields):
    return [await tickets.open_ticket(desk, actor, Draft(title=title, **fields)) for title in titles][-1]


async def found(desk, words, viewer=OWNER):
    return [ticket.id for ticket in await finding.tickets(desk, viewer, words, 10)]


async def test_a_tick_follows_its_criterion_but_not_a_rewording(desk):
    await opened(desk, "Post", criteria=["Proofread", "Has a picture"])
    for number in "12":
        await entries.tick(desk, THE_OWNER, 1, number)
    edited = await tickets.edit(desk, THE_OWNER, 1, Draft(criteria=["New", "Has two pictures", "Proofread"]))
    assert edited.ticked == ("Proofread",)


async def test_a_ticket_is_released_when_its_last_blocker_closes(desk):
    await opened(desk, "DNS", "Certificate")
    await opened(desk, "Launch", actor=A_MEMBER)
    for blocker in (1, 2):
        await entries.link(desk, THE_OWNER, 3, blocker)
    await tickets.move(desk, THE_OWNER, 1, "close")
    assert (await tickets.get(desk, THE_OWNER, 3)).status == "blocked"
    await tickets.move(desk, THE_OWNER, 2, "cancel")
    first, last = (message.document for message in await outbox.pending(desk.db.read))
    assert (await tickets.get(desk, THE_OWNER, 3)).status == "open"
    assert "now waits only for #2" in first.as_text() and "is cancelled" in last.as_text() and last.pings == (MEMBER,)


@pytest.mark.parametrize("blocker", [1, 2, 3])
async def test_links_make_no_cycle(desk, blocker):
    await opened(desk, "A", "B", "C")
    await entries.link(desk, THE_OWNER, 1, 2)
    await entries.link(desk, THE_OWNER, 2, 3)
    with pytest.raises(Refused, match="cycle"):
        await entries.link(desk, THE_OWNER, 3, blocker)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("회의", [1]),
        ("회의를", [1]),
        ("책은", [1]),
        ("renewing certificates", [2]),
        ("cert", [2]),
        ("infra", [2]),
        ("the port", [2]),
        ("포트가", [2]),
        ("certificate 회의", []),
        ('C++ "AND" (x', []),
        ("*", []),
    ],
)
async def test_search_reads_both_languages(desk, words, expected):
    await opened(desk, "회의에서 나온 책을 주문")
    await opened(desk, "Renew the certificate", labels=["#Infra"])
    await tickets.note(desk, THE_OWNER, 2, "Port 80 포트를 열었다")
    assert await found(desk, words) == expected


async def test_search_finds_the_first_of_many_notes(desk):
    await opened(desk, "Apples")
    for text in ("Registrar", *(f"Note {number}" for number in range(60))):
        await tickets.note(desk, THE_OWNER, 1, text)
    assert await found(desk, "registrar") == [1]
    await tickets.edit(desk, THE_OWNER, 1, Draft(title="Pears"))
    assert await found(desk, "registrar") == [1]


async def test_search_forgets_an_old_title(desk):
    await opened(desk, "Apples")
    await tickets.edit(desk, THE_OWNER, 1, Draft(title="Pears"))
    assert (await found(desk, "apples"), await found(desk, "pears")) == ([], [1])


async def test_a_file_artifact_has_its_hash_and_is_a_draft(desk, tmp_path):
    await opened(desk, "Post")
    (tmp_path / "post.md").write_bytes(b"Day 3")
    added = await artifacts.add_file(desk, THE_OWNER, 1, tmp_path / "post.md", final=False)
    assert added.sha256 == hashlib.sha256(b"Day 3").hexdigest() and not added.final
    assert (await artifacts.mark(desk, A_MEMBER, added.id, final=True)).final
    with pytest.raises(Refused, match="owners_only"):
        await artifacts.remove(desk, A_MEMBER, added.id)


async def test_a_private_ticket_is_hidden_even_from_an_owner(desk):
    await opened(desk, "Dentist", actor=A_MEMBER, private=True, labels=["health"])
    kept = await artifacts.add_attachment(desk, A_MEMBER, 1, "bill.pdf", b"%PDF", final=True)
    for attempt in (tickets.get(desk, THE_OWNER, 1), artifacts.get(desk, THE_OWNER, kept.id)):
        with pytest.raises(Refused):
            await attempt
    assert not await found(desk, "dentist") and await found(desk, "dentist", MEMBER) == [1]
    assert not await rows.labels(desk.db.read, OWNER) and not await exporting.records(desk, THE_OWNER)
    await entries.share(desk, A_MEMBER, 1)
    assert await found(desk, "dentist") == [1]


async def test_a_private_ticket_shows_through_no_link_thread_or_notice(desk):
    await opened(desk, "Shared")
    await opened(desk, "Dentist", private=True)
    for attempt in (entries.link(desk, THE_OWNER, 1, 2), threads.want(desk, THE_OWNER, 2)):
        with pytest.raises(Refused, match="private"):
            await attempt
    await entries.link(desk, THE_OWNER, 2, 1)
    await tickets.move(desk, A_MEMBER, 1, "close")
    released, closed = await outbox.pending(desk.db.read)
    assert (released.audience, released.channel) == (OWNER, None)
    assert "Dentist" not in (await outbox.if_pending(desk.db.read, closed)).document.as_text()


TEMPLATE = """[[ticket_templates]]
name = "post"
title = "Publish a post"
criteria = ["Proofread"]
skill = "blogging"
checks = ["built", "tests"]
"""
CHECKS = entry("checks", "built", "file", path="{path}") + entry("checks", "tests", "command", command=["true"])


async def test_a_template_gives_criteria_skill_and_checks(make_desk):
    desk = await make_desk(CHECKS + TEMPLATE)
    ticket = await tickets.open_ticket(desk, THE_OWNER, Draft(template="post", attach=["built path=day-3.md"]))
    assert (ticket.title, ticket.criteria, ticket.skill) == ("Publish a post", ("Proofread",), "blogging")
    assert [check.typed for check in ticket.checks] == ["built path=day-3.md", "tests"]


async def test_a_template_with_an_unknown_check_is_wrong_settings(make_desk):
    with pytest.raises(BadInput, match=r"checks\.unknown"):
        await make_desk(TEMPLATE)
