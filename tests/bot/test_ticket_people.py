"""Who is told of a change to a ticket, and what each person is offered on it."""

import pytest

from tests.standins.discord import MEMBER, OWNER, ROLE_MEMBER, STRANGER


def choices(answer):
    return [option["value"] for menu in answer.message.selects for option in menu.get("options", ())]


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en", ["assigned you", "off your list", "has it now", "cancelled", "reopened", "closed", "Unassign"]),
        (
            "ko",
            ["맡겼습니다", "해제했습니다", "넘겼습니다", "취소했습니다", "다시 열었습니다", "닫았습니다", "담당 해제"],
        ),
    ],
)
async def test_the_assignee_and_the_opener_hear_what_another_did(start_bot, discord, language, words):
    service, seen = await start_bot(language=language), {each.id for each in discord.messages()}
    assigned, unassigned, handed_on, cancelled, reopened, closed, unassign = words

    async def told(**expected):
        await service.tick()
        fresh = [each for each in discord.messages() if each.id not in seen]
        seen.update(each.id for each in fresh)
        users = {"owner": OWNER, "member": MEMBER, "other": ROLE_MEMBER}
        assert len(fresh) == len(expected), fresh
        for name, said in expected.items():
            assert any(set(each.notified) == {users[name]} and said in each.text for each in fresh), fresh

    opened = await discord.slash("ticket open", title="Renew", assignee=MEMBER)
    await told(member=assigned)
    await discord.click(await discord.select(opened, "triage"), unassign)
    await told(member=unassigned)
    await discord.slash("ticket edit", ticket=1, assignee=ROLE_MEMBER)
    await told(other=assigned)
    await discord.slash("ticket edit", ticket=1, assignee=MEMBER)
    await told(member=assigned, other=handed_on)
    await discord.slash("ticket cancel", ticket=1, reason="Not needed")
    await told(member=cancelled)
    await discord.slash("ticket reopen", ticket=1, user=ROLE_MEMBER)
    await told(member=reopened, owner=reopened)
    await discord.slash("ticket close", ticket=1, user=MEMBER)
    await told(owner=closed)


async def test_a_ticket_shows_what_waits_for_it_and_offers_privacy_only_where_it_works(start_bot, discord):
    await start_bot()
    assert "private" in choices(await discord.slash("ticket open", title="Buy the domain"))
    assert "private" not in choices(await discord.slash("ticket show", ticket=1, user=MEMBER))
    await discord.slash("ticket open", title="Launch the site")
    await discord.slash("ticket open", title="Surprise party", private=True, user=MEMBER)
    await discord.slash("ticket block", ticket=2, by=1)
    await discord.slash("ticket block", ticket=3, by=1, user=MEMBER)
    shown = await discord.slash("ticket show", ticket=1)
    assert "Launch the site" in shown.text and "Surprise" not in shown.text and "private" not in choices(shown)
    assert "Surprise party" in (await discord.slash("ticket show", ticket=1, user=MEMBER)).text


async def test_a_refused_ticket_comes_back_whole(start_bot, discord):
    await start_bot()
    given = {"title": "Renew", "labels": "infra", "priority": "high"}
    refused = await discord.slash("ticket open", **given, assignee=MEMBER, due="someday soon")
    assert all(each in refused.text for each in ("Renew", "labels: infra", "priority: high", f"<@{MEMBER}>"))
    opened = await discord.submit(await discord.click(refused, "Back to the form"), due="fri")
    assert all(each in opened.text for each in ("Opened #1", "infra", "high priority", f"<@{MEMBER}>"))

    refused = await discord.slash("ticket open", **given, assignee=STRANGER)
    assert "Opened #2" in (await discord.submit(await discord.click(refused, "Back to the form"))).text
    assert "labels: blog" in (await discord.slash("ticket edit", ticket=1, labels="blog", due="someday soon")).text
