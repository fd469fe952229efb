import pytest

from tests.standins.discord import MEMBER
from tests.support.desks import MORNING

SEEN = "title,url,status\nOld,http://www.example.org/Old?utm_source=x,\nUsed,https://example.org/Used,applied\n"


async def test_imported_candidates_are_never_news(start_bot, discord, clock, feed):
    service = await start_bot(MORNING + feed.write("Old").source())
    preview = await discord.slash("import candidates", file=("seen.csv", SEEN.encode("utf-16")))
    assert "Seen: 1 · Applied: 1" in preview.text
    assert "Used" not in (await discord.slash("candidates list", status="applied")).text

    await discord.click(preview, "Import")
    feed.write("Old", "Used", "Fresh")
    clock.advance(days=1)
    await service.tick()

    briefing = discord.messages()[-1].text
    assert "Fresh" in briefing and "Old" not in briefing and "Used" not in briefing


async def test_a_status_given_here_stands(start_bot, discord, feed):
    await start_bot(feed.write("Used").source())
    await discord.slash("candidates mark", candidate=1, status="watch")
    await discord.click(await discord.slash("import candidates", file=("seen.csv", SEEN.encode())), "Import")

    assert "Used" in (await discord.slash("candidates list", status="watch")).text


async def test_a_preview_is_imported_once_and_only_by_its_user(start_bot, discord):
    await start_bot()
    many = "".join(f"- I own a boat called Number{each}.\n" for each in range(9))
    preview = await discord.slash("import memories", file=("MEMORY.md", many.encode()), user=MEMBER)
    assert "and 4 more" in preview.text

    pin = discord.pins()[0]
    answers = [
        await discord.click(pin, "dp1:import.confirm:1", forged=True, user=user) for user in (300, MEMBER, MEMBER)
    ]
    assert ["Imported 9" in each.text for each in answers] == [False, True, False]


def test_the_command_previews_memories_and_masks_secrets(cli, tmp_path):
    cli("memory", "add", "I live in Busan.")
    path = tmp_path / "MEMORY.md"
    path.write_bytes("- I live in Seoul.\r\n- My password is hunter2-Xk9q\r\n- 저는 채식을 해요.\r\n".encode("cp949"))

    preview = cli("import", "memories", path).stdout
    assert "replaces" not in preview and "Skipped: 1" in preview and "hunter2" not in preview
    assert cli("memory", "search", "채식", "--json").json == []

    cli("import", "memories", path, "--yes")
    assert [each["text"] for each in cli("memory", "search", "채식", "--json").json] == ["저는 채식을 해요."]


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04\0", b'[{"url": ', b"[" * 100_000, b"x" * (3 << 20)], ids=len)
def test_a_file_that_cannot_be_read_is_refused(cli, tmp_path, content):
    (tmp_path / "seen").write_bytes(content)

    assert cli("import", "candidates", tmp_path / "seen", "--yes").exit_code == 2


def test_a_line_of_unclosed_links_is_left_out(cli, tmp_path):
    (tmp_path / "MEMORY.md").write_text("[a](https://" * 100_000)
    preview = cli("import", "memories", tmp_path / "MEMORY.md", "--json").json

    assert (preview["entries"], preview["skipped"]) == ([], 1)


def test_memories_that_were_known_are_not_counted_as_imported(cli, tmp_path):
    (path := tmp_path / "MEMORY.md").write_text("- I keep bees.\n")
    cli("import", "memories", path, "--yes")
    path.write_text("- I keep bees.\n- I play the oboe.\n- My password is hunter2\n")

    receipt = cli("import", "memories", path, "--yes").stdout
    assert "Imported 1\n" in receipt and "Known already: 1" in receipt
    assert "A secret in it is shown as [redacted]" in receipt and "hunter2" not in receipt
