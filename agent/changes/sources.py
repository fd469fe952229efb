"""Adding a source, when the model asks. It always waits for a click, since trying it sends a request."""

from typing import Any

from msgspec.structs import asdict

from dawnpost.agent.changes.kind import Asker, ChangeKind, Done, Plan
from dawnpost.core.credentials import holds_secret
from dawnpost.core.errors import Phrase, Refused
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import sources as panels
from dawnpost.desk.sources import source_edits
from dawnpost.desk.sources.source_edits import Draft, Kind
from dawnpost.plugins.redaction import secrets_in
from dawnpost.plugins.tools.protocol import Arguments


class Add(Arguments):
    kind: Kind
    address: str
    name: str = ""
    private: bool | None = None


async def _plan(asker: Asker, add: Add) -> Plan[Add]:
    """Plan a new source.

    An address that holds a secret is refused, since a conversation is stored and sent to the model.
    """
    if holds_secret(add.address) or "***" in add.address:
        raise Refused("sources.secret_address")
    source = await source_edits.plan(asker.desk, asker.actor, Draft(**asdict(add)))
    address = source.options.releases[0] if add.kind == "repository" else source.options.url.reveal()
    if secrets_in(address):
        raise Refused("sources.secret_address")
    pinned = Add(kind=add.kind, address=address, name=source.name, private=bool(source.private_to))
    return Plan(
        pinned,
        asker.desk.texts("sources.proposal", kind=add.kind, name=source.name, address=address, private=pinned.private),
    )


async def _apply(asker: Asker, add: Add) -> Done:
    return Done(panels.receipt(asker.desk.texts, await source_edits.add(asker.desk, asker.actor, Draft(**asdict(add)))))


def kinds(desk: Desk) -> list[ChangeKind[Any]]:
    return [ChangeKind("source_add", Phrase("sources.tool"), Add, _plan, _apply, any_link=True)]
