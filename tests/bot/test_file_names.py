import pytest

from dawnpost.bot.uploads import real_name
from tests.support.asking import finished


@pytest.mark.parametrize(
    ("filename", "title", "name"),
    [
        ("a.txt", None, "a.txt"),
        ("5f1c.txt", "회의록", "회의록.txt"),
        ("1.csv", "표 1.CSV", "표 1.CSV"),
        ("5f", "글", "글"),
    ],
)
def test_an_uploads_real_name_is_its_title_with_the_extension(filename, title, name):
    assert real_name(filename, title) == name


async def test_an_artifact_keeps_its_name_on_the_way_in_and_out(start_bot, discord):
    await start_bot()
    await discord.slash("ticket open", title="Post")
    ticket = await discord.slash("ticket artifact", ticket=1, file=("회의록.txt", b"minutes"))
    listing = await discord.select(ticket, "Artifacts")
    shown = await discord.select(listing, listing.options[0])
    assert "회의록.txt" in shown.text and shown.files == {"회의록.txt": b"minutes"}


async def test_the_model_is_told_an_attachments_real_name(start_bot, discord, model):
    await start_bot(model.table())
    await finished(discord, discord.slash("ask", question="Sum it up", file=("회의록.txt", b"minutes")))
    assert "회의록.txt" in model.requests[0].prompt
