import pytest

from tests.standins.discord import MEMBER

LONG = "something else " * 9
IMPORTS = {
    "ticket import": ("title,Sprint\nOrder toner,7\n,8\n", "ticket list", {}, "Order toner"),
    "import candidates": (
        "title,url,status\nOtter,https://example.org/o,applied\nNo link,,\n",
        "candidates list",
        {"status": "applied"},
        "Otter",
    ),
    "import memories": ("- I own a kayak.\n- [ ] Buy milk\n", "memory list", {}, "kayak"),
}


@pytest.mark.parametrize("command", IMPORTS)
async def test_an_import_is_previewed_and_can_be_undone(start_bot, discord, command):
    await start_bot()
    content, listing, options, title = IMPORTS[command]

    async def is_listed():
        return title in (await discord.slash(listing, **options)).text

    preview = await discord.slash(command, file=("file.txt", content.encode()))
    assert title in preview.text and not await is_listed()
    receipt = await discord.click(preview, "Import")
    assert "Skipped: 1" in receipt.text and await is_listed()

    refusal = await discord.click(discord.pins()[0], "dp1:import.undo:1", forged=True, user=MEMBER)
    assert "Only your last import" in refusal.text
    assert "undone" in (await discord.click(receipt, "Undo")).text and not await is_listed()


async def test_a_long_receipt_names_every_row_in_a_file(start_bot, discord):
    await start_bot()
    file = (
        "plans.csv",
        (
            "title,assignee,due,status,priority,author\n"
            + "".join(f"{'Task ' * 50},Guest {each}{f',{LONG}' * 4}\n" for each in range(40))
        ).encode(),
    )
    receipt = await discord.click(await discord.slash("ticket import", file=file), "Import")
    assert "Row 41" in receipt.files["receipt.txt"].decode()
    assert "undone" in (await discord.click(receipt, "Undo")).text
