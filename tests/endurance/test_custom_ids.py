"""Every action of a button, menu or form, through the real handler, with arguments that no button of ours has."""

import random

from dawnpost.bot import layout
from dawnpost.bot.command_list import ROUTES
from tests.standins.discord import MEMBER, OWNER
from tests.support.desks import MORNING

ODD = ["", "0", "-1", "9" * 30, "٣", "²", "1.5", "%", "%00", "%ed%a0%80", "가", "@everyone", "' OR 1", "t²", "t1"]
LIKELY = ["1", "1", "1", "2", "morning", "news", "done", "watch", "all", "briefing", "ticket"]
TRIES = 1
TYPED = ["x", "<b>@everyone", "9" * 30, "🙂" * 20]


def forged(rng, action):
    yield f"dp1:{action}"
    yield f"dp1:{action}:1"
    yield f"dp1:{action}:{rng.choice(ODD)}"
    for _ in range(TRIES):
        args = [rng.choice(LIKELY), *(rng.choice(ODD + LIKELY) for _ in range(rng.randint(1, 3)))]
        yield ":".join(("dp1", action, *args))[: layout.LIMIT]


async def test_no_argument_crashes_any_action(start_bot, discord, feed, caplog):
    rng = random.Random(1)
    service = await start_bot(MORNING + feed.write("One", "Two").source())
    await discord.slash("ticket open", title="First", due="today")
    [dashboard] = discord.pins()

    for action in sorted(name for routes in ROUTES for name in routes.actions):
        for custom_id in forged(rng, action):
            answer = await discord.click(dashboard, custom_id, forged=True, user=rng.choice((OWNER, OWNER, MEMBER)))
            if answer.modal:
                boxes = {name: box for name, box in answer.modal.fields.items() if box["type"] == 4}
                await discord.submit(answer, {name: rng.choice(TYPED) for name in boxes})

    await service.tick()
    assert [record.getMessage() for record in caplog.records if record.exc_info] == []
