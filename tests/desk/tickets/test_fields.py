"""Each interface covers the fields that `Draft` declares, but for the exceptions that it states."""

import pytest
from msgspec import convert

from dawnpost.agent.changes import proposals
from dawnpost.bot.commands.tickets import routes
from dawnpost.cli.ticket.changes import group
from dawnpost.core.tickets import shape
from dawnpost.desk.panels import answer, ticket_forms
from dawnpost.desk.tickets import entries, tickets
from dawnpost.desk.tickets.drafts import FIELDS, Draft, fields_in
from dawnpost.desk.tickets.files import exporting
from dawnpost.desk.tickets.files.importing import import_tickets
from dawnpost.servers.mcp_tools import TOOLS
from dawnpost.state import tickets as ticket_rows
from tests.standins.model import Calls
from tests.support.asking import ask, open_ticket
from tests.support.desks import THE_OWNER

TYPED = {name: [f"some {name}"] if field.type == list[str] else f"some {name}" for name, field in FIELDS.items()} | {
    "due": "2026-03-20",
    "priority": "high",
    "assignee": THE_OWNER.id,
    "checks": ["proof"],
    "commit": "abc1234",
}


@pytest.fixture(params=["en", "ko"])
async def desk(make_desk, model, proof, request):
    return await make_desk(model.table() + proof.tables, team=False, language=request.param)


async def stored(desk, number=1):
    fields = shape(await tickets.get(desk, THE_OWNER, number))
    return {name: fields[name] for name in FIELDS}


async def test_every_field_is_stored_and_named(desk):
    await tickets.open_ticket(desk, THE_OWNER, Draft(**TYPED))

    assert all((await stored(desk)).values())
    assert all(desk.texts.has(f"tickets.field.{name}") for name in FIELDS)


@pytest.mark.parametrize("command", ["open", "edit"])
def test_the_commands_have_an_option_for_each(command):
    [slash] = (each for each in routes.commands if each.path == f"ticket {command}")
    renamed = {"check": "checks", "attach": "checks"}

    assert {renamed.get(each.name, each.name) for each in group.commands[command].params} >= FIELDS.keys()
    assert {renamed.get(each.name, each.name) for each in slash.options} >= {each.name for each in fields_in("slash")}


async def test_what_has_no_slash_option_is_in_a_form(desk):
    ticket = await open_ticket(desk, "Renew")
    forms = (ticket_forms.edit_form(desk.texts, ticket), ticket_forms.setup_form(desk, ticket))

    left_out = {name for name, field in FIELDS.items() if "slash" in field.not_in}
    assert left_out <= {field.name for form in forms for field in form.fields}


async def test_an_agent_opens_a_ticket_with_all_but_the_stated_exceptions(desk):
    tool, given = TOOLS["ticket_open"], {each.name: TYPED[each.name] for each in fields_in("mcp")}
    await tickets.open_ticket(desk, THE_OWNER, Draft(**given))

    await tool.run(desk, THE_OWNER, convert(given, tool.arguments))

    assert await stored(desk, 2) == await stored(desk)
    assert FIELDS.keys() - set(tool.arguments.__struct_fields__) == {"assignee", "commit"}


@pytest.mark.parametrize("form", ["csv", "json"])
async def test_a_file_carries_every_field(desk, form):
    await tickets.open_ticket(desk, THE_OWNER, Draft(**TYPED))
    [record] = await exporting.records(desk, THE_OWNER)
    file = exporting.as_file(desk, [record | {"id": 7, "ref": "", "title": "Another"}], form)

    await import_tickets(desk, THE_OWNER, file.content, for_real=True)

    assert await stored(desk, 2) == await stored(desk) | {"title": "Another"}
    assert set(exporting.TRACKED) >= FIELDS.keys()


@pytest.mark.parametrize("call", [Calls("ticket_open", **TYPED), Calls("ticket_edit", id=2, **TYPED)])
async def test_the_assistant_sets_every_field(desk, model, call):
    await tickets.open_ticket(desk, THE_OWNER, Draft(**TYPED))
    await open_ticket(desk, "Renew")
    model.script(call)
    trace = await ask(desk, "change the ticket")
    shown = answer.changes(desk.texts, await proposals.of_trace(desk, trace)).as_text()

    await proposals.confirm(desk, THE_OWNER, trace)

    last = (await ticket_rows.in_view(desk.db.read, THE_OWNER.id, "all"))[-1]
    assert await stored(desk, last.id) == await stored(desk)
    assert all(text in shown for text in ("some labels", "• some criteria", "• proof", "abc1234"))


async def test_labels_are_seen_changed_at_once_and_undone(desk, model):
    await open_ticket(desk, "Renew", labels=["infra"])
    model.script(Calls("ticket_edit", id=1, labels=["infra", "#TLS"]))

    trace = await ask(desk, "add the label tls to #1")

    assert "infra" in model.requests[0].prompt and (await stored(desk))["labels"] == ("infra", "tls")
    await proposals.undo(desk, THE_OWNER, trace)
    assert (await stored(desk))["labels"] == ("infra",)


@pytest.mark.parametrize("fields", [{"commit": "abc1234"}, {"checks": ["proof"]}, {"criteria": ["Other"]}])
async def test_proof_and_ticks_change_only_on_a_click(desk, model, fields):
    await open_ticket(desk, "Renew", criteria=["Paid"])
    await entries.tick(desk, THE_OWNER, 1, "1", met=True)
    before = await stored(desk)
    model.script(Calls("ticket_edit", id=1, **fields))

    trace = await ask(desk, "change #1")

    assert await stored(desk) == before
    await proposals.confirm(desk, THE_OWNER, trace)
    assert await stored(desk) != before


async def test_the_assistant_takes_no_check_off(desk, model):
    await open_ticket(desk, "Renew", checks=["proof"])
    model.script(Calls("ticket_edit", id=1, checks=[]))

    await proposals.confirm(desk, THE_OWNER, await ask(desk, "change #1"))

    assert (await stored(desk))["checks"] == ["proof"]


@pytest.mark.parametrize(("link", "kept"), [("https://example.org/a", True), ("https://example.net/b", False)])
async def test_a_link_in_a_list_must_be_the_askers(desk, model, link, kept):
    await open_ticket(desk, "Renew")
    model.script(Calls("ticket_edit", id=1, criteria=[f"Read {link}", "Paid"]))

    await ask(desk, "change #1 to ask for https://example.org/a")

    assert bool((await stored(desk))["criteria"]) == kept
