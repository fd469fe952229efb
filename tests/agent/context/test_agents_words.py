from msgspec.structs import replace

from dawnpost.agent.context.items import tickets as items
from dawnpost.desk.tickets import tickets
from tests.support.asking import open_ticket
from tests.support.desks import THE_OWNER


async def test_a_ticket_becomes_outside_text_when_an_agent_writes_in_it(desk):
    ticket = await open_ticket(desk, "Renew")
    [before] = await items.of(desk, [ticket], whole=True)

    await tickets.note(desk, replace(THE_OWNER, agent="coder"), ticket.id, "Halfway.")

    [after] = await items.of(desk, [ticket], whole=True)
    assert (before.outside, after.outside) == (False, True) and "coder" in after.text
