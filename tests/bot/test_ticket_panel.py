"""One ticket's panel, its menu and its proof, by clicking."""

import hashlib
import json

import pytest

from dawnpost.bot import layout
from dawnpost.desk.panels import ticket as panels
from dawnpost.desk.tickets import artifacts, closing, tickets
from dawnpost.desk.tickets import proof as proof_panels
from dawnpost.desk.tickets.tickets import Draft
from tests.standins.discord import MEMBER
from tests.support.desks import THE_OWNER, entry


async def settled(discord, pending):
    answer = await pending
    await discord.wait_for(lambda: "🔄" not in answer.text)
    return answer


async def test_a_close_shows_progress_until_the_check_ends(start_bot, discord, proof):
    await start_bot(proof.tables)
    ticket = await discord.slash("ticket open", title="Publish", check="slow")
    answer = await discord.submit(await discord.click(ticket, "Close"))
    assert "Checking #1 · 1 of 1" in answer.text
    proof.give()
    await discord.wait_for(lambda: "Closed #1" in answer.text)
    assert answer.updated


async def test_an_override_reads_closed_unverified_everywhere(start_bot, discord, proof):
    service = await start_bot(proof.tables + entry("jobs", "weekly", "report", cron="0 17 * * 5"))
    await discord.slash("ticket open", title="Publish", check="proof")
    assert (
        "Close unverified" not in (await settled(discord, discord.slash("ticket close", ticket=1, user=MEMBER))).labels
    )
    refused = await settled(discord, discord.slash("ticket close", ticket=1))
    closed = await settled(discord, discord.submit(await discord.click(refused, "Close unverified"), reason="Retired"))
    assert "Retired" in closed.text and "Not verified" in closed.text and "Verified" not in closed.text
    service.desk.now.advance(minutes=1)
    for answer in (
        closed,
        await discord.slash("ticket list", view="closed"),
        await discord.slash("ticket search", query="publish"),
        await discord.slash("ticket resume", ticket=1),
        await discord.slash("ticket close", ticket=1),
        await discord.slash("brief"),
    ):
        assert "unverified" in answer.text
    service.desk.now.set("2026-03-13T17:00:00+09:00")
    await service.tick()
    report = await discord.wait_for_message("1 closed unverified")
    assert "Publish" in (await discord.click(report, "Details")).text


async def test_close_when_green_by_button(start_bot, discord, proof):
    service = await start_bot(proof.tables)
    await discord.slash("ticket open", title="Publish", check="proof")
    refused = await settled(discord, discord.slash("ticket close", ticket=1))
    await discord.click(refused, "Close when green")
    await discord.wait_for(lambda: "Stop waiting" in refused.labels)
    proof.give()
    service.desk.now.advance(minutes=2)
    await service.tick()
    assert "Verified locally" in (await discord.wait_for_message("every check passed")).text


@pytest.mark.parametrize("language", ["en", "ko"])
async def test_every_choice_of_the_menu_answers(start_bot, discord, proof, language):
    service = await start_bot(proof.tables, language=language)
    choices = (await discord.slash("ticket open", title="Publish", check="proof", labels="blog")).options
    for choice in choices:
        shown = await discord.slash("ticket show", ticket=1)
        if choice == service.desk.texts.plain("tickets.do.private"):  # A thread has been asked for by now.
            assert choice not in shown.options
            continue
        answer = await discord.select(shown, choice)
        if answer.modal:
            answer = await discord.submit(
                answer, {name: "Why" for name in answer.modal.fields if name in ("decision", "reason")}
            )
        await discord.wait_for(lambda answer=answer: "🔄" not in answer.text)
        assert service.desk.texts.plain("discord.unknown_control") not in answer.text
        assert service.desk.texts.plain("discord.crashed") not in answer.text
    assert (await tickets.get(service.desk, THE_OWNER, 1)).status == "cancelled"


async def test_a_criterion_is_ticked_from_the_menu(start_bot, discord):
    await start_bot()
    ticket = await discord.submit(await discord.slash("ticket open"), title="Post", criteria="Proofread\nPicture")
    assert "dp1:ask.about:ticket:1" in ticket.custom_ids
    ticked = await discord.select(ticket, "☐ Picture", menu="Tick a criterion…")
    assert "☐ Proofread\n☑ Picture" in ticked.text


async def test_an_attachment_outlives_its_link(start_bot, discord):
    await start_bot()
    await discord.slash("ticket open", title="Post")
    ticket = await discord.slash("ticket artifact", ticket=1, file=("초안 1.pdf", b"%PDF \xff"))
    discord.world.attachments.clear()
    listing = await discord.select(ticket, "Artifacts")
    shown = await discord.select(listing, listing.options[0])
    assert list(shown.files.values()) == [b"%PDF \xff"] and hashlib.sha256(b"%PDF \xff").hexdigest() in shown.text
    assert "· final" in (await discord.click(shown, "Mark as final")).text


async def test_tickets_go_out_and_come_in_as_files(start_bot, discord):
    await start_bot()
    file = ("tickets.csv", "제목;기한\r\n회의록 정리;2026. 3. 14.\r\n".encode("cp949"))
    assert "Imported" not in (await discord.slash("ticket import", file=file, user=MEMBER)).text
    preview = await discord.slash("ticket import", file=file)
    assert "Imported 1 ticket (#1)" in (await discord.click(preview, "Import")).text
    [content] = (await discord.slash("ticket export", format="json")).files.values()
    assert [(each["title"], each["due"]) for each in json.loads(content)] == [("회의록 정리", "2026-03-14")]


@pytest.mark.parametrize("character", ["*", "🎉", "한", "x"])
async def test_the_fullest_ticket_fits_one_message(make_desk, character):
    def text(length, mark=""):
        return f"{mark}{character * length}"[:length]

    names = [text(40, each) for each in range(8)]
    noisy = ["sh", "-c", f"yes '{text(50)}' | head -n 200; exit 1"]
    desk = await make_desk("".join(entry("checks", name, "command", command=noisy) for name in names))
    lines = [text(200, each) for each in range(19)]
    fields = {"title": text(200), "details": text(4000), "criteria": lines, "no_touch": lines, "checks": names}
    await tickets.open_ticket(desk, THE_OWNER, Draft(title="Full"))
    for line in lines[:9]:
        await tickets.note(desk, THE_OWNER, 1, text(4000), decision=True)
        await artifacts.add_attachment(desk, THE_OWNER, 1, line, b"x", final=False)
    await tickets.move(desk, THE_OWNER, 1, "block", text(4000))
    await tickets.edit(desk, THE_OWNER, 1, Draft(**fields, labels=[line[:30] for line in lines[:10]], skill=text(200)))
    refused = await closing.close(desk, THE_OWNER, 1, text(4000))
    shown = [
        await panels.detail(desk, THE_OWNER.id, refused.ticket),
        proof_panels.refusal(desk, refused.ticket, refused.results, THE_OWNER, None),
    ]
    shown.append(
        await panels.detail(desk, THE_OWNER.id, (await closing.close(desk, THE_OWNER, 1, override=text(4000))).ticket)
    )
    assert [len(layout.views(each.with_notice(desk.texts("common.verbatim", text=text(100))))) for each in shown] == [
        1,
        1,
        1,
    ]
