"""What a search of the whole desk found, and one event, deadline or other fact of it in full."""

from collections.abc import Sequence
from typing import Any

from dawnpost.core.documents import Button, Document, Row, Section, controls
from dawnpost.core.facts import Event
from dawnpost.core.people import DESK
from dawnpost.desk.desk import Desk
from dawnpost.desk.panels import navigation, tickets
from dawnpost.desk.search.things import FACTS, Hit, Thing
from dawnpost.templates.texts import Texts

SHOWN = 5


def found(desk: Desk, words: str, hits: Sequence[Hit]) -> Document:
    """The results of a search. Give it one hit more than is shown, so that it can say that there are more."""
    t = desk.texts
    listed = [row(desk, hit) for hit in hits[:SHOWN]] or [Row(t("search.none"))]
    if len(hits) > SHOWN:
        listed.append(Row(t("search.more"), quiet=True))
    return Document(t("search.title", words=words), [Section(None, listed), controls([navigation.home(t)])])


def row(desk: Desk, hit: Hit) -> Row:
    t = desk.texts
    if hit.kind == "ticket":
        [line] = tickets.rows(desk, [hit.record])
        return Row(line.text, _button(t, hit), note=t.series(filter(None, [t("search.kind.ticket"), line.note])))
    record = nearest(desk, hit) if hit.kind in FACTS else hit.record
    note = t(f"search.kind.{hit.kind}", it=record, source=hit.source)
    return Row(t("common.cut", text=" ".join(hit.title.split()), room=80), _button(t, hit), note=note)


def nearest(desk: Desk, hit: Hit) -> Any:
    """Of a hit's facts, the event that is next or under way, or else the last."""
    facts = [each.fact for each in hit.record]
    events = (each for each in facts if isinstance(each, Event))
    return next((each for each in events if (each.end or each.start).end(desk.zone) > desk.now()), facts[-1])


def _button(t: Texts, hit: Hit) -> tuple[Button, ...]:
    actions = {"ticket": "ticket", "candidate": "candidate", "memory": "memory.show"}
    label = t.plain("common.open")
    if hit.id:
        return (Button(label, actions.get(hit.kind, "search.fact"), (hit.id,)),)
    if hit.kind == "alert":
        return (Button(label, "alert", (hit.record.id,)),)
    if hit.kind == "standup" and hit.record.standup.audience == DESK:
        return (Button(label, "standup", (hit.record.standup.id,)),)
    if hit.kind == "job":
        return (Button(label, "job", (hit.record.job.name,)),)
    panel = {"tile": "dashboard", "error": "health"}.get(hit.kind)
    return (Button(label, panel),) if panel else ()


def fact(t: Texts, thing: Thing) -> Document:
    facts = [each.fact for each in thing.record]
    rows = [Row(t(f"search.kind.{thing.kind}", it=each, source=thing.source)) for each in facts]
    last = facts[-1]
    texts = [thing.title] if len(thing.title) > 80 else []
    texts += [", ".join(last.attendees), last.description] if thing.kind == "event" else []
    texts += [last.text] if thing.kind == "tile" and len(last.text) > 70 else []
    rows += (Row(t("common.cut", text=text, room=600)) for text in texts if text)
    links = {name: url for name in ("join_url", "url") if (url := getattr(last, name, ""))}
    rows += (Row(t(f"search.{name}", url=url)) for name, url in links.items())
    ways = [navigation.to(t, "today"), navigation.home(t)]
    return Document(t("common.cut", text=thing.title, room=80), [Section(None, rows), controls(ways)])
