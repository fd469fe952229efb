"""Flattens a Trello board's JSON, where a card names its list, members and checklists by id, into its CSV's rows."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from dawnpost.core.errors import BadInput
from dawnpost.core.sheets import Record

_HEADINGS = {
    "id": "Card ID",
    "name": "Card Name",
    "desc": "Card Description",
    "url": "Card URL",
    "dateLastActivity": "Last Activity Date",
}
_JOINED = ("idList", "idMembers", "idLabels", "idChecklists", "labels", "attachments", "closed")


class _Part(Struct, rename="camel"):
    """A list, member, label, checklist, item of one or attachment."""

    id: str = ""
    name: str | None = None
    full_name: str = ""
    color: str | None = None
    url: str | None = None
    closed: bool = False
    state: str = ""
    id_card: str = ""
    check_items: list["_Part"] = []


class _Said(Struct):
    text: str = ""
    card: _Part | None = None


class _Action(Struct, rename="camel"):
    type: str = ""
    date: str = ""
    data: _Said | None = None
    member_creator: _Part | None = None


class _Card(Struct, rename="camel"):
    id: str = ""
    id_list: str = ""
    id_members: list[str] = []
    id_labels: list[str] = []
    labels: list[_Part] = []
    attachments: list[_Part] = []
    closed: bool = False


class _Board(Struct):
    cards: list[_Card]
    lists: list[_Part] = []
    members: list[_Part] = []
    labels: list[_Part] = []
    checklists: list[_Part] = []
    actions: list[_Action] = []


def rows(raw: dict[str, Any]) -> Iterator[Record]:
    try:
        board = msgspec.convert(raw, _Board)
    except msgspec.ValidationError as error:
        raise BadInput("transfer.bad_shape", why=str(error)) from None
    parts = {part.id: part for part in (*board.lists, *board.members, *board.labels)}
    items: dict[str, list[_Part]] = {}
    for checklist in board.checklists:
        items.setdefault(checklist.id_card, []).extend(checklist.check_items)
    comments: dict[str, list[Record]] = {}
    for action in sorted(board.actions, key=lambda each: each.date):
        if action.type == "commentCard" and action.data and action.data.card:
            author = action.member_creator and action.member_creator.full_name
            comment: Record = {"body": action.data.text, "author": author, "createdAt": action.date}
            comments.setdefault(action.data.card.id, []).append(comment)
    for card, fields in zip(board.cards, raw["cards"], strict=True):
        column = parts.get(card.id_list, _Part())
        labels = card.labels or [parts[each] for each in card.id_labels if each in parts]
        yield {_HEADINGS.get(name, name): value for name, value in fields.items() if name not in _JOINED} | {
            "List Name": column.name,
            "Archived": card.closed or column.closed,
            "Members": [parts[each].full_name for each in card.id_members if each in parts],
            "Labels": [label.name or label.color for label in labels],
            "Attachment Links": [each.url for each in card.attachments],
            "criteria": [item.name for item in items.get(card.id, ())],
            "ticked": [item.name for item in items.get(card.id, ()) if item.state == "complete"],
            "comments": comments.get(card.id, []),
        }
